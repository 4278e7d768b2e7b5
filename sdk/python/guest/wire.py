"""Turns the SDK's values into the contract's, and back.

The bindings trap on a value of the wrong type without saying which, so each is checked here.
"""

import json
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from wit_world.exports import reconciler
from wit_world.imports import types

import homeostat as sdk
from homeostat._json import dumps
from homeostat._plan import arguments_of, plan_options, step_options, waits_of, whole_status
from homeostat._request import message_of, millis, request_options

_STATES = {
    reconciler.State_InSync: sdk.State.IN_SYNC,
    reconciler.State_Missing: sdk.State.MISSING,
    reconciler.State_Drifted: sdk.State.DRIFTED,
    reconciler.State_Surplus: sdk.State.SURPLUS,
    reconciler.State_Terminating: sdk.State.TERMINATING,
    reconciler.State_Foreign: sdk.State.FOREIGN,
    reconciler.State_Blocked: sdk.State.BLOCKED,
    reconciler.State_Extension: sdk.State.EXTENSION,
}
_FORMATS = {format.name.lower().replace("_", "-"): format for format in reconciler.PatchFormat}


def text(value: object, what: str) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{what} must be a str, and is of type {type(value).__name__}")
    return value.encode(errors="replace").decode()


def optional_text(value: object, what: str) -> str | None:
    return None if value is None else text(value, what)


def number(value: object, bits: int, what: str) -> int:
    if not isinstance(value, int) or not 0 <= value < 1 << bits:
        raise ValueError(f"{what} must be an int from 0 to {(1 << bits) - 1}, and is {value!r}")
    return value


def _bytes(value: object, what: str) -> bytes:
    return bytes(value) if isinstance(value, bytes | bytearray) else text(value, what).encode()


def options(given: Mapping[str, object]) -> str | None:
    return dumps(given) if given else None


def _optional_json(value: object) -> str | None:
    return None if value is None else dumps(value)


def _parsed(source: str | None) -> Any:
    return json.loads(source or "null")


def kind(given: sdk.Kind) -> tuple[str, str]:
    return text(given.api_version, "an API version"), text(given.kind, "a kind")


def reference(target: object) -> types.ObjectRef:
    if not isinstance(target, sdk.ObjectRef):
        raise TypeError(f"a target must be an ObjectRef, and is of type {type(target).__name__}")
    namespace = optional_text(target.namespace, "a namespace")
    return types.ObjectRef(*kind(target.kind), namespace, text(target.name, "a name"))


def request(given: sdk.Request) -> types.Request:
    return types.Request(_exchange(given), options(request_options(given)))


def _exchange(given: sdk.Request) -> types.Exchange:
    match given:
        case sdk.Http(method, url):
            pairs, body = message_of(given)
            headers = [types.Header(text(name, "a header"), text(value, f"the header {name}")) for name, value in pairs]
            return types.Exchange_Http(
                types.HttpRequest(text(method, "a method"), text(url, "a URL"), headers, _bytes(body, "a body"))
            )
        case sdk.Tcp(host, port, send):
            tcp = types.TcpRequest(text(host, "a host"), number(port, 16, "a port"), _bytes(send, "`send`"))
            return types.Exchange_Tcp(tcp)
        case sdk.Exec(command=str()):
            raise TypeError("a command must be a list of words: no shell takes part")
        case sdk.Exec(pod, command):
            words = [text(word, "a word of a command") for word in command]
            container = optional_text(given.container, "a container")
            return types.Exchange_Exec(
                types.ExecRequest(reference(pod), container, words, _bytes(given.stdin, "`stdin`"))
            )
        case sdk.ExtensionRequest(name, arguments):
            return types.Exchange_Extension(types.Extension(text(name, "a name"), dumps(arguments)))
    raise TypeError(f"a request must be Http, Tcp or Exec, and is of type {type(given).__name__}")


def _action(step: sdk.Step) -> reconciler.Action:
    match step:
        case sdk.Apply(target):
            return reconciler.Action_Apply(reference(target))
        case sdk.Adopt(target):
            return reconciler.Action_Adopt(reference(target))
        case sdk.Release(target):
            return reconciler.Action_Release(reference(target))
        case sdk.Delete(target):
            return reconciler.Action_Delete(reference(target))
        case sdk.Evict(target):
            return reconciler.Action_Evict(reference(target))
        case sdk.Patch(format=format) if format not in _FORMATS:
            raise ValueError(f"a patch's format is one of {', '.join(_FORMATS)}, and not {format!r}")
        case sdk.Patch(target, body, format=format):
            subresource = optional_text(step.subresource, "a subresource")
            patch = reconciler.Patch(reference(target), subresource, _FORMATS[format], dumps(body))
            return reconciler.Action_Patch(patch)
        case sdk.Call(given):
            return reconciler.Action_Call(request(given))
        case sdk.Act():
            return reconciler.Action_Extension(types.Extension("act", dumps(arguments_of(step))))
        case sdk.Emit(reason, message):
            event = reconciler.Event(bool(step.warning), text(reason, "a reason"), text(message, "a message"))
            return reconciler.Action_Emit(event)
        case sdk.ExtensionStep(name, arguments):
            return reconciler.Action_Extension(types.Extension(text(name, "a name"), dumps(arguments)))
    raise TypeError(f"a {type(step).__name__} is not a step that the host knows")


def plan(given: sdk.Plan) -> reconciler.Plan:
    steps = [
        reconciler.Step(_action(step), waits, options(step_options(step)))
        for step, waits in zip(given.steps, waits_of(given), strict=True)
    ]
    if not isinstance(given.again_in, timedelta | None):
        raise TypeError(f"again_in must be a timedelta, and is of type {type(given.again_in).__name__}")
    again = None if given.again_in is None else millis(given.again_in)
    return reconciler.Plan(
        steps, _optional_json(whole_status(given)), again, bool(given.finished), options(plan_options(given))
    )


def failure(given: sdk.Failure) -> types.Failure:
    retry: types.Retry = types.Retry_Backoff() if given.retry == "backoff" else types.Retry_OnChange()
    if isinstance(given.retry, timedelta):
        retry = types.Retry_AfterMs(millis(given.retry))
    reason, message = text(given.reason, "a reason"), text(str(given.message), "a message")
    return types.Failure(reason, message, retry, _optional_json(given.status), None)


def host_error(error: types.HostError) -> sdk.HostError:
    return sdk.HostError(error.reason, error.message, maybe_applied=error.maybe_applied)


def reply(given: types.Reply) -> sdk.Reply:
    headers = [(header.name, header.value) for header in given.headers]
    return sdk.Reply(given.code, given.body, headers=headers, error_output=given.error_output)


def change(given: reconciler.Change) -> sdk.Change:
    target, details = given.target, _parsed(given.options) or {}
    made = sdk.Change(
        sdk.ObjectRef(
            sdk.Kind(target.api_version, target.kind, namespaced=bool(target.namespace)), target.namespace, target.name
        ),
        _STATES[type(given.state)],
        outdated=given.outdated,
        update=details.get("update", "apply"),
        awaits_status=details.get("awaitsStatus", False),
    )
    match given.state:
        case reconciler.State_Drifted(drift):
            made.drift = [sdk.Drift(one.path, _parsed(one.desired), _parsed(one.actual), one.manager) for one in drift]
        case reconciler.State_Foreign(owner):
            made.owner = owner
        case reconciler.State_Blocked(error):
            made.error = host_error(error)
        case reconciler.State_Extension(extension):
            made.extension = extension.name, _parsed(extension.arguments)
    return made
