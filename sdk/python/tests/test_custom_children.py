"""Instances of Custom as children."""

from dataclasses import dataclass

from homeostat import Controller, Custom, Json, Pass, Plugin
from homeostat.kinds import CONFIG_MAP
from homeostat.testing import Harness


@dataclass
class Spec:
    size: int | None = None
    is_on: bool | None = None


class Volume(Custom[Spec, Json], api_version="example.com/v1"):
    pass


def test_a_child_has_the_metadata_that_it_is_given_and_the_spec_as_it_is_when_returned() -> None:
    def desire(parent: Json, pass_: Pass) -> list[Volume]:
        volume = Volume.named("data", Spec(), labels={"a": ""}, annotations={"b": "2"})
        volume.spec.is_on = False
        return [volume]

    controller = Controller("main", CONFIG_MAP, desire, owns=[Volume])
    harness = Harness(Plugin("volumes", "1", controllers=[controller]), {})
    harness.settle()

    made = harness.object(Volume, "data")
    assert made["spec"] == {"isOn": False}
    assert (made["metadata"]["labels"]["a"], made["metadata"]["annotations"]["b"]) == ("", "2")


def test_an_object_that_was_read_is_sent_without_what_the_server_wrote() -> None:
    place = {"name": "data", "namespace": "shop"}
    written = {"uid": "1", "generation": 2, "creationTimestamp": "2026-01-01T00:00:00Z"}
    read = Volume({"metadata": place | written, "spec": None, "status": {"size": 1}})
    assert read._json() == {"apiVersion": "example.com/v1", "kind": "Volume", "metadata": place, "spec": {}}
