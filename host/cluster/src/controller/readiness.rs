//! Notices when a parent's `Ready` condition changes. It goes by the caches, so only a stored change counts, and a
//! cache's first list is none.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use homeostat_core::model::hash::hash;
use homeostat_core::model::kind::Kind;
use homeostat_core::model::object::Object;
use homeostat_core::model::selector::Selector;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::Value;

use super::dispatcher::Dispatcher;
use super::version::{ParentId, Version};
use crate::cache::interest::{Change, Interest, Listener};
use crate::cache::store::Subscription;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Ready {
    pub status: String,
    pub reason: String,
    pub message: String,
    pub observed_generation: Option<i64>,
}

impl Ready {
    fn of(object: &Object) -> Option<Self> {
        #[derive(Deserialize)]
        struct Body {
            status: Value,
        }
        let Body { status } = serde_json::from_str(&object.json()).ok()?;
        Self::deserialize(status["conditions"].as_array()?.iter().find(|it| it["type"] == "Ready")?).ok()
    }

    /// A new message alone is no change.
    fn state(&self) -> u64 {
        hash((&self.status, &self.reason))
    }
}

pub struct ReadyChange<'a> {
    pub kind: &'a Kind,
    pub parent: &'a Arc<Object>,
    pub before: Option<Ready>,
    pub after: Ready,
}

/// It runs within a pass's write or a watch, so it must not wait.
pub type OnReadyChange = Box<dyn Fn(ReadyChange) + Send + Sync>;

pub(super) struct ReadinessWatch {
    reporter: Arc<Reporter>,
    subscriptions: Mutex<Vec<Subscription>>,
}

struct Reporter {
    dispatcher: Weak<Dispatcher>,
    callback: OnReadyChange,
    /// By the hash of a parent's UID, its resource version and state when it was last reported. Each controller and
    /// each version of the plugin hears of a change, and perhaps from a cache that lags.
    reported: Mutex<HashMap<u64, (u64, u64)>>,
}

struct ControllerListener {
    reporter: Arc<Reporter>,
    controller: String,
    kind: Kind,
}

impl ReadinessWatch {
    pub fn new(dispatcher: &Arc<Dispatcher>, callback: OnReadyChange) -> Self {
        let reporter =
            Reporter { dispatcher: Arc::downgrade(dispatcher), callback, reported: Mutex::default() };
        Self { reporter: Arc::new(reporter), subscriptions: Mutex::default() }
    }

    /// Watches the parents of these versions from now on.
    pub fn follow<'a>(&self, versions: impl Iterator<Item = &'a Arc<Version>>) {
        let everything = Interest::Query { namespace: None, selector: &Selector::default() };
        let mut subscriptions = Vec::new();
        for version in versions {
            for controller in &version.program().manifest.controllers {
                let kind = controller.parent.kind();
                let caches = version.whole(&kind);
                let (reporter, controller) = (self.reporter.clone(), controller.name.clone());
                let listener: Arc<dyn Listener> = Arc::new(ControllerListener { reporter, controller, kind });
                subscriptions.extend(caches.iter().map(|cache| cache.subscribe(&everything, &listener)));
            }
        }
        *self.subscriptions.lock() = subscriptions;
    }
}

impl Listener for ControllerListener {
    fn changed(&self, change: Option<&Change>) {
        let Some(Change { before, after, .. }) = change else { return };
        let is_replaced = |old: &&Arc<Object>| after.as_ref().is_none_or(|new| new.uid() != old.uid());
        let gone = before.as_ref().filter(is_replaced);
        if let Some(gone) = gone {
            self.reporter.reported.lock().remove(&hash(gone.uid()));
        }
        if let Some(parent) = after.as_ref().filter(|object| self.is_parent(object)) {
            self.compare(before.as_deref().filter(|_| gone.is_none()), parent);
        }
    }
}

impl ControllerListener {
    fn is_parent(&self, object: &Object) -> bool {
        let id = ParentId::of(&self.controller, object);
        self.reporter.dispatcher.upgrade().is_some_and(|it| it.versions().locate(&id).is_some())
    }

    fn compare(&self, earlier: Option<&Object>, parent: &Arc<Object>) {
        let Some(after) = Ready::of(parent) else { return };
        let (before, state) = (earlier.and_then(Ready::of), after.state());
        if before.as_ref().map(Ready::state) == Some(state) {
            return;
        }
        // Held during the callback, so that one parent's changes stay in order.
        let (mut reported, uid) = (self.reporter.reported.lock(), hash(parent.uid()));
        if reported.get(&uid).is_none_or(|(version, last)| parent.version() >= *version && state != *last) {
            reported.insert(uid, (parent.version(), state));
            (self.reporter.callback)(ReadyChange { kind: &self.kind, parent, before, after });
        }
    }
}
