//! What crosses between the host and a plugin, as plain Rust types. `wit/plugin.wit` is the reference.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::model::bytes;

/// UTF-8 JSON text.
pub type Json = String;

/// In the harness protocol, what the contract passes as text is a JSON value.
fn text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Json, D::Error> {
    Ok(Value::deserialize(deserializer)?.to_string())
}

fn optional_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Json>, D::Error> {
    Ok(Option::<Value>::deserialize(deserializer)?.map(|value| value.to_string()))
}

fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    deserializer: D,
) -> Result<T, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ObjectRef {
    pub api_version: String,
    pub kind: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    pub name: String,
}

impl fmt::Display for ObjectRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(f, "{} {namespace}/{}", self.kind, self.name),
            None => write!(f, "{} {}", self.kind, self.name),
        }
    }
}

/// Why a pass gave up.
#[derive(Clone, Debug, PartialEq, thiserror::Error, Deserialize)]
#[error("{reason}: {message}")]
pub struct Failure {
    pub reason: String,
    pub message: String,
    #[serde(default, deserialize_with = "or_default")]
    pub retry: Retry,
    #[serde(default, deserialize_with = "optional_text")]
    pub status: Option<Json>,
    #[serde(default, deserialize_with = "optional_text")]
    pub options: Option<Json>,
}

impl Failure {
    /// A failure that is retried with backoff.
    pub fn new(reason: &str, message: impl Into<String>) -> Self {
        Self {
            reason: reason.into(),
            message: message.into(),
            retry: Retry::Backoff,
            status: None,
            options: None,
        }
    }

    /// As [`HostError::is_transient`].
    pub fn is_transient(&self) -> bool {
        reason::is_transient(&self.reason)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Retry {
    #[default]
    Backoff,
    AfterMs(u64),
    OnChange,
}

/// Why the host could not do what was asked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[error("{message}")]
#[serde(rename_all = "camelCase")]
pub struct HostError {
    /// One of [`reason`], or the API server's own.
    pub reason: String,
    pub message: String,
    pub maybe_applied: bool,
}

impl HostError {
    pub fn new(reason: &str, message: impl Into<String>) -> Self {
        Self { reason: reason.into(), message: message.into(), maybe_applied: false }
    }

    pub fn is(&self, reason: &str) -> bool {
        self.reason == reason
    }

    /// The server answers 403 for RBAC and for admission alike. Only RBAC's message names the user.
    pub fn is_rbac_denial(&self) -> bool {
        self.is(reason::FORBIDDEN) && self.message.contains("User \"")
    }

    /// Says what was being done.
    pub fn about(self, what: impl fmt::Display) -> Self {
        Self { message: format!("{what}: {self}"), ..self }
    }

    /// True where the cluster is to blame, and the same request may succeed in a moment.
    pub fn is_transient(&self) -> bool {
        reason::is_transient(&self.reason)
    }
}

impl From<HostError> for Failure {
    fn from(error: HostError) -> Self {
        Self::new(&error.reason, error.message)
    }
}

/// The reasons that the host gives in failures and errors.
pub mod reason {
    /// Outside the manifest or the grant.
    pub const DENIED: &str = "Denied";
    /// The host's own RBAC, a quota or a policy refused.
    pub const FORBIDDEN: &str = "Forbidden";
    pub const NOT_SYNCED: &str = "NotSynced";
    pub const NOT_SERVED: &str = "NotServed";
    pub const NOT_FOUND: &str = "NotFound";
    pub const CONFLICT: &str = "Conflict";
    /// Another field manager holds a field, and the write does not force.
    pub const FIELD_CONFLICT: &str = "FieldConflict";
    pub const INVALID: &str = "Invalid";
    pub const TIMEOUT: &str = "Timeout";
    pub const UNAVAILABLE: &str = "Unavailable";
    pub const TOO_MANY_REQUESTS: &str = "TooManyRequests";
    pub const NAMESPACE_TERMINATING: &str = "NamespaceTerminating";
    /// The child's name is held by an object that is not this parent's child.
    pub const FOREIGN: &str = "Foreign";
    /// The child is being deleted, and can be made again only when it is gone.
    pub const TERMINATING: &str = "Terminating";
    /// The child holds data, and so is not deleted.
    pub const RETAINED: &str = "Retained";
    /// A step did not run because one that it waits for failed.
    pub const SKIPPED: &str = "Skipped";
    /// A step was put off because it keeps repeating.
    pub const SLOWED: &str = "Slowed";
    /// A call was answered with a code that it does not expect.
    pub const UNEXPECTED_REPLY: &str = "UnexpectedReply";
    pub const ACTION_FAILED: &str = "ActionFailed";
    /// An action trapped or panicked, which no outage explains.
    pub const ACTION_CRASHED: &str = "ActionCrashed";
    /// An action did not run, since its result would replace one that no plan has put to use.
    pub const UNACKNOWLEDGED: &str = "Unacknowledged";
    /// A token's server refused the host.
    pub const LOGIN_FAILED: &str = "LoginFailed";
    pub const INVALID_CHILD: &str = "InvalidChild";
    pub const INVALID_PLAN: &str = "InvalidPlan";
    pub const LIMIT_EXCEEDED: &str = "LimitExceeded";
    pub const TRAPPED: &str = "Trapped";
    /// An SDK has caught a panic.
    pub const PANICKED: &str = "Panicked";

    /// The one list of the reasons that say something of the moment, and nothing of the request.
    pub fn is_transient(reason: &str) -> bool {
        [NOT_SYNCED, TIMEOUT, TOO_MANY_REQUESTS, UNAVAILABLE].contains(&reason)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
pub struct Request {
    #[serde(flatten)]
    pub exchange: Exchange,
    #[serde(default, deserialize_with = "optional_text")]
    pub options: Option<Json>,
}

/// Leaves out all that may be confidential: the query, the body and a command's arguments.
impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.exchange {
            Exchange::Http { method, url, .. } => {
                write!(f, "{method} {}", url.split(['?', '#']).next().unwrap_or(url))
            }
            Exchange::Tcp { host, port, .. } => write!(f, "TCP to {host}:{port}"),
            Exchange::Exec { pod, command, .. } => {
                write!(f, "{} in {pod}", command.first().map_or("", String::as_str))
            }
            Exchange::Extension(extension) if extension.name == "stream" => {
                let given: Value = serde_json::from_str(&extension.arguments).unwrap_or_default();
                let text = |key: &str| given[key].as_str().unwrap_or_default();
                write!(f, "TCP to {}:{} ({})", text("host"), given["port"], text("op"))
            }
            Exchange::Extension(extension) => f.write_str(&extension.name),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Exchange {
    Http {
        method: String,
        url: String,
        #[serde(default, deserialize_with = "or_default")]
        headers: Vec<Header>,
        #[serde(default, deserialize_with = "bytes::deserialize")]
        body: Vec<u8>,
    },
    Tcp {
        host: String,
        port: u16,
        #[serde(default, deserialize_with = "bytes::deserialize")]
        send: Vec<u8>,
    },
    Exec {
        pod: ObjectRef,
        container: Option<String>,
        command: Vec<String>,
        #[serde(default, deserialize_with = "bytes::deserialize")]
        stdin: Vec<u8>,
    },
    Extension(Extension),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Header {
    pub name: String,
    pub value: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reply {
    pub code: u32,
    pub headers: Vec<Header>,
    #[serde(with = "crate::model::bytes")]
    pub body: Vec<u8>,
    #[serde(with = "crate::model::bytes")]
    pub error_output: Vec<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub options: Option<Json>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
pub struct Extension {
    pub name: String,
    #[serde(deserialize_with = "text")]
    pub arguments: Json,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Query {
    pub api_version: String,
    pub kind: String,
    pub namespace: Option<String>,
    pub labels: Option<String>,
    #[serde(default, deserialize_with = "optional_text")]
    pub options: Option<Json>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outcome {
    pub label: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reply: Option<Reply>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<HostError>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Debug,
    Info,
    Warn,
    Error,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Context {
    pub controller: String,
    pub parent: Json,
    pub phase: Phase,
    pub options: Option<Json>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Phase {
    Active,
    Deleting,
    Deselected,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Child {
    #[serde(deserialize_with = "text")]
    pub body: Json,
    #[serde(default, deserialize_with = "optional_text")]
    pub options: Option<Json>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub target: ObjectRef,
    pub state: State,
    pub outdated: bool,
    /// `update`, where the child's is not `apply`, and `awaitsStatus`.
    pub options: Option<Json>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum State {
    InSync,
    Missing,
    Drifted(Vec<Drift>),
    Surplus,
    Terminating,
    Foreign(String),
    Blocked(HostError),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Drift {
    pub path: String,
    pub desired: Option<Json>,
    pub actual: Option<Json>,
    pub manager: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Step {
    #[serde(flatten)]
    pub action: Action,
    #[serde(default, deserialize_with = "or_default")]
    pub after: Vec<u32>,
    #[serde(default, deserialize_with = "optional_text")]
    pub options: Option<Json>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Action {
    Apply(ObjectRef),
    Adopt(ObjectRef),
    Release(ObjectRef),
    Delete(ObjectRef),
    Evict(ObjectRef),
    Patch(Patch),
    Call(Request),
    Emit(Event),
    Extension(Extension),
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Patch {
    pub target: ObjectRef,
    pub subresource: Option<String>,
    pub format: PatchFormat,
    #[serde(deserialize_with = "text")]
    pub body: Json,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum PatchFormat {
    Apply,
    Merge,
    Strategic,
    JsonPatch,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Event {
    #[serde(default, deserialize_with = "or_default")]
    pub warning: bool,
    pub reason: String,
    pub message: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    #[serde(default, deserialize_with = "or_default")]
    pub steps: Vec<Step>,
    #[serde(default, deserialize_with = "optional_text")]
    pub status: Option<Json>,
    pub again_in_ms: Option<u64>,
    #[serde(default, deserialize_with = "or_default")]
    pub finished: bool,
    #[serde(default, deserialize_with = "optional_text")]
    pub options: Option<Json>,
}

/// What `admit` says of a request.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Verdict {
    pub denial: Option<String>,
    #[serde(default, deserialize_with = "optional_text")]
    pub patch: Option<Json>,
    #[serde(default, deserialize_with = "or_default")]
    pub warnings: Vec<String>,
    #[serde(default, deserialize_with = "optional_text")]
    pub options: Option<Json>,
}
