//! A backup brings the same children and the same passwords to another cluster.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;

use super::*;

/// What each child in the namespace holds, and the name of the parent whose UID it bears.
fn children(api: &Api, parent_kind: Kind) -> BTreeMap<String, Value> {
    let parents = api.list(parent_kind);
    let all = [SECRET, CONFIG_MAP, SERVICE, parent_kind]
        .map(|kind| (kind, api.select(kind, "homeostat.dev/parent-uid")));
    let summary = |kind: Kind, child: Value| {
        let (metadata, uid) = (&child["metadata"], &child["metadata"]["labels"]["homeostat.dev/parent-uid"]);
        let parent =
            parents.iter().find(|it| it["metadata"]["uid"] == *uid).expect("the label names no parent");
        let owners = metadata["ownerReferences"].as_array().cloned().unwrap_or_default();
        assert!(owners.iter().all(|owner| owner["uid"] == *uid), "{child:#}");
        let held = json!([parent["metadata"]["name"], owners.len(), child["data"], child["spec"]["ports"]]);
        (format!("{} {}", kind.1, metadata["name"]), held)
    };
    all.into_iter()
        .flat_map(|(kind, found)| found.into_iter().map(move |child| summary(kind, child)))
        .collect()
}

#[test]
fn a_backup_restored_to_an_empty_cluster_gives_the_same_children_and_passwords() {
    let (old, folder) = (World::shared(), Scratch::new().unwrap());
    let (thing, file) = (old.kind("Thing"), folder.path().join("backup.json").display().to_string());
    let once = json!({"update": "create-only"});
    let script = json!({"children": [
        child(SECRET, "${name}", json!({"stringData": {"password": "${random}"}}), once.clone()),
        child(CONFIG_MAP, "${name}-seed", json!({"data": {"seed": "${random}"}}), json!({"update": "create-only", "keep": true})),
        child(CONFIG_MAP, "${name}-plain", json!({"data": {"k": "v"}}), json!({})),
        child(SERVICE, "${name}", json!({"spec": {"ports": [{"port": 80}]}}), once),
    ]});
    let manifest = old.manifest("lodger", "Thing", &[SECRET, CONFIG_MAP, SERVICE, thing]);
    let settings = json!({"config": {"script": script}, "grant": {"namespaces": [old.namespace]}});
    let host = old.host([]);
    push(&old, &Plugin::puppet(manifest).with(settings));
    old.apply(object(thing, "a", json!({"spec": {"status": {"remembered": "yes"}}})));
    old.apply(object(
        thing,
        "outer",
        json!({"spec": {"children": [object(thing, "inner", json!({"spec": {}}))]}}),
    ));
    ["a", "outer", "inner"].iter().for_each(|name| drop(succeeds(&old, thing, name)));
    old.patch(SECRET, "a", json!({"stringData": {"password": "rotated by hand"}}));
    old.patch(thing, "a", json!({"spec": {"status": null}}));
    host.settle();
    let before = children(&old, thing);
    assert_eq!(before.len(), 9, "{before:#?}");

    run(&old, &["backup", &file]).expect(0, "Saved 2 of Secret").expect(0, "Saved 2 of ConfigMap");
    assert_eq!(std::fs::metadata(&file).unwrap().permissions().mode() & 0o077, 0);
    run(&old, &["restore", &file, "--dry-run"]).expect(0, "Would restore plugin lodger");
    let listed = run(&old, &["restore", &file, "--dry-run", "-o", "json"]).report(0);
    assert_eq!((&listed["ok"], &listed["plugins"]["restored"]), (&json!(true), &json!(["lodger"])));
    run(&old, &["restore", &file])
        .expect(0, "Left 3 of Thing, there already")
        .expect(0, "lodger is there already");

    // The first try loses its Secrets. The host, which then runs the plugin, must not make new ones.
    let new = World::private(Options::default());
    let (api, host, proxy) = (new.within(&old.namespace), new.host([]), proxy_to(&new.admin));
    proxy.inject(Match::writes().resource("secrets"), Fault::Fail(403));
    let mut failing = homeostat();
    failing.args(["restore", &file, "-n", &new.host_namespace]).arg("--kubeconfig").arg(proxy.kubeconfig());
    Ran::of(&mut failing).expect(1, "it stays paused");
    api.wait_for_condition(thing, "a", &reconciled("lodger", "main"), "Unknown");
    assert_eq!(api.names(SECRET), [""; 0]);

    Ran::fed(&mut command(&new, &["restore", "-"]), &std::fs::read(&file).unwrap())
        .expect(0, "Restored 2 of Secret");
    ["a", "outer", "inner"].iter().for_each(|name| drop(succeeds(&api, thing, name)));
    host.settle();
    assert_eq!(children(&api, thing), before);
    assert_eq!(api.get(thing, "a")["status"]["remembered"], "yes");
    // A host that hears of the end of the pause before the Secret tries to make that, and is refused.
    let changes_a_child = |write: &Request| write.resource != "things" && write.status != Some(409);
    let to_children: Vec<_> =
        host.object_writes().into_iter().filter(changes_a_child).map(|it| it.name).collect();
    assert!(
        to_children.len() == 2 && to_children.iter().all(|name| name.ends_with("-plain")),
        "{to_children:?}"
    );
    let source = new.within(&new.host_namespace).get(CONFIG_MAP, "lodger.plugin");
    assert!(source["data"]["lodger.yaml"].as_str().unwrap().starts_with("# as written"));

    // The restored status is the plugin's to change again.
    api.patch(thing, "a", json!({"spec": {"status": {"other": "field"}}}));
    api.wait_for(thing, "a", |a| a["status"]["other"] == "field" && a["status"]["remembered"].is_null());
}

#[test]
fn a_backup_that_cannot_be_whole_leaves_the_earlier_file_and_a_damaged_one_restores_nothing() {
    let (world, folder) = (World::shared(), Scratch::new().unwrap());
    let file = folder.path().join("backup.json").display().to_string();
    std::fs::write(&file, "earlier").unwrap();
    run(&world, &["backup", &file]).expect(1, "no plugin serves in the namespace");
    let _host = world.host([Plugin::puppet(world.manifest("lodger", "Thing", &[]))]);
    world.within(&world.host_namespace).wait_for(PLUGIN, "lodger", |it| it["status"]["state"] == "Live");
    run(&world, &["backup", &file, "lodger", "absent"]).expect(1, "cannot save plugin absent");
    assert_eq!(std::fs::read_to_string(&file).unwrap(), "earlier");

    let mut backup = run(&world, &["backup", "-"]).expect(0, "Saved plugin lodger 1.0.0").json();
    backup["plugins"][0]["code"] = "AGFzbQ==".into();
    for (text, says) in
        [(backup.to_string(), "plugin lodger"), (backup.to_string()[..90].to_owned(), "cut short")]
    {
        // It has no cluster to reach, and so fails before it would write.
        Ran::fed(homeostat().args(["restore", "-"]), text.as_bytes()).expect(1, says);
    }
}
