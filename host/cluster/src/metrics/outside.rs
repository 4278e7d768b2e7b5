//! One plugin's requests to the outside world, its logins and its actions.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use homeostat_core::model::contract::{HostError, Reply};
use homeostat_core::plugin::endpoint::{Protocol, Purpose};
use homeostat_core::reconcile::action::ActionRun;
use parking_lot::Mutex;
use prometheus_client::metrics::histogram::Histogram;

use super::set::{Labels, MetricSet, seconds};

#[derive(Default)]
pub struct OutsideMetrics {
    requests: Mutex<HashMap<(Purpose, String), Tally>>,
    /// By name.
    actions: Mutex<HashMap<String, Tally>>,
    logins: Mutex<BTreeMap<&'static str, u64>>,
}

struct Tally {
    by_result: BTreeMap<String, u64>,
    seconds: Histogram,
}

fn result(has_succeeded: bool) -> &'static str {
    if has_succeeded { "success" } else { "error" }
}

impl Default for Tally {
    fn default() -> Self {
        Self { by_result: BTreeMap::new(), seconds: seconds() }
    }
}

impl Tally {
    fn add(&mut self, result: String, took: Duration) {
        *self.by_result.entry(result).or_default() += 1;
        self.seconds.observe(took.as_secs_f64());
    }

    /// Each of the two is a name with its help.
    fn report(&self, set: &mut MetricSet, count: [&str; 2], time: [&str; 2], labels: Labels) {
        for (result, times) in &self.by_result {
            set.counter(
                count[0],
                count[1],
                &[labels, &[("result", result.as_str())]].concat(),
                *times as f64,
            );
        }
        set.histogram(time[0], time[1], labels, &self.seconds);
    }
}

impl OutsideMetrics {
    pub(crate) fn sent(
        &self,
        purpose: Purpose,
        protocol: Protocol,
        answer: &Result<Reply, HostError>,
        took: Duration,
    ) {
        let result = match (answer, protocol) {
            (Err(error), _) => error.reason.clone(),
            (Ok(reply), Protocol::Http | Protocol::Https) => format!("{}xx", reply.code / 100),
            (Ok(reply), _) => result(reply.code == 0).into(),
        };
        self.requests.lock().entry((purpose, protocol.to_string())).or_default().add(result, took);
    }

    pub(crate) fn logged_in(&self, has_succeeded: bool) {
        *self.logins.lock().entry(result(has_succeeded)).or_default() += 1;
    }

    pub(crate) fn ran(&self, run: &ActionRun) {
        self.actions
            .lock()
            .entry(run.act.name.clone())
            .or_default()
            .add(result(run.returned.is_ok()).into(), run.took);
    }

    pub fn report(&self, set: &mut MetricSet, plugin: &str) {
        for ((purpose, protocol), tally) in self.requests.lock().iter() {
            let purpose = match purpose {
                Purpose::Probe => "probe",
                Purpose::Call => "call",
                Purpose::Action => "action",
            };
            tally.report(
                set,
                ["homeostat_outside_requests_total", "Probes, calls, and the requests of actions."],
                [
                    "homeostat_outside_request_duration_seconds",
                    "Time for one, with its waits for a rate or a login.",
                ],
                &[("plugin", plugin), ("purpose", purpose), ("protocol", protocol)],
            );
        }
        for (action, tally) in self.actions.lock().iter() {
            tally.report(
                set,
                ["homeostat_actions_total", "Actions that have run."],
                [
                    "homeostat_action_duration_seconds",
                    "Time for one action, without the storing of its result.",
                ],
                &[("plugin", plugin), ("action", action)],
            );
        }
        for (result, times) in self.logins.lock().iter() {
            let labels = [("plugin", plugin), ("result", result)];
            set.counter(
                "homeostat_logins_total",
                "Requests for a token that the host has made.",
                &labels,
                *times as f64,
            );
        }
    }
}
