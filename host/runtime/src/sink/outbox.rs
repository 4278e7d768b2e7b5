//! One plugin's events that wait for the sink, within a number of bytes.

use std::collections::VecDeque;

use bytes::Bytes;
use homeostat_cluster::metrics::MetricSet;
use tokio::time::Instant;

const MAX_BYTES: usize = 4 << 20;

pub struct Queued {
    pub body: Bytes,
    pub since: Instant,
}

/// Why an event is dropped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Loss {
    Overflow,
    Refused,
    Expired,
}

#[derive(Default)]
pub struct Outbox {
    waiting: VecDeque<Queued>,
    bytes: usize,
    /// A task is emptying it. There is only one, which keeps the events in order.
    has_sender: bool,
    pub sent: u64,
    /// By [`Loss`].
    dropped: [u64; 3],
}

impl Outbox {
    /// Returns whether the caller must start a sender. The oldest events make room, since the newest say how things are.
    pub fn push(&mut self, plugin: &str, body: Bytes) -> bool {
        self.bytes += body.len();
        self.waiting.push_back(Queued { body, since: Instant::now() });
        while self.bytes > MAX_BYTES && self.pop().is_some() {
            self.lose(plugin, Loss::Overflow, "too many wait");
        }
        !std::mem::replace(&mut self.has_sender, true)
    }

    fn pop(&mut self) -> Option<Queued> {
        self.waiting.pop_front().inspect(|oldest| self.bytes -= oldest.body.len())
    }

    /// For the sender, which must end once it gets None.
    pub fn take(&mut self) -> Option<Queued> {
        let next = self.pop();
        self.has_sender = next.is_some();
        next
    }

    pub fn lose(&mut self, plugin: &str, loss: Loss, why: &str) {
        let count = &mut self.dropped[loss as usize];
        *count += 1;
        if count.is_power_of_two() {
            tracing::warn!(plugin, "an event for the sink is dropped, as {why} ({count} so far)");
        }
    }

    /// With the one that is being sent.
    pub fn unsent(&self) -> usize {
        self.waiting.len() + usize::from(self.has_sender)
    }

    pub fn report(&self, set: &mut MetricSet, plugin: &str) {
        let ours = [("plugin", plugin)];
        set.gauge(
            "homeostat_sink_events_queued",
            "Events that wait for the sink.",
            &ours,
            self.unsent() as f64,
        );
        set.counter(
            "homeostat_sink_events_sent_total",
            "Events that the sink took.",
            &ours,
            self.sent as f64,
        );
        for (loss, reason) in
            [(Loss::Overflow, "overflow"), (Loss::Refused, "refused"), (Loss::Expired, "expired")]
        {
            let (name, help) =
                ("homeostat_sink_events_dropped_total", "Events that the sink will never get.");
            set.counter(name, help, &[ours[0], ("reason", reason)], self.dropped[loss as usize] as f64);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_outbox_drops_and_counts_its_oldest_and_has_one_sender() {
        let mut outbox = Outbox::default();
        let starts = (0..10).map(|number| outbox.push("toys", vec![number; MAX_BYTES / 4].into()));
        assert_eq!(starts.filter(|must_start| *must_start).count(), 1);
        let sent: Vec<u8> = std::iter::from_fn(|| outbox.take()).map(|event| event.body[0]).collect();
        assert_eq!((sent, outbox.bytes, outbox.unsent()), (vec![6, 7, 8, 9], 0, 0));
        assert!(outbox.push("toys", Bytes::new()));

        let mut set = MetricSet::default();
        outbox.report(&mut set, "toys");
        assert!(set.text().unwrap().contains(r#"dropped_total{plugin="toys",reason="overflow"} 6"#));
    }
}
