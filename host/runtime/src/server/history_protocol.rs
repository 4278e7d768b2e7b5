//! What `explain`, `record` and `logs` send to the history port.

use serde::{Deserialize, Serialize};

pub const PATH: &str = "/v1/history";
pub const LOGS_PATH: &str = "/v1/logs";
/// On every reply, so that no other program on the port is taken for a host.
pub const MARK: &str = "homeostat-history";

#[derive(Serialize, Deserialize)]
pub struct HistoryRequest {
    /// The identity of the replica that is meant. It is the login too: only readers of the Plugin or Lease know it.
    pub host: String,
    pub plugin: String,
    pub controller: String,
    pub namespace: Option<String>,
    pub name: String,
    #[serde(rename = "wish")]
    pub query: HistoryQuery,
}

#[derive(Serialize, Deserialize)]
pub struct LogRequest {
    /// As in [`HistoryRequest`].
    pub host: String,
    pub plugin: String,
    /// `NAMESPACE/NAME` or `NAME`.
    pub parent: Option<String>,
    /// The number of the first line that is wanted. Without it, all that are kept.
    pub from: Option<u64>,
    /// Where there is no line yet, the host waits a few seconds for one.
    pub waits: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum HistoryQuery {
    Account,
    Recording { pass: PassChoice, secrets: bool },
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum PassChoice {
    LastFailed,
    /// One that is started for the purpose.
    Now,
    /// The next that starts by itself.
    Next,
}
