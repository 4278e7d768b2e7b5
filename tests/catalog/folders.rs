//! Catalogues in folders, with no cluster.

use super::*;

fn demo(version: &str) -> Plugin {
    Plugin::puppet(json!({"name": "demo", "version": version}))
}

#[test]
fn with_no_catalogue_named_the_shipped_plugins_are_found_from_any_folder() {
    let folder = Scratch::new().unwrap();
    let search = |flags: &[&str]| run(folder.path(), &[&["search", "-o", "json"], flags].concat());
    let shipped = search(&["--catalog", repository("plugins").to_str().unwrap()]);
    assert_eq!(shipped.err, "");
    let mut plugins = shipped.report(0)["plugins"].as_array().unwrap().clone();
    for plugin in &plugins {
        assert!(plugin["description"] != "" && plugin["example"] != "", "{plugin:#}");
        assert!(!plugin["settings"].to_string().contains("127.0.0.1"), "{plugin:#}");
    }
    plugins.retain(|plugin| plugin["name"] != "webapp");
    assert_eq!(search(&[]).report(0)["plugins"], json!(plugins));

    let found = run(folder.path(), &["search", "FAILOVER"]).expect(0, "redis\n    A RedisCluster is");
    assert!(!found.out.contains("sidecar"), "{found:?}");
    run(folder.path(), &["search", "no such word"]).expect(0, "No plugin in the built-in catalogue matches");
    run(folder.path(), &["install", "absent"]).says(1, &["has no plugin absent", "--catalog"]);
    let example = run(folder.path(), &["search", "redis", "--print", "example"]).out;
    assert_eq!(example, fs::read_to_string(repository("plugins/redis/examples/cache.yaml")).unwrap());
}

#[test]
fn a_project_is_built_for_inspect_plan_and_a_dry_run_which_prints_what_push_would() {
    let (folder, plugin) = (Scratch::new().unwrap(), Plugin::shipped("sidecar"));
    let (plugins, examples) = (repository("plugins"), repository("plugins/sidecar/examples"));
    let named = |arguments: &[&str]| {
        run(folder.path(), &[arguments, &["--catalog", plugins.to_str().unwrap()]].concat())
    };
    named(&["inspect", "sidecar"]).says(0, &["mutate Pod", "Its grant allows all this."]);
    named(&["plan", "sidecar", "--offline", "-f", examples.to_str().unwrap()]).expect(0, "1 parent");

    fs::write(folder.path().join("it.wasm"), &plugin.code).unwrap();
    fs::write(folder.path().join("it.yaml"), format!("{:#}\n", plugin.settings)).unwrap();
    let pushed = run(folder.path(), &["push", "it.wasm", "--settings", "it.yaml", "--dry-run", "-o", "json"]);
    let installed = named(&["install", "sidecar", "--dry-run", "-o", "json"]).expect(0, "It asks to:");
    assert!(installed.report(0) == pushed.report(0));
}

#[test]
fn versions_are_added_and_one_that_is_published_never_changes() {
    let folder = Scratch::new().unwrap();
    let run = |arguments: &[&str]| run(folder.path(), arguments);
    let publish = |plugin: &Plugin| {
        list(plugin, &folder.path().join("projects"));
        run(&["publish", "projects", "--folder", "out"])
    };
    let index = || fs::read(folder.path().join("out/catalog.json")).unwrap();
    for version in ["1.10.0", "2.0.0-rc.1", "1.9.0"] {
        publish(&demo(version)).expect(0, &format!("Added demo {version}"));
    }
    let before = index();
    publish(&demo("1.9.0")).expect(0, "Unchanged demo 1.9.0");
    publish(&demo("1.9.0").with(json!({"limits": {"memoryMib": 300}})))
        .says(0, &["Kept", "Raise its version"]);
    let greedy = json!({"name": "greedy", "version": "1", "reads": [{"apiVersion": "v1", "kind": "Secret"}]});
    list(&demo("3.0.0"), &folder.path().join("projects"));
    publish(&Plugin::puppet(greedy)).says(1, &["cannot publish greedy", "Secret"]);
    run(&["publish", "projects", "--folder", "projects/."]).expect(1, "would hide the projects");
    assert_eq!(index(), before);

    fs::rename(folder.path().join("out"), folder.path().join("moved")).unwrap();
    let named = |arguments: &[&str]| run(&[arguments, &["--catalog", "moved"]].concat());
    let found = named(&["search", "things in", "-o", "json"]).report(0);
    assert_eq!(versions(&found), ["1.10.0", "1.9.0", "2.0.0-rc.1"]);
    assert_eq!(found["plugins"][0]["description"], "Keeps Things in order.");
    named(&["inspect", "demo"]).expect(0, "Plugin demo 1.10.0");
    named(&["inspect", "demo@1.9.0"]).expect(0, "Plugin demo 1.9.0");
    named(&["inspect", "demo@7"]).expect(1, "only these versions of plugin demo: 1.10.0, 1.9.0");

    let file = folder.path().join(text(&found["plugins"][0]["versions"][0]["location"]));
    fs::write(file, demo("1").rebuilt("altered").code).unwrap();
    assert_eq!(named(&["install", "demo", "--dry-run"]).expect(1, "and the catalogue lists sha256:").out, "");
    run(&["publish", "projects", "--only", "demo", "--folder", "moved"]).expect(0, "Added demo 3.0.0");
}

#[test]
fn settings_for_a_stand_in_server_are_never_installed() {
    let folder = Scratch::new().unwrap();
    let run = |arguments: &[&str]| run(folder.path(), &[arguments, &["--catalog", "."]].concat());
    let write = |file: &str, text: &str| fs::write(folder.path().join(file), text).unwrap();
    list(&demo("1"), folder.path());
    write("demo/outside.yaml", "start: [server]\n");
    write("demo/settings.yaml", "config: {ports: [${PORT}]}\n");
    write("demo/README.md", "A demo.\n\n```yaml\nconfig:\n  manifest: {name: demo, version: '0644'}\n```\n");
    run(&["install", "demo", "--dry-run"]).says(1, &["needs settings of your own", "--print settings"]);
    run(&["inspect", "demo"]).says(0, &["sample settings", "Plugin demo 0644"]);
    write("mine.yaml", &run(&["search", "demo", "--print", "settings"]).out);
    run(&["install", "demo", "--dry-run", "--settings", "mine.yaml"])
        .says(0, &["Plugin demo 0644", "demo.plugin"]);
}

#[test]
fn what_is_wrong_with_a_catalogue_is_named_and_its_text_steers_no_terminal() {
    let folder = Scratch::new().unwrap();
    let run = |arguments: &[&str]| run(folder.path(), arguments);
    run(&["search", "--catalog", "absent"]).expect(1, "neither a folder nor a reference");
    run(&["search", "--catalog", "."]).expect(1, "Name the folder above the projects");
    run(&["install", "demo.wasm"]).expect(2, "give NAME or NAME@VERSION");
    run(&["inspect", "out.d/demo.wasm"]).expect(1, "cannot read out.d/demo.wasm");

    for name in ["broken", "demo", "impostor"] {
        list(&Plugin { name: name.into(), ..demo("1") }, folder.path());
    }
    fs::write(folder.path().join("broken/settings.yaml"), "grnt: {}").unwrap();
    fs::write(folder.path().join("demo/README.md"), "Clears\x1b[2J it.").unwrap();
    run(&["search", "--catalog", "."]).says(0, &["did you mean `grant`", r"Clears\u{1b}[2J it."]);
    let install = |name: &str| run(&["install", name, "--catalog", ".", "--dry-run"]);
    install("impostor").expect(1, "is listed as plugin impostor, but its manifest says demo");
    install("demo@2").expect(1, "is version 1, and not 2");
    run(&["publish", ".", "--folder", "out"]).expect(1, "did you mean `grant`");
}

#[test]
fn the_stored_sample_of_an_index_is_read_whole() {
    let stored = repository("tests/frozen/1.1");
    let mut found = run(&stored, &["search", "--catalog", "catalog", "-o", "json"]).report(0);
    assert_eq!(versions(&found), ["1.1.0", "1.0.0"]);
    let plugin = found["plugins"][0].take();
    let release =
        &yaml(&fs::read_to_string(stored.join("catalog/catalog.json")).unwrap())["plugins"]["relic"][1];
    for key in ["description", "example", "settings", "needsSettings"] {
        assert_eq!(plugin[key], release[key]);
    }
    assert_eq!(plugin["versions"][0]["location"], "catalog/relic-222222222222.wasm");
}
