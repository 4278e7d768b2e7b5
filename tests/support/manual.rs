//! Reads the code and the commands on a page of the manual, and runs them as a reader would.

use std::{env, fs, path::Path, process::Command};

use homeostat_lab::{Program, Programs};

use super::*;

pub fn page(path: &str) -> String {
    fs::read_to_string(repository(path)).unwrap()
}

/// The page's fenced blocks in one language.
pub fn blocks(page: &str, language: &str) -> Vec<String> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).map(String::from).collect()
}

/// The lines of its `sh` blocks, without their comments.
pub fn commands(page: &str) -> Vec<String> {
    let script = blocks(page, "sh").concat().replace("\\\n", "");
    script.lines().map(|line| line.split(" #").next().unwrap().trim().to_owned()).collect()
}

/// A shell that runs this line in `folder`, with the binary under test and kubectl at hand.
pub fn shell(line: &str, folder: &Path) -> Command {
    let homeostat = homeostat();
    let kubectl = block_on(Programs::from_env().find(Program::Kubectl)).or_fail("find kubectl");
    let [ours, kubectl] =
        [Path::new(homeostat.get_program()), &kubectl].map(|it| it.parent().unwrap().to_owned());
    let mut shell = Command::new("sh");
    for (name, value) in homeostat.get_envs() {
        match value {
            Some(value) => shell.env(name, value),
            None => shell.env_remove(name),
        };
    }
    // kubectl's folder goes last, since it may have a Python too.
    let folders = [ours].into_iter().chain(env::split_paths(path_with_toolchains())).chain([kubectl]);
    let path = env::join_paths(folders).unwrap();
    shell.args(["-c", &format!("exec {line}")]).current_dir(folder);
    shell.env("PATH", path).env("CARGO_TARGET_DIR", target_dir()).env("KUBECACHEDIR", folder.join(".kube"));
    shell
}
