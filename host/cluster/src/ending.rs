//! How a pass ended: what the parent is told, and when it runs again.

use std::time::Duration;

use homeostat_core::contract::{Failure, HostError, Retry, reason};
use homeostat_core::status::{self, Health};
use serde_json::{Map, Value};

const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const LONGEST_BACKOFF: Duration = Duration::from_secs(300);
/// What the server calls invalid stays so until something changes, though that may be a policy or a CRD.
const INVALID_BACKOFF: Duration = Duration::from_secs(60);
/// A write that lost a race is tried again on fresh objects this often before anyone is told.
const QUIET_CONFLICTS: u32 = 5;
const SHOWN_ERRORS: usize = 3;

#[derive(Default)]
pub struct Ending {
    pub status: Option<Map<String, Value>>,
    pub paused: Option<&'static str>,
    /// The plugin failed, or its plan was refused.
    pub failure: Option<Failure>,
    pub errors: Vec<HostError>,
    pub again: Option<Duration>,
    /// A write or a call succeeded, so the plugin has something new to look at.
    pub progressed: bool,
    /// Those writes and calls, in words.
    pub done: Vec<String>,
    /// The finalizer is off, or was never needed.
    pub let_go: bool,
}

impl From<Failure> for Ending {
    fn from(failure: Failure) -> Self {
        let status = status::parse(failure.status.as_deref()).ok().flatten();
        Self { status, failure: Some(failure), ..Self::default() }
    }
}

impl Ending {
    /// True where the pass acted on objects that had changed, and so says nothing about the parent's health.
    pub fn is_stale(&self, setbacks: u32) -> bool {
        let lost_race = |error: &HostError| error.is(reason::CONFLICT);
        self.failure.is_none()
            && setbacks < QUIET_CONFLICTS
            && !self.errors.is_empty()
            && self.errors.iter().all(lost_race)
    }

    pub fn health(&self, slowed: Option<&str>) -> Health {
        if let Some(why) = self.paused {
            return Health::Paused(why);
        } else if let Some(Failure { reason, message, .. }) = &self.failure {
            return Health::Failing { reason: reason.clone(), message: message.clone() };
        }
        let slowed = slowed.map(|message| HostError::new(reason::SLOWED, message));
        let mut errors: Vec<&HostError> = self.errors.iter().chain(&slowed).collect();
        errors.sort_by_key(|error| (error.is(reason::CONFLICT), &error.message));
        errors.dedup_by_key(|error| &error.message);
        let Some(first) = errors.first() else { return Health::Fine };
        let mut messages: Vec<String> =
            errors.iter().take(SHOWN_ERRORS).map(|error| error.message.clone()).collect();
        messages.extend(
            (errors.len() > SHOWN_ERRORS).then(|| format!("and {} more", errors.len() - SHOWN_ERRORS)),
        );
        Health::Failing { reason: first.reason.clone(), message: messages.join("; ") }
    }

    /// None where only a change can help. `setbacks` counts the passes in a row that went wrong before this one.
    pub fn retry(&self, setbacks: u32) -> Option<Duration> {
        let grown = |first: Duration| {
            first
                .saturating_mul(1 << setbacks.min(20))
                .min(LONGEST_BACKOFF)
                .mul_f64(rand::random_range(0.8..1.2))
        };
        let of_error = |error: &HostError| match &*error.reason {
            reason::FOREIGN | reason::NOT_SERVED => None,
            reason::CONFLICT => Some(grown(Duration::from_millis(10))),
            reason::INVALID => Some(grown(FIRST_BACKOFF).max(INVALID_BACKOFF)),
            _ => Some(grown(FIRST_BACKOFF)),
        };
        let of_failure = self.failure.as_ref().and_then(|failure| match failure.retry {
            Retry::Backoff => Some(grown(FIRST_BACKOFF)),
            Retry::AfterMs(ms) => Some(Duration::from_millis(ms)),
            Retry::OnChange => None,
        });
        self.errors.iter().filter_map(of_error).chain(of_failure).min()
    }
}
