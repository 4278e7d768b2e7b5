//! Lists the files of sdk/ for `src/embedded.rs`, which builds them into the binary.
//!
//! This crate's sdk/ holds links to the repository's, since a package holds only what is below its own folder.

use std::path::{Path, PathBuf};
use std::{env, fs};

/// What a language's tools leave behind, wherever they run.
const LITTER: [&str; 4] = ["__pycache__", "node_modules", "target", "venv"];

/// What an SDK needs only in this repository. `src/embedded.rs` adds the licence and the contract to each.
const NOT_CARRIED: [&str; 3] = ["LICENSE", "check", "tests"];

/// Ends the name of a Cargo.toml that is carried, since cargo leaves a folder with one out of a package.
const DISGUISE: &str = ".in";

pub fn list() {
    let root = Path::new(&env::var_os("CARGO_MANIFEST_DIR").unwrap()).join("sdk");
    let mut files = Vec::new();
    for path in collect(&root, 0, &mut files) {
        println!("cargo::rerun-if-changed={}", path.display());
    }
    // A new link in sdk/ is not watched yet, but comes with a module here.
    println!("cargo::rerun-if-changed=src/build");
    files.sort();
    let entry = |file: &PathBuf| {
        let name = file.strip_prefix(&root).unwrap().to_str().unwrap();
        format!("({:?}, include_bytes!({file:?})),", name.trim_end_matches(DISGUISE))
    };
    let list: String = files.iter().map(entry).collect();
    fs::write(Path::new(&env::var_os("OUT_DIR").unwrap()).join("sdk.rs"), format!("&[{list}]")).unwrap();
}

/// Returns what cargo should watch. It watches a folder with all that is below it, so one that holds
/// litter is watched by its other entries: running an SDK's tests must not rebuild the host.
pub fn collect(folder: &Path, depth: usize, files: &mut Vec<PathBuf>) -> Vec<PathBuf> {
    let (mut watched, mut is_whole) = (Vec::new(), true);
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_name().unwrap().to_str().unwrap();
        let is_litter = LITTER.contains(&name) || (name.starts_with('.') && path.is_dir());
        if is_litter || (depth == 1 && NOT_CARRIED.contains(&name)) {
            is_whole = false;
        } else if path.is_dir() {
            let below = collect(&path, depth + 1, files);
            is_whole &= below == [path];
            watched.extend(below);
        } else {
            files.push(path.clone());
            watched.push(path);
        }
    }
    if is_whole { vec![folder.to_owned()] } else { watched }
}
