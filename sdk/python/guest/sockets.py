"""The modules `socket` and `select`, with the host in place of a network. All ordinary clients are built on these.

A socket is a conversation where the manifest allows TCP to its address. Otherwise it can only speak HTTP.
"""

import contextlib
import errno
import select
import socket
import sys
import weakref
from collections.abc import Iterable
from typing import Any, Self

from homeostat import Tls

from .network import Address, HttpExchange, Stream

_numbered: "weakref.WeakValueDictionary[int, Socket]" = weakref.WeakValueDictionary()


class Socket:
    makefile = socket.socket.makefile

    def __init__(self, family: int = socket.AF_INET, type: int = socket.SOCK_STREAM, proto: int = 0) -> None:
        if type != socket.SOCK_STREAM:
            raise OSError(errno.EPROTONOSUPPORT, "A plugin can use only TCP")
        self.family, self.type, self.proto = family, type, proto
        self.timeout = socket.getdefaulttimeout()
        self._address: Address | None = None
        self._peer: Stream | HttpExchange | None = None
        self._received = bytearray()
        # As in the real class, it stays open until the files from `makefile` are closed too.
        self._io_refs = 0
        self._closed = False

    def connect(self, address: tuple[Any, ...]) -> None:
        self._address = Address(str(address[0]), int(address[1]))
        try:
            self._peer = Stream(self._address, self.timeout)
        except PermissionError as refusal:
            self._peer = HttpExchange(self._address, refusal)

    def connect_ex(self, address: tuple[Any, ...]) -> int:
        try:
            self.connect(address)
        except OSError as error:
            return error.errno or errno.EIO
        return 0 if isinstance(self._peer, Stream) else errno.EACCES

    def start_tls(self, ca_data: str | None, server_name: str | None) -> bytes | None:
        """Gives the server's certificate, where the handshake is made now."""
        if self._received:
            # Whoever slipped it in would be believed to have sent it through TLS.
            raise OSError(errno.EPROTO, "The server has sent more than was read before TLS began")
        tls: Tls = Address(*self.getpeername()).tls(ca_data, server_name)
        return self._connected().start_tls(tls, self.timeout)

    def send(self, data: Any, flags: int = 0) -> int:
        self._connected().send(sent := bytes(data), self.timeout)
        return len(sent)

    def sendall(self, data: Any, flags: int = 0) -> None:
        self.send(data)

    def recv(self, size: int, flags: int = 0) -> bytes:
        if self.timeout == 0 and not self.is_readable(0):
            raise BlockingIOError(errno.EAGAIN, "Nothing has been received")
        if not self._received:
            self._received += self._connected().receive(self.timeout or None)
        taken = bytes(self._received[:size])
        if not flags & getattr(socket, "MSG_PEEK", 0):
            del self._received[:size]
        return taken

    def recv_into(self, buffer: Any, size: int = 0, flags: int = 0) -> int:
        view = memoryview(buffer).cast("B")
        taken = self.recv(size or len(view), flags)
        view[: len(taken)] = taken
        return len(taken)

    def is_readable(self, seconds: float | None) -> bool:
        peer = self._connected()
        if self._received or isinstance(peer, HttpExchange):
            return bool(self._received) or (isinstance(peer, HttpExchange) and peer.has_request())
        with contextlib.suppress(TimeoutError):
            self._received += peer.receive(seconds)
            return True
        return False

    def _connected(self) -> Stream | HttpExchange:
        if self._peer is None:
            raise OSError(errno.ENOTCONN, "The socket is not connected")
        return self._peer

    def close(self) -> None:
        self._closed = True
        if self._peer and not self._io_refs:
            peer, self._peer = self._peer, None
            # The host closes it anyway, and an error that is on its way says more than another would.
            if isinstance(peer, Stream) or sys.exception() is None:
                peer.close()

    def _decref_socketios(self) -> None:
        self._io_refs -= 1
        if self._closed:
            self.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def settimeout(self, seconds: float | None) -> None:
        self.timeout = seconds

    def gettimeout(self) -> float | None:
        return self.timeout

    def setblocking(self, blocks: bool) -> None:
        self.timeout = None if blocks else 0

    def getpeername(self) -> tuple[str, int]:
        if self._address is None:
            raise OSError(errno.ENOTCONN, "The socket is not connected")
        return self._address.name, self._address.port

    def getsockname(self) -> tuple[str, int]:
        return "0.0.0.0", 0

    def fileno(self) -> int:
        """Only `select` takes it."""
        _numbered[id(self)] = self
        return id(self) if self._peer else -1

    def setsockopt(self, *_: object) -> None:
        """The host chooses a connection's options."""

    def getsockopt(self, *_: object) -> int:
        return 0

    def shutdown(self, how: int) -> None:
        """The host closes a connection only as a whole."""

    def bind(self, address: object) -> None:
        raise OSError(errno.EOPNOTSUPP, "A plugin cannot choose its own address, or listen")


def _getaddrinfo(host: str | bytes, port: int | str, *_: object, **__: object) -> list[tuple[Any, ...]]:
    """The name stays a name: the host resolves it, and checks each address."""
    name = host.decode() if isinstance(host, bytes) else host
    return [(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP, "", (name, int(port)))]


def _select(
    readers: Iterable[Socket | int], writers: Iterable[Socket | int], _: object, seconds: float | None = None
) -> tuple[list[Socket | int], list[Socket | int], list[Socket | int]]:
    writers = list(writers)
    wait = 0 if writers else seconds
    return [one for one in readers if (_numbered[one] if isinstance(one, int) else one).is_readable(wait)], writers, []


def install() -> None:
    vars(socket).update(socket=Socket, getaddrinfo=_getaddrinfo, gethostbyname=str, gethostname=lambda: "plugin")
    # Clients name these options whether or not the system has them.
    for option in ("TCP_NODELAY", "SO_KEEPALIVE", "SO_REUSEADDR"):
        vars(socket).setdefault(option, 0)
    vars(select).update(select=_select)
    vars(select).pop("poll", None)
