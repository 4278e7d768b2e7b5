//! `homeostat run`: the host.

mod board;
mod census;
mod intake;
mod job;
mod ledger;
mod plugin;
mod report;
mod server;
mod serving;
mod supervisor;
mod watchdog;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, bail};
use homeostat_cluster::{Cluster, Options};
use homeostat_sandbox::Sandbox;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use crate::compile::Compilation;
use crate::connection::Connection;
use crate::duration;
use crate::sources::directory;
use board::Board;

/// Under the 30 seconds that Kubernetes gives a Pod by default.
const DRAIN_TIME: Duration = Duration::from_secs(25);

/// Run the host: load plugins, reconcile their objects, and reload them as they change
#[derive(clap::Args)]
pub struct Args {
    /// A folder of NAME.wasm and NAME.yaml files. Labelled ConfigMaps are read with or without it
    #[arg(long, value_name = "DIR")]
    plugins: Option<PathBuf>,
    #[command(flatten)]
    connection: Connection,
    #[command(flatten)]
    reach: crate::roles::Reach,
    /// Try a version only once the host has all the rights that `homeostat rbac` prints for it
    #[arg(long)]
    await_roles: bool,
    /// Where to serve /healthz, /readyz and /metrics
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080", value_parser = listen_address)]
    listen: SocketAddr,
    #[command(flatten)]
    compilation: Compilation,
    /// How long the API server may take to answer a request
    #[arg(long, value_name = "TIME", value_parser = duration::parse)]
    request_timeout: Option<Duration>,
    /// How long a watch may stay open before it is renewed, which is how a silent one is noticed
    #[arg(long, value_name = "TIME", value_parser = duration::parse)]
    watch_timeout: Option<Duration>,
}

fn listen_address(text: &str) -> Result<SocketAddr, &'static str> {
    let address = match text.rsplit_once(':') {
        Some(("", port)) => format!("0.0.0.0:{port}"),
        Some(("localhost", port)) => format!("127.0.0.1:{port}"),
        _ => text.to_owned(),
    };
    address.parse().map_err(|_| "give an address and a port, such as 127.0.0.1:8080 or :8080")
}

/// What every part of a running host shares.
#[derive(Clone)]
struct Host {
    cluster: Cluster,
    sandbox: Sandbox,
    board: Board,
    stopping: CancellationToken,
}

/// Left to itself, glibc moves ever larger buffers into its arenas, which then keep what each reload has freed.
fn give_large_buffers_back() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[allow(unsafe_code)]
    // SAFETY: it only sets a threshold, and may be called at any time.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 128 << 10);
    }
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    give_large_buffers_back();
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let mut signalled = async || tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} };

    let directory = match &args.plugins {
        Some(path) => Some(directory::watch(path).await?),
        None => None,
    };
    let only_namespaces = args.reach.only_namespaces(&args.connection.namespace)?;
    let mut options = Options { only_namespaces, awaits_roles: args.await_roles, ..Options::default() };
    options.request_timeout = args.request_timeout.unwrap_or(options.request_timeout);
    options.watch_timeout = args.watch_timeout.unwrap_or(options.watch_timeout);
    let host = Host {
        cluster: args.connection.open_with(options).await?,
        sandbox: args.compilation.sandbox()?,
        board: Board::default(),
        stopping: CancellationToken::new(),
    };
    let listener = tokio::net::TcpListener::bind(args.listen).await;
    let listener = listener
        .with_context(|| format!("cannot listen on {}; choose another with --listen", args.listen))?;
    tracing::info!("listening on {}", listener.local_addr()?);
    let _server = server::start(listener, host.clone());

    let mut supervising = std::pin::pin!(supervisor::run(host.clone(), directory));
    tokio::select! {
        outcome = &mut supervising => return outcome.map(|()| ExitCode::SUCCESS),
        () = signalled() => {}
    }
    tracing::info!("stopping once the passes in flight have finished");
    host.stopping.cancel();
    tokio::select! {
        outcome = supervising => outcome?,
        () = signalled() => bail!("stopped by a second signal; the next start repeats the passes that were cut short"),
        () = tokio::time::sleep(DRAIN_TIME) => tracing::warn!("some passes were cut short; the next start repeats them"),
    }
    Ok(ExitCode::SUCCESS)
}
