//! `homeostat logs`, and a pass's lines in `explain`.

use std::process::Command;

use super::*;

fn logs(world: &World, arguments: &[&str]) -> Command {
    let mut command = homeostat();
    command
        .arg("logs")
        .args(arguments)
        .args(["-n", &world.host_namespace])
        .env("KUBECONFIG", &world.kubeconfig);
    command
}

fn saying(line: &str) -> Value {
    json!({"desire": [{"log": line}]})
}

#[test]
fn the_lines_of_one_plugin_or_parent_are_shown_with_no_secret_and_explain_has_those_of_a_pass() {
    let world = World::shared();
    let host = world
        .host([Plugin::puppet(toy_manifest(&world)), Plugin::puppet(world.manifest("ants", "Ant", &[]))]);
    let (place, password) = (&world.namespace, "correct-horse-battery");
    let a = toy(
        &world,
        "a",
        json!({
            "secret": object(SECRET, "inline", json!({"stringData": {"password": password}})),
            "desire": [{"log": format!("it is {password}")}, {"log": "two\nlines\u{1b}[2J", "level": "warn"}],
            "children": [config_map("copy", "1")],
        }),
    );
    let b = toy(&world, "b", json!({"desire": [{"floodLog": {"lines": 25, "bytes": 5}}, {"log": "of b"}]}));
    world.apply(object(world.kind("Ant"), "a", json!({"spec": saying("of an ant")})));
    for line in ["create ConfigMap", "of b", "of an ant"] {
        host.wait_for_log(line);
    }
    host.settle();

    let all = Ran::of(&mut logs(&world, &["toys", "--no-follow"]));
    let (own, hosts) =
        (format!("INFO  Toy {place}/a: it is (hidden)"), format!("Toy {place}/a: create ConfigMap"));
    all.says(0, &[&own, &hosts, "WARN  Toy", "of b", "holds the lease", "serves. state=Live"]);
    assert!(
        [password, "\u{1b}", "\nlines", "of an ant"].iter().all(|text| !all.out.contains(text)),
        "{all:#?}"
    );

    let one = Ran::of(&mut logs(&world, &["toys", "--no-follow", "--parent", &format!("{place}/a")]));
    one.says(0, &[&own, &hosts]);
    assert!(one.out.lines().all(|line| line.contains(&format!(" Toy {place}/a: "))), "{one:#?}");
    let last = ["toys", "--no-follow", "--parent", &format!("{place}/b"), "--tail=1", "-o", "json"];
    let line = Ran::of(&mut logs(&world, &last)).report(0);
    assert_eq!([&line["level"], &line["plugin"], &line["message"]], ["INFO", "toys", "of b"]);
    Ran::of(&mut logs(&world, &["toys", "--no-follow", "--parent=toy/a"])).says(0, &["no line about toy/a"]);
    Ran::of(&mut logs(&world, &["toys", "--parent=Toy/a"])).says(2, &["NAMESPACE/NAME"]);
    Ran::of(&mut logs(&world, &["bees"])).says(1, &["there is no plugin bees"]);

    let workdir = Workdir::of(&world);
    let explained = workdir.run(&["explain", &a]);
    explained.says(0, &["log     info: it is (hidden)", r"warn: two\nlines"]);
    assert!(!explained.out.contains(password) && !explained.out.contains('\u{1b}'));
    let log = workdir.explained(&b, |_| true)["history"]["passes"][0]["log"].take();
    assert_eq!((list(&log).len(), text(&log[0]), text(&log[20])), (21, "after 6 more", "info: of b"));
}

#[test]
fn following_goes_on_with_the_replica_that_takes_over_and_shows_no_line_twice() {
    let world = World::shared();
    let mut first = world.host([Plugin::puppet(toy_manifest(&world))]);
    let mut second = world.stopped_host([Plugin::puppet(toy_manifest(&world))]);
    toy(&world, "a", json!({"children": [config_map("before", "1")]}));
    first.wait_for_log("create ConfigMap");
    let mut following = Running::start(&mut logs(&world, &["toys"]));
    following.says("/before");
    toy(&world, "b", saying("while it follows"));
    following.says("while it follows");

    second.start();
    first.stop();
    following.says("Plugin toys now runs on");
    following.says("holds the lease");
    toy(&world, "c", saying("after the handover"));
    following.says("after the handover");
    assert_eq!(following.output().matches("create ConfigMap").count(), 1);
}
