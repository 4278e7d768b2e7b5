//! What one plugin has in a cluster: its CRDs, their objects, and its parents' children.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Error, Result};
use homeostat_cluster::{Address, Cluster, crds};
use homeostat_core::model::contract::{ObjectRef, reason};
use homeostat_core::model::json::items;
use homeostat_core::model::kind::{Kind, Resource};
use homeostat_core::model::marks::{Mark, Owner, Ownership, PARENT_UID};
use homeostat_core::model::object::Object;
use homeostat_core::plugin::grant::{ANY, takes_in};
use homeostat_runtime::delivery::Revision;
use homeostat_runtime::plugin_object::copies::RevisionCopies;
use homeostat_runtime::plugin_object::{Status, other_hosts};
use homeostat_sandbox::Sandbox;
use serde_json::{Value, json};

use crate::installed::plugin_status;
use crate::loaded::LoadedPlugin;

pub struct Footprint {
    cluster: Cluster,
    pub name: String,
    pub status: Option<Status>,
    /// The version that served last, where the host's copy of it is whole.
    pub revision: Option<Revision>,
    /// The kinds of its CRDs, in the versions that they are stored in.
    pub kinds: Vec<Resource>,
    /// False where the user may not see CRDs, which are then an administrator's to remove.
    pub sees_crds: bool,
    /// The plugins of this name under other hosts, by their namespaces.
    pub on_other_hosts: BTreeMap<String, Status>,
}

#[derive(Clone)]
pub struct TypedObject {
    pub resource: Resource,
    pub object: Object,
}

pub struct Child {
    pub found: TypedObject,
    /// Of its parent, only the name and the UID are known.
    pub owner: Owner,
    pub is_kept: bool,
}

impl TypedObject {
    pub fn target(&self) -> ObjectRef {
        self.resource.kind.object(self.object.namespace(), self.object.name())
    }

    pub fn address(&self) -> Address {
        Address::new(&self.resource, self.object.namespace(), self.object.name())
    }
}

fn stored_resource(crd: &Value) -> Option<Resource> {
    let spec = &crd["spec"];
    let served = items(&spec["versions"]).iter().filter(|version| version["served"] == true);
    let version = served.max_by_key(|version| version["storage"] == true)?;
    let api_version = format!("{}/{}", spec["group"].as_str()?, version["name"].as_str()?);
    Some(Resource {
        kind: Kind::new(&api_version, spec["names"]["kind"].as_str()?),
        plural: spec["names"]["plural"].as_str()?.into(),
        namespaced: spec["scope"] == "Namespaced",
        has_status: true,
    })
}

impl Footprint {
    pub async fn of(cluster: &Cluster, sandbox: &Sandbox, name: &str) -> Result<Self> {
        let status = plugin_status::find(cluster, name).await?;
        let revision = match status.as_ref().and_then(|status| status.rollout.live.as_ref()) {
            Some(live) => RevisionCopies::open(cluster, name).await?.read(live.label.digest).await.ok(),
            None => None,
        };
        let on_other_hosts = other_hosts::statuses(cluster, name).await.context("cannot list the plugins")?;
        let installed = match crds::installed_by(cluster, name).await {
            // Such a host takes the CRDs that it finds, whoever installed them.
            _ if cluster.options().only_namespaces.is_some() && revision.is_some() => None,
            Err(error) if error.is(reason::FORBIDDEN) && revision.is_some() => None,
            listed => Some(listed.context("cannot list CRDs")?),
        };
        let mut definitions: Vec<Value> = installed.iter().flatten().map(Object::value).collect();
        // A CRD bears the plugin's name alone, so if another host has a plugin of that name,
        // only the manifest says which CRDs are this one's.
        if installed.is_none() || !on_other_hosts.is_empty() {
            let mut declared = Vec::new();
            if let Some(Revision { component, settings, .. }) = &revision {
                let loaded = LoadedPlugin::new(sandbox, component, settings.text_with(None)).await?;
                declared = crds::marked(&loaded.program);
            }
            definitions
                .retain(|crd| declared.iter().any(|it| it["metadata"]["name"] == crd["metadata"]["name"]));
            definitions.extend(declared.into_iter().filter(|_| installed.is_none()));
        }
        Ok(Self {
            cluster: cluster.clone(),
            name: name.into(),
            kinds: definitions.iter().filter_map(stored_resource).collect(),
            status,
            revision,
            sees_crds: installed.is_some(),
            on_other_hosts,
        })
    }

    /// The namespace of another host that may use this kind's CRD.
    pub fn sharer(&self, kind: &Kind) -> Option<&str> {
        let may_use = |status: &Status| status.controllers.iter().any(|it| it.parent.group() == kind.group());
        self.on_other_hosts
            .iter()
            .find(|(_, status)| may_use(status))
            .map(|(namespace, _)| namespace.as_str())
    }

    pub fn is_confined(&self) -> bool {
        !self.namespaces().iter().any(|name| name == ANY)
    }

    /// Those of the grant that served last; all where that is not known. An earlier grant's may be another's now.
    pub fn namespaces(&self) -> Vec<String> {
        self.revision.as_ref().map_or_else(|| vec![ANY.into()], |it| it.settings.grant.namespaces.clone())
    }

    pub fn covers(&self, namespace: Option<&str>) -> bool {
        namespace.is_none_or(|name| name != self.cluster.namespace() && takes_in(&self.namespaces(), name))
    }

    async fn list(&self, resource: &Resource, labels: Option<&str>) -> Result<Vec<TypedObject>> {
        let names = self.namespaces();
        let scopes: Vec<Option<&str>> = match self.is_confined() && resource.namespaced {
            true => names.iter().map(|name| Some(name.as_str())).collect(),
            false => vec![None],
        };
        let mut found = Vec::new();
        for scope in scopes {
            let objects = match self.cluster.api().list(resource, scope, labels).await {
                Err(error) if error.is(reason::NOT_FOUND) => continue,
                listed => listed.with_context(|| format!("cannot list {}", resource.kind))?,
            };
            let covered = objects.into_iter().filter(|object| self.covers(object.namespace()));
            found.extend(covered.map(|object| TypedObject { resource: resource.clone(), object }));
        }
        Ok(found)
    }

    /// The objects of its own kinds, in the namespaces of its grant.
    pub async fn resources(&self) -> Result<Vec<TypedObject>> {
        let mut found = Vec::new();
        for resource in &self.kinds {
            found.extend(self.list(resource, None).await?);
        }
        Ok(found)
    }

    pub async fn children(&self) -> Result<Vec<Child>> {
        let mut kinds: Vec<&Kind> = Vec::new();
        for owned in self.status.iter().flat_map(|status| &status.owned) {
            if !kinds.iter().any(|kind| kind.is_same(&owned.kind)) {
                kinds.push(&owned.kind);
            }
        }
        let mut children = Vec::new();
        for kind in kinds {
            let resource = match self.cluster.resource(kind).await {
                Err(error) if error.is(reason::NOT_SERVED) => continue,
                found => found.map_err(Error::new)?,
            };
            children.extend(
                self.list(&resource, Some(PARENT_UID)).await?.into_iter().filter_map(|it| self.child(it)),
            );
        }
        Ok(children)
    }

    /// None for an object whose mark is another plugin's, another host's or a copy.
    fn child(&self, found: TypedObject) -> Option<Child> {
        let mark = Mark::on(&found.object).filter(|mark| mark.plugin == self.name)?;
        let (namespace, name) = mark.parent();
        if !self.covers(namespace) {
            return None;
        }
        let controllers = self.status.iter().flat_map(|status| &status.controllers);
        let mut kinds = controllers.map(|it| &it.parent).chain(self.kinds.iter().map(|it| &it.kind));
        let kind = kinds.find(|kind| kind.kind == mark.parent_kind()).cloned();
        let kind = kind.unwrap_or_else(|| Kind::new("v1", mark.parent_kind()));
        let parent = json!({"metadata": {"namespace": namespace, "name": name, "uid": mark.uid}});
        let parent = Arc::new(Object::parse(&parent.to_string(), &kind).ok()?);
        let owner = Owner { plugin: mark.plugin, controller: mark.controller, kind, parent };
        match owner.ownership(&found.target(), &found.object, &[]) {
            Ownership::Ours { keep } => {
                let is_kept = keep || owner.has_disowned(&found.target(), &found.object);
                Some(Child { found, owner, is_kept })
            }
            _ => None,
        }
    }
}
