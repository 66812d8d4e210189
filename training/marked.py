"""Reads the marked examples. `python3 training/marked.py FILE...` checks files and counts their labels."""

import re
import sys
import tomllib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "crates/agents/intent/examples"
SCHEME: dict[str, list[str]] = tomllib.loads((EXAMPLES / "scheme.toml").read_text())

MARK = re.compile(r"\[([^\[\]|]+)\|([a-z]+)\]")
REQUEST = re.compile(r"<([a-z_]+(?:\.[a-z]+)?(?:/[a-z_]+)?)(?: ([a-z_]+))?>")


@dataclass
class Request:
    label: str
    reason: str
    # Stretches of text, each with its mark or "".
    pieces: list[tuple[str, str]]
    # False where nobody has marked the words, so that no mark says nothing.
    is_marked: bool = True

    @property
    def text(self) -> str:
        return "".join(words for words, _ in self.pieces)


@dataclass
class Example:
    act: str
    flow: str
    requests: list[Request] = field(default_factory=list)
    angry: bool = False

    @property
    def text(self) -> str:
        return "".join(request.text for request in self.requests)


def known(kind: str, name: str) -> str:
    if name not in SCHEME[kind]:
        raise ValueError(f"{name!r} is not among the {kind}")
    return name


def request(label: str, reason: str, marked: str) -> Request:
    parts = MARK.split(marked.replace("\\n", "\n"))
    pieces = [(parts[0], "")]
    for words, mark, after in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        pieces += [(words, known("marks", mark)), (after, "")]
    if any("|" in words and ("[" in words or "]" in words) for words, _ in pieces):
        raise ValueError("a mark is not closed, or lies within another")
    return Request(
        known("labels", label),
        known("reasons", reason),
        [piece for piece in pieces if piece[0]],
    )


def situation(heading: str) -> tuple[str, str]:
    *act, flow = heading.split()
    return (
        (known("acts", " ".join(act)), known("flows", flow))
        if act
        else (known("acts", flow), "")
    )


def read(path: Path) -> Iterator[Example]:
    act, flow, label, reason = "opening", "", "", ""
    for number, line in enumerate(path.read_text().splitlines(), 1):
        try:
            if line.startswith("@ "):
                act, flow = situation(line[2:])
            elif line.startswith("= "):
                label, _, reason = line[2:].strip().partition(" ")
            elif line.strip() and not line.startswith("# "):
                first, *rest = REQUEST.split(line.removeprefix("! ").strip())
                parts = [
                    (label, reason, first),
                    *zip(rest[::3], rest[1::3], rest[2::3], strict=True),
                ]
                requests = [
                    request(name, why or "", words)
                    for name, why, words in parts
                    if words.strip()
                ]
                yield Example(act, flow, requests, line.startswith("! "))
        except ValueError as error:
            raise SystemExit(f"{path}:{number}: {error}") from error


if __name__ == "__main__":
    examples = [example for name in sys.argv[1:] for example in read(Path(name))]
    requests = [request for example in examples for request in example.requests]
    print(len(examples), "examples")
    print(dict(Counter(request.label for request in requests).most_common()))
    print(
        dict(
            Counter(
                mark for request in requests for _, mark in request.pieces if mark
            ).most_common()
        )
    )
