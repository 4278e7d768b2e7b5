//! Queues one plugin's parents as they change, and runs each pass with the version that serves the parent.

use std::collections::{BTreeMap, HashMap};
use std::panic::AssertUnwindSafe;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use futures::FutureExt;
use homeostat_core::model::object::Object;
use homeostat_core::model::selector::Selector;
use homeostat_core::model::text::cut;
use homeostat_core::plugin::metric::Measurement;
use homeostat_core::reconcile::executor::reconcile;
use homeostat_core::reconcile::retention::Holdings;
use homeostat_core::reconcile::state::ParentState;
use homeostat_core::reconcile::status::{self, Health};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::cache_view::{CacheView, Dependencies};
use super::handover;
use super::pass_log::PassLog;
use super::plugin_log::indented;
use super::queue::{Next, Priority};
use super::result_store::ResultStore;
use super::version::{ParentId, Version};
use super::versions::{Canary, Versions};
use super::workers::{WorkerPermit, Workers};
use super::writer::ApiWriter;
use crate::cache::interest::{Change, Interest, Listener};
use crate::metrics::{FinishedPass, MetricSet, OwnMetrics, PassMetrics};

/// A pass goes over all of a parent's children, so one for each child's event would be quadratic. After a pass that
/// wrote nothing, events are gathered for this long for each child, which is about ten times what the pass took.
const GATHER_PER_CHILD: Duration = Duration::from_micros(500);
const GATHER_FROM_CHILDREN: usize = 20;
const LONGEST_GATHER: Duration = Duration::from_secs(2);

/// The wait after a pass that the host itself could not run.
const AFTER_FAULT: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    pub parents: usize,
    pub failing: usize,
    /// Parents that are waiting for a pass, or in one.
    pub busy: usize,
    pub passes: u64,
    pub failures: u64,
    pub writes: u64,
    pub dry_runs: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failing {
    pub parent: ParentId,
    pub reason: String,
    pub message: String,
    /// The [`Version::id`] of the last pass.
    pub version: u64,
    /// The plugin failed or its plan was refused, as against a step.
    pub in_plugin: bool,
    /// It has failed for this reason ever since an earlier version.
    pub is_inherited: bool,
    /// When this host began its first pass.
    pub first_seen: Instant,
}

pub struct Dispatcher {
    versions: Mutex<Arc<Versions>>,
    pub workers: Arc<Workers>,
    parents: Mutex<HashMap<Arc<ParentId>, Parent>>,
    /// By UID, the parents whose deletion is known to orphan their children or not to. The `orphan` finalizer may be
    /// gone again before their pass.
    orphaning: Mutex<HashMap<String, bool>>,
    pub aborted: CancellationToken,
    /// By controller. Locked before the queue, so that a scrape finds each parent either waiting or started.
    meters: Mutex<BTreeMap<String, PassMetrics>>,
    own_metrics: OwnMetrics,
    passes: AtomicU64,
    failures: AtomicU64,
    pub failed: tokio::sync::Notify,
    writes: AtomicU64,
    dry_runs: AtomicU64,
}

#[derive(Default)]
struct Parent {
    /// None during its pass.
    record: Option<Box<Record>>,
    failing: Option<Box<Failing>>,
    retained: Option<Arc<Retained>>,
    /// Of its last plan.
    gauges: Box<[Measurement]>,
}

struct Retained {
    /// Names the children.
    notice: String,
    /// The [`Version::id`] that found so.
    version: u64,
}

/// A parent that is recreated under the same name gets a new one.
struct Record {
    uid: String,
    first_seen: Instant,
    state: ParentState,
    /// The [`Version::id`] under which only a change of the parent or a child can give the plugin anything to do.
    rests_under: Option<u64>,
    _dependencies: Dependencies,
}

/// Hears of every object of one controller's parent kind.
struct ParentWatch {
    dispatcher: Weak<Dispatcher>,
    controller: String,
    selector: Option<Selector>,
}

impl Listener for ParentWatch {
    fn changed(&self, change: Option<&Change>) {
        let Some(dispatcher) = self.dispatcher.upgrade() else { return };
        let Some(change) = change else { return dispatcher.wake_all() };
        let Some(object) = change.after.as_ref().or(change.before.as_ref()) else { return };
        let id = Arc::new(ParentId::of(&self.controller, object));
        let is_selected = self.selector.as_ref().is_none_or(|selector| selector.matches(object.labels()));
        let was_selected = self
            .selector
            .iter()
            .zip(&change.before)
            .any(|(selector, before)| selector.matches(before.labels()));
        if !is_selected && !was_selected && !dispatcher.parents.lock().contains_key(&id) {
            return;
        }
        dispatcher.note_orphaning(change, object);
        let is_same_spec =
            change.before.as_ref().zip(change.after.as_ref()).is_some_and(|(before, after)| {
                (before.generation(), before.labels(), before.is_deleting())
                    == (after.generation(), after.labels(), after.is_deleting())
            });
        dispatcher.workers.wake(
            &id,
            if is_same_spec { Priority::Dependency } else { Priority::Spec },
            Some(change),
        );
    }
}

/// Hears when the stored results can be read, or no longer can.
struct ResultWatch(Weak<Dispatcher>);

impl Listener for ResultWatch {
    fn changed(&self, change: Option<&Change>) {
        if change.is_none()
            && let Some(dispatcher) = self.0.upgrade()
        {
            dispatcher.wake_all();
        }
    }
}

impl Dispatcher {
    pub fn new(version: Arc<Version>) -> Arc<Self> {
        Arc::new(Self {
            versions: Mutex::new(Arc::new(Versions {
                stable: version,
                canary: None,
                results: None,
                _subscriptions: Vec::new(),
            })),
            workers: Arc::default(),
            parents: Mutex::default(),
            orphaning: Mutex::default(),
            aborted: CancellationToken::new(),
            meters: Mutex::default(),
            own_metrics: OwnMetrics::default(),
            passes: 0.into(),
            failures: 0.into(),
            failed: Default::default(),
            writes: 0.into(),
            dry_runs: 0.into(),
        })
    }

    /// Every parent gets a new pass.
    pub fn serve(self: &Arc<Self>, stable: Arc<Version>, canary: Option<Canary>) {
        let everything = Interest::Query { namespace: None, selector: &Selector::default() };
        let mut subscriptions = Vec::new();
        for version in [&stable].into_iter().chain(canary.iter().map(|canary| &canary.version)) {
            for controller in &version.program().manifest.controllers {
                let (dispatcher, selector) = (Arc::downgrade(self), controller.parent.selector.clone());
                let listener: Arc<dyn Listener> =
                    Arc::new(ParentWatch { dispatcher, controller: controller.name.clone(), selector });
                subscriptions.extend(
                    version
                        .whole(&controller.parent.kind())
                        .iter()
                        .map(|cache| cache.subscribe(&everything, &listener)),
                );
            }
        }
        let mut versions = Versions {
            stable,
            canary,
            results: self.versions().results.clone(),
            _subscriptions: subscriptions,
        };
        if versions.results.is_none() && versions.all().any(|it| it.program().manifest.may_store_results()) {
            let stable = &versions.stable;
            versions.results = Some(ResultStore::watch(&stable.cluster, &stable.program().manifest.name));
        }
        let listener: Arc<dyn Listener> = Arc::new(ResultWatch(Arc::downgrade(self)));
        versions
            ._subscriptions
            .extend(versions.results.iter().map(|it| it.cache.subscribe(&everything, &listener)));
        *self.versions.lock() = Arc::new(versions);
        self.meter_controllers();
        self.wake_all();
    }

    pub fn stats(&self) -> Stats {
        let busy = self.workers.queue.lock().busy();
        let parents = self.parents.lock();
        Stats {
            parents: parents.len(),
            failing: parents.values().filter(|parent| parent.failing.is_some()).count(),
            busy,
            passes: self.passes.load(Ordering::Relaxed),
            failures: self.failures.load(Ordering::Relaxed),
            writes: self.writes.load(Ordering::Relaxed),
            dry_runs: self.dry_runs.load(Ordering::Relaxed),
        }
    }

    /// How many parents retain children, and what the first of them says. What an earlier version retained is left out,
    /// since the one that serves now may be about to use it.
    pub fn retained(&self) -> Option<(usize, String)> {
        let versions = self.versions();
        let found = |(id, parent): (&Arc<ParentId>, &Parent)| Some((id.clone(), parent.retained.clone()?));
        let mut notices = Vec::from_iter(self.parents.lock().iter().filter_map(found));
        notices
            .retain(|(id, it)| versions.locate(id).is_some_and(|(version, ..)| version.id() == it.version));
        notices.iter().min_by_key(|(id, _)| id).map(|(_, first)| (notices.len(), first.notice.clone()))
    }

    /// The parents that were left at rest by their last pass, each with the [`Version::id`] of that.
    pub fn at_rest(&self) -> Vec<(Arc<ParentId>, u64)> {
        let parents = self.parents.lock();
        parents.iter().filter_map(|(id, it)| Some((id.clone(), it.record.as_ref()?.rests_under?))).collect()
    }

    /// True where the parent has needed no pass on this host.
    pub fn has_skipped(&self, id: &ParentId) -> bool {
        let parents = self.parents.lock();
        parents
            .get(id)
            .and_then(|it| it.record.as_ref())
            .is_some_and(|it| it.state.schedule.version.is_none())
    }

    /// Sorted by parent.
    pub fn failing(&self) -> Vec<Failing> {
        let mut failing: Vec<Failing> =
            self.parents.lock().values().filter_map(|parent| parent.failing.as_deref().cloned()).collect();
        failing.sort_by(|a, b| a.parent.cmp(&b.parent));
        failing
    }

    pub fn report(&self, metrics: &mut MetricSet, plugin: &str) {
        let versions = self.versions();
        if versions.all().any(|version| !version.program().manifest.metrics.is_empty()) {
            let (manifests, parents) = (versions.all().map(|it| &it.program().manifest), self.parents.lock());
            self.own_metrics.report(metrics, manifests, parents.values().flat_map(|parent| &parent.gauges));
        }
        let workers = versions.stable.program().terms.limits.workers.get();
        let meters = self.meters.lock();
        let mut queues: BTreeMap<&str, (usize, Vec<Duration>)> =
            meters.keys().map(|controller| (controller.as_str(), Default::default())).collect();
        for (parent, started) in self.workers.queue.lock().occupants() {
            match (queues.get_mut(parent.controller.as_str()), started) {
                (Some((waiting, _)), None) => *waiting += 1,
                (Some((_, running)), Some(started)) => running.push(started.elapsed()),
                (None, _) => {}
            }
        }
        for (meters, (controller, (waiting, running))) in meters.values().zip(queues) {
            meters.report(metrics, (plugin, controller), workers, (waiting, &running));
        }
    }

    /// A controller has its series from when it serves until it no longer does.
    fn meter_controllers(&self) {
        let (versions, mut meters) = (self.versions(), self.meters.lock());
        let mut before = std::mem::take(&mut *meters);
        for controller in versions.all().flat_map(|version| &version.program().manifest.controllers) {
            let name = &controller.name;
            meters.entry(name.clone()).or_insert_with(|| before.remove(name).unwrap_or_default());
        }
    }

    fn start(&self) -> Option<WorkerPermit> {
        let mut meters = self.meters.lock();
        let permit = self.workers.start()?;
        if let Some(meters) = meters.get_mut(&permit.id.controller) {
            meters.start(self.workers.queue.lock().waited(&permit.id));
        }
        Some(permit)
    }

    /// Records whether a parent's deletion orphans its children, where this change shows that.
    fn note_orphaning(&self, change: &Change, object: &Object) {
        if change.after.is_none() {
            self.orphaning.lock().remove(object.uid());
        } else if object.is_deleting() && object.has_finalizer("orphan") {
            self.orphaning.lock().insert(object.uid().into(), true);
        } else if object.is_deleting()
            && change.is_next
            && change.before.as_ref().is_some_and(|it| !it.is_deleting())
        {
            self.orphaning.lock().insert(object.uid().into(), false);
        }
    }

    pub fn versions(&self) -> Arc<Versions> {
        self.versions.lock().clone()
    }

    pub fn wake_all(&self) {
        let known: Vec<Arc<ParentId>> = self.parents.lock().keys().cloned().collect();
        let versions = self.versions();
        let with_results = versions.results.iter().flat_map(ResultStore::parents);
        let found = versions.all().flat_map(|version| version.parents()).chain(with_results).map(Arc::new);
        // After a start, those that changed meanwhile go first. With a handover the others take no time anyway.
        let is_start = known.is_empty() && versions.stable.cluster.inheritance().at_rest.is_empty();
        for id in known.into_iter().chain(found) {
            let is_behind =
                is_start && versions.stable.parent(&id).is_some_and(|it| !status::has_observed(&it));
            self.workers.wake(&id, if is_behind { Priority::Spec } else { Priority::Routine }, None);
        }
    }

    pub async fn dispatch(self: Arc<Self>, tasks: TaskTracker) {
        loop {
            let versions = self.versions();
            tokio::select! {
                biased;
                () = versions.settled() => {}
                // A newer version may not need the cache that this one waits for.
                () = self.workers.wakeup.notified() => continue,
            }
            let workers = versions.stable.program().terms.limits.workers.get() as usize;
            while let Some(permit) = self.workers.has_room(workers).then(|| self.start()).flatten() {
                tasks.spawn(
                    self.aborted.clone().run_until_cancelled_owned(self.clone().work(Arc::new(permit))),
                );
            }
            drop(versions);
            let timer = self.workers.queue.lock().next_timer().filter(|_| self.workers.has_room(workers));
            match timer {
                Some(due) => drop(tokio::time::timeout_at(due.into(), self.workers.wakeup.notified()).await),
                None => self.workers.wakeup.notified().await,
            }
        }
    }

    async fn work(self: Arc<Self>, permit: Arc<WorkerPermit>) {
        let next = AssertUnwindSafe(self.pass(&permit)).catch_unwind().await.ok().flatten();
        permit.finish(next.unwrap_or_else(|| {
            let plugin = self.versions().stable.program().manifest.name.clone();
            tracing::error!(plugin, parent = %permit.id, "the host could not run a pass, and will try again");
            Next { timer: Some(Instant::now() + AFTER_FAULT), ..Next::default() }
        }));
    }

    /// For a parent that no version serves any more.
    async fn forget(&self, versions: &Versions, id: &ParentId) -> Next {
        let forgotten = self.parents.lock().remove(id);
        drop(forgotten);
        if let Some(results) = &versions.results
            && let Err(error) = results.collect(&versions.stable, id).await
        {
            let plugin = versions.stable.program().manifest.name.as_str();
            tracing::warn!(plugin, parent = %id, "its stored results cannot be deleted yet: {error}");
            return Next { timer: Some(Instant::now() + AFTER_FAULT), ..Next::default() };
        }
        Next::default()
    }

    async fn pass(&self, permit: &Arc<WorkerPermit>) -> Option<Next> {
        let (versions, began) = (self.versions(), Instant::now());
        versions.settled().await;
        let Some((version, controller, parent)) = versions.locate(&permit.id) else {
            return Some(self.forget(&versions, &permit.id).await);
        };
        let record = self.parents.lock().entry(permit.id.clone()).or_default().record.take();
        let mut record = record.filter(|record| record.uid == parent.uid()).unwrap_or_else(|| {
            Box::new(Record {
                uid: parent.uid().into(),
                first_seen: began,
                state: ParentState::default(),
                rests_under: None,
                _dependencies: Dependencies::default(),
            })
        });
        let view = CacheView::new(version, controller, &parent, Some(permit.clone()));
        if record.state.schedule.version.is_none()
            && let Some(children) = handover::left_at_rest(&view, controller, permit)
        {
            (record.state, record.rests_under) = (ParentState::at_rest(children), Some(version.id()));
            record._dependencies = view.take_dependencies();
            self.parents.lock().entry(permit.id.clone()).or_default().record = Some(record);
            return Some(Next::default());
        }
        let state = &mut record.state;
        let orphaning = self.orphaning.lock().get(parent.uid()).copied();
        state.memory.orphaning |= orphaning == Some(true);
        state.memory.missed_deletion = parent.is_deleting() && orphaning.is_none();

        let (mut pass, writer) =
            (view.pass(controller).ok()?, ApiWriter::new(&view, permit, versions.results.as_ref()));
        let (action, earlier) = (pass.next_action(), state.health.clone());
        let log = PassLog::begin(permit, version.id(), state.schedule);
        let mut reconciled = reconcile(&mut pass, action, version.id(), &writer, state).await;
        reconciled.trace.actions.iter().for_each(|run| version.cluster.outside_metrics.ran(run));
        let gauges = reconciled.result.measurements.take().map(|it| self.own_metrics.count(it));
        let children = reconciled.trace.transcript.children.len();
        record.rests_under = handover::rests(&view, action, &reconciled, &record.state).then(|| version.id());
        let retained = reconciled.result.holdings.as_ref().map(|holdings| match holdings {
            Holdings::Retained(notice) => {
                Some(Arc::new(Retained { notice: notice.clone(), version: version.id() }))
            }
            _ => None,
        });
        log.end(&pass, reconciled);
        record._dependencies = view.take_dependencies();

        let ParentState { schedule, health, failed_in_plugin, .. } = &record.state;
        let written = writer.into_written();
        let gathers = written.is_empty() && children >= GATHER_FROM_CHILDREN;
        let next = Next {
            gather_until: gathers
                .then(|| Instant::now() + LONGEST_GATHER.min(GATHER_PER_CHILD * children as u32)),
            written,
            at_once: schedule.is_due_at_once(),
            timer: schedule.timer,
        };
        let mut failing = match health.clone() {
            Some(Health::Failing { reason, message }) => {
                if *health != earlier {
                    let line = indented(&cut(&format!("{reason}: {message}"), 8192));
                    tracing::warn!(plugin = pass.owner.plugin, parent = %pass.owner.parent_ref(), "{line}");
                }
                Some(Box::new(Failing {
                    parent: (*permit.id).clone(),
                    reason,
                    message,
                    version: version.id(),
                    in_plugin: *failed_in_plugin,
                    is_inherited: false,
                    first_seen: record.first_seen,
                }))
            }
            _ => None,
        };
        if let Some(meters) = self.meters.lock().get_mut(&permit.id.controller) {
            let failure = failing.as_ref().map(|failing| failing.reason.as_str());
            meters.end(FinishedPass { time: began.elapsed(), failure, has_timer: next.timer.is_some() });
        }
        self.passes.fetch_add(1, Ordering::Relaxed);
        self.failures.fetch_add(u64::from(failing.is_some()), Ordering::Relaxed);
        self.writes.fetch_add(next.written.len() as u64, Ordering::Relaxed);
        self.dry_runs.fetch_add(view.dry_runs.load(Ordering::Relaxed), Ordering::Relaxed);
        let has_failed = failing.is_some();
        let before = {
            let mut parents = self.parents.lock();
            let parent = parents.entry(permit.id.clone()).or_default();
            if let Some((now, before)) = failing.as_mut().zip(parent.failing.as_ref()) {
                now.is_inherited =
                    before.reason == now.reason && (before.is_inherited || before.version != now.version);
            }
            let gauges = gauges.unwrap_or_else(|| std::mem::take(&mut parent.gauges));
            let retained = retained.unwrap_or_else(|| parent.retained.take());
            std::mem::replace(parent, Parent { record: Some(record), failing, retained, gauges })
        };
        if has_failed || before.failing.is_some() {
            self.failed.notify_one();
        }
        Some(next)
    }
}
