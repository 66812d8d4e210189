"""Measures Floorwalker on shops and messages that were not written for it. See docs/evaluation.md."""

import argparse
import sys
from pathlib import Path

import ecom_judge
import ecom_shop
import openings
import rounds
import sample_shops
import scoring
import serving
import tau2_judge
import tau2_shop
from run_folder import Run

SHOPS = {
    "tau2": tau2_shop.load,
    "ecom": ecom_shop.load,
    "english": sample_shops.load_english,
    "chinese": sample_shops.load_chinese,
}
JUDGES = {"tau2": tau2_judge.judge, "ecom": ecom_judge.judge}


def parser() -> argparse.ArgumentParser:
    whole = argparse.ArgumentParser(prog="tests/shops", description=__doc__)
    commands = whole.add_subparsers(dest="command", required=True)

    def command(name: str, does: str, tasks: bool = False) -> argparse.ArgumentParser:
        part = commands.add_parser(name, help=does, description=does)
        part.add_argument("folder", type=Path, help="holds one run of one shop")
        if tasks:
            part.add_argument("tasks", nargs="*", help="ids, or tau2's work or report")
        return part

    part = command("setup", "Import a shop into a new folder")
    part.add_argument("shop", choices=[*SHOPS, "demo"])
    part.add_argument("--binary", type=Path, required=True)
    part.add_argument("--source", type=Path, help="the folder of the outside data")
    part = command("serve", "Start the shop, and return once it is ready")
    part.add_argument("--port", type=int, required=True)
    part.add_argument("--set", action="append", default=[], metavar="SETTING=VALUE")
    command("stop", "Stop the shop")
    command("scenarios", "Print what each customer wants", tasks=True)
    command("say", "Send lines of TASK<TAB>MESSAGE. /2, /confirm and /decline are taps")
    command("transcripts", "Print the conversations so far", tasks=True)
    part = command("judge", "Compare each task's end state with its goal", tasks=True)
    part.add_argument("--why", action="store_true", help="print the differences")
    part = command("openings", "Send real first messages to the demo shop")
    part.add_argument("--digits", required=True, help="of the SHA-256, among 01234567")
    part.add_argument("--limit", type=int, help="the most messages to send")
    part.add_argument("--out", type=Path, required=True, help="for the pairs")
    for source in openings.SOURCES:
        part.add_argument(f"--{source}", type=Path, metavar="FILE")
    part = commands.add_parser("total", help="Add up a file of verdicts")
    part.add_argument("verdicts", type=Path, help="lines of ID VERDICT [unasked]")
    part.add_argument("--pairs", type=Path, help="check that each pair has a verdict")
    return whole


def setup(folder: Path, shop: str, binary: Path, source: Path | None) -> None:
    if source is None and shop not in ("demo", "chinese"):
        sys.exit(f"{shop} needs --source")
    run = Run.create(folder, shop, binary, source)
    if shop in SHOPS:
        run.tasks = SHOPS[shop](run)
    run.save()


def main() -> None:
    given = parser().parse_args()
    if given.command == "setup":
        return setup(given.folder, given.shop, given.binary, given.source)
    if given.command == "total":
        return scoring.total(given.verdicts, given.pairs)
    run = Run.open(given.folder)
    match given.command:
        case "serve":
            serving.serve(run, given.port, given.set)
        case "stop":
            serving.stop(run)
        case "scenarios":
            for task in run.chosen(given.tasks):
                print(f"{task.id}\t{task.scenario}")
        case "say":
            rounds.play(run, sys.stdin)
        case "transcripts":
            rounds.print_transcripts(run, run.chosen(given.tasks))
        case "judge" if run.shop in JUDGES:
            scoring.judge(run, run.chosen(given.tasks), JUDGES[run.shop], given.why)
        case "judge":
            sys.exit("this shop has no goals to compare with: judge its transcripts")
        case "openings":
            files = {name: getattr(given, name) for name in openings.SOURCES}
            chosen = openings.choose(files, given.digits)[: given.limit]
            rounds.play_openings(run, chosen, given.out)


if __name__ == "__main__":
    main()
