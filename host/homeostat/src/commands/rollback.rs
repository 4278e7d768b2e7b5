//! `homeostat rollback`.

use std::process::ExitCode;

use anyhow::{Context, ensure};
use homeostat_devtools::cli::output::Output;
use homeostat_runtime::plugin_object::{Action, State};

use crate::flags::connection::Connection;
use crate::flags::timeout::TimeoutFlag;
use crate::flags::values;
use crate::installed::plugin_status;

/// End a plugin's canary, or else return to the code and settings that served before
#[derive(clap::Args)]
pub struct Args {
    /// The plugin's name
    #[arg(value_name = "PLUGIN", value_parser = values::plugin_name)]
    name: String,
    /// The version to take out, by 8 or more digits of its digest. It is needed if the last push does not serve
    #[arg(value_parser = values::digest_prefix)]
    digest: Option<String>,
    /// Go back whatever was pushed last, and skip the shadow run, which stops a rollback that would delete too much or fail
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    connection: Connection,
    #[command(flatten)]
    wait: TimeoutFlag,
    #[command(flatten)]
    output: Output,
}

pub async fn run(Args { name, digest, force, connection, wait, output }: Args) -> anyhow::Result<ExitCode> {
    let cluster = connection.open().await?;
    let status = plugin_status::status(&cluster, &name).await?;
    let newest = status.rollout.canary.as_ref().or(status.rollout.live.as_ref());
    let newest = &newest.with_context(|| format!("no version of plugin {name} has served"))?.label;
    if let Some(digest) = digest {
        let is_meant = newest.digest.hex().starts_with(&digest);
        ensure!(is_meant, "a rollback of plugin {name} would take out version {newest}, not {digest}");
    } else if !force && status.rollout.before(newest.digest).is_some() {
        let is_last_push = match status.offered {
            Some(offered) => offered == newest.digest,
            None => !matches!(status.state, State::Refused | State::Waiting),
        };
        ensure!(
            is_last_push,
            "plugin {name} is {}, and a rollback would take out version {newest}, which may not be the last push. To \
             withdraw a push that does not serve, deliver another. To take this version out, run `homeostat rollback \
             {name} {} --namespace {}`",
            status.state,
            newest.digest.short(),
            cluster.namespace()
        );
    }
    // By digest, so that a request that races with the host's own rollback does not go back twice.
    let action = Action::Rollback { digest: newest.digest, force };
    let status = plugin_status::ask(&cluster, &name, &wait, action, |_| true).await?;
    plugin_status::report(&name, &status, output, true)
}
