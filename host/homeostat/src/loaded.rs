//! Loads a plugin on this machine, to see that it would load in a host.

use anyhow::Context;
use bytes::Bytes;
use homeostat_core::plugin::program::Program;
use homeostat_core::plugin::settings::Settings;
use homeostat_runtime::delivery::Revision;
use homeostat_sandbox::Sandbox;

/// A plugin that loads with these settings.
pub struct LoadedPlugin {
    pub program: Program,
    pub revision: Revision,
    pub settings: String,
}

impl LoadedPlugin {
    pub async fn new(sandbox: &Sandbox, code: &Bytes, settings: String) -> anyhow::Result<Self> {
        let parsed = Settings::parse(settings.as_bytes()).context("its settings are invalid")?;
        let revision = Revision::new(code.clone(), parsed)?;
        let plugin = sandbox.load(revision.component.clone(), &revision.settings.limits).await?;
        let program = Program::load(None, plugin, revision.settings.terms()).await?;
        Ok(Self { program, revision, settings })
    }
}
