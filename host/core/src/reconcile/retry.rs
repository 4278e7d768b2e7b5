//! When a parent's next pass is due.

use std::time::{Duration, Instant};

use super::result::ReconcileResult;
use crate::model::contract::{HostError, Retry, reason};

const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const LONGEST_BACKOFF: Duration = Duration::from_secs(300);
/// What the server calls invalid stays so until something changes, though that may be a policy or a CRD.
const INVALID_BACKOFF: Duration = Duration::from_secs(60);
const SOONEST: Duration = Duration::from_millis(10);
const LATEST: Duration = Duration::from_secs(365 * 24 * 3600);
/// For a pass that saw something which no watch covers.
const POLL: Duration = Duration::from_secs(30);

/// Why a pass asks for another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Requeue {
    OwnWrites,
    Retry,
    Timer,
}

#[derive(Clone, Copy, Default)]
pub struct Schedule {
    /// Of the parent in the last pass.
    generation: Option<i64>,
    /// Of the plugin in the last pass. None before the first.
    pub version: Option<u64>,
    /// The passes in a row that went wrong.
    failures: u32,
    /// When the last pass asked for the next; at once where it had written.
    pub due: Option<(Instant, Requeue)>,
    /// The next pass that time alone would start.
    pub timer: Option<Instant>,
}

/// What the timing depends on, besides how the pass ended.
pub(super) struct Timing {
    pub now: Instant,
    /// A backoff is multiplied by this.
    pub jitter: f64,
    pub must_poll: bool,
    pub throttled_until: Option<Instant>,
    /// The plugin is given the status that it wrote.
    pub reads_status: bool,
}

impl Schedule {
    /// Starts a pass, and returns how many in a row went wrong before it. A new generation of the parent or a new
    /// version of the plugin starts the count again.
    pub(super) fn begin(&mut self, generation: Option<i64>, version: u64) -> u32 {
        if (self.generation, self.version) != (generation, Some(version)) {
            (self.generation, self.version, self.failures) = (generation, Some(version), 0);
        }
        self.failures
    }

    pub(super) fn end(&mut self, result: &ReconcileResult, timing: Timing) {
        let Timing { now, jitter, must_poll, throttled_until, reads_status } = timing;
        let retry = backoff(result, self.failures, jitter);
        let waits = [retry, result.again, must_poll.then_some(POLL)].into_iter().flatten();
        self.timer = waits.map(|wait| now + wait.clamp(SOONEST, LATEST)).chain(throttled_until).min();
        self.failures = if retry.is_some() { self.failures + 1 } else { 0 };
        // The report of a failure must not cut its backoff short.
        let has_new_status = result.wrote_status && result.failure.is_none() && result.errors.is_empty();
        self.due = match (result.progressed() && !result.is_at_rest) || (has_new_status && reads_status) {
            true => Some((now, Requeue::OwnWrites)),
            false => self.timer.map(|at| (at, if retry.is_some() { Requeue::Retry } else { Requeue::Timer })),
        };
    }

    /// True where the last pass failed, and its backoff is over.
    pub(super) fn is_retry(&self, now: Instant) -> bool {
        matches!(self.due, Some((at, Requeue::Retry)) if at <= now)
    }

    /// True where the last pass changed something that the next may act on.
    pub fn is_due_at_once(&self) -> bool {
        matches!(self.due, Some((_, Requeue::OwnWrites)))
    }
}

/// None where only a change can help.
fn backoff(result: &ReconcileResult, failures: u32, jitter: f64) -> Option<Duration> {
    let grown =
        |first: Duration| first.saturating_mul(1 << failures.min(20)).min(LONGEST_BACKOFF).mul_f64(jitter);
    let of_error = |error: &HostError| match &*error.reason {
        reason::FOREIGN | reason::NOT_SERVED | reason::RETAINED | reason::ACTION_FAILED => None,
        reason::CONFLICT => Some(grown(Duration::from_millis(10))),
        reason::INVALID => Some(grown(FIRST_BACKOFF).max(INVALID_BACKOFF)),
        _ => Some(grown(FIRST_BACKOFF)),
    };
    let asked = result.failure.iter().map(|failure| &failure.retry).chain(&result.retries);
    let of_plugin = asked.filter_map(|retry| match *retry {
        Retry::Backoff => Some(grown(FIRST_BACKOFF)),
        Retry::AfterMs(ms) => Some(Duration::from_millis(ms)),
        Retry::OnChange => None,
    });
    result.errors.iter().filter_map(of_error).chain(of_plugin).min()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::reconcile::result::tests::with_errors;

    /// Runs a pass of this generation and version, and gives the wait for the next.
    fn pass(
        schedule: &mut Schedule,
        of: (i64, u64),
        result: &ReconcileResult,
    ) -> Option<(Duration, Requeue)> {
        let now = Instant::now();
        schedule.begin(Some(of.0), of.1);
        let timing = Timing { now, jitter: 1.0, must_poll: false, throttled_until: None, reads_status: true };
        schedule.end(result, timing);
        schedule.due.map(|(at, why)| (at - now, why))
    }

    #[test]
    fn the_error_that_may_pass_soonest_sets_the_retry() {
        let retry = |reasons: &[&str], failures| backoff(&with_errors(reasons), failures, 1.0);
        assert_eq!(retry(&[reason::FOREIGN], 0), None);
        assert_eq!(retry(&[reason::FOREIGN, reason::INVALID], 0), Some(INVALID_BACKOFF));
        assert_eq!(retry(&[reason::INVALID, reason::TIMEOUT], 1), Some(FIRST_BACKOFF * 2));
        assert_eq!(retry(&[reason::TIMEOUT], u32::MAX), Some(LONGEST_BACKOFF));
    }

    #[test]
    fn a_backoff_doubles_until_the_parent_or_the_plugin_changes() {
        let (mut schedule, failed) = (Schedule::default(), with_errors(&[reason::TIMEOUT]));
        let waits =
            [(1, 1), (1, 1), (1, 1), (2, 1), (2, 1), (2, 2)].map(|of| pass(&mut schedule, of, &failed));
        assert_eq!(waits, [1, 2, 4, 1, 2, 1].map(|times| Some((FIRST_BACKOFF * times, Requeue::Retry))));
    }

    #[test]
    fn a_new_status_starts_the_next_pass_at_once_unless_it_reports_a_failure() {
        let after = |reasons: &[&str]| {
            pass(
                &mut Schedule::default(),
                (1, 1),
                &ReconcileResult { wrote_status: true, ..with_errors(reasons) },
            )
        };
        assert_eq!(after(&[]), Some((Duration::ZERO, Requeue::OwnWrites)));
        assert_eq!(after(&[reason::TIMEOUT]), Some((FIRST_BACKOFF, Requeue::Retry)));
        assert_eq!(pass(&mut Schedule::default(), (1, 1), &with_errors(&[])), None);
    }
}
