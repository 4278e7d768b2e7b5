//! `homeostat inspect` and `homeostat rbac`.

use std::process::Output;

use crate::support::*;

fn run(command: &str, plugin: &Plugin, with_settings: bool, arguments: &[&str]) -> (Output, String) {
    let scratch = Scratch::new().unwrap();
    let (file, settings) = (scratch.path().join("plugin.wasm"), scratch.path().join("settings.yaml"));
    std::fs::write(&file, &plugin.code).unwrap();
    std::fs::write(&settings, plugin.settings.to_string()).unwrap();
    let mut homeostat = homeostat();
    homeostat.arg(command).arg(file).args(arguments);
    if with_settings {
        homeostat.arg("--settings").arg(settings);
    }
    let output = homeostat.output().unwrap();
    let text = String::from_utf8(output.stdout.clone()).unwrap();
    (output, text)
}

#[test]
fn inspect_says_in_words_that_the_webapp_is_harmless() {
    let (output, text) = run("inspect", &Plugin::webapp(), false, &[]);
    assert!(output.status.success(), "{output:?}");
    for words in [
        "install the CRD webapps.examples.homeostat.dev",
        "own Deployment (apps/v1) in the parent's namespace\n",
        "It cannot reach the network",
        "It can run Pods",
        "Its grant allows all this.",
    ] {
        assert!(text.contains(words), "{text}");
    }
    assert_eq!(
        yaml(&run("inspect", &Plugin::webapp(), false, &["--crds"]).1)["spec"]["names"]["kind"],
        "WebApp"
    );
}

#[test]
fn inspect_prints_the_grant_that_a_plugin_lacks_and_hides_nothing_behind_its_text() {
    let plugin = Plugin::puppet(json!({
        "name": "greedy", "version": "1",
        "reads": [{"apiVersion": "v1", "kind": "Secret", "namespaces": ["*"]}, {"apiVersion": "v1", "kind": "Node", "names": ["\u{202e}a"]}],
        "calls": [{"protocol": "https", "to": ["api.example"]}],
    }));
    let (output, text) = run("inspect", &plugin, true, &[]);
    assert_eq!(output.status.code(), Some(1));
    for words in
        ["read Secret (v1) in any namespace [needs a grant", "the kind is cluster-scoped", "api.example"]
    {
        assert!(text.contains(words) && !text.contains('\u{202e}'), "{text}");
    }
    let granted = plugin.with(yaml(&text[text.find("grant:\n").unwrap()..]));
    let (output, text) = run("inspect", &granted, true, &["-o", "json"]);
    assert!(output.status.success(), "{text}");
    assert_eq!(yaml(&text)["lacks"], json!({"rules": [], "probes": [], "calls": []}));
}

#[test]
fn what_is_assumed_of_built_in_kinds_without_a_cluster_is_what_the_server_says() {
    let world = World::shared();
    let table = world.try_kubectl(&["api-resources", "--no-headers", "--verbs=list,watch"], "").stdout;
    let reads = String::from_utf8(table).unwrap();
    let reads = reads.lines().filter_map(|line| {
        let [kind, _, api_version] = line.split_whitespace().rev().take(3).collect::<Vec<_>>()[..] else {
            return None;
        };
        (!api_version.contains('.') || api_version.contains(".k8s.io/"))
            .then(|| json!({"apiVersion": api_version, "kind": kind}))
    });
    let plugin = Plugin::puppet(json!({"name": "all", "version": "1", "reads": reads.collect::<Vec<_>>()}));
    let plugin = plugin.with(json!({"grant": {"namespaces": ["somewhere"]}}));
    let asked = run("rbac", &plugin, true, &["--kubeconfig", world.kubeconfig.to_str().unwrap()]).1;
    assert!(asked.contains("networkpolicies") && asked.contains("storageclasses"), "{asked}");
    assert_eq!(run("rbac", &plugin, true, &[]).1, asked);
}

#[test]
fn the_printed_rbac_is_enough_for_a_plugins_whole_life_and_no_more() {
    for has_account in [false, true] {
        let world = World::shared();
        let (app, mut manifest) = (world.kind("App"), world.manifest("puppet", "App", &[CONFIG_MAP]));
        manifest["controllers"][0]["finalize"] = true.into();
        manifest["reads"] = json!([{"apiVersion": "v1", "kind": "Secret", "names": ["open"]}]);
        let plugin = Plugin::puppet(manifest).with(json!({"grant": {
            "namespaces": [world.namespace],
            "rules": [{"kind": "Secret", "verbs": ["read"]}],
            "serviceAccount": has_account.then(|| format!("{}/puppet", world.namespace)),
        }}));
        let roles = run("rbac", &plugin, true, &["--with-host", "--namespace", &world.host_namespace]).1;
        world.apply_yaml(&roles);
        let may = |question: &[&str]| {
            let user = format!("--as=system:serviceaccount:{}:homeostat", world.host_namespace);
            world.try_kubectl(&[&["auth", "can-i", &user], question].concat(), "").status.success()
        };
        eventually("the roles to hold", || may(&["watch", "configmaps"]));
        assert!(
            !may(&["get", "secrets/other"])
                && !may(&["list", "configmaps", "--all-namespaces"])
                && !may(&["create", "pods"])
        );
        assert_eq!(may(&["delete", "configmaps"]), !has_account);

        let mut host = world.stopped_host_as(&world.service_account("homeostat"), [plugin.clone()]);
        host.args.push("--await-roles".into());
        host.start();
        world.apply(object(SECRET, "open", json!({})));
        for child in ["first", "second"] {
            let spec = json!({
                "reads": {"secret": {"get": {"kind": "Secret", "name": "open"}, "must": true}},
                "children": [object(CONFIG_MAP, child, json!({}))],
                "steps": [{"emit": {"reason": "Hello", "message": child}}],
                "converge": true,
            });
            world.apply(object(app, "a", json!({"spec": spec})));
            world.wait_for_condition(app, "a", &reconciled("puppet", "main"), "True");
            world.wait_for_event(app, "a", child);
            host.install(&plugin.clone().rebuilt(child));
            host.settle();
        }
        world.delete(app, "a");
        world.wait_until_gone(app, "a");
        let refused = host.proxy.requests(&Match::any().when(|request| request.status == Some(403)));
        assert!(refused.is_empty(), "{refused:#?}");
    }
}
