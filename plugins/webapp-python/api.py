"""The WebApp resource. Its CRD comes from these classes."""

from dataclasses import dataclass, field
from typing import Annotated

from homeostat import Column, Crd, Custom, Schema

Int32 = Annotated[int, Schema(format="int32")]
NEVER_NULL = Schema(nullable=False)


@dataclass
class Claim:
    name: str
    request: Annotated[str | None, NEVER_NULL] = None


@dataclass
class Resources:
    claims: Annotated[list[Claim] | None, NEVER_NULL] = None
    limits: Annotated[dict[str, int | str] | None, NEVER_NULL] = None
    requests: Annotated[dict[str, int | str] | None, NEVER_NULL] = None


@dataclass
class WebAppSpec:
    """A web application: one container, run by a Deployment and reached through a Service."""

    image: Annotated[str, Schema("The container image to run.", min_length=1)]
    replicas: Annotated[Int32, Schema("How many Pods to run.", minimum=0)] = 1
    port: Annotated[
        Int32, Schema("The port that the container listens on, and the Service's port.", minimum=1, maximum=65535)
    ] = 80
    env: Annotated[dict[str, str], Schema("The container's environment variables.")] = field(default_factory=dict)
    resources: Annotated[Resources | None, Schema("The container's requests and limits.")] = None


@dataclass
class WebAppStatus:
    ready_replicas: Annotated[int, Schema("How many Pods are ready.")]


class WebApp(Custom[WebAppSpec, WebAppStatus], api_version="examples.homeostat.dev/v1"):
    pass


CRD = Crd(
    WebApp,
    columns=[
        Column.condition("Ready"),
        Column("Replicas", ".spec.replicas", "integer"),
        Column("Available", ".status.readyReplicas", "integer"),
        Column("Image", ".spec.image"),
    ],
)
