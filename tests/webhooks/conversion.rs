//! A CRD that gains a second version, under a plugin that is upgraded, rolled back and removed.

use super::*;

/// Version 1 has `spec.size` in `v1`. Later ones add `v2`, with `spec.bytes`, and work in that.
pub fn plugin(world: &World, version: &str, storage: &str) -> Plugin {
    let mut manifest = world.manifest("demo", "Thing", &[CONFIG_MAP]);
    manifest["version"] = version.into();
    let entry = |name: &str, field: &str| {
        let spec = json!({"type": "object", "properties": {field: {"type": "string"}}});
        let schema = json!({"type": "object", "properties": {"spec": spec}});
        json!({"name": name, "served": true, "storage": name == storage, "schema": {"openAPIV3Schema": schema}})
    };
    let (spec, mut field) = (&mut manifest["crds"][0]["spec"], "size");
    spec["versions"] = json!([entry("v1", "size")]);
    if version != "1" {
        spec["versions"] = json!([entry("v1", "size"), entry("v2", "bytes")]);
        spec["conversion"] = json!({"strategy": "Webhook"});
        manifest["controllers"][0]["parent"]["apiVersion"] = v2(world).0.into();
        field = "bytes";
    }
    let child = object(
        CONFIG_MAP,
        "${name}",
        json!({"data": {"by": format!("{version}: ${{parent.spec.{field}}}")}}),
    );
    let convert = json!({"v1": {"spec": {"size": "${object.spec.bytes}"}}, "v2": {"spec": {"bytes": "${object.spec.size}"}}});
    Plugin::puppet(manifest).with(json!({"config": {"script": {"children": [child]}, "convert": convert}}))
}

fn v2(world: &World) -> Kind {
    (format!("{}/v2", world.group).leak(), "Thing")
}

#[test]
fn conversion_works_from_the_shadow_run_to_after_a_rollback_and_goes_with_its_plugin() {
    let world = World::private(Options::default());
    let (v1, v2, crd) = (world.kind("Thing"), v2(&world), format!("things.{}", world.group));
    let child_says = |text: &str| drop(world.wait_for(CONFIG_MAP, "a", |child| child["data"]["by"] == text));
    let mut host = host(&world, [plugin(&world, "1", "v1")]);
    world.apply(object(v1, "a", json!({"spec": {"size": "7"}})));
    child_says("1: 7");

    // It may read nothing but its config, and is found out before the CRD depends on it.
    let nosy = json!({"reads": {"a": {"get": {"kind": "ConfigMap", "name": "a"}, "must": true}}});
    host.install(&plugin(&world, "nosy", "v2").with(json!({"config": {"convert": {"v2": nosy}}})));
    wait_for_state(&world, "demo", "Refused", "`convert` may read nothing but `config`");
    assert_eq!(world.get(CRD, &crd)["spec"]["conversion"]["strategy"], "None");

    host.install(&plugin(&world, "2", "v1"));
    child_says("2: 7");
    wait_for_state(&world, "demo", "Live", "Version 2");

    let mut rollback = homeostat();
    rollback.args(["rollback", "demo", "--namespace", &world.host_namespace, "--kubeconfig"]);
    assert!(rollback.arg(&world.kubeconfig).output().unwrap().status.success());
    child_says("1: 7");
    // As after a revert in Git, no source has the version that converts.
    host.install(&plugin(&world, "1", "v1"));
    wait_for_state(&world, "demo", "Live", "Version 1");
    host.restart();
    eventually("a write in v2", || world.try_patch(v2, "a", Patch::Merge, json!({"spec": {"bytes": "8"}})));
    child_says("1: 8");

    host.remove("demo");
    world.wait_for(CRD, &crd, |crd| {
        crd["spec"]["conversion"]["strategy"] == "None" && crd["spec"]["versions"][1]["served"] == false
    });
    world.wait_for(v1, "a", |thing| thing["spec"] == json!({"size": "8"}));

    // Now the object is in one version and new ones would be stored in the other.
    host.install(&plugin(&world, "3", "v2"));
    child_says("3: 8");
    host.remove("demo");
    wait_for_state(&world, "demo", "Removed", "would lose fields without conversion");
    assert_eq!(world.get(CRD, &crd)["spec"]["conversion"]["strategy"], "Webhook");
}

#[test]
fn a_version_that_is_withdrawn_in_its_shadow_run_goes_on_converting_after_a_restart() {
    let (world, gate) = (World::private(Options::default()), Gate::open());
    let child_says = |text: &str| drop(world.wait_for(CONFIG_MAP, "a", |child| child["data"]["by"] == text));
    let mut host = host(&world, [plugin(&world, "1", "v1")]);
    world.apply(object(world.kind("Thing"), "a", json!({"spec": {"size": "7"}})));
    child_says("1: 7");

    let second = plugin(&world, "2", "v1").settings;
    let gated = gate.puppet(second["config"]["manifest"].clone());
    host.install(&gated.with(json!({"config": {"convert": second["config"]["convert"]}})));
    // Its parent kind is served only once its CRD is installed.
    let _in_shadow = gate.wait();
    host.install(&plugin(&world, "1", "v1"));
    wait_for_state(&world, "demo", "Live", "Version 1");
    host.restart();
    let patch = json!({"spec": {"bytes": "8"}});
    eventually("a write in v2", || world.try_patch(v2(&world), "a", Patch::Merge, patch.clone()));
    child_says("1: 8");
}
