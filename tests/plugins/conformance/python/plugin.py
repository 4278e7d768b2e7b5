"""The conformance plugin: ../README.md is its specification. The cases that start `python-` are this SDK's own."""

import hashlib
import importlib
import logging
import os
import random
import secrets
import time
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import outside
import webhooks

import homeostat as hs
from homeostat.kinds import CONFIG_MAP, POD, SECRET

MADE_AT_IMPORT = random.Random()
SEEDED_AT_IMPORT = random.Random(1)
os.environ["SET_AT_IMPORT"] = "kept"


@dataclass
class Config:
    greeting: str = "hello"
    webhooks: bool = False
    outside: hs.Json | None = None


@dataclass
class Spec:
    case: str
    big: int | None = None
    payload: hs.Json | None = None


@dataclass
class Status:
    report: hs.Json | None = None


class Trial(hs.Custom[Spec, Status], api_version="conformance.homeostat.dev/v1"):
    pass


def plugin(config: Config) -> hs.Plugin:
    if not config.greeting:
        raise hs.Failure.invalid("greeting is empty")
    if config.webhooks:
        return webhooks.plugin(config.greeting)
    if config.outside:
        return outside.plugin(config.greeting, config.outside["tcpPort"])
    return hs.Plugin(
        "conformance",
        config.greeting,
        crds=[hs.Crd(Trial)],
        controllers=[
            hs.Controller("trial", Trial, desire, reconcile=reconcile, owns=[CONFIG_MAP], finalize=True),
            hs.Controller(
                "plain", SECRET, plain, selector="conformance=plain", owns=[hs.Owns(CONFIG_MAP, update="hold")]
            ),
        ],
        reads=[hs.Reads(SECRET, namespaces=["other"], names=["token"])],
        changes=[hs.Changes(POD, verbs=["patch", "delete", "evict"], subresources=["status"])],
        probes=[
            hs.Endpoint("http", ["own/services"], ports=[80], methods=["POST"], paths=["/ask"], secrets=["token"]),
            hs.Endpoint("tcp", ["own/pods"]),
            hs.Endpoint("exec", ["own/pods"], commands=[["cat", "-"]]),
        ],
        calls=[hs.Endpoint("https", ["api.example.com"])],
    )


def plain(secret: hs.Json, pass_: hs.Pass) -> list[hs.Json]:
    return [CONFIG_MAP(secret["metadata"]["name"], data={"a": "b"})]


def desire(trial: Trial, pass_: hs.Pass) -> Iterator[hs.Child | hs.Json]:
    match trial.spec.case:
        case "children":
            yield CONFIG_MAP("plain", data={"text": 'héllo "wörld" ☃ 😀\n'})
            yield hs.Child(
                CONFIG_MAP("tuned"),
                update="recreate",
                ignore=[".data.seed"],
                keep=True,
                adopt=True,
                force=False,
                disposable=True,
            )
            yield hs.Child(CONFIG_MAP("once"), update="create-only", wave=2)
        case "integers":
            yield CONFIG_MAP("big", payload=trial.spec.payload)
        case "fail-backoff":
            raise hs.Failure("Flaky", "try again")
        case "fail-on-change":
            raise hs.Failure.invalid("mend the spec")
        case "fail-host":
            pass_.get(SECRET, "token", namespace="other")
        case "panic-desire":
            raise RuntimeError("boom in desire")


def reconcile(trial: Trial, diff: hs.Diff, pass_: hs.Pass) -> hs.Plan:
    report: hs.Json
    match trial.spec.case:
        case "diff":
            report = {"phase": pass_.phase, "changes": [change(one) for one in diff]}
        case "observe":
            report = observe(pass_)
        case "probe":
            report = {"replies": [attempt(pass_.probe, request) for request in requests(pass_)]}
        case "integers":
            report = {"big": trial.spec.big, "payload": trial.spec.payload, "found": pass_.get(CONFIG_MAP, "present")}
        case "chance":
            report = {
                "random": str(random.random()),
                "secure": secrets.token_hex(16),
                "uuid": str(uuid.uuid4()),
                "clockMs": time.time_ns() // 1_000_000,
            }
        case "python-snapshot":
            report = snapshot()
        case "python-wrong-type":
            return hs.Plan([hs.Call(hs.Tcp("a", 70_000))])
        case "actions":
            tried = hs.Condition("Tried", True, "Done", "all steps")
            return hs.Plan(actions(pass_), conditions=[tried], again_in=timedelta(seconds=90), finished=True)
        case "fail-after":
            raise hs.Failure("Busy", "try later", retry=timedelta(seconds=2.5), status=Status({"busy": True}))
        case "panic-reconcile":
            raise RuntimeError("boom in reconcile")
        case _:
            return hs.Plan()
    return hs.Plan(status=Status(report))


def snapshot() -> hs.Json:
    import ipaddress

    return {
        "unseeded": MADE_AT_IMPORT.getrandbits(48),
        "environment": dict(os.environ),
        "seeded": SEEDED_AT_IMPORT.getrandbits(16),
        "now": datetime.now(UTC),
        "address": str(ipaddress.ip_network("10.0.0.0/30")[1]),
        "fraction": str(importlib.import_module("fractions").Fraction(2, 4)),
        "encoded": "é".encode("cp1252").hex(),
        "notes": importlib.import_module("late").NOTES,
        "listed": [str(path) for path in sorted(Path("late").glob("*")) if path.is_file() and path.stat().st_size],
        "derived": hashlib.pbkdf2_hmac("sha1", b"password", b"salt", 2, 25).hex(),
    }


def error(given: hs.HostError | None) -> hs.Json | None:
    if given is None:
        return None
    return {"reason": given.reason, "message": given.message, "maybeApplied": given.maybe_applied}


def reply(given: hs.Reply | None) -> hs.Json | None:
    if given is None:
        return None
    return {
        "code": given.code,
        "headers": given.headers,
        "body": given.body.hex(),
        "errorOutput": given.error_output.hex(),
    }


def attempt(probe: Callable[[hs.Request], hs.Reply], request: hs.Request) -> hs.Json | None:
    try:
        return reply(probe(request))
    except hs.HostError as refusal:
        return error(refusal)


def change(one: hs.Change) -> hs.Json:
    target = one.target
    extension = one.extension and {"name": one.extension[0], "arguments": one.extension[1]}
    return {
        "target": {
            "apiVersion": target.kind.api_version,
            "kind": target.kind.kind,
            "namespace": target.namespace,
            "name": target.name,
        },
        "state": one.state,
        "outdated": one.outdated,
        "detail": [vars(drift) for drift in one.drift]
        if one.state == hs.State.DRIFTED
        else one.owner or error(one.error) or extension,
    }


def observe(pass_: hs.Pass) -> hs.Json:
    for level, name in (
        (logging.DEBUG, "debug"),
        (logging.INFO, "info"),
        (logging.WARN, "warn"),
        (logging.ERROR, "error"),
    ):
        logging.log(level, "%s line", name)
    refused = None
    try:
        pass_.get(SECRET, "token", namespace="other")
    except hs.HostError as refusal:
        refused = refusal

    def names(objects: list[hs.Json]) -> list[str]:
        return [one["metadata"]["name"] for one in objects]

    return {
        "greeting": pass_.config(Config).greeting,
        "found": pass_.get(CONFIG_MAP, "present"),
        "absent": pass_.get(CONFIG_MAP, "absent"),
        "refused": error(refused),
        "listed": names(pass_.find(CONFIG_MAP, "app=a")),
        "everywhere": names(pass_.find(SECRET, namespace="*")),
        "children": names(pass_.children(CONFIG_MAP)),
        "outcomes": [
            {"label": one.label, "reply": reply(one.reply), "error": error(one.error)} for one in pass_.last_outcomes()
        ],
        "nowMs": round(pass_.now().timestamp() * 1000),
        "random": pass_.random_bytes(8).hex(),
    }


def requests(pass_: hs.Pass) -> list[hs.Request]:
    return [
        hs.Http(
            "POST",
            "http://web.ns.svc/ask",
            headers={"x-trial": "1"},
            body=b"\x00\xff",
            timeout=timedelta(seconds=1.5),
            expect=[200, 404],
            credentials=hs.Credentials.bearer("token"),
        ),
        hs.Tcp("10.0.0.1", 6379, "PING", until="\r\n", tls=hs.Tls(ca="token")),
        hs.Exec(pass_.target(POD, "p"), ["cat", "-"], container="main", stdin=b"\x00\xff"),
        hs.ExtensionRequest("future", {"a": 1}),
    ]


def actions(pass_: hs.Pass) -> list[hs.Step]:
    a, b, c, d = (pass_.target(CONFIG_MAP, name) for name in "abcd")
    pod, labels = pass_.target(POD, "p"), {"metadata": {"labels": {"a": "b"}}}
    first = hs.Apply(a, label="first")
    second = hs.Adopt(b, after=[first])
    return [
        first,
        second,
        hs.Release(c, after=[first, second]),
        hs.Delete(d, if_unchanged=True, propagation="Foreground"),
        hs.Evict(pod, grace_period_seconds=5),
        hs.Patch(pod, labels, format="apply"),
        hs.Patch(pod, {"status": {"message": None}}, subresource="status"),
        hs.Patch(pod, labels, format="strategic"),
        hs.Patch(pod, [{"op": "remove", "path": "/metadata/labels/a"}], format="json-patch"),
        hs.Call(hs.Http("PUT", "https://api.example.com/v1", body="on"), label="call"),
        hs.Emit("Tried", "normal"),
        hs.Emit("Tried", "warning", warning=True),
        hs.ExtensionStep("future", {"a": 1}),
    ]
