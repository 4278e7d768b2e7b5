//! One plugin passing from one host to the next.

use std::net::TcpListener;

use super::*;

fn gated(world: &World, gate: &Gate) -> Plugin {
    let script = json!({"children": [object(CONFIG_MAP, "${name}", json!({}))]});
    gate.puppet(world.manifest("ants", "Ant", &[CONFIG_MAP])).with(json!({"config": {"script": script}}))
}

#[test]
fn a_replica_that_wakes_past_its_deadline_sends_nothing_though_it_has_heard_of_no_successor() {
    let (world, gate, callee) = (World::shared(), Gate::open(), TcpListener::bind("127.0.0.1:0").unwrap());
    let port = callee.local_addr().unwrap().port();
    let calls = json!([{"protocol": "tcp", "to": ["127.0.0.1"], "ports": [port]}]);
    let steps = json!([
        {"call": {"tcp": {"host": "127.0.0.1", "port": port, "send": "go\n"}}},
        {"apply": {"kind": "ConfigMap", "name": "${name}"}},
        {"emit": {"reason": "Late", "message": "too late"}},
    ]);
    let config = json!({"manifest": {"calls": calls}, "script": {"steps": steps}});
    let plugin = gated(&world, &gate).with(json!({"grant": {"calls": calls}, "config": config}));
    let flags = ["--lease-duration=4s", "--request-timeout=3s"];
    let mut a = replica(&world, "a", &flags, [plugin.clone()]);
    let mut b = replica(&world, "b", NEVER_EXPIRES, [plugin]);
    a.start();
    wait_until_run_by(&world, "ants", "a");
    world.apply(object(world.kind("Ant"), "one", json!({})));
    let late = gate.wait();
    eventually("the parent to be counted", || wait_until_run_by(&world, "ants", "a")["parents"] == 1);
    a.signal(Signal::STOP);
    let leases = || Match::any().resource("leases");
    let silence = [a.proxy.inject(leases(), Fault::Hold), a.proxy.hold_events(leases())];
    a.proxy.forget_requests();

    b.start();
    let _successor = gate.wait();
    drop(late);
    a.signal(Signal::CONT);
    a.wait_for_log("not sure that it holds the lease");
    assert_eq!(a.metric("leader_election_master_status", &[]), 0.0);
    silence.iter().for_each(Rule::lift);
    a.wait_for_log("lost the lease");
    a.settle();

    assert!(a.writes().is_empty(), "{:#?}", a.writes());
    callee.set_nonblocking(true).unwrap();
    assert!(callee.accept().is_err());
}

#[test]
fn a_standby_compiles_ahead_writes_nothing_and_takes_over_on_sigterm_while_a_pass_is_stuck() {
    let (world, gate, cache) = (World::shared(), Gate::open(), Scratch::new().unwrap());
    let [mut a, mut b] = ["a", "b"].map(|pod| replica(&world, pod, NEVER_EXPIRES, [gated(&world, &gate)]));
    a.start();
    let first = wait_until_run_by(&world, "ants", "a");
    b.env.push(("HOMEOSTAT_CACHE_DIR".into(), cache.path().display().to_string()));
    b.start();
    let has_files =
        |entry: std::fs::DirEntry| entry.path().read_dir().map_or(true, |mut it| it.next().is_some());
    assert!(cache.path().read_dir().unwrap().flatten().any(has_files));
    assert!(b.writes().is_empty());

    world.apply(object(world.kind("Ant"), "one", json!({})));
    let _stuck = gate.wait();
    a.stop();
    drop(gate.wait());
    world.wait_until_present(CONFIG_MAP, "one");
    assert!(a.object_writes().is_empty());
    let second = wait_until_run_by(&world, "ants", "b");
    assert_eq!(second["rollout"], first["rollout"]);
    let lease = system(&world).get(LEASE, "homeostat.plugin.ants");
    assert_eq!(second["host"]["identity"], lease["spec"]["holderIdentity"]);
    assert_eq!(system(&world).select(LEASE, "homeostat.dev/lease=replica").len(), 1);
}

#[test]
fn a_successor_does_not_act_on_a_cache_that_it_shares_and_that_lags() {
    let world = World::shared();
    let mut a = replica(&world, "a", NEVER_EXPIRES, [plugin(&world, "Ant")]);
    let mut b = replica(&world, "b", NEVER_EXPIRES, ["Ant", "Bee"].map(|kind| plugin(&world, kind)));
    a.start();
    wait_until_run_by(&world, "ants", "a");
    b.start();
    converge(&world, "Bee", "bee");
    b.settle();
    let lag = b.proxy.hold_events(Match::any().resource("configmaps").namespace(&world.namespace));
    converge(&world, "Ant", "ant");
    eventually("the child's event to be held", || lag.hits() > 0);

    b.proxy.forget_requests();
    a.stop();
    let lists = Match::any().verb(Verb::List).resource("configmaps").namespace(&world.namespace);
    eventually("the successor to list again", || !b.proxy.requests(&lists).is_empty());
    wait_until_run_by(&world, "ants", "b");
    b.assert_no_writes();
}

#[test]
fn a_lease_is_not_released_while_a_write_is_on_its_way() {
    let world = World::shared();
    let [mut a, mut b] = ["a", "b"].map(|pod| replica(&world, pod, NEVER_EXPIRES, [plugin(&world, "Ant")]));
    a.args.push("--request-timeout=5m".into());
    a.start();
    wait_until_run_by(&world, "ants", "a");
    b.start();
    eventually("both to be known", || system(&world).select(LEASE, "homeostat.dev/lease=replica").len() == 2);
    let slow = a.proxy.inject(Match::writes().resource("configmaps").name("ant"), Fault::Hold);
    world.apply(object(world.kind("Ant"), "ant", json!({"spec": {"note": "1"}})));
    eventually("the write to be held", || slow.hits() > 0);
    a.signal(Signal::TERM);
    a.wait_for_log("cut short");
    let renewals = || a.proxy.requests(&Match::writes().name("homeostat.plugin.ants")).len();
    let before = renewals();
    eventually("another write of the Lease", || renewals() > before);
    assert_eq!(holder(&world, "ants"), "a");

    slow.lift();
    assert!(a.wait_for_exit().success());
    converge(&world, "Ant", "ant");
    assert!(b.writes_to("configmaps").is_empty());
}

#[test]
fn a_host_that_is_killed_and_started_again_does_not_wait_but_a_live_namesake_does() {
    let world = World::shared();
    let [mut first, mut twin] =
        [(); 2].map(|()| replica(&world, "a", NEVER_EXPIRES, [plugin(&world, "Ant")]));
    first.start();
    converge(&world, "Ant", "one");
    first.kill();
    first.start();
    converge(&world, "Ant", "two");

    twin.start();
    converge(&world, "Ant", "three");
    assert_eq!([&first, &twin].map(|host| host.metric("leader_election_master_status", &[])), [1.0, 0.0]);
    assert!(twin.writes().is_empty());
}

#[test]
fn a_host_that_may_not_write_leases_says_so_and_writes_nothing_until_it_may() {
    let world = World::shared();
    let mut host = replica(&world, "a", &["--lease-retry-period=200ms"], [plugin(&world, "Ant")]);
    let refusal = host.proxy.inject(Match::writes().resource("leases"), Fault::Fail(403));
    host.start();
    host.wait_for_log("update and delete on leases");
    assert!(host.writes().iter().all(|write| !write.name.starts_with("ants")), "{:#?}", host.writes());
    refusal.lift();
    converge(&world, "Ant", "one");

    system(&world).delete(LEASE, "homeostat.plugin.ants");
    eventually("the Lease to come back", || holder(&world, "ants") == "a");
    converge(&world, "Ant", "two");
}

#[test]
fn lease_timings_that_are_unsafe_are_wrong_usage() {
    for (flag, says) in [
        ("--lease-renew-deadline=15s", "shorter than its duration"),
        ("--lease-retry-period=6s", "at most half"),
        ("--lease-duration=1ms", "at least 50ms"),
    ] {
        Ran::of(homeostat().args(["run", flag])).says(2, &[says]);
    }
}
