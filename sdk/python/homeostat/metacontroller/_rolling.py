"""The rolling update methods."""

from collections.abc import Mapping

from .._condition import raw_condition
from .._diff import Change, Diff, State
from .._json import dig
from .._kind import Kind
from .._plan import Apply, Delete, Step
from ._definition import ChildRule


def steps(diff: Diff, rules: Mapping[Kind, ChildRule]) -> list[Step]:
    """Converges every child, but for the outdated rolling ones, of which at most one goes."""
    rolling = [change for change in diff if change.desired and rules[change.target.kind].update == "hold"]
    outdated = [change for change in rolling if change.state == State.DRIFTED and change.outdated]
    waiting = {change.target for change in outdated}
    current = [change for change in rolling if change.target not in waiting]
    taken = [step for change in diff if (step := change.step())]
    held = (change for change in diff if change.state == State.DRIFTED and change.update == "hold")
    taken += [Apply(change.target) for change in held if change.target not in waiting]
    if outdated and all(_passes(change, rules[change.target.kind]) for change in current):
        target = outdated[0].target
        taken.append(Delete(target) if rules[target.kind].method == "RollingRecreate" else Apply(target))
    return taken


def _passes(change: Change, rule: ChildRule) -> bool:
    live = change.live
    if change.state != State.IN_SYNC or live is None:
        return False
    observed = dig(live, "status", "observedGeneration")
    if observed and observed < (dig(live, "metadata", "generation") or 0):
        return False
    for check in rule.checks:
        condition = raw_condition(live.get("status"), check["type"])
        if not condition or any(check.get(key) not in (None, condition.get(key)) for key in ("status", "reason")):
            return False
    return True
