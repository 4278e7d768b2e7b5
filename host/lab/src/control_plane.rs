//! Starts and stops etcd, the API server and the controller manager, on loopback.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, io};

use homeostat_cluster::address::escape;
use serde_json::json;

use crate::access::Access;
use crate::client::Client;
use crate::error::{ApiError, Error, cannot};
use crate::node::SimulatedNode;
use crate::port::Port;
use crate::process::{Process, Scratch, Signal};
use crate::programs::{Program, Programs};

const START_LIMIT: Duration = Duration::from_secs(180);
const ADMIN: &str = "admin";
/// etcd has no login, so it listens on sockets in the private folder. It wants their names to look like addresses.
const ETCD_URL: &str = "unix://etcd:2379";
const ETCD_PEER_URL: &str = "unix://etcd:2380";

/// The default is an API server and etcd alone.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Garbage collection, namespace deletion and the Pods of workloads all need it.
    pub controller_manager: bool,
    pub simulated_node: bool,
    /// Users beside the administrator. They may do only what RBAC gives them.
    pub users: Vec<User>,
    /// Added to the API server's flags, which they override.
    pub api_server_flags: Vec<String>,
    /// Further names and addresses for the API server's certificate.
    pub certificate_names: Vec<String>,
    /// Those of the controller manager's controllers that are not to run, by their names in `--controllers`.
    pub idle_controllers: Vec<&'static str>,
    /// Runs Go's garbage collector less often in the API server, which trades memory for speed.
    pub spends_memory: bool,
    /// The program to run, in place of the one that [`Programs`] finds.
    pub etcd: Option<PathBuf>,
}

impl Options {
    /// With the controller manager and the simulated node, so that workloads become ready.
    pub fn full() -> Self {
        Self { controller_manager: true, simulated_node: true, ..Self::default() }
    }
}

#[derive(Debug, Clone)]
pub struct User {
    pub name: String,
    pub groups: Vec<String>,
}

/// A running control plane. Dropping it stops every program and removes its data.
pub struct ControlPlane {
    // In the order in which they stop.
    node: Option<SimulatedNode>,
    controller_manager: Option<Process>,
    api_server: Option<Process>,
    etcd: Process,
    etcd_command: Command,
    api_server_command: Command,
    client: Client,
    admin: Access,
    tokens: Vec<(User, String)>,
    _port: Port,
    folder: Scratch,
}

impl ControlPlane {
    /// Returns once the control plane is ready for use. Installs the programs that are missing.
    pub async fn start(options: Options) -> Result<Self, Error> {
        let mut plane = Self::start_storage(&options).await?;
        plane.start_controllers(&options).await?;
        Ok(plane)
    }

    /// The first half of [`Self::start`]: etcd and the API server. The garbage collector knows at once of a CRD
    /// that is installed before the second half, and of a later one only after up to 30 s.
    pub async fn start_storage(options: &Options) -> Result<Self, Error> {
        let programs = Programs::from_env();
        let etcd = match &options.etcd {
            Some(program) => program.clone(),
            None => programs.find(Program::Etcd).await?,
        };
        let api_server = programs.find(Program::ApiServer).await?;

        let folder = Scratch::new()?;
        let dir = folder.path();
        let port = Port::reserve()?;
        let admin_token = new_token()?;
        let mut tokens =
            vec![(User { name: ADMIN.into(), groups: vec!["system:masters".into()] }, admin_token.clone())];
        for user in &options.users {
            tokens.push((user.clone(), new_token()?));
        }
        let admin = Access {
            server: format!("https://{}", port.address()),
            certificate: Some(write_credentials(dir, &tokens, &options.certificate_names)?),
            token: Some(admin_token),
        };
        admin.write_kubeconfig(&dir.join("kubeconfig"))?;

        let mut etcd_command = etcd_command(&etcd, dir);
        let mut plane = Self {
            node: None,
            controller_manager: None,
            api_server: None,
            etcd: Process::start(&mut etcd_command, &dir.join("etcd.log"))?,
            etcd_command,
            api_server_command: api_server_command(&api_server, dir, &port, options),
            client: admin.client()?,
            admin,
            tokens,
            _port: port,
            folder,
        };
        plane.start_api_server().await?;
        plane.wait_for(Program::ApiServer, "/api/v1/namespaces/default").await?;
        Ok(plane)
    }

    /// The second half of [`Self::start`]: the controller manager and the node, where the options have them.
    pub async fn start_controllers(&mut self, options: &Options) -> Result<(), Error> {
        if options.controller_manager {
            let program = Programs::from_env().find(Program::ControllerManager).await?;
            let dir = self.folder.path();
            let log = dir.join("kube-controller-manager.log");
            self.controller_manager =
                Some(Process::start(&mut controllers_command(&program, dir, options), &log)?);
            let first_work = "/api/v1/namespaces/default/serviceaccounts/default";
            self.wait_for(Program::ControllerManager, first_work).await?;
        }
        if options.simulated_node {
            self.node = Some(SimulatedNode::start(self.client.clone()).await?);
        }
        Ok(())
    }

    /// The administrator's kubeconfig.
    pub fn kubeconfig(&self) -> PathBuf {
        self.folder.path().join("kubeconfig")
    }

    /// A client that acts as the administrator.
    pub fn client(&self) -> &Client {
        &self.client
    }

    pub fn admin(&self) -> &Access {
        &self.admin
    }

    /// One of [`Options::users`].
    pub fn user(&self, name: &str) -> Option<Access> {
        let (_, token) = self.tokens.iter().find(|(user, _)| user.name == name)?;
        Some(Access { token: Some(token.clone()), ..self.admin.clone() })
    }

    /// Makes the ServiceAccount if it is missing, and gets a token for it that lasts a day.
    pub async fn service_account(&self, namespace: &str, name: &str) -> Result<Access, Error> {
        let account = json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": name}});
        self.client.apply(&account, namespace, "homeostat-lab").await?;
        let path = format!("/api/v1/namespaces/{}/serviceaccounts/{}/token", escape(namespace), escape(name));
        let answer = self.client.post(&path, &json!({"spec": {"expirationSeconds": 86_400}})).await?;
        Ok(Access { token: answer["status"]["token"].as_str().map(str::to_owned), ..self.admin.clone() })
    }

    /// None for a program that does not run here.
    pub fn process_id(&self, program: Program) -> Option<u32> {
        match program {
            Program::Etcd => Some(self.etcd.id()),
            Program::ApiServer => self.api_server.as_ref().map(Process::id),
            Program::ControllerManager => self.controller_manager.as_ref().map(Process::id),
            Program::Kubectl => None,
        }
    }

    /// Kills the API server. Its address stays reserved, and etcd keeps the objects.
    pub fn stop_api_server(&mut self) {
        self.api_server = None;
    }

    /// Starts the API server at the same address as before, killing it first if it runs.
    pub async fn start_api_server(&mut self) -> Result<(), Error> {
        self.stop_api_server();
        let log = self.folder.path().join("kube-apiserver.log");
        self.api_server = Some(Process::start(&mut self.api_server_command, &log)?);
        self.wait_for(Program::ApiServer, "/readyz").await
    }

    /// Copies etcd's data folder to `to`, which must not exist. etcd stands still meanwhile, so the copy is as a crash
    /// would leave it.
    pub fn snapshot_etcd(&mut self, to: &Path) -> Result<(), Error> {
        self.etcd.signal(Signal::STOP);
        let copied = copy_folder(&self.folder.path().join("etcd"), to);
        self.etcd.signal(Signal::CONT);
        copied.map_err(cannot("copy etcd's data"))
    }

    /// Starts etcd anew from a snapshot, and so takes resource versions back. It leaves the API server stopped.
    pub async fn restore_etcd(&mut self, snapshot: &Path) -> Result<(), Error> {
        self.stop_api_server();
        self.etcd.signal(Signal::KILL);
        self.etcd.wait().await;
        let data = self.folder.path().join("etcd");
        let replaced = fs::remove_dir_all(&data).and_then(|()| copy_folder(snapshot, &data));
        replaced.map_err(cannot("replace etcd's data"))?;
        for socket in [ETCD_URL, ETCD_PEER_URL].map(|url| url.trim_start_matches("unix://")) {
            fs::remove_file(self.folder.path().join(socket)).map_err(cannot("remove etcd's socket"))?;
        }
        self.etcd = Process::start(&mut self.etcd_command, &self.folder.path().join("etcd.log"))?;
        Ok(())
    }

    /// An error, with the end of its log, if one of the programs has stopped by itself.
    pub fn check(&mut self) -> Result<(), Error> {
        self.etcd.check()?;
        self.api_server.iter_mut().chain(&mut self.controller_manager).try_for_each(Process::check)
    }

    /// Waits until `path` can be read, which shows that `program` is ready.
    async fn wait_for(&mut self, program: Program, path: &str) -> Result<(), Error> {
        let started = Instant::now();
        loop {
            self.check()?;
            // The limit keeps a program that accepts connections and says nothing from hiding an exit.
            let error = match tokio::time::timeout(Duration::from_secs(10), self.client.get(path)).await {
                Ok(Ok(_)) => return Ok(()),
                Ok(Err(error)) => error,
                Err(elapsed) => ApiError::unanswered(elapsed),
            };
            let process = match program {
                Program::ControllerManager => &self.controller_manager,
                _ => &self.api_server,
            };
            if let Some(process) = process.as_ref().filter(|_| started.elapsed() > START_LIMIT) {
                return Err(process.failure(format!("was not ready within {START_LIMIT:?} ({error})")));
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }
}

fn copy_folder(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let copy = to.join(entry.file_name());
        match entry.file_type()?.is_dir() {
            true => copy_folder(&entry.path(), &copy)?,
            false => drop(fs::copy(entry.path(), copy)?),
        }
    }
    Ok(())
}

fn new_token() -> Result<String, Error> {
    let mut bytes = [0; 24];
    getrandom::fill(&mut bytes).map_err(|error| Error::Credentials(error.to_string()))?;
    Ok(hex::encode(bytes))
}

/// Writes the keys and tokens that the programs' flags name, and returns the serving certificate.
fn write_credentials(dir: &Path, tokens: &[(User, String)], names: &[String]) -> Result<String, Error> {
    let failed = |error: rcgen::Error| Error::Credentials(error.to_string());
    let names = [&["127.0.0.1".to_owned(), "localhost".to_owned()], names].concat();
    let serving = rcgen::generate_simple_self_signed(names).map_err(failed)?;
    let accounts = rcgen::KeyPair::generate().map_err(failed)?;
    let quote = |text: &str| format!("\"{}\"", text.replace('"', "\"\""));
    let line = |(user, token): &(User, String)| {
        let groups = if user.groups.is_empty() { "system:authenticated" } else { &user.groups.join(",") };
        format!("{token},{name},{name},{}\n", quote(groups), name = quote(&user.name))
    };
    for (name, contents) in [
        ("serving.crt", serving.cert.pem()),
        ("serving.key", serving.signing_key.serialize_pem()),
        ("accounts.pub", accounts.public_key_pem()),
        ("accounts.key", accounts.serialize_pem()),
        ("tokens.csv", tokens.iter().map(line).collect()),
    ] {
        fs::write(dir.join(name), contents).map_err(cannot(format!("write {name} in {}", dir.display())))?;
    }
    Ok(serving.cert.pem())
}

/// The user's environment could point a program at another cluster, or at an HTTP proxy.
fn isolated(program: &Path, dir: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(dir).env_clear().env("HOME", dir).envs(std::env::var_os("PATH").map(|v| ("PATH", v)));
    command
}

fn etcd_command(program: &Path, dir: &Path) -> Command {
    let mut command = isolated(program, dir);
    command.args([
        "--data-dir=etcd",
        "--unsafe-no-fsync",
        &format!("--listen-client-urls={ETCD_URL}"),
        &format!("--advertise-client-urls={ETCD_URL}"),
        &format!("--listen-peer-urls={ETCD_PEER_URL}"),
        &format!("--initial-advertise-peer-urls={ETCD_PEER_URL}"),
        &format!("--initial-cluster=default={ETCD_PEER_URL}"),
    ]);
    if cfg!(target_arch = "aarch64") {
        // etcd 3.4 does not start on Arm without it.
        command.env("ETCD_UNSUPPORTED_ARCH", "arm64");
    }
    command
}

fn api_server_command(program: &Path, dir: &Path, port: &Port, options: &Options) -> Command {
    let mut command = isolated(program, dir);
    command.args([
        &format!("--etcd-servers={ETCD_URL}"),
        &format!("--secure-port={}", port.address().port()),
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        "--cert-dir=.",
        "--tls-cert-file=serving.crt",
        "--tls-private-key-file=serving.key",
        "--token-auth-file=tokens.csv",
        "--authorization-mode=RBAC",
        "--service-account-key-file=accounts.pub",
        "--service-account-signing-key-file=accounts.key",
        "--service-account-issuer=https://kubernetes.default.svc",
        "--service-cluster-ip-range=10.96.0.0/16",
        "--allow-privileged",
    ]);
    if !options.controller_manager {
        // Nothing would make the ServiceAccount that this admission plugin wants for each Pod.
        command.arg("--disable-admission-plugins=ServiceAccount");
    }
    command.args(&options.api_server_flags).envs(options.spends_memory.then_some(("GOGC", "400")));
    command
}

fn controllers_command(program: &Path, dir: &Path, options: &Options) -> Command {
    let idle: String = options.idle_controllers.iter().map(|name| format!(",-{name}")).collect();
    let mut command = isolated(program, dir);
    command.args([
        "--kubeconfig=kubeconfig",
        "--leader-elect=false",
        "--secure-port=0",
        "--service-account-private-key-file=accounts.key",
        "--root-ca-file=serving.crt",
        "--kube-api-qps=500",
        "--kube-api-burst=1000",
        // The simulated node sends no heartbeats, and would be declared dead.
        &format!("--controllers=*,-nodelifecycle{idle}"),
        // The default is a system folder, which the program would try to create.
        "--flex-volume-plugin-dir=volume-plugins",
    ]);
    command
}
