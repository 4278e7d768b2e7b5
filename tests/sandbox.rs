//! Plugins that misbehave, built from Rust and run by the real host.

use std::fs;

use crate::support::*;

/// Each parent wants a ConfigMap of its own name, whatever else its script does.
fn puppet(world: &World, name: &str, kind: &'static str) -> Plugin {
    let mut manifest = world.manifest(name, kind, &[CONFIG_MAP]);
    manifest["reads"] = json!([{"apiVersion": "v1", "kind": "ConfigMap"}]);
    Plugin::puppet(manifest)
        .with(json!({"config": {"script": {"children": [object(CONFIG_MAP, "${name}", json!({}))]}}}))
}

#[track_caller]
fn wait_for_failure(world: &World, kind: Kind, parent: &str) -> (String, String) {
    let condition = world.wait_for_condition(kind, parent, &reconciled("wild", "main"), "False");
    (condition["reason"].as_str().unwrap().into(), condition["message"].as_str().unwrap().into())
}

fn children_written(world: &World, host: &Host) -> Vec<String> {
    let writes = host.writes_to("configmaps").into_iter().filter(|write| write.namespace == world.namespace);
    writes.map(|write| write.name).collect()
}

#[test]
fn each_limit_stops_its_own_parent_with_a_message_that_names_it_and_no_write() {
    let (world, gate) = (World::shared(), Gate::open());
    let limits = json!({
        "timeMs": LOOP_MS, "waitMs": 500, "memoryMib": 16, "stackKib": 128, "returnedMib": 1,
        "children": 5, "steps": 5, "reads": 50, "logKib": 4,
    });
    let gated = gate.puppet(world.manifest("wild", "Wild", &[])).settings;
    let (probes, probe) = (&gated["grant"]["probes"], &gated["config"]["script"]["reads"]["gate"]["probe"]);
    let settings =
        json!({"limits": limits, "grant": {"probes": probes}, "config": {"manifest": {"probes": probes}}});
    let (host, kind) = (world.host([puppet(&world, "wild", "Wild").with(settings)]), world.kind("Wild"));

    let many = |template: Value| [object(CONFIG_MAP, "many-${index}", template)];
    let cases = [
        ("loops", "timeMs", json!({"desire": [{"loop": true}]})),
        ("loops-late", "timeMs", json!({"reconcile": [{"loop": true}]})),
        ("sleeps", "timeMs", json!({"desire": [{"sleepMs": 3_600_000}]})),
        ("waits", "waitMs", json!({"desire": [{"manyReads": {"count": 2, "probe": probe}}]})),
        ("grows", "memoryMib", json!({"desire": [{"allocateMib": 4000}]})),
        ("recurses", "stackKib", json!({"desire": [{"recurse": true}]})),
        ("returns", "returnedMib", json!({"desire": [{"returnMib": 2}]})),
        ("breeds", "children", json!({"children": many(json!({"times": 6}))})),
        (
            "plans",
            "steps",
            json!({"steps": [{"emit": {"message": "${index}"}, "times": 5}], "converge": true}),
        ),
        (
            "reads",
            "reads",
            json!({"desire": [{"manyReads": {"count": 1_000_000, "get": {"kind": "ConfigMap", "name": "c#"}}}]}),
        ),
        ("logs", "logKib", json!({"desire": [{"floodLog": {"lines": 1_000_000_000, "bytes": 1000}}]})),
        (
            "prints",
            "logKib",
            json!({"desire": [{"floodLog": {"lines": 1_000_000_000, "bytes": 1000, "stdout": true}}]}),
        ),
    ];
    for (name, _, script) in &cases {
        world.apply(object(kind, name, json!({"spec": script})));
    }
    world.apply(object(kind, "behaves", json!({"spec": {"desire": [{"sleepMs": 10}, {"allocateMib": 4}]}})));

    for (name, setting, _) in cases {
        // On a stalled machine any one pass may run out of time first.
        until(
            &format!("{name} to meet its limit"),
            || wait_for_failure(&world, kind, name),
            |(reason, message)| reason == "LimitExceeded" && message.contains(&format!("limits.{setting}")),
        );
        world.wait_for_event(kind, name, setting);
    }
    world.wait_until_present(CONFIG_MAP, "behaves");
    assert_eq!(children_written(&world, &host), ["behaves"]);
}

#[test]
fn a_panic_or_an_exit_reaches_the_author_with_its_message_and_its_functions_and_prunes_nothing() {
    let world = World::shared();
    let (host, kind) = (world.host([puppet(&world, "wild", "Wild")]), world.kind("Wild"));
    world.apply(object(kind, "a", json!({"spec": {}})));
    world.wait_until_present(CONFIG_MAP, "a");

    world.patch(kind, "a", json!({"spec": {"desire": [{"panic": "the kettle is empty"}]}}));
    let (reason, message) = wait_for_failure(&world, kind, "a");
    assert_eq!(reason, "Trapped");
    let (cause, functions) = message.split_once("in puppet::acts::").unwrap_or_else(|| panic!("{message}"));
    assert!(cause.contains("acts.rs:") && cause.contains(": the kettle is empty"), "{message}");
    assert!(!cause.contains("panicking") && functions.contains("desire"), "{message}");

    world.patch(kind, "a", json!({"spec": {"desire": [{"stderr": "giving up"}, {"exit": 1}]}}));
    let (_, message) = wait_for_failure(&world, kind, "a");
    assert!(message.contains("exited with code 1; stderr ends: giving up"), "{message}");
    assert_eq!(children_written(&world, &host), ["a"]);
}

#[test]
fn wasi_gives_the_passs_clock_and_a_log_but_no_files_or_environment() {
    let world = World::shared();
    let (host, kind) = (world.host([puppet(&world, "wild", "Wild")]), world.kind("Wild"));
    let seen = "now=${now} wasi=${wasi.now} env=${count:wasi.env} files=${wasi.readsFiles} end";
    let acts = json!([{"stdout": seen}, {"stderr": "red \u{1b}[31m\rforged"}]);
    world.apply(object(kind, "a", json!({"spec": {"desire": acts}})));

    let line = host.wait_for_log("wasi=");
    let now = line.split_once("now=").unwrap().1.split(' ').next().unwrap();
    assert!(line.contains(&format!("wasi={now} env=0 files=false end")), "{line}");
    let line = host.wait_for_log("forged");
    assert!(line.contains("red") && !line.contains(char::is_control), "{line:?}");
}

#[test]
fn a_plugin_that_loops_in_describe_or_is_too_large_is_refused_and_the_others_run() {
    let world = World::shared();
    let mut padded = puppet(&world, "padded", "Padded").with(json!({"limits": {"componentMib": 1}}));
    padded.code.extend([0, 0x80, 0x80, 0x40]);
    padded.code.extend(vec![0; 1 << 20]);
    let host = world.host([
        puppet(&world, "loops", "Loop")
            .with(json!({"config": {"describe": [{"loop": true}]}, "limits": {"timeMs": 100}})),
        puppet(&world, "tabled", "Tabled").with(json!({"limits": {"tableElements": 2}})),
        padded,
        puppet(&world, "tame", "Tame"),
    ]);
    for setting in ["timeMs", "tableElements", "componentMib"] {
        host.wait_for_log(&format!("limits.{setting}"));
    }
    world.apply(object(world.kind("Tame"), "a", json!({"spec": {}})));
    world.wait_until_present(CONFIG_MAP, "a");
}

#[test]
fn a_component_that_takes_minutes_to_compile_is_refused_at_its_limit_and_the_others_run() {
    let world = World::shared();
    let host = world.host([puppet(&world, "tame", "Tame")]);
    // Each call is a few bytes here, and many blocks and checks for the compiler.
    let body = "(if (call_indirect (result i32) (i32.const 0)) (then (loop)))".repeat(2000);
    let module =
        wat::parse_str(format!("(component (core module (table 1 funcref) (func {body})))")).unwrap();
    let (header, sections) = module.split_at(8);
    let code = [header, &sections.repeat(900)].concat();
    host.install(&Plugin { name: "slow".into(), code, settings: json!({"limits": {"compileSeconds": 1}}) });

    world.apply(object(world.kind("Tame"), "a", json!({"spec": {}})));
    world.wait_until_present(CONFIG_MAP, "a");
    host.wait_for_log("limits.compileSeconds");
}

#[test]
fn the_compilers_refusal_comes_back_from_its_process_and_nothing_is_cached_for_it() {
    let (world, cache) = (World::shared(), Scratch::new().unwrap());
    let code = wat::parse_str("(component (core module (func i32.add)))").unwrap();
    let mut host = world.stopped_host([Plugin { name: "invalid".into(), code, settings: json!({}) }]);
    host.args = vec!["--cache-dir".into(), cache.path().display().to_string()];
    host.start();
    assert!(host.wait_for_log("the component is not valid").contains("type mismatch"));
    assert_eq!(fs::read_dir(cache.path().join("compiled-v1")).unwrap().count(), 0);
}

#[test]
fn a_pool_that_cannot_be_reserved_is_a_warning_and_the_plugin_runs() {
    let world = World::shared();
    let host = world.host([puppet(&world, "wide", "Wide").with(json!({"limits": {"workers": 100_000}}))]);
    assert!(host.wait_for_log("no address space for a pool").contains("WARN"));
    world.apply(object(world.kind("Wide"), "a", json!({"spec": {}})));
    world.wait_until_present(CONFIG_MAP, "a");
}
