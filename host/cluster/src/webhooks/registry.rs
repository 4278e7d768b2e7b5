//! Which versions of each plugin answer its webhooks.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use homeostat_core::plugin::program::Program;
use tokio::sync::{Semaphore, watch};
use tokio::time::Instant;

use super::backend::Backend;
use crate::cluster::Cluster;

/// For this long a version that has been replaced answers what the API server still sends it.
const LINGER: Duration = Duration::from_secs(30);
const MAX_FALLBACK_CONVERTERS: usize = 2;
const CONVERSIONS_AT_ONCE: usize = 8;

/// What the supervisor knows of a plugin, as far as its webhooks are concerned.
#[derive(Clone)]
pub enum WebhookState {
    /// It has no version in memory yet. Its requests wait.
    Loading,
    /// Also while it is paused, and beside a canary.
    Live(Arc<Program>),
    /// Its live version has no webhooks.
    WithoutWebhooks,
    /// No source offers it.
    Removed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoadState {
    Loading,
    Loaded,
    Removed,
}

#[derive(Clone)]
pub struct Entry {
    pub load_state: LoadState,
    /// A version is loaded, and the live one is on its way.
    pub is_behind: bool,
    /// None where the live version has no webhooks.
    pub live: Option<Arc<Backend>>,
    /// The previous version, if its webhooks differed.
    pub former: Option<Arc<Backend>>,
    /// Versions that convert what the live one cannot, the newest first.
    pub fallback_converters: Vec<Arc<Program>>,
    /// Counts the changes that a registration may have to follow.
    pub revision: u64,
    changed: Option<Instant>,
    /// Separate from admission's workers, which may all be waiting for a cache that needs a conversion.
    pub converting: Arc<Semaphore>,
    pub lacks_converter: Arc<AtomicBool>,
}

impl Default for Entry {
    fn default() -> Self {
        Self {
            load_state: LoadState::Loading,
            is_behind: false,
            live: None,
            former: None,
            fallback_converters: Vec::new(),
            revision: 0,
            changed: None,
            converting: Arc::new(Semaphore::new(CONVERSIONS_AT_ONCE)),
            lacks_converter: Arc::default(),
        }
    }
}

#[derive(Clone)]
pub struct WebhookRegistry {
    pub cluster: Cluster,
    entries: watch::Sender<BTreeMap<String, Entry>>,
    /// Tells the plugins' loops that an entry has begun to lack a converter.
    converter_wanted: watch::Sender<()>,
}

/// True where `program` converts between all versions that `other` does, as it does where `other` converts nothing.
fn converts_all_of(program: Option<&Program>, other: &Program) -> bool {
    other.manifest.converted_crds().all(|theirs| {
        let mut crds = program.into_iter().flat_map(|program| program.manifest.converted_crds());
        crds.any(|ours| {
            ours.name() == theirs.name()
                && theirs.versions().all(|version| ours.versions().any(|it| it == version))
        })
    })
}

impl Entry {
    fn program(&self) -> Option<&Arc<Program>> {
        self.live.as_ref().map(|live| &live.program)
    }

    /// In the order in which they are asked.
    pub fn converters(&self) -> impl Iterator<Item = &Arc<Program>> {
        self.program().into_iter().chain(&self.fallback_converters)
    }

    fn add_converter(&mut self, program: Option<Arc<Program>>) {
        let live = self.program().cloned();
        let newer = program.as_deref();
        self.fallback_converters.retain(|program| !converts_all_of(newer, program));
        self.fallback_converters.splice(..0, program);
        self.fallback_converters.retain(|program| !converts_all_of(live.as_deref(), program));
        self.fallback_converters.truncate(MAX_FALLBACK_CONVERTERS);
        self.lacks_converter.store(false, Ordering::Relaxed);
        self.revision += 1;
    }
}

impl WebhookRegistry {
    pub fn new(cluster: &Cluster) -> Self {
        Self {
            cluster: cluster.clone(),
            entries: watch::Sender::default(),
            converter_wanted: watch::Sender::default(),
        }
    }

    pub fn entry(&self, plugin: &str) -> Option<Entry> {
        self.entries.borrow().get(plugin).cloned()
    }

    pub fn lacks_converter(&self, plugin: &str) -> bool {
        self.entry(plugin).is_some_and(|entry| entry.lacks_converter.load(Ordering::Relaxed))
    }

    pub fn ask_for_converter(&self, entry: &Entry) {
        if !entry.lacks_converter.swap(true, Ordering::Relaxed) {
            self.converter_wanted.send_replace(());
        }
    }

    /// Ready once an entry has changed, or begun to lack a converter, since this call.
    pub fn changed(&self) -> impl Future<Output = ()> + use<> {
        let (mut entries, mut wanted) = (self.entries.subscribe(), self.converter_wanted.subscribe());
        async move {
            tokio::select! { _ = entries.changed() => {}, _ = wanted.changed() => {} }
        }
    }

    /// Waits until `pick` finds what it looks for in the plugin's entry.
    pub async fn wait_for<T>(&self, plugin: &str, pick: impl Fn(&Entry) -> Option<T>) -> T {
        let mut entries = self.entries.subscribe();
        loop {
            if let Some(found) = entries.borrow_and_update().get(plugin).and_then(&pick) {
                return found;
            }
            // The sender lives as long as `self`.
            let _ = entries.changed().await;
        }
    }

    pub fn set(&self, plugin: &str, state: WebhookState) {
        let (load_state, program) = match state {
            WebhookState::Loading => (LoadState::Loading, None),
            WebhookState::Live(program) => {
                (LoadState::Loaded, Some(program).filter(|it| it.manifest.needs_webhooks()))
            }
            WebhookState::WithoutWebhooks => (LoadState::Loaded, None),
            WebhookState::Removed => (LoadState::Removed, None),
        };
        self.entries.send_if_modified(|entries| {
            let is_new = !entries.contains_key(plugin);
            let entry = entries.entry(plugin.into()).or_default();
            let is_same = entry.load_state == load_state
                && entry.program().map(Arc::as_ptr) == program.as_ref().map(Arc::as_ptr);
            // A loaded version keeps answering while this replica loads the next, or loads it again as the leader.
            let is_behind = load_state == LoadState::Loading && entry.load_state == LoadState::Loaded;
            let was_behind = std::mem::replace(&mut entry.is_behind, is_behind);
            if is_same || is_behind {
                return is_new || was_behind != is_behind;
            }
            let live = program.map(|program| Arc::new(Backend::new(&self.cluster, program)));
            let old = std::mem::replace(&mut entry.live, live);
            entry.add_converter(old.as_ref().map(|old| old.program.clone()));
            let differs = |old: &Arc<Backend>| {
                entry.program().is_some_and(|new| new.manifest.webhooks != old.program.manifest.webhooks)
            };
            entry.former = old.filter(differs);
            (entry.load_state, entry.changed) = (load_state, Some(Instant::now()));
            true
        });
    }

    pub fn add_converter(&self, program: &Arc<Program>) {
        let add_converter = |entries: &mut BTreeMap<String, Entry>| {
            entries.entry(program.manifest.name.clone()).or_default().add_converter(Some(program.clone()));
        };
        self.entries.send_modify(add_converter);
    }

    /// Frees the versions that have lingered for long enough.
    pub async fn sweep(self) {
        loop {
            tokio::time::sleep(LINGER / 4).await;
            self.entries.send_if_modified(|entries| {
                for entry in
                    entries.values_mut().filter(|it| it.changed.is_some_and(|at| at.elapsed() > LINGER))
                {
                    entry.former = None;
                    entry.fallback_converters.retain(|_| entry.load_state != LoadState::Removed);
                }
                false
            });
        }
    }
}
