//! Schedules, by the cases that every SDK must pass.

use std::time::{Duration, UNIX_EPOCH};

use homeostat_sdk::{Retry, Schedule};
use k8s_openapi::{jiff::Timestamp, serde_json};

use super::*;

fn shared(list: &str) -> Vec<Value> {
    let cases =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../schedule-cases.json")).unwrap();
    serde_json::from_str::<Value>(&cases).unwrap()[list].as_array().unwrap().clone()
}

fn text<'a>(case: &'a Value, key: &str) -> &'a str {
    case[key].as_str().unwrap()
}

fn next(schedule: &str, after: &str) -> String {
    let after = UNIX_EPOCH + after.parse::<Timestamp>().unwrap().as_duration().unsigned_abs();
    let next = Schedule::parse(schedule).unwrap().after(after).duration_since(UNIX_EPOCH).unwrap();
    (Timestamp::UNIX_EPOCH + next).to_string()
}

#[test]
fn the_shared_cases_give_their_times() {
    for case in shared("times") {
        assert_eq!(next(text(&case, "schedule"), text(&case, "after")), text(&case, "next"), "{case}");
    }
}

#[test]
fn a_mistake_is_named_and_waits_for_a_change() {
    let more = ["5é", "500ms", "1h30", "4294967295s1s"]
        .map(|it| json!({"schedule": format!("@every {it}"), "says": "time"}));
    for case in shared("refusals").into_iter().chain(more) {
        let failure = Schedule::parse(text(&case, "schedule")).unwrap_err();
        assert!(failure.message.contains(text(&case, "says")), "{failure}");
        assert_eq!(failure.retry, Retry::OnChange);
    }
}

#[test]
fn the_rarer_forms_that_stored_backups_may_hold_keep_their_meaning() {
    // A Friday.
    let last = "2027-01-01T10:30:00Z";
    for (schedule, expected) in [
        ("*/20 9-17/2 * * *", "2027-01-01T11:00:00Z"),
        ("5,50/5 * * * *", "2027-01-01T10:50:00Z"),
        ("+5 07 * * *", "2027-01-02T07:05:00Z"),
        ("*/1000 * * * *", "2027-01-01T11:00:00Z"),
        ("0 0 15 * 1", "2027-01-04T00:00:00Z"),
        ("0 0 30 2 1", "2027-02-01T00:00:00Z"),
        ("@every 90m", "2027-01-01T12:00:00Z"),
        ("@every 65535h", "2034-06-24T01:30:00Z"),
    ] {
        assert_eq!(next(schedule, last), expected, "{schedule}");
    }
}

#[test]
fn there_is_always_a_next_time() {
    assert_eq!(next("0 0 29 2 *", "2096-02-29T00:00:00Z"), "2104-02-29T00:00:00Z");
    assert_eq!(next("30 6 * * mon", "9000-01-01T00:00:00.5Z"), "9000-01-06T06:30:00Z");
    let hour = Duration::from_secs(3600);
    assert_eq!(Schedule::parse("@hourly").unwrap().after(UNIX_EPOCH - hour), UNIX_EPOCH + hour);
}
