//! Code that comes from a registry.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::*;
use crate::support::registry::{PASSWORD, Registry, USER};

fn publish(stage: &Stage, registry: &Registry, plugin: &Plugin, flags: &[&str]) -> Ran {
    let to = format!("{}/team/demo:latest", registry.address());
    stage.push(plugin, &[&["--oci", &to, "--plain-http", "--pull-secret", "login"], flags].concat())
}

fn log_in(stage: &Stage, registry: &Registry) {
    let login = json!({"username": USER, "password": PASSWORD});
    stage.file("config.json", json!({"auths": {registry.address().to_string(): login}}).to_string());
}

fn set_pull_secret(stage: &Stage, registry: &Registry, password: &str) {
    let server = registry.address().to_string();
    stage.system.kubectl(&["delete", "secret", "login", "--ignore-not-found"]);
    let login = ["--docker-server", &server, "--docker-username", USER, "--docker-password", password];
    stage.system.kubectl(&[&["create", "secret", "docker-registry", "login"], &login[..]].concat());
}

/// The manifest of what a push says that it published.
fn manifest(registry: &Registry, ran: &Ran) -> Value {
    let digest = ran.err.lines().find_map(|line| line.strip_prefix("Published ")?.split('@').nth(1)).unwrap();
    serde_json::from_slice(&fs::read(registry.file(digest)).unwrap()).unwrap()
}

#[test]
fn push_publishes_a_wasm_artifact_which_the_host_pulls_by_digest_with_a_secret() {
    let (stage, mut registry) = (Stage::new(), Registry::new());
    let mut host = stage.stopped_host([]);
    host.env.push(("RUST_LOG".into(), "trace,wasmtime=info".into()));
    host.start();
    publish(&stage, &registry, &stage.demo("1"), &[]).expect(1, "docker login");
    let token = json!({"auth": "dGVzdGVyOg==", "identitytoken": "a token"});
    stage.file("config.json", json!({"auths": {registry.address().to_string(): token}}).to_string());
    publish(&stage, &registry, &stage.demo("1"), &[]).expect(1, "is an identity token");
    log_in(&stage, &registry);
    let pushed = publish(&stage, &registry, &stage.demo("1"), &["--no-wait"]).expect(0, "stored");
    stage.wait_for_state("Waiting", "login does not exist");
    set_pull_secret(&stage, &registry, "not the password");
    stage.wait_for_state("Waiting", "refused the login");
    set_pull_secret(&stage, &registry, PASSWORD);
    stage.add_parents(&["a"], "1");
    assert!(!host.log().contains(PASSWORD) && !host.log().contains("dockerconfigjson"));
    assert!(stage.system.get(CONFIG_MAP, "demo.plugin")["binaryData"].is_null());

    let manifest = manifest(&registry, &pushed);
    let blob = |descriptor: &Value| fs::read(registry.file(descriptor["digest"].as_str().unwrap())).unwrap();
    let (layer, config) =
        (&manifest["layers"][0], serde_json::from_slice::<Value>(&blob(&manifest["config"])).unwrap());
    assert_eq!(manifest["config"]["mediaType"], "application/vnd.wasm.config.v0+json");
    assert!(layer["mediaType"] == "application/wasm" && blob(layer) == stage.demo("1").code);
    assert_eq!([&config["architecture"], &config["os"]], ["wasm", "wasip2"]);
    assert_eq!(config["layerDigests"], json!([layer["digest"]]));
    let exports =
        ["actions", "admission", "conversion", "reconciler"].map(|it| format!("homeostat:plugin/{it}@1.0.0"));
    assert_eq!(config["component"]["exports"], json!(exports));

    registry.stop();
    // The new Pod compiles the plugin, which takes several times as long with the compiler's traces on.
    host.env.clear();
    stage.replace_pod(&mut host);
    stage.assert_served_by("a", "1");
    stage.run(&["push", "demo.wasm"]).expect(0, "Live");
}

#[test]
fn a_layer_that_the_registry_has_changed_is_not_run() {
    let (stage, registry) = (Stage::new(), Registry::new());
    let _host = stage.host([]);
    stage.push(&stage.demo("1"), &[]).expect(0, "Live");
    stage.add_parents(&["a"], "1");
    log_in(&stage, &registry);
    set_pull_secret(&stage, &registry, PASSWORD);

    let plugin = stage.demo("2").rebuilt("right");
    let planned = publish(&stage, &registry, &plugin, &["--dry-run", "--no-rbac"]).expect(0, "@sha256:");
    let published =
        publish(&stage, &registry, &plugin, &["--publish-only", "--no-rbac"]).expect(0, "Published");
    assert_eq!(planned.out, published.out);
    let layer = registry.file(manifest(&registry, &published)["layers"][0]["digest"].as_str().unwrap());
    fs::write(&layer, stage.demo("2").rebuilt("wrong").code).unwrap();
    stage.system.kubectl_with_input(&["replace", "-f", "-"], &published.out);
    stage.wait_for_state("Waiting", "digest");
    stage.assert_served_by("a", "1");

    fs::write(layer, plugin.code).unwrap();
    stage.wait_for_version("a", "2");
}

#[test]
fn a_registry_that_never_answers_does_not_keep_the_last_good_version_from_serving() {
    let (stage, mut host) = Stage::serving(&["a"]);
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let reference = format!("{}/demo@sha256:{}", silent.local_addr().unwrap(), "0".repeat(64));
    host.stop();
    host.install(&stage.demo("2").with(json!({"oci": {"reference": reference, "plainHttp": true}})));
    host.remove("demo");
    host.start();
    stage.assert_served_by("a", "1");
    assert_eq!(stage.system.get(PLUGIN, "demo")["status"]["state"], "Checking");
}

#[test]
fn push_takes_its_login_from_a_credential_helper() {
    let (stage, registry) = (Stage::new(), Registry::new());
    let answer = json!({"Username": USER, "Secret": PASSWORD});
    let script = format!("#!/bin/sh\n[ \"$1 $(cat)\" = 'get {}' ] && echo '{answer}'\n", registry.address());
    fs::set_permissions(stage.file("docker-credential-test", script), fs::Permissions::from_mode(0o755))
        .unwrap();
    stage.file("config.json", r#"{"credsStore": "test"}"#);
    stage.file("demo.wasm", stage.demo("1").code);
    stage.file("demo.yaml", stage.demo("1").settings.to_string());

    let mut command =
        stage.command(&["push", "demo.wasm", "--settings", "demo.yaml", "--publish-only", "--plain-http"]);
    command.args(["--oci", &format!("{}/demo:1", registry.address())]);
    command.env("PATH", format!("{}:/usr/bin:/bin", stage.files.path().display()));
    Ran::of(&mut command).expect(0, "Published");
}

#[test]
fn push_takes_the_first_login_that_podman_would() {
    let (stage, registry) = (Stage::new(), Registry::new());
    stage.file("demo.wasm", stage.demo("1").code);
    stage.file("demo.yaml", stage.demo("1").settings.to_string());
    let log_in = |file: &str, path: &str, password: &str| {
        fs::create_dir_all(stage.files.path().join(file).parent().unwrap()).unwrap();
        let login = json!({"username": USER, "password": password});
        stage.file(file, json!({"auths": {format!("{}{path}", registry.address()): login}}).to_string());
    };
    let push = |auth_file: &str| {
        let mut command = stage.command(&[
            "push",
            "demo.wasm",
            "--settings",
            "demo.yaml",
            "--publish-only",
            "--plain-http",
        ]);
        command.args(["--oci", &format!("{}/team/demo:1", registry.address())]);
        command
            .env_remove("DOCKER_CONFIG")
            .env_remove("XDG_CONFIG_HOME")
            .env("REGISTRY_AUTH_FILE", auth_file);
        Ran::of(
            command.env("HOME", stage.files.path()).env("XDG_RUNTIME_DIR", stage.files.path().join("run")),
        )
    };
    log_in(".docker/config.json", "", "stale");
    push("").expect(1, "podman login");
    log_in(".config/containers/auth.json", "", PASSWORD);
    push("").expect(0, "Published");
    log_in("run/containers/auth.json", "/tea", "another repository's");
    push("").expect(0, "Published");
    log_in("run/containers/auth.json", "/team", "stale");
    push("").expect(1, "podman login");
    log_in("named.json", "/team/demo", PASSWORD);
    push("named.json").expect(0, "Published");
}
