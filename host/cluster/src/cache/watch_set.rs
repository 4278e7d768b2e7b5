//! The caches of one version of a plugin, which are watched all together or wait all together.

use std::sync::Arc;
use std::time::Duration;

use homeostat_core::model::contract::HostError;
use tokio_util::task::AbortOnDropHandle;

use crate::cache::shared::{Cache, SharedCaches};

const RETRY: Duration = Duration::from_secs(2);

pub struct WatchSet {
    caches: Vec<Arc<Cache>>,
    /// Why they could not be watched at first, and the task that keeps trying.
    waiting: Option<(HostError, AbortOnDropHandle<()>)>,
}

impl WatchSet {
    pub fn start(shared: &Arc<SharedCaches>, caches: Vec<Arc<Cache>>) -> Self {
        let waiting = shared.start_all(&caches).err().map(|why| {
            let (shared, caches) = (shared.clone(), caches.clone());
            let trying = async move {
                while shared.start_all(&caches).is_err() {
                    tokio::time::sleep(RETRY).await;
                }
            };
            (why, AbortOnDropHandle::new(tokio::spawn(trying)))
        });
        Self { caches, waiting }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<Cache>> {
        self.caches.iter()
    }

    pub fn why_waiting(&self) -> Option<&HostError> {
        self.waiting.as_ref().filter(|(_, trying)| !trying.is_finished()).map(|(why, _)| why)
    }
}
