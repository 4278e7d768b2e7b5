//! Gathers the evidence on the parents that fail under a version on probation.

use std::sync::Arc;
use std::time::Instant;

use futures::StreamExt;
use homeostat_cluster::{Cluster, Failing, Version};
use homeostat_core::plugin::settings::Policy;
use homeostat_core::rollout::{Blame, Judgement, Regression};
use jiff::Timestamp;

use super::shadow::{self, ShadowError};

pub struct Investigation {
    pub cluster: Cluster,
    pub suspect: Arc<Version>,
    pub predecessor: Arc<Version>,
    /// None for a canary, which may well be tried on a new parent.
    pub went_live: Option<WentLive>,
    pub failing: Vec<Failing>,
    pub policy: Policy,
}

/// When a version went live. Creation times are in whole seconds and by the API server's clock, so a parent
/// that this host had already seen never counts as new.
#[derive(Clone, Copy)]
pub struct WentLive {
    /// Since 1970.
    pub seconds: i64,
    /// None where this host has served no version before it, as after a restart, and so had met no parent.
    pub on_this_host: Option<Instant>,
}

impl WentLive {
    fn precedes(self, created: Timestamp, first_seen: Instant) -> bool {
        match self.on_this_host {
            Some(at) => created.as_second() >= self.seconds && first_seen >= at,
            None => created.as_second() > self.seconds,
        }
    }
}

pub fn blame(failing: &Failing) -> Option<Blame> {
    // For the other kinds of blame, the shadow run shows whether the version before fails too.
    Blame::of(failing.in_plugin, &failing.reason)
        .filter(|blame| *blame != Blame::Action || !failing.is_inherited)
}

impl Investigation {
    pub async fn run(self) -> Result<Judgement, ShadowError> {
        let Self { cluster, suspect, predecessor, went_live, failing, policy } = self;
        shadow::synced(&predecessor).await?;
        let check = |failing: Failing| regression(suspect.clone(), predecessor.clone(), went_live, failing);
        let mut checks = std::pin::pin!(shadow::for_each(&suspect, failing, check));
        let mut regressions = Vec::new();
        while let Some(check) = checks.next().await {
            regressions.extend(check?);
        }
        let regressions = Regression::cases(&regressions);
        let way_back = shadow::way_back(&cluster, &suspect, &predecessor, regressions.count);
        Judgement::reach(regressions, went_live.is_none(), &policy, way_back).await
    }
}

async fn regression(
    suspect: Arc<Version>,
    predecessor: Arc<Version>,
    went_live: Option<WentLive>,
    failing: Failing,
) -> Option<Regression> {
    let Failing { parent, reason, message, first_seen, .. } = &failing;
    // The version before may have no such controller, and then nothing failed.
    let before = homeostat_cluster::shadow(&predecessor, parent).await.unwrap_or_default();
    blame(&failing)?
        .is_regression(&before, &homeostat_cluster::shadow(&suspect, parent).await?)
        .then_some(())?;
    let created: Timestamp =
        suspect.parent(parent)?.value()["metadata"]["creationTimestamp"].as_str()?.parse().ok()?;
    Some(Regression {
        namespace: parent.namespace.clone(),
        is_new: went_live.is_some_and(|live| live.precedes(created, *first_seen)),
        text: format!("{parent}: {reason}: {message}"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn after_a_restart_a_parent_of_the_second_in_which_the_version_went_live_is_not_new() {
        let (live, now) = (WentLive { seconds: 7, on_this_host: None }, Instant::now());
        assert_eq!([7, 8].map(|at| live.precedes(Timestamp::from_second(at).unwrap(), now)), [false, true]);
    }
}
