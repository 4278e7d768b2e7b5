//! Finds the control plane's programs, and installs those that are missing into the user's cache.

mod conda;
mod release;
#[cfg(test)]
mod tests;

use std::{
    env,
    ffi::OsString,
    fs::{self, File, TryLockError},
    path::{Path, PathBuf},
    time::Duration,
};

use release::Releases;

use crate::{Error, error::cannot};

/// The minor version that is installed. A program that the user supplies may be of any version.
const KUBERNETES: &str = "1.34";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Program {
    Etcd,
    ApiServer,
    ControllerManager,
    Kubectl,
}

impl Program {
    pub fn name(self) -> &'static str {
        match self {
            Self::Etcd => "etcd",
            Self::ApiServer => "kube-apiserver",
            Self::ControllerManager => "kube-controller-manager",
            Self::Kubectl => "kubectl",
        }
    }
}

/// The places that programs come from, in the order in which they are tried.
pub struct Programs {
    assets: Option<PathBuf>,
    search_path: OsString,
    cache: Option<PathBuf>,
    releases: Releases,
}

impl Programs {
    pub fn from_env() -> Self {
        Self {
            assets: env::var_os("KUBEBUILDER_ASSETS").filter(|value| !value.is_empty()).map(PathBuf::from),
            search_path: env::var_os("PATH").unwrap_or_default(),
            cache: dirs::cache_dir().map(|cache| cache.join(format!("homeostat/kubernetes-{KUBERNETES}"))),
            releases: Releases::of_the_makers(),
        }
    }

    /// The program's absolute path. Says on standard error what it installs.
    pub async fn find(&self, program: Program) -> Result<PathBuf, Error> {
        let name = program.name();
        let in_assets = self.assets.as_ref().and_then(|assets| which::which(assets.join(name)).ok());
        if let Some(path) = in_assets.or_else(|| self.on_path(name)) {
            return std::path::absolute(&path).map_err(cannot(format!("find {}", path.display())));
        }
        let failed = |problem: String| Error::Install { program: name, problem };
        let cache =
            self.cache.as_ref().ok_or_else(|| failed("there is no home folder to keep it in".into()))?;
        let installed = || conda::installed(cache, name).or_else(|| release::installed(cache, name));
        if let Some(path) = installed() {
            return Ok(path);
        }
        let _lock = lock(cache).await?;
        // Whoever held the lock may have installed it.
        if let Some(path) = installed() {
            return Ok(path);
        }
        match conda::TOOLS.iter().find_map(|tool| self.on_path(tool)) {
            Some(tool) => conda::install(&tool, cache).await.map_err(|error| failed(error.to_string()))?,
            None => self.releases.install(program, cache).await.map_err(failed)?,
        }
        installed()
            .ok_or_else(|| failed(format!("it is not among what was installed in {}", cache.display())))
    }

    fn on_path(&self, name: &str) -> Option<PathBuf> {
        which::which_in(name, Some(&self.search_path), ".").ok()
    }
}

/// Held until the file is closed. It polls, so that the wait can be cancelled.
async fn lock(cache: &Path) -> Result<File, Error> {
    let failed = || cannot(format!("lock the cache folder {}", cache.display()));
    let file = fs::create_dir_all(cache).and_then(|()| File::create(cache.join("lock"))).map_err(failed())?;
    let mut announced = false;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(failed()(error)),
            Err(TryLockError::WouldBlock) if announced => {}
            Err(TryLockError::WouldBlock) => {
                eprintln!("Waiting for another process that is installing into {}", cache.display());
                announced = true;
            }
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
}
