//! A plugin's workers: the queue that they share, and the place that one pass holds among them.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Instant;

use homeostat_core::model::hash::hash;
use homeostat_core::model::object::Object;
use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::cache::interest::{Change, Listener};
use crate::controller::history::History;
use crate::controller::queue::{GONE, Next, Priority, Queue, Stamp, Triggers};
use crate::controller::version::ParentId;

/// For each worker, this many passes may be waiting for the outside world.
const AWAY_PER_WORKER: usize = 16;

#[derive(Default)]
pub struct Workers {
    pub queue: Mutex<Queue<Arc<ParentId>>>,
    /// Something may have become ready to start.
    pub wakeup: Notify,
    pub history: History,
    active: AtomicUsize,
    running: AtomicUsize,
}

pub fn stamp(object: &Object) -> Stamp {
    (hash(object.uid()), object.version())
}

fn cause(change: &Change) -> Option<Stamp> {
    change.after.as_deref().map(stamp).or_else(|| Some((hash(change.before.as_ref()?.uid()), GONE)))
}

impl Workers {
    pub fn wake(&self, id: &Arc<ParentId>, priority: Priority, change: Option<&Change>) {
        let mut queue = self.queue.lock();
        queue.wake(id, priority, change.and_then(cause));
        if let Some(object) = change.and_then(|change| change.after.as_ref().or(change.before.as_ref())) {
            queue.name_cause(id, object);
        }
        drop(queue);
        self.wakeup.notify_one();
    }

    pub fn wake_for_event(&self, id: &Arc<ParentId>, event: &str) {
        self.queue.lock().wake_for_event(id, event);
        self.wakeup.notify_one();
    }

    pub fn has_room(&self, workers: usize) -> bool {
        self.active.load(Ordering::Acquire) < workers
            && self.running.load(Ordering::Acquire) < workers * AWAY_PER_WORKER
    }

    pub fn start(self: &Arc<Self>) -> Option<WorkerPermit> {
        let (id, triggers) = self.queue.lock().start(Instant::now())?;
        self.active.fetch_add(1, Ordering::AcqRel);
        self.running.fetch_add(1, Ordering::AcqRel);
        let listener = Arc::new(Dependent { workers: self.clone(), id: id.clone() });
        Some(WorkerPermit { workers: self.clone(), id, triggers, listener, is_held: true.into() })
    }
}

struct Dependent {
    workers: Arc<Workers>,
    id: Arc<ParentId>,
}

impl Listener for Dependent {
    fn changed(&self, change: Option<&Change>) {
        self.workers.wake(&self.id, Priority::Dependency, change);
    }
}

pub struct WorkerPermit {
    workers: Arc<Workers>,
    pub id: Arc<ParentId>,
    /// What woke the parent for this pass.
    pub triggers: Triggers,
    /// Wakes the parent.
    pub listener: Arc<dyn Listener>,
    is_held: AtomicBool,
}

impl WorkerPermit {
    pub fn history(&self) -> &History {
        &self.workers.history
    }

    /// Lets another pass start, though this one goes on.
    pub fn release_worker(&self) {
        if self.is_held.swap(false, Ordering::AcqRel) {
            self.workers.active.fetch_sub(1, Ordering::AcqRel);
            self.workers.wakeup.notify_one();
        }
    }

    /// True where anything but the objects with these UID hashes woke the parent, before this pass or during it.
    pub fn is_triggered_beyond(&self, uids: &HashSet<u64>) -> bool {
        self.triggers.beyond(uids)
            || self.workers.queue.lock().triggers(&self.id).is_some_and(|triggers| triggers.beyond(uids))
    }

    pub fn finish(&self, next: Next) {
        self.workers.queue.lock().finish(&self.id, next);
        self.workers.running.fetch_sub(1, Ordering::AcqRel);
        self.release_worker();
        self.workers.wakeup.notify_one();
    }
}
