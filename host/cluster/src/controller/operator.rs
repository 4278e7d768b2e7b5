//! One plugin at work, as the rest of the host starts it, stops it and asks about it.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;

use homeostat_core::model::contract::ObjectRef;
use homeostat_core::model::hash::hash;
use homeostat_core::recording::CaptureError;
use tokio_util::sync::{CancellationToken, DropGuard};
use tokio_util::task::TaskTracker;

use super::dispatcher::{Dispatcher, Failing, Stats};
use super::handover;
use super::history::{Captured, ParentHistory};
use super::queue::Priority;
use super::readiness::{OnReadyChange, ReadinessWatch};
use super::version::{ParentId, Version};
use super::versions::Canary;
use crate::cache::shared::CacheStats;
use crate::handover::Handover;
use crate::metrics::MetricSet;

/// Dropping it ends all passes, those in flight too.
pub struct Operator {
    dispatcher: Arc<Dispatcher>,
    readiness: Option<ReadinessWatch>,
    tasks: TaskTracker,
    stopping: CancellationToken,
    _abort: DropGuard,
}

impl Operator {
    pub fn start(version: Arc<Version>, canary: Option<Canary>) -> Self {
        Self::start_reporting(version, canary, None)
    }

    /// The same, and calls `on_ready` with each change of a parent's `Ready` condition.
    pub fn start_reporting(
        version: Arc<Version>,
        canary: Option<Canary>,
        on_ready: Option<OnReadyChange>,
    ) -> Self {
        let dispatcher = Dispatcher::new(version.clone());
        let readiness = on_ready.map(|callback| ReadinessWatch::new(&dispatcher, callback));
        let (tasks, stopping) = (TaskTracker::new(), dispatcher.aborted.child_token());
        tasks.spawn(stopping.clone().run_until_cancelled_owned(dispatcher.clone().dispatch(tasks.clone())));
        let operator =
            Self { _abort: dispatcher.aborted.clone().drop_guard(), dispatcher, readiness, tasks, stopping };
        operator.serve(version, canary);
        operator
    }

    /// Passes in flight finish on the version that they began with. Every parent gets a new one.
    pub fn serve(&self, stable: Arc<Version>, canary: Option<Canary>) {
        if let Some(readiness) = &self.readiness {
            readiness.follow([&stable].into_iter().chain(canary.iter().map(|canary| &canary.version)));
        }
        self.dispatcher.serve(stable, canary);
        // An object that is no longer selected is found through its children, whose caches may still be filling.
        let (dispatcher, versions) = (self.dispatcher.clone(), self.dispatcher.versions());
        if !versions.all().all(|version| version.is_settled()) {
            self.tasks.spawn(self.stopping.clone().run_until_cancelled_owned(async move {
                versions.settled().await;
                dispatcher.wake_all();
            }));
        }
    }

    pub fn stats(&self) -> Stats {
        self.dispatcher.stats()
    }

    /// How many parents retain children, and what the first of them says.
    pub fn retained(&self) -> Option<(usize, String)> {
        self.dispatcher.retained()
    }

    /// Sorted by parent.
    pub fn failing(&self) -> Vec<Failing> {
        self.dispatcher.failing()
    }

    /// Those of the live version, some of which other plugins may share.
    pub fn caches(&self) -> CacheStats {
        self.dispatcher.versions().stable.cache_stats()
    }

    pub fn report(&self, metrics: &mut MetricSet, plugin: &str) {
        self.dispatcher.report(metrics, plugin);
    }

    /// Wakes the parents of this name under every controller, and returns them. `event` is for `explain`.
    pub fn wake_for_event(&self, namespace: Option<&str>, name: &str, event: &str) -> BTreeSet<ObjectRef> {
        let (versions, mut woken) = (self.dispatcher.versions(), BTreeSet::new());
        let controllers = versions.all().flat_map(|version| &version.program().manifest.controllers);
        for controller in controllers.map(|it| it.name.clone()).collect::<BTreeSet<_>>() {
            let id = ParentId { controller, namespace: namespace.map(Into::into), name: name.into() };
            if let Some((version, position, _)) = versions.locate(&id) {
                self.dispatcher.workers.wake_for_event(&Arc::new(id), event);
                woken.insert(
                    version.program().manifest.controllers[position].parent.kind().object(namespace, name),
                );
            }
        }
        woken
    }

    /// None where the operator has no such parent.
    fn identify(&self, id: &ParentId) -> Option<(Arc<ParentId>, u64)> {
        let (_, _, parent) = self.dispatcher.versions().locate(id)?;
        Some((Arc::new(id.clone()), hash(parent.uid())))
    }

    pub fn account(&self, id: &ParentId) -> Option<ParentHistory> {
        let ((id, uid), workers) = (self.identify(id)?, &self.dispatcher.workers);
        let (is_busy, timer) = workers.queue.lock().schedule_of(&id);
        let wait = timer.map(|due| due.saturating_duration_since(Instant::now()).as_millis() as u64);
        Some(ParentHistory {
            is_inherited: self.dispatcher.has_skipped(&id),
            passes: workers.history.summaries(&id, uid),
            next_in_ms: if is_busy { Some(0) } else { wait },
            failure_at_ms: workers.history.failure(&id, uid).map(|(at_ms, _)| at_ms),
        })
    }

    /// The parent's last failed pass.
    pub fn failure(&self, id: &ParentId) -> Option<Captured> {
        let (id, uid) = self.identify(id)?;
        Some(
            self.dispatcher
                .workers
                .history
                .failure(&id, uid)
                .map_or(Err(CaptureError::NoFailure), |(_, capture)| capture),
        )
    }

    /// The parent's next pass, which is a live one like any other. Unless it `wakes` the parent, that may never come.
    pub fn capture(&self, id: &ParentId, wakes: bool) -> Option<impl Future<Output = Captured> + use<>> {
        let ((id, _), workers) = (self.identify(id)?, &self.dispatcher.workers);
        let answer = self.stopping.clone().run_until_cancelled_owned(workers.history.request(&id));
        if wakes {
            workers.wake(&id, Priority::Spec, None);
        }
        let stopped = || Err(CaptureError::Stopped);
        Some(async move { answer.await.and_then(Result::ok).unwrap_or_else(stopped) })
    }

    /// Waits until a pass has failed, or a failing parent has recovered, since the last call. It is for one caller.
    pub async fn failures_changed(&self) {
        self.dispatcher.failed.notified().await;
    }

    /// Starts no more passes, and waits for those in flight.
    pub async fn stop(&self) {
        self.stopping.cancel();
        self.tasks.close();
        self.tasks.wait().await;
    }

    /// For the next leader, once it has stopped.
    pub fn handover(&self) -> Handover {
        let at_rest = self.dispatcher.at_rest();
        let at_rest = at_rest.iter().map(|(id, version)| (&**id, *version));
        handover::write(&self.dispatcher.versions(), &self.dispatcher.workers, at_rest)
    }
}
