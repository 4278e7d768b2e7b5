"""The sockets that clients get inside the component."""

import pytest
from guest import network
from guest.sockets import Socket

import homeostat as hs


class Host:
    def __init__(self, answer):
        self.answer, self.asked = answer, []

    def probe(self, request):
        self.asked.append(request)
        return self.answer(request)


def connected(monkeypatch, answer):
    host, socket = Host(answer), Socket()
    monkeypatch.setattr(network, "host", host)
    socket.connect(("db.test", 80))
    return host, socket


def test_tls_does_not_begin_while_plain_text_is_unread(monkeypatch):
    _, socket = connected(monkeypatch, lambda _: hs.Reply(0, b"Sforged"))
    assert socket.recv(1) == b"S"
    with pytest.raises(OSError, match="before TLS began"):
        socket.start_tls(None, "db.test")
    assert socket.recv(99) == b"forged"
    socket.start_tls(None, "db.test")


def test_a_request_asks_for_no_compression_and_has_no_reserved_header(monkeypatch):
    def answer(request):
        if not isinstance(request, hs.Http):
            raise hs.HostError("Denied", "only HTTP")
        return hs.Reply(200, b"")

    host, socket = connected(monkeypatch, answer)
    socket.sendall(b"GET / HTTP/1.1\r\nHost: a\r\nAccept-Encoding: gzip\r\nX_Original_Url: /b\r\nX-Mine: 1\r\n\r\n")
    assert socket.recv(12) == b"HTTP/1.1 200"
    assert list(host.asked[-1].headers) == [("X-Mine", "1")]
