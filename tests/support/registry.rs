//! A real OCI registry on loopback, which asks for a login.

use std::net::{SocketAddr, TcpStream};
use std::path::PathBuf;
use std::process::Command;

use homeostat_lab::{Port, Process};

use super::server::{Pki, Server};
use super::{OrFail, Scratch, Value, eventually, json, programs, text, token_server};

pub const USER: &str = "tester";
pub const PASSWORD: &str = "open sesame";
const PASSWORD_IN_BCRYPT: &str = "$2b$04$Oh2jIWJee820RKDXK36FWeJimnHDfFMxLFjxmwAGPmNIkyCZP5Zd.";

pub struct Registry {
    process: Option<Process>,
    port: Port,
    folder: Scratch,
    token_server: Option<Server>,
}

impl Registry {
    /// Over plain HTTP, with a password.
    #[allow(clippy::new_without_default, reason = "it starts a process")]
    pub fn new() -> Self {
        let registry = Self::unconfigured();
        let users = registry.write("users", &format!("{USER}:{PASSWORD_IN_BCRYPT}\n"));
        registry.start_with(json!({"auth": {"htpasswd": {"realm": "test", "path": users}}}))
    }

    /// Over TLS, with tokens. A client needs [`Self::authority`] in `SSL_CERT_FILE`.
    pub fn secure() -> Self {
        let (mut registry, pki) = (Self::unconfigured(), Pki::for_host("127.0.0.1"));
        let files = pki.secret_data();
        let [authority, certificate, key] =
            ["ca.crt", "tls.crt", "tls.key"].map(|name| registry.write(name, text(&files[name])));
        let tokens = registry.token_server.insert(token_server::start(&pki, USER, PASSWORD));
        let (realm, service) = (format!("https://{}/token", tokens.address), token_server::SERVICE);
        registry.start_with(json!({
            "http": {"tls": {"certificate": certificate, "key": key}},
            "auth": {"token": {"realm": realm, "service": service, "issuer": service, "rootcertbundle": authority}},
        }))
    }

    fn unconfigured() -> Self {
        Self {
            process: None,
            port: Port::reserve().unwrap(),
            folder: Scratch::new().unwrap(),
            token_server: None,
        }
    }

    fn write(&self, name: &str, content: &str) -> PathBuf {
        let path = self.folder.path().join(name);
        std::fs::write(&path, content).unwrap();
        path
    }

    fn start_with(mut self, mut config: Value) -> Self {
        config["version"] = "0.1".into();
        config["storage"] = json!({"filesystem": {"rootdirectory": self.folder.path().join("data")}});
        config["http"]["addr"] = self.address().to_string().into();
        self.write("config.yaml", &config.to_string());
        self.start();
        self
    }

    pub fn authority(&self) -> PathBuf {
        self.folder.path().join("ca.crt")
    }

    /// What `docker login` would leave in `config.json`.
    pub fn docker_config(&self) -> String {
        json!({"auths": {self.address().to_string(): {"username": USER, "password": PASSWORD}}}).to_string()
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
