//! A contender's processes: starting and stopping them, and telling when they have nothing left to do.

use std::{
    collections::VecDeque,
    path::{Path, PathBuf},
    process::Command,
    thread,
    time::{Duration, Instant},
};

use homeostat_lab::{Access, Client, Port, Process, Program, Signal};

use super::{WORKERS, contender::Contender, server::Server, setup::measured_binary};
use crate::{
    memory::{TICK_SECONDS, cpu_seconds},
    support::{OrFail, PluginFolder, block_on, eventually_within, metrics},
    variants::Variant,
};

/// For any one wait. The slowest contender at the largest size sets it.
const PATIENCE: Duration = Duration::from_secs(10 * 60);
const LOOK: Duration = Duration::from_millis(20);
/// An operator is busy when it has used two ticks of the CPU within this time.
const BUSY_WINDOW: Duration = Duration::from_millis(200);
const QUIET: Duration = Duration::from_secs(1);
/// The share of a core below which the API server is not preparing an answer that the operator waits for.
const SERVER_IDLE: f64 = 0.25;

/// One homeostat for all of the operators, one process of a peer for each, or none for a floor.
pub struct Running<'a> {
    pub contender: Contender,
    pub server: &'a Server,
    operators: &'a [Variant],
    processes: Vec<Process>,
    log: PathBuf,
    port: Port,
    folder: PluginFolder,
}

impl<'a> Running<'a> {
    /// Starts nothing yet.
    pub fn new(contender: Contender, server: &'a Server, operators: &'a [Variant], log: &Path) -> Self {
        let (port, folder) = (Port::reserve().unwrap(), PluginFolder::empty());
        let running =
            Self { contender, server, operators, processes: Vec::new(), log: log.to_owned(), port, folder };
        operators.iter().for_each(|operator| running.deliver(&operator.name, &operator.wasm));
        running
    }

    /// Another homeostat with the same plugins, which has not started.
    pub fn replica(&self) -> Self {
        Self::new(self.contender, self.server, self.operators, &self.log)
    }

    /// Renames a component into homeostat's plugin folder.
    pub fn deliver(&self, name: &str, wasm: &[u8]) {
        self.folder.write(&format!("{name}.wasm"), wasm);
    }

    /// Returns the moment before the first process was spawned, and waits for nothing.
    pub fn start(&mut self) -> Instant {
        let (commands, began) = (self.commands(), Instant::now());
        for mut command in commands {
            command.env("KUBECONFIG", self.server.kubeconfig());
            self.processes.push(Process::start(&mut command, &self.log).or_fail("start the operator"));
        }
        began
    }

    fn commands(&self) -> Vec<Command> {
        if self.contender == Contender::Homeostat {
            let mut command = measured_binary();
            command.args(["run", "--listen", &self.port.address().to_string(), "--plugins"]);
            command.arg(self.folder.path());
            return vec![command];
        }
        let command = |operator: &Variant| {
            let mut command = self.contender.peer()?.command();
            command.env("WORKERS", WORKERS.to_string());
            command.env("OPERATOR", &operator.name).env("GROUP", &operator.group);
            Some(command)
        };
        self.operators.iter().filter_map(command).collect()
    }

    /// For a profiler.
    pub fn announce(&self, stage: &str) {
        if let [pid] = self.pids()[..] {
            println!("    {stage}: {} has the pid {pid}", self.contender.name());
        }
    }

    pub fn signal(&mut self, signal: Signal) {
        self.processes.iter_mut().for_each(|process| process.signal(signal));
    }

    /// By SIGTERM.
    pub fn stop(&mut self) {
        self.signal(Signal::TERM);
        for mut process in self.processes.drain(..) {
            eventually_within(PATIENCE, "the operator to exit", || process.exit_status());
        }
    }

    fn pids(&self) -> Vec<u32> {
        self.processes.iter().map(Process::id).collect()
    }

    /// The sum over the processes.
    pub fn total(&self, usage: fn(u32) -> f64) -> f64 {
        self.pids().into_iter().map(usage).sum()
    }

    /// Fails, with the end of the log, if a process has exited.
    pub fn check(&mut self) {
        self.processes.iter_mut().try_for_each(Process::check).or_fail("keep the operator running");
    }

    /// Runs `work`, which waits on the contender, and fails if that exits or takes for ever.
    pub fn wait_for<T>(&mut self, what: &str, work: impl Future<Output = T>) -> T {
        let supervise = async {
            let began = Instant::now();
            while began.elapsed() < PATIENCE {
                tokio::time::sleep(Duration::from_millis(500)).await;
                self.check();
            }
            panic!("waited {PATIENCE:?} for {what}: see {}", self.log.display())
        };
        block_on(async {
            tokio::select! {
                outcome = work => outcome,
                never = supervise => never,
            }
        })
    }

    /// Waits for a second in which neither the operator nor the API server is busy. Returns the last moment
    /// at which the operator was, if there was one.
    pub fn wait_until_quiet(&mut self) -> Option<Instant> {
        let (began, api_server) = (Instant::now(), self.server.pid(Program::ApiServer));
        // The newest first: a time, and the CPU of the operator and of the server until then.
        let mut looks: VecDeque<(Instant, f64, f64)> = VecDeque::new();
        let mut last_busy = None;
        loop {
            let (now, own, servers) = (Instant::now(), self.total(cpu_seconds), cpu_seconds(api_server));
            let ago = |span: Duration| looks.iter().find(|(then, ..)| now - *then >= span);
            let has_run = looks.front().is_some_and(|(_, then, _)| own > *then);
            let window = ago(BUSY_WINDOW).or(looks.back());
            if has_run && window.is_some_and(|(_, then, _)| own - then > 1.5 * TICK_SECONDS) {
                last_busy = Some(now);
            }
            let server_is_idle =
                ago(QUIET).is_some_and(|(_, _, then)| servers - then < SERVER_IDLE * QUIET.as_secs_f64());
            if server_is_idle && last_busy.is_none_or(|then| now - then >= QUIET) {
                return last_busy;
            }
            assert!(now - began < PATIENCE, "the operator never went quiet: see {}", self.log.display());
            self.check();
            looks.push_front((now, own, servers));
            thread::sleep(LOOK);
        }
    }

    /// Waits until homeostat says that all of its plugins are live, have been switched more than `reloads` times
    /// and have nothing to do. Returns how many times that was. A quiet CPU may only be a starved one, which
    /// must not decide a count of writes.
    pub fn wait_until_idle(&mut self, reloads: Option<f64>) -> f64 {
        if self.contender != Contender::Homeostat {
            return 0.0;
        }
        let client = self.client();
        eventually_within(PATIENCE, "homeostat to be idle", || {
            self.check();
            let sheet = block_on(client.get("/metrics")).map_err(|error| error.to_string())?;
            let sheet = sheet.as_str().unwrap_or_default();
            let plugins =
                |state: &str| metrics::sum(sheet, "homeostat_plugin_state", &[("state", state)]) as usize;
            let rejected = plugins("Refused") + plugins("Held");
            assert!(rejected == 0, "homeostat rejected a plugin: see {}", self.log.display());
            let (live, busy) = (plugins("Live"), metrics::unfinished(sheet));
            let switches = metrics::sum(sheet, "homeostat_reloads_total", &[]);
            let is_idle = live == self.operators.len() && busy == 0.0 && Some(switches) > reloads;
            is_idle.then_some(switches).ok_or(format!("{live} plugins live, {busy} things to do"))
        })
    }

    /// Waits until a homeostat that holds no lease has done all that it does ahead.
    pub fn wait_until_standing_by(&mut self) {
        let client = self.client();
        eventually_within(PATIENCE, "the standby to be ready", || {
            self.check();
            let get = |path| block_on(client.get(path)).map_err(|error| error.to_string());
            let sheet = get("/readyz").and_then(|_| get("/metrics"))?;
            let busy = metrics::unfinished(sheet.as_str().unwrap_or_default());
            (busy == 0.0).then_some(()).ok_or(format!("{busy} things to do"))
        });
        self.wait_until_quiet();
    }

    /// Of homeostat's own port.
    fn client(&self) -> Client {
        let host =
            Access { server: format!("http://{}", self.port.address()), certificate: None, token: None };
        block_on(async { host.client() }).or_fail("make a client")
    }
}
