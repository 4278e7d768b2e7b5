//! Finds the snapshots that there are, from their claims and Jobs.
//!
//! A claim that is restored from a manifest has its annotations and may have no data. So one counts as a snapshot only
//! once a Job has written or read the file under the claim's present UID.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use homeostat_sdk::Readiness;
use homeostat_sdk::prelude::*;
use k8s_openapi::api::{batch::v1::Job, core::v1::PersistentVolumeClaim};
use serde::Deserialize;

use crate::backup_api::{BackupStatus, EtcdBackup, Running, Setback, Snapshot};
use crate::clock;
use crate::cluster::api::EtcdCluster;
use crate::numbered::{self, is_going, name_of, status_lost};

const SNAPSHOT: &str = "etcd.examples.homeostat.dev/snapshot.v1";
/// The UID that the claim had when a Job last found it whole.
const CHECKED: &str = "etcd.examples.homeostat.dev/checked";
/// Stands for that UID while the snapshot is being taken. Only such a claim is deleted for not being in the status.
const INCOMPLETE: &str = "incomplete";

pub struct Inventory {
    /// The stored one, brought up to date.
    pub status: BackupStatus,
    /// Tells of a snapshot that has just ended.
    pub event: Option<Step>,
    /// By name, without those that are being deleted.
    claims: BTreeMap<String, Value>,
    jobs: BTreeMap<String, Readiness>,
    backup: String,
}

impl Inventory {
    pub fn take(backup: &EtcdBackup, pass: &Pass) -> Result<Self> {
        let mut claims = numbered::children::<PersistentVolumeClaim>(pass)?;
        claims.retain(|(_, claim)| !is_going(claim));
        claims.sort_by_key(|(number, _)| Reverse(*number));
        let jobs = numbered::children::<Job>(pass)?;
        let (snapshots, unchecked, unreadable) = Default::default();
        let mut inventory = Self {
            status: BackupStatus { snapshots, unchecked, unreadable, ..backup.status.clone() },
            event: None,
            claims: claims.iter().map(|(_, claim)| (name_of(claim).to_owned(), claim.clone())).collect(),
            jobs: jobs.iter().map(|(_, job)| (name_of(job).to_owned(), Readiness::of(job))).collect(),
            backup: backup.metadata.name.clone(),
        };
        for (number, claim) in &claims {
            inventory.list(*number, claim, &backup.status)?;
        }
        if let Some(running) = inventory.status.running.take() {
            inventory.follow(running, pass.get::<EtcdCluster>(&backup.spec.cluster)?, pass);
        }
        let status = &mut inventory.status;
        let latest = status.snapshots.first().map(|snapshot| snapshot.taken_at.clone());
        status.last_success = status.last_success.take().max(latest);
        keep_latest(&mut status.snapshots, backup.spec.keep);
        Ok(inventory)
    }

    pub fn has_claim(&self, snapshot: &Snapshot) -> bool {
        self.claims.contains_key(&snapshot.name)
    }

    /// Whether neither the claim of this name nor the status says what it holds.
    pub fn is_unknown(&self, name: &str) -> bool {
        let running = self.status.running.iter().map(|running| &running.snapshot);
        self.claims.get(name).is_some_and(|claim| claim["metadata"]["annotations"][SNAPSHOT].is_null())
            && self.status.listed().chain(running).all(|snapshot| snapshot.name != name)
    }

    /// The name of the Job that reads the snapshot's claim as it is now.
    pub fn check_of(&self, snapshot: &Snapshot) -> String {
        let uid = self.claims.get(&snapshot.name).and_then(|claim| claim["metadata"]["uid"].as_str());
        format!("{}-check-{:.8}", self.backup, uid.unwrap_or_default())
    }

    /// What the snapshot's claim is to say.
    pub fn annotations(&self, snapshot: &Snapshot) -> Value {
        let metadata = &self.claims.get(&snapshot.name).unwrap_or(&Value::Null)["metadata"];
        let is_running = self.status.running.as_ref().is_some_and(|running| running.snapshot == *snapshot);
        let job = if is_running { snapshot.name.clone() } else { self.check_of(snapshot) };
        let is_whole = self.jobs.get(&job).is_some_and(Readiness::is_ready);
        let checked = match (is_whole, is_running) {
            (true, _) => metadata["uid"].as_str(),
            (false, true) => Some(INCOMPLETE),
            (false, false) => metadata["annotations"][CHECKED].as_str().filter(|uid| *uid != INCOMPLETE),
        };
        json!({SNAPSHOT: json!(snapshot).to_string(), CHECKED: checked})
    }

    fn list(&mut self, number: u32, claim: &Value, stored: &BackupStatus) -> Result<()> {
        let (metadata, name) = (&claim["metadata"], name_of(claim));
        let checked = &metadata["annotations"][CHECKED];
        let listed = stored.listed().find(|snapshot| snapshot.name == name);
        let noted = metadata["annotations"][SNAPSHOT].as_str().and_then(|text| text.parse::<Value>().ok());
        let noted = noted.and_then(|noted| Snapshot::deserialize(noted).ok());
        if (checked == INCOMPLETE || noted.is_none()) && listed.is_none() && number < stored.next_snapshot {
            return Ok(());
        }
        let snapshot = noted.or(listed.cloned()).ok_or_else(|| status_lost(claim))?;
        let snapshot = Snapshot { name: name.to_owned(), ..snapshot };
        self.status.next_snapshot = self.status.next_snapshot.max(number + 1);
        match self.jobs.get(&self.check_of(&snapshot)) {
            _ if *checked == metadata["uid"] => self.status.snapshots.push(snapshot),
            Some(Readiness::Failed(_)) => self.status.unreadable.push(snapshot),
            _ => self.status.unchecked.push(snapshot),
        }
        Ok(())
    }

    /// Puts the running snapshot back, unless it has ended or is from an old status.
    fn follow(&mut self, running: Running, cluster: Option<EtcdCluster>, pass: &Pass) {
        let (status, snapshot) = (&mut self.status, &running.snapshot);
        let is_of = |cluster: EtcdCluster| {
            cluster.status.endpoint.as_ref() == Some(&running.endpoint)
                && cluster.status.roster.cluster_uid.as_ref() == Some(&snapshot.cluster_uid)
        };
        match self.jobs.get(&snapshot.name) {
            _ if status.snapshots.contains(snapshot) => {
                status.last_failure = None;
                self.event = Some(Step::event("SnapshotTaken", format!("{} is complete", snapshot.name)));
            }
            _ if status.listed().any(|other| other.number >= snapshot.number) => {}
            Some(Readiness::Failed(why)) => {
                let message = format!("{} failed, and another is tried: {why}", snapshot.name);
                status.last_failure = Some(Setback { at: clock::now(pass), message: message.clone() });
                self.event = Some(Step::warning("SnapshotFailed", message));
            }
            job if job.is_some_and(Readiness::is_ready) || cluster.is_some_and(is_of) => {
                status.running = Some(running);
            }
            _ => {}
        }
    }
}

/// Counts for each cluster, so that one which is made again empty never pushes out its namesake's snapshots.
fn keep_latest(snapshots: &mut Vec<Snapshot>, keep: usize) {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    snapshots.retain(|snapshot| {
        let count = counts.entry(snapshot.cluster_uid.clone()).or_default();
        *count += 1;
        *count <= keep
    });
}
