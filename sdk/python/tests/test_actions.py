"""Actions and their results, metrics, schedules, and children that have no status yet."""

import json
from dataclasses import dataclass
from datetime import datetime
from enum import Enum
from pathlib import Path

import pytest

import homeostat as hs
from homeostat.kinds import CONFIG_MAP, SECRET
from homeostat.testing import Harness

CASES = json.loads((Path(__file__).parents[2] / "schedule-cases.json").read_text())


@dataclass
class Order:
    key_size: int


def harness_of(reconcile, *actions, desire=lambda *_: [], owns=(SECRET,), parent=CONFIG_MAP, **more):
    controller = hs.Controller("main", parent, desire, reconcile=reconcile, owns=owns)
    return Harness(hs.Plugin("test", "1", controllers=[controller], actions=actions, **more), {})


def test_a_result_goes_into_a_secret_and_a_repeat_gets_a_new_key():
    keys = []

    def order(wanted: Order, action: hs.Action) -> dict[str, str]:
        keys.append(action.key)
        return {"key": action.probe(hs.Http("POST", "https://api.test/")).text * wanted.key_size}

    def desire(_, pass_):
        secret = hs.GeneratedSecret(pass_, "key")
        return [secret.child()] if secret.fill(pass_.result(order)) else []

    def reconcile(_, diff, pass_):
        return diff.converge() if diff else hs.Plan([hs.Act(order, Order(3))])

    harness = harness_of(reconcile, order, desire=desire, calls=[hs.Endpoint("https", ["api.test"])])
    harness.answer(lambda _: hs.Reply(200, b"a"))
    assert [harness.run().acknowledge for _ in range(3)] == [[], ["order"], []]
    harness.settle()
    assert (harness.object(SECRET, "key")["data"], len(keys)) == ({"key": "YWFh"}, 1)
    harness.remove(SECRET, "key")
    harness.settle()
    assert len(set(keys)) == 2


@dataclass
class Login:
    user: str
    port: int
    note: str | None = None


class User(Enum):
    A = "a"


@pytest.mark.parametrize("user", ["a", b"a", User.A])
@pytest.mark.parametrize("make", [Login, dict])
def test_a_secret_is_filled_from_a_dataclass_or_a_mapping_with_any_values(make, user):
    def desire(_, pass_):
        secret = hs.GeneratedSecret(pass_, "login")
        return [secret.child()] if secret.fill(make(user=user, port=5432, note=None)) else []

    harness = harness_of(lambda _, diff, __: diff.converge(), desire=desire)
    harness.settle()
    assert harness.object(SECRET, "login")["data"] == {"user": "YQ==", "port": "NTQzMg=="}


def test_a_result_that_cannot_be_decoded_is_not_acknowledged():
    refusals = []

    def order(_, action) -> Login:
        return {"token": "once"}

    def reconcile(_, diff, pass_):
        try:
            pass_.result(order)
        except hs.HostError as error:
            refusals.append(error.reason)
            return hs.Plan()
        return hs.Plan([hs.Act(order, None)])

    harness = harness_of(reconcile, order)
    assert [harness.run().acknowledge for _ in range(3)] == [[], [], []]
    assert refusals == ["Undecodable"] * 2


@pytest.mark.parametrize(
    ("repeat", "expected"), [(False, ["a", "b", "b"]), (True, ["a", "a", "a", "b", "b", "b", "b"])]
)
def test_an_action_runs_once_for_as_long_as_it_is_asked_for_unless_it_repeats(repeat, expected):
    runs, inputs = [], iter(["a", "a", "a", "b", "b", "b", None, "b"])

    def mend(what, action):
        runs.append(what)

    def reconcile(*_):
        what = next(inputs)
        return hs.Plan([hs.Act(mend, what, repeat=repeat)] if what else [])

    harness = harness_of(reconcile, mend)
    for _ in range(8):
        harness.run()
    assert runs == expected


def test_a_plan_that_reads_a_result_and_goes_on_asking_for_the_action_does_not_run_it_again():
    keys = []

    def order(_, action) -> dict[str, str]:
        keys.append(action.key)
        return {"key": "a"}

    def desire(_, pass_):
        secret = hs.GeneratedSecret(pass_, "key")
        return [secret.child()] if secret.fill(pass_.result(order)) else []

    harness = harness_of(lambda _, diff, __: diff.converge().with_step(hs.Act(order)), order, desire=desire)
    harness.settle()
    assert (harness.object(SECRET, "key")["data"], len(keys)) == ({"key": "YQ=="}, 1)


def test_going_back_to_an_input_runs_the_action_again_after_another_may_have_taken_effect():
    sizes, wanted = [], iter([3, 5, 3])

    def resize(size, _):
        sizes.append(size)
        if size == 5:
            raise TimeoutError

    harness = harness_of(lambda *_: hs.Plan([hs.Act(resize, next(wanted))]), resize)
    harness.run()
    with pytest.raises(TimeoutError):
        harness.run()
    harness.run()
    assert sizes == [3, 5, 3]


def test_an_action_that_waits_for_a_child_that_waits_for_it_says_so():
    sizes = iter([1, 2])

    def order(size, _) -> dict[str, str]:
        return {"key": "a" * size}

    def desire(_, pass_):
        secret = hs.GeneratedSecret(pass_, "key")
        return [secret.child()] if secret.fill(pass_.result(order)) else []

    def reconcile(_, diff, pass_):
        act = hs.Act(order, next(sizes))
        return hs.Plan([act, *(hs.Apply(change.target, after=[act]) for change in diff)])

    class Shop(hs.Custom[hs.Json, None], api_version="example.com/v1"): ...

    harness = harness_of(reconcile, order, desire=desire, parent=Shop, crds=[hs.Crd(Shop)])
    harness.run()
    harness.run()
    assert (
        "goes only once Secret default/key is written"
        in harness.condition("main.test.homeostat.dev/Reconciled").message
    )


def test_what_an_action_raises_comes_through_and_its_retry_has_the_same_key():
    keys = []

    def order(_, action):
        keys.append(action.key)
        raise KeyError("spoilt")

    harness = harness_of(lambda *_: hs.Plan([hs.Act(order)]), order)
    for _ in range(2):
        with pytest.raises(KeyError, match="spoilt"):
            harness.run()
    assert keys[0] == keys[1]


def test_a_metric_takes_only_the_labels_of_the_manifest():
    metric, states = hs.Metric("things", "gauge", "Things.", {"state": ["good"]}), iter(["good", "odd"])
    harness = harness_of(lambda *_: hs.Plan().with_metric(metric, 1, state=next(states)), metrics=[metric])
    harness.run()
    with pytest.raises(hs.HostError, match="things"):
        harness.run()


def test_a_custom_child_with_no_status_is_ready_only_if_its_kind_never_gets_one():
    kind, annotations, ready = hs.Kind("other.example.com/v1", "Thing"), {}, []

    def reconcile(_, diff, pass_):
        ready.append(diff.ready())
        return diff.converge()

    harness = harness_of(reconcile, desire=lambda *_: [kind("a", metadata={"annotations": annotations})], owns=[kind])
    harness.settle()
    assert "Thing a: it has no status yet" in ready[-1].message
    annotations["homeostat.dev/no-status"] = "true"
    harness.settle()
    assert ready[-1].status


@pytest.mark.parametrize("case", CASES["times"], ids=lambda case: case["schedule"])
def test_a_schedule_gives_the_next_time(case):
    after = hs.Schedule(case["schedule"]).after(datetime.fromisoformat(case["after"]))
    assert after == datetime.fromisoformat(case["next"])


@pytest.mark.parametrize("case", CASES["refusals"], ids=lambda case: case["schedule"])
def test_a_bad_schedule_says_what_is_wrong(case):
    with pytest.raises(hs.Failure, match=case["says"]):
        hs.Schedule(case["schedule"])
