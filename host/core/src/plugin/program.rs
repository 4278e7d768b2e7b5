//! A plugin's code together with its settings and the manifest that the two give.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::contract::Failure;
use crate::model::invalid::Invalid;
use crate::model::kind::Kind;
use crate::model::sha256::Sha256;
use crate::plugin::code::Plugin;
use crate::plugin::grant::Grant;
use crate::plugin::limits::Limits;
use crate::plugin::manifest::Manifest;

/// The part of the administrator's settings that passes depend on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Terms {
    pub config: Value,
    pub grant: Grant,
    pub limits: Limits,
    pub paused: bool,
}

pub struct Program {
    pub manifest: Manifest,
    pub terms: Terms,
    /// Of the component, where whoever loaded it has said.
    pub digest: Option<Sha256>,
    pub(crate) code: Arc<dyn Plugin>,
    pub(crate) config: String,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum LoadError {
    #[error("its grant is invalid: {0}")]
    Grant(Invalid),
    #[error(transparent)]
    Limits(Invalid),
    #[error("describe failed: {}", .0.message)]
    Describe(Failure),
    #[error("the manifest is invalid: {0}")]
    Manifest(Invalid),
    #[error("it is delivered as {delivered}, but its manifest says {own}; call the file {own}.wasm")]
    WrongName { delivered: String, own: String },
    #[error(
        "its manifest {need}, but it does not export homeostat:plugin/{interface}@1.0.0 as the contract has it; \
         build it for the world plugin-with-actions, which has every export"
    )]
    MissingExport { interface: &'static str, need: String },
}

impl Program {
    /// Asks the code for its manifest, which must bear `name` where one is given.
    pub async fn load(name: Option<&str>, code: Arc<dyn Plugin>, terms: Terms) -> Result<Self, LoadError> {
        terms.grant.validate().map_err(LoadError::Grant)?;
        terms.limits.validate().map_err(LoadError::Limits)?;
        let config = if terms.config.is_null() { "{}".into() } else { terms.config.to_string() };
        let text = code.describe(&config, &terms.limits).await.map_err(LoadError::Describe)?;
        let manifest = Manifest::parse(&text).map_err(LoadError::Manifest)?;
        if let Some(name) = name.filter(|name| *name != manifest.name) {
            return Err(LoadError::WrongName { delivered: name.into(), own: manifest.name });
        }
        let (exports, missing) =
            (code.exports(), |interface, need| LoadError::MissingExport { interface, need });
        if let Some(webhook) = manifest.webhooks.first().filter(|_| !exports.admission) {
            return Err(missing("admission", format!("declares the webhook {}", webhook.name)));
        } else if let Some(crd) = manifest.converted_crds().next().filter(|_| !exports.conversion) {
            return Err(missing("conversion", format!("has the CRD {} converted", crd.name())));
        } else if let Some(action) = manifest.actions.first().filter(|_| !exports.actions) {
            return Err(missing("actions", format!("lists the action {action}")));
        }
        Ok(Self { manifest, terms, digest: None, code, config })
    }

    /// The same program, with no passes.
    pub fn paused(&self) -> Self {
        let terms = Terms { paused: true, ..self.terms.clone() };
        Self {
            manifest: self.manifest.clone(),
            terms,
            digest: self.digest,
            code: self.code.clone(),
            config: self.config.clone(),
        }
    }
}

/// A kind that a controller has, or may still have, children of.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Owned {
    pub controller: String,
    #[serde(flatten)]
    pub kind: Kind,
}
