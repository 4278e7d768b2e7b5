//! What `homeostat types` prints passes the type checkers, with a plugin that uses it.

use std::{fs, path::Path, process::Command};

use crate::support::languages::Project;
use crate::support::*;

fn generate(project: &Path, file: &str) {
    let crds = repository("tests/languages/types/crds.yaml");
    fs::write(project.join(file), succeed(homeostat().arg("types").arg(crds).current_dir(project))).unwrap();
}

#[test]
fn generated_python_passes_mypy() {
    let (project, tools) = (Project::new("python"), Scratch::new().unwrap());
    generate(&project.dir, "crds.py");
    fs::copy(repository("tests/languages/types/plugin.py"), project.dir.join("plugin.py")).unwrap();
    let python = |arguments: &[&str]| {
        succeed(
            Command::new("python3").args(arguments).current_dir(&project.dir).env("PYTHONPATH", tools.path()),
        )
    };
    python(&[
        "-m",
        "pip",
        "install",
        "--no-compile",
        "--target",
        tools.path().to_str().unwrap(),
        "mypy==2.5.0",
    ]);
    python(&["-m", "mypy", "--strict", "plugin.py", "crds.py"]);
}

#[test]
fn generated_typescript_passes_tsc() {
    let project = Project::new("typescript");
    generate(&project.dir, "src/crds.ts");
    for (from, to) in [("plugin.ts", "src/index.test.ts"), ("objects.json", "src/objects.json")] {
        fs::copy(repository("tests/languages/types").join(from), project.dir.join(to)).unwrap();
    }
    succeed(Command::new("npm").args(["install", "--no-audit", "--no-fund"]).current_dir(&project.dir));
    succeed(Command::new("npm").arg("test").current_dir(&project.dir));
}
