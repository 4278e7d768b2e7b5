//! Removes the plugin itself: its files, its webhooks, what the host stores about it, and its RBAC.

use anyhow::{Context, Result};
use homeostat_cluster::{Address, Cluster, Write, lease, result_store, webhooks};
use homeostat_core::model::contract::reason;
use homeostat_core::model::kind::Resource;
use homeostat_runtime::delivery::config_map;
use homeostat_runtime::plugin_object::copies::RevisionCopies;
use homeostat_runtime::sources::config_maps;
use homeostat_runtime::{builtin, plugin_object, sources};
use serde_json::json;

use super::objects::delete;
use crate::installed::destination::CHUNK_LABEL;
use crate::installed::footprint::TypedObject;
use crate::installed::{plugin_status, roles};

async fn labelled(cluster: &Cluster, resource: Resource, selector: &str) -> Result<Vec<TypedObject>> {
    let namespace = cluster.namespace();
    let listed = cluster.api().list(&resource, Some(namespace), Some(selector)).await;
    let listed = listed
        .with_context(|| format!("cannot list {}s in the namespace {namespace}", resource.kind.kind))?;
    Ok(listed.into_iter().map(|object| TypedObject { resource: resource.clone(), object }).collect())
}

/// The ConfigMaps that hold a file of the plugin's.
pub async fn sources(cluster: &Cluster, name: &str) -> Result<Vec<TypedObject>> {
    let mut found = labelled(cluster, builtin::config_maps(), config_maps::SELECTOR).await?;
    found.retain(|it| config_map::files(&it.object).keys().any(|key| sources::plugin_of(key) == Some(name)));
    Ok(found)
}

/// A ConfigMap that holds other files too keeps those.
pub async fn remove_sources(cluster: &Cluster, name: &str) -> Result<()> {
    for source in sources(cluster, name).await? {
        let keys = config_map::files(&source.object).into_keys();
        let (ours, others): (Vec<_>, Vec<_>) = keys.partition(|key| sources::plugin_of(key) == Some(name));
        if others.is_empty() {
            delete(cluster, &source).await?;
            continue;
        }
        let gone: serde_json::Value = ours.into_iter().map(|key| (key, ())).collect();
        let body = json!({"data": gone, "binaryData": gone});
        let written =
            cluster.api().patch(&source.address(), &Write::merge(&body, plugin_object::MANAGER)).await;
        written.with_context(|| format!("cannot change {}", source.target()))?;
    }
    Ok(())
}

/// A host does this itself when a plugin goes, but there may be none.
pub async fn remove_webhooks(cluster: &Cluster, name: &str) -> Result<()> {
    let Some(mut status) = plugin_status::find(cluster, name).await? else { return Ok(()) };
    Ok(webhooks::unregister(cluster, name, &mut status.webhooks).await?)
}

pub async fn remove(cluster: &Cluster, name: &str) -> Result<()> {
    let chunks = labelled(cluster, builtin::config_maps(), &format!("{CHUNK_LABEL}={name}")).await?;
    let results = labelled(cluster, result_store::resource(), &result_store::selector(name)).await?;
    for stored in chunks.iter().chain(&results) {
        delete(cluster, stored).await?;
    }
    for (resource, object) in roles::find(cluster, name).await?.objects {
        delete(cluster, &TypedObject { resource, object }).await?;
    }
    let copies = async { RevisionCopies::open(cluster, name).await?.retain(&[]).await };
    copies.await.context("cannot delete the host's copies of its code")?;
    delete_named(cluster, plugin_object::resource(), name).await?;
    delete_named(cluster, lease::resource(), &lease::of_plugin(name)).await
}

async fn delete_named(cluster: &Cluster, resource: Resource, name: &str) -> Result<()> {
    match cluster.api().get(&Address::new(&resource, Some(cluster.namespace()), name)).await {
        Ok(Some(object)) => delete(cluster, &TypedObject { resource, object }).await,
        Err(error) if !error.is(reason::NOT_SERVED) => {
            Err(error).with_context(|| format!("cannot read {} {name}", resource.kind.kind))
        }
        _ => Ok(()),
    }
}
