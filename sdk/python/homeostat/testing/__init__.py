"""Runs a plugin's passes and webhooks natively, with no Wasm and no cluster."""

from ._harness import Harness
from ._webhooks import Admitted, WebhookHarness

__all__ = ["Admitted", "Harness", "WebhookHarness"]
