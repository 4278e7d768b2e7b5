//! Holds, approvals, canaries and rollbacks.

use super::*;

#[test]
fn a_version_that_returns_no_children_is_held_across_the_loss_of_the_pod_until_it_is_approved() {
    let (stage, mut host) = Stage::serving(&["a", "b"]);
    host.assert_at_rest();
    host.install(&stage.childless("2"));
    let held = stage.wait_for_state("Held", "all of the plugin's children (2)");
    assert!(!held["message"].as_str().unwrap().contains("grant"));
    stage.replace_pod(&mut host);
    host.assert_no_writes();
    stage.assert_served_by("a", "1");

    stage.run(&["approve", "demo", "0123456789ab"]).expect(1, offered(&held));
    stage.run(&["approve", "demo", "latest"]).expect(2, "hexadecimal");
    stage.run(&["approve", "other", offered(&held)]).expect(1, "no plugin other");
    stage.run(&["approve", "demo", &offered(&held)[7..19]]).expect(0, "Live. Version 2");
    stage.wait_until_gone(CONFIG_MAP, "a");
}

#[test]
fn a_parent_that_fails_under_both_versions_neither_holds_nor_rolls_back() {
    let stage = Stage::new();
    let host = stage.host([stage.fragile("1")]);
    stage.add_parents(&["a"], "1");
    stage.set_note("b", "poison");
    stage.wait_for_condition(stage.thing, "b", &reconciled("demo", "main"), "False");
    host.install(&stage.fragile("2"));
    stage.wait_for_version("a", "2");
    stage.set_note("c", "poison");
    stage.system.wait_for(PLUGIN, "demo", |plugin| plugin["status"]["failing"] == 2);
    host.settle();
    stage.assert_served_by("a", "2");
}

#[test]
fn more_than_ten_and_a_tenth_of_the_children_need_an_approval_which_the_settings_can_give() {
    let stage = Stage::new();
    let with_children = |version: &str, count: usize| {
        let mut child = object(CONFIG_MAP, "c${index}", json!({"data": {"version": version}}));
        child["times"] = count.into();
        stage.demo(version).with(json!({"config": {"script": {"children": [child]}}}))
    };
    let host = stage.host([with_children("1", 40)]);
    stage.set_note("a", "");
    eventually("every child", || children_at(&stage, "1") == 40);
    host.install(&with_children("2", 30));
    eventually("ten to go", || children_at(&stage, "2") == 30 && children_at(&stage, "1") == 0);
    host.settle();

    host.install(&with_children("3", 19));
    let held = stage.wait_for_state("Held", "11 objects, more than both 10 and 10% of the 30 children");
    host.install(&with_children("3", 19).with(json!({"rollout": {"approve": offered(&held)}})));
    eventually("eleven to go", || children_at(&stage, "3") == 19 && children_at(&stage, "2") == 0);

    // That approval was for one version. A wider limit is for all.
    host.install(&with_children("4", 1).with(json!({"rollout": {"approve": offered(&held)}})));
    stage.wait_for_state("Held", "18 objects");
    host.install(&with_children("4", 1).with(json!({"rollout": {"maxDeletes": 18}})));
    stage.wait_for_version("c0", "4");
}

#[test]
fn a_child_that_is_going_anyway_does_not_hide_the_loss_of_all_the_others() {
    let (stage, host) = Stage::serving(&["a", "b"]);
    stage.patch(CONFIG_MAP, "b", json!({"metadata": {"finalizers": ["example.com/slow"]}}));
    stage.delete(CONFIG_MAP, "b");
    // One watch tells of both, so the host knows of the first once it has mended the second.
    stage.delete(CONFIG_MAP, "a");
    stage.wait_for_version("a", "1");
    host.settle();
    host.install(&stage.childless("2"));
    stage.wait_for_state("Held", "all of the plugin's children (1)");
}

#[test]
fn a_newer_version_does_not_wait_for_the_shadow_run_of_one_that_hangs() {
    let (stage, host) = Stage::serving(&["a"]);
    let (gate, manifest) = (Gate::open(), stage.manifest("demo", "Thing", &[CONFIG_MAP]));
    host.install(&gate.puppet(manifest));
    let _shadow = gate.wait();
    stage.assert_served_by("a", "1");
    host.install(&stage.demo("3"));
    stage.wait_for_version("a", "3");
}

#[test]
fn a_narrower_grant_that_is_not_in_force_is_reported() {
    let stage = Stage::new();
    let rules = json!({"grant": {"rules": [{"kind": "Secret", "verbs": ["read"]}]}});
    let reader = stage
        .demo("1")
        .with(json!({"config": {"manifest": {"reads": [{"apiVersion": "v1", "kind": "Secret"}]}}}));
    let host = stage.host([reader.clone().with(rules)]);
    stage.wait_for_state("Live", "");
    host.install(&reader);
    stage.wait_for_state("Refused", "keeps its own grant, which allows more than the offered one (in rules)");
}

#[test]
fn recreating_counts_as_deleting() {
    let (stage, host) = Stage::serving(&["a"]);
    let mut plugin = stage.demo("2");
    plugin.settings["config"]["script"]["children"][0]["options"] = json!({"update": "recreate"});
    host.install(&plugin);
    stage.wait_for_state("Held", "delete or recreate all");
}

#[test]
fn children_are_safe_from_a_first_version_even_if_the_host_has_no_record() {
    let (stage, mut host) = Stage::serving(&["a"]);
    host.stop();
    stage.system.delete(PLUGIN, "demo");
    host.install(&stage.childless("2"));
    host.proxy.forget_requests();
    host.start();
    assert!(stage.wait_for_state("Held", "all of the plugin's children")["version"].is_null());
    host.assert_no_writes();
}

#[test]
fn a_version_that_starts_failing_is_rolled_back_and_stays_out_until_it_is_approved() {
    let (stage, mut host) = Stage::serving(&["a", "b"]);
    host.install(&stage.fragile("2"));
    stage.wait_for_version("a", "2");
    // The way back does not depend on the host's memory.
    host.restart();
    stage.set_note("b", "poison");
    let status = stage.wait_for_state("RolledBack", "/b");
    stage.wait_for_version("a", "1");
    stage.wait_for_condition(stage.thing, "b", &reconciled("demo", "main"), "True");

    stage.set_note("b", "");
    host.restart();
    host.settle();
    stage.assert_served_by("a", "1");
    stage.run(&["approve", "demo", offered(&status)]).expect(0, "Live");
    stage.wait_for_version("a", "2");
}

#[test]
fn a_version_whose_children_the_server_refuses_does_not_stay() {
    let (stage, host) = Stage::serving(&["a"]);
    let mut plugin = stage.demo("2");
    plugin.settings["config"]["script"]["children"][0]["data"]["not a key"] = "x".into();
    host.install(&plugin);
    let is_out =
        |plugin: &Value| ["Held", "RolledBack"].map(Value::from).contains(&plugin["status"]["state"]);
    assert!(
        stage.system.wait_for(PLUGIN, "demo", is_out)["status"]["message"]
            .as_str()
            .unwrap()
            .contains("not a key")
    );
    stage.assert_served_by("a", "1");
}

#[test]
fn a_rollback_that_would_delete_too_much_is_left_to_a_person() {
    let stage = Stage::new();
    let host = stage.host([stage.childless("1")]);
    for parent in ["a", "b"] {
        stage.set_note(parent, "");
        stage.wait_for_condition(stage.thing, parent, &reconciled("demo", "main"), "True");
    }
    host.install(&stage.fragile("2"));
    ["a", "b"].iter().for_each(|parent| stage.wait_for_version(parent, "2"));
    stage.set_note("b", "poison");
    stage.wait_for_state("Live", "not brought back without `homeostat rollback --force`");
    stage.run(&["rollback", "demo"]).says(1, &["all of the plugin's children (2)", "add --force"]);
    stage.assert_served_by("a", "2");
    stage.run(&["rollback", "demo", "--force"]).expect(0, "RolledBack");
    stage.wait_until_gone(CONFIG_MAP, "a");
}

#[test]
fn rollback_restores_code_and_settings_once_and_the_next_version_ends_it() {
    let (stage, host) = Stage::serving(&["a"]);
    let first = stage.wait_for_state("Live", "");
    stage.run(&["rollback", "demo"]).expect(1, "no earlier version");
    host.install(&stage.demo("1").rebuilt("other code"));
    stage.system.wait_for(PLUGIN, "demo", |plugin| plugin["status"]["digest"] != first["digest"]);
    stage.run(&["rollback", "demo", "-o", "json"]).expect(0, first["digest"].as_str().unwrap());
    stage.run(&["rollback", "demo"]).expect(1, "no earlier version");

    // Only one file changes. Between two, the host may find a version that would be the one to return to.
    host.install(&stage.demo("3").rebuilt("other code"));
    stage.wait_for_version("a", "3");
    stage.run(&["rollback", "demo"]).expect(0, "Version 1");
    stage.wait_for_version("a", "1");
}

#[test]
fn a_rollback_takes_out_no_version_by_surprise_while_the_last_push_does_not_serve() {
    let (stage, host) = Stage::serving(&["a"]);
    host.install(&stage.demo("2"));
    let live = stage.wait_for_state("Live", "Version 2");
    let digest = text(&live["shortDigest"]);
    for (plugin, state) in [
        (stage.childless("3"), "Held"),
        (stage.demo("4").with(json!({"config": {"describeError": "no"}})), "Refused"),
    ] {
        host.install(&plugin);
        stage.wait_for_state(state, "");
        stage.run(&["rollback", "demo"]).says(1, &[state, &format!("`homeostat rollback demo {digest} ")]);
    }
    stage.run(&["rollback", "demo", "0123abcd"]).expect(1, "not 0123abcd");
    stage.assert_served_by("a", "2");
    stage.run(&["rollback", "demo", digest]).expect(0, "Version 1");
}

#[test]
fn a_copy_that_has_been_deleted_is_made_again_from_the_source_or_given_up() {
    let (stage, mut host) = Stage::serving(&["a"]);
    host.install(&stage.demo("2"));
    stage.wait_for_version("a", "2");
    host.stop();
    stage.system.kubectl(&["delete", "configmaps", "-l", "homeostat.dev/kept-for=demo"]);
    host.start();
    stage.assert_served_by("a", "2");
    assert_eq!(stage.labelled("homeostat.dev/kept-for=demo").len(), 1);
    stage.run(&["rollback", "demo"]).expect(1, "no earlier version");
}

#[test]
fn a_canary_serves_only_the_selected_parents_across_a_restart_until_it_is_approved() {
    let (stage, mut host) = Stage::serving(&["early", "late"]);
    stage.patch(stage.thing, "early", json!({"metadata": {"labels": {"ring": "0"}}}));
    host.install(&stage.demo("2").with(json!({"rollout": {"canary": {"selector": "ring=0"}}})));
    stage.wait_for_version("early", "2");
    let status = stage.wait_for_state("Canary", "as a canary");
    host.assert_at_rest();
    host.restart();
    host.assert_no_writes();
    stage.assert_served_by("late", "1");
    stage.assert_served_by("early", "2");

    let settings = std::fs::read(host.plugins_dir().join("demo.yaml")).unwrap();
    host.write_file("demo.yaml", b"rolout: {}");
    stage.wait_for_state("Refused", "as a canary");
    host.restart();
    stage.assert_served_by("early", "2");
    host.write_file("demo.yaml", &settings);
    stage.wait_for_state("Canary", "");

    stage.run(&["approve", "demo", offered(&status)]).expect(0, "Live");
    stage.wait_for_version("late", "2");
}

#[test]
fn a_canary_takes_a_share_of_the_parents_and_the_rest_after_its_time() {
    let (stage, host) = Stage::serving(&[]);
    add_many(&stage, 40);
    host.install(&stage.demo("2").with(json!({"rollout": {"canary": {"percent": 50}}})));
    stage.wait_for_state("Canary", "");
    host.settle();
    assert!((1..40).contains(&children_at(&stage, "2")));

    host.install(&stage.demo("2").with(json!({"rollout": {"canary": {"percent": 50, "seconds": 1}}})));
    eventually("every child to follow", || children_at(&stage, "2") == 40);
}

#[test]
fn a_canary_that_fails_is_rolled_back_before_the_others_meet_it() {
    let (stage, host) = Stage::serving(&["early", "late"]);
    stage.patch(stage.thing, "early", json!({"metadata": {"labels": {"ring": "0"}}}));
    host.assert_at_rest();
    host.install(
        &stage.fragile("2").with(json!({"rollout": {"canary": {"selector": "ring", "seconds": 600}}})),
    );
    stage.wait_for_version("early", "2");
    stage.set_note("early", "poison");
    stage.wait_for_state("RolledBack", "/early");
    stage.wait_for_version("early", "1");
    assert!(host.object_writes().iter().all(|write| write.name != "late"));
}

#[test]
fn a_pause_stops_what_serves_even_while_the_offered_version_is_held() {
    let (stage, host) = Stage::serving(&["a"]);
    host.install(&stage.childless("2").with(json!({"paused": true})));
    stage.wait_for_state("Held", "is paused");
    stage.set_note("a", "meanwhile");
    stage.wait_for_condition(stage.thing, "a", &reconciled("demo", "main"), "Unknown");
    host.settle();
    assert_eq!(stage.get(CONFIG_MAP, "a")["data"]["note"], "n");

    // The old version gets no pass between the pause and its fix.
    host.proxy.forget_requests();
    host.install(&stage.demo("3"));
    stage.wait_for(CONFIG_MAP, "a", |child| child["data"] == json!({"version": "3", "note": "nmeanwhile"}));
    assert_eq!(host.object_writes().iter().filter(|write| write.resource == "configmaps").count(), 1);
}
