"""One run of one shop: its folder, its tasks, and the commands that act on its data."""

import csv
import json
import os
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

Json = dict[str, Any]
HERE = Path(__file__).resolve().parent


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def read_lines(path: Path) -> list[Json]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def json_line(value: Json) -> str:
    return json.dumps(value, ensure_ascii=False) + "\n"


def days_ago(days: int) -> str:
    return (datetime.now(UTC) - timedelta(days=days)).isoformat(timespec="seconds")


def customer_of(task_id: str) -> str:
    return f"task-{task_id}"


@dataclass
class Task:
    id: str
    scenario: str
    half: str = ""


@dataclass
class Run:
    folder: Path
    shop: str
    binary: Path
    source: Path
    tasks: list[Task] = field(default_factory=list)
    port: int = 0
    pid: int = 0
    has_llm: bool = False

    @classmethod
    def create(
        cls, folder: Path, shop: str, binary: Path, source: Path | None
    ) -> "Run":
        if folder.exists() and any(folder.iterdir()):
            sys.exit(f"{folder} is not empty")
        for part in ("imports", "transcripts"):
            (folder / part).mkdir(parents=True)
        return cls(folder.resolve(), shop, binary.resolve(), (source or HERE).resolve())

    @classmethod
    def open(cls, folder: Path) -> "Run":
        if not (folder / "run.json").exists():
            sys.exit(f"{folder} has not been set up")
        saved = read_json(folder / "run.json")
        paths = {name: Path(saved[name]) for name in ("binary", "source")}
        tasks = [Task(**task) for task in saved["tasks"]]
        return cls(**saved | paths | {"folder": folder.resolve(), "tasks": tasks})

    def save(self) -> None:
        (self.folder / "run.json").write_text(json.dumps(asdict(self), default=str))

    def chosen(self, names: list[str]) -> list[Task]:
        known = {name for task in self.tasks for name in (task.id, task.half)}
        if unknown := set(names) - known:
            sys.exit(f"there is no task {', '.join(sorted(unknown))}")
        return [t for t in self.tasks if not names or {t.id, t.half} & set(names)]

    def transcript(self, task_id: str) -> Path:
        return self.folder / "transcripts" / f"{task_id}.jsonl"

    def turns(self, task_id: str) -> list[Json]:
        path = self.transcript(task_id)
        return read_lines(path) if path.exists() else []

    def environment(self) -> dict[str, str]:
        own = {"FLOORWALKER_DATA_DIR": str(self.folder / "data")}
        if self.shop != "demo":
            own["FLOORWALKER_POLICY"] = str(HERE / self.shop / "policy.toml")
        if self.shop in ("tau2", "english"):
            own["FLOORWALKER_LANGUAGE"] = "en"
        return dict(os.environ) | own

    def command(self, *arguments: str | Path) -> str:
        done = subprocess.run(
            [self.binary, *arguments],
            cwd=self.folder,
            env=self.environment(),
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode:
            sys.exit(done.stderr.strip())
        return done.stdout.strip()

    def import_file(self, kind: str, path: Path) -> None:
        print(self.command("import", kind, path))

    def import_objects(self, kind: str, objects: Iterable[Json]) -> None:
        path = self.folder / "imports" / f"{kind}.jsonl"
        path.write_text("".join(map(json_line, objects)), encoding="utf-8")
        self.import_file(kind, path)

    def import_rows(self, kind: str, rows: list[Json]) -> None:
        path = self.folder / "imports" / f"{kind}.csv"
        with path.open("w", encoding="utf-8", newline="") as file:
            table = csv.DictWriter(file, list({key: 0 for row in rows for key in row}))
            table.writeheader()
            table.writerows(rows)
        self.import_file(kind, path)

    def load_rules(self, handbook: Path) -> None:
        self.command("sales", HERE / self.shop / "sales.toml")
        self.command("kb", "add", handbook)

    def end_state(self, task_id: str) -> dict[str, list[Json]]:
        """The rows of the task's customer, by table, without tickets that came to nothing."""
        export = json.loads(self.command("customer", "export", customer_of(task_id)))
        tables: dict[str, list[Json]] = {"orders": [], "tickets": [], "invoices": []}
        tables |= export["tables"]
        void = ("withdrawn", "rejected")
        tables["tickets"] = [t for t in tables["tickets"] if t["state"] not in void]
        return tables
