//! Why a version cannot serve.

use homeostat_core::model::contract::HostError;

/// The variant decides the plugin's state, and whether the same files are tried again. The text goes in its status.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RevisionError {
    /// The fault is in the files.
    #[error("{0}")]
    Invalid(String),
    /// It conflicts with something in the cluster, or lacks a signature that its registry may still get.
    #[error("{0}")]
    Conflict(String),
    /// A chunk is missing or wrong.
    #[error("{0}")]
    Incomplete(String),
    /// Something that it needs is missing or does not answer.
    #[error("{0}")]
    Waiting(String),
    /// Compiling it, or its `describe`, ran out of time, or its compiler out of memory. The machine may only have been busy.
    #[error("{0}")]
    TimedOut(String),
    /// It has passed every check but the shadow run, which is inconclusive. An approval skips that.
    #[error("{0}")]
    Undecided(String),
    /// No trusted key has signed the host's copy of it. The keys may be what is wrong.
    #[error("{why}")]
    UntrustedCopy { why: String, has_settings: bool },
}

impl RevisionError {
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Waiting(_) | Self::TimedOut(_) | Self::Undecided(_))
    }
}

impl From<HostError> for RevisionError {
    fn from(error: HostError) -> Self {
        Self::Waiting(error.message)
    }
}
