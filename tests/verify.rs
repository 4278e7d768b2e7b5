//! `homeostat verify`, on one planted bug and one sound plugin. The slow tests have the rest of each.

use std::{fs, io::ErrorKind, net::TcpListener};

use crate::frozen::check_members;
use crate::support::verify::*;
use crate::support::*;

#[test]
fn the_members_of_the_report_stay() {
    let report = Report::of(FLAWED, json!({"config": {"bug": "leaves-edits"}}), "--check rest,repair");
    check_members("verify", &report.0).or_fail("keep the report");
}

#[test]
fn a_step_that_is_unsafe_to_repeat_fails_crash() {
    let finding = caught("trusts-its-status", "change,crash", "crash", r#".data.hello is "xx""#);
    assert!(
        finding["steps"][1].as_str().unwrap().starts_with("The host crashes after the write"),
        "{finding:#}"
    );
}

#[test]
fn dropping_a_password_while_an_input_is_absent_fails_inputs() {
    let finding =
        caught("needs-its-directory", "inputs", "inputs", "Secret hello-login is no longer desired");
    assert_eq!(finding["steps"][2], "Delete ConfigMap directory.");
}

#[test]
fn a_plugin_with_a_cluster_scoped_child_passes() {
    let rules = json!([
        {"kind": "ConfigMap", "verbs": ["patch"]},
        {"group": "rbac.authorization.k8s.io", "kind": "ClusterRole", "verbs": ["own"]},
    ]);
    let settings = json!({"config": {"clusterRole": true}, "grant": {"rules": rules}});
    let report = Report::of(FLAWED, settings, "--variations 2 --scenarios 4 --strict");
    assert_eq!((report.that("passed"), report.that("skipped")), (CHECKS.into(), vec!["outside"]));
    assert_eq!(report.0["ok"], true, "a check that does not apply is no gap");
}

#[test]
fn an_action_that_ignores_its_idempotency_key_fails_outside() {
    let (step, details) = Orders::new(json!({"bug": "ignores-its-key"})).caught_by("outside");
    assert_says(&step, &["crashes in the action `place` of Order tea, after its request 1, `POST http://"]);
    assert_eq!(
        details,
        json!(["`order tea of size 1` is listed twice; the run without faults lists it once"])
    );
}

#[test]
fn with_no_server_no_request_is_sent_and_what_cannot_be_checked_fails_when_strict() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let service = |method: &str| json!([{"protocol": "http", "to": ["127.0.0.1"], "methods": [method]}]);
    let settings =
        json!({"config": {"port": port}, "grant": {"probes": service("GET"), "calls": service("PUT")}});
    let report = Report::of(FLAWED, settings, "--variations 1 --strict");
    assert_eq!((report.that("passed"), report.that("skipped").len()), (vec!["cleanup"], 10));
    assert!(report.that("skipped").iter().all(|check| report.check(check)["unchecked"] == true));
    assert_eq!(report.0["ok"], false);
    let why = format!(
        "Greeter hello needs an answer to GET http://127.0.0.1:{port}/, and without an outside.yaml verify sends no requests"
    );
    assert_eq!(report.check("converge")["notes"], json!([why]));
    listener.set_nonblocking(true).unwrap();
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn what_cannot_be_verified_is_refused_with_the_cause() {
    let (project, plugin) = (Scratch::new().unwrap(), Scratch::new().unwrap());
    let (examples, plugin) = (project.path().join("examples"), plugin.path().join("webapp.wasm"));
    fs::write(&plugin, component("plugins/webapp")).unwrap();
    fs::create_dir(&examples).unwrap();
    let app = webapp("web", json!({"image": "nginx"})).to_string();
    let hook = json!({
        "apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration",
        "metadata": {"name": "empty"},
    });
    for (example, flags, code, why) in [
        (String::new(), "", 1, "holds no objects"),
        (format!("{app}\n---\n{app}"), "", 1, "WebApp web is in both"),
        (hook.to_string(), "", 1, "would have the API server connect to a webhook"),
        (app.clone(), "--check nonsense", 2, "lost-reply"),
        (app.clone(), "--check rest --skip rest", 2, "leaves no check"),
        (app.clone(), "--ignore spec", 2, "give a kind, a path or both"),
        (app.replace("image", "imgae"), "", 1, "the API server refuses WebApp web of "),
    ] {
        fs::write(examples.join("web.yaml"), example).unwrap();
        let mut command = homeostat();
        command.arg("verify").arg(project.path()).arg("--plugin").arg(&plugin).args(flags.split_whitespace());
        let said = said(&mut command);
        assert!(said.code == code && said.err.contains(why), "{why}");
    }
}

#[test]
fn a_plugin_binds_only_the_roles_that_the_charts_account_could() {
    let project = Scratch::new().unwrap();
    let mut settings = json!({
        "config": {"kinds": [{"apiVersion": ROLE_BINDING.0, "kind": ROLE_BINDING.1}]},
        "grant": {"rules": [{"group": "rbac.authorization.k8s.io", "kind": ROLE_BINDING.1, "verbs": ["own"]}]},
    });
    let file = |name: &str, content: &[u8]| {
        fs::write(project.path().join(name), content).unwrap();
        project.path().join(name)
    };
    fs::create_dir(project.path().join("examples")).unwrap();
    let spec = json!({"spec": {"objects": [binding("readers", "ClusterRole", "view")]}});
    file("examples/readers.yaml", object(BUNDLE, "readers", spec).to_string().as_bytes());
    let plugin = file("bundle.wasm", &Plugin::bundle().code);
    let verify = |settings: &Value| {
        file("settings.yaml", settings.to_string().as_bytes());
        let flags = ["--check=converge", "--variations=1", "--jobs=1", "--plugin"];
        said(homeostat().arg("verify").arg(project.path()).args(flags).arg(&plugin))
    };
    verify(&settings).says(1, &["grant.roles.bind"]);
    settings["grant"]["roles"] = json!({"unchecked": true});
    verify(&settings).says(1, &["RBAC permissions not currently held"]);
    settings["grant"]["roles"] = json!({"bind": [{"kind": "ClusterRole", "name": "view"}]});
    verify(&settings).expect(0, "converge");
}
