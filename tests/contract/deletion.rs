//! Parents that go or stop being selected, and the finalizer that waits for the host.

use super::*;

fn finalizers(object: &Value) -> Value {
    object["metadata"]["finalizers"].clone()
}

fn finalizing(owns: &[Kind]) -> Stage {
    Stage::with(owns, |_, manifest| {
        manifest["controllers"][0]["finalize"] = true.into();
        json!({})
    })
}

/// With ConfigMaps in the namespace that is returned, and ClusterRoles.
fn far_reaching() -> (Stage, Api) {
    let stage = Stage::with(&[CONFIG_MAP, CLUSTER_ROLE], |world, manifest| {
        let far = world.add_namespace("far").namespace;
        manifest["controllers"][0]["owns"][0]["namespaces"] = json!([far]);
        json!({"grant": {"namespaces": [world.namespace, far], "rules": [
            {"kind": "ConfigMap", "verbs": ["own"], "namespaces": [far]},
            {"group": "rbac.authorization.k8s.io", "kind": "ClusterRole", "verbs": ["own"]},
        ]}})
    });
    let far = stage.within(&format!("{}-far", stage.namespace));
    (stage, far)
}

fn far_children(stage: &Stage, far: &Api) -> Value {
    json!([
        config_map("near", json!({})),
        object(CONFIG_MAP, "far", json!({"metadata": {"namespace": far.namespace}})),
        object(CLUSTER_ROLE, &stage.namespace, json!({})),
    ])
}

#[test]
fn children_beyond_the_parents_namespace_are_removed_through_a_finalizer_that_is_there_only_for_them() {
    let (mut stage, far) = far_reaching();
    stage.converge("a", json!([config_map("near", json!({}))]));
    assert_eq!(finalizers(&stage.get(SHOW, "a")), Value::Null);

    let held = stage.host.proxy.inject(Match::writes().resource("clusterroles"), Fault::Hold);
    stage.play("a", json!({"children": far_children(&stage, &far)}));
    eventually("the ClusterRole to be on its way", || held.hits() > 0);
    assert_eq!(
        finalizers(&stage.get(SHOW, "a")),
        json!([FINALIZER]),
        "it comes before the first child that needs it"
    );
    held.lift();
    stage.succeeds("a");
    for child in [far.get(CONFIG_MAP, "far"), stage.get(CLUSTER_ROLE, &stage.namespace)] {
        assert!(child.is_object() && child["metadata"]["ownerReferences"].is_null());
    }
    stage.converge("a", json!([config_map("near", json!({}))]));
    stage.wait_for(SHOW, "a", |parent| finalizers(parent).is_null());

    stage.converge("a", far_children(&stage, &far));
    stage.host.kill();
    stage.delete(SHOW, "a");
    stage.host.start();
    stage.wait_until_gone(SHOW, "a");
    assert_eq!(
        [far.get(CONFIG_MAP, "far"), stage.get(CLUSTER_ROLE, &stage.namespace)],
        [Value::Null, Value::Null]
    );
}

#[test]
fn the_finalizer_goes_with_the_last_far_child_even_where_no_status_starts_another_pass() {
    let stage = Stage::with(&[CLUSTER_ROLE], |_, manifest| {
        manifest["controllers"][0]["parent"]["ignoreStatus"] = true.into();
        json!({"grant": {"rules": [{"group": "rbac.authorization.k8s.io", "kind": "ClusterRole", "verbs": ["own"]}]}})
    });
    stage.play("a", json!({"children": [object(CLUSTER_ROLE, &stage.namespace, json!({}))], "status": {}}));
    stage.succeeds("a");
    assert_eq!(finalizers(&stage.get(SHOW, "a")), json!([FINALIZER]));
    stage.play("a", json!({"children": [], "status": {}}));
    stage.wait_for(SHOW, "a", |parent| finalizers(parent).is_null());
}

#[test]
fn a_parent_deleted_with_orphaning_leaves_all_its_children() {
    let (stage, far) = far_reaching();
    stage.converge("a", far_children(&stage, &far));
    stage.host.settle();
    // The host learns that the owner reference is gone before it learns why.
    let lag = stage.host.proxy.hold_events(Match::any().resource("shows"));
    stage.try_delete(SHOW, "a", json!({"propagationPolicy": "Orphan"})).unwrap();
    stage.wait_until_gone(SHOW, "a");
    lag.lift();
    stage.host.settle();
    for child in
        [stage.get(CONFIG_MAP, "near"), far.get(CONFIG_MAP, "far"), stage.get(CLUSTER_ROLE, &stage.namespace)]
    {
        assert!(child.is_object() && child["metadata"]["ownerReferences"].is_null(), "{child:#}");
    }
}

#[test]
fn a_host_that_dies_halfway_through_an_orphaning_deletion_still_leaves_all_children() {
    let (mut stage, far) = far_reaching();
    stage.converge("a", far_children(&stage, &far));
    stage.host.settle();
    let refusal = stage.host.proxy.inject(Match::writes().resource("clusterroles"), Fault::Fail(500));
    stage.try_delete(SHOW, "a", json!({"propagationPolicy": "Orphan"})).unwrap();
    stage.wait_for(CONFIG_MAP, "near", |child| {
        child["metadata"]["annotations"].to_string().contains("orphaned")
    });
    stage.wait_for(SHOW, "a", |parent| finalizers(parent) == json!([FINALIZER]));
    stage.host.kill();
    refusal.lift();
    stage.host.start();
    stage.wait_until_gone(SHOW, "a");
    assert!(stage.get(CLUSTER_ROLE, &stage.namespace).is_object());
}

#[test]
fn an_orphaning_deletion_keeps_the_children_that_the_finalizing_plan_deletes() {
    let stage = finalizing(&[CONFIG_MAP]);
    let names = ["surplus", "desired"];
    let (children, steps) = (
        names.map(|it| config_map(it, json!({}))),
        names.map(|it| json!({"delete": target(CONFIG_MAP, it)})),
    );
    let deleting = json!({"children": [children[1]], "steps": steps, "finished": true});
    stage.play("a", json!({"children": children, "deleting": deleting}));
    let uids = names.map(|name| stage.wait_until_present(CONFIG_MAP, name)["metadata"]["uid"].take());
    stage.succeeds("a");
    stage.try_delete(SHOW, "a", json!({"propagationPolicy": "Orphan"})).unwrap();
    stage.wait_until_gone(SHOW, "a");
    assert_eq!(names.map(|name| stage.get(CONFIG_MAP, name)["metadata"]["uid"].take()), uids);
}

#[test]
fn a_finalizing_plan_that_comes_again_neither_fails_on_nor_deletes_what_was_left_behind() {
    for (policy, keep, may_delete_any) in [
        ("Orphan", false, false),
        ("Orphan", false, true),
        ("Background", true, false),
        ("Background", true, true),
    ] {
        let stage = Stage::with(&[CONFIG_MAP], |_, manifest| {
            manifest["controllers"][0]["finalize"] = true.into();
            if !may_delete_any {
                return json!({});
            }
            manifest["changes"] = json!([entry_with(CONFIG_MAP, json!({"verbs": ["delete"]}))]);
            json!({"grant": {"rules": [{"kind": "ConfigMap", "verbs": ["own", "delete"]}]}})
        });
        let (child, it) =
            (with_options(config_map("left", json!({})), json!({"keep": keep})), target(CONFIG_MAP, "left"));
        let play = |deleting| stage.play("a", json!({"children": [child], "deleting": deleting}));
        play(json!({"children": [], "steps": [{"delete": it}], "finished": false}));
        stage.succeeds("a");
        let uid = living(&stage, CONFIG_MAP, "left");
        stage.try_delete(SHOW, "a", json!({"propagationPolicy": policy})).unwrap();
        stage.wait_for(CONFIG_MAP, "left", |it| {
            it["metadata"]["annotations"].to_string().contains("orphaned")
        });

        let patch = json!({"target": it, "format": "merge", "body": {"data": {"said": "goodbye"}}});
        let steps = json!([{"apply": it}, {"patch": patch}, {"delete": it}]);
        play(json!({"children": [child], "steps": steps, "finished": true}));
        stage.wait_until_gone(SHOW, "a");
        assert_eq!(living(&stage, CONFIG_MAP, "left"), uid);
        assert_eq!(stage.get(CONFIG_MAP, "left")["data"]["said"], "goodbye");
    }
}

#[test]
fn an_orphaning_deletion_lets_the_finalizing_plan_delete_a_child_that_it_made() {
    let stage = finalizing(&[CONFIG_MAP]);
    let play = |deleting| {
        stage.play("a", json!({"children": [config_map("early", json!({}))], "deleting": deleting}))
    };
    play(json!({"steps": [], "finished": false}));
    stage.succeeds("a");
    stage.try_delete(SHOW, "a", json!({"propagationPolicy": "Orphan"})).unwrap();
    let parent = stage.wait_for(SHOW, "a", |parent| finalizers(parent) == json!([FINALIZER]));
    let deleted: jiff::Timestamp = parent["metadata"]["deletionTimestamp"].as_str().unwrap().parse().unwrap();
    eventually("the next second", || {
        (jiff::Timestamp::now().as_second() > deleted.as_second()).then_some(())
    });

    let step = |verb: &str| json!([{verb: target(CONFIG_MAP, "late")}]);
    play(json!({"children": [config_map("late", json!({}))], "steps": step("apply"), "finished": false}));
    stage.wait_until_present(CONFIG_MAP, "late");
    play(json!({"children": [], "steps": step("delete"), "finished": true}));
    stage.wait_until_gone(SHOW, "a");
    assert_eq!(stage.get(CONFIG_MAP, "late"), Value::Null);
    assert!(stage.get(CONFIG_MAP, "early").is_object());
}

#[test]
fn children_of_a_deleted_parent_are_not_made_again() {
    let stage = Stage::new(&[CONFIG_MAP]);
    let parents = [("front", "Foreground"), ("back", "Background")];
    parents.iter().for_each(|(name, _)| stage.converge(name, json!([config_map(name, json!({}))])));
    stage.host.assert_at_rest();
    // The host learns that the children are gone before it learns why.
    let lag = stage.host.proxy.hold_events(Match::any().resource("shows"));
    for (name, policy) in parents {
        stage.try_delete(SHOW, name, json!({"propagationPolicy": policy})).unwrap();
        stage.wait_until_gone(SHOW, name);
        stage.wait_until_gone(CONFIG_MAP, name);
    }
    stage.host.assert_no_writes();
    lag.lift();
}

#[test]
fn a_deleted_parent_stays_until_the_plugin_has_finished_and_every_step_has_succeeded() {
    let stage = finalizing(&[CONFIG_MAP]);
    stage.play("a", json!({"status": {"phase": "${phase}"}, "deleting": {"finished": false}}));
    stage.reports("a", "/phase", json!("active"));
    stage.delete(SHOW, "a");
    stage.reports("a", "/phase", json!("deleting"));

    let farewell = |name| json!({"deleting": {"children": [config_map(name, json!({}))], "steps": [{"apply": target(CONFIG_MAP, name)}], "finished": true}});
    stage.play("a", farewell("Invalid_Name"));
    stage.fails("a", "Invalid", &["Invalid_Name"]);
    stage.play("a", farewell("farewell"));
    stage.wait_until_gone(SHOW, "a");
    assert_eq!(stage.accepted(), ["configmaps/farewell"]);
}

#[test]
fn no_finalizer_is_lost_when_another_changes_at_the_same_time() {
    let stage = finalizing(&[]);
    let race = |change: &dyn Fn(), finalizer: Value| {
        let held =
            stage.host.proxy.inject_times(1, Match::writes().resource("shows").subresource(""), Fault::Hold);
        change();
        eventually("the host to edit the finalizers", || held.hits() == 1);
        stage.patch(SHOW, "a", finalizer);
        held.lift();
    };
    race(
        &|| drop(stage.play("a", json!({}))),
        json!({"metadata": {"finalizers": ["test.example/one", "test.example/two"]}}),
    );
    stage.wait_for(SHOW, "a", |parent| {
        finalizers(parent) == json!(["test.example/one", "test.example/two", FINALIZER])
    });
    race(&|| stage.delete(SHOW, "a"), json!([{"op": "remove", "path": "/metadata/finalizers/0"}]));
    stage.wait_for(SHOW, "a", |parent| finalizers(parent) == json!(["test.example/two"]));
}

#[test]
fn a_terminating_namespace_causes_no_error_loop_and_finalizers_still_run() {
    let stage = finalizing(&[CONFIG_MAP]);
    // The plugin goes on asking for its child, which the server now refuses.
    let child = json!({"children": [config_map("c", json!({}))], "steps": [{"apply": target(CONFIG_MAP, "c")}], "status": {"state": "${diff.0.state}", "phase": "${phase}"}});
    stage.play("a", merged(child, json!({"deleting": {"finished": false}})));
    stage.succeeds("a");
    stage.delete(NAMESPACE, &stage.namespace);
    stage.reports("a", "/state", json!("missing"));
    stage.reports("a", "/phase", json!("deleting"));
    stage.host.assert_at_rest();
    stage.succeeds("a");

    stage.patch(SHOW, "a", json!({"spec": {"deleting": {"finished": true}}}));
    stage.wait_until_gone(SHOW, "a");
}

#[test]
fn a_child_in_another_namespace_that_is_going_is_no_failure() {
    let (stage, far) = far_reaching();
    far.apply(object(CONFIG_MAP, "holder", json!({"metadata": {"finalizers": ["test.example/hold"]}})));
    stage.delete(NAMESPACE, &far.namespace);
    stage.play("a", json!({"children": far_children(&stage, &far)}));
    let refused = Match::writes().namespace(&far.namespace).when(|write| write.status == Some(403));
    eventually("the child to be refused", || !stage.host.proxy.requests(&refused).is_empty());
    stage.succeeds("a");
    far.patch(CONFIG_MAP, "holder", json!({"metadata": {"finalizers": null}}));
}

#[test]
fn a_removed_plugin_deletes_nothing_and_names_the_command_that_releases_its_parents() {
    let stage = finalizing(&[CONFIG_MAP]);
    stage.converge("a", json!([config_map("c", json!({}))]));
    stage.host.assert_at_rest();
    stage.host.remove("puppet");
    let plugins = stage.within(&stage.host_namespace);
    plugins.wait_for(PLUGIN, "puppet", |plugin| {
        plugin["status"].to_string().contains("homeostat release puppet")
    });
    stage.host.assert_no_writes();
    assert_eq!(finalizers(&stage.get(SHOW, "a")), json!([FINALIZER]));
}

fn selecting(finalize: bool) -> Stage {
    Stage::with(&[SECRET], |_, manifest| {
        let parent = entry_with(CONFIG_MAP, json!({"selector": "mirror=yes"}));
        manifest["controllers"][0] =
            json!({"name": "main", "parent": parent, "owns": [entry(SECRET)], "finalize": finalize});
        let script = json!({
            "children": [object(SECRET, "${name}", json!({}))],
            "steps": [{"emit": {"reason": "Seen", "message": "in phase ${phase}"}}],
            "converge": true,
            "status": {"ignored": true},
        });
        json!({"config": {"script": script}, "grant": {"rules": [{"kind": "ConfigMap", "verbs": ["parent"]}]}})
    })
}

fn label(value: &str) -> Value {
    json!({"metadata": {"labels": {"mirror": value}}})
}

#[test]
fn a_built_in_parent_is_selected_by_label_gets_events_and_loses_its_children_with_the_label() {
    let mut stage = selecting(false);
    stage.apply(config_map("other", json!({})));
    let parent = stage.apply(object(CONFIG_MAP, "a", label("yes")));
    stage.wait_for_event(CONFIG_MAP, "a", "in phase active");
    stage.rests_after(&["secrets/a"]);
    assert_eq!(stage.get(CONFIG_MAP, "a"), parent);

    stage.host.stop();
    stage.patch(CONFIG_MAP, "a", label("no"));
    stage.host.start();
    stage.wait_until_gone(SECRET, "a");
}

#[test]
fn a_controller_that_finalizes_sees_its_parent_deselected() {
    let stage = selecting(true);
    stage.apply(object(CONFIG_MAP, "a", label("yes")));
    stage.wait_until_present(SECRET, "a");
    stage.patch(CONFIG_MAP, "a", label("no"));
    stage.wait_for(CONFIG_MAP, "a", |parent| finalizers(parent).is_null());
    stage.wait_for_event(CONFIG_MAP, "a", "in phase deselected");
    assert_eq!(stage.get(SECRET, "a"), Value::Null);
}

#[test]
fn a_cluster_scoped_parent_owns_children_in_namespaces_without_a_finalizer() {
    let stage = Stage::with(&[CONFIG_MAP], |world, manifest| {
        manifest["crds"] = json!([merged(world.crd("Region"), json!({"spec": {"scope": "Cluster"}}))]);
        manifest["controllers"][0]["parent"] = entry(world.kind("Region"));
        manifest["controllers"][0]["owns"][0]["namespaces"] = json!(["*"]);
        json!({"grant": {"rules": [{"kind": "ConfigMap", "verbs": ["own"], "namespaces": ["*"]}]}})
    });
    let region = stage.kind("Region");
    stage.apply(object(region, "a", json!({"spec": {"children": [config_map("c", json!({}))]}})));
    let homeless = stage.wait_for_condition(region, "a", RECONCILED, "False");
    assert!(homeless["message"].as_str().unwrap().contains("needs a namespace"), "{homeless}");

    let child = object(CONFIG_MAP, "c", json!({"metadata": {"namespace": stage.namespace}}));
    stage.apply(object(region, "a", json!({"spec": {"children": [child]}})));
    assert_eq!(stage.wait_until_present(CONFIG_MAP, "c")["metadata"]["ownerReferences"][0]["kind"], "Region");
    assert_eq!(finalizers(&stage.get(region, "a")), Value::Null);
}

#[test]
fn a_far_child_that_the_last_plan_makes_is_removed_too() {
    let (stage, far) = far_reaching();
    let mut manifest = manifest(&stage, &[CONFIG_MAP]);
    manifest["controllers"][0]["finalize"] = true.into();
    manifest["controllers"][0]["owns"][0]["namespaces"] = json!([far.namespace]);
    let rules = json!([{"kind": "ConfigMap", "verbs": ["own"], "namespaces": ["*"]}]);
    stage.host.install(
        &Plugin::puppet(manifest)
            .with(json!({"grant": {"namespaces": [stage.namespace, far.namespace], "rules": rules}})),
    );
    let last = object(CONFIG_MAP, "last", json!({"metadata": {"namespace": far.namespace}}));
    let apply = json!({"apply": merged(target(CONFIG_MAP, "last"), json!({"namespace": far.namespace}))});
    stage.play("a", json!({"deleting": {"children": [last], "steps": [apply]}}));
    stage.wait_for(SHOW, "a", |parent| finalizers(parent) == json!([FINALIZER]));
    stage.delete(SHOW, "a");
    stage.wait_until_gone(SHOW, "a");
    stage.host.settle();
    assert_eq!(stage.accepted(), ["configmaps/last"; 2]);
    assert_eq!(far.get(CONFIG_MAP, "last"), Value::Null);
}
