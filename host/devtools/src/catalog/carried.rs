//! The catalogue that the binary carries: the sources of the repository's plugins/.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::build::cache;
use crate::embedded::{self, File, Sdk};

/// By their paths in the repository, with a Cargo workspace of those that are in Rust.
const FILES: &[File] = include!(concat!(env!("OUT_DIR"), "/plugins.rs"));
const PREFIX: &str = "plugins-";

/// The folder of its projects, in the user's cache. What cargo builds from them stays there too.
pub async fn folder() -> Result<PathBuf> {
    ensure!(
        !FILES.is_empty(),
        "this homeostat was built from packaged crates, so it carries no plugins. Name a catalogue with --catalog, \
         such as the folder plugins of a clone"
    );
    let sdks = Sdk::all().into_iter().flat_map(Sdk::files);
    let name = format!("{PREFIX}{}", embedded::fingerprint(FILES.iter().copied().chain(sdks)));
    let root = cache::folder(&name, async |root: &Path| unpack(root)).await?;
    cache::prune(PREFIX);
    Ok(root.join("plugins"))
}

fn unpack(root: &Path) -> Result<()> {
    FILES.iter().try_for_each(|(path, contents)| embedded::write(&root.join(path), contents))?;
    // A project names its SDK by the path that it has in the repository.
    Sdk::all().into_iter().try_for_each(|sdk| sdk.unpack(&root.join("sdk").join(sdk.0)))
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn the_carried_workspace_needs_nothing_else_of_the_repository() {
        let root = tempfile::tempdir().unwrap();
        unpack(root.path()).unwrap();
        let mut tree = Command::new(env!("CARGO"));
        tree.args(["tree", "--offline", "--workspace", "--edges=no-dev", "--target=wasm32-wasip2"]);
        let output = tree.current_dir(root.path()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        assert!(String::from_utf8_lossy(&output.stdout).contains("plugins/redis"));
        assert!(root.path().join("sdk/go/go.mod").is_file());
    }
}
