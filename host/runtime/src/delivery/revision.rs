//! From a source's files to a whole version.

use std::fmt::Display;

use bytes::Bytes;
use homeostat_cluster::Cluster;
use homeostat_core::model::sha256::Sha256;
use homeostat_core::plugin::settings::Settings;

use super::compression::ExpandError;
use super::counted::counted;
use super::error::RevisionError;
use super::signature::{ENDING, Signature, SignatureError, TrustedKeys};
use super::size::component_limit;
use super::{chunks, compression, config_map, oci};

/// `NAME.wasm`, `NAME.yaml` and `NAME.wasm.sigstore.json`, as a source has them.
#[derive(Clone, Debug)]
pub struct PluginFiles {
    /// A component, which may be compressed, or the index of its chunks.
    pub code: Option<Bytes>,
    pub settings: Option<Bytes>,
    pub signature: Option<Bytes>,
}

/// Most comparisons are with a clone, so pointers are compared before megabytes of code are.
impl PartialEq for PluginFiles {
    fn eq(&self, other: &Self) -> bool {
        let place = |files: &Self| files.code.as_deref().map(std::ptr::from_ref);
        (&self.settings, &self.signature) == (&other.settings, &other.signature)
            && (place(self) == place(other) || self.code == other.code)
    }
}

/// One version of a plugin, whole and not yet compiled.
#[derive(Clone)]
pub struct Revision {
    pub digest: Sha256,
    pub component: Bytes,
    /// The digest of the component alone.
    pub code: Sha256,
    pub settings: Settings,
    /// It is no part of the digest, so signing a version makes no new one.
    pub signature: Option<Signature>,
    /// Namespaces that were taken out of its grant, since this host does not reach them.
    pub out_of_reach: Vec<String>,
}

impl PluginFiles {
    pub fn has_settings(&self) -> bool {
        self.settings.as_ref().is_some_and(|file| !file.is_empty())
    }

    pub fn parse_settings(&self, name: &str) -> Result<Settings, RevisionError> {
        Settings::parse(self.settings.as_deref().unwrap_or_default())
            .map_err(|error| RevisionError::Invalid(format!("{name}.yaml: {error}")))
    }

    /// Gets the code from the file itself, from its chunks or from a registry. If there are keys, one must have signed it.
    pub async fn fetch(
        &self,
        name: &str,
        cluster: &Cluster,
        keys: &TrustedKeys,
    ) -> Result<Revision, RevisionError> {
        let settings = self.parse_settings(name)?;
        let invalid = |error: &dyn Display| RevisionError::Invalid(format!("{name}.wasm: {error}"));
        let limit = component_limit(&settings);
        let mut signature = match self.signature.as_deref().map(Signature::parse).transpose() {
            Err(_) if keys.is_empty() => None,
            parsed => parsed.map_err(|error| invalid(&error))?,
        };
        let packed = match (&self.code, &settings.oci) {
            (Some(code), None) => match chunks::Index::parse(code, limit).map_err(|error| invalid(&error))? {
                Some(index) => config_map::gather(cluster, &index).await?,
                None => code.clone(),
            },
            (None, Some(artifact)) => {
                // A signature beside the settings counts in place of the registry's.
                let keys = if signature.is_some() { &TrustedKeys::default() } else { keys };
                let (layer, found) = oci::pull(cluster, artifact, limit, keys).await?;
                signature = signature.or(found);
                layer
            }
            (Some(_), Some(_)) => {
                return Err(invalid(&format!("{name}.yaml names an artifact too; remove one")));
            }
            (None, None) => return Err(invalid(&"it is missing")),
        };
        let unpack = move || Revision::new(packed, settings);
        let unpacked = tokio::task::spawn_blocking(unpack).await;
        let mut revision = unpacked.map_err(|error| invalid(&error))?.map_err(|error| invalid(&error))?;
        revision.signature = signature;
        revision.check_signature(keys).await.map_err(|error| match error {
            SignatureError::Unsigned => invalid(&format!(
                "{error}, and this host runs only signed plugins. Deliver {name}.wasm{ENDING} with it, from \
                 `cosign sign-blob --bundle`"
            )),
            _ => invalid(&error),
        })?;
        // A source counts the bytes that it holds.
        if self.code.as_ref().is_none_or(|code| code.as_ptr() != revision.component.as_ptr()) {
            revision.component = counted(revision.component, &cluster.options().memory);
        }
        if let Some(only) = &cluster.options().only_namespaces {
            revision.out_of_reach = revision.settings.grant.confine_to(only);
        }
        Ok(revision)
    }
}

impl Revision {
    /// `packed` is a component, which may be compressed.
    pub fn new(packed: Bytes, settings: Settings) -> Result<Self, ExpandError> {
        let component = compression::expand(packed, component_limit(&settings))?;
        let code = Sha256::of(&component);
        let digest = settings.digest_with(code);
        Ok(Self { digest, code, component, settings, signature: None, out_of_reach: Vec::new() })
    }

    /// With no keys, all code passes.
    pub async fn check_signature(&self, keys: &TrustedKeys) -> Result<(), SignatureError> {
        if keys.is_empty() {
            return Ok(());
        }
        let signature = self.signature.clone().ok_or(SignatureError::Unsigned)?;
        let (component, keys) = (self.component.clone(), keys.clone());
        let checked = tokio::task::spawn_blocking(move || signature.check(&component, &keys)).await;
        checked.unwrap_or(Err(SignatureError::Unreadable))
    }
}
