"""Checks that the manifest lets a pass see what a `customize` rule asks for.

The host leaves out what a plugin may not read, and a hook would take that for objects that are gone.
"""

from collections.abc import Sequence

from .._access import Reads
from .._custom import kind_of
from .._failure import Failure
from .._kind import Kind, home_of
from .._pass import Pass


def check(reads: Sequence[Reads], kind: Kind, namespace: str | None, names: Sequence[str], pass_: Pass) -> None:
    """With no `namespace`, a list of namespaces in `reads` narrows the rule on purpose. So do `names`, with none."""
    entries = [entry for entry in reads if kind_of(entry.kind) == kind]
    lacking = str(kind)
    if kind.namespaced and namespace != (home_of(pass_.parent) or ""):
        entries = [
            entry for entry in entries if entry.namespaces and (not namespace or {namespace, "*"} & {*entry.namespaces})
        ]
        lacking += f' with the namespace "{namespace or "*"}"'
    unread = [name for name in names if not any(not entry.names or name in entry.names for entry in entries)]
    if entries and unread:
        lacking += f" named {unread[0]}"
    if unread or not entries:
        raise Failure("Denied", f"customize asks for more than the plugin reads: add {lacking} to `reads`")
