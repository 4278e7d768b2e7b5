//! Checks that a plugin's CRDs are its own, and that no other host serves its parents.
//!
//! A namespace-only host can read neither CRDs nor other hosts' Plugin objects, so `push` and `restore` check for
//! it, if their user may.

use anyhow::{Context, Result, ensure};
use homeostat_cluster::{Address, Cluster, crds};
use homeostat_core::model::contract::reason;
use homeostat_core::plugin::manifest::Manifest;
use homeostat_core::plugin::settings::Settings;
use homeostat_runtime::plugin_object::other_hosts;
use homeostat_runtime::roles::Installation;

pub async fn check_claims(
    cluster: &Cluster,
    installation: Option<&Installation>,
    manifest: &Manifest,
    settings: &Settings,
) -> Result<()> {
    let Some(only) = installation.and_then(|it| it.site.only_namespaces.as_ref()) else { return Ok(()) };
    let (plugin, mut grant) = (&manifest.name, settings.grant.clone());
    grant.confine_to(only);
    if !settings.paused {
        other_hosts::check(cluster, manifest, &grant)
            .await
            .with_context(|| format!("cannot deliver plugin {plugin}"))?;
    }
    for name in manifest.crds.iter().map(|crd| crd.name()) {
        let found = match cluster.api().get(&Address::new(&crds::resource(), None, name)).await {
            Err(error) if error.is(reason::FORBIDDEN) => None,
            found => found.with_context(|| format!("cannot read CRD {name}"))?,
        };
        if found.is_none_or(|crd| crd.annotation(crds::INSTALLER) == Some(plugin.as_str()))
            || settings.grant.take_over.crds.iter().any(|granted| granted == name)
        {
            continue;
        }
        let problem = format!(
            "CRD {name} exists, and is not plugin {plugin}'s; to take it over, add it to grant.takeOver.crds"
        );
        // Nothing may stand in the way of stopping a plugin.
        ensure!(settings.paused, problem);
        eprintln!("warning: {problem}");
    }
    Ok(())
}
