//! An HTTP client on the `http` crate's types, whose requests the host sends.

use std::fmt::Display;
use std::time::Duration;

use http::header::{self, HeaderMap, HeaderValue};
use http::{Method, Response, StatusCode, Uri};

use crate::body::Body;
use crate::credentials::Credentials;
use crate::failure::HostError;
use crate::pass::{Pass, undecodable};
use crate::request::{Reply, Request, Tls};

const REDIRECTS: &[u32] = &[301, 302, 303, 307, 308];
const MAX_REDIRECTS: usize = 10;

/// The host frames each message itself, and refuses a request with one of these.
const RESERVED_HEADERS: &[&str] = &[
    "connection",
    "content-length",
    "host",
    "transfer-encoding",
    "upgrade",
    "x-forwarded-host",
    "x-http-method",
    "x-http-method-override",
    "x-method-override",
    "x-original-url",
    "x-rewrite-url",
];

/// Sends HTTP requests from a pass or an action. Any status is a response, and not an error.
///
/// It follows up to 10 redirects. A 303, or a 301 or 302 to a `POST`, is followed with a `GET`. Another origin
/// does not get [`Self::tls`], [`Self::credentials`], `Authorization`, cookies, or a header marked sensitive.
///
/// ```
/// # use homeostat_sdk::{HttpClient, prelude::*};
/// # fn look(pass: &Pass) -> Result<Value> {
/// let bucket: Value = HttpClient::new(pass).get("https://api.example.com/buckets/logs")?.body().json()?;
/// # Ok(bucket)
/// # }
/// ```
#[derive(Clone)]
#[must_use]
pub struct HttpClient {
    pass: Pass,
    timeout: Option<Duration>,
    tls: Option<Tls>,
    credentials: Option<Credentials>,
    follows_redirects: bool,
}

/// One request on the way to a response.
struct Hop {
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Body,
    tls: Option<Tls>,
    credentials: Option<Credentials>,
}

impl HttpClient {
    /// A client with the `tls` and the `credentials` of whichever [`Endpoint`](crate::Endpoint) allows a request.
    pub fn new(pass: &Pass) -> Self {
        Self { pass: pass.clone(), timeout: None, tls: None, credentials: None, follows_redirects: true }
    }

    /// How long each request, and each redirect, may take.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// As [`Request::tls`], for each request.
    pub fn tls(self, tls: Tls) -> Self {
        Self { tls: Some(tls), ..self }
    }

    /// As [`Request::credentials`], for each request.
    pub fn credentials(self, credentials: Credentials) -> Self {
        Self { credentials: Some(credentials), ..self }
    }

    /// With false, a redirect is the response.
    pub fn follow_redirects(self, follow: bool) -> Self {
        Self { follows_redirects: follow, ..self }
    }

    /// Sends a `GET` with no headers.
    pub fn get(&self, url: &str) -> Result<Response<Body>, HostError> {
        let request = http::Request::get(url).body(());
        self.send(request.map_err(|cause| invalid("the request's URL", cause))?)
    }

    /// Sends a request, without the headers that are the host's to set, such as `Host` and `Content-Length`.
    pub fn send(&self, request: http::Request<impl Into<Body>>) -> Result<Response<Body>, HostError> {
        let (http::request::Parts { method, uri, headers, .. }, body) = request.into_parts();
        let (tls, credentials) = (self.tls.clone(), self.credentials.clone());
        self.follow(Hop { method, uri, headers, body: body.into(), tls, credentials })
    }

    fn follow(&self, mut hop: Hop) -> Result<Response<Body>, HostError> {
        let changes_something = !hop.method.is_safe();
        let after_redirect = |error: HostError| HostError {
            message: format!("after a redirect, {}", error.message),
            maybe_applied: error.maybe_applied || changes_something,
            ..error
        };
        let mut reply = self.send_once(&hop)?;
        for redirects in 0.. {
            let is_followed = self.follows_redirects && REDIRECTS.contains(&reply.code);
            let Some(location) = reply.header("location").filter(|_| is_followed) else { break };
            if redirects == MAX_REDIRECTS {
                let message = format!("{} redirects too often", hop.uri.host().unwrap_or_default());
                return Err(after_redirect(HostError::new("Unavailable", message)));
            }
            hop.redirect(reply.code, location).map_err(after_redirect)?;
            reply = self.send_once(&hop).map_err(after_redirect)?;
        }
        let unreadable =
            |cause| HostError { maybe_applied: true, ..undecodable(&"the response", &format!("{cause}")) };
        response(reply, &hop.method).map_err(unreadable)
    }

    fn send_once(&self, hop: &Hop) -> Result<Reply, HostError> {
        // The host follows no redirect that is expected.
        let request = hop.request()?.expect(REDIRECTS);
        self.pass.probe(self.timeout.into_iter().fold(request, Request::timeout))
    }
}

impl Hop {
    fn request(&self) -> Result<Request, HostError> {
        let mut request = Request::http(self.method.as_str(), self.uri.to_string()).body(self.body.as_ref());
        for (name, value) in &self.headers {
            if !RESERVED_HEADERS.contains(&name.as_str().replace('_', "-").as_str()) {
                let value = str::from_utf8(value.as_bytes());
                let value = value.map_err(|cause| invalid(&format!("the header {name}"), cause))?;
                request = request.header(name.as_str(), value);
            }
        }
        if self.body.is_json && !self.headers.contains_key(header::CONTENT_TYPE) {
            request = request.header("content-type", "application/json");
        }
        let request = self.tls.clone().into_iter().fold(request, Request::tls);
        Ok(self.credentials.clone().into_iter().fold(request, Request::credentials))
    }

    fn redirect(&mut self, code: u32, location: &str) -> Result<(), HostError> {
        let next: Uri = join(&self.uri, location).parse().map_err(|cause| invalid("the location", cause))?;
        if origin(&next) != origin(&self.uri) {
            let marked = self.headers.iter().filter(|(_, value)| value.is_sensitive());
            let mut secret = vec![header::AUTHORIZATION, header::COOKIE, header::PROXY_AUTHORIZATION];
            secret.extend(marked.map(|(name, _)| name.clone()));
            for name in secret {
                self.headers.remove(name);
            }
            (self.tls, self.credentials) = (None, None);
        }
        if code == 303 && self.method != Method::HEAD || code <= 302 && self.method == Method::POST {
            (self.method, self.body) = (Method::GET, Body::default());
            self.headers.remove(header::CONTENT_TYPE);
            self.headers.remove(header::CONTENT_ENCODING);
        }
        self.uri = next;
        Ok(())
    }
}

/// Where `location` leads from `base`. The host takes out `.` and `..` segments when it parses the URL.
///
/// The `url` crate would do this, and bring its Unicode tables into each plugin.
fn join(base: &Uri, location: &str) -> String {
    let location = location.split('#').next().unwrap_or_default().replace(' ', "%20");
    let (scheme, path) = (base.scheme_str().unwrap_or_default(), base.path());
    let root = format!("{scheme}://{}", base.authority().map_or("", |authority| authority.as_str()));
    match location.as_bytes() {
        [] => base.to_string(),
        [b'/', b'/', ..] => format!("{scheme}:{location}"),
        [b'/', ..] => format!("{root}{location}"),
        [b'?', ..] => format!("{root}{path}{location}"),
        _ if location.split(['/', '?']).next().is_some_and(|first| first.contains(':')) => location,
        _ => {
            let folder =
                if path.ends_with("/..") { path } else { path.rsplit_once('/').map_or("", |it| it.0) };
            format!("{root}{folder}/{location}")
        }
    }
}

fn origin(uri: &Uri) -> (Option<&str>, Option<String>, u16) {
    let usual_port = if uri.scheme_str() == Some("https") { 443 } else { 80 };
    (uri.scheme_str(), uri.host().map(str::to_ascii_lowercase), uri.port_u16().unwrap_or(usual_port))
}

fn response(reply: Reply, method: &Method) -> http::Result<Response<Body>> {
    let head = Response::builder().status(u16::try_from(reply.code).unwrap_or_default());
    let head = reply.headers.into_iter().fold(head, |head, (name, value)| head.header(name, value));
    let length = HeaderValue::from(reply.body.len());
    let mut response = head.body(Body::from(reply.body))?;
    // The host has put the body together, and may have masked credentials in it. These two describe no body.
    if method != Method::HEAD && response.status() != StatusCode::NOT_MODIFIED {
        response.headers_mut().remove(header::TRANSFER_ENCODING);
        response.headers_mut().try_insert(header::CONTENT_LENGTH, length)?;
    }
    Ok(response)
}

fn invalid(what: &str, cause: impl Display) -> HostError {
    HostError::new("Invalid", format!("{what} is not valid: {cause}"))
}
