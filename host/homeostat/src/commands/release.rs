//! `homeostat release`.

use std::process::ExitCode;

use crate::flags::values;
use anyhow::{Context, bail, ensure};
use homeostat_core::model::kind::Kind;
use homeostat_core::plugin::grant::ANY;
use homeostat_devtools::cli::output::{Failed, Output};
use homeostat_runtime::plugin_object::finalizers::Controller;
use homeostat_runtime::plugin_object::{Action, State, other_hosts};
use serde_json::json;

use crate::flags::connection::Connection;
use crate::installed::plugin_status;

/// Take the finalizers of a removed plugin, or of its removed controllers, off their parents
///
/// The clean-up that they stood for never runs. A parent that was already being deleted goes at once.
#[derive(clap::Args)]
pub struct Args {
    /// The plugin's name
    #[arg(value_name = "PLUGIN", value_parser = values::plugin_name)]
    name: String,
    /// Only list the parents
    #[arg(long)]
    dry_run: bool,
    /// Also for controllers that the Plugin object says are running, as it does when the host itself has gone
    #[arg(long)]
    force: bool,
    /// A kind of parent to look at in all namespaces, if the Plugin object has gone: example.com/v1/Widget
    #[arg(long, value_name = "API_VERSION/KIND", value_parser = values::kind)]
    parent: Vec<Kind>,
    #[command(flatten)]
    connection: Connection,
    #[command(flatten)]
    output: Output,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (cluster, name) = (args.connection.open().await?, &args.name);
    let status = plugin_status::find(&cluster, name).await?;
    let is_gone = args.force || status.as_ref().is_none_or(|status| status.state == State::Removed);
    let mut controllers = match &status {
        Some(status) => status.controllers.iter().filter(|it| it.retired || is_gone).cloned().collect(),
        None if args.parent.is_empty() => bail!(
            "there is no plugin {name} in the namespace {}; give its --namespace, or name its parents' kind with --parent",
            cluster.namespace()
        ),
        None => Vec::new(),
    };
    ensure!(
        is_gone || (!controllers.is_empty() && args.parent.is_empty()),
        "plugin {name} has not been removed, and would put its finalizers back; remove it first, or use --force \
         if its host has gone"
    );
    for parent in args.parent {
        cluster.resource(&parent).await?;
        controllers.push(Controller {
            name: String::new(),
            parent,
            namespaces: vec![ANY.into()],
            retired: true,
        });
    }

    let others = other_hosts::statuses(&cluster, name).await.context("cannot list the plugins")?;
    let theirs = other_hosts::controllers(&others);
    let (mut released, mut failed) = (Vec::new(), Vec::new());
    for controller in &controllers {
        let bound = controller
            .bound(&cluster, name, &theirs)
            .await
            .with_context(|| format!("cannot list {}", controller.parent))?;
        for bound in bound {
            let parent = bound.target();
            match if args.dry_run { Ok(()) } else { bound.release(&cluster).await } {
                Ok(()) => released.push(parent),
                Err(error) => failed.push(Failed { target: parent, message: error.to_string() }),
            }
        }
    }
    released.sort();
    released.dedup();
    if status.is_some() && !args.dry_run {
        // It only hastens the host's next count.
        let _ = plugin_status::send(&cluster, name, Action::Recount).await;
    }
    let verb = if args.dry_run { "Would release" } else { "Released" };
    let mut lines: Vec<String> = released.iter().map(|parent| format!("{verb} {parent}")).collect();
    lines.extend(failed.iter().map(Failed::line));
    lines.extend(lines.is_empty().then(|| format!("No parent carries a finalizer of {name}.")));
    let report = json!({"plugin": name, "dryRun": args.dry_run, "released": released, "failed": failed});
    args.output.report(failed.is_empty(), report, &lines.join("\n"))
}
