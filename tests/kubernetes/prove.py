"""Applies both overlays to a real kube-apiserver, then runs the pods that it has stored.

`make kubernetes` starts this as root, in network, mount and process namespaces of its own.
"""

import argparse
import copy
import json
import os
import shutil
import sys
import tempfile
import urllib.request
from pathlib import Path

import grpc
from cluster import Cluster, Json, make_certificates, run
from pods import Node, Pod, environment

REPOSITORY = Path(__file__).resolve().parents[2]
QUESTIONS = {
    "recommend": "recommend some headphones",
    "consult": "what is your return policy",
    "trade": "show me my orders",
    "logistics": "where is my parcel",
    "after-sales": "where is my refund",
}
CERTIFICATE, KEY = "/tls/server.crt", "/tls/server.key"
# The trial's servers with these arguments stand in for managed ones.
TLS = {
    "nats": f"--tls --tlscert {CERTIFICATE} --tlskey {KEY}",
    "redis": f"--port 0 --tls-port 6379 --tls-cert-file {CERTIFICATE} --tls-key-file {KEY} --tls-auth-clients no",
    "postgres": f"-c ssl=on -c ssl_cert_file={CERTIFICATE} -c ssl_key_file={KEY}",
}
Objects = dict[str, dict[str, Json]]
verdicts: list[bool] = []


def check(claim: str, holds: bool, evidence: object = "") -> None:
    verdicts.append(holds)
    print("ok    " if holds else "FAILED", claim, evidence, flush=True)


def write_secrets(binaries: Path, folder: Path, **urls: str) -> None:
    variables = {f"FLOORWALKER_{name.upper()}_URL": url for name, url in urls.items()}
    run(binaries / "floorwalker", "secrets", folder, env=variables)


def apply(cluster: Cluster, overlay: Path) -> Objects:
    for _ in range(2):
        applied = cluster.kubectl("apply", "--validate=strict", "--kustomize", overlay)
    count = f"({len(applied.splitlines())} objects)"
    check(
        f"{overlay.name} applies twice, with strict validation and no warning",
        True,
        count,
    )
    objects = cluster.objects()
    refusals = []
    for kind in "Deployment", "Job", "StatefulSet":
        for workload in objects.get(kind, {}).values():
            spec = copy.deepcopy(workload["spec"]["template"]["spec"])
            for claim in workload["spec"].get("volumeClaimTemplates", []):
                name = claim["metadata"]["name"]
                spec["volumes"].append(
                    {"name": name, "persistentVolumeClaim": {"claimName": name}}
                )
            refusals.append(cluster.refusal_of_pod(spec))
    check(
        f"its {len(refusals)} kinds of pod are admitted",
        not any(refusals),
        "".join(refusals),
    )
    refusal = cluster.refusal_of_pod({"containers": [{"name": "main", "image": "any"}]})
    check("an unrestricted pod is not", "restricted" in refusal)
    return objects


def apply_overlays(
    folder: Path, binaries: Path, certificates: Path, logs: Path
) -> tuple[Objects, Objects]:
    overlays = (
        shutil.copytree(
            REPOSITORY / "k8s", folder / "k8s", ignore=shutil.ignore_patterns("secrets")
        )
        / "overlays"
    )
    write_secrets(binaries, overlays / "trial/secrets")
    # The copy keeps the passwords, so that the trial's servers know them.
    secrets = shutil.copytree(overlays / "trial/secrets", overlays / "managed/secrets")
    password = {
        name: (secrets / "secrets" / name).read_text()
        for name in ("redis-server-default", "postgres-floorwalker")
    }
    write_secrets(
        binaries,
        secrets,
        nats="tls://nats:4222",
        redis=f"rediss://:{password['redis-server-default']}@redis:6379",
        database=f"postgres://floorwalker:{password['postgres-floorwalker']}@postgres/floorwalker?sslmode=verify-full",
    )
    # One NATS node stands in for the managed cluster.
    settings = overlays / "managed/kustomization.yaml"
    settings.write_text(
        settings.read_text().replace("NATS_REPLICAS=3", "NATS_REPLICAS=1")
    )
    cluster = Cluster(folder, certificates, logs)
    trial = apply(cluster, overlays / "trial")
    cluster.kubectl(
        "delete", "deployments,jobs,statefulsets,hpa", "--all", "--wait=false"
    )
    cluster.kubectl(
        "create", "configmap", "authorities", f"--from-file={certificates}/ca.crt"
    )
    managed = apply(cluster, overlays / "managed")
    cluster.stop()

    deploy = shutil.copytree(
        REPOSITORY / "deploy",
        folder / "deploy",
        ignore=shutil.ignore_patterns("secrets"),
    )
    write_secrets(binaries, deploy / "secrets")
    compose = json.loads(
        run(
            "docker-compose",
            "--file",
            deploy / "compose.yaml",
            "config",
            "--format=json",
        )
    )
    workloads = {
        name for kind in ("Deployment", "Job", "StatefulSet") for name in trial[kind]
    }
    check(
        "the Compose file is valid, and has the trial's workloads",
        set(compose["services"]) == workloads,
    )
    return trial, managed


def with_tls(server: Json) -> Json:
    server = copy.deepcopy(server)
    container = server["spec"]["template"]["spec"]["containers"][0]
    container["args"] = (
        container.get("args", []) + TLS[server["metadata"]["name"]].split()
    )
    container["volumeMounts"].append(
        {"name": "tls", "mountPath": "/tls", "readOnly": True}
    )
    return server


def converse(orchestrator: Pod, headers: dict[str, str]) -> None:
    url = f"http://{orchestrator.address}:{orchestrator.port('http')}/v1/chat/send"
    for agent, text in QUESTIONS.items():
        body = json.dumps({"sessionId": agent, "messageId": "1", "text": text}).encode()
        request = urllib.request.Request(
            url, body, headers | {"content-type": "application/json"}
        )
        with urllib.request.urlopen(request, timeout=30) as response:
            reply = json.load(response)
        answered = agent in reply.get("agents", []) and "errorCode" not in reply
        check(f"{agent} answers", answered, "" if answered else reply)


def spread(replicas: list[Pod], headers: dict[str, str]) -> None:
    def turns(pod: Pod) -> int:
        lines = pod.get("health", "/metrics").splitlines()
        return sum(
            int(it.split()[-1])
            for it in lines
            if it.startswith("floorwalker_turn_seconds_count")
        )

    before = [turns(pod) for pod in replicas]
    target = "dns:///orchestrator-grpc.floorwalker:8080"
    with grpc.insecure_channel(
        target, [("grpc.lb_policy_name", "round_robin")]
    ) as channel:
        send = channel.unary_unary("/floorwalker.v1.ChatService/Send")
        for number in range(40):
            # A SendRequest: the session "s", a two-digit message id and the text "hi".
            send(
                b"\x0a\x01s\x12\x02%02d\x1a\x02hi" % number,
                metadata=list(headers.items()),
                timeout=30,
            )
    shares = [
        turns(pod) - earlier for pod, earlier in zip(replicas, before, strict=True)
    ]
    check("one gRPC channel spreads over the orchestrators", min(shares) >= 10, shares)


def run_pods(
    node: Node, objects: Objects, servers: list[Json], claims: dict[str, Path]
) -> None:
    backing = [node.start(server, objects, claims) for server in servers]
    node.publish(objects["Service"], backing)
    for pod in backing:
        pod.wait_for_probes()
    early = node.start(objects["Deployment"]["trade-agent"], objects, claims)
    check(
        "a service that starts before the migration ends itself",
        early.process.wait() == 1,
    )
    check(
        "the migration succeeds",
        node.start(objects["Job"]["migrate"], objects, claims).process.wait() == 0,
    )

    pods = []
    for name, deployment in objects["Deployment"].items():
        replicas = objects["HorizontalPodAutoscaler"][name]["spec"]["minReplicas"]
        for _ in range(replicas):
            pods.append(node.start(deployment, objects, claims))
            pods[-1].wait_for_probes()
    scraped = all("# EOF" in pod.get("health", "/metrics") for pod in pods)
    check(f"{len(pods)} pods pass their probes and serve metrics", scraped)
    node.publish(objects["Service"], backing + pods)

    orchestrators = [pod for pod in pods if pod.name == "orchestrator"]
    key = environment(orchestrators[0].container, objects)["FLOORWALKER_GATEWAY_KEYS"]
    headers = {"authorization": f"Bearer {key}", "floorwalker-customer": "ann"}
    converse(orchestrators[0], headers)
    if len(orchestrators) > 1:
        spread(orchestrators, headers)

    for pod in {pod.name: pod for pod in pods}.values():
        held, peak = pod.mebibytes("RssAnon"), pod.mebibytes("VmHWM")
        request, limit = (
            mebibytes(pod.container["resources"][it]["memory"])
            for it in ("requests", "limits")
        )
        figures = f"holds {held} MiB of {request}; with mapped files it peaked at {peak} of {limit}"
        check(
            f"{pod.name} fits its resources:",
            held <= request and peak <= limit,
            figures,
        )
    unclean = [pod.name for pod in orchestrators + pods if pod.stop() != 0]
    check(
        "each ends cleanly at SIGTERM, within its grace period",
        not unclean,
        unclean or "",
    )
    for pod in backing:
        pod.stop()


def mebibytes(quantity: str) -> int:
    return int(quantity[:-2]) * {"Mi": 1, "Gi": 1024}[quantity[-2:]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binaries", type=Path, required=True)
    parser.add_argument("--logs", type=Path, required=True)
    cache = Path.home() / ".cache/floorwalker"
    parser.add_argument(
        "--cache",
        type=Path,
        default=cache,
        help="fills the shared cache, since pods cannot download",
    )
    arguments = parser.parse_args()
    if os.getpid() != 1:
        sys.exit(
            "this changes mounts and the network, so it needs the namespaces of `make kubernetes`"
        )
    binaries = arguments.binaries.resolve()
    arguments.logs.mkdir(parents=True, exist_ok=True)

    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        node, certificates = Node(folder, binaries, arguments.logs), folder / "tls"
        certificates.mkdir()
        make_certificates(certificates, list(TLS))
        trial, managed = apply_overlays(folder, binaries, certificates, arguments.logs)
        servers = list(trial["StatefulSet"].values())

        print("The trial overlay's pods:")
        run_pods(node, trial, servers, {})
        print("The managed overlay's pods, on servers that speak TLS:")
        claims = {"tls": certificates, "encoder-cache": folder / "cache"}
        for part in "models", "classifier":
            if (arguments.cache / part).is_dir():
                shutil.copytree(arguments.cache / part, claims["encoder-cache"] / part)
        run_pods(node, managed, [with_tls(server) for server in servers], claims)
    print(f"{sum(verdicts)} passed, {len(verdicts) - sum(verdicts)} failed")
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
