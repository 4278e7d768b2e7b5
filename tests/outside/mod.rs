//! Probes, calls and actions, against servers that each test starts on loopback.

mod actions;
mod clients;
mod exec;
mod grants;
mod http;
mod logins;
mod own;
mod records;
mod routes;
mod secrets;
mod tcp;

use std::cell::Cell;

use crate::support::*;

/// A host whose puppet sends whatever a test gives it.
struct Sender {
    host: Host,
    world: World,
    kind: Kind,
    parents: Cell<u32>,
}

impl Sender {
    /// Its manifest asks for these probes and calls, and its grant allows them.
    fn start(probes: Value, calls: Value) -> Self {
        Self::start_in(World::shared(), &[CONFIG_MAP], probes, calls, json!({}))
    }

    fn start_in(world: World, owns: &[Kind], probes: Value, calls: Value, settings: Value) -> Self {
        let mut manifest = world.manifest("sender", "Sender", owns);
        (manifest["probes"], manifest["calls"]) = (probes.clone(), calls.clone());
        let actions = settings["config"]["actions"].as_object();
        manifest["actions"] = actions.into_iter().flat_map(|actions| actions.keys().cloned()).collect();
        let grant = json!({"grant": {"probes": probes, "calls": calls}});
        let host = world.host([Plugin::puppet(manifest).with(grant).with(settings)]);
        Self { host, kind: world.kind("Sender"), world, parents: Cell::new(0) }
    }

    /// Makes a parent with this script, and returns its name.
    fn parent(&self, script: Value) -> String {
        self.parents.set(self.parents.get() + 1);
        let name = format!("p{}", self.parents.get());
        self.world.apply(object(self.kind, &name, json!({"spec": script})));
        name
    }

    /// What the plugin is told: `{code, body, errorOutput}`, or `{error: {reason, message, maybeApplied}}`.
    #[track_caller]
    fn probe(&self, request: Value) -> Value {
        self.probe_from(&self.parent(json!({})), request)
    }

    #[track_caller]
    fn probe_from(&self, parent: &str, request: Value) -> Value {
        let told =
            ["code", "body", "errorOutput", "error"].map(|key| (key, format!("${{reads.probe.{key}}}")));
        let status = json!({"told": Value::from_iter(told), "for": "${parent.metadata.generation}"});
        let script = json!([
            {"op": "add", "path": "/spec/reads", "value": {"probe": {"probe": request}}},
            {"op": "add", "path": "/spec/status", "value": status},
        ]);
        let generation = self.world.patch(self.kind, parent, script)["metadata"]["generation"].take();
        self.world.wait_for(self.kind, parent, |parent| parent["status"]["for"] == generation)["status"]["told"].take()
    }

    #[track_caller]
    fn wait_for_failure(&self, parent: &str) -> Value {
        self.world.wait_for_condition(self.kind, parent, &reconciled("sender", "main"), "False")
    }

    /// A command that finds this host, and runs in `folder`.
    fn run(&self, folder: &Scratch, arguments: &[&str]) -> Ran {
        let World { host_namespace, .. } = &self.world;
        let mut command = homeostat();
        command.args(arguments).args(["-n", &self.world.namespace, "--host-namespace", host_namespace]);
        Ran::of(command.arg("--kubeconfig").arg(&self.world.kubeconfig).current_dir(folder.path()))
    }

    fn secret(&self, name: &str, data: Value) {
        self.world.apply(object(SECRET, name, json!({"stringData": data})));
    }
}

fn get(url: &str) -> Value {
    json!({"http": {"url": url}})
}

fn with_options(mut request: Value, options: Value) -> Value {
    request["options"] = options;
    request
}

/// For an error that a plugin was told, or a condition.
#[track_caller]
fn assert_error(told: &Value, reason: &str, part: &str) {
    let error = told.get("error").unwrap_or(told);
    let says = error["message"].as_str().is_some_and(|message| message.contains(part));
    assert!(error["reason"] == reason && says, "expected {reason} with {part:?}, not {told:#}");
}
