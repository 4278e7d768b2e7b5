//! `homeostat new --from`, and a small chart to give it.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use parking_lot::Mutex;

use super::helm::with_helm;
use super::{Ran, homeostat, succeed};

const CHART: [(&str, &str); 5] = [
    ("Chart.yaml", "{apiVersion: v2, name: greeter, version: 1.2.0+ours}"),
    ("values.yaml", "who: world"),
    (
        "templates/greeting.yaml",
        "apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  greeting: Hello, {{ .Values.who }}
",
    ),
    (".helmignore", "*.key"),
    ("production.key", "not for the plugin"),
];

pub fn new_from(dir: &Path, from: impl AsRef<OsStr>) -> Command {
    let mut command = homeostat();
    command.arg("new").arg(dir).arg("--from").arg(from);
    command
}

/// One at a time, so that only the first compiles an engine to machine code.
pub fn run_in_turn(command: &mut Command) -> Ran {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    Ran::of(command)
}

/// Makes `greeter` in `folder`. Its one child is a ConfigMap with a greeting.
pub fn greeter_chart(folder: &Path) -> PathBuf {
    let chart = folder.join("greeter");
    fs::create_dir_all(chart.join("templates")).unwrap();
    CHART.iter().for_each(|(path, text)| fs::write(chart.join(path), text).unwrap());
    chart
}

/// The same, as the real helm packages it.
pub fn greeter_archive(folder: &Path) -> PathBuf {
    succeed(with_helm("helm", folder).arg("package").arg(greeter_chart(folder)).current_dir(folder));
    folder.join("greeter-1.2.0+ours.tgz")
}
