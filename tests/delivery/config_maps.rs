//! Labelled ConfigMaps, made by kubectl and by `homeostat push`.

use std::io::Write;

use super::*;

const CHUNKS: &str = "homeostat.dev/chunk-of=demo";

fn create_by_hand(stage: &Stage, name: &str, code: &[u8], settings: &Value) {
    let files = [stage.file("demo.wasm", code), stage.file("demo.yaml", settings.to_string())];
    let [wasm, yaml] = files.map(|path| format!("--from-file={}", path.display()));
    stage.system.kubectl(&["create", "configmap", name, &wasm, &yaml]);
    stage.system.kubectl(&["label", "configmap", name, "homeostat.dev/plugin-source=true"]);
}

#[test]
fn kubectl_and_a_label_are_enough_whether_the_code_is_plain_or_compressed() {
    let stage = Stage::new();
    let _host = stage.host([]);
    let code = stage.demo("1").code;
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&code).unwrap();
    for (version, code) in
        [("1", code.clone()), ("2", gzip.finish().unwrap()), ("3", zstd::encode_all(&code[..], 1).unwrap())]
    {
        stage.system.kubectl(&["delete", "configmap", "mine", "--ignore-not-found"]);
        create_by_hand(&stage, "mine", &code, &stage.demo(version).settings);
        stage.add_parents(&["a", "b"], version);
    }
    stage.apply(object(stage.thing, "b", json!({"spec": {"desire": [{"panic": "no"}]}})));

    let counted = |plugin: &Value| plugin["status"]["parents"] == 2 && plugin["status"]["failing"] == 1;
    let digest = stage.system.wait_for(PLUGIN, "demo", counted)["status"]["digest"].take();
    let table = stage.system.kubectl(&["get", "plugins"]);
    let rows: Vec<Vec<&str>> = table.lines().map(|line| line.split_whitespace().take(6).collect()).collect();
    assert_eq!(rows[0], ["NAME", "VERSION", "DIGEST", "STATE", "PARENTS", "FAILING"]);
    assert_eq!(rows[1], ["demo", "3", &digest.as_str().unwrap()[7..19], "Live", "2", "1"]);
    stage.system.kubectl(&["wait", "plugin/demo", "--for=condition=Ready"]);
}

#[test]
fn push_reports_each_outcome_with_a_matching_exit_code() {
    let stage = Stage::new();
    stage.push(&stage.demo("1"), &["--timeout", "300ms"]).expect(1, "no host answered");
    let _host = stage.host([]);
    stage.push(&stage.demo("1"), &[]).expect(0, "demo: Live. Version 1");
    stage.add_parents(&["a"], "1");

    let held = stage.push(&stage.childless("2"), &["-o", "json"]).expect(1, "homeostat approve demo sha256:");
    let held: Value = serde_json::from_str(&held.out).unwrap();
    assert_eq!([&held["state"], &held["version"]], ["Held", "1"]);
    let greedy = json!({"config": {"manifest": {"reads": [{"apiVersion": "v1", "kind": "Secret"}]}}});
    stage.push(&stage.demo("3").with(greedy), &[]).expect(1, "demo: Refused").expect(1, "Secret");

    let stored = stage.system.get(CONFIG_MAP, "demo.plugin");
    stage.push(&Plugin { code: b"\0asm\x01\0\0\0".into(), ..stage.demo("4") }, &[]).expect(1, "core module");
    stage.push(&stage.demo("4").with(json!({"limit": {}})), &[]).expect(1, "did you mean `limits`?");
    stage.push(&stage.demo("4"), &["-o", "yaml"]).expect(2, "--dry-run");
    stage.run(&["push", "absent.wasm"]).expect(1, "cannot read absent.wasm");
    assert_eq!(stage.system.get(CONFIG_MAP, "demo.plugin"), stored);
    stage.assert_served_by("a", "1");

    stage.push(&stage.demo("5"), &["--no-wait"]).expect(0, "stored in configmap/demo.plugin");
    stage.wait_for_version("a", "5");
}

#[test]
fn push_updates_a_config_map_made_by_hand_and_keeps_its_settings_and_other_keys() {
    let stage = Stage::new();
    let _host = stage.host([]);
    create_by_hand(&stage, "mine", &stage.demo("1").code, &stage.demo("1").settings);
    let before = stage.system.patch(CONFIG_MAP, "mine", json!({"data": {"README": "ours"}}));
    let old = stage.wait_for_state("Live", "");

    stage.file("demo.wasm", stage.demo("1").rebuilt("new").code);
    stage.run(&["push", "demo.wasm"]).expect(0, "Live");
    assert_ne!(stage.wait_for_state("Live", "")["digest"], old["digest"]);
    assert_eq!(stage.labelled("homeostat.dev/plugin-source"), ["mine"]);
    assert_eq!(stage.system.get(CONFIG_MAP, "mine")["data"], before["data"]);
}

#[test]
fn a_plugin_of_twenty_megabytes_goes_in_chunks_which_are_collected_when_nothing_needs_them() {
    let stage = Stage::new();
    let mut host = stage.host([]);
    stage.push(&padded(stage.demo("1"), 20_000_000, 1), &[]).expect(0, "Live");
    stage.add_parents(&["a"], "1");
    let first = stage.labelled(CHUNKS);
    assert!(first.len() >= 7, "{first:?}");

    stage.push(&padded(stage.demo("2"), 4_000_000, 2), &[]).expect(0, "Live");
    stage.wait_for_version("a", "2");
    let second = stage.labelled(CHUNKS);
    let index = stage.system.get(CONFIG_MAP, "demo.plugin")["data"]["demo.wasm"].to_string();
    assert!(second.len() >= 2 && second.iter().all(|chunk| index.contains(chunk)), "{second:?}");

    // The host has its own copy of the version before.
    host.restart();
    stage.run(&["rollback", "demo"]).expect(0, "Version 1");
    stage.wait_for_version("a", "1");
    for version in ["3", "4"] {
        stage.push(&stage.demo(version), &[]).expect(0, "Live");
    }
    assert_eq!(stage.labelled(CHUNKS), [""; 0]);
    until(
        "only two copies to be left",
        || stage.labelled("homeostat.dev/kept-for=demo"),
        |kept| kept.len() == 2,
    );
}

#[test]
fn chunks_that_versions_share_outlive_the_version_that_brought_them() {
    let stage = Stage::new();
    let mut host = stage.host([]);
    let push = |version| {
        stage.push(&padded(stage.demo(version), 6_000_000, 1), &[]).expect(0, "Live");
        stage.labelled(CHUNKS)
    };
    let first = push("1");
    stage.add_parents(&["a"], "1");
    let [_, third] = ["2", "3"].map(push);
    let shared = third.iter().filter(|chunk| first.contains(chunk)).count();
    assert!(shared > third.len() / 2, "{first:?} {third:?}");

    host.restart();
    stage.wait_for_version("a", "3");
    stage.run(&["rollback", "demo"]).expect(0, "Version 2");
    stage.wait_for_version("a", "2");
}

#[test]
fn a_dry_run_reaches_no_cluster_and_prints_what_client_side_apply_accepts() {
    let stage = Stage::new();
    let plugin = padded(stage.demo("1"), 3_500_000, 1);
    stage.file("demo.wasm", &plugin.code);
    stage.file("demo.yaml", format!("# ours: \"é\" \n\n{:#}\n", plugin.settings));
    let print = || {
        let mut command = homeostat();
        command.current_dir(stage.files.path()).args([
            "push",
            "demo.wasm",
            "--settings",
            "demo.yaml",
            "--dry-run",
            "--no-rbac",
        ]);
        Ran::of(command.args(["-o", "yaml", "-n", &stage.host_namespace])).expect(0, "kind: ConfigMap").out
    };
    let objects = print();
    assert!(objects == print(), "two dry runs differ");

    let _host = stage.host([]);
    stage.system.kubectl(&["apply", "-f", stage.file("objects.yaml", objects).to_str().unwrap()]);
    stage.add_parents(&["a"], "1");
    let settings = std::fs::read_to_string(stage.files.path().join("demo.yaml")).unwrap();
    assert_eq!(stage.system.get(CONFIG_MAP, "demo.plugin")["data"]["demo.yaml"], settings);
}

#[test]
fn the_last_good_version_serves_while_a_chunk_is_missing_or_of_another_version() {
    let stage = Stage::new();
    let mut host = stage.host([]);
    stage.push(&stage.demo("1"), &[]).expect(0, "Live");
    stage.add_parents(&["a"], "1");
    let objects = |seed| {
        let printed =
            stage.push(&padded(stage.demo("2"), 1_000_000, seed), &["--dry-run", "--no-rbac", "-o", "json"]);
        serde_json::from_str::<Value>(&printed.out).unwrap()["items"].as_array().unwrap().clone()
    };
    let (mut rest, other) = (objects(1), objects(2));
    let right = rest.remove(rest.iter().position(|chunk| !other.contains(chunk)).unwrap());
    let name = right["metadata"]["name"].as_str().unwrap();
    let mut wrong = other.into_iter().find(|chunk| !rest.contains(chunk)).unwrap();
    wrong["metadata"] = right["metadata"].clone();

    stage.system.delete(CONFIG_MAP, "demo.plugin");
    rest.into_iter().for_each(|object| drop(stage.system.apply(object)));
    stage.wait_for_state("Waiting", &format!("{name} is missing"));
    stage.assert_served_by("a", "1");
    stage.system.apply(wrong);
    stage.wait_for_state("Waiting", "belongs to another version");
    host.restart();
    stage.assert_served_by("a", "1");

    stage.system.delete(CONFIG_MAP, name);
    stage.system.apply(right.clone());
    stage.wait_for_version("a", "2");
}

#[test]
fn the_first_source_of_a_name_keeps_it_across_a_restart_and_the_other_is_told() {
    let stage = Stage::new();
    let mut host = stage.host([]);
    stage.push(&stage.demo("1"), &[]).expect(0, "Live");
    stage.add_parents(&["a"], "1");
    host.install(&stage.demo("2"));
    stage.wait_for_state("Live", "directory offers this plugin too");
    host.restart();
    stage.assert_served_by("a", "1");

    stage.system.delete(CONFIG_MAP, "demo.plugin");
    stage.wait_for_version("a", "2");
    stage.push(&stage.demo("3"), &[]).expect(1, "comes from directory, which was there first");
    stage.assert_served_by("a", "2");
}

#[test]
fn the_newest_of_several_config_maps_has_the_plugin_as_when_kustomize_adds_a_suffix() {
    let stage = Stage::new();
    let mut host = stage.host([]);
    let code = stage.demo("1").code;
    create_by_hand(&stage, "demo-5k2f", &code, &stage.demo("1").settings);
    stage.add_parents(&["a"], "1");
    create_by_hand(&stage, "demo-9c7h", &code, &stage.demo("2").settings);
    stage.wait_for_version("a", "2");
    stage.wait_for_state("Live", "can be deleted: configmap/demo-5k2f");

    host.stop();
    create_by_hand(&stage, "demo-2b4d", &code, &stage.demo("3").settings);
    host.start();
    stage.wait_for_version("a", "3");
    stage.push(&stage.demo("4"), &[]).expect(0, "Live. Version 4");
    assert_eq!(stage.wait_for_state("Live", "")["source"], "configmap/demo-2b4d");
}

#[test]
fn settings_that_were_lost_with_their_config_map_neither_end_a_pause_nor_widen_the_grant() {
    let stage = Stage::new();
    let host = stage.host([]);
    let confined = json!({"paused": true, "grant": {"namespaces": [stage.namespace]}});
    stage.file("bundle.wasm", Plugin::bundle().code);
    stage.file("bundle.yaml", confined.to_string());
    stage.run(&["push", "bundle.wasm", "--settings", "bundle.yaml"]).expect(0, "Paused");
    let before = stage.system.wait_for_plugin("bundle", "Paused", "");

    stage.system.delete(CONFIG_MAP, "bundle.plugin");
    stage.system.kubectl(&[
        "apply",
        "-f",
        stage
            .file("bare.yaml", stage.run(&["push", "bundle.wasm", "--dry-run", "--no-rbac"]).out)
            .to_str()
            .unwrap(),
    ]);
    let refused = stage.system.wait_for_plugin("bundle", "Refused", "bundle.yaml is missing or empty");
    assert_eq!([&refused["paused"], &refused["digest"]], [&json!(true), &before["digest"]]);

    stage.system.delete(CONFIG_MAP, "bundle.plugin");
    stage.system.wait_for_plugin("bundle", "Removed", "");
    stage.run(&["push", "bundle.wasm"]).says(0, &["Paused", "those of version"]);
    assert_eq!(yaml(text(&stage.system.get(CONFIG_MAP, "bundle.plugin")["data"]["bundle.yaml"])), confined);

    stage.system.patch(CONFIG_MAP, "bundle.plugin", json!({"data": {"bundle.yaml": ""}}));
    stage.run(&["push", "bundle.wasm"]).says(0, &["Paused", "those of version"]);
    assert_eq!(yaml(text(&stage.system.get(CONFIG_MAP, "bundle.plugin")["data"]["bundle.yaml"])), confined);
    host.assert_no_writes();
}
