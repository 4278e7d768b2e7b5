"""Tells a hook's response from an error. Read as a response, an error names no children, and so deletes them all."""

from typing import Any

from .._json import Json
from ._definition import Definition


def checked(hook: str, response: Any, definition: Definition) -> Json:
    if not isinstance(response, dict):
        raise TypeError(f"the {hook} hook must return a dict, and gave {type(response).__name__}")
    if not isinstance(response.get("status"), dict | None):
        raise TypeError(f"the {hook} hook's status must be a dict: return the response's body, without an HTTP status")
    if not isinstance(response.get("finalized"), bool | None):
        raise TypeError(f"the {hook} hook's finalized must be True or False")

    key = "relatedResources" if hook == "customize" else definition.children_key
    listed = response.get(key)
    if not isinstance(listed, list | None) or not all(isinstance(one, dict) for one in listed or ()):
        raise TypeError(f"the {hook} hook's {key} must be a flat list of objects")
    known = {"status", "resyncAfterSeconds", "finalized", "labels", "annotations"}
    unknown = sorted(response.keys() - known)
    if unknown and key not in response and (hook == "customize" or definition.children):
        raise TypeError(f"the {hook} hook gave {', '.join(unknown)} and no {key}, which is taken for an error")
    return response
