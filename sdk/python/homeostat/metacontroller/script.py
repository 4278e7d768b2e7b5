"""Runs a script that serves hooks with `http.server`, as it is and with no socket."""

import builtins
import contextlib
import http.client
import http.server
import io
import json
import os
import socketserver
import ssl
import sys
from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any, NoReturn

from .._failure import Failure
from .._json import Json
from ._hooks import Hook

__all__ = ["Script"]

_BYTES_SHOWN = 500


class Script:
    """Runs the file as `__main__`, up to its call of `serve_forever`. It can import the modules beside it.

    `args` and `env` are its command line and environment. `files` has the contents that `open` gives for some paths.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        args: Sequence[str] = (),
        env: Mapping[str, str] | None = None,
        files: Mapping[str, bytes] | None = None,
    ) -> None:
        self._path, self._args, self._env, self._files = Path(path), args, env or {}, files or {}
        code = compile(self._path.read_bytes(), str(self._path), "exec", dont_inherit=True)
        sys.path.insert(0, str(self._path.parent))
        with self._surroundings(), _without_listening() as servers, contextlib.suppress(_Serving):
            exec(code, {"__name__": "__main__", "__file__": str(self._path)})
        if not servers:
            raise ValueError(f"{self._path.name} ended without calling serve_forever() on a server of http.server")
        self._server = servers[0]

    def hook(self, path: str, *, headers: Mapping[str, str] | None = None) -> Hook:
        """The hook that the script serves at this URL path. Any status but 200 fails the pass."""

        def call(request: Json) -> Json:
            # Metacontroller sorts keys too, and a hook may hash what it gets.
            body = json.dumps(request, sort_keys=True).encode()
            fields = {"Host": "localhost", "Content-Type": "application/json", "Content-Length": len(body)}
            lines = (f"{name}: {value}\r\n" for name, value in {**fields, **(headers or {})}.items())
            connection: Any = _Connection(f"POST {path} HTTP/1.1\r\n{''.join(lines)}\r\n".encode() + body)
            with self._surroundings():
                self._server.finish_request(connection, ("127.0.0.1", 0))
            return _response(connection.getvalue(), f"{self._path.name} at {path}")

        return call

    @contextlib.contextmanager
    def _surroundings(self) -> Iterator[None]:
        usual_open = io.open

        def open_(file: Any, mode: str = "r", *arguments: Any, **options: Any) -> Any:
            contents = self._files.get(str(file))
            if contents is None or set(mode) - set("rbt"):
                return usual_open(file, mode, *arguments, **options)
            return io.BytesIO(contents) if "b" in mode else io.StringIO(contents.decode(), newline=None)

        with _replaced(
            (sys, "argv", [str(self._path), *self._args]),
            (os, "environ", {**os.environ, **self._env}),
            (io, "open", open_),
            (builtins, "open", open_),
            (http.server.BaseHTTPRequestHandler, "log_request", _nothing),
        ):
            yield


class _Serving(BaseException):
    """Ends the script where it would wait for requests."""


class _Connection(io.BytesIO):
    """A socket that gives what was `received`, and holds what is sent."""

    def __init__(self, received: bytes) -> None:
        super().__init__()
        self._received = received

    def makefile(self, mode: str, *_: object) -> io.BytesIO:
        return io.BytesIO(self._received) if "r" in mode else self

    def sendall(self, data: bytes) -> None:
        self.write(data)

    def _ignore(self, *_: object) -> None:
        pass

    close = settimeout = setsockopt = _ignore


def _response(sent: bytes, hook: str) -> Json:
    connection: Any = _Connection(sent)
    answer = http.client.HTTPResponse(connection, method="POST")
    try:
        answer.begin()
        body = answer.read()
    except http.client.HTTPException as error:
        raise Failure("SyncError", f"{hook} sent no whole HTTP response ({type(error).__name__})") from None
    if answer.status != 200:
        failure = Failure(
            "SyncError", f"{hook} answered {answer.status}: {body[:_BYTES_SHOWN].decode(errors='replace')}"
        )
        seconds = answer.getheader("Retry-After", "")
        if answer.status == 429 and seconds.isdecimal() and int(seconds) > 0:
            failure.retry = timedelta(seconds=int(seconds))
        raise failure
    try:
        response: Json = json.loads(body)
    except ValueError:
        raise Failure("SyncError", f"{hook} answered 200 with a body that is not JSON") from None
    return response


@contextlib.contextmanager
def _without_listening() -> Iterator[list[socketserver.BaseServer]]:
    """Servers take no port and need no certificate. It gives those that begin to serve."""
    servers: list[socketserver.BaseServer] = []
    load_authorities = ssl.SSLContext.load_verify_locations

    def serve_forever(server: socketserver.TCPServer, *_: object, **__: object) -> NoReturn:
        servers.append(server)
        server.socket.close()
        raise _Serving

    def load_authorities_if_present(*arguments: Any, **options: Any) -> None:
        with contextlib.suppress(FileNotFoundError):
            load_authorities(*arguments, **options)

    with _replaced(
        (http.server.HTTPServer, "server_bind", _nothing),
        (socketserver.TCPServer, "server_bind", _nothing),
        (socketserver.TCPServer, "server_activate", _nothing),
        (socketserver.BaseServer, "serve_forever", serve_forever),
        # It would wait for a loop that never began.
        (socketserver.BaseServer, "shutdown", _nothing),
        (ssl.SSLContext, "load_cert_chain", _nothing),
        (ssl.SSLContext, "load_verify_locations", load_authorities_if_present),
        (ssl.SSLContext, "wrap_socket", lambda _context, sock, *_, **__: sock),
    ):
        yield servers


@contextlib.contextmanager
def _replaced(*attributes: tuple[object, str, object]) -> Iterator[None]:
    """As `unittest.mock.patch.object`, which a component does not have."""
    with contextlib.ExitStack() as stack:
        for holder, name, value in attributes:
            stack.callback(setattr, holder, name, getattr(holder, name))
            setattr(holder, name, value)
        yield


def _nothing(*_: object, **__: object) -> None:
    pass
