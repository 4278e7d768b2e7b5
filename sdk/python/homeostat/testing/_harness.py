"""One plugin and one parent, pass by pass."""

from collections.abc import Callable
from datetime import timedelta
from os import PathLike
from pathlib import Path

from .._condition import Condition, condition_of
from .._custom import AnyKind, kind_of
from .._diff import State
from .._json import Json, encode
from .._kind import ObjectRef, home_of, kind_fields, meant, name_within
from .._pass import Phase
from .._plan import Plan
from .._plugin import PluginSource
from .._request import Reply, Request, millis
from . import _wire
from ._client import Client, returned
from ._connection import connected

_MOST_PASSES = 100


class Harness:
    """Runs the plugin's code here, and the host's diff, checks and steps in the `homeostat` command.

    The command is the one that `HOMEOSTAT_BIN` names, or else the one on `PATH`. Its cluster is in memory: it fills
    in the defaults of the plugin's CRDs and no others, and validates nothing. The grant is all that the manifest
    asks for.

    It uses the named controller, or else the first for the parent's kind; a parent needs no `kind`. Objects
    with no namespace go in the parent's, which is `default` unless given. A method that takes a kind and a name
    with no `namespace` means the object beside the parent, or else the only one of that name.
    """

    def __init__(
        self, plugin: PluginSource, parent: Json, *, config: Json | None = None, controller: str | None = None
    ) -> None:
        self._start(plugin, config, {"controller": controller, "parent": encode(parent)}, Phase.ACTIVE)

    def _start(self, plugin: PluginSource, config: Json | None, state: Json, phase: Phase) -> None:
        self._client = Client(plugin, config)
        self._client.state |= state
        self._client.call("sync")
        self._forced: list[Json] = []
        self.phase = phase
        """Set it to run passes in another."""

    @classmethod
    def from_recording(cls, plugin: PluginSource, path: str | PathLike[str]) -> "Harness":
        """Starts where a pass that `homeostat record` saved did.

        A pass that asks for something which the recorded one did not fails with `NotRecorded`. Give it with
        `insert`, `assume_complete` or `answer`.
        """
        text = Path(path).read_text(encoding="utf-8")
        with connected() as connection:
            ending = connection.call("load", {"recording": text}, dict)
        loaded, harness = returned(ending), cls.__new__(cls)
        state = loaded["state"] | {key: loaded[key] for key in ("controller", "nowMs")}
        harness._start(plugin, loaded["config"], state, Phase(loaded["phase"]))
        return harness

    def assume_complete(self, kind: AnyKind) -> None:
        """After `from_recording`: the harness holds every object of this kind, and any other is absent."""
        self._client.state["complete"].append(kind_fields(kind_of(kind)))

    @property
    def parent(self) -> Json:
        """The parent, with the status that was last written. Edit it in place."""
        parent: Json = self._client.state["parent"]
        return parent

    def run(self) -> Plan:
        """Runs one pass, takes its steps and writes its status. What the plugin raises comes through."""
        self._pass()
        return self._client.plan

    def settle(self) -> Plan:
        """Runs passes until one changes nothing, sends no call and runs no action, and returns its plan."""
        if any(self._pass()["atRest"] for _ in range(_MOST_PASSES)):
            return self._client.plan
        steps = self._client.plan.steps
        raise AssertionError(f"the plugin still takes steps or changes the status after {_MOST_PASSES} passes: {steps}")

    def _pass(self) -> Json:
        forced, self._forced = self._forced, []
        self._client.state["phase"] = self.phase
        return self._client.call("pass", forced=forced)

    def condition(self, type: str) -> Condition:
        """The parent's condition of this type."""
        condition = condition_of(self.parent, type)
        if condition is None:
            raise LookupError(f"the parent has no condition {type}")
        return condition

    def objects(self, kind: AnyKind | None = None) -> list[Json]:
        """Every object but the parent, or those of one kind, sorted."""
        objects = self._client.state["objects"]
        return [body for body in objects if kind is None or ObjectRef.of(body).kind == kind_of(kind)]

    def object(self, kind: AnyKind, name: str, *, namespace: str | None = None) -> Json:
        """The object of this kind and name. Edit it in place, as someone else would."""
        objects = {ObjectRef.of(body): body for body in self.objects()}
        asked = ObjectRef(kind_of(kind), namespace, name)
        target = meant(objects, asked, home_of(ObjectRef.of(self.parent)))
        if target is None:
            raise LookupError(f"there is no {name_within(asked, None)}")
        return objects[target]

    def insert(self, body: Json) -> None:
        """Adds or replaces an object that is nobody's child."""
        self._client.call("insert", object=body)

    def remove(self, kind: AnyKind, name: str, *, namespace: str | None = None) -> None:
        """Removes an object, as someone else would."""
        self._client.state["objects"].remove(self.object(kind, name, namespace=namespace))

    def make_ready(self, kind: AnyKind, name: str, *, namespace: str | None = None) -> None:
        """Gives an object the status that its own controller would write once all is well."""
        self._client.call("makeReady", target=_wire.target(ObjectRef.of(self.object(kind, name, namespace=namespace))))

    def force_state(self, kind: AnyKind, name: str, state: State, *, namespace: str | None = None) -> None:
        """Shows a child in this state in the next pass, whatever it is in."""
        target = _wire.target(ObjectRef(kind_of(kind), namespace, name))
        self._forced.append({"target": target, "state": _wire.state(state)})

    def answer(self, answer: Callable[[Request], Reply]) -> None:
        """Answers `Pass.probe` and calls from now on. It may raise `HostError`. Ordinary clients use real sockets here."""
        self._client.answer = answer

    def advance(self, by: timedelta) -> None:
        """Moves `Pass.now`, which starts at 1,700,000,000 seconds after the Unix epoch."""
        self._client.state["nowMs"] += millis(by)
