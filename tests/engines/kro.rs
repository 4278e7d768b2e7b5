//! kro graphs as plugins. The engine's native tests cover CEL, the short schema and mistakes.

use std::fs;

use crate::support::imports::{new_from, run_in_turn};
use crate::support::*;

/// A project that `new` has made from one of the engine's test graphs, in the world's own group.
struct Graph {
    project: Editable,
    name: &'static str,
    _scratch: Scratch,
}

impl Graph {
    fn new(world: &World, name: &'static str) -> Self {
        let scratch = Scratch::new().unwrap();
        let (file, project) = (scratch.path().join("graph.yaml"), scratch.path().join(name));
        let graph = fs::read_to_string(repository(&format!("engines/kro/testdata/{name}.yaml"))).unwrap();
        fs::write(&file, graph.replace("example.com", &world.group)).unwrap();
        run_in_turn(&mut new_from(&project, &file)).expect(0, "Wrote the plugin");
        assert!(!project.join("settings.yaml").exists(), "the default grant must be enough");
        Self { project: Editable(project), name, _scratch: scratch }
    }

    fn plugin(&self) -> Plugin {
        let code = build_project(&self.project.0, &self.project.0.join("built.wasm")).unwrap();
        Plugin { name: self.name.to_owned(), code, settings: json!({}) }
    }
}

const SHOPS_CHILDREN: [(Kind, &str); 6] = [
    (CONFIG_MAP, "my-settings"),
    (DEPLOYMENT, "my"),
    (SERVICE, "my"),
    (CONFIG_MAP, "my-address"),
    (SECRET, "my-eu"),
    (SECRET, "my-us"),
];

fn tier() -> Value {
    object(CONFIG_MAP, "tier", json!({"data": {"name": "gold"}}))
}

#[track_caller]
fn open_shop(world: &World, shop: Kind) -> [String; 6] {
    world.apply(tier());
    world.apply(object(shop, "my", json!({"spec": {"regions": ["eu", "us"]}})));
    world.wait_for_condition(shop, "my", "Ready", "True");
    uids(world)
}

fn uids(world: &World) -> [String; 6] {
    SHOPS_CHILDREN.map(|(kind, name)| living(world, kind, name))
}

#[track_caller]
fn wait_until_it_says(world: &World, kind: Kind, words: &str) -> Value {
    world.wait_for(kind, "my", |it| {
        let ready = condition(it, "Ready");
        ready["observedGeneration"] == it["metadata"]["generation"]
            && ready["message"].as_str().is_some_and(|message| message.contains(words))
    })
}

#[test]
fn children_come_in_the_order_of_their_references_and_rest_across_a_restart() {
    let world = World::shared();
    let (mut host, shop) = (world.host([Graph::new(&world, "shop").plugin()]), world.kind("Shop"));
    world.apply(tier());
    let unready = json!({"annotations": {SimulatedNode::ANNOTATION: "unready"}});
    world.apply(object(shop, "my", json!({"spec": {"pod": unready}})));
    let refusal = world.try_apply(object(shop, "bad", json!({"spec": {"replicas": -1}}))).unwrap_err();
    assert_says(&refusal.message, &["spec.replicas"]);

    let waiting = wait_until_it_says(&world, shop, "web.status.availableReplicas");
    assert_eq!(waiting["status"]["state"], "IN_PROGRESS");
    host.settle();
    assert!(world.get(SERVICE, "my").is_null());

    world.patch(shop, "my", json!({"spec": {"pod": null}}));
    world.wait_for_condition(shop, "my", "Ready", "True");
    let (status, service) = (world.get(shop, "my")["status"].take(), world.get(SERVICE, "my"));
    let address = text(&service["spec"]["clusterIP"]);
    assert_eq!(status["state"], "ACTIVE");
    assert_eq!(status["url"], format!("http://{address}"));
    assert_eq!(world.get(CONFIG_MAP, "my-address")["data"]["ip"], address);

    world.wait_for(DEPLOYMENT, "my", |it| it["status"]["replicas"] == 1);
    world.wait_for(shop, "my", |it| it["status"]["available"] == 1 && it["status"]["state"] == "ACTIVE");
    host.assert_at_rest();
    host.restart();
    host.assert_no_writes();
}

#[test]
fn children_whose_input_has_gone_are_not_surplus_to_a_pass_a_restart_or_a_new_version() {
    let world = World::shared();
    let graph = Graph::new(&world, "shop");
    let (mut host, shop) = (world.host([graph.plugin()]), world.kind("Shop"));
    let before = open_shop(&world, shop);

    world.delete(CONFIG_MAP, "tier");
    world.patch(shop, "my", json!({"spec": {"regions": ["eu"]}}));
    wait_until_it_says(&world, shop, "ConfigMap tier does not exist");
    host.assert_at_rest();
    host.restart();
    host.assert_no_writes();
    // The host would put off a deletion for a while, and say so here.
    assert_eq!(condition(&world.get(shop, "my"), &reconciled("shop", "main"))["reason"], "Reconciled");

    // It would be held if its shadow run found the children surplus.
    graph.project.edit("plugin.yaml", "0.1.0", "0.2.0");
    host.install(&graph.plugin());
    world.within(&world.host_namespace).wait_for(PLUGIN, "shop", |it| it["status"]["version"] == "0.2.0");
    host.settle();
    assert_eq!(uids(&world), before);

    world.apply(tier());
    // It would be retained instead, had the wait marked it as generated.
    world.wait_until_gone(SECRET, "my-us");
    world.patch(shop, "my", json!({"spec": {"exposed": false}}));
    world.wait_until_gone(SERVICE, "my");
    assert!(world.get(CONFIG_MAP, "my-address").is_null());
    assert_eq!(living(&world, DEPLOYMENT, "my"), before[1]);
}

#[test]
fn deletion_goes_against_the_order_and_orphaning_leaves_every_child() {
    let world = World::shared();
    let (host, shop) = (world.host([Graph::new(&world, "shop").plugin()]), world.kind("Shop"));
    let before = open_shop(&world, shop);
    world.try_delete(shop, "my", json!({"propagationPolicy": "Orphan"})).unwrap();
    world.wait_until_gone(shop, "my");
    host.settle();
    assert_eq!(uids(&world), before);
    assert_eq!(open_shop(&world, shop), before);

    world.patch(SERVICE, "my", json!({"metadata": {"finalizers": ["test.example/slow"]}}));
    world.delete(shop, "my");
    world.wait_for(SERVICE, "my", |it| it["metadata"]["deletionTimestamp"].is_string());
    world.wait_for(shop, "my", |it| it["status"]["state"] == "DELETING");
    host.settle();
    assert!(world.get(CONFIG_MAP, "my-address").is_null());
    assert_eq!(living(&world, DEPLOYMENT, "my"), before[1]);

    world.patch(SERVICE, "my", json!({"metadata": {"finalizers": null}}));
    world.wait_until_gone(shop, "my");
    for (kind, name) in SHOPS_CHILDREN {
        assert!(world.get(kind, name).is_null(), "{name} is left");
    }
}

#[test]
fn a_config_maps_text_follows_what_a_selector_finds() {
    let world = World::shared();
    let (mut host, scraper) = (world.host([Graph::new(&world, "scraper").plugin()]), world.kind("Scraper"));
    let wait_for_targets =
        |targets: &str| world.wait_for(CONFIG_MAP, "my", |it| it["data"]["targets"] == targets);
    world.apply(object(scraper, "my", json!({"spec": {"team": "red"}})));
    world.wait_for_condition(scraper, "my", "HasTargets", "False");

    for (name, team) in [("b", "red"), ("a", "red"), ("c", "blue")] {
        let labels = json!({"team": team, "app": name, "tier": "web", "zone": "eu"});
        let fields = json!({"metadata": {"labels": labels}, "spec": {"ports": [{"port": 80}]}});
        world.apply(object(SERVICE, name, fields));
    }
    wait_for_targets("a:80\nb:80\n");
    world.patch(SERVICE, "c", json!({"metadata": {"labels": {"team": "red"}}}));
    world.delete(SERVICE, "a");
    wait_for_targets("b:80\nc:80\n");
    world.wait_for_condition(scraper, "my", "HasTargets", "True");
    host.assert_at_rest();
    host.restart();
    host.assert_no_writes();
}

#[test]
fn a_kind_that_is_not_served_holds_up_only_the_parents_that_include_it() {
    let world = World::shared();
    let graph = Graph::new(&world, "shop");
    graph.project.edit(
        "graph.yaml",
        "apiVersion: v1\n        kind: Service",
        "apiVersion: absent.test.example/v1\n        kind: Route",
    );
    let (_host, shop) = (world.host([graph.plugin()]), world.kind("Shop"));
    world.apply(tier());
    world.apply(object(shop, "my", json!({"spec": {"exposed": false}})));
    world.wait_for_condition(shop, "my", "Ready", "True");

    world.patch(shop, "my", json!({"spec": {"exposed": true}}));
    assert_eq!(
        world.wait_for_condition(shop, "my", &reconciled("shop", "main"), "False")["reason"],
        "NotServed"
    );
    world.delete(shop, "my");
    world.wait_until_gone(shop, "my");
}
