//! What is published in a registry: a component, a container image, or the index of a catalogue.

use anyhow::Context;
use bytes::Bytes;
use homeostat_core::model::sha256::Sha256;
use serde_json::{Value, json};
use wasmparser::Payload;

use super::reference::Reference;
use crate::delivery::wasm_manifest::LAYER_TYPE;

pub const MANIFEST_TYPE: &str = "application/vnd.oci.image.manifest.v1+json";
pub const INDEX_TYPE: &str = "application/vnd.oci.image.index.v1+json";
const CONFIG_TYPE: &str = "application/vnd.wasm.config.v0+json";

/// The same content always makes the same artifact, so its digest is known before it is published.
pub struct Artifact {
    pub layer: Bytes,
    pub config: Bytes,
    pub manifest: Bytes,
}

fn describe(media_type: &str, blob: &[u8]) -> Value {
    json!({"mediaType": media_type, "digest": Sha256::of(blob), "size": blob.len()})
}

impl Artifact {
    pub fn new(component: Bytes, name: &str, version: &str) -> anyhow::Result<Self> {
        let (imports, exports) = interfaces(&component).context("cannot read the component's interfaces")?;
        let config = json!({
            "created": "1970-01-01T00:00:00Z",
            "architecture": "wasm",
            "os": "wasip2",
            "layerDigests": [Sha256::of(&component)],
            "component": {"imports": imports, "exports": exports},
        });
        let config = Bytes::from(config.to_string());
        let mut layer = describe(LAYER_TYPE, &component);
        layer["annotations"] = json!({"org.opencontainers.image.title": format!("{name}.wasm")});
        let manifest = json!({
            "schemaVersion": 2,
            "mediaType": MANIFEST_TYPE,
            "config": describe(CONFIG_TYPE, &config),
            "layers": [layer],
            "annotations": {"org.opencontainers.image.version": version},
        });
        Ok(Self { layer: component, config, manifest: manifest.to_string().into() })
    }

    /// A container image of one layer, which is a tar file packed with gzip.
    pub fn of_image(layer: Bytes, config: Bytes) -> Self {
        let manifest = json!({
            "schemaVersion": 2,
            "mediaType": MANIFEST_TYPE,
            "config": describe("application/vnd.oci.image.config.v1+json", &config),
            "layers": [describe("application/vnd.oci.image.layer.v1.tar+gzip", &layer)],
        });
        Self { layer, config, manifest: manifest.to_string().into() }
    }

    /// One file. Its config is empty, and has only a type, by which registries tell what an artifact is.
    pub fn of_file(layer: Bytes, layer_type: &str, config_type: &str) -> Self {
        let config = Bytes::from_static(b"{}");
        let manifest = json!({
            "schemaVersion": 2,
            "mediaType": MANIFEST_TYPE,
            "config": describe(config_type, &config),
            "layers": [describe(layer_type, &layer)],
        });
        Self { layer, config, manifest: manifest.to_string().into() }
    }

    /// Its entry in an index.
    pub fn descriptor(&self) -> Value {
        describe(MANIFEST_TYPE, &self.manifest)
    }

    pub fn pinned(&self, to: &Reference) -> String {
        format!("{}/{}@{}", to.registry, to.repository, Sha256::of(&self.manifest))
    }
}

/// What the outermost component imports and exports.
fn interfaces(component: &[u8]) -> wasmparser::Result<(Vec<&str>, Vec<&str>)> {
    let (mut imports, mut exports, mut depth) = (Vec::new(), Vec::new(), 0);
    for payload in wasmparser::Parser::new(0).parse_all(component) {
        match payload? {
            Payload::Version { .. } => depth += 1,
            Payload::End(_) => depth -= 1,
            Payload::ComponentImportSection(section) if depth == 1 => {
                for import in section {
                    imports.push(import?.name.name);
                }
            }
            Payload::ComponentExportSection(section) if depth == 1 => {
                for export in section {
                    exports.push(export?.name.name);
                }
            }
            _ => {}
        }
    }
    Ok((imports, exports))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_digest_of_an_artifact_never_changes() {
        let artifact = Artifact::new(Bytes::from_static(b"\0asm\x0d\0\x01\0"), "demo", "1").unwrap();
        assert_eq!(
            artifact.pinned(&"a.test/demo:1".parse().unwrap()),
            "a.test/demo@sha256:66ff43e6a95a71fb1d77fd06c64a152011a4f8a05ba4f15d450a1927dce99e06"
        );
    }
}
