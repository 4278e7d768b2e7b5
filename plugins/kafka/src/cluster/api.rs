//! The KafkaCluster resource.

use homeostat_sdk::{Storage, prelude::*};
use k8s_openapi::api::core::v1::ResourceRequirements;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub type KafkaCluster = Custom<KafkaClusterSpec>;

/// Apache Kafka in KRaft mode, on volumes.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-kubernetes-validations" = [
    {"rule": "self.brokers >= self.controllers", "message": "brokers must be at least controllers"},
]))]
pub struct KafkaClusterSpec {
    /// How many brokers to run. One that holds partitions is not removed.
    #[schemars(range(min = 1, max = 20))]
    pub brokers: i32,
    /// How many of the brokers are controllers too. It cannot be changed.
    #[serde(default = "three")]
    #[schemars(extend("enum" = [1, 3, 5], "x-kubernetes-validations" = [
        {"rule": "self == oldSelf", "message": "controllers cannot be changed"},
    ]))]
    pub controllers: i32,
    /// The image's tag, such as "4.3.1". It must be 4.0.0 or later.
    #[schemars(pattern(r"^([4-9]|[1-9][0-9])\.[0-9]{1,3}\.[0-9]{1,3}(-[a-z0-9.]{1,40})?$"))]
    pub version: String,
    /// Each broker's requests and limits. The heap is half of a memory limit, or else 1 GiB.
    #[schemars(with = "Option<ResourceRequirements>")]
    pub resources: Option<Value>,
    /// For each claim that is made from now on. Without it, 8Gi of the default class.
    pub storage: Option<Storage>,
}

fn three() -> i32 {
    3
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct KafkaClusterStatus {
    /// How many brokers there are.
    pub brokers: usize,
    /// How many of their Pods are ready.
    pub ready_brokers: usize,
    /// The brokers beyond spec.brokers that stay because they hold partitions.
    pub kept_brokers: Vec<i32>,
    /// Kafka's own ID for it.
    pub cluster_id: String,
    /// Where clients start, on port 9092. It is set when the cluster is first ready.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
}

impl Spec for KafkaClusterSpec {
    const API_VERSION: &str = "examples.homeostat.dev/v1";
    const KIND: &str = "KafkaCluster";
    type Status = KafkaClusterStatus;
}

pub fn crd() -> Crd {
    Crd::of::<KafkaClusterSpec>()
        .scale(".spec.brokers", ".status.brokers", None)
        .column(Column::string("State", r#".status.conditions[?(@.type=="Ready")].reason"#))
        .column(Column::integer("Brokers", ".status.brokers"))
        .column(Column::integer("Ready", ".status.readyBrokers"))
        .column(Column::string("Version", ".spec.version"))
}
