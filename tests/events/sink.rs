//! Events that go out.

use std::collections::BTreeSet;
use std::sync::Arc;

use parking_lot::Mutex;

use super::*;
use crate::support::server::{Heard, Server, reply};

const READY: &str = "dev.homeostat.parent.ready.v1";
const STATE: &str = "dev.homeostat.plugin.state.v1";

/// A request, with the code that it got.
type Exchange = (Heard, Option<u16>);

struct Sink {
    heard: Arc<Mutex<Vec<Exchange>>>,
    /// None leaves requests unanswered.
    code: Arc<Mutex<Option<u16>>>,
    server: Server,
}

fn event_in(request: &Heard) -> Value {
    serde_json::from_str(&request.body).unwrap()
}

impl Sink {
    fn new() -> Self {
        let (heard, code) = (Arc::new(Mutex::new(Vec::new())), Arc::new(Mutex::new(Some(202))));
        let (log, answer) = (heard.clone(), code.clone());
        let server = Server::http(move |request| {
            let code = *answer.lock();
            log.lock().push((request.clone(), code));
            Some(reply(code?, "")?.replacen("\r\n", "\r\nconnection: close\r\n", 1))
        });
        Self { heard, code, server }
    }

    fn flag(&self) -> String {
        format!("--events-sink={}", self.server.url("/in"))
    }

    fn answer(&self, code: Option<u16>) {
        *self.code.lock() = code;
    }

    fn answered(&self, code: Option<u16>) -> Vec<Heard> {
        self.heard.lock().iter().filter(|(_, got)| *got == code).map(|(request, _)| request.clone()).collect()
    }

    fn taken(&self, kind: &str) -> Vec<Value> {
        self.answered(Some(202)).iter().map(event_in).filter(|event| event["type"] == kind).collect()
    }

    /// Waits until the events of this type are just those whose `member` has these values.
    #[track_caller]
    fn wait_for(&self, kind: &str, member: &str, values: &[&str]) -> Vec<Value> {
        let fits = |events: &Vec<Value>| {
            events.iter().map(|it| text(&it["data"][member])).eq(values.iter().copied())
        };
        until("the events", || self.taken(kind), fits)
    }
}

/// Two controllers have the Toys as their parents. The first makes each one's `Ready` as its spec says.
fn toys(world: &World, version: &str) -> Plugin {
    let mut manifest = world.manifest("toys", "Toy", &[]);
    let main = manifest["controllers"][0].clone();
    manifest["controllers"] = json!([main, {"name": "idle", "parent": main["parent"]}]);
    manifest["version"] = version.into();
    let script = json!({"controllers": {"main": {"status": {"conditions": ["${parent.spec.ready}"]}}}});
    Plugin::puppet(manifest).with(json!({"config": {"script": script}}))
}

#[track_caller]
fn set_ready(world: &World, status: &str, reason: &str, message: &str) {
    let ready = json!({"type": "Ready", "status": status, "reason": reason, "message": message});
    let secret = object(SECRET, "inline", json!({"stringData": {"password": "correct-horse-battery"}}));
    world.apply(object(world.kind("Toy"), "a", json!({"spec": {"ready": ready, "secret": secret}})));
    world.wait_for_condition(world.kind("Toy"), "a", "Ready", status);
}

#[test]
fn each_change_is_sent_once_with_the_current_token_and_a_restart_repeats_none() {
    let (world, sink) = (World::shared(), Sink::new());
    set_secret(&world, "sink", json!({"token": "first\n"}));
    let mut host = host_with(&world, [toys(&world, "1.0.0")], &[&sink.flag(), "--events-sink-secret=sink"]);
    host.start();
    let live = sink.wait_for(STATE, "state", &["Live"]).remove(0);
    assert_eq!((&live["subject"], &live["data"]["version"]), (&json!("toys"), &json!("1.0.0")));

    set_ready(&world, "False", "Starting", "no login with correct-horse-battery");
    set_ready(&world, "False", "Starting", "only the message is new");
    set_ready(&world, "True", "Running", "");
    let events = sink.wait_for(READY, "reason", &["Starting", "Running"]);
    let (toy, data) = (world.get(world.kind("Toy"), "a"), &events[1]["data"]);
    assert_eq!(events[0]["data"]["message"], "no login with (hidden)");
    assert_eq!(data["previous"], json!({"status": "False", "reason": "Starting"}));
    assert_eq!(
        events[1]["id"],
        format!("{}.{}", text(&toy["metadata"]["uid"]), text(&data["resourceVersion"]))
    );
    assert_eq!(events[1]["subject"], format!("{}/a", world.namespace));
    assert_eq!(events[1]["source"], format!("/namespaces/{}/plugins/toys", world.host_namespace));
    for request in sink.answered(Some(202)) {
        assert_eq!((&*request.method, &*request.path), ("POST", "/in"));
        assert_eq!(request.header("authorization"), "Bearer first");
        assert!(request.header("content-type").starts_with("application/cloudevents+json"));
        assert_eq!(event_in(&request)["specversion"], "1.0");
    }

    host.restart();
    host.settle();
    set_secret(&world, "sink", json!({"token": "second"}));
    host.install(&toys(&world, "2.0.0"));
    sink.wait_for(STATE, "version", &["1.0.0", "2.0.0"]);
    host.install(&toys(&world, "2.0.0").with(json!({"misspelt": true})));
    let refused = sink.wait_for(STATE, "state", &["Live", "Live", "Refused"]).remove(2);
    assert_eq!(refused["data"]["previous"]["state"], "Live");
    set_ready(&world, "True", "Idle", "");
    sink.wait_for(READY, "reason", &["Starting", "Running", "Idle"]);
    assert_eq!(sink.answered(Some(202)).last().unwrap().header("authorization"), "Bearer second");
}

#[test]
fn passes_go_on_while_the_sink_fails_and_it_then_gets_all_in_order_but_what_it_refuses() {
    let (world, sink) = (World::shared(), Sink::new());
    let mut host = host_with(&world, [toys(&world, "1.0.0")], &[&sink.flag()]);
    host.start();
    sink.wait_for(STATE, "state", &["Live"]);
    let metric = |name: &str| host.metric(&format!("homeostat_sink_events_{name}"), &[("plugin", "toys")]);

    sink.answer(Some(503));
    let reasons = ["One", "Two", "Three"];
    reasons.iter().for_each(|reason| set_ready(&world, "False", reason, ""));
    eventually("a retry", || sink.answered(Some(503)).len() > 1 && metric("queued") == 3.0);
    host.wait_for_log("the sink answered 503");
    sink.answer(Some(202));
    let events = sink.wait_for(READY, "reason", &reasons);
    let tried: BTreeSet<String> =
        sink.answered(Some(503)).iter().map(|it| event_in(it).to_string()).collect();
    assert_eq!(tried, [events[0].to_string()].into());

    sink.answer(Some(400));
    set_ready(&world, "False", "Unwanted", "");
    eventually("the event to be dropped", || metric("dropped_total") == 1.0);
    assert_eq!((metric("sent_total"), sink.answered(Some(400)).len()), (4.0, 1));

    sink.answer(None);
    set_ready(&world, "False", "Unanswered", "");
    eventually("the request", || !sink.answered(None).is_empty());
    set_ready(&world, "True", "Running", "");
    host.stop();
    host.wait_for_log("events that the sink has not taken: 2");
}
