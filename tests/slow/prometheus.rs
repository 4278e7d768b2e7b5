//! plugins/prometheus, and a real Prometheus that runs from what it writes.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use crate::support::prometheus::Prometheus;
use crate::support::server::{Server, serve_http};
use crate::support::*;

const PROMETHEUS: Kind = ("prometheus.homeostat.dev/v1", "Prometheus");
const SLICE: Kind = ("discovery.k8s.io/v1", "EndpointSlice");
/// The name of each of the example's children.
const CHILD: &str = "main-prometheus";

/// The API server takes no loopback address for an endpoint. So Pods have addresses from a range that is kept for
/// documentation, and [`ConfigVolume`] puts loopback's in their place.
const PODS: &str = "192.0.2.";
const LOOPBACK: &str = "127.0.0.";

#[track_caller]
fn create(world: &World, spec: Value) {
    let mut example = yaml(&fs::read_to_string(repository("plugins/prometheus/examples/main.yaml")).unwrap());
    json_patch::merge(&mut example["spec"], &spec);
    world.apply(example);
    world.wait_for_condition(PROMETHEUS, "main", "Ready", "True");
}

fn service(name: &str, scraped_by: &str, spec: Value) -> Value {
    object(SERVICE, name, json!({"metadata": {"labels": {"scraped-by": scraped_by}}, "spec": spec}))
}

fn groups(targets: &str) -> Vec<Value> {
    serde_json::from_str(targets).unwrap()
}

/// A Pod of `app`, and a server that answers for it. Its one metric is the last number of its address.
fn exporter(world: &World, app: &str, number: u8) -> Server {
    let reply = format!("HTTP/1.0 200 OK\r\ncontent-type: text/plain\r\n\r\nnumber {number}\n");
    let server = Server::start_at(&format!("{LOOPBACK}{number}"), move |stream| {
        serve_http(stream, |heard| (heard.path == "/stats").then(|| reply.clone()))
    });
    let (name, address) = (format!("{app}-{number}"), format!("{PODS}{number}"));
    let ports = json!([{"name": "stats", "containerPort": server.port()}]);
    let spec = json!({"containers": [{"name": "app", "image": "app", "ports": ports}]});
    world.apply(object(POD, &name, json!({"metadata": {"labels": {"app": app}}, "spec": spec})));
    let status = json!({"podIP": address, "podIPs": [{"ip": address}]});
    world.patch(POD, &format!("{name}/status"), json!({"status": status}));
    server
}

/// A ConfigMap's files. They change as under a kubelet: each is a link through `..data`, which is renamed into place.
struct ConfigVolume {
    folder: PathBuf,
    version: Value,
}

impl ConfigVolume {
    fn refresh(&mut self, world: &World) {
        let config = world.get(CONFIG_MAP, CHILD);
        if config["metadata"]["resourceVersion"] == self.version {
            return;
        }
        self.version = config["metadata"]["resourceVersion"].clone();
        let (at, files) = (|name: &str| self.folder.join(name), format!("..{}", text(&self.version)));
        let contents = |name: &str| text(&config["data"][name]).replace(PODS, LOOPBACK);
        for group in groups(&contents("targets.json")) {
            assert!(items(&group["targets"]).iter().all(|it| text(it).starts_with(LOOPBACK)), "{group}");
        }
        fs::create_dir_all(at(&files)).unwrap();
        for name in config["data"].as_object().unwrap().keys() {
            fs::write(at(&files).join(name), contents(name)).unwrap();
            if !at(name).is_symlink() {
                symlink(Path::new("..data").join(name), at(name)).unwrap();
            }
        }
        symlink(&files, at("..next")).unwrap();
        fs::rename(at("..next"), at("..data")).unwrap();
    }
}

/// The Pod's container as a process, with a folder for each of its volumes. Also gives that of the claim.
fn run(world: &World, pod: &Value) -> (Prometheus, ConfigVolume, PathBuf) {
    let (root, container) = (Scratch::new().unwrap(), &pod["spec"]["containers"][0]);
    let folder_of = |source: &str, key: &str| {
        let volume = items(&pod["spec"]["volumes"]).iter().find(|it| it[source][key] == CHILD).unwrap();
        let mount = items(&container["volumeMounts"]).iter().find(|it| it["name"] == volume["name"]).unwrap();
        root.path().join(text(&mount["mountPath"]).trim_start_matches('/'))
    };
    let data = folder_of("persistentVolumeClaim", "claimName");
    let mut config = ConfigVolume { folder: folder_of("configMap", "name"), version: Value::Null };
    config.refresh(world);
    let within_root = |arg: &Value| text(arg).replace("=/", &format!("={}/", root.path().display()));
    let args: Vec<String> = items(&container["args"]).iter().map(within_root).collect();
    (Prometheus::start(root, &args), config, data)
}

#[test]
fn a_real_prometheus_finds_each_new_pod_of_a_selected_service_without_a_restart() {
    let world = World::shared();
    let mut host = world.host([Plugin::shipped("prometheus")]);
    create(&world, json!({"path": "/stats", "intervalSeconds": 1}));
    let server = || world.select(POD, "prometheus.homeostat.dev/server=main");
    let pod = server().remove(0);
    let (mut prometheus, mut config, data) = run(&world, &pod);
    let mut wait_for_series = |expected: &[&str]| {
        eventually(&format!("the series {expected:?}"), || {
            config.refresh(&world);
            let answer = prometheus.ask("query", &[("query", "number")])?;
            let line = |it: &Value| {
                [&it["metric"]["job"], &it["metric"]["pod"], &it["value"][1]].map(text).join(" ")
            };
            let mut found: Vec<String> = items(&answer["result"]).iter().map(line).collect();
            found.sort();
            (found == expected).then_some(()).ok_or(format!("{found:?}"))
        })
    };
    wait_for_series(&[]);

    let ports = json!([{"name": "http", "port": 80}, {"name": "metrics", "port": 81, "targetPort": "stats"}]);
    let exporters = [exporter(&world, "shop", 2), exporter(&world, "blog", 3)];
    world.apply(service("shop", "main", json!({"selector": {"app": "shop"}, "ports": ports})));
    world.apply(service("blog", "another", json!({"selector": {"app": "blog"}, "ports": ports})));
    wait_for_series(&["shop shop-2 2"]);
    assert_eq!(exporters[1].connections(), 0);

    let _replica = exporter(&world, "shop", 4);
    wait_for_series(&["shop shop-2 2", "shop shop-4 4"]);

    host.kill();
    world.delete(SERVICE, "shop");
    world.patch(SERVICE, "blog", json!({"metadata": {"labels": {"scraped-by": "main"}}}));
    host.start();
    wait_for_series(&["blog blog-3 3"]);

    assert!(data.join("wal").is_dir(), "the samples are not on the claim");
    host.assert_at_rest();
    assert_eq!(
        server().iter().map(|it| &it["metadata"]["uid"]).collect::<Vec<_>>(),
        [&pod["metadata"]["uid"]]
    );
}

#[test]
fn each_endpoint_is_listed_once_and_new_settings_replace_the_pod_but_not_the_claim() {
    let world = World::shared();
    let labels = json!({"pod-security.kubernetes.io/enforce": "restricted"});
    world.patch(NAMESPACE, &world.namespace, json!({"metadata": {"labels": labels}}));
    let host = world.host([Plugin::shipped("prometheus")]);
    create(&world, json!({}));

    let slice = |name: &str, family: &str, ports: Value, endpoints: Value| {
        let metadata = json!({"labels": {"kubernetes.io/service-name": name.split('-').next()}});
        let fields =
            json!({"metadata": metadata, "addressType": family, "ports": ports, "endpoints": endpoints});
        world.apply(object(SLICE, name, fields));
    };
    let metrics = json!([{"name": "metrics", "port": 81}]);
    let at = |address: &str| json!([{"addresses": [address], "conditions": {"ready": false}}]);
    // A headless Service with no selector may have any family, whatever the cluster's are.
    for (name, families) in [("four", ["IPv4", "IPv6"]), ("six", ["IPv6", "IPv4"])] {
        world.apply(service(
            name,
            "main",
            json!({"clusterIP": "None", "ipFamilies": families, "ports": metrics}),
        ));
        slice(&format!("{name}-4"), "IPv4", metrics.clone(), at("192.0.2.1"));
        slice(&format!("{name}-6"), "IPv6", metrics.clone(), at("2001:db8::1"));
    }
    slice("four-empty", "IPv4", Value::Null, Value::Null);
    slice("four-any", "IPv4", json!([{"name": "metrics"}]), at("192.0.2.2"));
    world.apply(service("alias", "main", json!({"type": "ExternalName", "externalName": "a.example"})));
    world.apply(service("unnamed", "main", json!({"ports": [{"port": 80}]})));
    slice("unnamed-4", "IPv4", json!([{"port": 80}]), at("192.0.2.3"));

    world.wait_for(PROMETHEUS, "main", |it| it["status"]["services"] == 4 && it["status"]["targets"] == 2);
    host.assert_at_rest();
    assert_eq!(world.get(PROMETHEUS, "main")["status"]["servicesWithoutPort"], json!(["alias", "unnamed"]));
    let group = |job: &str, target: &str| json!({"targets": [target], "labels": {"job": job, "namespace": world.namespace}});
    assert_eq!(
        groups(text(&world.get(CONFIG_MAP, CHILD)["data"]["targets.json"])),
        [group("four", "192.0.2.1:81"), group("six", "[2001:db8::1]:81")]
    );

    let (claim, pod) = (living(&world, CLAIM, CHILD), world.names(POD).remove(0));
    let path = "/a: \"b\"\n- ${c}";
    world.patch(PROMETHEUS, "main", json!({"spec": {"path": path}}));
    world.wait_until_gone(POD, &pod);
    world.wait_for_condition(PROMETHEUS, "main", "Ready", "True");
    let config = yaml(text(&world.get(CONFIG_MAP, CHILD)["data"]["prometheus.yml"]));
    assert_eq!(config["scrape_configs"][0]["metrics_path"], path);
    assert_eq!(living(&world, CLAIM, CHILD), claim);
}
