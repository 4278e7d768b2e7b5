"""Runs once, while the component is built. What is in memory at its end is what every pass starts from.

All that does not depend on the project's own files comes first. The memory at that point is the base that
versions share: see builder/layers.py.
"""

import contextlib
import gc
import importlib
import json
import logging
import os
import re
import sys
from collections.abc import Iterable
from typing import Any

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

_MIB = 1 << 20


def prepare(*, whole: bool, modules: list[str]) -> None:
    """`modules` are those that the project imports, without its own."""
    sys.dont_write_bytecode = True
    # From builder/prelude.py. The interpreter has read it.
    del os.environ["PYTHONHASHSEED"]
    of_the_build = dict(os.environ)
    logging.root.setLevel(logging.DEBUG)
    files.install()
    listing.install()
    libraries.before_loading(_LIBRARIES)
    of_the_sdk = set(sys.modules)
    with chance.watching():
        _preload([*_COMMON.split(), *modules])
        libraries.after_loading()
    # Every pass decodes one, and the type hints that this reads stay read.
    decode(Metadata, {"namespace": "a", "labels": {}, "annotations": {}, "creationTimestamp": "2000-01-01T00:00:00Z"})
    sources = _pack_sources()
    if whole:
        _freeze()
        _wipe_free_memory()
        _write_memory(f"{_APP}/base.bin")
        with open(f"{_APP}/project.json") as file:
            described = json.load(file)
        _make_way(described["files"], of_the_sdk)
        with chance.watching():
            _load(described)
            _preload(described["imports"])
            libraries.after_loading()
        del described
    _keep_sources(sources)
    Reconciler.environment = {name: value for name, value in os.environ.items() if of_the_build.get(name) != value}
    del sources, of_the_sdk, of_the_build
    _freeze()
    top = _wipe_free_memory()
    # A host compiles again when the size of the memory changes, so that goes in steps.
    bytes(4 * _MIB + -top % _MIB + (1 << 15))


def _freeze() -> None:
    """A collection would write to every object, and so make each pass copy every page."""
    gc.collect()
    gc.freeze()


def _make_way(paths: Iterable[str], needed: set[str]) -> None:
    """A module of the project hides a loaded one of the same name, unless that is `needed`."""
    own = {path.removesuffix("/__init__.py").removesuffix(".py") for path in paths if path.endswith(".py")}
    for name in [name for name in sys.modules if name.partition(".")[0] in own and name not in needed]:
        del sys.modules[name]


def _load(described: dict[str, Any]) -> None:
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


def _loaded_files() -> set[str | None]:
    return {getattr(module, "__file__", None) for module in sys.modules.values()}


def _pack_sources() -> dict[str, files.Packed]:
    """What may yet be imported or read."""
    loaded, packed = _loaded_files(), {}
    for root in (_STANDARD, _LIBRARIES):
        # Sorted, since each file system has its own order.
        for path in sorted(f"{folder}/{name}" for folder, _, names in os.walk(root) for name in names):
            if path not in loaded and _is_of_use(root, path[len(root) + 1 :]):
                with open(path, "rb") as file:
                    packed[path] = files.pack(file.read())
    return packed


def _keep_sources(sources: dict[str, files.Packed]) -> None:
    """Only once the project has loaded, since a folder in memory hides the real one."""
    loaded = _loaded_files()
    for path, packed in sources.items():
        if path not in loaded:
            files.add(path, packed)
    for module in list(sys.modules.values()):
        files.move_in(module)
    files.install()


def _is_of_use(root: str, path: str) -> bool:
    if root == _STANDARD:
        return path.endswith(".py") and not _USELESS.match(path)
    return not re.search(r"\.(so|pyd|dylib|pyc|pyi|c|h)$|\.so\.|\.dist-info/|^bin/", path)


def _wipe_free_memory() -> int:
    """The snapshot leaves out runs of zeros, but would keep what the compiler left in memory that is free.

    Gives the address of the heap's end.
    """
    top = id(bytes(4 * _MIB))
    fillers: list[bytes] = []
    for size in (1 << 16, 1 << 12, 1 << 9, 1 << 7):
        while id(filler := b"\0" * size) < top:
            fillers.append(filler)
    return top


def _write_memory(path: str) -> None:
    # builder/prelude.py. It is no module, but leaves a view of the memory behind as its import fails.
    with contextlib.suppress(SystemError):
        importlib.import_module("homeostat_prelude")
    with open(path, "wb") as file:
        file.seek(1)
        file.write(vars(sys).pop("homeostat_memory"))
