"""Starting and stopping a run's shop, and calling its API."""

import json
import os
import signal
import subprocess
import sys
import time
from urllib.request import ProxyHandler, Request, build_opener

from run_folder import Json, Run

# A model that plays the customers may take long over a round.
PATIENT = ["proposal_lifetime=24h", "session_idle=24h"]
START_SECONDS = 900
REPLY_SECONDS = 3600
DIRECT = build_opener(ProxyHandler({}))


def post(run: Run, path: str, body: Json, headers: dict[str, str]) -> Json:
    request = Request(
        f"http://127.0.0.1:{run.port}{path}",
        json.dumps(body).encode(),
        headers | {"content-type": "application/json"},
    )
    with DIRECT.open(request, timeout=REPLY_SECONDS) as response:
        answer: Json = json.load(response)
    return answer


def signed_in(run: Run, customer_id: str) -> dict[str, str]:
    key = (run.folder / "data/secrets/gateway-key").read_text().strip()
    return {"authorization": f"Bearer {key}", "floorwalker-customer": customer_id}


def is_serving(run: Run) -> bool:
    """Its process id may have gone to another program since."""
    try:
        os.kill(run.pid, 0)
    except OSError:
        return False
    listing = ["ps", "-ww", "-o", "args=", "-p", str(run.pid)]
    found = subprocess.run(listing, capture_output=True, text=True, check=False).stdout
    return f"--data-dir {run.folder / 'data'} " in found


def require(run: Run) -> None:
    if not is_serving(run):
        sys.exit(f"{run.folder} is not being served")


def serve(run: Run, port: int, settings: list[str]) -> None:
    if is_serving(run):
        sys.exit(f"{run.folder} is already served on port {run.port}")
    environment = run.environment()
    for setting in PATIENT + settings:
        name, _, value = setting.partition("=")
        environment[f"FLOORWALKER_{name.upper()}"] = value
    command = [str(run.binary), "up", "--data-dir", str(run.folder / "data")]
    command += ["--listen", f"127.0.0.1:{port}"] + ["--demo"] * (run.shop == "demo")
    log = run.folder / "shop.log"
    with log.open("w") as output:
        shop = subprocess.Popen(
            command,
            cwd=run.folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    run.port, run.pid = port, shop.pid
    run.has_llm = "FLOORWALKER_LLM_PROVIDER" in environment
    run.save()
    deadline = time.monotonic() + START_SECONDS
    # The banner, unlike the port, cannot be another shop's.
    while "Floorwalker is ready" not in log.read_text(errors="replace"):
        if shop.poll() is not None or time.monotonic() > deadline:
            shop.terminate()
            sys.exit(f"the shop did not start:\n{log.read_text()[-2000:]}")
        time.sleep(0.5)
    if environment.get("FLOORWALKER_ENCODER") != "off":
        run.command("kb", "progress")
    print(f"Serving {run.shop} on port {port}, as process {shop.pid}.")


def stop(run: Run) -> None:
    require(run)
    os.kill(run.pid, signal.SIGTERM)
    while is_serving(run):
        time.sleep(0.2)
