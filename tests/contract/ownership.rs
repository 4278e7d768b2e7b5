//! Whose an object is, and that only our own are ever pruned.

use super::*;

#[test]
fn an_object_that_is_not_ours_is_left_alone_and_the_parent_recovers_when_it_goes() {
    let mut stage = Stage::new(&[CONFIG_MAP]);
    let theirs = stage.apply(config_map("c", json!({"v": "theirs"})));
    stage.play("a", json!({"children": [config_map("c", json!({"v": "ours"})), config_map("d", json!({}))]}));
    stage.fails("a", "Foreign", &["ConfigMap", "/c", "made by test"]);
    stage.rests_after(&["configmaps/d"]);
    assert_eq!(stage.get(CONFIG_MAP, "c"), theirs);

    stage.delete(CONFIG_MAP, "c");
    stage.succeeds("a");
    assert_eq!(stage.get(CONFIG_MAP, "c")["data"]["v"], "ours");
}

#[test]
fn two_controllers_of_one_parent_keep_their_own_children_and_status() {
    let mut stage = Stage::with(&[CONFIG_MAP], |_, manifest| {
        let second = merged(manifest["controllers"][0].clone(), json!({"name": "second"}));
        manifest["controllers"].as_array_mut().unwrap().push(second);
        json!({})
    });
    let part = |name: &str| json!({"children": [config_map(name, json!({}))], "status": {name: "here", "conditions": [{"type": name, "status": "True"}]}});
    stage.play("a", json!({"controllers": {"main": part("one"), "second": part("two")}}));
    let parent = stage
        .wait_for(SHOW, "a", |parent| parent["status"]["one"] == "here" && parent["status"]["two"] == "here");
    assert_eq!(parent["status"]["conditions"].as_array().unwrap().len(), 4);
    stage.rests_after(&["configmaps/one", "configmaps/two"]);

    stage.play("a", json!({"controllers": {"main": {"status": {"other": 1}}, "second": part("two")}}));
    stage.wait_until_gone(CONFIG_MAP, "one");
    let parent = stage.wait_for(SHOW, "a", |parent| parent["status"]["one"].is_null());
    assert_eq!(
        (&parent["status"]["two"], &condition(&parent, "two")["status"]),
        (&json!("here"), &json!("True"))
    );
    assert_ne!(stage.get(CONFIG_MAP, "two"), Value::Null);
}

#[test]
fn of_two_parents_that_want_one_child_the_first_keeps_it_and_the_second_says_whose_it_is() {
    let stage = Stage::new(&[CONFIG_MAP]);
    let children = json!([config_map("c", json!({"of": "${name}"}))]);
    stage.converge("first", children.clone());
    stage.play("second", json!({"children": children}));
    stage.fails("second", "Foreign", &[&format!("belongs to Show {}/first", stage.namespace)]);
    assert_eq!(stage.get(CONFIG_MAP, "c")["data"]["of"], "first");

    stage.converge("first", json!([]));
    stage.wait_for(CONFIG_MAP, "c", |map| map["data"]["of"] == "second");
}

#[test]
fn an_object_that_copies_our_marks_is_never_pruned() {
    let stage = Stage::new(&[CONFIG_MAP]);
    stage.converge("a", json!([config_map("c", json!({}))]));
    let marks = stage.get(CONFIG_MAP, "c")["metadata"].take();
    let copy = |name, fields: &[&str]| {
        let metadata: Value = fields.iter().map(|field| (field.to_string(), marks[field].clone())).collect();
        stage.apply(object(CONFIG_MAP, name, json!({"metadata": metadata})))
    };
    let copies = [copy("labels", &["labels"]), copy("all", &["labels", "annotations", "ownerReferences"])];
    stage.converge("a", json!([]));
    stage.host.settle();
    assert_eq!(stage.get(CONFIG_MAP, "c"), Value::Null);
    assert_eq!([stage.get(CONFIG_MAP, "labels"), stage.get(CONFIG_MAP, "all")], copies);
}

#[test]
fn stripped_marks_are_put_back_on_the_same_child_even_after_a_restart() {
    let mut stage = Stage::new(&[CONFIG_MAP]);
    let once = with_options(config_map("once", json!({"v": "${random}"})), json!({"update": "create-only"}));
    stage.converge("a", json!([config_map("c", json!({"v": "1"})), once]));
    let marks = |child: &Value| {
        let metadata = &child["metadata"];
        json!([
            metadata["uid"],
            child["data"],
            metadata["labels"],
            metadata["annotations"]["homeostat.dev/owner"],
            metadata["ownerReferences"]
        ])
    };
    let before = ["c", "once"].map(|name| (name, marks(&stage.get(CONFIG_MAP, name))));
    let all = json!({"labels": null, "annotations": null, "ownerReferences": null});
    let strips =
        [json!({"labels": null}), json!({"annotations": null}), json!({"ownerReferences": null}), all];
    for (strip, while_stopped) in strips.iter().map(|strip| (strip, false)).chain([(&strips[3], true)]) {
        if while_stopped {
            stage.host.stop();
        }
        before.iter().for_each(|(name, _)| drop(stage.patch(CONFIG_MAP, name, json!({"metadata": strip}))));
        if while_stopped {
            stage.host.start();
        }
        before.iter().for_each(|(name, before)| {
            drop(stage.wait_for(CONFIG_MAP, name, |child| marks(child) == *before))
        });
    }
    stage.rests();
}

#[test]
fn nothing_is_pruned_when_desire_fails_traps_or_runs_out_of_time() {
    let stage = Stage::with(&[CONFIG_MAP], |_, _| json!({"limits": {"timeMs": LOOP_MS}}));
    stage.converge("a", json!([config_map("c", json!({}))]));
    for (act, reason) in [
        (json!({"fail": {"reason": "Broken", "message": "no"}}), "Broken"),
        (json!({"panic": "oh"}), "Trapped"),
        (json!({"loop": true}), "LimitExceeded"),
    ] {
        stage.play("a", json!({"desire": [act]}));
        stage.fails("a", reason, &[]);
    }
    assert_eq!(stage.accepted(), ["configmaps/c"]);
}

#[test]
fn children_of_a_kind_that_a_new_version_drops_are_still_removed_after_a_restart() {
    let mut stage = Stage::new(&[CONFIG_MAP, SECRET]);
    let script = json!({"children": [config_map("c", json!({})), object(SECRET, "s", json!({}))]});
    stage.play("a", script);
    stage.succeeds("a");
    stage.patch(SHOW, "a", json!({"metadata": {"annotations": {"homeostat.dev/paused": "true"}}}));
    stage.play("a", json!({"children": [config_map("c", json!({}))]}));
    stage.wait_for_condition(SHOW, "a", RECONCILED, "Unknown");

    stage.host.install(&Plugin::puppet(merged(manifest(&stage, &[CONFIG_MAP]), json!({"version": "2.0.0"}))));
    let plugins = stage.within(&stage.host_namespace);
    plugins.wait_for(PLUGIN, "puppet", |plugin| plugin["status"]["version"] == "2.0.0");
    stage.host.restart();
    stage.host.settle();
    assert_ne!(stage.get(SECRET, "s"), Value::Null);

    stage.patch(SHOW, "a", json!({"metadata": {"annotations": null}}));
    stage.wait_until_gone(SECRET, "s");
}

#[test]
fn a_parent_made_again_under_its_name_inherits_nothing() {
    let stage = Stage::new(&[CONFIG_MAP]);
    let script = json!({
        "children": [config_map("c", json!({})), config_map("Invalid_Name", json!({}))],
        "steps": [{"apply": target(CONFIG_MAP, "c")}, {"apply": target(CONFIG_MAP, "Invalid_Name"), "options": {"label": "old"}}],
        "status": {"outcomes": "${count:outcomes}"},
    });
    stage.play("a", script);
    stage.reports("a", "/outcomes", json!(1));
    // The child lingers, as if the garbage collector were slow, and the host never sees the name free.
    let child = stage.patch(CONFIG_MAP, "c", json!({"metadata": {"finalizers": ["test.example/hold"]}}));
    stage.host.settle();
    let lag = stage.host.proxy.hold_events(Match::any());
    stage.delete(SHOW, "a");
    stage.play("a", json!({"reconcile": [{"log": "the new one has ${count:outcomes} outcomes and ${count:diff} children"}]}));
    stage.host.proxy.expire_watches(Match::any().resource("shows"));
    lag.lift();

    assert!(stage.host.wait_for_log("the new one has").contains("0 outcomes and 0 children"));
    stage.succeeds("a");
    assert_eq!(stage.get(CONFIG_MAP, "c")["metadata"]["annotations"], child["metadata"]["annotations"]);
}
