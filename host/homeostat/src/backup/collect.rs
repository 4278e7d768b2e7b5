//! Reads from the cluster what goes into a backup.

use crate::backup::format::{Entry, Parent, Plugin};
use crate::installed::destination::Destination;
use crate::installed::footprint::{Child, Footprint, TypedObject};
use crate::installed::plugin_status;
use anyhow::{Context, Result, ensure};
use homeostat_cluster::{Address, Cluster};
use homeostat_core::model::contract::{ObjectRef, reason};
use homeostat_core::model::marks::Mark;
use homeostat_core::model::portable;
use homeostat_core::plugin::settings::Settings;
use homeostat_runtime::builtin;
use homeostat_runtime::delivery::compression;
use homeostat_runtime::delivery::config_map::Capacity;
use homeostat_runtime::plugin_object::{State, Status};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

pub async fn serving(cluster: &Cluster) -> Result<BTreeSet<String>> {
    let (namespace, mut names) = (cluster.namespace(), BTreeSet::new());
    let records = plugin_status::list(cluster).await.context("cannot list the plugins")?;
    for record in records {
        let status = Status::of(&record)?;
        match status.rollout.live.is_some() && status.state != State::Removed {
            true => names.extend([record.name().to_owned()]),
            false => eprintln!(
                "note: plugin {} is left out: it is {} and nothing serves",
                record.name(),
                status.state
            ),
        }
    }
    ensure!(!names.is_empty(), "no plugin serves in the namespace {namespace}; give the host's --namespace");
    Ok(names)
}

pub async fn plugin(cluster: &Cluster, footprint: &Footprint) -> Result<Plugin> {
    let status =
        footprint.status.as_ref().with_context(|| format!("it is not in {}", cluster.namespace()))?;
    let live = status.rollout.live.as_ref().context("no version of it has served")?;
    let revision = footprint.revision.as_ref().context("the host's copy of it cannot be read; try again")?;
    // The source's own text has the comments, and what has changed since without making a new version.
    let source = Destination::find(cluster, &footprint.name).await?;
    let is_current = status.offered == Some(revision.digest) && status.source == Some(source.source());
    let is_same = |text: &String| {
        let digest = |settings: Settings| settings.digest_with(revision.code);
        Settings::parse(text.as_bytes()).is_ok_and(|it| it.oci.is_none() && digest(it) == revision.digest)
    };
    let text = source.settings().ok().flatten().filter(|text| is_current && is_same(text));
    let settings =
        text.unwrap_or_else(|| revision.settings.clone().with_paused(status.paused).text_with(None));
    let code = compression::compress(&revision.component)?;
    let signature = revision.signature.as_ref();
    // As `restore` will read and deliver them.
    Settings::parse(settings.as_bytes()).context("its settings")?;
    source.config_map_set(Some(&code), &settings, signature, Capacity::WHOLE)?;
    Ok(Plugin::new(
        footprint.name.clone(),
        live.label.version.clone(),
        revision.digest,
        settings,
        &code,
        signature,
    ))
}

pub async fn objects(cluster: &Cluster, footprints: &[Footprint]) -> Result<Vec<Entry>> {
    let (mut objects, mut children) = (BTreeMap::<ObjectRef, Value>::new(), Vec::<Child>::new());
    let mut going = BTreeSet::new();
    let unsaved = |found: &TypedObject| format!("cannot save {}", found.target());
    // Resources come first, so that each child that one of them has by then is found.
    for footprint in footprints {
        for found in footprint.resources().await? {
            match found.object.is_deleting() {
                true => going.extend([found.object.uid().to_owned()]),
                false => objects.extend([(
                    found.target(),
                    portable::whole(&found.object).with_context(|| unsaved(&found))?,
                )]),
            }
        }
    }
    for footprint in footprints {
        children.extend(footprint.children().await?);
    }
    children.retain(|child| !child.found.object.is_deleting());
    for Child { found, owner, is_kept } in &children {
        if portable::must_travel(&found.resource.kind, &found.object)
            && (*is_kept || !going.contains(owner.parent.uid()))
        {
            let written = portable::as_written(&found.object).with_context(|| unsaved(found))?;
            objects.entry(found.target()).or_insert(written);
        }
    }
    let namespaces: BTreeSet<String> = objects.keys().filter_map(|target| target.namespace.clone()).collect();
    for name in namespaces {
        let (resource, bare) = (builtin::namespaces(), builtin::namespace(&name));
        let object = match cluster.api().get(&Address::new(&resource, None, &name)).await {
            Ok(Some(found))
                if Mark::on(&found).is_none_or(|it| footprints.iter().any(|of| of.name == it.plugin)) =>
            {
                portable::as_written(&found)?
            }
            Err(error) if !error.is(reason::FORBIDDEN) => return Err(error.into()),
            _ => bare,
        };
        objects.insert(resource.kind.object(None, &name), object);
    }

    let parent =
        |child: &Child| Parent { target: child.owner.parent_ref(), uid: child.owner.parent.uid().into() };
    let parents: BTreeMap<&str, Parent> =
        children.iter().map(|it| (it.found.object.uid(), parent(it))).collect();
    let entry = |object: Value| {
        let parent = object["metadata"]["uid"].as_str().and_then(|uid| parents.get(uid)).cloned();
        Entry { object, parent }
    };
    Ok(objects.into_values().map(entry).collect())
}
