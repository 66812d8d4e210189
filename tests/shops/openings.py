"""The first thing that real shoppers ask, from public data."""

import csv
import hashlib
import html
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from run_folder import read_json

# Messages with any other first digit are held out.
OPEN_DIGITS = "01234567"
DOMAINS = ("apparel", "retail", "electronics")
LEAST_LETTERS = 4
FILLER = re.compile(
    r"\[订单编号.*\]|\[[^\[\]]*\]|#E-\w+|https?://[!-~]+|咨询订单号|订单金额|下单时间|商品ID"
    r"|顾客通过点击.*?信息发送|京东快递\(移动端\)|聊天开始|订单编?号|咨询"
    r"|[你您]好|在[吗么嘛不]|有人[吗么]|请问|[问询]一?下|客服|\b(hi|hello|hey|there)\b|[\W\d_]",
    re.IGNORECASE,
)
ASKS = re.compile(
    r"[?？吗么嘛呢啥咋哪几何]|多[少久长大]|是否|能否|可否|可以|能|有没|是不|要不|怎|[帮请想要]|麻烦|申请"
    r"|取消|退|换|改|催|查|发票|价保|保价|没|不[了到对]|坏|错"
    r"|降价|有问题|不[上更]|告诉|送达|忘|丢|少发|吧|到那|预约|人工|给我"
    r"|\b(help|please|pls|need|want|how|why|when|where|can|could)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Opening:
    id: str
    text: str
    language: str


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def rows(path: Path) -> Iterator[list[str]]:
    with path.open(encoding="utf-8") as lines:
        yield from (line.rstrip("\r\n").split("\t") for line in lines)


def first_request(messages: Iterable[str]) -> Iterator[str]:
    """The first message that is more than a greeting or a card, if it asks something."""
    said = (it for it in messages if len(FILLER.sub("", it)) >= LEAST_LETTERS)
    if ASKS.search(first := next(said, "")):
        yield first


def jd(path: Path) -> Iterator[str]:
    conversations: dict[str, list[str]] = {}
    for row in rows(path):
        if row[2:3] == ["0"]:
            conversations.setdefault(row[0], []).append(row[-1])
    for messages in conversations.values():
        yield from first_request(messages)


def taobao(path: Path) -> Iterator[str]:
    """Each row is a label, the turns so far with their words apart, and a candidate reply."""
    for row in rows(path):
        apart = {turn.replace(" ", ""): turn for turn in row[1:-1:2]}
        # Its digest could be taken with the spaces or without, so both must be open.
        yield from (
            it for it in first_request(apart) if digest(apart[it])[0] in OPEN_DIGITS
        )


def tweets(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8", newline="") as file:
        for _, text, is_complaint, domain in csv.reader(file):
            if domain in DOMAINS and (is_complaint == "1" or ASKS.search(text)):
                yield text


def abcd(path: Path) -> Iterator[str]:
    for conversation in read_json(path):
        turns = conversation["original"]
        yield from first_request(text for who, text in turns if who == "customer")


SOURCES = {
    "jd": (jd, "zh"),
    "taobao": (taobao, "zh"),
    "tweets": (tweets, "en"),
    "abcd": (abcd, "en"),
}


def choose(files: dict[str, Path | None], digits: str) -> list[Opening]:
    """In the order of their digests, so that a limit takes a fair sample."""
    if not digits or set(digits) - set(OPEN_DIGITS):
        sys.exit(f"--digits takes only {OPEN_DIGITS}: the other messages are held out")
    if not any(files.values()):
        sys.exit(f"name a file with --{', --'.join(files)}")
    chosen = set()
    for name, path in files.items():
        read, language = SOURCES[name]
        for text in read(path) if path else ():
            if digest(text)[0] in digits:
                plain = html.unescape(re.sub(r"^(\s*\.?@\w+)+", "", text)).strip()
                chosen.add(Opening(digest(text)[:10], plain, language))
    return sorted(chosen, key=lambda opening: opening.id)
