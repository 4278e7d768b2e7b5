//! What a pass read wakes its parent, and no other.

use super::*;

fn reading() -> Stage {
    Stage::with(&[], |_, manifest| {
        manifest["reads"] = json!([entry(CONFIG_MAP)]);
        json!({})
    })
}

/// The parents that have had a pass since the log was this long.
fn woken(stage: &Stage, since: usize) -> Vec<String> {
    stage.host.settle();
    let log = stage.host.log();
    let names = log[since..]
        .lines()
        .filter_map(|line| Some(line.split_once("pass of <")?.1.split_once('>')?.0.to_owned()));
    names.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

fn script(read: Value, seen: &str) -> Value {
    json!({"reads": {"r": read}, "desire": [{"log": "pass of <${name}>"}], "status": {"seen": seen}})
}

#[test]
fn a_get_wakes_its_parent_when_the_object_appears_changes_or_goes() {
    let stage = reading();
    for name in ["a", "b"] {
        stage.play(name, script(json!({"get": target(CONFIG_MAP, name)}), "${text:reads.r.data.v}"));
        stage.succeeds(name);
    }
    let absent = stage.get(SHOW, "a")["status"]["seen"].take();
    stage.host.settle();
    let since = stage.host.log().len();
    for value in ["1", "2"] {
        stage.apply(config_map("a", json!({"v": value})));
        stage.reports("a", "/seen", json!(value));
    }
    stage.apply(config_map("unread", json!({})));
    stage.delete(CONFIG_MAP, "a");
    stage.reports("a", "/seen", absent);
    assert_eq!(woken(&stage, since), ["a"]);
}

#[test]
fn a_find_wakes_its_parent_when_an_object_enters_or_leaves_the_selector() {
    let stage = reading();
    for name in ["a", "b", "c"] {
        let query = entry_with(CONFIG_MAP, json!({"labels": format!("app=db,team={name}")}));
        stage.play(name, script(json!({"find": query}), "${count:reads.r}"));
        stage.reports(name, "/seen", json!(0));
    }
    stage.host.settle();
    let since = stage.host.log().len();
    let label = |team| {
        stage.apply(object(CONFIG_MAP, "m", json!({"metadata": {"labels": {"app": "db", "team": team}}})))
    };
    label("a");
    stage.reports("a", "/seen", json!(1));
    assert_eq!(woken(&stage, since), ["a"]);
    label("b");
    stage.reports("a", "/seen", json!(0));
    stage.reports("b", "/seen", json!(1));
    assert_eq!(woken(&stage, since), ["a", "b"]);
}

#[test]
fn a_read_that_the_plugin_no_longer_makes_wakes_nobody() {
    let stage = reading();
    for name in ["old", "new"] {
        stage.play("a", script(json!({"get": target(CONFIG_MAP, name)}), ""));
        stage.succeeds("a");
    }
    stage.host.settle();
    let since = stage.host.log().len();
    stage.apply(config_map("old", json!({})));
    assert_eq!(woken(&stage, since), [""; 0]);
}

#[test]
fn a_pass_never_sees_less_than_the_last_one_wrote() {
    let stage = Stage::with(&[CONFIG_MAP], |_, manifest| {
        manifest["reads"] = json!([entry(CONFIG_MAP)]);
        json!({})
    });
    stage.host.settle();
    stage.host.proxy.hold_events(Match::any().resource("configmaps"));
    let script = |children: Value| {
        let find = entry_with(CONFIG_MAP, json!({"labels": "homeostat.dev/parent-uid"}));
        json!({"children": children, "reads": {"found": {"find": find}}, "status": {"count": "${count:reads.found}", "v": "${reads.found.0.data.v}"}})
    };
    for value in ["1", "2"] {
        stage.play("a", script(json!([config_map("c", json!({"v": value}))])));
        stage.reports("a", "/v", json!(value));
    }
    stage.play("a", script(json!([])));
    stage.reports("a", "/count", json!(0));
    assert_eq!(stage.accepted(), ["configmaps/c"; 3]);
}
