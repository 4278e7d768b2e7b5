//! One controller's passes and queue, under controller-runtime's names.

use std::collections::BTreeMap;
use std::time::Duration;

use homeostat_core::model::contract::reason;
use prometheus_client::metrics::histogram::Histogram;

use super::set::{MetricSet, seconds};

/// A plugin chooses its own reasons, so only these become label values.
const REASONS: [&str; 17] = [
    reason::ACTION_CRASHED,
    reason::CONFLICT,
    reason::DENIED,
    reason::FIELD_CONFLICT,
    reason::FORBIDDEN,
    reason::FOREIGN,
    reason::INVALID,
    reason::INVALID_CHILD,
    reason::INVALID_PLAN,
    reason::LIMIT_EXCEEDED,
    reason::NOT_SERVED,
    reason::NOT_SYNCED,
    reason::SLOWED,
    reason::TIMEOUT,
    reason::TRAPPED,
    reason::UNAVAILABLE,
    reason::UNEXPECTED_REPLY,
];

/// How a pass ended.
pub struct FinishedPass<'a> {
    pub time: Duration,
    /// The reason, where it failed.
    pub failure: Option<&'a str>,
    pub has_timer: bool,
}

pub struct PassMetrics {
    started: u64,
    succeeded: u64,
    succeeded_with_timer: u64,
    retried: u64,
    failures: BTreeMap<&'static str, u64>,
    waits: Histogram,
    times: Histogram,
}

impl Default for PassMetrics {
    fn default() -> Self {
        Self {
            started: 0,
            succeeded: 0,
            succeeded_with_timer: 0,
            retried: 0,
            // A series that starts at 1 shows no increase, and an alert waits for the first of these.
            failures: [reason::TRAPPED, reason::ACTION_CRASHED, reason::LIMIT_EXCEEDED, "Other"]
                .map(|it| (it, 0))
                .into(),
            waits: seconds(),
            times: seconds(),
        }
    }
}

impl PassMetrics {
    pub fn start(&mut self, waited: Duration) {
        self.started += 1;
        self.waits.observe(waited.as_secs_f64());
    }

    pub fn end(&mut self, FinishedPass { time, failure, has_timer }: FinishedPass) {
        self.times.observe(time.as_secs_f64());
        match failure {
            Some(given) => {
                let reason = REASONS.into_iter().find(|known| *known == given).unwrap_or("Other");
                *self.failures.entry(reason).or_default() += 1;
                self.retried += u64::from(has_timer);
            }
            None if has_timer => self.succeeded_with_timer += 1,
            None => self.succeeded += 1,
        }
    }

    /// `running` is how long each pass under way has taken.
    pub fn report(
        &self,
        set: &mut MetricSet,
        (plugin, controller): (&str, &str),
        workers: u32,
        (waiting, running): (usize, &[Duration]),
    ) {
        let ours = [("plugin", plugin), ("controller", controller)];
        let with = |key: &'static str, value| [ours[0], ours[1], (key, value)];
        let (queue, errors) = (with("name", controller), self.failures.values().sum::<u64>());
        let traps = self.failures.get(reason::TRAPPED).copied().unwrap_or(0);
        let results =
            [("success", self.succeeded), ("requeue_after", self.succeeded_with_timer), ("error", errors)];
        for (result, count) in results {
            let help = "Passes that have ended.";
            set.counter("controller_runtime_reconcile_total", help, &with("result", result), count as f64);
        }
        for (reason, count) in &self.failures {
            let help = "Passes that have failed, by reason.";
            set.counter("homeostat_pass_failures_total", help, &with("reason", reason), *count as f64);
        }
        for (name, help, count) in [
            ("controller_runtime_reconcile_errors_total", "Passes that have failed.", errors),
            (
                "controller_runtime_terminal_reconcile_errors_total",
                "Failed passes that only a change will repeat.",
                errors - self.retried,
            ),
            ("controller_runtime_reconcile_panics_total", "Passes in which the plugin trapped.", traps),
        ] {
            set.counter(name, help, &ours, count as f64);
        }
        let took = "How long passes took, with their writes.";
        set.histogram("controller_runtime_reconcile_time_seconds", took, &ours, &self.times);
        set.gauge("controller_runtime_active_workers", "Passes under way.", &ours, running.len() as f64);
        let help = "The plugin's workers, which its controllers share.";
        set.gauge("controller_runtime_max_concurrent_reconciles", help, &ours, workers.into());

        let adds = self.started + waiting as u64;
        set.counter("workqueue_adds_total", "Times that a parent has joined the queue.", &queue, adds as f64);
        let help = "Failed passes that were given a time to run again.";
        set.counter("workqueue_retries_total", help, &queue, self.retried as f64);
        set.histogram(
            "workqueue_queue_duration_seconds",
            "How long parents waited for a pass.",
            &queue,
            &self.waits,
        );
        set.histogram("workqueue_work_duration_seconds", took, &queue, &self.times);
        let times = || running.iter().map(Duration::as_secs_f64);
        for (name, help, value) in [
            ("workqueue_depth", "Parents that wait for a pass.", waiting as f64),
            (
                "workqueue_unfinished_work_seconds",
                "The ages of the passes under way, summed.",
                times().fold(0.0, |a, b| a + b),
            ),
            (
                "workqueue_longest_running_processor_seconds",
                "The age of the oldest pass under way.",
                times().fold(0.0, f64::max),
            ),
        ] {
            set.gauge(name, help, &queue, value);
        }
    }
}
