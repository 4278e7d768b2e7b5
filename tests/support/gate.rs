//! Stops a pass in the middle of the plugin's code, for as long as a test likes.

use std::{
    io::{BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
};

use serde_json::{Value, json};

use super::{PATIENCE, Plugin, eventually};

/// A server that a puppet probes at the start of `desire`, and that answers only when told to.
pub struct Gate(TcpListener);

/// A pass that waits at the gate. Dropping it lets the pass go on.
pub struct Waiting {
    /// The name of its parent.
    pub parent: String,
    stream: TcpStream,
}

impl Gate {
    pub fn open() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        Self(listener)
    }

    /// A puppet whose every pass comes to this gate.
    pub fn puppet(&self, mut manifest: Value) -> Plugin {
        let port = self.0.local_addr().unwrap().port();
        let endpoints = json!([{"protocol": "tcp", "to": ["127.0.0.1"], "ports": [port]}]);
        manifest["probes"] = endpoints.clone();
        let tcp = json!({"host": "127.0.0.1", "port": port, "send": "${name}\n"});
        // Longer than a test waits, so that no pass leaves by itself.
        let wait_ms = 4 * PATIENCE.as_millis();
        let probe = json!({"probe": {"tcp": tcp, "options": {"timeoutMs": wait_ms}}, "must": true});
        Plugin::puppet(manifest)
            .with(json!({
            "grant": {"probes": endpoints}, "limits": {"waitMs": wait_ms}, "config": {"script": {"reads": {"gate": probe}}},
        }))
    }

    /// Waits for the next pass to arrive.
    #[track_caller]
    pub fn wait(&self) -> Waiting {
        eventually("a pass to reach the gate", || self.arrived())
    }

    /// A pass that has arrived already.
    pub fn arrived(&self) -> Option<Waiting> {
        let (stream, _) = self.0.accept().ok()?;
        stream.set_nonblocking(false).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let parent = BufReader::new(&stream).lines().next()?.ok()?;
        Some(Waiting { parent, stream })
    }
}

impl Drop for Waiting {
    fn drop(&mut self) {
        let _ = self.stream.write_all(b"go\n");
    }
}
