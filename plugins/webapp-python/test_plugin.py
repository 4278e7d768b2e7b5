from homeostat import Json
from homeostat.kinds import DEPLOYMENT, SERVICE
from homeostat.testing import Harness
from plugin import plugin


def web(spec: Json) -> Harness:
    harness = Harness(plugin, {"metadata": {"name": "web"}, "spec": spec})
    harness.settle()
    return harness


def test_an_image_is_enough_for_one_replica_on_port_80() -> None:
    harness = web({"image": "nginx"})
    deployment, service = harness.object(DEPLOYMENT, "web")["spec"], harness.object(SERVICE, "web")["spec"]
    assert deployment["replicas"] == 1
    assert service["ports"][0]["port"] == 80
    assert service["selector"] == deployment["template"]["metadata"]["labels"]


def test_the_container_gets_the_resources_and_the_environment_in_order() -> None:
    resources = {"limits": {"memory": "64Mi", "cpu": 1}}
    harness = web({"image": "a", "env": {"B": "2", "A": "1"}, "resources": resources})
    [container] = harness.object(DEPLOYMENT, "web")["spec"]["template"]["spec"]["containers"]
    assert container["resources"] == resources
    assert container["env"] == [{"name": "A", "value": "1"}, {"name": "B", "value": "2"}]


def test_it_is_ready_while_its_deployment_has_rolled_out_the_latest_spec() -> None:
    harness = web({"image": "nginx:1", "replicas": 3})
    assert not harness.condition("Ready").status

    harness.make_ready(DEPLOYMENT, "web")
    harness.settle()
    assert harness.condition("Ready").status
    assert harness.parent["status"]["readyReplicas"] == 3

    harness.parent["spec"]["image"] = "nginx:2"
    assert len(harness.run().steps) == 1
    harness.settle()
    assert not harness.condition("Ready").status
