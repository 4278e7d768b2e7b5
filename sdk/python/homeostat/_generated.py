"""Values that are made once, and then kept in a Secret."""

import base64
from collections.abc import Callable

from . import kinds
from ._child import Child
from ._json import dig, dumps, encode, members, present
from ._pass import Pass


class GeneratedSecret:
    """A child Secret whose values are made on first use and stay the same from then on.

    The controller must own Secrets. Removing a key, or the Secret, makes a new value.

        secret = GeneratedSecret(pass_, "db-credentials")
        password = secret.value("password", secrets.token_urlsafe)
        yield secret.child()
    """

    def __init__(self, pass_: Pass, name: str) -> None:
        self._name = name
        self._stored = pass_.get(kinds.SECRET, name)
        self._data: dict[str, bytes] = {}

    def value(self, key: str, make: Callable[[], bytes | str]) -> bytes:
        """The bytes under `key`, which `make` gives if there are none yet."""
        if key not in self._data:
            stored = dig(self._stored, "data", key)
            value = make() if stored is None else base64.b64decode(stored)
            self._data[key] = value.encode() if isinstance(value, str) else value
        return self._data[key]

    def fill(self, values: object) -> bool:
        """Keeps every key that the Secret has, with `values` over them. False while there is nothing to keep.

        `values` is a mapping, a dataclass or None. A value that is neither text nor bytes is stored as JSON.

            if secret.fill(pass_.result(create_key)):
                yield secret.child()
        """
        for key in dig(self._stored, "data") or {}:
            self.value(key, bytes)
        fields = members({} if values is None else values)
        if fields is None:
            raise TypeError(f"the Secret {self._name} takes a mapping or a dataclass, which names its keys")
        for key, value in present(fields).items():
            # An enum or a time is text too, once it is in its JSON form.
            plain = value if isinstance(value, bytes) else encode(value)
            text = plain if isinstance(plain, str | bytes) else dumps(plain)
            self._data[key] = text.encode() if isinstance(text, str) else text
        return bool(self._data)

    def child(self) -> Child:
        """The Secret, with the keys that `value` was asked for or `fill` has kept. `desire` must return it."""
        # A Secret that exists although this pass did not see it must keep the values that it has.
        return Child(kinds.SECRET(self._name, data=self._data), update="apply" if self._stored else "create-only")
