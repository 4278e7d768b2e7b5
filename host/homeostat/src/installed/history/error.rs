//! Why a host's history cannot be read.

use std::time::Duration;

#[derive(Debug, thiserror::Error)]
pub enum HistoryError {
    #[error("no host runs plugin {0}")]
    NoHost(String),
    #[error("host {0} serves no history")]
    NoHistoryPort(String),
    #[error("host {host} cannot be reached at {place}: {why}")]
    Unreachable { host: String, place: String, why: String },
    #[error("host {host} cannot be reached at {place}: no answer within {timeout:?}")]
    Silent { host: String, place: String, timeout: Duration },
    #[error("no recording came within {0:?}; --timeout waits longer")]
    NoRecording(Duration),
    /// In the host's words.
    #[error("{0}")]
    Refused(String),
    #[error("the host's answer is unreadable: {0}")]
    Unreadable(serde_json::Error),
}
