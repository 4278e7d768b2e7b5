//! The CloudEvents that come for one plugin: how many this replica takes, and what has become of them.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use homeostat_cluster::metrics::MetricSet;
use homeostat_core::model::rate_limit::RateLimit;
use parking_lot::Mutex;
use tokio::sync::Semaphore;

/// Each parent that an event names counts, since each may cost a pass and its requests.
const BURST: u32 = 200;
const PARENT_EVERY: Duration = Duration::from_millis(50);
const FORWARDS: usize = 32;

pub struct ReceivedEvents {
    limit: Mutex<RateLimit>,
    /// So that a holder which does not answer cannot take the connections of other plugins' senders.
    pub forwards: Semaphore,
    outcomes: Mutex<BTreeMap<&'static str, u64>>,
}

impl Default for ReceivedEvents {
    fn default() -> Self {
        let limit = RateLimit::new(BURST, PARENT_EVERY).into();
        Self { limit, forwards: Semaphore::new(FORWARDS), outcomes: Mutex::default() }
    }
}

impl ReceivedEvents {
    pub fn admit(&self, parents: usize) -> bool {
        self.limit.lock().spend(parents as u32, Instant::now())
    }

    pub fn count(&self, outcome: &'static str) {
        *self.outcomes.lock().entry(outcome).or_default() += 1;
    }

    pub fn report(&self, set: &mut MetricSet, plugin: &str) {
        for (outcome, count) in &*self.outcomes.lock() {
            let (name, help) = ("homeostat_events_received_total", "CloudEvents that came for the plugin.");
            set.counter(name, help, &[("plugin", plugin), ("outcome", outcome)], *count as f64);
        }
    }
}
