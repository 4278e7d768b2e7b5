//! Probes and calls: requests to things outside the Kubernetes API.

use std::borrow::Cow;
use std::time::Duration;

use k8s_openapi::ByteString;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::credentials::Credentials;
use crate::failure::HostError;
use crate::json::{Fields, decode_text, encode};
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
    Stream { id: u32, host: String, port: u16, op: StreamOp },
    Extension { name: String, arguments: Value },
}

/// One turn of a [`Stream`](crate::Stream). A test answers `Receive` with what the server says, and the rest with anything.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum StreamOp {
    Connect,
    StartTls,
    Send(Vec<u8>),
    Receive,
    Close,
}

impl StreamOp {
    /// The arguments of the contract's extension `stream`.
    pub(crate) fn arguments(&self, id: u32, host: &str, port: u16) -> Value {
        let turn = Fields::default().with("id", id).with("host", host).with("port", port);
        let turn = match self {
            Self::Connect => turn.with("op", "connect"),
            Self::StartTls => turn.with("op", "startTls"),
            Self::Send(bytes) => {
                let data = Fields::default().with("base64", encode(ByteString(bytes.clone())));
                turn.with("op", "send").with("data", data)
            }
            Self::Receive => turn.with("op", "receive"),
            Self::Close => turn.with("op", "close"),
        };
        turn.into()
    }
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

    pub(crate) fn of(exchange: Exchange) -> Self {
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
            Exchange::Stream { .. } | Exchange::Extension { .. } => {
                panic!("an extension has arguments, and no body")
            }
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
pub struct Tls(pub(crate) Fields);

impl Tls {
    /// Trusts the system's authorities, and shows no certificate.
    pub fn new() -> Self {
        Self::default()
    }

    /// Trusts this Secret's `ca.crt` in place of the system's authorities.
    pub fn ca(self, secret: &str) -> Self {
        Self(self.0.with("ca", secret))
    }

    /// The same, for authorities that are given as PEM text.
    pub fn ca_data(self, pem: &str) -> Self {
        Self(self.0.with("caData", pem))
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

    /// Adds a header to a test's reply.
    #[must_use]
    pub fn with_header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    /// The first header of this name, in any case.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    /// The body, with `U+FFFD` for what is not UTF-8.
    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.body)
    }

    /// The body, decoded. An error names the field and not its value, which may be a key.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T, HostError> {
        decode_text(&self.text(), true).map_err(|cause| {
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
    /// Set for a call that was answered, whatever its code. For an action, its body is the result.
    pub reply: Option<Reply>,
    /// None where the step succeeded.
    pub error: Option<HostError>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_that_cannot_be_decoded_is_not_quoted() {
        let reply = Reply::new(200, r#"["swordfish"]"#);
        let error = reply.json::<Vec<u8>>().unwrap_err();
        assert!(error.reason == "Undecodable" && !error.message.contains("swordfish"), "{error}");
    }
}
