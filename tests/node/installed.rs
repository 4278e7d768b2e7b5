//! What only a kubelet shows: a mounted ConfigMap, DNS, the webhook Service, exec, port-forward and a killed Pod.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::cluster::{Cluster, REGISTRY};
use crate::installation::{Installation, is_running, name};
use crate::support::*;
use crate::{parts, step};

pub fn run(cluster: &Cluster) {
    let host = Installation::new(cluster, "installed");
    step("helm install", || install(&host));
    step("a plugin from a registry, by its name in DNS", || {
        host.system.wait_for_plugin("bundle", "Live", "");
        set_bundle(&host, "first");
    });
    step("a mounted ConfigMap that changes", || change_the_mounted_plugin(&host));
    step("webhooks through the Service", || inject_a_sidecar(&host));
    step("exec", || restart_a_container(&host));
    step("explain", || {
        let explain = ["explain", "bundle/one", "-n", &host.namespace];
        Ran::of(&mut host.homeostat(&explain)).says(0, &["create ConfigMap installed/bundled"]);
    });
    step("a killed Pod", || kill_the_leader(&host));
    step("helm uninstall", || {
        Ran::of(&mut host.homeostat(&["uninstall", "sidecar", "--yes"])).expect(0, "");
        host.remove();
    });
}

fn mount(host: &Installation, plugin: &Plugin) {
    let packed = BASE64_STANDARD.encode(zstd::encode_all(&*plugin.code, 3).unwrap());
    let files =
        json!({"binaryData": {"webapp.wasm": packed}, "data": {"webapp.yaml": plugin.settings.to_string()}});
    host.system.apply(object(CONFIG_MAP, "mounted", files));
}

fn install(host: &Installation) {
    let (mounted, pulled) = (parts::plugin("webapp"), parts::plugin("bundle"));
    mount(host, &mounted);
    let to = format!("{REGISTRY}/bundle:1");
    let printed = host.about(&pulled, &["push", "--publish-only", "--plain-http", "--oci", &to]);
    let digest = &printed.split_once("/bundle@").unwrap().1[.."sha256:".len() + 64];
    let oci = json!({"reference": format!("registry.test:5000/bundle@{digest}"), "plainHttp": true});
    let mut values =
        json!({"pluginConfigMaps": ["mounted"], "plugins": {"bundle": {"settings": {"oci": oci}}}});
    for plugin in [&mounted, &pulled] {
        json_patch::merge(&mut values, &yaml(&host.about(plugin, &["rbac", "-o", "helm"])));
    }
    host.release("install", values);
}

#[track_caller]
fn set_bundle(host: &Installation, value: &str) {
    host.apply(object(BUNDLE, "one", json!({"spec": {"objects": [config_map("bundled", value)]}})));
    host.wait_for(CONFIG_MAP, "bundled", |it| it["data"]["value"] == value);
}

fn change_the_mounted_plugin(host: &Installation) {
    host.system.wait_for_plugin("webapp", "Live", "");
    mount(host, &parts::plugin("webapp").with(json!({"paused": true})));
    let before = host.system.wait_for_plugin("webapp", "Paused", "")["digest"].take();
    host.apply(webapp("site", json!({"image": "registry.test/pause:1", "replicas": 0})));
    mount(host, &parts::plugin("webapp").rebuilt("second"));
    assert_ne!(host.system.wait_for_plugin("webapp", "Live", "")["digest"], before);
    host.wait_for_condition(WEBAPP, "site", "Ready", "True");
}

fn inject_a_sidecar(host: &Installation) {
    host.push(&parts::plugin("sidecar"));
    // A request waits for a standby that is still compiling, and emulation makes that longer than its timeout.
    let example = std::fs::read_to_string(repository("plugins/sidecar/examples/logs.yaml")).unwrap();
    eventually("the webhook to answer", || host.try_kubectl(&["apply", "-f-"], &example).status.success());
    let container = json!({
        "name": "app",
        "image": "busybox:1.37",
        "command": ["sh", "-c", "echo shipped line >/logs/app.log; exec sleep inf"],
        "volumeMounts": [{"name": "app-logs", "mountPath": "/logs"}],
    });
    let spec = json!({"containers": [container], "volumes": [{"name": "app-logs", "emptyDir": {}}]});
    let pod = object(POD, "app", json!({"metadata": {"labels": {"logs": "shipped"}}, "spec": spec}));
    eventually("the sidecar to be injected", || {
        let tried = host.try_kubectl(&["create", "--dry-run=server", "-oyaml", "-f-"], &pod.to_string());
        String::from_utf8_lossy(&tried.stdout).contains("log-shipper")
    });
    eventually("the Pod to be admitted", || host.try_apply(pod.clone()).is_ok());
    host.wait_for(POD, "app", is_running);
    until(
        "the line",
        || host.kubectl(&["logs", "app", "-c", "log-shipper"]),
        |log| log.contains("shipped line"),
    );
}

fn restart_a_container(host: &Installation) {
    host.push(&parts::plugin("restarter"));
    host.apply_file("plugins/restarter/examples/web.yaml");
    host.wait_for(DEPLOYMENT, "web", |it| it["status"]["readyReplicas"] == 2);
    host.apply_file("plugins/restarter/restart.yaml");
    let restarts = || {
        let pods = host.select(POD, "app=web").into_iter().filter(is_running);
        Vec::from_iter(pods.map(|pod| pod["status"]["containerStatuses"][0]["restartCount"].clone()))
    };
    until("each container to restart once", restarts, |counts| *counts == [1, 1]);
}

fn kill_the_leader(host: &Installation) {
    let holder = || {
        let leases = host.system.list(LEASE);
        let lease = leases.iter().find(|lease| name(lease).ends_with("bundle")).unwrap();
        lease["spec"]["holderIdentity"].as_str().unwrap_or_default().to_owned()
    };
    let (before, pods) = (holder(), host.system.names(POD));
    let leader = pods.iter().find(|pod| before.contains(*pod)).unwrap();
    host.system.kubectl(&["delete", "pod", leader, "--grace-period=0", "--force"]);
    set_bundle(host, "second");
    until("another holder", holder, |holder| !holder.is_empty() && *holder != before);
    host.wait_for_replicas();
}
