//! An engine's first build, on a machine whose Go is too old.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::imports::{greeter_chart, new_from};
use crate::support::*;

#[test]
fn a_go_that_is_too_old_is_passed_over_for_one_from_conda_forge() {
    let scratch = Scratch::new().unwrap();
    let at = |path: &str| scratch.path().join(path);
    // It would succeed in any command, and make no module.
    fs::write(at("go"), "#!/bin/sh\necho go version go1.19.13 linux/amd64\n").unwrap();
    fs::set_permissions(at("go"), fs::Permissions::from_mode(0o755)).unwrap();
    let others = std::env::split_paths(path_with_toolchains());
    let path = std::env::join_paths([scratch.path().to_owned()].into_iter().chain(others)).unwrap();

    let mut new = new_from(&at("web"), greeter_chart(scratch.path()));
    let ran = Ran::of(new.env("PATH", path).env("XDG_CACHE_HOME", at("cache")));
    ran.says(0, &["Building the helm engine, once", "Installing go-nocgo", "Wrote the plugin web"]);
}
