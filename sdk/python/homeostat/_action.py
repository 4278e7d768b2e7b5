"""Actions: the functions of a plugin that change the outside world."""

import inspect
import typing
from collections.abc import Callable, Sequence
from typing import Any

from ._decode import DecodeError, decode
from ._failure import Failure
from ._json import Json
from ._kind import ObjectRef
from ._pass import Host, Pass, Phase


class Action(Pass):
    """One run of an action. It reads as a pass does, and its requests may change things.

    An action is a function in `Plugin.actions` that takes its input and an `Action`. The input is decoded as its
    parameter's annotation says. What it returns is stored, for `Pass.result`.
    """

    def __init__(self, host: Host, context: Json) -> None:
        super().__init__(host, ObjectRef.of(context["parent"]), Phase(context["phase"]))
        self.key: str = context["key"]
        """The idempotency key: a UUID that each retry gets again. Pass it on where the API takes one."""
        self.parent_object: Json = context["parent"]
        """The parent in API form."""


ActionFunction = Callable[[Any, Action], object]


def run_action(functions: Sequence[ActionFunction], name: str, context: Json, host: Host) -> object:
    function = next((one for one in functions if one.__name__ == name), None)
    if function is None:
        raise Failure("NoAction", f"the plugin has no action named {name}")
    parameters = list(inspect.signature(function).parameters)
    if len(parameters) < 2:
        raise TypeError(f"the action {name} must take two arguments: its input and an Action")
    try:
        given = decode(typing.get_type_hints(function).get(parameters[0], Any), context["input"])
    except DecodeError as error:
        raise Failure("Undecodable", f"the input cannot be decoded: {error}", retry="on-change") from None
    return function(given, Action(host, context))
