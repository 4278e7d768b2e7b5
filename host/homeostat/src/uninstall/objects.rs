//! Deletes or releases what a plugin has managed: resources, children, finalizers and CRDs.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use futures::{StreamExt, TryStreamExt, stream};
use homeostat_cluster::{Address, Cluster, Write, crds};
use homeostat_core::model::contract::{ObjectRef, reason};
use homeostat_core::model::marks::Mark;
use homeostat_runtime::plugin_object::finalizers::{Bound, Controller};
use homeostat_runtime::plugin_object::other_hosts;
use serde_json::json;
use tokio::time::Instant;

use crate::flags::timeout::TimeoutFlag;
use crate::installed::footprint::{Child, Footprint, TypedObject};
use homeostat_core::model::kind::Resource;

const AT_ONCE: usize = 8;

pub struct Objects<'a> {
    pub cluster: &'a Cluster,
    pub footprint: &'a Footprint,
    pub wait: &'a TimeoutFlag,
}

/// The parents that carry a finalizer of the plugin's.
pub async fn bound(cluster: &Cluster, footprint: &Footprint) -> Result<Vec<Bound>> {
    let known = footprint.status.iter().flat_map(|status| &status.controllers).map(|it| &it.parent);
    let (mut kinds, mut bound) = (Vec::new(), Vec::new());
    for parent in footprint.kinds.iter().map(|resource| &resource.kind).chain(known) {
        if kinds.iter().all(|kind| !parent.is_same(kind)) {
            kinds.push(parent.clone());
        }
    }
    let theirs = other_hosts::controllers(&footprint.on_other_hosts);
    for parent in kinds {
        let any =
            Controller { name: String::new(), parent, namespaces: footprint.namespaces(), retired: true };
        bound.extend(
            any.bound(cluster, &footprint.name, &theirs)
                .await
                .with_context(|| format!("cannot list {}", any.parent))?,
        );
    }
    bound.retain(|bound| footprint.covers(bound.parent.namespace()));
    Ok(bound)
}

/// Deletes by UID, so that an object recreated under the same name is left alone.
pub async fn delete(cluster: &Cluster, found: &TypedObject) -> Result<()> {
    let options = json!({"propagationPolicy": "Background", "preconditions": {"uid": found.object.uid()}});
    match cluster.api().delete(&found.address(), &options).await {
        Err(error) if !error.is(reason::NOT_FOUND) && !error.is(reason::CONFLICT) => {
            Err(error).with_context(|| format!("cannot delete {}", found.target()))
        }
        _ => Ok(()),
    }
}

async fn all(jobs: impl Iterator<Item = impl Future<Output = Result<()>>>) -> Result<()> {
    stream::iter(jobs).buffer_unordered(AT_ONCE).try_collect().await
}

impl Objects<'_> {
    /// Repeats `attempt` until it finds nothing left, or else fails with what it found last.
    async fn until_done(&self, attempt: impl AsyncFn() -> Result<Option<String>>) -> Result<()> {
        let started = Instant::now();
        while let Some(left) = attempt().await? {
            if started.elapsed() > self.wait.timeout {
                bail!("after {:?}, {left}. Run this again to go on", self.wait.timeout);
            }
            tokio::time::sleep(
                (started.elapsed() / 5).clamp(Duration::from_millis(50), Duration::from_secs(2)),
            )
            .await;
        }
        Ok(())
    }

    /// Those that the plan `listed`, and those that the plugin itself has made since.
    pub async fn delete_resources(&self, listed: &[ObjectRef]) -> Result<()> {
        let listed: HashSet<&ObjectRef> = listed.iter().collect();
        let is_agreed = |found: &TypedObject| {
            listed.contains(&found.target())
                || Mark::on(&found.object).is_some_and(|mark| mark.plugin == self.footprint.name)
        };
        self.until_done(async || {
            let left = self.footprint.resources().await?;
            if let Some(new) = left.iter().find(|found| !is_agreed(found)) {
                bail!("{} has been made since the plan. Run this again", new.target());
            }
            all(left.iter().filter(|it| !it.object.is_deleting()).map(|it| delete(self.cluster, it))).await?;
            Ok(left.first().map(|found| {
                let cause = match (found.object.finalizers(), Mark::on(&found.object)) {
                    ([], Some(mark)) => format!("plugin {} keeps making it", mark.plugin),
                    ([], None) => "something keeps making it".into(),
                    (names, _) => {
                        format!("{} holds it, and `homeostat explain` says why; --force releases this plugin's finalizers, which skips their clean-up", names.join(" and "))
                    }
                };
                format!("{} is still there: {cause}", found.target())
            }))
        })
        .await
    }

    /// A CRD would take with it whatever was made since the plan, so each is looked at once more.
    pub async fn delete_crds(&self, names: &[String]) -> Result<()> {
        let api = self.cluster.api();
        for resource in self.footprint.kinds.iter().filter(|resource| names.contains(&crd_name(resource))) {
            let (name, definitions) = (crd_name(resource), crds::resource());
            let address = Address::new(&definitions, None, &name);
            let Some(object) = api.get(&address).await? else { continue };
            if !object.is_deleting() {
                if let Some(new) = api.list(resource, None, None).await?.first() {
                    bail!(
                        "{} has been made since the plan. Run this again",
                        resource.kind.object(new.namespace(), new.name())
                    );
                }
                delete(self.cluster, &TypedObject { resource: definitions, object }).await?;
            }
            self.until_done(async || {
                Ok(api.get(&address).await?.map(|_| format!("the CRD {name} is still there")))
            })
            .await?;
        }
        Ok(())
    }

    /// Releases the children that are to stay, and deletes the others.
    pub async fn delete_or_release_children(&self, keep: bool) -> Result<()> {
        let settle = async |child: &Child| {
            if !keep && !child.is_kept {
                return delete(self.cluster, &child.found).await;
            }
            let (body, manager) = (
                child.owner.orphan(&child.found.target(), &child.found.object, child.is_kept),
                homeostat_runtime::plugin_object::MANAGER,
            );
            match self.cluster.api().patch(&child.found.address(), &Write::merge(&body, manager)).await {
                Err(error) if !error.is(reason::NOT_FOUND) && !error.is(reason::CONFLICT) => {
                    Err(error).with_context(|| format!("cannot release {}", child.found.target()))
                }
                _ => Ok(()),
            }
        };
        self.until_done(async || {
            let mut left = self.footprint.children().await?;
            left.retain(|child| !child.found.object.is_deleting());
            all(left.iter().map(settle)).await?;
            Ok(left
                .first()
                .map(|child| format!("{} is still its child; is a host running it?", child.found.target())))
        })
        .await
    }

    pub async fn release_finalizers(&self) -> Result<()> {
        let release = async |bound: &Bound| {
            bound.release(self.cluster).await.with_context(|| format!("cannot release {}", bound.target()))
        };
        all(bound(self.cluster, self.footprint).await?.iter().map(release)).await
    }
}

pub fn crd_name(resource: &Resource) -> String {
    format!("{}.{}", resource.plural, resource.kind.group())
}
