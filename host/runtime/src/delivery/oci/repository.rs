//! A client for one repository, by the OCI distribution specification. It limits the size of every reply, and
//! gives the login only to the registry and its token server.

use std::time::Duration;

use bytes::Bytes;
use homeostat_core::budget::MIB;
use homeostat_core::model::sha256::Sha256;
use http::header::{ACCEPT, CONTENT_LENGTH, CONTENT_TYPE, LOCATION, WWW_AUTHENTICATE};
use http::{HeaderMap, StatusCode};
use http_auth::ChallengeParser;
use reqwest::redirect::Policy;
use reqwest::{RequestBuilder, Response};
use serde_json::Value;
use url::{Origin, Url};

use super::artifact::{INDEX_TYPE, MANIFEST_TYPE};
use super::credentials::Auth;
use super::reference::Reference;

const USER_AGENT: &str = concat!("homeostat/", env!("CARGO_PKG_VERSION"));
const IDLE_TIMEOUT: Duration = Duration::from_secs(30);
/// The wait for a reply starts before the request's body has been sent.
const UPLOAD_TIMEOUT: Duration = Duration::from_secs(600);
/// What the distribution specification expects a client to take.
pub const MAX_MANIFEST: usize = 4 * MIB;
const MAX_TOKEN: usize = MIB;
const MAX_REDIRECTS: usize = 10;
const REGISTRY: &str = "the registry";
const TOKEN_SERVER: &str = "the registry's token server";

#[derive(Debug, thiserror::Error)]
pub enum RegistryError {
    #[error("{0:#}")]
    Transport(anyhow::Error),
    #[error("the registry refused the login")]
    Unauthorized,
    #[error(
        "the registry passed the request on to {0}, which wants a login; only the registry itself is given one"
    )]
    UnauthorizedElsewhere(String),
    #[error("{server} answered {status}: {excerpt}")]
    Status { server: &'static str, status: StatusCode, excerpt: String },
    #[error("{server} sent more than {limit} bytes")]
    TooLarge { server: &'static str, limit: usize },
    #[error("{0} sent more than {MAX_REDIRECTS} redirects")]
    TooManyRedirects(&'static str),
    #[error("the registry sent something with another digest than {0}")]
    WrongDigest(Sha256),
    #[error("the registry wants a token, but gives no URL at which to get one")]
    NoTokenServer,
    #[error("{TOKEN_SERVER} does not use HTTPS, so it gets no login")]
    InsecureTokenServer,
    #[error("{TOKEN_SERVER} sent no token")]
    NoToken,
    #[error("the registry gave no URL to upload to")]
    NoUploadLocation,
}

impl RegistryError {
    /// For a command on the user's machine. Where the login was refused, it says how to log in.
    pub fn with_login_hint(self, registry: &str) -> anyhow::Error {
        if matches!(self, Self::Unauthorized) {
            return anyhow::anyhow!("{self}; run `docker login {registry}` or `podman login {registry}`");
        }
        self.into()
    }
}

impl From<reqwest::Error> for RegistryError {
    /// Keeps the causes, such as a refused connection, but not the URL, which may be signed.
    fn from(error: reqwest::Error) -> Self {
        Self::Transport(error.without_url().into())
    }
}

#[derive(Clone, Copy)]
pub enum Scope {
    Pull,
    Push,
}

pub struct Repository {
    client: Client,
    url: String,
}

impl Repository {
    pub async fn log_in(
        reference: &Reference,
        auth: Auth,
        scope: Scope,
        plain_http: bool,
    ) -> Result<Self, RegistryError> {
        let (actions, read_timeout) = match scope {
            Scope::Pull => ("pull", IDLE_TIMEOUT),
            Scope::Push => ("pull,push", UPLOAD_TIMEOUT),
        };
        let http = reqwest::Client::builder().user_agent(USER_AGENT).redirect(Policy::none());
        let http = http.connect_timeout(IDLE_TIMEOUT).read_timeout(read_timeout).build()?;
        let root = format!("{}://{}/v2/", if plain_http { "http" } else { "https" }, reference.api_host());
        let origin = http.get(&root).build()?.url().origin();
        let mut client = Client { http: http.clone(), name: REGISTRY, origin, auth: Auth::Anonymous };
        let greeting = client.send(http.get(&root)).await?;
        // A host that the registry redirects to has no say in where the password goes.
        let token_url = match greeting.url().origin() == client.origin {
            true => token_server(greeting.headers(), plain_http)?,
            false => None,
        };
        client.auth = match token_url {
            Some(mut url) => {
                url.query_pairs_mut()
                    .append_pair("scope", &format!("repository:{}:{actions}", reference.repository));
                let server = Client { http: http.clone(), name: TOKEN_SERVER, origin: url.origin(), auth };
                Auth::Bearer(token_in(&server.read(http.get(url), MAX_TOKEN).await?)?)
            }
            None => auth,
        };
        Ok(Self { client, url: root + &reference.repository })
    }

    /// One of its `manifests` or `blobs`.
    pub async fn get(&self, kind: &str, digest: Sha256, limit: usize) -> Result<Bytes, RegistryError> {
        let body = self.read(&format!("{kind}/{digest}"), limit).await?;
        if Sha256::of(&body) == digest { Ok(body) } else { Err(RegistryError::WrongDigest(digest)) }
    }

    /// The manifest that a tag names at the moment.
    pub async fn tagged(&self, tag: &str) -> Result<Bytes, RegistryError> {
        self.read(&format!("manifests/{tag}"), MAX_MANIFEST).await
    }

    /// An index of the manifests that have this one as their `subject`.
    pub async fn referrers(&self, subject: Sha256) -> Result<Bytes, RegistryError> {
        self.read(&format!("referrers/{subject}"), MAX_MANIFEST).await
    }

    async fn read(&self, path: &str, limit: usize) -> Result<Bytes, RegistryError> {
        let request = self.client.http.get(format!("{}/{path}", self.url));
        self.client.read(request.header(ACCEPT, format!("{MANIFEST_TYPE}, {INDEX_TYPE}, */*")), limit).await
    }

    /// In one piece, since some registries take no chunks.
    pub async fn put_blob(&self, blob: &Bytes) -> Result<(), RegistryError> {
        let start = self.client.http.post(format!("{}/blobs/uploads/", self.url)).header(CONTENT_LENGTH, 0);
        let session = self.client.expect(start, StatusCode::ACCEPTED).await?;
        let mut url = location(&session).ok_or(RegistryError::NoUploadLocation)?;
        url.query_pairs_mut().append_pair("digest", &Sha256::of(blob).to_string());
        self.put(url.as_str(), "application/octet-stream", blob).await
    }

    pub async fn put_manifest(&self, tag: &str, manifest: &Bytes) -> Result<(), RegistryError> {
        self.put(&format!("{}/manifests/{tag}", self.url), MANIFEST_TYPE, manifest).await
    }

    async fn put(&self, url: &str, media_type: &str, body: &Bytes) -> Result<(), RegistryError> {
        let request = self.client.http.put(url).header(CONTENT_TYPE, media_type).body(body.clone());
        self.client.expect(request, StatusCode::CREATED).await.map(drop)
    }
}

/// Sends requests on behalf of a login that is meant for one server.
struct Client {
    http: reqwest::Client,
    /// What messages call the server.
    name: &'static str,
    origin: Origin,
    auth: Auth,
}

impl Client {
    /// Follows redirects itself: reqwest leaves the login out of a redirect to another host, but puts it back if
    /// that host then redirects to itself.
    async fn send(&self, request: RequestBuilder) -> Result<Response, RegistryError> {
        let (mut request, mut is_trusted) = (request.build()?, true);
        for _ in 0..=MAX_REDIRECTS {
            is_trusted &= request.url().origin() == self.origin;
            let copy = request.try_clone().expect("no body is a stream");
            let copy = RequestBuilder::from_parts(self.http.clone(), copy);
            let copy = match &self.auth {
                Auth::Basic(user, password) if is_trusted => copy.basic_auth(user, Some(password)),
                Auth::Bearer(token) if is_trusted => copy.bearer_auth(token),
                _ => copy,
            };
            let response = copy.send().await?;
            match location(&response).filter(|_| response.status().is_redirection()) {
                Some(next) => *request.url_mut() = next,
                None => return Ok(response),
            }
        }
        Err(RegistryError::TooManyRedirects(self.name))
    }

    async fn expect(&self, request: RequestBuilder, expected: StatusCode) -> Result<Response, RegistryError> {
        let mut response = self.send(request).await?;
        match response.status() {
            status if status == expected => Ok(response),
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => Err(match response.url().origin() {
                origin if origin == self.origin => RegistryError::Unauthorized,
                other => RegistryError::UnauthorizedElsewhere(other.ascii_serialization()),
            }),
            status => {
                let start = response.chunk().await.ok().flatten().unwrap_or_default();
                let excerpt = String::from_utf8_lossy(&start[..start.len().min(300)]).trim().into();
                Err(RegistryError::Status { server: self.name, status, excerpt })
            }
        }
    }

    async fn read(&self, request: RequestBuilder, limit: usize) -> Result<Bytes, RegistryError> {
        let mut response = self.expect(request, StatusCode::OK).await?;
        let mut body = Vec::with_capacity(response.content_length().unwrap_or(0).min(limit as u64) as usize);
        while let Some(part) = response.chunk().await? {
            if body.len() + part.len() > limit {
                return Err(RegistryError::TooLarge { server: self.name, limit });
            }
            body.extend_from_slice(&part);
        }
        Ok(body.into())
    }
}

/// The header may be relative, and may name another host.
fn location(response: &Response) -> Option<Url> {
    response.url().join(response.headers().get(LOCATION)?.to_str().ok()?).ok()
}

fn token_in(reply: &[u8]) -> Result<String, RegistryError> {
    let reply: Value = serde_json::from_slice(reply).unwrap_or_default();
    let mut tokens = ["token", "access_token"].into_iter().filter_map(|key| reply[key].as_str());
    tokens.find(|token| !token.is_empty()).map(Into::into).ok_or(RegistryError::NoToken)
}

/// Where a registry sends its clients for a token. None if it takes the password itself, or wants no login.
fn token_server(greeting: &HeaderMap, plain_http: bool) -> Result<Option<Url>, RegistryError> {
    let headers = greeting.get_all(WWW_AUTHENTICATE).iter().filter_map(|header| header.to_str().ok());
    let mut challenges = headers.flat_map(|header| ChallengeParser::new(header).flatten());
    let Some(bearer) = challenges.find(|challenge| challenge.scheme.eq_ignore_ascii_case("bearer")) else {
        return Ok(None);
    };
    let parameter = |name: &str| {
        let found = bearer.params.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.to_unescaped())
    };
    let realm = parameter("realm").and_then(|realm| Url::parse(&realm).ok());
    let mut server = realm.ok_or(RegistryError::NoTokenServer)?;
    if server.scheme() != "https" && !plain_http {
        return Err(RegistryError::InsecureTokenServer);
    }
    if let Some(service) = parameter("service") {
        server.query_pairs_mut().append_pair("service", &service);
    }
    Ok(Some(server))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn server(challenges: &[&str], plain_http: bool) -> Result<Option<String>, RegistryError> {
        let headers = challenges.iter().map(|challenge| (WWW_AUTHENTICATE, challenge.parse().unwrap()));
        token_server(&headers.collect(), plain_http).map(|found| found.map(String::from))
    }

    #[test]
    fn the_token_server_is_found_among_the_challenges() {
        let (basic, bearer) = (r#"Basic realm="x""#, r#"bearer Realm="https://a.invalid/t",service="b&c""#);
        let expected = Some("https://a.invalid/t?service=b%26c".to_owned());
        assert_eq!(server(&[basic, bearer], false).unwrap(), expected);
        assert_eq!(server(&[&format!("{basic}, {bearer}")], false).unwrap(), expected);
        assert_eq!(server(&[basic], false).unwrap(), None);
        assert_eq!(server(&[], false).unwrap(), None);
        assert!(server(&[r#"Bearer service="b""#], false).unwrap_err().to_string().contains("no URL"));
    }

    #[test]
    fn a_login_goes_in_the_clear_only_with_plain_http() {
        let challenge = [r#"Bearer realm="http://a.invalid/t""#];
        assert!(server(&challenge, false).unwrap_err().to_string().contains("does not use HTTPS"));
        assert_eq!(server(&challenge, true).unwrap().unwrap(), "http://a.invalid/t");
    }
}
