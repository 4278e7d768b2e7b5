"""A Metacontroller controller as a plugin. Neither controller.yaml nor hooks.py knows of homeostat."""

from pathlib import Path

import hooks
from homeostat import kinds, metacontroller

plugin = metacontroller.plugin(
    Path(__file__).with_name("controller.yaml").read_text(),
    version="1.0.0",
    sync=hooks.sync,
    finalize=hooks.finalize,
    customize=hooks.customize,
    reads=[kinds.CONFIG_MAP],
)
