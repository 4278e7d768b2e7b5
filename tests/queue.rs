//! When passes run: side by side, never twice on one parent, again when due, and to their end on SIGTERM.

use std::time::{Duration, Instant};

use crate::support::*;

fn gated(world: &World) -> (Gate, Kind, Host) {
    let gate = Gate::open();
    let host = world.host([gate.puppet(world.manifest("toys", "Toy", &[CONFIG_MAP]))]);
    (gate, world.kind("Toy"), host)
}

#[test]
fn changes_during_a_pass_wait_for_it_and_become_one_pass_while_other_parents_go_on() {
    let world = World::shared();
    let (gate, kind, _host) = gated(&world);
    let child = object(CONFIG_MAP, "child", json!({"data": {"edit": "${text:parent.spec.edit}"}}));
    world.apply(object(kind, "busy", json!({"spec": {"edit": 0, "children": [child]}})));
    let first = gate.wait();
    for edit in 1..=20 {
        world.patch(kind, "busy", json!({"spec": {"edit": edit}}));
    }
    // One watch brings both parents in order, so by now the host has queued every edit.
    world.apply(object(kind, "other", json!({})));
    let other = gate.wait();
    assert_eq!([&first.parent, &other.parent], ["busy", "other"]);
    assert!(gate.arrived().is_none());

    drop(first);
    let second = gate.wait();
    assert_eq!(second.parent, "busy");
    assert_eq!(world.get(CONFIG_MAP, "child")["data"]["edit"], "0");
    drop(second);
    let child = world.wait_for(CONFIG_MAP, "child", |child| child["data"]["edit"] != "0");
    assert_eq!(child["data"]["edit"], "20");
}

#[test]
fn a_parent_that_keeps_failing_is_retried_ever_more_slowly() {
    let world = World::shared();
    let (gate, kind, _host) = gated(&world);
    world.apply(object(kind, "a", json!({"spec": {"desire": [{"fail": {}}]}})));
    // A slow machine makes gaps longer at random, but only backoff makes two in a row this long.
    let mut gaps: Vec<Duration> = Vec::new();
    drop(gate.wait());
    while !matches!(gaps[..], [.., one, next] if one.as_secs() >= 1 && next.as_secs() >= 2) {
        assert!(gaps.len() < 15, "the gaps do not grow: {gaps:?}");
        let started = Instant::now();
        drop(gate.wait());
        gaps.push(started.elapsed());
    }
}

#[test]
fn a_plan_can_ask_to_run_again_and_each_pass_gets_a_fresh_instance() {
    let world = World::shared();
    let kind = world.kind("Toy");
    let plugin =
        Plugin::puppet(world.manifest("toys", "Toy", &[])).with(json!({"limits": {"memoryMib": 16}}));
    let host = world.host([plugin]);
    // An instance that was used twice would run out of memory.
    let spec = json!({"againInMs": 100, "desire": [{"allocateMib": 10}]});
    let started = Instant::now();
    world.apply(object(kind, "a", json!({"spec": spec})));
    let passes = until("ten passes", || host.passes("toys"), |passes| *passes >= 10);
    assert!(started.elapsed() >= Duration::from_millis(100 * (passes - 3)), "{passes} passes came too soon");
    assert_eq!(world.events(kind, "a"), Vec::<Value>::new());
    world.wait_for_condition(kind, "a", &reconciled("toys", "main"), "True");
}

#[test]
fn on_sigterm_a_pass_in_flight_finishes_and_no_other_starts() {
    let world = World::shared();
    let (gate, kind, mut host) = gated(&world);
    let spec = json!({"children": [object(CONFIG_MAP, "child", json!({}))]});
    world.apply(object(kind, "a", json!({"spec": spec})));
    let pass = gate.wait();
    host.signal(Signal::TERM);
    host.wait_for_log("stopping");
    // That line comes before the plugins are told. The replica gives up its own Lease as they are.
    let leases = || world.within(&world.host_namespace).names(LEASE);
    until("the replica to leave", leases, |names| *names == ["homeostat.plugin.toys"]);
    world.apply(object(kind, "late", json!({})));
    drop(pass);

    assert!(host.wait_for_exit().success());
    assert!(world.get(CONFIG_MAP, "child").is_object());
    assert_eq!(world.get(kind, "a")["status"]["observedGeneration"], 1);
    assert!(gate.arrived().is_none());
}
