//! One contender and its WebApps, on a control plane of their own: converging, and the rest that follows.

use std::{
    collections::HashSet,
    path::Path,
    process, thread,
    time::{Duration, Instant},
};

use futures::{future::join_all, join};
use homeostat_lab::Program;

use super::{
    Part, at_rest,
    contender::Contender,
    floor,
    measure::Measure,
    requests::Requests,
    restart::{self, End},
    results::Run,
    running::Running,
    server::Server,
    setup::Setup,
    state::Expected,
    watch::Watch,
    webapp::{Body, Parent},
};
use crate::{
    memory::{cpu_seconds, peak_mib, proportional_mib, resident_mib},
    support::{block_on, eventually},
    variants::Variant,
};

pub struct Trial<'a> {
    pub contender: Contender,
    pub operators: &'a [Variant],
    /// Of each operator.
    pub parents: usize,
    /// How long after going quiet the memory counts as settled.
    pub rest: Duration,
    /// What follows converging.
    pub parts: &'a [Part],
}

impl Trial<'_> {
    pub fn run(&self, setup: &Setup, log: &Path, run: &mut Run) {
        let server = Server::start(setup.options());
        let is_homeostat = self.contender == Contender::Homeostat;
        let start_cpu = (is_homeostat && self.operators.len() > 1).then(|| cpu_of_a_bare_start(&server, log));
        self.install_crds(&server, log);
        let parents = self.create_parents(&server);
        let expected = Expected::like(&parents, &server);

        let mut running = Running::new(self.contender, &server, self.operators, log);
        let converged = self.converge(&mut running, &parents, run);
        if let Some(start_cpu) = start_cpu {
            run.set(Measure::CpuBeyondStart, run.figures[&Measure::Cpu] - start_cpu);
        }
        if self.contender == Contender::Floor {
            return expected.check(&server, &parents);
        }
        thread::scope(|scope| {
            // The contender sees nothing of these lists, so they can fill its rest.
            scope.spawn(|| expected.check(&server, &parents));
            thread::sleep(self.rest);
            running.check();
            run.set(Measure::PeakMemory, running.total(peak_mib));
            run.set(Measure::SettledMemory, running.total(resident_mib));
            run.set(Measure::ProportionalMemory, running.total(proportional_mib));
        });
        run.set(Measure::WritesAtRest, Requests::so_far(&server).since(&converged).writes());

        // A full body's change needs no dry run, so any that is counted is of an unchanged child.
        let (sampled, kept) = parents.split_at(parents.len().saturating_sub(3 * Body::ALL.len()));
        let mut missed = kept.iter().filter(|parent| parent.body == Body::Full);
        if self.parts.contains(&Part::Changes) {
            at_rest::single_changes(&mut running, sampled, run);
        }
        if self.parts.contains(&Part::Restart) {
            restart::restart(&mut running, missed.next().unwrap(), run);
        }
        if self.parts.contains(&Part::TakeOver) && is_homeostat {
            for end in [End::Stop, End::Crash] {
                running = restart::take_over(running, end, missed.next().unwrap(), run);
            }
        }
        if self.parts.contains(&Part::Reload) && is_homeostat {
            at_rest::reloads(&mut running, run);
        }
    }

    /// homeostat must own its CRDs, so an earlier start of it installs them, for every contender alike. That also
    /// leaves the plugins compiled, as the peers are.
    fn install_crds(&self, server: &Server, log: &Path) {
        let mut installer = Running::new(Contender::Homeostat, server, self.operators, log);
        installer.start();
        installer.wait_until_idle(None);
        installer.stop();
    }

    fn create_parents(&self, server: &Server) -> Vec<Parent> {
        let parent = |number: usize| {
            let operator = &self.operators[number / self.parents];
            Parent::new(number, &operator.name, &operator.group)
        };
        let mut parents: Vec<Parent> = (0..self.operators.len() * self.parents).map(parent).collect();
        block_on(server.create(&mut parents));
        parents
    }

    /// Returns the server's counts at the end.
    fn converge(&self, running: &mut Running, parents: &[Parent], run: &mut Run) -> Requests {
        let (server, contender) = (running.server, self.contender);
        let watches =
            block_on(join_all(self.operators.iter().map(|one| Watch::of_parents(server, &one.group))));
        let before = Requests::so_far(server);
        let others = [
            (Measure::ApiServerCpu, server.pid(Program::ApiServer)),
            (Measure::EtcdCpu, server.pid(Program::Etcd)),
            (Measure::HarnessCpu, process::id()),
        ];
        let others = others.map(|(measure, pid)| (measure, pid, cpu_seconds(pid)));

        let began = running.start();
        running.announce("converge");
        let statuses = join_all(watches.into_iter().map(|watch| all_observed(watch, self.parents)));
        running.wait_for("every parent's status", async {
            join!(statuses, floor::write_all(contender, server, parents))
        });
        let mut ended = Instant::now();
        // A status that came before its children does not stop the clock.
        eventually("every parent's children", || {
            let exist =
                Requests::so_far(server).since(&before).children_created() as usize >= 2 * parents.len();
            if !exist {
                ended = Instant::now();
            }
            exist
        });
        run.set(Measure::Converge, (ended - began).as_secs_f64());

        // Many operators' heartbeats add up to a CPU that is never quiet.
        if self.operators.len() == 1 {
            running.wait_until_quiet();
        }
        if contender != Contender::Floor {
            run.set(Measure::Cpu, running.total(cpu_seconds));
        }
        for (measure, pid, before) in others {
            run.set(measure, cpu_seconds(pid) - before);
        }
        running.wait_until_idle(None);
        let after = Requests::so_far(server);
        record(&after.since(&before), parents.len(), run);
        after
    }
}

/// It is the same for any number of operators, and would flatter the ratio of many to few.
fn cpu_of_a_bare_start(server: &Server, log: &Path) -> f64 {
    let mut bare = Running::new(Contender::Homeostat, server, &[], log);
    bare.start();
    bare.wait_until_idle(None);
    let cpu = bare.total(cpu_seconds);
    bare.stop();
    cpu
}

async fn all_observed(mut watch: Watch<'_>, parents: usize) {
    let mut observed = HashSet::new();
    while observed.len() < parents {
        observed.insert(watch.next_with(r#""observedGeneration":1"#).await);
    }
}

fn record(requests: &Requests, parents: usize, run: &mut Run) {
    run.set(Measure::WritesPerParent, requests.writes() / parents as f64);
    run.set(Measure::DryRuns, requests.dry_runs());
    run.set(Measure::Reads, requests.reads());
    run.set(Measure::LeaseWrites, requests.writes_to(&["leases"]));
    run.set(Measure::EventWrites, requests.writes_to(&["events"]));
    run.set(Measure::OwnWrites, requests.writes_to(&["plugins", "configmaps", "customresourcedefinitions"]));
    run.requests = requests.itemised();
}
