//! `plugins/kafka` runs real brokers as processes, under Kafka's own producer.

use std::{collections::BTreeSet, fs, process::Command, time::Duration};

use homeostat_lab::Process;

use crate::support::{verify::Report, *};

const CLUSTER: Kind = ("examples.homeostat.dev/v1", "KafkaCluster");
const TOPIC: Kind = ("examples.homeostat.dev/v1", "KafkaTopic");
/// Those of the example.
const NAME: &str = "events";
const OLD: &str = "4.3.1";
const NEW: &str = "4.4.0";
/// One wait may cover several starts of a JVM.
const PATIENCE_FOR_BROKERS: Duration = Duration::from_secs(400);

/// Waits until `Ready` speaks of the current spec, and has this reason and this text in its message.
#[track_caller]
fn reach(node: &ProcessNode, kind: Kind, name: &str, reason: &str, says: &str) -> Value {
    eventually_within(PATIENCE_FOR_BROKERS, &format!("{name} to be {reason}"), || {
        let object = node.get(kind, name);
        let ready = condition(&object, "Ready");
        let is_so = ready["reason"] == reason
            && text(&ready["message"]).contains(says)
            && ready["observedGeneration"] == object["metadata"]["generation"];
        if is_so { Ok(object["status"].clone()) } else { Err(object["status"].clone()) }
    })
}

fn client(node: &ProcessNode, words: &[&str]) -> Command {
    let mut command = Command::new(program_of(&format!("kafka:{OLD}"), "kafka-java"));
    command.env("HOSTS_FILE", node.hosts_file()).arg(repository("tests/slow/kafka/Client.java"));
    command.arg(format!("{}:9092", node.address(SERVICE, NAME))).args(words);
    command
}

/// What follows `word` in the whole lines that start with it.
fn after(word: &str, output: &str) -> BTreeSet<String> {
    let lines = output.split_inclusive('\n');
    lines.filter_map(|line| Some(line.strip_prefix(word)?.strip_suffix('\n')?.trim().to_owned())).collect()
}

struct Producer {
    _process: Process,
    folder: Scratch,
}

impl Producer {
    fn start(node: &ProcessNode) -> Self {
        let folder = Scratch::new().unwrap();
        let process = Process::start(&mut client(node, &["produce", "orders"]), &folder.path().join("log"));
        Self { _process: process.unwrap(), folder }
    }

    fn said(&self, word: &str) -> BTreeSet<String> {
        after(word, &fs::read_to_string(self.folder.path().join("log")).unwrap())
    }

    /// Waits until each of the example's partitions has taken a record that is later than all so far.
    #[track_caller]
    fn goes_on(&self) {
        let numbers = || self.said("acked").into_iter().map(|number| number.parse::<u64>().unwrap());
        let last = numbers().max();
        let partitions = || BTreeSet::from_iter(numbers().filter(|it| Some(*it) > last).map(|it| it % 6));
        until("each partition to take a record", partitions, |partitions| partitions.len() == 6);
    }
}

fn pod_uids(node: &ProcessNode) -> Vec<Value> {
    node.list(POD).iter().map(|pod| pod["metadata"]["uid"].clone()).collect()
}

fn install(node: &ProcessNode, host: &Host) {
    // So that its machine code is in the cache.
    component("plugins/kafka");
    // The host has no DNS here.
    let brokers = json!([{"protocol": "tcp", "to": ["own/pods", "127.0.0.0/8"], "ports": [9092]}]);
    let settings =
        json!({"config": {"serviceNetwork": "127.0.0.0/8"}, "grant": {"probes": brokers, "calls": brokers}});
    let folder = Scratch::new().unwrap();
    fs::write(folder.path().join("settings.yaml"), settings.to_string()).unwrap();
    let mut command = homeostat();
    command.current_dir(folder.path()).env("CARGO_TARGET_DIR", target_dir());
    command.args([
        "install",
        "kafka",
        "--yes",
        "--settings",
        "settings.yaml",
        "--namespace",
        &host.namespace,
    ]);
    Ran::of(command.arg("--kubeconfig").arg(&node.kubeconfig)).expect(0, "kafka: Live");
}

fn survives_a_killed_broker(node: &ProcessNode, producer: &Producer) {
    node.hold("events-1");
    reach(node, CLUSTER, NAME, "Progressing", "events-1");
    producer.goes_on();
    node.release("events-1");
    reach(node, CLUSTER, NAME, "Running", "");
}

fn upgrades_when_it_is_safe(node: &ProcessNode, host: &mut Host, producer: &Producer) {
    let strict = json!({"cluster": NAME, "partitions": 1, "config": {"min.insync.replicas": "3"}});
    node.apply(object(TOPIC, "strict", json!({"spec": strict})));
    reach(node, TOPIC, "strict", "InSync", "");
    let before = pod_uids(node);
    node.patch(CLUSTER, NAME, json!({"spec": {"version": NEW}}));
    reach(node, CLUSTER, NAME, "Rolling", "strict-0 would fall under its minimum of 3");
    assert_eq!(pod_uids(node), before);

    node.patch(TOPIC, "strict", json!({"spec": {"partitions": 2, "config": null}}));
    // The host is killed as each of the three goes down.
    let mut stopped = BTreeSet::new();
    eventually_within(PATIENCE_FOR_BROKERS, "every broker to be replaced", || {
        let mut up = node.list(POD);
        up.retain(|pod| {
            condition(pod, "Ready")["status"] == "True" && pod["metadata"]["deletionTimestamp"].is_null()
        });
        assert!(up.len() >= 2, "two brokers are down at once");
        let mut gone = (0..3).filter(|&id| up.iter().all(|pod| pod["metadata"]["uid"] != before[id]));
        if gone.any(|id| stopped.insert(id)) {
            host.kill();
            producer.goes_on();
            host.start();
        }
        stopped.len() == 3
    });
    reach(node, CLUSTER, NAME, "Running", "");
    for id in 0..3 {
        assert!(node.log(&format!("{NAME}-{id}")).contains(&format!("Kafka version: {NEW}")));
    }
    let status = reach(node, TOPIC, "strict", "InSync", "");
    assert_eq!((&status["partitions"], &status["configKeys"]), (&json!(2), &json!([])));
}

fn grows_and_shrinks(node: &ProcessNode) {
    let before = pod_uids(node);
    node.kubectl(&["scale", "kafkacluster", NAME, "--replicas=4"]);
    assert_eq!(reach(node, CLUSTER, NAME, "Running", "")["readyBrokers"], 4);
    let wide = json!({"cluster": NAME, "partitions": 1, "replicas": 4, "deletionPolicy": "Delete"});
    node.apply(object(TOPIC, "wide", json!({"spec": wide})));
    reach(node, TOPIC, "wide", "InSync", "");

    node.kubectl(&["scale", "kafkacluster", NAME, "--replicas=3"]);
    assert_eq!(reach(node, CLUSTER, NAME, "RemovalRefused", "wide-0")["readyBrokers"], 4);
    node.delete(TOPIC, "wide");
    reach(node, CLUSTER, NAME, "Running", "");
    assert_eq!((pod_uids(node), node.list(CLAIM).len()), (before, 4));
}

#[test]
fn no_acknowledged_record_is_lost_to_a_killed_broker_an_upgrade_or_a_killed_host() {
    for version in [OLD, NEW] {
        program_of(&format!("kafka:{version}"), "run");
    }
    let node = ProcessNode::start();
    let strict = json!({"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "restricted"}}});
    node.patch(NAMESPACE, &node.namespace, strict);
    let mut host = node.host([]);
    install(&node, &host);

    let example = fs::read_to_string(repository("plugins/kafka/examples/events.yaml")).unwrap();
    node.kubectl_with_input(&["apply", "-f", "-"], &example);
    assert_eq!(reach(&node, CLUSTER, NAME, "Running", "")["readyBrokers"], 3);
    assert_eq!(reach(&node, TOPIC, "orders", "InSync", "")["replicas"], 3);
    for (spec, why) in [(json!({"controllers": 1}), "cannot be changed"), (json!({"brokers": 2}), "at least")]
    {
        let refusal = node.try_patch(CLUSTER, NAME, Patch::Merge, json!({"spec": spec})).unwrap_err();
        assert!(refusal.message.contains(why), "{}", refusal.message);
    }

    let producer = Producer::start(&node);
    producer.goes_on();
    survives_a_killed_broker(&node, &producer);
    upgrades_when_it_is_safe(&node, &mut host, &producer);
    grows_and_shrinks(&node);
    host.assert_at_rest();

    node.delete(TOPIC, "orders");
    node.wait_until_gone(TOPIC, "orders");
    producer.goes_on();
    let acknowledged = producer.said("acked");
    assert_eq!(producer.said("failed"), BTreeSet::new());
    let stored = after("record", &succeed(&mut client(&node, &["consume", "orders"])));
    assert_eq!(Vec::from_iter(acknowledged.difference(&stored)), [""; 0]);
    assert_eq!(
        Vec::from_iter(after("topic", &succeed(&mut client(&node, &["topics"])))),
        ["orders", "strict"]
    );
}

#[test]
fn verify_finds_that_it_goes_cleanly_and_needs_its_probes_for_the_rest() {
    let report = Report::of("plugins/kafka", json!({}), "--variations 2");
    assert_eq!((report.that("failed"), &report.0["ok"]), (vec![], &json!(true)));
    assert!(report.that("passed").contains(&"cleanup"));
}
