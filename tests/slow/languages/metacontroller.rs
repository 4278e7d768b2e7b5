//! Metacontroller's hooks, as the Python and TypeScript SDKs wrap them.

use std::fs;

use crate::support::imports::new_from;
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

/// Keeps a Service on the side that it is on. A new one starts on blue.
const SWITCH_PYTHON: &str = r#"
import json, os
from http.server import BaseHTTPRequestHandler, HTTPServer

class Hooks(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        name, spec = request["parent"]["metadata"]["name"], request["parent"]["spec"]
        service = request["children"]["Service.v1"].get(name)
        side = service["spec"]["selector"]["side"] if service else os.environ["FIRST"]
        wanted = {"selector": {"side": side}, "ports": [{"port": 80}]}
        children = [{"apiVersion": "v1", "kind": "Service", "metadata": {"name": name}, "spec": wanted}]
        self.send_response(500 if spec.get("broken") else 200)
        self.end_headers()
        self.wfile.write(json.dumps({"status": {"side": side}, "children": [] if spec.get("broken") else children}).encode())

HTTPServer(("", 80), Hooks).serve_forever()
"#;

const SWITCH_JAVASCRIPT: &str = r#"
module.exports = async function (context) {
  const { parent, children } = context.request.body;
  if (parent.spec.broken) return { status: 500, body: { children: [] } };
  const service = children["Service.v1"][parent.metadata.name];
  side = service ? service.spec.selector.side : Buffer.from(process.env.FIRST).toString();
  const spec = { selector: { side }, ports: [{ port: 80 }] };
  const wanted = { apiVersion: "v1", kind: "Service", metadata: { name: parent.metadata.name }, spec };
  return { status: 200, body: { status: { side }, children: [wanted] } };
};
"#;

/// A kustomize folder becomes a plugin, which moves in on Metacontroller's objects.
fn import_and_take_over(script: &str, code: &str, mut container: Value) {
    let (world, scratch) = (World::shared(), Scratch::new().unwrap());
    let (kind, crd) = (world.kind("Route"), world.crd("Route"));
    let at = |path: &str| scratch.path().join(path);
    let spec = json!({
        "parentResource": {"apiVersion": kind.0, "resource": crd["spec"]["names"]["plural"]},
        "childResources": [{"apiVersion": "v1", "resource": "services", "updateStrategy": {"method": "InPlace"}}],
        "hooks": {"sync": {"webhook": {"url": "http://hooks/sync"}}},
    });
    let controller =
        object(("metacontroller.k8s.io/v1alpha1", "CompositeController"), "sides", json!({"spec": spec}));
    container["env"] = json!([{"name": "FIRST", "value": "blue"}]);
    container["volumeMounts"] = json!([{"name": "code", "mountPath": "/node/hooks"}]);
    let pod =
        json!({"containers": [container], "volumes": [{"name": "code", "configMap": {"name": "code"}}]});
    let pod = object(POD, "hooks", json!({"metadata": {"labels": {"app": "hooks"}}, "spec": pod}));
    let service = object(SERVICE, "hooks", json!({"spec": {"selector": {"app": "hooks"}}}));
    let kustomization =
        json!({"resources": ["all.yaml"], "configMapGenerator": [{"name": "code", "files": [script]}]});
    fs::create_dir(at("old")).unwrap();
    fs::write(at("old").join(script), code).unwrap();
    fs::write(at("old/all.yaml"), format!("{crd}\n---\n{controller}\n---\n{pod}\n---\n{service}\n")).unwrap();
    fs::write(at("old/kustomization.yaml"), kustomization.to_string()).unwrap();

    let ran = Ran::of(&mut new_from(&at("routes"), at("old"))).expect(0, "Wrote the plugin routes");
    assert!(!ran.err.contains("warning"), "{ran:#?}");
    succeed(homeostat().arg("build").arg(at("routes")).arg("-o").arg(at("routes.wasm")));
    let built = fs::read(at("routes.wasm")).unwrap();
    compile(&built).unwrap();

    let crd_name = world.apply(crd)["metadata"]["name"].take();
    let route = |name: &str, spec: Value| world.apply(object(kind, name, json!({"spec": spec})));
    let uid = route("owned", json!({}))["metadata"]["uid"].take();
    route("orphaned", json!({}));
    route("new", json!({}));
    let owner =
        json!({"apiVersion": kind.0, "kind": kind.1, "name": "owned", "uid": uid, "controller": true});
    for (name, owners) in [("owned", json!([owner])), ("orphaned", json!([]))] {
        let spec = json!({"selector": {"side": "green"}, "ports": [{"port": 80}]});
        let service = object(SERVICE, name, json!({"metadata": {"ownerReferences": owners}, "spec": spec}));
        world.kubectl_with_input(
            &["create", "--field-manager=metacontroller", "-f", "-"],
            &service.to_string(),
        );
    }
    let settings = json!({"grant": {"takeOver": {"crds": [crd_name], "fieldManagers": ["metacontroller"]}}});
    let host = world.host([Plugin { name: "routes".into(), code: built, settings }]);
    for (name, side) in [("owned", "green"), ("orphaned", "green"), ("new", "blue")] {
        world.wait_for(kind, name, |route| route["status"]["side"] == side);
        let service = world
            .wait_for(SERVICE, name, |it| it["metadata"]["labels"]["homeostat.dev/parent-uid"].is_string());
        assert_eq!(service["spec"]["selector"]["side"], side);
    }
    host.assert_at_rest();

    route("owned", json!({"broken": true}));
    let failed = world.wait_for_condition(kind, "owned", &reconciled("routes", "sides"), "False");
    assert_eq!(failed["reason"], "SyncError");
    assert_eq!(world.get(SERVICE, "owned")["spec"]["selector"]["side"], "green");
}

#[test]
fn an_unedited_python_script_keeps_its_service_on_its_side_in_a_take_over_and_when_it_answers_500() {
    let container = json!({"name": "hooks", "image": "python", "command": ["python", "/node/hooks/sync.py"]});
    import_and_take_over("sync.py", SWITCH_PYTHON, container);
}

#[test]
fn an_unedited_commonjs_module_keeps_its_service_on_its_side_in_a_take_over_and_when_it_answers_500() {
    import_and_take_over("sync.js", SWITCH_JAVASCRIPT, json!({"name": "hooks", "image": "nodejs-server"}));
}
