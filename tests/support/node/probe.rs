//! Readiness probes. They run more often than their spec says, so that tests need not wait.

use std::{
    io::{Read, Write},
    net::{SocketAddr, TcpStream},
    process::Stdio,
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use homeostat_lab::Process;
use serde_json::Value;

use super::{items, launch::Launch, text};

const PERIOD_WHILE_UNREADY: Duration = Duration::from_millis(250);
const PERIOD_WHILE_READY: Duration = Duration::from_secs(1);
/// Added to each probe's timeout, for a loaded machine.
const LENIENCE: Duration = Duration::from_secs(2);

/// The readiness of one run of a container.
pub struct Readiness {
    pub is_ready: bool,
    failures: u64,
    due: Instant,
    under_way: Option<JoinHandle<bool>>,
}

impl Readiness {
    pub fn new() -> Self {
        Self { is_ready: false, failures: 0, due: Instant::now(), under_way: None }
    }

    pub fn tend(&mut self, launch: &Launch, container: &Value) {
        let Some(probe) = container.get("readinessProbe") else {
            self.is_ready = true;
            return;
        };
        if let Some(ended) = self.under_way.take_if(|thread| thread.is_finished()) {
            self.failures = if ended.join().unwrap() { 0 } else { self.failures + 1 };
            let threshold = probe["failureThreshold"].as_u64().unwrap_or(3);
            self.is_ready = self.failures < if self.is_ready { threshold } else { 1 };
            let is_steady = self.is_ready && self.failures == 0;
            self.due = Instant::now() + if is_steady { PERIOD_WHILE_READY } else { PERIOD_WHILE_UNREADY };
        }
        if self.under_way.is_none() && self.due <= Instant::now() {
            let (launch, container) = (launch.clone(), container.clone());
            self.under_way = Some(thread::spawn(move || passes(&launch, &container).unwrap_or(false)));
        }
    }
}

/// The number of a port that is given by its number, or by its name in one of these containers.
pub fn port_number(port: &Value, containers: &[Value]) -> Option<u16> {
    let mut declared = containers.iter().flat_map(|container| items(&container["ports"]));
    let number =
        port.as_u64().or_else(|| declared.find(|one| one["name"] == *port)?["containerPort"].as_u64());
    number?.try_into().ok()
}

fn passes(launch: &Launch, container: &Value) -> Option<bool> {
    let probe = &container["readinessProbe"];
    let timeout = Duration::from_secs(probe["timeoutSeconds"].as_u64().unwrap_or(1)) + LENIENCE;
    if let Some(exec) = probe.get("exec") {
        let line: Vec<String> =
            items(&exec["command"]).iter().map(|word| launch.rewrite(text(word))).collect();
        let mut command = launch.command(&line).ok()?;
        let mut process = Process::spawn(command.stdout(Stdio::null()).stderr(Stdio::null())).ok()?;
        let started = Instant::now();
        while process.exit_status().is_none() && started.elapsed() < timeout {
            thread::sleep(Duration::from_millis(10));
        }
        return Some(process.exit_status()?.success());
    }
    let target = probe.get("httpGet").or(probe.get("tcpSocket"))?;
    let port = port_number(&target["port"], std::slice::from_ref(container))?;
    let address = SocketAddr::from((launch.address, port));
    let mut stream = TcpStream::connect_timeout(&address, timeout).ok()?;
    let Some(path) = target["path"].as_str() else { return Some(true) };
    stream.set_read_timeout(Some(timeout)).ok()?;
    stream.write_all(format!("GET {path} HTTP/1.0\r\nHost: {address}\r\n\r\n").as_bytes()).ok()?;
    let mut start = [0; "HTTP/1.0 200".len()];
    stream.read_exact(&mut start).ok()?;
    Some(matches!(start, [.., b'2' | b'3', _, _]))
}
