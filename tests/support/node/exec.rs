//! The kubelet's side of exec. It runs the programs of an image's package, with no input.
//!
//! It never runs a shell or `kill`, since process 1 here is this machine's. `sh -c "kill -s NAME 1"` is acted out
//! on the container's own process instead.

use std::{
    fs::{self, File},
    io::{Read, Write},
    sync::Weak,
};

use homeostat_lab::{Process, Scratch, Signal};
use serde_json::json;
use tokio_tungstenite::tungstenite::{
    Message,
    protocol::{CloseFrame, frame::coding::CloseCode},
};

use super::Node;
use crate::support::{block_on, server::accept_channels};

const SIGNALS: [(&str, Signal); 7] = [
    ("HUP", Signal::HUP),
    ("INT", Signal::INT),
    ("QUIT", Signal::QUIT),
    ("KILL", Signal::KILL),
    ("USR1", Signal::USR1),
    ("USR2", Signal::USR2),
    ("TERM", Signal::TERM),
];

/// An exit code, and what went to stdout and to stderr.
type Ended = (i32, [Vec<u8>; 2]);

pub fn serve(node: &Weak<Node>, stream: impl Read + Write) {
    let Some((mut socket, address)) = accept_channels(stream, "v5.channel.k8s.io") else { return };
    let mut send = |channel: u8, data: &[u8]| _ = socket.send(Message::binary([&[channel], data].concat()));
    let status = match node
        .upgrade()
        .ok_or("the node has stopped".to_owned())
        .and_then(|node| run(&node, &address))
    {
        Ok((code, [output, errors])) => {
            send(1, &output);
            send(2, &errors);
            let causes = json!([{"reason": "ExitCode", "message": code.to_string()}]);
            match code {
                0 => json!({"status": "Success"}),
                _ => json!({"status": "Failure", "reason": "NonZeroExitCode", "details": {"causes": causes}}),
            }
        }
        Err(message) => json!({"status": "Failure", "message": message}),
    };
    send(3, status.to_string().as_bytes());
    _ = socket.close(Some(CloseFrame { code: CloseCode::Normal, reason: "".into() }));
    while socket.read().is_ok() {}
}

fn run(node: &Node, address: &str) -> Result<Ended, String> {
    let url = reqwest::Url::parse(&format!("https://node{address}")).map_err(|error| error.to_string())?;
    let ["", "exec", namespace, pod, container] = Vec::from_iter(url.path().split('/'))[..] else {
        return Err(format!("the process node does not serve {}", url.path()));
    };
    let line: Vec<String> =
        url.query_pairs().filter(|(key, _)| key == "command").map(|(_, word)| word.into_owned()).collect();
    let pod = node.pod(namespace, pod).ok_or("pod not found")?;
    let mut containers = pod.containers.lock();
    let run =
        containers.get_mut(container).and_then(|one| one.run.as_mut()).ok_or("container not running")?;
    let (launch, program) = (run.launch.clone(), run.launch.image.find(line.first().ok_or("no command")?)?);

    let asks_for = |name: &str| program.ends_with("sh") && line[1..] == ["-c", &format!("kill -s {name} 1")];
    if let Some((_, signal)) = SIGNALS.into_iter().find(|(name, _)| asks_for(name)) {
        // From inside its namespace, process 1 gets only the signals that it has a handler for.
        if has_handler(run.process.id(), signal) {
            run.process.signal(signal);
        }
        return Ok((0, Default::default()));
    }
    drop(containers);
    if program.parent() != launch.image.programs.as_deref() {
        return Err(format!("the process node does not exec {line:?}"));
    }

    let scratch = Scratch::new().unwrap();
    let files = ["output", "errors"].map(|name| scratch.path().join(name));
    let mut command = launch.command(&Vec::from_iter(line.iter().map(|word| launch.rewrite(word))))?;
    command.stdout(File::create(&files[0]).unwrap()).stderr(File::create(&files[1]).unwrap());
    let status = block_on(Process::spawn(&mut command).map_err(|error| error.to_string())?.wait());
    Ok((status.code().unwrap_or(137), files.map(|file| fs::read(file).unwrap())))
}

fn has_handler(process: u32, signal: Signal) -> bool {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
    let caught =
        status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigCgt:")?.trim(), 16).ok());
    caught.is_some_and(|mask| mask >> (signal.as_raw() - 1) & 1 == 1)
}
