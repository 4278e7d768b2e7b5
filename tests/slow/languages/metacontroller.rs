//! Metacontroller's hooks, as the Python and TypeScript SDKs wrap them.

use crate::support::*;

const SHARDS: &str = "plugins/shards-metacontroller";
const SHARD_SET: Kind = ("examples.homeostat.dev/v1", "ShardSet");
const CREW: Kind = ("examples.homeostat.dev/v1", "Crew");

#[test]
fn python_hooks_make_roll_and_finalize_their_children() {
    let world = World::shared();
    world.wait_until_present(SERVICE_ACCOUNT, "default");
    let tune = |size: &str| world.apply(object(CONFIG_MAP, "tuning", json!({"data": {"CACHE": size}})));
    // A running host might hear of the parent first, and make Pods that it then has to replace.
    tune("64");
    let host = world.host([Plugin::built("shards", SHARDS)]);
    let wait_for_shards = |size: &str| {
        for name in ["db-0", "db-1", "db-2"] {
            world.wait_for(POD, name, |pod| {
                pod["spec"]["containers"][0]["env"][0]["value"] == size
                    && condition(pod, "Ready")["status"] == "True"
            });
        }
        world.wait_for(SHARD_SET, "db", |set| set["status"]["readyShards"] == 3);
        host.settle();
    };
    // What the host has done to Pods since the last look.
    let writes = || {
        let writes = host.writes_to("pods");
        host.proxy.forget_requests();
        writes.iter().map(|write| format!("{:?} {}", write.verb, write.name)).collect::<Vec<_>>()
    };

    let spec = json!({"image": "redis", "shards": 3, "settings": "tuning"});
    let parent = world.apply(object(SHARD_SET, "db", json!({"spec": spec})));
    wait_for_shards("64");
    assert_eq!(world.get(POD, "db-0")["metadata"]["labels"]["controller-uid"], parent["metadata"]["uid"]);
    assert_eq!(writes().len(), 3);
    host.assert_at_rest();

    tune("128");
    wait_for_shards("128");
    assert_eq!(
        writes(),
        ["Delete db-0", "Apply db-0", "Delete db-1", "Apply db-1", "Delete db-2", "Apply db-2"]
    );

    world.delete(SHARD_SET, "db");
    world.wait_until_gone(SHARD_SET, "db");
    assert_eq!(writes(), ["Delete db-2", "Delete db-1", "Delete db-0"]);
}

#[test]
fn typescript_hooks_follow_a_related_object_roll_their_children_and_finalize() {
    let world = World::shared();
    world.wait_until_present(SERVICE_ACCOUNT, "default");
    let host = world.host([Plugin::built("crew", "plugins/crew-metacontroller")]);
    world.apply(object(CREW, "night", json!({"spec": {"image": "old", "roster": "roster"}})));
    let failed = world.wait_for_condition(CREW, "night", &reconciled("crew", "sync"), "False");
    assert!(failed["message"].as_str().unwrap().contains("no ConfigMap roster at src/hooks.js:"), "{failed}");

    world.apply(object(CONFIG_MAP, "roster", json!({"data": {"ada": "backups", "bo": "reports"}})));
    let crew = world.wait_for(CREW, "night", |crew| crew["status"]["workers"] == 2);
    for name in ["night-ada", "night-bo"] {
        world.wait_for_condition(POD, name, "Ready", "True");
        assert_eq!(world.get(POD, name)["metadata"]["labels"]["controller-uid"], crew["metadata"]["uid"]);
    }
    host.assert_at_rest();

    host.proxy.forget_requests();
    world.patch(CREW, "night", json!({"spec": {"image": "new"}}));
    world.wait_for(POD, "night-bo", |pod| pod["spec"]["containers"][0]["image"] == "new");
    let writes = host.writes_to("pods");
    let order: Vec<_> = writes.iter().map(|write| (write.verb == Verb::Delete, &*write.name)).collect();
    assert_eq!(order, [(true, "night-ada"), (false, "night-ada"), (true, "night-bo"), (false, "night-bo")]);

    world.delete(CREW, "night");
    world.wait_until_gone(CREW, "night");
    assert_eq!(world.names(POD), [""; 0]);
}

/// Makes a parent while no host runs, and Pods as Metacontroller leaves them: one that the hook names, one that it
/// has dropped, and one of a decorator's. Returns once the plugin has taken over.
fn take_over(world: &World, plugin: Plugin, parent: Kind, spec: Value, container: Value, name: &str) {
    let mut host =
        world.host([plugin.with(json!({"grant": {"takeOver": {"fieldManagers": ["metacontroller"]}}}))]);
    host.stop();
    let uid = world.apply(object(parent, "old", json!({"spec": spec})))["metadata"]["uid"].take();
    let owner =
        json!({"apiVersion": parent.0, "kind": parent.1, "name": "old", "uid": uid, "controller": true});
    let create = |name: &str, annotation: &str| {
        let annotations = json!({format!("metacontroller.k8s.io/{annotation}"): "{}"});
        let metadata = json!({"labels": {"controller-uid": uid}, "annotations": annotations, "ownerReferences": [owner]});
        let pod = object(POD, name, json!({"metadata": metadata, "spec": {"containers": [container]}}));
        world.kubectl_with_input(&["create", "--field-manager=metacontroller", "-f", "-"], &pod.to_string());
        world.wait_for(POD, name, |pod| condition(pod, "Ready")["status"] == "True")
    };
    let named = create(name, "last-applied-configuration");
    create("old-7", "last-applied-configuration");
    let attached = create("attached", "decorator-controller");

    host.start();
    world.wait_until_gone(POD, "old-7");
    let taken = world.wait_for(POD, name, |pod| pod["metadata"]["labels"]["homeostat.dev/parent-uid"] == uid);
    host.assert_at_rest();
    assert_eq!((&taken["metadata"]["uid"], &taken["spec"]), (&named["metadata"]["uid"], &named["spec"]));
    assert_eq!(world.get(POD, name)["metadata"]["uid"], named["metadata"]["uid"]);
    assert_eq!(world.get(POD, "attached")["metadata"], attached["metadata"]);
}

#[test]
fn python_hooks_take_over_their_own_children_and_prune_those_that_they_drop() {
    let world = World::shared();
    world.wait_until_present(SERVICE_ACCOUNT, "default");
    let container = json!({"name": "shard", "image": "redis", "env": [{"name": "SHARD", "value": "0"}]});
    let spec = json!({"image": "redis", "shards": 1});
    take_over(&world, Plugin::built("shards", SHARDS), SHARD_SET, spec, container, "old-0");
    world.wait_for(SHARD_SET, "old", |set| set["status"]["readyShards"] == 1);
}

#[test]
fn typescript_hooks_take_over_their_own_children_and_prune_those_that_they_drop() {
    let world = World::shared();
    world.wait_until_present(SERVICE_ACCOUNT, "default");
    world.apply(object(CONFIG_MAP, "roster", json!({"data": {"ada": "backups"}})));
    let container =
        json!({"name": "worker", "image": "nginx", "env": [{"name": "TASK", "value": "backups"}]});
    let spec = json!({"image": "nginx", "roster": "roster"});
    take_over(&world, Plugin::built("crew", "plugins/crew-metacontroller"), CREW, spec, container, "old-ada");
    world.wait_for(CREW, "old", |crew| crew["status"]["workers"] == 1);
}
