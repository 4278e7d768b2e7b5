"""Admission and conversion."""

import copy
import json
import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pytest

import homeostat as hs
from homeostat.kinds import CONFIG_MAP, NAMESPACE, POD
from homeostat.testing import Admitted, WebhookHarness


@dataclass
class Container:
    name: str
    image: str


@dataclass
class SlimSpec:
    containers: list[Container]
    hostname: str | None = None
    paused: bool = False


class Slim(hs.Custom[SlimSpec, None], api_version="v1", kind="Pod"):
    """Knows far less than a Pod holds."""


def serving(kind: Any, **arguments: Any) -> WebhookHarness:
    return WebhookHarness(hs.Plugin("hooks", "1", reads=[CONFIG_MAP], webhooks=[hs.Webhook("it", kind, **arguments)]))


def full_pod(**metadata: Any) -> hs.Json:
    containers = [{"name": name, "image": name, "unknown": name} for name in "ab"]
    spec = {"containers": containers, "hostname": "h", "unknown": 1}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"namespace": "home", **metadata}, "spec": spec}


def patched(body: hs.Json, patch: list[hs.Json]) -> hs.Json:
    body = copy.deepcopy(body)
    for operation in patch:
        holder: Any = body
        *path, last = (key.replace("~1", "/").replace("~0", "~") for key in operation["path"].split("/")[1:])
        for key in path:
            holder = holder[int(key) if isinstance(holder, list) else key]
        place = int(last) if isinstance(holder, list) else last
        if operation["op"] == "remove":
            del holder[place]
        elif operation["op"] == "add" and isinstance(holder, list):
            holder.insert(place, operation["value"])
        else:
            holder[place] = operation["value"]
    return body


def edited(edit: Callable[[Any], object], kind: Any = Slim, body: hs.Json | None = None) -> Admitted:
    def mutate(pod: Any, *_: object) -> hs.Verdict:
        edit(pod)
        return hs.Verdict.admit()

    admitted = serving(kind, mutate=mutate).create(body or full_pod())
    assert json.dumps(patched(body or full_pod(), admitted.patch), sort_keys=True) == json.dumps(
        admitted.object, sort_keys=True
    )
    return admitted


@pytest.mark.parametrize(
    ("edit", "patch"),
    [
        (lambda pod: None, []),
        (lambda pod: setattr(pod.spec, "hostname", None), [("remove", "/spec/hostname")]),
        (lambda pod: setattr(pod.spec, "paused", True), [("add", "/spec/paused", True)]),
        (lambda pod: pod.metadata.labels.update(a="b"), [("add", "/metadata/labels", {"a": "b"})]),
        (lambda pod: pod.raw["spec"].update(unknown=True), [("replace", "/spec/unknown", True)]),
        (
            lambda pod: pod.spec.containers.insert(0, Container("c", "c")),
            [("add", "/spec/containers/0", {"name": "c", "image": "c"})],
        ),
    ],
)
def test_a_patch_holds_the_edit_and_nothing_else(edit: Callable[[Slim], object], patch: list[Any]) -> None:
    assert [tuple(operation.values()) for operation in edited(edit).patch] == patch


@pytest.mark.parametrize(
    ("containers", "unknown"),
    [(["bb", "aa"], ["b", "a"]), (["ca", "bb"], ["a", "b"]), (["cc", "bb"], [None, "b"]), (["bx"], ["b"])],
)
def test_unknown_fields_stay_with_their_item(containers: list[str], unknown: list[str | None]) -> None:
    admitted = edited(lambda pod: setattr(pod.spec, "containers", [Container(*one) for one in containers]))
    assert [one.get("unknown") for one in admitted.object["spec"]["containers"]] == unknown


def test_the_patch_turns_any_object_into_any_other() -> None:
    chance = random.Random(1)

    def any_json(depth: int) -> Any:
        match chance.randrange(4) if depth else 0:
            case 0:
                return chance.choice([0, 1, True, None, "1"])
            case 1:
                return [any_json(depth - 1) for _ in range(chance.randrange(5))]
        return {chance.choice(["name", "a/b", "~0", ""]): any_json(depth - 1) for _ in range(chance.randrange(4))}

    for _ in range(500):
        spec = any_json(4)
        admitted = edited(lambda pod, spec=spec: pod.update(spec=spec), POD, full_pod() | {"spec": any_json(4)})
        assert admitted.object["spec"] == spec


def test_a_webhook_sees_the_request_and_reads_beside_its_object() -> None:
    def judge(pod: Slim, admission: hs.Admission[Slim], pass_: hs.Pass) -> hs.Verdict:
        told = f"{admission.operation} {pod.metadata.name} by {admission.user}, {admission.old().spec.hostname}"
        return hs.Verdict.deny("frozen", told) if pass_.get(CONFIG_MAP, "freeze") else hs.Verdict.admit(told)

    harness, pod = serving(Slim, validate=judge, operations=["UPDATE", "DELETE"]), full_pod(name="p")
    assert harness.create(pod).warnings == []
    assert harness.delete(pod).warnings == ["DELETE p by tester, h"]
    harness.insert(CONFIG_MAP("freeze", metadata={"namespace": "home"}))
    assert harness.update(pod, pod).denial == "frozen"
    with pytest.raises(hs.Failure, match=r"Undecodable.*spec\.containers"):
        harness.update(pod, pod | {"spec": {"containers": 1}})


def test_selectors_decide_who_is_asked_and_a_denial_drops_the_edit() -> None:
    def refuse(pod: hs.Json, *_: object) -> hs.Verdict:
        pod.clear()
        return hs.Verdict.deny("no")

    harness, pod = serving(POD, mutate=refuse, selector="a", namespace_selector="b=1"), full_pod(labels={"a": ""})
    assert harness.create(pod).denial is None
    harness.insert(NAMESPACE("home", metadata={"labels": {"b": "1"}}))
    assert harness.create(full_pod()).denial is None
    assert harness.create(pod) == Admitted(pod, "no")


def test_a_forgotten_verdict_admits_nothing() -> None:
    with pytest.raises(TypeError, match="must return a Verdict"):
        serving(POD, validate=lambda *_: None).create(full_pod())
    with pytest.raises(TypeError, match="needs one of validate and mutate"):
        serving(POD)


@dataclass
class Span:
    length: int
    note: str | None = None


@dataclass
class Count:
    count: int = 0
    conditions: list[hs.Json] | None = None


class Hours(hs.Custom[Span, Count], api_version="example.com/v1", kind="Timer"): ...


class Minutes(hs.Custom[Span, Count], api_version="example.com/v2", kind="Timer"): ...


class Seconds(hs.Custom[Span, Count], api_version="example.com/v3", kind="Timer"): ...


def test_versions_meet_through_the_stored_one_and_nothing_is_made_up() -> None:
    def in_minutes(new: Seconds) -> Minutes:
        new.metadata.annotations["rest"] = str(new.spec.length % 60)
        return Minutes.of(new.metadata, Span(new.spec.length // 60), new.status)

    def times(factor: int) -> Callable[[Any], Seconds]:
        return lambda old: Seconds.of(old.metadata, Span(old.spec.length * factor), old.status)

    versions = [
        hs.Version(Hours, to_stored=times(3600), from_stored=lambda new: new, served=False),
        hs.Version(Minutes, to_stored=times(60), from_stored=in_minutes, deprecated="use v3"),
    ]
    plugin = hs.Plugin("timers", "1", crds=[hs.Crd(Seconds, versions=versions)])
    spec = plugin.manifest()["crds"][0]["spec"]
    assert spec["conversion"] == {"strategy": "Webhook"}
    flags = [[one.get(key) for key in ("name", "served", "storage", "deprecated")] for one in spec["versions"]]
    assert flags == [["v3", True, True, None], ["v1", False, False, None], ["v2", True, False, True]]

    harness = WebhookHarness(plugin)
    timer = Hours.KIND("t", metadata={"resourceVersion": "7"}, spec={"length": 2})
    expected = Minutes.KIND("t", metadata={"resourceVersion": "7", "annotations": {"rest": "0"}}, spec={"length": 120})
    conditions = [{"type": "Ready", "status": "True", "lastTransitionTime": "2026-01-01T00:00:00Z"}]
    for more in ({}, {"status": {"observedGeneration": 1, "conditions": conditions}}, {"status": {"count": 0}}):
        assert harness.convert(timer | more, "example.com/v2") == expected | more
    with pytest.raises(TypeError, match="must give a Hours"):
        harness.convert(expected, "example.com/v1")
    with pytest.raises(hs.Failure, match="NoConversion"):
        harness.convert(expected, "example.com/v9")
