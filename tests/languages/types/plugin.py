"""Reads and desires the generated types, and checks what is sent."""

import json
from pathlib import Path
from typing import Any

import crds

import homeostat as hs
from homeostat.kinds import CONFIG_MAP
from homeostat.testing import Harness


def desire(parent: hs.Json, pass_: hs.Pass) -> list[hs.Child | hs.Custom[Any, Any]]:
    source = pass_.get(crds.Widget, "source")
    assert source is not None
    assert source.status is not None
    standard = pass_.find(crds.WidgetClass)[-1]
    zeros = crds.WidgetSpec(
        title="", enabled=False, replicas=0, pod_ips=[], self_signed={}, rules=[crds.WidgetSpecRules()]
    )
    return [
        crds.Option.named("made", crds.OptionFields()),
        crds.Record.named("made", {"phase": source.status.phase}),
        crds.Widget.named("copy", source.spec),
        hs.Child(crds.Widget.named("zeros", zeros), wave=1),
        crds.WidgetClass.named("made", crds.WidgetClassFields(driver=standard.spec.driver, is_default=False)),
    ]


controller = hs.Controller("main", CONFIG_MAP, desire, owns=[crds.Option, crds.Record, crds.Widget, crds.WidgetClass])
plugin = hs.Plugin("types", "1", controllers=[controller], reads=[crds.Widget, crds.WidgetClass])

objects = json.loads(Path("objects.json").read_text(encoding="utf-8"))
harness = Harness(plugin, {"metadata": {"name": "parent"}})
for given in objects["given"]:
    harness.insert(given)
harness.settle()
for sent in objects["sent"]:
    found = harness.object(hs.Kind(sent["apiVersion"], sent["kind"]), sent["metadata"]["name"])
    assert found | {"metadata": sent["metadata"]} == sent, found
assert "namespace" not in harness.object(crds.WidgetClass, "made")["metadata"]
