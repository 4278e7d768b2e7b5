//! The host's own copies of the versions that it may need after their source has moved on.
//! They are ConfigMaps in the form of a source, under another label.

use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;
use homeostat_cluster::Cluster;
use homeostat_core::model::contract::HostError;
use homeostat_core::model::sha256::Sha256;
use serde_json::json;

use crate::builtin;
use crate::delivery::config_map::{Capacity, ConfigMapSet};
use crate::delivery::signature::{Signature, TrustedKeys};
use crate::delivery::{PluginFiles, Revision, RevisionError, compression, config_map, counted};

pub const LABEL: &str = "homeostat.dev/kept-for";

#[derive(Debug, thiserror::Error)]
pub enum CopyError {
    /// It cannot be compressed, or does not fit.
    #[error(transparent)]
    Pack(Box<dyn std::error::Error + Send + Sync>),
    #[error(transparent)]
    Write(#[from] HostError),
}

pub struct RevisionCopies {
    cluster: Cluster,
    plugin: String,
    /// Each whole copy, by the name of its head.
    heads: BTreeMap<String, KeptCopy>,
    /// Every ConfigMap that may exist.
    names: BTreeSet<String>,
    /// Heads whose signature is newer here than in the cluster.
    outdated: BTreeSet<String>,
}

/// It stays in memory, since no source may have the version any more when someone deletes its ConfigMaps.
#[derive(Clone)]
struct KeptCopy {
    /// Compressed.
    code: Bytes,
    settings: String,
    signature: Option<Signature>,
    chunks: Vec<String>,
}

/// The host may not update a ConfigMap. In one of its own, a signature is replaced with no risk to the code.
fn signature_name(head: &str) -> String {
    format!("{head}.signature")
}

impl RevisionCopies {
    pub async fn open(cluster: &Cluster, plugin: &str) -> Result<Self, HostError> {
        let selector = format!("{LABEL}={plugin}");
        let found =
            cluster.api().list(&builtin::config_maps(), Some(cluster.namespace()), Some(&selector)).await?;
        let found: BTreeMap<String, _> =
            found.into_iter().map(|object| (object.name().into(), config_map::files(&object))).collect();
        let whole = |(name, files): (&String, &BTreeMap<String, Bytes>)| {
            let code = files.get(&format!("{plugin}.wasm"))?;
            let chunks = config_map::chunks_of(code);
            let parts = chunks.iter().map(|chunk| found.get(chunk)?.get(config_map::CHUNK_KEY).cloned());
            let parts: Vec<Bytes> = parts.collect::<Option<_>>()?;
            let code = if parts.is_empty() { code.clone() } else { parts.concat().into() };
            let code = counted(code, &cluster.options().memory);
            let settings = files.get(&format!("{plugin}.yaml")).cloned().unwrap_or_default();
            let settings = String::from_utf8(settings.into()).ok()?;
            let signature =
                found.get(&signature_name(name)).and_then(|it| it.get(&config_map::signature_key(plugin)));
            let signature = signature.and_then(|file| Signature::parse(file).ok());
            Some((name.clone(), KeptCopy { code, settings, signature, chunks }))
        };
        let heads = found.iter().filter_map(whole).collect();
        Ok(Self {
            cluster: cluster.clone(),
            plugin: plugin.into(),
            heads,
            names: found.into_keys().collect(),
            outdated: BTreeSet::new(),
        })
    }

    fn head(&self, digest: Sha256) -> String {
        format!("{}.kept.{}", self.plugin, &digest.hex()[..32])
    }

    pub fn has(&self, digest: Sha256) -> bool {
        self.heads.contains_key(&self.head(digest))
    }

    /// For a host, which is going to run it.
    pub async fn read_trusted(
        &mut self,
        digest: Sha256,
        keys: &TrustedKeys,
    ) -> Result<Revision, RevisionError> {
        let revision = self.read(digest).await?;
        revision.check_signature(keys).await.map_err(|error| RevisionError::UntrustedCopy {
            why: format!("its copy in ConfigMap {} is refused: {error}", self.head(digest)),
            has_settings: revision.settings.shape_passes(),
        })?;
        Ok(revision)
    }

    /// It does not check the signature. After an error, the copy is lost.
    pub async fn read(&mut self, digest: Sha256) -> Result<Revision, RevisionError> {
        let name = self.head(digest);
        if let Some(KeptCopy { code, settings, signature, .. }) = self.heads.get(&name).cloned()
            && let kept = (PluginFiles { code: Some(code), settings: Some(settings.into()), signature: None })
            && let Ok(revision) = kept.fetch(&self.plugin, &self.cluster, &TrustedKeys::default()).await
            && revision.digest == digest
        {
            return Ok(Revision { signature, ..revision });
        }
        self.heads.remove(&name);
        Err(RevisionError::Invalid(format!("its copy in ConfigMap {name} is missing or damaged")))
    }

    pub async fn add(&mut self, revision: &Revision) -> Result<(), CopyError> {
        let component = revision.component.clone();
        let code = tokio::task::spawn_blocking(move || compression::compress(&component)).await;
        let code = code
            .map_err(|error| CopyError::Pack(error.into()))?
            .map_err(|error| CopyError::Pack(error.into()))?;
        // The compressor's buffer has room for the whole component.
        let code = counted(Bytes::copy_from_slice(&code), &self.cluster.options().memory);
        let (settings, signature) = (revision.settings.text_with(None), revision.signature.clone());
        self.write(self.head(revision.digest), code, settings, signature).await
    }

    /// A version may be signed after it was stored, or signed again with a new key. Its copy takes that signature.
    pub fn update_signature(&mut self, Revision { digest, signature, .. }: &Revision) {
        let name = self.head(*digest);
        if let Some(copy) =
            self.heads.get_mut(&name).filter(|it| signature.is_some() && it.signature != *signature)
        {
            copy.signature.clone_from(signature);
            self.outdated.insert(name);
        }
    }

    pub async fn write_signatures(&mut self) -> Result<(), HostError> {
        while let Some(head) = self.outdated.first().cloned() {
            if let Some(signature) = self.heads.get(&head).and_then(|copy| copy.signature.clone()) {
                self.write_signature(&head, &signature).await?;
            }
            self.outdated.remove(&head);
        }
        Ok(())
    }

    async fn write_signature(&mut self, head: &str, signature: &Signature) -> Result<(), HostError> {
        let name = signature_name(head);
        let object = json!({
            "apiVersion": "v1",
            "kind": "ConfigMap",
            "metadata": {"name": name, "labels": {LABEL: self.plugin}},
            "data": {config_map::signature_key(&self.plugin): signature.text()},
        });
        if !self.names.insert(name.clone()) {
            config_map::delete(&self.cluster, &name).await?;
        }
        self.cluster
            .api()
            .create(&builtin::config_maps(), Some(self.cluster.namespace()), &object)
            .await
            .map(drop)
    }

    /// Writes again the copies that have lost a ConfigMap. `seen` are those that a watch shows, which may lag.
    pub async fn repair(&mut self, seen: &BTreeSet<String>) -> Result<(), CopyError> {
        for (head, KeptCopy { code, settings, signature, chunks }) in self.heads.clone() {
            let signed = signature.as_ref().map(|_| signature_name(&head));
            for name in chunks.iter().chain([&head]).chain(&signed).filter(|name| !seen.contains(*name)) {
                let found = self.cluster.api().get(&config_map::address(&self.cluster, name)).await?;
                if found.is_none_or(|found| found.label(LABEL) != Some(&self.plugin)) {
                    // Without its label, a restart would not find it.
                    config_map::delete(&self.cluster, name).await?;
                    self.write(head.clone(), code, settings, signature).await?;
                    tracing::info!(plugin = %self.plugin, "made its copy in ConfigMap {head} again");
                    break;
                }
            }
        }
        Ok(())
    }

    async fn write(
        &mut self,
        name: String,
        code: Bytes,
        settings: String,
        signature: Option<Signature>,
    ) -> Result<(), CopyError> {
        let prefix = format!("{}.kept.chunk", self.plugin);
        let packed = ConfigMapSet::new(&self.plugin, Some(&code), &settings, None, &prefix, Capacity::WHOLE)
            .map_err(|error| CopyError::Pack(error.into()))?;
        self.names.extend(packed.chunks.keys().cloned());
        let mut metadata = json!({"labels": {LABEL: self.plugin}});
        packed.write_chunks(&self.cluster, &metadata).await?;
        if let Some(signature) = &signature {
            self.write_signature(&name, signature).await?;
        }
        if !self.names.insert(name.clone()) {
            config_map::delete(&self.cluster, &name).await?;
        }
        metadata["name"] = name.as_str().into();
        let namespace = Some(self.cluster.namespace());
        self.cluster.api().create(&builtin::config_maps(), namespace, &packed.head(metadata)).await?;
        self.heads.insert(
            name,
            KeptCopy { code, settings, signature, chunks: packed.chunks.into_keys().collect() },
        );
        Ok(())
    }

    /// Deletes all that these versions do not need.
    pub async fn retain(&mut self, digests: &[Sha256]) -> Result<(), HostError> {
        let wanted: Vec<String> = digests.iter().map(|digest| self.head(*digest)).collect();
        self.heads.retain(|name, _| wanted.contains(name));
        let mut needed: BTreeSet<String> =
            self.heads.values().flat_map(|copy| &copy.chunks).chain(&wanted).cloned().collect();
        needed.extend(wanted.iter().map(|head| signature_name(head)));
        for name in &self.names - &needed {
            config_map::delete(&self.cluster, &name).await?;
            self.names.remove(&name);
        }
        Ok(())
    }
}
