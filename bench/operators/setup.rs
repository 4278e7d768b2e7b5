//! What every run of one invocation shares: the binary that is measured, the control plane's programs, the machine.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
    thread,
};

use homeostat_lab::{Options, Program, Programs};
use serde::{Deserialize, Serialize};

use crate::{
    direct,
    support::{Host, OrFail, Plugin, World, block_on, launched_by, programs, succeed},
};

pub const RELEASE: &str = "release";
/// Runs the binary that `HOMEOSTAT` names, in place of the one in the next argument.
const OTHER_BINARY: [&str; 3] = ["sh", "-c", r#"exec "$HOMEOSTAT" "$@""#];

/// Kept with each result, since results of several invocations add up.
#[derive(Clone, Serialize, Deserialize)]
pub struct Conditions {
    pub profile: String,
    pub kubernetes: String,
    pub etcd: String,
    pub hardware: String,
}

pub struct Setup {
    pub conditions: Conditions,
    etcd: PathBuf,
}

impl Setup {
    /// Behind the tests' own etcd the API server streams no lists, and serves no consistent one from its cache.
    pub fn new(takes_the_tests_etcd: bool) -> Self {
        let find = |program| block_on(Programs::from_env().find(program)).or_fail("get the control plane");
        let etcd = match takes_the_tests_etcd {
            true => find(Program::Etcd),
            false => programs::etcd(programs::ETCD_3_6).join("etcd"),
        };
        let (kubernetes, hardware) = (version(&find(Program::ApiServer)), hardware());
        Self {
            conditions: Conditions { profile: profile(), kubernetes, etcd: version(&etcd), hardware },
            etcd,
        }
    }

    /// etcd and the API server alone.
    pub fn options(&self) -> Options {
        Options { etcd: Some(self.etcd.clone()), ..Options::default() }
    }
}

pub fn measured_binary() -> Command {
    launched_by(launcher())
}

/// The same as a host, with nothing between it and the API server.
pub fn stopped_host(world: &World, plugins: impl IntoIterator<Item = Plugin>) -> Host {
    let mut host = direct::stopped_host(world, plugins);
    host.launcher = launcher().iter().map(|word| word.to_string()).collect();
    host
}

fn launcher() -> &'static [&'static str] {
    if env::var_os("HOMEOSTAT").is_some() { &OTHER_BINARY } else { &[] }
}

/// [`RELEASE`] only where the host, the floor and kube-rs are built with that profile as the repository has it.
pub fn profile() -> String {
    let folder = |binary: &Path| binary.parent()?.file_name()?.to_str().map(str::to_owned);
    let own = folder(Path::new(env!("CARGO_BIN_EXE_homeostat"))).unwrap_or_default();
    let other = env::var_os("HOMEOSTAT").filter(|binary| folder(Path::new(binary)).as_ref() != Some(&own));
    let prefix = format!("CARGO_PROFILE_{}_", own.to_uppercase());
    let changes_it = |name: &str| {
        name.ends_with("RUSTFLAGS") || name.starts_with(&prefix) || name.starts_with("CARGO_PROFILE_BENCH_")
    };
    let variables =
        env::vars_os().filter(|(name, value)| changes_it(&name.to_string_lossy()) && !value.is_empty());
    let variables = variables.chain(other.map(|binary| ("HOMEOSTAT".into(), binary)));
    variables.fold(own, |text, (name, value)| format!("{text} with {}={}", name.display(), value.display()))
}

/// The last word of the first line that the program says of it.
fn version(program: &Path) -> String {
    let said = succeed(Command::new(program).arg("--version").env("ETCD_UNSUPPORTED_ARCH", "arm64"));
    let word = said.lines().next().and_then(|line| line.split(' ').next_back());
    word.unwrap_or_default().trim_start_matches('v').to_owned()
}

fn hardware() -> String {
    let field = |file: &str, name: &str| {
        let text = fs::read_to_string(file).ok()?;
        Some(text.lines().find(|line| line.starts_with(name))?.split_once(':')?.1.trim().to_owned())
    };
    let processor = field("/proc/cpuinfo", "model name").unwrap_or(env::consts::ARCH.to_owned());
    let kib =
        field("/proc/meminfo", "MemTotal").and_then(|size| size.strip_suffix(" kB")?.parse::<f64>().ok());
    let gib = kib.expect("this benchmark needs Linux's /proc") / 1024.0 / 1024.0;
    format!("{} cores of {processor}, {gib:.0} GiB", thread::available_parallelism().unwrap())
}
