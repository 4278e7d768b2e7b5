//! Fetches a layer of any artifact, for a command on the user's machine.

use anyhow::{Context, ensure};
use bytes::Bytes;
use homeostat_core::budget::MIB;
use homeostat_core::model::json::{items, text};
use serde_json::Value;

use super::credentials;
use super::reference::Reference;
use super::repository::{MAX_MANIFEST, RegistryError, Repository, Scope};

/// The first layer that has one of `media_types`. It logs in as `docker login` or `podman login` has.
pub async fn pull_layer(
    from: &Reference,
    media_types: &[&str],
    plain_http: bool,
    limit: usize,
) -> anyhow::Result<Bytes> {
    let failed = |error: RegistryError| error.with_login_hint(&from.registry);
    let auth = credentials::of_user(from).await?;
    let repository = Repository::log_in(from, auth, Scope::Pull, plain_http).await.map_err(failed)?;
    let manifest = match &from.digest {
        Some(digest) => repository.get("manifests", digest.parse()?, MAX_MANIFEST).await,
        None => repository.tagged(from.tag.as_deref().unwrap_or("latest")).await,
    };
    let manifest: Value = serde_json::from_slice(&manifest.map_err(failed)?).unwrap_or_default();
    let mut layers = items(&manifest["layers"]).iter();
    let layer = (layers.find(|layer| media_types.contains(&text(&layer["mediaType"]))))
        .with_context(|| format!("it has no layer of the type {}", media_types.join(" or ")))?;
    let size = layer["size"].as_u64().context("its layer has no size")?;
    ensure!(size <= limit as u64, "it is larger than the limit of {} MiB", limit / MIB);
    // By its digest alone: a descriptor's `urls` could lead anywhere.
    repository.get("blobs", text(&layer["digest"]).parse()?, size as usize).await.map_err(failed)
}
