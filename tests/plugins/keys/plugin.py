"""Keeps a Secret with a one-time key from a service that wants an OAuth2 login. Each ApiKey chooses its HTTP client."""

import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import httpx
import jinja2
import requests

import homeostat as hs
from homeostat.kinds import SECRET


@dataclass
class Spec:
    client: Literal["requests", "httpx", "urllib"] = "requests"
    read: str | None = None
    """A URL whose text each pass puts in the status."""


@dataclass
class Status:
    read: str | None = None


class ApiKey(hs.Custom[Spec, Status], api_version="keys.test.example/v1"): ...


def send(client: str, method: str, url: str, headers: dict[str, str]) -> str:
    if client == "urllib":
        return str(urllib.request.urlopen(urllib.request.Request(url, None, headers, method=method)).read().decode())
    if client == "httpx":
        return str(httpx.request(method, url, headers=headers, follow_redirects=True).raise_for_status().text)
    response = requests.request(method, url, headers=headers)
    response.raise_for_status()
    return str(response.text)


def change(client: str, method: str, action: hs.Action) -> str:
    return send(client, method, f"{action.config()['url']}/keys/{action.parent.name}", {"Idempotency-Key": action.key})


def create(client: str, action: hs.Action) -> str:
    return change(client, "POST", action)


def revoke(client: str, action: hs.Action) -> None:
    change(client, "DELETE", action)


def desire(parent: ApiKey, pass_: hs.Pass) -> Iterator[hs.Child]:
    secret, key = hs.GeneratedSecret(pass_, f"{parent.metadata.name}-key"), pass_.result(create)
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader("templates"))
    if secret.fill({name: templates.get_template(name).render(key=key) for name in templates.list_templates() if key}):
        yield secret.child()


def reconcile(parent: ApiKey, diff: hs.Diff, pass_: hs.Pass) -> hs.Plan:
    if pass_.phase != hs.Phase.ACTIVE:
        return hs.Plan([hs.Act(revoke, parent.spec.client)], finished=True)
    if not diff:
        return hs.Plan([hs.Act(create, parent.spec.client)])
    status = Status(parent.spec.read and send(parent.spec.client, "GET", parent.spec.read, {}))
    return diff.converge().with_status(status).with_condition(diff.ready())


def plugin(config: hs.Json) -> hs.Plugin:
    return hs.Plugin(
        "keys",
        "1.0.0",
        crds=[hs.Crd(ApiKey)],
        controllers=[hs.Controller("key", ApiKey, desire, reconcile=reconcile, owns=[SECRET], finalize=True)],
        probes=config["probes"],
        calls=config["calls"],
        actions=[create, revoke],
    )
