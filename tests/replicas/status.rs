//! `homeostat status`.

use super::*;

/// The exit code, and all that was printed.
fn status(world: &World, arguments: &[&str]) -> (i32, String) {
    let mut command = homeostat();
    command.args(["status", "--namespace", &world.host_namespace]).args(arguments);
    let ran = Ran::of(command.arg("--kubeconfig").arg(&world.kubeconfig));
    (ran.code, ran.out + &ran.err)
}

#[track_caller]
fn wait_until_it_says(world: &World, arguments: &[&str], code: i32, says: &str) -> String {
    until(says, || status(world, arguments), |(ended, text)| *ended == code && text.contains(says)).1
}

#[test]
fn status_shows_the_holder_and_the_usage_and_what_is_wrong() {
    let world = World::shared();
    let mut host = replica(&world, "pod-0", NEVER_EXPIRES, ["Ant", "Bee"].map(|kind| plugin(&world, kind)));
    host.start();
    converge(&world, "Ant", "one");
    wait_until_run_by(&world, "bees", "pod-0");
    let report = || serde_json::from_str::<Value>(&status(&world, &["-o", "json"]).1).unwrap();
    let is_counted = |ants: &Value| ants["parents"] == 1 && ants["usage"]["writes"].as_u64() >= Some(2);
    let found = until("the usage", report, |report| is_counted(&report["plugins"][0]));
    let (ants, bees) = (&found["plugins"][0], &found["plugins"][1]);
    assert!(found["ok"] == true && found["replicas"] == json!([ants["holder"]]), "{found:#}");
    for figure in ["passes", "cpuSeconds", "peakMemoryBytes", "cacheBytes"] {
        assert!(ants["usage"][figure].as_f64() > Some(0.0), "{figure} in {found:#}");
    }
    assert_eq!(bees["usage"]["passes"].as_u64().unwrap_or(0), 0);
    let text = wait_until_it_says(&world, &[], 0, "Replicas: pod-0");
    let row: Vec<&str> = text.lines().nth(1).unwrap().split_whitespace().take(6).collect();
    assert_eq!(row, ["ants", "1.0.0", "Live", "pod-0", "1", "0"]);

    world.apply(object(world.kind("Ant"), "bad", json!({"spec": {"desire": [{"panic": "no"}]}})));
    host.write_file("bees.wasm", b"not a component");
    wait_until_it_says(&world, &["ants"], 1, "ants: 1 of its 2 parents fail");
    wait_until_it_says(&world, &["bees"], 1, "bees: The version in the plugin directory is refused");
    wait_until_it_says(&world, &["cats"], 1, "there is no plugin cats");
    host.stop();
    wait_until_it_says(&world, &[], 1, "Replicas: none\nants: No replica holds its lease");
}
