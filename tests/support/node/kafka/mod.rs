//! What stands in for the image apache/kafka: the same jars, from Maven Central, and two scripts that start them.

use std::{env, fs, os::unix::fs::symlink, path::Path, path::PathBuf, process::Command};

use homeostat_lab::Programs;
use parking_lot::Mutex;

use crate::support::{Ran, block_on, repository};

/// A folder with `run`, the image's command, and `kafka-java`, which is Java with Kafka's jars.
pub fn install(version: &str) -> Result<PathBuf, String> {
    static INSTALLING: Mutex<()> = Mutex::new(());
    let (_lock, sources) = (INSTALLING.lock(), repository("tests/support/node/kafka"));
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("kafka-{version}"));
    if folder.join("run").exists() && folder.join("java").exists() {
        return Ok(folder);
    }
    _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    let (maven, java) = toolchain()?;
    let path = [java.parent().unwrap(), Path::new("/usr/bin"), Path::new("/bin")];
    let mut command = Command::new(maven);
    command.env("PATH", env::join_paths(path).unwrap()).args(["--batch-mode", "--quiet", "--file"]);
    command
        .arg(sources.join("pom.xml"))
        .arg("dependency:copy-dependencies")
        .arg(format!("-Dkafka={version}"));
    let ran = Ran::of(command.arg(format!("-DoutputDirectory={}", folder.join("libs").display())));
    if ran.code != 0 {
        return Err(format!("Maven cannot get Kafka {version}: {}{}", ran.out, ran.err));
    }
    symlink(java, folder.join("java")).unwrap();
    // `run` comes last, and marks the folder as whole.
    for script in ["kafka-java", "run"] {
        symlink(sources.join(script), folder.join(script)).unwrap();
    }
    Ok(folder)
}

/// Maven, and the `java` of a JDK from 17 on: the machine's, or else conda-forge's.
fn toolchain() -> Result<(PathBuf, PathBuf), String> {
    let check = "javac -version | grep -E ' (1[7-9]|[2-9][0-9])'";
    let has_jdk = Command::new("sh").args(["-c", check]).output().unwrap().status.success();
    if let (true, Ok(maven), Ok(java)) = (has_jdk, which::which("mvn"), which::which("java")) {
        return Ok((maven, java));
    }
    let programs =
        block_on(Programs::from_env().package("maven", "3.9")).map_err(|error| error.to_string())?;
    Ok((programs.join("mvn"), programs.join("java")))
}
