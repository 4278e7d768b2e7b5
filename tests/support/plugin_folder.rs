//! The folder that a host is given as `--plugins`.

use std::{fs, path::PathBuf};

use homeostat_lab::Scratch;

pub struct PluginFolder(Scratch);

impl PluginFolder {
    pub fn empty() -> Self {
        let folder = Self(Scratch::new().unwrap());
        fs::create_dir(folder.path()).unwrap();
        folder
    }

    pub fn path(&self) -> PathBuf {
        self.0.path().join("plugins")
    }

    /// By a rename, so that the host never reads half of the file.
    pub fn write(&self, name: &str, contents: &[u8]) {
        let staged = self.0.path().join(name);
        fs::write(&staged, contents).unwrap();
        fs::rename(staged, self.path().join(name)).unwrap();
    }
}
