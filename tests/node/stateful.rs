//! etcd and Redis with their data on volumes, from release 1.0 to today's host and plugins.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::cluster::{Cluster, REGISTRY};
use crate::installation::{Installation, is_running, name};
use crate::parts::{self, ETCD_VERSIONS, REDIS_VERSION};
use crate::support::etcd::client::{self, Writer};
use crate::support::etcd::{BACKUP, CLUSTER as ETCD};
use crate::support::*;
use crate::{images, step};

const REDIS: Kind = ("cache.example.com/v1", "RedisCluster");

pub fn run(cluster: &Cluster) {
    let mut host = Installation::new(cluster, "stateful");
    step("publish the images", images::publish_etcd_and_redis);
    step("release 1.0, with its plugins", || start_with_1_0(&mut host));
    let writer = Writer::start(&endpoint(&host, "store"));
    assert_says(&redis(&host, "SET kept yes\r\nWAIT 1 0"), &[":1"]);
    let check = |host: &Installation| {
        writer.check(&ready(host, ETCD, "store"));
        ready(host, REDIS, "cache");
        assert_says(&redis(host, "GET kept"), &["yes"]);
    };

    step("upgrade the host, with no child written", || upgrade_the_host(cluster, &mut host));
    step("upgrade the plugins", || {
        ["etcd", "redis"].iter().for_each(|name| host.push(&parts::plugin(name)));
        let has_claim = |pod: &Value| pod["spec"]["volumes"][0]["persistentVolumeClaim"].is_object();
        eventually("each server to be on a claim", || host.list(POD).iter().all(has_claim));
        check(&host);
    });
    step("a client finds Redis by name", || read_by_name(&host));
    step("etcd from 3.5 to 3.6", || {
        host.patch(ETCD, "store", json!({"spec": {"version": ETCD_VERSIONS[1]}}));
        host.wait_for(ETCD, "store", |it| it["status"]["version"] == ETCD_VERSIONS[1]);
        check(&host);
    });
    step("a drain", || {
        drain(&host);
        check(&host);
    });
    step("every server's Pod is killed", || {
        host.kubectl(&["delete", "pods", "--all", "--grace-period=1"]);
        eventually("five servers", || host.list(POD).iter().filter(|pod| is_running(pod)).count() == 5);
        check(&host);
    });
    let keys = client::keys(&endpoint(&host, "store"));
    step("an etcd snapshot is taken", || {
        host.apply(object(BACKUP, "once", json!({"spec": {"cluster": "store", "storage": {"size": "1Gi"}}})));
        ready(&host, BACKUP, "once");
    });
    step("new parents take the children back", || {
        replace_the_parents(&host);
        check(&host);
    });
    drop(writer);
    step("the snapshot is restored", || {
        let spec = json!({"size": 1, "version": ETCD_VERSIONS[1], "restore": {"backup": "once"}});
        host.apply(object(ETCD, "copy", json!({"spec": spec})));
        host.wait_for_condition(ETCD, "copy", "Available", "True");
        assert!(keys.len() > 100 && client::keys(&endpoint(&host, "copy")).is_superset(&keys));
    });
    step("helm uninstall", || host.remove());
}

/// Waits until it is ready, and returns its status.
#[track_caller]
fn ready(host: &Installation, kind: Kind, name: &str) -> Value {
    host.wait_for_condition(kind, name, "Ready", "True");
    host.get(kind, name)["status"].take()
}

fn endpoint(host: &Installation, cluster: &str) -> String {
    format!("http://{}:2379", text(&host.get(SERVICE, &format!("{cluster}-client"))["spec"]["clusterIP"]))
}

/// The primary's replies, through its Service.
fn redis(host: &Installation, commands: &str) -> String {
    let password = BASE64_STANDARD.decode(text(&host.get(SECRET, "cache-auth")["data"]["password"])).unwrap();
    let request = format!("AUTH {}\r\n{commands}\r\nQUIT\r\n", String::from_utf8(password).unwrap());
    eventually("Redis to answer", || {
        let mut stream = TcpStream::connect((text(&host.get(SERVICE, "cache")["spec"]["clusterIP"]), 6379))?;
        let mut replies = String::new();
        stream.set_read_timeout(Some(PATIENCE))?;
        stream.write_all(request.as_bytes())?;
        stream.read_to_string(&mut replies).map(|_| replies)
    })
}

fn start_with_1_0(host: &mut Installation) {
    host.program = parts::path("1.0/program");
    let mut image = Command::new(parts::release_build());
    image.args(["image", &format!("{REGISTRY}/old:1.0.0"), "--push", "--plain-http", "--program"]);
    let pinned = succeed(image.arg(&host.program));
    let (repository, digest) = pinned.trim().split_once('@').unwrap();
    let values = json!({"image": {"repository": repository, "digest": digest}});
    host.release_chart("install", &parts::path("1.0/deploy/chart"), &values);
    for name in ["etcd", "redis"] {
        let packed =
            std::fs::read(crate::support::repository(&format!("tests/fixtures/{name}-1.0.wasm.zst")))
                .unwrap();
        let settings = yaml(
            &std::fs::read_to_string(parts::path(&format!("1.0/plugins/{name}/settings.yaml"))).unwrap(),
        );
        host.push(&Plugin { name: name.into(), code: packed, settings });
    }
    host.apply_file("plugins/etcd/examples/store.yaml");
    host.delete(BACKUP, "hourly");
    host.apply(object(REDIS, "cache", json!({"spec": {"replicas": 2, "version": REDIS_VERSION}})));
    assert_eq!(ready(host, ETCD, "store")["version"], ETCD_VERSIONS[0]);
    ready(host, REDIS, "cache");
}

fn upgrade_the_host(cluster: &Cluster, host: &mut Installation) {
    let earlier = cluster.writes_by_hosts().len();
    host.program = parts::release_build();
    host.release("upgrade", json!({}));
    for subject in ["etcdcluster/store", "rediscluster/cache"] {
        // Only a replica of today's that has run a pass for it can tell of one.
        let explain =
            || Ran::of(&mut host.homeostat(&["explain", subject, "-n", &host.namespace, "-o", "json"])).out;
        until("a pass by the new host", explain, |report| {
            serde_json::from_str::<Value>(report)
                .is_ok_and(|it| !items(&it["controllers"][0]["history"]["passes"]).is_empty())
        });
    }
    // A new replica's compiler can starve the emulated primary for long enough that its Service is rightly switched.
    let failed_over = host.events(REDIS, "cache").iter().any(|event| event["reason"] == "FailedOver");
    let is_of_child = |target: &&Value| {
        target["namespace"] == host.namespace
            && !(failed_over && target["resource"] == "services" && target["name"] == "cache")
            && target["resource"] != "events"
            && target["subresource"] != "status"
    };
    let writes = cluster.writes_by_hosts();
    let targets = |writes: &[Value]| {
        Vec::from_iter(writes.iter().map(|it| &it["objectRef"]).filter(is_of_child).cloned())
    };
    assert!(!targets(&writes[..earlier]).is_empty(), "the audit log lacks what release 1.0 wrote");
    assert_eq!(targets(&writes[earlier..]), Vec::<Value>::new());
}

fn read_by_name(host: &Installation) {
    let password = json!({"name": "REDISCLI_AUTH", "valueFrom": {"secretKeyRef": {"name": "cache-auth", "key": "password"}}});
    let container = json!({
        "name": "client",
        "image": format!("redis:{REDIS_VERSION}"),
        "command": ["redis-cli", "-e", "-h", "cache", "get", "kept"],
        "env": [password],
    });
    host.apply(object(
        POD,
        "client",
        json!({"spec": {"containers": [container], "restartPolicy": "OnFailure"}}),
    ));
    host.wait_for(POD, "client", |pod| pod["status"]["phase"] == "Succeeded");
    assert_eq!(host.kubectl(&["logs", "client"]), "yes\n");
    host.kubectl(&["delete", "pod", "client"]);
}

/// With nowhere else for Pods to go, the disruption budgets must stop it at one Pod of each group.
fn drain(host: &Installation) {
    let running = || {
        let pods = [host.list(POD), host.system.list(POD)].concat();
        let count =
            |prefix: &str| pods.iter().filter(|pod| name(pod).starts_with(prefix) && is_running(pod)).count();
        ["store-", "cache-", "homeostat-"].map(count)
    };
    eventually("the budgets to allow a disruption", || {
        let budgets = [host, &host.system].map(|api| api.list(("policy/v1", "PodDisruptionBudget"))).concat();
        budgets.len() == 3 && budgets.iter().all(|it| it["status"]["disruptionsAllowed"] == 1)
    });
    let drained = host.try_kubectl(&["drain", "node", "--delete-emptydir-data", "--timeout=20s"], "");
    assert_says(&String::from_utf8_lossy(&drained.stderr), &["disruption budget"]);
    assert_eq!(running(), [2, 1, 1]);
    eventually("etcd to take a write", || client::put(&endpoint(host, "store"), "drained"));
    host.kubectl(&["uncordon", "node"]);
    until("the Pods to be back", running, |counts| *counts == [3, 2, 2]);
}

/// They come back with new UIDs and no status, as from a backup of the cluster.
fn replace_the_parents(host: &Installation) {
    let kept = || (host.get(SECRET, "cache-auth")["data"].take(), host.names(CLAIM));
    let before = kept();
    for (kind, name) in [(ETCD, "store"), (BACKUP, "once"), (REDIS, "cache")] {
        let spec = host.get(kind, name)["spec"].take();
        host.kubectl(&["delete", kind.1, name, "--cascade=orphan"]);
        host.apply(object(kind, name, json!({"spec": spec})));
        ready(host, kind, name);
    }
    assert_eq!(kept(), before);
}
