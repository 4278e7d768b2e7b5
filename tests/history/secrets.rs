//! No Secret's value leaves the host in an explanation, nor in a recording unless that is asked for and allowed.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;

use super::*;
use crate::support::server::{Server, reply};

const READ: &str = "read-swordfish";
const CONFIGURED: &str = "configured-marlin";

#[test]
fn secrets_and_their_copies_in_children_config_probes_replies_and_logs_are_left_out() {
    let world = World::shared();
    let server = Server::http(|heard| reply(200, &format!("you sent {} and {READ}", heard.path)));
    let mut manifest = world.manifest("toys", "Toy", &[CONFIG_MAP, SECRET]);
    let endpoints = json!([server.endpoint("http")]);
    (manifest["reads"], manifest["probes"]) =
        (json!([{"apiVersion": "v1", "kind": "Secret"}]), endpoints.clone());
    let grant = json!({"probes": endpoints, "rules": [{"kind": "Secret", "verbs": ["read"]}]});
    let plugin = Plugin::puppet(manifest).with(json!({"grant": grant, "config": {"token": CONFIGURED}}));
    let given = object(SECRET, "given", json!({"stringData": {"key": READ}}));
    world.kubectl_with_input(&["apply", "-f", "-"], &given.to_string());
    let (mut host, workdir) = (world.host([plugin]), Workdir::of(&world));

    let (get, encoded) = (json!({"get": {"kind": "Secret", "name": "given"}}), "${reads.a.data.key}");
    let probe = json!({"probe": {"http": {"method": "GET", "url": server.url(&format!("/{encoded}"))}}});
    let mut made =
        object(SECRET, "made", json!({"stringData": {"random": "${random}", "token": "${config.token}"}}));
    made["options"] = json!({"update": "create-only"});
    let a = toy(
        &world,
        "a",
        json!({
            "reads": {"a": get, "b": probe},
            "desire": [{"log": format!("{encoded} ${{config.token}}")}],
            "children": [made, config_map("copy", &format!("key={encoded}"))],
            "status": {"told": "${reads.b.body}"},
        }),
    );
    let b = toy(&world, "b", json!({"reads": {"a": get}, "status": {"from": "${reads.a.metadata.name}"}}));
    world.wait_for(world.kind("Toy"), "a", |toy| {
        toy["status"]["told"].as_str().is_some_and(|it| it.contains(READ))
    });
    let random = world.wait_until_present(SECRET, "made")["data"]["random"].take();
    let random = String::from_utf8(BASE64.decode(random.as_str().unwrap()).unwrap()).unwrap();
    world.wait_until_present(CONFIG_MAP, "copy");
    world.patch(CONFIG_MAP, "copy", json!({"data": {"value": format!("edited {READ}")}}));
    let values = [READ, CONFIGURED, &random];
    let assert_clean = |text: &str| {
        for spelling in values.iter().flat_map(|value| [(*value).to_owned(), BASE64.encode(value)]) {
            assert!(!text.contains(&spelling), "{spelling} is in:\n{text}");
        }
    };

    let found = workdir
        .explained(&a, |it| list(&it["parent"]["children"]).iter().any(|it| it["lastDrift"].is_object()));
    let drift =
        list(&found["parent"]["children"]).iter().find_map(|it| it["lastDrift"]["fields"].get(0)).unwrap();
    assert_eq!([&drift["actual"], &drift["desired"]], [r#""(hidden)""#, r#""key=(hidden)""#]);
    assert_clean(&found.to_string());
    workdir.run(&["record", &a, "--file", "a.json"]).says(0, &["Inexact", "Secret "]);
    assert_clean(&workdir.read("a.json"));
    let recording: Value = serde_json::from_str(&workdir.read("a.json")).unwrap();
    assert!(recording["config"]["token"].as_str().unwrap().starts_with("hidden-secret-"));
    assert_eq!((list(&recording["omitted"]["secrets"]).len(), list(&recording["probes"]).len()), (2, 1));
    workdir.offline(&["replay", "a.json"]).says(0, &["the same bytes", "Inexact", "copy is in sync"]);

    // A pass that makes nothing of the values is exact without them.
    workdir.run(&["record", &b, "--file", "b.json"]).says(0, &[]);
    assert!(!workdir.read("b.json").contains(READ) && !workdir.read("b.json").contains(&BASE64.encode(READ)));
    assert_eq!(workdir.offline(&["replay", "b.json", "-o", "json"]).report(0)["exact"], true);

    workdir.run(&["record", &a, "--with-secrets"]).says(1, &["--record-secrets"]);
    host.args.push("--record-secrets".into());
    host.restart();
    workdir.explained(&a, |_| true);
    workdir
        .run(&["record", &a, "--with-secrets", "--file", "real.json"])
        .says(0, &["holds the values of Secrets"]);
    assert!(workdir.read("real.json").contains(&BASE64.encode(&random)));
    let replayed = workdir.offline(&["replay", "real.json", "-o", "json"]);
    assert_eq!(replayed.report(0)["exact"], true);
    assert_clean(&replayed.out);
}

#[test]
fn a_shadow_run_hides_a_value_that_it_logs_before_it_desires_it_in_a_secret() {
    let world = World::shared();
    let plugin = Plugin::puppet(world.manifest("toys", "Toy", &[SECRET]));
    let with = |token: &str| plugin.clone().with(json!({"config": {"token": token}}));
    let mut host = world.stopped_host([with(READ)]);
    host.env.push(("RUST_LOG".into(), "debug,wasmtime=info,cranelift=info".into()));
    host.start();
    let made = object(SECRET, "made", json!({"stringData": {"token": "${config.token}"}}));
    toy(&world, "a", json!({"desire": [{"log": "it has ${config.token}"}], "children": [made]}));
    world.wait_until_present(SECRET, "made");
    host.install(&with(CONFIGURED));
    world.wait_for(SECRET, "made", |secret| secret["data"]["token"] == BASE64.encode(CONFIGURED));
    let log = host.log();
    assert!(log.lines().any(|line| line.contains("DEBUG") && line.contains("it has (hidden)")), "{log}");
    assert!(!log.contains(CONFIGURED), "{log}");
}
