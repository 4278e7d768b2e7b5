//! One plugin's roles and bindings as they are in the cluster.

use std::collections::BTreeSet;

use anyhow::anyhow;
use homeostat_cluster::{Address, Cluster, Write};
use homeostat_core::model::contract::{HostError, ObjectRef, reason};
use homeostat_core::model::json::is_within;
use homeostat_core::model::kind::{Kind, RBAC_GROUP, Resource};
use homeostat_core::model::names;
use homeostat_core::model::object::Object;
use homeostat_core::plugin::rbac::Rights;
use homeostat_core::plugin::rbac::site::Site;
use homeostat_runtime::plugin_object::MANAGER;
use serde_json::{Value, json};

/// Bindings come first, since they should go before their roles.
const KINDS: [&str; 4] = ["RoleBinding", "ClusterRoleBinding", "Role", "ClusterRole"];

fn resource(kind: &str) -> Resource {
    Resource {
        kind: Kind::new(&format!("{RBAC_GROUP}/v1"), kind),
        plural: format!("{}s", kind.to_lowercase()),
        namespaced: !kind.starts_with("Cluster"),
        has_status: false,
    }
}

/// The roles and bindings that were made for a plugin, as far as the caller may see them.
pub struct Listed {
    pub objects: Vec<(Resource, Object)>,
    /// The label selector that finds them all, where the caller may not look everywhere that they could be.
    pub unseen: Option<String>,
}

/// Looks across the cluster, or for a caller who may not, in the host's namespaces and these.
pub async fn labelled(
    cluster: &Cluster,
    site: &Site,
    plugin: &str,
    mut namespaces: BTreeSet<String>,
) -> Result<Listed, HostError> {
    namespaces.extend(site.only_namespaces.iter().flatten().chain([&site.namespace]).cloned());
    let (selector, mut found, mut is_whole) = (site.selector(plugin), Vec::new(), true);
    for resource in KINDS.map(resource) {
        let everywhere = [None].into_iter();
        let one_by_one = namespaces.iter().filter(|name| resource.namespaced && names::is_label(name));
        for place in everywhere.chain(one_by_one.map(|name| Some(name.as_str()))).collect::<Vec<_>>() {
            match cluster.api().list(&resource, place, Some(&selector)).await {
                Err(error) if error.is(reason::FORBIDDEN) => {
                    // A confined host has roles only in the namespaces that are tried one by one.
                    is_whole &= place.is_none() && site.only_namespaces.is_some();
                    continue;
                }
                listed => found.extend(listed?.into_iter().map(|object| (resource.clone(), object))),
            }
            if place.is_none() {
                break;
            }
        }
    }
    Ok(Listed { objects: found, unseen: (!is_whole).then_some(selector) })
}

pub struct Stored<'a> {
    cluster: &'a Cluster,
    site: &'a Site,
    plugin: &'a str,
    objects: Vec<(Resource, Object)>,
}

impl<'a> Stored<'a> {
    pub async fn read(
        cluster: &'a Cluster,
        site: &'a Site,
        plugin: &'a str,
        namespaces: BTreeSet<String>,
    ) -> anyhow::Result<Self> {
        let listed = labelled(cluster, site, plugin, namespaces).await;
        let mut objects =
            listed.map_err(|error| anyhow!("cannot list the roles of plugin {plugin}: {error}"))?.objects;
        objects.retain(|(_, object)| object.name() == site.role_name(plugin));
        Ok(Self { cluster, site, plugin, objects })
    }

    pub fn rights(&self) -> Rights {
        self.objects
            .iter()
            .map(|(_, object)| Rights::of_role(&object.value()))
            .fold(Rights::default(), Rights::with)
    }

    /// Makes the objects give exactly these rights. Those that do already are not written, and one that has
    /// changed since it was read is not overwritten.
    pub async fn write(&self, rights: &Rights, dry_run: bool) -> Result<(), RoleWriteError> {
        let mut unwanted: Vec<&(Resource, Object)> = self.objects.iter().collect();
        // Only the chart binds the ClusterRole. Otherwise it is aggregated.
        let is_bound = unwanted.iter().any(|(its, _)| *its == resource("ClusterRoleBinding"));
        let roles = if is_bound { Site::bound_plugin_roles } else { Site::plugin_roles };
        for mut body in roles(self.site, self.plugin, rights) {
            let resource = resource(body["kind"].as_str().unwrap_or_default());
            let namespace = body["metadata"]["namespace"].as_str().map(str::to_owned);
            let is_it = |(its, object): &mut &(Resource, Object)| {
                *its == resource && object.namespace() == namespace.as_deref()
            };
            let current = unwanted.extract_if(.., is_it).next().map(|(_, object)| object);
            // The server judges a binding by its role, which a dry run has not made.
            if current.is_some_and(|current| is_same(&body, &current.value()))
                || (dry_run && body["rules"].is_null())
            {
                continue;
            }
            // An apply with a version that no object has creates, and never replaces.
            body["metadata"]["resourceVersion"] = current.map_or("1", Object::resource_version).into();
            let address = Address::new(&resource, namespace.as_deref(), &self.site.role_name(self.plugin));
            let written =
                self.cluster.api().patch(&address, &Write { dry_run, ..Write::apply(&body, MANAGER) }).await;
            written.map_err(|error| self.failed(&resource, namespace.as_deref(), error))?;
        }
        for (resource, object) in unwanted.into_iter().filter(|_| !dry_run) {
            let unchanged = json!({"preconditions": {"resourceVersion": object.resource_version()}});
            let address = Address::new(resource, object.namespace(), object.name());
            let deleted = self.cluster.api().delete(&address, &unchanged).await;
            deleted.map_err(|error| self.failed(resource, object.namespace(), error))?;
        }
        Ok(())
    }

    fn failed(&self, resource: &Resource, namespace: Option<&str>, cause: HostError) -> RoleWriteError {
        RoleWriteError { target: resource.kind.object(namespace, &self.site.role_name(self.plugin)), cause }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{}\n{}", self.problem(), self.fix())]
pub struct RoleWriteError {
    target: ObjectRef,
    cause: HostError,
}

impl RoleWriteError {
    pub fn problem(&self) -> String {
        let ObjectRef { kind, namespace, name, .. } = &self.target;
        let place =
            namespace.as_ref().map(|namespace| format!(" in namespace {namespace}")).unwrap_or_default();
        format!("cannot write {kind} {name}{place}: {}", self.cause)
    }

    pub fn fix(&self) -> &'static str {
        match &*self.cause.reason {
            reason::FORBIDDEN => {
                "Kubernetes lets you give only rights that you have. Have an administrator push, or apply what \
                 `homeostat rbac` prints, and then push with --no-rbac"
            }
            reason::NOT_FOUND => "Make that namespace, or take it out of the grant",
            reason::CONFLICT => {
                "Someone has just changed it, or it lacks the labels that `homeostat rbac` gives it, or you may not \
                 list it. Try again, or push with --no-rbac"
            }
            _ => "Try again",
        }
    }
}

fn is_same(wanted: &Value, current: &Value) -> bool {
    Rights::of_role(wanted) == Rights::of_role(current)
        && is_within(&wanted["metadata"], &current["metadata"])
        && wanted["subjects"] == current["subjects"]
}
