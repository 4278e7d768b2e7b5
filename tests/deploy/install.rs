//! Whole installations, each on a control plane of its own.

use std::io::Write;

use super::*;

/// The operators in plugins/. Those in other languages there are copies of webapp, or examples of an SDK.
const SHIPPED: [&str; 6] = ["webapp", "bundle", "etcd", "redis", "restarter", "sidecar"];

fn restricted(world: World) -> Stage {
    let labels = json!({"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "restricted"}}});
    world.patch(NAMESPACE, &world.host_namespace, labels);
    Stage::on(world)
}

fn packed(plugin: &Plugin) -> String {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&plugin.code).unwrap();
    BASE64_STANDARD.encode(gzip.finish().unwrap())
}

impl Stage {
    /// Applies the plugin's examples, and waits until each of its own resources among them is reconciled.
    #[track_caller]
    fn run_examples(&self, plugin: &str) {
        self.system.wait_for_plugin(plugin, "Live", "");
        let folder = repository(&format!("plugins/{plugin}/examples"));
        let mut files: Vec<PathBuf> =
            fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
        files.sort();
        let examples = files.iter().flat_map(|file| documents(&fs::read_to_string(file).unwrap()));
        let applied: Vec<Value> = examples.map(|example| self.apply(example)).collect();
        let status = self.system.get(PLUGIN, plugin)["status"].take();
        let mut parents = 0;
        for controller in status["controllers"].as_array().unwrap() {
            let word = |value: &Value| -> &'static str { value.as_str().unwrap().to_owned().leak() };
            let kind = (word(&controller["parent"]["apiVersion"]), word(&controller["parent"]["kind"]));
            let is_own = kind.0.split('/').next().unwrap().contains('.');
            for parent in applied.iter().filter(|object| is_own && object["kind"] == kind.1) {
                let condition = reconciled(plugin, word(&controller["name"]));
                self.wait_for_condition(kind, word(&parent["metadata"]["name"]), &condition, "True");
                parents += 1;
            }
        }
        match plugin {
            "restarter" => self.roll_web(),
            _ => assert!(parents > 0, "no example of {plugin} is a parent"),
        }
    }

    /// A change that comes before restarter has first seen the Deployment rolls nothing, so it is repeated.
    #[track_caller]
    fn roll_web(&self) {
        let mut greetings = 0..;
        eventually("the Deployment to be rolled", || {
            self.patch(CONFIG_MAP, "web", json!({"data": {"GREETING": format!("{:?}", greetings.next())}}));
            self.get(DEPLOYMENT, "web")["spec"]["template"]["metadata"]["annotations"].is_object()
        });
    }

    /// What the API server says to a dry run by the host.
    fn tried_by_host(&self, object: &Value) -> Result<(), String> {
        let user = format!("--as=system:serviceaccount:{}:homeostat", self.host_namespace);
        let namespace = object["metadata"]["namespace"].as_str().unwrap_or(&self.namespace);
        let output = self
            .within(namespace)
            .try_kubectl(&["create", "--dry-run=server", &user, "-f-"], &object.to_string());
        output
            .status
            .success()
            .then_some(())
            .ok_or_else(|| String::from_utf8_lossy(&output.stderr).into_owned())
    }

    #[track_caller]
    fn assert_host_is_denied(&self, object: Value, says: &str) {
        let denial = || self.tried_by_host(&object).err().unwrap_or_default();
        until("the host to be denied", denial, |why| why.contains(says));
    }
}

#[test]
fn helm_installs_a_host_that_runs_each_shipped_plugin_with_no_403_and_uninstalls_it_alone() {
    let stage = restricted(cluster());
    expect(&mut stage.homeostat(&["preflight"]), 0);
    let [listed, mounted, pushed @ ..] = SHIPPED.map(Plugin::shipped);
    let mut values =
        json!({"pluginConfigMaps": ["mounted"], "plugins": {&listed.name: {"code": packed(&listed)}}});
    for plugin in [&listed, &mounted] {
        json_patch::merge(
            &mut values,
            &yaml(&expect(&mut stage.about(plugin, &["rbac", "-o", "helm"]), 0).out),
        );
    }
    let files = json!({"binaryData": {format!("{}.wasm", mounted.name): packed(&mounted)}});
    stage.system.apply(object(CONFIG_MAP, "mounted", files));
    stage.install(values.clone());
    stage.wait_for_preflight();

    let host = stage.run_pod();
    for plugin in &pushed {
        stage.push(plugin);
    }
    SHIPPED.iter().for_each(|plugin| stage.run_examples(plugin));
    let plain = json!({"spec": {"containers": [{"name": "a", "image": "a"}]}});
    let mut selected = object(POD, "selected", plain.clone());
    selected["metadata"]["labels"] = json!({"logs": "shipped"});
    eventually("a sidecar to be injected", || {
        let tried =
            stage.try_kubectl(&["create", "--dry-run=server", "-oyaml", "-f-"], &selected.to_string());
        String::from_utf8_lossy(&tried.stdout).contains("log-shipper")
    });
    host.assert_nothing_was_forbidden();

    let refusal = stage.system.try_apply(object(POD, "plain", plain)).unwrap_err();
    assert_says(&refusal.message, &["violates PodSecurity"]);
    for question in [
        &["*", "*"][..],
        &["create", "clusterrolebindings"],
        &["escalate", "clusterroles"],
        &["patch", "clusterroles"],
        &["create", "roles"],
        &["impersonate", "users"],
        &["patch", "customresourcedefinitions/others.example.com"],
        &["create", "mutatingwebhookconfigurations"],
    ] {
        assert!(!stage.may("homeostat", question), "{question:?}");
    }
    let secret = |namespace: &str| object(SECRET, "a", json!({"metadata": {"namespace": namespace}}));
    assert_eq!(stage.tried_by_host(&secret(&stage.namespace)), Ok(()));
    stage.assert_host_is_denied(secret("kube-system"), "guard.namespaces");

    values["replicas"] = 3.into();
    stage.release("upgrade", values);
    assert!(stage.may("homeostat", &["patch", "deployments"]), "the upgrade emptied the aggregated role");
    drop(host);
    let ours = || {
        stage.kubectl(&[
            "get",
            "crds,webapps,bundles,deployments,services",
            "--no-headers",
            "-o=custom-columns=:metadata.uid,:metadata.deletionTimestamp",
        ])
    };
    let before = ours();
    expect(&mut stage.helm(&["uninstall", "homeostat"]), 0);
    stage.system.wait_until_gone(DEPLOYMENT, "homeostat");
    eventually("the host's rights to go", || !stage.may("homeostat", &["patch", "deployments"]));
    let after = ours();
    assert!(before.lines().all(|line| after.contains(line)), "{before}\n{after}");
}

/// Kubernetes answers a change to an aggregated role with an apply, which creates the role again if Helm has just deleted it.
#[test]
fn the_charts_own_roles_for_a_plugin_are_never_aggregated_not_even_after_a_push() {
    let stage = Stage::on(cluster());
    let before = stage.demo("1", &[CONFIG_MAP]);
    stage.install(yaml(&expect(&mut stage.about(&before, &["rbac", "-o", "helm"]), 0).out));
    stage.wait_for_preflight();
    let _host = stage.run_pod();
    stage.push(&stage.demo("2", &[CONFIG_MAP, SERVICE]));
    assert!(stage.may("homeostat", &["patch", "services"]));
    assert_eq!(stage.kubectl(&["get", "clusterroles", "-l=homeostat.dev/aggregate-to", "-oname"]), "");

    expect(&mut stage.helm(&["uninstall", "homeostat"]), 0);
    let left = stage.kubectl(&["get", "clusterroles,clusterrolebindings", "-oname"]);
    assert!(!left.contains("homeostat"), "{left}");
}

#[test]
fn code_in_the_charts_values_goes_through_client_side_apply() {
    let stage = Stage::installed();
    stage.wait_for_preflight();
    let _host = stage.run_pod();
    let demo = crate::delivery::padded(stage.demo("1", &[CONFIG_MAP]), 600_000, 1);
    let mut values = yaml(&expect(&mut stage.about(&demo, &["rbac", "-o", "helm"]), 0).out);
    // Uncompressed, so that it is well over the annotation's 256 KiB, and some chunks are alike.
    values["plugins"]["demo"]["code"] = BASE64_STANDARD.encode(&demo.code).into();
    values["plugins"]["demo"]["settings"] = demo.settings;
    let mut template = stage.releasing("template", values);
    for object in documents(&expect(template.arg("--show-only=templates/plugins.yaml"), 0).out) {
        let namespace = object["metadata"]["namespace"].as_str().unwrap_or("default");
        stage.within(namespace).kubectl_with_input(&["apply", "-f-"], &object.to_string());
    }
    stage.system.wait_for_plugin("demo", "Live", "");
}

#[test]
fn kubectl_apply_k_installs_a_host_that_takes_what_a_dry_run_prints() {
    let mut world = cluster();
    world.host_namespace = "homeostat-system".into();
    let stage = Stage::on(world);
    stage.system.kubectl(&["apply", "-k", repository("deploy/kustomize").to_str().unwrap()]);
    stage.wait_for_preflight();
    let host = stage.run_pod();

    // The roles come late, as they may with GitOps.
    let printed =
        documents(&expect(&mut stage.about(&Plugin::shipped("webapp"), &["push", "--dry-run"]), 0).out);
    let (sources, roles): (Vec<Value>, Vec<Value>) =
        printed.into_iter().partition(|it| it["kind"] == "ConfigMap");
    sources.into_iter().for_each(|source| drop(stage.system.apply(source)));
    stage.system.wait_for_plugin("webapp", "Waiting", "deployments.apps across the cluster");
    // An approval would let it skip its shadow run once they have come.
    let offered = stage.system.get(PLUGIN, "webapp")["status"]["offered"].take();
    let mut approve = homeostat();
    approve.args(["approve", "webapp", offered.as_str().unwrap(), "-n", &stage.system.namespace]);
    assert_says(&expect(approve.env("KUBECONFIG", &stage.kubeconfig), 1).err, &["waits for approval"]);
    assert_eq!(roles.iter().map(|role| &role["kind"]).collect::<Vec<_>>(), ["ClusterRole"]);
    roles.into_iter().for_each(|role| drop(stage.apply(role)));
    stage.run_examples("webapp");
    host.assert_nothing_was_forbidden();

    // Even a host that may register webhooks gets no hold on RBAC through them.
    stage.kubectl(&[
        "create",
        "clusterrole",
        "hooks",
        "--verb=create",
        "--resource=mutatingwebhookconfigurations",
    ]);
    stage.kubectl(&["label", "clusterrole", "hooks", "homeostat.dev/aggregate-to=homeostat-system"]);
    let mutating = |group: &str| {
        let hook = json!({
            "name": "a.test.example", "admissionReviewVersions": ["v1"], "sideEffects": "None",
            "clientConfig": {"url": "https://127.0.0.1:1"},
            "rules": [{"apiGroups": [group], "apiVersions": ["*"], "resources": ["*"], "operations": ["*"]}],
        });
        object(
            ("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration"),
            "a",
            json!({"webhooks": [hook]}),
        )
    };
    eventually("an ordinary webhook to be allowed", || stage.tried_by_host(&mutating("apps")));
    ["*", "rbac.authorization.k8s.io"]
        .map(mutating)
        .into_iter()
        .for_each(|it| stage.assert_host_is_denied(it, "mutates RBAC"));

    let base = repository("deploy/kustomize");
    stage.system.kubectl(&["delete", "-k", base.to_str().unwrap(), "-l", "app.kubernetes.io/name=homeostat"]);
    assert!(stage.system.get(DEPLOYMENT, "homeostat").is_null());
    assert_eq!(stage.get(NAMESPACE, "homeostat-system")["status"]["phase"], "Active");
}

#[test]
fn with_rbac_off_nothing_makes_a_role_and_preflight_foresees_who_may_upgrade() {
    let mut stage = Stage::on(World::private(Options::default()));
    let home = stage.host_namespace.clone();
    let values = |has_guard: bool| json!({"rbac": {"create": false}, "guard": {"enabled": has_guard}});
    stage.install(values(true));
    expect(&mut stage.about(&stage.demo("1", &[CONFIG_MAP]), &["push", "--no-wait"]), 0);
    let roles =
        stage.kubectl(&["get", "roles,rolebindings,clusterroles,clusterrolebindings", "-A", "-oname"]);
    assert!(roles.contains("cluster-admin") && !roles.contains("homeostat"), "{roles}");

    stage.act_as_owner_of(&[&home]);
    let preflight = |stage: &Stage| Ran::of(&mut stage.homeostat(&["preflight"])).out;
    assert_says(&preflight(&stage), &["You may not:", "validatingadmissionpolicybindings"]);
    Ran::of(&mut stage.releasing("upgrade", values(true))).expect(1, "validatingadmissionpolicies");

    expect(stage.releasing("upgrade", values(false)).env("KUBECONFIG", &stage.kubeconfig), 0);
    assert_says(&preflight(&stage), &["You may install the host."]);
    stage.release("upgrade", values(false));
}

#[test]
fn the_owner_of_two_namespaces_runs_the_shipped_plugins_with_nothing_cluster_wide() {
    let mut stage = restricted(cluster());
    let (home, work) = (stage.host_namespace.clone(), stage.namespace.clone());
    let only = format!("--only-namespaces={work}");
    stage.act_as_owner_of(&[&home, &work]);
    assert_says(&expect(&mut stage.homeostat(&["preflight"]), 1).out, &["use namespace-only mode"]);
    assert_says(&expect(&mut stage.homeostat(&["preflight", &only]), 1).out, &["homeostat inspect --crds"]);
    let install_crds = |mut inspect: Command| {
        stage.kubectl_with_input(&["apply", "--server-side", "-f-"], &expect(&mut inspect, 0).out);
    };
    install_crds(stage.homeostat(&["inspect", "--crds"]));
    stage.install(json!({"onlyNamespaces": [work]}));
    stage.wait_for_preflight();
    let host = stage.run_pod();

    let webapp = Plugin::shipped("webapp");
    assert_says(
        &expect(&mut stage.about(&webapp, &["preflight"]), 1).out,
        &["does not serve WebApp", "--crds"],
    );
    expect(&mut stage.about(&webapp, &["push", "--no-wait"]), 0);
    stage.system.wait_for_plugin("webapp", "Waiting", "homeostat inspect FILE.wasm --crds");
    assert_says(
        &expect(&mut stage.about(&Plugin::shipped("sidecar"), &["push"]), 1).out,
        &["Refused", "it has webhooks"],
    );
    for plugin in SHIPPED.into_iter().filter(|name| *name != "sidecar").map(Plugin::shipped) {
        install_crds(stage.about(&plugin, &["inspect", "--crds"]));
        stage.push(&plugin);
        stage.run_examples(&plugin.name);
    }
    // An administrator sees that what was installed by hand is the plugin's.
    let report = expect(stage.about(&webapp, &["preflight"]).env("KUBECONFIG", &stage.kubeconfig), 0).out;
    assert_says(&report, &["Its CRDs are installed and up to date"]);
    stage.kubectl(&["annotate", "crd", "webapps.examples.homeostat.dev", "homeostat.dev/plugin-"]);
    let refusal =
        expect(stage.about(&webapp, &["push", "--no-rbac"]).env("KUBECONFIG", &stage.kubeconfig), 1).err;
    assert_says(&refusal, &["is not plugin webapp's"]);

    let reads_nodes = json!({
        "config": {"manifest": {"reads": [{"apiVersion": "v1", "kind": "Node"}]}},
        "grant": {"rules": [{"kind": "Node", "verbs": ["read"]}]},
    });
    for (more, reason) in [
        (reads_nodes, "list, watch nodes across the cluster"),
        (json!({"grant": {"namespaces": [work, "default"]}}), "its grant names default"),
    ] {
        let greedy = stage.demo("1", &[CONFIG_MAP]).with(more);
        assert_says(
            &expect(&mut stage.about(&greedy, &["push"]), 1).out,
            &["Refused", reason, "--only-namespaces"],
        );
    }
    assert!(stage.get(ROLE, &stage.demo_role()).is_null());

    host.assert_nothing_was_forbidden();
    let beyond = host.proxy.requests(&Match::any().when(move |request| {
        let is_near = [&home, &work].contains(&&request.namespace) || request.name == home;
        !is_near && !["", "selfsubjectaccessreviews"].contains(&request.resource.as_str())
    }));
    assert!(beyond.is_empty(), "{beyond:#?}");
    let cluster_wide =
        stage.kubectl(&["get", "clusterroles,clusterrolebindings,validatingadmissionpolicies", "-oname"]);
    assert!(!cluster_wide.contains("homeostat"), "{cluster_wide}");
}
