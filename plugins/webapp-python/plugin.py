"""A Deployment and a Service for each WebApp."""

from api import CRD, WebApp, WebAppStatus

from homeostat import Controller, Diff, Json, Pass, Plan, Plugin
from homeostat.kinds import DEPLOYMENT, SERVICE


def desire(app: WebApp, pass_: Pass) -> list[Json]:
    name, spec = app.metadata.name, app.spec
    labels = {"app.kubernetes.io/name": "webapp", "app.kubernetes.io/instance": name}
    container = {
        "name": "web",
        "image": spec.image,
        "ports": [{"name": "http", "containerPort": spec.port}],
        "env": [{"name": key, "value": value} for key, value in sorted(spec.env.items())],
        "resources": spec.resources,
    }
    deployment = {
        "replicas": spec.replicas,
        "selector": {"matchLabels": labels},
        "template": {"metadata": {"labels": labels}, "spec": {"containers": [container]}},
    }
    service = {"selector": labels, "ports": [{"name": "http", "port": spec.port, "targetPort": spec.port}]}
    return [
        DEPLOYMENT(name, metadata={"labels": labels}, spec=deployment),
        SERVICE(name, metadata={"labels": labels}, spec=service),
    ]


def reconcile(app: WebApp, diff: Diff, pass_: Pass) -> Plan:
    deployment = pass_.get(DEPLOYMENT, app.metadata.name) or {}
    status = WebAppStatus(ready_replicas=deployment.get("status", {}).get("readyReplicas", 0))
    return diff.converge().with_status(status).with_condition(diff.ready())


controller = Controller("webapp", WebApp, desire, reconcile=reconcile, owns=[DEPLOYMENT, SERVICE], ignore_status=True)
plugin = Plugin("webapp", "1.0.0", crds=[CRD], controllers=[controller])
