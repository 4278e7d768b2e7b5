//! How a plugin's roles follow its versions.

use super::*;

fn running() -> (Stage, RunningPod) {
    let stage = Stage::installed();
    stage.wait_for_preflight();
    let host = stage.run_pod();
    (stage, host)
}

#[test]
fn a_right_stays_for_a_rollback_and_for_leftover_children_and_then_goes() {
    let (stage, host) = running();
    let (thing, rules) = (stage.kind("Thing"), || stage.get(ROLE, &stage.demo_role())["rules"].to_string());
    let said = stage.push(&stage.demo("1", &[CONFIG_MAP, SERVICE_ACCOUNT]));
    assert_says(&said, &["The host may now:", &format!("serviceaccounts in namespace {}", stage.namespace)]);
    assert!(!stage.may("homeostat", &["list", "configmaps", "-n", "default"]));
    stage.apply(object(thing, "a", json!({"spec": {}})));
    stage.wait_until_present(SERVICE_ACCOUNT, "a");

    stage.push(&stage.demo("2", &[CONFIG_MAP]));
    stage.wait_until_gone(SERVICE_ACCOUNT, "a");
    expect(&mut stage.homeostat(&["rollback", "demo"]), 0);
    stage.wait_until_present(SERVICE_ACCOUNT, "a");

    // This child outlasts the two versions that the host keeps.
    stage.patch(SERVICE_ACCOUNT, "a", json!({"metadata": {"finalizers": ["test.example/hold"]}}));
    stage.push(&stage.demo("3", &[CONFIG_MAP]));
    let said = stage.push(&stage.demo("4", &[CONFIG_MAP]));
    assert_says(&said, &["The host may no longer:\n  create serviceaccounts in"]);
    assert_says(&rules(), &["serviceaccounts"]);

    stage.patch(SERVICE_ACCOUNT, "a", json!({"metadata": {"finalizers": null}}));
    stage.system.wait_for(PLUGIN, "demo", |it| !it["status"]["owned"].to_string().contains("ServiceAccount"));
    stage.push(&stage.demo("4", &[CONFIG_MAP]));
    assert!(rules().contains("configmaps") && !rules().contains("serviceaccounts"), "{}", rules());
    host.assert_nothing_was_forbidden();
}

#[test]
fn a_namespace_that_leaves_the_grant_loses_its_role_once_no_version_can_return_to_it() {
    let (stage, _host) = running();
    let (other, role) = (stage.add_namespace("other"), stage.demo_role());
    let both = json!({"grant": {"namespaces": [stage.namespace, other.namespace]}});
    let first = stage.demo("1", &[CONFIG_MAP]).with(both);
    stage.push(&first);
    let labels = format!("homeostat.dev/host={},homeostat.dev/role-for=demo", stage.host_namespace);
    let made = || other.kubectl(&["get", "roles,rolebindings", "-oname", "-l", &labels]).lines().count();
    stage.push(&stage.demo("2", &[CONFIG_MAP]));
    assert_eq!(made(), 2);
    stage.push(&stage.demo("3", &[CONFIG_MAP]));
    assert_eq!(made(), 0);
    assert!(stage.get(ROLE, &role).is_object() && stage.get(CLUSTER_ROLE, &role).is_object());

    expect(&mut stage.homeostat(&["uninstall", "demo", "--yes"]), 0);
    assert!(stage.get(ROLE, &role).is_null() && stage.get(CLUSTER_ROLE, &role).is_null());

    // With GitOps, the earlier output says what to keep.
    let earlier = stage.file("earlier.yaml", expect(&mut stage.about(&first, &["push", "--dry-run"]), 0).out);
    let mut dry_run = stage.about(&stage.demo("2", &[CONFIG_MAP]), &["push", "--dry-run"]);
    assert!(!expect(&mut dry_run, 0).out.contains(&other.namespace));
    assert!(expect(dry_run.arg("--keep-rights").arg(earlier), 0).out.contains(&other.namespace));
    expect(&mut stage.about(&first, &["push", "--only-namespaces=a"]), 2);
    expect(&mut stage.about(&first, &["rbac", "--only-namespaces", &stage.host_namespace]), 2);
}

#[test]
fn a_pusher_gives_no_right_that_they_lack_and_a_plugin_gets_none_beyond_its_grant() {
    let (mut stage, _host) = running();
    let (plugin, role) = (stage.demo("1", &[CONFIG_MAP]), stage.demo_role());
    let reads = json!({"config": {"manifest": {"reads": [{"apiVersion": "v1", "kind": "Secret"}]}}});
    let greedy = plugin.clone().with(reads);
    assert_says(&expect(&mut stage.about(&greedy, &["push", "--dry-run"]), 1).err, &["more than its grant"]);
    assert_says(&expect(&mut stage.about(&greedy, &["push"]), 1).out, &["Refused", "more than its grant"]);
    // Settings that are only in the cluster decide on no new right.
    let stored = json!({"data": {"demo.yaml": plugin.settings.to_string()}});
    stage.system.patch(CONFIG_MAP, "demo.plugin", stored);
    let mut bare = stage.homeostat(&["push"]);
    assert_says(
        &expect(bare.arg(stage.file("demo.wasm", &plugin.code)), 1).err,
        &["would let the host", "--settings"],
    );
    let source = stage.system.get(CONFIG_MAP, "demo.plugin");

    let (home, work) = (stage.host_namespace.clone(), stage.namespace.clone());
    stage.act_as_owner_of(&[&home, &work]);
    let advice = [&*role, "only rights that you have", "--no-rbac"];
    assert_says(&expect(&mut stage.about(&plugin, &["preflight"]), 1).out, &advice);
    assert_says(&expect(&mut stage.about(&plugin, &["push"]), 1).err, &advice);
    assert!(stage.get(ROLE, &role).is_null() && stage.get(CLUSTER_ROLE, &role).is_null());
    assert_eq!(stage.system.get(CONFIG_MAP, "demo.plugin"), source);

    stage.apply_yaml(&expect(&mut stage.about(&plugin, &["rbac"]), 0).out);
    assert_says(&expect(&mut stage.about(&plugin, &["push", "--no-rbac"]), 0).out, &["Live"]);
}

#[test]
fn install_gives_rights_for_the_settings_in_the_cluster_only_to_someone_who_has_seen_them() {
    let (stage, _host) = running();
    let (projects, rules) =
        (stage.files.path().join("projects"), || stage.get(ROLE, &stage.demo_role())["rules"].to_string());
    let install = |flags: &[&str], answer: &str| {
        let mut command = stage.homeostat(&["install", "demo", "--timeout=5m", "--catalog"]);
        Ran::fed(command.arg(&projects).args(flags), answer.as_bytes())
    };
    catalog::list(&stage.demo("1", &[CONFIG_MAP]), &projects);
    install(&["--yes"], "").says(0, &["The host may now:", "configmaps"]);

    let edited = stage.demo("2", &[CONFIG_MAP, SERVICE_ACCOUNT]).settings.to_string();
    stage.system.patch(CONFIG_MAP, "demo.plugin", json!({"data": {"demo.yaml": edited}}));
    install(&["--yes"], "").expect(1, "give its settings with --settings");
    assert!(!rules().contains("serviceaccounts"), "{}", rules());
    install(&[], "yes\n").says(0, &["  + own ServiceAccount", "The host may now:"]);
    assert_says(&rules(), &["serviceaccounts"]);
}
