//! Checks a backup's plugins, and delivers them.

use crate::backup::format::Plugin;
use crate::installed::destination::Destination;
use crate::installed::{plugin_status, roles};
use crate::loaded::LoadedPlugin;
use anyhow::{Error, Result, ensure};
use bytes::Bytes;
use homeostat_cluster::{Address, Cluster};
use homeostat_core::model::contract::reason;
use homeostat_runtime::builtin;
use homeostat_runtime::delivery::config_map::Capacity;
use homeostat_sandbox::Sandbox;

pub async fn check(sandbox: &Sandbox, plugin: &Plugin) -> Result<(LoadedPlugin, Bytes)> {
    let code = plugin.code()?;
    let mut loaded = LoadedPlugin::new(sandbox, &code, plugin.settings.clone()).await?;
    loaded.revision.signature = plugin.signature()?;
    ensure!(loaded.program.manifest.name == plugin.name, "its code is another plugin's");
    if loaded.revision.digest != plugin.digest {
        eprintln!("note: the code or the settings of plugin {} have changed since the backup", plugin.name);
    }
    Ok((loaded, code))
}

/// False where a source offers the plugin already.
pub async fn deliver(cluster: &Cluster, loaded: &LoadedPlugin, code: &Bytes) -> Result<bool> {
    let (api, name) = (cluster.api(), &loaded.program.manifest.name);
    if let Ok(None) = api.get(&Address::new(&builtin::namespaces(), None, cluster.namespace())).await {
        match api.create(&builtin::namespaces(), None, &builtin::namespace(cluster.namespace())).await {
            Err(error) if !error.is(reason::CONFLICT) => return Err(Error::new(error)),
            _ => {}
        }
    }
    let destination = Destination::find(cluster, name).await?;
    if destination.is_offering()
        || plugin_status::find(cluster, name).await?.is_some_and(|it| it.source.is_some())
    {
        return Ok(false);
    }
    roles::provide(cluster, loaded).await?;
    let config_map_set = destination.config_map_set(
        Some(code),
        &loaded.settings,
        loaded.revision.signature.as_ref(),
        Capacity::WHOLE,
    )?;
    destination.write(cluster, &config_map_set, &plugin_status::new_id()).await.map(|()| true)
}
