//! `homeostat uninstall`. The Plugin object goes last, so that a run which is cut short can be repeated.

use std::io::Write;
use std::process::ExitCode;

use crate::flags::values;
use crate::uninstall::cleanup;
use crate::uninstall::objects::Objects;
use crate::uninstall::plan::{UninstallPlan, is_in_folder};
use anyhow::{Result, bail, ensure};
use homeostat_cluster::Cluster;
use homeostat_devtools::cli::compilation::Compilation;
use homeostat_devtools::cli::output;
use homeostat_devtools::cli::output::Output;
use homeostat_runtime::plugin_object::State;
use serde_json::json;

use crate::flags::connection::Connection;
use crate::flags::consent::ConsentFlag;
use crate::flags::timeout::TimeoutFlag;
use crate::installed::footprint::Footprint;
use crate::installed::plugin_status;

/// Remove a plugin with its resources, their children, its CRDs and its RBAC. Shows its plan, and asks first
#[derive(clap::Args)]
pub struct Args {
    /// The plugin's name
    #[arg(value_name = "PLUGIN", value_parser = values::plugin_name)]
    name: String,
    /// Leave the children running, with no owner. The resources and the CRDs still go
    #[arg(long)]
    keep_children: bool,
    /// Wait for no host, as when it has gone: finalizers are released, and their clean-up never runs
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    consent: ConsentFlag,
    /// Only show the plan
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    wait: TimeoutFlag,
    #[command(flatten)]
    connection: Connection,
    #[command(flatten)]
    compilation: Compilation,
    #[command(flatten)]
    output: Output,
}

pub async fn run(args: Args) -> Result<ExitCode> {
    let cluster = args.connection.open_as_installed().await?;
    let footprint = Footprint::of(&cluster, &args.compilation.sandbox()?.unoptimized()?, &args.name).await?;
    let plan = UninstallPlan::new(&cluster, &footprint, args.keep_children, args.force).await?;
    // With JSON, standard output is for the one report.
    let say = |text: &str| match args.output.is_json() {
        false => output::print(text),
        true => Ok(writeln!(std::io::stderr(), "{}", text.trim_end())?),
    };
    say(&plan.text())?;
    if !args.dry_run {
        ensure!(args.consent.is_given()?, "nothing was removed. Answer yes, or pass --yes");
        execute(&cluster, &footprint, &plan, &args).await?;
        say(&format!("Plugin {} is uninstalled.", args.name))?;
    }
    if args.output.is_json() {
        return args.output.report(
            true,
            json!({"plugin": args.name, "dryRun": args.dry_run, "plan": plan}),
            "",
        );
    }
    Ok(ExitCode::SUCCESS)
}

async fn execute(cluster: &Cluster, footprint: &Footprint, plan: &UninstallPlan, args: &Args) -> Result<()> {
    let objects = Objects { cluster, footprint, wait: &args.wait };
    if plan.finalizes {
        objects.delete_resources(&plan.resources).await?;
    }
    stop(cluster, footprint, args).await?;
    // The plugin has stopped, so its remaining clean-up is done here.
    objects.delete_or_release_children(args.keep_children).await?;
    objects.release_finalizers().await?;
    if !plan.finalizes {
        objects.delete_resources(&plan.resources).await?;
    }
    // A host that still ran the plugin would install them again.
    objects.delete_crds(&plan.crds).await?;
    cleanup::remove(cluster, &args.name).await
}

/// Takes the plugin out of its sources, and waits until the host has stopped it.
async fn stop(cluster: &Cluster, footprint: &Footprint, args: &Args) -> Result<()> {
    let name = &args.name;
    cleanup::remove_sources(cluster, name).await?;
    if footprint.status.is_some() && !args.force {
        let has_stopped = |status: &homeostat_runtime::plugin_object::Status| {
            status.state == State::Removed || is_in_folder(status)
        };
        let status = plugin_status::wait(cluster, name, &args.wait, |_| true, has_stopped).await?;
        if is_in_folder(&status) {
            bail!(
                "take {name}.wasm out of the host's plugin folder or the chart's values, then run this again"
            );
        }
        ensure!(
            status.state == State::Removed,
            "no host has stopped plugin {name}; if the host has gone, add --force"
        );
    }
    cleanup::remove_webhooks(cluster, name).await
}
