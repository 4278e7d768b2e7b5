"""Reads type hints, for encoding, decoding and CRD schemas alike."""

import collections.abc
import dataclasses
import functools
import re
import types
import typing
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any

LISTS = (list, tuple, collections.abc.Sequence)
SETS = (set, frozenset, collections.abc.Set)
MAPS = (dict, collections.abc.Mapping)


@dataclass(frozen=True, eq=False)
class Schema:
    """What a CRD says of a value beyond its type: `Annotated[int, Schema("How many.", minimum=0)]`."""

    description: str | None = None
    _: KW_ONLY
    name: str | None = None
    """A field's name in JSON, where that is not its own name in camelCase."""
    format: str | None = None
    pattern: str | None = None
    minimum: float | None = None
    maximum: float | None = None
    min_length: int | None = None
    max_length: int | None = None
    min_items: int | None = None
    max_items: int | None = None
    nullable: bool | None = None
    """False has the server drop a null from a field that may be None, and so only be left out."""
    extra: Mapping[str, Any] | None = None
    """Any other keywords, such as `x-kubernetes-validations`."""


class Shape(typing.NamedTuple):
    """A type hint without its aliases and annotations. Any union has the origin `UnionType`."""

    origin: Any
    arguments: tuple[Any, ...]
    schemas: tuple[Schema, ...]

    def argument(self, position: int) -> Any:
        return self.arguments[position] if position < len(self.arguments) else Any


# By identity, since equal hints can differ in the order of a union. Holding a hint keeps its id from being reused.
_shapes: dict[int, tuple[Any, Shape]] = {}


def shape_of(hint: Any) -> Shape:
    if id(hint) not in _shapes:
        _shapes[id(hint)] = (hint, _read(hint))
    return _shapes[id(hint)][1]


def _read(hint: Any) -> Shape:
    schemas: tuple[Schema, ...] = ()
    while True:
        origin, arguments = typing.get_origin(hint), typing.get_args(hint)
        if origin is Annotated:
            hint = arguments[0]
            schemas = (*(note for note in arguments if isinstance(note, Schema)), *schemas)
        elif isinstance(hint, typing.NewType):
            hint = hint.__supertype__
        elif type(hint).__name__ == "TypeAliasType":
            hint = hint.__value__
        elif origin is typing.Union:
            return Shape(types.UnionType, arguments, schemas)
        else:
            return Shape(origin or hint or types.NoneType, arguments, schemas)


class Field(typing.NamedTuple):
    key: str
    """Its name in JSON."""
    hint: Any
    declared: dataclasses.Field[Any]

    @property
    def has_default(self) -> bool:
        return (self.declared.default, self.declared.default_factory) != (dataclasses.MISSING,) * 2

    @property
    def is_required(self) -> bool:
        return not self.has_default and types.NoneType not in shape_of(self.hint).arguments

    def default(self) -> Any:
        if self.declared.default_factory is not dataclasses.MISSING:
            return self.declared.default_factory()
        return self.declared.default if self.has_default else None


@functools.cache
def fields_of(cls: Any) -> list[Field]:
    hints = typing.get_type_hints(cls, include_extras=True)
    fields = dataclasses.fields(cls)
    return [Field(_key(field.name, hints[field.name]), hints[field.name], field) for field in fields]


def _key(name: str, hint: Any) -> str:
    shape = shape_of(hint)
    options = shape.arguments if shape.origin is types.UnionType else ()
    schemas = [*(schema for option in options for schema in shape_of(option).schemas), *shape.schemas]
    return next((schema.name for schema in reversed(schemas) if schema.name), camel_case(name))


def camel_case(name: str) -> str:
    """A last underscore goes too, so that `from_` is `from`."""
    return re.sub(r"_+(.?)", lambda match: match[1].upper(), name)
