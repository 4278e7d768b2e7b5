//! Keeps the tools that builds fetch, and what is slow to make from them, in the user's cache folder.

use std::{
    fs::{self, File, TryLockError},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result};

/// The folder called `name`, which `fill` fills the first time. The name holds every version that matters.
///
/// Other builds wait meanwhile. It is filled in place, since tools write their own path into what they
/// install, and what an interrupted attempt left is removed first.
pub(super) async fn folder(name: &str, fill: impl AsyncFnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let root = dirs::cache_dir().context("there is no cache folder for tools. Set XDG_CACHE_HOME")?;
    folder_in(&root.join("homeostat/tools"), name, fill).await
}

async fn folder_in(root: &Path, name: &str, fill: impl AsyncFnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let folder = root.join(name);
    let done = folder.join(".complete");
    if done.exists() {
        return Ok(folder);
    }
    let unwritable = || format!("cannot write {}. Set XDG_CACHE_HOME to use another cache", folder.display());
    let _lock = lock(root, name).await.with_context(unwritable)?;
    if !done.exists() {
        let clear = if folder.exists() { fs::remove_dir_all(&folder) } else { Ok(()) };
        clear.and_then(|()| fs::create_dir(&folder)).with_context(unwritable)?;
        fill(&folder).await?;
        fs::write(done, "").with_context(unwritable)?;
    }
    Ok(folder)
}

async fn lock(root: &Path, name: &str) -> std::io::Result<File> {
    fs::create_dir_all(root)?;
    let file = File::create(root.join(format!("{name}.lock")))?;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) => tokio::time::sleep(Duration::from_millis(50)).await,
            Err(TryLockError::Error(error)) => return Err(error),
        }
    }
}

#[cfg(test)]
mod tests {
    use anyhow::bail;

    use super::*;

    #[tokio::test]
    async fn a_folder_is_filled_once_and_afresh_after_a_failure() {
        let root = tempfile::tempdir().unwrap();
        let failed = folder_in(root.path(), "tool", async |folder: &Path| {
            fs::write(folder.join("half"), "")?;
            bail!("the download broke")
        });
        assert!(failed.await.is_err());

        let fill = async |folder: &Path| {
            File::create_new(root.path().join("only-once"))?;
            tokio::task::yield_now().await;
            Ok(fs::write(folder.join("whole"), "")?)
        };
        let (one, other) =
            tokio::join!(folder_in(root.path(), "tool", fill), folder_in(root.path(), "tool", fill));
        let folder = one.unwrap();
        assert_eq!(folder, other.unwrap());
        assert!(folder.join("whole").exists() && !folder.join("half").exists());
    }
}
