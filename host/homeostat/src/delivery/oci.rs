//! A component as an OCI artifact, in the layout of the CNCF's Wasm working group.

use std::time::Duration;

use anyhow::{Context, anyhow};
use bytes::Bytes;
use futures::TryStreamExt;
use homeostat_cluster::Cluster;
use homeostat_core::settings::Oci;
use homeostat_core::sha256::Sha256;
use oci_client::client::{ClientConfig, ClientProtocol};
use oci_client::errors::OciDistributionError;
use oci_client::manifest::{OCI_IMAGE_INDEX_MEDIA_TYPE, OCI_IMAGE_MEDIA_TYPE, OciImageManifest};
use oci_client::secrets::RegistryAuth;
use oci_client::{Client, Reference};
use serde_json::json;
use wasmparser::Payload;

use super::{Setback, credentials};

const CONFIG_TYPE: &str = "application/vnd.wasm.config.v0+json";
const LAYER_TYPE: &str = "application/wasm";
const SILENCE: Duration = Duration::from_secs(30);
const PULL_TIME: Duration = Duration::from_secs(300);

/// A name without a registry would mean Docker Hub, where its author may own nothing.
pub fn parse_reference(text: &str) -> Result<Reference, String> {
    let text = text.strip_prefix("oci://").unwrap_or(text);
    let is_host = |first: &str| first == "localhost" || first.contains(['.', ':']);
    if !text.split_once('/').is_some_and(|(first, _)| is_host(first)) {
        return Err(format!("{text:?} names no registry; write it as REGISTRY/REPOSITORY"));
    }
    text.parse().map_err(|error| format!("{text:?} is not an OCI reference: {error}"))
}

fn client(plain_http: bool) -> Result<Client, OciDistributionError> {
    Client::try_from(ClientConfig {
        protocol: if plain_http { ClientProtocol::Http } else { ClientProtocol::Https },
        connect_timeout: Some(SILENCE),
        read_timeout: Some(SILENCE),
        user_agent: concat!("homeostat/", env!("CARGO_PKG_VERSION")),
        ..ClientConfig::default()
    })
}

/// The client's own message leaves out the cause, such as a refused connection.
fn explain(error: impl Into<anyhow::Error>) -> String {
    format!("{:#}", error.into())
}

pub async fn pull(cluster: &Cluster, artifact: &Oci, limit: usize) -> Result<Bytes, Setback> {
    let reference = parse_reference(&artifact.reference).map_err(Setback::Invalid)?;
    let waiting = |cause: String| Setback::Waiting(format!("cannot pull {reference}: {cause}"));
    let invalid = |cause: String| Setback::Invalid(format!("{reference}: {cause}"));
    let failed = |error| match error {
        OciDistributionError::UnauthorizedError { .. } | OciDistributionError::AuthenticationFailure(_) => {
            waiting("the registry refused the login; name a Secret that has one in oci.pullSecret".into())
        }
        other => waiting(explain(other)),
    };
    let auth = match &artifact.pull_secret {
        Some(name) => credentials::of_secret(cluster, name, reference.registry()).await.map_err(waiting)?,
        None => RegistryAuth::Anonymous,
    };
    let download = async {
        let client = client(artifact.plain_http).map_err(failed)?;
        let accepted = [OCI_IMAGE_MEDIA_TYPE, OCI_IMAGE_INDEX_MEDIA_TYPE];
        let (manifest, _) = client.pull_manifest_raw(&reference, &auth, &accepted).await.map_err(failed)?;
        if reference.digest().and_then(|digest| digest.parse().ok()) != Some(Sha256::of(&manifest)) {
            return Err(waiting("the registry sent a manifest with another digest".into()));
        }
        let manifest: OciImageManifest = serde_json::from_slice(&manifest).unwrap_or_default();
        let mut layers = manifest.layers.into_iter().filter(|layer| layer.media_type == LAYER_TYPE);
        let (Some(layer), None) = (layers.next(), layers.next()) else {
            return Err(invalid(format!(
                "it is not a Wasm artifact, which has one layer of type {LAYER_TYPE}"
            )));
        };
        let size = usize::try_from(layer.size).ok().filter(|size| *size <= limit);
        let size = size.ok_or_else(|| invalid(super::too_large(limit)))?;
        // By its digest alone: a descriptor's `urls` could send the host anywhere.
        let mut stream = client.pull_blob_stream(&reference, layer.digest.as_str()).await.map_err(failed)?;
        let mut code = Vec::with_capacity(size);
        while let Some(part) = stream.try_next().await.map_err(|error| waiting(explain(error)))? {
            if code.len() + part.len() > size {
                return Err(waiting("the registry sent more than the manifest says".into()));
            }
            code.extend_from_slice(&part);
        }
        if Sha256::of(&code).to_string() != layer.digest {
            return Err(waiting("the registry sent a layer with another digest".into()));
        }
        Ok(code.into())
    };
    tokio::time::timeout(PULL_TIME, download).await.map_err(|_| waiting("it took five minutes".into()))?
}

/// The same component always makes the same artifact, so its digest is known before it is published.
pub struct Artifact {
    component: Bytes,
    config: Bytes,
    manifest: Bytes,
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
        let describe = |kind: &str, blob: &[u8]| json!({"mediaType": kind, "digest": Sha256::of(blob), "size": blob.len()});
        let mut layer = describe(LAYER_TYPE, &component);
        layer["annotations"] = json!({"org.opencontainers.image.title": format!("{name}.wasm")});
        let manifest = json!({
            "schemaVersion": 2,
            "mediaType": OCI_IMAGE_MEDIA_TYPE,
            "config": describe(CONFIG_TYPE, &config),
            "layers": [layer],
            "annotations": {"org.opencontainers.image.version": version},
        });
        Ok(Self { component, config, manifest: manifest.to_string().into() })
    }

    pub fn pinned(&self, to: &Reference) -> String {
        format!("{}/{}@{}", to.registry(), to.repository(), Sha256::of(&self.manifest))
    }

    pub async fn publish(&self, to: &Reference, plain_http: bool) -> anyhow::Result<()> {
        let auth = credentials::of_user(to.registry()).await?;
        let upload = async {
            let client = client(plain_http)?;
            client.auth(to, &auth, oci_client::RegistryOperation::Push).await?;
            for blob in [&self.component, &self.config] {
                client.push_blob(to, blob.clone(), &Sha256::of(blob).to_string()).await?;
            }
            let kind = http::HeaderValue::from_static(OCI_IMAGE_MEDIA_TYPE);
            client.push_manifest_raw(to, self.manifest.clone(), kind).await
        };
        match upload.await {
            Ok(_) => Ok(()),
            Err(
                OciDistributionError::UnauthorizedError { .. }
                | OciDistributionError::AuthenticationFailure(_)
                | OciDistributionError::ServerError { code: 401 | 403, .. },
            ) => Err(anyhow!(
                "cannot publish {to}: the registry refused the login; run `docker login {}`",
                to.registry()
            )),
            Err(error) => Err(anyhow!("cannot publish {to}: {}", explain(error))),
        }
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
    fn a_reference_must_name_its_registry() {
        for text in ["webapp", "team/webapp:1"] {
            assert!(parse_reference(text).unwrap_err().contains("names no registry"));
        }
        let reference = parse_reference("oci://localhost:5000/team/webapp:1").unwrap();
        assert_eq!((reference.registry(), reference.repository()), ("localhost:5000", "team/webapp"));
    }
}
