//! The caches that all plugins share: one for each kind and filter, for as long as someone holds it.

use std::collections::HashMap;
use std::ops::Deref;
use std::sync::{Arc, OnceLock, Weak};
use std::time::{Duration, Instant};

use homeostat_core::budget::MemoryBudget;
use homeostat_core::model::contract::{HostError, reason};
use homeostat_core::model::kind::{Filter, Kind};
use homeostat_core::model::object::Object;
use homeostat_core::model::selector::Selector;
use parking_lot::Mutex;
use tokio_util::task::AbortOnDropHandle;

use crate::cache::store::Store;
use crate::cache::watch::Watcher;
use crate::client::api::Api;
use crate::open_files::OpenFiles;

/// A store that is watched, once there is a connection for that, for as long as someone holds this.
pub struct Cache {
    store: Arc<Store>,
    watch: OnceLock<AbortOnDropHandle<()>>,
}

impl Cache {
    pub fn is_watched(&self) -> bool {
        self.watch.get().is_some()
    }
}

impl Deref for Cache {
    type Target = Arc<Store>;

    fn deref(&self) -> &Arc<Store> {
        &self.store
    }
}

/// The size of some caches together.
#[derive(Clone, Copy, Debug, Default)]
pub struct CacheStats {
    pub watches: usize,
    /// Those whose first list has neither succeeded nor failed.
    pub unsynced: usize,
    pub objects: usize,
    pub bytes: usize,
}

impl CacheStats {
    pub(crate) fn of<'a>(caches: impl IntoIterator<Item = &'a Arc<Cache>>) -> Self {
        let mut sizes = Self::default();
        for cache in caches {
            let size = cache.read(|contents| (contents.all().len(), contents.bytes()));
            let (objects, bytes): (usize, usize) = size.unwrap_or_default();
            sizes.watches += usize::from(cache.is_watched());
            sizes.unsynced += usize::from(!cache.is_settled());
            sizes.objects += objects;
            sizes.bytes += bytes;
        }
        sizes
    }
}

pub struct SharedCaches {
    api: Api,
    watch_timeout: Duration,
    memory: MemoryBudget,
    open_files: OpenFiles,
    by_kind: Mutex<HashMap<Kind, Vec<Weak<Cache>>>>,
    /// Held while watches are counted and started.
    starting: Mutex<()>,
}

impl SharedCaches {
    pub fn new(api: Api, watch_timeout: Duration, memory: MemoryBudget, open_files: OpenFiles) -> Self {
        Self { api, watch_timeout, memory, open_files, by_kind: Mutex::default(), starting: Mutex::default() }
    }

    /// A cache that is already running is listed again, unless its last list began at or after `fresh_from`.
    /// A new one is not watched yet.
    pub fn get_or_add(
        &self,
        kind: &Kind,
        filter: Filter,
        fresh_from: impl Fn(&Cache) -> Option<Instant>,
    ) -> Arc<Cache> {
        let mut by_kind = self.by_kind.lock();
        let of_kind = by_kind.entry(kind.clone()).or_default();
        of_kind.retain(|cache| cache.strong_count() > 0);
        if let Some(cache) = of_kind.iter().filter_map(Weak::upgrade).find(|cache| cache.filter == filter) {
            cache.require_list_since(fresh_from(&cache));
            return cache;
        }
        add(kind, filter, of_kind)
    }

    /// A cache of the objects' metadata alone. It is filed under another kind, so that nobody takes it for a whole one.
    pub fn start_metadata(&self, kind: &Kind, filter: Filter) -> Arc<Cache> {
        let mut by_kind = self.by_kind.lock();
        let partial = by_kind.entry(Kind::new("meta.k8s.io/v1", "PartialObjectMetadata")).or_default();
        let cache = add(kind, filter, partial);
        self.start(&cache, self.api.metadata_only(), true);
        cache
    }

    pub fn start_own(&self, cache: &Cache) {
        self.start(cache, self.api.clone(), true);
    }

    /// Watches all of a plugin's caches, or else starts none and leaves `why` in those that are not watched.
    pub fn start_all(&self, caches: &[Arc<Cache>]) -> Result<(), HostError> {
        self.start_leaving(caches, caches.len()).inspect_err(|why| {
            let _starting = self.starting.lock();
            // An earlier cause stays, since a new one would wake every parent.
            let unexplained = caches.iter().filter(|cache| !cache.is_watched() && !cache.is_settled());
            unexplained.for_each(|cache| _ = cache.set_health(Err(why.clone())));
        })
    }

    /// For a watch that its plugin can do without.
    pub fn start_if_spare(&self, cache: &Arc<Cache>) -> bool {
        self.start_leaving(std::slice::from_ref(cache), usize::MAX).is_ok()
    }

    fn start_leaving(&self, caches: &[Arc<Cache>], spare: usize) -> Result<(), HostError> {
        let _starting = self.starting.lock();
        let new = caches.iter().filter(|cache| !cache.is_watched()).count();
        if new > 0 {
            let open = self.all().iter().filter(|cache| cache.is_watched()).count();
            let room = self.open_files.check_watches(open, new, spare);
            room.map_err(|why| HostError::new(reason::UNAVAILABLE, why.to_string()))?;
            caches.iter().for_each(|cache| self.start(cache, self.api.clone(), false));
        }
        Ok(())
    }

    fn start(&self, cache: &Cache, api: Api, is_hosts_own: bool) {
        cache.watch.get_or_init(|| {
            if cache.is_settled() {
                cache.invalidate();
            }
            let watcher = Watcher {
                api,
                store: cache.store.clone(),
                watch_timeout: self.watch_timeout,
                budget: self.memory.clone(),
                memory: self.memory.keep(0).into(),
                is_hosts_own,
            };
            AbortOnDropHandle::new(tokio::spawn(watcher.run()))
        });
    }

    pub fn of_kind(&self, kind: &Kind) -> Vec<Arc<Cache>> {
        self.by_kind.lock().get(kind).into_iter().flatten().filter_map(Weak::upgrade).collect()
    }

    pub fn all(&self) -> Vec<Arc<Cache>> {
        self.by_kind.lock().values().flatten().filter_map(Weak::upgrade).collect()
    }
}

fn add(kind: &Kind, filter: Filter, among: &mut Vec<Weak<Cache>>) -> Arc<Cache> {
    let cache = Arc::new(Cache { store: Arc::new(Store::new(kind.clone(), filter)), watch: OnceLock::new() });
    among.push(Arc::downgrade(&cache));
    cache
}

/// What these caches of one kind hold together, sorted by namespace, then name.
pub fn find<'a>(
    caches: impl Iterator<Item = &'a Arc<Cache>>,
    namespace: Option<&str>,
    selector: &Selector,
) -> Result<Vec<Arc<Object>>, HostError> {
    let mut found = Vec::new();
    for cache in caches.filter(|cache| cache.covers(namespace, None)) {
        found.extend(cache.read(|contents| contents.find(namespace, selector))?);
    }
    // A plugin confined to several namespaces has a cache for each, even of a kind that has none.
    sort_and_dedup(&mut found);
    Ok(found)
}

/// By namespace, then name.
pub fn sort_and_dedup(objects: &mut Vec<Arc<Object>>) {
    objects.sort_by(|a, b| (a.namespace(), a.name()).cmp(&(b.namespace(), b.name())));
    objects.dedup_by(|a, b| (a.namespace(), a.name()) == (b.namespace(), b.name()));
}
