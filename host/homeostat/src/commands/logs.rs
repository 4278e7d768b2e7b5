//! `homeostat logs`.

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Context;
use console::style;
use homeostat_core::model::text::printable;
use homeostat_devtools::cli::output::Output;
use homeostat_runtime::log_buffer::Line;
use serde_json::json;
use tokio::time::sleep;

use crate::flags::connection::Connection;
use crate::flags::values;
use crate::installed::history::follower::{Entry, Follower};

/// Each read is a port-forward through the API server, so the lines of a busy plugin are left to gather.
const PAUSE: Duration = Duration::from_millis(250);
const AFTER_ERROR: Duration = Duration::from_secs(1);

/// Show and follow the log of one plugin or one parent: the plugin's own lines, and the host's about it
///
/// It goes on until you stop it, also when another replica takes the plugin over.
#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = "PLUGIN", value_parser = values::plugin_name)]
    name: String,
    /// Only the lines about this parent. A cluster-scoped one has just its name
    #[arg(long, value_name = "NAMESPACE/NAME", value_parser = values::parent_name)]
    parent: Option<String>,
    /// Start with the last N lines [default: all that the host has kept]
    #[arg(long, value_name = "N")]
    tail: Option<usize>,
    /// Show the lines so far, and end
    #[arg(long, overrides_with = "follow")]
    no_follow: bool,
    /// Go on with new lines, which is the default
    #[arg(short, long)]
    follow: bool,
    #[command(flatten)]
    connection: Connection,
    #[command(flatten)]
    output: Output,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut follower = Follower::new(args.connection.open().await?, args.name.clone(), args.parent.clone());
    let mut entries = follower.read().await?;
    let surplus = args.tail.map_or(0, |tail| entries.len().saturating_sub(tail));
    if let Some(parent) = args.parent.as_ref().filter(|_| entries.is_empty()) {
        entries.push(Entry::Note(format!(
            "The host has no line about {parent}, taken as NAMESPACE/NAME or NAME."
        )));
    }
    entries.drain(..surplus);
    // The last one that was shown.
    let mut problem = None;
    loop {
        match entries.drain(..).try_for_each(|entry| show(&entry, args.output)) {
            // A closed pipe, as with `head`, is no error.
            Err(error) if error.kind() == ErrorKind::BrokenPipe => return Ok(ExitCode::SUCCESS),
            shown => shown.context("cannot write the output")?,
        }
        if args.no_follow {
            return Ok(ExitCode::SUCCESS);
        }
        sleep(if problem.is_some() { AFTER_ERROR } else { PAUSE }).await;
        match follower.read().await {
            Ok(new) => (entries, problem) = (new, None),
            Err(error) => {
                let note = format!("Waiting, since {error:#}");
                if problem.replace(note.clone()).as_ref() != Some(&note) {
                    entries.push(Entry::Note(note));
                }
            }
        }
    }
}

fn show(entry: &Entry, output: Output) -> io::Result<()> {
    match entry {
        Entry::Note(note) => writeln!(io::stderr(), "{}", printable(note)),
        Entry::Line(line) if output.is_json() => writeln!(io::stdout(), "{}", json!(line)),
        Entry::Line(line) => writeln!(io::stdout(), "{}", text(line)),
    }
}

/// A message's later lines are indented, so that none can pass for a line of its own.
fn text(Line { timestamp, level, message, parent, .. }: &Line) -> String {
    let padded = style(format!("{:5}", printable(level)));
    let level = match level.as_str() {
        "ERROR" => padded.red(),
        "WARN" => padded.yellow(),
        _ => padded,
    };
    let parent = parent.as_ref().map(|parent| format!("{}: ", printable(parent))).unwrap_or_default();
    let lines: Vec<String> = message.replace("\n    ", "\n").lines().map(printable).collect();
    format!("{} {level} {parent}{}", style(printable(timestamp)).dim(), lines.join("\n    "))
}
