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
