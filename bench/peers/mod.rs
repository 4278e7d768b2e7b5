//! `plugins/webapp` as a native operator, in each of two frameworks. Each is built on first use.
//!
//! A peer watches all namespaces, by streamed lists, and reads `KUBECONFIG` and `WORKERS` from its environment.
//! controller-runtime also reads `GROUP`, the API group of its WebApps, and `OPERATOR`, which labels its children.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
    sync::LazyLock,
};

use crate::support::{OrFail, Ran, path_with_toolchains, repository};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Peer {
    ControllerRuntime,
    KubeRs,
}

impl Peer {
    pub fn name(self) -> &'static str {
        match self {
            Self::ControllerRuntime => "controller-runtime",
            Self::KubeRs => "kube-rs",
        }
    }

    /// The framework's version, from the file that pins it.
    pub fn version(self) -> String {
        let (file, before) = match self {
            Self::ControllerRuntime => {
                ("bench/peers/controller-runtime/go.mod", "sigs.k8s.io/controller-runtime v")
            }
            Self::KubeRs => ("Cargo.lock", "name = \"kube-runtime\"\nversion = \""),
        };
        let text = fs::read_to_string(repository(file)).or_fail(&format!("read {file}"));
        let (_, rest) = text.split_once(before).unwrap_or_else(|| panic!("{file} lacks {before}"));
        rest.chars().take_while(|letter| *letter != '"' && !letter.is_whitespace()).collect()
    }

    /// The process is the operator itself, with no wrapper. It finds no cluster unless it is given one.
    pub fn command(self) -> Command {
        static CONTROLLER_RUNTIME: LazyLock<PathBuf> = LazyLock::new(build_controller_runtime);
        static KUBE_RS: LazyLock<PathBuf> = LazyLock::new(build_kube_rs);
        let mut command = Command::new(match self {
            Self::ControllerRuntime => &*CONTROLLER_RUNTIME,
            Self::KubeRs => &*KUBE_RS,
        });
        command.env("KUBE_FEATURE_WatchListClient", "true");
        command.env("KUBECONFIG", "/nonexistent/kubeconfig").env_remove("KUBERNETES_SERVICE_HOST");
        command
    }
}

fn built(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("peers").join(name)
}

#[track_caller]
fn run(command: &mut Command) {
    Ran::of(command.env("PATH", path_with_toolchains())).says(0, &[]);
}

/// With the flags of `bench/peers/check`, so that the two share compiled packages.
fn build_controller_runtime() -> PathBuf {
    let binary = built("controller-runtime");
    let mut go = Command::new("go");
    go.current_dir(repository("bench/peers/controller-runtime")).env("CGO_ENABLED", "0");
    run(go.args(["build", "-trimpath", "-buildvcs=false", "-o"]).arg(&binary));
    binary
}

/// In the profile of this benchmark, and with the whole workspace selected, so that dependencies have the
/// features with which `cargo test` and `cargo bench` compiled them.
fn build_kube_rs() -> PathBuf {
    let folder = Path::new(env!("CARGO_BIN_EXE_homeostat")).parent().unwrap();
    let profile = if folder.ends_with("debug") { "test" } else { "bench" };
    let mut cargo = Command::new(env!("CARGO"));
    // Cargo sets these for this process. Some build scripts would run again on seeing them.
    for (name, _) in env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_", "OUT_DIR"]
            .iter()
            .any(|start| name.to_string_lossy().starts_with(start))
        {
            cargo.env_remove(name);
        }
    }
    cargo.current_dir(repository("")).args(["build", "--locked", "--example", "kube-rs-webapp"]);
    run(cargo.args(["--profile", profile, "--target-dir"]).arg(folder.parent().unwrap()));
    folder.join("examples/kube-rs-webapp")
}
