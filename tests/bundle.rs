//! The bundle plugin, which puts the host's diff to work on manifests as people write them.

use std::collections::BTreeSet;

use crate::support::*;

fn bundle(objects: impl Into<Value>) -> Value {
    object(BUNDLE, "all", json!({"spec": {"objects": objects.into()}}))
}

fn every_kind() -> Vec<Value> {
    serde_saphyr::from_multiple(include_str!("fixtures/every-kind.yaml")).unwrap()
}

fn identity(object: &Value) -> (Kind, &str) {
    let text = |key: &str| &*object[key].as_str().unwrap().to_owned().leak();
    ((text("apiVersion"), text("kind")), object["metadata"]["name"].as_str().unwrap())
}

fn message(world: &World, condition: &str) -> String {
    world.wait_for_condition(BUNDLE, "all", condition, "False")["message"].as_str().unwrap().to_owned()
}

/// A Bundle of `objects` that is ready, and its host.
fn converged(world: &World, objects: &[Value]) -> Host {
    // A Pod is refused until its account exists, and a refusal would count as a second write.
    world.wait_until_present(SERVICE_ACCOUNT, "default");
    let host = world.host([Plugin::bundle()]);
    world.apply(bundle(objects));
    world.wait_for_condition(BUNDLE, "all", "Ready", "True");
    host
}

#[test]
fn manifests_of_every_default_kind_take_one_write_each_and_then_none_across_a_restart() {
    let (world, objects) = (World::shared(), every_kind());
    let mut host = converged(&world, &objects);
    host.settle();
    let mut writes = host.object_writes();
    writes.retain(|write| write.resource != "bundles");
    let written: BTreeSet<_> = writes.iter().map(|write| (&write.resource, &write.name)).collect();
    assert_eq!((writes.len(), written.len()), (objects.len(), objects.len()), "{writes:#?}");
    let lists = host.proxy.requests(&Match::any().when(|request| request.verb == Verb::List));
    let owned = lists.iter().filter(|list| list.namespace == world.namespace && list.resource != "bundles");
    let owned: BTreeSet<_> = owned.map(|list| &list.resource).collect();
    assert_eq!(
        owned,
        writes.iter().map(|write| &write.resource).collect(),
        "the fixture must hold every kind"
    );
    assert_eq!(world.get(BUNDLE, "all")["status"]["readyObjects"], objects.len());

    host.proxy.forget_requests();
    host.restart();
    eventually("a pass", || host.passes("bundle") > 0);
    host.assert_no_writes();

    world.delete(BUNDLE, "all");
    objects.iter().map(identity).for_each(|(kind, name)| world.wait_until_gone(kind, name));
}

/// The JSON Pointer of every value in `value`, itself included.
fn pointers(at: String, value: &Value) -> Vec<String> {
    let below: Vec<_> = match value {
        Value::Object(map) => map.iter().map(|(key, value)| (key.replace('/', "~1"), value)).collect(),
        Value::Array(list) => {
            list.iter().enumerate().map(|(index, value)| (index.to_string(), value)).collect()
        }
        _ => Vec::new(),
    };
    let mut all: Vec<_> =
        below.into_iter().flat_map(|(key, value)| pointers(format!("{at}/{key}"), value)).collect();
    all.push(at);
    all
}

/// Other values to try in a field, of which the server may take one.
fn others(value: &Value) -> Vec<Value> {
    match value {
        Value::Bool(flag) => vec![json!(!flag)],
        Value::Number(number) => vec![json!(number.as_i64().unwrap() + 1)],
        Value::String(text) => {
            let words =
                ["7", "7%", "200m", "3Gi", "eHl6", "TCP", "NodePort", "Allow", "Never", "Exact", "@daily"];
            let words =
                words.into_iter().chain(["RollingUpdate", "metadata.uid"]).filter(|word| word != text);
            [format!("{text}x")].into_iter().chain(words.map(str::to_owned)).map(Value::from).collect()
        }
        _ => Vec::new(),
    }
}

/// True where `live` has all that `wanted` has. A list may hold more, since others may add to it.
fn has(live: &Value, wanted: &Value) -> bool {
    match (live, wanted) {
        (Value::Object(_), Value::Object(map)) => map.iter().all(|(key, wanted)| has(&live[key], wanted)),
        (Value::Array(live), Value::Array(list)) => {
            let mut rest = live.iter();
            list.iter().all(|wanted| rest.any(|item| has(item, wanted)))
        }
        _ => live == wanted,
    }
}

/// The fields that `manifest` sets, as the server has stored them in `live`.
fn as_stored(manifest: &Value, live: &Value) -> Value {
    match (manifest, live) {
        (Value::Object(map), Value::Object(stored)) => {
            let kept = map.iter().filter(|(key, value)| !value.is_null() && stored.contains_key(*key));
            kept.map(|(key, value)| (key.clone(), as_stored(value, &live[key]))).collect()
        }
        (Value::Array(list), Value::Array(stored)) => {
            list.iter().zip(stored).map(|(a, b)| as_stored(a, b)).collect()
        }
        _ => live.clone(),
    }
}

/// Changes or removes each field in turn. Gives the number of edits that the server took.
fn edit_every_field(world: &World, manifest: &Value) -> usize {
    let (kind, name) = identity(manifest);
    let mut manifest = manifest.clone();
    manifest
        .as_object_mut()
        .unwrap()
        .retain(|key, _| !["apiVersion", "kind", "status"].contains(&key.as_str()));
    manifest["metadata"].as_object_mut().unwrap().remove("name");
    if kind == SECRET {
        manifest["data"]["password"] = "".into();
    }
    let wanted = as_stored(&manifest, &world.get(kind, name));
    let mut edits = 0;
    for path in pointers(String::new(), &wanted)
        .into_iter()
        .filter(|path| !["", "/metadata"].contains(&path.as_str()))
        // Another controller may fill in an empty value.
        .filter(|path| ![json!(""), json!([]), json!({})].contains(wanted.pointer(path).unwrap()))
    {
        let replace = |value| json!({"op": "replace", "path": path, "value": value});
        let replacements = others(wanted.pointer(&path).unwrap()).into_iter().map(replace).collect();
        for candidates in [replacements, vec![json!({"op": "remove", "path": path})]] {
            let before = world.get(kind, name);
            let try_edit = |edit: &Value| world.try_patch(kind, name, Patch::Json, json!([edit])).ok();
            let Some((edit, edited)) = candidates.iter().find_map(|edit| Some((edit, try_edit(edit)?)))
            else {
                continue;
            };
            edits += usize::from(!has(&edited, &wanted));
            let repaired = eventually(&format!("the repair of {} {name} after {edit}", kind.1), || {
                let live = world.get(kind, name);
                let trouble =
                    || condition(&world.get(BUNDLE, "all"), &reconciled("bundle", "bundle")).clone();
                has(&live, &wanted).then_some(live).ok_or_else(trouble)
            });
            // A renamed item of a list stays, as the editor's own. Without it the next edit finds its field.
            if repaired["spec"] != before["spec"] {
                let reset = json!([{"op": "replace", "path": "/spec", "value": before["spec"]}]);
                world.patch(kind, name, reset);
            }
            // Repairs that keep coming are slowed as a fight, until the parent changes.
            let mark = json!({format!("edit-{name}-{}", kind.1): edits.to_string()});
            world.patch(BUNDLE, "all", json!({"metadata": {"annotations": mark}}));
        }
    }
    edits
}

#[test]
fn an_outside_change_to_any_field_that_it_sets_is_repaired() {
    let (world, objects) = (World::shared(), every_kind());
    let host = converged(&world, &objects);
    // No Pods are made of the edited templates, which would only load the control plane.
    let no_pods = json!({"spec": {"hard": {"pods": 0}}});
    world.apply(object(("v1", "ResourceQuota"), "no-pods", no_pods));
    let edits: Vec<_> = objects.iter().map(|object| edit_every_field(&world, object)).collect();
    assert!(
        !edits.contains(&0) && edits.iter().sum::<usize>() > 180,
        "the server took too few edits: {edits:?}"
    );
    host.settle();
    host.proxy.forget_requests();
    host.settle();
    // The status follows the cluster's own controllers, which may still be working through the edits.
    let writes = host.object_writes();
    assert!(writes.iter().all(|write| write.resource == "bundles"), "the host wrote: {writes:#?}");
}

#[test]
fn an_edit_that_stands_in_the_way_of_its_repair_is_undone_and_other_additions_stay() {
    let world = World::shared();
    let mut objects = every_kind();
    objects.retain(|object| [DEPLOYMENT, SERVICE, SERVICE_ACCOUNT].contains(&identity(object).0));
    let _host = converged(&world, &objects);
    let pod = "/spec/template/spec";
    let add = |path: String, value: Value| json!({"op": "add", "path": path, "value": value});
    let swap = |path: String, value: Value| json!({"op": "replace", "path": path, "value": value});
    let additions = json!([add(format!("{pod}/containers/0/workingDir"), json!("/theirs"))]);
    let deployment = world.patch(DEPLOYMENT, "shop", additions);
    let service = world.patch(
        SERVICE,
        "shop",
        json!([add("/spec/ports/-".into(), json!({"name": "theirs", "port": 9}))]),
    );

    let edits = json!([
        swap(format!("{pod}/containers/0/image"), json!("other")),
        swap(format!("{pod}/volumes/0"), json!({"name": "settings", "emptyDir": {}})),
        swap(format!("{pod}/containers/0/readinessProbe"), json!({"exec": {"command": ["true"]}})),
        swap(
            format!("{pod}/containers/0/env/0"),
            json!({"name": "MODE", "valueFrom": {"fieldRef": {"fieldPath": "metadata.uid"}}})
        ),
    ]);
    world.patch(DEPLOYMENT, "shop", edits);
    world.patch(
        SERVICE,
        "shop",
        json!([swap("/spec/ports/0".into(), json!({"name": "http", "port": 81, "targetPort": 81}))]),
    );
    world.wait_for(DEPLOYMENT, "shop", |live| live["spec"] == deployment["spec"]);
    world.wait_for(SERVICE, "shop", |live| live["spec"] == service["spec"]);
}

#[test]
fn the_example_waits_for_its_job_at_first_and_again_when_the_job_is_replaced() {
    let world = World::shared();
    let host = world.host([Plugin::bundle()]);
    let mut example =
        yaml(&std::fs::read_to_string(repository("plugins/bundle/examples/guestbook.yaml")).unwrap());
    example["metadata"]["name"] = "all".into();
    let with_job = |state: &str, image: &str| {
        let mut bundle = example.clone();
        let objects = &mut bundle["spec"]["objects"];
        objects[1]["spec"]["backoffLimit"] = 0.into();
        objects[1]["spec"]["template"]["metadata"] =
            json!({"annotations": {SimulatedNode::ANNOTATION: state}});
        objects[2]["spec"]["template"]["spec"]["containers"][0]["image"] = image.into();
        world.apply(bundle);
    };
    let image =
        || world.get(DEPLOYMENT, "guestbook")["spec"]["template"]["spec"]["containers"][0]["image"].clone();

    with_job("unready", "one");
    until(
        "the Job to be named",
        || message(&world, "Ready"),
        |message| message.contains("it is not Complete"),
    );
    host.settle();
    assert!(world.get(CONFIG_MAP, "guestbook").is_object() && image().is_null());
    with_job("fine", "one");
    world.wait_for_condition(BUNDLE, "all", "Ready", "True");
    assert_eq!(image(), "one");

    with_job("failed", "two");
    world.wait_for(BUNDLE, "all", |bundle| condition(bundle, "Ready")["reason"] == "ChildFailed");
    host.settle();
    assert_eq!(image(), "one");
}

#[test]
fn a_refused_object_holds_up_no_other_and_a_removed_one_is_pruned_once_it_is_mended() {
    let world = World::shared();
    let map = |name, data| object(CONFIG_MAP, name, json!({"data": data}));
    let _host = converged(&world, &[map("old", json!({})), map("kept", json!({"a": "1", "b": "1"}))]);
    world.apply(bundle([
        map("kept", json!({"a": "2"})),
        object(CONFIG_MAP, "wrong", json!({"daat": {"a": "1"}})),
    ]));
    let refusal = message(&world, &reconciled("bundle", "bundle"));
    assert!(refusal.contains("wrong") && refusal.contains("daat"), "{refusal}");
    world.wait_for(CONFIG_MAP, "kept", |kept| kept["data"] == json!({"a": "2"}));
    assert!(world.get(CONFIG_MAP, "old").is_object());
    world.apply(bundle([map("kept", json!({"a": "2"}))]));
    world.wait_until_gone(CONFIG_MAP, "old");

    let nameless =
        world.try_apply(bundle([json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {}})]));
    assert!(nameless.unwrap_err().message.contains("spec.objects[0].metadata.name"));
}

#[test]
fn config_names_the_kinds_that_are_allowed() {
    let world = World::shared();
    let secret = object(SECRET, "a", json!({}));
    let host = converged(&world, &[object(CONFIG_MAP, "a", json!({})), secret.clone()]);
    world.apply(bundle([object(LEASE, "a", json!({"spec": {"holderIdentity": "me"}})), secret.clone()]));
    let refusal = message(&world, &reconciled("bundle", "bundle"));
    assert!(refusal.contains("spec.objects[0]: Lease (coordination.k8s.io/v1) is not allowed"), "{refusal}");
    assert!(world.get(CONFIG_MAP, "a").is_object(), "a pass that fails prunes nothing");

    let kinds = [LEASE, SECRET].map(|(version, kind)| json!({"apiVersion": version, "kind": kind}));
    host.install(
        &Plugin::bundle().with(json!({"config": {"kinds": kinds}, "rollout": {"allowDeleteAll": true}})),
    );
    world.wait_until_present(LEASE, "a");
    world.wait_until_gone(CONFIG_MAP, "a");
}

fn annotated(mut object: Value, option: &str, value: &str) -> Value {
    object["metadata"]["annotations"][format!("homeostat.dev/{option}")] = value.into();
    object
}

#[test]
fn a_renamed_service_gets_its_port_before_the_last_wave_and_other_surplus_objects_wait_for_that() {
    let world = World::shared();
    let service = |name, port: &Value| {
        object(
            SERVICE,
            name,
            json!({"spec": {"type": "NodePort", "ports": [{"port": 80, "nodePort": port}]}}),
        )
    };
    let _host = converged(&world, &[service("old", &Value::Null), service("bystander", &Value::Null)]);
    let port = world.get(SERVICE, "old")["spec"]["ports"][0]["nodePort"].take();
    let container = json!({"name": "main", "image": "a"});
    let stalled = annotated(
        object(POD, "stalled", json!({"spec": {"containers": [container]}})),
        "simulate",
        "unready",
    );
    world.apply(bundle([service("new", &port), stalled, annotated(config_map("later", ""), "wave", "1")]));
    world.wait_until_present(SERVICE, "new");
    assert_eq!(world.names(SERVICE), ["bystander", "new"]);
}

#[test]
fn an_object_moves_to_another_bundle_as_it_is() {
    let world = World::shared();
    let objects = [claim("data", "1Gi"), annotated(config_map("settings", "1"), "disposable", "false")];
    let host = converged(&world, &objects);
    let uids = || [living(&world, CLAIM, "data"), living(&world, CONFIG_MAP, "settings")];
    let (before, other) =
        (uids(), |objects: &[Value]| object(BUNDLE, "other", json!({"spec": {"objects": objects}})));
    let says = |words: &str| {
        world.wait_for(BUNDLE, "other", |it| {
            condition(it, "Ready")["message"].as_str().is_some_and(|it| it.contains(words))
        });
    };
    world.apply(other(&objects));
    says("it belongs to Bundle");
    world.apply(bundle(json!([])));
    says("which retains it; the child option `adopt` would take it");

    world.apply(other(&objects.map(|object| annotated(object, "adopt", "true"))));
    world.wait_for_condition(BUNDLE, "other", "Ready", "True");
    world.try_delete(BUNDLE, "all", json!({"propagationPolicy": "Foreground"})).unwrap();
    world.wait_until_gone(BUNDLE, "all");
    host.assert_at_rest();
    assert_eq!(uids(), before);
}

#[test]
fn an_object_may_be_in_another_namespace_and_leave_a_field_to_others() {
    let world = World::shared();
    let other = world.add_namespace("other");
    let kinds = json!([{"apiVersion": "v1", "kind": "ConfigMap", "namespaces": [other.namespace]}]);
    let rules = json!([{"kind": "ConfigMap", "verbs": ["own"], "namespaces": [other.namespace]}]);
    let grant = json!({"namespaces": [world.namespace, other.namespace], "rules": rules});
    let _host = world.host([Plugin::bundle().with(json!({"config": {"kinds": kinds}, "grant": grant}))]);
    let far = json!({"metadata": {"namespace": other.namespace}, "data": {"a": "1", "b": "1", "c": "1"}});
    world.apply(bundle([annotated(object(CONFIG_MAP, "far", far), "ignore", ".data.a, .data.b")]));
    other.wait_until_present(CONFIG_MAP, "far");
    other.patch(CONFIG_MAP, "far", json!({"data": {"a": "2", "b": "2", "c": "2"}}));
    other.wait_for(CONFIG_MAP, "far", |map| map["data"] == json!({"a": "2", "b": "2", "c": "1"}));
}

#[test]
fn a_crd_and_its_object_start_together_under_a_version_that_newly_allows_them() {
    let world = World::shared();
    let (host, gadget) = (converged(&world, &[]), world.kind("Gadget"));
    world.apply(bundle([world.crd("Gadget"), annotated(object(gadget, "g", json!({})), "wave", "1")]));
    let kinds = [CRD, gadget].map(|(version, kind)| json!({"apiVersion": version, "kind": kind}));
    let rules = [CRD, gadget]
        .map(|(version, kind)| json!({"group": version.split('/').next(), "kind": kind, "verbs": ["own"]}));
    host.install(&Plugin::bundle().with(json!({"config": {"kinds": kinds}, "grant": {"rules": rules}})));
    world.wait_until_present(gadget, "g");

    // Nothing here writes a Gadget's status.
    world
        .wait_for(BUNDLE, "all", |it| text(&condition(it, "Ready")["message"]).contains("has no status yet"));
    let ready = annotated(annotated(object(gadget, "g", json!({})), "wave", "1"), "no-status", "true");
    world.apply(bundle([world.crd("Gadget"), ready]));
    world.wait_for_condition(BUNDLE, "all", "Ready", "True");
}
