//! The resources of a manifest's kinds, with or without a cluster to ask.

use std::collections::{BTreeMap, BTreeSet};

use homeostat_cluster::Cluster;
use homeostat_core::model::contract::{HostError, reason};
use homeostat_core::model::kind::{Kind, Resource};
use homeostat_core::plugin::manifest::Manifest;

use crate::builtin;

/// The resource of each kind in a manifest.
pub struct Resources(BTreeMap<Kind, Resource>);

impl Resources {
    /// Asks the cluster about all but the plugin's own kinds.
    pub async fn find(cluster: &Cluster, manifest: &Manifest) -> Result<Self, HostError> {
        let mut resources = BTreeMap::new();
        for kind in manifest.kinds().collect::<BTreeSet<_>>() {
            let resource = match manifest.crd_of(&kind) {
                Some(crd) => crd.resource(&kind),
                None => Self::one(cluster, &kind).await?,
            };
            resources.insert(kind, resource);
        }
        Ok(Self(resources))
    }

    /// A kind whose CRD has yet to come is guessed at.
    pub async fn one(cluster: &Cluster, kind: &Kind) -> Result<Resource, HostError> {
        match cluster.resource(kind).await {
            Err(error) if error.is(reason::NOT_SERVED) => Ok(builtin::by_convention(kind)),
            found => found,
        }
    }

    /// For when there is no cluster to ask.
    pub fn guess(manifest: &Manifest) -> Self {
        let kinds: BTreeSet<Kind> = manifest.kinds().collect();
        let unknown =
            kinds.iter().filter(|kind| manifest.crd_of(kind).is_none() && !builtin::is_built_in(kind));
        let guesses = unknown.map(|kind| format!("{kind} as {}", builtin::by_convention(kind).plural));
        let guesses = Vec::from_iter(guesses).join(", ");
        if !guesses.is_empty() {
            eprintln!(
                "note: with no cluster to ask, these kinds are taken to be namespaced and named so: {guesses}. \
                 With --kubeconfig or --context, `rbac` and `inspect` ask one"
            );
        }
        let resource = |kind: Kind| {
            let own = manifest.crd_of(&kind).map(|crd| crd.resource(&kind));
            let resource = own.unwrap_or_else(|| builtin::by_convention(&kind));
            (kind, resource)
        };
        Self(kinds.into_iter().map(resource).collect())
    }

    pub fn of(&self, kind: &Kind) -> Resource {
        self.0.get(kind).cloned().unwrap_or_else(|| builtin::by_convention(kind))
    }
}
