//! A plugin in a file on this machine, and what can be told about its kinds with or without a cluster.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error};
use bytes::Bytes;
use homeostat_cluster::{Cluster, Options};
use homeostat_core::kind::{Kind, Resource};
use homeostat_core::manifest::Manifest;
use homeostat_core::program::Program;
use homeostat_core::settings::{self, Settings};
use homeostat_sandbox::Sandbox;

use crate::builtin;
use crate::compile::Compilation;
use crate::delivery::Revision;
use crate::sources::directory::MAX_FILE;

/// A plugin that loads with these settings.
pub struct Checked {
    pub program: Program,
    pub revision: Revision,
    pub settings: String,
}

pub fn read(path: &Path, limit: u64) -> anyhow::Result<Bytes> {
    let mut content = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut content));
    read.with_context(|| format!("cannot read {}", path.display()))?;
    Ok(content.into())
}

pub fn read_settings(path: &Path) -> anyhow::Result<String> {
    let content = read(path, settings::MAX_BYTES as u64)?;
    let text = Settings::parse(&content).and_then(|_| settings::decode(&content));
    text.map_err(Error::msg).with_context(|| path.display().to_string())
}

pub async fn check(sandbox: &Sandbox, code: &Bytes, settings: String) -> anyhow::Result<Checked> {
    let parsed = Settings::parse(settings.as_bytes()).map_err(Error::msg);
    let parsed =
        parsed.context("its settings in the cluster are invalid, so give new ones with --settings")?;
    let revision = Revision::new(code.clone(), parsed).map_err(Error::msg)?;
    let plugin = sandbox.load(revision.component.clone(), &revision.settings.limits).await?;
    let program = Program::load(None, plugin, revision.settings.terms()).await.map_err(Error::msg)?;
    Ok(Checked { program, revision, settings })
}

/// The arguments of a command that looks at a plugin without delivering it.
#[derive(clap::Args)]
pub struct Local {
    /// The component, which may be compressed with gzip or zstd
    #[arg(value_name = "FILE.wasm")]
    file: PathBuf,
    /// Its settings, on which its manifest may depend
    #[arg(long, value_name = "FILE.yaml")]
    settings: Option<PathBuf>,
    /// Ask this cluster about kinds that are neither built in nor the plugin's own [default: ask none]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    #[command(flatten)]
    compilation: Compilation,
}

/// The resource of each kind in a manifest.
pub struct Resources(BTreeMap<Kind, Resource>);

impl Resources {
    pub fn of(&self, kind: &Kind) -> Resource {
        self.0.get(kind).cloned().unwrap_or_else(|| builtin::by_convention(kind))
    }
}

impl Local {
    pub fn has_settings(&self) -> bool {
        self.settings.is_some()
    }

    pub async fn load(&self) -> anyhow::Result<(Checked, Resources)> {
        let code = read(&self.file, MAX_FILE)?;
        let settings = self.settings.as_deref().map(read_settings).transpose()?.unwrap_or_default();
        let checked = check(&self.compilation.sandbox()?.hasty()?, &code, settings).await;
        let checked = checked.with_context(|| format!("cannot load {}", self.file.display()))?;
        let resources = self.resources(&checked.program.manifest).await?;
        Ok((checked, resources))
    }

    async fn resources(&self, manifest: &Manifest) -> anyhow::Result<Resources> {
        let cluster = match self.kubeconfig.clone() {
            Some(file) => Some(
                Cluster::connect(Options { kubeconfig: Some(file), ..Options::default() })
                    .await
                    .map_err(Error::msg)?,
            ),
            None => None,
        };
        let mut resources = BTreeMap::new();
        for kind in manifest.kinds() {
            let resource = match (manifest.crd_of(&kind), &cluster) {
                _ if resources.contains_key(&kind) => continue,
                (Some(crd), _) => crd.resource(&kind),
                (None, Some(cluster)) => cluster.resource(&kind).await?,
                (None, None) => {
                    let guess = builtin::by_convention(&kind);
                    if kind.group().contains('.') && !kind.group().ends_with(".k8s.io") {
                        eprintln!(
                            "note: {kind} is taken to be namespaced and called {}; --kubeconfig would tell",
                            guess.plural
                        );
                    }
                    guess
                }
            };
            resources.insert(kind, resource);
        }
        Ok(Resources(resources))
    }
}
