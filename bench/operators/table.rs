//! The short table that is published: each target, and whether homeostat meets it.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    contender::Contender::{self, ControllerRuntime, Floor, Homeostat, KubeRs},
    measure::Measure::{self, *},
    results::{
        Language::{Python, TypeScript},
        Load::{self, Children, NewVersion, Operators, Parents},
        Results, Run,
    },
};

/// For homeostat's median.
#[derive(Clone, Copy)]
enum Target {
    AtMost(f64),
    /// So many times the median of a contender.
    Times(f64, Contender),
    /// So many times controller-runtime's restart.
    OfARestart(f64),
    /// So many times its own under a smaller load.
    Growth(f64, Load),
}

use Target::{AtMost, Growth, OfARestart, Times};

const CONVERGE: &[Target] = &[Times(1.1, Floor), Times(1.0, KubeRs)];
const CPU: &[Target] = &[Times(0.7, ControllerRuntime)];
const RESTART: &[Target] = &[Times(1.0, ControllerRuntime)];

const ROWS: &[(Measure, Load, &[Target])] = &[
    (Converge, Parents(1000), CONVERGE),
    (Converge, Parents(3000), CONVERGE),
    (Converge, Parents(10_000), CONVERGE),
    (Cpu, Parents(1000), CPU),
    (Cpu, Parents(3000), CPU),
    (Cpu, Parents(10_000), CPU),
    (PeakMemory, Parents(3000), &[Times(0.7, ControllerRuntime)]),
    (PeakMemory, Parents(10_000), &[Times(0.4, ControllerRuntime)]),
    (Restart, Parents(3000), RESTART),
    (Restart, Parents(10_000), RESTART),
    (DryRunsOnRestart, Parents(3000), &[AtMost(0.0)]),
    (TakeOver, Parents(10_000), &[OfARestart(0.2)]),
    (TakeOverAfterCrash, Parents(10_000), &[OfARestart(0.2)]),
    (ProportionalMemory, Operators(50), &[Times(0.2, ControllerRuntime)]),
    (CpuBeyondStart, Operators(50), &[Growth(11.0, Operators(5))]),
    // Near linear is taken to be within a quarter of it.
    (EventsCpu, Children(100), &[]),
    (EventsCpu, Children(400), &[Growth(5.0, Children(100))]),
    (EventsCpu, Children(1600), &[Growth(20.0, Children(100))]),
    (PushToLive, NewVersion(Python), &[AtMost(2.0)]),
    (PushToLive, NewVersion(TypeScript), &[AtMost(2.0)]),
    (NewChunks, NewVersion(Python), &[AtMost(1.0)]),
    (NewChunks, NewVersion(TypeScript), &[AtMost(1.0)]),
];

pub struct Table {
    pub markdown: String,
    pub misses_a_target: bool,
}

impl Table {
    pub fn of(results: &Results) -> Self {
        let names = Vec::from_iter(Contender::all().iter().map(|contender| contender.name()));
        let mut markdown = format!("| measure | with | {} | target | outcome |\n", names.join(" | "));
        markdown += &format!("|---|---|{}---|---|\n", "--:|".repeat(names.len()));
        let mut misses_a_target = false;
        for &(measure, load, targets) in ROWS {
            let outcome = |target: &Target| {
                let Some((met, ratio)) = target.judge(results, load, measure) else {
                    return "not measured".to_owned();
                };
                misses_a_target |= !met;
                let verdict = if met { "met" } else { "**missed**" };
                ratio.map_or(verdict.to_owned(), |ratio| format!("{verdict}: {ratio:.2}×"))
            };
            let outcomes = Vec::from_iter(targets.iter().map(outcome)).join("; ");
            let targets = Vec::from_iter(targets.iter().map(|target| target.describe())).join("; ");
            let (title, cells) = (measure.title(), cells(results, load, measure));
            markdown += &format!("| {title} | {load} | {cells} | {targets} | {outcomes} |\n");
        }
        Self { markdown: markdown + &conditions(results), misses_a_target }
    }
}

impl Target {
    /// Whether it is met, and the ratio if it is one. None where a figure is missing.
    fn judge(self, results: &Results, load: Load, measure: Measure) -> Option<(bool, Option<f64>)> {
        let ours = results.spread(Homeostat, load, measure)?.median;
        let (most, theirs) = match self {
            AtMost(most) => return Some((ours <= most, None)),
            Times(most, rival) => (most, results.spread(rival, load, measure)?),
            OfARestart(most) => (most, results.spread(ControllerRuntime, load, Restart)?),
            Growth(most, smaller) => (most, results.spread(Homeostat, smaller, measure)?),
        };
        let ratio = ours / theirs.median;
        Some((ratio <= most, Some(ratio)))
    }

    fn describe(self) -> String {
        match self {
            AtMost(0.0) => "0".to_owned(),
            AtMost(most) => format!("≤ {most}"),
            Times(most, rival) => format!("≤ {most}× {}", rival.name()),
            OfARestart(most) => format!("≤ {most}× controller-runtime's restart"),
            Growth(most, smaller) => format!("≤ {most}× that of {smaller}"),
        }
    }
}

/// Every figure there is, for the results folder.
pub fn details(results: &Results) -> String {
    let names = Vec::from_iter(Contender::all().iter().map(|contender| contender.name()));
    let mut markdown = format!("| measure | with | {} |\n", names.join(" | "));
    markdown += &format!("|---|---|{}\n", "--:|".repeat(names.len()));
    let measured = results.0.iter().flat_map(|run| run.figures.keys().map(|it| (run.entry.load, *it)));
    for (load, measure) in BTreeSet::from_iter(measured) {
        markdown += &format!("| {} | {load} | {} |\n", measure.title(), cells(results, load, measure));
    }
    markdown + &conditions(results)
}

/// One for each contender.
fn cells(results: &Results, load: Load, measure: Measure) -> String {
    let cell = |contender: &Contender| Some(results.spread(*contender, load, measure)?.to_string());
    Vec::from_iter(Contender::all().iter().map(cell).map(Option::unwrap_or_default)).join(" | ")
}

/// The rounds, the build, the versions and the hardware. Where the runs differ in one, it names all.
fn conditions(results: &Results) -> String {
    let distinct = |text: fn(&Run) -> Option<String>| {
        Vec::from_iter(results.0.iter().filter_map(text).collect::<BTreeSet<String>>()).join(", ")
    };
    let mut loads_by_rounds: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for load in results.loads() {
        let rounds = |contender: &Contender| {
            results.0.iter().filter(|run| run.entry.load == load && run.entry.contender == *contender).count()
        };
        let counts = BTreeSet::from_iter(Contender::all().iter().map(rounds).filter(|count| *count > 0));
        let counts = Vec::from_iter(counts.iter().map(usize::to_string)).join(" or ");
        loads_by_rounds.entry(counts).or_default().push(load.to_string());
    }
    let rounds = loads_by_rounds.iter().map(|(rounds, loads)| format!("{rounds} with {}", loads.join(", ")));
    format!(
        "\nA cell has the median of its rounds, and their range where they differ. Rounds: {}.\n\
         Profile: {}. Versions: {}; Kubernetes {} on etcd {}.\nHardware, shared with the control plane: {}.\n",
        Vec::from_iter(rounds).join("; "),
        distinct(|run| Some(run.conditions.profile.clone())),
        distinct(|run| Some(format!("{} {}", run.entry.contender.name(), run.version.as_ref()?))),
        distinct(|run| Some(run.conditions.kubernetes.clone())),
        distinct(|run| Some(run.conditions.etcd.clone())),
        distinct(|run| Some(run.conditions.hardware.clone())),
    )
}
