//! Times in whole seconds, which is how a status holds them.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use homeostat_sdk::{Pass, Schedule};
pub use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;

pub fn now(pass: &Pass) -> Time {
    of(pass.now())
}

/// The schedule's first time that is later than `last`.
pub fn next(schedule: &Schedule, last: &Time) -> Time {
    of(schedule.after(UNIX_EPOCH + Duration::from_secs(last.0.as_second().try_into().unwrap_or(0))))
}

fn of(time: SystemTime) -> Time {
    at(time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs() as i64))
}

pub fn at(second: i64) -> Time {
    Time(Timestamp::from_second(second).unwrap_or(Timestamp::MAX))
}

pub fn seconds_between(earlier: &Time, later: &Time) -> i64 {
    later.0.as_second() - earlier.0.as_second()
}
