//! The other languages' toolchains. Those that the machine lacks are installed from conda-forge.

use std::{env, ffi::OsString, sync::LazyLock, thread};

use homeostat_lab::Programs;

use super::{OrFail, block_on};

/// Each program with the package that has it, and its version.
const NEEDED: [(&str, &str, &str); 4] = [
    ("go", "go-nocgo", "1.26"),
    ("npm", "nodejs", "20"),
    ("python3", "python", "3.11"),
    ("make", "make", "4"),
];

/// A `PATH` on which all of them are.
pub fn path_with_toolchains() -> &'static OsString {
    static PATH: LazyLock<OsString> = LazyLock::new(|| {
        let mut folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
        for (program, package, version) in
            NEEDED.into_iter().filter(|(program, ..)| which::which(program).is_err())
        {
            // On a thread of its own, since the caller may be inside the runtime.
            let install = thread::spawn(move || block_on(Programs::from_env().package(package, version)));
            folders.push(install.join().unwrap().or_fail(&format!("get {program}, which the tests need")));
        }
        env::join_paths(folders).unwrap()
    });
    &PATH
}
