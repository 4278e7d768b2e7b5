//! The other languages' toolchains. Those that the machine lacks, or has too old, are installed from conda-forge.

use std::{env, ffi::OsString, process::Command, sync::LazyLock, thread};

use homeostat_lab::Programs;

use super::{OrFail, block_on};

/// Each package and its version, with a command that succeeds where the machine's own will do.
const NEEDED: [(&str, &str, &str); 4] = [
    ("go-nocgo", "1.26", r"go version | grep -E 'go1\.(2[6-9]|[3-9][0-9])'"),
    ("nodejs", "20", "command -v npm && node -e 'process.exit(+(parseInt(process.versions.node) < 20))'"),
    ("python", "3.11", "python3 -c 'import pip, sys, venv; sys.exit(sys.version_info < (3, 11))'"),
    ("make", "4", "command -v make"),
];

/// A `PATH` on which all of them are.
pub fn path_with_toolchains() -> &'static OsString {
    static PATH: LazyLock<OsString> = LazyLock::new(|| {
        let mut folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
        for (package, version, check) in NEEDED {
            if Command::new("sh").args(["-c", check]).output().unwrap().status.success() {
                continue;
            }
            // On a thread of its own, since the caller may be inside the runtime.
            let install = thread::spawn(move || block_on(Programs::from_env().package(package, version)));
            folders
                .insert(0, install.join().unwrap().or_fail(&format!("get {package}, which the tests need")));
        }
        env::join_paths(folders).unwrap()
    });
    &PATH
}
