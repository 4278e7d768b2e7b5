"""The operator of plugins/webapp, written with kopf.

It has only indexes and event handlers. kopf's create and update handlers would each cost another write, for the
annotation in which they keep the last state, and its timers and daemons a finalizer.
"""

import asyncio
import logging
import os
from datetime import UTC, datetime
from typing import Any, cast
from weakref import WeakValueDictionary

import aiohttp
import kopf

Json = dict[str, Any]
Key = tuple[str, str]
Index = kopf.Index[Key, Json]

APPS = "examples.homeostat.dev/v1", "webapps"
DEPLOYMENTS = "apps/v1", "deployments"
SERVICES = "v1", "services"

# kopf's own worker_limit counts idle workers, and those that wait for the indexes to fill.
workers = asyncio.Semaphore(int(os.environ.get("WORKERS", "16")))
locks: WeakValueDictionary[Key, asyncio.Lock] = WeakValueDictionary()
session: aiohttp.ClientSession


class NoDiffBase(kopf.AnnotationsDiffBaseStorage):
    """Spares kopf a deep copy of each event's object, for a diff that no handler here reads."""

    def build(self, **_: Any) -> kopf.BodyEssence:
        return {}


@kopf.on.startup()
async def start(settings: kopf.OperatorSettings, **_: Any) -> None:
    settings.posting.enabled = False
    settings.scanning.disabled = True
    settings.persistence.diffbase_storage = NoDiffBase()
    for kind in DEPLOYMENTS, SERVICES:
        settings.watching.label_selectors[kind] = "app.kubernetes.io/name=webapp"

    global session
    login = kopf.login_with_kubeconfig(settings=settings)
    if login is None:
        raise kopf.PermanentError("KUBECONFIG is not set")
    headers = {**login.as_http_headers(), "Content-Type": "application/apply-patch+yaml"}
    connector = aiohttp.TCPConnector(ssl=login.as_ssl_context(), limit=0)
    session = aiohttp.ClientSession(login.server, connector=connector, headers=headers, raise_for_status=True)


@kopf.on.cleanup()
async def stop(**_: Any) -> None:
    await session.close()


@kopf.index(*APPS, id="apps")
@kopf.index(*DEPLOYMENTS, id="deployments")
@kopf.index(*SERVICES, id="services")
async def by_name(body: kopf.Body, **_: Any) -> dict[Key, Json]:
    metadata = {name: value for name, value in body["metadata"].items() if name != "managedFields"}
    return {(metadata["namespace"], metadata["name"]): {**body, "metadata": metadata}}


@kopf.on.event(*APPS)
async def app_changed(event: kopf.RawEvent, body: kopf.Body, **kwargs: Any) -> None:
    if event["type"] != "MODIFIED" or body.status.get("observedGeneration") != body.meta["generation"]:
        await run_pass(**kwargs)


@kopf.on.event(*DEPLOYMENTS)
@kopf.on.event(*SERVICES)
async def child_changed(event: kopf.RawEvent, **kwargs: Any) -> None:
    # A child appears because a pass made it, or at the start, when every parent gets a pass anyway.
    if event["type"] in ("MODIFIED", "DELETED"):
        await run_pass(**kwargs)


async def run_pass(namespace: str, name: str, apps: Index, deployments: Index, services: Index, **_: Any) -> None:
    """One at a time for each parent, until it succeeds: kopf does not retry event handlers."""
    key = namespace, name
    async with locks.setdefault(key, asyncio.Lock()):
        while True:
            try:
                async with workers:
                    return await reconcile(cached(apps, key), cached(deployments, key), cached(services, key))
            except (aiohttp.ClientError, TimeoutError) as error:
                logging.warning("%s/%s: %s", namespace, name, error)
                await asyncio.sleep(1)


def cached(index: Index, key: Key) -> Json:
    return next(iter(index[key])) if key in index else {}


async def reconcile(app: Json, deployment: Json, service: Json) -> None:
    if not app or "deletionTimestamp" in app["metadata"]:
        return
    namespace, name = app["metadata"]["namespace"], app["metadata"]["name"]
    wanted_deployment, wanted_service = children(app)
    if not covers(deployment, wanted_deployment):
        deployment = await apply(f"/apis/apps/v1/namespaces/{namespace}/deployments/{name}", wanted_deployment)
    if not covers(service, wanted_service):
        await apply(f"/api/v1/namespaces/{namespace}/services/{name}", wanted_service)
    status = next_status(app, deployment)
    if status != app.get("status"):
        body = {"apiVersion": app["apiVersion"], "kind": app["kind"], "status": status}
        await apply(f"/apis/{app['apiVersion']}/namespaces/{namespace}/webapps/{name}/status", body)
        # The next pass may start before the index has this write, and would repeat it.
        app["status"] = status


async def apply(path: str, body: Json) -> Json:
    async with session.patch(path, params={"fieldManager": "webapp", "force": "true"}, json=body) as response:
        written: Json = await response.json()
        return written


def covers(live: Any, wanted: Any) -> bool:
    """Whether the live value has all that is wanted. The API server adds defaults, and drops what is empty."""
    if isinstance(live, dict) and isinstance(wanted, dict):
        return all(
            live.get(name) == value if name == "resources" else covers(live.get(name), value)
            for name, value in wanted.items()
        )
    if isinstance(live, list) and isinstance(wanted, list):
        return len(live) == len(wanted) and all(map(covers, live, wanted))
    return bool(live == wanted or not (live or wanted))


def children(app: Json) -> tuple[Json, Json]:
    name, spec = app["metadata"]["name"], app["spec"]
    labels = {"app.kubernetes.io/name": "webapp", "app.kubernetes.io/instance": name}
    owner = kopf.build_owner_reference(cast(kopf.Body, app))
    metadata = {"name": name, "labels": labels, "ownerReferences": [owner]}
    container = {
        "name": "web",
        "image": spec["image"],
        "ports": [{"name": "http", "containerPort": spec["port"]}],
        "env": [{"name": key, "value": value} for key, value in sorted(spec.get("env", {}).items())],
        "resources": spec.get("resources") or {},
    }
    deployment = {
        "replicas": spec["replicas"],
        "selector": {"matchLabels": labels},
        "template": {"metadata": {"labels": labels}, "spec": {"containers": [container]}},
    }
    service = {"selector": labels, "ports": [{"name": "http", "port": spec["port"], "targetPort": spec["port"]}]}
    return (
        {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": deployment},
        {"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": service},
    )


def next_status(app: Json, deployment: Json) -> Json:
    generation, seen = app["metadata"]["generation"], deployment.get("status", {})
    before = app.get("status", {}).get("conditions", [])
    since = {(old["type"], old["status"]): old["lastTransitionTime"] for old in before}

    def condition(kind: str, status: str, reason: str, message: str) -> Json:
        return {
            "type": kind,
            "status": status,
            "reason": reason,
            "message": message,
            "observedGeneration": generation,
            "lastTransitionTime": since.get((kind, status)) or f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
        }

    if seen.get("observedGeneration", 0) >= deployment["metadata"]["generation"] and all(
        seen.get(count, 0) == app["spec"]["replicas"] for count in ("replicas", "updatedReplicas", "availableReplicas")
    ):
        ready = condition("Ready", "True", "Ready", "All children are ready")
    else:
        ready = condition("Ready", "False", "Progressing", "The Deployment has not rolled out its latest spec")
    return {
        "observedGeneration": generation,
        "readyReplicas": seen.get("readyReplicas", 0),
        "conditions": [ready, condition("Reconciled", "True", "Reconciled", "the last pass succeeded")],
    }
