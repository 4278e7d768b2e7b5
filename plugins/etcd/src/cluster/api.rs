//! The EtcdCluster resource.

use std::collections::BTreeMap;

use homeostat_sdk::prelude::*;
use k8s_openapi::api::core::v1::{ResourceRequirements, Toleration};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::roster::Roster;
use crate::storage::Storage;
use crate::version::Version;

pub type EtcdCluster = Custom<ClusterSpec>;

/// An etcd cluster. Clients reach it through the Service NAME-client, on port 2379.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ClusterSpec {
    /// How many members vote. An even number stands no more failures than the odd one below it.
    #[serde(default = "three")]
    #[schemars(range(min = 1, max = 9))]
    pub size: usize,
    pub version: Version,
    #[serde(flatten)]
    pub setup: Setup,
    /// For how long a member that may still have its data can be down before it is replaced.
    #[serde(default = "five_minutes")]
    #[schemars(range(min = 1))]
    pub replace_after_seconds: u32,
    /// Starts the cluster from a snapshot. It has no effect on a cluster that has formed.
    pub restore: Option<Restore>,
    /// Allows a cluster that has lost its quorum to start again from a snapshot, which loses every later write.
    pub recovery: Option<Recovery>,
}

/// What a member is made with. A change to it replaces the members, one at a time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Setup {
    /// Gives each member a claim. Without it, a member's data goes with its Pod.
    pub storage: Option<Storage>,
    /// For the etcd container.
    pub resources: Option<ResourceRequirements>,
    /// For the members' Pods.
    pub node_selector: Option<BTreeMap<String, String>>,
    /// For the members' Pods.
    pub tolerations: Option<Vec<Toleration>>,
    /// The size at which the database refuses writes: etcd's --quota-backend-bytes.
    #[schemars(range(min = 1))]
    pub quota_bytes: Option<u64>,
    /// How much history is kept, such as 30m or 2h: etcd's --auto-compaction-retention. Without it, all.
    #[schemars(pattern(r"^[1-9][0-9]{0,4}[smh]$"))]
    pub compact_after: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Restore {
    /// An EtcdBackup in this namespace.
    #[schemars(length(min = 1))]
    pub backup: String,
    /// A name from its status.snapshots. Without it, the latest.
    pub snapshot: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Recovery {
    /// The EtcdBackup of this cluster whose latest snapshot is used.
    #[schemars(length(min = 1))]
    pub backup: String,
    /// For how long the quorum must have been lost, and no member's Pod ready.
    #[serde(default = "five_minutes")]
    #[schemars(range(min = 1))]
    pub after_seconds: u32,
}

fn three() -> usize {
    3
}

fn five_minutes() -> u32 {
    300
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ClusterStatus {
    /// How many members vote, apart from any that is leaving.
    pub size: usize,
    /// How many of those are healthy.
    pub healthy: usize,
    /// The member that leads.
    pub leader: Option<String>,
    /// The version of the oldest member.
    pub version: Option<Version>,
    /// The URL of the clients' Service.
    pub endpoint: Option<String>,
    #[serde(flatten)]
    pub roster: Roster,
}

impl Spec for ClusterSpec {
    const API_VERSION: &str = crate::API_VERSION;
    const KIND: &str = "EtcdCluster";
    type Status = ClusterStatus;
}

pub fn crd() -> Crd {
    Crd::of::<ClusterSpec>()
        .scale(".spec.size", ".status.size", None)
        .column(Column::condition("Ready"))
        .column(Column::integer("Size", ".status.size"))
        .column(Column::integer("Healthy", ".status.healthy"))
        .column(Column::string("Version", ".status.version"))
        .column(Column::string("Leader", ".status.leader"))
        .column(Column::string("Message", r#".status.conditions[?(@.type=="Ready")].message"#).wide())
}
