"""Keeps a ConfigMap with a greeting for each MyOperator."""

from dataclasses import dataclass
from typing import Annotated

import homeostat as hs
from homeostat.kinds import CONFIG_MAP


@dataclass
class Spec:
    """A greeting. The CRD comes from this class, and its description from this text."""

    who: Annotated[str, hs.Schema("Whom to greet.", min_length=1)]


class Parent(hs.Custom[Spec, None], api_version="my-operator.example.com/v1", kind="MyOperator"):
    pass


def desire(parent: Parent, pass_: hs.Pass) -> list[hs.Json]:
    """The children that a parent should have. The host creates, repairs and removes them."""
    return [CONFIG_MAP(parent.metadata.name, data={"greeting": f"Hello, {parent.spec.who}"})]


def reconcile(parent: Parent, diff: hs.Diff, pass_: hs.Pass) -> hs.Plan:
    """What to do about the difference between that and the cluster."""
    return diff.converge().with_condition(diff.ready())


plugin = hs.Plugin(
    "my-operator",
    "0.1.0",
    crds=[hs.Crd(Parent, columns=[hs.Column.condition("Ready")])],
    controllers=[hs.Controller("main", Parent, desire, reconcile=reconcile, owns=[CONFIG_MAP])],
)
