//! `install` on a cluster.

use super::*;
use crate::support::demo::Stage;

#[test]
fn install_asks_first_and_goes_back_only_to_a_version_that_is_named() {
    let stage = Stage::new();
    let _host = stage.host([]);
    let projects = stage.files.path().join("projects");
    let install = |arguments: &[&str], answer: &str| {
        Ran::fed(stage.command(&["install", "--catalog", "projects"]).args(arguments), answer.as_bytes())
    };
    list(&stage.demo("2.0.0"), &projects);
    for answer in ["", "no\n"] {
        let confined = format!("only in these namespaces: {}.", stage.namespace);
        install(&["demo"], answer)
            .says(1, &["own ConfigMap", &confined, "Go ahead?", "nothing was installed"]);
    }
    assert_eq!(stage.labelled("homeostat.dev/plugin-source"), [""; 0]);
    install(&["demo"], "y\n").expect(0, "demo: Live");
    stage.add_parents(&["a"], "2.0.0");
    let again = install(&["demo", "--yes", "-o", "json"], "").expect(0, "is live already");
    assert_eq!(again.report(0)["state"], "Live");

    // The puppet takes its version from its settings.
    stage.file("earlier.yaml", stage.demo("1.0.0").settings.to_string());
    install(&["demo", "--settings", "earlier.yaml", "--yes"], "").expect(1, "To go back, install demo@1.0.0");
    stage.assert_served_by("a", "2.0.0");
    install(&["demo@1.0.0", "--settings", "earlier.yaml", "--yes"], "")
        .says(0, &["It replaces version 2.0.0", "The grant does not grow."]);
    stage.assert_served_by("a", "1.0.0");

    stage.file("wider.yaml", stage.demo("3.0.0").with(json!({"grant": null})).settings.to_string());
    install(&["demo", "--settings", "wider.yaml"], "n\n")
        .says(1, &["Its settings lose:", "  - grant.namespaces:", "The grant grows in: namespaces."]);
}

#[test]
fn an_upgrade_keeps_the_administrators_settings_and_shows_how_the_grant_grows() {
    let stage = Stage::on(World::private(Options::default()));
    let _host = stage.host([]);
    let ours = json!({"grant": {"namespaces": [stage.namespace]}, "limits": {"memoryMib": 300}});
    let earlier = Plugin::puppet(json!({"name": "restarter", "version": "0.1.0"})).with(ours);
    stage.push(&earlier, &[]).expect(0, "Live");
    let (later, projects) = (Plugin::shipped("restarter"), stage.files.path().join("projects"));
    let run = |arguments: &[&str]| stage.run(&[arguments, &["restarter", "--catalog", "projects"]].concat());

    list(&later.clone().with(json!({"grant": {"calls": null}})), &projects);
    run(&["install", "--yes"]).says(1, &["A host would refuse it until", "exec", "nothing was installed"]);
    assert_eq!(stage.system.get(PLUGIN, "restarter")["status"]["state"], "Live");

    let needless = json!({"grant": {"probes": [{"protocol": "tcp", "to": ["db.test"]}]}});
    list(&later.clone().with(needless), &projects);
    let mut plan = homeostat();
    plan.current_dir(stage.files.path()).env("KUBECONFIG", &stage.kubeconfig);
    plan.args(["plan", "restarter", "--catalog", "projects", "--host-namespace", &stage.host_namespace]);
    assert_eq!(Ran::of(plan.args(["-o", "json"])).report(0)["plugin"], "restarter");
    run(&["install", "--yes"]).says(
        0,
        &[
            "It replaces version 0.1.0",
            "  + read Secret (v1) in the parent's namespace [needs a grant",
            r#"  + grant.rules: {"kind":"Secret","verbs":["read"]}"#,
            "which it does not get:\n  grant.probes:",
            "The grant grows in: rules, calls.",
            "restarter: Live",
        ],
    );
    let stored = yaml(text(&stage.system.get(CONFIG_MAP, "restarter.plugin")["data"]["restarter.yaml"]));
    assert_eq!(stored, earlier.with(later.settings).settings);
}
