//! A command that goes on running, such as `homeostat dev`, and what it prints.

use std::{fs, path::Path, process::Command};

use homeostat_lab::{Process, Scratch};

use super::{Api, OrFail, PATIENCE, eventually_within};

/// Dropping it ends the command, and all that it started.
pub struct Running {
    pub process: Process,
    /// Unless this is set, a build that fails under `dev` ends the wait for anything else.
    pub builds_may_fail: bool,
    /// How much of the output has been waited for.
    read: usize,
    folder: Scratch,
}

impl Running {
    #[track_caller]
    pub fn start(command: &mut Command) -> Self {
        let folder = Scratch::new().unwrap();
        let process = Process::start(command, &folder.path().join("output")).or_fail("start the command");
        Self { process, builds_may_fail: false, read: 0, folder }
    }

    pub fn output(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.folder.path().join("output")).unwrap()).into_owned()
    }

    /// Waits for `text` after what was last waited for, and returns the rest of its line.
    #[track_caller]
    pub fn says(&mut self, text: &str) -> String {
        // A first build may have tools to fetch and every dependency to compile.
        eventually_within(PATIENCE * 10, text, || {
            let has_exited = self.process.exit_status().is_some();
            let output = self.output();
            let unread = &output[self.read..];
            let Some((line, after)) = unread.split_once(text).and_then(|(_, after)| after.split_once('\n'))
            else {
                let is_stuck = !self.builds_may_fail && unread.contains("for a fix");
                assert!(!has_exited && !is_stuck, "it gave up without saying {text:?}");
                return None;
            };
            self.read = output.len() - after.len();
            Some(line.to_owned())
        })
    }

    /// The local cluster that `dev` has started.
    #[track_caller]
    pub fn cluster(&mut self) -> Api {
        Api::new(Path::new(self.says("export KUBECONFIG=").trim_matches('\'')), "default")
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("--- what the command said\n{}", self.output());
        }
    }
}
