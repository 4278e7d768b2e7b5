//! How a pass ended: what it did, and what the parent is to be told.

use std::time::Duration;

use serde_json::{Map, Value};

use super::pass::Decision;
use super::retention::{Holdings, Loss};
use super::status::{self, Health};
use super::task::{Task, Wait, Work};
use crate::model::contract::{Failure, HostError, ObjectRef, Retry, reason};
use crate::model::marks::Owner;
use crate::model::redact::Redactor;
use crate::model::text;
use crate::plugin::metric::{Measurement, MetricType};
use crate::plugin::permissions::home;

/// A write that lost a race is tried again on fresh objects this often before anyone is told.
const QUIET_CONFLICTS: u32 = 5;
/// No watch tells when a namespace has gone, or is back.
const NAMESPACE_WAIT: Duration = Duration::from_secs(30);
const SHOWN: usize = 3;
/// The log takes this much of a failure, and a condition or an Event less.
const MAX_MESSAGE: usize = 8192;

#[derive(Default)]
pub struct ReconcileResult {
    pub status: Option<Map<String, Value>>,
    pub paused: Option<&'static str>,
    /// The plugin failed, or its plan was refused.
    pub failure: Option<Failure>,
    pub errors: Vec<HostError>,
    pub again: Option<Duration>,
    /// What each action that failed has asked for. Their errors are among the others.
    pub retries: Vec<Retry>,
    /// None where there was no plan. Counters are left out unless its steps have succeeded.
    pub measurements: Option<Vec<Measurement>>,
    /// The writes, calls and actions that succeeded, in words.
    pub done: Vec<String>,
    /// The deletions that were put off, each with what it waits for.
    pub deferred: Vec<String>,
    /// As in [`Decision::losses`].
    pub losses: Vec<(ObjectRef, Loss)>,
    pub wrote_status: bool,
    /// The plugin's last look, which may have come after the writes, found nothing to do or to wait for.
    pub is_at_rest: bool,
    /// None where the pass made no diff.
    pub holdings: Option<Holdings>,
    /// The finalizer is off, or was never needed.
    pub let_go: bool,
}

impl From<Failure> for ReconcileResult {
    fn from(failure: Failure) -> Self {
        let status = status::parse(failure.status.as_deref()).ok().flatten();
        Self { status, failure: Some(failure), ..Self::default() }
    }
}

impl ReconcileResult {
    /// Once a decision's tasks have run, with the error of each. Also gives whether the finalizer may now go.
    pub fn after(owner: &Owner, decision: Decision, errors: &[Option<HostError>]) -> (Self, bool) {
        // Nothing can be made in a namespace that is terminating, so waiting for that would hold it for ever.
        let home = home(&owner.kind, &owner.parent);
        let is_moot = |task: &Task, error: &HostError| {
            error.is(reason::NAMESPACE_TERMINATING)
                && task.write().is_some_and(|write| write.target.namespace.as_deref() == home)
        };
        let mut results = decision.tasks.iter().zip(errors);
        let succeeded = results.all(|(task, error)| error.as_ref().is_none_or(|error| is_moot(task, error)));
        // For these the cause is reported by itself, or will soon be gone.
        let is_quiet = |error: &HostError| {
            [reason::SKIPPED, reason::SLOWED, reason::TERMINATING].contains(&&*error.reason)
        };
        let succeeded_tasks = decision.tasks.iter().zip(errors).filter(|(_, error)| error.is_none());
        let done = succeeded_tasks.filter_map(|(task, _)| match &task.work {
            Work::Write(write) => Some(write.to_string()),
            Work::Call(request, _) => Some(format!("call {request}")),
            Work::Act(act) => Some(format!("run {act}")),
            _ => None,
        });
        let done = done.collect();
        let deferred = decision.tasks.iter().zip(errors).filter_map(|(task, error)| {
            error.as_ref().filter(|error| error.is(reason::SKIPPED))?;
            let wait = task.wait.as_ref().filter(|wait| **wait != Wait::Need)?;
            Some(format!("pruning {} {wait}", task.write()?.target))
        });
        let left_out = decision.entries.iter().filter_map(|entry| {
            Some(format!("pruning {} {}", entry.change.target, Wait::Workload(entry.awaited_user()?.clone())))
        });
        let deferred = deferred.chain(left_out).collect();
        let is_at_rest = decision.is_at_rest();
        let Decision {
            status, again, obstacles: mut told, lets_go, holdings, losses, mut measurements, ..
        } = decision;
        let has_failed = errors.iter().flatten().any(|error| !error.is(reason::SKIPPED));
        measurements.retain(|it| it.r#type == MetricType::Gauge || !has_failed);
        told.extend(errors.iter().flatten().filter(|error| !is_quiet(error)).cloned());
        // Another namespace that is terminating is waited for quietly, unless that holds up the finalizer.
        let is_terminating = |error: &HostError| error.is(reason::NAMESPACE_TERMINATING);
        let waits = (!succeeded && told.iter().any(is_terminating)).then_some(NAMESPACE_WAIT);
        let again = again.into_iter().chain(waits).min();
        told.retain(|error| !is_terminating(error) || (lets_go && !succeeded));
        (
            Self {
                status,
                again,
                errors: told,
                done,
                deferred,
                losses,
                is_at_rest,
                holdings: Some(holdings),
                measurements: Some(measurements),
                ..Self::default()
            },
            lets_go && succeeded,
        )
    }

    /// True where the plugin has something new to look at.
    pub fn progressed(&self) -> bool {
        !self.done.is_empty()
    }

    /// True where the pass acted on objects that had changed, and so says nothing about the parent's health.
    pub fn lost_race(&self, failures: u32) -> bool {
        let is_conflict = |error: &HostError| error.is(reason::CONFLICT);
        self.failure.is_none()
            && failures < QUIET_CONFLICTS
            && !self.errors.is_empty()
            && self.errors.iter().all(is_conflict)
    }

    /// Fit to be shown. `slowed` is the throttle's complaint.
    pub fn health(&self, redactor: &mut Redactor, slowed: Option<&str>) -> Health {
        match self.bare_health(slowed) {
            Health::Failing { reason, message } => Health::Failing {
                reason: text::reason(&redactor.apply_to_reason(&reason)),
                message: redactor.apply_and_cut(&message, MAX_MESSAGE),
            },
            health => health,
        }
    }

    fn bare_health(&self, slowed: Option<&str>) -> Health {
        if let Some(why) = self.paused {
            return Health::Paused(why);
        } else if let Some(Failure { reason, message, .. }) = &self.failure {
            return Health::Failing { reason: reason.clone(), message: message.clone() };
        }
        let slowed = slowed.map(|message| HostError::new(reason::SLOWED, message));
        let mut errors: Vec<&HostError> = self.errors.iter().chain(&slowed).collect();
        errors.sort_by_key(|error| (error.is(reason::CONFLICT), &error.message));
        errors.dedup_by_key(|error| &error.message);
        let deferred = first_few(self.deferred.iter());
        match errors.first() {
            None if deferred.is_empty() => Health::Fine,
            None => Health::Pruning(deferred.join("; ")),
            Some(first) => {
                let messages = [first_few(errors.iter().map(|error| &error.message)), deferred].concat();
                Health::Failing { reason: first.reason.clone(), message: messages.join("; ") }
            }
        }
    }
}

fn first_few<'a>(lines: impl ExactSizeIterator<Item = &'a String>) -> Vec<String> {
    let more = lines.len().saturating_sub(SHOWN);
    lines.take(SHOWN).cloned().chain((more > 0).then(|| format!("and {more} more"))).collect()
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub fn with_errors(reasons: &[&str]) -> ReconcileResult {
        ReconcileResult {
            errors: reasons.iter().map(|reason| HostError::new(reason, *reason)).collect(),
            ..ReconcileResult::default()
        }
    }

    #[test]
    fn a_lost_race_is_told_only_if_it_goes_on_or_more_is_wrong() {
        assert!(with_errors(&[reason::CONFLICT]).lost_race(QUIET_CONFLICTS - 1));
        assert!(!with_errors(&[reason::CONFLICT]).lost_race(QUIET_CONFLICTS));
        assert!(!with_errors(&[reason::CONFLICT, reason::TIMEOUT]).lost_race(0));
    }
}
