"""The requests that hooks get, and what becomes of their responses."""

import json
from datetime import timedelta
from typing import Any

import pytest

import homeostat as hs
from homeostat import metacontroller
from homeostat.kinds import CONFIG_MAP, NAMESPACE, POD, SERVICE
from homeostat.testing import Harness

CRD = hs.Kind("apiextensions.k8s.io/v1", "CustomResourceDefinition")
PODS = {"apiVersion": "v1", "resource": "pods"}
CONFIG_MAPS = {"apiVersion": "v1", "resource": "configmaps"}
NAMESPACES = {"apiVersion": "v1", "resource": "namespaces"}
SERVICES = {"apiVersion": "v1", "resource": "services"}
READS = (hs.Reads(CONFIG_MAP, namespaces=["*"]), NAMESPACE)


def wrap(
    kind: str, spec: hs.Json, hooks: hs.Json, version: str = "v1", scope: str = "Namespaced", reads: Any = READS
) -> hs.Plugin:
    versions = [{"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": {"type": "object"}}}]
    names = {"kind": "Thing", "plural": "things"}
    crd = {"group": "example.com", "scope": scope, "names": names, "versions": versions}
    spec = {"hooks": {name: {"version": version} for name in hooks}} | spec
    documents = [
        CRD("things.example.com", spec=crd),
        {"kind": "Deployment"},
        {"kind": f"{kind}Controller", "metadata": {"name": "things"}, "spec": spec},
    ]
    text = "\n---\n".join(map(json.dumps, documents)) + "\n---\n"
    return metacontroller.plugin(text, version="1", reads=reads, **hooks)


def composite(hooks: hs.Json, strategy: Any = None, more: Any = (), **options: Any) -> Harness:
    spec = {
        "parentResource": {"apiVersion": "example.com/v1", "resource": "things"},
        "childResources": [PODS | {"updateStrategy": strategy}, SERVICES],
    }
    return Harness(wrap("Composite", spec | dict(more), hooks, **options), {"metadata": {"name": "a"}, "spec": {}})


def decorator(hooks: hs.Json, rule: Any = (), **options: Any) -> Harness:
    plugin = wrap("Decorator", {"resources": [SERVICES | dict(rule)], "attachments": [PODS]}, hooks, **options)
    return Harness(plugin, {"metadata": {"name": "a", "labels": {"old": "1"}, "annotations": {"on": "yes"}}})


def noting(requests: list[hs.Json], response: hs.Json) -> metacontroller.Hook:
    return lambda request: requests.append(request) or response


def keys(groups: hs.Json) -> dict[str, list[str]]:
    return {kind: list(group) for kind, group in groups.items()}


def steps(plan: hs.Plan) -> list[str]:
    return [f"{type(step).__name__} {step.target.name}" for step in plan.steps]


@pytest.mark.parametrize(
    ("version", "scope", "key"),
    [("v1", "Namespaced", "p"), ("v1", "Cluster", "default/p"), ("v2", "Namespaced", "default/p")],
)
def test_a_composite_request_has_a_group_for_each_kind_with_the_keys_of_its_version(version, scope, key):
    requests = []
    response = {"children": [POD("p", metadata={"namespace": "default"})], "status": {"n": 1}}
    more = {"generateSelector": True}
    harness = composite({"sync": noting(requests, response)}, more=more, version=version, scope=scope)
    harness.settle()
    request = requests[-1]
    assert set(request) == {"controller", "parent", "children", "related", "finalizing"}
    assert keys(request["children"]) == {"Pod.v1": [key], "Service.v1": []}
    assert (request["controller"]["kind"], request["finalizing"]) == ("CompositeController", False)
    assert request["parent"]["status"]["n"] == 1
    assert harness.object(POD, "p")["metadata"]["labels"]["controller-uid"] == harness.parent["metadata"]["uid"]


def pods(request: hs.Json) -> hs.Json:
    return {"children": [POD(name, spec=request["parent"]["spec"]) for name in "ab"]}


@pytest.mark.parametrize(
    ("method", "spec", "generation"), [(None, {}, 1), ("InPlace", {"v": 2}, 2), ("Recreate", {"v": 2}, 1)]
)
def test_each_plain_method_updates_in_its_way(method, spec, generation):
    harness = composite({"sync": pods}, {"method": method})
    harness.settle()
    harness.parent["spec"] = {"v": 2}
    harness.run()
    assert [(pod["spec"], pod["metadata"]["generation"]) for pod in harness.objects()] == [(spec, generation)] * 2


@pytest.mark.parametrize(("method", "step"), [("RollingInPlace", "Apply"), ("RollingRecreate", "Delete")])
def test_a_rolling_method_waits_for_the_status_checks_of_what_it_has_updated(method, step):
    checks = {"conditions": [{"type": "Ready", "status": "True"}]}
    harness = composite({"sync": pods}, {"method": method, "statusChecks": checks})
    harness.settle()
    harness.parent["spec"] = {"v": 2}
    assert steps(harness.run()) == [f"{step} a"]
    harness.settle()
    assert [pod["spec"] for pod in harness.objects()] == [{"v": 2}, {}]
    harness.make_ready(POD, "a")
    harness.object(POD, "a")["metadata"]["generation"] = 5
    harness.object(POD, "a")["status"]["observedGeneration"] = 4
    assert steps(harness.run()) == []
    harness.object(POD, "a")["status"]["observedGeneration"] = 5
    assert steps(harness.run()) == [f"{step} b"]
    harness.object(POD, "a")["spec"]["v"] = "edited"
    assert "Apply a" in steps(harness.run())


def test_a_response_that_names_an_object_which_the_hook_has_not_seen_is_used_only_to_take_that_over():
    answers = [{"children": [POD("old")]}, {"children": [POD("a"), POD("b")], "status": {"side": "blue"}}]
    harness = composite({"sync": lambda _: answers.pop(0)}, {"method": "InPlace"})
    harness.run()
    harness.force_state(POD, "a", hs.State.DRIFTED)
    plan = harness.run()
    assert (steps(plan), plan.status) == (["Apply a"], None)


def test_the_shorter_of_the_two_resyncs_counts():
    for after, expected in ((0, 30), (1.5, 1.5), (60, 30)):
        hooks = {"sync": noting([], {"resyncAfterSeconds": after})}
        assert composite(hooks, more={"resyncPeriodSeconds": 30}).run().again_in == timedelta(seconds=expected)


@pytest.mark.parametrize(
    ("version", "rule", "expected"),
    [
        ("v1", CONFIG_MAPS, ["c", "d"]),
        ("v1", CONFIG_MAPS | {"names": ["c", "absent"]}, ["c"]),
        ("v1", CONFIG_MAPS | {"labelSelector": {"matchExpressions": [{"key": "k", "operator": "Exists"}]}}, ["d"]),
        ("v1", NAMESPACES, []),
        ("v1", CONFIG_MAPS | {"namespace": "other"}, "not the parent's"),
        ("v2", NAMESPACES | {"names": ["other"]}, ["other"]),
        ("v2", CONFIG_MAPS | {"names": ["c"]}, ["default/c", "other/c"]),
        ("v2", CONFIG_MAPS | {"namespaceSelector": {"matchLabels": {"k": "v"}}}, ["other/c"]),
        ("v2", CONFIG_MAPS | {"names": ["c"], "labelSelector": {}}, "both names and a selector"),
        ("v2", CONFIG_MAPS | {"labelSelector": {"matchLabels": {"k": "v),x in (y"}}}, "is not a label"),
    ],
)
def test_customize_chooses_the_related_objects(version, rule, expected):
    requests = []
    hooks = {"sync": noting(requests, {}), "customize": noting(requests, {"relatedResources": [rule]})}
    harness = composite(hooks, version=version)
    labelled = {"labels": {"k": "v"}}
    for one in (CONFIG_MAP("c"), CONFIG_MAP("d", metadata=labelled), NAMESPACE("other", metadata=labelled)):
        harness.insert(one)
    harness.insert(CONFIG_MAP("c", metadata={"namespace": "other"}))
    if isinstance(expected, str):
        with pytest.raises((hs.Failure, ValueError), match=expected):
            harness.run()
        return
    harness.run()
    assert set(requests[0]) == {"controller", "parent"}
    assert list(keys(requests[1]["related"]).values()) == [expected]


@pytest.mark.parametrize(
    ("version", "rule", "reads", "expected"),
    [
        ("v1", {}, [], r"add Service \(v1\) to"),
        ("v1", {"names": ["s"]}, [], r"add Service \(v1\) to"),
        ("v1", {"names": ["s"]}, [hs.Reads(SERVICE, names=["t"])], "named s"),
        ("v2", {}, [SERVICE], r'namespace "\*"'),
        ("v2", {"namespace": "b", "names": ["s"]}, [hs.Reads(SERVICE, namespaces=["c"])], 'namespace "b"'),
        ("v2", {"namespaceSelector": {}}, [hs.Reads(SERVICE, namespaces=["*"])], "add Namespace"),
        ("v1", {"names": ["s"]}, [hs.Reads(SERVICE, names=["s"])], ["s"]),
        ("v2", {"namespace": "default"}, [SERVICE], ["default/s"]),
        ("v2", {}, [hs.Reads(SERVICE, namespaces=["b"])], ["b/s", "default/s"]),
    ],
)
def test_an_owned_kind_that_customize_names_is_read_in_full_or_fails_the_pass(version, rule, reads, expected):
    requests = []
    hooks = {"sync": noting(requests, {}), "customize": lambda _: {"relatedResources": [SERVICES | rule]}}
    harness = composite(hooks, version=version, reads=reads)
    for namespace in ("default", "b"):
        harness.insert(SERVICE("s", namespace=namespace))
    if isinstance(expected, str):
        with pytest.raises(hs.Failure, match=expected):
            harness.run()
        assert requests == []
    else:
        harness.run()
        assert keys(requests[0]["related"]) == {"Service.v1": expected}


@pytest.mark.parametrize(("version", "more"), [("v1", set()), ("v2", {"parent", "children"})])
def test_a_decorator_attaches_and_patches_only_the_metadata_that_differs(version, more):
    requests = []
    response = {"attachments": [POD("p")], "labels": {"old": None, "gone": None, "new": "1"}}
    harness = decorator({"sync": noting(requests, response | {"annotations": {"on": "yes"}})}, version=version)
    plan = harness.run()
    assert set(requests[0]) == {"controller", "object", "attachments", "related", "finalizing"} | more
    assert steps(plan) == ["Apply p", "Patch a"]
    assert (plan.steps[1].body, plan.status) == ({"metadata": {"labels": {"old": None, "new": "1"}}}, None)


def test_an_object_that_loses_its_annotation_is_finalized_while_it_has_attachments():
    requests = []
    hooks = {"sync": noting(requests, {"attachments": [POD("p")]}), "finalize": noting(requests, {})}
    harness = decorator(hooks, {"annotationSelector": {"matchAnnotations": {"on": "yes"}}})
    harness.run()
    harness.parent["metadata"]["annotations"] = {}
    assert steps(harness.run()) == ["Delete p"]
    harness.phase = hs.Phase.DELETING
    assert harness.run().finished
    assert [request["finalizing"] for request in requests] == [False, True]


def test_a_label_selector_and_a_cluster_scoped_parent_shape_the_manifest():
    rule = NAMESPACES | {"labelSelector": {"matchLabels": {"a": "b"}}}
    manifest = wrap("Decorator", {"resources": [rule], "attachments": [PODS]}, {"sync": pods}).manifest()
    [controller] = manifest["controllers"]
    assert (controller["name"], controller["parent"]["selector"]) == ("namespaces", "a in (b)")
    assert controller["owns"][0]["namespaces"] == ["*"]
    assert manifest["changes"] == [{"apiVersion": "v1", "kind": "Namespace", "verbs": ["patch"]}]


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (None, "must return a dict"),
        (({"children": []}, 500), "must return a dict"),
        ({"children": {"a": SERVICE("a")}}, "flat list"),
        ({"children": {}}, "flat list"),
        ({"status": 500, "body": {}}, "without an HTTP status"),
        ({"statusCode": 500, "body": "{}"}, "gave body, statusCode and no children"),
        ({"status": {}, "error": "no database"}, "gave error and no children"),
        ({"children": [], "finalized": "false"}, "True or False"),
    ],
)
def test_an_error_or_a_response_of_the_wrong_shape_fails_the_pass_and_deletes_nothing(response, message):
    answers = [{"children": [POD("p")], "note": "another key beside the children is no error"}, response]
    harness = composite({"sync": lambda _: answers.pop(0)})
    harness.run()
    with pytest.raises(TypeError, match=message):
        harness.run()
    assert harness.object(POD, "p")


def test_an_error_from_customize_is_not_taken_for_no_related_objects():
    with pytest.raises(TypeError, match="gave error and no relatedResources"):
        composite({"sync": pods, "customize": lambda _: {"error": "no database"}}).run()


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"attachments": [PODS | {"updateStrategy": {"method": "RollingInPlace"}}]}, "not one of OnDelete"),
        ({"attachments": [{"apiVersion": "a.b/v1", "resource": "pods"}]}, "give kinds="),
        ({"hooks": {"sync": {}, "finalize": {}}}, "give its function as finalize="),
        ({"hooks": {}}, "add spec.hooks.sync"),
        ({"hooks": {"sync": {"version": "v3"}}}, "must be v1 or v2"),
    ],
)
def test_a_controller_that_cannot_be_wrapped_says_why(spec, message):
    with pytest.raises(ValueError, match=message):
        wrap("Decorator", {"resources": [SERVICES]} | spec, {"sync": pods})


def controllers(*names: str) -> list[hs.Json]:
    spec = {"resources": [SERVICES], "attachments": [PODS], "hooks": {"sync": {}}}
    return [{"kind": "DecoratorController", "metadata": {"name": name}, "spec": spec} for name in names]


def test_several_controllers_each_have_their_own_hooks_and_a_name_that_fits():
    names = ["a.b", "a-controller-whose-name-leaves-no-room-for-that-of-its-resource"]
    hooks = {name: {"sync": noting([], {"attachments": [POD(name)]})} for name in names}
    plugin = metacontroller.plugin(controllers(*names), version="1", name="both", hooks=hooks)
    made = [controller["name"] for controller in plugin.manifest()["controllers"]]
    assert made == ["a-b-services", "a-controller-whose-name-leaves-no-room-for-that-o-7d5db62d"]
    for name, controller in zip(names, made, strict=True):
        assert steps(Harness(plugin, {}, controller=controller).run()) == [f"Apply {name}"]


@pytest.mark.parametrize(
    ("names", "options", "message"),
    [
        ("", {}, "holds no CompositeController"),
        ("ab", {"sync": pods}, "holds 2 controllers"),
        ("ab", {"hooks": {"a": {"sync": pods}}}, "each controller: a, b"),
        ("a", {"hooks": {"a": {"sync": pods}}, "sync": pods}, "give all functions in hooks"),
        ("a", {"hooks": {"a": {"sync": pods, "snyc": pods}}}, "add spec.hooks.snyc to a"),
        ("ab", {"hooks": {"a": {"sync": pods}, "b": {"sync": pods}}}, "needs name="),
    ],
)
def test_hooks_that_do_not_match_the_controllers_are_refused(names, options, message):
    with pytest.raises(ValueError, match=message):
        metacontroller.plugin(controllers(*names), version="1", **options)
