//! Keeps a copy in the cluster of each version that a restart or a rollback may need.

use std::collections::BTreeSet;
use std::time::Duration;

use homeostat_cluster::Cluster;
use homeostat_core::model::contract::HostError;
use homeostat_core::model::sha256::Sha256;
use homeostat_core::rollout::Label;
use tokio::time::Instant;

use crate::delivery::signature::TrustedKeys;
use crate::delivery::{Revision, RevisionError};
use crate::plugin_object::copies::{CopyError, RevisionCopies};
use crate::rollout::Loaded;

const RETRY: Duration = Duration::from_secs(3);

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error(transparent)]
    List(#[from] HostError),
    #[error("version {0}: {1}")]
    Add(Label, CopyError),
    #[error("one that has gone: {0}")]
    Repair(CopyError),
    #[error("a new signature: {0}")]
    Signature(HostError),
    #[error("an old copy: {0}")]
    Prune(HostError),
}

pub struct RevisionStore {
    cluster: Cluster,
    name: String,
    /// Listed on first use.
    copies: Option<RevisionCopies>,
    /// Versions that may have no copy yet.
    pending: Vec<Loaded>,
    /// The last failure, and when to try again.
    failure: Option<(StoreError, Instant)>,
    /// Why the last repair failed.
    unrepaired: Option<StoreError>,
}

impl RevisionStore {
    pub fn new(cluster: Cluster, name: String) -> Self {
        Self { cluster, name, copies: None, pending: Vec::new(), failure: None, unrepaired: None }
    }

    pub fn problem(&self) -> Option<&StoreError> {
        self.failure.as_ref().map(|(error, _)| error).or(self.unrepaired.as_ref())
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.failure.as_ref().map(|(_, retry)| *retry)
    }

    pub async fn read(&mut self, digest: Sha256, keys: &TrustedKeys) -> Result<Revision, RevisionError> {
        self.copies().await?.read_trusted(digest, keys).await
    }

    /// For a version that may have a copy already. The next [`Self::keep`] writes it.
    pub fn update_signature(&mut self, revision: &Revision) {
        self.copies.iter_mut().for_each(|copies| copies.update_signature(revision));
    }

    /// Its copy is made by the next [`Self::keep`], if that names it.
    pub fn add(&mut self, version: Loaded) {
        self.pending.push(version);
    }

    /// Stores a copy of each of these versions that lacks one. A failure stops nothing, and is tried again.
    pub async fn keep(&mut self, digests: &[Sha256]) {
        self.pending.retain(|loaded| digests.contains(&loaded.revision.digest));
        if self.deadline().is_none_or(|retry| Instant::now() >= retry) {
            self.failure = self.store_pending().await.err().map(|error| (error, Instant::now() + RETRY));
        }
    }

    /// Deletes the copies of all other versions, but only once those that are to be kept exist.
    pub async fn prune(&mut self, digests: &[Sha256]) {
        let (Some(copies), None) = (&mut self.copies, &self.failure) else { return };
        if let Err(error) = copies.retain(digests).await {
            self.failure = Some((StoreError::Prune(error), Instant::now() + RETRY));
        }
    }

    /// Makes again the copies that someone has deleted. `seen` are the ConfigMaps that the watch shows.
    pub async fn repair(&mut self, seen: &BTreeSet<String>) {
        if let Some(copies) = &mut self.copies {
            self.unrepaired = copies.repair(seen).await.err().map(StoreError::Repair);
        }
    }

    /// Frees their memory. They are listed again on the next use.
    pub fn close(&mut self) {
        (self.copies, self.unrepaired) = (None, None);
    }

    pub async fn delete_all(&mut self) -> Result<(), HostError> {
        self.copies().await?.retain(&[]).await
    }

    async fn store_pending(&mut self) -> Result<(), StoreError> {
        while let Some(loaded) = self.pending.last().cloned() {
            let copies = self.copies().await?;
            if !copies.has(loaded.revision.digest) {
                copies.add(&loaded.revision).await.map_err(|error| StoreError::Add(loaded.label(), error))?;
            }
            copies.update_signature(&loaded.revision);
            self.pending.pop();
        }
        let Some(copies) = &mut self.copies else { return Ok(()) };
        copies.write_signatures().await.map_err(StoreError::Signature)
    }

    async fn copies(&mut self) -> Result<&mut RevisionCopies, HostError> {
        let copies = match self.copies.take() {
            Some(copies) => copies,
            None => RevisionCopies::open(&self.cluster, &self.name).await?,
        };
        Ok(self.copies.insert(copies))
    }
}
