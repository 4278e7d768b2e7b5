"""How the children stand against what `desire` asked for, and the usual plans that follow."""

import enum
import functools
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from . import kinds
from ._child import WAVE, Update
from ._condition import Condition
from ._custom import AnyKind, kind_of
from ._failure import Failure, HostError
from ._json import Json, dig, dumps
from ._kind import ObjectRef, home_of, meant, name_within
from ._pass import Host, Pass, Phase
from ._plan import Apply, Delete, Plan, Step
from ._readiness import READY, Readiness, waiting


class State(enum.StrEnum):
    """How a child stands against what `desire` asked for."""

    IN_SYNC = "in-sync"
    MISSING = "missing"
    DRIFTED = "drifted"
    SURPLUS = "surplus"
    """It is this parent's child, and `desire` no longer names it."""
    TERMINATING = "terminating"
    """It is being deleted, and cannot be written until it is gone."""
    FOREIGN = "foreign"
    """Its name is taken by an object that is not this parent's child."""
    BLOCKED = "blocked"
    """The host cannot tell, for instance because the kind is not served yet."""
    EXTENSION = "extension"
    """A state that is newer than this SDK."""


@dataclass(frozen=True)
class Drift:
    """One field that differs, at a path such as `.spec.containers[name="web"].image`."""

    path: str
    desired: Any
    actual: Any
    manager: str | None = None
    """The field manager that wrote the actual value."""


@dataclass
class Change:
    """How one child stands."""

    target: ObjectRef
    state: State
    _: KW_ONLY
    outdated: bool = False
    """True where `desire` asks for something else than was last applied, as against an outside edit."""
    update: Update = "apply"
    awaits_status: bool = False
    """It is a custom resource that has no status yet."""
    drift: Sequence[Drift] = ()
    """The fields that differ, when drifted."""
    owner: str | None = None
    """Whose it is, when foreign."""
    error: HostError | None = None
    """Why, when blocked."""
    extension: tuple[str, Any] | None = None
    """The name and the arguments of a state that is newer than this SDK."""
    desired: Json | None = field(default=None, init=False, repr=False)
    """What `desire` asked for. None for a child that it no longer names."""
    _host: Host = field(init=False, repr=False, compare=False)

    @functools.cached_property
    def live(self) -> Json | None:
        """The child as it is now, with its status. None unless it exists and is this parent's."""
        is_absent = self.state in (State.MISSING, State.FOREIGN, State.BLOCKED)
        return None if is_absent else self._host.get(self.target)

    def readiness(self) -> Readiness:
        """Whether the child is what `desire` asked for, and at work. An outside edit that is held does not count."""
        match self.state:
            case State.IN_SYNC:
                return self._health()
            case State.DRIFTED if self.update == "hold" and not self.outdated:
                return self._health()
            case State.DRIFTED:
                return waiting("it is not updated yet")
            case State.MISSING:
                return waiting("it does not exist yet")
            case State.SURPLUS | State.TERMINATING:
                return waiting("it is being deleted")
            case State.FOREIGN:
                return Readiness("failed", f"its name is taken: {self.owner}")
        return waiting(self.error.message if self.error else self.extension[0] if self.extension else self.state)

    def step(self) -> Step | None:
        """What `Diff.converge` does about this child."""
        if self.state == State.MISSING or (self.state == State.DRIFTED and self.update != "hold"):
            return Apply(self.target)
        return Delete(self.target) if self.state == State.SURPLUS else None

    def _health(self) -> Readiness:
        if self.target.kind in (kinds.CONFIG_MAP, kinds.SECRET):
            return READY
        if self.awaits_status:
            hint = 'if its kind never gets one, annotate it with homeostat.dev/no-status: "true"'
            return waiting(f"it has no status yet ({hint})")
        try:
            return Readiness.of(self.live) if self.live else waiting("it does not exist yet")
        except HostError as error:
            return waiting(error.message)

    def _wave(self) -> int | None:
        """None where the annotation is not a whole number in quotes."""
        wave = dig(self.desired, "metadata", "annotations", WAVE)
        if wave is None:
            return 0
        return int(wave) if isinstance(wave, str) and re.fullmatch(r"[-+]?[0-9]{1,10}", wave) else None


class Diff(tuple[Change, ...]):
    """One `Change` for each desired child, in the order of `desire`, then one for each surplus child.

    While the parent is deleting or deselected, each plan that it makes has no steps and is finished.
    """

    _phase = Phase.ACTIVE
    _home: str | None = None

    def child(self, kind: AnyKind, name: str, *, namespace: str | None = None) -> Change | None:
        """The change to the child of this kind and name: by default that beside the parent, or else the only one."""
        target = meant((one.target for one in self), ObjectRef(kind_of(kind), namespace, name), self._home)
        return next((one for one in self if one.target == target), None)

    def converge(self) -> Plan:
        """The default plan: apply what is missing or drifted and not held, and delete what is surplus."""
        return self._plan(change.step() for change in self)

    def waves(self) -> Plan:
        """Converges wave by wave, from the lowest: one starts when all the children before it are ready.

        A child's wave is its annotation `homeostat.dev/wave`, or 0. Surplus children are deleted with the
        last wave, or sooner if they are in a successor's way. An outside edit is repaired at once, in any wave.
        """
        if self._phase != Phase.ACTIVE:
            return self.converge()
        waves = [(change, _checked_wave(change, self._home)) for change in self if change.desired is not None]
        last = max((wave for _, wave in waves), default=0)
        current = min((wave for change, wave in waves if wave < last and not change.readiness()), default=last)
        waves += [(change, last) for change in self if change.desired is None]
        due = [it for it, wave in waves if wave <= current or (it.state == State.DRIFTED and not it.outdated)]
        new_kinds = {change.target.kind for change in due if change.state == State.MISSING or change.outdated}
        offers = [
            Delete(change.target, if_in_the_way=True)
            for change in self
            if current < last and change.state == State.SURPLUS and change.target.kind in new_kinds
        ]
        return self._plan([*(change.step() for change in due), *offers])

    def roll(self, is_member: Callable[[Change], bool]) -> Plan:
        """Converges, but disturbs the children that `is_member` picks one at a time.

        A surplus member is deleted, or else an outdated one applied, only when every up-to-date member is
        ready. They go in the order of `desire`, except that one that is down already goes first, so that a
        rollout which is stuck can be mended by changing the spec. Missing members are made at once.
        """
        others: list[Change] = []
        settled: list[Change] = []
        queue: list[Change] = []
        for change in self:
            is_queued = change.state == State.SURPLUS or (change.state == State.DRIFTED and change.outdated)
            ((queue if is_queued else settled) if is_member(change) else others).append(change)
        steps = [change.step() for change in others + settled]
        if queue and all(member.readiness() for member in settled):
            first = min(queue, key=lambda member: (bool(member._health()), member.state != State.SURPLUS))
            steps.append(first.step() or Apply(first.target))
        return self._plan(steps)

    def ready(self) -> Condition:
        """The `Ready` condition: true when every desired child is ready. Otherwise it names one that is not."""
        judged = [(change, change.readiness()) for change in self if change.desired is not None]
        lagging = [(change, readiness) for change, readiness in judged if not readiness]
        if not lagging:
            return Condition("Ready", True, "Ready", "All children are ready")
        # What the others wait for is worth more than that they wait: a failure, then the earliest wave.
        change, readiness = min(lagging, key=lambda one: (one[1].state != "failed", one[0]._wave() or 0))
        more = f" (and {len(lagging) - 1} more not ready)" if len(lagging) > 1 else ""
        reason = "ChildFailed" if readiness.state == "failed" else "Progressing"
        return Condition("Ready", False, reason, f"{name_within(change.target, self._home)}: {readiness.why}{more}")

    def _plan(self, steps: Iterable[Step | None]) -> Plan:
        return Plan([step for step in steps if step]) if self._phase == Phase.ACTIVE else Plan(finished=True)


def diff_of(changes: Sequence[Change], desired: Sequence[Json], pass_: Pass) -> Diff:
    """Joins the host's changes to the children that were desired."""
    for position, change in enumerate(changes):
        change.desired = desired[position] if position < len(desired) else None
        change._host = pass_._host
    diff = Diff(changes)
    diff._phase, diff._home = pass_.phase, home_of(pass_.parent)
    return diff


def _checked_wave(change: Change, home: str | None) -> int:
    wave = change._wave()
    if wave is None:
        given = dumps(dig(change.desired, "metadata", "annotations", WAVE))
        expected = 'a whole number in quotes, such as "1"'
        raise Failure.invalid(f"{name_within(change.target, home)}: the annotation {WAVE} is {given}; write {expected}")
    return wave
