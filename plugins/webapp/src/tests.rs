use homeostat_sdk::testing::Harness;

use super::*;

fn web(spec: Value) -> Harness {
    let mut harness = Harness::new(plugin, json!({"metadata": {"name": "web"}, "spec": spec}));
    harness.settle().unwrap();
    harness
}

#[test]
fn an_image_is_enough_for_one_replica_on_port_80() {
    let harness = web(json!({"image": "nginx"}));
    let deployment = &harness.object::<Deployment>("web")["spec"];
    let service = &harness.object::<Service>("web")["spec"];
    assert_eq!(deployment["replicas"], 1);
    assert_eq!(deployment["template"]["spec"]["containers"][0]["image"], "nginx");
    assert_eq!(service["ports"][0]["port"], 80);
    assert_eq!(service["selector"], deployment["template"]["metadata"]["labels"]);
}

#[test]
fn the_container_gets_the_port_the_resources_and_the_environment_in_order() {
    let resources = json!({"limits": {"memory": "64Mi"}});
    let harness =
        web(json!({"image": "a", "port": 8080, "env": {"B": "2", "A": "1"}, "resources": resources}));
    let container = &harness.object::<Deployment>("web")["spec"]["template"]["spec"]["containers"][0];
    assert_eq!(container["ports"][0]["containerPort"], 8080);
    assert_eq!(container["resources"], resources);
    assert_eq!(container["env"], json!([{"name": "A", "value": "1"}, {"name": "B", "value": "2"}]));
}

#[test]
fn it_is_ready_while_its_deployment_has_rolled_out_the_latest_spec() {
    let mut harness = web(json!({"image": "nginx:1", "replicas": 3}));
    assert_eq!(harness.condition("Ready")["status"], "False");

    harness.make_ready::<Deployment>("web");
    harness.settle().unwrap();
    assert_eq!(harness.condition("Ready")["status"], "True");
    assert_eq!(harness.parent()["status"]["readyReplicas"], 3);

    harness.parent_mut()["spec"]["image"] = json!("nginx:2");
    assert_eq!(harness.pass().unwrap().steps().len(), 1, "only the Deployment changes");
    harness.settle().unwrap();
    assert_eq!(harness.condition("Ready")["status"], "False");
}
