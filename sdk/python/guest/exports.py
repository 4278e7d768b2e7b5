"""The contract's exports. An instance lives for one pass, one action, one `describe` or one request to a webhook."""

import json
import logging
import os
from collections.abc import Callable
from typing import ClassVar, TypeVar

from componentize_py_types import Err
from wit_world import exports
from wit_world.exports import admission, reconciler

from homeostat import Failure, Phase, Plugin
from homeostat._action import run_action
from homeostat._child import options_of
from homeostat._json import dumps
from homeostat._plugin import Desired, PluginSource, admit, convert, resolve

from . import chance, network, project, wire
from .imports import HostLog, RealHost

T = TypeVar("T")

_HOST = RealHost()
_HANDLERS: list[logging.Handler] = [HostLog()]


class Reconciler(exports.Reconciler):
    source: ClassVar[PluginSource | None] = None
    """None in the runtime that `homeostat dev` uses, which finds the project on its standard input."""
    environment: ClassVar[dict[str, str]] = {}
    """What modules set as they loaded. componentize-py empties `os.environ` before it takes the snapshot."""
    _desired: ClassVar[Desired | None] = None

    def describe(self) -> str:
        try:
            return dumps(_start().manifest())
        except BaseException as error:
            message = error.message if isinstance(error, Failure) else project.explain(error)
            raise Err(wire.text(str(message), "a message")) from None

    def desire(self, context: reconciler.Context) -> list[reconciler.Child]:
        def children() -> list[reconciler.Child]:
            desired = _desire(context)
            pairs = zip(desired.children, desired.bodies, strict=True)
            return [reconciler.Child(dumps(body), wire.options(options_of(child))) for child, body in pairs]

        return _guarded(children)

    def reconcile(self, context: reconciler.Context, diff: list[reconciler.Change]) -> reconciler.Plan:
        def plan() -> reconciler.Plan:
            desired = Reconciler._desired or _desire(context)
            return wire.plan(desired.reconcile([wire.change(change) for change in diff]))

        return _guarded(plan)


class Actions(exports.Actions):
    def act(self, name: str, context: str) -> str:
        return _guarded(lambda: dumps(run_action(_start().actions, name, json.loads(context), _HOST)))


class Admission(exports.Admission):
    def admit(self, webhook: str, request: str) -> admission.Verdict:
        def verdict() -> admission.Verdict:
            given, patch = admit(_start(), webhook, json.loads(request), _HOST)
            warnings = [wire.text(warning, "a warning") for warning in given.warnings]
            denial = wire.optional_text(given.denial, "a denial")
            return admission.Verdict(denial, dumps(patch) if patch else None, warnings, None)

        return _guarded(verdict)


class Conversion(exports.Conversion):
    def convert(self, body: str, api_version: str) -> str:
        return _guarded(lambda: dumps(convert(_start(), json.loads(body), api_version)))


def _start() -> Plugin:
    chance.reseed()
    os.environ.update(Reconciler.environment)
    network.host = _HOST
    logging.root.handlers = list(_HANDLERS)
    if Reconciler.source is None:
        Reconciler.source = project.load(json.loads(b"".join(iter(lambda: os.read(0, 1 << 16), b""))))
    return resolve(Reconciler.source, _HOST.config)


def _desire(context: reconciler.Context) -> Desired:
    parent, phase = json.loads(context.parent), Phase[context.phase.name]
    Reconciler._desired = Desired(_start(), context.controller, parent, phase, _HOST)
    return Reconciler._desired


def _guarded(work: Callable[[], T]) -> T:
    try:
        try:
            return work()
        except Failure as failure:
            refusal = wire.failure(failure)
    except BaseException as error:
        refusal = wire.failure(Failure("Exception", project.explain(error)))
    raise Err(refusal)
