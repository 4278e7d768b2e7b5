"""What `reconcile` returns."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from datetime import timedelta
from typing import Any, Literal, Self

from ._condition import Condition
from ._json import Json, dig, encode, items, present
from ._kind import ObjectRef
from ._metric import Metric
from ._request import Request


@dataclass(frozen=True, kw_only=True)
class Step:
    """One thing for the host to do. Steps run at once unless they wait for each other."""

    after: Sequence["Step"] = ()
    """Earlier steps of the same plan that must succeed first."""
    label: str | None = None
    """Shows what became of this step to the next pass, in `Pass.last_outcomes`."""


@dataclass(frozen=True)
class Write(Step):
    target: ObjectRef
    _: KW_ONLY
    if_unchanged: bool = False
    """Fails if the target has changed at all since this pass saw it."""


@dataclass(frozen=True, kw_only=True)
class Removal(Write):
    propagation: Literal["Background", "Foreground", "Orphan"] | None = None
    """Whether what the target owns goes after it, which is the default, goes before it, or stays."""
    grace_period_seconds: int | None = None


@dataclass(frozen=True)
class Apply(Write):
    """Makes a child what `desire` said."""


@dataclass(frozen=True)
class Adopt(Write):
    """Takes a foreign object that has no controller as a child, and applies it."""


@dataclass(frozen=True)
class Release(Write):
    """Stops owning a child, and leaves it in place."""


@dataclass(frozen=True)
class Delete(Removal):
    """Deletes a child, or an object of a kind in `Changes`."""

    _: KW_ONLY
    if_in_the_way: bool = False
    """For a surplus child: runs only if the child has something that another step needs."""


@dataclass(frozen=True)
class Evict(Removal):
    """Removes a Pod through the eviction API, honouring its disruption budget."""


@dataclass(frozen=True)
class Patch(Write):
    """Changes part of an object, the parent included, without owning it."""

    body: object
    _: KW_ONLY
    format: Literal["apply", "merge", "strategic", "json-patch"] = "merge"
    subresource: str | None = None


@dataclass(frozen=True)
class Call(Step):
    """Changes something outside the Kubernetes API. It may be sent twice, and a new pass follows."""

    request: Request


@dataclass(frozen=True)
class Act(Step):
    """Runs one of `Plugin.actions`: once, for as long as plans ask for it with the same input.

    Its label is the function's name unless it has another. `Pass.result` gives what it returned.
    """

    action: Callable[[Any, Any], object]
    input: object = None
    _: KW_ONLY
    repeat: bool = False
    """For one that is safe to repeat, such as a repair: it runs for as long as plans ask for it."""


@dataclass(frozen=True)
class Emit(Step):
    """Records an Event on the parent."""

    reason: str
    message: str
    _: KW_ONLY
    warning: bool = False


@dataclass(frozen=True)
class ExtensionStep(Step):
    """An action that is newer than this SDK. A host that does not know it refuses the whole plan."""

    name: str
    arguments: object


@dataclass
class Plan:
    """Steps to take, and the parent's status. Most plans start from `Diff.converge`."""

    steps: list[Step] = field(default_factory=list)
    _: KW_ONLY
    status: object = None
    """All that this controller writes: a field that it leaves out is removed. None leaves the status alone."""
    conditions: list[Condition] = field(default_factory=list)
    """Put in the status, each in place of any other of its type."""
    again_in: timedelta | None = None
    """Runs another pass after this long even if nothing changes."""
    finished: bool = False
    """While deleting or deselected: true lets the parent go once every step has succeeded."""
    acknowledge: list[str] = field(default_factory=list)
    """The labels of the results that may go once this plan is written. `Pass.result` adds to them."""
    metrics: list[Json] = field(default_factory=list)
    """As `with_metric` adds them."""

    def with_step(self, step: Step) -> Self:
        """Adds a step, and returns the plan."""
        self.steps.append(step)
        return self

    def with_metric(self, metric: Metric, value: float, /, **labels: str) -> Self:
        """Gives one of `Plugin.metrics` this parent's value, and returns the plan."""
        self.metrics.append({"name": metric.name, "labels": labels, "value": value})
        return self

    def with_status(self, status: object) -> Self:
        """Sets the status, from a dataclass or a dict, and returns the plan."""
        self.status = status
        return self

    def with_condition(self, condition: Condition) -> Self:
        """Adds a condition, and returns the plan."""
        self.conditions.append(condition)
        return self


def whole_status(plan: Plan) -> Json | None:
    status: Json | None = encode(plan.status)
    if not plan.conditions:
        return status
    by_type = {dig(entry, "type"): entry for entry in items(status, "conditions")}
    by_type |= {condition.type: condition._json() for condition in plan.conditions}
    return (status or {}) | {"conditions": list(by_type.values())}


def plan_options(plan: Plan) -> Json:
    return present({"acknowledge": plan.acknowledge or None, "metrics": plan.metrics or None})


def arguments_of(step: Act) -> Json:
    return {"name": step.action.__name__, "input": step.input}


def waits_of(plan: Plan) -> list[list[int]]:
    """For each step, the positions of those that it waits for."""
    positions: dict[int, int] = {}
    waits = []
    for position, step in enumerate(plan.steps):
        if not isinstance(step, Step):
            raise TypeError(f"step {position} of the plan is a {type(step).__name__}, and not a step")
        if any(id(earlier) not in positions for earlier in step.after):
            raise ValueError(f"step {position} of the plan waits for a step that does not come before it")
        waits.append([positions[id(earlier)] for earlier in step.after])
        positions[id(step)] = position
    return waits


def step_options(step: Step) -> Json:
    options: Json = {"label": step.label}
    if isinstance(step, Write) and step.if_unchanged:
        options["ifUnchanged"] = True
    if isinstance(step, Delete) and step.if_in_the_way:
        options["ifInTheWay"] = True
    if isinstance(step, Act) and step.repeat:
        options["repeat"] = True
    if isinstance(step, Removal):
        options |= {"propagation": step.propagation, "gracePeriodSeconds": step.grace_period_seconds}
    return present(options)
