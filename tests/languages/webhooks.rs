//! The real API server calls each SDK's webhooks, as tests/plugins/conformance/README.md specifies them.

use std::fs;

use homeostat_core::{
    model::sha256::Sha256,
    plugin::{manifest::Manifest, settings::Settings},
};

use crate::support::languages::LANGUAGES;
use crate::support::*;

const COARSE: Kind = ("conformance.homeostat.dev/v1", "Gauge");
const FINE: Kind = ("conformance.homeostat.dev/v2", "Gauge");

fn settings() -> Value {
    let gauges = json!({"group": "conformance.homeostat.dev", "kind": "Gauge", "verbs": ["validate"]});
    json!({
        "config": {"webhooks": true},
        "grant": {"rules": [{"group": "", "kind": "Pod", "verbs": ["mutate"]}, gauges]},
        "limits": {"admissionMs": 29_000, "timeMs": 60_000},
    })
}

/// One host runs each language's plugin in turn, so each also converts what those before it stored.
#[test]
fn the_api_server_calls_the_webhooks_and_conversions_of_each_sdk() {
    let languages = LANGUAGES.iter().filter(|language| **language != "c");
    let plugins: Vec<_> = languages.map(|language| (language, conformance(language))).collect();
    // A CRD whose conversion has gone would stall the garbage collector of a shared control plane.
    let world = World::private(Options::default());
    let mut host = world.stopped_host([plugins[0].1.clone()]);
    host.args = vec!["--webhook-url=https://127.0.0.1:0".into()];
    host.start();
    let settings = Settings::parse(settings().to_string().as_bytes()).unwrap();
    for (language, plugin) in plugins {
        eprintln!("--- {language}");
        host.write_file("conformance.wasm", &plugin.code);
        let digest = settings.digest_with(Sha256::of(&plugin.code)).to_string();
        world.within(&world.host_namespace).wait_for(PLUGIN, "conformance", |plugin| {
            plugin["status"]["digest"] == digest && plugin["status"]["state"] == "Live"
        });
        let api = world.add_namespace(language);
        a_pod_is_edited_and_keeps_what_the_type_does_not_know(&api);
        a_gauge_is_judged(&api);
        both_versions_read_back_whole(&api);
    }
}

fn conformance(language: &str) -> Plugin {
    let folder = format!("tests/plugins/conformance/{language}");
    let text = block_on(load(&folder).describe(r#"{"webhooks": true}"#, &limits())).or_fail("describe");
    Manifest::parse(&text).or_fail("read the manifest");
    let specification = fs::read_to_string(repository("tests/plugins/conformance/README.md")).unwrap();
    let section = specification.split_once("## Webhooks").unwrap().1;
    let expected = section.split("```yaml").nth(1).unwrap().split("```").next().unwrap();
    let mut expected = yaml(&expected.replace("GREETING", "hello"));
    let mut manifest: Value = serde_json::from_str(&text).unwrap();
    (manifest["crds"], expected["crds"]) = (Value::Null, Value::Null);
    assert_eq!(manifest, expected, "in {language}");
    Plugin::built("conformance", &folder).with(settings())
}

/// What the server would store, and what kubectl says beside it.
fn rehearse(api: &Api, object: &Value) -> (Value, String) {
    let arguments = ["create", "--dry-run=server", "--validate=false", "-o=json", "-f=-"];
    let output = api.try_kubectl(&arguments, &object.to_string());
    (serde_json::from_slice(&output.stdout).unwrap_or_default(), String::from_utf8(output.stderr).unwrap())
}

fn a_pod_is_edited_and_keeps_what_the_type_does_not_know(api: &Api) {
    api.apply(object(SERVICE_ACCOUNT, "default", json!({})));
    let container = |name: &str| json!({"name": name, "image": "old", "args": [name]});
    let pod = json!({
        "apiVersion": "v1", "kind": "Pod",
        "metadata": {"generateName": "web-", "labels": {"conformance": "yes"}},
        "spec": {"containers": [container("a"), container("b")], "hostname": "kept"},
    });
    // The API server learns of a registration, and the host of a ConfigMap, a moment after it is written.
    until("the denial", || rehearse(api, &pod).1, |said| said.contains("denied the request: no sidecar"));
    api.apply(object(CONFIG_MAP, "sidecar", json!({"data": {"image": "new"}})));
    let (pod, said) = until("the injection", || rehearse(api, &pod), |(_, said)| said.contains("injected"));

    assert_says(&said, &["Warning: injected for "]);
    assert!(!said.contains("injected for \n"), "{said}");
    let containers = pod["spec"]["containers"].as_array().unwrap();
    let seen: Value = containers.iter().map(|one| json!([one["name"], one["image"], one["args"]])).collect();
    assert_eq!(seen, json!([["sidecar", "new", null], ["a", "new", ["a"]], ["b", "new", ["b"]]]));
    assert_eq!(pod["spec"]["hostname"], "kept");
}

fn a_gauge_is_judged(api: &Api) {
    let gauge =
        |size: i64, note: &str| object(FINE, "judged", json!({"spec": {"millimetres": size, "note": note}}));
    until("the warning", || rehearse(api, &gauge(5, "")).1, |said| said.contains("Warning: only a dry run"));
    assert_says(&api.try_apply(gauge(5, "boom")).unwrap_err().message, &["boom in judge"]);
    api.apply(gauge(5, "keep"));
    assert_says(&api.try_apply(gauge(4, "keep")).unwrap_err().message, &["it may not shrink from 5"]);
    assert_says(&api.try_delete(FINE, "judged", json!({})).unwrap_err().message, &["it is kept"]);
    api.apply(gauge(6, "free"));
    api.delete(FINE, "judged");
}

fn both_versions_read_back_whole(api: &Api) {
    let metadata = json!({"labels": {"a": "b"}, "annotations": {"c": "d"}});
    api.apply(object(
        FINE,
        "fine",
        json!({"metadata": metadata, "spec": {"millimetres": 2500, "note": "é ☃"}}),
    ));
    let coarse = object(COARSE, "coarse", json!({"spec": {"metres": 3}}));
    assert_says(&rehearse(api, &coarse).1, &["Warning: use v2"]);
    api.apply(coarse);
    let condition = json!({
        "type": "Seen", "status": "True", "reason": "Test", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z",
    });
    let status = json!({"status": {"observedGeneration": 1, "conditions": [condition]}});
    let path = format!("{}/status", api.path(FINE, "fine").unwrap());
    block_on(api.client.patch(&path, Patch::Merge, &status)).or_fail("write the status");

    // A list has one instance convert several objects.
    let [coarse, fine] = &api.list(COARSE)[..] else { panic!("{:?}", api.names(COARSE)) };
    assert_eq!(
        [&coarse["spec"], &fine["spec"]],
        [&json!({"metres": 3}), &json!({"metres": 2, "note": "é ☃"})]
    );
    assert_eq!(fine["metadata"]["annotations"], json!({"c": "d", "rest": "500"}));
    assert_eq!(fine["status"], status["status"]);
    assert_eq!(api.get(FINE, "coarse")["spec"], json!({"millimetres": 3000}));

    api.patch(COARSE, "fine", json!({"spec": {"metres": 4}}));
    let fine = api.get(FINE, "fine");
    assert_eq!(fine["spec"], json!({"millimetres": 4500, "note": "é ☃"}));
    assert!(["labels", "annotations"].iter().all(|key| fine["metadata"][key] == metadata[key]), "{fine}");
    assert_eq!(fine["status"], status["status"]);
}
