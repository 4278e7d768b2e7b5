//! The flags that name a plugin to look at on this machine.

use std::path::PathBuf;

use anyhow::Context;
use homeostat_core::plugin::manifest::Manifest;
use homeostat_devtools::cli::cluster_flags::{ClusterFlags, DEFAULT_HOST_NAMESPACE};
use homeostat_devtools::cli::compilation::Compilation;
use homeostat_devtools::files::read::read_settings;
use homeostat_runtime::resources::Resources;

use crate::flags::catalog::CatalogFlags;
use crate::loaded::LoadedPlugin;

/// The arguments of a command that looks at a plugin without delivering it.
#[derive(clap::Args)]
#[command(mut_arg("kubeconfig", |it| {
    it.help("Ask this cluster about kinds that are neither built in nor the plugin's own [default: ask none]")
}))]
#[command(mut_arg("context", |it| it.help("Ask the cluster of this context")))]
pub struct PluginFileFlags {
    /// A component's file, NAME or NAME@VERSION in the catalogue, or REGISTRY/REPOSITORY:TAG
    #[arg(value_name = "PLUGIN", required = true)]
    file: Option<PathBuf>,
    /// Its settings, on which its manifest may depend [default: the catalogue's]
    #[arg(long, value_name = "FILE.yaml")]
    settings: Option<PathBuf>,
    #[command(flatten)]
    source: CatalogFlags,
    #[command(flatten)]
    cluster: ClusterFlags,
    #[command(flatten)]
    compilation: Compilation,
}

impl PluginFileFlags {
    /// False only for a command that has made the file optional.
    pub fn has_file(&self) -> bool {
        self.file.is_some()
    }

    pub fn has_settings(&self) -> bool {
        self.settings.is_some()
    }

    pub async fn load(&self) -> anyhow::Result<(LoadedPlugin, Resources)> {
        let file = self.file.as_deref().context("no plugin is named")?;
        let given = self.settings.as_deref().map(read_settings).transpose()?;
        let access = self.source.access()?;
        let choice = self.source.choose_file_or_other(file, &access).await?;
        let settings = match (given, choice.entry()) {
            (None, Some(entry)) => {
                if entry.listing.needs_settings {
                    eprintln!("note: this is with sample settings; give your own with --settings");
                }
                entry.listing.parsed_settings()?.text_with(None)
            }
            (given, _) => given.unwrap_or_default(),
        };
        let code = choice.fetch(&access).await?;
        let sandbox = self.compilation.sandbox()?.unoptimized()?;
        let loaded = LoadedPlugin::new(&sandbox, &code.component, settings).await;
        let loaded = loaded.with_context(|| format!("cannot load {}", code.location))?;
        choice.entry().map_or(Ok(()), |entry| entry.check(&loaded.program.manifest))?;
        let resources = self.resources(&loaded.program.manifest).await?;
        Ok((loaded, resources))
    }

    async fn resources(&self, manifest: &Manifest) -> anyhow::Result<Resources> {
        if !self.cluster.is_given() {
            return Ok(Resources::guess(manifest));
        }
        Ok(Resources::find(&self.cluster.open(DEFAULT_HOST_NAMESPACE).await?, manifest).await?)
    }
}
