"""Takes over Metacontroller's children, so that no hook decides about one that it has not seen."""

from dataclasses import replace

from .._child import Child
from .._diff import Diff, State
from .._json import Json, dig, items
from .._kind import ObjectRef, home_of
from .._pass import Pass, Phase
from .._plan import Apply, Step
from ._definition import Definition

_DECORATOR = "metacontroller.k8s.io/decorator-controller"


def observed(definition: Definition, pass_: Pass) -> dict[ObjectRef, Json]:
    """The parent's children. The host shows those of all its old controllers, which an annotation tells apart."""
    ours = definition.name if definition.is_decorator else None
    return {
        ObjectRef.of(child): child
        for kind in definition.children
        for child in pass_.children(kind)
        if not _is_inherited(child) or dig(child, "metadata", "annotations", _DECORATOR) == ours
    }


def desired(wanted: list[Json], seen: dict[ObjectRef, Json], definition: Definition, pass_: Pass) -> list[Child]:
    """What the hook wants, with `hold` wherever the host may only put its marks on an object."""
    children, unnamed = [], dict(seen)
    for body in wanted:
        target = ObjectRef.of(body)
        places = [replace(target, namespace=one) for one in (target.namespace or home_of(pass_.parent), None)]
        was_seen = any(unnamed.pop(place, None) for place in places)
        rule = definition.children.get(target.kind)
        children.append(Child(body, update="hold" if not was_seen and rule and rule.update == "apply" else None))
    # Only a child can be pruned, so one that the hook has dropped is taken first.
    return children + [Child(body, update="hold") for body in unnamed.values() if _is_inherited(body)]


def first_steps(diff: Diff, seen: dict[ObjectRef, Json], pass_: Pass) -> list[Step]:
    """Takes the objects that the hook named without seeing them. If there are any, its response is not to be used."""
    unseen = (change for change in diff if change.state == State.DRIFTED and change.target not in seen)
    return [Apply(change.target) for change in unseen] if pass_.phase == Phase.ACTIVE else []


def _is_inherited(child: Json) -> bool:
    managers = (entry.get("manager", "") for entry in items(child, "metadata", "managedFields"))
    is_marked = dig(child, "metadata", "annotations", "homeostat.dev/owner")
    return not is_marked and not any(manager.startswith("homeostat/") for manager in managers)
