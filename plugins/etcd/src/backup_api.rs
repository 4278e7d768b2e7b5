//! The EtcdBackup resource, which both controllers use: one takes its snapshots, and the other restores them.

use homeostat_sdk::Storage;
use homeostat_sdk::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::clock::Time;
use crate::version::Version;

/// Where a Pod mounts a snapshot's claim.
pub const SNAPSHOT_VOLUME: &str = "/snapshot";
pub const SNAPSHOT_FILE: &str = "snapshot.db";

pub type EtcdBackup = Custom<BackupSpec>;

/// Snapshots of an EtcdCluster, each in a claim of its own. They outlive the cluster, and this object too.
#[derive(Deserialize, JsonSchema)]
pub struct BackupSpec {
    /// An EtcdCluster in this namespace.
    #[schemars(length(min = 1))]
    #[schemars(extend("x-kubernetes-validations" = [{"rule": "self == oldSelf", "message": "it cannot be changed: make another EtcdBackup"}]))]
    pub cluster: String,
    /// When the snapshots after the first are taken: five cron fields in UTC, @hourly, @daily, @weekly, @monthly,
    /// or @every and a time such as 15m. Without it, there is only the first.
    #[schemars(length(max = 200))]
    pub schedule: Option<String>,
    /// How many snapshots are kept for each cluster UID. The oldest goes once a new one is complete.
    #[serde(default = "three")]
    #[schemars(range(min = 1, max = 500))]
    pub keep: usize,
    /// For each snapshot's claim.
    pub storage: Storage,
}

fn three() -> usize {
    3
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BackupStatus {
    /// The complete snapshots, latest first.
    pub snapshots: Vec<Snapshot>,
    /// Those whose claims may have been made again empty, until a Job has read them.
    pub unchecked: Vec<Snapshot>,
    /// Those that such a Job could not read. Delete the claim, or the Job to try again.
    pub unreadable: Vec<Snapshot>,
    /// The snapshot that is being taken.
    pub running: Option<Running>,
    /// The number of the next snapshot. None is used twice.
    pub next_snapshot: u32,
    /// When the last snapshot that succeeded was begun.
    pub last_success: Option<Time>,
    /// Set from when a snapshot fails until one succeeds.
    pub last_failure: Option<Setback>,
}

impl BackupStatus {
    pub fn listed(&self) -> impl Iterator<Item = &Snapshot> {
        self.snapshots.iter().chain(&self.unchecked).chain(&self.unreadable)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    /// The name of the claim, which holds the file snapshot.db.
    pub name: String,
    pub number: u32,
    /// When it was begun.
    pub taken_at: Time,
    /// The cluster's version at that time.
    pub version: Version,
    /// The cluster's status.clusterUid.
    #[serde(default)]
    pub cluster_uid: String,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Running {
    #[serde(flatten)]
    pub snapshot: Snapshot,
    /// The URL that it is taken from.
    pub endpoint: String,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Setback {
    pub at: Time,
    pub message: String,
}

impl Spec for BackupSpec {
    const API_VERSION: &str = "examples.homeostat.dev/v1";
    const KIND: &str = "EtcdBackup";
    type Status = BackupStatus;
}

pub fn crd() -> Crd {
    Crd::of::<BackupSpec>()
        .column(Column::condition("Ready"))
        .column(Column::string("Cluster", ".spec.cluster"))
        .column(Column::string("Schedule", ".spec.schedule"))
        .column(Column::date("Latest", ".status.snapshots[0].takenAt"))
        .column(Column::string("Message", r#".status.conditions[?(@.type=="Ready")].message"#).wide())
}
