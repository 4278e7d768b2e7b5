//! The real `homeostat run`, behind a proxy of its own.

use std::{
    fs,
    net::SocketAddr,
    path::PathBuf,
    process::ExitStatus,
    thread,
    time::{Duration, Instant},
};

use homeostat_lab::{Access, Client, Patch, Process, Proxy, Scratch, Signal};
use serde_json::json;

use super::{
    Match, OrFail, Plugin, PluginFolder, Request, Verb, block_on, eventually, items, launched_by, metrics,
    proxy_to, text,
};

/// How long, and over how many polls, nothing must happen for a host to count as settled.
const QUIET: Duration = Duration::from_millis(600);
const QUIET_POLLS: u32 = 4;
pub const HANDOVER: &str = "homeostat.dev/handover.v1";

/// Dropping it kills the host.
pub struct Host {
    process: Option<Process>,
    /// Sees all of the host's requests, across restarts.
    pub proxy: Proxy,
    /// For the next start. It leads through the proxy, unless it is changed.
    pub kubeconfig: PathBuf,
    /// Added to the command line at the next start.
    pub args: Vec<String>,
    /// Added to the environment at the next start.
    pub env: Vec<(String, String)>,
    /// A command that runs the host at the next start, such as `prlimit` with its options.
    pub launcher: Vec<String>,
    /// The one namespace granted to a plugin whose settings name none. None leaves it unconfined.
    pub confine_to: Option<String>,
    pub namespace: String,
    /// Leads past the proxy.
    server: Client,
    starts: usize,
    plugins: PluginFolder,
    folder: Scratch,
}

impl Host {
    pub(super) fn new(user: &Access, namespace: &str, confine_to: Option<String>) -> Self {
        let proxy = proxy_to(user);
        Self {
            process: None,
            kubeconfig: proxy.kubeconfig(),
            proxy,
            args: Vec::new(),
            env: Vec::new(),
            launcher: Vec::new(),
            confine_to,
            namespace: namespace.to_owned(),
            server: block_on(async { user.client() }).or_fail("make a client"),
            starts: 0,
            plugins: PluginFolder::empty(),
            folder: Scratch::new().unwrap(),
        }
    }

    pub fn plugins_dir(&self) -> PathBuf {
        self.plugins.path()
    }

    /// Adds or replaces the plugin's two files. It does not wait for the host to load them.
    pub fn install(&self, plugin: &Plugin) {
        let mut settings = plugin.settings.clone();
        if let Some(namespace) =
            self.confine_to.as_ref().filter(|_| settings["grant"]["namespaces"].is_null())
        {
            settings["grant"]["namespaces"] = json!([namespace]);
        }
        // The settings go first, so that the plugin never runs unconfined.
        self.write_file(&format!("{}.yaml", plugin.name), format!("{settings:#}").as_bytes());
        self.write_file(&format!("{}.wasm", plugin.name), &plugin.code);
    }

    /// Renames a file into the plugin folder.
    pub fn write_file(&self, name: &str, contents: &[u8]) {
        self.plugins.write(name, contents);
    }

    /// Removes the plugin's code. Its settings stay, so that it never runs unconfined.
    pub fn remove(&self, name: &str) {
        fs::remove_file(self.plugins_dir().join(format!("{name}.wasm"))).unwrap();
    }

    /// Starts the host, and waits until it is ready.
    #[track_caller]
    pub fn start(&mut self) {
        self.spawn();
        eventually("the host to be ready", || {
            self.process.as_mut().unwrap().check().or_fail("start the host");
            self.try_http("/readyz").and_then(|(status, body)| if status == 200 { Ok(()) } else { Err(body) })
        });
    }

    /// Starts the host, and waits for nothing.
    #[track_caller]
    pub fn spawn(&mut self) {
        assert!(self.process.is_none(), "the host is already running");
        self.starts += 1;
        let mut command = launched_by(&self.launcher);
        command.arg("run").arg("--plugins").arg(self.plugins_dir());
        command.arg("--kubeconfig").arg(&self.kubeconfig);
        command.args(["--namespace", &self.namespace, "--listen", "127.0.0.1:0"]);
        command.args(&self.args).envs(self.env.iter().cloned());
        self.process =
            Some(Process::start(&mut command, &self.log_file(self.starts)).or_fail("start the host"));
    }

    /// Fails the test if the host has exited.
    #[track_caller]
    pub fn pid(&mut self) -> u32 {
        let process = self.process.as_mut().expect("the host is not running");
        process.check().or_fail("find the host");
        process.id()
    }

    #[track_caller]
    pub fn signal(&mut self, signal: Signal) {
        self.process.as_mut().expect("the host is not running").signal(signal);
    }

    #[track_caller]
    pub fn wait_for_exit(&mut self) -> ExitStatus {
        let mut process = self.process.take().expect("the host is not running");
        eventually("the host to exit", || process.exit_status())
    }

    /// SIGTERM. The host must exit with success.
    #[track_caller]
    pub fn stop(&mut self) {
        self.signal(Signal::TERM);
        let status = self.wait_for_exit();
        assert!(status.success(), "the host ended with {status}");
    }

    /// SIGKILL.
    pub fn kill(&mut self) {
        self.process = None;
    }

    /// Every parent then gets a pass, as after a crash. With `stop` and `start`, those that are at rest get none.
    #[track_caller]
    pub fn restart(&mut self) {
        self.stop();
        let leases = format!("/apis/coordination.k8s.io/v1/namespaces/{}/leases", self.namespace);
        let forget = json!({"metadata": {"annotations": {HANDOVER: null}}});
        for lease in items(&block_on(self.server.get(&leases)).or_fail("list the Leases")["items"]) {
            if lease["metadata"]["annotations"][HANDOVER].is_string() {
                let path = format!("{leases}/{}", text(&lease["metadata"]["name"]));
                block_on(self.server.patch(&path, Patch::Merge, &forget)).or_fail("remove the handover");
            }
        }
        self.start();
    }

    /// All that the host has printed since its last start.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.log_file(self.starts)).unwrap_or_default()).into_owned()
    }

    /// Waits for a line of the log that holds `text`, and returns it.
    #[track_caller]
    pub fn wait_for_log(&self, text: &str) -> String {
        eventually(&format!("the host to log {text:?}"), || {
            self.log().lines().find(|line| line.contains(text)).map(str::to_owned)
        })
    }

    /// None until the host has said where it listens.
    pub fn address(&self) -> Option<SocketAddr> {
        let log = self.log();
        let (line, _) = log.split_once("listening on ")?.1.split_once('\n')?;
        line.split(|c: char| !c.is_ascii_digit() && c != '.' && c != ':').next()?.parse().ok()
    }

    /// The status and the body of a GET on the host's own port.
    #[track_caller]
    pub fn http(&self, path: &str) -> (u16, String) {
        self.try_http(path).or_fail("reach the host")
    }

    pub fn try_http(&self, path: &str) -> Result<(u16, String), String> {
        let url = format!("http://{}{path}", self.address().ok_or("it has not logged `listening on`")?);
        let exchange = async {
            let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).timeout(super::PATIENCE);
            let response = client.build()?.get(url).send().await?;
            Ok((response.status().as_u16(), response.text().await?))
        };
        block_on(exchange).map_err(|error: reqwest::Error| format!("{error:?}"))
    }

    /// The sum of a metric's series that have all of these labels; 0 where there is none.
    #[track_caller]
    pub fn metric(&self, name: &str, labels: &[(&str, &str)]) -> f64 {
        metrics::sum(&self.http("/metrics").1, name, labels)
    }

    /// How many passes the plugin has run since the host's last start.
    #[track_caller]
    pub fn passes(&self, plugin: &str) -> u64 {
        self.metric("homeostat_passes_total", &[("plugin", plugin)]) as u64
    }

    /// Every write that the host has sent, refused ones too, apart from the heartbeats of Leases.
    pub fn writes(&self) -> Vec<Request> {
        self.proxy.requests(&Match::writes().when(|request| request.resource != "leases"))
    }

    /// The writes to one resource, such as `deployments`, and to its subresources.
    pub fn writes_to(&self, resource: &str) -> Vec<Request> {
        self.proxy.requests(&Match::writes().resource(resource))
    }

    /// Its lists among `which`, less one for each watch that expired, as the server may let any do.
    pub fn lists_without_expiry(&self, which: Match) -> Vec<Request> {
        let mut lists = self.proxy.requests(&which.verb(Verb::List));
        for watch in self.proxy.requests(&Match::any().when(|request| request.expired)) {
            if let Some(position) = lists.iter().position(|list| list.path == watch.path) {
                lists.remove(position);
            }
        }
        lists
    }

    /// The writes to parents and children, and all else but Events, CRDs and the host's own namespace.
    pub fn object_writes(&self) -> Vec<Request> {
        let mut writes = self.writes();
        writes.retain(|write| {
            write.namespace != self.namespace
                && write.group != "homeostat.dev"
                && !["events", "customresourcedefinitions"].contains(&write.resource.as_str())
        });
        writes
    }

    /// Waits until the caches are synced, no parent is due, and no pass or write has come for a while.
    #[track_caller]
    pub fn settle(&self) {
        let poll = || {
            let scrape = self.http("/metrics").1;
            let passes = metrics::sum(&scrape, "homeostat_passes_total", &[]);
            (metrics::unfinished(&scrape), passes, self.writes().len())
        };
        eventually("the host to settle", || {
            let (first, since, mut polls) = (poll(), Instant::now(), 0);
            let (unfinished, passes, writes) = first;
            // At a pace of its own: that of a long wait would not fit between the passes of a parent with a timer.
            while unfinished == 0.0 && poll() == first {
                if polls > QUIET_POLLS && since.elapsed() > QUIET {
                    return Ok(());
                } else if since.elapsed() > QUIET / 2 {
                    // A host is quiet too while a stalled server holds back its events. One that is down fails at once.
                    _ = block_on(self.server.get("/readyz"));
                    polls += 1;
                }
                thread::sleep(QUIET / 12);
            }
            Err(format!(
                "{unfinished} caches, parents or rollouts unfinished, {passes} passes, {writes} writes"
            ))
        });
    }

    /// Settles, forgets the requests so far, and checks that no write follows.
    #[track_caller]
    pub fn assert_at_rest(&self) {
        self.settle();
        self.proxy.forget_requests();
        self.assert_no_writes();
    }

    /// Settles, and checks that there are no [`Self::object_writes`] since requests were last forgotten.
    #[track_caller]
    pub fn assert_no_writes(&self) {
        self.settle();
        let writes = self.object_writes();
        assert!(writes.is_empty(), "the host wrote: {writes:#?}");
    }

    fn log_file(&self, start: usize) -> PathBuf {
        self.folder.path().join(format!("host-{start}.log"))
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        if !thread::panicking() {
            return;
        }
        eprintln!("--- the end of the host's log");
        let log = self.log();
        log.lines().skip(log.lines().count().saturating_sub(60)).for_each(|line| eprintln!("{line}"));
        eprintln!("--- the host's last requests");
        let requests = self.proxy.requests(&Match::any().when(|request| request.resource != "leases"));
        requests[requests.len().saturating_sub(30)..].iter().for_each(|request| eprintln!("{request:?}"));
    }
}
