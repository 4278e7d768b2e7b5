"""Cron schedules."""

import re
from datetime import UTC, date, datetime, time, timedelta

from ._failure import Failure

_ALIASES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")
# The longest gap between two 29ths of February.
_DAYS_AHEAD = 8 * 366


class Schedule:
    """What a CronJob's `schedule` takes, in UTC. Any other text raises `Failure.invalid`."""

    def __init__(self, text: str) -> None:
        self._every: timedelta | None = None
        match _ALIASES.get(text.strip(), text).split():
            case [zone, *_] if zone.startswith(("TZ=", "CRON_TZ=")):
                raise Failure.invalid(f"the schedule {text!r} names a zone, and schedules are in UTC")
            case ["@every", interval]:
                self._every = _interval(interval)
            case [minutes, hours, days, months, weekdays]:
                hour_list, minute_list = _numbers(hours, "hour", 0, 23), _numbers(minutes, "minute", 0, 59)
                self._times = [time(hour, minute, tzinfo=UTC) for hour in hour_list for minute in minute_list]
                self._days, self._months = _numbers(days, "day", 1, 31), _numbers(months, "month", 1, 12, _MONTHS)
                self._weekdays = [day % 7 for day in _numbers(weekdays, "weekday", 0, 7, _WEEKDAYS)]
                self._either_day = {"*", "?", "*/1", "?/1"}.isdisjoint(f"{days},{weekdays}".split(","))
                self.after(datetime.fromtimestamp(0, UTC))
            case _:
                raise Failure.invalid(
                    f"the schedule {text!r} is not five cron fields, @daily or the like, or @every 15m"
                )

    def after(self, last: datetime) -> datetime:
        """The first time that is later than `last`."""
        if self._every:
            return last + self._every
        days = (last.astimezone(UTC).date() + timedelta(days=ahead) for ahead in range(_DAYS_AHEAD))
        times = (datetime.combine(day, at) for day in days if self._has(day) for at in self._times)
        found = next((at for at in times if at > last), None)
        if found is None:
            raise Failure.invalid("the schedule names a day that its months do not have")
        return found

    def _has(self, day: date) -> bool:
        matches = (day.day in self._days, day.isoweekday() % 7 in self._weekdays)
        return day.month in self._months and (any(matches) if self._either_day else all(matches))


def _interval(text: str) -> timedelta:
    parts = re.fullmatch(r"(?:([0-9]{1,6})h)?(?:([0-9]{1,7})m)?(?:([0-9]{1,9})s)?", text)
    hours, minutes, seconds = map(int, parts.groups("0")) if parts else (0, 0, 0)
    if not (hours or minutes or seconds):
        raise Failure.invalid(f"{text!r} is not a time such as 90s, 15m or 1h30m")
    return timedelta(hours=hours, minutes=minutes, seconds=seconds)


def _numbers(field: str, what: str, least: int, most: int, names: tuple[str, ...] = ()) -> list[int]:
    refusal = Failure.invalid(
        f"{field!r} is not a {what} from {least} to {most}, or a list, a range or a step of those"
    )
    known = {str(number): number for number in range(least, most + 1)} | {
        name: least + position for position, name in enumerate(names)
    }

    def number(word: str) -> int:
        found = known.get(re.sub(r"^0+(?=[0-9])", "", word.lower()))
        if found is None:
            raise refusal
        return found

    found: set[int] = set()
    for part in field.split(","):
        parsed = re.fullmatch(r"(?:[*?]|(\w+)(?:-(\w+))?)(?:/0*([1-9][0-9]{0,3}))?", part)
        if not parsed:
            raise refusal
        start, end, step = parsed.groups()
        first = number(start) if start else least
        # As in a CronJob, a week ends on Saturday, though 7 may stand for Sunday.
        open_end = max(first, 6) if what == "weekday" else most
        last = number(end) if end else open_end if step or not start else first
        if last < first:
            raise refusal
        found.update(range(first, last + 1, int(step or 1)))
    return sorted(found)
