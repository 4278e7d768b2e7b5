//! What goes into the machine, and what comes out. Versions are named by their digests.

use std::collections::{BTreeMap, BTreeSet};

use homeostat_cluster::webhooks::Registered;
use homeostat_cluster::{ParentId, Stats};
use homeostat_core::model::contract::HostError;
use homeostat_core::model::sha256::Sha256;
use homeostat_core::plugin::grant::Grant;
use homeostat_core::plugin::program::Owned;
use homeostat_core::plugin::settings::{Canary, Policy};
use homeostat_core::rollout::{Assessment, Judgement, Label, Need};
use jiff::Timestamp;
use tokio::time::Instant;

use crate::delivery::RevisionError;
use crate::plugin_object::finalizers::Controller;
use crate::plugin_object::territory::Territory;
use crate::rollout::shadow::ShadowError;
use crate::sources::Offer;
use crate::supervisor::inbox::Inbox;

pub enum Event {
    /// A source or the Plugin object has changed.
    Inbox(Inbox),
    /// A deadline has passed, or there is something new to observe.
    Wake,
    Recalled(Sha256, Purpose, Result<Summary, RevisionError>),
    CrdsInstalled,
    Fetched(Result<Sha256, RevisionError>),
    /// The trial has come to the version's CRDs, and waits for `Resume`.
    Vetted {
        converts: bool,
    },
    Tried(Result<(Summary, Assessment), RevisionError>),
    Investigated(Result<Judgement, ShadowError>),
    WayBackTried(Result<Assessment, ShadowError>),
    /// For each controller that was asked about, the parents that carry its finalizer.
    Counted(Result<Vec<usize>, HostError>),
    /// `problems` are sentences for the Plugin's message.
    Stored {
        webhooks: Registered,
        problems: Vec<String>,
    },
}

/// They are carried out in order.
#[derive(Debug, PartialEq)]
pub enum Action {
    // Each of these ends a step's list, and its result is the very next event.
    /// Load a version from its copy in the cluster: `Recalled`.
    Recall(Sha256, Purpose),
    /// Install those of the serving versions' CRDs that are missing: `CrdsInstalled`.
    InstallCrds,
    /// Copy new versions to the cluster, and register the live one's webhooks: `Stored`.
    Store,

    // Each of these starts a `Job`, whose result is a later event.
    Fetch(Offer),
    Try(Need),
    /// Go on with the trial that is `Vetted`.
    Resume,
    Investigate {
        suspect: Sha256,
        predecessor: Sha256,
        is_canary: bool,
        policy: Policy,
    },
    /// Check `before`, for a rollback that someone has asked for.
    TryWayBack {
        leaving: Sha256,
        before: Sha256,
        /// None if it is forced, which skips the shadow run. No other host's parents may be taken even so.
        policy: Option<Policy>,
    },
    Count(Vec<Controller>),

    Serve(Lineup),
    /// Make again what someone has deleted of its CRDs, its copies and its stored status.
    Repair,
    Log {
        is_warning: bool,
    },
    WriteStatus,
    /// Update readiness and metrics, and free the versions that are no longer kept.
    Publish {
        is_busy: bool,
    },
    /// Let the passes in flight finish, and free all versions.
    Stop,
    /// Remove the webhooks and the copies, and end.
    Forget,
}

/// Slow work beside the loop. There is one of each at most.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Job {
    Load,
    Investigate,
    WayBack,
    Count,
}

/// Why a version is loaded from its copy.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Restore,
    Rollback,
    Probation,
}

/// What should serve.
#[derive(Clone, Debug, PartialEq)]
pub struct Lineup {
    pub live: Sha256,
    pub canary: Option<(Sha256, Canary)>,
    pub paused: bool,
}

/// What the machine needs to know of a version that is in memory.
#[derive(Clone)]
pub struct Summary {
    pub label: Label,
    pub grant: Grant,
    /// What its own settings say.
    pub canary: Option<Canary>,
    pub controllers: Vec<Controller>,
    pub territories: Vec<Territory>,
    pub has_webhooks: bool,
    /// Its settings have a `config`, a `grant` or `limits`.
    pub has_settings: bool,
}

/// The time, and the state of what serves, at one step.
#[derive(Clone)]
pub struct Observation {
    pub now: Instant,
    /// For the times that are stored.
    pub wall_clock: Timestamp,
    pub stats: Stats,
    /// The parents whose failure may be the fault of the version on probation, by that version.
    pub failing: BTreeMap<Sha256, BTreeSet<ParentId>>,
    /// The kinds that may have children.
    pub owned: Vec<Owned>,
    /// Why some caches cannot be filled.
    pub cache_problems: BTreeSet<String>,
    /// How many parents retain children, and what the first of them says.
    pub retained: Option<(usize, String)>,
}

impl Observation {
    /// Since 1970, as a rollout counts.
    pub fn seconds(&self) -> i64 {
        self.wall_clock.as_second()
    }

    /// When [`Self::seconds`] will be that. None if it is past.
    pub fn instant_of(&self, seconds: i64) -> Option<Instant> {
        let wait = Timestamp::from_second(seconds).ok()?.duration_since(self.wall_clock);
        self.now.checked_add(wait.try_into().ok()?)
    }
}
