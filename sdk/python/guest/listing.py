"""Shows the files in memory to `os.stat`, `os.listdir` and `os.scandir`, and so to `os.walk`, `pathlib` and `glob`."""

import errno
import os
import posixpath
import stat
from collections.abc import Iterator
from typing import Any, Self

from . import files

left_out: set[str] = set()
"""The project's own folders of which nothing is in the component."""

_real_stat, _real_listdir, _real_scandir = os.stat, os.listdir, os.scandir


def _missing(path: str, given: Any) -> None:
    if path.startswith(files.PROJECT + "/"):
        raise FileNotFoundError(errno.ENOENT, "No such file; is it in tool.homeostat.include?", given)


def _stat(given: Any, **options: Any) -> os.stat_result:
    path = files.resolve(given)
    if path in files.sizes or files.names_in(path) is not None:
        mode = stat.S_IFREG | 0o444 if path in files.sizes else stat.S_IFDIR | 0o555
        return os.stat_result(
            (mode, hash(path) & 0xFFFFFFF, 0, 1, 0, 0, files.sizes.get(path, 0), 0, 0, 0, 0.0, 0.0, 0.0)
        )
    _missing(path, given)
    return _real_stat(given, **options)


def _names(given: Any) -> list[str] | None:
    """None for a folder of the real file system, which exists only while the component is built."""
    path = files.resolve(given)
    if (names := files.names_in(path)) is not None:
        return names
    if path in files.sizes:
        raise NotADirectoryError(errno.ENOTDIR, os.strerror(errno.ENOTDIR), given)
    if path.removeprefix(files.PROJECT + "/").partition("/")[0] in left_out:
        # `os.walk` and `glob` would pass over an OSError, and find nothing where tests find the files.
        raise LookupError(f"the folder {given} is not in the component; add its files to tool.homeostat.include")
    _missing(path, given)
    return None


def _listdir(given: Any = ".") -> list[str]:
    return _names(given) or _real_listdir(given)


class _Entry:
    def __init__(self, folder: str, name: str) -> None:
        self.name, self.path = name, posixpath.join(folder, name)

    def __fspath__(self) -> str:
        return self.path

    def stat(self, *, follow_symlinks: bool = True) -> os.stat_result:
        return _stat(self.path)

    def is_file(self, *, follow_symlinks: bool = True) -> bool:
        return files.resolve(self.path) in files.sizes

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        return not self.is_file()

    def is_symlink(self) -> bool:
        return False

    is_junction = is_symlink


class _Entries(Iterator[_Entry]):
    def __init__(self, folder: str, names: list[str]) -> None:
        self._entries = (_Entry(folder, name) for name in names)

    def __next__(self) -> _Entry:
        return next(self._entries)

    def __enter__(self) -> Self:
        return self

    def close(self, *_: object) -> None:
        self._entries.close()

    __exit__ = close


def _scandir(given: Any = ".") -> Any:
    names = _names(given)
    return _Entries(os.fsdecode(given), names) if names else _real_scandir(given)


def install() -> None:
    vars(os).update(stat=_stat, lstat=_stat, listdir=_listdir, scandir=_scandir, getcwd=lambda: files.PROJECT)
