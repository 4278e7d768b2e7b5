//! Fetches an artifact's component by digest.

use std::fmt::Display;
use std::time::Duration;

use bytes::Bytes;
use homeostat_cluster::Cluster;
use homeostat_core::model::sha256::Sha256;
use homeostat_core::plugin::settings::Oci;

use super::credentials;
use super::credentials::Auth;
use super::reference::Reference;
use super::repository::{MAX_MANIFEST, RegistryError, Repository, Scope};
use super::signatures;
use crate::delivery::error::RevisionError;
use crate::delivery::signature::{Signature, TrustedKeys};
use crate::delivery::wasm_manifest::layer;

const PULL_TIMEOUT: Duration = Duration::from_secs(300);

/// With keys, it gives the signature too, and fetches no component unless one of them has signed the manifest.
pub async fn pull(
    cluster: &Cluster,
    artifact: &Oci,
    limit: usize,
    keys: &TrustedKeys,
) -> Result<(Bytes, Option<Signature>), RevisionError> {
    let reference =
        artifact.reference.parse::<Reference>().map_err(|error| RevisionError::Invalid(error.to_string()))?;
    let auth = match &artifact.pull_secret {
        Some(name) => credentials::of_secret(cluster, name, &reference)
            .await
            .map_err(|cause| waiting(&reference, cause))?,
        None => Auth::Anonymous,
    };
    let pulled =
        tokio::time::timeout(PULL_TIMEOUT, download(&reference, auth, artifact.plain_http, limit, keys))
            .await;
    pulled.map_err(|_| waiting(&reference, "it took five minutes"))?
}

fn waiting(reference: &Reference, cause: impl Display) -> RevisionError {
    RevisionError::Waiting(format!("cannot pull {reference}: {cause}"))
}

async fn download(
    reference: &Reference,
    auth: Auth,
    plain_http: bool,
    limit: usize,
    keys: &TrustedKeys,
) -> Result<(Bytes, Option<Signature>), RevisionError> {
    // Whatever the registry does wrong can be fixed with no change to the plugin, so the host waits.
    let failed = |error: RegistryError| match error {
        RegistryError::Unauthorized => {
            waiting(reference, format!("{error}; name a Secret that has one in oci.pullSecret"))
        }
        _ => waiting(reference, error),
    };
    let invalid = |cause: &dyn Display| RevisionError::Invalid(format!("{reference}: {cause}"));
    let digest =
        reference.digest.as_deref().unwrap_or_default().parse::<Sha256>().map_err(|error| invalid(&error))?;
    let repository = Repository::log_in(reference, auth, Scope::Pull, plain_http).await.map_err(failed)?;
    let manifest = repository.get("manifests", digest, MAX_MANIFEST).await.map_err(failed)?;
    let (code, size) = layer(&manifest, limit).map_err(|error| invalid(&error))?;
    let mut signature = None;
    if !keys.is_empty() {
        let claims = signatures::claims(&repository, digest).await.map_err(failed)?;
        let refused =
            |why| RevisionError::Conflict(format!("{reference}: {why}; sign it with `cosign sign`"));
        signature = Some(Signature::of_manifest(&manifest, claims, keys).map_err(refused)?);
    }
    // By its digest alone: a descriptor's `urls` could send the host anywhere.
    Ok((repository.get("blobs", code, size).await.map_err(failed)?, signature))
}

#[cfg(test)]
mod tests {
    use axum::body::Body;
    use axum::response::{IntoResponse, Redirect, Response};
    use homeostat_core::budget::MIB;
    use http::header::{AUTHORIZATION, WWW_AUTHENTICATE};
    use http::{HeaderMap, StatusCode, Uri};
    use serde_json::json;
    use tokio_util::task::AbortOnDropHandle;

    use super::*;
    use crate::delivery::wasm_manifest::LAYER_TYPE;

    const CODE: &str = "some code";

    fn manifest() -> String {
        let layer =
            json!({"mediaType": LAYER_TYPE, "digest": Sha256::of(CODE.as_bytes()), "size": CODE.len()});
        json!({"schemaVersion": 2, "layers": [layer]}).to_string()
    }

    fn endless(status: StatusCode) -> Response {
        let part = Ok::<_, std::convert::Infallible>(Bytes::from(vec![b' '; MIB]));
        (status, Body::from_stream(futures::stream::repeat(part))).into_response()
    }

    fn token_server(uri: &Uri, login: &str) -> Response {
        let asked = Vec::from_iter(url::form_urlencoded::parse(uri.query().unwrap().as_bytes()));
        let asked = Vec::from_iter(asked.iter().map(|(key, value)| format!("{key}={value}"))).join(" ");
        let repository = asked.strip_prefix("tenant=7 service=a, b scope=repository:");
        match repository.and_then(|rest| rest.strip_suffix(":pull")).unwrap() {
            "public" if login.is_empty() => r#"{"token": "", "access_token": "pass"}"#.into_response(),
            _ if login != "Basic bWU6cmlnaHQ=" => StatusCode::UNAUTHORIZED.into_response(),
            "busy" => (StatusCode::TOO_MANY_REQUESTS, "slow down").into_response(),
            "tokenless" => r#"{"secret": "pass"}"#.into_response(),
            "endless-token" => endless(StatusCode::OK),
            "endless-error" => endless(StatusCode::BAD_GATEWAY),
            _ => r#"{"token": "pass"}"#.into_response(),
        }
    }

    /// As hosted registries do, it gives a token for a password, and keeps its blobs elsewhere.
    async fn registry(uri: Uri, headers: HeaderMap) -> Response {
        let login = headers.get(AUTHORIZATION).map_or("", |value| value.to_str().unwrap());
        let host = headers["host"].to_str().unwrap();
        let challenge = format!(r#"Bearer realm="http://{host}/token?tenant=7",service="a, b""#);
        match Vec::from_iter(uri.path().split('/').skip(1))[..] {
            ["token"] => token_server(&uri, login),
            ["storage"] => CODE.into_response(),
            _ if login != "Bearer pass" => {
                (StatusCode::UNAUTHORIZED, [(WWW_AUTHENTICATE, challenge)]).into_response()
            }
            ["v2", "good" | "public", "manifests", _] => manifest().into_response(),
            ["v2", "good" | "public", "blobs", _] => Redirect::temporary("/storage").into_response(),
            ["v2", "changed", ..] => format!("{} ", manifest()).into_response(),
            ["v2", "private", ..] => StatusCode::FORBIDDEN.into_response(),
            ["v2", "endless", ..] => endless(StatusCode::OK),
            _ => (StatusCode::NOT_FOUND, "NAME_UNKNOWN").into_response(),
        }
    }

    #[tokio::test]
    async fn a_registry_with_tokens_gives_the_code_and_one_that_misbehaves_is_waited_for() {
        homeostat_cluster::tls_provider();
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let serving = async { axum::serve(listener, axum::Router::new().fallback(registry)).await };
        let _server = AbortOnDropHandle::new(tokio::spawn(serving));
        let pull = async |repository: &str, password: &str| {
            let reference = format!("{address}/{repository}@{}", Sha256::of(manifest().as_bytes()));
            let auth = match password {
                "" => Auth::Anonymous,
                password => Auth::Basic("me".into(), password.into()),
            };
            download(&reference.parse().unwrap(), auth, true, MIB, &TrustedKeys::default())
                .await
                .map(|it| it.0)
        };
        assert_eq!(pull("good", "right").await.unwrap(), CODE);
        assert_eq!(pull("public", "").await.unwrap(), CODE);
        for (repository, password, expected) in [
            ("good", "wrong", "refused the login"),
            ("good", "", "refused the login"),
            ("private", "right", "refused the login"),
            ("busy", "right", "token server answered 429 Too Many Requests: slow down"),
            ("tokenless", "right", "token server sent no token"),
            ("endless-token", "right", "token server sent more than 1048576 bytes"),
            ("endless-error", "right", "token server answered 502"),
            ("changed", "right", "another digest"),
            ("endless", "right", "more than 4194304 bytes"),
            ("absent", "right", "404 Not Found: NAME_UNKNOWN"),
        ] {
            let error = pull(repository, password).await.unwrap_err();
            assert!(matches!(&error, RevisionError::Waiting(why) if why.contains(expected)), "{error:?}");
        }
    }

    #[test]
    fn a_manifest_that_leads_to_no_component_says_why() {
        for (from, to, expected) in [
            ("layers", "manifests", "is an index"),
            (LAYER_TYPE, "application/gzip", "not a Wasm artifact"),
            ("sha256:", "sha512:", "SHA-256"),
            ("\"size\":9", "\"size\":-9", "needs a size"),
            ("\"size\":9", "\"size\":9000000", "limits.componentMib"),
        ] {
            let error = layer(manifest().replace(from, to).as_bytes(), MIB).unwrap_err().to_string();
            assert!(error.contains(expected), "{error}");
        }
    }
}
