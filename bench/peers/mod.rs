//! `plugins/webapp` as a native operator, in each of three frameworks. Each is built on first use.
//!
//! A peer watches all namespaces, and reads `KUBECONFIG` and `WORKERS` from its environment. controller-runtime
//! also reads `GROUP`, the API group of its WebApps, and `OPERATOR`, which labels its children.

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
    Kopf,
}

impl Peer {
    pub const ALL: [Self; 3] = [Self::ControllerRuntime, Self::KubeRs, Self::Kopf];

    pub fn name(self) -> &'static str {
        match self {
            Self::ControllerRuntime => "controller-runtime",
            Self::KubeRs => "kube-rs",
            Self::Kopf => "kopf",
        }
    }

    /// The framework's version, from the file that pins it.
    pub fn version(self) -> String {
        let (file, before) = match self {
            Self::ControllerRuntime => {
                ("bench/peers/controller-runtime/go.mod", "sigs.k8s.io/controller-runtime v")
            }
            Self::KubeRs => ("Cargo.lock", "name = \"kube-runtime\"\nversion = \""),
            Self::Kopf => ("bench/peers/kopf/requirements.txt", "kopf=="),
        };
        let text = fs::read_to_string(repository(file)).or_fail(&format!("read {file}"));
        let (_, rest) = text.split_once(before).unwrap_or_else(|| panic!("{file} lacks {before}"));
        rest.chars().take_while(|letter| *letter != '"' && !letter.is_whitespace()).collect()
    }

    /// The process is the operator itself, with no wrapper. It finds no cluster unless it is given one.
    pub fn command(self) -> Command {
        static CONTROLLER_RUNTIME: LazyLock<PathBuf> = LazyLock::new(build_controller_runtime);
        static KUBE_RS: LazyLock<PathBuf> = LazyLock::new(build_kube_rs);
        static PYTHON: LazyLock<PathBuf> = LazyLock::new(install_kopf);
        let mut command = Command::new(match self {
            Self::ControllerRuntime => &*CONTROLLER_RUNTIME,
            Self::KubeRs => &*KUBE_RS,
            Self::Kopf => &*PYTHON,
        });
        if self == Self::ControllerRuntime {
            // The control plane's etcd is too old for streaming lists, which client-go would try first.
            command.env("KUBE_FEATURE_WatchListClient", "false");
        }
        if self == Self::Kopf {
            command.args(["-m", "kopf", "run", "--standalone", "--all-namespaces", "--quiet"]);
            command.arg(repository("bench/peers/kopf/webapp.py")).env("PYTHONDONTWRITEBYTECODE", "1");
        }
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

/// The interpreter of a virtual environment that has the pinned packages.
fn install_kopf() -> PathBuf {
    let (folder, wanted) = (built("kopf"), repository("bench/peers/kopf/requirements.txt"));
    let (python, installed) = (folder.join("bin/python"), folder.join("requirements.txt"));
    if !python.exists() || fs::read(&installed).ok() != fs::read(&wanted).ok() {
        run(Command::new("python3").args(["-m", "venv", "--clear", "--without-pip"]).arg(&folder));
        let mut pip = Command::new("python3");
        run(pip.args(["-m", "pip", "--python"]).arg(&python).args(["install", "-r"]).arg(&wanted));
        fs::copy(wanted, installed).or_fail("mark kopf as installed");
    }
    python
}
