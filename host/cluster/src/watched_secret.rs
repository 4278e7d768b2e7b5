//! One Secret in the host's namespace, watched so that a change needs no restart.

use std::collections::BTreeMap;

use homeostat_core::model::contract::HostError;
use homeostat_core::model::secret;

use crate::cache::informer::Informer;
use crate::cluster::Cluster;

pub struct WatchedSecret {
    pub name: String,
    informer: Informer,
}

impl WatchedSecret {
    pub fn new(cluster: &Cluster, name: &str) -> Self {
        Self { name: name.into(), informer: cluster.secret_informer(name) }
    }

    /// None where there is no such Secret, and an error where that is not known.
    pub fn data(&self) -> Result<Option<BTreeMap<String, Vec<u8>>>, HostError> {
        Ok(self.informer.objects()?.pop().map(|found| {
            let body = found.value();
            let entries = body["data"].as_object().into_iter().flatten();
            entries.map(|(key, value)| (key.clone(), secret::plain(value, true))).collect()
        }))
    }

    /// Waits until `data` may have changed since this last returned.
    pub async fn changed(&mut self) {
        self.informer.changed().await;
    }
}
