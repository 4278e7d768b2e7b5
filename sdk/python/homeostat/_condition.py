"""The standard conditions of a status."""

from dataclasses import dataclass, field
from typing import Any

from ._json import Json, dig, items


@dataclass(frozen=True)
class Condition:
    """One entry of `status.conditions`. The host keeps its time and its generation."""

    type: str
    status: bool | None
    """None is `Unknown`."""
    reason: str
    message: str = ""
    last_transition_time: str | None = field(default=None, compare=False, kw_only=True)
    observed_generation: int | None = field(default=None, compare=False, kw_only=True)


def to_json(condition: Condition) -> Json:
    if not isinstance(condition.status, bool | None):
        raise TypeError(f"the status of the condition {condition.type} must be True, False or None")
    status = "Unknown" if condition.status is None else str(condition.status)
    return {"type": condition.type, "status": status, "reason": condition.reason, "message": condition.message}


def raw_condition(status: Any, type: str) -> Json:
    """Empty where there is none."""
    return next((entry for entry in items(status, "conditions") if dig(entry, "type") == type), {})


def condition_of(body: Json, type: str) -> Condition | None:
    entry = raw_condition(body.get("status"), type)
    if not entry:
        return None
    return Condition(
        type,
        {"True": True, "False": False}.get(str(entry.get("status"))),
        entry.get("reason", ""),
        entry.get("message", ""),
        last_transition_time=entry.get("lastTransitionTime"),
        observed_generation=entry.get("observedGeneration"),
    )
