"""Turns JSON into typed values, with errors that name the field."""

import base64
import contextlib
import dataclasses
import enum
import types
from datetime import datetime
from typing import Any, Literal

from ._shape import LISTS, MAPS, SETS, Shape, fields_of, shape_of

_SCALARS = {str: "a string", int: "a whole number", float: "a number", bool: "true or false"}


class DecodeError(ValueError):
    """It never quotes the value, which may be a secret."""

    def __init__(self, path: str, cause: str) -> None:
        super().__init__(f"{path.lstrip('.')}: {cause}" if path else cause)


def decode(hint: Any, value: Any, path: str = "") -> Any:
    shape = shape_of(hint)
    origin = shape.origin
    if origin in (Any, object) or (origin is types.NoneType and value is None):
        return value
    if origin in _SCALARS:
        fits = type(value) is origin or (origin is float and type(value) is int)
        return origin(_expect(fits, value, path, _SCALARS[origin]))
    if origin is types.UnionType:
        return _one_of(shape, value, path)
    if origin in MAPS:
        entries = _expect(isinstance(value, dict), value, path, "an object").items()
        return {key: decode(shape.argument(1), item, f"{path}.{key}") for key, item in entries}
    if origin in LISTS or origin in SETS:
        each = enumerate(_expect(isinstance(value, list), value, path, "a list"))
        decoded = [decode(shape.argument(0), item, f"{path}[{at}]") for at, item in each]
        if origin in (tuple, frozenset):
            return origin(decoded)
        return set(decoded) if origin in SETS else decoded
    if dataclasses.is_dataclass(origin):
        return _record(origin, _expect(isinstance(value, dict), value, path, "an object"), path)
    if origin in (datetime, bytes):
        return _from_text(origin, value, path)
    choices = choices_of(shape)
    if choices is None:
        raise unsupported(hint, path)
    _expect(value in choices, value, path, f"one of {', '.join(map(repr, choices))}")
    return value if origin is Literal else origin(value)


def choices_of(shape: Shape) -> list[Any] | None:
    if shape.origin is Literal:
        return list(shape.arguments)
    is_enum = isinstance(shape.origin, enum.EnumMeta)
    return [member.value for member in shape.origin] if is_enum else None


def unsupported(hint: Any, path: str) -> TypeError:
    advice = "use a dataclass, a list, a dict, an enum or a scalar"
    return TypeError(f"{path.lstrip('.') or 'the value'}: {hint!r} has no JSON form; {advice}")


def _expect(fits: bool, value: Any, path: str, expected: str) -> Any:
    if not fits:
        raise DecodeError(path, f"expected {expected}")
    return value


def _one_of(shape: Shape, value: Any, path: str) -> Any:
    options = [option for option in shape.arguments if option is not types.NoneType]
    if value is None and types.NoneType in shape.arguments:
        return None
    if len(options) == 1:
        return decode(options[0], value, path)
    for option in options:
        with contextlib.suppress(DecodeError):
            return decode(option, value, path)
    names = (getattr(option, "__name__", str(option)) for option in options)
    raise DecodeError(path, f"expected {' or '.join(names)}")


def _record(cls: Any, value: dict[str, Any], path: str) -> Any:
    given = {}
    for field in fields_of(cls):
        name, place = field.declared.name, f"{path}.{field.key}"
        if not field.declared.init:
            continue
        if value.get(field.key) is not None:
            given[name] = decode(field.hint, value[field.key], place)
        elif field.is_required:
            raise DecodeError(place, "it is missing")
        elif field.key in value and types.NoneType in shape_of(field.hint).arguments:
            given[name] = None
        else:
            given[name] = field.default()
    return cls(**given)


def _from_text(origin: Any, value: Any, path: str) -> Any:
    try:
        return base64.b64decode(value, validate=True) if origin is bytes else datetime.fromisoformat(value)
    except (TypeError, ValueError):
        raise DecodeError(path, "expected base64" if origin is bytes else "expected an RFC 3339 time") from None
