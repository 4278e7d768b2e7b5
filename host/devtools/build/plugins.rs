//! Lists the operators of plugins/ for `src/catalog/carried.rs`, which builds their sources into the binary.
//!
//! A packaged crate has none: cargo leaves a folder with a Cargo.toml out of a package.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::sdks;

/// The README has newcomers edit it under `cargo run`, which must not rebuild the host.
const NOT_CARRIED: &str = "webapp";

pub fn list() {
    let [own, out] = ["CARGO_MANIFEST_DIR", "OUT_DIR"].map(|name| PathBuf::from(env::var_os(name).unwrap()));
    let root = own.ancestors().nth(2).filter(|root| root.join("host/devtools") == own);
    let files = root.map(|root| carried(root, &out)).unwrap_or_default();
    let list: String =
        files.iter().map(|(name, file)| format!("({name:?}, include_bytes!({file:?})),")).collect();
    fs::write(out.join("plugins.rs"), format!("&[{list}]")).unwrap();
}

/// Each file, after its path in the repository.
fn carried(root: &Path, out: &Path) -> Vec<(PathBuf, PathBuf)> {
    let folders = fs::read_dir(root.join("plugins")).unwrap().map(|entry| entry.unwrap().path());
    let projects = folders.filter(|it| it.join("README.md").is_file() && !it.ends_with(NOT_CARRIED));
    // A new project changes one of these two. Watching all of plugins/ would rebuild the host after a project's tests.
    let mut watched = vec![root.join("Cargo.toml"), root.join("Cargo.lock")];
    let mut files = vec![root.join("Cargo.lock")];
    projects.for_each(|project| watched.extend(sdks::collect(&project, 1, &mut files)));
    watched.iter().for_each(|path| println!("cargo::rerun-if-changed={}", path.display()));
    files.sort();
    let mut files =
        Vec::from_iter(files.into_iter().map(|file| (file.strip_prefix(root).unwrap().to_owned(), file)));

    let members = files.iter().filter(|(name, _)| name.ends_with("Cargo.toml"));
    let members = Vec::from_iter(members.map(|(name, _)| name.parent().unwrap()));
    let whole = fs::read_to_string(root.join("Cargo.toml")).unwrap();
    let inherited = &whole[whole.find("[workspace.package]").unwrap()..whole.find("[profile").unwrap()];
    let workspace = out.join("workspace.toml");
    fs::write(&workspace, format!("[workspace]\nresolver = \"3\"\nmembers = {members:?}\n\n{inherited}"))
        .unwrap();
    files.push(("Cargo.toml".into(), workspace));
    files
}
