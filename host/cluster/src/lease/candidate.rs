//! A plugin's side of leader election: it says how ready this replica is, and learns its role.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use parking_lot::Mutex;
use tokio::sync::{Notify, watch};
use tokio_util::sync::CancellationToken;

use super::assignment::Readiness;
use super::record::Usage;
use crate::client::fence::Fence;
use crate::cluster::Cluster;
use crate::handover::Handover;

/// One unbroken period as a plugin's leader.
#[derive(Clone)]
pub struct Term {
    /// It is shut when the lease is lost. When the leader shuts it itself, the lease is released.
    pub fence: Fence,
    /// Cancelled when another replica should have the plugin.
    pub step_down: CancellationToken,
    /// None for a plugin's first leader. Caches listed before this may lack the last leader's writes.
    pub took_over_at: Option<Instant>,
    /// What the last leader left.
    pub(super) found: Arc<Handover>,
    /// What this one leaves.
    pub(super) left: Arc<OnceLock<Handover>>,
}

impl Term {
    /// A handle that writes only during this term, and whose passes see all that earlier leaders wrote.
    pub async fn restrict(&self, cluster: &Cluster) -> Cluster {
        cluster.fenced(self.fence.clone(), self.took_over_at).inheriting(&self.found).await
    }

    /// It goes out with the release of the Lease. No pass may run after this.
    pub fn leave(&self, handover: Handover) {
        _ = self.left.set(handover);
    }
}

#[derive(Clone, Default)]
pub enum Role {
    /// The Leases are still being read, or this one is being acquired.
    #[default]
    Undecided,
    Standby,
    Leader(Term),
}

/// The state that the candidates share with the election loop.
#[derive(Default)]
pub struct Shared {
    pub candidates: Mutex<Candidates>,
    pub changed: Notify,
}

#[derive(Default)]
pub struct Candidates {
    pub plugins: BTreeMap<String, CandidateState>,
    pub stage: Stage,
    /// The other replicas that are alive.
    pub peers: usize,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Stage {
    /// Not every plugin has a candidate yet.
    #[default]
    Starting,
    Running,
    Leaving,
}

pub struct CandidateState {
    pub readiness: Readiness,
    pub usage: Option<Usage>,
    pub role: watch::Sender<Role>,
}

impl Shared {
    pub fn update(&self, change: impl FnOnce(&mut Candidates)) {
        change(&mut self.candidates.lock());
        self.changed.notify_one();
    }
}

/// This replica in the election for one plugin. Dropping it before the elector leaves means that the plugin is gone,
/// and deletes its Lease if this replica holds that.
pub struct Candidate {
    shared: Arc<Shared>,
    plugin: String,
    roles: watch::Receiver<Role>,
}

impl Candidate {
    pub(super) fn new(shared: Arc<Shared>, plugin: &str, readiness: Readiness) -> Self {
        let (role, roles) = watch::channel(Role::default());
        shared.update(|candidates| {
            drop(candidates.plugins.insert(plugin.into(), CandidateState { readiness, usage: None, role }))
        });
        Self { shared, plugin: plugin.into(), roles }
    }

    /// A term whose fence is shut is over, though the election loop may not have said so yet.
    pub fn role(&self) -> Role {
        match &*self.roles.borrow() {
            Role::Leader(term) if term.fence.is_shut() => Role::Standby,
            role => role.clone(),
        }
    }

    /// Waits for a role that `wanted` accepts.
    pub async fn until<T>(&self, wanted: impl Fn(Role) -> Option<T>) -> T {
        let mut roles = self.roles.clone();
        loop {
            roles.mark_unchanged();
            if let Some(found) = wanted(self.role()) {
                return found;
            } else if roles.changed().await.is_err() {
                std::future::pending::<()>().await;
            }
        }
    }

    pub fn set_readiness(&self, readiness: Readiness) {
        let mut candidates = self.shared.candidates.lock();
        if let Some(entry) =
            candidates.plugins.get_mut(&self.plugin).filter(|entry| entry.readiness != readiness)
        {
            entry.readiness = readiness;
            self.shared.changed.notify_one();
        }
    }

    /// It goes out with the next renewal.
    pub fn set_usage(&self, usage: Option<Usage>) {
        if let Some(entry) = self.shared.candidates.lock().plugins.get_mut(&self.plugin) {
            entry.usage = usage;
        }
    }

    pub fn has_peers(&self) -> bool {
        self.shared.candidates.lock().peers > 0
    }

    /// Ends the term. The lease is released once the last write has been answered.
    pub async fn resign(&self, term: &Term) {
        term.fence.shut();
        term.fence.drained().await;
        self.set_usage(None);
        self.shared.changed.notify_one();
    }
}

impl Drop for Candidate {
    fn drop(&mut self) {
        self.shared.update(|candidates| drop(candidates.plugins.remove(&self.plugin)));
    }
}
