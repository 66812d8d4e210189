"""Totals of end states, and of a judge's verdicts."""

import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import serving
from run_folder import Run, Task, read_lines

VERDICTS = ("right", "honest", "useless", "wrong")


@dataclass
class Outcome:
    faults: list[str]
    # The gold actions that Floorwalker has no counterpart of, and whether they are all that the task has.
    unjudged: list[str] = field(default_factory=list)
    is_void: bool = False


def share(count: int, whole: int) -> str:
    return f"{count} of {whole} ({count / max(whole, 1):.0%})"


def judge(
    run: Run, tasks: list[Task], compare: Callable[[Run, str], Outcome], why: bool
) -> None:
    serving.require(run)
    results: Counter[str] = Counter()
    for task in tasks:
        outcome = compare(run, task.id)
        if outcome.is_void:
            result = "not judged"
        elif not run.turns(task.id):
            # Or a task that must change nothing would pass by itself.
            result = "not played"
        else:
            result = "failed" if outcome.faults else "passed"
        results[result] += 1
        lacking = [f"no counterpart: {name}" for name in outcome.unjudged]
        print(task.id, result, *lacking, sep="\t")
        for fault in outcome.faults if why else ():
            print(f"\t{fault}")
    judged = len(tasks) - results["not judged"]
    print(
        f"Passed {share(results['passed'], judged)}, with {results['not played']} not played."
        f" Another {results['not judged']} cannot be judged."
    )


def total(verdicts: Path, pairs: Path | None) -> None:
    given: dict[str, list[str]] = {}
    for line in filter(str.strip, verdicts.read_text(encoding="utf-8").splitlines()):
        name, *words = line.partition("#")[0].split() or [""]
        if not name:
            continue
        if not words or words[0] not in VERDICTS or words[1:] not in ([], ["unasked"]):
            sys.exit(f"{line!r} is not ID {'|'.join(VERDICTS)} [unasked] [# why]")
        if given.setdefault(name, words) is not words:
            sys.exit(f"{name} has two verdicts")
    if pairs and (odd := {pair["id"] for pair in read_lines(pairs)} ^ set(given)):
        sys.exit(f"only one of the files has {', '.join(sorted(odd))}")
    counts = Counter(word for words in given.values() for word in words)
    for word in (*VERDICTS, "unasked"):
        print(f"{word}\t{share(counts[word], len(given))}")
