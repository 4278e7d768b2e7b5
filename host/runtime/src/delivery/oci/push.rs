//! Publishes an artifact.

use anyhow::anyhow;

use super::artifact::Artifact;
use super::credentials;
use super::credentials::Auth;
use super::reference::Reference;
use super::repository::{RegistryError, Repository, Scope};

/// Logs in as `docker login` or `podman login` has.
pub async fn push(artifact: &Artifact, to: &Reference, plain_http: bool) -> anyhow::Result<()> {
    let auth = credentials::of_user(to).await?;
    let uploaded = upload(artifact, to, &auth, plain_http).await;
    uploaded.map_err(|error| anyhow!("cannot publish {to}: {}", error.with_login_hint(&to.registry)))
}

async fn upload(
    artifact: &Artifact,
    to: &Reference,
    auth: &Auth,
    plain_http: bool,
) -> Result<(), RegistryError> {
    let log_in = || Repository::log_in(to, auth.clone(), Scope::Push, plain_http);
    log_in().await?.put_blob(&artifact.layer).await?;
    // A token may last only a minute, and a large layer takes longer than that.
    let repository = log_in().await?;
    repository.put_blob(&artifact.config).await?;
    repository.put_manifest(to.tag.as_deref().unwrap_or("latest"), &artifact.manifest).await
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::net::SocketAddr;
    use std::sync::Arc;

    use axum::response::{IntoResponse, Redirect, Response};
    use bytes::Bytes;
    use homeostat_core::model::sha256::Sha256;
    use http::header::{AUTHORIZATION, CONTENT_LENGTH, CONTENT_TYPE, LOCATION, WWW_AUTHENTICATE};
    use http::{HeaderMap, Method, StatusCode, Uri};
    use parking_lot::Mutex;
    use tokio_util::task::AbortOnDropHandle;

    use super::*;
    use crate::delivery::oci::artifact::MANIFEST_TYPE;

    const BASIC: &str = "Basic bWU6cmlnaHQ=";

    /// A registry, and a storage server on another port. The repository's name chooses how uploads go.
    #[derive(Default)]
    struct StandIn {
        uses_tokens: bool,
        storage: String,
        /// By digest or tag.
        stored: BTreeMap<String, Bytes>,
        logins_at_storage: usize,
    }

    impl StandIn {
        fn store(&mut self, uri: &Uri, body: Bytes) -> Response {
            let digest = Sha256::of(&body);
            assert_eq!(uri.query().unwrap(), format!("state=a%2Fb&digest=sha256%3A{}", digest.hex()));
            self.stored.insert(digest.to_string(), body);
            StatusCode::CREATED.into_response()
        }

        fn registry(&mut self, method: Method, uri: Uri, headers: HeaderMap, body: Bytes) -> Response {
            let login = headers.get(AUTHORIZATION).map_or("", |value| value.to_str().unwrap());
            let (host, query) = (headers["host"].to_str().unwrap(), uri.query().unwrap_or_default());
            // A token expires while the component is uploaded.
            let token = format!("token-{}", self.stored.len().min(1));
            let (expected, challenge) = match self.uses_tokens {
                true => (format!("Bearer {token}"), format!(r#"Bearer realm="http://{host}/token""#)),
                false => (BASIC.to_owned(), r#"Basic realm="test""#.to_owned()),
            };
            match (method.as_str(), &Vec::from_iter(uri.path().split('/').skip(1))[..]) {
                ("GET", ["token"]) if login == BASIC && query.ends_with("%3Apull%2Cpush") => {
                    format!(r#"{{"token": "{token}"}}"#).into_response()
                }
                _ if login != expected => {
                    (StatusCode::UNAUTHORIZED, [(WWW_AUTHENTICATE, challenge)]).into_response()
                }
                ("POST", ["v2", repository, "blobs", "uploads", ""]) => {
                    assert_eq!(headers[CONTENT_LENGTH], "0");
                    let location = match *repository {
                        "offloaded" => format!("http://{}/store", self.storage),
                        "locked" => format!("http://{}/locked", self.storage),
                        "lost" => return StatusCode::ACCEPTED.into_response(),
                        other => format!("/{other}"),
                    };
                    (StatusCode::ACCEPTED, [(LOCATION, location + "?state=a%2Fb")]).into_response()
                }
                ("PUT", ["plain"]) => self.store(&uri, body),
                ("PUT", ["redirected"]) => {
                    Redirect::temporary(&format!("http://{}/hop?{query}", self.storage)).into_response()
                }
                ("PUT", ["endless"]) => Redirect::temporary("/endless").into_response(),
                ("PUT", ["v2", _, "manifests", tag]) if headers[CONTENT_TYPE] == MANIFEST_TYPE => {
                    self.stored.insert(tag.to_string(), body);
                    StatusCode::CREATED.into_response()
                }
                _ => (StatusCode::BAD_REQUEST, "BLOB_UPLOAD_INVALID").into_response(),
            }
        }

        fn storage(&mut self, _: Method, uri: Uri, headers: HeaderMap, body: Bytes) -> Response {
            self.logins_at_storage += usize::from(headers.contains_key(AUTHORIZATION));
            match uri.path() {
                "/hop" => Redirect::temporary(&format!("/store?{}", uri.query().unwrap())).into_response(),
                "/store" => self.store(&uri, body),
                _ => StatusCode::UNAUTHORIZED.into_response(),
            }
        }
    }

    async fn serve(
        stand_in: Arc<Mutex<StandIn>>,
        answer: fn(&mut StandIn, Method, Uri, HeaderMap, Bytes) -> Response,
    ) -> (SocketAddr, AbortOnDropHandle<std::io::Result<()>>) {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let handler = move |method, uri, headers, body| {
            std::future::ready(answer(&mut stand_in.lock(), method, uri, headers, body))
        };
        let serving = axum::serve(listener, axum::Router::new().fallback(handler));
        (address, AbortOnDropHandle::new(tokio::spawn(serving.into_future())))
    }

    fn artifact() -> Artifact {
        Artifact::new(Bytes::from_static(b"\0asm\x0d\0\x01\0"), "demo", "1").unwrap()
    }

    /// Checks that the storage server sees no login, and that a push which succeeds has stored everything.
    async fn push_to(repository: &str, uses_tokens: bool, password: &str) -> Result<(), RegistryError> {
        homeostat_cluster::tls_provider();
        let stand_in = Arc::new(Mutex::new(StandIn { uses_tokens, ..StandIn::default() }));
        let (registry, _registry) = serve(stand_in.clone(), StandIn::registry).await;
        let (storage, _storage) = serve(stand_in.clone(), StandIn::storage).await;
        stand_in.lock().storage = storage.to_string();
        let to = format!("{registry}/{repository}:v1").parse().unwrap();
        let result = upload(&artifact(), &to, &Auth::Basic("me".into(), password.into()), true).await;

        assert_eq!(stand_in.lock().logins_at_storage, 0);
        let Artifact { layer, config, manifest } = artifact();
        let blobs = [layer, config].map(|blob| (Sha256::of(&blob).to_string(), blob));
        let all = BTreeMap::from_iter(blobs.into_iter().chain([("v1".into(), manifest)]));
        result.inspect(|()| assert_eq!(stand_in.lock().stored, all))
    }

    #[tokio::test]
    async fn a_push_logs_in_with_a_password_or_with_a_token_for_pushing() {
        for uses_tokens in [false, true] {
            push_to("plain", uses_tokens, "right").await.unwrap();
            assert!(matches!(push_to("plain", uses_tokens, "wrong").await, Err(RegistryError::Unauthorized)));
        }
    }

    #[tokio::test]
    async fn another_host_that_a_location_or_a_redirect_names_gets_the_blobs_and_no_login() {
        for uses_tokens in [false, true] {
            push_to("offloaded", uses_tokens, "right").await.unwrap();
            push_to("redirected", uses_tokens, "right").await.unwrap();
        }
    }

    #[tokio::test]
    async fn an_upload_that_goes_wrong_says_how() {
        for (repository, expected) in [
            ("locked", "wants a login"),
            ("lost", "no URL to upload to"),
            ("endless", "redirects"),
            ("other", "400 Bad Request: BLOB_UPLOAD_INVALID"),
        ] {
            let error = push_to(repository, true, "right").await.unwrap_err().to_string();
            assert!(error.contains(expected), "{error}");
        }
    }
}
