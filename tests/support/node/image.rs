//! What stands in for an image: the same program, of the same version, from conda-forge or, for Kafka, Maven Central.
//!
//! To try a version that conda-forge lacks, put its programs in `NAME-VERSION/` under `$HOMEOSTAT_TEST_IMAGES`.

use std::{env, path::PathBuf};

use homeostat_lab::Programs;

use super::kafka;
use crate::support::{OrFail, block_on};

/// The path of one of an image's programs, which is installed if it is missing.
#[track_caller]
pub fn program_of(image: &str, program: &str) -> PathBuf {
    Image::pull(image).and_then(|image| image.find(program)).or_fail(&format!("get {program} of {image}"))
}

#[derive(Clone)]
pub struct Image {
    /// Those of the package, where there is one.
    pub programs: Option<PathBuf>,
    /// Whether the image has a shell and the usual tools, for which this machine's stand in.
    pub has_shell: bool,
    /// What runs where a container names no command.
    main: &'static str,
}

impl Image {
    pub fn pull(reference: &str) -> Result<Self, String> {
        let last = reference.rsplit('/').next().unwrap_or_default();
        let (name, tag) = last.split_once(':').unwrap_or((last, "latest"));
        let (package, has_shell, main) = match name {
            "etcd" => (Some("etcd"), false, "etcd"),
            "redis" => (Some("redis-server"), true, "redis-server"),
            "kafka" => (Some("kafka"), true, "run"),
            "busybox" | "alpine" => (None, true, "sh"),
            _ => {
                return Err(format!("the process node has nothing that stands in for the image {reference}"));
            }
        };
        let version = tag.trim_start_matches('v').split('-').next().unwrap_or_default();
        let given = env::var_os("HOMEOSTAT_TEST_IMAGES")
            .map(|all| PathBuf::from(all).join(format!("{name}-{version}")));
        let install = |package: &str| match given.filter(|folder| folder.is_dir()) {
            Some(folder) => Ok(folder),
            None if package == "kafka" => kafka::install(version),
            None => {
                block_on(Programs::from_env().package(package, version)).map_err(|error| error.to_string())
            }
        };
        let programs = package.map(install).transpose()?;
        Ok(Self { programs, has_shell, main })
    }

    pub fn search_path(&self) -> Vec<PathBuf> {
        let system = ["/usr/bin", "/bin"].into_iter().filter(|_| self.has_shell).map(PathBuf::from);
        self.programs.iter().cloned().chain(system).collect()
    }

    /// Wherever the image keeps a program, it is found here by its name.
    pub fn find(&self, program: &str) -> Result<PathBuf, String> {
        let name = program.rsplit('/').next().unwrap_or_default();
        let found =
            self.search_path().into_iter().map(|folder| folder.join(name)).find(|path| path.is_file());
        found.ok_or_else(|| format!("exec: {program:?}: executable file not found in $PATH"))
    }

    /// The whole command line. As in the official images, `args` alone are a command, or flags for Redis.
    pub fn command_line(&self, command: Vec<String>, args: Vec<String>) -> Vec<String> {
        let are_flags = |first: &String| self.main == "redis-server" && first.starts_with('-');
        match command.is_empty() && args.first().is_none_or(are_flags) {
            true => [vec![self.main.to_owned()], args].concat(),
            false => [command, args].concat(),
        }
    }
}
