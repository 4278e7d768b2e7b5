"""The contract's `observe` and `log`, as the SDK and `logging` use them."""

import json
import logging
from collections.abc import Callable
from typing import Any, TypeVar

from componentize_py_types import Err
from wit_world.imports import log, observe

from homeostat import Json, Kind, ObjectRef, Outcome, Reply, Request

from . import wire

T = TypeVar("T")

_LEVELS = {logging.ERROR: log.Level.ERROR, logging.WARNING: log.Level.WARN, logging.INFO: log.Level.INFO}


def _ask(function: Callable[..., T], *arguments: Any) -> T:
    try:
        return function(*arguments)
    except Err as refusal:
        raise wire.host_error(refusal.value) from None


class RealHost:
    def config(self) -> Json:
        config: Json = json.loads(observe.config())
        return config

    def get(self, target: ObjectRef) -> Json | None:
        found = _ask(observe.get, wire.reference(target))
        return None if found is None else json.loads(found)

    def find(self, kind: Kind, namespace: str | None, labels: str | None) -> list[Json]:
        where, which = wire.optional_text(namespace, "a namespace"), wire.optional_text(labels, "a selector")
        return [json.loads(found) for found in _ask(observe.find, observe.Query(*wire.kind(kind), where, which, None))]

    def children(self, kind: Kind) -> list[Json]:
        return [json.loads(found) for found in _ask(observe.children, *wire.kind(kind))]

    def probe(self, request: Request) -> Reply:
        return wire.reply(_ask(observe.probe, wire.request(request)))

    def last_outcomes(self) -> list[Outcome]:
        return [
            Outcome(
                one.label,
                wire.reply(one.reply) if one.reply else None,
                wire.host_error(one.error) if one.error else None,
            )
            for one in observe.last_outcomes()
        ]

    def now_ms(self) -> int:
        return observe.now_ms()

    def random_bytes(self, count: int) -> bytes:
        return observe.random_bytes(wire.number(count, 32, "a count of bytes"))


class HostLog(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        level = next((level for least, level in _LEVELS.items() if record.levelno >= least), log.Level.DEBUG)
        log.write(level, wire.text(self.format(record), "a message"))
