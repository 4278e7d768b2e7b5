//! Queues each plugin's events, and sends them in order beside the passes, which never wait for the sink.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use homeostat_cluster::metrics::MetricSet;
use homeostat_cluster::{Cluster, OnReadyChange};
use homeostat_core::model::object::Object;
use parking_lot::Mutex;
use tokio::time::{sleep, timeout};
use tokio_util::sync::{CancellationToken, DropGuard};
use tokio_util::task::TaskTracker;

use super::delivery::{Delivery, SinkConfig};
use super::event;
use super::outbox::{Loss, Outbox, Queued};
use crate::plugin_object::{State, Status};

const FIRST_WAIT: Duration = Duration::from_millis(250);
const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// An event that keeps failing holds up those behind it for no longer than this.
const MAX_AGE: Duration = Duration::from_secs(3600);
const DRAIN_TIME: Duration = Duration::from_secs(2);

/// Its tasks end when the last clone is dropped.
#[derive(Clone)]
pub struct Sink(Arc<Shared>);

struct Shared {
    delivery: Arc<Delivery>,
    namespace: String,
    outboxes: Mutex<HashMap<String, Arc<Mutex<Outbox>>>>,
    senders: TaskTracker,
    aborted: CancellationToken,
    _abort: DropGuard,
}

impl Sink {
    pub fn new(cluster: &Cluster, config: SinkConfig) -> reqwest::Result<Self> {
        let aborted = CancellationToken::new();
        Ok(Self(Arc::new(Shared {
            delivery: Arc::new(Delivery::new(cluster, config)?),
            namespace: cluster.namespace().into(),
            outboxes: Mutex::default(),
            senders: TaskTracker::new(),
            _abort: aborted.clone().drop_guard(),
            aborted,
        })))
    }

    pub fn on_ready_change(&self, plugin: &str) -> OnReadyChange {
        let (sink, source, plugin) =
            (self.clone(), event::source(&self.0.namespace, plugin), plugin.to_owned());
        Box::new(move |change| sink.publish(&plugin, event::of_parent(&source, change)))
    }

    /// `plugin` is the Plugin object, just after `status` was written to it.
    pub fn publish_state(&self, plugin: &Object, status: &Status, previous: Option<State>) {
        let source = event::source(&self.0.namespace, plugin.name());
        self.publish(plugin.name(), event::of_plugin(&source, plugin, status, previous));
    }

    fn outbox(&self, plugin: &str) -> Arc<Mutex<Outbox>> {
        self.0.outboxes.lock().entry(plugin.into()).or_default().clone()
    }

    fn publish(&self, plugin: &str, event: String) {
        let outbox = self.outbox(plugin);
        // Without its spare capacity, which the outbox would not count.
        let must_start = outbox.lock().push(plugin, event.into_bytes().into_boxed_slice().into());
        if must_start {
            let sending = send_all(self.0.delivery.clone(), plugin.to_owned(), outbox);
            self.0.senders.spawn(self.0.aborted.clone().run_until_cancelled_owned(sending));
        }
    }

    /// What still waits is sent all the same.
    pub fn forget(&self, plugin: &str) {
        self.0.outboxes.lock().remove(plugin);
    }

    pub fn report(&self, set: &mut MetricSet, plugin: &str) {
        self.outbox(plugin).lock().report(set, plugin);
    }

    /// Gives what waits a moment to go out.
    pub async fn drain(&self) {
        self.0.senders.close();
        if timeout(DRAIN_TIME, self.0.senders.wait()).await.is_err() {
            let unsent: usize = self.0.outboxes.lock().values().map(|outbox| outbox.lock().unsent()).sum();
            tracing::warn!("the host stops with events that the sink has not taken: {unsent}");
        }
    }
}

async fn send_all(delivery: Arc<Delivery>, plugin: String, outbox: Arc<Mutex<Outbox>>) {
    // The last one that was logged, while the sink keeps failing.
    let mut problem = None;
    let take = || outbox.lock().take();
    while let Some(event) = take() {
        match send(&delivery, &plugin, &event, &mut problem).await {
            Ok(()) => outbox.lock().sent += 1,
            Err((loss, why)) => outbox.lock().lose(&plugin, loss, &why),
        }
    }
}

async fn send(
    delivery: &Delivery,
    plugin: &str,
    event: &Queued,
    problem: &mut Option<String>,
) -> Result<(), (Loss, String)> {
    let mut wait = FIRST_WAIT;
    while let Err(error) = delivery.send(event.body.clone()).await {
        let why = error.to_string();
        if !error.is_transient() {
            return Err((Loss::Refused, why));
        } else if problem.as_ref() != Some(&why) {
            tracing::warn!(plugin, "cannot send an event to the sink, and will keep trying: {why}");
            *problem = Some(why);
        }
        sleep(error.retry_after().unwrap_or(wait).clamp(wait, MAX_AGE)).await;
        if event.since.elapsed() >= MAX_AGE {
            return Err((Loss::Expired, "it has waited for an hour".into()));
        }
        wait = (wait * 2).min(LONGEST_WAIT);
    }
    if problem.take().is_some() {
        tracing::info!(plugin, "the sink takes events again");
    }
    Ok(())
}
