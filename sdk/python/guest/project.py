"""Loads the plugin's own modules, and says where in them an exception came from."""

import base64
import importlib
import sys
import traceback
from typing import Any

from homeostat import HostError
from homeostat._plugin import PluginSource

from . import files, listing

_MOST_FRAMES = 8


def load(project: dict[str, Any]) -> PluginSource:
    for path, contents in project["files"].items():
        files.add(f"{files.PROJECT}/{path}", files.pack(base64.b64decode(contents), level=0))
    listing.left_out.update(project["leftOut"])
    sys.path.insert(0, files.PROJECT)
    sys.path_importer_cache.pop(files.PROJECT, None)
    source: PluginSource | None = getattr(importlib.import_module("plugin"), "plugin", None)
    if source is None:
        raise LookupError("plugin.py defines no `plugin`. End it with plugin = Plugin(...)")
    return source


def explain(error: BaseException) -> str:
    """Its type and message, then the plugin's own lines that led to it, from the innermost."""
    places = [
        (frame.f_code.co_filename, line, frame.f_code.co_name) for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno or 0, "<module>"))
        message = error.msg
    else:
        message = str(error)
    own = [place for place in reversed(places) if place[0].startswith(files.PROJECT + "/")]
    lines = [f"  at {path.removeprefix(files.PROJECT + '/')}:{line} in {name}" for path, line, name in own]
    if isinstance(error, ModuleNotFoundError):
        message += ". Is it among the dependencies in pyproject.toml, and pure Python?"
    # Some clients give an error of their own for a request that the host has refused, and leave out why.
    cause = error.__cause__ or error.__context__
    for _ in range(_MOST_FRAMES):
        if cause and not isinstance(cause, HostError):
            cause = cause.__cause__ or cause.__context__
    if isinstance(cause, HostError) and cause.message not in message:
        message += f" ({cause.message})"
    return "\n".join([f"{type(error).__name__}: {message}", *lines[:_MOST_FRAMES]])
