"""Keeps a PostgreSQL database, its role and its grants for each PostgresDatabase, and a Secret to log in with."""

import logging
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from urllib.parse import quote

from api import Config, PostgresDatabase, Spec, Status
from pg8000.native import DatabaseError, InterfaceError
from server import Server, values
from statements import Catalog, set_password

import homeostat as hs
from homeostat.kinds import SECRET

DATABASES = hs.Metric("databases", "gauge", "Databases, by whether they are ready.", {"ready": ["true", "false"]})
# The role, its membership, the database, its comment and the grants each take a round.
MOST_ROUNDS = 8


def secret_name(pass_: hs.Pass) -> str:
    return f"{pass_.parent.name}-postgres"


@contextmanager
def catalog_for(spec: Spec, pass_: hs.Pass) -> Iterator[Catalog]:
    try:
        with Server.of(pass_).connect() as sql:
            # Where anyone may create functions in `public`, one of theirs could run as the administrator.
            sql.run("SET search_path = pg_catalog")
            yield Catalog(sql, spec, pass_.parent.namespace or "", pass_.parent.name)
    except DatabaseError as error:
        said = error.args[0]
        raise hs.Failure("Refused", f"PostgreSQL says: {said.get('M')} {said.get('D', '')}".strip()) from None
    except (InterfaceError, OSError) as error:
        raise hs.Failure("Unavailable", f"PostgreSQL cannot be reached: {error.__cause__ or error}") from None


def desire(database: PostgresDatabase, pass_: hs.Pass) -> Iterator[hs.Child]:
    if pass_.phase != hs.Phase.ACTIVE:
        return
    spec, server, stored = database.spec, Server.of(pass_), values(pass_.get(SECRET, secret_name(pass_)))
    is_current = stored.get("passwordVersion") == str(spec.password_version) and stored.get("password")
    password = stored["password"] if is_current else secrets.token_urlsafe(24)
    host, port = server.config.host, server.config.port
    user, name, at = quote(spec.role, safe=""), quote(spec.database, safe=""), f"[{host}]" if ":" in host else host
    data = {
        "host": host,
        "port": str(port),
        "database": spec.database,
        "username": spec.role,
        "password": password,
        "passwordVersion": str(spec.password_version),
        "uri": f"postgresql://{user}:{quote(password, safe='')}@{at}:{port}/{name}?sslmode=require",
        "ca.crt": server.admin.get("ca.crt", ""),
    }
    yield hs.Child(SECRET(secret_name(pass_), stringData=data), update="apply" if stored else "create-only")


def reconcile(database: PostgresDatabase, diff: hs.Diff, pass_: hs.Pass) -> hs.Plan:
    spec, plan = database.spec, diff.converge()
    if pass_.phase != hs.Phase.ACTIVE:
        drops = pass_.phase == hs.Phase.DELETING and spec.deletion_policy == "Delete"
        return plan.with_step(hs.Act(drop, spec)) if drops else plan
    # The password is in the Secret before it is on the server, so no crash can lose it.
    ready = diff.ready()
    if ready.status:
        with catalog_for(spec, pass_) as catalog:
            if catalog.repairs() or not has_password(spec, pass_):
                plan.with_step(hs.Act(repair, spec, repeat=True))
                ready = hs.Condition("Ready", False, "Repairing", "The server is being brought in step")
            elif unknown := catalog.unknown_roles():
                ready = hs.Condition("Ready", False, "UnknownRole", f"A grant waits for the role {unknown[0]!r}")
    plan.again_in = timedelta(seconds=pass_.config(Config).check_seconds)
    plan.with_metric(DATABASES, 1, ready="true" if ready.status else "false")
    return plan.with_status(Status(secret_name(pass_))).with_condition(ready)


def password_of(pass_: hs.Pass) -> str:
    return values(pass_.get(SECRET, secret_name(pass_)))["password"]


def has_password(spec: Spec, pass_: hs.Pass) -> bool:
    return Server.of(pass_).accepts(spec.role, password_of(pass_), spec.database)


def repair(spec: Spec, action: hs.Action) -> None:
    with catalog_for(spec, action) as catalog:
        for _ in range(MOST_ROUNDS):
            if not (statements := catalog.repairs()):
                break
            for statement in statements:
                logging.info(statement)
                catalog.sql.run(statement)
        else:
            raise hs.Failure("NoEffect", f"this has no effect: {statements[0]}")
        if not has_password(spec, action):
            logging.info("set the password of %s", spec.role)
            catalog.sql.run(set_password(spec.role, password_of(action)))


def drop(spec: Spec, action: hs.Action) -> None:
    with catalog_for(spec, action) as catalog:
        for statement in list(catalog.removals()):
            logging.info(statement)
            catalog.sql.run(statement)


def plugin(config: Config) -> hs.Plugin:
    namespace, _, name = config.secret.rpartition("/")
    server = [hs.Endpoint("tcp", [config.host], ports=[config.port])]
    columns = [hs.Column("Database", ".spec.database"), hs.Column.condition("Ready")]
    controller = hs.Controller("database", PostgresDatabase, desire, reconcile=reconcile, owns=[SECRET], finalize=True)
    return hs.Plugin(
        "postgres",
        "1.0.0",
        crds=[hs.Crd(PostgresDatabase, columns=columns)],
        controllers=[controller],
        reads=[hs.Reads(SECRET, namespaces=[namespace] if namespace else [], names=[name])],
        probes=server,
        calls=server,
        actions=[repair, drop],
        metrics=[DATABASES],
    )
