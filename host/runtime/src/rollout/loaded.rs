//! Compiles a version, and asks it for its manifest.

use std::sync::Arc;

use homeostat_cluster::Cluster;
use homeostat_core::model::contract::reason;
use homeostat_core::model::sha256::Sha256;
use homeostat_core::plugin::program::{LoadError, Program, Terms};
use homeostat_core::rollout::Label;
use homeostat_sandbox::Sandbox;

use crate::delivery::signature::TrustedKeys;
use crate::delivery::{Revision, RevisionError};
use crate::plugin_object::copies::RevisionCopies;

/// A version that has compiled and described itself. Its program is never a paused one.
#[derive(Clone)]
pub struct Loaded {
    pub revision: Arc<Revision>,
    pub program: Arc<Program>,
}

fn unloadable(error: LoadError) -> RevisionError {
    match &error {
        LoadError::Describe(failure) if failure.is_transient() => RevisionError::Waiting(error.to_string()),
        // A failure tells its limits apart only by the setting that it names.
        LoadError::Describe(failure)
            if failure.reason == reason::LIMIT_EXCEEDED && failure.message.contains("limits.timeMs") =>
        {
            RevisionError::TimedOut(error.to_string())
        }
        _ => RevisionError::Invalid(error.to_string()),
    }
}

impl Loaded {
    pub async fn new(sandbox: &Sandbox, name: &str, revision: Arc<Revision>) -> Result<Self, RevisionError> {
        let code = sandbox.load(revision.component.clone(), &revision.settings.limits).await;
        let code = code.map_err(|error| match error {
            homeostat_sandbox::Error::SlowToCompile { .. }
            | homeostat_sandbox::Error::NoMemoryToCompile(_) => {
                RevisionError::TimedOut(format!("{name}.wasm: {error}"))
            }
            _ if error.is_transient() => RevisionError::Waiting(error.to_string()),
            _ => RevisionError::Invalid(format!("{name}.wasm: {error}")),
        })?;
        let mut program =
            Program::load(Some(name), code, Terms { paused: false, ..revision.settings.terms() })
                .await
                .map_err(unloadable)?;
        program.digest = Some(revision.code);
        Ok(Self { revision, program: Arc::new(program) })
    }

    /// From the host's copy of it, for whoever does not keep the copies.
    pub async fn from_copy(
        cluster: &Cluster,
        sandbox: &Sandbox,
        name: &str,
        digest: Sha256,
        keys: &TrustedKeys,
    ) -> Result<Self, RevisionError> {
        let revision = RevisionCopies::open(cluster, name).await?.read_trusted(digest, keys).await?;
        Self::new(sandbox, name, revision.into()).await
    }

    pub fn label(&self) -> Label {
        Label { digest: self.revision.digest, version: self.program.manifest.version.clone() }
    }
}
