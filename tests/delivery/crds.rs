//! Who may replace a CRD, and with what.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;

use homeostat_cluster::{Cluster, crds};

use super::*;

fn things(stage: &Stage) -> Value {
    stage.get(CRD, &format!("things.{}", stage.group))
}

fn with_crds(plugin: Plugin, crds: Value) -> Plugin {
    plugin.with(json!({"config": {"manifest": {"crds": crds}}}))
}

/// The CRD of Things, with just these text fields in its spec.
fn with_fields(stage: &Stage, fields: &[&str]) -> Value {
    let mut crd = stage.crd("Thing");
    let fields: Value = fields.iter().map(|field| (*field, json!({"type": "string"}))).collect();
    crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"] =
        json!({"type": "object", "properties": fields});
    crd
}

fn has_field(stage: &Stage, field: &str) -> bool {
    !things(stage)["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]["properties"]
        [field]
        .is_null()
}

#[test]
fn the_plugin_that_installed_a_crd_keeps_it_and_the_other_says_so() {
    let (stage, mut host) = Stage::serving(&["a"]);
    let before = things(&stage);
    host.install(&Plugin::puppet(stage.manifest("another", "Thing", &[])));
    stage.system.wait_for_plugin("another", "Refused", "plugin demo installed it first");
    host.restart();
    stage.assert_served_by("a", "1");
    stage.system.wait_for_plugin("another", "Refused", "plugin demo installed it first");
    assert_eq!(things(&stage), before);
}

#[test]
fn no_crd_is_installed_for_a_kind_that_something_else_serves() {
    let (stage, host) = Stage::serving(&["a"]);
    let (mut twin, name) = (stage.crd("Twin"), format!("twins.{}", stage.group));
    twin["spec"]["names"]["kind"] = "Thing".into();
    let plugin = Plugin::puppet(stage.manifest("another", "Other", &[]));
    host.install(&with_crds(plugin, json!([stage.crd("Other"), twin])));
    stage.system.wait_for_plugin("another", "Refused", "is served as things already");
    assert!(stage.get(CRD, &name).is_null());
}

#[test]
fn a_crd_that_someone_else_installed_is_taken_over_only_with_a_grant() {
    let stage = Stage::new();
    let name = stage.apply(stage.crd("Thing"))["metadata"]["name"].take();
    stage.set_note("a", "");
    let host = stage.host([stage.demo("1")]);
    stage.wait_for_state("Refused", "grant.takeOver.crds");
    host.assert_no_writes();
    host.install(&stage.demo("1").with(json!({"grant": {"takeOver": {"crds": [name]}}})));
    stage.wait_for_version("a", "1");
    assert_eq!(things(&stage)["metadata"]["annotations"]["homeostat.dev/plugin"], "demo");
}

#[test]
fn the_first_pass_of_a_version_sees_the_defaults_of_its_crd_in_parents_that_exist() {
    let (stage, host) = Stage::serving(&["a"]);
    let mut crd = with_fields(&stage, &["note", "size"]);
    crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]["properties"]["size"]["default"] =
        "small".into();
    let child =
        object(CONFIG_MAP, "${name}", json!({"data": {"version": "2", "size": "<${parent.spec.size}>"}}));
    let second = stage.demo("2").with(json!({"config": {"script": {"children": [child]}}}));
    host.settle();
    host.proxy.forget_requests();
    host.install(&with_crds(second, json!([crd])));
    stage.wait_for_version("a", "2");
    let writes = host.proxy.requests(&Match::writes().resource("configmaps").name("a"));
    assert_eq!(writes[0].json()["data"]["size"], "<small>");
}

#[test]
fn a_crd_that_would_drop_a_stored_version_is_refused() {
    let (stage, host) = Stage::serving(&["a"]);
    let second = stage
        .demo("2")
        .settings
        .to_string()
        .replace(r#""name":"v1""#, r#""name":"v2""#)
        .replace(".example/v1", ".example/v2");
    host.write_file("demo.yaml", second.as_bytes());
    stage.wait_for_state("Refused", "drop the stored version v1");
    stage.assert_served_by("a", "1");
}

#[test]
fn a_field_can_be_dropped_only_once_no_object_uses_it() {
    let stage = Stage::new();
    let host = stage.host([with_crds(stage.demo("1"), json!([with_fields(&stage, &["note", "colour"])]))]);
    stage.add_parents(&["a"], "1");
    // Outside the plugin's grant, and just as much at stake.
    let elsewhere = stage.add_namespace("other");
    elsewhere.apply(object(stage.thing, "red", json!({"spec": {"colour": "red"}})));
    host.install(&with_crds(stage.demo("2"), json!([with_fields(&stage, &["note"])])));
    stage.wait_for_state(
        "Refused",
        &format!("drop the field .spec.colour, which Thing {}/red uses", elsewhere.namespace),
    );
    assert!(has_field(&stage, "colour"));
    stage.assert_served_by("a", "1");

    elsewhere.delete(stage.thing, "red");
    stage.wait_for_version("a", "2");
    assert!(!has_field(&stage, "colour"));
}

#[test]
fn a_shadow_run_installs_no_crd_and_a_rollback_restores_none() {
    let stage = Stage::new();
    let mut host = stage.host([with_crds(stage.demo("1"), json!([with_fields(&stage, &["note"])]))]);
    stage.add_parents(&["a"], "1");
    let (crds, extra) = (
        json!([with_fields(&stage, &["note", "size"]), stage.crd("Extra")]),
        format!("extras.{}", stage.group),
    );
    host.install(&with_crds(stage.childless("2"), crds.clone()));
    stage.wait_for_state("Held", "");
    assert!(!has_field(&stage, "size") && stage.get(CRD, &extra).is_null());

    host.install(&with_crds(stage.demo("3"), crds));
    stage.wait_for_version("a", "3");
    stage.run(&["rollback", "demo"]).expect(0, "RolledBack");
    host.restart();
    stage.assert_served_by("a", "1");
    assert!(has_field(&stage, "size") && !stage.get(CRD, &extra).is_null());
}

#[test]
fn a_new_version_may_own_a_kind_that_it_brings_along() {
    let (stage, host) = Stage::serving(&["a"]);
    let extra = stage.kind("Extra");
    let mut plugin = with_crds(stage.demo("2"), json!([stage.crd("Thing"), stage.crd("Extra")]));
    let config = &mut plugin.settings["config"];
    config["manifest"]["controllers"] =
        stage.manifest("demo", "Thing", &[CONFIG_MAP, extra])["controllers"].take();
    config["script"]["children"].as_array_mut().unwrap().push(object(extra, "${name}", json!({})));
    host.install(&plugin);
    stage.wait_until_present(extra, "a");
}

#[test]
fn nothing_is_installed_if_the_server_would_refuse_one_of_the_crds() {
    let stage = Stage::new();
    let mut broken = stage.crd("Broken");
    broken["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"] =
        json!({"type": "thing"});
    let _host = stage.host([with_crds(stage.demo("1"), json!([stage.crd("Thing"), broken]))]);
    stage.wait_for_state("Refused", "CRD brokens.");
    assert!(things(&stage).is_null());
}

#[test]
fn a_status_field_that_a_version_renames_stays_until_the_plugin_has_read_it() {
    let stage = Stage::new();
    let remembering = |version: &str, field: &str, script: Value| {
        let mut crd = stage.crd("Thing");
        let conditions = json!({"type": "array", "items": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
        crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["status"] =
            json!({"type": "object", "properties": {field: {"type": "string"}, "conditions": conditions}});
        with_crds(stage.demo(version), json!([crd])).with(json!({"config": {"script": script}}))
    };
    let host = stage.host([remembering("1", "claim", json!({"status": {"claim": "first"}}))]);
    stage.add_parents(&["a"], "1");
    stage.wait_for(stage.thing, "a", |it| it["status"]["claim"] == "first");

    host.install(&remembering("2", "volume", json!({})).with(json!({"paused": true})));
    stage.wait_for_state("Paused", "Version 2");
    assert_eq!(
        stage.patch(stage.thing, "a/status", json!({"status": {"volume": ""}}))["status"]["volume"],
        ""
    );
    assert_eq!(stage.get(stage.thing, "a")["status"]["claim"], "first");
}

#[test]
fn retiring_a_version_migrates_the_objects_and_their_childrens_owner_references() {
    let (stage, host) = Stage::serving(&["a"]);
    let (v2, crd) = (format!("{}/v2", stage.group), stage.crd("Thing"));
    let with_versions = |version: &str, names: &[&str]| {
        let entry = |name: &&str| {
            let mut entry = crd["spec"]["versions"][0].clone();
            (entry["name"], entry["storage"]) = (json!(name), json!(*name == "v2"));
            entry
        };
        // The child stays as it is, so no apply brings it a new reference.
        let mut plugin = stage.demo("1");
        let manifest = &mut plugin.settings["config"]["manifest"];
        manifest["version"] = version.into();
        manifest["crds"][0]["spec"]["versions"] = names.iter().map(entry).collect();
        manifest["controllers"][0]["parent"]["apiVersion"] = v2.as_str().into();
        plugin
    };
    host.install(&with_versions("2", &["v1", "v2"]).with(json!({"paused": true})));
    stage.wait_for_state("Paused", "Version 2");
    assert_eq!(things(&stage)["status"]["storedVersions"], json!(["v1", "v2"]));
    host.install(&with_versions("3", &["v2"]));
    stage.wait_for_state("Live", "Version 3");
    assert_eq!(things(&stage)["status"]["storedVersions"], json!(["v2"]));

    stage.wait_for(CONFIG_MAP, "a", |child| child["metadata"]["ownerReferences"][0]["apiVersion"] == v2);
    host.assert_at_rest();
    let thing = (&*v2.leak(), "Thing");
    stage.patch(thing, "a", json!({"spec": {"note": "later"}}));
    stage.wait_for(thing, "a", |it| condition(it, &reconciled("demo", "main"))["observedGeneration"] == 2);
    // The garbage collector takes a while to watch the new version, and would miss a parent that went at once.
    stage.kubectl(&[
        "delete",
        &format!("things.{}", stage.group),
        "a",
        "--cascade=foreground",
        "--wait=false",
    ]);
    stage.wait_until_gone(CONFIG_MAP, "a");
}

#[test]
fn a_new_status_field_can_be_written_as_soon_as_its_crd_is_installed() {
    let stage = Stage::on(World::private(Options::default()));
    let options =
        homeostat_cluster::Options { kubeconfig: Some(stage.kubeconfig.clone()), ..Default::default() };
    let cluster = block_on(Cluster::connect(options)).unwrap();
    let with_status = |kind: &str, fields: Range<u32>| {
        let fields: Value = fields.map(|number| (format!("f{number}"), json!({"type": "string"}))).collect();
        let mut crd = stage.crd(kind);
        crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["status"] =
            json!({"type": "object", "properties": fields});
        crd
    };
    block_on(crds::install_own(&cluster, with_status("Thing", 0..1))).unwrap();
    stage.set_note("a", "");
    let (path, done) = (stage.path(stage.thing, "a/status").unwrap() + "?dryRun=All", AtomicBool::new(false));
    thread::scope(|scope| {
        let _done = SetOnDrop(&done);
        // The server takes up no CRD while it builds the handler of another, which takes long for a large one.
        scope.spawn(|| {
            for round in (0..).take_while(|_| !done.load(SeqCst)) {
                stage.apply(with_status("Large", round..round + 1500));
                eventually("the large kind to be served", || {
                    block_on(stage.client.get(&format!("/apis/{}/v1/larges", stage.group)))
                });
            }
        });
        for round in 1..=60 {
            let field = format!("f{round}");
            let written = block_on(async {
                crds::install_own(&cluster, with_status("Thing", round..round + 1)).await.unwrap();
                stage.client.patch(&path, Patch::Merge, &json!({"status": {&field: "kept"}})).await.unwrap()
            });
            assert_eq!(written["status"][&field], "kept", "round {round}");
        }
    });
    let table = stage.kubectl(&["get", &format!("things.{}", stage.group)]);
    assert!(Vec::from_iter(table.split_whitespace()).starts_with(&["NAME", "AGE", "a"]), "{table}");
}
