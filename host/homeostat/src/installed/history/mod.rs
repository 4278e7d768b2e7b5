//! How `explain`, `record` and `logs` ask a running host.

pub mod client;
mod error;
pub mod follower;
pub mod parent;
pub mod subject;

/// To the second, in UTC.
pub fn format_time(ms: u64) -> String {
    i64::try_from(ms / 1000)
        .ok()
        .and_then(|second| jiff::Timestamp::from_second(second).ok())
        .unwrap_or_default()
        .to_string()
}
