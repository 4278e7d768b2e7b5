//! Reads what the user names, within a limit on its size.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Context;
use bytes::Bytes;
use homeostat_core::plugin::settings;
use homeostat_core::plugin::settings::Settings;
use homeostat_runtime::delivery::signature::{self, Signature};

pub fn read(path: &Path, limit: u64) -> anyhow::Result<Bytes> {
    let mut content = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut content));
    read.with_context(|| format!("cannot read {}", path.display()))?;
    Ok(content.into())
}

/// A file, or standard input for `-`.
pub fn read_input(path: &Path, limit: u64) -> anyhow::Result<Bytes> {
    let content = if path == Path::new("-") {
        let mut content = Vec::new();
        std::io::stdin().take(limit + 1).read_to_end(&mut content)?;
        content.into()
    } else {
        read(path, limit)?
    };
    anyhow::ensure!(content.len() as u64 <= limit, "it is larger than the limit of {} MiB", limit >> 20);
    Ok(content)
}

pub fn read_settings(path: &Path) -> anyhow::Result<String> {
    let content = read(path, settings::MAX_BYTES as u64)?;
    let text = Settings::parse(&content).and_then(|_| settings::decode(&content));
    text.with_context(|| path.display().to_string())
}

/// Where the signature of a file is kept.
pub fn signature_file(signed: &Path) -> PathBuf {
    signed.with_added_extension(signature::ENDING.trim_start_matches('.'))
}

pub fn read_signature(path: &Path) -> anyhow::Result<Signature> {
    Signature::parse(&read(path, signature::MAX_BYTES as u64)?).with_context(|| path.display().to_string())
}
