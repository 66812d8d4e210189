"""Sending many customers' messages at once, and showing the replies."""

import sys
import time
import uuid
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import TypeVar
from urllib.error import HTTPError

import serving
from openings import Opening
from placeholders import fill
from run_folder import Json, Run, Task, customer_of, json_line

AT_ONCE = 4
T = TypeVar("T")


def senders(run: Run, messages: int) -> ThreadPoolExecutor:
    """A relayed model needs a round's requests together. With none, that would only risk timeouts."""
    return ThreadPoolExecutor(max(messages, 1) if run.has_llm else AT_ONCE)


def paced(run: Run, items: Iterable[T]) -> Iterator[T]:
    """So that a round, sent together, is no burst that overloads the shop."""
    for item in items:
        yield item
        time.sleep(0.15 if run.has_llm else 0)


def shown(reply: Json) -> str:
    """The reply on one line, with the buttons that its text does not already list."""
    text = reply.get("text", "")
    parts = [" | ".join(line for line in text.splitlines() if line.strip())]
    for number, choice in enumerate(reply.get("choices", []), 1):
        if f"{number}. {choice['label']}" not in text:
            parts.append(f"[/{number} {choice['label']}]")
    marks = {
        "proposal": "[/confirm /decline]",
        "handoff": "[handed to a person]",
        "withStaff": "[a person has the conversation]",
        "errorCode": f"[error: {reply.get('errorCode')}]",
    }
    parts += [mark for key, mark in marks.items() if reply.get(key)]
    return " ".join(parts).strip()


def message(said: str, last: Json) -> Json:
    """Raises LookupError for a tap on a button that the last reply does not have."""
    if said in ("/confirm", "/decline"):
        return {said[1:]: last["proposal"]["id"]}
    if said.startswith("/") and said[1:].isdecimal():
        return {"choiceId": dict(enumerate(last["choices"], 1))[int(said[1:])]["id"]}
    return {"text": said, "lastSeen": last.get("messageId", "")}


def send(run: Run, body: Json, headers: dict[str, str]) -> Json:
    ids = {"sessionId": "measured", "messageId": uuid.uuid4().hex}
    return serving.post(run, "/v1/chat/send", ids | body, headers)


def say(run: Run, task_id: str, said: str) -> str:
    turns = run.turns(task_id)
    try:
        body = message(said, turns[-1]["reply"] if turns else {})
    except LookupError:
        return f"[not sent: the last reply has no button {said}]"
    try:
        reply = send(run, body, serving.signed_in(run, customer_of(task_id)))
    except HTTPError as error:
        return f"[refused: {error.read().decode()}]"
    except OSError as error:
        return f"[no reply: {error}]"
    with run.transcript(task_id).open("a", encoding="utf-8") as transcript:
        transcript.write(json_line({"said": said, "reply": reply}))
    return shown(reply)


def play(run: Run, lines: Iterable[str]) -> None:
    serving.require(run)
    known = {task.id for task in run.tasks}
    waiting: dict[str, list[str]] = {}
    for line in filter(str.strip, lines):
        task_id, *said = line.strip().split(maxsplit=1)
        if task_id not in known or not said:
            sys.exit(f"nothing was sent: {line.strip()!r} is not TASK<TAB>MESSAGE")
        waiting.setdefault(task_id, []).extend(said)

    def converse(task_id: str) -> str:
        replies = [say(run, task_id, said) for said in waiting[task_id]]
        return "\n".join(f"{task_id}\t{reply}" for reply in replies)

    with senders(run, len(waiting)) as pool:
        sent = [pool.submit(converse, it) for it in paced(run, waiting)]
        for done in as_completed(sent):
            print(done.result(), flush=True)


def print_transcripts(run: Run, tasks: list[Task]) -> None:
    for task in tasks:
        if turns := run.turns(task.id):
            print(f"=== {task.id}\t{task.scenario}")
        for turn in turns:
            print(f"customer: {turn['said']}\nshop: {shown(turn['reply'])}")


def play_openings(run: Run, openings: list[Opening], out: Path) -> None:
    serving.require(run)
    if run.shop != "demo":
        sys.exit("openings go to the demo shop")

    def pair(opening: Opening) -> Json:
        customer = serving.post(run, "/v1/demo/customers", {}, {})
        text = fill(opening.text, customer["orders"])
        token = {"authorization": f"Bearer {customer['token']}"}
        reply = send(run, {"text": text, "language": opening.language}, token)
        return {
            "id": opening.id,
            "message": text,
            "reply": shown(reply),
            "orders": customer["orders"],
        }

    with senders(run, len(openings)) as pool:
        pairs = list(pool.map(pair, paced(run, openings)))
    out.write_text("".join(map(json_line, pairs)), encoding="utf-8")
    failed = sum("[error: " in it["reply"] for it in pairs)
    print(
        f"{len(pairs)} pairs are in {out}; {failed} replies are fallbacks after an error."
    )
