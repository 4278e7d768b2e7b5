//! What the plugins' loops show to the health and metrics endpoints.

use std::collections::BTreeMap;
use std::sync::Arc;

use homeostat_cluster::Operator;
use parking_lot::Mutex;

use crate::record::State;

#[derive(Clone, Default)]
pub struct Board(Arc<Mutex<Notices>>);

struct Notices {
    /// Why the host does not know yet which plugins there are.
    starting: Option<String>,
    plugins: BTreeMap<String, Notice>,
}

impl Default for Notices {
    fn default() -> Self {
        Self { starting: Some("it has not reached the API server yet".into()), plugins: BTreeMap::new() }
    }
}

#[derive(Clone, Default)]
pub struct Notice {
    pub is_loading: bool,
    /// A version is being fetched or tried.
    pub is_busy: bool,
    pub state: State,
    pub reloads: u64,
    pub operator: Option<Arc<Operator>>,
}

impl Board {
    /// Returns whether that is news.
    pub fn set_starting(&self, why: Option<String>) -> bool {
        std::mem::replace(&mut self.0.lock().starting, why.clone()) != why
    }

    /// A plugin that comes later does not make a ready host unready.
    pub fn add(&self, plugin: &str) {
        let mut notices = self.0.lock();
        let notice = Notice { is_loading: notices.starting.is_some(), is_busy: true, ..Notice::default() };
        notices.plugins.insert(plugin.into(), notice);
    }

    pub fn update(&self, plugin: &str, change: impl FnOnce(&mut Notice)) {
        self.0.lock().plugins.get_mut(plugin).map(change);
    }

    pub fn remove(&self, plugin: &str) {
        self.0.lock().plugins.remove(plugin);
    }

    pub fn plugins(&self) -> BTreeMap<String, Notice> {
        self.0.lock().plugins.clone()
    }

    pub fn why_not_ready(&self) -> Option<String> {
        let notices = self.0.lock();
        let loading = || notices.plugins.iter().find(|(_, notice)| notice.is_loading);
        notices.starting.clone().or_else(|| loading().map(|(name, _)| format!("plugin {name} is loading")))
    }
}
