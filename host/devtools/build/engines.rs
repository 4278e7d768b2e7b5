//! Lists the files of engines/ for `src/embedded.rs`, which builds them into the binary. The folder is a link, as those in sdk/ are.

use std::path::{Path, PathBuf};
use std::{env, fs};

pub fn list() {
    let root = Path::new(&env::var_os("CARGO_MANIFEST_DIR").unwrap()).join("engines");
    println!("cargo::rerun-if-changed={}", root.display());
    let mut files = carried_below(&root);
    files.sort();
    let entry =
        |file: &PathBuf| format!("({:?}, include_bytes!({file:?})),", file.strip_prefix(&root).unwrap());
    let list: String = files.iter().map(entry).collect();
    fs::write(Path::new(&env::var_os("OUT_DIR").unwrap()).join("engines.rs"), format!("&[{list}]")).unwrap();
}

fn carried_below(folder: &Path) -> Vec<PathBuf> {
    let is_carried = |path: &PathBuf| {
        let name = path.file_name().unwrap().to_str().unwrap();
        !(name.starts_with('.') || name == "testdata" || name.ends_with("_test.go"))
    };
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).filter(is_carried);
    paths.flat_map(|path| if path.is_dir() { carried_below(&path) } else { vec![path] }).collect()
}
