//! What the host, the plugins and the engines are built from, and under which licences.

use std::{collections::BTreeSet, fs, path::Path, process::Command};

use crate::support::*;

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
