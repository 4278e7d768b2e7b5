//! Projects from small sets of Metacontroller's files. tests/slow builds and runs such projects.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{recognises, write};
use crate::embedded;

const SCRIPT: &str = "from http.server import BaseHTTPRequestHandler
RULES = [{'apiVersion': 'v1', 'resource': 'secrets'}, {'apiVersion': 'v1', 'resource': 'nodes'}]
CHILD = {'apiVersion': 'b.example/v1', 'kind': 'Policy'}
";

const OBJECTS: &str = "
crd:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: things.a.example}
  spec: {group: a.example, scope: Namespaced, names: {kind: Thing, plural: things}}
controller:
  apiVersion: metacontroller.k8s.io/v1alpha1
  kind: CompositeController
  metadata: {name: things}
  spec:
    parentResource: {apiVersion: a.example/v1, resource: things}
    childResources: [{apiVersion: b.example/v1, resource: policies}]
    hooks:
      sync: {webhook: {url: 'http://web.ops.svc:80/sync'}}
      customize: {webhook: {service: {name: web, namespace: ops}, path: /more}}
service: {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}}}
pod:
  apiVersion: v1
  kind: Pod
  metadata: {name: web, labels: {app: web}}
  spec:
    containers:
      - image: python
        command: [python, /hooks/sync.py]
        env: []
        volumeMounts: [{name: code, mountPath: /hooks}, {name: other, mountPath: /other}]
    volumes: [{name: code, configMap: {name: code}}, {name: other, emptyDir: {}}]
code: {apiVersion: v1, kind: ConfigMap, metadata: {name: code}, data: {}}
";

const CONTAINER: &str = "/pod/spec/containers/0";

/// The objects by their parts, with the value at each JSON Pointer replaced.
fn objects(edits: &[(&str, Value)]) -> Value {
    let mut objects: Value = serde_saphyr::from_str(OBJECTS).unwrap();
    objects["code"]["data"]["sync.py"] = SCRIPT.into();
    for (pointer, value) in edits {
        *objects.pointer_mut(&pointer.replace("CONTAINER", CONTAINER)).unwrap() = value.clone();
    }
    objects
}

fn put(folder: &Path, path: &str, contents: impl ToString) {
    embedded::write(&folder.join(path), contents.to_string().as_bytes()).unwrap();
}

/// A folder with a file for each object.
fn folder(edits: &[(&str, Value)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (part, object) in objects(edits).as_object().unwrap() {
        put(folder.path(), &format!("{part}.yaml"), object);
    }
    folder
}

/// Gives what reads the project's files.
async fn import(from: &Path) -> anyhow::Result<impl Fn(&str) -> String + use<>> {
    assert!(recognises(from));
    let project = tempfile::tempdir()?;
    write(from, project.path(), "things").await?;
    Ok(move |path: &str| fs::read_to_string(project.path().join(path)).unwrap())
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part} in:\n{text}");
    }
}

#[tokio::test]
async fn a_script_is_copied_as_it_is_and_gets_the_least_reads_for_its_version() {
    let from = folder(&[]);
    let example = json!({"apiVersion": "a.example/v1", "kind": "Thing", "metadata": {"name": "one"}});
    put(from.path(), "one.yaml", &example);
    let read = import(from.path()).await.unwrap();
    assert_eq!(read("hooks/web/sync.py"), SCRIPT);
    assert_eq!(read("examples/one.yaml"), example.to_string());
    let (objects, kept) = (objects(&[]), serde_json::from_str::<Value>(&read("controller.json")).unwrap());
    assert_eq!(kept, json!([objects["controller"], objects["crd"]]));
    let parts = [
        r#""customize": server_web.hook("/more")"#,
        r#"hs.Reads(hs.Kind("v1", "Secret"), namespaces=[])"#,
        r#""policies": hs.Kind("b.example/v1", "Policy")"#,
    ];
    assert_has(&read("plugin.py"), &parts);
    assert!(!read("plugin.py").contains("Node"));

    let hook = json!({"version": "v2", "webhook": {"url": "http://web/more"}});
    let read = import(folder(&[("/controller/spec/hooks/customize", hook)]).path()).await.unwrap();
    assert_has(&read("plugin.py"), &[r#""Secret"), namespaces=["*"]"#, r#""Node", namespaced=False)"#]);
}

#[tokio::test]
async fn a_script_is_found_beside_the_files_where_its_config_map_is_made_by_hand() {
    let from = folder(&[("/code", Value::Null)]);
    put(from.path(), "sync.py", SCRIPT);
    assert_eq!(import(from.path()).await.unwrap()("hooks/web/sync.py"), SCRIPT);
}

#[tokio::test]
async fn an_overlay_is_rendered_once_and_two_that_differ_are_refused() {
    let from = tempfile::tempdir().unwrap();
    let objects = objects(&[]);
    for part in ["crd", "controller", "service", "pod"] {
        put(from.path(), &format!("base/{part}.yaml"), &objects[part]);
    }
    put(from.path(), "base/sync.py", SCRIPT);
    let resources = ["crd.yaml", "controller.yaml", "service.yaml", "pod.yaml"];
    let generated = json!([{"name": "code", "files": ["sync.py"]}]);
    put(
        from.path(),
        "base/kustomization.yaml",
        json!({"resources": resources, "configMapGenerator": generated}),
    );
    let overlay = |name: &str| json!({"resources": ["../base"], "commonAnnotations": {"stage": name}});
    put(from.path(), "prod/kustomization.yaml", overlay("prod"));
    for path in [from.path().to_owned(), from.path().join("prod")] {
        let read = import(&path).await.unwrap();
        assert_eq!(read("hooks/web/sync.py"), SCRIPT);
        assert_has(&read("controller.json"), &[r#""stage": "prod""#]);
    }

    put(from.path(), "test/kustomization.yaml", overlay("test"));
    assert_has(&import(from.path()).await.err().unwrap().to_string(), &["Name the one folder"]);
}

#[tokio::test]
async fn a_token_is_replaced_by_the_same_stand_in_for_the_caller_and_the_script() {
    let authorization = json!({"secretRef": {"name": "login", "key": "token"}});
    let from = folder(&[
        (
            "/controller/spec/hooks/sync/webhook",
            json!({"url": "http://web/sync", "authorization": authorization}),
        ),
        ("/pod/spec/volumes/1", json!({"name": "other", "secret": {"secretName": "login"}})),
    ]);
    let module = import(from.path()).await.unwrap()("plugin.py");
    assert_has(
        &module,
        &[r#""Bearer stand-in-for-login-token""#, r#""/other/token": "stand-in-for-login-token""#],
    );
}

#[tokio::test]
async fn modules_for_the_node_server_make_a_javascript_project() {
    let container =
        json!({"image": "nodejs-server", "volumeMounts": [{"name": "code", "mountPath": "/node/hooks/"}]});
    let code =
        "Buffer; ['Policy.b.example/v1', { apiVersion: 'coordination.k8s.io/v1', resource: 'leases' }]";
    let from = folder(&[("CONTAINER", container), ("/code/data", json!({"sync.js": code}))]);
    let read = import(from.path()).await.unwrap();
    assert_eq!(read("hooks/web/sync.js"), code);
    assert_has(
        &read("index.js"),
        &["./hooks/web/sync.js?raw", r#"sync: server_web.hook("/sync")"#, r#""leases": {"#],
    );
    assert_has(&read("package.json"), &[r#""buffer""#]);
}

#[tokio::test]
async fn what_cannot_work_is_refused_by_name() {
    let no_command = || ("CONTAINER/command", json!([]));
    let code = |name: &str, code: &str| ("/code/data", json!({name: code}));
    let secret = json!([{"name": "RULES", "valueFrom": {"secretKeyRef": {"name": "a", "key": "b"}}}]);
    let outside = json!({"name": "code", "items": [{"key": "sync.py", "path": "sync.py"}, {"key": "x", "path": "../x"}]});
    for (edits, words) in [
        (vec![no_command(), code("sync.jsonnet", "{}")], "written in jsonnet"),
        (vec![no_command(), code("server.js", "")], "a Node server of its own"),
        (vec![no_command(), ("CONTAINER/volumeMounts", json!([]))], "its code is in the image python"),
        (vec![code("other.py", SCRIPT)], "/hooks/sync.py is in the image"),
        (vec![code("sync.py", "from flask import Flask")], "sync.py uses flask"),
        (vec![code("sync.py", &format!("{SCRIPT}import kubernetes.client"))], "imports kubernetes"),
        (vec![("CONTAINER/env", secret)], "its variable RULES"),
        (
            vec![("/pod/spec/volumes/1", json!({"name": "other", "secret": {"secretName": "a"}}))],
            "the Secret a",
        ),
        (vec![("/pod/spec/volumes/1", json!({"name": "other", "hostPath": {}}))], "a volume at /other"),
        (vec![("/code", Value::Null)], "the ConfigMap code is not among the files"),
        (vec![("/service", Value::Null)], "the sync hook of \"things\": the Service web is not among"),
        (vec![("/pod/metadata/labels/app", json!("db"))], "selects no workload"),
        (
            vec![("/controller/spec/hooks/sync/webhook/url", json!("https://a.example.com/"))],
            "outside the cluster",
        ),
        (vec![("/controller/spec/childResources/0/resource", json!("gadgets"))], "\"gadgets\" in"),
        (
            vec![
                ("/code/data", json!({"sync.py": SCRIPT, "x": ""})),
                ("/pod/spec/volumes/0/configMap", outside),
            ],
            "cannot be the path of a file",
        ),
    ] {
        let from = folder(&edits);
        assert_has(&format!("{:#}", import(from.path()).await.err().unwrap()), &[words]);
    }
}
