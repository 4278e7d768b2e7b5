//! The other languages' toolchains. Those that the machine lacks are installed from conda-forge.

use std::{env, ffi::OsString, path::Path, process::Command, sync::LazyLock};

/// Each program with the package that has it.
const NEEDED: [(&str, &str); 4] =
    [("go", "go-nocgo=1.26"), ("npm", "nodejs=20"), ("python3", "python=3.11"), ("make", "make")];

/// A `PATH` on which all of them are.
pub fn path_with_toolchains() -> &'static OsString {
    static PATH: LazyLock<OsString> = LazyLock::new(|| {
        let mut folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
        for (program, package) in NEEDED.into_iter().filter(|(program, _)| which::which(program).is_err()) {
            let prefix = Path::new(env!("CARGO_TARGET_TMPDIR")).join("toolchains").join(program);
            if !prefix.join("finished").exists() {
                install(program, package, &prefix);
            }
            folders.push(prefix.join("bin"));
        }
        env::join_paths(folders).unwrap()
    });
    &PATH
}

fn install(program: &str, package: &str, prefix: &Path) {
    let client = ["micromamba", "mamba", "conda"].into_iter().find_map(|client| which::which(client).ok());
    let client = client
        .unwrap_or_else(|| panic!("the tests need {program}: install it, or micromamba so that they can"));
    let _ = std::fs::remove_dir_all(prefix);
    let arguments =
        ["create", "--yes", "--override-channels", "--channel", "conda-forge", package, "--prefix"];
    let output = Command::new(client).args(arguments).arg(prefix).output().unwrap();
    assert!(output.status.success(), "cannot install {package}: {}", String::from_utf8_lossy(&output.stderr));
    std::fs::write(prefix.join("finished"), "").unwrap();
}
