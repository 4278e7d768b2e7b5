//! `homeostat verify`: it finds each planted bug by the right check, and nothing in plugins that are sound.

use std::{fs, io::ErrorKind, net::TcpListener, process::Command};

use crate::support::verify::*;
use crate::support::*;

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
fn webapp_passes_with_the_defaults() {
    let said = said(homeostat().arg("verify").arg(repository("plugins/webapp")));
    assert!(said.code == 0 && said.out.contains("webapp: 9 passed, 2 did not apply, in "));
}

#[test]
fn bundle_passes() {
    let report = Report::of("plugins/bundle", json!({}), "--variations 3 --scenarios 4");
    assert_eq!(
        (report.that("passed"), report.that("skipped")),
        (CHECKS[..9].into(), vec!["inputs", "outside"])
    );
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
fn prometheus_passes() {
    let report = Report::of("plugins/prometheus", json!({}), "--variations 3 --scenarios 4");
    assert_eq!((report.that("passed"), report.that("skipped")), (CHECKS.into(), vec!["outside"]));
}

#[test]
fn etcd_and_redis_go_cleanly_and_are_said_to_need_their_probes() {
    for dir in ["plugins/etcd", "plugins/redis"] {
        let report = Report::of(dir, json!({}), "--variations 2");
        assert_eq!((report.that("failed"), report.that("passed")), (vec![], vec!["cleanup"]));
        assert_eq!((&report.check("outside")["unchecked"], &report.0["ok"]), (&json!(true), &json!(true)));
        assert!(report.check("converge")["notes"][0].as_str().unwrap().contains("probes or calls"));
    }
}

#[test]
fn a_finding_holds_no_piece_of_a_secret() {
    let (token, project) = (planted::Planted::new("verified"), Scratch::new().unwrap());
    let parent = json!({"apiVersion": "v1", "kind": "ServiceAccount", "selector": "toy"});
    let manifest = json!({
        "name": "toys", "version": "1", "controllers": [{"name": "main", "parent": parent}],
        "reads": [{"apiVersion": "v1", "kind": "Secret"}],
    });
    let script =
        json!({"reads": planted::reads(), "desire": [{"panic": format!("bad token {}", planted::PLAIN)}]});
    let rules =
        json!([{"kind": "ServiceAccount", "verbs": ["parent"]}, {"kind": "Secret", "verbs": ["read"]}]);
    let plugin =
        Plugin::puppet(manifest).with(json!({"config": {"script": script}, "grant": {"rules": rules}}));
    let metadata = json!({"labels": {"toy": "a"}, "annotations": {"copy": token.0}});
    let examples = json!([token.secret(), object(SERVICE_ACCOUNT, "a", json!({"metadata": metadata}))]);
    fs::create_dir(project.path().join("examples")).unwrap();
    fs::write(project.path().join("examples/all.json"), examples.to_string()).unwrap();
    fs::write(project.path().join("settings.yaml"), plugin.settings.to_string()).unwrap();
    fs::write(project.path().join("plugin.wasm"), plugin.code).unwrap();
    let verify = ["verify", "--plugin", "plugin.wasm", "--check", "converge", "-o", "json"];
    let ran = said(homeostat().args(verify).current_dir(project.path())).expect(1, "bad token (hidden)");
    token.assert_absent(&[ran.out, ran.err]);
}

#[test]
fn outside_a_sound_plugin_with_actions_passes_every_check_when_strict() {
    let report = Orders::new(json!({})).report("--variations 1 --strict");
    assert_eq!((report.that("skipped"), report.that("passed").len()), (vec!["inputs"], 10));
    // Seven for `place`, four for `cancel` and five for `resize`.
    assert_eq!((&report.check("outside")["scenarios"], &report.0["ok"]), (&json!(16), &json!(true)));
}

#[test]
fn outside_sound_plugins_with_calls_pass() {
    for (by, scenarios) in [("labelled-call", 7), ("call", 5)] {
        let report = Orders::new(json!({"by": by})).report("--check outside --variations 0 --strict");
        assert_eq!(
            (&report.check("outside")["scenarios"], &report.0["ok"]),
            (&json!(scenarios), &json!(true))
        );
    }
}

#[test]
fn outside_a_call_that_ignores_its_key_is_doubled() {
    for (by, place) in
        [("labelled-call", "between the end of the call `POST "), ("call", "after the call `POST ")]
    {
        let (step, details) = Orders::new(json!({"by": by, "bug": "ignores-its-key"})).caught_by("outside");
        assert_says(&format!("{step} {details}"), &[place, "`order tea of size 1` is listed twice"]);
    }
}

#[test]
fn outside_a_call_that_is_noted_before_it_is_sent_goes_missing() {
    let (step, details) =
        Orders::new(json!({"by": "call", "bug": "notes-before-it-calls"})).caught_by("outside");
    assert_says(
        &format!("{step} {details}"),
        &["before the call `POST ", "`order tea of size 1` is missing"],
    );
}

#[test]
fn outside_what_outlives_its_parent_fails_cleanup_unless_it_is_kept() {
    let project = Orders::new(json!({"bug": "never-cancels"}));
    project.edit("outside.yaml", "list:", "kept: [payment]\nlist:");
    let leak = "`order tea of size 1` is listed; a server that never had the parent does not list it";
    assert_eq!(project.caught_by("cleanup"), ("Delete Order tea.".into(), json!([leak])));

    project.edit("outside.yaml", "[payment]", "[payment, order]");
    assert_eq!(project.report("--check cleanup").that("passed"), ["cleanup"]);
}

#[test]
fn outside_cleaning_up_by_an_id_that_a_crash_has_lost_is_a_leak() {
    let (step, details) = Orders::new(json!({"bug": "cancels-by-id"})).caught_by("outside");
    let said =
        ["the action `place`", "once the parents have been deleted", "`order tea of size 1` is listed"];
    assert_says(&format!("{step} {details}"), &said);
}

#[test]
fn outside_a_list_that_shows_nothing_or_chance_is_no_pass() {
    let project = Orders::new(json!({}));
    project.edit("outside.yaml", "cat ", "test -e ");
    let report = project.report("--check outside --variations 0 --scenarios 1 --strict");
    assert_eq!((report.that("partial"), &report.0["ok"]), (vec!["outside"], &json!(false)));
    assert_says(
        &report.check("outside")["notes"].to_string(),
        &["prints the same with the parents as without"],
    );

    project.edit("outside.yaml", "test -e ", "echo $SCRATCH; cat ");
    said(project.command().args(["--check", "rest"])).expect(1, "print no random IDs");
}

#[test]
fn outside_nothing_but_the_server_is_reached() {
    let (project, other) = (Orders::new(json!({})), TcpListener::bind("127.0.0.1:0").unwrap());
    project.edit("settings.yaml", "${PORT}", &other.local_addr().unwrap().port().to_string());
    let report = project.report("--check converge,outside --variations 0 --strict");
    assert_eq!((report.that("skipped"), &report.0["ok"]), (vec!["converge", "outside"], &json!(false)));
    assert_says(&report.check("converge")["notes"].to_string(), &["only to the server of outside.yaml"]);
    other.set_nonblocking(true).unwrap();
    assert_eq!(other.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn outside_a_server_that_fails_is_shown_and_one_that_runs_is_stopped_on_ctrl_c() {
    let project = Orders::new(json!({}));
    project.edit("shop.py", "server = ", "raise SystemExit('the shop is shut')\nserver = ");
    said(&mut project.command()).says(1, &["the server of outside.yaml has stopped", "the shop is shut"]);

    let server = "trap 'echo > stopped; exit' TERM; echo > started; while :; do sleep 1; done";
    project.edit("outside.yaml", "[python3, shop.py]", &json!(["sh", "-c", server]).to_string());
    let mut running = Running::start(&mut project.command());
    eventually("the server to start", || project.0.path().join("started").exists());
    running.process.signal(Signal::INT);
    running.says("interrupted");
    assert!(project.0.path().join("stopped").exists());
}
