//! One cache: its contents, whether they can be read, and those who depend on them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use homeostat_core::model::contract::{HostError, reason};
use homeostat_core::model::kind::{Filter, Kind, Resource};
use homeostat_core::model::object::Object;
use homeostat_core::model::selector::Selector;
use homeostat_core::model::sha256::Sha256;
use parking_lot::{Mutex, RwLock};
use tokio::sync::watch;

use crate::cache::contents::Contents;
use crate::cache::interest::{Change, Interest, Interests, Listener, SubscriptionKey};

/// None until the first list has succeeded or failed.
type Health = Option<Result<Resource, HostError>>;

pub struct Store {
    pub kind: Kind,
    pub filter: Filter,
    /// The same for this kind and filter on every replica.
    pub key: String,
    selector: Selector,
    health: watch::Sender<Health>,
    /// When the last whole list began.
    listed: Mutex<Option<Instant>>,
    /// Someone needs a list that began no earlier than this.
    required: watch::Sender<Option<Instant>>,
    contents: Mutex<Contents>,
    interests: Mutex<Interests>,
    /// Held for reading from a change of the contents until its listeners have been called.
    notifying: RwLock<()>,
}

/// A listener is told of changes for as long as this lives.
pub struct Subscription {
    store: Arc<Store>,
    keys: Vec<SubscriptionKey>,
}

impl Drop for Subscription {
    fn drop(&mut self) {
        let mut interests = self.store.interests.lock();
        self.keys.iter().for_each(|key| interests.remove(key));
    }
}

impl Store {
    pub fn new(kind: Kind, filter: Filter) -> Self {
        let selector = filter.labels.as_deref().and_then(|labels| labels.parse().ok()).unwrap_or_default();
        let named = serde_json::json!([kind, filter.namespace, filter.name, filter.labels]);
        Self {
            key: Sha256::of(named.to_string().as_bytes()).hex()[..16].into(),
            notifying: RwLock::default(),
            kind,
            filter,
            selector,
            health: watch::Sender::new(None),
            listed: Mutex::default(),
            required: watch::Sender::new(None),
            contents: Mutex::default(),
            interests: Mutex::default(),
        }
    }

    /// True where an object there could be in this cache. No namespace or no name stands for any.
    pub fn covers(&self, namespace: Option<&str>, name: Option<&str>) -> bool {
        let agree = |ours: &Option<String>, asked: Option<&str>| {
            ours.as_deref().zip(asked).is_none_or(|(ours, asked)| ours == asked)
        };
        agree(&self.filter.namespace, namespace) && agree(&self.filter.name, name)
    }

    /// Subscribe before reading, so that no change falls between the two.
    pub fn subscribe(self: &Arc<Self>, interest: &Interest, listener: &Arc<dyn Listener>) -> Subscription {
        Subscription { store: self.clone(), keys: self.interests.lock().add(interest, listener) }
    }

    pub fn resource(&self) -> Result<Resource, HostError> {
        let not_synced = || {
            Err(HostError::new(reason::NOT_SYNCED, format!("the cache of {} is still filling", self.kind)))
        };
        self.health.borrow().clone().unwrap_or_else(not_synced)
    }

    pub fn is_readable(&self) -> bool {
        matches!(*self.health.borrow(), Some(Ok(_)))
    }

    pub fn is_settled(&self) -> bool {
        self.health.borrow().is_some()
    }

    /// True where it cannot be read, or was listed at or after `from`.
    pub fn is_settled_from(&self, from: Option<Instant>) -> bool {
        self.is_fresh(&self.health.borrow(), from)
    }

    pub async fn settled_from(&self, from: Option<Instant>) {
        let _ = self.health.subscribe().wait_for(|health| self.is_fresh(health, from)).await;
    }

    fn is_fresh(&self, health: &Health, from: Option<Instant>) -> bool {
        health.as_ref().is_some_and(|health| health.is_err() || *self.listed.lock() >= from)
    }

    /// Asks for a new list unless one has begun since `from`. Only a list can show that a watch does not lag.
    pub fn require_list_since(&self, from: Option<Instant>) {
        self.required.send_modify(|required| *required = from.max(*required));
    }

    /// Its contents are not to be trusted. It cannot be read until it has been listed again, as when it was new.
    pub fn invalidate(&self) {
        self.health.send_replace(None);
        self.require_list_since(Some(Instant::now()));
    }

    /// Waits until a newer list is required.
    pub async fn outdated(&self) {
        let _ = self.required.subscribe().wait_for(|required| *required > *self.listed.lock()).await;
    }

    pub fn set_listed(&self, began: Instant, resource: Resource) {
        *self.listed.lock() = Some(began);
        self.set_health(Ok(resource));
    }

    pub fn read<T>(&self, read: impl FnOnce(&mut Contents) -> T) -> Result<T, HostError> {
        // Locked first, so that a store which is emptied once it is unreadable is never read empty.
        let mut contents = self.contents.lock();
        if !self.is_readable() {
            self.resource()?;
        }
        Ok(read(&mut contents))
    }

    pub fn held_bytes(&self) -> usize {
        self.contents.lock().held_bytes()
    }

    /// Returns whether the health changed.
    pub fn set_health(&self, health: Result<Resource, HostError>) -> bool {
        let health = Some(health);
        let has_changed = self.health.send_replace(health.clone()) != health;
        if has_changed {
            let listeners = self.interests.lock().all();
            listeners.iter().for_each(|listener| listener.changed(None));
        }
        has_changed
    }

    /// Listeners are called with no lock held, so they may read any cache.
    pub fn update<Changes: IntoIterator<Item = Change>>(
        &self,
        update: impl FnOnce(&mut Contents) -> Changes,
    ) {
        let _notifying = self.notifying.read_recursive();
        let changes = update(&mut self.contents.lock());
        for change in changes.into_iter().filter(|_| self.is_readable()) {
            let listeners = self.interests.lock().concerned(&change);
            listeners.iter().for_each(|listener| listener.changed(Some(&change)));
        }
    }

    /// Returns once listeners have been told of every change that could be read before the call.
    pub fn flush(&self) {
        drop(self.notifying.write());
    }

    /// Waits until its watch has delivered all that happened up to this resource version.
    pub async fn reaches(&self, position: u64) {
        while !self.read(|contents| contents.has_reached(position)).unwrap_or(false) {
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
    }

    /// The server showed this object in a reply.
    pub fn learn(&self, object: &Arc<Object>) {
        if self.covers(object.namespace(), Some(object.name())) {
            self.update(|contents| contents.learn(object, self.selector.matches(object.labels())));
        }
    }
}
