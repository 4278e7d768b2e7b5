use homeostat_sdk::testing::Harness;
use homeostat_sdk::{Action, Exchange, Reply};

use super::*;
use crate::testing::{claim, claim_name, make_again};

const PREFIX: &str = "etcd.examples.homeostat.dev";

fn cluster(spec: Value) -> Harness {
    Harness::new(crate::plugin, json!({"metadata": {"name": "e", "uid": "parent-1"}, "spec": spec}))
}

/// Runs passes, and gives Services their addresses and starts e-0, as Kubernetes would.
fn run(harness: &mut Harness) -> Vec<Step> {
    let mut steps = Vec::new();
    for _ in 0..8 {
        steps.extend_from_slice(harness.pass().unwrap().steps());
        if harness.object::<Pod>("e-0").is_object() {
            harness.object_mut::<Pod>("e-0")["status"]["phase"] = "Running".into();
        }
        for (name, address) in [("e-client", "10.0.0.9"), ("e-0", "fd00::1"), ("e-1", "fd00::2")] {
            let service = harness.object::<Service>(name);
            if service.is_object() && service["spec"]["clusterIP"].is_null() {
                harness.object_mut::<Service>(name)["spec"]["clusterIP"] = address.into();
            }
        }
    }
    steps
}

/// Answers as a healthy e-0 does that has these other members.
fn answer_with(harness: &mut Harness, others: &[Value]) {
    let members = [&[json!({"ID": "255", "peerURLs": ["http://[fd00::1]:2380"]})], others].concat();
    let reply = json!({"health": "true", "leader": "255", "members": members}).to_string();
    harness.answer(move |_| Ok(Reply::new(200, reply.clone())));
}

fn formed() -> Harness {
    let mut harness = cluster(json!({"size": 1, "version": "3.5.21", "storage": {"size": "1Gi"}}));
    answer_with(&mut harness, &[]);
    run(&mut harness);
    harness.make_ready::<Pod>("e-0");
    run(&mut harness);
    assert_eq!(harness.condition("Ready")["status"], "True");
    harness
}

fn backup_of(version: &str) -> Value {
    let snapshot = json!({"name": "b-0", "number": 0, "takenAt": "2027-01-01T00:00:00Z", "version": version});
    json!({
        "apiVersion": "examples.homeostat.dev/v1", "kind": "EtcdBackup", "metadata": {"name": "b"},
        "spec": {"cluster": "e", "storage": {"size": "1Gi"}}, "status": {"snapshots": [snapshot]},
    })
}

#[test]
fn the_write_that_lets_clients_in_also_seals_the_founder() {
    let mut harness = cluster(json!({"size": 1, "version": "3.5.21"}));
    let marks = |harness: &Harness| {
        let metadata = &harness.object::<Pod>("e-0")["metadata"];
        json!([
            metadata["labels"][pod::SERVING],
            metadata["annotations"][format!("{PREFIX}/initial-cluster-state")]
        ])
    };
    run(&mut harness);
    assert_eq!(marks(&harness), json!(["false", "new"]));
    answer_with(&mut harness, &[]);
    run(&mut harness);
    assert_eq!(marks(&harness), json!(["true", "existing"]));
    let status = &harness.parent()["status"];
    assert_eq!((&status["leader"], &status["members"][0]["id"]), (&json!("e-0"), &json!("ff")));
}

#[test]
fn a_restore_waits_for_its_snapshot_and_uses_the_program_of_that_version() {
    for (version, program, bumps) in
        [("3.4.16", "etcdctl", false), ("3.5.9", "etcdutl", false), ("3.6.0", "etcdutl", true)]
    {
        let mut harness = cluster(json!({"version": "3.6.5", "restore": {"backup": "b"}}));
        run(&mut harness);
        assert_eq!(
            harness.condition("Ready")["message"],
            "The cluster cannot be restored: there is no EtcdBackup b"
        );
        assert!(harness.object::<Pod>("e-0").is_null());

        harness.insert(backup_of(version));
        run(&mut harness);
        let restorer = &harness.object::<Pod>("e-0")["spec"]["initContainers"][0];
        assert_eq!(restorer["image"], format!("gcr.io/etcd-development/etcd:v{version}"));
        assert_eq!(restorer["command"][0], format!("/usr/local/bin/{program}"));
        assert_eq!(restorer["args"].to_string().contains("--bump-revision"), bumps);
    }
}

#[test]
fn a_pod_that_has_failed_is_made_again_on_its_claim_as_it_was() {
    let mut harness = formed();
    let before = harness.object::<Pod>("e-0")["spec"].clone();
    harness.object_mut::<Pod>("e-0")["status"] = json!({"phase": "Failed", "reason": "Evicted"});
    harness.parent_mut()["spec"]["nodeSelector"] = json!({"no": "such-node"});
    run(&mut harness);
    let pod = harness.object::<Pod>("e-0");
    assert_eq!((&pod["spec"], &pod["status"]), (&before, &json!({"phase": "Running"})));
}

#[test]
fn a_cluster_is_recovered_only_without_a_leader_and_from_its_own_backup() {
    for (leader, backed_up, is_namesake, reason, is_kept) in [
        ("255", "e", false, "Unhealthy", true),
        ("0", "other", false, "NoQuorum", true),
        ("0", "e", true, "NoQuorum", true),
        ("0", "e", false, "Founding", false),
    ] {
        let (mut harness, mut backup) = (formed(), backup_of("3.5.21"));
        backup["spec"]["cluster"] = backed_up.into();
        backup["status"]["snapshots"][0]["clusterUid"] =
            if is_namesake { "earlier".into() } else { harness.parent()["status"]["clusterUid"].clone() };
        harness.insert(backup);
        harness.parent_mut()["spec"]["recovery"] = json!({"backup": "b"});
        let unready =
            json!({"type": "Ready", "status": "False", "lastTransitionTime": "2020-01-01T00:00:00Z"});
        harness.object_mut::<Pod>("e-0")["status"]["conditions"] = json!([unready]);
        let reply = json!({"health": "false", "leader": leader}).to_string();
        harness.answer(move |_| Ok(Reply::new(200, reply.clone())));
        run(&mut harness);
        harness.advance(Duration::from_secs(300));
        run(&mut harness);
        assert_eq!(harness.condition("Ready")["reason"], reason);
        assert_eq!(harness.object::<Pod>("e-0").is_object(), is_kept);
        assert!(claim(&harness, 0).is_object());
    }
}

#[test]
fn a_member_has_a_claim_unless_the_cluster_is_ephemeral() {
    for (ephemeral, size) in [(false, json!("8Gi")), (true, Value::Null)] {
        let mut harness = cluster(json!({"size": 1, "version": "3.5.21", "ephemeral": ephemeral}));
        run(&mut harness);
        assert_eq!(claim(&harness, 0)["spec"]["resources"]["requests"]["storage"], size);
        assert_eq!(harness.object::<Pod>("e-0")["spec"]["volumes"][0]["emptyDir"].is_object(), ephemeral);
    }
}

#[test]
fn a_full_database_is_neither_ready_nor_available_whether_or_not_its_members_count_as_healthy() {
    for health in ["true", "false"] {
        let mut harness = formed();
        let member = json!({"ID": "255", "peerURLs": ["http://[fd00::1]:2380"]});
        let errors = ["memberID:255 alarm:NOSPACE "];
        let reply = json!({"health": health, "leader": "255", "members": [member], "errors": errors});
        harness.answer(move |_| Ok(Reply::new(200, reply.to_string())));
        run(&mut harness);
        for condition in ["Ready", "Available"].map(|type_| harness.condition(type_)) {
            assert_eq!(
                (&condition["status"], &condition["reason"]),
                (&json!("False"), &json!("DatabaseFull"))
            );
        }
    }
}

#[test]
fn a_restore_does_not_choose_between_clusters_and_keeps_the_uid_of_the_one_that_is_named() {
    let mut harness = cluster(json!({"version": "3.5.21", "restore": {"backup": "b"}}));
    let mut backup = backup_of("3.5.21");
    let snapshot = |name: &str, uid: &str| {
        let mut snapshot = backup["status"]["snapshots"][0].clone();
        (snapshot["name"], snapshot["clusterUid"]) = (name.into(), uid.into());
        snapshot
    };
    let (empty, full) = (snapshot("b-1", "empty"), snapshot("b-0", "full"));
    for (status, says) in [
        (json!({"snapshots": [empty], "unchecked": [full]}), "is checking b-0"),
        (json!({"snapshots": [empty, full]}), "b-1 (2027-01-01T00:00:00Z), b-0 ("),
    ] {
        backup["status"] = status;
        harness.insert(&backup);
        run(&mut harness);
        let message = harness.condition("Ready")["message"].as_str().unwrap();
        assert!(message.contains(says) && harness.object::<Pod>("e-0").is_null(), "{message}");
    }
    harness.parent_mut()["spec"]["restore"]["snapshot"] = "b-0".into();
    run(&mut harness);
    assert_eq!(
        harness.object::<Pod>("e-0")["spec"]["volumes"][1]["persistentVolumeClaim"]["claimName"],
        "b-0"
    );
    assert_eq!(harness.parent()["status"]["clusterUid"], "full");
}

#[test]
fn a_parent_that_is_made_again_finds_its_members_whatever_its_status_and_whichever_children_are_left() {
    let mut first = cluster(json!({"size": 1, "version": "3.5.21"}));
    run(&mut first);
    let founding = first.parent()["status"].clone();
    answer_with(&mut first, &[]);
    first.make_ready::<Pod>("e-0");
    run(&mut first);
    let latest = first.parent()["status"].clone();
    let mut of_another = latest.clone();
    (of_another["revision"], of_another["clusterUid"]) = (100.into(), "another".into());
    of_another["members"][0]["stage"] = "Removed".into();

    let as_they_are: fn(&mut Value) -> bool = |_| true;
    let only_claims = |child: &mut Value| child["kind"] == "PersistentVolumeClaim";
    let at_new_addresses = |child: &mut Value| {
        if child["kind"] == "Service" {
            child["spec"]["clusterIP"] = "fd00::99".into();
        }
        true
    };
    for status in [json!({}), founding, latest.clone(), of_another] {
        for restore in [as_they_are, only_claims, at_new_addresses] {
            let mut harness = make_again(&first, status.clone(), restore);
            answer_with(&mut harness, &[]);
            run(&mut harness);
            let (now, pod) = (&harness.parent()["status"], harness.object::<Pod>("e-0"));
            assert_eq!(
                (&now["clusterUid"], &now["leader"]),
                (&latest["clusterUid"], &json!("e-0")),
                "{status}"
            );
            assert_eq!((&now["size"], &now["nextMember"]), (&json!(1), &json!(1)));
            assert_eq!(claim(&harness, 0)["metadata"]["uid"], claim(&first, 0)["metadata"]["uid"]);
            assert_eq!(pod["spec"], first.object::<Pod>("e-0")["spec"]);
            assert_eq!(pod["metadata"]["annotations"][pod::SEALED], "true");
            assert_eq!(harness.object::<Service>("e-0")["spec"]["clusterIP"], "fd00::1");
        }
    }
}

#[test]
fn a_status_whose_claims_are_gone_starts_no_empty_cluster() {
    let first = formed();
    let mut harness = make_again(&first, first.parent()["status"].clone(), |_| false);
    run(&mut harness);
    assert_eq!(harness.condition("Ready")["reason"], "NoQuorum");
    assert!(harness.object::<Pod>("e-0").is_null() && claim(&harness, 0).is_null());
}

#[test]
fn with_no_copy_of_the_roster_an_erased_status_changes_nothing() {
    let mut harness = make_again(&formed(), json!({}), |child| {
        child["metadata"]["annotations"][format!("{PREFIX}/roster.v1")] = "".into();
        true
    });
    let before: Vec<Value> = harness.objects().cloned().collect();
    assert_eq!(harness.pass().unwrap_err().reason, "StatusLost");
    assert!(harness.objects().eq(&before));
}

#[test]
fn the_claim_of_a_member_that_has_left_is_deleted() {
    let mut harness = formed();
    harness.parent_mut()["spec"]["size"] = 2.into();
    run(&mut harness);
    let name = claim_name(&harness, 1);
    assert!(name.starts_with("e-1-"), "{name}");
    answer_with(
        &mut harness,
        &[json!({"ID": "16", "peerURLs": ["http://[fd00::2]:2380"], "isLearner": true})],
    );
    run(&mut harness);
    harness.parent_mut()["spec"]["size"] = 1.into();
    answer_with(&mut harness, &[]);
    run(&mut harness);
    assert!(harness.object::<PersistentVolumeClaim>(&name).is_null() && claim(&harness, 0).is_object());
}

#[test]
fn an_unknown_learner_is_removed_and_an_unknown_voter_is_left_to_its_owner() {
    let calls = |learner: bool| {
        let mut harness = formed();
        answer_with(
            &mut harness,
            &[json!({"ID": "16", "peerURLs": ["http://x:2380"], "isLearner": learner})],
        );
        let body = |step: &Step| match &step.action {
            Action::Call(request) => match &request.exchange {
                Exchange::Http { url, body, .. } => Some(format!("{url} {}", String::from_utf8_lossy(body))),
                _ => None,
            },
            _ => None,
        };
        (run(&mut harness).iter().find_map(body), harness.condition("Ready")["reason"].clone())
    };
    assert_eq!(calls(true).0.unwrap(), r#"http://[fd00::1]:2379/v3/cluster/member/remove {"ID":"16"}"#);
    assert_eq!(calls(false), (None, json!("UnknownMember")));
}

#[test]
fn a_name_that_no_service_can_have_is_refused() {
    for name in ["a.b", "1a", &"a".repeat(41)] {
        let mut harness = cluster(json!({"version": "3.5.21"}));
        harness.parent_mut()["metadata"]["name"] = name.into();
        assert!(harness.pass().unwrap_err().message.contains("at most 40 characters"));
    }
}

#[test]
fn the_budget_covers_all_that_may_vote_and_does_not_fall_with_a_dismissal() {
    for (size, stages, least) in [
        (1, "Voting", 1),
        (3, "Voting Voting Voting", 2),
        (3, "Voting Voting Voting Learning", 3),
        (3, "Voting Voting Voting Leaving", 3),
        (3, "Voting Voting Leaving", 3),
        (3, "Voting Voting Learning", 3),
        (5, "Voting Voting Voting Voting Joining", 4),
    ] {
        let mut harness = formed();
        let stages: Vec<&str> = stages.split(' ').collect();
        let member = |(number, stage): (usize, &&str)| {
            json!({
                "name": format!("e-{number}"), "number": number, "stage": stage, "version": "3.5.21",
                "healthy": true, "since": "2023-01-01T00:00:00Z",
            })
        };
        let mut members: Vec<Value> = stages.iter().enumerate().map(member).collect();
        // The one that has a Pod takes the last stage.
        let last = members.len() - 1;
        members[0] = harness.parent()["status"]["members"][0].clone();
        (members[0]["stage"], members[last]["stage"]) = (stages[last].into(), stages[0].into());
        let parent = harness.parent_mut();
        parent["status"]["revision"] = 100.into();
        parent["spec"]["size"] = size.into();
        (parent["status"]["nextMember"], parent["status"]["members"]) =
            (members.len().into(), members.into());
        harness.pass().unwrap();

        let budget = &harness.object::<PodDisruptionBudget>("e")["spec"];
        assert_eq!(budget["minAvailable"], least, "{stages:?}");
        let label = &harness.object::<Pod>("e-0")["metadata"]["labels"][pod::SEALED];
        assert_eq!(*label == budget["selector"]["matchLabels"][pod::SEALED], stages[last] != "Joining");
    }
}

#[test]
fn a_sealed_pod_whose_restorer_fails_is_made_again_without_it_if_it_has_a_claim() {
    let ended = |code: i32| json!({"terminated": {"exitCode": code}});
    let waiting = json!({"waiting": {"reason": "CrashLoopBackOff"}});
    for (is_sealed, has_claim, state, is_replaced) in [
        (true, true, ended(1), true),
        (true, true, waiting, true),
        (true, true, ended(0), false),
        (true, false, ended(1), false),
        (false, true, ended(1), false),
    ] {
        let mut harness =
            cluster(json!({"version": "3.5.21", "ephemeral": !has_claim, "restore": {"backup": "b"}}));
        harness.insert(backup_of("3.5.21"));
        if is_sealed {
            answer_with(&mut harness, &[]);
        }
        run(&mut harness);
        run(&mut harness);
        let restorer = json!({"name": "restore", "state": state, "lastState": ended(1)});
        harness.object_mut::<Pod>("e-0")["status"]["initContainerStatuses"] = json!([restorer]);
        run(&mut harness);
        let spec = &harness.object::<Pod>("e-0")["spec"];
        assert!(spec.is_object());
        assert_eq!(spec["initContainers"].is_null(), is_replaced, "{is_sealed} {has_claim} {state}");
    }
}
