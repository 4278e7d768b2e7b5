//! What `deploy/package` makes, used far from the checkout. `.ci/install` compiles the crates.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    process::Command,
    sync::LazyLock,
};

use crate::support::*;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Each is named after the host's version, which the SDKs share.
fn package(name: &str) -> PathBuf {
    static DIST: LazyLock<Scratch> = LazyLock::new(|| {
        let dist = Scratch::new().unwrap();
        succeed(Command::new(repository("deploy/package")).arg(dist.path()));
        dist
    });
    DIST.path().join(name.replace("VERSION", VERSION))
}

fn new_project(scratch: &Scratch, language: &str) -> PathBuf {
    let project = scratch.path().join(format!("in-{language}"));
    succeed(homeostat().arg("new").arg(&project).args(["--lang", language]));
    project
}

fn files(folder: &Path) -> BTreeSet<String> {
    let found = succeed(Command::new("find").args([".", "-type", "f"]).current_dir(folder));
    found.lines().map(|path| path.trim_end_matches(".in").to_owned()).collect()
}

#[test]
fn the_crates_hold_the_licence_the_contract_and_all_that_the_binary_carries() {
    let scratch = Scratch::new().unwrap();
    let unpack = |name: &str| {
        let file = package(&format!("{name}-VERSION.crate"));
        succeed(Command::new("tar").arg("-xzf").arg(file).current_dir(scratch.path()));
        scratch.path().join(format!("{name}-{VERSION}"))
    };
    for suffix in ["", "-cluster", "-core", "-devtools", "-lab", "-runtime", "-sandbox", "-sdk"] {
        let held = files(&unpack(&format!("homeostat{suffix}")));
        let needs_contract = ["-devtools", "-sandbox", "-sdk"].contains(&suffix);
        assert!(held.contains("./LICENSE"), "{suffix}");
        assert_eq!(held.contains("./wit/plugin.wit"), needs_contract, "{suffix}");
    }
    let sdks = unpack("homeostat-devtools").join("sdk");
    for language in ["c", "go", "python", "rust", "typescript"] {
        let project = new_project(&scratch, language);
        let (carried, mut packed) = (files(&project.join(".homeostat-sdk")), files(&sdks.join(language)));
        let template = packed.iter().filter(|path| path.starts_with("./template/")).count();
        assert_eq!(template, files(&project).len() - carried.len(), "{language}");
        packed.retain(|path| !path.starts_with("./template/"));
        packed.extend(["./LICENSE", "./wit/plugin.wit"].map(String::from));
        assert_eq!(packed, carried);
    }
    let mut engines = files(&repository("engines"));
    engines.retain(|path| !path.ends_with("_test.go") && !path.contains("/testdata/"));
    assert_eq!(files(&sdks.with_file_name("engines")), engines);
}

#[test]
fn the_wheel_stands_in_for_a_projects_copy_of_the_sdk() {
    let scratch = Scratch::new().unwrap();
    let (project, installed) = (new_project(&scratch, "python"), scratch.path().join("site-packages"));
    fs::remove_dir_all(project.join(".homeostat-sdk")).unwrap();
    let wheel = package("homeostat_sdk-VERSION-py3-none-any.whl");
    succeed(Command::new("python3").args(["-m", "pip", "install", "--target"]).arg(&installed).arg(wheel));
    assert!(installed.join("homeostat/py.typed").exists());
    let test = "import test_plugin; test_plugin.test_it_greets_and_becomes_ready()";
    succeed(Command::new("python3").args(["-c", test]).env("PYTHONPATH", installed).current_dir(project));
}

#[test]
fn the_npm_tarball_stands_in_for_a_projects_copy_of_the_sdk() {
    let scratch = Scratch::new().unwrap();
    let project = new_project(&scratch, "typescript");
    fs::remove_dir_all(project.join(".homeostat-sdk")).unwrap();
    let npm = |arguments: &[&str]| succeed(Command::new("npm").args(arguments).current_dir(&project));
    let tarball = package("homeostat-sdk-VERSION.tgz");
    npm(&["install", "--no-audit", "--no-fund", "--prefer-offline", tarball.to_str().unwrap()]);
    assert!(project.join("node_modules/homeostat-sdk/LICENSE").is_file());
    npm(&["test"]);
    succeed(homeostat().args(["build", "."]).current_dir(&project));
    assert!(!project.join(".homeostat-sdk").exists());
}
