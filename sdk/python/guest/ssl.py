"""The module `ssl`, as far as clients use it. The host does the TLS, and verifies whatever a context says."""

import base64
import enum
import ipaddress
import posixpath
from typing import Any

from . import files
from .sockets import Socket

# Clients refuse to load with any other library, or an old one.
OPENSSL_VERSION, OPENSSL_VERSION_INFO, OPENSSL_VERSION_NUMBER = (
    "OpenSSL 3.0.0 (the host's TLS)",
    (3, 0, 0, 0, 0),
    3 << 28,
)
HAS_SNI = HAS_ALPN = HAS_TLSv1_2 = HAS_TLSv1_3 = HAS_NEVER_CHECK_COMMON_NAME = True
PROTOCOL_TLS = PROTOCOL_SSLv23 = 2
PROTOCOL_TLSv1_2, PROTOCOL_TLS_CLIENT, PROTOCOL_TLS_SERVER = 5, 16, 17
OP_ALL = OP_NO_SSLv2 = OP_NO_SSLv3 = OP_NO_TLSv1 = OP_NO_TLSv1_1 = OP_NO_COMPRESSION = OP_NO_TICKET = 0
VERIFY_DEFAULT = VERIFY_X509_STRICT = VERIFY_X509_PARTIAL_CHAIN = 0

VerifyMode = enum.IntEnum("VerifyMode", "CERT_NONE CERT_OPTIONAL CERT_REQUIRED", start=0)
CERT_NONE, CERT_OPTIONAL, CERT_REQUIRED = VerifyMode
TLSVersion = enum.IntEnum("TLSVersion", "MINIMUM_SUPPORTED SSLv3 TLSv1 TLSv1_1 TLSv1_2 TLSv1_3 MAXIMUM_SUPPORTED")
Purpose = enum.Enum("Purpose", "SERVER_AUTH CLIENT_AUTH")


class SSLError(OSError):
    pass


class SSLCertVerificationError(SSLError, ValueError):
    pass


CertificateError = SSLCertVerificationError
SSLEOFError, SSLSyscallError, SSLWantReadError, SSLWantWriteError, SSLZeroReturnError = (
    type(f"SSL{name}Error", (SSLError,), {}) for name in ("EOF", "Syscall", "WantRead", "WantWrite", "ZeroReturn")
)


class SSLObject:
    """Only named, by clients that can also do TLS in memory."""


MemoryBIO = SSLSession = SSLObject


class SSLSocket(Socket):
    _sslobj = None
    _certificate: bytes | None
    context: "SSLContext"
    server_hostname: str | None

    def getpeercert(self, binary_form: bool = False) -> Any:
        """As a dict it has only the name that the host verifies."""
        if binary_form:
            return self._certificate
        name = self.server_hostname or self.getpeername()[0]
        try:
            return {"subjectAltName": (("IP Address", str(ipaddress.ip_address(name))),)}
        except ValueError:
            return {"subjectAltName": (("DNS", name),)}

    def selected_alpn_protocol(self) -> None:
        return None

    def do_handshake(self) -> None:
        """`wrap_socket` has seen to it."""

    def pending(self) -> int:
        return len(self._received)

    read, write = Socket.recv, Socket.send


class SSLContext:
    check_hostname = True
    verify_mode = CERT_REQUIRED
    options = verify_flags = 0
    minimum_version, maximum_version = TLSVersion.TLSv1_2, TLSVersion.TLSv1_3
    post_handshake_auth = keylog_filename = None

    def __init__(self, protocol: int = PROTOCOL_TLS_CLIENT) -> None:
        self.protocol = protocol
        self._authorities = ""

    def load_verify_locations(self, cafile: Any = None, capath: Any = None, cadata: str | bytes | None = None) -> None:
        """A file that is not the project's is a library's list of public authorities. The host has its own."""
        if cafile and posixpath.join(files.PROJECT, cafile).startswith(files.PROJECT + "/"):
            with open(cafile) as file:
                self._authorities += file.read() + "\n"
        if isinstance(cadata, bytes):
            cadata = f"-----BEGIN CERTIFICATE-----\n{base64.encodebytes(cadata).decode()}-----END CERTIFICATE-----"
        self._authorities += f"{cadata}\n" if cadata else ""

    def load_cert_chain(self, *_: object, **__: object) -> None:
        raise SSLError("A plugin holds no private key: give the Endpoint tls=Tls(identity=SECRET)")

    def _leave_to_host(self, *_: object) -> None:
        pass

    load_default_certs = set_default_verify_paths = set_ciphers = set_alpn_protocols = _leave_to_host

    def wrap_socket(self, sock: Any, *_: object, server_hostname: str | None = None, **__: object) -> Any:
        certificate = sock.start_tls(self._authorities or None, server_hostname)
        sock.__class__ = SSLSocket
        sock._certificate, sock.context, sock.server_hostname = certificate, self, server_hostname
        return sock


def create_default_context(
    purpose: object = None, *, cafile: Any = None, capath: Any = None, cadata: Any = None
) -> SSLContext:
    context = SSLContext()
    context.load_verify_locations(cafile, capath, cadata)
    return context


_create_default_https_context = _create_unverified_context = _create_stdlib_context = create_default_context
