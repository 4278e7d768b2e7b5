//! Where a published catalogue keeps its index and its components.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Context, Result};
use bytes::Bytes;
use homeostat_core::model::sha256::Sha256;
use homeostat_runtime::delivery::oci::{self, Artifact, Reference, Scope};
use homeostat_runtime::delivery::signature::Signature;

use super::index::{self, Index, Release};
use super::location::{Access, Location};
use crate::files::atomic_file;
use crate::files::read::{read, signature_file};

const INDEX_FILE: &str = "catalog.json";
const INDEX_TYPE: &str = "application/vnd.homeostat.catalog.v1+json";
const CONFIG_TYPE: &str = "application/vnd.homeostat.catalog.config.v1+json";

pub enum Store {
    Folder(PathBuf),
    /// The index's reference. The plugins are in the same repository, since some registries nest none.
    Registry(Reference),
}

/// A file's name or a tag. With the digest in it, publishing never replaces other code.
fn stem(name: &str, digest: Sha256) -> String {
    format!("{name}-{}", digest.short())
}

impl Store {
    /// None if there is no index yet.
    pub async fn read(&self, scope: Scope, access: &Access) -> Result<Option<Index>> {
        let bytes = match self {
            Self::Folder(folder) => {
                let file = folder.join(INDEX_FILE);
                if !file.try_exists()? {
                    return Ok(None);
                }
                let bytes = read(&file, index::MAX_BYTES as u64)?;
                access.check_file(&file, &bytes)?;
                bytes
            }
            Self::Registry(reference) => match oci::pin(reference, scope, access.plain_http).await? {
                Some(pinned) => access.pull(&pinned, INDEX_TYPE, index::MAX_BYTES).await?,
                None => return Ok(None),
            },
        };
        Index::parse(&bytes).map(Some)
    }

    /// The index holds no path or address, so it can lead nowhere else, and the catalogue can be moved.
    pub fn location(&self, name: &str, release: &Release) -> Result<Location> {
        Ok(match self {
            Self::Folder(folder) => Location::File(folder.join(stem(name, release.digest) + ".wasm")),
            Self::Registry(index) => {
                let artifact =
                    release.artifact.with_context(|| format!("plugin {name} has no `artifact`"))?;
                Location::Registry(Reference { tag: None, digest: Some(artifact.into()), ..index.clone() })
            }
        })
    }

    /// In a registry this gives the release its `artifact`, which is signed there and not by a file.
    pub async fn write_code(
        &self,
        name: &str,
        release: &mut Release,
        component: Bytes,
        signature: Option<&Signature>,
        access: &Access,
    ) -> Result<()> {
        match self {
            Self::Folder(folder) => {
                let file = folder.join(stem(name, release.digest) + ".wasm");
                atomic_file::write(&file, &component)?;
                signature
                    .map_or(Ok(()), |it| atomic_file::write(&signature_file(&file), it.text().as_bytes()))
            }
            Self::Registry(index) => {
                let artifact = Artifact::new(component, name, &release.version)?;
                let digest = *release.artifact.insert(Sha256::of(&artifact.manifest));
                // A registry may delete a manifest that has no tag.
                let to = Reference { tag: Some(stem(name, digest)), ..index.clone() };
                oci::push(&artifact, &to, access.plain_http).await
            }
        }
    }

    /// Returns what to sign: the file, or the reference with its digest.
    pub async fn write_index(&self, index: &Index, access: &Access) -> Result<String> {
        let bytes = index.to_bytes()?;
        match self {
            Self::Folder(folder) => {
                let file = folder.join(INDEX_FILE);
                atomic_file::write(&file, &bytes).map(|()| file.display().to_string())
            }
            Self::Registry(to) => {
                let artifact = Artifact::of_file(bytes.into(), INDEX_TYPE, CONFIG_TYPE);
                oci::push(&artifact, to, access.plain_http).await.map(|()| artifact.pinned(to))
            }
        }
    }
}

impl fmt::Display for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Folder(folder) => folder.display().fmt(f),
            Self::Registry(reference) => reference.fmt(f),
        }
    }
}
