"""Connections to the server, with the stock driver."""

import base64
import ssl
from dataclasses import dataclass

from api import Config
from pg8000.native import Connection, DatabaseError

from homeostat import Failure, Json, Pass
from homeostat.kinds import SECRET

INVALID_PASSWORD = "28P01"


def values(secret: Json | None) -> dict[str, str]:
    return {key: base64.b64decode(value).decode() for key, value in ((secret or {}).get("data") or {}).items()}


@dataclass(frozen=True)
class Server:
    config: Config
    admin: dict[str, str]

    @staticmethod
    def of(pass_: Pass) -> "Server":
        config = pass_.config(Config)
        namespace, _, name = config.secret.rpartition("/")
        admin = values(pass_.get(SECRET, name, namespace=namespace or None))
        if not {"username", "password"} <= admin.keys():
            raise Failure("NoLogin", f"the Secret {config.secret} needs a username and a password", retry="on-change")
        # Without the newline that a file or `echo` leaves.
        return Server(config, {key: value.rstrip("\r\n") for key, value in admin.items()})

    def connect(self) -> Connection:
        """As the administrator."""
        return self._connect(self.admin["username"], self.admin["password"], self.config.database)

    def accepts(self, role: str, password: str, database: str) -> bool:
        """Only a superuser can read a password's hash, so this logs in."""
        try:
            self._connect(role, password, database).close()
        except DatabaseError as error:
            if error.args[0].get("C") != INVALID_PASSWORD:
                raise
            return False
        return True

    def _connect(self, user: str, password: str, database: str) -> Connection:
        tls = ssl.create_default_context(cadata=self.admin.get("ca.crt"))
        host, port = self.config.host, self.config.port
        return Connection(user, host, database, port, password, ssl_context=tls, application_name="homeostat")
