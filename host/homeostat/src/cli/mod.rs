//! The command line.

mod examples;
mod logging;

use std::process::ExitCode;
use std::sync::LazyLock;

use anyhow::Context;
use clap::{CommandFactory, Parser, Subcommand};
use homeostat_core::model::text::printable;
use homeostat_devtools::cli::output::Format;
use homeostat_devtools::embedded;
use tracing::level_filters::LevelFilter;

use crate::commands;

static VERSION: LazyLock<String> =
    LazyLock::new(|| format!("{} (contract {})", env!("CARGO_PKG_VERSION"), embedded::contract_name()));

/// Runs Kubernetes operators that are WebAssembly components.
#[derive(Parser)]
#[command(name = "homeostat", version = VERSION.as_str(), after_help = examples::overview())]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

macro_rules! commands {
    ($($variant:ident => $module:ident $(($more:expr))?,)*) => {
        /// A command's help is the doc comment on its `Args`.
        #[derive(Subcommand)]
        enum Command {
            $(
                #[command(after_help = examples::of(stringify!($module)))]
                $variant(commands::$module::Args),
            )*
        }

        impl Command {
            async fn run(self) -> anyhow::Result<ExitCode> {
                match self {
                    $(Self::$variant(args) => commands::$module::run(args $(, $more)?).await,)*
                }
            }
        }
    };
}

commands! {
    New => new,
    Types => types,
    Dev => dev,
    Build => build,
    Verify => verify,
    Run => run,
    Image => image,
    Publish => publish,
    Search => search,
    Install => install,
    Status => status,
    Inspect => inspect,
    Explain => explain,
    Logs => logs,
    Record => record,
    Replay => replay,
    Rbac => rbac,
    Preflight => preflight,
    Plan => plan,
    Push => push,
    Approve => approve,
    Rollback => rollback,
    Release => release,
    Backup => backup,
    Restore => restore,
    Uninstall => uninstall,
    Completions => completions(command()),
    Compile => compile,
    Harness => harness,
}

/// Every command and flag.
pub fn command() -> clap::Command {
    Cli::command()
}

/// `tune_allocator` is called only for `homeostat run`.
pub fn main(tune_allocator: fn()) -> ExitCode {
    let command = Cli::parse().command;
    if matches!(command, Command::Run(_)) {
        tune_allocator();
    }
    run(command).unwrap_or_else(|error| {
        if let Some(usage) = error.downcast_ref::<clap::Error>() {
            usage.exit();
        }
        // It may quote a plugin or a cluster, neither of which is to steer the terminal.
        let lines: Vec<String> = format!("{error:#}").lines().map(printable).collect();
        eprintln!("error: {}", lines.join("\n"));
        ExitCode::FAILURE
    })
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    match &command {
        Command::Run(args) => logging::start(args.log_format, LevelFilter::INFO, Some(args.logs.clone()))?,
        // Its hosts are meant to meet errors, and its report says which of them matter.
        Command::Verify(_) => logging::start(Format::Text, LevelFilter::OFF, None)?,
        _ => logging::start(Format::Text, LevelFilter::INFO, None)?,
    }
    homeostat_cluster::tls_provider();
    let runtime = tokio::runtime::Runtime::new().context("cannot start threads")?;
    let outcome = runtime.block_on(command.run());
    // A read from a dead network file system must not keep the process alive.
    runtime.shutdown_background();
    outcome
}
