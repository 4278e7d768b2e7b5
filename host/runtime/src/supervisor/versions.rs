//! The versions of one plugin that are in memory, and the operator that runs them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use homeostat_cluster::{Canary, Cluster, Failing, Operator, Version};
use homeostat_core::model::sha256::Sha256;
use homeostat_core::plugin::program::{Owned, Program};
use homeostat_core::rollout::chooses;

use super::machine::protocol::{Lineup, Summary};
use crate::context::HostContext;
use crate::plugin_object::Status;
use crate::plugin_object::finalizers::Controller;
use crate::plugin_object::territory::Territory;
use crate::rollout::Loaded;
use crate::rollout::probation::{self, WentLive};

/// For this long after a reload, a pass of the old version may still make a child of a kind that has none.
const STRAGGLERS: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct LoadedVersions {
    /// Without their components, which may take megabytes.
    loaded: BTreeMap<Sha256, Arc<Program>>,
    /// Only these hold watches open.
    running: BTreeMap<Sha256, Arc<Version>>,
    /// Fresh from its trial. Serving it as it is saves listing its kinds again.
    tried: Option<(Sha256, Arc<Version>)>,
    lineup: Option<Lineup>,
    remembered: Vec<Owned>,
    changed: Option<Instant>,
    live_since: Option<Instant>,
    pub operator: Option<Arc<Operator>>,
}

pub fn summary(loaded: &Loaded) -> Summary {
    let Loaded { revision, program } = loaded;
    Summary {
        label: loaded.label(),
        grant: program.terms.grant.clone(),
        canary: revision.settings.rollout.canary.clone(),
        controllers: Controller::all_of(program),
        territories: Territory::all_of(&program.manifest, &program.terms.grant),
        has_webhooks: program.manifest.needs_webhooks(),
        has_settings: revision.settings.shape_passes(),
    }
}

impl LoadedVersions {
    pub fn add(&mut self, Loaded { revision, program }: &Loaded) {
        self.loaded.insert(revision.digest, program.clone());
    }

    pub fn add_newcomer(&mut self, loaded: &Loaded, version: Arc<Version>) {
        self.tried = Some((loaded.revision.digest, version));
        self.add(loaded);
    }

    pub fn retain(&mut self, digests: &[Sha256]) {
        self.loaded.retain(|digest, _| digests.contains(digest));
    }

    pub fn live(&self, status: &Status) -> Option<&Arc<Program>> {
        self.loaded.get(&status.rollout.live.as_ref()?.label.digest)
    }

    pub fn canary_and_live(&self, Status { rollout, .. }: &Status) -> Vec<Arc<Program>> {
        let serving = rollout.canary.iter().chain(&rollout.live);
        serving.filter_map(|it| self.loaded.get(&it.label.digest).cloned()).collect()
    }

    /// False where the watches of its parents show that all of its CRDs are served.
    pub fn may_lack_crds(&self) -> bool {
        self.running.values().any(|version| {
            let manifest = &version.program().manifest;
            let of_parents = manifest.controllers.iter().filter_map(|it| manifest.crd_of(&it.parent.kind()));
            let watched: BTreeSet<&str> = of_parents.map(|crd| crd.name()).collect();
            watched.len() < manifest.crds.len() || !version.problems().is_empty()
        })
    }

    /// The parents whose last pass failed under this version, where that may be its fault.
    pub fn failing(&self, digest: Sha256) -> Vec<Failing> {
        let (Some(operator), Some(version)) = (&self.operator, self.running.get(&digest)) else {
            return Vec::new();
        };
        let mut failing = operator.failing();
        failing.retain(|failing| failing.version == version.id() && probation::blame(failing).is_some());
        failing
    }

    pub fn went_live(&self, status: &Status) -> Option<WentLive> {
        Some(WentLive { seconds: status.rollout.live.as_ref()?.since, on_this_host: self.live_since })
    }

    /// A version to run in shadow, whether it serves, is paused or is only loaded.
    pub fn for_shadow(
        &self,
        cluster: &Cluster,
        digest: Sha256,
        remembered: &[Owned],
    ) -> Option<Arc<Version>> {
        let running = self.running.get(&digest).filter(|version| !version.program().terms.paused).cloned();
        running.or_else(|| Some(Version::new(cluster, self.loaded.get(&digest)?.clone(), remembered)))
    }

    /// The kinds that may have children, of those that were `remembered` and those of today's versions.
    pub fn owned(&self, remembered: &[Owned]) -> Vec<Owned> {
        let versions = self.running.values().chain(self.tried.iter().map(|(_, version)| version));
        let mut owned: BTreeSet<Owned> = versions.flat_map(|version| version.owned()).collect();
        if self.changed.is_none_or(|at| at.elapsed() < STRAGGLERS) {
            owned.extend(remembered.iter().cloned());
        }
        owned.into_iter().collect()
    }

    pub fn problems(&self) -> BTreeSet<String> {
        self.running.values().flat_map(|version| version.problems()).collect()
    }

    /// Returns whether the lineup changed. Passes in flight finish as they began.
    pub fn serve(&mut self, host: &HostContext, lineup: Lineup, remembered: &[Owned]) -> bool {
        let (cluster, tried) = (&host.cluster, self.tried.take());
        let is_new = self.lineup.as_ref() != Some(&lineup);
        // A kind that is no longer remembered is watched until the versions are prepared again.
        if !is_new && self.remembered == remembered {
            return false;
        }
        let version = |digest: Sha256| {
            let program = self.loaded.get(&digest)?;
            Some(match &tried {
                _ if lineup.paused => Version::new(cluster, Arc::new(program.paused()), remembered),
                Some((of, version)) if *of == digest => version.clone(),
                _ => Version::new(cluster, program.clone(), remembered),
            })
        };
        let Some(live) = version(lineup.live) else { return false };
        let mut running = BTreeMap::from([(lineup.live, live.clone())]);
        let canary = lineup.canary.clone().and_then(|(digest, share)| {
            let version = running.entry(digest).or_insert(version(digest)?).clone();
            Some(Canary { version, chooses: Arc::new(move |parent| chooses(&share, parent)) })
        });
        if self.lineup.as_ref().is_some_and(|before| before.live != lineup.live) {
            self.live_since = Some(Instant::now());
        }
        match &self.operator {
            Some(operator) => operator.serve(live, canary),
            None => {
                let on_ready =
                    host.sink.as_ref().map(|sink| sink.on_ready_change(&live.program().manifest.name));
                self.operator = Some(Arc::new(Operator::start_reporting(live, canary, on_ready)));
            }
        }
        (self.running, self.lineup, self.remembered) = (running, Some(lineup), remembered.to_vec());
        self.changed = Some(Instant::now());
        is_new
    }

    /// Lets the passes in flight finish, and frees everything.
    pub async fn stop(&mut self) {
        if let Some(operator) = &self.operator {
            operator.stop().await;
        }
        *self = Self::default();
    }
}
