"""The reader's network. crates/models/encoder has the same forward pass in Rust."""

import re
import unicodedata
from dataclasses import dataclass

import torch
from huggingface_hub import hf_hub_download
from marked import SCHEME, Example
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
WIDTH, HEADS, LAYERS = 384, 12, 12
# These stay as downloaded. The situation is added above them.
FROZEN_LAYERS = 3
MAX_TOKENS = 256
UNKNOWN = -100
# No mark, then the first and a later token of each.
TAGS = 1 + 2 * len(SCHEME["marks"])


@dataclass
class Sample:
    example: Example
    ids: list[int]
    # For each token but the first and the last.
    requests: list[int]
    tags: list[int]


class Sampler:
    def __init__(self) -> None:
        self.tokenizer = Tokenizer.from_file(
            hf_hub_download(BASE, "tokenizer.json", revision=REVISION)
        )
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(MAX_TOKENS)

    def sample(self, example: Example) -> Sample:
        text, owners = "", []
        for index, request in enumerate(example.requests):
            for place, (words, mark) in enumerate(request.pieces):
                folded = re.sub(
                    r"https?://[!-~]+",
                    "http",
                    unicodedata.normalize("NFKC", words).lower(),
                )
                text += folded
                owners += [(index, place, mark)] * len(folded)
        encoding = self.tokenizer.encode(text)
        requests, tags, last = [], [], None
        for start, end in encoding.offsets[1:-1]:
            # A token that straddles a mark's edge belongs to the mark.
            covered = [
                owners[at] for at in range(start, end) if not text[at].isspace()
            ] or [owners[end - 1]]
            owner = index, _, mark = next(
                (owner for owner in covered if owner[2]), covered[0]
            )
            tag = 1 + 2 * SCHEME["marks"].index(mark) + (owner == last) if mark else 0
            requests.append(index)
            tags.append(tag if example.requests[index].is_marked else UNKNOWN)
            last = owner
        return Sample(example, encoding.ids, requests, tags)


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.weights = load_file(
            hf_hub_download(BASE, "model.safetensors", revision=REVISION)
        )
        layers = tuple(
            f"encoder.layer.{index}." for index in range(FROZEN_LAYERS, LAYERS)
        )
        self.tuned = {
            name: nn.Parameter(value)
            for name, value in self.weights.items()
            if name.startswith(layers)
        }
        sizes = {
            "label": len(SCHEME["labels"]),
            "reason": len(SCHEME["reasons"]),
            "angry": 1,
            "begins": 1,
            "tag": TAGS,
        }
        self.added = {
            f"{name}.weight": nn.Parameter(0.02 * torch.randn(size, WIDTH))
            for name, size in sizes.items()
        }
        self.added |= {
            f"{name}.bias": nn.Parameter(torch.zeros(size))
            for name, size in sizes.items()
        }
        self.added |= {
            name: nn.Parameter(torch.zeros(len(SCHEME[name]), WIDTH))
            for name in ("acts", "flows")
        }
        self.weights |= self.tuned | self.added

    def linear(self, name: str, rows: Tensor) -> Tensor:
        return functional.linear(
            rows, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        )

    def norm(self, name: str, rows: Tensor) -> Tensor:
        scale, bias = (
            self.weights[f"{name}.LayerNorm.weight"],
            self.weights[f"{name}.LayerNorm.bias"],
        )
        return functional.layer_norm(rows, [WIDTH], scale, bias, 1e-12)

    def layer(self, name: str, state: Tensor, hidden: Tensor) -> Tensor:
        query, key, value = (
            self.linear(f"{name}.attention.self.{part}", state)
            .unflatten(-1, (HEADS, -1))
            .transpose(1, 2)
            for part in ("query", "key", "value")
        )
        # On short texts this trains a third faster than PyTorch's own attention.
        shares = ((query @ key.mT).float() * (HEADS / WIDTH) ** 0.5 + hidden).softmax(
            -1
        )
        attended = (shares @ value).transpose(1, 2).flatten(2)
        state = self.norm(
            f"{name}.attention.output",
            state + self.linear(f"{name}.attention.output.dense", attended),
        )
        expanded = functional.gelu(self.linear(f"{name}.intermediate.dense", state))
        return self.norm(
            f"{name}.output", state + self.linear(f"{name}.output.dense", expanded)
        )

    def forward(self, samples: list[Sample]) -> Tensor:
        """A row for each token of each sample, but for its first and its last."""
        lengths = torch.tensor([len(sample.ids) for sample in samples])[:, None]
        ids = nn.utils.rnn.pad_sequence(
            [torch.tensor(sample.ids) for sample in samples], batch_first=True
        )
        places = torch.arange(ids.shape[1])
        words, positions, types = (
            self.weights[f"embeddings.{name}_embeddings.weight"]
            for name in ("word", "position", "token_type")
        )
        state = self.norm("embeddings", words[ids] + positions[places] + types[0])
        acts = self.weights["acts"][
            [SCHEME["acts"].index(sample.example.act) for sample in samples]
        ]
        flows = self.weights["flows"][
            [SCHEME["flows"].index(sample.example.flow) for sample in samples]
        ]
        for index in range(LAYERS):
            if index == FROZEN_LAYERS:
                state = state + (acts + flows)[:, None]
            state = self.layer(
                f"encoder.layer.{index}",
                state,
                -1e9 * (places >= lengths)[:, None, None],
            )
        return state[(places > 0) & (places < lengths - 1)].float()
