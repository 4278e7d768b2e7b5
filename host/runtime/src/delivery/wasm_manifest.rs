//! Reads which component a Wasm artifact's manifest names.

use homeostat_core::model::sha256::Sha256;
use serde_json::Value;

use super::size::TooLarge;

pub const LAYER_TYPE: &str = "application/wasm";

#[derive(Debug, thiserror::Error)]
pub enum ManifestError {
    #[error("it is an index; give the digest of the Wasm manifest that it lists")]
    Index,
    #[error("it is not a Wasm artifact, which has one layer of type {LAYER_TYPE}")]
    NotWasm,
    #[error("its layer needs a size and a SHA-256 digest")]
    Descriptor,
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
}

/// The digest and the size of the component.
pub fn layer(manifest: &[u8], limit: usize) -> Result<(Sha256, usize), ManifestError> {
    let manifest: Value = serde_json::from_slice(manifest).unwrap_or_default();
    if manifest["manifests"].is_array() {
        return Err(ManifestError::Index);
    }
    let layers = manifest["layers"].as_array().into_iter().flatten();
    let mut layers = layers.filter(|layer| layer["mediaType"] == LAYER_TYPE);
    let (Some(layer), None) = (layers.next(), layers.next()) else {
        return Err(ManifestError::NotWasm);
    };
    let digest = layer["digest"].as_str().and_then(|digest| digest.parse().ok());
    let (digest, size) = digest.zip(layer["size"].as_u64()).ok_or(ManifestError::Descriptor)?;
    let size = usize::try_from(size).ok().filter(|size| *size <= limit).ok_or(TooLarge { limit })?;
    Ok((digest, size))
}
