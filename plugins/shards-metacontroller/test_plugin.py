from homeostat import Phase
from homeostat.kinds import CONFIG_MAP, POD
from homeostat.testing import Harness
from plugin import plugin


def test_shards_get_the_settings_and_stop_from_the_last_to_the_first() -> None:
    harness = Harness(plugin, {"metadata": {"name": "db"}, "spec": {"image": "a", "shards": 3, "settings": "tuning"}})
    harness.insert(CONFIG_MAP("tuning", data={"CACHE": "64"}))
    harness.settle()
    env = harness.object(POD, "db-2")["spec"]["containers"][0]["env"]
    assert env == [{"name": "CACHE", "value": "64"}, {"name": "SHARD", "value": "2"}]

    harness.phase = Phase.DELETING
    for left in (["db-0", "db-1"], ["db-0"], []):
        assert not harness.run().finished
        assert [pod["metadata"]["name"] for pod in harness.objects(POD)] == left
    assert harness.run().finished
