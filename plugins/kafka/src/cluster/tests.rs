use std::cell::RefCell;

use homeostat_sdk::testing::Harness;

use super::*;
use crate::fake::{Kafka, Topic};
use crate::plugin;

fn cluster(name: &str, brokers: i32) -> Harness {
    Harness::new(
        plugin,
        json!({"metadata": {"name": name}, "spec": {"brokers": brokers, "version": "4.3.1"}}),
    )
}

fn start(harness: &mut Harness, kafka: &RefCell<Kafka>, id: i32) {
    harness.make_ready::<Pod>(&format!("k-{id}"));
    harness.object_mut::<Pod>(&format!("k-{id}"))["status"]["podIP"] = json!(format!("10.0.0.{id}"));
    kafka.borrow_mut().fenced.insert(id, false);
    harness.settle().unwrap();
}

/// With one topic, which is on every broker.
fn running(brokers: i32) -> (Harness, Rc<RefCell<Kafka>>) {
    let mut harness = cluster("k", brokers);
    let kafka = Kafka::behind(&mut harness);
    harness.settle().unwrap();
    assert!(harness.parent()["status"]["host"].is_null());
    (0..brokers).for_each(|id| start(&mut harness, &kafka, id));
    let topic = Topic { partitions: 1, replicas: (0..brokers).collect(), ..Topic::default() };
    kafka.borrow_mut().topics.insert("t".into(), topic);
    assert_eq!(harness.condition("Ready")["reason"], "Running");
    (harness, kafka)
}

/// Settles, and gives the reason and the message of `Ready`.
fn state(harness: &mut Harness) -> String {
    harness.settle().unwrap();
    let ready = harness.condition("Ready");
    format!("{}: {}", ready["reason"].as_str().unwrap(), ready["message"].as_str().unwrap())
}

fn upgraded(harness: &Harness) -> Vec<i32> {
    let image = |id| &harness.object::<Pod>(&format!("k-{id}"))["spec"]["containers"][0]["image"];
    (0..3).filter(|&id| image(id) == "docker.io/apache/kafka:4.4.0").collect()
}

fn variable<'a>(harness: &'a Harness, pod: &str, name: &str) -> &'a Value {
    let all = harness.object::<Pod>(pod)["spec"]["containers"][0]["env"].as_array().unwrap();
    &all.iter().find(|variable| variable["name"] == name).unwrap()["value"]
}

#[test]
fn growing_adds_a_broker_that_is_no_controller_and_restarts_none() {
    let (mut harness, _kafka) = running(3);
    let before = harness.object::<Pod>("k-0").clone();
    harness.parent_mut()["spec"]["brokers"] = json!(4);
    assert!(state(&mut harness).starts_with("Progressing: Pod k-3"));
    assert_eq!(variable(&harness, "k-3", "KAFKA_PROCESS_ROLES"), "broker");
    assert_eq!(*harness.object::<Pod>("k-0"), before);
    assert_eq!(harness.parent()["status"]["host"], "k.default.svc");
}

#[test]
fn an_upgrade_takes_one_broker_at_a_time_and_waits_for_each() {
    let (mut harness, kafka) = running(3);
    harness.parent_mut()["spec"]["version"] = json!("4.4.0");
    for (id, so_far) in [(1, vec![1]), (2, vec![1, 2]), (0, vec![0, 1, 2])] {
        harness.settle().unwrap();
        assert_eq!(upgraded(&harness), so_far);
        start(&mut harness, &kafka, id);
    }
    assert!(state(&mut harness).starts_with("Running"));
}

#[test]
fn an_upgrade_waits_for_a_topic_that_needs_every_replica_and_for_an_answer() {
    let (mut harness, kafka) = running(3);
    kafka.borrow_mut().topics.get_mut("t").unwrap().config.insert("min.insync.replicas".into(), "3".into());
    harness.parent_mut()["spec"]["version"] = json!("4.4.0");
    assert!(state(&mut harness).contains("Broker 1 waits to restart: t-0 would fall under its minimum of 3"));
    kafka.borrow_mut().is_down = true;
    assert!(state(&mut harness).starts_with("Unreachable"));
    assert_eq!(upgraded(&harness), [0; 0]);
}

#[test]
fn a_version_that_does_not_start_is_mended_by_setting_it_back() {
    let (mut harness, kafka) = running(3);
    harness.parent_mut()["spec"]["version"] = json!("4.4.0");
    harness.settle().unwrap();
    kafka.borrow_mut().fenced.insert(1, true);
    assert!(state(&mut harness).ends_with("broker 1 is not up"));
    harness.parent_mut()["spec"]["version"] = json!("4.3.1");
    harness.settle().unwrap();
    assert_eq!(upgraded(&harness), [0; 0]);
}

#[test]
fn a_broker_that_holds_partitions_stays_also_while_kafka_cannot_be_asked() {
    let (mut harness, kafka) = running(4);
    harness.parent_mut()["spec"]["brokers"] = json!(3);
    assert!(state(&mut harness).starts_with("RemovalRefused: Broker 3 holds partitions, such as t-0"));
    kafka.borrow_mut().is_down = true;
    harness.remove::<Pod>("k-3");
    harness.settle().unwrap();
    assert!(harness.object::<Pod>("k-3").is_object());
}

#[test]
fn an_empty_broker_is_stopped_and_unregistered_and_returns_if_it_was_given_a_partition() {
    let (mut harness, kafka) = running(4);
    let topics = std::mem::take(&mut kafka.borrow_mut().topics);
    harness.parent_mut()["spec"]["brokers"] = json!(3);
    assert_eq!(state(&mut harness), "Progressing: Broker 3 is being removed");
    assert!(harness.object::<Pod>("k-3").is_null());
    kafka.borrow_mut().fenced.insert(3, true);
    assert!(state(&mut harness).starts_with("Running"));
    assert!(!kafka.borrow().fenced.contains_key(&3));

    kafka.borrow_mut().topics = topics;
    harness.settle().unwrap();
    assert!(harness.object::<Pod>("k-3").is_object());
}

#[test]
fn a_pod_that_has_ended_is_made_again_and_none_is_made_on_a_claim_of_someone_elses() {
    let (mut harness, _kafka) = running(3);
    harness.object_mut::<Pod>("k-1")["status"]["phase"] = json!("Failed");
    harness.insert(json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "k-3"}}));
    harness.parent_mut()["spec"]["brokers"] = json!(4);
    assert!(state(&mut harness).ends_with("k-3: it was made by someone else"));
    assert!(harness.object::<Pod>("k-1").is_object() && harness.object::<Pod>("k-1")["status"].is_null());
    assert!(harness.object::<Pod>("k-3").is_null());
}

#[test]
fn claims_that_are_taken_back_keep_their_cluster_id_and_their_controllers() {
    let (mut harness, _kafka) = running(3);
    let id = variable(&harness, "k-0", "CLUSTER_ID").clone();
    harness.remove::<Pod>("k-0");
    harness.parent_mut()["metadata"]["uid"] = json!("99999999-9999-4999-9999-999999999999");
    for object in ["k-0", "k-1", "k-2"] {
        harness.object_mut::<PersistentVolumeClaim>(object)["metadata"]["ownerReferences"] = json!([]);
    }
    harness.settle().unwrap();
    assert_eq!((variable(&harness, "k-0", "CLUSTER_ID"), id.as_str().unwrap().len()), (&id, 22));
    let annotations = &harness.object::<PersistentVolumeClaim>("k-0")["metadata"]["annotations"];
    let said = |key: &str| &annotations[format!("kafka.examples.homeostat.dev/{key}")];
    assert_eq!([said("cluster-id"), said("controllers")], [&id, &json!("3")]);
    harness.parent_mut()["spec"]["controllers"] = json!(1);
    assert!(harness.pass().unwrap_err().message.contains("spec.controllers: 3"));
}

#[test]
fn a_name_that_no_service_can_have_is_refused() {
    for name in ["a.b", "1a", &"a".repeat(56)] {
        assert_eq!(cluster(name, 3).pass().unwrap_err().reason, "Invalid", "{name}");
    }
}
