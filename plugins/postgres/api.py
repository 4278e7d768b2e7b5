"""The PostgresDatabase resource, and the administrator's config."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from homeostat import Custom, Schema

Privilege = Literal["CONNECT", "CREATE", "TEMPORARY"]
# A new name would be another database, and would leave this one behind.
FIXED = {"x-kubernetes-validations": [{"rule": "self == oldSelf", "message": "cannot be changed"}]}


@dataclass
class Grant:
    """What another role may do with the database."""

    role: Annotated[str, Schema("A role that exists, or `public` for all.", min_length=1, max_length=63)]
    privileges: list[Privilege] = field(default_factory=lambda: ["CONNECT"])
    namespace: Annotated[str | None, Schema("For the role of a PostgresDatabase in another namespace.")] = None


@dataclass
class Spec:
    """A database on the administrator's server, with a role that owns it."""

    database: Annotated[str, Schema("Its name.", min_length=1, max_length=63, extra=FIXED)]
    role: Annotated[str, Schema("The name of the role that owns it.", min_length=1, max_length=63, extra=FIXED)]
    grants: Annotated[list[Grant], Schema("Any other privilege on the database is revoked.")] = field(
        default_factory=list
    )
    password_version: Annotated[int, Schema("Change it to rotate the password.")] = 1
    deletion_policy: Annotated[
        Literal["Retain", "Delete"], Schema("Whether the database and its role are dropped with this resource.")
    ] = "Retain"


@dataclass
class Status:
    secret: Annotated[str | None, Schema("The Secret with all that a client needs.")] = None


class PostgresDatabase(Custom[Spec, Status], api_version="postgres.homeostat.dev/v1"):
    pass


@dataclass
class Config:
    host: str
    secret: str
    """`NAMESPACE/NAME`, or `NAME` beside each parent. It has `username`, `password`, and perhaps `ca.crt`."""
    port: int = 5432
    database: str = "postgres"
    """The one that the plugin connects to."""
    check_seconds: int = 60
