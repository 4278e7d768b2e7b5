//! The versions of one plugin that are in memory, and the operator that runs them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use homeostat_cluster::{Canary, Cluster, Operator, Version};
use homeostat_core::object::Object;
use homeostat_core::program::{Owned, Program};
use homeostat_core::settings;
use homeostat_core::sha256::Sha256;

use crate::rollout::Loaded;

/// For this long after a reload, a pass of the old version may still make a child of a kind that has none.
const STRAGGLERS: Duration = Duration::from_secs(5);

/// What should serve.
#[derive(Clone, PartialEq)]
pub struct Lineup {
    pub live: Sha256,
    pub canary: Option<(Sha256, settings::Canary)>,
    pub paused: bool,
}

#[derive(Default)]
pub struct Serving {
    pub loaded: BTreeMap<Sha256, Loaded>,
    /// Only these hold watches open.
    running: BTreeMap<Sha256, Arc<Version>>,
    /// Fresh from its trial. Serving it as it is saves listing its kinds again.
    tried: Option<(Sha256, Arc<Version>)>,
    lineup: Option<Lineup>,
    remembered: Vec<Owned>,
    changed: Option<Instant>,
    pub operator: Option<Arc<Operator>>,
}

impl Serving {
    pub fn add(&mut self, loaded: Loaded, version: Arc<Version>) {
        self.tried = Some((loaded.revision.digest, version));
        self.loaded.insert(loaded.revision.digest, loaded);
    }

    pub fn has_newcomer(&self) -> bool {
        self.tried.is_some()
    }

    pub fn program(&self, digest: Sha256) -> Option<&Program> {
        self.loaded.get(&digest).map(|loaded| &*loaded.program)
    }

    pub fn running(&self, digest: Sha256) -> Option<&Arc<Version>> {
        self.running.get(&digest)
    }

    /// A version to run in shadow, whether it serves, is paused or is only loaded.
    pub fn for_shadow(
        &self,
        cluster: &Cluster,
        digest: Sha256,
        remembered: &[Owned],
    ) -> Option<Arc<Version>> {
        let running = self.running(digest).filter(|version| !version.program().terms.paused).cloned();
        running.or_else(|| Some(cluster.prepare(self.loaded.get(&digest)?.program.clone(), remembered)))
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
    pub fn serve(&mut self, cluster: &Cluster, lineup: Lineup, remembered: &[Owned]) -> bool {
        let tried = self.tried.take();
        let is_new = self.lineup.as_ref() != Some(&lineup);
        // A kind that is no longer remembered is watched until the versions are prepared again.
        if !is_new && self.remembered == remembered {
            return false;
        }
        let version = |digest: Sha256| {
            let program = &self.loaded.get(&digest)?.program;
            Some(match &tried {
                _ if lineup.paused => cluster.prepare(Arc::new(program.paused()), remembered),
                Some((of, version)) if *of == digest => version.clone(),
                _ => cluster.prepare(program.clone(), remembered),
            })
        };
        let Some(live) = version(lineup.live) else { return false };
        let mut running = BTreeMap::from([(lineup.live, live.clone())]);
        let canary = lineup.canary.clone().and_then(|(digest, share)| {
            let version = running.entry(digest).or_insert(version(digest)?).clone();
            Some(Canary { version, chooses: Arc::new(move |parent| chooses(&share, parent)) })
        });
        match &self.operator {
            Some(operator) => operator.serve(live, canary),
            None => self.operator = Some(Arc::new(Operator::start(live, canary))),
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

/// A parent's place in the share depends on its UID alone, so a larger share keeps those of a smaller one.
fn chooses(share: &settings::Canary, parent: &Object) -> bool {
    let [a, b, c, d, ..] = Sha256::of(parent.uid().as_bytes()).0;
    u32::from_be_bytes([a, b, c, d]) % 100 < share.percent.0.into()
        || share.selector.as_ref().is_some_and(|selector| selector.matches(parent.labels()))
}

#[cfg(test)]
mod tests {
    use homeostat_core::kind::Kind;
    use homeostat_core::settings::Percent;
    use serde_json::json;

    use super::*;

    #[test]
    fn a_share_is_near_its_percentage_and_holds_every_smaller_share() {
        let chosen = |percent| -> BTreeSet<u32> {
            let share = settings::Canary { percent: Percent(percent), ..Default::default() };
            let parent = |uid: &u32| json!({"metadata": {"name": "a", "uid": uid.to_string()}}).to_string();
            (0..2000)
                .filter(|uid| chooses(&share, &Object::parse(&parent(uid), &Kind::new("v1", "A")).unwrap()))
                .collect()
        };
        assert_eq!((chosen(0).len(), chosen(100).len()), (0, 2000));
        assert!((160..240).contains(&chosen(10).len()) && chosen(10).is_subset(&chosen(11)));
    }
}
