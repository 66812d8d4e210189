"""Multiplies examples: other products and numbers, other situations, joined requests, wrappings and slips."""

import csv
import re
import string
import tomllib
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from random import Random

from marked import EXAMPLES, ROOT, SCHEME, Example, Request, known

WRAPPINGS: dict[str, dict[str, list[str]]] = tomllib.loads(
    Path(__file__).with_name("wrappings.toml").read_text()
)
FLOWS = [flow for flow in SCHEME["flows"] if flow]
SHOPPING = [flow for flow in FLOWS if flow.startswith(("product.", "cart."))]
PROPOSING = [
    "order.cancel",
    "order.change",
    "order.place",
    "return.request",
    "exchange.request",
    "invoice.request",
]
ALARMS = ("problem.report/danger", "complaint/legal")
REMEDIES = ("return.request", "exchange.request", "refund.status")
QUESTIONS = [act for act in SCHEME["acts"] if act.startswith("asked")]
SWAPPED = {
    "item": 0.4,
    "not": 0.4,
    "option": 0.25,
    "payment": 0.3,
    "code": 0.5,
    "address": 0.3,
    "date": 0.3,
}


def language(text: str) -> str:
    return "zh" if re.search("[\u4e00-\u9fff]", text) else "en"


def intent(label: str) -> str:
    return label if label.startswith("reply/") else label.partition("/")[0]


def unmarked() -> list[Example]:
    """The examples of the CSV files, which know no situation."""
    files = sorted([*ROOT.glob("flows/*/*/examples.csv"), *EXAMPLES.glob("*/*.csv")])
    rows = [
        row for path in files for row in csv.DictReader(path.read_text().splitlines())
    ]
    requests = [
        Request(
            known("labels", row["label"]), row["reason"], [(row["text"], "")], False
        )
        for row in rows
    ]
    return [
        Example("opening", "", [it], bool(row["mood"]))
        for it, row in zip(requests, rows, strict=True)
    ]


class Variety:
    def __init__(self, examples: list[Example], random: Random) -> None:
        self.random = random
        self.marked: dict[tuple[str, str, bool], list[str]] = defaultdict(list)
        self.errands: dict[str, list[Request]] = defaultdict(list)
        self.stories: dict[str, list[str]] = defaultdict(list)
        for example in examples:
            first, spoken = example.requests[0], language(example.text)
            for words, mark in first.pieces:
                self.marked[self.kind(words, mark, spoken)].append(words)
            is_alone = (
                len(example.requests) == 1
                and example.act == "opening"
                and not example.angry
            )
            if is_alone and first.label == "reply/background":
                self.stories[spoken].append(first.text)
            elif (
                is_alone
                and self.stands_alone(first)
                and 8 <= len(first.text.encode()) <= 70
            ):
                self.errands[spoken].append(first)

    @staticmethod
    def kind(words: str, mark: str, spoken: str) -> tuple[str, str, bool]:
        """Marked words may take each other's place if these agree."""
        return "item" if mark == "not" else mark, spoken, len(words.encode()) > 24

    @staticmethod
    def stands_alone(request: Request) -> bool:
        """Whether it means the same whatever was said before."""
        follows = (
            *ALARMS,
            "product.find/refine",
            "policy.ask/more",
            "cart.change",
            "complaint",
        )
        return intent(request.label) in FLOWS and not request.label.startswith(follows)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def vary(self, example: Example) -> Example:
        spoken = language(example.text)
        requests = [self.swap(request, spoken) for request in example.requests]
        varied = self.situate(replace(example, requests=requests))
        is_errand = all(map(self.stands_alone, requests))
        is_answer = requests[-1].label in (
            "reply/yes",
            "reply/no",
            "reply/stop",
            "smalltalk/thanks",
        )
        if (is_errand or is_answer and example.act != "opening") and self.chance(
            0.2 if is_answer else 0.11
        ):
            self.join(varied, spoken)
        if requests[0].label in ALARMS and self.chance(0.5):
            self.bury(varied.requests[0], spoken)
        if is_errand or requests[0].label == "human.request":
            self.wrap(varied, spoken)
        if self.chance(0.12):
            self.slip(self.random.choice(varied.requests))
        return varied

    def swap(self, request: Request, spoken: str) -> Request:
        def other(words: str, mark: str) -> str:
            if mark in ("order", "number", "max", "min") and self.chance(0.6):
                return re.sub(r"\d", lambda _: self.random.choice(string.digits), words)
            pool = self.marked[self.kind(words, mark, spoken)]
            if pool and mark in ("item", "not") and self.chance(0.2):
                return self.coin(pool, spoken)
            return (
                self.random.choice(pool)
                if pool and self.chance(SWAPPED.get(mark, 0))
                else words
            )

        return replace(
            request,
            pieces=[(other(words, mark), mark) for words, mark in request.pieces],
        )

    def coin(self, names: list[str], spoken: str) -> str:
        """A name that nobody has heard of, so that its edges are learnt from the words around it."""
        choice, count = self.random.choice, self.random.randint(1, 3)
        if spoken == "zh":
            signs = re.sub(
                "[^\u4e00-\u9fff]", "", "".join(self.random.choices(names, k=4))
            )
            return (
                "".join(self.random.sample(signs, min(count, len(signs))))
                + choice(names)[-2:]
            )
        words = [choice(choice(names).split()[:-1] or [""]) for _ in range(count)]
        return " ".join([*filter(None, words), choice(names)])

    def situate(self, example: Example) -> Example:
        first, choice = example.requests[0], self.random.choice
        label, act, flow = first.label, example.act, example.flow
        if not first.is_marked and label in ("reply/yes", "reply/no", "reply/hedge"):
            # Nobody knows which action these words name, so they answer a flow that has no name.
            act = "proposed" if self.chance(0.75) else "answered"
        elif not first.is_marked and label in (
            "reply/fragment",
            "reply/correction",
            "reply/stop",
        ):
            act, flow = choice([*QUESTIONS, *["answered"] * 4]), choice(FLOWS)
        elif not first.is_marked and label == "product.find/refine":
            act, flow = "answered", "product.find"
        elif not first.is_marked and label.startswith("cart.change"):
            act, flow = "answered", choice(["cart.add", "cart.view", "cart.change"])
        elif (
            act == "opening"
            and self.chance(0.4)
            and label not in ("reply/fragment", "reply/correction")
        ):
            act, flow = (
                "answered",
                choice(SHOPPING if intent(label) in SHOPPING else FLOWS),
            )
            can_digress = self.stands_alone(first) and not label.startswith(
                ("problem", "cart", "order.change")
            )
            if (
                can_digress or label in ("human.request", "out_of_scope")
            ) and self.chance(0.35):
                act = choice([*QUESTIONS, *["proposed"] * 6])
                flow = choice([flow for flow in PROPOSING if flow != intent(label)])
        return replace(example, act=act, flow="" if self.chance(0.03) else flow)

    def join(self, example: Example, spoken: str) -> None:
        added = self.swap(self.random.choice(self.errands[spoken]), spoken)
        taken = {example.flow, *(intent(request.label) for request in example.requests)}
        # A fault beside a remedy would be one request.
        if intent(added.label) not in taken and "problem.report" not in {
            *taken,
            intent(added.label),
        }:
            pause, joint = self.random.choice(WRAPPINGS["joints"][spoken]).split("|")
            example.requests[-1].pieces.append((pause, ""))
            example.requests.append(replace(added, pieces=[(joint, ""), *added.pieces]))

    def bury(self, alarm: Request, spoken: str) -> None:
        """Danger or a threat outweighs the remedy that is asked for beside it."""
        remedies = [it for it in self.errands[spoken] if intent(it.label) in REMEDIES]
        alarm.pieces += [
            (self.random.choice([", ", " "]), ""),
            *self.random.choice(remedies).pieces,
        ]
        alarm.is_marked = False

    def wrap(self, example: Example, spoken: str) -> None:
        first, last, choice = (
            example.requests[0],
            example.requests[-1],
            self.random.choice,
        )
        if intent(first.label) not in SHOPPING and self.chance(0.04):
            first.pieces.insert(
                0, (choice(self.stories[spoken]) + choice([", ", " ", ". "]), "")
            )
        if self.chance(0.16):
            first.pieces.insert(0, (choice(WRAPPINGS["openings"][spoken]), ""))
        if self.chance(0.08):
            last.pieces.append((choice(WRAPPINGS["closings"][spoken]), ""))
        if self.chance(0.015):
            last.pieces.append((choice(WRAPPINGS["footers"][spoken]), ""))

    def slip(self, request: Request) -> None:
        """Drops the punctuation, or mistypes a long word."""
        if self.chance(0.5):
            request.pieces = [
                (words if mark else re.sub("[,.?!'，。？！]", " ", words), mark)
                for words, mark in request.pieces
            ]
            return
        index = self.random.randrange(len(request.pieces))
        words, mark = request.pieces[index]
        if found := list(re.finditer("[a-z]{5,}", words)):
            word = self.random.choice(found)
            at = self.random.randrange(word.start() + 1, word.end() - 1)
            typed = self.random.choice(
                [
                    words[at + 1] + words[at],
                    words[at + 1],
                    words[at] * 2 + words[at + 1],
                ]
            )
            request.pieces[index] = (words[:at] + typed + words[at + 2 :], mark)
