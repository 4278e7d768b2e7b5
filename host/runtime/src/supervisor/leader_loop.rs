//! Runs one plugin while this replica holds its lease, and stands by while it does not.

use std::sync::Arc;
use std::time::Duration;

use homeostat_cluster::WarmCaches;
use homeostat_cluster::lease::{Candidate, Readiness, Role, Term, Usage};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::inbox::Inbox;
use super::plugin::PluginLoop;
use super::standby::Standby;
use crate::context::HostContext;
use crate::context::meter::Meter;
use crate::context::status_registry::PluginStatus;
use crate::plugin_object;

/// For the passes in flight, where nothing is gained by cutting them short.
const DRAIN_TIME: Duration = Duration::from_secs(25);
/// For the passes in flight, when this replica stops and another could go on.
const HANDOVER_TIME: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_secs(1);

pub struct LeaderLoop {
    host: HostContext,
    name: String,
    inbox: watch::Receiver<Inbox>,
    candidate: Candidate,
    meter: Arc<Meter>,
}

#[derive(PartialEq)]
enum Outcome {
    TermOver,
    /// No source offers the plugin, and its Plugin object has gone.
    Forgotten,
}

impl LeaderLoop {
    pub fn new(host: HostContext, name: String, inbox: watch::Receiver<Inbox>, candidate: Candidate) -> Self {
        let meter = Arc::new(Meter::new(host.cluster.with_own_metrics()));
        host.statuses.update(&name, |shown| shown.meter = Some(meter.clone()));
        let host =
            HostContext { cluster: meter.cluster.clone(), sandbox: meter.attach(&host.sandbox), ..host };
        Self { host, name, inbox, candidate, meter }
    }

    /// Returns when the host stops, or when the plugin has been removed and its Plugin object deleted.
    pub async fn run(self) {
        while let Some(Some((term, stood_by))) = self.host.stopping.run_until_cancelled(self.stand_by()).await
        {
            tracing::info!(plugin = %self.name, "this replica holds the lease");
            self.host.statuses.update(&self.name, |shown| {
                (shown.fence, shown.is_busy) = (Some(term.fence.clone()), true);
            });
            let outcome = self.lead(&term, stood_by).await;
            self.host.statuses.update(&self.name, |shown| (shown.fence, shown.operator) = (None, None));
            if outcome == Outcome::Forgotten {
                return;
            }
            self.candidate.resign(&term).await;
            tracing::info!(plugin = %self.name, "this replica has let go of the lease");
        }
    }

    /// Waits for the lease. If another replica held it at first, also gives the caches that were filled meanwhile.
    /// None if the plugin has been forgotten.
    async fn stand_by(&self) -> Option<(Term, Option<Vec<WarmCaches>>)> {
        let mut standby = None;
        let elected =
            self.candidate.until(|role| if let Role::Leader(term) = role { Some(term) } else { None });
        let standing_by = async {
            self.candidate.until(|role| matches!(role, Role::Standby).then_some(())).await;
            let new = Standby::new(self.host.clone(), self.name.clone(), self.inbox.clone());
            standby.insert(new).run(&self.candidate).await;
        };
        let term = tokio::select! {
            biased;
            term = elected => term,
            () = standing_by => return None,
        };
        Some((term, standby.map(Standby::into_caches)))
    }

    async fn lead(&self, term: &Term, stood_by: Option<Vec<WarmCaches>>) -> Outcome {
        let has_stood_by = stood_by.is_some();
        let (ending, stopping) = (CancellationToken::new(), &self.host.stopping);
        let host = HostContext {
            cluster: term.restrict(&self.host.cluster).await,
            stopping: ending.clone(),
            ..self.host.clone()
        };
        let leading = async {
            if term.took_over_at.is_some() && ending.run_until_cancelled(self.catch_up()).await.is_none() {
                return Outcome::TermOver;
            }
            if !self.inbox.borrow().is_empty() {
                let plugin = PluginLoop::new(host, self.name.clone(), self.inbox.clone(), has_stood_by);
                plugin.run().await.into_iter().for_each(|handover| term.leave(handover));
            }
            if ending.is_cancelled() { Outcome::TermOver } else { Outcome::Forgotten }
        };
        let out_of_time = async {
            stopping.run_until_cancelled(term.step_down.cancelled()).await;
            ending.cancel();
            let results_stored = term.fence.expect_no_more_results();
            let is_awaited = async {
                stopping.cancelled().await;
                sleep(if self.candidate.has_peers() { HANDOVER_TIME } else { DRAIN_TIME }).await;
                // The next holder could repeat the pass, but would not be given the same reply.
                results_stored.await;
            };
            let _ = timeout(DRAIN_TIME, is_awaited).await;
            tracing::warn!(plugin = %self.name, "some passes were cut short; the next holder repeats them");
        };
        tokio::select! {
            biased;
            () = term.fence.until_shut() => Outcome::TermOver,
            outcome = leading => outcome,
            () = out_of_time => Outcome::TermOver,
            () = self.report_to_elector(stood_by) => Outcome::TermOver,
        }
    }

    /// Waits until the inbox shows the Plugin object as the last holder left it.
    async fn catch_up(&self) {
        let (cluster, mut inbox, mut has_warned) = (&self.host.cluster, self.inbox.clone(), false);
        loop {
            match cluster.api().get(&plugin_object::address(cluster, &self.name)).await {
                Ok(fresh) => {
                    let is_current = |inbox: &Inbox| match (&inbox.object, &fresh) {
                        // A higher version may be from before a restore of etcd.
                        (Some(seen), Some(fresh)) => {
                            seen.uid() == fresh.uid() && seen.version() == fresh.version()
                        }
                        (seen, fresh) => seen.is_none() && fresh.is_none(),
                    };
                    if timeout(TICK, inbox.wait_for(is_current)).await.is_ok_and(|seen| seen.is_ok()) {
                        return;
                    }
                }
                Err(error) => {
                    if !std::mem::replace(&mut has_warned, true) {
                        tracing::warn!(plugin = %self.name, "cannot get its Plugin object, and will keep trying: {error}");
                    }
                    sleep(TICK).await;
                }
            }
            self.host.statuses.update(&self.name, PluginStatus::wait_only_briefly);
        }
    }

    /// Never returns. The standby's caches are kept until the versions that serve hold their own.
    async fn report_to_elector(&self, mut caches: Option<Vec<WarmCaches>>) {
        let earlier = self.meter.cpu();
        loop {
            let is_offered = !self.inbox.borrow().offers.is_empty();
            self.candidate.set_readiness(if is_offered { Readiness::Ready } else { Readiness::NoSource });
            let mut operator = None;
            self.host.statuses.update(&self.name, |shown| operator.clone_from(&shown.operator));
            caches.take_if(|_| operator.is_some() || !is_offered);
            // Taken by value, since the operator's passes end only when it is dropped.
            self.candidate.set_usage(operator.map(|operator| {
                let (stats, caches) = (operator.stats(), operator.caches());
                Usage {
                    passes: stats.passes,
                    failures: stats.failures,
                    writes: stats.writes,
                    cpu_seconds: (self.meter.cpu() - earlier).as_secs_f64(),
                    peak_memory_bytes: self.meter.peak_memory(),
                    cache_objects: caches.objects,
                    cache_bytes: caches.bytes,
                    queued: stats.busy,
                }
            }));
            sleep(TICK).await;
        }
    }
}
