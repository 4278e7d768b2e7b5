//! The controller of EtcdBackups.
//!
//! etcd's image has no program that deletes a file, so each snapshot has a claim, which is deleted whole.

mod inventory;
mod job;
#[cfg(test)]
mod tests;

use std::time::Duration;

use homeostat_sdk::{ChildOptions, Schedule, prelude::*};
use inventory::Inventory;
use k8s_openapi::api::{batch::v1::Job, core::v1::PersistentVolumeClaim};

use crate::backup_api::{BackupStatus, EtcdBackup, Running, Snapshot};
use crate::clock::{self, Time, seconds_between};
use crate::cluster::api::EtcdCluster;
use crate::image::{self, Images};
use crate::numbered::{check_name, name_of};
use crate::storage::{claim_name, nonce};
use crate::unwanted;

const SECONDS_TO_RETRY: i64 = 60;
const CHECKS_AT_ONCE: usize = 3;

pub fn controller(images: Images) -> Controller<EtcdBackup> {
    Controller::new("backup", move |backup, pass| desire(backup, pass, &images))
        .reconcile(reconcile)
        .owns::<Job>()
        .owns::<PersistentVolumeClaim>()
}

fn desire(backup: &EtcdBackup, pass: &Pass, images: &Images) -> Result<Vec<Child>> {
    check_name(&backup.metadata)?;
    let inventory = Inventory::take(backup, pass)?;
    let (status, user) = (&inventory.status, image::user(pass)?);
    let claim = |snapshot: &Snapshot, keep: bool| {
        let metadata =
            json!({"labels": job::labels(backup, snapshot), "annotations": inventory.annotations(snapshot)});
        backup.spec.storage.claim(&snapshot.name, metadata).options(ChildOptions::new().keep(keep))
    };
    let mut children: Vec<Child> = status.listed().map(|snapshot| claim(snapshot, true)).collect();
    if let Some(running) = &status.running {
        children.push(claim(&running.snapshot, false));
        children
            .extend(inventory.has_claim(&running.snapshot).then(|| job::take(backup, running, images, user)));
    }
    // A check that has failed stays, as the record of that.
    let checked = status.unchecked.iter().take(CHECKS_AT_ONCE).chain(&status.unreadable);
    children.extend(
        checked.map(|snapshot| job::check(backup, &inventory.check_of(snapshot), snapshot, images, user)),
    );
    unwanted::add::<PersistentVolumeClaim>(&mut children, pass)?;
    // The host retains these, and says so.
    children.retain(|child| !inventory.is_unknown(name_of(child.body())));
    unwanted::add::<Job>(&mut children, pass)?;
    Ok(children)
}

fn reconcile(backup: &EtcdBackup, diff: &Diff, pass: &Pass) -> Result<Plan> {
    let schedule = backup.spec.schedule.as_deref().map(Schedule::parse).transpose();
    let schedule = schedule.map_err(|why| Failure::invalid(format!("spec.schedule: {}", why.message)))?;
    let (now, Inventory { mut status, event, .. }) = (clock::now(pass), Inventory::take(backup, pass)?);
    let mut plan = diff.iter().filter_map(unwanted::step).chain(event).fold(Plan::new(), Plan::step);

    let mut obstacle = None;
    match seconds_until_due(&status, schedule.as_ref(), &now) {
        None => {}
        Some(seconds @ 1..) => plan = plan.again_in(Duration::from_secs(seconds.unsigned_abs())),
        Some(_) => obstacle = begin(backup, &mut status, pass, now)?,
    }
    Ok(plan.condition(ready(&status, obstacle)).status(status))
}

/// Times that were missed are made up for by one snapshot.
fn seconds_until_due(status: &BackupStatus, schedule: Option<&Schedule>, now: &Time) -> Option<i64> {
    let unchecked = status.unchecked.first().map(|snapshot| &snapshot.taken_at);
    let by_schedule = match status.last_success.as_ref().max(unchecked) {
        _ if status.running.is_some() => return None,
        // All are gone, and the next time may be a month away.
        _ if schedule.is_some() && status.snapshots.is_empty() && unchecked.is_none() => 0,
        Some(last) => seconds_between(now, &clock::next(schedule?, last)),
        None => 0,
    };
    let failure = status.last_failure.as_ref();
    Some(by_schedule.max(failure.map_or(0, |failure| SECONDS_TO_RETRY - seconds_between(&failure.at, now))))
}

/// Plans a snapshot, or says why there can be none yet.
fn begin(backup: &EtcdBackup, status: &mut BackupStatus, pass: &Pass, now: Time) -> Result<Option<String>> {
    let name = &backup.spec.cluster;
    let Some(cluster) = pass.get::<EtcdCluster>(name)?.map(|found| found.status) else {
        return Ok(Some(format!("There is no EtcdCluster {name}")));
    };
    let (true, Some(endpoint), Some(version), Some(cluster_uid)) =
        (cluster.roster.is_available(), cluster.endpoint, cluster.version, cluster.roster.cluster_uid)
    else {
        return Ok(Some(format!("EtcdCluster {name} is not available")));
    };
    let number = status.next_snapshot;
    let name = claim_name(&backup.metadata.name, number, &nonce(pass));
    let snapshot = Snapshot { name, number, taken_at: now, version, cluster_uid };
    (status.running, status.next_snapshot) = (Some(Running { snapshot, endpoint }), number + 1);
    Ok(None)
}

fn ready(status: &BackupStatus, obstacle: Option<String>) -> Condition {
    let (reason, mut message) =
        match (obstacle, &status.last_failure, status.snapshots.first(), &status.running) {
            _ if let Some(unchecked) = status.unchecked.first() => {
                ("Checking", format!("{} is being checked", unchecked.name))
            }
            (Some(obstacle), ..) => ("NoCluster", obstacle),
            (_, Some(failure), ..) => ("SnapshotFailed", failure.message.clone()),
            (_, _, Some(latest), _) => ("Ready", format!("The latest snapshot is {}", latest.name)),
            (.., Some(running)) => ("Running", format!("{} is being taken", running.snapshot.name)),
            _ => ("SnapshotsLost", "No snapshot is left".into()),
        };
    if let Some(unreadable) = status.unreadable.first() {
        message += &format!(". The claim {} holds none that can be read", unreadable.name);
    }
    Condition::new("Ready", reason == "Ready", reason, message)
}
