//! `homeostat verify`: checks an operator on a throwaway control plane.
//!
//! `suite` chooses scenarios, a `runner` plays each with the real operator until it is at rest (`settle`), and
//! `evaluate` compares the end `state` with that of a fresh start from the same objects. With the project's server,
//! `side_effects` crashes the host around actions and calls, and `outside_state` compares what the server lists.

mod args;
mod check;
mod confinement;
mod crash;
mod data;
mod env;
mod evaluate;
mod examples;
mod faults;
mod host;
mod install;
mod instrument;
mod listing;
mod outside_state;
mod problem;
mod report;
mod runner;
mod scenario;
mod settle;
mod side_effects;
mod snapshot;
mod state;
mod step_order;
mod suite;
mod uids;
mod variation;
mod variation_checks;

use std::process::ExitCode;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use clap::error::ErrorKind;
use homeostat_core::plugin::code::Plugin;
use homeostat_core::plugin::program::Program;
use homeostat_core::plugin::rbac::{MissingRoles, missing_roles};
use homeostat_lab::ControlPlane;
use homeostat_runtime::delivery::Revision;
use homeostat_runtime::sources::directory::MAX_FILE;
use tokio::signal::unix::{SignalKind, signal};

pub use self::args::Args;
use self::env::TestEnv;
use self::host::TestHost;
use self::report::Report;
use self::runner::Runner;
use self::scenario::Example;
use self::suite::Suite;
use crate::build::{Project, SETTINGS};
use crate::files::read::read;
use crate::outside::{Expansion, Outside, Server};

pub async fn run(args: Args) -> Result<ExitCode> {
    if args.wanted().is_empty() {
        bail!(clap::Error::raw(ErrorKind::ArgumentConflict, "--skip leaves no check to run\n"));
    }
    let listen = |kind| signal(kind).context("cannot listen for signals");
    let (mut interrupt, mut terminate) = (listen(SignalKind::interrupt())?, listen(SignalKind::terminate())?);
    // Dropping the work stops the control plane and the project's server, and removes their files.
    tokio::select! {
        result = verify(&args) => result,
        _ = interrupt.recv() => bail!("interrupted, with no verdict"),
        _ = terminate.recv() => bail!("terminated, with no verdict"),
    }
}

async fn verify(args: &Args) -> Result<ExitCode> {
    let started = Instant::now();
    let outside = Outside::of(&args.dir)?;
    let (outside, expansion) = (outside.as_ref(), Expansion::of(outside.as_ref()));
    let examples = examples::read(args, expansion)?;
    let storage = async { Ok(ControlPlane::start_storage(&env::options()).await?) };
    let loaded = async {
        let ((code, program), all) =
            tokio::try_join!(load(args, expansion), all_objects(args, outside, &examples))?;
        examples::check_safety(&program.manifest, &all).map(|()| (code, program, all))
    };
    let ((code, program, all), plane) = tokio::try_join!(loaded, storage)?;
    if let Some(missing) = missing_roles(&program.manifest, &program.terms.grant) {
        eprintln!("warning: plugin {}: {missing}. {}", program.manifest.name, MissingRoles::FIX);
    }
    let env = TestEnv::open(plane, &program, &all, outside.is_some(), args.jobs, args.timeout).await?;

    let mut runners = Vec::new();
    for default_ns in &env.namespaces {
        let host =
            TestHost::new(&env, default_ns, code.clone(), &program, outside.map(Outside::port)).await?;
        runners.push(Runner::new(&env, default_ns, host, outside, args));
    }
    let examples: Vec<Example> = examples.into_iter().filter(|it| !snapshot::is_crd(&it.kind())).collect();
    let mut report = Report::default();
    Suite { args, manifest: &program.manifest, runners, report: &mut report, has_left_out: false }
        .run(&examples)
        .await?;
    report.finish(&program.manifest.name, started.elapsed().as_secs(), args)
}

/// Starts the server once, to learn which kinds and namespaces its objects need.
async fn all_objects(args: &Args, outside: Option<&Outside>, examples: &[Example]) -> Result<Vec<Example>> {
    let Some(outside) = outside else { return Ok(examples.to_vec()) };
    examples::with_those_of(Some(&Server::start(outside, args.server_timeout()).await?), examples)
}

async fn load(args: &Args, expansion: Expansion) -> Result<(Arc<dyn Plugin>, Arc<Program>)> {
    let file = args.settings.clone().or(Some(args.dir.join(SETTINGS)).filter(|file| file.exists()));
    let settings = file.map(|file| expansion.settings(&file).with_context(|| file.display().to_string()));
    let settings = settings.transpose()?.unwrap_or_default();
    let component = match &args.plugin {
        Some(file) => read(file, MAX_FILE)?,
        None => Project::open(&args.dir)?.build().await?.component.into(),
    };
    let loaded = async {
        let Revision { component, settings, .. } = Revision::new(component, settings)?;
        let code = args.compilation.sandbox()?.load(component, &settings.limits).await?;
        // The host is given the account's rights instead.
        let mut terms = settings.terms();
        if terms.grant.role_limits().is_none() {
            terms.grant.roles.get_or_insert_default().unchecked = true;
        }
        (terms.paused, terms.grant.service_account) = (false, None);
        anyhow::Ok((code.clone(), Arc::new(Program::load(None, code, terms).await?)))
    };
    loaded.await.context("cannot load the plugin")
}
