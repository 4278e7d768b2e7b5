//! A real OCI registry on loopback, which asks for a login.

use std::net::{SocketAddr, TcpStream};
use std::path::PathBuf;
use std::process::Command;

use homeostat_lab::{Port, Process};

use crate::support::*;

pub const USER: &str = "tester";
pub const PASSWORD: &str = "open sesame";
const PASSWORD_IN_BCRYPT: &str = "$2b$04$Oh2jIWJee820RKDXK36FWeJimnHDfFMxLFjxmwAGPmNIkyCZP5Zd.";

pub struct Registry {
    process: Option<Process>,
    port: Port,
    folder: Scratch,
}

impl Registry {
    pub fn new() -> Self {
        let mut registry =
            Self { process: None, port: Port::reserve().unwrap(), folder: Scratch::new().unwrap() };
        let path = |name: &str| registry.folder.path().join(name);
        let config = json!({
            "version": "0.1",
            "storage": {"filesystem": {"rootdirectory": path("data")}},
            "http": {"addr": registry.address().to_string()},
            "auth": {"htpasswd": {"realm": "test", "path": path("users")}},
        });
        std::fs::write(path("users"), format!("{USER}:{PASSWORD_IN_BCRYPT}\n")).unwrap();
        std::fs::write(path("config.yaml"), config.to_string()).unwrap();
        registry.start();
        registry
    }

    pub fn start(&mut self) {
        let (mut command, address) = (Command::new(programs::registry()), self.address());
        command.arg("serve").arg(self.folder.path().join("config.yaml")).env("OTEL_TRACES_EXPORTER", "none");
        let process =
            self.process.insert(Process::start(&mut command, &self.folder.path().join("log")).unwrap());
        eventually("the registry to listen", || {
            process.check().or_fail("start the registry");
            TcpStream::connect(address)
        });
    }

    pub fn stop(&mut self) {
        self.process = None;
    }

    pub fn address(&self) -> SocketAddr {
        self.port.address()
    }

    /// The file in which the registry keeps a blob or a manifest.
    pub fn file(&self, digest: &str) -> PathBuf {
        let hex = digest.strip_prefix("sha256:").unwrap();
        self.folder.path().join(format!("data/docker/registry/v2/blobs/sha256/{}/{hex}/data", &hex[..2]))
    }
}
