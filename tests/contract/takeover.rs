//! Moving in on another operator's CRD, parents and children.

use super::*;

#[test]
fn a_plugin_takes_over_a_crd_and_its_children_without_restarting_a_pod() {
    let world = World::shared();
    let (app, crd) = (world.kind("App"), world.crd("App"));
    let crd_name = world.apply(crd)["metadata"]["name"].take();
    let web = merged(
        deployment("web", json!({"ports": [{"containerPort": 80}]})),
        json!({"spec": {"replicas": 1}}),
    );
    let parent = world.apply(object(app, "a", json!({"metadata": {"finalizers": ["old.example/clean"]}, "spec": {"children": [web], "status": {"new": 1}}})));

    // The old operator creates and updates, as those built on client-go do.
    let owner =
        json!({"apiVersion": app.0, "kind": app.1, "name": "a", "uid": uid(&parent), "controller": true});
    let old = merged(web, json!({"metadata": {"labels": {"stale": "yes"}, "ownerReferences": [owner]}}));
    world.kubectl_with_input(&["create", "--field-manager=old-operator", "-f", "-"], &old.to_string());
    let resource = format!("{}/a", crd_name.as_str().unwrap());
    world.kubectl(&[
        "patch",
        &resource,
        "--subresource=status",
        "--type=merge",
        "--field-manager=old-operator",
        "-p",
        r#"{"status":{"old":1}}"#,
    ]);
    let before = world.wait_for(DEPLOYMENT, "web", |web| web["status"]["readyReplicas"] == 1);
    let pods: Vec<_> = world.list(POD).iter().map(uid).collect();

    let plugin = Plugin::puppet(world.manifest("puppet", "App", &[DEPLOYMENT]));
    let host = world.host([plugin.clone().with(json!({"grant": {"takeOver": {"crds": [crd_name]}}}))]);
    assert_eq!(world.wait_for_condition(app, "a", RECONCILED, "False")["reason"], "Foreign");
    assert_eq!(world.get(DEPLOYMENT, "web")["metadata"], before["metadata"]);

    let take_over =
        json!({"crds": [crd_name], "fieldManagers": ["old-operator"], "finalizers": ["old.example/clean"]});
    host.install(&plugin.with(json!({"grant": {"takeOver": take_over}})));
    world.wait_for_condition(app, "a", RECONCILED, "True");
    host.assert_at_rest();

    let (parent, after) = (world.get(app, "a"), world.get(DEPLOYMENT, "web"));
    assert_eq!((uid(&after), &after["spec"]), (uid(&before), &before["spec"]));
    assert_eq!(world.list(POD).iter().map(uid).collect::<Vec<_>>(), pods);
    assert_eq!(after["metadata"]["labels"]["stale"], Value::Null);
    assert!(!after.to_string().contains("old-operator") && !parent.to_string().contains("old-operator"));
    assert_eq!(
        [&parent["metadata"]["finalizers"], &parent["status"]["old"], &parent["status"]["new"]],
        [&Value::Null, &Value::Null, &json!(1)]
    );
}

#[test]
fn the_first_pass_sees_the_old_operators_children_of_its_parent_and_no_other_object() {
    let world = World::shared();
    let app = world.kind("App");
    let crd_name = world.apply(world.crd("App"))["metadata"]["name"].take();
    let script = json!({
        "reads": {"all": {"children": entry(CONFIG_MAP)}, "one": {"get": target(CONFIG_MAP, "old")}},
        "status": {"all": "${reads.all}", "side": "${reads.one.data.side}"},
    });
    let parent = world.apply(object(app, "a", json!({"spec": script})));
    let owner =
        json!({"apiVersion": app.0, "kind": app.1, "name": "a", "uid": uid(&parent), "controller": true});
    let green = |name: &str| config_map(name, json!({"side": "green"}));
    let controlled = |name: &str| merged(green(name), json!({"metadata": {"ownerReferences": [owner]}}));
    let old = world.apply_as("old-operator", controlled("old"));
    world.apply_as("old-operator", green("loose"));
    world.apply_as("someone-else", controlled("theirs"));

    let take_over = json!({"crds": [crd_name], "fieldManagers": ["old-operator"]});
    let plugin = Plugin::puppet(world.manifest("puppet", "App", &[CONFIG_MAP]));
    let host = world.host([plugin.with(json!({"grant": {"takeOver": take_over}}))]);
    world.wait_for_condition(app, "a", RECONCILED, "True");
    let status = world.get(app, "a")["status"].take();
    let seen: Vec<_> = items(&status["all"]).iter().map(uid).collect();
    assert_eq!((seen, &status["side"]), (vec![uid(&old)], &json!("green")));
    host.assert_at_rest();
    assert_eq!(world.get(CONFIG_MAP, "old"), old);

    world.delete(CONFIG_MAP, "old");
    world.wait_for(app, "a", |parent| items(&parent["status"]["all"]).is_empty());
}
