use std::{cell::RefCell, rc::Rc};

use homeostat_sdk::testing::Harness;

use super::*;
use crate::fake::{Kafka, Topic};
use crate::plugin;

/// The topic `t`, once it is in sync.
fn topic() -> (Harness, Rc<RefCell<Kafka>>) {
    let spec = json!({"cluster": "k", "partitions": 2, "config": {"segment.ms": "1000"}});
    let mut harness =
        Harness::new(plugin, json!({"kind": "KafkaTopic", "metadata": {"name": "t"}, "spec": spec}));
    harness.set_controller("topic");
    let kafka = Kafka::behind(&mut harness);
    assert_eq!(change(&mut harness, json!({})), "NoCluster");
    harness.insert(json!({
        "apiVersion": "examples.homeostat.dev/v1", "kind": "KafkaCluster", "metadata": {"name": "k"},
        "spec": {"brokers": 3, "version": "4.3.1"}, "status": {"host": "k.default.svc", "clusterId": "ours"},
    }));
    kafka.borrow_mut().cluster_id = "ours";
    assert_eq!(change(&mut harness, json!({})), "InSync");
    (harness, kafka)
}

/// Sets these fields of the spec, settles, and gives the reason of `Ready`.
fn change(harness: &mut Harness, fields: Value) -> Value {
    harness.parent_mut()["spec"].as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    harness.settle().unwrap();
    harness.condition("Ready")["reason"].clone()
}

#[test]
fn a_topic_is_made_grown_and_repaired() {
    let (mut harness, kafka) = topic();
    assert_eq!(change(&mut harness, json!({"partitions": 5})), "InSync");
    let wanted = kafka.borrow().topics["t"].clone();
    assert_eq!((wanted.partitions, &*wanted.config["segment.ms"]), (5, "1000"));
    for damaged in [Some(Topic { config: [].into(), ..wanted.clone() }), None] {
        kafka.borrow_mut().topics = damaged.map(|topic| ("t".to_owned(), topic)).into_iter().collect();
        harness.settle().unwrap();
        assert_eq!(kafka.borrow().topics["t"], wanted);
    }
}

#[test]
fn only_a_setting_that_the_spec_had_is_reset() {
    let (mut harness, kafka) = topic();
    kafka.borrow_mut().topics.get_mut("t").unwrap().config.insert("retention.ms".into(), "-1".into());
    assert_eq!(change(&mut harness, json!({"config": {}})), "InSync");
    assert_eq!(Vec::from_iter(kafka.borrow().topics["t"].config.keys()), ["retention.ms"]);
    assert_eq!(harness.parent()["status"]["configKeys"], json!([]));
}

#[test]
fn fewer_partitions_or_other_replicas_are_refused_and_the_topic_stays() {
    for fields in [json!({"partitions": 1}), json!({"replicas": 2})] {
        let (mut harness, kafka) = topic();
        let before = kafka.borrow().topics.clone();
        assert_eq!(change(&mut harness, fields), "ChangeRefused");
        assert_eq!(kafka.borrow().topics, before);
    }
}

#[test]
fn the_topic_goes_with_its_object_only_if_the_spec_says_so() {
    let (mut harness, kafka) = topic();
    harness.set_phase(Phase::Deleting);
    assert!(harness.pass().unwrap().is_finished() && kafka.borrow().topics.contains_key("t"));

    let (mut harness, kafka) = topic();
    change(&mut harness, json!({"deletionPolicy": "Delete"}));
    harness.set_phase(Phase::Deleting);
    kafka.borrow_mut().is_down = true;
    assert!(harness.pass().is_err());
    kafka.borrow_mut().is_down = false;
    assert!(harness.pass().unwrap().is_finished() && kafka.borrow().topics.is_empty());
}

#[test]
fn a_service_that_leads_to_another_cluster_changes_and_deletes_nothing_there() {
    let (mut harness, kafka) = topic();
    change(&mut harness, json!({"deletionPolicy": "Delete"}));
    let before = kafka.borrow().topics.clone();
    kafka.borrow_mut().cluster_id = "theirs";
    harness.parent_mut()["spec"]["partitions"] = 9.into();
    for phase in [Phase::Active, Phase::Deleting] {
        harness.set_phase(phase);
        assert!(harness.pass().err().unwrap().message.contains("leads to another Kafka cluster"));
    }
    assert_eq!(kafka.borrow().topics, before);
}

#[test]
fn a_topic_whose_cluster_has_gone_does_not_wait_for_it() {
    let (mut harness, _kafka) = topic();
    change(&mut harness, json!({"deletionPolicy": "Delete"}));
    harness.remove::<KafkaCluster>("k");
    harness.set_phase(Phase::Deleting);
    let plan = harness.pass().unwrap();
    assert!(plan.is_finished() && plan.steps().is_empty());
}

#[test]
fn values_are_compared_as_kafka_parses_them() {
    for (reported, wanted, same) in [
        ("0.5", "0.50", true),
        ("1.0", "1", true),
        ("compact,delete", "compact, delete", true),
        ("true", "True", true),
        ("9223372036854775807", "9223372036854775806", false),
        ("compact", "delete", false),
    ] {
        assert_eq!(is_same(reported, wanted), same, "{reported} and {wanted}");
    }
}
