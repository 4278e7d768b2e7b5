//! Takes the offered version from its source through its trial, and tries again after an error.

use homeostat_core::model::sha256::Sha256;
use tokio::time::Instant;

use crate::delivery::RevisionError;
use crate::supervisor::backoff::Backoff;

#[derive(Clone, Copy, Default)]
pub enum Stage {
    #[default]
    Unfetched,
    Fetching,
    Fetched(Sha256),
    Trying(Sha256, Progress),
}

/// How far a trial has come.
#[derive(Clone, Copy, PartialEq)]
pub enum Progress {
    Vetting,
    /// It waits for one `Store`, which copies a version that converts before a CRD depends on it.
    Vetted,
    /// It installs the CRDs, and runs in shadow with them.
    Resumed,
}

/// Each offer gets a new one.
#[derive(Default)]
pub struct Loader {
    pub stage: Stage,
    /// It stays while the next try runs, so that the reported state does not flap.
    pub error: Option<RevisionError>,
    pub backoff: Backoff,
    pub timeouts: u32,
}

impl Loader {
    pub fn digest(&self) -> Option<Sha256> {
        match self.stage {
            Stage::Unfetched | Stage::Fetching => None,
            Stage::Fetched(digest) | Stage::Trying(digest, _) => Some(digest),
        }
    }

    pub fn has_job(&self) -> bool {
        matches!(self.stage, Stage::Fetching | Stage::Trying(..))
    }

    /// True until the offer's first outcome.
    pub fn is_busy(&self) -> bool {
        self.has_job() && self.error.is_none()
    }

    pub fn may_start(&self, now: Instant) -> bool {
        let is_final = matches!(self.error, Some(RevisionError::Invalid(_)));
        !self.has_job() && !is_final && self.backoff.is_over(now)
    }

    /// The version on trial, if that has come just so far.
    pub fn at(&self, progress: Progress) -> Option<Sha256> {
        self.digest().filter(|_| matches!(self.stage, Stage::Trying(_, now) if now == progress))
    }

    /// Drops the job and the error, and keeps what was fetched.
    pub fn reset(&mut self) {
        *self = Self { stage: self.idle(), ..Self::default() };
    }

    pub fn fail(&mut self, error: RevisionError, now: Instant) {
        self.backoff.fail(&error, now);
        self.timeouts += u32::from(matches!(error, RevisionError::TimedOut(_)));
        (self.stage, self.error) = (self.idle(), Some(error));
    }

    fn idle(&self) -> Stage {
        self.digest().map_or(Stage::Unfetched, Stage::Fetched)
    }
}
