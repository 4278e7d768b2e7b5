use homeostat_sdk::testing::{Harness, WebhookHarness};

use super::*;
use crate::api::{items, name};

const V1: &str = "examples.homeostat.dev/v1";
const ALPHA: &str = "examples.homeostat.dev/v1alpha1";

fn sidecar(name: &str, mode: &str) -> Value {
    json!({"mode": mode, "container": {"name": name, "image": "busybox"}})
}

/// It selects `app=web` and adds `proxy`, but for what `fields` replaces.
fn set(name: &str, fields: Value) -> Value {
    let mut spec =
        json!({"selector": {"matchLabels": {"app": "web"}}, "sidecars": [sidecar("proxy", "Native")]});
    fields.as_object().unwrap().iter().for_each(|(key, value)| spec[key] = value.clone());
    json!({"apiVersion": V1, "kind": "SidecarSet", "metadata": {"name": name}, "spec": spec})
}

fn pod(name: &str, labels: Value) -> Value {
    let spec = json!({
        "initContainers": [{"name": "migrate"}], "containers": [{"name": "app"}], "volumes": [{"name": "data", "own": 1}],
    });
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "labels": labels}, "spec": spec})
}

fn with(sets: &[&Value]) -> WebhookHarness {
    let mut harness = WebhookHarness::new(plugin);
    sets.iter().for_each(|set| harness.insert(set));
    harness
}

fn names<'a>(pod: &'a Value, list: &str) -> Vec<&'a str> {
    items(&pod["spec"][list]).iter().map(name).collect()
}

#[test]
fn a_matching_pod_gets_each_set_once() {
    let volumes = json!([{"name": "data", "emptyDir": {}}, {"name": "tmp", "emptyDir": {}}]);
    let sidecars = json!([sidecar("logs", "Plain"), sidecar("vault", "Native")]);
    let second = set(
        "b",
        json!({"sidecars": sidecars, "volumes": volumes, "imagePullSecrets": [{"name": "registry"}]}),
    );
    let harness = with(&[&set("a", json!({})), &second]);

    let pod = harness.create(pod("p", json!({"app": "web"}))).unwrap().object;
    assert_eq!(names(&pod, "initContainers"), ["proxy", "vault", "migrate"]);
    assert_eq!(pod["spec"]["initContainers"][0]["restartPolicy"], "Always");
    assert_eq!(names(&pod, "containers"), ["app", "logs"]);
    assert_eq!(pod["spec"]["volumes"], json!([{"name": "data", "own": 1}, volumes[1]]));
    assert_eq!(names(&pod, "imagePullSecrets"), ["registry"]);

    let again = harness.create(&pod).unwrap();
    assert!(again.patch.is_empty() && again.warnings.is_empty(), "{again:?}");
}

#[test]
fn other_pods_are_left_alone() {
    let clashing =
        set("b", json!({"selector": {"matchLabels": {"app": "db"}}, "sidecars": [sidecar("app", "Plain")]}));
    let harness = with(&[&set("a", json!({})), &clashing]);
    let (mut mirror, mut elsewhere) = (pod("p", json!({"app": "web"})), pod("p", json!({"app": "web"})));
    mirror["metadata"]["annotations"]["kubernetes.io/config.mirror"] = "1".into();
    elsewhere["metadata"]["namespace"] = "other".into();
    for pod in
        [pod("p", json!({})), pod("p", json!({"app": "web", inject::INJECT: "false"})), mirror, elsewhere]
    {
        assert!(harness.create(&pod).unwrap().patch.is_empty(), "{pod}");
    }
    let taken = harness.create(pod("p", json!({"app": "db"}))).unwrap();
    assert!(taken.patch.is_empty() && taken.warnings[0].contains("SidecarSet b did not add app"));
}

#[test]
fn each_mistake_is_denied_by_name() {
    let container = |field: &str, value: Value| {
        let mut sidecar = sidecar("proxy", "Native");
        sidecar["container"][field] = value;
        json!({"sidecars": [sidecar]})
    };
    for (fields, expected) in [
        (container("name", json!("My_Proxy")), "container \"My_Proxy\": a name holds"),
        (container("image", json!("")), "needs an image"),
        (container("args", json!("-v")), "it is not a container"),
        (container("restartPolicy", json!("Always")), "leave out restartPolicy"),
        (container("ports", json!([{"containerPort": 0}])), "from 1 to 65535"),
        (container("volumeMounts", json!([{"name": "a"}])), "needs a name and a mountPath"),
        (json!({"sidecars": [sidecar("a", "Native"), sidecar("a", "Plain")]}), "listed twice"),
        (json!({"volumes": [{"name": "a"}]}), "volume \"a\": it needs exactly one source"),
        (json!({"selector": {"matchLabels": {"a": "b,c"}}}), "no label can have"),
        (json!({"selector": {"matchExpressions": [{"key": "a", "operator": "In"}]}}), "need values"),
    ] {
        let (harness, bad) = (with(&[]), set("a", fields));
        let denial = harness.create(&bad).unwrap().denial.unwrap_or_default();
        assert!(denial.contains(expected), "{expected}: {denial}");
        assert_eq!(harness.update(&bad, &bad).unwrap().denial, None);
    }
    let doubtful = container("resources", json!({"limits": {"cpu": 0.5}, "request": {}}));
    let admitted = with(&[]).create(set("a", doubtful)).unwrap();
    assert!(admitted.denial.is_none() && admitted.warnings[0].contains("resources.request is misspelt"));
}

#[test]
fn two_sets_may_share_a_containers_name_only_if_no_pod_can_match_both() {
    let harness = with(&[&set("a", json!({}))]);
    let app = |operator: &str, values: &[&str]| json!({"matchExpressions": [{"key": "app", "operator": operator, "values": values}]});
    for (selector, clashes) in [
        (json!({"matchLabels": {"tier": "front"}}), true),
        (json!({"matchLabels": {"app": "db"}}), false),
        (app("In", &["db", "web"]), true),
        (app("NotIn", &["web"]), false),
        (app("Exists", &[]), true),
        (app("DoesNotExist", &[]), false),
    ] {
        let denial = harness.create(set("b", json!({"selector": selector}))).unwrap().denial;
        assert_eq!(
            denial.is_some_and(|it| it.contains("SidecarSet a adds a container proxy")),
            clashes,
            "{selector}"
        );
    }
}

#[test]
fn every_shape_of_set_comes_back_whole_from_the_other_version() {
    let harness = with(&[]);
    for shape in 0..32 {
        let has = |bit: u32| shape >> bit & 1 == 1;
        let mode = |bit| if has(bit) { "Native" } else { "Plain" };
        let mut set = set("a", json!({"sidecars": [sidecar("a", mode(0)), sidecar("b", mode(1))]}));
        for (bit, key, value) in [
            (2, "selector", json!({"matchExpressions": [{"key": "a", "operator": "Exists"}]})),
            (3, "volumes", json!([{"name": "v", "emptyDir": {}}])),
            (4, "imagePullSecrets", json!([{"name": "s"}])),
        ] {
            if has(bit) {
                set["spec"][key] = value;
            }
        }
        let alpha = harness.convert(&set, ALPHA).unwrap();
        assert_eq!(alpha["spec"]["native"], has(0) && has(1));
        assert_eq!(alpha["metadata"]["annotations"].is_object(), has(0) != has(1) || has(2) || has(4));
        assert_eq!(harness.convert(&alpha, V1).unwrap(), set);
    }
}

#[test]
fn the_status_counts_the_pods_that_are_behind() {
    let set = set("a", json!({}));
    let mut harness = Harness::new(plugin, set.clone());
    harness.insert(with(&[&set]).create(pod("new", json!({"app": "web"}))).unwrap().object);
    harness.insert(pod("old", json!({"app": "web"})));
    harness.insert(pod("other", json!({})));
    let counts = |harness: &mut Harness| {
        harness.pass().unwrap();
        ["matchedPods", "updatedPods"].map(|key| harness.parent()["status"][key].clone())
    };
    assert_eq!(counts(&mut harness), [2, 1]);
    assert!(harness.condition("Updated")["message"].as_str().unwrap().contains("such as old"));

    harness.parent_mut()["spec"]["sidecars"][0]["container"]["image"] = "busybox:2".into();
    assert_eq!(counts(&mut harness), [2, 0]);
}

/// A build that fails this would count every Pod that an earlier one injected as behind.
#[test]
fn the_revision_on_a_pod_is_the_same_in_every_build() {
    let injected = with(&[&set("a", json!({}))]).create(pod("p", json!({"app": "web"}))).unwrap().object;
    assert_eq!(inject::revisions(&injected)["a"], "b009416ca7bd0b9c");
}
