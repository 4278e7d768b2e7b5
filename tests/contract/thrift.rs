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
