//! Where a plugin's code is, and fetching it from there.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use homeostat_runtime::delivery::compression;
use homeostat_runtime::delivery::oci::{self, Reference, Scope};
use homeostat_runtime::delivery::signature::{Signature, SignatureError, TrustedKeys};
use homeostat_runtime::sources::directory::MAX_FILE;

use crate::build::Project;
use crate::files::read::{read, read_signature, signature_file};

const WASM: &str = "application/wasm";

#[derive(Clone, Debug)]
pub enum Location {
    Project(PathBuf),
    File(PathBuf),
    Registry(Reference),
}

/// How to reach a registry, and whose signatures count. With no keys, none is needed.
#[derive(Default)]
pub struct Access {
    pub plain_http: bool,
    pub keys: TrustedKeys,
}

pub struct Code {
    /// It is not compressed.
    pub component: Bytes,
    /// In a registry, by digest.
    pub location: Location,
}

impl Location {
    /// Where there are keys, one of them must have signed a file or an artifact.
    pub async fn fetch(&self, access: &Access) -> Result<Code> {
        let expand = |packed| compression::expand(packed, MAX_FILE as usize);
        let (component, location) = match self {
            Self::Project(dir) => {
                eprintln!("Building {}", dir.display());
                (Project::open(dir)?.build().await?.component.into(), self.clone())
            }
            Self::File(file) => {
                let component = expand(read(file, MAX_FILE)?)?;
                access.check_file(file, &component)?;
                (component, self.clone())
            }
            Self::Registry(reference) => {
                let pinned = oci::pin(reference, Scope::Pull, access.plain_http).await?;
                let pinned = pinned.context("the registry has no such tag")?;
                (expand(access.pull(&pinned, WASM, MAX_FILE as usize).await?)?, Self::Registry(pinned))
            }
        };
        Ok(Code { component, location })
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Project(path) | Self::File(path) => path.display().fmt(f),
            Self::Registry(reference) => reference.fmt(f),
        }
    }
}

impl Access {
    pub fn check_file(&self, file: &Path, content: &[u8]) -> Result<()> {
        if self.keys.is_empty() {
            return Ok(());
        }
        let beside = signature_file(file);
        ensure!(beside.exists(), "{}: there is no {}", SignatureError::Unsigned, beside.display());
        self.checked_signature(&beside, content).map(drop)
    }

    fn checked_signature(&self, file: &Path, content: &[u8]) -> Result<Signature> {
        let signature = read_signature(file)?;
        signature.check(content, &self.keys).with_context(|| file.display().to_string())?;
        Ok(signature)
    }

    /// A layer of the manifest that `pinned` names by digest.
    pub async fn pull(&self, pinned: &Reference, media_type: &str, limit: usize) -> Result<Bytes> {
        if !self.keys.is_empty() {
            oci::pull_signature(pinned, self.plain_http, &self.keys).await?;
        }
        oci::pull_layer(pinned, &[media_type], self.plain_http, limit).await
    }
}

impl Code {
    /// What a host needs beside a copy of the component, if it has been signed.
    pub async fn signature(&self, access: &Access) -> Result<Option<Signature>> {
        match &self.location {
            Location::File(file) if signature_file(file).exists() => {
                access.checked_signature(&signature_file(file), &self.component).map(Some)
            }
            Location::Registry(pinned) => oci::pull_signature(pinned, access.plain_http, &access.keys).await,
            _ => Ok(None),
        }
    }
}
