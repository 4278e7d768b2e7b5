"""Compares the server's catalog with a spec, and gives the statements that would bring it in step.

A comment on each role and database says which resource it is for. Only such a role and its database are changed.
"""

import base64
import hashlib
import hmac
import secrets
from collections.abc import Iterator
from dataclasses import dataclass

from api import Grant, Spec
from pg8000.native import Connection, literal

from homeostat import Failure

POWERS = {
    "rolsuper": "NOSUPERUSER",
    "rolcreatedb": "NOCREATEDB",
    "rolcreaterole": "NOCREATEROLE",
    "rolreplication": "NOREPLICATION",
    "rolbypassrls": "NOBYPASSRLS",
    "NOT rolcanlogin": "LOGIN",
}
ROLE = f"""
    SELECT shobj_description(oid, 'pg_authid'), pg_has_role(oid, 'USAGE'), {", ".join(POWERS)}
    FROM pg_roles WHERE rolname = :name"""
ROLE_COMMENTS = """
    SELECT rolname, coalesce(shobj_description(oid, 'pg_authid'), '')
    FROM pg_roles WHERE rolname = ANY(CAST(:names AS text[]))"""
DATABASE = (
    "SELECT shobj_description(oid, 'pg_database'), pg_get_userbyid(datdba) FROM pg_database WHERE datname = :name"
)
PRIVILEGES = """
    SELECT coalesce(rolname, 'public'), privilege_type
    FROM pg_database, aclexplode(coalesce(datacl, acldefault('d', datdba))) LEFT JOIN pg_roles r ON r.oid = grantee
    WHERE datname = :name"""
GRANTED_DATABASES = """
    SELECT DISTINCT datname FROM pg_database, aclexplode(datacl) JOIN pg_roles r ON r.oid = grantee
    WHERE rolname = :name AND datname != :own"""
# Whatever has a mark of a later format is another resource's.
MARK = "homeostat.dev/"
MARK_V1 = f"{MARK}v1 PostgresDatabase "
SCRAM_ROUNDS = 4096


def quoted(name: str) -> str:
    if "\0" in name or len(name.encode()) > 63:
        raise Failure.invalid(f"{name!r} cannot be a name in PostgreSQL, which takes 63 bytes and no NUL")
    return '"' + name.replace('"', '""') + '"'


@dataclass(frozen=True)
class Catalog:
    sql: Connection
    spec: Spec
    namespace: str
    name: str

    @property
    def mark(self) -> str:
        """With the resource's name and not its UID, so that a restored one finds its database again."""
        return f"{MARK_V1}{self.namespace}/{self.name}"

    def repairs(self) -> list[str]:
        """The next ones to run. Others may follow from those."""
        return [*self._of_role()] or [*self._of_database()] or [*self._of_grants()]

    def unknown_roles(self) -> list[str]:
        names = [grant.role for grant in self.spec.grants]
        comments = dict(self.sql.run(ROLE_COMMENTS, names=names)) if names else {}
        return [grant.role for grant in self.spec.grants if not self._is_known(grant, comments.get(grant.role))]

    def _is_known(self, grant: Grant, comment: str | None) -> bool:
        """Anyone may make a resource with a role of that name, so it must be in the namespace that the grant means."""
        if comment is None:
            return grant.role == "public"
        return comment.startswith(f"{MARK_V1}{grant.namespace or self.namespace}/") or not comment.startswith(MARK)

    def removals(self) -> Iterator[str]:
        roles, databases = self.sql.run(ROLE, name=self.spec.role), self.sql.run(DATABASE, name=self.spec.database)
        has_role = any(comment == self.mark for comment, *_ in roles)
        for comment, owner in databases:
            if comment == self.mark or (has_role and self._is_ours_unmarked(comment, owner)):
                yield f"DROP DATABASE {quoted(self.spec.database)} WITH (FORCE)"
        if has_role:
            # In one transaction, or another resource could grant them again.
            role = quoted(self.spec.role)
            others = self.sql.run(GRANTED_DATABASES, name=self.spec.role, own=self.spec.database)
            revokes = [f"REVOKE ALL ON DATABASE {quoted(name)} FROM {role} CASCADE" for (name,) in others]
            yield "; ".join([*revokes, f"DROP ROLE {role}"])

    def _is_ours_unmarked(self, comment: str | None, owner: str) -> bool:
        """A database cannot be made in the same transaction as its comment, and its owner may write another."""
        return owner == self.spec.role and not (comment or "").startswith(MARK)

    def _taken(self, field: str) -> Failure:
        """Without the name, which is a value of the Secret and would be hidden."""
        advice = f"To hand it over, use COMMENT ON {field.upper()} to give it the comment {literal(self.mark)}"
        return Failure("Taken", f"spec.{field} names one that exists and is not this resource's. {advice}")

    def _of_role(self) -> Iterator[str]:
        role, found = quoted(self.spec.role), self.sql.run(ROLE, name=self.spec.role)
        if not found:
            yield f"CREATE ROLE {role} LOGIN; COMMENT ON ROLE {role} IS {literal(self.mark)}"
            return
        comment, is_member, *powers = found[0]
        if comment != self.mark:
            raise self._taken("role")
        # An administrator who is no superuser needs this to give the role a database.
        if not is_member:
            yield f"GRANT {role} TO CURRENT_USER"
        yield from (f"ALTER ROLE {role} {fix}" for fix, has in zip(POWERS.values(), powers, strict=True) if has)

    def _of_database(self) -> Iterator[str]:
        database, found = quoted(self.spec.database), self.sql.run(DATABASE, name=self.spec.database)
        if not found:
            yield f"CREATE DATABASE {database} OWNER {quoted(self.spec.role)}"
        elif self._is_ours_unmarked(*found[0]):
            if found[0][0] is None:
                yield f"COMMENT ON DATABASE {database} IS {literal(self.mark)}"
        elif found[0][0] != self.mark:
            raise self._taken("database")
        elif found[0][1] != self.spec.role:
            yield f"ALTER DATABASE {database} OWNER TO {quoted(self.spec.role)}"

    def _of_grants(self) -> Iterator[str]:
        database, unknown = quoted(self.spec.database), self.unknown_roles()
        wanted = {(self.spec.role, privilege) for privilege in ("CONNECT", "CREATE", "TEMPORARY")}
        wanted |= {(it.role, right) for it in self.spec.grants if it.role not in unknown for right in it.privileges}
        held = {(role, privilege) for role, privilege in self.sql.run(PRIVILEGES, name=self.spec.database)}
        for role, privilege in sorted(wanted - held):
            yield f"GRANT {privilege} ON DATABASE {database} TO {quoted(role)}"
        for role, privilege in sorted(held - wanted):
            yield f"REVOKE {privilege} ON DATABASE {database} FROM {quoted(role)} CASCADE"


def set_password(role: str, password: str) -> str:
    """With the password's SCRAM verifier, since a server may log what it is sent."""
    salt = secrets.token_bytes(16)
    salted = hashlib.pbkdf2_hmac("sha256", password.encode(), salt, SCRAM_ROUNDS)
    client, server = (hmac.digest(salted, name, "sha256") for name in (b"Client Key", b"Server Key"))
    parts = [base64.b64encode(part).decode() for part in (salt, hashlib.sha256(client).digest(), server)]
    return f"ALTER ROLE {quoted(role)} PASSWORD 'SCRAM-SHA-256${SCRAM_ROUNDS}:{parts[0]}${parts[1]}:{parts[2]}'"
