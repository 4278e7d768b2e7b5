"""Hooks as Metacontroller calls them: numbered Pods, which are stopped from the last to the first."""

from typing import Any

Json = dict[str, Any]


def customize(request: Json) -> Json:
    name = request["parent"]["spec"].get("settings")
    return {"relatedResources": [{"apiVersion": "v1", "resource": "configmaps", "names": [name]}] if name else []}


def sync(request: Json) -> Json:
    pods = [pod(request, index) for index in range(request["parent"]["spec"]["shards"])]
    return {"children": pods, "status": status(request)}


def finalize(request: Json) -> Json:
    left = sorted(int(name.rpartition("-")[2]) for name in request["children"]["Pod.v1"])
    return {"children": [pod(request, index) for index in left[:-1]], "status": status(request), "finalized": not left}


def pod(request: Json, index: int) -> Json:
    parent = request["parent"]
    settings = request["related"].get("ConfigMap.v1", {}).get(parent["spec"].get("settings"), {})
    env = settings.get("data", {}) | {"SHARD": str(index)}
    container = {
        "name": "shard",
        "image": parent["spec"]["image"],
        "env": [{"name": name, "value": value} for name, value in sorted(env.items())],
    }
    metadata = {"name": f"{parent['metadata']['name']}-{index}"}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {"containers": [container]}}


def status(request: Json) -> Json:
    pods = request["children"]["Pod.v1"].values()
    conditions = [condition for one in pods for condition in one.get("status", {}).get("conditions", [])]
    return {"readyShards": sum((one["type"], one["status"]) == ("Ready", "True") for one in conditions)}
