//! What homeostat spends on one event on each of one parent's children, as when its Pods become ready.

use std::{
    thread,
    time::{Duration, Instant},
};

use super::{
    measure::Measure,
    results::Run,
    setup::{Setup, stopped_host},
};
use crate::{
    direct::is_reconciled,
    memory::{TICK_SECONDS, cpu_seconds},
    support::*,
};

/// From one event to the next. Events that come during a pass share the next one, so the pace is part of the load.
const PACE: Duration = Duration::from_millis(10);
/// Fewer children get several events each, and the figures are divided: the CPU is counted in ticks of 10 ms.
const FEWEST_EVENTS: usize = 400;
/// The host has finished when it has used at most one tick in this time.
const QUIET: Duration = Duration::from_secs(1);
const NAME: &str = "wide";

pub fn run(setup: &Setup, children: usize, run: &mut Run) {
    let kinds = [json!({"apiVersion": CONFIG_MAP.0, "kind": CONFIG_MAP.1})];
    let bundle = Plugin::bundle().with(json!({"config": {"kinds": kinds}}));
    let world = World::private(setup.options());
    let mut host = stopped_host(&world, [bundle.clone()]);
    host.start();
    let names: Vec<String> = (0..children).map(|at| format!("{NAME}-{at}")).collect();
    let objects: Vec<Value> = names.iter().map(|name| config_map(name, name)).collect();
    world.apply(object(BUNDLE, NAME, json!({"spec": {"objects": objects}})));
    world.wait_for(BUNDLE, NAME, |parent| {
        is_reconciled(parent, &bundle.name, "True") && parent["status"]["readyObjects"] == children
    });
    host.settle();

    let pid = host.pid();
    println!("    events: homeostat has the pid {pid}");
    let counts = || ["homeostat_passes_total", "homeostat_writes_total"].map(|name| host.metric(name, &[]));
    let sweeps = (FEWEST_EVENTS / children).clamp(1, 4);
    let ([passes, writes], cpu, mut due) = (counts(), cpu_seconds(pid), Instant::now());
    for sweep in 0..sweeps {
        let seen = json!({"metadata": {"annotations": {"example.com/seen": sweep.to_string()}}});
        for name in &names {
            world.patch(CONFIG_MAP, name, seen.clone());
            due += PACE;
            thread::sleep(due.saturating_duration_since(Instant::now()));
        }
    }
    // By its CPU, since the host's answers to questions would count as its work.
    let mut spent = cpu_seconds(pid);
    loop {
        thread::sleep(QUIET);
        let before = std::mem::replace(&mut spent, cpu_seconds(pid));
        if spent - before < 1.5 * TICK_SECONDS {
            break;
        }
    }
    host.settle();
    let [passes_after, writes_after] = counts();
    run.set(Measure::EventsCpu, (spent - cpu) / sweeps as f64);
    run.set(Measure::EventsPasses, (passes_after - passes) / sweeps as f64);
    run.set(Measure::WritesAtRest, writes_after - writes);
}
