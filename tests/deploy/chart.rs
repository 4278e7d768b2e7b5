//! The chart, and what is generated from it, with no cluster.

use std::collections::BTreeMap;

use super::*;

fn template(values: Value) -> (Scratch, Command) {
    let home = Scratch::new().unwrap();
    let file = home.path().join("values.json");
    let mut all = json!({"image": {"repository": "registry.invalid:5000/homeostat"}});
    json_patch::merge(&mut all, &values);
    fs::write(&file, all.to_string()).unwrap();
    let mut command = with_helm("helm", home.path());
    command.args(["template", "any", "--namespace=host", "--kube-version=1.34.0", "-f"]).arg(file);
    command.arg(repository("deploy/chart"));
    (home, command)
}

fn render(values: Value) -> Vec<Value> {
    documents(&expect(&mut template(values).1, 0).out)
}

/// What each file says, in whatever order and layout helm has printed it.
fn contents(root: &Path, folder: &Path, found: &mut BTreeMap<PathBuf, Vec<String>>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            contents(root, &path, found);
            continue;
        }
        let text = fs::read_to_string(&path).unwrap();
        let canonical = |mut document: Value| {
            document.sort_all_objects();
            document.to_string()
        };
        let mut said = match path.extension() {
            Some(_) => documents(&text).into_iter().map(canonical).collect(),
            None => vec![text],
        };
        said.sort();
        found.insert(path.strip_prefix(root).unwrap().to_owned(), said);
    }
}

#[test]
fn the_kustomize_manifests_and_the_olm_bundle_are_what_the_chart_gives_today() {
    let fresh = Scratch::new().unwrap();
    expect(with_helm(repository("deploy/generate"), fresh.path()).arg(fresh.path()), 0);
    let [fresh, stored] = [fresh.path(), &repository("deploy")].map(|root| {
        let mut found = BTreeMap::new();
        ["kustomize", "olm/bundle"].iter().for_each(|folder| contents(root, &root.join(folder), &mut found));
        found
    });
    for file in fresh.keys().chain(stored.keys()) {
        assert!(
            fresh.get(file) == stored.get(file),
            "deploy/{} is stale; run deploy/generate",
            file.display()
        );
        assert!(!stored[file].is_empty(), "deploy/{} holds nothing", file.display());
    }
    assert_eq!(
        render(json!({}))[0]["metadata"]["labels"]["app.kubernetes.io/version"],
        env!("CARGO_PKG_VERSION")
    );
}

#[test]
fn the_olm_bundle_claims_no_guard() {
    let note = fs::read_to_string(repository("deploy/olm/bundle/manifests/installation.configmap.yaml"));
    assert_eq!(yaml(&note.unwrap())["data"]["hasGuard"], "false");
}

#[test]
fn wrong_values_are_refused_by_name() {
    for (values, says) in [
        (json!({"image": null}), "`homeostat image REPOSITORY --push`"),
        (json!({"image": {"repository": "registry.invalid/homeostat:1.0"}}), "repository"),
        (json!({"replicaCount": 3}), "replicaCount"),
        (json!({"webhooks": {"port": 8080}}), "metrics.port"),
        (json!({"onlyNamespaces": ["a,b"]}), "onlyNamespaces"),
        (json!({"onlyNamespaces": ["host"]}), "the host's own namespace"),
        (json!({"guard": {"namespaces": ["host"]}}), "could then write no Lease"),
        (json!({"trustedKeys": [""]}), "trustedKeys"),
        (json!({"trustedKeys": ["cosign.pub"]}), "trustedKeys"),
        (json!({"plugins": {"a": {"signature": "{}"}}}), "has a signature and no code"),
        (json!({"plugins": {"a": {"settings": {"paused": true}}}}), "has settings and no code"),
        (
            json!({"onlyNamespaces": ["a"], "plugins": {"a": {"clusterRules": [{}]}}}),
            "no cluster-wide rights",
        ),
    ] {
        assert_says(&expect(&mut template(values).1, 1).err, &[says]);
    }
}

#[test]
fn trusted_keys_are_in_the_pods_spec_and_a_signature_is_beside_its_code() {
    let sample =
        |name: &str| fs::read_to_string(repository("tests/frozen/1.1/signatures").join(name)).unwrap();
    let (keys, signature) =
        ([sample("stranger.pub"), sample("signer.pub")], sample("component.sigstore.json"));
    let objects = render(
        json!({"trustedKeys": keys, "plugins": {"a": {"code": "AGFzbQ0AAQA=", "signature": signature}}}),
    );
    let deployment = objects.iter().find(|it| it["kind"] == "Deployment").unwrap();
    let container = &deployment["spec"]["template"]["spec"]["containers"][0];
    assert!(items(&container["args"]).contains(&"--trusted-key=env://TRUSTED_KEYS".into()));
    assert!(items(&container["env"]).contains(&json!({"name": "TRUSTED_KEYS", "value": keys.join("\n")})));
    let source = objects.iter().find(|it| it["metadata"]["name"] == "a.plugin").unwrap();
    assert_eq!(source["data"]["a.wasm.sigstore.json"], signature);
}

#[test]
fn the_monitoring_objects_hold_the_alerts_and_the_dashboard_and_find_the_metrics() {
    let on = json!({"enabled": true});
    let objects =
        render(json!({"monitoring": {"serviceMonitor": on, "prometheusRule": on, "dashboard": on}}));
    let find = |kind: &str, name: &str| {
        objects
            .iter()
            .find(|it| it["kind"] == kind && it["metadata"]["name"] == name)
            .expect("it is not rendered")
    };
    let file = |name: &str| fs::read_to_string(repository("deploy/chart/monitoring").join(name)).unwrap();
    assert_eq!(find("PrometheusRule", "homeostat")["spec"], yaml(&file("alerts.yaml")));
    assert_eq!(find("ConfigMap", "homeostat.dashboard")["data"]["homeostat.json"], file("dashboard.json"));
    let (monitor, service) = (&find("ServiceMonitor", "homeostat")["spec"], find("Service", "homeostat"));
    assert!(homeostat_core::model::json::is_within(
        &monitor["selector"]["matchLabels"],
        &service["metadata"]["labels"]
    ));
    assert_eq!(monitor["endpoints"][0]["port"], service["spec"]["ports"][0]["name"]);
}

#[test]
fn the_services_lead_to_the_ports_that_the_host_is_told_to_listen_on() {
    let objects = render(json!({"webhooks": {"port": 10250}}));
    let template = &objects.iter().find(|it| it["kind"] == "Deployment").unwrap()["spec"]["template"];
    let container = &template["spec"]["containers"][0];
    let has = |argument: String| container["args"].as_array().unwrap().contains(&argument.into());
    assert!(has("--webhook-service=homeostat-webhooks".into()));
    for (name, port, flag) in
        [("homeostat", 8080, "--listen"), ("homeostat-webhooks", 443, "--webhook-listen")]
    {
        let service = &objects
            .iter()
            .find(|it| it["kind"] == "Service" && it["metadata"]["name"] == name)
            .unwrap()["spec"];
        assert!(homeostat_core::model::json::is_within(
            &service["selector"],
            &template["metadata"]["labels"]
        ));
        assert_eq!(service["ports"][0]["port"], port);
        let mut ports = container["ports"].as_array().unwrap().iter();
        let target = ports.find(|it| it["name"] == service["ports"][0]["targetPort"]).unwrap();
        assert!(has(format!("{flag}=:{}", target["containerPort"])), "{container:#}");
    }
}
