//! Probes and calls: requests to things outside the Kubernetes API.

use std::borrow::Cow;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::failure::HostError;
use crate::json::{Fields, decode, encode, parse};
use crate::kind::ObjectRef;

/// For [`Pass::probe`](crate::Pass::probe) or [`Step::call`](crate::Step::call).
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Request {
    /// What is sent, and where.
    pub exchange: Exchange,
    pub(crate) options: Fields,
}

/// What a [`Request`] sends, and where.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Exchange {
    Http { method: String, url: String, headers: Vec<(String, String)>, body: Vec<u8> },
    Tcp { host: String, port: u16, send: Vec<u8> },
    Exec { pod: ObjectRef, container: Option<String>, command: Vec<String>, stdin: Vec<u8> },
    Extension { name: String, arguments: Value },
}

impl Request {
    /// An HTTP or HTTPS request.
    pub fn http(method: &str, url: impl Into<String>) -> Self {
        let method = method.to_owned();
        Self::of(Exchange::Http { method, url: url.into(), headers: Vec::new(), body: Vec::new() })
    }

    /// Connects, sends the [`Self::body`], and reads [`Self::until`] the reply ends.
    pub fn tcp(host: &str, port: u16) -> Self {
        Self::of(Exchange::Tcp { host: host.to_owned(), port, send: Vec::new() })
    }

    /// Runs a program in a Pod, in its default container unless one is named. No shell takes part.
    pub fn exec(pod: &ObjectRef, container: Option<&str>, command: &[&str]) -> Self {
        Self::of(Exchange::Exec {
            pod: pod.clone(),
            container: container.map(str::to_owned),
            command: command.iter().map(|&word| word.to_owned()).collect(),
            stdin: Vec::new(),
        })
    }

    /// A kind of request that is newer than this SDK.
    pub fn extension(name: &str, arguments: Value) -> Self {
        Self::of(Exchange::Extension { name: name.to_owned(), arguments })
    }

    fn of(exchange: Exchange) -> Self {
        Self { exchange, options: Fields::default() }
    }

    /// Adds a header. It panics unless the request is HTTP.
    #[track_caller]
    pub fn header(mut self, name: &str, value: &str) -> Self {
        let Exchange::Http { headers, .. } = &mut self.exchange else { panic!("only HTTP has headers") };
        headers.push((name.to_owned(), value.to_owned()));
        self
    }

    /// The HTTP body, the bytes to send over TCP, or a command's input. It panics for an extension.
    #[track_caller]
    pub fn body(mut self, bytes: impl Into<Vec<u8>>) -> Self {
        match &mut self.exchange {
            Exchange::Http { body, .. }
            | Exchange::Tcp { send: body, .. }
            | Exchange::Exec { stdin: body, .. } => {
                *body = bytes.into();
            }
            Exchange::Extension { .. } => panic!("an extension has arguments, and no body"),
        }
        self
    }

    /// A JSON body with its `Content-Type`. It panics unless the request is HTTP.
    #[track_caller]
    pub fn json(self, body: impl Serialize) -> Self {
        self.header("content-type", "application/json").body(encode(body).to_string())
    }

    /// How long the whole exchange may take.
    pub fn timeout(self, timeout: Duration) -> Self {
        self.option("timeoutMs", short_millis(timeout).into())
    }

    /// The codes with which a call counts as a success.
    pub fn expect(self, codes: &[u32]) -> Self {
        self.option("expect", codes.into())
    }

    /// What ends a TCP reply before the other side closes the connection.
    pub fn until(self, until: Until) -> Self {
        let until = match until {
            Until::Text(text) => Fields::default().with("text", text),
            Until::Bytes(count) => Fields::default().with("bytes", count),
            Until::Idle(silence) => Fields::default().with("idleMs", short_millis(silence)),
        };
        self.option("until", until.into())
    }

    /// Keys and authorities from Secrets that the host reads, and the plugin never sees.
    pub fn tls(self, tls: Tls) -> Self {
        self.option("tls", tls.0.into())
    }

    /// A token or a password from a Secret that the host reads, and the plugin never sees.
    pub fn credentials(self, credentials: Credentials) -> Self {
        self.option("credentials", credentials.0.into())
    }

    fn option(mut self, key: &str, value: Value) -> Self {
        self.options.set(key, value);
        self
    }
}

/// The host takes 1 to 2^32 - 1.
fn short_millis(duration: Duration) -> u32 {
    u32::try_from(duration.as_millis()).unwrap_or(u32::MAX).max(1)
}

/// What ends a TCP reply.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Until {
    /// The first place where this text appears.
    Text(String),
    /// This many bytes.
    Bytes(u32),
    /// A silence this long, after the first byte.
    Idle(Duration),
}

/// A request's TLS. A Secret is `NAME` beside the parent, or `NAMESPACE/NAME`.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Tls(Fields);

impl Tls {
    /// Trusts the system's authorities, and shows no certificate.
    pub fn new() -> Self {
        Self::default()
    }

    /// Trusts this Secret's `ca.crt` in place of the system's authorities.
    pub fn ca(self, secret: &str) -> Self {
        Self(self.0.with("ca", secret))
    }

    /// Shows this Secret's `tls.crt` and `tls.key` to the server.
    pub fn identity(self, secret: &str) -> Self {
        Self(self.0.with("identity", secret))
    }

    /// The name that the certificate must bear, where the request gives an address.
    pub fn server_name(self, name: &str) -> Self {
        Self(self.0.with("serverName", name))
    }
}

/// How a request proves who sends it. A Secret is `NAME` beside the parent, or `NAMESPACE/NAME`.
#[derive(Clone, Debug)]
#[must_use]
pub struct Credentials(Fields);

impl Credentials {
    /// The Secret's `token`, as a bearer token.
    pub fn bearer(secret: &str) -> Self {
        Self::shown_as(secret, "bearer".into())
    }

    /// The Secret's `username` and `password`, as basic authentication.
    pub fn basic(secret: &str) -> Self {
        Self::shown_as(secret, "basic".into())
    }

    /// The Secret's `token`, as the value of this header.
    pub fn header(secret: &str, header: &str) -> Self {
        Self::shown_as(secret, Fields::default().with("header", header).into())
    }

    /// The Secret's `password`, in place of this text in what a TCP request sends.
    pub fn replacing(secret: &str, text: &str) -> Self {
        Self::shown_as(secret, Fields::default().with("replace", text).into())
    }

    fn shown_as(secret: &str, presentation: Value) -> Self {
        Self(Fields::default().with("secret", secret).with("as", presentation))
    }

    /// Takes the token or the password from another key of the Secret.
    pub fn key(self, key: &str) -> Self {
        Self(self.0.with("key", key))
    }
}

/// The answer to a probe or a call.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reply {
    /// The HTTP status or the exit code; 0 for TCP.
    pub code: u32,
    /// Names and values.
    pub headers: Vec<(String, String)>,
    /// The HTTP body, the bytes read over TCP, or a command's output.
    pub body: Vec<u8>,
    /// What a command wrote to its standard error.
    pub error_output: Vec<u8>,
}

impl Reply {
    /// A reply for a test to answer with.
    pub fn new(code: u32, body: impl Into<Vec<u8>>) -> Self {
        Self { code, headers: Vec::new(), body: body.into(), error_output: Vec::new() }
    }

    /// The first header of this name, in any case.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    /// The body, with `U+FFFD` for what is not UTF-8.
    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.body)
    }

    /// The body, decoded.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T, HostError> {
        parse(&self.text()).and_then(decode).map_err(|cause| {
            HostError::new(
                "Undecodable",
                format!("the reply with code {} cannot be decoded: {cause}", self.code),
            )
        })
    }
}

/// What became of a step with a [`label`](crate::Step::label) in the parent's previous plan.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// As the step had it.
    pub label: String,
    /// Set for a call that was answered, whatever its code.
    pub reply: Option<Reply>,
    /// None where the step succeeded.
    pub error: Option<HostError>,
}
