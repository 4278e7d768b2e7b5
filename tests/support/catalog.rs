//! Folders that `--catalog` and `homeostat publish` take.

use std::fs;
use std::path::Path;

use super::Plugin;

/// Puts the plugin into a folder of projects, as one that was built elsewhere.
pub fn list(plugin: &Plugin, projects: &Path) {
    let (name, dir) = (&plugin.name, projects.join(&plugin.name));
    fs::create_dir_all(&dir).unwrap();
    fs::write(dir.join("README.md"), format!("# {name}\n\nKeeps `Things`\nin order.\n\nAnd more.\n"))
        .unwrap();
    fs::write(dir.join("settings.yaml"), plugin.settings.to_string()).unwrap();
    fs::write(dir.join(format!("{name}.wasm")), &plugin.code).unwrap();
}
