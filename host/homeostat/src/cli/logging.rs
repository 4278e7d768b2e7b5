//! The log: to stderr, filtered by `RUST_LOG`.

use std::io::IsTerminal;

use anyhow::Context;
use homeostat_devtools::cli::output::Format;
use homeostat_runtime::log_buffer::LogBuffer;
use tracing::Metadata;
use tracing_subscriber::filter::{EnvFilter, LevelFilter, filter_fn};
use tracing_subscriber::prelude::*;

/// `level` holds where `RUST_LOG` is not set.
pub fn start(format: Format, level: LevelFilter, buffer: Option<LogBuffer>) -> anyhow::Result<()> {
    let filter = EnvFilter::builder().with_default_directive(level.into()).from_env_lossy();
    let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false);
    let lines = match format {
        Format::Text => lines.with_ansi(std::io::stderr().is_terminal()).boxed(),
        Format::Json => {
            lines.json().flatten_event(true).with_current_span(false).with_span_list(false).boxed()
        }
    };
    tracing_subscriber::registry()
        .with(filter)
        .with(filter_fn(keeps_secrets))
        .with(lines)
        .with(buffer)
        .try_init()
        .context("cannot start the log")
}

/// These libraries log whole bodies and tokens, so no `RUST_LOG` turns them on.
fn keeps_secrets(metadata: &Metadata<'_>) -> bool {
    !["kube", "tungstenite"].iter().any(|library| metadata.target().starts_with(library))
}
