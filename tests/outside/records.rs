//! A plugin written with the Rust SDK keeps an HTTP service in step with its parents.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use parking_lot::Mutex;

use super::server::{Heard, Server, reply};
use crate::support::*;

const RECORD: Kind = ("records.test.example/v1", "Record");

#[derive(Clone, Copy)]
enum Mishap {
    Fails,
    IsSilent,
    /// The change is made, and the answer is lost.
    ActsThenIsSilent,
}

#[derive(Default)]
struct Service {
    records: BTreeMap<String, String>,
    /// The first is met by the next request with its method.
    mishaps: VecDeque<(&'static str, Mishap)>,
    refuses_changes: bool,
    changes_asked: usize,
}

impl Service {
    fn answer(&mut self, heard: &Heard) -> Option<String> {
        if heard.header("authorization") != "Bearer open-sesame" {
            return reply(401, "");
        }
        self.changes_asked += usize::from(heard.method != "GET");
        match self.mishaps.pop_front_if(|(method, _)| *method == heard.method) {
            Some((_, Mishap::Fails)) => reply(503, ""),
            Some((_, Mishap::IsSilent)) => None,
            Some((_, Mishap::ActsThenIsSilent)) => self.act(heard).and(None),
            None if self.refuses_changes && heard.method != "GET" => reply(500, ""),
            None => self.act(heard),
        }
    }

    fn act(&mut self, heard: &Heard) -> Option<String> {
        let name = heard.path.trim_start_matches("/records/");
        match heard.method.as_str() {
            "GET" => self.records.get(name).map_or(reply(404, ""), |value| reply(200, value)),
            "DELETE" => reply(self.records.remove(name).map_or(404, |_| 204), ""),
            _ => reply(self.records.insert(name.into(), heard.body.clone()).map_or(201, |_| 200), ""),
        }
    }
}

#[test]
fn records_follow_their_parents_through_errors_timeouts_and_a_host_restart() {
    let (world, service) = (World::shared(), Arc::new(Mutex::new(Service::default())));
    let served = service.clone();
    let server = Server::http(move |heard| served.lock().answer(heard));
    let endpoints = [json!({"protocol": "http", "to": ["127.0.0.1"], "secrets": ["records-token"]})];
    let settings =
        json!({"config": {"port": server.port()}, "grant": {"probes": endpoints, "calls": endpoints}});
    world.apply(object(SECRET, "records-token", json!({"stringData": {"token": "open-sesame"}})));
    let mut host = world.host([Plugin::built("records", "tests/plugins/records").with(settings)]);
    let set = |name: &str, value: &str| world.apply(object(RECORD, name, json!({"spec": {"value": value}})));
    let wait_for_records = |expected: Value| {
        until("the records", || json!(service.lock().records), |records| *records == expected);
        for name in expected.as_object().unwrap().keys() {
            world.wait_for_condition(RECORD, name, "Ready", "True");
        }
        assert!(service.lock().mishaps.is_empty());
    };

    service.lock().mishaps =
        [("GET", Mishap::Fails), ("PUT", Mishap::IsSilent), ("PUT", Mishap::Fails)].into();
    for name in ["a", "b", "c"] {
        set(name, "1");
    }
    wait_for_records(json!({"a": "1", "b": "1", "c": "1"}));

    service.lock().mishaps = [("GET", Mishap::IsSilent), ("PUT", Mishap::ActsThenIsSilent)].into();
    set("a", "2");
    wait_for_records(json!({"a": "2", "b": "1", "c": "1"}));

    service.lock().refuses_changes = true;
    world.delete(RECORD, "b");
    world.wait_for(RECORD, "b", |record| {
        let failure = condition(record, &reconciled("records", "record"));
        let message = failure["message"].as_str().unwrap_or_default();
        failure["status"] == "False" && message.contains("was answered with 500")
    });

    host.kill();
    world.delete(RECORD, "c");
    set("d", "1");
    {
        let mut service = service.lock();
        service.records.insert("a".into(), "edited".into());
        (service.refuses_changes, service.mishaps) = (false, [("DELETE", Mishap::ActsThenIsSilent)].into());
    }
    host.start();
    wait_for_records(json!({"a": "2", "d": "1"}));
    until("the deleted parents to go", || world.names(RECORD), |names| *names == ["a", "d"]);

    host.assert_at_rest();
    let changes = service.lock().changes_asked;
    host.restart();
    host.assert_no_writes();
    assert_eq!(service.lock().changes_asked, changes);
}
