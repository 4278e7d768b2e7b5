//! `homeostat dev`: a cluster, a host and a plugin that is rebuilt on every save.
//!
//! Two loops run side by side. The rebuilder turns saves into versions; the session hands those to the
//! host, and prints what happens in the cluster.

mod describe;
mod examples;
mod file_watcher;
mod host;
mod monitor;
mod rebuilder;
mod say;
mod target;

use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use homeostat_core::plugin::program::Program;
use homeostat_core::plugin::rbac::{MissingRoles, missing_roles};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc;

use self::examples::Examples;
use self::host::HostProcess;
use self::monitor::Monitor;
use self::rebuilder::{BuildEvent, Rebuilder};
use self::say::{Tone, say};
use self::target::DevCluster;
use crate::cli::cluster_flags::ClusterFlags;
use crate::cli::compilation::Compilation;
use crate::outside::{Expansion, OUTSIDE, Outside, Server};

const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// The project's server may have to install something first.
const SERVER_TIMEOUT: Duration = Duration::from_secs(600);
/// With `--bare`, replaces the project's name in the path of the kubeconfig.
const NO_PROJECT: &str = "_bare";

/// Run a plugin project on a local cluster, and reload it on every save
///
/// Starts a real control plane with a simulated node, and the server of outside.yaml if there is one. Builds the plugin,
/// runs it with the project's settings.yaml, applies the objects in examples/, and shows what becomes of them. Ctrl-C
/// stops it all.
#[derive(clap::Args)]
#[command(mut_arg("kubeconfig", |it| it.help("Use this file's cluster, and start none. KUBECONFIG is never read")))]
#[command(mut_arg("context", |it| it.requires("kubeconfig")))]
pub struct Args {
    /// The plugin project's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Start only the local cluster and its host, with no project: a place to try `push` and the other commands
    #[arg(long, conflicts_with_all = ["dir", "kubeconfig"])]
    bare: bool,
    #[command(flatten)]
    cluster: ClusterFlags,
    #[command(flatten)]
    compilation: Compilation,
}

pub async fn run(args: Args) -> Result<ExitCode> {
    let listen = |kind| signal(kind).context("cannot listen for signals");
    let (mut interrupt, mut terminate) = (listen(SignalKind::interrupt())?, listen(SignalKind::terminate())?);
    let mut told_to_stop = async || tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} };

    let outside = if args.bare { None } else { Outside::of(&args.dir)? };
    let (outside, expansion) = match outside.as_ref() {
        Some(_) if args.cluster.kubeconfig.is_some() => (None, Expansion::NotStarted),
        outside => (outside, Expansion::of(outside)),
    };
    let rebuilder = if args.bare {
        None
    } else {
        Some(Rebuilder::open(&args.dir, expansion, args.compilation.sandbox()?)?)
    };
    let dir = rebuilder.as_ref().map_or(Path::new(NO_PROJECT), Rebuilder::dir).to_owned();
    let (sender, events) = mpsc::unbounded_channel();
    let mut session = None;
    let work = async {
        session.insert(Session::start(&dir, outside, expansion, &args).await?).follow(events, args.bare).await
    };
    let build = async {
        match rebuilder {
            Some(rebuilder) => rebuilder.run(sender.clone()).await,
            None => std::future::pending().await,
        }
    };
    tokio::select! {
        () = told_to_stop() => {}
        never = build => match never {},
        Err(error) = work => return Err(error),
    }

    if let Some(mut session) = session {
        // On a cluster that lives on, a pass should not be cut off halfway.
        if !session.target.is_local() {
            say(
                Tone::Plain,
                "Stopping",
                "once the passes in flight have finished. Press Ctrl-C again not to wait",
            );
            tokio::select! {
                () = session.host.stop() => {}
                () = told_to_stop() => {}
            }
        }
    }
    say(Tone::Good, "Stopped", "all that dev started");
    Ok(ExitCode::SUCCESS)
}

struct Session {
    // Fields drop in order, and the host must stop before its cluster.
    host: HostProcess,
    server: Option<Server>,
    monitor: Monitor,
    examples: Examples,
    target: DevCluster,
    to_follow: Option<Program>,
    examples_are_due: bool,
}

impl Session {
    async fn start(dir: &Path, outside: Option<&Outside>, expansion: Expansion, args: &Args) -> Result<Self> {
        let target = async {
            match &args.cluster.kubeconfig {
                Some(kubeconfig) => DevCluster::given(kubeconfig, args.cluster.context.clone()).await,
                None => DevCluster::start(dir).await,
            }
        };
        let server = async {
            let Some(outside) = outside else { return Ok(None) };
            let server = Server::start(outside, SERVER_TIMEOUT).await?;
            say(
                Tone::Good,
                "Started",
                format!(
                    "the server of {OUTSIDE} on port {}, which is ${{PORT}} in settings.yaml",
                    outside.port()
                ),
            );
            anyhow::Ok(Some(server))
        };
        let (target, server) = tokio::try_join!(target, server)?;
        let made_up = server.as_ref().and_then(Server::objects);
        Ok(Self {
            host: HostProcess::start(&target, args.compilation.cache_dir.as_deref())?,
            monitor: Monitor::new(target.cluster.clone()),
            examples: Examples::new(dir, made_up, expansion, target.client.clone(), target.is_local()),
            server,
            target,
            to_follow: None,
            examples_are_due: false,
        })
    }

    /// Ends only if the host, the control plane or the project's server does.
    async fn follow(
        &mut self,
        mut events: mpsc::UnboundedReceiver<BuildEvent>,
        is_bare: bool,
    ) -> Result<Infallible> {
        if is_bare {
            self.target.print_intro();
            say(Tone::Good, "Waiting", "for `homeostat push FILE.wasm`. Ctrl-C stops");
        }
        let mut is_introduced = false;
        loop {
            if let Ok(Some(event)) = tokio::time::timeout(POLL_INTERVAL, events.recv()).await {
                // After the first build, whose messages would push it off the screen.
                if !std::mem::replace(&mut is_introduced, true) {
                    self.target.print_intro();
                    say(Tone::Good, "Watching", "for saves. Ctrl-C stops");
                }
                self.handle(event).await?;
            }
            self.target.check()?;
            self.server.as_mut().map_or(Ok(()), Server::check)?;
            self.host.poll().await?;
            // By then its CRDs are served.
            if self.host.serves() && !self.host.is_deciding() {
                if let Some(program) = self.to_follow.take() {
                    self.monitor.follow(&program).await;
                }
                if std::mem::take(&mut self.examples_are_due) {
                    self.examples.apply().await;
                }
            }
            self.monitor.poll();
        }
    }

    async fn handle(&mut self, event: BuildEvent) -> Result<()> {
        match event {
            BuildEvent::Version(version) => {
                let manifest = &version.program.manifest;
                if let Some(missing) = missing_roles(manifest, &version.settings.grant) {
                    say(
                        Tone::Warning,
                        "Note",
                        format!("{}: {missing}. {}", manifest.name, MissingRoles::FIX),
                    );
                }
                if let Err(error) = self.target.provide_roles(&version).await {
                    say::error(&error);
                }
                self.host.offer(&version)?;
                // An example that was refused may suit the new CRD.
                (self.to_follow, self.examples_are_due) = (Some(version.program), true);
            }
            BuildEvent::Examples => self.examples_are_due = true,
            BuildEvent::Failure(error) => {
                say::error(&error);
                let meanwhile = if self.host.serves() { ". The last good version still serves" } else { "" };
                say(Tone::Plain, "Watching", format!("for a fix{meanwhile}"));
            }
        }
        Ok(())
    }
}
