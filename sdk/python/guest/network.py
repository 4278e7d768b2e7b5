"""The host as a socket's other side: a conversation for TCP, or one request at a time for HTTP."""

import base64
import errno
import http
import io
import ipaddress
import itertools
import re
from dataclasses import dataclass, replace
from datetime import timedelta

from homeostat import ExtensionRequest, HostError, Http, Reply, Request, Tls
from homeostat._pass import Host

host: Host | None = None
"""None while the component is built."""

_REQUEST_LINE = re.compile(rb"([A-Z-]+) (/\S*) HTTP/1\.[01]\r\n")
# The host frames messages itself.
_FRAMING = ("connection", "content-length", "expect", "host", "keep-alive", "transfer-encoding")
# Those that the host refuses, and `accept-encoding`, since the host cannot hide a key that it has seen only compressed.
_UNSENT = (
    "accept-encoding",
    "connection",
    "content-length",
    "host",
    "transfer-encoding",
    "upgrade",
    "x-forwarded-host",
    "x-http-method",
    "x-http-method-override",
    "x-method-override",
    "x-original-url",
    "x-rewrite-url",
)
# Listed as expected, so that the client and not the host follows them.
_REDIRECTS = (301, 302, 303, 307, 308)
_ERRORS = {"Denied": errno.EACCES, "Timeout": errno.ETIMEDOUT, "Invalid": errno.EINVAL}
_ids = itertools.count(1)


def _send(request: Request, seconds: float | None) -> Reply:
    if host is None:
        raise OSError(errno.ENETDOWN, "There is no network while modules are imported; send this from a pass")
    try:
        return host.probe(replace(request, timeout=timedelta(seconds=30 if seconds is None else seconds)))
    except HostError as error:
        # The number chooses the subclass. Clients take a reset connection for a reply that is on its way.
        raise OSError(_ERRORS.get(error.reason, errno.ECONNABORTED), error.message) from error


@dataclass(frozen=True)
class Address:
    name: str
    port: int

    def tls(self, ca_data: str | None, server_name: str | None) -> Tls:
        """The host verifies a name as it is, and takes another only for an address."""
        try:
            ipaddress.ip_address(self.name)
        except ValueError:
            server_name = None
        return Tls(ca_data=ca_data, server_name=None if server_name == self.name else server_name)


class Stream:
    def __init__(self, address: Address, seconds: float | None) -> None:
        self._names = {"id": next(_ids), "host": address.name, "port": address.port}
        self._do("connect", seconds)

    def start_tls(self, tls: Tls, seconds: float | None) -> bytes:
        """Gives the server's certificate."""
        return self._do("startTls", seconds, tls=tls)

    def send(self, data: bytes, seconds: float | None) -> None:
        self._do("send", seconds, {"base64": base64.b64encode(data).decode()})

    def receive(self, seconds: float | None) -> bytes:
        return self._do("receive", seconds)

    def close(self) -> None:
        self._do("close", None)

    def _do(self, op: str, seconds: float | None, data: object = None, tls: Tls | None = None) -> bytes:
        return _send(ExtensionRequest("stream", self._names | {"op": op, "data": data}, tls=tls), seconds).body


class HttpExchange:
    """Takes the bytes of a client's request, and gives those of the response."""

    def __init__(self, address: Address, refusal: OSError) -> None:
        self._address = address
        self._refusal = refusal
        self._sent = bytearray()
        self._tls: Tls | None = None
        self._is_used = False

    def start_tls(self, tls: Tls, seconds: float | None) -> None:
        self._tls = tls

    def send(self, data: bytes, seconds: float | None) -> None:
        self._sent += data
        self._is_used = True
        if not _REQUEST_LINE.match(self._sent):
            raise self._refusal

    def has_request(self) -> bool:
        return self._parse() is not None

    def receive(self, seconds: float | None) -> bytes:
        if not self._is_used:
            raise self._refusal
        request = self._parse()
        self._sent.clear()
        return _response(request, _send(request, seconds)) if request else b""

    def close(self) -> None:
        """Whoever only wanted to know that the port is open must not be told so."""
        if not self._is_used:
            raise self._refusal

    def _parse(self) -> Http | None:
        """None until all of it has been sent."""
        head, has_ended, rest = bytes(self._sent).partition(b"\r\n\r\n")
        first = _REQUEST_LINE.match(self._sent)
        if not (first and has_ended):
            return None
        lines = (line.partition(":") for line in _text(head).split("\r\n")[1:])
        headers = [(name, value.strip()) for name, _, value in lines]
        framing = {name.lower(): value for name, value in headers}
        body = _unchunked(rest) if "chunked" in framing.get("transfer-encoding", "") else rest
        if body is None or len(body) < int(framing.get("content-length", 0)):
            return None
        name = f"[{self._address.name}]" if ":" in self._address.name else self._address.name
        url = f"{'https' if self._tls else 'http'}://{name}:{self._address.port}{first[2].decode()}"
        headers = [header for header in headers if header[0].lower().replace("_", "-") not in _FRAMING + _UNSENT]
        return Http(first[1].decode(), url, headers=headers, body=body, expect=_REDIRECTS, tls=self._tls)


def _text(head: bytes) -> str:
    """botocore writes headers in UTF-8, and `http.client` in Latin-1."""
    try:
        return head.decode()
    except UnicodeDecodeError:
        return head.decode("latin-1")


def _unchunked(chunks: bytes) -> bytes | None:
    source, body = io.BytesIO(chunks), bytearray()
    while line := source.readline():
        if not (size := int(line.partition(b";")[0], 16)):
            return bytes(body)
        body += source.read(size + 2)[:size]
    return None


def _response(request: Http, reply: Reply) -> bytes:
    length = reply.header("content-length") if request.method == "HEAD" else len(reply.body)
    headers = [header for header in reply.headers if header[0] not in _FRAMING]
    headers += [("content-length", str(length or 0)), ("connection", "close")]
    phrase = http.HTTPStatus(reply.code).phrase if reply.code in set(http.HTTPStatus) else ""
    lines = [f"HTTP/1.1 {reply.code} {phrase}", *(f"{name}: {value}" for name, value in headers)]
    return "\r\n".join(lines).encode() + b"\r\n\r\n" + reply.body
