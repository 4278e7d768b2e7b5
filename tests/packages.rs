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

#[test]
fn the_runtime_is_built_from_no_command_line_parser_lab_or_sdk() {
    let mut tree = Command::new(env!("CARGO"));
    tree.args(["tree", "--locked", "--package=homeostat-runtime", "--edges=no-dev", "--prefix=none"]);
    let crates = succeed(tree.current_dir(repository("")));
    let crates: BTreeSet<_> = crates.lines().filter_map(|line| line.split(' ').next()).collect();
    assert!(crates.contains("homeostat-core"));
    for name in ["clap", "homeostat-devtools", "homeostat-lab", "homeostat-sdk"] {
        assert!(!crates.contains(name), "{name}");
    }
}

/// None of them asks more of a user than to pass the notice on.
const PERMISSIVE: [&str; 9] =
    ["Apache-2.0", "BSD-2-Clause", "BSD-3-Clause", "BSL-1.0", "CC0-1.0", "ISC", "MIT", "Unicode-3.0", "Zlib"];

fn is_allowed(name: &str, licence: &str) -> bool {
    // `dirs` needs option-ext. Its licence asks only that changes to its own files be shared, and there are none.
    // The public CA certificates are data, under a licence for data.
    let exceptions = [("option-ext", "MPL-2.0"), ("webpki-root-certs", "CDLA-Permissive-2.0")];
    let allows = |id: &str| PERMISSIVE.contains(&id) || exceptions.contains(&(name, id));
    spdx::Expression::parse_mode(licence, spdx::ParseMode::LAX)
        .is_ok_and(|terms| terms.evaluate(|term| term.license.id().is_some_and(|id| allows(id.name))))
}

#[test]
fn every_crate_that_the_host_or_a_plugin_is_built_from_has_a_permissive_licence() {
    for refused in ["", "GPL-3.0-only", "MIT AND MPL-2.0", "all rights reserved"] {
        assert!(!is_allowed("any", refused), "{refused}");
    }
    let mut tree = Command::new(env!("CARGO"));
    tree.args(["tree", "--locked", "--workspace", "--edges=no-dev", "--prefix=none", "--format={p}|{l}|"]);
    let crates = succeed(tree.current_dir(repository("")));
    let crates: BTreeSet<_> = (crates.lines())
        .filter_map(|line| Some((line.split(' ').next()?, line.split('|').nth(1)?)))
        .collect();
    assert!(crates.iter().any(|(name, _)| *name == "wasmtime"));
    let refused = Vec::from_iter(crates.iter().filter(|(name, licence)| !is_allowed(name, licence)));
    assert!(refused.is_empty(), "{refused:#?}");
}

/// Go modules declare no licence, so this goes by a phrase from each of Apache's, MIT's and BSD's.
#[test]
fn every_module_that_an_engine_is_built_from_has_a_permissive_licence() {
    let phrases = ["Apache License", "Permission is hereby granted", "Redistribution and use in source"];
    for engine in ["helm", "kro"] {
        let mut list = Command::new("go");
        list.args([
            "list",
            "-deps",
            "-f={{with .Module}}{{if not (or .Main .Replace)}}{{.Dir}}{{end}}{{end}}",
        ]);
        list.env("PATH", path_with_toolchains()).current_dir(repository("engines").join(engine));
        let modules = succeed(&mut list);
        assert!(modules.contains("yaml"), "{modules}");
        for module in BTreeSet::from_iter(modules.lines()) {
            let read = |name| fs::read_to_string(Path::new(module).join(name)).ok();
            let text = ["LICENSE", "LICENSE.txt", "COPYING"].into_iter().find_map(read).expect(module);
            assert!(phrases.iter().any(|phrase| text.contains(phrase)), "{module}");
        }
    }
}
