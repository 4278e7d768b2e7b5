//! A status that tools understand, and pausing.

use super::*;

fn ready(status: &str, message: &str) -> Value {
    json!({"conditions": [{"type": "Ready", "status": status, "reason": "Why", "message": message, "lastTransitionTime": "${random}"}]})
}

#[test]
fn a_conditions_time_moves_only_with_its_status() {
    let mut stage = Stage::new(&[]);
    stage.play("a", json!({"status": ready("True", "one")}));
    stage.kubectl(&["wait", "--for=condition=Ready", "shows.contract.test.example/a", "--timeout=90s"]);
    stage.rests();

    const LONG_AGO: &str = "2001-01-01T00:00:00Z";
    stage.host.stop();
    stage.patch(
        SHOW,
        "a/status",
        json!([{"op": "replace", "path": "/status/conditions/0/lastTransitionTime", "value": LONG_AGO}]),
    );
    stage.host.start();
    stage.play("a", json!({"status": ready("True", "two")}));
    let same = stage.wait_for_condition(SHOW, "a", "Ready", "True");
    assert_eq!((&same["message"], &same["lastTransitionTime"]), (&json!("two"), &json!(LONG_AGO)));

    let parent = stage.play("a", json!({"status": ready("False", "two")}));
    assert_ne!(stage.wait_for_condition(SHOW, "a", "Ready", "False")["lastTransitionTime"], LONG_AGO);
    stage.reports("a", "/observedGeneration", parent["metadata"]["generation"].clone());
}

#[test]
fn a_parent_is_not_ready_while_a_step_or_any_controllers_pass_fails() {
    let mut stage = Stage::with(&[CONFIG_MAP], |_, manifest| {
        manifest["controllers"]
            .as_array_mut()
            .unwrap()
            .push(json!({"name": "second", "parent": entry(SHOW)}));
        json!({})
    });
    let script = |main: Value, second: Value| json!({"controllers": {"main": merged(main, json!({"status": ready("True", "fine")})), "second": second}});
    stage.play("a", script(json!({"children": [config_map("Bad", json!({}))]}), json!({})));
    assert!(
        stage.wait_for_condition(SHOW, "a", "Ready", "False")["message"].as_str().unwrap().contains("/Bad")
    );

    let fail = json!({"fail": {"reason": "Broken", "message": "by design", "retry": "on-change"}});
    stage.play("a", script(json!({}), json!({"desire": [fail]})));
    stage.wait_for(SHOW, "a", |parent| {
        condition(parent, "Ready")["message"] == "by design"
            && condition(parent, RECONCILED)["status"] == "True"
    });
    stage.rests();

    stage.play("a", script(json!({}), json!({})));
    stage.wait_for_condition(SHOW, "a", "Ready", "True");
}

#[test]
fn a_failure_keeps_the_last_status_unless_it_brings_one_and_retries_as_it_says() {
    let stage = Stage::new(&[]);
    let fail = |fields: Value| json!({"desire": [{"fail": merged(json!({"reason": "Broken", "message": "no"}), fields)}]});
    stage.play("a", json!({"status": {"size": 1}}));
    stage.succeeds("a");
    stage.play("a", fail(json!({"retry": "on-change"})));
    stage.fails("a", "Broken", &[]);
    assert_eq!(stage.get(SHOW, "a")["status"]["size"], 1);
    stage.host.settle();

    let before = stage.host.passes("puppet");
    stage.play("a", fail(json!({"retry": 10, "status": {"why": "told"}})));
    stage.reports("a", "/why", json!("told"));
    assert_eq!(stage.get(SHOW, "a")["status"]["size"], Value::Null);
    eventually("more retries than backoff would allow", || stage.host.passes("puppet") > before + 20);
}

#[test]
fn a_status_that_the_schema_refuses_is_reported_in_the_hosts_condition() {
    let stage = Stage::with(&[], |world, manifest| {
        *manifest = world.manifest("puppet", "Typed", &[]);
        let status =
            json!({"type": "object", "required": ["size"], "properties": {"size": {"type": "integer"}}});
        manifest["crds"][0]["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["status"] =
            status;
        json!({})
    });
    stage.apply(object(stage.kind("Typed"), "a", json!({"spec": {"status": {"sise": 1}}})));
    let failed = stage.wait_for_condition(stage.kind("Typed"), "a", RECONCILED, "False");
    assert!(failed["message"].as_str().unwrap().contains(".status.sise"), "{failed}");
    stage.host.assert_at_rest();
}

#[test]
fn a_built_in_parent_gets_status_where_the_manifest_opts_in_until_it_is_deselected() {
    let balancer = json!({"ingress": [{"hostname": "lb.example"}]});
    let mut stage = Stage::with(&[], |_, manifest| {
        manifest["controllers"][0]["parent"] = entry_with(SERVICE, json!({"selector": "lb", "status": true}));
        json!({"config": {"script": {"status": {"loadBalancer": balancer}}}, "grant": {"rules": [{"kind": "Service", "verbs": ["parent"], "subresources": ["status"]}]}})
    });
    stage.apply(object(SERVICE, "s", json!({"metadata": {"labels": {"lb": ""}}, "spec": {"type": "LoadBalancer", "ports": [{"port": 80}]}})));
    stage.wait_for(SERVICE, "s", |service| service["status"] == json!({"loadBalancer": balancer}));
    stage.rests();
    stage.patch(SERVICE, "s", json!({"metadata": {"labels": null}}));
    stage.wait_for(SERVICE, "s", |service| service["status"]["loadBalancer"]["ingress"].is_null());
}

#[test]
fn pausing_a_parent_or_the_plugin_stops_the_writes_and_says_so() {
    let stage = Stage::new(&[CONFIG_MAP]);
    let plugin = Plugin::puppet(manifest(&stage, &[CONFIG_MAP]));
    let by_annotation = |paused: bool| {
        drop(stage.patch(
            SHOW,
            "a",
            json!({"metadata": {"annotations": {"homeostat.dev/paused": paused.to_string()}}}),
        ))
    };
    let by_settings = |paused: bool| stage.host.install(&plugin.clone().with(json!({"paused": paused})));
    stage.converge("a", json!([config_map("c", json!({}))]));
    for (pause, words) in
        [(&by_annotation as &dyn Fn(bool), "homeostat.dev/paused"), (&by_settings, "settings")]
    {
        pause(true);
        let paused = stage.wait_for_condition(SHOW, "a", RECONCILED, "Unknown");
        assert!(
            paused["reason"] == "Paused" && paused["message"].as_str().unwrap().contains(words),
            "{paused}"
        );
        stage.host.assert_at_rest();
        stage.delete(CONFIG_MAP, "c");
        stage.host.assert_no_writes();
        pause(false);
        stage.succeeds("a");
        stage.wait_until_present(CONFIG_MAP, "c");
    }
}
