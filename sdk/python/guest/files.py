"""Files in memory, for `import`, `open` and `importlib.resources`: a pass has no file system."""

import builtins
import errno
import importlib.abc
import importlib.util
import io
import os
import posixpath
import sys
import zlib
from collections.abc import Iterator
from importlib.machinery import ModuleSpec
from typing import Any

PROJECT = "/plugin"

Packed = tuple[bytes, int]
"""A file's compressed contents, and its size."""

sizes: dict[str, int] = {}
_packed: dict[str, bytes] = {}
_folders: dict[str, set[str]] = {}
_real_open = io.open


def pack(contents: bytes, *, level: int = 9) -> Packed:
    return zlib.compress(contents, level), len(contents)


def add(path: str, packed: Packed) -> None:
    _packed[path], sizes[path] = packed
    while path != "/":
        path, name = posixpath.split(path)
        _folders.setdefault(path, set()).add(name)


def read(path: str) -> bytes:
    if path not in _packed:
        raise FileNotFoundError(errno.ENOENT, "No such file; is it in tool.homeostat.include?", path)
    return zlib.decompress(_packed[path])


def resolve(path: Any) -> str:
    """A relative path starts at the project. Empty for a file descriptor."""
    return "" if isinstance(path, int) else posixpath.normpath(posixpath.join(PROJECT, os.fsdecode(path)))


def names_in(path: str) -> list[str] | None:
    """None unless it is a folder in memory."""
    return sorted(_folders[path]) if path in _folders else None


def install() -> None:
    """From now on, what has been added hides what the file system has."""
    if _Finder not in sys.path_hooks:
        sys.path_hooks.insert(0, _Finder)
    sys.path_importer_cache.clear()
    io.open = builtins.open = _open


def _open(file: Any, mode: str = "r", buffering: int = -1, *arguments: Any, **options: Any) -> Any:
    path = resolve(file)
    if not (path in _packed or path.startswith(PROJECT + "/")):
        return _real_open(file, mode, buffering, *arguments, **options)
    if set(mode) & set("wax+"):
        raise OSError(errno.EROFS, "A plugin cannot write files", path)
    stream = io.BytesIO(read(path))
    if "b" in mode:
        return stream
    options |= zip(("encoding", "errors", "newline"), arguments, strict=False)
    encoding = options.get("encoding")
    encoding = "utf-8" if encoding in (None, "locale") else encoding
    return io.TextIOWrapper(stream, encoding, options.get("errors"), options.get("newline"))


class _Finder(importlib.abc.PathEntryFinder):
    def __init__(self, folder: str) -> None:
        if folder not in _folders:
            raise ImportError(folder)
        self._folder = folder

    def find_spec(self, fullname: str, target: object = None) -> ModuleSpec | None:
        stem = f"{self._folder}/{fullname.rpartition('.')[2]}"
        for path in (f"{stem}/__init__.py", f"{stem}.py"):
            if path in _packed:
                return importlib.util.spec_from_file_location(fullname, path, loader=_Loader(path))
        if stem not in _folders:
            return None
        namespace_package = ModuleSpec(fullname, None)
        namespace_package.submodule_search_locations = [stem]
        return namespace_package


class _Loader(importlib.abc.SourceLoader):
    def __init__(self, path: str) -> None:
        self._path = path

    def get_filename(self, fullname: str) -> str:
        return self._path

    def get_data(self, path: str) -> bytes:
        return read(posixpath.normpath(path))

    def get_resource_reader(self, fullname: str) -> "_Loader":
        return self

    def files(self) -> "_Resource":
        return _Resource(posixpath.dirname(self._path))


def move_in(module: Any) -> None:
    """Lets a package that came from the file system go on reading its data."""
    spec = getattr(module, "__spec__", None)
    if spec and spec.submodule_search_locations and posixpath.dirname(spec.origin or "") in _folders:
        spec.loader = module.__loader__ = _Loader(spec.origin)


class _Resource:
    """An `importlib.resources.abc.Traversable`."""

    def __init__(self, path: str) -> None:
        self._path = posixpath.normpath(path)
        self.name = posixpath.basename(self._path)

    def __str__(self) -> str:
        return self._path

    def joinpath(self, *parts: str) -> "_Resource":
        return _Resource(posixpath.join(self._path, *parts))

    __truediv__ = joinpath

    def is_file(self) -> bool:
        return self._path in _packed

    def is_dir(self) -> bool:
        return self._path in _folders

    def iterdir(self) -> Iterator["_Resource"]:
        return map(self.joinpath, sorted(_folders.get(self._path, ())))

    def open(self, mode: str = "r", *arguments: Any, **options: Any) -> Any:
        return _open(self._path, mode, -1, *arguments, **options)

    def read_bytes(self) -> bytes:
        return read(self._path)

    def read_text(self, encoding: str | None = None, errors: str | None = None) -> str:
        return str(self.open("r", encoding, errors).read())
