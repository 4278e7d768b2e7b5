use homeostat_sdk::{Action, Exchange, HostError, Reply, testing::Harness};

use super::*;

/// A Restart of the running Pods `a`, `b` and `c`.
fn restart(mut spec: Value) -> Harness {
    if spec["selector"].is_null() {
        spec["selector"] = json!({"matchLabels": {"app": "web"}});
    }
    let mut harness = Harness::new(crate::plugin, json!({"metadata": {"name": "restart"}, "spec": spec}));
    for name in ["a", "b", "c"] {
        let status = json!({"name": "main", "restartCount": 4, "ready": true, "state": {"running": {}}});
        harness.insert(json!({
            "apiVersion": "v1", "kind": "Pod",
            "metadata": {"name": name, "uid": name, "labels": {"app": "web"}},
            "spec": {"containers": [{"name": "main"}]},
            "status": {"containerStatuses": [status]},
        }));
    }
    harness.answer(|_| Ok(Reply::new(0, "")));
    harness
}

/// The Pods that get a signal in the next few passes.
fn signalled(harness: &mut Harness) -> Vec<String> {
    let steps = (0..4).flat_map(|_| harness.pass().unwrap().steps().to_vec());
    let pod_of = |step: Step| match step.action {
        Action::Call(Request { exchange: Exchange::Exec { pod, .. }, .. }) => Some(pod.name),
        _ => None,
    };
    steps.filter_map(pod_of).collect()
}

fn come_back(harness: &mut Harness, pod: &str, is_ready: bool) {
    let status = &mut harness.object_mut::<Pod>(pod)["status"]["containerStatuses"][0];
    (status["restartCount"], status["ready"]) = (5.into(), is_ready.into());
}

fn states(harness: &Harness) -> Vec<&str> {
    items(&harness.parent()["status"]["containers"]).iter().map(|target| text(&target["state"])).collect()
}

#[test]
fn a_batch_starts_when_the_one_before_is_ready_again() {
    let mut harness = restart(json!({"batchSize": 2}));
    assert_eq!(signalled(&mut harness), ["a", "b"]);
    come_back(&mut harness, "a", true);
    come_back(&mut harness, "b", false);
    assert!(signalled(&mut harness).is_empty());
    come_back(&mut harness, "b", true);
    assert_eq!(signalled(&mut harness), ["c"]);
    come_back(&mut harness, "c", true);
    assert!(signalled(&mut harness).is_empty());
    assert_eq!(harness.parent()["status"]["phase"], "Succeeded");
}

#[test]
fn a_container_that_stays_unready_stops_the_rest_and_one_that_ignores_the_signal_does_not() {
    let mut harness = restart(json!({}));
    assert_eq!(signalled(&mut harness), ["a"]);
    harness.advance(Duration::from_secs(120));
    assert_eq!(signalled(&mut harness), ["b"]);
    come_back(&mut harness, "b", false);
    harness.advance(Duration::from_secs(120));
    assert!(signalled(&mut harness).is_empty());
    assert_eq!(states(&harness), ["Ignored", "Unready", "Cancelled"]);
    assert_eq!(harness.condition("Finished")["reason"], "Unready");
}

#[test]
fn a_signal_whose_record_was_lost_is_not_sent_to_the_restarted_container() {
    let mut harness = restart(json!({}));
    harness.pass().unwrap();
    assert_eq!(states(&harness)[0], "Due");
    come_back(&mut harness, "a", false);
    assert!(signalled(&mut harness).is_empty());
}

#[test]
fn a_signal_that_could_not_be_sent_is_tried_until_the_time_is_up() {
    let mut harness = restart(json!({"batchSize": 3}));
    harness.answer(|_| Err(HostError::new("Forbidden", "no exec")));
    assert_eq!(signalled(&mut harness), ["a", "b", "c"].repeat(3));
    harness.advance(Duration::from_secs(120));
    harness.pass().unwrap();
    assert_eq!(states(&harness), ["Refused"; 3]);
    assert!(text(&harness.condition("Ready")["message"]).contains("no exec"));
}

#[test]
fn no_signal_goes_where_process_1_is_not_the_containers_or_would_stay_down() {
    let mut harness = restart(json!({}));
    harness.object_mut::<Pod>("a")["spec"]["hostPID"] = true.into();
    harness.object_mut::<Pod>("b")["spec"]["shareProcessNamespace"] = true.into();
    harness.object_mut::<Pod>("c")["spec"]["restartPolicy"] = "OnFailure".into();
    assert!(signalled(&mut harness).is_empty());
    assert_eq!(states(&harness), ["Refused"; 3]);
}

#[test]
fn a_later_pod_of_the_same_name_is_left_alone() {
    let mut harness = restart(json!({}));
    assert_eq!(signalled(&mut harness), ["a"]);
    harness.object_mut::<Pod>("b")["metadata"]["uid"] = "another".into();
    come_back(&mut harness, "a", true);
    assert_eq!(signalled(&mut harness), ["c"]);
    assert_eq!(states(&harness), ["Restarted", "Gone", "Signalled"]);
}

#[test]
fn a_selector_that_is_empty_or_holds_syntax_is_refused_and_one_that_matches_nothing_says_so() {
    let expression =
        |key: &str, operator: &str| json!({"matchExpressions": [{"key": key, "operator": operator}]});
    for selector in
        [json!({}), json!({"matchLabels": {"a": "b,c"}}), expression("", "Exists"), expression("a", "In")]
    {
        let mut harness = restart(json!({"selector": selector}));
        assert!(signalled(&mut harness).is_empty());
        assert_eq!(harness.condition("Finished")["reason"], "Invalid", "{selector}");
    }
    let mut harness = restart(json!({"containers": ["absent"]}));
    harness.pass().unwrap();
    assert_eq!(harness.condition("Finished")["reason"], "NoMatch");
}
