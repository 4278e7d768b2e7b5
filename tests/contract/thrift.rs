//! The host sends no request that it can do without.

use super::*;

/// What the status that the host wrote held at this JSON Pointer, each time.
fn statuses_written(status: Value, pointer: &str) -> Vec<Value> {
    let stage = Stage::new(&[CONFIG_MAP]);
    stage.play("a", json!({"children": [config_map("child", json!({}))], "status": status}));
    stage.reports("a", pointer, json!("in-sync"));
    let writes = stage.host.writes_to("shows");
    writes.iter().map(|write| write.json()["status"].pointer(pointer).unwrap().clone()).collect()
}

#[test]
fn a_condition_that_the_passs_own_writes_outdate_is_not_written() {
    let ready = json!({"type": "Ready", "status": "True", "reason": "Why", "message": "${diff.0.state}"});
    assert_eq!(statuses_written(json!({"conditions": [ready]}), "/conditions/0/message"), ["in-sync"]);
}

#[test]
fn any_other_part_of_a_status_is_written_however_soon_it_is_replaced() {
    assert_eq!(statuses_written(json!({"seen": "${diff.0.state}"}), "/seen"), ["missing", "in-sync"]);
}

#[test]
fn a_changed_word_needs_no_dry_run_and_what_may_be_a_quantity_gets_one() {
    let stage = Stage::new(&[CONFIG_MAP]);
    let dry_runs =
        || stage.host.proxy.requests(&Match::any().resource("configmaps").when(|it| it.dry_run)).len();
    let holds = |value: &str| stage.wait_for(CONFIG_MAP, "child", |child| child["data"]["key"] == value);
    let desire = |value: &str| {
        stage.converge("a", json!([config_map("child", json!({"key": value}))]));
        holds(value);
    };
    desire("first");
    desire("second");
    stage.patch(CONFIG_MAP, "child", json!({"data": {"key": "theirs"}}));
    holds("second");
    assert_eq!(dry_runs(), 0);

    desire("0.5");
    assert!(dry_runs() > 0);
}

#[test]
fn a_controller_that_ignores_its_status_is_not_shown_it_and_needs_one_pass_for_a_new_parent() {
    let stage = Stage::with(&[CONFIG_MAP], |_, manifest| {
        manifest["controllers"][0]["parent"]["ignoreStatus"] = true.into();
        json!({})
    });
    let script = |note: &str| {
        let child = config_map("child", json!({"note": note, "seen": "<${parent.status.mood}>"}));
        json!({"children": [child], "status": {"mood": "calm"}})
    };
    stage.play("a", script("first"));
    stage.reports("a", "/mood", json!("calm"));
    stage.host.settle();
    assert_eq!(stage.host.passes("puppet"), 1);

    stage.play("a", script("second"));
    let child = stage.wait_for(CONFIG_MAP, "child", |child| child["data"]["note"] == "second");
    assert!(!text(&child["data"]["seen"]).contains("calm"), "{child}");
    stage.patch(SHOW, "a/status", json!({"status": {"mood": "theirs"}}));
    stage.reports("a", "/mood", json!("calm"));
}

#[test]
fn what_the_server_drops_or_respells_costs_no_dry_run_after_a_restart_and_is_still_repaired() {
    const STATEFUL_SET: Kind = ("apps/v1", "StatefulSet");
    let mut stage = Stage::new(&[STATEFUL_SET]);
    let container = json!({"env": [], "args": [], "resources": {"limits": {"cpu": 0.5, "memory": "1024Mi"}}});
    let claim = |size: &str| {
        let spec = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}});
        json!({"metadata": {"name": "data", "labels": {}}, "spec": spec})
    };
    let tolerations = json!([{"key": "spot", "operator": "Exists", "value": ""}]);
    let spec = json!({"replicas": 0, "volumeClaimTemplates": [claim("2048Mi")], "template": {"spec": {"tolerations": tolerations}}});
    stage.converge(
        "a",
        json!([merged(deployment("db", container), json!({"kind": "StatefulSet", "spec": spec}))]),
    );
    stage.rests();
    assert!(
        stage.host.proxy.requests(&Match::any().resource("statefulsets").when(|it| it.dry_run)).is_empty()
    );

    let theirs = json!([{"key": "other", "operator": "Exists"}]);
    stage.patch(STATEFUL_SET, "db", json!({"spec": {"template": {"spec": {"tolerations": theirs}}}}));
    stage
        .wait_for(STATEFUL_SET, "db", |it| it["spec"]["template"]["spec"]["tolerations"][0]["key"] == "spot");
}
