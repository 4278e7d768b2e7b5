//! `homeostat verify`: it finds each planted bug by the right check, and nothing in plugins that are sound.

use std::{fs, io::ErrorKind, net::TcpListener, process::Command};

use crate::frozen::{is_kept, members};
use crate::support::*;

const FLAWED: &str = "tests/plugins/flawed";
const CHECKS: [&str; 9] =
    ["converge", "rest", "repair", "change", "fields", "cleanup", "crash", "lost-reply", "missed"];

/// A test that fails shows the whole report.
fn said(command: &mut Command) -> Ran {
    let ran = Ran::of(command);
    println!("{}{}", ran.out, ran.err);
    ran
}

/// Verifies the project at `dir`, as the tests have built it, with `settings` merged into its own.
fn command(dir: &str, settings: Value, scratch: &Scratch) -> Command {
    let (plugin, file) = (scratch.path().join("plugin.wasm"), scratch.path().join("settings.yaml"));
    let own = fs::read_to_string(repository(dir).join("settings.yaml")).unwrap_or("{}".into());
    let mut merged: Value = serde_saphyr::from_str(&own).unwrap();
    json_patch::merge(&mut merged, &settings);
    fs::write(&plugin, component(dir)).unwrap();
    fs::write(&file, merged.to_string()).unwrap();
    let mut command = homeostat();
    command.arg("verify").arg(repository(dir)).arg("--plugin").arg(plugin).arg("--settings").arg(file);
    command
}

struct Report(Value);

impl Report {
    fn of(dir: &str, settings: Value, flags: &str) -> Self {
        let scratch = Scratch::new().unwrap();
        let said = said(command(dir, settings, &scratch).args(["-o", "json"]).args(flags.split_whitespace()));
        let report: Value = serde_json::from_str(&said.out).expect("a report");
        assert_eq!(said.code, if report["ok"] == true { 0 } else { 1 });
        Self(report)
    }

    fn check(&self, name: &str) -> &Value {
        self.0["checks"].as_array().unwrap().iter().find(|check| check["check"] == name).expect(name)
    }

    /// The names of the checks with this result.
    fn that(&self, result: &str) -> Vec<&str> {
        let checks = self.0["checks"].as_array().unwrap().iter().filter(|check| check["result"] == result);
        checks.map(|check| check["check"].as_str().unwrap()).collect()
    }
}

/// The finding of `check`, which must be the only one of `checks` to fail, and must say `symptom`.
#[track_caller]
fn caught(bug: &str, checks: &str, check: &str, symptom: &str) -> Value {
    let flags = format!("--check {checks} --variations 3");
    let report = Report::of(FLAWED, json!({"config": {"bug": bug}}), &flags);
    assert_eq!((report.that("failed"), &report.0["ok"]), (vec![check], &json!(false)));
    let finding = report.check(check)["finding"].clone();
    assert!(finding["details"][0].as_str().unwrap().contains(symptom), "{finding:#}");
    finding
}

#[test]
fn a_panic_on_a_valid_spec_fails_converge() {
    let finding = caught("panics-when-loud", "converge,rest", "converge", "Trapped");
    // The directory and the copies have nothing to do with it.
    let objects = finding["objects"].as_array().unwrap();
    assert_eq!((objects.len(), &objects[0]["spec"]), (1, &json!({"greeting": "Hello", "loud": true})));
}

#[test]
fn a_timestamp_in_a_child_fails_rest() {
    caught("timestamp", "rest", "rest", "ConfigMap hello: .data.minute");
}

#[test]
fn a_password_made_anew_fails_rest() {
    caught("new-password", "converge,rest", "rest", "hello-login");
}

#[test]
fn the_members_of_the_report_stay() {
    let report = Report::of(FLAWED, json!({"config": {"bug": "leaves-edits"}}), "--check rest,repair");
    is_kept("verify-report", members("verify", &report.0, 3)).or_fail("keep the report");
}

#[test]
fn an_edit_that_is_left_fails_repair() {
    caught("leaves-edits", "rest,repair", "repair", "ConfigMap hello differs from desire");
}

#[test]
fn a_child_that_is_never_pruned_fails_change() {
    caught("never-prunes", "converge,change", "change", "is there; a fresh start has none");
}

#[test]
fn a_field_that_is_never_read_is_a_warning_that_fails_only_when_strict() {
    let settings = json!({"config": {"bug": "never-loud"}});
    let report = Report::of(FLAWED, settings, "--check change,fields --variations 3 --strict");
    assert_eq!((report.that("passed"), report.that("warned")), (vec!["change"], vec!["fields"]));
    let warning = "Greeter hello with .spec.loud = true gives the same children and status";
    assert_eq!((&report.check("fields")["warnings"], &report.0["ok"]), (&json!([warning]), &json!(false)));
}

#[test]
fn an_entry_that_outlives_its_parent_fails_cleanup() {
    caught("stays-listed", "rest,cleanup", "cleanup", "ConfigMap directory: .data.hello");
}

#[test]
fn a_finalizer_that_never_goes_fails_cleanup() {
    let finding = caught("never-lets-go", "cleanup", "cleanup", "is there");
    assert!(finding["details"].to_string().contains("Greeter hello is there"), "{finding:#}");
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
fn taking_an_error_for_a_write_that_did_not_land_fails_lost_reply() {
    let finding = caught("trusts-an-error", "crash,lost-reply", "lost-reply", r#".data.hello is "xx""#);
    assert!(finding["steps"][1].as_str().unwrap().contains("patch configmaps/directory"), "{finding:#}");
}

#[test]
fn counting_on_seeing_every_generation_fails_missed() {
    caught("counts-generations", "change,missed", "missed", "ConfigMap hello: .data");
}

#[test]
fn a_field_that_is_ignored_after_creation_fails_change_and_the_printed_command_repeats_that() {
    let scratch = Scratch::new().unwrap();
    let mut command = command(FLAWED, json!({"config": {"bug": "greets-as-at-first"}}), &scratch);
    let first = said(command.args(["--check", "cleanup,change", "--variations", "3", "--seed", "7"]));
    assert_eq!(first.code, 1);
    for part in
        [" passed  cleanup ", " FAILED  change ", "kind: Greeter", "ConfigMap hello: .data.greeting is "]
    {
        assert!(first.out.contains(part), "{part}");
    }
    let finding =
        |out: &str| out[out.find("\nchange: ").unwrap()..out.rfind("\nflawed: ").unwrap()].to_owned();
    let repeat = first.out.split_once("Repeat with: homeostat ").unwrap().1.lines().next().unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("exec \"$0\" {repeat}")]).arg(command.get_program());
    shell.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    assert_eq!(finding(&said(&mut shell).out), finding(&first.out));
}

#[test]
fn children_that_rightly_depend_on_history_or_chance_are_no_finding() {
    let report =
        Report::of(FLAWED, json!({"config": {"oddChildren": true}}), "--variations 4 --scenarios 20");
    assert_eq!(report.that("passed"), CHECKS);
}

#[test]
fn the_short_pause_of_a_ready_parent_is_waited_out() {
    let report = Report::of(FLAWED, json!({"config": {"pauses": true}}), "--check change --variations 1");
    let change = report.check("change");
    assert_eq!((&change["scenarios"], &change["notes"]), (&json!(2), &json!([])));
}

#[test]
fn a_plugin_with_a_cluster_scoped_child_passes() {
    let rules = json!([
        {"kind": "ConfigMap", "verbs": ["patch"]},
        {"group": "rbac.authorization.k8s.io", "kind": "ClusterRole", "verbs": ["own"]},
    ]);
    let settings = json!({"config": {"clusterRole": true}, "grant": {"rules": rules}});
    assert_eq!(Report::of(FLAWED, settings, "--variations 2 --scenarios 4").that("passed"), CHECKS);
}

#[test]
fn no_probe_or_call_is_sent_and_the_checks_that_need_them_do_not_apply() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let service = |method: &str| json!([{"protocol": "http", "to": ["127.0.0.1"], "methods": [method]}]);
    let settings =
        json!({"config": {"port": port}, "grant": {"probes": service("GET"), "calls": service("PUT")}});
    let report = Report::of(FLAWED, settings, "--variations 1");
    assert_eq!((report.that("passed"), report.that("skipped").len()), (vec!["cleanup"], 8));
    let why = format!(
        "Greeter hello needs an answer to GET http://127.0.0.1:{port}/, and verify sends no probes or calls"
    );
    assert_eq!(report.check("converge")["notes"], json!([why]));
    listener.set_nonblocking(true).unwrap();
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn webapp_passes_with_the_defaults() {
    let said = said(homeostat().arg("verify").arg(repository("plugins/webapp")));
    assert!(said.code == 0 && said.out.contains("webapp: 9 passed, in "));
}

#[test]
fn bundle_passes() {
    let report = Report::of("plugins/bundle", json!({}), "--variations 3 --scenarios 4");
    assert_eq!(report.that("passed"), CHECKS);
}

#[test]
fn sidecar_passes_with_its_webhooks_served() {
    let report = Report::of("plugins/sidecar", json!({}), "--variations 3");
    assert!(report.that("failed").is_empty() && report.that("passed").contains(&"change"));
    assert!(report.that("skipped").contains(&"fields"));
}

#[test]
fn restarter_passes_though_its_parents_are_built_in_and_cannot_be_varied() {
    let report = Report::of("plugins/restarter", json!({}), "");
    assert!(report.that("failed").is_empty() && report.that("passed").contains(&"crash"));
    assert!(report.that("skipped").contains(&"change"));
}

#[test]
fn etcd_and_redis_go_cleanly_and_are_said_to_need_their_probes() {
    for dir in ["plugins/etcd", "plugins/redis"] {
        let report = Report::of(dir, json!({}), "--variations 2");
        assert_eq!((report.that("failed"), report.that("passed")), (vec![], vec!["cleanup"]));
        assert!(report.check("converge")["notes"][0].as_str().unwrap().contains("probes or calls"));
    }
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
