"""Turns Python's values into JSON."""

import abc
import base64
import dataclasses
import enum
import json
from collections.abc import Mapping, Sequence, Set
from datetime import UTC, datetime
from typing import Any

from ._shape import fields_of

Json = dict[str, Any]
"""A JSON object, such as a Kubernetes object in API form."""


class OwnForm(abc.ABC):
    """A class whose JSON is not simply its fields."""

    @abc.abstractmethod
    def _json(self) -> Json: ...


def members(value: Any) -> Json | None:
    """Those of a JSON object, with their values as they are. None for a value that has another form."""
    if isinstance(value, OwnForm):
        return value._json()
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        fields: Any = type(value)
        return present({field.key: getattr(value, field.declared.name) for field in fields_of(fields)})
    return dict(value) if isinstance(value, Mapping) else None


def _simpler(value: Any) -> Any:
    if (found := members(value)) is not None:
        return found
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat().replace("+00:00", "Z")
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, Set):
        # A set's own order differs between builds, which would look like a change.
        return sorted(value, key=dumps)
    if isinstance(value, Sequence):
        return list(value)
    raise TypeError(f"a {type(value).__name__} has no JSON form")


dumps = json.JSONEncoder(default=_simpler, allow_nan=False, separators=(",", ":")).encode


def encode(value: Any) -> Any:
    """A copy that is made of dicts, lists and scalars alone."""
    return json.loads(dumps(value))


def present(fields: Mapping[str, Any]) -> Json:
    return {key: value for key, value in fields.items() if value is not None}


def dig(value: Any, *path: str) -> Any:
    """None where any part of the path is missing."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def items(value: Any, *path: str) -> list[Any]:
    found = dig(value, *path)
    return found if isinstance(found, list) else []
