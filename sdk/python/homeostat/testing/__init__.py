"""Runs a plugin's passes natively, with no Wasm and no cluster."""

from ._harness import Harness

__all__ = ["Harness"]
