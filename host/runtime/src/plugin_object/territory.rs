//! Which parents a host serves with a plugin, as its Plugin object tells other hosts.

use homeostat_core::model::contract::ObjectRef;
use homeostat_core::model::kind::Kind;
use homeostat_core::plugin::grant::{Grant, takes_in};
use homeostat_core::plugin::manifest::Manifest;
use homeostat_core::plugin::permissions::Permissions;
use serde::{Deserialize, Serialize};

/// The parents of one kind in some namespaces.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Territory {
    pub(super) parent: Kind,
    pub(super) namespaces: Vec<String>,
}

impl Territory {
    pub fn all_of(manifest: &Manifest, grant: &Grant) -> Vec<Self> {
        let permissions = Permissions::new(manifest, grant, "");
        let parents = manifest.controllers.iter().map(|controller| controller.parent.kind());
        parents.map(|parent| Self { namespaces: permissions.parent_namespaces(&parent), parent }).collect()
    }

    pub(super) fn contains(&self, parent: &ObjectRef) -> bool {
        let namespaces = vec![parent.namespace.clone().unwrap_or_else(|| parent.name.clone())];
        self.overlaps(&Self { parent: Kind::of(parent), namespaces }, parent.namespace.is_some())
    }

    pub(super) fn meets(&self, namespaces: &[String]) -> bool {
        let is_in = |some: &[String], others: &[String]| some.iter().any(|name| takes_in(others, name));
        is_in(&self.namespaces, namespaces) || is_in(namespaces, &self.namespaces)
    }

    /// A grant's namespaces do not divide the parents of a cluster-scoped kind, unless those are the namespaces.
    pub(super) fn overlaps(&self, other: &Self, is_namespaced: bool) -> bool {
        self.parent.is_same(&other.parent)
            && (self.meets(&other.namespaces)
                || !(is_namespaced || self.parent == Kind::new("v1", "Namespace")))
    }
}
