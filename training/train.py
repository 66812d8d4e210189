"""Tunes the reader on the shipped examples, calibrates it on a held-out slice, and writes its weights."""

import argparse
import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from random import Random

import torch
from marked import EXAMPLES, SCHEME, Example, read
from network import UNKNOWN, Network, Sample, Sampler
from safetensors.torch import save_file
from torch import Tensor
from torch.nn import functional
from variety import Variety, intent, unmarked

BATCH_TOKENS = 640
# Three times as fast where the processor has it, and far slower where it has not.
HAS_BFLOAT16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
HELD_OUT_ONE_IN = 25
# The unmarked examples teach less, so each epoch draws only this share of them.
UNMARKED_SHARE = 0.4
# An untuned tensor, by which the product knows the model that the weights belong on.
BASE_MARK = "embeddings.LayerNorm.bias"
RARE_MARKS = {"max", "min", "price", "code", "source", "note", "date", "other"}
INTENTS = sorted({intent(label) for label in SCHEME["labels"]})
INTENT_OF = torch.tensor([INTENTS.index(intent(label)) for label in SCHEME["labels"]])


@dataclass
class Scored:
    """A head's scores, and what they should have picked."""

    scores: Tensor
    truth: Tensor


def score(network: Network, samples: list[Sample]) -> dict[str, Scored]:
    with torch.autocast("cpu", torch.bfloat16, enabled=HAS_BFLOAT16):
        tokens = network(samples)
    runs = [
        (sample.example.requests[index], len(list(run)))
        for sample in samples
        for index, run in groupby(sample.requests)
    ]
    requests = torch.stack(
        [rows.mean(0) for rows in tokens.split([length for _, length in runs])]
    )
    messages = torch.stack(
        [
            rows.mean(0)
            for rows in tokens.split([len(sample.tags) for sample in samples])
        ]
    )
    begins = [
        at > 0 and it.requests[at - 1] != index
        for it in samples
        for at, index in enumerate(it.requests)
    ]
    heads = {
        "label": (
            requests,
            [SCHEME["labels"].index(request.label) for request, _ in runs],
        ),
        "reason": (
            requests,
            [SCHEME["reasons"].index(request.reason) for request, _ in runs],
        ),
        "angry": (messages, [int(sample.example.angry) for sample in samples]),
        "begins": (tokens, list(map(int, begins))),
        "tag": (tokens, [tag for sample in samples for tag in sample.tags]),
    }
    return {
        name: Scored(network.linear(name, rows), torch.tensor(truth))
        for name, (rows, truth) in heads.items()
    }


def loss(heads: dict[str, Scored]) -> Tensor:
    def chosen(name: str, smoothing: float = 0.0) -> Tensor:
        head = heads[name]
        return functional.cross_entropy(
            head.scores, head.truth, reduction="sum", label_smoothing=smoothing
        )

    def whether(name: str) -> Tensor:
        head = heads[name]
        return functional.binary_cross_entropy_with_logits(
            head.scores[:, 0], head.truth.float(), reduction="sum"
        )

    return (
        chosen("label", 0.03)
        + 0.5 * (chosen("reason") + whether("angry") + whether("begins"))
        + 0.6 * chosen("tag")
    )


def batches(samples: list[Sample], random: Random) -> Iterator[list[Sample]]:
    """Of much the same length, so that little is padding."""
    batch: list[Sample] = []
    for sample in sorted(
        samples, key=lambda sample: len(sample.ids) * random.uniform(0.93, 1.07)
    ):
        batch.append(sample)
        if len(batch) * len(sample.ids) >= BATCH_TOKENS:
            yield batch
            batch = []
    if batch:
        yield batch


@torch.no_grad()
def examine(network: Network, samples: list[Sample]) -> dict[str, Scored]:
    scored = [
        score(network, samples[start : start + 16])
        for start in range(0, len(samples), 16)
    ]
    return {
        name: Scored(
            torch.cat([it[name].scores for it in scored]),
            torch.cat([it[name].truth for it in scored]),
        )
        for name in scored[0]
    }


def by_intent(labels: Scored) -> tuple[Tensor, Tensor]:
    """The probability of each request's likeliest intent, and whether that is right."""
    summed = torch.zeros(len(labels.truth), len(INTENTS)).index_add(
        1, INTENT_OF, labels.scores.softmax(1)
    )
    confidence, chosen = summed.max(1)
    return confidence, chosen == INTENT_OF[labels.truth]


def report(heads: dict[str, Scored]) -> str:
    tags = heads["tag"]
    guessed = tags.scores.argmax(1)
    counted = (tags.truth != UNKNOWN) & ((tags.truth > 0) | (guessed > 0))
    marks = (guessed == tags.truth)[counted].float().mean()
    return f"held out: intents {by_intent(heads['label'])[1].float().mean():.3f}, marked tokens {marks:.3f}"


def train(
    network: Network, epochs: list[list[list[Sample]]], held_out: list[Sample]
) -> None:
    groups = [
        {"params": list(network.tuned.values()), "lr": 2.2e-4},
        {"params": list(network.added.values()), "lr": 2e-3},
    ]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.01, fused=True)
    steps = sum(map(len, epochs))
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 100, 1.4 * (1 - step / steps), 1)
    )
    for number, epoch in enumerate(epochs, 1):
        for batch in epoch:
            torch.autograd.backward(loss(score(network, batch)) / 40)
            torch.nn.utils.clip_grad_norm_(network.tuned.values(), 2.0, foreach=True)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
        print(
            f"epoch {number} of {len(epochs)}, {report(examine(network, held_out))}",
            flush=True,
        )


@torch.no_grad()
def quantise(network: Network) -> dict[str, Tensor]:
    """Rounds the matrices to bytes, in the network too. Returns what to store."""
    stored = {
        name: value.data for name, value in (network.tuned | network.added).items()
    }
    stored[BASE_MARK] = network.weights[BASE_MARK]
    for name, matrix in network.tuned.items():
        if matrix.dim() == 2:
            scale = matrix.abs().amax(1, keepdim=True) / 127
            stored |= {
                name: (matrix / scale).round().to(torch.int8),
                f"{name}.scale": scale[:, 0],
            }
            matrix.copy_(stored[name] * scale)
    return stored


@torch.no_grad()
def calibrate(network: Network, held_out: list[Sample]) -> None:
    """Scales the labels' scores so that a probability is the share of such readings that are right."""
    labels = examine(network, held_out)["label"]
    scale = min(
        torch.linspace(0.5, 1.5, 21),
        key=lambda it: functional.cross_entropy(
            it * labels.scores, labels.truth
        ).item(),
    )
    for part in ("weight", "bias"):
        network.added[f"label.{part}"].mul_(scale)
    confidence, is_right = by_intent(Scored(scale * labels.scores, labels.truth))
    for least in (0.3, 0.4, 0.5, 0.7, 0.9, 0.95, 0.97, 0.98, 0.99):
        taken = is_right[confidence > least].float()
        print(
            f"above {least}: {len(taken) / len(is_right):.1%} of {len(is_right)} requests, {1 - taken.mean():.1%} wrong"
        )


@torch.no_grad()
def references(network: Network, samples: list[Sample]) -> str:
    """What the Rust forward pass must give."""

    def reference(sample: Sample) -> dict[str, object]:
        example, mean = sample.example, network([sample]).mean(0)
        scores = [round(score, 2) for score in network.linear("label", mean).tolist()]
        return {
            "text": example.text,
            "act": example.act,
            "flow": example.flow,
            "scores": scores,
        }

    return json.dumps(list(map(reference, samples)), ensure_ascii=False)


def has_a_rare_mark(example: Example) -> bool:
    """Such examples are taught twice."""
    return any(
        mark in RARE_MARKS for request in example.requests for _, mark in request.pieces
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--epochs", type=int, default=6)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    random, sampler, network = Random(0), Sampler(), Network()

    def is_held_out(example: Example) -> bool:
        return zlib.crc32(example.text.encode()) % HELD_OUT_ONE_IN == 0

    marked = [
        example
        for path in sorted(EXAMPLES.glob("marked/*.txt"))
        for example in read(path)
    ]
    held_out = sorted(
        map(sampler.sample, filter(is_held_out, marked)),
        key=lambda sample: len(sample.ids),
    )
    # A very short message is too common to go untaught.
    marked = [
        example
        for example in marked
        if not is_held_out(example) or len(example.text.encode()) < 16
    ]
    held_out = [
        sample for sample in held_out if len(sample.example.text.encode()) >= 16
    ]
    rare, others = list(filter(has_a_rare_mark, marked)), unmarked()
    variety = Variety(marked + others, random)
    epochs = []
    for _ in range(arguments.epochs):
        drawn = marked + rare + random.sample(others, int(UNMARKED_SHARE * len(others)))
        samples = [sampler.sample(variety.vary(example)) for example in drawn]
        epoch = list(batches([sample for sample in samples if sample.tags], random))
        epochs.append(random.sample(epoch, len(epoch)))
    print(
        f"{len(marked)} marked and {len(others)} other examples, in {sum(map(len, epochs))} steps",
        flush=True,
    )

    train(network, epochs, held_out)
    stored = quantise(network)
    calibrate(network, held_out)
    metadata = {
        "scheme": json.dumps(SCHEME),
        "references": references(network, held_out[:: len(held_out) // 8]),
    }
    save_file(stored, arguments.output, metadata)


if __name__ == "__main__":
    main()
