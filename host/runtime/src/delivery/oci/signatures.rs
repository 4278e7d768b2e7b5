//! Finds the signatures that `cosign sign` has put beside a manifest.

use anyhow::Context;
use bytes::Bytes;
use homeostat_core::model::json::{items, text};
use homeostat_core::model::sha256::Sha256;
use http::StatusCode;
use serde_json::Value;

use super::credentials;
use super::reference::Reference;
use super::repository::{MAX_MANIFEST, RegistryError, Repository, Scope};
use crate::delivery::signature::{self, Claim, Signature, SignatureError, TrustedKeys};

/// A version and `+json` follow.
const BUNDLE_TYPE: &str = "application/vnd.dev.sigstore.bundle";
const SIMPLE_SIGNING_TYPE: &str = "application/vnd.dev.cosign.simplesigning.v1+json";
const SIGNATURE_ANNOTATION: &str = "dev.cosignproject.cosign/signature";
/// Of each form. Each costs a request or two.
const MAX_SIGNATURES: usize = 100;

/// For a command on the user's machine. With keys, it is an error unless one of them has signed the manifest that
/// `of` names by digest. With none, it gives whatever signature there is.
pub async fn pull_signature(
    of: &Reference,
    plain_http: bool,
    keys: &TrustedKeys,
) -> anyhow::Result<Option<Signature>> {
    let digest: Sha256 = of.digest.as_ref().with_context(|| format!("{of} names no digest"))?.parse()?;
    let auth = credentials::of_user(of).await?;
    let pull = async {
        let repository = Repository::log_in(of, auth, Scope::Pull, plain_http).await?;
        let manifest = repository.get("manifests", digest, MAX_MANIFEST).await?;
        Ok::<_, RegistryError>((manifest, claims(&repository, digest).await?))
    };
    let (manifest, claims) = pull.await.with_context(|| format!("cannot read the signatures of {of}"))?;
    match Signature::of_manifest(&manifest, claims, keys) {
        Err(SignatureError::Unsigned) if keys.is_empty() => Ok(None),
        found => found.map(Some).with_context(|| of.to_string()),
    }
}

/// None of them has been checked.
pub async fn claims(repository: &Repository, manifest: Sha256) -> Result<Vec<Claim>, RegistryError> {
    let tag = format!("sha256-{}", manifest.hex());
    let mut referrers = match repository.referrers(manifest).await {
        // How registries say that they lack this API.
        Err(RegistryError::Status { status, .. }) if matches!(status.as_u16(), 400 | 405 | 406) => {
            Value::Null
        }
        reply => document(reply)?,
    };
    if items(&referrers["manifests"]).is_empty() {
        referrers = document(repository.tagged(&tag).await)?;
    }
    let mut claims = Vec::new();
    // An entry's `artifactType` cannot choose among them: in the tag, cosign lists a bundle under its config's type.
    for digest in last(&referrers["manifests"]).filter_map(|it| text(&it["digest"]).parse().ok()) {
        let referrer = document(repository.get("manifests", digest, MAX_MANIFEST).await)?;
        let layer = &referrer["layers"][0];
        if text(&layer["mediaType"]).starts_with(BUNDLE_TYPE) {
            claims.extend(blob(repository, layer).await?.and_then(|bundle| Claim::in_bundle(&bundle)));
        }
    }
    let older = document(repository.tagged(&format!("{tag}.sig")).await)?;
    for layer in last(&older["layers"]).filter(|layer| layer["mediaType"] == SIMPLE_SIGNING_TYPE) {
        let signature = text(&layer["annotations"][SIGNATURE_ANNOTATION]);
        claims.extend(blob(repository, layer).await?.map(|payload| Claim::simple(&payload, signature)));
    }
    Ok(claims)
}

fn last(list: &Value) -> impl Iterator<Item = &Value> {
    items(list).iter().rev().take(MAX_SIGNATURES)
}

/// None if it has been deleted, or is too large to be a signature, as an SBOM is.
async fn blob(repository: &Repository, layer: &Value) -> Result<Option<Bytes>, RegistryError> {
    let size = layer["size"].as_u64().filter(|size| *size <= signature::MAX_BYTES as u64);
    let Some((digest, size)) = text(&layer["digest"]).parse().ok().zip(size) else { return Ok(None) };
    if_found(repository.get("blobs", digest, size as usize).await)
}

/// Null if there is none.
fn document(reply: Result<Bytes, RegistryError>) -> Result<Value, RegistryError> {
    Ok(if_found(reply)?.and_then(|body| serde_json::from_slice(&body).ok()).unwrap_or_default())
}

fn if_found(reply: Result<Bytes, RegistryError>) -> Result<Option<Bytes>, RegistryError> {
    match reply {
        Err(RegistryError::Status { status: StatusCode::NOT_FOUND, .. }) => Ok(None),
        reply => reply.map(Some),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use http::Uri;
    use serde_json::json;
    use tokio_util::task::AbortOnDropHandle;

    use super::*;
    use crate::delivery::oci::credentials::Auth;

    const SUBJECT: Sha256 = Sha256([1; 32]);
    const BUNDLE: &str =
        r#"{"dsseEnvelope": {"payloadType": "a", "payload": "b", "signatures": [{"sig": "c"}]}}"#;

    /// In a registry whose referrers API answers with `status`. Beside the bundle are an SBOM and a deleted manifest.
    async fn claims_found(status: StatusCode, index_path: String) -> Result<Vec<Claim>, RegistryError> {
        let digest = |text: &str| Sha256::of(text.as_bytes());
        let [signature, sbom] = [BUNDLE.len(), 5_000_000].map(|size| {
            json!({"layers": [{"mediaType": format!("{BUNDLE_TYPE}.v0.3+json"), "digest": digest(BUNDLE), "size": size}]}).to_string()
        });
        let index = [digest(&signature), digest(&sbom), digest("deleted")].map(|it| json!({"digest": it}));
        let files = BTreeMap::from([
            (index_path, json!({"manifests": index}).to_string()),
            (format!("blobs/{}", digest(BUNDLE)), BUNDLE.into()),
            (format!("manifests/{}", digest(&signature)), signature),
            (format!("manifests/{}", digest(&sbom)), sbom),
        ]);
        let answer = move |uri: Uri| {
            std::future::ready(match files.get(uri.path().trim_start_matches("/v2/a/")) {
                Some(file) => (StatusCode::OK, file.clone()),
                None if uri.path().contains("referrers") => (status, r#"{"manifests": []}"#.into()),
                None => (StatusCode::NOT_FOUND, String::new()),
            })
        };
        homeostat_cluster::tls_provider();
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let reference = format!("{}/a", listener.local_addr().unwrap()).parse().unwrap();
        let serving = axum::serve(listener, axum::Router::new().fallback(answer));
        let _server = AbortOnDropHandle::new(tokio::spawn(serving.into_future()));
        claims(&Repository::log_in(&reference, Auth::Anonymous, Scope::Pull, true).await?, SUBJECT).await
    }

    #[tokio::test]
    async fn a_bundle_is_found_by_the_referrers_api_or_by_its_tag_and_a_fault_is_not_taken_for_no_signature()
    {
        let (api, tag) = (format!("referrers/{SUBJECT}"), format!("manifests/sha256-{}", SUBJECT.hex()));
        let expected = [Claim::in_bundle(BUNDLE.as_bytes()).unwrap()];
        assert_eq!(claims_found(StatusCode::OK, api).await.unwrap(), expected);
        for status in [StatusCode::OK, StatusCode::NOT_FOUND, StatusCode::BAD_REQUEST] {
            assert_eq!(claims_found(status, tag.clone()).await.unwrap(), expected);
        }
        assert_eq!(claims_found(StatusCode::NOT_FOUND, "nowhere".into()).await.unwrap(), []);
        assert!(claims_found(StatusCode::SERVICE_UNAVAILABLE, tag).await.is_err());
    }
}
