//! Actions and labelled calls: their results outlast the host, and their keys tell a retry from a repeat.

use std::fs;

use super::key_service::KeyService;
use super::*;

/// With the action `order`, which gets a key for the name in its input.
fn start() -> (Sender, KeyService) {
    let world = World::shared();
    let service = KeyService::start(&world);
    let http = json!({"method": "POST", "url": service.server.url("/keys/${input}"), "headers": {"idempotency-key": "${key}"}});
    let order = json!({
        "reads": {"it": {"probe": {"http": http, "options": {"timeoutMs": 60_000}}, "must": true}},
        "acts": [{"log": "was given ${reads.it.body}"}],
        "when": [{"if": {"parent.spec.fails": true}, "acts": [{"fail": {"reason": "Spoilt", "message": "after ${reads.it.body}"}}]}],
        "result": {"key": "${reads.it.body}"},
    });
    let (mut entries, settings) = (service.entries(), json!({"config": {"actions": {"order": order}}}));
    (Sender::start_in(world, &[SECRET], entries["probes"].take(), entries["calls"].take(), settings), service)
}

fn order(input: &str) -> Value {
    json!({"extension": {"name": "act", "arguments": {"name": "order", "input": input}}})
}

/// Takes `step` while the Secret `key` is missing, and puts `value`, a part of the outcome, there.
fn keeper(step: Value, value: &str) -> Value {
    let secret = |data: Value| [object(SECRET, "key", data)];
    json!({
        "reads": {"held": {"get": {"kind": "Secret", "name": "key"}}},
        "children": secret(json!({"data": "${reads.held.data}"})),
        "when": [
            {"if": {"reads.held": null}, "children": [], "steps": [step]},
            {
                "if": {"outcomes.0.label": "order", "outcomes.0.error": null},
                "children": secret(json!({"stringData": {"key": format!("${{outcomes.0.reply.{value}}}")}})),
                "steps": null, "planOptions": {"acknowledge": ["order"]},
            },
        ],
    })
}

fn results(sender: &Sender) -> Vec<Value> {
    sender.world.within(&sender.world.host_namespace).select(SECRET, "homeostat.dev/results-of=sender")
}

#[track_caller]
fn assert_holds_the_only_key(sender: &Sender, service: &KeyService) {
    let held = secret_value(&sender.world.wait_until_present(SECRET, "key"), "key");
    until("the result to go", || results(sender), |all| all.iter().all(|it| it["data"]["body"].is_null()));
    sender.host.settle();
    assert_eq!(service.state().all(), [("a".to_owned(), held)]);
}

#[test]
fn a_labelled_calls_reply_outlasts_a_refused_write_and_a_kill() {
    let (mut sender, service) = start();
    let refusal = sender.host.proxy.inject(Match::writes().resource("secrets").name("key"), Fault::Fail(403));
    // Each try would get another key.
    let http = json!({"method": "POST", "url": service.server.url("/keys/a"), "headers": {"idempotency-key": "${random}"}});
    sender.parent(keeper(json!({"call": {"http": http}, "options": {"label": "order"}}), "body"));
    eventually("two refusals", || refusal.hits() >= 2);
    sender.host.kill();
    refusal.lift();
    sender.host.start();
    assert_holds_the_only_key(&sender, &service);
    assert_eq!(results(&sender), [Value::Null; 0]);
}

#[test]
fn sigterm_waits_for_an_action_and_for_the_storing_of_its_result_though_a_standby_waits() {
    let (mut sender, service) = start();
    let mut standby = sender.world.stopped_host([]);
    for file in ["sender.yaml", "sender.wasm"] {
        standby.write_file(file, &fs::read(sender.host.plugins_dir().join(file)).unwrap());
    }
    standby.start();
    service.state().is_slow = true;
    let parent = sender.parent(keeper(order("a"), "json.key"));
    eventually("the key to be made", || service.state().all().len() == 1);

    // The refusals outlast the second for which a handover waits for other passes.
    let stores = Match::writes().resource("secrets").namespace(&sender.world.host_namespace);
    let refusal = sender.host.proxy.inject_times(5, stores, Fault::Fail(403));
    sender.host.signal(Signal::TERM);
    sender.host.wait_for_log("stopping");
    service.state().is_slow = false;
    assert!(sender.host.wait_for_exit().success());
    assert_eq!(refusal.hits(), 5);
    sender.world.wait_for_event(sender.kind, &parent, "cannot be stored");

    sender.host = standby;
    assert_holds_the_only_key(&sender, &service);
    assert_eq!(sender.host.metric("homeostat_actions_total", &[]), 0.0);
}

#[test]
fn a_version_whose_action_crashes_is_rolled_back_and_one_whose_action_fails_is_not() {
    let (world, act) = (World::shared(), order("a"));
    let mut manifest = world.manifest("sender", "Sender", &[CONFIG_MAP]);
    manifest["actions"] = json!(["order"]);
    let version = |acts: Value| {
        Plugin::puppet(manifest.clone()).with(json!({"config": {"actions": {"order": {"acts": acts}}}}))
    };
    let (host, system) = (world.host([version(json!([]))]), world.within(&world.host_namespace));
    let kind = world.kind("Sender");
    world.apply(object(kind, "a", json!({"spec": {}})));
    host.settle();
    let go_live = |acts: Value| {
        let before = system.wait_for_plugin("sender", "Live", "");
        host.install(&version(acts));
        system.wait_for(PLUGIN, "sender", |plugin| plugin["status"]["digest"] != before["digest"]);
    };

    go_live(json!([{"fail": {"reason": "Outage", "message": "later", "retry": 100}}]));
    world.patch(kind, "a", json!({"spec": {"steps": [act]}}));
    eventually("many retries", || host.metric("homeostat_actions_total", &[]) >= 20.0);
    go_live(json!([{"panic": "a bug"}]));
    let status = system.wait_for_plugin("sender", "RolledBack", "ActionCrashed");

    // A version is not to blame for a crash that the one before it had too.
    let mut approve = homeostat();
    approve.args([
        "approve",
        "sender",
        text(&status["offered"]),
        "-n",
        &world.host_namespace,
        "--kubeconfig",
    ]);
    Ran::of(approve.arg(&world.kubeconfig)).expect(0, "Live");
    let crashes = || host.metric("homeostat_pass_failures_total", &[("reason", "ActionCrashed")]);
    let wait_for_crashes = |more: f64| {
        let before = crashes();
        eventually("more crashes", || crashes() >= before + more);
    };
    wait_for_crashes(1.0);
    go_live(json!([{"panic": "the same bug"}]));
    wait_for_crashes(4.0);
    assert_eq!(system.get(PLUGIN, "sender")["status"]["state"], "Live");
}

#[test]
fn a_retry_has_the_same_key_and_a_repeat_another_and_the_count_goes_with_the_parent() {
    let (mut sender, service) = start();
    let mut script = keeper(order("a"), "json.key");
    script["fails"] = true.into();
    let parent = sender.parent(script);
    assert_error(
        &sender.wait_for_failure(&parent),
        "ActionFailed",
        "order failed with Spoilt: after (hidden)",
    );
    sender.host.restart();
    sender.world.patch(sender.kind, &parent, json!({"spec": {"fails": false}}));
    assert_holds_the_only_key(&sender, &service);
    assert_eq!(
        sender.host.metric("homeostat_outside_requests_total", &[("purpose", "action"), ("result", "2xx")]),
        sender.host.metric("homeostat_actions_total", &[])
    );

    let first = service.state().all()[0].1.clone();
    sender.world.delete(SECRET, "key");
    sender.world.wait_for(SECRET, "key", |secret| !["", &first].contains(&&*secret_value(secret, "key")));
    assert_eq!(service.state().all().len(), 2);
    assert_says(&sender.host.log(), &["was given (hidden)", "run the action order"]);
    assert!(!sender.host.log().contains("one-time-key"));

    sender.host.stop();
    sender.world.delete(sender.kind, &parent);
    assert_eq!(results(&sender).len(), 1);
    sender.host.start();
    until("the count to go", || results(&sender), Vec::is_empty);
}

#[test]
fn a_result_stays_until_it_is_acknowledged_and_its_child_is_written_and_nothing_replaces_it() {
    let (sender, service) = start();
    let parent = sender.parent(json!({"steps": [order("a")], "status": {"has": "${count:outcomes}"}}));
    let edit = |spec: Value| sender.world.patch(sender.kind, &parent, json!({"spec": spec}));
    let wait_for_results =
        |count: u32| sender.world.wait_for(sender.kind, &parent, |it| it["status"]["has"] == count);
    wait_for_results(1);
    sender.host.assert_at_rest();

    edit(json!({"steps": [order("b")]}));
    assert_error(&sender.wait_for_failure(&parent), "Unacknowledged", "the action order was not run");
    let child = object(SECRET, "later", json!({}));
    edit(json!({"steps": [], "children": [child], "planOptions": {"acknowledge": ["order"]}}));
    sender.world.wait_for_condition(sender.kind, &parent, &reconciled("sender", "main"), "True");
    sender.host.assert_at_rest();
    wait_for_results(1);
    assert_eq!(service.state().all().len(), 1);

    edit(json!({"converge": true}));
    wait_for_results(0);
    for (steps, says) in [
        (json!([order("a"), order("b")]), "give each its own"),
        (json!([{"extension": {"name": "act", "arguments": {"name": "other"}}}]), "do not list \"other\""),
    ] {
        let parent = sender.parent(json!({"steps": steps}));
        assert_error(&sender.wait_for_failure(&parent), "InvalidPlan", says);
    }
    assert_eq!(service.state().all().len(), 1);
}

#[test]
fn plan_lists_an_action_and_a_recording_replays_it_without_its_key_or_the_token() {
    let (sender, service) = start();
    let (folder, mut script) = (Scratch::new().unwrap(), keeper(order("a"), "json.key"));
    let file = |name: &str| sender.host.plugins_dir().join(name).to_str().unwrap().to_owned();
    let (code, settings) = (file("sender.wasm"), file("sender.yaml"));
    fs::write(
        folder.path().join("new.json"),
        object(sender.kind, "new", json!({"spec": script})).to_string(),
    )
    .unwrap();
    let planned = sender.run(&folder, &["plan", &code, "--settings", &settings, "-f", "new.json"]);
    assert_says(&(planned.out + &planned.err), &["run the action order", "input: a", "1 to run"]);
    assert_eq!((service.server.connections(), results(&sender).len()), (0, 0));

    // The server quotes the token, and the step after the action fails, so the pass is kept.
    script["reads"]["echo"] = json!({"probe": get(&service.server.url("/me"))});
    let doomed =
        json!({"call": {"http": {"method": "POST", "url": service.server.url("/token")}}, "after": [0]});
    script["when"][0]["steps"] = json!([order("a"), doomed]);
    let parent = sender.parent(script);
    assert_holds_the_only_key(&sender, &service);
    let subject = format!("senders.{}/{parent}", sender.world.group);
    sender.run(&folder, &["record", &subject, "--failed", "--file", "pass.json"]).says(0, &["Saved"]);
    let recorded = fs::read_to_string(folder.path().join("pass.json")).unwrap();
    assert_says(&recorded, &["you are ***", "/keys/a"]);
    let explained = sender.run(&folder, &["explain", &subject]).out;
    assert_says(&explained, &["run the action order"]);
    for secret in ["one-time-key", "bearer-token", "a secret"] {
        assert!(!(recorded.clone() + &explained).contains(secret), "{secret} is in {recorded}{explained}");
    }

    let connections = service.server.connections();
    let replayed =
        Ran::of(homeostat().args(["replay", "pass.json", "-o", "json"]).current_dir(folder.path())).report(0);
    assert_eq!(replayed["result"]["actions"], json!([{"label": "order", "result": {"key": "(hidden)"}}]));
    assert_eq!((&replayed["unrecorded"], service.server.connections()), (&json!([]), connections));
}
