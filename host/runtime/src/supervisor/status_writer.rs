//! Writes a plugin's status when it has changed, and again after a failure.

use std::time::Duration;

use homeostat_cluster::Cluster;
use homeostat_core::model::object::Object;
use tokio::time::Instant;

use crate::plugin_object::Status;

const RETRY: Duration = Duration::from_secs(3);

pub struct StatusWriter {
    /// Of the Plugin object, as the watch last showed it.
    uid: Option<String>,
    written: Option<Status>,
    retry: Option<Instant>,
}

impl StatusWriter {
    pub fn new(object: Option<&Object>, written: Option<Status>) -> Self {
        Self { uid: object.map(|object| object.uid().to_owned()), written, retry: None }
    }

    /// None where it is not known what the Plugin object holds.
    pub fn written(&self) -> Option<&Status> {
        self.written.as_ref()
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.retry
    }

    /// A Plugin object that has been deleted is to be written again.
    pub fn observe(&mut self, object: Option<&Object>) {
        let before = std::mem::replace(&mut self.uid, object.map(|object| object.uid().to_owned()));
        if before.is_some() && before != self.uid {
            self.written = None;
        }
    }

    /// Has the status written again if the object holds another, as after a restore or an edit. A watch that
    /// lags costs a needless write.
    pub fn verify(&mut self, object: Option<&Object>) {
        let stored = object.and_then(|object| Status::of(object).ok());
        self.written.take_if(|written| stored.as_ref() != Some(written));
    }

    /// Returns the Plugin object where it has been written.
    pub async fn write(&mut self, cluster: &Cluster, name: &str, status: &Status) -> Option<Object> {
        if self.written() == Some(status) || self.retry.is_some_and(|at| Instant::now() < at) {
            return None;
        }
        match status.write(cluster, name).await {
            Ok(object) => {
                (self.written, self.retry) = (Some(status.clone()), None);
                object
            }
            Err(error) => {
                // The write may have been applied all the same.
                self.written = None;
                if self.retry.replace(Instant::now() + RETRY).is_none() {
                    tracing::warn!(plugin = %name, "cannot write its Plugin object, and will keep trying: {error}");
                }
                None
            }
        }
    }
}
