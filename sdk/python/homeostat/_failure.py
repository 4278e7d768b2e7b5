"""Why a pass gives up, and why the host refuses."""

from datetime import timedelta
from typing import Literal


class Failure(Exception):
    """Raise it to end a pass. No step runs and nothing is pruned. The parent shows it in a condition.

    `reason` is CamelCase, for machines. `retry` says when the next pass runs: soon and later with each
    failure, after a given time, or only when something that the pass read changes. `status` is written
    although the pass fails.
    """

    def __init__(
        self,
        reason: str,
        message: str,
        *,
        retry: Literal["backoff", "on-change"] | timedelta = "backoff",
        status: object = None,
    ) -> None:
        if not isinstance(retry, timedelta) and retry not in ("backoff", "on-change"):
            raise ValueError(f"retry is {retry!r}; give 'backoff', 'on-change' or a timedelta")
        super().__init__(reason, message)
        self.reason = reason
        self.message = message
        self.retry = retry
        self.status = status

    @staticmethod
    def invalid(message: str) -> "Failure":
        """A fault in what the user wrote, which no retry can mend."""
        return Failure("Invalid", message, retry="on-change")

    def __str__(self) -> str:
        return f"{self.reason}: {self.message}"


class HostError(Failure):
    """Why the host could not do what was asked: `Denied`, `NotSynced`, `Timeout` and so on.

    `maybe_applied` is true where a write or a call may have taken effect all the same.
    """

    def __init__(self, reason: str, message: str, *, maybe_applied: bool = False) -> None:
        super().__init__(reason, message)
        self.maybe_applied = maybe_applied
