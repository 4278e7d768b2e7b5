//! Why a pass gives up, and why the host refuses.

use std::any::Any;
use std::error::Error;
use std::fmt;
use std::io;
use std::time::Duration;

use serde::Serialize;
use serde_json::Value;

use crate::json::encode;

/// What `desire` and `reconcile` return.
pub type Result<T, E = Failure> = std::result::Result<T, E>;

/// Ends a pass. No step runs and nothing is pruned. The parent shows it in an Event and a condition.
///
/// `?` turns any error into one. A [`HostError`] keeps its reason, also inside an `io::Error`, and the others get `Error`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Failure {
    /// CamelCase, for machines.
    pub reason: String,
    /// For people.
    pub message: String,
    /// When the next pass runs.
    pub retry: Retry,
    /// Written as a plan's status would be.
    pub status: Option<Value>,
}

/// When a failed pass runs again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Retry {
    /// Soon, and later with each failure.
    Backoff,
    /// After this long.
    After(Duration),
    /// Only when the parent, or something that the pass read, changes.
    OnChange,
}

impl Failure {
    /// A failure that is retried with backoff.
    pub fn new(reason: &str, message: impl Into<String>) -> Self {
        Self { reason: reason.to_owned(), message: message.into(), retry: Retry::Backoff, status: None }
    }

    /// A fault in what the user wrote, which no retry can mend. Its reason is `Invalid`.
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new("Invalid", message).retry(Retry::OnChange)
    }

    /// Says when the next pass runs.
    #[must_use]
    pub fn retry(self, retry: Retry) -> Self {
        Self { retry, ..self }
    }

    /// Writes the parent's status although the pass fails.
    #[must_use]
    #[track_caller]
    pub fn status(self, status: impl Serialize) -> Self {
        Self { status: Some(encode(status)), ..self }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.reason, self.message)
    }
}

impl<E: Error + 'static> From<E> for Failure {
    fn from(error: E) -> Self {
        let any = &error as &dyn Any;
        let inner = || any.downcast_ref::<io::Error>()?.get_ref()?.downcast_ref::<HostError>();
        if let Some(refusal) = any.downcast_ref::<HostError>().or_else(inner) {
            return Self::new(&refusal.reason, &*refusal.message);
        }
        let causes = std::iter::successors(error.source(), |&cause| cause.source());
        Self::new("Error", causes.fold(error.to_string(), |message, cause| format!("{message}: {cause}")))
    }
}

/// Why the host could not do what was asked.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HostError {
    /// Such as `Denied`, `NotSynced`, `Conflict`, `Invalid` or `Timeout`.
    /// The SDK adds `Undecodable`, for an object that does not fit the type that it is read as.
    pub reason: String,
    /// For people.
    pub message: String,
    /// True where a write or a call may have taken effect all the same.
    pub maybe_applied: bool,
}

impl HostError {
    /// An error after which nothing has taken effect.
    pub fn new(reason: &str, message: impl Into<String>) -> Self {
        Self { reason: reason.to_owned(), message: message.into(), maybe_applied: false }
    }
}

impl fmt::Display for HostError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl Error for HostError {}
