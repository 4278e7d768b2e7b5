//! One run of a project's server, from an empty folder to its stop.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Error, Result, anyhow, bail};
use homeostat_core::model::text::{cut, printable};
use homeostat_lab::{Process, Scratch, Signal};
use rustix::process::{Pid, getpgid, kill_process_group};

use super::definition::{OUTSIDE, Outside};

/// After this long, the user is told that the server is not ready yet.
const SILENT_WAIT: Duration = Duration::from_secs(10);
const POLL_INTERVAL: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);
/// Between SIGTERM and SIGKILL.
const GRACE: Duration = Duration::from_secs(5);
const SHOWN_LINES: usize = 15;

/// Dropping it stops the server's process group.
pub struct Server {
    // Fields drop in order, and the processes must end before their folder goes.
    process: Process,
    scratch: Scratch,
    /// Holds what the commands print.
    logs: Scratch,
    timeout: Duration,
}

impl Server {
    /// Returns once it is ready. `timeout` is for that, and for each `list`.
    pub async fn start(outside: &Outside, timeout: Duration) -> Result<Self> {
        let (scratch, logs) = (Scratch::new()?, Scratch::new()?);
        let process = Process::start(&mut outside.start_command(scratch.path()), &logs.path().join("server"));
        let process = process.with_context(|| format!("`start` in {OUTSIDE}"))?;
        let (mut server, started) = (Self { process, scratch, logs, timeout }, Instant::now());
        let mut has_spoken = false;
        while let Err(why) = server.try_list(outside).await? {
            if started.elapsed() > timeout {
                return Err(server.failure(&format!("is not ready after {} s: {why}", timeout.as_secs())));
            } else if started.elapsed() > SILENT_WAIT && !std::mem::replace(&mut has_spoken, true) {
                eprintln!("Waiting for the server of {OUTSIDE}. So far {why}");
            }
            tokio::time::sleep((started.elapsed() / 4).clamp(POLL_INTERVAL, LONGEST_PAUSE)).await;
        }
        Ok(server)
    }

    /// The file of the objects that it has made up, if there is one.
    pub fn objects(&self) -> Option<PathBuf> {
        Some(self.scratch.path().join("objects.yaml")).filter(|file| file.exists())
    }

    /// What `list` prints.
    pub async fn list(&mut self, outside: &Outside) -> Result<String> {
        self.try_list(outside).await?.map_err(|why| self.failure(&format!("cannot be listed: {why}")))
    }

    /// The inner error says how `list` ended. The outer one is for what no further try would mend.
    async fn try_list(&mut self, outside: &Outside) -> Result<Result<String, String>> {
        let (out, err) = (self.logs.path().join("list"), self.logs.path().join("list-errors"));
        let mut command = outside.list_command(self.scratch.path());
        command.stdout(fs::File::create(&out)?).stderr(fs::File::create(&err)?);
        let mut list = Process::spawn(&mut command).with_context(|| format!("`list` in {OUTSIDE}"))?;
        let ended = tokio::select! {
            ended = tokio::time::timeout(self.timeout, list.wait()) => ended,
            error = self.stopped() => return Err(error),
        };
        self.check()?;
        Ok(match ended {
            Ok(status) if status.success() => Ok(String::from_utf8_lossy(&fs::read(out)?).into_owned()),
            Ok(status) => Err(format!("`list` fails ({status}), and says:\n{}", tail(&err))),
            Err(_) => Err(format!("`list` does not end, and says:\n{}", tail(&err))),
        })
    }

    /// An error if it has stopped.
    pub fn check(&mut self) -> Result<()> {
        match self.process.exit_status() {
            None => Ok(()),
            Some(status) if status.success() => {
                bail!(self.failure("has ended, but must stay in the foreground"))
            }
            Some(status) => bail!(self.failure(&format!("has stopped ({status})"))),
        }
    }

    /// Waits until it stops by itself, which it must not.
    pub async fn stopped(&mut self) -> Error {
        loop {
            match self.check() {
                Ok(()) => tokio::time::sleep(POLL_INTERVAL).await,
                Err(error) => return error,
            }
        }
    }

    fn failure(&self, problem: &str) -> Error {
        let output = tail(&self.logs.path().join("server"));
        anyhow!("the server of {OUTSIDE} {problem}\nThe end of the server's output:\n{output}")
    }
}

/// It blocks, so that it also runs when Ctrl-C drops the work. `Process` then kills what is left of the group.
impl Drop for Server {
    fn drop(&mut self) {
        // Once it has exited, its id may be someone else's.
        let id =
            Pid::from_raw(self.process.id().cast_signed()).filter(|_| self.process.exit_status().is_none());
        if let Some(group) = id.and_then(|id| getpgid(Some(id)).ok()) {
            let _ = kill_process_group(group, Signal::TERM);
        }
        let deadline = Instant::now() + GRACE;
        while self.process.exit_status().is_none() && Instant::now() < deadline {
            std::thread::sleep(POLL_INTERVAL / 4);
        }
    }
}

fn tail(log: &Path) -> String {
    let text = String::from_utf8_lossy(&fs::read(log).unwrap_or_default()).into_owned();
    let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    let last = lines[lines.len().saturating_sub(SHOWN_LINES)..].iter();
    let shown: Vec<String> = last.map(|line| format!("  {}", printable(&cut(line, 400)))).collect();
    if shown.is_empty() { "  (nothing)".into() } else { shown.join("\n") }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const MINUTE: Duration = Duration::from_secs(60);

    fn project(start: &str, list: &str) -> (Scratch, Outside) {
        let folder = Scratch::new().unwrap();
        let definition = json!({"start": ["sh", "-c", start], "list": ["sh", "-c", list]});
        fs::write(folder.path().join(OUTSIDE), definition.to_string()).unwrap();
        let outside = Outside::of(folder.path()).unwrap().unwrap();
        (folder, outside)
    }

    #[tokio::test]
    async fn its_whole_group_gets_sigterm_and_then_its_folder_goes() {
        let child = r#"trap 'echo > stopped; exit' TERM; echo $PORT > p; mv p "$SCRATCH/port"; while :; do sleep 1; done"#;
        let (folder, outside) =
            project(&format!("({child}) & trap wait TERM; wait"), r#"cat "$SCRATCH/port""#);
        let mut server = Server::start(&outside, MINUTE).await.unwrap();
        assert_eq!(server.list(&outside).await.unwrap(), format!("{}\n", outside.port()));
        let scratch = server.scratch.path().to_owned();
        drop(server);
        assert!(folder.path().join("stopped").exists() && !scratch.exists());
    }

    #[tokio::test]
    async fn one_that_ignores_sigterm_is_killed() {
        let (_folder, outside) =
            project("trap '' TERM; echo > ready; while :; do sleep 1; done", "cat ready");
        let server = Server::start(&outside, MINUTE).await.unwrap();
        let id = Pid::from_raw(server.process.id().cast_signed());
        drop(server);
        assert!(getpgid(id).is_err());
    }

    #[tokio::test]
    async fn one_that_does_not_get_ready_is_reported_with_its_output() {
        for (start, timeout, expected) in [
            ("echo no space; exit 3", MINUTE, ["has stopped (exit status: 3)", "no space"]),
            ("true", MINUTE, ["must stay in the foreground", "(nothing)"]),
            ("exec sleep 600", Duration::from_secs(1), ["is not ready after 1 s", "`list` "]),
        ] {
            let (_folder, outside) = project(start, "exit 1");
            let error = Server::start(&outside, timeout).await.err().unwrap().to_string();
            assert!(expected.iter().all(|part| error.contains(part)), "{error}");
        }
    }
}
