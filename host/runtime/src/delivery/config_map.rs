//! A plugin's files as ConfigMaps: a head that holds them, and chunks if the code does not fit there.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream};
use homeostat_cluster::{Address, Cluster};
use homeostat_core::model::contract::{HostError, reason};
use homeostat_core::model::object::Object;
use serde_json::{Value, json};

use super::chunks;
use super::chunks::{Entry, Index};
use super::error::RevisionError;
use super::signature::{self, Signature};
use crate::builtin;

pub const CHUNK_KEY: &str = "chunk";
const AT_ONCE: usize = 4;

/// How many bytes one ConfigMap is given.
#[derive(Clone, Copy)]
pub struct Capacity(usize);

impl Capacity {
    /// Just under the API server's limit of 1 MiB.
    pub const WHOLE: Self = Self(1_000_000);
    /// Client-side apply copies an object, in base64, into an annotation of at most 256 KiB.
    pub const CLIENT_SIDE_APPLY: Self = Self(190_000);
}

#[derive(Debug, thiserror::Error)]
#[error("the settings do not fit in a ConfigMap of {} kB; make `config` smaller", .0 / 1000)]
pub struct SettingsTooLarge(usize);

pub fn address(cluster: &Cluster, name: &str) -> Address {
    Address::new(&builtin::config_maps(), Some(cluster.namespace()), name)
}

/// Every key of a ConfigMap. kubectl chooses between `data` and `binaryData` by the content.
pub fn files(config_map: &Object) -> BTreeMap<String, Bytes> {
    let value = config_map.value();
    let entries = |field: &str| {
        let entries = value[field].as_object().into_iter().flatten();
        entries.map(|(key, content)| (key.clone(), content.as_str().unwrap_or_default()))
    };
    let text = entries("data").map(|(key, text)| (key, Bytes::copy_from_slice(text.as_bytes())));
    let binary = entries("binaryData")
        .map(|(key, text)| (key, BASE64_STANDARD.decode(text).unwrap_or_default().into()));
    text.chain(binary).collect()
}

pub fn signature_key(plugin: &str) -> String {
    format!("{plugin}.wasm{}", signature::ENDING)
}

/// The names of the chunks that `code` stands for, if it is an index.
pub fn chunks_of(code: &[u8]) -> Vec<String> {
    let index = Index::parse(code, usize::MAX).ok().flatten();
    index.into_iter().flat_map(|index| index.chunks).map(|entry| entry.config_map).collect()
}

/// The ConfigMaps that hold a plugin's files, ready to be written.
pub struct ConfigMapSet {
    /// The head's `data` and `binaryData`.
    content: Value,
    pub chunks: BTreeMap<String, Bytes>,
}

impl ConfigMapSet {
    pub fn new(
        plugin: &str,
        code: Option<&Bytes>,
        settings: &str,
        signature: Option<&Signature>,
        prefix: &str,
        capacity: Capacity,
    ) -> Result<Self, SettingsTooLarge> {
        let mut set = Self { content: json!({}), chunks: BTreeMap::new() };
        let (code_key, mut used) = (format!("{plugin}.wasm"), json!(settings).to_string().len());
        if !settings.is_empty() {
            set.content["data"][format!("{plugin}.yaml")] = settings.into();
        }
        if let Some(text) = signature.map(|it| json!(it.text())) {
            used += text.to_string().len();
            set.content["data"][signature_key(plugin)] = text;
        }
        match code {
            Some(code) if used + code.len() <= capacity.0 => {
                set.content["binaryData"][code_key] = BASE64_STANDARD.encode(code).into();
            }
            Some(code) => {
                let (index, chunks) = chunks::split(code, prefix, capacity.0);
                let text = json!(index.to_text());
                used += text.to_string().len();
                set.content["data"][code_key] = text;
                set.chunks = index.chunks.into_iter().map(|entry| entry.config_map).zip(chunks).collect();
            }
            None => {}
        }
        if used > capacity.0 {
            return Err(SettingsTooLarge(capacity.0));
        }
        Ok(set)
    }

    pub fn head(&self, metadata: Value) -> Value {
        let mut head = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata});
        json_patch::merge(&mut head, &self.content);
        head
    }

    /// Each chunk, with `metadata` and its own name.
    pub fn chunk_objects<'a>(&'a self, metadata: &'a Value) -> impl Iterator<Item = Value> + Send + 'a {
        self.chunks.iter().map(|(name, chunk)| chunk_object(name, chunk, metadata))
    }

    pub async fn write_chunks(&self, cluster: &Cluster, metadata: &Value) -> Result<(), HostError> {
        let writes: Vec<_> =
            self.chunks.iter().map(|(name, chunk)| write_chunk(cluster, name, chunk, metadata)).collect();
        stream::iter(writes).buffer_unordered(AT_ONCE).try_collect().await
    }
}

fn chunk_object(name: &str, chunk: &[u8], metadata: &Value) -> Value {
    let mut object = json!({
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": metadata,
        "immutable": true,
        "binaryData": {CHUNK_KEY: BASE64_STANDARD.encode(chunk)},
    });
    object["metadata"]["name"] = name.into();
    object
}

async fn read_chunk(cluster: &Cluster, name: &str) -> Result<Option<Bytes>, HostError> {
    let found = cluster.api().get(&address(cluster, name)).await?;
    Ok(found.map(|found| files(&found).remove(CHUNK_KEY).unwrap_or_default()))
}

async fn write_chunk(
    cluster: &Cluster,
    name: &str,
    chunk: &Bytes,
    metadata: &Value,
) -> Result<(), HostError> {
    match read_chunk(cluster, name).await? {
        Some(found) if found == chunk => return Ok(()),
        Some(_) => delete(cluster, name).await?,
        None => {}
    }
    let object = chunk_object(name, chunk, metadata);
    match cluster.api().create(&builtin::config_maps(), Some(cluster.namespace()), &object).await {
        Err(error) if !error.is(reason::CONFLICT) => Err(error),
        _ => Ok(()),
    }
}

pub async fn delete(cluster: &Cluster, name: &str) -> Result<(), HostError> {
    match cluster.api().delete(&address(cluster, name), &json!({})).await {
        Err(error) if !error.is(reason::NOT_FOUND) => Err(error),
        _ => Ok(()),
    }
}

/// Fetches an index's chunks and joins them.
pub async fn gather(cluster: &Cluster, index: &Index) -> Result<Bytes, RevisionError> {
    async fn fetch(cluster: &Cluster, entry: &Entry) -> Result<Bytes, RevisionError> {
        let problem = match read_chunk(cluster, &entry.config_map).await? {
            Some(chunk) if entry.is(&chunk) => return Ok(chunk),
            Some(_) => "belongs to another version or is damaged",
            None => "is missing",
        };
        let name = &entry.config_map;
        Err(RevisionError::Incomplete(format!(
            "the chunk in ConfigMap {name} {problem}; apply it, or push the plugin again"
        )))
    }
    let reads: Vec<_> = index.chunks.iter().map(|entry| fetch(cluster, entry)).collect();
    let chunks: Vec<Bytes> = stream::iter(reads).buffered(AT_ONCE).try_collect().await?;
    index.join(&chunks).map_err(|error| RevisionError::Invalid(error.to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_object_for_gitops_fits_in_the_annotation_of_client_side_apply() {
        let metadata = json!({"name": "n".repeat(100), "namespace": "n".repeat(63)});
        for (code, settings) in
            [(189_990, 0), (190_001, 0), (100_000, 40_000), (100_000, 90_000), (1_000_000, 9)]
        {
            let code: Bytes = (0..code).map(|at: u32| (at % 251) as u8).collect();
            let set = ConfigMapSet::new(
                "a",
                Some(&code),
                &"\n".repeat(settings),
                None,
                "a",
                Capacity::CLIENT_SIDE_APPLY,
            )
            .unwrap();
            for object in set.chunk_objects(&metadata).chain([set.head(metadata.clone())]) {
                assert!(object.to_string().len() < 255 * 1024);
            }
        }
        assert!(
            ConfigMapSet::new("a", None, &"#".repeat(200_000), None, "a", Capacity::CLIENT_SIDE_APPLY)
                .is_err()
        );
    }
}
