//! The command line. Each command is a module with an `Args` and a `run`.

use std::process::ExitCode;

use anyhow::Context;
use clap::{Parser, Subcommand};
use tracing::level_filters::LevelFilter;

use crate::logging;
use crate::outcome::Format;

/// Runs Kubernetes operators that are WebAssembly components.
#[derive(Parser)]
#[command(name = "homeostat", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

macro_rules! commands {
    ($($variant:ident => $module:ident,)*) => {
        /// A command's help is the doc comment on its `Args`.
        #[derive(Subcommand)]
        enum Command {
            $($variant(crate::$module::Args),)*
        }

        impl Command {
            async fn run(self) -> anyhow::Result<ExitCode> {
                match self {
                    $(Self::$variant(args) => crate::$module::run(args).await,)*
                }
            }
        }
    };
}

commands! {
    New => new,
    Dev => dev,
    Build => build,
    Verify => verify,
    Run => run,
    Status => status,
    Inspect => inspect,
    Explain => explain,
    Record => recorder,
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
    Compile => compile,
}

pub fn main() -> ExitCode {
    run(Cli::parse().command).unwrap_or_else(|error| {
        if let Some(usage) = error.downcast_ref::<clap::Error>() {
            usage.exit();
        }
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    match &command {
        Command::Run(args) => logging::start(args.log_format, LevelFilter::INFO)?,
        // Its hosts are meant to meet errors, and its report says which of them matter.
        Command::Verify(_) => logging::start(Format::Text, LevelFilter::OFF)?,
        _ => logging::start(Format::Text, LevelFilter::INFO)?,
    }
    // An error means that a provider is installed already.
    #[expect(
        deprecated,
        reason = "ring has no post-quantum key exchange; it is the one provider that is built in"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let runtime = tokio::runtime::Runtime::new().context("cannot start threads")?;
    let outcome = runtime.block_on(command.run());
    // A read from a dead network file system must not keep the process alive.
    runtime.shutdown_background();
    outcome
}
