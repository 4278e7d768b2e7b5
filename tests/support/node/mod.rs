//! The process node: a stand-in for the scheduler, the kubelet and kube-proxy that runs real programs.
//!
//! Each container is a plain child process, with nothing around it. What a container would have of its own
//! is given by rewriting its command, arguments and environment: a mount path becomes a real folder, `0.0.0.0`
//! becomes the Pod's loopback address, and `127.0.0.1` a second one. Files' contents are not rewritten, and a
//! path outside every volume is this machine's.
//!
//! It has no limits on resources, and no liveness or startup probes. In place of DNS, a file lists the names of Pods,
//! which only Java reads. It needs Linux, where all of 127.0.0.0/8 is loopback.

mod container;
mod exec;
mod image;
mod kafka;
mod launch;
mod network;
mod pod;
mod probe;
mod services;

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    net::IpAddr,
    ops::Deref,
    path::PathBuf,
    pin::pin,
    sync::Arc,
    thread::{self, JoinHandle},
    time::Duration,
};

use futures::TryStreamExt;
use homeostat_lab::{Client, Options, Scratch, Signal};
pub use image::program_of;
use network::Network;
use parking_lot::Mutex;
use pod::Pod;
use serde_json::{Value, json};
use tokio_util::task::AbortOnDropHandle;

use super::{
    Api, CLAIM, Kind, OrFail, POD, SERVICE_ACCOUNT, World, block_on, eventually, items, object,
    server::{Pki, Server},
};

const NAME: &str = "processes";

/// A private world whose Pods really run. Dropping it kills them; a test that fails prints their logs.
pub struct ProcessNode {
    _tasks: [AbortOnDropHandle<()>; 2],
    _exec: Server,
    node: Arc<Node>,
    world: World,
}

/// What the node's threads and tasks share.
struct Node {
    api: Api,
    network: Network,
    /// By UID. None once the node is stopping.
    pods: Mutex<Option<BTreeMap<String, Tended>>>,
    /// The names of Pods whose containers may not start.
    held: Mutex<BTreeSet<String>>,
    folder: Scratch,
}

struct Tended {
    pod: Arc<Pod>,
    thread: JoinHandle<()>,
}

impl ProcessNode {
    #[track_caller]
    pub fn start() -> Self {
        let network = Network::lease();
        let api_server_flags = vec![
            format!("--service-cluster-ip-range={}", network.service_range()),
            // Without this gate the API server passes exec's WebSocket on as it is, and does not turn it into SPDY.
            "--feature-gates=TranslateStreamCloseWebsocketRequests=false".to_owned(),
        ];
        let world =
            World::private(Options { controller_manager: true, api_server_flags, ..Options::default() });
        let node = Arc::new(Node {
            api: Api::clone(&world),
            network,
            pods: Mutex::new(Some(BTreeMap::new())),
            held: Mutex::default(),
            folder: Scratch::new().or_fail("make the node's folder"),
        });
        let weak = Arc::downgrade(&node);
        let exec = Pki::new().server(false, move |stream| exec::serve(&weak, stream));
        register(&world, exec.port());
        // Pods are refused until their namespace has it.
        world.wait_until_present(SERVICE_ACCOUNT, "default");

        let (client, for_pods) = (&world.client, node.clone());
        let mut forwarders = services::Forwarders::new(&node);
        let tasks = [
            follow(client, "/api/v1/pods", move |pod, exists| for_pods.note(pod, exists)),
            follow(client, "/api/v1/services", move |service, exists| forwarders.note(service, exists)),
        ];
        Self { _tasks: tasks, _exec: exec, node, world }
    }

    /// The address of a Pod or of a Service, once it has one.
    #[track_caller]
    pub fn address(&self, kind: Kind, name: &str) -> IpAddr {
        let pointer = if kind == POD { "/status/podIP" } else { "/spec/clusterIP" };
        let address: IpAddr = eventually(&format!("{name} to have an address"), || {
            self.get(kind, name).pointer(pointer)?.as_str()?.parse().ok()
        });
        assert!(address.is_loopback(), "{name} is at {address}");
        address
    }

    /// SIGKILL for the Pod's containers, which restart as its policy says. They are dead when this returns.
    #[track_caller]
    pub fn kill(&self, pod: &str) {
        self.pod(pod).kill_and(|| ());
    }

    #[track_caller]
    pub fn signal(&self, pod: &str, signal: Signal) {
        self.pod(pod).signal(signal);
    }

    /// Kills the Pod's containers, and starts none for any Pod of this name until [`Self::release`].
    pub fn hold(&self, pod: &str) {
        self.node.held.lock().insert(pod.to_owned());
        if let Some(pod) = self.node.pod(&self.namespace, pod) {
            pod.kill_and(|| ());
        }
    }

    pub fn release(&self, pod: &str) {
        self.node.held.lock().remove(pod);
    }

    /// Kills the Pod's containers, and empties its `emptyDir` volumes and its claims before they restart.
    #[track_caller]
    pub fn lose_disk(&self, pod: &str) {
        let pod = self.pod(pod);
        pod.kill_and(|| launch::empty_disks(&self.node, &pod));
    }

    /// Kills the Pod's containers and ends it as `Failed`, as a kubelet that is short of memory does.
    #[track_caller]
    pub fn evict(&self, pod: &str) {
        self.pod(pod).evict();
    }

    /// All that the containers of the Pods of this name have printed.
    pub fn log(&self, pod: &str) -> String {
        let log = fs::read(self.node.log_file(&self.namespace, pod)).unwrap_or_default();
        String::from_utf8_lossy(&log).into_owned()
    }

    /// The names of the Pods that have a `hostname` and a `subdomain`, in the form of /etc/hosts.
    pub fn hosts_file(&self) -> PathBuf {
        self.node.hosts_file()
    }

    /// Where a PersistentVolumeClaim's files are.
    #[track_caller]
    pub fn claim_folder(&self, claim: &str) -> PathBuf {
        self.node.claim_folder(&self.wait_until_present(CLAIM, claim))
    }

    #[track_caller]
    fn pod(&self, name: &str) -> Arc<Pod> {
        eventually(&format!("the node to have the Pod {name}"), || self.node.pod(&self.namespace, name))
    }
}

impl Deref for ProcessNode {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

impl Drop for ProcessNode {
    fn drop(&mut self) {
        let pods = self.node.pods.lock().take().unwrap_or_default();
        pods.values().for_each(|tended| tended.pod.forget());
        pods.into_values().for_each(|tended| drop(tended.thread.join()));
        if !thread::panicking() {
            return;
        }
        let files = fs::read_dir(self.node.folder.path()).into_iter().flatten().flatten();
        for file in files.filter(|file| file.path().extension().is_some_and(|ending| ending == "log")) {
            eprintln!("--- the end of {}", file.file_name().display());
            let log = String::from_utf8_lossy(&fs::read(file.path()).unwrap_or_default()).into_owned();
            log.lines().skip(log.lines().count().saturating_sub(25)).for_each(|line| eprintln!("{line}"));
        }
    }
}

impl Node {
    /// Takes in an event about a Pod.
    fn note(self: &Arc<Self>, object: Value, exists: bool) {
        let mut pods = self.pods.lock();
        let Some(pods) = pods.as_mut() else { return };
        pods.retain(|_, tended| !(tended.pod.is_forgotten() && tended.thread.is_finished()));
        let uid = text(&object["metadata"]["uid"]).to_owned();
        match pods.get(&uid) {
            Some(tended) if exists => *tended.pod.object.lock() = Arc::new(object),
            Some(tended) => tended.pod.forget(),
            None if exists => {
                let pod = Arc::new(Pod::new(self, object));
                self.list_names(pods.values().map(|tended| &tended.pod).chain([&pod]));
                let (node, tended) = (self.clone(), pod.clone());
                pods.insert(uid, Tended { pod, thread: thread::spawn(move || tended.tend(&node)) });
            }
            None => {}
        }
    }

    fn list_names<'a>(&self, pods: impl Iterator<Item = &'a Arc<Pod>>) {
        let line = |pod: &Arc<Pod>| {
            let spec = &pod.object()["spec"];
            let (host, service) = (spec["hostname"].as_str()?, spec["subdomain"].as_str()?);
            Some(format!("{} {host}.{service}.{}.svc\n", pod.address, pod.namespace))
        };
        let lines: String = pods.filter(|pod| !pod.is_forgotten()).filter_map(line).collect();
        // Renamed into place, so that no reader sees half of it.
        let draft = self.hosts_file().with_extension("new");
        fs::write(&draft, lines).and_then(|()| fs::rename(&draft, self.hosts_file())).unwrap();
    }

    fn hosts_file(&self) -> PathBuf {
        self.folder.path().join("hosts")
    }

    fn pods(&self) -> Vec<Arc<Pod>> {
        let pods = self.pods.lock();
        let all = pods.iter().flat_map(BTreeMap::values);
        all.map(|tended| tended.pod.clone()).filter(|pod| !pod.is_forgotten()).collect()
    }

    fn pod(&self, namespace: &str, name: &str) -> Option<Arc<Pod>> {
        self.pods().into_iter().find(|pod| pod.namespace == namespace && pod.name == name)
    }

    fn log_file(&self, namespace: &str, pod: &str) -> PathBuf {
        self.folder.path().join(format!("{namespace}_{pod}.log"))
    }

    fn claim_folder(&self, claim: &Value) -> PathBuf {
        self.folder.path().join("claims").join(text(&claim["metadata"]["uid"]))
    }
}

fn register(api: &Api, exec_port: u16) {
    let kind = ("v1", "Node");
    api.apply(object(kind, NAME, json!({"metadata": {"labels": {"kubernetes.io/hostname": NAME}}})));
    let status = json!({
        "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
        "daemonEndpoints": {"kubeletEndpoint": {"Port": exec_port}},
        "conditions": [{"type": "Ready", "status": "True", "lastTransitionTime": now()}],
    });
    api.patch(kind, &format!("{NAME}/status"), json!({"status": status}));
    // Admission taints a new node as not ready, which would keep DaemonSets off it.
    api.patch(kind, NAME, json!({"spec": {"taints": null}}));
}

/// Gives `note` each object of a collection as it changes, and whether it still exists.
fn follow(
    client: &Client,
    collection: &'static str,
    mut note: impl FnMut(Value, bool) + Send + 'static,
) -> AbortOnDropHandle<()> {
    let client = client.clone();
    let task = async move {
        loop {
            if let Ok(events) = client.watch(collection).await {
                let mut events = pin!(events);
                while let Ok(Some(mut event)) = events.try_next().await {
                    if event["type"] != "ERROR" {
                        note(event["object"].take(), event["type"] != "DELETED");
                    }
                }
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    };
    AbortOnDropHandle::new(block_on(async { tokio::runtime::Handle::current() }).spawn(task))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn now() -> String {
    format!("{:.0}", jiff::Timestamp::now())
}
