//! Readiness, kind by kind.

use homeostat_sdk::{Kind, Owns, Readiness};
use k8s_openapi::api::{apps::v1::StatefulSet, core::v1::Service};

use super::*;

/// For an object in its second generation, which its controller has seen unless `status` says otherwise.
fn judged(kind: &str, spec: Value, mut status: Value) -> String {
    let (api_version, kind) = kind.split_once(' ').unwrap();
    status.as_object_mut().unwrap().entry("observedGeneration").or_insert(2.into());
    let object = json!({"apiVersion": api_version, "kind": kind, "metadata": {"generation": 2}, "spec": spec, "status": status});
    match Readiness::of(&object) {
        Readiness::Ready => "ready".into(),
        Readiness::Waiting(why) => why,
        Readiness::Failed(why) => format!("failed: {why}"),
    }
}

fn counts(all: u32, updated: u32, available: u32) -> Value {
    json!({"replicas": all, "updatedReplicas": updated, "availableReplicas": available})
}

fn says(type_: &str, status: &str, reason: &str) -> Value {
    json!({"conditions": [{"type": type_, "status": status, "reason": reason}]})
}

#[test]
fn a_deployment_is_ready_only_once_its_rollout_is_over() {
    let of = |status| judged("apps/v1 Deployment", json!({"replicas": 2}), status);
    assert_eq!(of(counts(2, 2, 2)), "ready");
    assert_eq!(of(counts(3, 1, 2)), "1 of 2 Pods are updated");
    assert_eq!(of(counts(3, 2, 2)), "old Pods remain");
    assert_eq!(of(counts(2, 2, 1)), "1 of 2 Pods are available");
    assert_eq!(
        of(says("Progressing", "False", "ProgressDeadlineExceeded")),
        "failed: ProgressDeadlineExceeded"
    );
    assert_eq!(of(says("ReplicaFailure", "True", "FailedCreate")), "FailedCreate");
}

#[test]
fn a_workload_that_its_controller_has_not_seen_is_not_ready_even_with_no_replicas() {
    for kind in ["apps/v1 Deployment", "apps/v1 StatefulSet", "apps/v1 DaemonSet", "apps/v1 ReplicaSet"] {
        assert_eq!(judged(kind, json!({"replicas": 0}), json!({})), "ready");
        for observed in [json!(null), json!(1)] {
            assert!(
                judged(kind, json!({"replicas": 0}), json!({"observedGeneration": observed}))
                    .contains("not seen")
            );
        }
    }
}

#[test]
fn pods_that_an_update_strategy_holds_back_are_not_waited_for() {
    let of = |strategy| {
        judged("apps/v1 StatefulSet", json!({"replicas": 3, "updateStrategy": strategy}), counts(3, 1, 3))
    };
    assert_eq!(of(json!({})), "1 of 3 Pods are updated");
    assert_eq!(
        [of(json!({"rollingUpdate": {"partition": 2}})), of(json!({"type": "OnDelete"}))],
        ["ready", "ready"]
    );
    let status = json!({"desiredNumberScheduled": 2, "numberAvailable": 2});
    assert_eq!(judged("apps/v1 DaemonSet", json!({}), status.clone()), "0 of 2 Pods are updated");
    assert_eq!(judged("apps/v1 DaemonSet", json!({"updateStrategy": {"type": "OnDelete"}}), status), "ready");
}

#[test]
fn other_kinds_are_judged_by_their_own_signs() {
    let stale = json!({"conditions": [{"type": "Ready", "status": "True", "observedGeneration": 1}]});
    let cases = [
        ("batch/v1 Job", says("Complete", "True", ""), "ready"),
        ("batch/v1 Job", says("Failed", "True", "BackoffLimitExceeded"), "failed: BackoffLimitExceeded"),
        ("v1 Pod", json!({"phase": "Pending"}), "it is not Ready"),
        ("v1 Pod", json!({"phase": "Succeeded"}), "ready"),
        ("v1 Service", json!({}), "its load balancer has no address"),
        ("v1 Service", json!({"loadBalancer": {"ingress": [{"hostname": "a"}]}}), "ready"),
        ("v1 PersistentVolumeClaim", json!({"phase": "Pending"}), "ready"),
        ("v1 PersistentVolumeClaim", json!({"phase": "Lost"}), "failed: its volume is lost"),
        ("apiextensions.k8s.io/v1 CustomResourceDefinition", json!({}), "it is not Established"),
        ("a.io/v1 Deployment", json!({}), "ready"),
        ("a.io/v1 Thing", says("Ready", "False", "Starting"), "Starting"),
        ("a.io/v1 Thing", says("Stalled", "True", "Stuck"), "failed: Stuck"),
        ("a.io/v1 Thing", stale, "its controller has not seen the latest spec"),
    ];
    for (kind, status, expected) in cases {
        assert_eq!(judged(kind, json!({"type": "LoadBalancer"}), status), expected, "{kind}");
    }
}

#[test]
fn a_child_is_judged_as_its_whole_object_would_be_and_shows_its_status() {
    let reconcile = |_: &Thing, diff: &Diff, _: &Pass| {
        assert_eq!(diff.status_of::<Pod>("unknown")?, &Value::Null);
        let Some(live) = diff[0].live()? else { return Ok(diff.converge()) };
        assert_eq!(diff[0].readiness(), Readiness::of(live));
        Ok(Plan::new().status(json!({"pod": diff.status_of::<Pod>("a")?})).condition(diff.ready()))
    };
    let set = |spec| ("apps/v1", "StatefulSet", spec);
    let status = json!({"observedGeneration": 1, "replicas": 2, "availableReplicas": 2});
    for ((api_version, kind, spec), ready) in [
        (set(json!({"replicas": 2, "updateStrategy": {"type": "OnDelete"}})), "True"),
        (set(json!({"replicas": 2})), "False"),
        (("v1", "Service", json!({"type": "LoadBalancer"})), "False"),
        (("v1", "Pod", json!({})), "False"),
    ] {
        let metadata = json!({"name": "a"});
        let child = json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec});
        let controller = Controller::new("main", listed).reconcile(reconcile);
        let controller = controller.owns::<StatefulSet>().owns::<Service>();
        let mut harness = harness(controller, json!({"children": [child]}));
        harness.pass().unwrap();
        let live = match kind {
            "StatefulSet" => harness.object_mut::<StatefulSet>("a"),
            "Service" => harness.object_mut::<Service>("a"),
            _ => harness.object_mut::<Pod>("a"),
        };
        live["status"] = status.clone();
        harness.pass().unwrap();
        assert_eq!(harness.condition("Ready")["status"], ready, "{child}");
        assert_eq!(harness.parent()["status"]["pod"] == status, kind == "Pod");
    }
}

#[test]
fn a_custom_resource_with_no_status_yet_is_not_ready_unless_it_is_annotated() {
    let ready = |annotations: Value| {
        let metadata = json!({"name": "a", "annotations": annotations});
        let child = json!({"apiVersion": "other.io/v1", "kind": "Queue", "metadata": metadata});
        let controller =
            Controller::new("main", listed).owns_with(Owns::new(&Kind::new("other.io/v1", "Queue")));
        let controller = controller.reconcile(|_, diff, _| Ok(diff.converge().condition(diff.ready())));
        let mut harness = harness(controller, json!({"children": [child]}));
        harness.settle().map(|_| harness.condition("Ready")["message"].clone()).unwrap()
    };
    let advice = r#"if its kind never gets one, annotate it with homeostat.dev/no-status: "true""#;
    assert_eq!(ready(json!({})), format!("Queue a: it has no status yet ({advice})"));
    assert_eq!(ready(json!({"homeostat.dev/no-status": "true"})), "All children are ready");
}
