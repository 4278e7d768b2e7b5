"""Runs once, while the component is built. What is in memory at its end is what every pass starts from."""

import contextlib
import gc
import importlib
import json
import logging
import os
import re
import sys
from collections.abc import Iterable

from homeostat._custom import Metadata
from homeostat._decode import decode
from homeostat._plugin import Plugin

from . import chance, files, libraries, listing, project
from .exports import Reconciler

# Where componentize-py mounts the standard library and the two folders that it is given.
_STANDARD, _APP, _LIBRARIES = "/python", "/0", "/1"

# A module that is not loaded by now is compiled in each pass that imports it.
_COMMON = "_strptime base64 copy hashlib homeostat.metacontroller pathlib secrets string textwrap uuid yaml"

# Parts of the standard library that need a terminal, files, listening sockets, processes or a missing C library.
_USELESS = re.compile(
    r"""(
    __hello__|__phello__|_(aix|android|apple|ios|osx)_support|_pydatetime|_pydecimal|_pyio|_pyrepl|antigravity|bdb
    |cProfile|cmd|code|codeop|compileall|config-.*|ctypes|curses|dbm|doctest|ensurepip|filecmp|fileinput|ftplib
    |idlelib|imaplib|mailbox|modulefinder|multiprocessing|pdb|pickletools|poplib|profile|pstats|pty|py_compile
    |pyclbr|pydoc|pydoc_data|rlcompleter|shelve|site-packages|smtplib|tabnanny|this|tkinter|trace|tty|turtle
    |turtledemo|unittest|venv|wave|webbrowser|xmlrpc|zipapp
    )(\.py$|/)""",
    re.VERBOSE,
)


def prepare(*, whole: bool) -> None:
    sys.dont_write_bytecode = True
    logging.root.setLevel(logging.DEBUG)
    with open(f"{_APP}/project.json") as file:
        described = json.load(file)
    files.install()
    listing.install()
    libraries.before_loading(_LIBRARIES)
    with chance.watching():
        if whole:
            _load(described)
        _preload([*_COMMON.split(), *described["imports" if whole else "libraries"]])
        libraries.after_loading()
    del described
    # Every pass decodes one, and the type hints that this reads stay read.
    decode(Metadata, {"namespace": "a", "labels": {}, "annotations": {}, "creationTimestamp": "2000-01-01T00:00:00Z"})
    _keep_sources()
    # A collection would write to every object, and so make each pass copy every page.
    gc.collect()
    gc.freeze()
    _wipe_free_memory()


def _load(described: dict[str, object]) -> None:
    try:
        Reconciler.source = project.load(described)
        if isinstance(Reconciler.source, Plugin):
            # Finds faults in the CRDs now, and leaves the type hints read.
            Reconciler.source.manifest()
    except BaseException as error:
        with open(f"{_APP}/failure.txt", "w", encoding="utf-8", errors="replace") as report:
            report.write(project.explain(error))
        raise


def _preload(modules: Iterable[str]) -> None:
    for module in modules:
        # It may be optional, or for tests. If not, it fails again where the plugin imports it.
        with contextlib.suppress(Exception, SystemExit):
            importlib.import_module(module)


def _keep_sources() -> None:
    """Keeps what may yet be imported or read."""
    loaded = {getattr(module, "__file__", None) for module in sys.modules.values()}
    for root in (_STANDARD, _LIBRARIES):
        # Listed first, since a folder in memory hides the real one.
        for folder, _, names in list(os.walk(root)):
            for path in (f"{folder}/{name}" for name in names):
                if path not in loaded and _is_of_use(root, path[len(root) + 1 :]):
                    with open(path, "rb") as file:
                        files.add(path, file.read())
    for module in list(sys.modules.values()):
        files.move_in(module)
    files.install()


def _is_of_use(root: str, path: str) -> bool:
    if root == _STANDARD:
        return path.endswith(".py") and not _USELESS.match(path)
    return not re.search(r"\.(so|pyd|dylib|pyc|pyi|c|h)$|\.so\.|\.dist-info/|^bin/", path)


def _wipe_free_memory() -> None:
    """The snapshot leaves out runs of zeros, but would keep what the compiler left in memory that is free."""
    top = id(bytes(4 << 20))
    fillers: list[bytes] = []
    for size in (1 << 16, 1 << 12, 1 << 9, 1 << 7):
        while id(filler := b"\0" * size) < top:
            fillers.append(filler)
