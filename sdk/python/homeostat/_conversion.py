"""One step of a conversion between two versions of a CRD."""

from collections.abc import Callable
from typing import Any

from ._custom import Custom, typed_view
from ._decode import DecodeError
from ._failure import Failure
from ._json import Json, encode
from ._kind import kind_fields

_HOSTS_STATUS = ("conditions", "observedGeneration")
"""The host keeps these, and they are the same in every version."""


def converted(
    body: Json, source: type[Custom[Any, Any]], target: type[Custom[Any, Any]], convert: Callable[[Any], object]
) -> Json:
    """What `convert` gives, with what carries over from `body`, and without what its class only made up."""
    try:
        typed = source(encode(body))
    except DecodeError as error:
        raise Failure("Undecodable", f"the object cannot be decoded as {source.KIND.api_version}: {error}") from None
    result = convert(typed)
    if not isinstance(result, target):
        raise TypeError(f"a conversion to {target.KIND.api_version} must give a {target.__name__}, as its `of` does")
    view = typed_view(result)

    given = {key: view["metadata"][key] for key in ("labels", "annotations")}
    metadata = {key: value for key, value in (body.get("metadata", {}) | given).items() if value or key not in given}
    old = body.get("status") or {}
    status = _own(view.get("status"))
    if not _own(old) and status == _own(encode(target._status_from({}))):
        status = {}
    status |= {key: old[key] for key in _HOSTS_STATUS if key in old}
    whole = kind_fields(target.KIND) | {"metadata": metadata, "spec": view["spec"]}
    return whole | {"status": status} if status or "status" in body else whole


def _own(status: Json | None) -> Json:
    return {key: value for key, value in (status or {}).items() if key not in _HOSTS_STATUS}
