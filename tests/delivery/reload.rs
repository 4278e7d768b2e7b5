//! What a reload costs, and what it leaves behind.

use super::*;

fn with_a_secret(stage: &Stage, version: &str) -> Plugin {
    let mut plugin = stage.demo(version);
    let config = &mut plugin.settings["config"];
    config["manifest"]["controllers"] =
        stage.manifest("demo", "Thing", &[CONFIG_MAP, SECRET])["controllers"].take();
    config["script"]["children"].as_array_mut().unwrap().push(object(SECRET, "${name}", json!({})));
    plugin
}

#[test]
fn the_same_logic_in_other_bytes_writes_to_no_parent_or_child() {
    let (stage, host) = Stage::serving(&["a", "b"]);
    host.assert_at_rest();
    let before = reloads(&host);
    host.install(&stage.demo("1").rebuilt("again"));
    eventually("the reload", || reloads(&host) > before);
    host.assert_no_writes();
    assert_eq!(host.writes_to("customresourcedefinitions").len(), 0);
}

#[test]
fn a_new_kind_is_watched_and_the_watch_stops_when_nobody_needs_it() {
    let (stage, host) = Stage::serving(&["a"]);
    let watches = || host.metric("homeostat_watches", &[]);
    let before = watches();
    host.install(&with_a_secret(&stage, "2"));
    stage.wait_until_present(SECRET, "a");
    assert!(watches() > before);
    host.install(&stage.demo("3").with(json!({"rollout": {"allowDeleteAll": true}})));
    stage.wait_until_gone(SECRET, "a");
    until("the watch to stop", watches, |now| *now == before);
}

#[test]
fn a_kind_that_is_no_longer_owned_is_remembered_across_a_restart() {
    let stage = Stage::new();
    let mut host = stage.host([with_a_secret(&stage, "1")]);
    stage.add_parents(&["a"], "1");
    stage.wait_until_present(SECRET, "a");
    host.install(
        &stage
            .demo("2")
            .with(json!({"config": {"script": {"steps": []}}, "rollout": {"allowDeleteAll": true}})),
    );
    stage.wait_for_state("Live", "Version 2");
    host.install(&stage.demo("3").with(json!({"config": {"script": {"steps": []}}})));
    stage.wait_for_state("Live", "Version 3");
    host.kill();
    assert!(!stage.get(SECRET, "a").is_null());

    host.install(&stage.demo("4"));
    host.start();
    stage.wait_until_gone(SECRET, "a");
    stage.system.wait_for(PLUGIN, "demo", |plugin| !plugin["status"]["owned"].to_string().contains("Secret"));
}

#[test]
fn a_version_that_needs_a_kind_that_is_not_served_waits_for_it() {
    let (stage, host) = Stage::serving(&["a"]);
    let reads = json!([{"apiVersion": stage.kind("Late").0, "kind": "Late"}]);
    host.install(&stage.demo("2").with(json!({"config": {"manifest": {"reads": reads}}})));
    stage.wait_for_state("Waiting", "Late");
    stage.assert_served_by("a", "1");
    stage.apply(stage.crd("Late"));
    stage.wait_for_version("a", "2");
}

#[test]
fn a_version_that_owns_a_kind_that_is_not_served_waits_only_if_it_desires_such_a_child() {
    let (stage, host) = Stage::serving(&["a"]);
    let owning = |version: &str, kind: Kind| {
        let mut plugin = stage.demo(version);
        plugin.settings["config"]["manifest"]["controllers"] =
            stage.manifest("demo", "Thing", &[CONFIG_MAP, kind])["controllers"].take();
        plugin
    };
    host.install(&owning("2", stage.kind("Optional")));
    let status = stage.wait_for_state("Live", "Version 2");
    assert!(!text(&status["message"]).contains("Optional"), "{status}");

    let mut desiring = owning("3", stage.kind("Late"));
    let children = desiring.settings["config"]["script"]["children"].as_array_mut().unwrap();
    children.push(object(stage.kind("Late"), "${name}", json!({})));
    host.install(&desiring);
    stage.wait_for_state("Waiting", "Late");
    stage.apply(stage.crd("Late"));
    stage.wait_for_version("a", "3");
}
