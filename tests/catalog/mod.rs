//! `search`, `install` and `publish`, and `inspect` and `plan` of what is not in a file.

mod folders;
mod installing;
mod registries;

use std::fs;
use std::path::Path;

use crate::support::catalog::list;
use crate::support::*;

/// A command that is given no cluster.
fn run(folder: &Path, arguments: &[&str]) -> Ran {
    Ran::of(homeostat().current_dir(folder).env("CARGO_TARGET_DIR", target_dir()).args(arguments))
}

fn versions(report: &Value) -> Vec<&str> {
    report["plugins"][0]["versions"].as_array().unwrap().iter().map(|it| text(&it["version"])).collect()
}
