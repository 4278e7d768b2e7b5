//! Loads new code with the settings that the plugin has in the cluster, unless others are given.

use std::path::Path;

use anyhow::Context;
use bytes::Bytes;
use homeostat_cluster::Cluster;
use homeostat_core::plugin::program::LoadError;
use homeostat_core::plugin::settings::Settings;
use homeostat_runtime::plugin_object::copies::RevisionCopies;
use homeostat_sandbox::Sandbox;

use crate::flags::connection::is_forbidden;
use crate::installed::destination::Destination;
use crate::installed::plugin_status;
use crate::loaded::LoadedPlugin;

/// Loads the code with the settings that a push would give it.
pub async fn load(
    sandbox: &Sandbox,
    code: &Bytes,
    file: &Path,
    settings: Option<String>,
    cluster: Option<&Cluster>,
) -> anyhow::Result<LoadedPlugin> {
    match (settings, cluster) {
        (None, Some(cluster)) => load_with_current_settings(sandbox, code, file, cluster).await,
        (settings, _) => LoadedPlugin::new(sandbox, code, settings.unwrap_or_default()).await,
    }
}

/// New code must not drop the grant that confines it. The plugin's name comes from its manifest, or from the
/// file's name if the code cannot describe itself without settings.
async fn load_with_current_settings(
    sandbox: &Sandbox,
    code: &Bytes,
    file: &Path,
    cluster: &Cluster,
) -> anyhow::Result<LoadedPlugin> {
    let bare = LoadedPlugin::new(sandbox, code, String::new()).await;
    let file_name = file.file_name().unwrap_or_default().to_string_lossy();
    let name = match &bare {
        Ok(bare) => bare.program.manifest.name.clone(),
        Err(_) => file_name.split('.').next().unwrap_or_default().to_owned(),
    };
    let Some(settings) = find(cluster, &name).await? else {
        return bare.map_err(|error| match error.downcast_ref() {
            Some(LoadError::Describe(_)) => {
                error.context(format!("there is no --settings, and the cluster has none for the name {name}"))
            }
            _ => error,
        });
    };
    let loaded = LoadedPlugin::new(sandbox, code, settings).await?;
    anyhow::ensure!(
        loaded.program.manifest.name == name,
        "it is not plugin {name}; give its settings with --settings"
    );
    Ok(loaded)
}

/// The settings that the plugin has in the cluster. As to a host, empty ones are lost ones.
pub async fn find(cluster: &Cluster, name: &str) -> anyhow::Result<Option<String>> {
    let Some(settings) = Destination::find(cluster, name).await?.settings()?.filter(|it| !it.is_empty())
    else {
        return last_served(cluster, name).await;
    };
    Settings::parse(settings.as_bytes())
        .context("its settings in the cluster are invalid, so give new ones with --settings")?;
    Ok(Some(settings))
}

/// The settings in the host's copy of the live version, for a plugin whose source has lost them.
async fn last_served(cluster: &Cluster, name: &str) -> anyhow::Result<Option<String>> {
    let status = match plugin_status::find(cluster, name).await {
        // The host refuses a version that has lost its settings.
        Err(error) if is_forbidden(&error) => None,
        found => found?,
    };
    let Some((live, paused)) = status.and_then(|status| Some((status.rollout.live?.label, status.paused)))
    else {
        return Ok(None);
    };
    let copy = RevisionCopies::open(cluster, name).await?.read(live.digest).await;
    let unreadable = || format!("cannot read the settings of version {live}, so give them with --settings");
    let settings = copy.with_context(unreadable)?.settings;
    Ok((paused || settings.shape_passes()).then(|| {
        eprintln!("No ConfigMap has the settings of plugin {name}, so those of version {live} are used.");
        settings.with_paused(paused).text_with(None)
    }))
}
