//! Which version of a plugin serves, which is next, and which are kept out. It reads no clock.
//! The whole of it is stored in the Plugin object, so a restart changes nothing.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::model::sha256::Sha256;
use crate::plugin::settings::Policy;

/// How many rolled-back versions are remembered.
const MAX_ROLLED_BACK: usize = 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Label {
    pub digest: Sha256,
    pub version: String,
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.version, self.digest.short())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Admitted {
    #[serde(flatten)]
    pub label: Label,
    /// In seconds since 1970, as all times here.
    pub since: i64,
    /// Someone approved it, so it is not rolled back by itself.
    approved: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rejected {
    #[serde(flatten)]
    pub label: Label,
    pub reason: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Rollout {
    pub live: Option<Admitted>,
    pub canary: Option<Admitted>,
    /// What a rollback of `live` returns to.
    pub previous: Option<Admitted>,
    held: Option<Rejected>,
    /// Stands for the policy and the push that `held` was judged under. With others it is judged anew.
    held_under: Option<Sha256>,
    pub(super) rolled_back: Vec<Rejected>,
    /// Approved by hand, and not yet loaded.
    approved: Option<Sha256>,
    /// The last `rollout.approve`. One that was there before a rollback does not undo it.
    approved_in_settings: Option<Sha256>,
    /// The version that last installed CRDs with conversion, and those that have begun to since. Such CRDs stay when
    /// their version is held, rolled back or withdrawn, and still need it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub converters: Vec<Sha256>,
}

/// What an offered version needs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Need {
    /// It serves already, or is kept out.
    Nothing,
    Trial,
    /// It is approved: a trial without the shadow run.
    Loading,
}

#[derive(Debug, PartialEq)]
pub enum VersionState<'a> {
    Live,
    Canary,
    Held(&'a Rejected),
    RolledBack(&'a Rejected),
    Unknown,
}

/// Why an approval or a rollback is refused.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum RolloutError {
    #[error("no version {} waits for approval", .0.short())]
    NothingToApprove(Sha256),
    #[error("there is no earlier version to return to")]
    NoEarlierVersion,
    #[error("{} does not serve", .0.short())]
    NotServing(Sha256),
}

pub(super) fn is(admitted: &Option<Admitted>, digest: Sha256) -> bool {
    admitted.as_ref().is_some_and(|admitted| admitted.label.digest == digest)
}

fn hold_conditions(policy: &Policy, push: Option<&str>) -> Sha256 {
    let Policy { max_failures, max_deletes, max_delete_percent, allow_delete_all, .. } = policy;
    let named = serde_json::json!([max_failures, max_deletes, max_delete_percent, allow_delete_all, push]);
    Sha256::of(named.to_string().as_bytes())
}

impl Rollout {
    pub fn state_of(&self, digest: Sha256) -> VersionState<'_> {
        let matches = |rejected: &&Rejected| rejected.label.digest == digest;
        match (self.rolled_back.iter().find(matches), self.held.iter().find(matches)) {
            _ if is(&self.live, digest) => VersionState::Live,
            _ if is(&self.canary, digest) => VersionState::Canary,
            (Some(rejected), _) => VersionState::RolledBack(rejected),
            (None, Some(rejected)) => VersionState::Held(rejected),
            (None, None) => VersionState::Unknown,
        }
    }

    /// The versions whose code must outlive the host.
    pub fn to_keep(&self) -> Vec<Sha256> {
        let admitted = [&self.live, &self.canary, &self.previous].into_iter().flatten();
        admitted.map(|it| it.label.digest).chain(self.spare_converters()).collect()
    }

    /// The converters but the live version.
    pub fn spare_converters(&self) -> Vec<Sha256> {
        self.converters.iter().copied().filter(|digest| !is(&self.live, *digest)).collect()
    }

    /// The source has this version. Saying so twice changes nothing.
    pub fn offer(&mut self, digest: Sha256, policy: &Policy, push: Option<&str>, now: i64) -> Need {
        let in_settings = policy.approve == Some(digest);
        if std::mem::replace(&mut self.approved_in_settings, policy.approve) != policy.approve && in_settings
        {
            self.rolled_back.retain(|rejected| rejected.label.digest != digest);
        }
        let approved = in_settings || self.approved == Some(digest);
        match self.state_of(digest) {
            VersionState::Live => {
                (self.canary, self.held) = (None, None);
                self.live.iter_mut().for_each(|live| live.approved |= in_settings);
            }
            VersionState::RolledBack(_) => self.canary = None,
            VersionState::Canary if approved || policy.canary.is_none() => self.promote(approved, now),
            VersionState::Canary => {}
            VersionState::Held(_) | VersionState::Unknown if approved => return Need::Loading,
            VersionState::Held(_) if self.held_under == Some(hold_conditions(policy, push)) => {}
            VersionState::Held(_) | VersionState::Unknown => return Need::Trial,
        }
        Need::Nothing
    }

    /// The version failed its shadow run.
    pub fn hold(&mut self, label: Label, reason: String, policy: &Policy, push: Option<&str>) {
        self.held = Some(Rejected { label, reason });
        self.held_under = Some(hold_conditions(policy, push));
        self.canary = None;
    }

    /// The version passed its trial.
    pub fn admit(&mut self, label: Label, policy: &Policy, now: i64) {
        let approved = [self.approved.take(), policy.approve].contains(&Some(label.digest));
        self.held = None;
        self.canary = Some(Admitted { label, since: now, approved });
        if approved || policy.canary.is_none() || self.live.is_none() {
            self.promote(approved, now);
        }
    }

    fn promote(&mut self, approved: bool, now: i64) {
        if let Some(canary) = self.canary.take() {
            self.previous = self.live.replace(Admitted { since: now, approved, ..canary });
        }
    }

    /// When the canary will have served for long enough. Time before `watched_since` is no evidence.
    pub fn promotion_time(&self, policy: &Policy, watched_since: i64) -> Option<i64> {
        let seconds = policy.canary.as_ref()?.seconds?;
        Some(self.canary.as_ref()?.since.max(watched_since) + i64::from(seconds) + 1)
    }

    pub fn promote_if_due(&mut self, policy: &Policy, watched_since: i64, now: i64) {
        if self.promotion_time(policy, watched_since).is_some_and(|time| now >= time) {
            self.promote(false, now);
        }
    }

    /// `is_undecided` says that the version is on offer, and that the cluster lets its trial reach no verdict.
    pub fn approve(&mut self, digest: Sha256, is_undecided: bool, now: i64) -> Result<(), RolloutError> {
        match self.state_of(digest) {
            VersionState::Live => self.live.iter_mut().for_each(|live| live.approved = true),
            VersionState::Canary => self.promote(true, now),
            VersionState::Held(_) | VersionState::RolledBack(_) => {
                self.rolled_back.retain(|rejected| rejected.label.digest != digest);
                self.approved = Some(digest);
            }
            VersionState::Unknown if is_undecided => self.approved = Some(digest),
            VersionState::Unknown => return Err(RolloutError::NothingToApprove(digest)),
        }
        Ok(())
    }

    /// The version that would serve if this one were rolled back.
    pub fn before(&self, digest: Sha256) -> Option<Sha256> {
        let before = match self.state_of(digest) {
            VersionState::Canary => &self.live,
            VersionState::Live => &self.previous,
            _ => &None,
        };
        before.as_ref().map(|admitted| admitted.label.digest)
    }

    /// Takes a canary or the live version out of service, and keeps it out.
    pub fn roll_back(&mut self, digest: Sha256, reason: String) -> Result<(), RolloutError> {
        let removed = match self.state_of(digest) {
            VersionState::RolledBack(_) => return Ok(()),
            VersionState::Canary => self.canary.take(),
            VersionState::Live => {
                let previous = self.previous.take().ok_or(RolloutError::NoEarlierVersion)?;
                self.canary = None;
                self.live.replace(previous)
            }
            VersionState::Held(_) | VersionState::Unknown => {
                return Err(RolloutError::NotServing(digest));
            }
        };
        self.previous.take_if(|previous| previous.label.digest == digest);
        self.rolled_back.extend(removed.map(|removed| Rejected { label: removed.label, reason }));
        self.rolled_back.drain(..self.rolled_back.len().saturating_sub(MAX_ROLLED_BACK));
        Ok(())
    }

    /// The version that is rolled back if it fails now, and the one that would replace it.
    pub fn on_probation(&self, policy: &Policy, now: i64) -> Option<(&Label, &Label)> {
        let live = self.live.as_ref()?;
        if let Some(canary) = &self.canary {
            return Some((&canary.label, &live.label));
        }
        let is_watched = !live.approved && now < live.since + i64::from(policy.probation_seconds);
        self.previous.as_ref().filter(|_| is_watched).map(|previous| (&live.label, &previous.label))
    }

    /// The stored copy of a version is gone, or no longer loads. No other takes the live one's place, since
    /// no shadow run could show what it would delete.
    pub fn lose(&mut self, digest: Sha256) {
        self.previous.take_if(|previous| previous.label.digest == digest);
        if is(&self.live, digest) {
            (self.live, self.canary, self.previous) = (None, None, None);
        }
        self.canary.take_if(|canary| canary.label.digest == digest);
    }
}
