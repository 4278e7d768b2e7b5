"""The rolling update methods."""

from collections.abc import Mapping

from .._condition import raw_condition
from .._diff import Change, Diff, State
from .._json import dig
from .._kind import Kind, ObjectRef
from .._pass import Pass
from .._plan import Apply, Delete, Step
from ._definition import ChildRule


def steps(diff: Diff, rules: Mapping[Kind, ChildRule], pass_: Pass) -> list[Step]:
    """Converges every child, but for the outdated rolling ones, of which at most one goes."""
    rolling = [change for change in diff if change.desired and change.update == "hold"]
    # One that the host is about to take over shows as outdated too, but is not ours to delete yet.
    ours = {ObjectRef.of(child) for kind in {one.target.kind for one in rolling} for child in pass_.children(kind)}
    outdated = [one for one in rolling if one.state == State.DRIFTED and one.outdated and one.target in ours]
    waiting = {change.target for change in outdated}
    current = [change for change in rolling if change.target not in waiting]
    taken = [step for change in diff if (step := change.step())]
    taken += [Apply(change.target) for change in current if change.state == State.DRIFTED]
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
