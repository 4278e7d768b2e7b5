//! How a version gets to serve, and how it stops. `machine` decides; the others gather the evidence.

pub mod machine;
pub mod probation;
mod shadow;
pub mod trial;

use std::sync::Arc;

use homeostat_core::program::{Program, Terms};
use homeostat_sandbox::{Error, Sandbox};

use crate::delivery::{Revision, Setback};
use machine::Label;

/// A version that has compiled and described itself. Its program is never a paused one.
#[derive(Clone)]
pub struct Loaded {
    pub revision: Arc<Revision>,
    pub program: Arc<Program>,
}

impl Loaded {
    pub async fn new(sandbox: &Sandbox, name: &str, revision: Arc<Revision>) -> Result<Self, Setback> {
        let code = sandbox.load(revision.component.clone(), &revision.settings.limits).await;
        let code = code.map_err(|error| match error {
            Error::Host(_) => Setback::Waiting(error.to_string()),
            _ => Setback::Invalid(format!("{name}.wasm: {error}")),
        })?;
        let mut program =
            Program::load(Some(name), code, Terms { paused: false, ..revision.settings.terms() })
                .await
                .map_err(Setback::Invalid)?;
        program.digest = Some(revision.code);
        Ok(Self { revision, program: Arc::new(program) })
    }

    /// After a restart the same component has come from its copy in the cluster, and then from its source.
    pub fn share_bytes_with(&mut self, other: &Revision) {
        if self.revision.code == other.code && self.revision.component.as_ptr() != other.component.as_ptr() {
            Arc::make_mut(&mut self.revision).component = other.component.clone();
        }
    }

    pub fn label(&self) -> Label {
        Label { digest: self.revision.digest, version: self.program.manifest.version.clone() }
    }
}
