//! `explain`, `record` and `replay`, against a running host.

mod explain;
mod forward;
mod leaks;
mod logs;
mod replay;
mod secrets;

use std::fs;
use std::path::PathBuf;

use crate::support::*;

/// Someone at a terminal, in a folder of their own.
struct Workdir {
    folder: Scratch,
    kubeconfig: PathBuf,
    namespace: String,
    host_namespace: String,
}

impl Workdir {
    fn of(world: &World) -> Self {
        Self {
            folder: Scratch::new().unwrap(),
            kubeconfig: world.kubeconfig.clone(),
            namespace: world.namespace.clone(),
            host_namespace: world.host_namespace.clone(),
        }
    }

    /// With no way to find a cluster.
    fn offline(&self, arguments: &[&str]) -> Ran {
        Ran::of(homeostat().current_dir(self.folder.path()).args(arguments))
    }

    fn run(&self, arguments: &[&str]) -> Ran {
        let kubeconfig = self.kubeconfig.to_str().unwrap();
        let place =
            ["--kubeconfig", kubeconfig, "-n", &self.namespace, "--host-namespace", &self.host_namespace];
        self.offline(&[arguments, &place].concat())
    }

    /// The first controller's explanation, once the host answers and it passes `test`.
    #[track_caller]
    fn explained(&self, object: &str, test: impl Fn(&Value) -> bool) -> Value {
        eventually("the explanation", || {
            let ran = self.run(&["explain", object, "-o", "json"]);
            let found = serde_json::from_str::<Value>(&ran.out).unwrap_or_default()["controllers"][0].clone();
            (found["history"].is_object() && test(&found)).then_some(found).ok_or(ran.out + &ran.err)
        })
    }

    /// Saves the last failed pass as `file`, and returns it.
    #[track_caller]
    fn record_failure(&self, object: &str, file: &str, more: &[&str]) -> Value {
        self.explained(object, |it| it["history"]["failureAtMs"].is_u64());
        self.run(&[&["record", object, "--failed", "--file", file], more].concat())
            .says(0, &["Saved the pass"]);
        serde_json::from_str(&self.read(file)).unwrap()
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.folder.path().join(file)).unwrap()
    }

    fn write(&self, file: &str, content: impl AsRef<[u8]>) {
        fs::write(self.folder.path().join(file), content).unwrap();
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A puppet of Toys that owns ConfigMaps and Services, and reads ConfigMaps.
fn toy_manifest(world: &World) -> Value {
    let mut manifest = world.manifest("toys", "Toy", &[CONFIG_MAP, SERVICE]);
    manifest["reads"] = json!([{"apiVersion": "v1", "kind": "ConfigMap"}]);
    manifest
}

/// Makes a Toy, and returns how commands name it.
fn toy(world: &World, name: &str, script: Value) -> String {
    world.apply(object(world.kind("Toy"), name, json!({"spec": script})));
    format!("toys.{}/{name}", world.group)
}
