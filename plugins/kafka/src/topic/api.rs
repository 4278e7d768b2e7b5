//! The KafkaTopic resource.

use std::collections::{BTreeMap, BTreeSet};

use homeostat_sdk::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub type KafkaTopic = Custom<KafkaTopicSpec>;

/// The topic of this name in a KafkaCluster. One that exists already is taken over as it is.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct KafkaTopicSpec {
    /// A KafkaCluster in this namespace. It cannot be changed.
    #[schemars(length(min = 1, max = 55), extend("x-kubernetes-validations" = [
        {"rule": "self == oldSelf", "message": "cluster cannot be changed"},
    ]))]
    pub cluster: String,
    /// It can only grow, which changes the partition that a key goes to.
    #[schemars(range(min = 1, max = 10_000))]
    pub partitions: i32,
    /// How many brokers hold each partition. Without it 3, or 1 in a cluster with one controller.
    #[schemars(range(min = 1, max = 20))]
    pub replicas: Option<i16>,
    /// Kafka's settings for a topic, such as retention.ms. Others stay as they are.
    #[serde(default)]
    pub config: BTreeMap<String, String>,
    /// Whether the topic and its records are deleted with this object.
    #[serde(default)]
    pub deletion_policy: DeletionPolicy,
}

#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum DeletionPolicy {
    #[default]
    Retain,
    Delete,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct KafkaTopicStatus {
    /// How many partitions the topic has.
    pub partitions: usize,
    /// How many replicas its first partition has.
    pub replicas: usize,
    /// The settings that came from spec.config. Each is reset when it is taken out of there.
    pub config_keys: BTreeSet<String>,
}

impl Spec for KafkaTopicSpec {
    const API_VERSION: &str = "examples.homeostat.dev/v1";
    const KIND: &str = "KafkaTopic";
    type Status = KafkaTopicStatus;
}

pub fn crd() -> Crd {
    Crd::of::<KafkaTopicSpec>()
        .column(Column::string("State", r#".status.conditions[?(@.type=="Ready")].reason"#))
        .column(Column::string("Cluster", ".spec.cluster"))
        .column(Column::integer("Partitions", ".status.partitions"))
        .column(Column::integer("Replicas", ".status.replicas"))
}
