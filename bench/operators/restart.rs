//! How soon an operator has caught up: after a restart, and after a standby has taken the lease.

use std::time::Instant;

use futures::join;
use homeostat_lab::Signal;
use serde_json::Value;

use super::{
    at_rest::{NEW_IMAGE, NEW_STATUS, change},
    measure::Measure,
    requests::Requests,
    results::Run,
    running::Running,
    server::{Server, parse},
    watch::{DEPLOYMENTS, LEASES, Watch},
    webapp::Parent,
};
use crate::{
    memory::{cpu_seconds, peak_mib, resident_mib},
    support::block_on,
};

/// A changed parent's Deployment and status.
const WRITES_FOR_A_CHANGE: f64 = 2.0;

pub fn restart(running: &mut Running, parent: &Parent, run: &mut Run) {
    running.wait_until_idle(None);
    running.stop();
    let mut missed = MissedChange::make(running.server, parent);

    let began = running.start();
    running.announce("restart");
    run.set(Measure::Restart, (missed.wait_until_caught_up(running) - began).as_secs_f64());
    run.set(Measure::RestartCpu, running.total(cpu_seconds));
    run.set(Measure::RestartPeakMemory, running.total(peak_mib));
    running.wait_until_idle(None);
    let (writes, dry_runs) = missed.needless_requests(running.server);
    run.set(Measure::WritesOnRestart, writes);
    run.set(Measure::DryRunsOnRestart, dry_runs);
}

/// How a lease's holder ends.
#[derive(Clone, Copy)]
pub enum End {
    /// By SIGTERM, as in a drain or an upgrade.
    Stop,
    /// By SIGKILL, so it hands nothing over.
    Crash,
}

/// The holder ends and a parent changes before the standby runs again. Returns the successor.
pub fn take_over<'a>(mut holder: Running<'a>, end: End, parent: &Parent, run: &mut Run) -> Running<'a> {
    let (server, mut standby) = (holder.server, holder.replica());
    standby.start();
    standby.announce("take-over");
    standby.wait_until_standing_by();
    run.set(Measure::StandbyMemory, standby.total(resident_mib));

    let lease = format!("homeostat.plugin.{}", parent.operator);
    let before: Value = parse(&block_on(server.get(&format!("{LEASES}/{lease}"))));
    let is_taken = |event: &str| {
        let now = &parse::<Value>(event)["object"];
        let holder = &now["spec"]["holderIdentity"];
        now["metadata"]["name"] == lease
            && holder.as_str().is_some_and(|it| !it.is_empty())
            && *holder != before["spec"]["holderIdentity"]
    };
    let mut leases = block_on(Watch::open(server, LEASES));
    standby.signal(Signal::STOP);
    let (time, cpu) = match end {
        End::Stop => {
            holder.stop();
            (Measure::TakeOver, Measure::TakeOverCpu)
        }
        // On the same machine the standby sees that it has ended, and does not wait for the Lease to expire.
        End::Crash => {
            holder.signal(Signal::KILL);
            (Measure::TakeOverAfterCrash, Measure::TakeOverAfterCrashCpu)
        }
    };
    let mut missed = MissedChange::make(server, parent);

    let cpu_before = standby.total(cpu_seconds);
    standby.signal(Signal::CONT);
    standby.wait_for("the standby to take the lease", leases.next_where(is_taken));
    let began = Instant::now();
    run.set(time, (missed.wait_until_caught_up(&mut standby) - began).as_secs_f64());
    run.set(cpu, standby.total(cpu_seconds) - cpu_before);
    standby.wait_until_idle(None);
    let (writes, dry_runs) = missed.needless_requests(server);
    for (measure, count) in [(Measure::WritesOnTakeOver, writes), (Measure::DryRunsOnTakeOver, dry_runs)] {
        run.set(measure, run.figures.get(&measure).unwrap_or(&0.0) + count);
    }
    standby
}

/// A change of one parent, made while nothing serves it.
struct MissedChange<'a> {
    parent: &'a Parent,
    deployments: Watch<'a>,
    statuses: Watch<'a>,
    before: Requests,
}

impl<'a> MissedChange<'a> {
    fn make(server: &'a Server, parent: &'a Parent) -> Self {
        let (deployments, statuses) = block_on(async {
            change(server, parent).await;
            join!(Watch::open(server, DEPLOYMENTS), Watch::of_parents(server, &parent.group))
        });
        Self { parent, deployments, statuses, before: Requests::so_far(server) }
    }

    /// An operator has caught up when it has written this change and looked at every other parent, which shows in
    /// its CPU going quiet.
    fn wait_until_caught_up(&mut self, running: &mut Running) -> Instant {
        let name = &self.parent.name;
        let (written, observed) = running.wait_for("the change that it missed", async {
            join!(self.deployments.sees(name, NEW_IMAGE), self.statuses.sees(name, NEW_STATUS))
        });
        running.wait_until_quiet().into_iter().fold(written.max(observed), Instant::max)
    }

    /// The writes beyond those that the change needs, and the dry runs.
    fn needless_requests(&self, server: &Server) -> (f64, f64) {
        let requests = Requests::so_far(server).since(&self.before);
        (requests.writes() - WRITES_FOR_A_CHANGE, requests.dry_runs())
    }
}
