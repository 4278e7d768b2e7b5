"""The standard conditions of a status."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from ._json import Json, OwnForm, dig, items


@dataclass(frozen=True)
class Condition(OwnForm):
    """One entry of `status.conditions`. The host keeps its time and its generation."""

    type: str
    status: bool | None
    """None is `Unknown`."""
    reason: str
    message: str = ""
    last_transition_time: datetime | None = field(default=None, compare=False, kw_only=True)
    observed_generation: int | None = field(default=None, compare=False, kw_only=True)

    def _json(self) -> Json:
        if not isinstance(self.status, bool | None):
            raise TypeError(f"the status of the condition {self.type} must be True, False or None")
        status = "Unknown" if self.status is None else str(self.status)
        return {"type": self.type, "status": status, "reason": self.reason, "message": self.message}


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
        last_transition_time=_time(entry.get("lastTransitionTime")),
        observed_generation=entry.get("observedGeneration"),
    )


def _time(text: Any) -> datetime | None:
    try:
        return datetime.fromisoformat(text)
    except (TypeError, ValueError):
        return None
