//! The versions of a plugin that serve its parents: the stable one, and perhaps a canary.

use std::sync::Arc;

use homeostat_core::model::object::Object;

use super::result_store::ResultStore;
use super::version::{ParentId, Version};
use crate::cache::store::Subscription;

/// A version that serves some of the parents.
#[derive(Clone)]
pub struct Canary {
    pub version: Arc<Version>,
    pub chooses: Arc<dyn Fn(&Object) -> bool + Send + Sync>,
}

pub struct Versions {
    pub stable: Arc<Version>,
    pub canary: Option<Canary>,
    /// None until a version that may have results has served.
    pub(super) results: Option<ResultStore>,
    pub _subscriptions: Vec<Subscription>,
}

impl Versions {
    pub fn all(&self) -> impl Iterator<Item = &Arc<Version>> {
        [&self.stable].into_iter().chain(self.canary.as_ref().map(|canary| &canary.version))
    }

    pub async fn settled(&self) {
        for version in self.all() {
            version.settled().await;
        }
        if let Some(results) = &self.results {
            results.settled().await;
        }
    }

    /// The version that serves a parent, the position of its controller there, and the parent.
    pub fn locate(&self, id: &ParentId) -> Option<(&Arc<Version>, usize, Arc<Object>)> {
        let chosen = self.canary.as_ref().and_then(|canary| {
            let (controller, parent) =
                canary.version.locate(id).filter(|(_, parent)| (canary.chooses)(parent))?;
            Some((&canary.version, controller, parent))
        });
        chosen
            .or_else(|| self.stable.locate(id).map(|(controller, parent)| (&self.stable, controller, parent)))
    }
}
