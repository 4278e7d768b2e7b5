//! The main job: plugins keep real objects as their parents say, on a real API server.

use crate::support::*;

fn container(deployment: &Value) -> &Value {
    &deployment["spec"]["template"]["spec"]["containers"][0]
}

fn ready_webapp(world: &World) -> Host {
    let host = world.host([Plugin::webapp()]);
    world.apply(webapp(
        "web",
        json!({"image": "nginx:1", "env": {"A": "1"}, "resources": {"limits": {"cpu": "0.5"}}}),
    ));
    world.wait_for_condition(WEBAPP, "web", "Ready", "True");
    host
}

#[test]
fn a_webapp_gets_its_children_and_they_follow_its_spec_until_it_is_deleted() {
    let world = World::shared();
    let _host = ready_webapp(&world);
    let parent = world.get(WEBAPP, "web");
    for kind in [DEPLOYMENT, SERVICE] {
        let metadata = &world.get(kind, "web")["metadata"];
        let owner = &metadata["ownerReferences"][0];
        assert_eq!((&owner["uid"], &owner["controller"]), (&parent["metadata"]["uid"], &json!(true)));
        let mut managers = metadata["managedFields"].as_array().unwrap().iter();
        assert!(
            managers
                .any(|entry| entry["manager"] == "homeostat/webapp/webapp" && entry["operation"] == "Apply")
        );
    }

    world.kubectl(&[
        "patch",
        "webapp",
        "web",
        "--type=merge",
        "-p",
        r#"{"spec": {"replicas": 3, "port": 8080}}"#,
    ]);
    world.kubectl(&["wait", "webapp/web", "--for=jsonpath={.status.readyReplicas}=3", "--timeout=90s"]);
    world.kubectl(&["wait", "webapp/web", "--for=condition=Ready", "--timeout=90s"]);
    assert_eq!(world.get(WEBAPP, "web")["status"]["observedGeneration"], 2);
    assert_eq!(world.get(DEPLOYMENT, "web")["spec"]["replicas"], 3);
    assert_eq!(world.get(SERVICE, "web")["spec"]["ports"][0]["port"], 8080);

    world.kubectl(&["delete", "webapp", "web"]);
    world.wait_until_gone(DEPLOYMENT, "web");
    world.wait_until_gone(SERVICE, "web");
}

#[test]
fn a_deleted_child_returns_and_an_edited_field_is_repaired_while_other_fields_stay() {
    let world = World::shared();
    let _host = ready_webapp(&world);
    let first = world.get(SERVICE, "web");
    world.kubectl(&["delete", "service", "web", "--wait=false"]);
    world.wait_for(SERVICE, "web", |service| service["metadata"]["uid"] != first["metadata"]["uid"]);

    world.kubectl(&["annotate", "deployment", "web", "team=blue"]);
    world.kubectl(&["set", "env", "deployment/web", "THEIRS=kept"]);
    world.kubectl(&["set", "image", "deployment/web", "*=other"]);
    let repaired =
        world.wait_for(DEPLOYMENT, "web", |deployment| container(deployment)["image"] == "nginx:1");
    assert_eq!(repaired["metadata"]["annotations"]["team"], "blue");
    let env = container(&repaired)["env"].as_array().unwrap();
    assert!(env.contains(&json!({"name": "THEIRS", "value": "kept"})), "{env:?}");
}

#[test]
fn at_rest_and_after_a_restart_nothing_is_written() {
    let world = World::shared();
    let mut host = ready_webapp(&world);
    world.wait_for(DEPLOYMENT, "web", |deployment| deployment["status"]["availableReplicas"] == 1);
    host.assert_at_rest();
    host.stop();
    host.start();
    eventually("it to serve", || host.metric("homeostat_rollout_busy", &[]) == 0.0);
    host.assert_no_writes();

    host.kill();
    host.start();
    eventually("a pass", || host.passes("webapp") > 0);
    host.assert_no_writes();
}

#[test]
fn a_pass_that_traps_loops_or_outgrows_its_memory_fails_only_its_own_parent_and_says_why() {
    let world = World::shared();
    let (kind, manifest) = (world.kind("Toy"), world.manifest("toys", "Toy", &[CONFIG_MAP]));
    let _host =
        world.host([Plugin::puppet(manifest).with(json!({"limits": {"timeMs": LOOP_MS, "memoryMib": 16}}))]);
    let cases = [
        ("traps", json!({"panic": "the oven is on fire"}), "the oven is on fire"),
        ("loops", json!({"loop": true}), "timeMs"),
        ("grows", json!({"allocateMib": 32}), "memoryMib"),
    ];
    for (name, act, _) in &cases {
        world.apply(object(
            kind,
            name,
            json!({"spec": {"desire": [act], "children": [config_map(name, "")]}}),
        ));
    }
    world.apply(object(kind, "fine", json!({"spec": {"children": [config_map("fine", "")]}})));

    let reconciled = reconciled("toys", "main");
    world.wait_for_condition(kind, "fine", &reconciled, "True");
    for (name, _, why) in cases {
        // On a stalled machine any one pass may run out of time first.
        let failed = || world.wait_for_condition(kind, name, &reconciled, "False");
        until(why, failed, |failed| failed["message"].as_str().unwrap().contains(why));
        assert_eq!(world.wait_for_event(kind, name, why)["type"], "Warning");
        assert!(world.get(CONFIG_MAP, name).is_null());

        world.patch(kind, name, json!({"spec": {"desire": null}}));
        world.wait_for_condition(kind, name, &reconciled, "True");
        world.wait_until_present(CONFIG_MAP, name);
    }
}

#[test]
fn a_child_that_is_no_longer_desired_is_pruned() {
    let world = World::shared();
    let kind = world.kind("Toy");
    let _host = world.host([Plugin::puppet(world.manifest("toys", "Toy", &[CONFIG_MAP]))]);
    world.apply(object(
        kind,
        "a",
        json!({"spec": {"children": [config_map("stays", ""), config_map("goes", "")]}}),
    ));
    let before = ["stays", "goes"].map(|name| world.wait_until_present(CONFIG_MAP, name));
    world.patch(kind, "a", json!({"spec": {"children": [config_map("stays", "")]}}));
    world.wait_until_gone(CONFIG_MAP, "goes");
    assert_eq!(world.get(CONFIG_MAP, "stays"), before[0]);
}

#[test]
fn an_object_that_a_pass_read_wakes_its_parent() {
    let world = World::shared();
    let (kind, mut manifest) = (world.kind("Toy"), world.manifest("toys", "Toy", &[]));
    manifest["reads"] = json!([{"apiVersion": "v1", "kind": "ConfigMap"}]);
    let host = world.host([Plugin::puppet(manifest)]);
    let reads = json!({"input": {"get": {"kind": "ConfigMap", "name": "input"}}});
    world.apply(object(
        kind,
        "a",
        json!({"spec": {"reads": reads, "status": {"saw": "<${text:reads.input.data.value}>"}}}),
    ));
    world.wait_for(kind, "a", |parent| parent["status"]["saw"] == "<null>");
    for value in ["first", "second"] {
        host.settle();
        world.apply(config_map("input", value));
        world.wait_for(kind, "a", |parent| parent["status"]["saw"] == format!("<{value}>"));
    }
}

#[test]
fn plugins_and_their_controllers_run_side_by_side_on_one_watch_of_a_kind() {
    let world = World::shared();
    let mut two = world.manifest("two", "Cat", &[CONFIG_MAP]);
    let mut dogs = world.manifest("two", "Dog", &[CONFIG_MAP])["controllers"][0].take();
    dogs["name"] = "dogs".into();
    two["controllers"].as_array_mut().unwrap().push(dogs);
    two["crds"].as_array_mut().unwrap().push(world.crd("Dog"));
    let script = json!({"config": {"script": {"children": [config_map("${name}", "${controller}")]}}});
    let plugins = [world.manifest("one", "Ant", &[CONFIG_MAP]), two];
    let host = world.host(plugins.map(|manifest| Plugin::puppet(manifest).with(script.clone())));

    for (kind, name, controller) in [("Ant", "ant", "main"), ("Cat", "cat", "main"), ("Dog", "dog", "dogs")] {
        world.apply(object(world.kind(kind), name, json!({})));
        assert_eq!(world.wait_until_present(CONFIG_MAP, name)["data"]["value"], controller);
    }
    // Each watch begins with one list, however often its request is renewed.
    let lists = host.lists_without_expiry(Match::any().resource("configmaps").namespace(&world.namespace));
    assert!(lists.len() <= 1, "{lists:#?}");
}

#[test]
fn the_host_is_healthy_and_ready_while_its_caches_still_fill() {
    let world = World::shared();
    let mut host = world.stopped_host([Plugin::webapp()]);
    let hold = host.proxy.inject(Match::any().resource("deployments"), Fault::Hold);
    host.start();
    eventually("the list to be held", || hold.hits() > 0);
    assert_eq!(["/healthz", "/readyz", "/other"].map(|path| host.http(path).0), [200, 200, 404]);
    assert!(host.metric("homeostat_caches_unsynced", &[]) > 0.0);
}
