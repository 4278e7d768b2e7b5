"""Scripts that serve hooks with `http.server`, run as they are."""

import builtins
import os
import socketserver
from datetime import timedelta
from pathlib import Path
from typing import Any

import pytest

import homeostat as hs
from homeostat.metacontroller.script import Script

SERVE = "HTTPServer(('', 80), Hooks).serve_forever()"


def script(folder: Path, post: str, serve: str = SERVE, **options: Any) -> Script:
    (folder / "sync.py").write_text(f"""
import json, os, pathlib, socketserver, ssl, sys
from http.server import BaseHTTPRequestHandler, HTTPServer, ThreadingHTTPServer

class Hooks(BaseHTTPRequestHandler):
    def answer(self, body, status=200, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        {post}

{serve}
""")
    return Script(folder / "sync.py", **options)


@pytest.mark.parametrize(
    "serve",
    [
        SERVE,
        f"if __name__ == '__main__': {SERVE}; sys.exit(1)",
        "with ThreadingHTTPServer(('', 80), Hooks) as server: server.serve_forever(poll_interval=1)",
        "server = socketserver.TCPServer(('', 80), Hooks)\ntry: server.serve_forever()\nexcept: server.shutdown()",
        f"Hooks.protocol_version, Hooks.wbufsize, Hooks.timeout = 'HTTP/1.1', -1, 5; {SERVE}",
        """
context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain("/absent/tls.crt", "/absent/tls.key")
context.load_verify_locations("/absent/ca.crt")
server = HTTPServer(("", 443), Hooks)
server.socket = context.wrap_socket(server.socket, server_side=True)
server.serve_forever()""",
    ],
)
def test_a_script_gets_the_path_the_headers_and_the_request_however_it_starts_its_server(tmp_path, serve, capsys):
    post = "self.answer({'got': [self.path, self.headers['Authorization'], *request.items()]})"
    hook = script(tmp_path, post, serve).hook("/sync?a=b", headers={"Authorization": "Bearer x"})
    for _ in range(2):
        assert hook({"z": "é", "a": 2**60}) == {"got": ["/sync?a=b", "Bearer x", ["a", 2**60], ["z", "é"]]}
    assert capsys.readouterr().err == ""


def test_a_script_has_its_own_arguments_environment_files_and_modules_and_leaves_nothing_replaced(tmp_path):
    before = (builtins.open, os.environ, socketserver.TCPServer.server_bind)
    (tmp_path / "beside_the_script.py").write_text("WORD = 'beside'")
    reads = "sys.argv[1], os.getenv('WORD'), pathlib.Path('/hooks/word').read_text(), beside_the_script.WORD"
    post = f"import beside_the_script; self.answer({{'got': [{reads}]}})"
    options = {"args": ["argument"], "env": {"WORD": "variable"}, "files": {"/hooks/word": b"file"}}
    assert script(tmp_path, post, **options).hook("/")({}) == {"got": ["argument", "variable", "file", "beside"]}
    assert (builtins.open, os.environ, socketserver.TCPServer.server_bind) == before


@pytest.mark.parametrize(
    ("post", "message", "retry"),
    [
        ("self.answer({'children': []}, 500)", 'sync.py at /sync answered 500: {"children": \\[\\]}', "backoff"),
        ("self.send_error(404)", "answered 404", "backoff"),
        ("self.answer({}, 429, Retry_After='7')", "answered 429", timedelta(seconds=7)),
        ("self.send_response(200)", "no whole HTTP response", "backoff"),
        ("self.answer({}, Content_Length='9')", "no whole HTTP response", "backoff"),
        ("self.answer(b'')", "not JSON", "backoff"),
    ],
)
def test_anything_but_json_with_the_status_200_is_a_failure(tmp_path, post, message, retry):
    with pytest.raises(hs.Failure, match=message) as raised:
        script(tmp_path, post).hook("/sync")({})
    assert (raised.value.reason, raised.value.retry) == ("SyncError", retry)


def test_an_exception_comes_through_even_after_the_response(tmp_path):
    with pytest.raises(KeyError, match="parent"):
        script(tmp_path, "self.answer({}); request['parent']").hook("/sync")({})


def test_a_script_that_serves_nothing_is_refused(tmp_path):
    with pytest.raises(ValueError, match=r"sync\.py ended without calling serve_forever"):
        script(tmp_path, "pass", serve="")
