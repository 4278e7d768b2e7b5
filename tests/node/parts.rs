//! All that needs the network or a compiler. What does not depend on the working tree is made once.

use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;
use std::process::Command;

use homeostat_lab::{Program, Programs};

use crate::step;
use crate::support::*;

/// The commit of release 1.0.
const RELEASE: &str = "efe26eb";
pub const ETCD_VERSIONS: [&str; 2] = ["3.5.37", programs::ETCD_3_6];
pub const REDIS_VERSION: &str = "7.2.11";
pub const PYTHON_PLUGINS: [&str; 3] = ["ant", "bee", "cat"];
const PLUGINS: [&str; 6] = ["webapp", "bundle", "etcd", "redis", "restarter", "sidecar"];

pub fn path(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("node").join(name)
}

/// The folder of a conda-forge package's programs.
pub fn package(name: &str) -> PathBuf {
    let version = match name {
        "kubernetes-server" => "1.34",
        "redis-server" => REDIS_VERSION,
        "coredns" => "1",
        _ => unreachable!("{name} has no version"),
    };
    block_on(Programs::from_env().package(name, version)).or_fail(&format!("get {name}"))
}

/// The folder of the guest's kernel and disk, which depends on what they are made from.
pub fn guest() -> PathBuf {
    let inputs =
        (sources(&repository("tests/node/guest")), fs::read(repository("tests/node/make-disk")).unwrap());
    path(&format!("guest-{:x}", BuildHasherDefault::<DefaultHasher>::default().hash_one(inputs)))
}

pub fn release_build() -> PathBuf {
    target_dir().join("release/homeostat")
}

/// Runs a script in the folder `name`.
fn make(name: &str, result: &str, script: &str, arguments: &[&str]) {
    fs::create_dir_all(path(name)).unwrap();
    let mut shell = Command::new("bash");
    shell.args(["-euo", "pipefail", "-c", script, "make"]).args(arguments).current_dir(path(name));
    step(&format!("make {name}/{result}"), || succeed(shell.env("CARGO_TARGET_DIR", target_dir())));
}

pub fn prepare() {
    let install = r#"
        has_all() { for tool in qemu-system-x86_64 ip depmod mke2fs; do command -v $tool || return 1; done; }
        has_all && exit
        sudo=$([ "$(id -u)" = 0 ] || echo sudo)
        $sudo apt-get -qq update
        $sudo apt-get -qq install --yes --no-install-recommends qemu-system-x86 iproute2 kmod e2fsprogs"#;
    succeed(Command::new("sh").args(["-ec", install]));
    for program in [Program::Etcd, Program::ApiServer, Program::ControllerManager, Program::Kubectl] {
        block_on(Programs::from_env().find(program)).or_fail("get the control plane");
    }
    let _installed =
        (package("redis-server"), package("coredns"), programs::registry(), helm::path_with_helm());
    if !guest().join("disk").exists() {
        let mut make_disk = Command::new(repository("tests/node/make-disk"));
        step("make the guest", || succeed(make_disk.arg(guest()).arg(package("kubernetes-server"))));
    }

    let _built = ETCD_VERSIONS.map(programs::etcd);
    // It shares compiled dependencies with today's, which is built next and takes its place in the build cache.
    let script = r#"
        git -C "$1" archive "$2" | tar -x
        cargo build --locked --release --package homeostat --bin homeostat
        cp "$CARGO_TARGET_DIR/release/homeostat" program"#;
    if !path("1.0/program").exists() {
        make("1.0", "program", script, &[repository("").to_str().unwrap(), RELEASE]);
    }
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--locked", "--release", "--package=homeostat", "--bin=homeostat"]);
    step("build the host", || succeed(cargo.current_dir(repository(""))));

    step("build the plugins", || {
        let folders = PLUGINS.map(|name| (name, format!("plugins/{name}")));
        for (name, folder) in folders.into_iter().chain([("puppet", "tests/plugins/puppet".into())]) {
            build_project(&repository(&folder), &path(&format!("{name}.wasm"))).or_fail("build a plugin");
        }
    });
    for name in PYTHON_PLUGINS {
        let script = r#"
            rm -rf "$1" && "$HOMEOSTAT_BIN" new "$1" --lang python && "$HOMEOSTAT_BIN" build "$1" -o "$1.wasm""#;
        make("", &format!("{name}.wasm"), script, &[name]);
    }
}

/// One that [`prepare`] has built, with the settings that it comes with.
pub fn plugin(name: &str) -> Plugin {
    let settings = fs::read_to_string(repository(&format!("plugins/{name}/settings.yaml")));
    let code = fs::read(path(&format!("{name}.wasm"))).unwrap();
    Plugin { name: name.into(), code, settings: settings.map_or(json!({}), |text| yaml(&text)) }
}
