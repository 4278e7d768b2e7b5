//! deploy/, the roles that `push` makes, and `preflight`, with the real helm and kubectl.

mod argocd;
mod chart;
mod delegation;
mod events;
mod install;
mod pod;
mod preflight;
mod roles;
mod scheduling;
mod tunnel;
mod webhooks;

use std::fs;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use homeostat_core::model::kind::RBAC_GROUP;

use crate::support::helm::with_helm;
use crate::support::*;
use pod::RunningPod;

#[track_caller]
fn expect(command: &mut Command, code: i32) -> Ran {
    Ran::of(command).expect(code, "")
}

fn documents(text: &str) -> Vec<Value> {
    serde_saphyr::from_multiple(text).or_fail("read the YAML")
}

/// There is no node, so every Pod stays Pending, and no plugin has a member to probe.
fn cluster() -> World {
    World::private(Options { controller_manager: true, ..Options::default() })
}

/// A cluster, and someone who installs the host there and gives it plugins.
struct Stage {
    world: World,
    /// At home in the host's namespace.
    system: Api,
    /// Whom helm and homeostat act as.
    user: PathBuf,
    files: Scratch,
}

impl Deref for Stage {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

impl Stage {
    fn on(world: World) -> Self {
        let (system, user) = (world.within(&world.host_namespace), world.kubeconfig.clone());
        Self { world, system, user, files: Scratch::new().unwrap() }
    }

    /// On the shared control plane, where no other test should meet an admission policy.
    fn installed() -> Self {
        let stage = Self::on(World::shared());
        stage.install(json!({"guard": {"enabled": false}, "webhooks": {"enabled": false}}));
        stage
    }

    fn file(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.files.path().join(name);
        fs::write(&path, content).unwrap();
        path
    }

    fn helm(&self, arguments: &[&str]) -> Command {
        let mut command = with_helm("helm", self.files.path());
        command.env("KUBECONFIG", &self.user).args(arguments).args(["--namespace", &self.host_namespace]);
        command
    }

    /// `helm install` or `helm upgrade`.
    fn releasing(&self, verb: &str, values: Value) -> Command {
        let mut command =
            self.helm(&[verb, "homeostat", "--set", "image.repository=registry.invalid/homeostat"]);
        command.arg(repository("deploy/chart")).arg("-f").arg(self.file("values.json", values.to_string()));
        command
    }

    #[track_caller]
    fn release(&self, verb: &str, values: Value) {
        expect(&mut self.releasing(verb, values), 0);
    }

    #[track_caller]
    fn install(&self, values: Value) {
        self.release("install", values);
    }

    /// A command for the host in this namespace.
    fn homeostat(&self, arguments: &[&str]) -> Command {
        let mut command = homeostat();
        command
            .env("KUBECONFIG", &self.user)
            .env("HOMEOSTAT_NAMESPACE", &self.host_namespace)
            .args(arguments);
        command
    }

    /// The same, about a plugin and its settings.
    fn about(&self, plugin: &Plugin, arguments: &[&str]) -> Command {
        let mut command = self.homeostat(arguments);
        command.arg(self.file(&format!("{}.wasm", plugin.name), &plugin.code));
        command
            .arg("--settings")
            .arg(self.file(&format!("{}.yaml", plugin.name), plugin.settings.to_string()));
        command
    }

    /// New roles and CRDs take a moment to count.
    #[track_caller]
    fn wait_for_preflight(&self) {
        until(
            "preflight to pass",
            || self.homeostat(&["preflight"]).output().unwrap(),
            |it| it.status.success(),
        );
    }

    /// Returns what it says about the host's rights.
    #[track_caller]
    fn push(&self, plugin: &Plugin) -> String {
        expect(&mut self.about(plugin, &["push", "--timeout=5m"]), 0).err
    }

    /// From now on, acts as a service account that may do all in these namespaces, and nothing elsewhere.
    fn act_as_owner_of(&mut self, namespaces: &[&str]) {
        self.user = self.files.path().join("owner.kubeconfig");
        self.service_account("owner").write_kubeconfig(&self.user).unwrap();
        let account = format!("--serviceaccount={}:owner", self.host_namespace);
        for namespace in namespaces {
            self.within(namespace).kubectl(&[
                "create",
                "rolebinding",
                "owner",
                "--clusterrole=cluster-admin",
                &account,
            ]);
            eventually("the binding to count", || self.may("owner", &["*", "*", "-n", namespace]));
        }
    }

    /// Asks `kubectl auth can-i` about a service account in the host's namespace.
    #[track_caller]
    fn may(&self, account: &str, question: &[&str]) -> bool {
        let user = format!("--as=system:serviceaccount:{}:{account}", self.host_namespace);
        let output = self.try_kubectl(&[&["auth", "can-i", &user], question].concat(), "");
        assert!(output.stdout.starts_with(b"yes") || output.stdout.starts_with(b"no"), "{output:?}");
        output.status.success()
    }

    /// The plugin `demo`, which gives each Thing a child of each of these kinds.
    fn demo(&self, version: &str, owns: &[Kind]) -> Plugin {
        let mut manifest = self.manifest("demo", "Thing", owns);
        manifest["version"] = version.into();
        let children: Vec<Value> = owns.iter().map(|kind| object(*kind, "${name}", json!({}))).collect();
        Plugin::puppet(manifest).with(json!({
            "config": {"script": {"children": children}},
            "grant": {"namespaces": [self.namespace]},
            "rollout": {"allowDeleteAll": true},
        }))
    }

    fn demo_role(&self) -> String {
        format!("homeostat:{}:plugin:demo", self.host_namespace)
    }
}
