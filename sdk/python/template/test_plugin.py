from homeostat.kinds import CONFIG_MAP
from homeostat.testing import Harness
from plugin import plugin


def test_it_greets_and_becomes_ready() -> None:
    harness = Harness(plugin, {"metadata": {"name": "hello"}, "spec": {"who": "world"}})
    harness.settle()

    assert harness.object(CONFIG_MAP, "hello")["data"] == {"greeting": "Hello, world"}
    assert harness.condition("Ready").status
