"""Holds a harness's state, and runs the plugin's code when the server calls for it."""

from collections.abc import Callable
from typing import Any, cast

from .._access import Changes, Owns, Reads
from .._action import run_action
from .._child import options_of
from .._custom import AnyKind, kind_of
from .._failure import HostError
from .._json import Json, encode
from .._kind import Kind, ObjectRef, kind_fields
from .._pass import Phase
from .._plan import Call, Plan
from .._plugin import Desired, Plugin, PluginSource, admit, convert, resolve
from .._request import Outcome, Reply, Request
from . import _wire
from ._connection import Connection, connected

Answer = Callable[[Request], Reply]


class Client:
    def __init__(self, source: PluginSource, config: Json | None) -> None:
        config = encode(config or {})
        self.plugin = resolve(source, lambda: encode(config))
        self.state: Json = {
            "manifest": self.plugin.manifest(),
            "config": config,
            "clusterScoped": _cluster_scoped(self.plugin),
            "nowMs": 1_700_000_000_000,
            "complete": [],
            "objects": [],
        }
        self.answer: Answer | None = None
        self.plan = Plan()
        """What `reconcile` gave in the latest call."""

    def call(self, name: str, **arguments: Any) -> Json:
        """Takes in the new state, and then raises whatever the plugin raised or the host refused."""
        with connected() as connection:
            exchange = _Exchange(self, connection)
            try:
                ending = connection.call(name, {"state": self.state, **arguments}, exchange.serve)
            finally:
                exchange.is_open = False
        result, self.plan = returned(ending), exchange.plan
        if state := result.get("state"):
            self._take(state, after_pass=name == "pass")
        if exchange.raised_in_step:
            raise exchange.raised_in_step
        if failure := result.get("failure"):
            raise exchange.raised if exchange.raised and failure["byPlugin"] else _wire.read_error(failure)
        return result

    def _take(self, state: Json, *, after_pass: bool) -> None:
        """An object that a pass has rewritten is a new dict, so that a test can compare it with the one it holds."""
        held = {ObjectRef.of(body): body for body in self.state["objects"]}
        self.state["objects"] = []
        for body in state["objects"]:
            old = held.get(ObjectRef.of(body), {})
            is_rewritten = after_pass and old | {"metadata": None} != body | {"metadata": None}
            self.state["objects"].append(body if is_rewritten else _updated(old, body))
        self.state["parent"] = _updated(self.state.get("parent"), state.get("parent"))
        self.state["memory"] = state["memory"]


def returned(ending: Json) -> Json:
    if error := ending.get("error"):
        raise (LookupError if error["reason"] in ("NoController", "NotFound") else ValueError)(error["message"])
    return cast(Json, ending["ok"])


def _updated(held: Any, new: Any) -> Any:
    """`new`, in the dicts that the test may hold references to. A status that has changed is a new dict."""
    if not (isinstance(held, dict) and isinstance(new, dict)):
        return held if held == new else new
    if held.get("status") != new.get("status"):
        held.pop("status", None)
    fields = {key: _updated(held.get(key), value) for key, value in new.items()}
    held.clear()
    held.update(fields)
    return held


def _cluster_scoped(plugin: Plugin) -> list[Json]:
    declared: list[Reads | Changes | Owns | AnyKind] = [*plugin.reads, *plugin.changes]
    declared += [webhook._kind for webhook in plugin.webhooks]
    for controller in plugin.controllers:
        declared += [controller._parent, *controller._owns]
    kinds = (kind_of(one.kind if isinstance(one, Reads | Changes | Owns) else one) for one in declared)
    return [kind_fields(kind) for kind in kinds if not kind.namespaced]


class _Exchange:
    """One call to the server, with all the calls within it. It is the `Host` of the passes that those run."""

    def __init__(self, client: Client, connection: Connection) -> None:
        self._client, self._connection = client, connection
        self._desired: Desired
        self._probe: Request
        self.is_open = True
        self.plan = Plan()
        self.raised: Exception | None = None
        self.raised_in_step: Exception | None = None
        """By an action or by the test's answer, neither of which fails the pass."""

    def serve(self, call: Json) -> Json:
        if call["call"] == "send":
            return self._send(call.get("step"))
        try:
            return {"ok": encode(self._run(call))}
        except Exception as error:
            self.raised = error
            if call["call"] == "act":
                self.raised_in_step = self.raised_in_step or error
            return {"error": _wire.failure(error)}

    def _run(self, call: Json) -> object:
        plugin = self._client.plugin
        match call["call"]:
            case "desire":
                self._desired = Desired(plugin, call["controller"], call["parent"], Phase(call["phase"]), self)
                pairs = zip(self._desired.children, self._desired.bodies, strict=True)
                return [{"body": body, "options": options_of(child) or None} for child, body in pairs]
            case "reconcile":
                self.plan = self._desired.reconcile([_wire.read_change(change) for change in call["diff"]])
                return _wire.plan(self.plan)
            case "act":
                return run_action(plugin.actions, call["name"], call["context"], self)
            case "admit":
                verdict, patch = admit(plugin, call["webhook"], call["request"], self)
                return {"denial": verdict.denial, "patch": patch or None, "warnings": verdict.warnings}
        return convert(plugin, call["object"], call["apiVersion"])

    def _send(self, step: int | None) -> Json:
        answer = self._client.answer
        request = self._probe if step is None else cast(Call, self.plan.steps[step]).request
        try:
            return {"ok": _wire.reply(answer(request)) if answer else None}
        except HostError as error:
            return {"error": {"reason": error.reason, "message": error.message, "maybeApplied": error.maybe_applied}}
        except Exception as error:
            self.raised_in_step = self.raised_in_step or error
            return {"error": {"reason": "Unavailable", "message": "the test's answer raised", "maybeApplied": False}}

    def _ask(self, name: str, **arguments: Any) -> Any:
        if not self.is_open:
            raise RuntimeError("a Pass cannot read once its pass is over")
        ending = self._connection.call(name, arguments, self.serve)
        if "error" in ending:
            raise _wire.read_error(ending["error"])
        return ending["ok"]

    def config(self) -> Json:
        return cast(Json, encode(self._client.state["config"]))

    def get(self, target: ObjectRef) -> Json | None:
        return cast(Json | None, self._ask("get", target=_wire.target(target)))

    def find(self, kind: Kind, namespace: str | None, labels: str | None) -> list[Json]:
        return list(self._ask("find", **kind_fields(kind), namespace=namespace, labels=labels))

    def children(self, kind: Kind) -> list[Json]:
        return list(self._ask("children", **kind_fields(kind)))

    def probe(self, request: Request) -> Reply:
        self._probe = request
        return _wire.read_reply(self._ask("probe", request=_wire.request(request)))

    def last_outcomes(self) -> list[Outcome]:
        return [_wire.read_outcome(outcome) for outcome in self._ask("outcomes")]

    def now_ms(self) -> int:
        return int(self._client.state["nowMs"])

    def random_bytes(self, count: int) -> bytes:
        return bytes.fromhex(self._ask("random", count=count))
