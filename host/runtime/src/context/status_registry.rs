//! What the plugins' loops show to the host's ports.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use homeostat_cluster::{Fence, Operator};
use parking_lot::Mutex;
use tokio::time::Instant;

use crate::context::meter::Meter;
use crate::context::received_events::ReceivedEvents;
use crate::plugin_object::{Replica, State};

/// A cache may need this host's own conversion webhook, which gets no traffic until the host is ready.
const CACHE_WAIT: Duration = Duration::from_secs(2);

#[derive(Clone, Default)]
pub struct StatusRegistry(Arc<Mutex<Statuses>>);

struct Statuses {
    /// Why the host does not know yet which plugins there are.
    starting: Option<String>,
    plugins: BTreeMap<String, PluginStatus>,
}

impl Default for Statuses {
    fn default() -> Self {
        Self { starting: Some("it has not reached the API server yet".into()), plugins: BTreeMap::new() }
    }
}

#[derive(Clone, Default)]
pub struct PluginStatus {
    pub is_loading: bool,
    /// From then on the host is ready even if the plugin does not serve yet.
    pub ready_by: Option<Instant>,
    /// A version is being fetched or tried.
    pub is_busy: bool,
    pub state: State,
    pub reloads: u64,
    pub operator: Option<Arc<Operator>>,
    /// None while this replica stands by.
    pub fence: Option<Fence>,
    /// The replica that the Plugin object named when this one last stood by.
    pub holder: Option<Replica>,
    pub meter: Option<Arc<Meter>>,
    pub events: Arc<ReceivedEvents>,
}

impl PluginStatus {
    /// All that is left before it serves depends on caches.
    pub fn wait_only_briefly(&mut self) {
        self.ready_by.get_or_insert(Instant::now() + CACHE_WAIT);
    }

    fn holds_up_readiness(&self) -> bool {
        self.is_loading && self.ready_by.is_none_or(|at| Instant::now() < at)
    }
}

impl StatusRegistry {
    /// Returns whether that has changed.
    pub fn set_starting(&self, why: Option<String>) -> bool {
        std::mem::replace(&mut self.0.lock().starting, why.clone()) != why
    }

    /// A plugin that comes later does not make a ready host unready.
    pub fn add(&self, plugin: &str) {
        let mut statuses = self.0.lock();
        let status = PluginStatus {
            is_loading: statuses.starting.is_some(),
            is_busy: true,
            ..PluginStatus::default()
        };
        statuses.plugins.insert(plugin.into(), status);
    }

    pub fn update(&self, plugin: &str, change: impl FnOnce(&mut PluginStatus)) {
        self.0.lock().plugins.get_mut(plugin).map(change);
    }

    pub fn remove(&self, plugin: &str) {
        self.0.lock().plugins.remove(plugin);
    }

    pub fn get(&self, plugin: &str) -> Option<PluginStatus> {
        self.0.lock().plugins.get(plugin).cloned()
    }

    pub fn plugins(&self) -> BTreeMap<String, PluginStatus> {
        self.0.lock().plugins.clone()
    }

    pub fn why_not_ready(&self) -> Option<String> {
        let statuses = self.0.lock();
        let loading = || statuses.plugins.iter().find(|(_, status)| status.holds_up_readiness());
        statuses.starting.clone().or_else(|| loading().map(|(name, _)| format!("plugin {name} is loading")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_loaded_plugin_that_does_not_serve_yet_holds_up_readiness_only_briefly() {
        let statuses = StatusRegistry::default();
        statuses.add("slow");
        statuses.set_starting(None);
        tokio::time::sleep(CACHE_WAIT * 10).await;
        statuses.update("slow", PluginStatus::wait_only_briefly);
        assert_eq!(statuses.why_not_ready().as_deref(), Some("plugin slow is loading"));
        tokio::time::sleep(CACHE_WAIT).await;
        statuses.add("later");
        assert_eq!(statuses.why_not_ready(), None);
    }
}
