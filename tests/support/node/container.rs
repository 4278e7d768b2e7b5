//! One container: its process, its restarts and its status.

use std::{
    fs,
    os::unix::process::ExitStatusExt,
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use homeostat_lab::{Process, Signal};
use serde_json::{Value, json};

use super::{Node, image::Image, launch::Launch, now, pod::Pod, probe::Readiness, text};

/// The wait before a restart grows by this with each short run. A kubelet's is far longer.
const BACKOFF: Duration = Duration::from_millis(250);
const MAX_BACKOFF_STEPS: u32 = 8;
const LONG_RUN: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Container {
    pub run: Option<Run>,
    /// The image of the latest run, or of the next.
    image: String,
    pulling: Option<JoinHandle<Result<Image, String>>>,
    pulled: Option<Result<Image, String>>,
    starts: u32,
    short_runs: u32,
    not_before: Option<Instant>,
    /// The `waiting` of its status, while it is to run and does not.
    waiting: Option<Value>,
    /// The `terminated` of each run that has ended.
    ends: Vec<Value>,
}

pub struct Run {
    pub process: Process,
    pub launch: Launch,
    readiness: Readiness,
    started: (Instant, String),
    kill_at: Option<Instant>,
}

impl Container {
    /// The exit code of its last run, unless it is running or has never run.
    pub fn exit_code(&self) -> Option<i64> {
        self.ends.last().filter(|_| self.run.is_none())?["exitCode"].as_i64()
    }

    pub fn has_started(&self) -> bool {
        self.starts > 0
    }

    pub fn is_ready(&self) -> bool {
        self.run.as_ref().is_some_and(|run| run.readiness.is_ready)
    }

    /// Whether it has ended and, under this restart policy, stays so.
    pub fn is_done(&self, policy: &str) -> bool {
        self.exit_code().is_some_and(|code| policy == "Never" || (policy == "OnFailure" && code == 0))
    }

    /// Takes note of an exit.
    pub fn reap(&mut self) {
        let Some(status) = self.run.as_mut().and_then(|run| run.process.exit_status()) else { return };
        let run = self.run.take().unwrap();
        let code = status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(128);
        let message = fs::read_to_string(&run.launch.termination_message).ok();
        self.short_runs = if run.started.0.elapsed() < LONG_RUN { self.short_runs + 1 } else { 0 };
        self.end(code, if code == 0 { "Completed" } else { "Error" }, message, &run.started.1);
    }

    fn end(&mut self, code: i32, reason: &str, message: Option<String>, started: &str) {
        self.not_before = Some(Instant::now() + BACKOFF * self.short_runs.min(MAX_BACKOFF_STEPS));
        self.ends.push(json!({
            "exitCode": code, "reason": reason, "message": message, "startedAt": started, "finishedAt": now(),
        }));
    }

    /// One step towards running as `spec` says.
    pub fn keep_running(&mut self, node: &Node, pod: &Pod, spec: &Value, grace: Duration) {
        match &mut self.run {
            Some(_) if spec["image"] != *self.image => self.stop(grace),
            Some(run) => run.readiness.tend(&run.launch, spec),
            None => {
                let waits = self.start(node, pod, spec).err();
                self.waiting = waits.map(|(reason, message)| json!({"reason": reason, "message": message}));
            }
        }
    }

    /// An error is a reason and a message that say what it waits for.
    fn start(&mut self, node: &Node, pod: &Pod, spec: &Value) -> Result<(), (&'static str, String)> {
        if spec["image"] != *self.image {
            let image = text(&spec["image"]).to_owned();
            (self.image, self.pulled) = (image.clone(), None);
            self.pulling = Some(thread::spawn(move || Image::pull(&image)));
        }
        if let Some(ended) = self.pulling.take_if(|thread| thread.is_finished()) {
            self.pulled = Some(ended.join().unwrap());
        }
        let idle = if self.has_started() { "CrashLoopBackOff" } else { "ContainerCreating" };
        let image = self.pulled.clone().ok_or((idle, String::new()))?.map_err(|why| ("ErrImagePull", why))?;
        if node.held.lock().contains(&pod.name) || self.not_before.is_some_and(|time| Instant::now() < time) {
            return Err((idle, String::new()));
        }
        let launch = Launch::prepare(node, pod, spec, image).map_err(|why| {
            thread::sleep(BACKOFF);
            ("CreateContainerConfigError", why)
        })?;
        self.starts += 1;
        let log = node.log_file(&pod.namespace, &pod.name);
        let spawn = |mut command| Process::start(&mut command, &log).map_err(|error| error.to_string());
        match launch.main_command(spec).and_then(spawn) {
            Ok(process) => {
                let started = (Instant::now(), now());
                self.run = Some(Run { process, launch, readiness: Readiness::new(), started, kill_at: None });
            }
            Err(why) => {
                self.short_runs += 1;
                self.end(128, "StartError", Some(why), &now());
            }
        }
        Ok(())
    }

    /// One step towards having stopped: SIGTERM, and SIGKILL after `grace`.
    pub fn stop(&mut self, grace: Duration) {
        self.waiting = self.waiting.take().filter(|_| !self.has_started());
        let Some(run) = &mut self.run else { return };
        if run.kill_at.is_none() {
            run.process.signal(Signal::TERM);
        }
        let kill_at = Instant::now() + grace;
        if *run.kill_at.insert(run.kill_at.unwrap_or(kill_at).min(kill_at)) <= Instant::now() {
            self.kill();
        }
    }

    pub fn kill(&mut self) {
        while let Some(run) = &mut self.run {
            run.process.signal(Signal::KILL);
            thread::sleep(Duration::from_millis(2));
            self.reap();
        }
    }

    pub fn status(&self, spec: &Value) -> Value {
        let mut ends = self.ends.iter().rev().map(|end| json!({"terminated": end}));
        let state = match (&self.run, &self.waiting) {
            (Some(run), _) => json!({"running": {"startedAt": run.started.1}}),
            (None, Some(waiting)) => json!({"waiting": waiting}),
            (None, None) => ends.next().unwrap_or(json!({"waiting": {"reason": "PodInitializing"}})),
        };
        json!({
            "name": spec["name"],
            "image": if self.run.is_some() { &self.image } else { text(&spec["image"]) },
            "imageID": "",
            "ready": self.is_ready(),
            "started": self.run.is_some(),
            "restartCount": self.starts.saturating_sub(1),
            "state": state,
            "lastState": ends.next().unwrap_or(json!({})),
        })
    }
}
