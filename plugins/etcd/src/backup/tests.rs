use homeostat_sdk::testing::Harness;

use super::*;
use crate::numbered::number_of;
use crate::testing::{claim, claim_name, make_again};

fn backup(schedule: Option<&str>) -> Harness {
    let spec = json!({"cluster": "e", "schedule": schedule, "keep": 2, "storage": {"size": "1Gi"}});
    let parent = json!({"kind": "EtcdBackup", "metadata": {"name": "b", "uid": "parent-1"}, "spec": spec});
    let mut harness = Harness::new(crate::plugin, parent);
    harness.insert(cluster(true));
    harness
}

fn cluster(quorum: bool) -> Value {
    let member = json!({
        "name": "e-0", "number": 0, "stage": "Voting", "version": "3.5.21", "healthy": quorum,
        "since": "2023-01-01T00:00:00Z",
    });
    json!({
        "apiVersion": "examples.homeostat.dev/v1", "kind": "EtcdCluster", "metadata": {"name": "e"},
        "spec": {"version": "3.5.21"},
        "status": {
            "quorum": quorum, "members": [member], "version": "3.5.21", "endpoint": "http://10.0.0.9:2379",
            "clusterUid": "old",
        },
    })
}

/// The children once the time has passed.
fn after(harness: &mut Harness, seconds: u64) -> Vec<String> {
    harness.advance(Duration::from_secs(seconds));
    (0..6).for_each(|_| drop(harness.pass().unwrap()));
    let children = harness.objects().filter(|object| object["kind"] != "EtcdCluster");
    let short = |child: &Value| {
        let job = if name_of(child).contains("check") { "check" } else { "job" };
        format!("{} {}", if child["kind"] == "Job" { job } else { "claim" }, number_of(child).unwrap())
    };
    let mut children: Vec<String> = children.map(short).collect();
    children.sort_by_key(|child| (child.starts_with("claim"), child.clone()));
    children
}

/// Ends the Job for the snapshot with this number.
fn end(harness: &mut Harness, number: u32, is_success: bool) {
    let job = harness.objects().find(|job| job["kind"] == "Job" && number_of(job) == Some(number)).unwrap();
    let (name, type_) = (name_of(job).to_owned(), if is_success { "Complete" } else { "Failed" });
    let condition = json!({"type": type_, "status": "True", "message": "out of time"});
    harness.object_mut::<Job>(&name)["status"] = json!({"conditions": [condition]});
    after(harness, 0);
}

/// With snapshots 0 and 1. Returns too the status from when each was being taken.
fn with_two() -> (Harness, [Value; 2]) {
    let mut harness = backup(Some("@every 1h"));
    let statuses = [0, 1].map(|number| {
        after(&mut harness, u64::from(number) * 3600);
        let status = harness.parent()["status"].clone();
        end(&mut harness, number, true);
        status
    });
    (harness, statuses)
}

fn listed(harness: &Harness, list: &str) -> Vec<Value> {
    let snapshots = harness.parent()["status"][list].as_array().unwrap();
    snapshots.iter().map(|snapshot| snapshot["number"].clone()).collect()
}

#[test]
fn without_a_schedule_there_is_one_snapshot_even_if_it_is_deleted() {
    let mut harness = backup(None);
    assert_eq!(after(&mut harness, 0), ["job 0", "claim 0"]);
    end(&mut harness, 0, true);
    assert_eq!(after(&mut harness, 100_000), ["claim 0"]);
    assert_eq!(harness.condition("Ready")["status"], "True");

    harness.remove::<PersistentVolumeClaim>(&claim_name(&harness, 0));
    assert!(after(&mut harness, 0).is_empty());
    assert_eq!(harness.condition("Ready")["reason"], "SnapshotsLost");
}

#[test]
fn the_oldest_snapshot_goes_only_once_a_new_one_is_complete() {
    let mut harness = backup(Some("@every 1h"));
    after(&mut harness, 0);
    end(&mut harness, 0, true);
    assert_eq!(after(&mut harness, 3599), ["claim 0"]);
    after(&mut harness, 1);
    end(&mut harness, 1, true);
    assert_eq!(after(&mut harness, 3600), ["job 2", "claim 0", "claim 1", "claim 2"]);

    let failed = claim_name(&harness, 2);
    end(&mut harness, 2, false);
    assert_eq!(after(&mut harness, 0), ["claim 0", "claim 1"]);
    assert_eq!(
        harness.condition("Ready")["message"],
        format!("{failed} failed, and another is tried: out of time")
    );

    after(&mut harness, 60);
    end(&mut harness, 3, true);
    assert_eq!(after(&mut harness, 0), ["claim 1", "claim 3"]);
    assert_eq!(
        harness.condition("Ready")["message"],
        format!("The latest snapshot is {}", claim_name(&harness, 3))
    );
}

#[test]
fn no_snapshot_is_taken_of_a_cluster_without_its_quorum() {
    let mut harness = backup(None);
    harness.insert(cluster(false));
    assert!(after(&mut harness, 0).is_empty());
    assert_eq!(harness.condition("Ready")["message"], "EtcdCluster e is not available");
}

#[test]
fn a_snapshot_has_no_owner_to_go_with_and_a_bad_schedule_costs_none() {
    let (mut harness, _) = with_two();
    assert!(claim(&harness, 1).is_object() && claim(&harness, 1)["metadata"]["ownerReferences"].is_null());
    harness.parent_mut()["spec"]["schedule"] = "daily".into();
    assert!(harness.pass().unwrap_err().message.starts_with("spec.schedule: \"daily\" is not a schedule"));
    assert!(claim(&harness, 0).is_object());
}

#[test]
fn a_parent_that_is_made_again_lists_the_snapshots_whatever_its_status() {
    let (first, [early, late]) = with_two();
    for status in [json!({}), early, late, first.parent()["status"].clone()] {
        let mut harness = make_again(&first, status, |_| true);
        assert_eq!(after(&mut harness, 3600), ["claim 0", "claim 1"]);
        assert_eq!(harness.parent()["status"]["snapshots"], first.parent()["status"]["snapshots"]);
        assert_eq!(after(&mut harness, 3600), ["job 2", "claim 0", "claim 1", "claim 2"]);
    }
}

#[test]
fn a_claim_that_is_made_again_is_a_snapshot_only_once_a_job_has_read_it() {
    let (first, _) = with_two();
    for status in [json!({}), first.parent()["status"].clone()] {
        let mut harness = make_again(&first, status, |object| {
            object["metadata"]["uid"] = format!("{:?}-new", number_of(object)).into();
            true
        });
        assert_eq!(after(&mut harness, 0), ["check 0", "check 1", "claim 0", "claim 1"]);
        assert!(listed(&harness, "snapshots").is_empty());
        assert_eq!(harness.condition("Ready")["reason"], "Checking");

        end(&mut harness, 0, true);
        end(&mut harness, 1, false);
        assert_eq!(after(&mut harness, 0), ["check 1", "claim 0", "claim 1"]);
        assert_eq!([listed(&harness, "snapshots"), listed(&harness, "unreadable")], [[0], [1]]);
    }
}

#[test]
fn no_claim_is_deleted_merely_because_the_status_does_not_list_it() {
    let (first, _) = with_two();
    for (erased, left) in [
        (&["checked"][..], &["check 0", "check 1", "claim 0", "claim 1"][..]),
        (&["checked", "snapshot.v1"], &["job 2", "claim 0", "claim 1", "claim 2"]),
    ] {
        let mut harness = make_again(&first, json!({"nextSnapshot": 2}), |object| {
            for key in erased {
                object["metadata"]["annotations"][format!("etcd.examples.homeostat.dev/{key}")] = Value::Null;
            }
            true
        });
        assert_eq!(after(&mut harness, 0), left);
    }
}

#[test]
fn a_claim_says_what_it_holds_in_the_first_format() {
    let mut harness = backup(None);
    after(&mut harness, 0);
    let said = |key: &str| {
        &claim(&harness, 0)["metadata"]["annotations"][format!("etcd.examples.homeostat.dev/{key}")]
    };
    let snapshot = json!({
        "name": claim_name(&harness, 0), "number": 0, "takenAt": "2023-11-14T22:13:20Z", "version": "3.5.21",
        "clusterUid": "old",
    });
    assert_eq!(said("snapshot.v1").as_str().unwrap().parse::<Value>().unwrap(), snapshot);
    assert_eq!(said("checked"), "incomplete");
}

#[test]
fn a_status_whose_claims_are_gone_lists_none_and_a_schedule_takes_another_at_once() {
    let (first, _) = with_two();
    let only_cluster = |object: &mut Value| object["kind"] == "EtcdCluster";
    let mut harness = make_again(&first, first.parent()["status"].clone(), only_cluster);
    assert_eq!(after(&mut harness, 0), ["job 2", "claim 2"]);
    assert!(listed(&harness, "snapshots").is_empty());
    assert_eq!(harness.condition("Ready")["status"], "False");
}

#[test]
fn a_snapshot_of_a_cluster_that_has_moved_is_begun_again() {
    let mut harness = backup(None);
    after(&mut harness, 0);
    let mut moved = cluster(true);
    moved["status"]["endpoint"] = "http://10.0.0.8:2379".into();
    harness.insert(moved);
    assert_eq!(after(&mut harness, 0), ["job 1", "claim 1"]);
}

#[test]
fn a_cluster_that_is_made_again_pushes_out_only_its_own_snapshots() {
    let mut harness = backup(Some("@every 1h"));
    for (number, uid) in ["old", "old", "new", "new", "new"].into_iter().enumerate() {
        let mut cluster = cluster(true);
        cluster["status"]["clusterUid"] = uid.into();
        harness.insert(cluster);
        after(&mut harness, 3600);
        end(&mut harness, number as u32, true);
    }
    assert_eq!(after(&mut harness, 0), ["claim 0", "claim 1", "claim 3", "claim 4"]);
}
