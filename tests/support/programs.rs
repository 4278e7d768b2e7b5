//! Other projects' programs that conda-forge lacks. Each comes from `PATH`, or from the system's package where
//! there is apt, or from its makers' release or sources. None of these needs root.

use std::{
    env::consts::{ARCH, OS},
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use homeostat_lab::{Download, Programs};
use parking_lot::Mutex;

use super::{OrFail, block_on, succeed};

pub const ETCD_3_6: &str = "3.6.17";
const PROMETHEUS: &str = "2.53.1";
const DISTRIBUTION: &str = "2.8.3";

/// Unpacks the package `$1` and moves its programs to `$0`. Where apt has no lists, it fetches some of its own.
const UNPACK: &str = r#"
    set -e
    own_lists() { apt-get -qq -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD" -o Acquire::Retries=3 "$@"; }
    apt-get -qq download "$1" || { mkdir -p lists/partial; own_lists update; own_lists download "$1"; }
    dpkg-deb -x "$1"_*.deb root
    mv root/usr/*bin/* "$0"
"#;

/// Builds the version `$0`, and `etcd` itself last.
const BUILD_ETCD: &str = r#"
    rm -f go.mod go.sum && go mod init etcd
    go get go.etcd.io/etcd/{server,etcdctl,etcdutl}/v3@v"$0"
    build() { CGO_ENABLED=0 go build -ldflags='-s -w' -o "$1" "go.etcd.io/etcd/$2/v3"; }
    build etcdctl etcdctl && build etcdutl etcdutl && build etcd server
"#;

/// The folder of `etcd`, `etcdctl` and `etcdutl` of 3.5 or later, where conda-forge stops at 3.4.
pub fn etcd(version: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("node/etcd-{version}"));
    if !folder.join("etcd").exists() {
        eprintln!("Building etcd {version}, once");
        fs::create_dir_all(&folder).unwrap();
        succeed(Command::new("bash").args(["-ec", BUILD_ETCD, version]).current_dir(&folder));
    }
    folder
}

/// `prometheus` or `promtool`.
pub fn prometheus(name: &str) -> PathBuf {
    let release = Download {
        folder: format!("https://github.com/prometheus/prometheus/releases/download/v{PROMETHEUS}"),
        file: format!("prometheus-{PROMETHEUS}.{OS}-{}.tar.gz", go_arch()),
        checksums: "sha256sums.txt".into(),
    };
    // From Debian 13 on, promtool is a package of its own.
    on_path_or_packaged(name, &["prometheus", name]).unwrap_or_else(|| released(name, &release))
}

/// CNCF Distribution.
pub fn registry() -> PathBuf {
    let file = format!("registry_{DISTRIBUTION}_{OS}_{}.tar.gz", go_arch());
    let release = Download {
        folder: format!("https://github.com/distribution/distribution/releases/download/v{DISTRIBUTION}"),
        checksums: format!("{file}.sha256"),
        file,
    };
    (which::which("registry").ok())
        .or_else(|| on_path_or_packaged("docker-registry", &["docker-registry"]))
        .unwrap_or_else(|| released("registry", &release))
}

/// A program whose makers release no binary with a checksum.
pub fn packaged(name: &str, package: &str) -> PathBuf {
    on_path_or_packaged(name, &[package])
        .unwrap_or_else(|| panic!("{name} is not on PATH, and apt cannot give the package {package}"))
}

fn go_arch() -> &'static str {
    match ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        other => other,
    }
}

fn on_path_or_packaged(name: &str, packages: &[&str]) -> Option<PathBuf> {
    static UNPACKING: Mutex<()> = Mutex::new(());
    if let Ok(program) = which::which(name) {
        return Some(program);
    }
    let (_lock, home) = (UNPACKING.lock(), Path::new(env!("CARGO_TARGET_TMPDIR")).join("packaged"));
    let program = home.join(name);
    for package in packages.iter().take_while(|_| !program.exists() && which::which("apt-get").is_ok()) {
        fs::create_dir_all(&home).unwrap();
        let work = tempfile::tempdir_in(&home).unwrap();
        let output =
            Command::new("sh").args(["-c", UNPACK]).arg(&home).arg(package).current_dir(&work).output();
        eprint!("{}", String::from_utf8_lossy(&output.unwrap().stderr));
    }
    program.exists().then_some(program)
}

fn released(name: &str, release: &Download) -> PathBuf {
    block_on(Programs::from_env().released(name, release))
        .or_fail(&format!("get {name}, which is not on PATH"))
}
