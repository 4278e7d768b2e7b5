"""Turns an edit of a typed object into a JSON Patch that leaves alone what the type does not know."""

import json
from collections.abc import Iterator
from typing import Any

from ._json import Json


def _same(one: Any, other: Any) -> bool:
    """To `==` alone, True is 1."""
    return one == other and json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)


def _changed_keys(old: Json, new: Json) -> list[str]:
    return [key for key in old | new if key not in old or key not in new or not _same(old[key], new[key])]


def rebase(original: Any, before: Any, after: Any) -> Any:
    """`original` with the edit that turned `before` into `after`, which are its type's view of it."""
    if _same(before, after):
        return original
    if isinstance(original, dict) and isinstance(after, dict):
        fields, before = dict(original), before if isinstance(before, dict) else {}
        for key in _changed_keys(before, after):
            if after.get(key) is None:
                fields.pop(key, None)
            else:
                fields[key] = rebase(original.get(key), before.get(key), after[key])
        return fields
    if all(isinstance(one, list) for one in (original, before, after)) and len(original) == len(before):
        sources = _sources(before, after)
        return [
            rebase(original[sources[at]], before[sources[at]], item) if at in sources else item
            for at, item in enumerate(after)
        ]
    return after


def _sources(old: list[Any], new: list[Any]) -> dict[int, int]:
    """For each object in `new`, the place in `old` of the one that it was made from, if any."""

    def signs(source: int, at: int) -> list[bool]:
        """The surest go first."""
        before, after = old[source], new[at]
        changed, in_place = _changed_keys(before, after), source == at and len(old) == len(new)
        is_namesake = "name" not in changed
        is_named = isinstance(after.get("name"), str) and after["name"] != ""
        return [
            in_place and not changed,
            not changed,
            is_named and is_namesake,
            in_place and is_namesake,
            len(changed) == 1,
        ]

    olds, news = ([at for at, item in enumerate(items) if isinstance(item, dict)] for items in (old, new))
    sources: dict[int, int] = {}
    for sign in range(5):
        for at in (at for at in news if at not in sources):
            if (source := next((one for one in olds if signs(one, at)[sign]), None)) is not None:
                sources[at] = source
                olds.remove(source)
    return sources


def between(old: Any, new: Any, path: str = "") -> Iterator[Json]:
    """The operations that turn `old` into `new`."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in _changed_keys(old, new):
            place = f"{path}/{key.replace('~', '~0').replace('/', '~1')}"
            if key not in new:
                yield {"op": "remove", "path": place}
            elif key not in old:
                yield {"op": "add", "path": place, "value": new[key]}
            else:
                yield from between(old[key], new[key], place)
    elif isinstance(old, list) and isinstance(new, list):
        # With the common end set aside, an insertion anywhere is one operation.
        old, new = list(old), list(new)
        while old and new and _same(old[-1], new[-1]):
            del old[-1], new[-1]
        for at, item in enumerate(new):
            if at < len(old):
                yield from between(old[at], item, f"{path}/{at}")
            else:
                yield {"op": "add", "path": f"{path}/{at}", "value": item}
        for at in reversed(range(len(new), len(old))):
            yield {"op": "remove", "path": f"{path}/{at}"}
    elif not _same(old, new):
        yield {"op": "replace", "path": path, "value": new}
