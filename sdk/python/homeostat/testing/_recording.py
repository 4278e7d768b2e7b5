"""A pass that a host recorded: what it knew, and so what a test may ask of it."""

import base64
import json
from os import PathLike
from pathlib import Path
from typing import Any

from .. import _selector
from .._diff import Change, Drift, State
from .._failure import HostError
from .._json import Json, dig, items
from .._kind import Kind, ObjectRef, kind_fields
from .._request import Exec, Http, Outcome, Reply, Request, Tcp, message_of

FORMAT = "homeostat.dev/recording/v1"


class Recording:
    def __init__(self, path: str | PathLike[str]) -> None:
        try:
            self.file: Json = json.loads(Path(path).read_bytes())
        except ValueError as error:
            raise ValueError(f"the recording {path} is not JSON: {error}") from None
        if (found := dig(self.file, "format")) != FORMAT:
            advice = "Record it with the homeostat that this SDK came with, or update the SDK"
            raise ValueError(f"the format of the recording {path} is {found}, and not {FORMAT}. {advice}")
        for key in ("controller", "phase", "parent", "nowMs", "config"):
            if self.file.get(key) is None:
                raise ValueError(f"the recording {path} has no {key}. Record the pass again")
        self.seen: set[ObjectRef] = set()
        """Objects that the harness has held, so that it knows when one is gone."""
        self.complete: set[Kind] = set()
        """Kinds of which the test says that the harness holds every object."""
        self.missed: HostError | None = None
        """The first question of this pass that had no answer. The plugin may have caught the error."""
        self._used_probes: set[int] = set()

    def outcomes(self) -> list[Outcome]:
        return [Outcome(one["label"], _reply(one), _error(one)) for one in items(self.file, "outcomes")]

    def check_get(self, target: ObjectRef) -> None:
        """Raises unless it is known whether an object that the harness does not hold exists."""
        if target in self.seen or target.kind in self.complete:
            return
        asked = (read for read in items(self.file, "reads") if "get" in read and _reference(read["get"]) == target)
        read = next(asked, None) or self._covering(target.kind, target.namespace, "")
        self._check(read, f"read {target}. Give it with insert, or call assume_complete")

    def check_find(self, kind: Kind, namespace: str | None, labels: str) -> None:
        """Raises unless the harness holds all that the query would find."""
        if kind not in self.complete:
            what = f"look for {kind} with the labels {labels!r}. Insert them, and call assume_complete"
            self._check(self._covering(kind, namespace, labels), what)

    def _covering(self, kind: Kind, namespace: str | None, labels: str) -> Json | None:
        """A recorded `find` that was at least as wide."""
        reads: list[Json] = items(self.file, "reads")
        for read in reads:
            find = read.get("find", {})
            is_there = kind_fields(kind).items() <= find.items() and find.get("namespace") in (None, namespace)
            if is_there and _terms(find.get("labels", "")) <= _terms(labels):
                return read
        return None

    def _check(self, read: Json | None, what: str) -> None:
        if error := self._miss(what) if read is None else _error(read):
            raise error

    def probe(self, request: Request) -> Reply | None:
        """The answers to a request come in their order, and the last one repeats."""
        probes = items(self.file, "probes")
        same = [at for at, probe in enumerate(probes) if _is_same(probe["request"], request)]
        if not same:
            return None
        at = next((at for at in same if at not in self._used_probes), same[-1])
        self._used_probes.add(at)
        if error := _error(probes[at]):
            raise error
        return _reply(probes[at])

    def miss_probe(self, request: Request) -> HostError:
        place = " ".join(
            str(vars(request)[key]) for key in ("method", "url", "host", "port", "pod") if key in vars(request)
        )
        return self._miss(f"send this probe ({place}). Give its reply with answer")

    def _miss(self, what: str) -> HostError:
        self.missed = self.missed or HostError("NotRecorded", f"the recorded pass did not {what}")
        return self.missed

    def restore(self, changes: list[Change], bodies: list[Json]) -> None:
        """Gives a child the state that the host saw, if `desire` asks for what it did then. Only once."""
        result = self.file.pop("result", None)
        recorded = list(zip(items(result, "desired"), items(result, "diff"), strict=False))
        for change, body in zip(changes, bodies, strict=False):
            if then := next((then for child, then in recorded if child["body"] == body), None):
                change.state = State.IN_SYNC if then["state"] == "inSync" else State(then["state"])
                change.outdated, change.owner, change.error = then["outdated"], then.get("whose"), _error(then)
                change.drift = [
                    Drift(one["path"], one.get("desired"), one.get("actual"), one.get("manager"))
                    for one in items(then, "drift")
                ]


def _terms(labels: str) -> set[tuple[str, str, frozenset[str]]]:
    return {(key, operator, frozenset(values)) for key, operator, values in _selector.from_text(labels)}


def _is_same(recorded: Json, request: Request) -> bool:
    """Headers and options may differ, since a fix often changes a timeout."""
    match request, recorded:
        case Http(method, url) as http, {"http": then}:
            return (method, url, _bytes(message_of(http)[1])) == (then["method"], then["url"], _bytes(then["body"]))
        case Tcp(host, port, send), {"tcp": then}:
            return (host, port, _bytes(send)) == (then["host"], then["port"], _bytes(then["send"]))
        case Exec(pod, command, container=container, stdin=stdin), {"exec": then}:
            given = pod, list(command), container, _bytes(stdin)
            return given == (_reference(then["pod"]), then["command"], then.get("container"), _bytes(then["stdin"]))
    return False


def _reference(given: Json) -> ObjectRef:
    return ObjectRef(Kind(given["apiVersion"], given["kind"]), given.get("namespace"), given["name"])


def _bytes(given: Any) -> bytes:
    if isinstance(given, dict):
        return base64.b64decode(given["base64"])
    return given.encode() if isinstance(given, str) else bytes(given)


def _reply(holder: Json) -> Reply | None:
    if not (reply := holder.get("reply")):
        return None
    headers = [(header["name"], header["value"]) for header in reply["headers"]]
    return Reply(reply["code"], _bytes(reply["body"]), headers=headers, error_output=_bytes(reply["errorOutput"]))


def _error(holder: Json) -> HostError | None:
    error = holder.get("error")
    return HostError(error["reason"], error["message"], maybe_applied=error["maybeApplied"]) if error else None
