//! Loads a version, checks it, installs its CRDs and runs it in shadow: all that comes before its first real pass.

use std::sync::Arc;
use std::time::Duration;

use homeostat_cluster::access;
use homeostat_cluster::crds::{Change, CrdError};
use homeostat_cluster::webhooks::{WebhookError, Webhooks};
use homeostat_cluster::{Cluster, Version, crds};
use homeostat_core::plugin::program::Owned;
use homeostat_core::rollout::{Assessment, Findings, Need};
use homeostat_sandbox::Sandbox;

use super::loaded::Loaded;
use super::shadow::{self, ShadowError};
use crate::delivery::{Revision, RevisionError};
use crate::plugin_object::other_hosts;

/// Nothing serves while a first version is tried, so it does not wait long for its caches.
const FIRST_SYNC_TIME: Duration = Duration::from_secs(10);

pub struct Trial {
    pub cluster: Cluster,
    pub sandbox: Sandbox,
    pub webhooks: Webhooks,
    pub name: String,
    pub revision: Arc<Revision>,
    pub need: Need,
    /// The version that it would replace.
    pub live: Option<Arc<Version>>,
    pub remembered: Vec<Owned>,
}

/// How the first half of a trial ends.
pub enum Vetting {
    Passed(Box<Vetted>),
    Held(TrialResult),
}

/// A version that may install its CRDs.
pub struct Vetted {
    trial: Trial,
    pub loaded: Loaded,
    changes: Vec<Change>,
    /// Keeps the caches that its first shadow run has filled.
    _early_watches: Option<Arc<Version>>,
}

pub struct TrialResult {
    pub loaded: Loaded,
    /// Its watches run, and have listed their objects.
    pub version: Arc<Version>,
    pub assessment: Assessment,
}

impl From<CrdError> for RevisionError {
    fn from(error: CrdError) -> Self {
        if error.is_transient() {
            Self::Waiting(error.to_string())
        } else {
            Self::Conflict(error.to_string())
        }
    }
}

impl From<WebhookError> for RevisionError {
    fn from(error: WebhookError) -> Self {
        if error.is_transient() {
            Self::Waiting(error.to_string())
        } else {
            Self::Conflict(error.to_string())
        }
    }
}

impl From<ShadowError> for RevisionError {
    fn from(error: ShadowError) -> Self {
        Self::Undecided(error.to_string())
    }
}

impl Vetted {
    /// `before_caches` is called when all that is left depends on caches.
    pub async fn resume(self, before_caches: impl Fn()) -> Result<TrialResult, RevisionError> {
        let Self { trial, loaded, changes, _early_watches } = self;
        crds::install(&trial.cluster, changes).await?;
        before_caches();
        let version = trial.prepare(&loaded);
        let assessment = trial.assess(&version).await?;
        Ok(TrialResult { loaded, version, assessment })
    }
}

impl Trial {
    /// `before_caches` is called before it waits for caches.
    pub async fn vet(self, before_caches: impl Fn()) -> Result<Vetting, RevisionError> {
        let loaded = Loaded::new(&self.sandbox, &self.name, self.revision.clone()).await?;
        crate::roles::admit(&self.cluster, &loaded.revision, &loaded.program).await?;
        other_hosts::check_as_host(&self.cluster, &loaded.program).await?;
        let mut changes = crds::review(&self.cluster, &loaded.program).await?;
        access::check(&self.cluster, &loaded.program)
            .await
            .map_err(|error| RevisionError::Conflict(error.to_string()))?;
        self.webhooks.prepare(&self.cluster, &loaded.program, &mut changes).await?;

        // A CRD is never rolled back, so the version must pass without its new ones first.
        let mut _early_watches = None;
        if self.need == Need::Trial && self.live.is_some() && !changes.is_empty() {
            before_caches();
            let version = self.prepare(&loaded);
            shadow::synced(&version).await?;
            let assessment = self.shadow(&version, Findings::before_crds()).await?;
            if assessment.objection.is_some() {
                return Ok(Vetting::Held(TrialResult { loaded, version, assessment }));
            }
            // A watch of a kind that was not served would come back only after its pause.
            _early_watches = version.can_read_all_caches().then_some(version);
        }
        Ok(Vetting::Passed(Box::new(Vetted { trial: self, loaded, changes, _early_watches })))
    }

    fn prepare(&self, loaded: &Loaded) -> Arc<Version> {
        Version::new(&self.cluster, loaded.program.clone(), &self.remembered)
    }

    async fn assess(&self, version: &Arc<Version>) -> Result<Assessment, RevisionError> {
        if self.need != Need::Trial {
            return Ok(Assessment::default());
        } else if let Some(why) = version.why_unwatched() {
            return Err(why.into());
        }
        if let Some(live) = &self.live {
            shadow::synced(version).await?;
            shadow::synced(live).await?;
            let known = live.problems();
            if let Some(problem) = version.problems().into_iter().find(|problem| !known.contains(problem)) {
                return Err(RevisionError::Undecided(problem));
            }
        } else {
            let _ = tokio::time::timeout(FIRST_SYNC_TIME, version.settled()).await;
        }
        self.shadow(version, Findings::of(&version.program().manifest)).await
    }

    async fn shadow(&self, version: &Arc<Version>, findings: Findings) -> Result<Assessment, RevisionError> {
        let policy = &self.revision.settings.rollout;
        let findings = shadow::compare(version, self.live.as_ref(), policy.max_failures, findings).await;
        let undecided = |why: ShadowError| {
            RevisionError::Undecided(format!(
                "{why}. If that lasts, `homeostat approve` skips the shadow run"
            ))
        };
        Ok(findings.map_err(undecided)?.of_new_version(policy))
    }
}
