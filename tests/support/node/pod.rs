//! One Pod, from its binding to its deletion. A thread of its own steps its containers and reports on them.

use std::{
    collections::BTreeMap,
    fs,
    net::Ipv4Addr,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

use homeostat_lab::{ApiError, Patch, Signal};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{NAME, Node, container::Container, items, now, text};
use crate::support::{POD, block_on};

const TICK: Duration = Duration::from_millis(30);

pub struct Pod {
    pub namespace: String,
    pub name: String,
    pub address: Ipv4Addr,
    /// What 127.0.0.1 stands for in this Pod.
    pub localhost: Ipv4Addr,
    pub folder: PathBuf,
    /// As the watch last saw it.
    pub object: Mutex<Arc<Value>>,
    /// By name, init containers too.
    pub containers: Mutex<BTreeMap<String, Container>>,
    evicted: AtomicBool,
    forgotten: AtomicBool,
}

impl Pod {
    pub fn new(node: &Node, object: Value) -> Self {
        let (metadata, spec) = (&object["metadata"], &object["spec"]);
        let all = items(&spec["initContainers"]).iter().chain(items(&spec["containers"]));
        Self {
            namespace: text(&metadata["namespace"]).to_owned(),
            name: text(&metadata["name"]).to_owned(),
            address: node.network.next_address(),
            localhost: node.network.next_address(),
            folder: node.folder.path().join("pods").join(text(&metadata["uid"])),
            containers: Mutex::new(
                all.map(|one| (text(&one["name"]).to_owned(), Container::default())).collect(),
            ),
            object: Mutex::new(Arc::new(object)),
            evicted: AtomicBool::new(false),
            forgotten: AtomicBool::new(false),
        }
    }

    pub fn object(&self) -> Arc<Value> {
        self.object.lock().clone()
    }

    /// Its object is gone, or the node is stopping.
    pub fn forget(&self) {
        self.forgotten.store(true, Ordering::SeqCst);
    }

    pub fn is_forgotten(&self) -> bool {
        self.forgotten.load(Ordering::SeqCst)
    }

    /// No container starts until `then` has returned.
    pub fn kill_and(&self, then: impl FnOnce()) {
        let mut containers = self.containers.lock();
        containers.values_mut().for_each(Container::kill);
        then();
    }

    pub fn evict(&self) {
        self.kill_and(|| self.evicted.store(true, Ordering::SeqCst));
    }

    pub fn signal(&self, signal: Signal) {
        let mut containers = self.containers.lock();
        containers.values_mut().filter_map(|one| one.run.as_mut()).for_each(|run| run.process.signal(signal));
    }

    /// Runs until the Pod is forgotten.
    pub fn tend(&self, node: &Node) {
        let mut reported = Value::Null;
        while !self.is_forgotten() {
            // Any other refusal means that the watch is behind.
            if self.step(node, &mut reported).is_err_and(|error| error.is_not_found()) {
                self.forget();
            }
            thread::sleep(TICK);
        }
        self.kill_and(|| drop(fs::remove_dir_all(&self.folder)));
    }

    fn step(&self, node: &Node, reported: &mut Value) -> Result<(), ApiError> {
        let (api, object) = (node.api.within(&self.namespace), self.object());
        let (uid, spec) = (&object["metadata"]["uid"], &object["spec"]);
        if spec["nodeName"].is_null() && spec["schedulingGates"].is_null() {
            let binding = json!({"metadata": {"name": self.name, "uid": uid}, "target": {"name": NAME}});
            block_on(api.client.post(&api.path(POD, &format!("{}/binding", self.name))?, &binding))?;
        }
        if spec["nodeName"] != NAME {
            return Ok(());
        }
        let has_ended = |status: &Value| status["phase"] == "Succeeded" || status["phase"] == "Failed";
        if !has_ended(reported) {
            let status = self.advance(node, &object, reported);
            if status != *reported {
                let patch = json!({"metadata": {"uid": uid}, "status": status});
                api.try_patch(POD, &format!("{}/status", self.name), Patch::Strategic, patch)?;
                *reported = status;
            }
        }
        if has_ended(reported) && object["metadata"]["deletionGracePeriodSeconds"].as_u64() > Some(0) {
            api.try_delete(POD, &self.name, json!({"gracePeriodSeconds": 0, "preconditions": {"uid": uid}}))?;
        }
        Ok(())
    }

    /// Starts and stops what is due, and returns the Pod's status.
    fn advance(&self, node: &Node, object: &Value, reported: &Value) -> Value {
        let spec = &object["spec"];
        let (inits, mains) = (items(&spec["initContainers"]), items(&spec["containers"]));
        let policy = text(&spec["restartPolicy"]);
        let init_policy = if policy == "Never" { "Never" } else { "OnFailure" };
        let is_sidecar = |init: &Value| init["restartPolicy"] == "Always";
        let deletion = object["metadata"]["deletionGracePeriodSeconds"].as_u64();
        let grace =
            Duration::from_secs(deletion.or(spec["terminationGracePeriodSeconds"].as_u64()).unwrap_or(0));

        let mut containers = self.containers.lock();
        containers.values_mut().for_each(Container::reap);
        let of = |spec: &Value| &containers[text(&spec["name"])];
        let is_through = |init: &Value| match is_sidecar(init) {
            true => of(init).has_started(),
            false => of(init).exit_code() == Some(0),
        };
        let blocking = inits.iter().position(|init| !is_through(init));
        let is_evicted = self.evicted.load(Ordering::SeqCst);
        let is_ending = deletion.is_some()
            || is_evicted
            || blocking.is_some_and(|index| of(&inits[index]).is_done(init_policy))
            || mains.iter().all(|main| of(main).is_done(policy));
        let reached = inits.iter().take(blocking.map_or(inits.len(), |index| index + 1));
        let due: Vec<&Value> = (reached.filter(|init| is_sidecar(init) || !is_through(init)))
            .chain(mains.iter().filter(|main| blocking.is_none() && !of(main).is_done(policy)))
            .collect();
        if is_ending {
            containers.values_mut().for_each(|container| container.stop(grace));
        } else {
            for spec in due {
                containers.get_mut(text(&spec["name"])).unwrap().keep_running(node, self, spec, grace);
            }
        }

        let of = |spec: &Value| &containers[text(&spec["name"])];
        let phase = if is_ending && containers.values().all(|container| container.run.is_none()) {
            let is_success = !is_evicted && mains.iter().all(|main| of(main).exit_code() == Some(0));
            if is_success { "Succeeded" } else { "Failed" }
        } else if mains.iter().all(|main| of(main).has_started()) {
            "Running"
        } else {
            "Pending"
        };
        let is_ready =
            inits.iter().filter(|init| is_sidecar(init)).chain(mains).all(|one| of(one).is_ready());
        let condition = |kind: &str, holds: bool| {
            let status = if holds { "True" } else { "False" };
            let same = items(&reported["conditions"])
                .iter()
                .find(|old| old["type"] == kind && old["status"] == status);
            same.cloned()
                .unwrap_or_else(|| json!({"type": kind, "status": status, "lastTransitionTime": now()}))
        };
        let statuses = |specs: &[Value]| specs.iter().map(|spec| of(spec).status(spec)).collect::<Vec<_>>();
        json!({
            "phase": phase,
            "reason": is_evicted.then_some("Evicted"),
            "podIP": self.address.to_string(),
            "podIPs": [{"ip": self.address.to_string()}],
            "startTime": reported["startTime"].as_str().map_or_else(now, str::to_owned),
            "conditions": [
                condition("Initialized", blocking.is_none()),
                condition("ContainersReady", is_ready),
                condition("Ready", is_ready),
            ],
            "initContainerStatuses": statuses(inits),
            "containerStatuses": statuses(mains),
        })
    }
}
