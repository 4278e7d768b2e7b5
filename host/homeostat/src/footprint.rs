//! What one plugin has in a cluster: its CRDs, their objects, and its parents' children.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Context, Error, Result};
use homeostat_cluster::{Address, Cluster, crds};
use homeostat_core::contract::{ObjectRef, reason};
use homeostat_core::grant::ANY;
use homeostat_core::json::items;
use homeostat_core::kind::{Kind, Resource};
use homeostat_core::marks::{Mark, Owner, PARENT_UID, Standing};
use homeostat_core::object::Object;
use homeostat_sandbox::Sandbox;
use serde_json::{Value, json};

use crate::delivery::Revision;
use crate::record::Status;
use crate::record::kept::Kept;
use crate::{local, outcome};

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
    /// None for all.
    namespaces: Option<BTreeSet<String>>,
}

#[derive(Clone)]
pub struct Found {
    pub resource: Resource,
    pub object: Object,
}

pub struct Child {
    pub found: Found,
    /// Of its parent, only the name and the UID are known.
    pub owner: Owner,
    pub is_kept: bool,
}

impl Found {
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
        let status = outcome::find(cluster, name).await?;
        let revision = match status.as_ref().and_then(|status| status.rollout.live.as_ref()) {
            Some(live) => Kept::open(cluster, name).await?.read(live.label.digest).await.ok(),
            None => None,
        };
        let (definitions, sees_crds): (Vec<Value>, _) =
            match (crds::installed_by(cluster, name).await, &revision) {
                (Err(error), Some(revision)) if error.is(reason::FORBIDDEN) => {
                    let checked =
                        local::check(sandbox, &revision.component, revision.settings.text_with(None)).await?;
                    (crds::marked(&checked.program), false)
                }
                (listed, _) => {
                    (listed.context("cannot list CRDs")?.iter().map(Object::value).collect(), true)
                }
            };
        let controllers = status.iter().flat_map(|status| &status.controllers);
        let mut namespaces: BTreeSet<String> = controllers.flat_map(|it| it.namespaces.clone()).collect();
        if namespaces.is_empty() {
            namespaces
                .extend(revision.iter().flat_map(|revision| revision.settings.grant.namespaces.clone()));
        }
        Ok(Self {
            cluster: cluster.clone(),
            name: name.into(),
            kinds: definitions.iter().filter_map(stored_resource).collect(),
            namespaces: Some(namespaces).filter(|names| !names.is_empty() && !names.contains(ANY)),
            status,
            revision,
            sees_crds,
        })
    }

    pub fn is_confined(&self) -> bool {
        self.namespaces.is_some()
    }

    /// As a grant has them.
    pub fn namespaces(&self) -> Vec<String> {
        self.namespaces.as_ref().map_or_else(|| vec![ANY.into()], |names| names.iter().cloned().collect())
    }

    async fn list(&self, resource: &Resource, labels: Option<&str>) -> Result<Vec<Found>> {
        let scopes: Vec<Option<&str>> = match self.namespaces.as_ref().filter(|_| resource.namespaced) {
            Some(names) => names.iter().map(|name| Some(name.as_str())).collect(),
            None => vec![None],
        };
        let mut found = Vec::new();
        for scope in scopes {
            let objects = match self.cluster.api().list(resource, scope, labels).await {
                Err(error) if error.is(reason::NOT_FOUND) => continue,
                listed => listed.with_context(|| format!("cannot list {}", resource.kind))?,
            };
            found.extend(objects.into_iter().map(|object| Found { resource: resource.clone(), object }));
        }
        Ok(found)
    }

    /// The objects of its own kinds, in the namespaces of its grant.
    pub async fn resources(&self) -> Result<Vec<Found>> {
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
    fn child(&self, found: Found) -> Option<Child> {
        let mark = Mark::on(&found.object).filter(|mark| mark.plugin == self.name)?;
        let (namespace, name) = mark.parent();
        if namespace.zip(self.namespaces.as_ref()).is_some_and(|(namespace, ours)| !ours.contains(namespace))
        {
            return None;
        }
        let controllers = self.status.iter().flat_map(|status| &status.controllers);
        let mut kinds = controllers.map(|it| &it.parent).chain(self.kinds.iter().map(|it| &it.kind));
        let kind = kinds.find(|kind| kind.kind == mark.parent_kind()).cloned();
        let kind = kind.unwrap_or_else(|| Kind::new("v1", mark.parent_kind()));
        let parent = json!({"metadata": {"namespace": namespace, "name": name, "uid": mark.uid}});
        let parent = Arc::new(Object::parse(&parent.to_string(), &kind).ok()?);
        let owner = Owner { plugin: mark.plugin, controller: mark.controller, kind, parent };
        match owner.standing(&found.target(), &found.object, &[]) {
            Standing::Ours { keep } => Some(Child { found, owner, is_kept: keep }),
            _ => None,
        }
    }
}
