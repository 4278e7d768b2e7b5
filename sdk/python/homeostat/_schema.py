"""Derives from type hints the structural schema that the API server demands.

Where a type cannot be said that way, the schema accepts more than the type does, never less.
"""

import dataclasses
import inspect
import types
from datetime import datetime
from typing import Any

from ._condition import Condition
from ._decode import choices_of, unsupported
from ._json import Json, encode, present
from ._shape import LISTS, MAPS, SETS, Shape, camel_case, fields_of, shape_of

_PRESERVE = "x-kubernetes-preserve-unknown-fields"
_ANYTHING = {_PRESERVE: True, "nullable": True}
_SCALARS: dict[Any, Json] = {
    str: {"type": "string"},
    int: {"type": "integer", "format": "int64"},
    float: {"type": "number", "format": "double"},
    bool: {"type": "boolean"},
    bytes: {"type": "string", "format": "byte"},
    datetime: {"type": "string", "format": "date-time"},
}


def of_resource(spec_type: Any, status_type: Any) -> Json:
    spec = _Walk(with_defaults=True).schema(spec_type, "spec")
    root = present({"type": "object", "description": spec.get("description"), "properties": {"spec": spec}})
    # Either way a stored object has a spec, with all its defaults.
    if "required" in spec or "x-kubernetes-validations" in spec:
        root["required"] = ["spec"]
    else:
        spec["default"] = {}
    if status_type is not types.NoneType:
        # The server would fill defaults in on every read, and the status would never be as the plan has it.
        root["properties"]["status"] = _Walk(with_defaults=False).schema(status_type, "status")
    return root


@dataclasses.dataclass(frozen=True)
class _Walk:
    with_defaults: bool
    within: tuple[Any, ...] = ()

    def schema(self, hint: Any, path: str) -> Json:
        shape = shape_of(hint)
        schema = self._bare(shape, hint, path)
        for note in shape.schemas:
            said = {camel_case(key): value for key, value in present(vars(note)).items()}
            said.pop("name", None)
            schema |= said.pop("extra", {}) | said
        return {key: value for key, value in schema.items() if (key, value) != ("nullable", False)}

    def _bare(self, shape: Shape, hint: Any, path: str) -> Json:
        origin = shape.origin
        if origin in (Any, object):
            return dict(_ANYTHING)
        if origin in _SCALARS:
            return dict(_SCALARS[origin])
        if origin is types.UnionType:
            return self._union(shape, path)
        if origin in self.within or (origin in MAPS and shape.argument(1) in (Any, object)):
            return {"type": "object", _PRESERVE: True}
        if origin in MAPS and shape_of(shape.argument(0)).origin is str:
            return {"type": "object", "additionalProperties": self.schema(shape.argument(1), path)}
        if (origin in LISTS or origin in SETS) and shape.arguments[1:] in ((), (...,)):
            item = self.schema(shape.argument(0), path)
            is_set = origin in SETS and item.get("type") in ("string", "integer") and "nullable" not in item
            return present({"type": "array", "items": item, "x-kubernetes-list-type": "set" if is_set else None})
        if origin is Condition:
            advice = "Set conditions with Plan.with_condition, and read them with the parent's `condition`"
            raise TypeError(f"{path}: leave this field out, since the host adds status.conditions. {advice}")
        if dataclasses.is_dataclass(origin):
            return dataclasses.replace(self, within=(*self.within, origin))._record(origin, path)
        choices = choices_of(shape)
        if not choices or len({type(choice) for choice in choices}) > 1:
            raise unsupported(hint, path)
        return self.schema(type(choices[0]), path) | {"enum": choices}

    def _union(self, shape: Shape, path: str) -> Json:
        options = [option for option in shape.arguments if option is not types.NoneType]
        origins = {shape_of(option).origin for option in options}
        if len(options) == 1:
            schema = self.schema(options[0], path)
        elif origins == {int, str}:
            schema = {"x-kubernetes-int-or-string": True}
        else:
            schema = dict(_SCALARS[float] if origins == {int, float} else _ANYTHING)
        if types.NoneType in shape.arguments:
            schema["nullable"] = True
            if "enum" in schema:
                schema["enum"] = [*schema["enum"], None]
        return schema

    def _record(self, cls: Any, path: str) -> Json:
        properties = {}
        for field in fields_of(cls):
            properties[field.key] = self.schema(field.hint, f"{path}.{field.key}")
            if self.with_defaults and (default := field.default()) is not None:
                properties[field.key]["default"] = encode(default)
        # A dataclass with no docstring is given its signature as one.
        described = cls.__doc__ and cls.__doc__.partition("(")[0] != cls.__name__
        schema = {
            "type": "object",
            "description": inspect.cleandoc(cls.__doc__) if described else None,
            "properties": properties or None,
            "required": [field.key for field in fields_of(cls) if field.is_required] or None,
        }
        return present(schema)
