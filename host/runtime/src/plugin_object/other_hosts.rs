//! Keeps two hosts from serving the same parents with the same plugin. Each would take the other's children for its own.
//!
//! A host writes what it is about to decide on into its Plugin object before it reads the others'. So of two that start
//! at once, at least one sees the other.

use std::collections::BTreeMap;

use homeostat_cluster::Cluster;
use homeostat_core::model::contract::{HostError, reason};
use homeostat_core::model::object::Object;
use homeostat_core::plugin::grant::Grant;
use homeostat_core::plugin::manifest::Manifest;
use homeostat_core::plugin::program::Program;

use super::api::resource;
use super::status::{State, Status};
use super::territory::Territory;
use crate::delivery::RevisionError;

fn served_in(status: &Status) -> Vec<Territory> {
    // Release 1.0 stored only where its finalizers may be.
    let controllers = status.controllers.iter().filter(|it| !it.retired && status.serves.is_empty());
    let earlier =
        controllers.map(|it| Territory { parent: it.parent.clone(), namespaces: it.namespaces.clone() });
    status.serves.iter().cloned().chain(earlier).filter(|_| status.version.is_some()).collect()
}

/// One host's Plugin object.
struct Host {
    /// The older object comes first.
    rank: (String, String),
    status: Status,
}

impl Host {
    fn of(object: &Object) -> Option<Self> {
        let created = object.value()["metadata"]["creationTimestamp"].as_str()?.to_owned();
        Some(Self {
            rank: (created, object.namespace()?.into()),
            status: Status::of(object).unwrap_or_default(),
        })
    }

    fn namespace(&self) -> &str {
        &self.rank.1
    }

    /// Why the host whose object is `own` may not serve `wanted`, if it may not.
    fn objection(
        &self,
        own: Option<&Self>,
        wanted: &Territory,
        is_namespaced: bool,
    ) -> Option<RevisionError> {
        let is_first = own.is_none_or(|own| self.rank < own.rank);
        let (namespace, kind) = (self.namespace(), &wanted.parent.kind);
        let theirs = served_in(&self.status);
        let ours = own.map(|own| served_in(&own.status)).unwrap_or_default();
        let are_both_serving = |it: &Territory| {
            ours.iter().any(|ours| ours.overlaps(it, is_namespaced) && ours.namespaces == wanted.namespaces)
        };
        if theirs.iter().any(|it| it.overlaps(wanted, is_namespaced) && (is_first || !are_both_serving(it))) {
            return Some(RevisionError::Conflict(format!(
                "the host in the namespace {namespace} serves {kind} objects with this plugin already. Give the two \
                 separate grant.namespaces, or remove the plugin there. If that host has gone, delete its Plugin object"
            )));
        }
        let may_be_next =
            self.status.state == State::Checking || (is_first && self.status.state == State::Waiting);
        (may_be_next && !ours.contains(wanted) && wanted.meets(&self.status.offered_for)).then(|| {
            RevisionError::Waiting(format!(
                "the host in the namespace {namespace} has yet to decide on this plugin for the same namespaces. If that \
                 host has gone, delete its Plugin object"
            ))
        })
    }
}

/// This host's Plugin object of that name, and the others'. Whoever may not list Plugin objects finds none.
async fn hosts(cluster: &Cluster, plugin: &str) -> Result<(Vec<Host>, Vec<Host>), HostError> {
    let objects = match cluster.api().list(&resource(), None, None).await {
        Err(error) if error.is(reason::FORBIDDEN) || error.is(reason::NOT_FOUND) => Vec::new(),
        listed => listed?,
    };
    let hosts = objects.iter().filter(|object| object.name() == plugin).filter_map(Host::of);
    Ok(hosts.partition(|host| host.namespace() == cluster.namespace()))
}

/// The plugin's status under each other host, by that host's namespace.
pub async fn statuses(cluster: &Cluster, plugin: &str) -> Result<BTreeMap<String, Status>, HostError> {
    Ok(hosts(cluster, plugin).await?.1.into_iter().map(|host| (host.rank.1, host.status)).collect())
}

/// Where those hosts serve the plugin, with the name of each controller whose finalizer they look after there.
pub fn controllers(statuses: &BTreeMap<String, Status>) -> Vec<(Territory, String)> {
    let mut found = Vec::new();
    for status in statuses.values() {
        for territory in served_in(status) {
            found.extend(status.controllers.iter().map(|it| (territory.clone(), it.name.clone())));
        }
    }
    found
}

/// Fails where another host serves any of the parents, or is about to.
pub async fn check(cluster: &Cluster, manifest: &Manifest, grant: &Grant) -> Result<(), RevisionError> {
    let (own, others) = hosts(cluster, &manifest.name).await?;
    for wanted in Territory::all_of(manifest, grant).iter().filter(|_| !others.is_empty()) {
        let is_namespaced = cluster.resource(&wanted.parent).await.map_or(true, |it| it.namespaced);
        let objections =
            others.iter().filter_map(|other| other.objection(own.first(), wanted, is_namespaced));
        objections.min_by_key(RevisionError::is_transient).map_or(Ok(()), Err)?;
    }
    Ok(())
}

/// A host that is confined to namespaces asks for nothing cluster-wide, so `push` checks for it.
pub(crate) async fn check_as_host(cluster: &Cluster, program: &Program) -> Result<(), RevisionError> {
    match cluster.options().only_namespaces {
        Some(_) => Ok(()),
        None => check(cluster, &program.manifest, &program.terms.grant).await,
    }
}

#[cfg(test)]
mod tests {
    use homeostat_core::model::kind::Kind;

    use super::*;

    fn territory(namespaces: &str) -> Territory {
        Territory {
            parent: Kind::new("a.example/v1", "A"),
            namespaces: namespaces.split(' ').map(Into::into).collect(),
        }
    }

    fn host(age: &str, state: State, namespaces: &str) -> Host {
        let status = match state {
            State::Live => {
                Status { version: Some("1".into()), serves: vec![territory(namespaces)], ..Status::default() }
            }
            _ => Status { offered_for: territory(namespaces).namespaces, ..Status::default() },
        };
        Host { rank: (age.into(), age.into()), status: Status { state, ..status } }
    }

    #[test]
    fn hosts_may_share_a_plugin_only_where_no_parent_is_in_both_grants() {
        for (theirs, wanted, is_namespaced, is_refused) in [
            ("a b", "b c", true, true),
            ("*", "a", true, true),
            ("a", "*", true, true),
            ("a", "b", true, false),
            ("*", "kube-system", true, false),
            ("a", "b", false, true),
        ] {
            let objection = host("1", State::Live, theirs).objection(None, &territory(wanted), is_namespaced);
            assert_eq!(objection.is_some(), is_refused, "{theirs} and {wanted}");
        }
    }

    #[test]
    fn of_two_hosts_in_the_same_state_only_the_older_goes_on() {
        for state in [State::Waiting, State::Live] {
            let (older, younger) = (host("1", state, "a"), host("2", state, "a"));
            assert!(older.objection(Some(&younger), &territory("a"), true).is_some());
            assert!(younger.objection(Some(&older), &territory("a"), true).is_none());
        }
    }

    #[test]
    fn an_older_host_cannot_widen_its_grant_into_a_younger_ones() {
        let (older, younger) = (host("1", State::Live, "a"), host("2", State::Live, "b"));
        assert!(younger.objection(Some(&older), &territory("a b"), true).is_some());
        assert!(host("2", State::Checking, "b").objection(Some(&older), &territory("a b"), true).is_some());
    }
}
