//! The RedisCluster resource.

use homeostat_sdk::{Storage, prelude::*};
use k8s_openapi::api::core::v1::ResourceRequirements;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub type RedisCluster = Custom<RedisClusterSpec>;

/// One Redis primary and its replicas, with a generated password and a Service that follows the primary.
#[derive(Deserialize, JsonSchema)]
pub struct RedisClusterSpec {
    /// How many servers to run, the primary included.
    #[schemars(range(min = 1, max = 25))]
    pub replicas: u32,
    /// The image's tag, such as "7.4.7" or "7.4-alpine". It must be 6.2 or later.
    #[schemars(pattern(
        r"^(6\.2(\.[0-9]{1,4})?|([7-9]|[1-9][0-9])(\.[0-9]{1,4}){0,2})(-[a-z0-9.]{1,40})?$"
    ))]
    pub version: String,
    /// Each server's requests and limits.
    #[schemars(with = "Option<ResourceRequirements>")]
    pub resources: Option<Value>,
    /// Each server's claim. Without it, 8Gi of the default class.
    pub storage: Option<Storage>,
    /// Gives the servers no claims, so that the data goes with the last Pod.
    #[serde(default)]
    pub ephemeral: bool,
}

impl RedisClusterSpec {
    /// None where the servers are to have no claims.
    pub fn claim(&self) -> Option<Storage> {
        (!self.ephemeral).then(|| self.storage.clone().unwrap_or_default())
    }
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RedisClusterStatus {
    /// What the cluster is doing.
    pub phase: ClusterPhase,
    /// How many Pods there are.
    pub replicas: u32,
    /// How many Pods are ready: the primary, and the replicas that are linked to it.
    pub ready_replicas: u32,
    /// The Pod that the Service leads to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub primary: Option<String>,
    /// The version that the primary reports.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// When the primary was first seen in a handover that has not succeeded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handover_seen_at: Option<String>,
    /// The Pods' labels, for the scale subresource.
    pub selector: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum ClusterPhase {
    #[default]
    Creating,
    Running,
    Scaling,
    Upgrading,
    FailingOver,
    Degraded,
}

impl Spec for RedisClusterSpec {
    const API_VERSION: &str = "cache.example.com/v1";
    const KIND: &str = "RedisCluster";
    type Status = RedisClusterStatus;
}

pub fn crd() -> Crd {
    Crd::of::<RedisClusterSpec>()
        .scale(".spec.replicas", ".status.replicas", Some(".status.selector"))
        .column(Column::string("Phase", ".status.phase"))
        .column(Column::integer("Replicas", ".spec.replicas"))
        .column(Column::integer("Ready", ".status.readyReplicas"))
        .column(Column::string("Version", ".spec.version"))
        .column(Column::string("Primary", ".status.primary"))
}
