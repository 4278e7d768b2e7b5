"""Turns the SDK's values into the harness protocol's JSON, and back."""

import base64
from datetime import timedelta
from typing import Any

from .._diff import Change, Drift, State
from .._failure import Failure, HostError
from .._json import Json, dig, items
from .._kind import Kind, ObjectRef, kind_fields
from .._plan import (
    Act,
    Adopt,
    Apply,
    Call,
    Delete,
    Emit,
    Evict,
    ExtensionStep,
    Patch,
    Plan,
    Release,
    Step,
    arguments_of,
    plan_options,
    step_options,
    waits_of,
    whole_status,
)
from .._request import (
    Exec,
    ExtensionRequest,
    Http,
    Outcome,
    Reply,
    Request,
    Tcp,
    message_of,
    millis,
    request_options,
)

_ACTIONS = {Apply: "apply", Adopt: "adopt", Release: "release", Delete: "delete", Evict: "evict"}


def target(given: ObjectRef) -> Json:
    return kind_fields(given.kind) | {"namespace": given.namespace, "name": given.name}


def _bytes(given: bytes | str) -> Json | str:
    return given if isinstance(given, str) else {"base64": base64.b64encode(given).decode()}


def _headers(pairs: Any) -> list[Json]:
    return [{"name": name, "value": value} for name, value in pairs]


def request(given: Request) -> Json:
    return _exchange(given) | {"options": request_options(given) or None}


def _exchange(given: Request) -> Json:
    match given:
        case Http(method, url):
            headers, body = message_of(given)
            return {"http": {"method": method, "url": url, "headers": _headers(headers), "body": _bytes(body)}}
        case Tcp(host, port, send):
            return {"tcp": {"host": host, "port": port, "send": _bytes(send)}}
        case Exec(pod, command, container=container, stdin=stdin):
            return {"exec": {"pod": target(pod), "container": container, "command": command, "stdin": _bytes(stdin)}}
        case ExtensionRequest(name, arguments):
            return {"extension": {"name": name, "arguments": arguments}}
    raise TypeError(f"a request must be Http, Tcp or Exec, and is of type {type(given).__name__}")


def _action(step: Step) -> Json:
    match step:
        case Apply() | Adopt() | Release() | Delete() | Evict():
            return {name: target(step.target) for action, name in _ACTIONS.items() if isinstance(step, action)}
        case Patch(patched, body, subresource=subresource):
            format = "jsonPatch" if step.format == "json-patch" else step.format
            return {"patch": {"target": target(patched), "subresource": subresource, "format": format, "body": body}}
        case Call(given):
            return {"call": request(given)}
        case Act():
            return {"extension": {"name": "act", "arguments": arguments_of(step)}}
        case Emit(reason, message):
            return {"emit": {"warning": bool(step.warning), "reason": reason, "message": message}}
        case ExtensionStep(name, arguments):
            return {"extension": {"name": name, "arguments": arguments}}
    raise TypeError(f"a {type(step).__name__} is not a step that the host knows")


def plan(given: Plan) -> Json:
    steps = [
        _action(step) | {"after": waits, "options": step_options(step) or None}
        for step, waits in zip(given.steps, waits_of(given), strict=True)
    ]
    again = None if given.again_in is None else millis(given.again_in)
    rest = {"againInMs": again, "finished": bool(given.finished), "options": plan_options(given) or None}
    return {"steps": steps, "status": whole_status(given), **rest}


def failure(given: Exception) -> Json:
    if not isinstance(given, Failure):
        return {"reason": "Exception", "message": f"{type(given).__name__}: {given}"}
    retry: Json | str = "backoff" if given.retry == "backoff" else "onChange"
    if isinstance(given.retry, timedelta):
        retry = {"afterMs": millis(given.retry)}
    return {"reason": given.reason, "message": str(given.message), "retry": retry, "status": given.status}


def reply(given: Reply) -> Json:
    body, error_output = _bytes(given.body), _bytes(given.error_output)
    return {"code": given.code, "headers": _headers(given.headers), "body": body, "errorOutput": error_output}


def state(given: State) -> str:
    return "inSync" if given is State.IN_SYNC else given.value


def _read_bytes(given: Json | str) -> bytes:
    return given.encode() if isinstance(given, str) else base64.b64decode(given["base64"])


def read_reply(given: Json) -> Reply:
    headers = [(header["name"], header["value"]) for header in given["headers"]]
    body, error_output = _read_bytes(given["body"]), _read_bytes(given["errorOutput"])
    return Reply(given["code"], body, headers=headers, error_output=error_output)


def read_error(given: Json) -> HostError:
    return HostError(given["reason"], given["message"], maybe_applied=given.get("maybeApplied", False))


def read_outcome(given: Json) -> Outcome:
    reply, error = given.get("reply"), given.get("error")
    return Outcome(given["label"], read_reply(reply) if reply else None, read_error(error) if error else None)


def read_change(given: Json) -> Change:
    named, namespace = given["target"], dig(given, "target", "namespace")
    return Change(
        ObjectRef(Kind(named["apiVersion"], named["kind"], namespaced=bool(namespace)), namespace, named["name"]),
        State.IN_SYNC if given["state"] == "inSync" else State(given["state"]),
        outdated=given["outdated"],
        update=dig(given, "options", "update") or "apply",
        awaits_status=bool(dig(given, "options", "awaitsStatus")),
        drift=[Drift(one["path"], *map(one.get, ("desired", "actual", "manager"))) for one in items(given, "drift")],
        owner=given.get("whose"),
        error=read_error(given["error"]) if "error" in given else None,
    )
