"""Holds the SDK to the public API of its releases, which `frozen-*.txt` list. It may grow, and nothing may break.

With `--list` it prints the API as it is now, for a new release's file. A released file is never edited.
"""

import ast
import dataclasses
import enum
import importlib
import inspect
import re
import sys
import types
import typing
from collections.abc import Iterator
from pathlib import Path
from typing import Any

MODULES = ("homeostat", "homeostat.kinds", "homeostat.metacontroller", "homeostat.testing")
SDK_MADE = ("Admission", "Admitted", "Change", "Credentials", "Drift", "Outcome", "Pass", "Request", "Step", "Verdict")
"""Their constructors are not promised."""


def spelt(hint: Any) -> str:
    """The same on every version of Python, with a `Literal` as the union of its values."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in (typing.Union, types.UnionType, typing.Literal):
        return " | ".join(sorted(map(repr if origin is typing.Literal else spelt, arguments)))
    if origin or isinstance(hint, list):
        return f"{spelt(origin) if origin else ''}[{', '.join(map(spelt, arguments if origin else hint))}]"
    if isinstance(hint, typing.TypeVar):
        return "T"
    name = getattr(hint, "__forward_arg__", None) or getattr(hint, "__name__", None) or str(hint)
    return name.replace("NoneType", "None")


class Text(str):
    __repr__ = str.__str__


def signature(function: Any) -> str:
    def written(one: inspect.Parameter) -> inspect.Parameter:
        default = {"<factory>": Text("..."), "typing.Any": Text("Any")}.get(repr(one.default), one.default)
        return one.replace(annotation=Text(spelt(one.annotation)), default=default)

    whole = inspect.signature(function)
    parameters = [written(one) for one in whole.parameters.values() if one.name != "self"]
    return str(whole.replace(parameters=parameters, return_annotation=Text(spelt(whole.return_annotation))))


def members(cls: Any) -> Iterator[tuple[str, str]]:
    if issubclass(cls, enum.Enum):
        yield from ((member.name, f" = {member.value!r}") for member in cls)
        return
    for base in (base for base in reversed(cls.__mro__) if base.__module__.startswith("homeostat")):
        if "__init__" in vars(base) and not dataclasses.is_dataclass(base):
            yield from ((name, "") for name in re.findall(r"self\.(\w+)(?::.+)? = ", inspect.getsource(base.__init__)))
        yield from ((name, f": {spelt(hint)}") for name, hint in inspect.get_annotations(base).items())
        for name in vars(base).keys() - inspect.get_annotations(base).keys():
            is_hidden = name.startswith("_") and name not in ("__bool__", "__call__", "__init__", "__init_subclass__")
            if not is_hidden and not (name == "__init__" and cls.__name__ in SDK_MADE):
                yield name, signature(getattr(cls, name)) if callable(getattr(cls, name)) else ""


def api() -> dict[str, str]:
    """What follows each name in a list: a signature, a type, a value or nothing."""
    found = {}
    for module in map(importlib.import_module, MODULES):
        for name in getattr(module, "__all__", None) or filter(str.isupper, vars(module)):
            path, value = f"{module.__name__}.{name}", getattr(module, name)
            if isinstance(value, type):
                bases = (
                    base
                    for base in value.__mro__[1:-1]
                    if base.__name__ in ("Exception", "str", "tuple", *module.__all__)
                )
                found[path] = ": " + " | ".join(["type", *(base.__name__ for base in bases)])
                found |= {f"{path}.{key}": shape for key, shape in members(value) if not re.match("_($|[^_])", key)}
            elif inspect.isfunction(value):
                found[path] = signature(value)
            elif name.isupper():
                found[path] = f" = {value}{'' if value.namespaced else ', cluster-scoped'}"
            else:
                found[path] = "" if inspect.ismodule(value) else f": {spelt(value)}"
    return dict(sorted(found.items()))


def choices(hint: ast.expr | None) -> set[str]:
    if isinstance(hint, ast.BinOp):
        return choices(hint.left) | choices(hint.right)
    if isinstance(hint, ast.Subscript):
        return {f"{ast.unparse(hint.value)}[{inner}]" for inner in choices(hint.slice)}
    return {ast.unparse(hint)} if hint else set()


def parameters(shape: str) -> tuple[set[str], dict[str, tuple[int | None, set[str], str | None]]]:
    """The types of the result, and each parameter's position, types and default."""
    (function,) = ast.parse(f"def f{shape}: ...").body
    given = function.args
    ordered = [*given.posonlyargs, *given.args]
    defaults = [None] * (len(ordered) - len(given.defaults)) + given.defaults + given.kw_defaults
    found = {
        one.arg: (at if one in ordered else None, choices(one.annotation), default and ast.unparse(default))
        for at, (one, default) in enumerate(zip(ordered + given.kwonlyargs, defaults, strict=True))
    }
    rest = {"*": given.vararg, "**": given.kwarg}
    return choices(function.returns), found | {
        key: (None, choices(one.annotation), "") for key, one in rest.items() if one
    }


def keeps(old: str, new: str) -> bool:
    """A union may gain a choice, but not as a result. A function may gain a parameter that has a default."""
    if old.startswith(":") and new.startswith(":"):
        return choices(ast.parse(old[2:], mode="eval").body) <= choices(ast.parse(new[2:], mode="eval").body)
    if not (old.startswith("(") and new.startswith("(")):
        return old == new
    (gave, took), (gives, takes) = parameters(old), parameters(new)
    for name, (position, kinds, default) in took.items():
        now = takes.pop(name, None)
        if now is None or position not in (None, now[0]) or not kinds <= now[1] or default not in (None, now[2]):
            return False
    return gives <= gave and all(default is not None for _, _, default in takes.values())


def breaks(promised: str, now: dict[str, str]) -> Iterator[str]:
    for name, old in re.findall(r"^([\w.]+)(.*)$", promised, re.MULTILINE):
        if name not in now:
            yield f"{name} is gone"
        elif not keeps(old, now[name]):
            yield f"{name} has changed\n  from {name}{old}\n  to   {name}{now[name]}"


if __name__ == "__main__":
    if sys.argv[1:] == ["--list"]:
        print("\n".join(name + shape for name, shape in api().items()))
    else:
        promised = "".join(file.read_text() for file in Path(__file__).parent.glob("frozen-*.txt"))
        sys.exit("\n".join(breaks(promised, api())) or None if promised else "there is no list of the API")
