"""Probes and calls: requests to things outside the Kubernetes API."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from datetime import timedelta
from typing import Any

from ._failure import HostError
from ._json import Json, OwnForm, dumps, present
from ._kind import ObjectRef


@dataclass(frozen=True, kw_only=True)
class Tls:
    """Keys from Secrets that the plugin never sees. A Secret is `NAME` beside the parent, or `NAMESPACE/NAME`."""

    ca: str | None = None
    """Trusts this Secret's `ca.crt` in place of the system's authorities."""
    ca_data: str | None = None
    """The same, as PEM text."""
    identity: str | None = None
    """Shows this Secret's `tls.crt` and `tls.key` to the server."""
    server_name: str | None = None
    """The name that the certificate must bear, where the request gives an address."""


@dataclass(frozen=True)
class Credentials(OwnForm):
    """What the host adds to a request, and the plugin never sees. `key` names another key of the Secret.

    On an `Endpoint`, they are for each request there. The last three are logins, which the grant must name too.
    """

    _source: "str | ServiceAccount"
    _use: str | Json
    _key: str | None = None

    def _json(self) -> Json:
        source = self._source
        if isinstance(source, ServiceAccount):
            return {"serviceAccount": source.name, "audience": source.audience, "as": self._use}
        return present({"secret": source, "as": self._use, "key": self._key})

    @staticmethod
    def bearer(secret: str, *, key: str | None = None) -> "Credentials":
        """The Secret's `token`, as a bearer token."""
        return Credentials(secret, "bearer", key)

    @staticmethod
    def basic(secret: str, *, key: str | None = None) -> "Credentials":
        """The Secret's `username` and `password`, as basic authentication."""
        return Credentials(secret, "basic", key)

    @staticmethod
    def header(secret: str, header: str, *, key: str | None = None) -> "Credentials":
        """The Secret's `token`, as the value of this header."""
        return Credentials(secret, {"header": header}, key)

    @staticmethod
    def replacing(secret: str, text: str, *, key: str | None = None) -> "Credentials":
        """The Secret's `password`, in place of this text in what a TCP request sends."""
        return Credentials(secret, {"replace": text}, key)

    @staticmethod
    def token_of(account: "ServiceAccount") -> "Credentials":
        """The account's token, as a bearer token."""
        return Credentials(account, "bearer")

    @staticmethod
    def oauth2(
        source: "str | ServiceAccount",
        token_url: str,
        *,
        scopes: Sequence[str] | None = None,
        parameters: Mapping[str, str] | None = None,
        in_body: bool | None = None,
        client_id: str | None = None,
        ca: str | None = None,
    ) -> "Credentials":
        """The token that the server gives for a Secret's `client_id` and `client_secret`, or for an account's token."""
        server = {"tokenUrl": token_url, "scopes": scopes, "parameters": parameters, "inBody": in_body}
        return Credentials(source, {"oauth2": present(server | {"clientId": client_id, "ca": ca})})

    @staticmethod
    def aws(
        source: "str | ServiceAccount",
        *,
        region: str | None = None,
        service: str | None = None,
        role_arn: str | None = None,
        sts_url: str | None = None,
    ) -> "Credentials":
        """A signature by a Secret's `AWS_ACCESS_KEY_ID` and `AWS_SECRET_ACCESS_KEY`, or by an account's role."""
        signer = {"region": region, "service": service, "roleArn": role_arn, "stsUrl": sts_url}
        return Credentials(source, {"aws": present(signer)})


@dataclass(frozen=True)
class ServiceAccount:
    """Whose token a login shows in place of a Secret."""

    name: str
    """`NAMESPACE/NAME`."""
    audience: str


@dataclass(frozen=True, kw_only=True)
class Request:
    """What `Http`, `Tcp` and `Exec` share. Each is for `Pass.probe` or a `Call`. Text is sent as UTF-8."""

    timeout: timedelta | None = None
    expect: Sequence[int] | None = None
    """The codes with which a call counts as a success."""
    tls: Tls | None = None
    credentials: Credentials | None = None


@dataclass(frozen=True)
class Http(Request):
    """An HTTP or HTTPS request."""

    method: str
    url: str
    _: KW_ONLY
    headers: Mapping[str, str] | Sequence[tuple[str, str]] = ()
    body: bytes | str = b""
    json: object = None
    """Sent in place of `body`, with its `Content-Type`."""


@dataclass(frozen=True)
class Tcp(Request):
    """Connects, sends, and reads until the other side closes the connection."""

    host: str
    port: int
    send: bytes | str = b""
    _: KW_ONLY
    until: bytes | str | int | timedelta | None = None
    """Ends the reply earlier: at this text, after this many bytes, or after a silence this long."""


@dataclass(frozen=True)
class Exec(Request):
    """Runs a program in a Pod, in its default container unless one is named. No shell takes part."""

    pod: ObjectRef
    command: Sequence[str]
    _: KW_ONLY
    container: str | None = None
    stdin: bytes | str = b""


@dataclass(frozen=True)
class ExtensionRequest(Request):
    """A kind of request that is newer than this SDK."""

    name: str
    arguments: object


@dataclass(frozen=True)
class Reply:
    """The answer to a probe or a call."""

    code: int
    """The HTTP status or the exit code; 0 for TCP."""
    body: bytes = b""
    _: KW_ONLY
    headers: Sequence[tuple[str, str]] = ()
    error_output: bytes = b""

    @property
    def text(self) -> str:
        """The body, with U+FFFD for what is not UTF-8."""
        return self.body.decode(errors="replace")

    def header(self, name: str) -> str | None:
        """The first header of this name, in any case."""
        return next((value for key, value in self.headers if key.lower() == name.lower()), None)

    def json(self) -> Any:
        """The body, decoded."""
        try:
            return json.loads(self.text)
        except ValueError as error:
            raise HostError("Undecodable", f"the reply with code {self.code} is not JSON: {error}") from None


@dataclass(frozen=True)
class Outcome:
    """What became of a step with a `label` in the parent's previous plan, or a result that is still stored."""

    label: str
    reply: Reply | None
    """Set for a call that was answered, whatever its code."""
    error: HostError | None


def millis(duration: timedelta) -> int:
    """Rounded up, so that a wait is never too short."""
    return max(0, -(-duration // timedelta(milliseconds=1)))


def message_of(request: Http) -> tuple[list[tuple[str, str]], bytes | str]:
    """The headers and the body."""
    headers = list(request.headers.items() if isinstance(request.headers, Mapping) else request.headers)
    if request.json is None:
        return headers, request.body
    if all(name.lower() != "content-type" for name, _ in headers):
        headers.append(("content-type", "application/json"))
    return headers, dumps(request.json)


def request_options(request: Request) -> Json:
    until = request.until if isinstance(request, Tcp) else None
    options: Json = {"expect": request.expect, "tls": request.tls, "credentials": request.credentials}
    if request.timeout is not None:
        options["timeoutMs"] = _short_millis(request.timeout)
    if isinstance(until, timedelta):
        options["until"] = {"idleMs": _short_millis(until)}
    elif isinstance(until, bytes):
        options["until"] = {"text": until.decode()}
    elif until is not None:
        options["until"] = {"text" if isinstance(until, str) else "bytes": until}
    return present(options)


def _short_millis(duration: timedelta) -> int:
    """The host takes 1 to 2^32 - 1."""
    return min(max(millis(duration), 1), 2**32 - 1)
