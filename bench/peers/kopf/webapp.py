"""The operator of plugins/webapp, written with kopf.

It has only event handlers. kopf's create and update handlers would cost another write, for the annotation in which
they keep the last state, and its timers and daemons a finalizer. Its caches are dictionaries, since the time that
kopf takes to fill its indexes at the start grows with the square of the number of objects.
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

APPS = "examples.homeostat.dev/v1", "webapps"
DEPLOYMENTS = "apps/v1", "deployments"
SERVICES = "v1", "services"
OURS = "app.kubernetes.io/name=webapp"

apps: dict[Key, Json] = {}
deployments: dict[Key, Json] = {}
services: dict[Key, Json] = {}

# kopf's own worker_limit also counts workers that are idle.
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
        settings.watching.label_selectors[kind] = OURS

    global session
    login = kopf.login_with_kubeconfig(settings=settings)
    if login is None:
        raise kopf.PermanentError("KUBECONFIG is not set")
    headers = {**login.as_http_headers(), "Content-Type": "application/apply-patch+yaml"}
    connector = aiohttp.TCPConnector(ssl=login.as_ssl_context(), limit=0)
    session = aiohttp.ClientSession(login.server, connector=connector, headers=headers, raise_for_status=True)

    # kopf may deliver a parent before its children, and the pass would take them for missing.
    for cache, path in (deployments, "/apis/apps/v1/deployments"), (services, "/api/v1/services"):
        async with session.get(path, params={"labelSelector": OURS, "resourceVersion": "0"}) as response:
            for child in (await response.json())["items"]:
                remember(cache, child)


@kopf.on.cleanup()
async def stop(**_: Any) -> None:
    await session.close()


@kopf.on.event(*APPS)
async def app_changed(event: kopf.RawEvent, body: kopf.Body, **_: Any) -> None:
    key = remember(apps, dict(body), gone=event["type"] == "DELETED")
    if event["type"] != "MODIFIED" or body.status.get("observedGeneration") != body.meta["generation"]:
        await run_pass(key)


@kopf.on.event(*DEPLOYMENTS, id="deployment", param=deployments)
@kopf.on.event(*SERVICES, id="service", param=services)
async def child_changed(event: kopf.RawEvent, body: kopf.Body, param: Any = None, **_: Any) -> None:
    key = remember(param, dict(body), gone=event["type"] == "DELETED")
    # A child appears because a pass made it, or at the start, when every parent gets a pass anyway.
    if event["type"] in ("MODIFIED", "DELETED"):
        await run_pass(key)


def remember(cache: dict[Key, Json], body: Json, gone: bool = False) -> Key:
    metadata = body["metadata"]
    metadata.pop("managedFields", None)
    key = metadata["namespace"], metadata["name"]
    if not gone:
        cache[key] = body
    elif key in cache and cache[key]["metadata"]["uid"] == metadata["uid"]:
        del cache[key]
    return key


async def run_pass(key: Key) -> None:
    """One at a time for each parent, until it succeeds: kopf does not retry event handlers."""
    async with locks.setdefault(key, asyncio.Lock()):
        while True:
            try:
                async with workers:
                    return await reconcile(apps.get(key, {}), deployments.get(key, {}), services.get(key, {}))
            except (aiohttp.ClientError, TimeoutError) as error:
                logging.warning("%s/%s: %s", *key, error)
                await asyncio.sleep(1)


async def reconcile(app: Json, deployment: Json, service: Json) -> None:
    if not app or "deletionTimestamp" in app["metadata"]:
        return
    namespace, name = app["metadata"]["namespace"], app["metadata"]["name"]
    wanted_deployment, wanted_service = children(app)
    if not covers(deployment, wanted_deployment):
        body = {"apiVersion": "apps/v1", "kind": "Deployment", **wanted_deployment}
        deployment = await apply(f"/apis/apps/v1/namespaces/{namespace}/deployments/{name}", body)
    if not covers(service, wanted_service):
        body = {"apiVersion": "v1", "kind": "Service", **wanted_service}
        await apply(f"/api/v1/namespaces/{namespace}/services/{name}", body)
    status = next_status(app, deployment)
    if status != app.get("status"):
        body = {"apiVersion": app["apiVersion"], "kind": app["kind"], "status": status}
        await apply(f"/apis/{app['apiVersion']}/namespaces/{namespace}/webapps/{name}/status", body)
        # The next pass may start before the cache has this write, and would repeat it.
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
    return {"metadata": metadata, "spec": deployment}, {"metadata": metadata, "spec": service}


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
