//! What the spec asks for, with the snapshots that it names looked up.

use homeostat_sdk::prelude::*;

use super::api::{EtcdCluster, Recovery, Restore};
use super::roster::{Member, Roster, Stage};
use super::setup::Setup;
use crate::backup_api::{EtcdBackup, Snapshot};
use crate::storage::nonce;
use crate::version::Version;

#[derive(Clone, Debug)]
pub struct Goal {
    pub name: String,
    /// For what this pass must name anew.
    pub nonce: String,
    pub size: usize,
    pub version: Version,
    pub setup: Setup,
    pub replace_after: i64,
    pub restore: Option<Source>,
    /// With the seconds that must pass first.
    pub recovery: Option<(Source, i64)>,
}

/// The snapshots that a cluster may start from.
#[derive(Clone, Debug)]
pub struct Source {
    /// Latest first.
    pub snapshots: Vec<Snapshot>,
    /// What to say where there is none.
    pub lack: String,
}

impl Goal {
    pub fn of(cluster: &EtcdCluster, roster: &Roster, pass: &Pass) -> Result<Self> {
        let spec = &cluster.spec;
        let restore = spec.restore.as_ref().filter(|_| !roster.formed);
        let restore = restore.map(|restore| Source::to_restore(restore, pass)).transpose()?;
        let recovery = match &spec.recovery {
            Some(recovery) => {
                Some((Source::to_recover(recovery, cluster, roster, pass)?, recovery.after_seconds.into()))
            }
            None => None,
        };
        let storage = (!spec.ephemeral).then(|| spec.setup.storage.clone().unwrap_or_default());
        Ok(Self {
            name: cluster.metadata.name.clone(),
            nonce: nonce(pass),
            size: spec.size,
            version: spec.version,
            setup: Setup { storage, ..spec.setup.clone() },
            replace_after: spec.replace_after_seconds.into(),
            restore,
            recovery,
        })
    }

    /// Puts a version that runs in place of one that etcd cannot go to, and says why. All else goes on as usual.
    pub fn hold_version(&mut self, roster: &Roster) -> Option<String> {
        let oldest = roster.oldest_version()?;
        let refusal = self.version.may_follow(oldest).err()?;
        self.version = roster.at(Stage::Voting).map(|member| member.version).max().unwrap_or(oldest);
        Some(refusal)
    }

    /// A member that restored a snapshot never fits, since its Pod holds on to the snapshot's claim.
    pub fn fits(&self, member: &Member) -> bool {
        member.version == self.version && member.setup == self.setup && member.snapshot.is_none()
    }
}

impl Source {
    fn to_restore(Restore { backup, snapshot: only }: &Restore, pass: &Pass) -> Result<Self> {
        let is_named = |snapshot: &Snapshot| only.as_ref().is_none_or(|name| *name == snapshot.name);
        let source = Self::of(pass, backup, is_named, only.as_deref().unwrap_or("yet"))?;
        let mut latest: Vec<&Snapshot> = Vec::new();
        for snapshot in &source.snapshots {
            if latest.iter().all(|other| other.cluster_uid != snapshot.cluster_uid) {
                latest.push(snapshot);
            }
        }
        if latest.len() < 2 {
            return Ok(source);
        }
        // The later cluster may have been made again empty.
        let choices: Vec<String> =
            latest.iter().map(|snapshot| format!("{} ({})", snapshot.name, snapshot.taken_at.0)).collect();
        Ok(Self::none(format!(
            "EtcdBackup {backup} has snapshots of several clusters, so set spec.restore.snapshot. \
             The latest of each are {}",
            choices.join(", ")
        )))
    }

    fn to_recover(recovery: &Recovery, cluster: &EtcdCluster, roster: &Roster, pass: &Pass) -> Result<Self> {
        // A cluster that was restored beside this one has the same UID.
        let backed_up = pass.get::<EtcdBackup>(&recovery.backup)?.map(|backup| backup.spec.cluster);
        if let Some(other) = backed_up.filter(|name| *name != cluster.metadata.name) {
            return Ok(Self::none(format!("EtcdBackup {} is of another cluster, {other}", recovery.backup)));
        }
        let is_ours = |snapshot: &Snapshot| Some(&snapshot.cluster_uid) == roster.cluster_uid.as_ref();
        Self::of(pass, &recovery.backup, is_ours, "of this cluster")
    }

    /// `which` says in words what `suits` accepts.
    fn of(pass: &Pass, backup: &str, suits: impl Fn(&Snapshot) -> bool, which: &str) -> Result<Self> {
        let Some(found) = pass.get::<EtcdBackup>(backup)? else {
            return Ok(Self::none(format!("there is no EtcdBackup {backup}")));
        };
        if let Some(unchecked) = found.status.unchecked.iter().find(|snapshot| suits(snapshot)) {
            return Ok(Self::none(format!("EtcdBackup {backup} is checking {}", unchecked.name)));
        }
        let snapshots = found.status.snapshots.into_iter().filter(suits).collect();
        Ok(Self { snapshots, lack: format!("EtcdBackup {backup} has no snapshot {which}") })
    }

    fn none(lack: String) -> Self {
        Self { snapshots: Vec::new(), lack }
    }
}
