"""A plugin's own metrics."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Metric:
    """One entry of `Plugin.metrics`, which `Plan.with_metric` gives values.

    A gauge is the sum over the last plan of each parent. A counter is the sum over all plans that succeed, and its name
    ends in `_total`.
    """

    name: str
    type: Literal["gauge", "counter"]
    help: str
    labels: Mapping[str, Sequence[str]] | None = None
    """Each label, with every value that it may have."""
