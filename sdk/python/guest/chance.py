"""Keeps the snapshot from freezing chance. The clocks, `os.urandom` and all that is built on it ask the host."""

import contextlib
import os
import random
from collections.abc import Iterator
from typing import Any

_unseeded: dict[int, random.Random] = {}


@contextlib.contextmanager
def watching() -> Iterator[None]:
    """Notes the generators that take their seed from the system, as against one that the plugin chose."""
    seed = random.Random.seed

    def noting(self: random.Random, a: Any = None, version: int = 2) -> None:
        _unseeded.pop(id(self), None)
        if a is None:
            _unseeded[id(self)] = self
        seed(self, a, version)

    random.Random.seed = noting  # type: ignore[method-assign]
    try:
        yield
    finally:
        random.Random.seed = seed  # type: ignore[method-assign]


def reseed() -> None:
    random.seed(os.urandom(32))
    for generator in _unseeded.values():
        generator.seed(os.urandom(32))
