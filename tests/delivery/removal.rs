//! A plugin that goes, and what it leaves.

use super::*;

const OURS: &str = "homeostat.dev/demo.main";

fn finalizing(stage: &Stage, version: &str, controller: &str) -> Plugin {
    let mut plugin = stage.demo(version);
    let entry = &mut plugin.settings["config"]["manifest"]["controllers"][0];
    (entry["finalize"], entry["name"]) = (true.into(), controller.into());
    plugin
}

fn finalizers(stage: &Stage, parent: &str) -> Value {
    stage.get(stage.thing, parent)["metadata"]["finalizers"].take()
}

#[test]
fn removing_a_plugin_deletes_nothing_and_release_frees_its_parents() {
    let stage = Stage::new();
    let mut host = stage.host([finalizing(&stage, "1", "main")]);
    stage.add_parents(&["doomed", "kept"], "1");
    stage.patch(stage.thing, "kept", json!({"metadata": {"finalizers": [OURS, "homeostat.dev/demo2.main"]}}));
    stage.run(&["release", "demo"]).expect(1, "has not been removed");

    host.assert_at_rest();
    host.remove("demo");
    let status = stage
        .wait_for_state("Removed", &format!("`homeostat release demo --namespace {}`", stage.host_namespace));
    assert!(status["message"].as_str().unwrap().contains("(2 now)") && status["version"].is_null());
    stage.delete(stage.thing, "doomed");
    host.restart();
    host.assert_no_writes();

    stage.run(&["release", "demo", "--dry-run"]).expect(0, "Would release Thing");
    assert_eq!(finalizers(&stage, "doomed"), json!([OURS]));
    stage.run(&["release", "demo"]).expect(0, "/doomed");
    stage.wait_until_gone(stage.thing, "doomed");
    assert_eq!(finalizers(&stage, "kept"), json!(["homeostat.dev/demo2.main"]));
    assert!(!stage.get(CONFIG_MAP, "kept").is_null());

    stage.wait_for_state("Removed", "kubectl delete plugin demo");
    stage.system.delete(PLUGIN, "demo");
    eventually("its copies to go", || stage.labelled("homeostat.dev/kept-for").is_empty());
    host.settle();
    assert!(stage.system.get(PLUGIN, "demo").is_null());
}

#[test]
fn release_works_when_the_host_and_its_records_have_gone() {
    let stage = Stage::new();
    let mut host = stage.host([finalizing(&stage, "1", "main")]);
    stage.add_parents(&["a"], "1");
    host.stop();
    stage.run(&["release", "demo", "--force", "--dry-run", "-o", "json"]).expect(0, r#""name": "a""#);
    stage.system.delete(PLUGIN, "demo");
    stage.run(&["release", "demo"]).expect(1, "--parent");
    stage.run(&["release", "demo", "--parent", &format!("{}/Thing", stage.thing.0)]).expect(0, "Released");
    assert!(finalizers(&stage, "a").is_null());
}

#[test]
fn the_finalizer_of_a_controller_that_a_new_version_drops_can_be_released_alone() {
    let stage = Stage::new();
    let host = stage.host([finalizing(&stage, "1", "main")]);
    stage.add_parents(&["a"], "1");
    host.install(&finalizing(&stage, "2", "next").with(json!({"config": {"script": {"children": []}}})));
    stage.wait_for_state("Live", "homeostat release demo");
    until("the new finalizer", || finalizers(&stage, "a"), |all| all[1] == "homeostat.dev/demo.next");
    stage.run(&["release", "demo"]).expect(0, "Released");
    assert_eq!(finalizers(&stage, "a"), json!(["homeostat.dev/demo.next"]));
}

#[test]
fn a_plugin_that_comes_back_is_measured_against_its_last_good_version() {
    let (stage, host) = Stage::serving(&["a"]);
    host.remove("demo");
    stage.wait_for_state("Removed", "");
    stage.set_note("a", "poison");
    host.install(&stage.fragile("2"));
    stage.wait_for_state("Held", "/a");
    stage.assert_served_by("a", "1");
}

#[test]
fn a_plugin_object_that_is_deleted_right_after_its_source_stays_away() {
    let stage = Stage::new();
    let _host = stage.host([stage.demo("1")]);
    stage.system.apply(object(CONFIG_MAP, "second", json!({
        "metadata": {"labels": {"homeostat.dev/plugin-source": "true"}}, "data": {"other.wasm": "no component"},
    })));
    stage.system.wait_for_plugin("other", "Refused", "");
    // One write takes the first name away and brings another, which shows when the host has seen it.
    stage.system.patch(
        CONFIG_MAP,
        "second",
        json!({"data": {"other.wasm": null, "later.wasm": "none either"}}),
    );
    stage.system.wait_for_plugin("later", "Refused", "");
    stage.system.delete(PLUGIN, "other");
    stage.system.wait_until_gone(LEASE, "homeostat.plugin.other");
    assert!(stage.system.get(PLUGIN, "other").is_null());
}

#[test]
fn the_plugin_object_of_a_running_plugin_comes_back_with_its_memory() {
    let (stage, _host) = Stage::serving(&["a"]);
    let before = stage.wait_for_state("Live", "");
    stage.system.delete(PLUGIN, "demo");
    assert_eq!(stage.wait_for_state("Live", "")["rollout"], before["rollout"]);
}
