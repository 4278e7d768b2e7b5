"""What this build of Python lacks, and what libraries would look for on a machine."""

import contextlib
import hashlib
import hmac
import importlib
import logging
import os
import sys
import types

from . import sockets, ssl

# HTTP clients import these only once they send something, which would compile them in each pass.
_FOR_HTTP = ("certifi", "encodings.idna", "gzip", "httpcore", "netrc")


def before_loading(folder: str) -> None:
    """`folder` has the project's dependencies."""
    sockets.install()
    sys.modules["ssl"] = ssl
    vars(hashlib).setdefault("pbkdf2_hmac", _pbkdf2_hmac)
    installed = os.listdir(folder)
    # Their debug lines would use up a pass's log, and quote what is sent.
    for name in installed:
        logging.getLogger(name.removesuffix(".py")).setLevel(logging.WARNING)
    if "botocore" in installed:
        # It signs with these, and the host signs again. The host also retries, without sleeping in a pass.
        os.environ.update(AWS_ACCESS_KEY_ID="plugin", AWS_SECRET_ACCESS_KEY="plugin")
        os.environ.update(AWS_EC2_METADATA_DISABLED="true", AWS_MAX_ATTEMPTS="1")
        # Its uploads import process pools, and do not use them.
        sys.modules.setdefault("_multiprocessing", types.ModuleType("_multiprocessing"))


def after_loading() -> None:
    for name in _FOR_HTTP if "http.client" in sys.modules else ():
        with contextlib.suppress(ImportError):
            importlib.import_module(name)
    if certifi := sys.modules.get("certifi"):
        # It remembers the path. Later it would copy the file to a temporary folder, which there is not.
        certifi.where()


def _pbkdf2_hmac(hash_name: str, password: bytes, salt: bytes, iterations: int, dklen: int | None = None) -> bytes:
    """RFC 8018, 5.2. Python has it only with OpenSSL."""
    if iterations < 1 or (dklen is not None and dklen < 1):
        raise ValueError("iterations and dklen must be greater than 0")
    keyed = hmac.new(bytes(password), digestmod=hash_name)
    size, derived = keyed.digest_size, b""
    while len(derived) < (dklen or size):
        block, total = bytes(salt) + (len(derived) // size + 1).to_bytes(4), 0
        for _ in range(iterations):
            round = keyed.copy()
            round.update(block)
            block = round.digest()
            total ^= int.from_bytes(block)
        derived += total.to_bytes(size)
    return derived[: dklen or size]
