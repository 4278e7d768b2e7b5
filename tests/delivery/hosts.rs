//! One plugin on the hosts of two namespaces.

use super::*;

fn second_host(stage: &Stage, plugin: Plugin) -> (Api, Host) {
    let (system, mut host) = (stage.add_namespace("second"), stage.stopped_host([plugin]));
    host.namespace.clone_from(&system.namespace);
    (system, host)
}

#[test]
fn a_second_host_gets_only_the_namespaces_that_the_first_does_not_serve() {
    let (stage, mut first) = Stage::serving(&["a"]);
    let (system, mut second) = second_host(&stage, stage.childless("2"));
    second.start();
    let names_the_first = format!("the host in the namespace {} serves Thing objects", stage.host_namespace);
    system.wait_for_plugin("demo", "Refused", &names_the_first);
    first.restart();
    stage.assert_served_by("a", "1");
    second.assert_no_writes();

    let other = stage.add_namespace("other");
    second.install(&stage.demo("2").with(json!({"grant": {"namespaces": [other.namespace]}})));
    other.apply(object(stage.thing, "b", json!({})));
    other.wait_for(CONFIG_MAP, "b", |child| child["data"]["version"] == "2");
    first
        .install(&stage.demo("1").with(json!({"grant": {"namespaces": [stage.namespace, other.namespace]}})));
    stage.wait_for_state("Refused", &format!("the host in the namespace {}", system.namespace));
    stage.assert_served_by("a", "1");
}

#[test]
fn of_two_hosts_that_start_at_once_one_serves() {
    let stage = Stage::new();
    let (mut first, (system, mut second)) =
        (stage.stopped_host([stage.demo("1")]), second_host(&stage, stage.demo("2")));
    first.spawn();
    second.spawn();
    let state = |system: &Api| system.get(PLUGIN, "demo")["status"]["state"].as_str().map(String::from);
    let states = || {
        [state(&stage.system), state(&system)]
            .into_iter()
            .flatten()
            .collect::<std::collections::BTreeSet<_>>()
    };
    until("one to be refused", states, |states| states.iter().eq(["Live", "Refused"]));
}

#[test]
fn a_plugin_that_comes_back_does_not_serve_parents_that_another_host_has_taken_meanwhile() {
    let (stage, first) = Stage::serving(&["a"]);
    first.remove("demo");
    stage.wait_for_state("Removed", "");
    let (_, mut second) = second_host(&stage, stage.demo("2"));
    second.start();
    stage.wait_for_version("a", "2");
    first.proxy.forget_requests();
    first.install(&stage.demo("1"));
    stage.wait_for_state("Refused", "serves Thing objects");
    first.assert_no_writes();
}

#[test]
fn not_even_a_forced_rollback_takes_another_hosts_parents() {
    let stage = Stage::new();
    let other = stage.add_namespace("other");
    let within = |version: &str, namespaces: Value| {
        stage.demo(version).with(json!({"grant": {"namespaces": namespaces}}))
    };
    let first = stage.host([within("1", json!([stage.namespace, other.namespace]))]);
    stage.wait_for_state("Live", "Version 1");
    first.install(&within("2", json!([stage.namespace])));
    stage.wait_for_state("Live", "Version 2");
    let (system, mut second) = second_host(&stage, within("3", json!([other.namespace])));
    second.start();
    system.wait_for_plugin("demo", "Live", "Version 3");
    stage.run(&["rollback", "demo", "--force"]).expect(1, "serves Thing objects");
}

#[test]
fn release_leaves_the_finalizers_in_a_namespace_that_has_moved_to_another_host() {
    let stage = Stage::new();
    let other = stage.add_namespace("other");
    let within = |version: &str, namespaces: Value| {
        let mut plugin = stage.demo(version).with(json!({"grant": {"namespaces": namespaces}}));
        plugin.settings["config"]["manifest"]["controllers"][0]["finalize"] = true.into();
        plugin
    };
    let first = stage.host([within("1", json!([stage.namespace, other.namespace]))]);
    stage.add_parents(&["a"], "1");
    first.install(&within("2", json!([stage.namespace])));
    stage.wait_for_state("Live", "Version 2");
    let (_, mut second) = second_host(&stage, within("3", json!([other.namespace])));
    second.start();
    other.apply(object(stage.thing, "b", json!({})));
    other.wait_for(CONFIG_MAP, "b", |child| child["data"]["version"] == "3");

    first.remove("demo");
    stage.wait_for_state("Removed", "(1 now)");
    let released = stage.run(&["release", "demo"]).out;
    assert_eq!(released.trim(), format!("Released Thing {}/a", stage.namespace));

    // The other host would never take off the finalizer of a controller that it has not had.
    let theirs = other.get(stage.thing, "b")["metadata"]["finalizers"][0].take();
    let earlier = text(&theirs).replace("main", "earlier");
    other.patch(stage.thing, "b", json!({"metadata": {"finalizers": [theirs, earlier]}}));
    stage.run(&["release", "demo", "--parent", &format!("{}/Thing", stage.thing.0)]).expect(0, "/b");
    assert_eq!(other.get(stage.thing, "b")["metadata"]["finalizers"], json!([theirs]));
}
