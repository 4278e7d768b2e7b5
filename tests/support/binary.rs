//! The binary under test, and the folders that it works in.

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
    process::Command,
};

/// A path from the root of the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().join(path)
}

/// The repository's build cache, for `CARGO_TARGET_DIR`.
pub fn target_dir() -> &'static Path {
    Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap()
}

/// The cache of compiled code that all hosts and commands share.
pub fn code_cache() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("compiled")
}

/// The real binary. It shares one cache of compiled code, and finds no cluster unless it is given one.
pub fn homeostat() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_homeostat"));
    command
        .env("HOMEOSTAT_CACHE_DIR", code_cache())
        .env("KUBECONFIG", "/nonexistent/kubeconfig")
        .env_remove("KUBERNETES_SERVICE_HOST")
        .env_remove("HOMEOSTAT_CATALOG")
        .env("PATH", super::path_with_toolchains())
        .env("NO_COLOR", "1");
    command
}

/// The same, as the last argument of `launcher`, if that is not empty.
pub fn launched_by(launcher: &[impl AsRef<OsStr>]) -> Command {
    let (plain, Some((program, arguments))) = (homeostat(), launcher.split_first()) else {
        return homeostat();
    };
    let mut command = Command::new(program);
    command.args(arguments).arg(plain.get_program());
    for (name, value) in plain.get_envs() {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    command
}
