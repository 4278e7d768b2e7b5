//! What a host need not do again, since the one before it has.

use super::*;

fn has_note(world: &World, name: &str, note: &str) {
    world.wait_for(CONFIG_MAP, name, |child| child["data"]["note"] == note);
}

fn lists(world: &World, host: &Host) -> usize {
    host.proxy.requests(&Match::any().verb(Verb::List).namespace(&world.namespace)).len()
}

/// They have the parent `before`, and the standby's caches are filled.
fn leader_and_standby(world: &World) -> [Host; 2] {
    let [mut a, mut b] = ["a", "b"].map(|pod| replica(world, pod, NEVER_EXPIRES, [plugin(world, "Ant")]));
    a.start();
    converge(world, "Ant", "before");
    b.start();
    let watches = Match::any().verb(Verb::Watch).namespace(&world.namespace);
    eventually("the standby's watches", || b.proxy.requests(&watches).len() >= 2);
    [a, b]
}

#[test]
fn after_a_clean_stop_only_the_parents_that_have_changed_get_a_pass() {
    let world = World::shared();
    let (mut host, kind) = (world.host([plugin(&world, "Ant")]), world.kind("Ant"));
    let names = ["edited", "drifted", "bereft", "unlabelled", "same"];
    names.iter().for_each(|name| converge(&world, "Ant", name));
    // What is inherited is handed on.
    for _ in 0..2 {
        host.settle();
        host.stop();
        host.start();
        eventually("it to serve", || host.metric("homeostat_rollout_busy", &[]) == 0.0);
        host.settle();
        assert_eq!(host.passes("ants"), 0);
    }
    assert!(
        system(&world).get(LEASE, "homeostat.plugin.ants")["metadata"]["annotations"][HANDOVER].is_null()
    );

    host.stop();
    world.patch(kind, "edited", json!({"spec": {"note": "2"}}));
    world.patch(CONFIG_MAP, "drifted", json!({"data": {"note": "theirs"}}));
    world.delete(CONFIG_MAP, "bereft");
    world.patch(CONFIG_MAP, "unlabelled", json!({"metadata": {"labels": null}}));
    host.start();
    [("edited", "n2"), ("drifted", "n1"), ("bereft", "n1")]
        .iter()
        .for_each(|(name, note)| has_note(&world, name, note));
    world.wait_for(CONFIG_MAP, "unlabelled", |child| child["metadata"]["labels"].is_object());
    host.settle();
    let mut explain = homeostat();
    explain.args(["explain", &format!("ants.{}/same", world.group), "-n", &world.namespace]);
    explain.args(["--host-namespace", &world.host_namespace, "--kubeconfig"]).arg(&world.kubeconfig);
    assert_says(&succeed(&mut explain), &["None was needed"]);

    world.patch(CONFIG_MAP, "same", json!({"data": {"note": "theirs"}}));
    has_note(&world, "same", "n1");
}

#[test]
fn a_parent_gets_its_pass_under_new_settings_and_where_it_read_more_than_its_children() {
    let world = World::shared();
    let mut manifest = world.manifest("ants", "Ant", &[CONFIG_MAP]);
    manifest["reads"] = json!([{"apiVersion": "v1", "kind": "ConfigMap"}]);
    let (mut host, kind) = (world.host([Plugin::puppet(manifest.clone())]), world.kind("Ant"));
    let child = |name: &str, note: &str| [object(CONFIG_MAP, name, json!({"data": {"note": note}}))];
    world.apply(object(CONFIG_MAP, "source", json!({"data": {"note": "old"}})));
    let reads = json!({"source": {"get": {"kind": "ConfigMap", "name": "source"}}});
    let spec = json!({"reads": reads, "children": child("reader", "${reads.source.data.note}")});
    world.apply(object(kind, "reader", json!({"spec": spec})));
    world.apply(object(kind, "plain", json!({"spec": {}})));
    has_note(&world, "reader", "old");
    host.settle();

    host.stop();
    world.patch(CONFIG_MAP, "source", json!({"data": {"note": "new"}}));
    host.start();
    has_note(&world, "reader", "new");
    host.settle();

    host.stop();
    host.install(
        &Plugin::puppet(manifest).with(json!({"config": {"script": {"children": child("${name}", "set")}}})),
    );
    host.start();
    has_note(&world, "plain", "set");
}

#[test]
fn a_standby_takes_over_with_no_list_and_no_pass_and_then_sees_changes() {
    let world = World::shared();
    let [mut a, b] = leader_and_standby(&world);
    converge(&world, "Ant", "after");
    a.settle();
    b.settle();

    let listed = lists(&world, &b);
    a.stop();
    wait_until_run_by(&world, "ants", "b");
    eventually("it to serve", || b.metric("homeostat_rollout_busy", &[]) == 0.0);
    b.settle();
    assert_eq!((lists(&world, &b), b.passes("ants")), (listed, 0));
    world.delete(CONFIG_MAP, "before");
    has_note(&world, "before", "n1");
}

#[test]
fn after_a_write_whose_reply_was_lost_the_successor_lists_again() {
    let world = World::shared();
    let [mut a, b] = leader_and_standby(&world);
    a.proxy.inject_times(1, Match::writes().resource("configmaps").name("after"), Fault::DropReply);
    converge(&world, "Ant", "after");
    a.settle();

    let listed = lists(&world, &b);
    a.stop();
    eventually("the successor to list", || lists(&world, &b) > listed);
}

#[test]
fn a_default_that_a_crd_gains_reaches_its_parents_whether_or_not_a_host_runs_meanwhile() {
    let world = World::shared();
    let children = [object(CONFIG_MAP, "${name}", json!({"data": {"note": "<${parent.spec.size}>"}}))];
    let plugin = Plugin::puppet(world.manifest("ants", "Ant", &[CONFIG_MAP]));
    let mut host = world.host([plugin.with(json!({"config": {"script": {"children": children}}}))]);
    world.apply(object(world.kind("Ant"), "a", json!({"spec": {}})));
    world.wait_until_present(CONFIG_MAP, "a");
    let set_default = |size: &str| {
        let path = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties";
        let value = json!({"size": {"type": "string", "default": size}});
        world.patch(
            CRD,
            &format!("ants.{}", world.group),
            json!([{"op": "add", "path": path, "value": value}]),
        );
        world.wait_for(world.kind("Ant"), "a", |parent| parent["spec"]["size"] == size);
    };
    host.settle();
    host.stop();
    set_default("small");
    host.start();
    has_note(&world, "a", "<small>");

    host.settle();
    set_default("large");
    has_note(&world, "a", "<large>");
}
