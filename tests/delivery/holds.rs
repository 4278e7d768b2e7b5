//! What the hold finds in the diff, and which failures take a version out.

use super::*;

/// The demo, with further children of each parent.
fn with_children(stage: &Stage, version: &str, children: &[Value]) -> Plugin {
    let mut plugin = stage.demo(version);
    let config = &mut plugin.settings["config"];
    let owned = [CONFIG_MAP, CLAIM, SERVICE_ACCOUNT];
    config["manifest"]["controllers"] = stage.manifest("demo", "Thing", &owned)["controllers"].take();
    config["script"]["children"].as_array_mut().unwrap().extend_from_slice(children);
    plugin
}

fn account(name: &str) -> Value {
    object(SERVICE_ACCOUNT, name, json!({}))
}

/// The host has no plugin of its own, and version 1 is pushed.
fn pushed(children: &[Value]) -> (Stage, Host) {
    let stage = Stage::new();
    let host = stage.host([]);
    stage.push(&with_children(&stage, "1", children), &[]).expect(0, "Live");
    stage.add_parents(&["a", "b"], "1");
    (stage, host)
}

#[test]
fn a_version_that_renames_a_claim_is_held_and_neither_it_nor_its_rollback_deletes_one() {
    let (stage, _host) = pushed(&[claim("${name}-old", "1Gi")]);
    let renaming = with_children(&stage, "2", &[claim("${name}-new", "1Gi")]);
    stage
        .push(&renaming, &[])
        .says(1, &["Held", "To be retained, since they hold data: 2 PersistentVolumeClaim"]);
    assert_eq!(stage.names(CLAIM), ["a-old", "b-old"]);

    stage.run(&["approve", "demo", offered(&stage.wait_for_state("Held", ""))]).expect(0, "Live. Version 2");
    stage.wait_for_state("Live", "2 parents retain children");
    let claims = || ["a-new", "a-old", "b-new", "b-old"].map(|name| living(&stage, CLAIM, name));
    let before = claims();
    // Neither command may advise deleting the claim that its version is about to use.
    let rollback = stage.run(&["rollback", "demo"]);
    rollback.says(0, &["RolledBack", "To be retained", "/a-new"]);
    assert!(!rollback.out.contains("persistentvolumeclaim/a-old"), "{}", rollback.out);
    let status = stage.wait_for_state("RolledBack", "persistentvolumeclaim/a-new");
    let approval = stage.run(&["approve", "demo", offered(&status)]).expect(0, "Live. Version 2");
    assert!(!approval.out.contains("persistentvolumeclaim/a-new"), "{}", approval.out);
    stage.wait_for_state("Live", "persistentvolumeclaim/a-old");
    assert_eq!(claims(), before);
}

#[test]
fn what_a_later_plan_would_delete_counts_also_for_a_paused_parent() {
    let (stage, _host) = pushed(&[claim("${name}", "1Gi"), account("${name}")]);
    for parent in ["a", "b"] {
        stage.patch(
            stage.thing,
            parent,
            json!({"metadata": {"annotations": {"homeostat.dev/paused": "true"}}}),
        );
        stage.wait_for_condition(stage.thing, parent, &reconciled("demo", "main"), "Unknown");
    }
    // As a plan with waves does, this one only edits an earlier child.
    let first_wave =
        json!({"config": {"script": {"steps": [{"apply": {"kind": "ConfigMap", "name": "${name}"}}]}}});
    for (children, reason) in [
        ([account("${name}")], "children that hold data"),
        ([claim("${name}", "1Gi")], "it would delete every ServiceAccount (2), and make no other"),
    ] {
        stage
            .push(&with_children(&stage, "2", &children).with(first_wave.clone()), &[])
            .says(1, &["Held", reason]);
    }

    stage.patch(stage.thing, "a", json!({"metadata": {"annotations": null}}));
    let mut plan = homeostat();
    plan.args(["plan", "demo.wasm", "--settings", "demo.yaml", "--host-namespace", &stage.host_namespace]);
    let plan = Ran::of(plan.current_dir(stage.files.path()).env("KUBECONFIG", &stage.kubeconfig));
    plan.says(
        0,
        &[&format!("ServiceAccount {}/a is surplus, so a later pass may delete it", stage.namespace)],
    );
}

#[test]
fn a_version_that_renames_the_last_children_of_a_kind_serves_and_push_says_what_goes() {
    let (stage, _host) = pushed(&[account("${name}-old")]);
    let pushed = stage.push(&with_children(&stage, "2", &[account("${name}-new")]), &[]);
    pushed.says(0, &["Live", "To be deleted or recreated: 2 ServiceAccount", "/a-old"]);
    stage.wait_until_gone(SERVICE_ACCOUNT, "a-old");
}

#[test]
fn a_version_that_renames_its_controller_is_held() {
    let (stage, _host) = pushed(&[claim("${name}", "1Gi")]);
    let mut plugin = with_children(&stage, "2", &[]);
    plugin.settings["config"]["manifest"]["controllers"][0]["name"] = "renamed".into();
    stage.push(&plugin, &[]).says(1, &["Held", "Foreign", "controller main"]);
    plugin.settings["config"]["script"]["children"] = json!([]);
    stage.push(&plugin, &[]).says(1, &["Held", "children that hold data"]);
}

#[test]
fn a_version_with_one_refused_write_is_rolled_back_although_others_succeed_and_its_claim_stays() {
    let (stage, _host) = pushed(&[]);
    let refused = object(CONFIG_MAP, "${name}-extra", json!({"data": {"not a key": ""}}));
    stage
        .push(&with_children(&stage, "2", &[claim("${name}", "1Gi"), refused]), &["--no-wait"])
        .expect(0, "");
    stage.wait_for_state("RolledBack", "not a key");
    stage.wait_for_state("RolledBack", "is retained because it may hold data");
    stage.assert_served_by("a", "1");
    living(&stage, CLAIM, "a");
}

#[test]
fn new_parents_roll_a_version_back_only_if_they_fail_in_several_namespaces() {
    let stage = Stage::new();
    let tenants = ["one", "two"].map(|name| stage.add_namespace(name));
    let grant =
        json!({"grant": {"namespaces": [stage.namespace, tenants[0].namespace, tenants[1].namespace]}});
    let host = stage.host([stage.demo("1").with(grant.clone())]);
    stage.add_parents(&["a"], "1");
    host.install(&stage.fragile("2").with(grant));
    stage.wait_for_version("a", "2");
    let poisoned = |name| object(stage.thing, name, json!({"spec": {"note": "poison"}}));
    tenants[0].apply(poisoned("x"));
    tenants[0].apply(poisoned("y"));
    stage.system.wait_for(PLUGIN, "demo", |plugin| plugin["status"]["failing"] == 2);
    host.settle();
    stage.assert_served_by("a", "2");

    tenants[1].apply(poisoned("z"));
    stage.wait_for_state("RolledBack", "poisoned");
}
