//! The results as Markdown, with each target and whether homeostat meets it.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    contender::Contender::{self, ControllerRuntime, Floor, Homeostat, KubeRs},
    results::{
        Measure::{self, *},
        Results, Run, Size, Spread, figure,
    },
};

#[derive(Clone, Copy)]
enum Target {
    /// In every round.
    Exactly(f64),
    /// homeostat's median, against so many times the lowest median of these contenders.
    AtMost(f64, &'static [Contender]),
    /// The same, against the restart of the fastest peer.
    OfARestart(f64),
}

use Target::{AtMost, Exactly, OfARestart};

const NO_PEER_FASTER: Target = AtMost(1.0, Contender::PEERS);
const HALF: Target = AtMost(0.5, &[ControllerRuntime]);
/// For ten times the parents.
const MOST_GROWTH: f64 = 11.0;

/// A title, a measure, the targets at every size, and those at the largest alone.
type Row = (&'static str, Measure, &'static [Target], &'static [Target]);

const ONE_OPERATOR: &[Row] = &[
    ("time to converge, s", Converge, &[AtMost(1.1, &[Floor]), NO_PEER_FASTER], &[]),
    ("operator CPU, s", Cpu, &[HALF, AtMost(1.0, &[KubeRs])], &[]),
    ("API server CPU, s", ApiServerCpu, &[], &[]),
    ("etcd CPU, s", EtcdCpu, &[], &[]),
    ("the benchmark's own CPU, s", HarnessCpu, &[], &[]),
    ("writes per new parent", WritesPerParent, &[Exactly(3.0)], &[]),
    ("dry runs", DryRuns, &[], &[]),
    ("gets and lists of parents and children", Reads, &[], &[]),
    ("writes to Leases, with the API server's own", LeaseWrites, &[], &[]),
    ("writes to Events, with the API server's own", EventWrites, &[], &[]),
    ("writes to Plugins, ConfigMaps and CRDs", OwnWrites, &[], &[]),
    ("peak memory, MiB", PeakMemory, &[], &[HALF]),
    ("settled memory, MiB", SettledMemory, &[], &[HALF]),
    ("writes at rest", WritesAtRest, &[Exactly(0.0)], &[]),
    ("spec change to child written, p50, ms", ChangeP50, &[], &[NO_PEER_FASTER]),
    ("spec change to child written, p99, ms", ChangeP99, &[], &[NO_PEER_FASTER]),
    ("drift to repair, p50, ms", RepairP50, &[], &[NO_PEER_FASTER]),
    ("drift to repair, p99, ms", RepairP99, &[], &[NO_PEER_FASTER]),
    ("restart to caught up, s", Restart, &[], &[NO_PEER_FASTER]),
    ("CPU on restart, s", RestartCpu, &[], &[]),
    ("peak memory on restart, MiB", RestartPeakMemory, &[], &[]),
    ("writes on restart, beyond the changed parent's", WritesOnRestart, &[Exactly(0.0)], &[]),
    ("dry runs on restart", DryRunsOnRestart, &[], &[]),
    ("writes on reloading the same logic", WritesOnReload, &[Exactly(0.0)], &[]),
    ("new logic live, s", NewLogic, &[], &[OfARestart(0.2)]),
];

const MANY_OPERATORS: &[Row] = &[
    ("memory, shared pages once (PSS), MiB", ProportionalMemory, &[AtMost(0.1, &[ControllerRuntime])], &[]),
    ("memory, each process in full (RSS), MiB", SettledMemory, &[], &[]),
    ("operator CPU, s", Cpu, &[], &[]),
    ("writes per new parent", WritesPerParent, &[Exactly(3.0)], &[]),
    ("writes at rest", WritesAtRest, &[Exactly(0.0)], &[]),
];

#[derive(Default)]
pub struct Table {
    pub markdown: String,
    pub misses_a_count: bool,
    pub misses_a_ratio: bool,
}

impl Table {
    pub fn of(results: &Results) -> Self {
        let mut table = Self::default();
        let names: Vec<&str> = Contender::all().iter().map(|contender| contender.name()).collect();
        table.markdown = format!("| measure | {} | target | outcome |\n", names.join(" | "));
        table.markdown += &format!("|---|{}---|---|\n", "--:|".repeat(names.len()));
        let sizes = results.sizes(Converge);
        for &size in &sizes {
            table.heading(&size.to_string());
            for row in if size.operators == 1 { ONE_OPERATOR } else { MANY_OPERATORS } {
                table.measure(results, size, row);
            }
        }
        for &small in sizes.iter().filter(|size| size.operators == 1) {
            let large = Size { parents: small.parents * 10, ..small };
            if sizes.contains(&large) {
                table.growth(results, small, large);
            }
        }
        table.markdown += &conditions(results);
        table
    }

    fn heading(&mut self, title: &str) {
        self.line(&format!("**{title}**"), |_| None, &[]);
    }

    /// Each verdict is a target and its outcome.
    fn line(
        &mut self,
        title: &str,
        cell: impl Fn(Contender) -> Option<String>,
        verdicts: &[(String, String)],
    ) {
        let cells: Vec<String> = Contender::all().iter().map(|one| cell(*one).unwrap_or_default()).collect();
        let (targets, outcomes): (Vec<String>, Vec<String>) = verdicts.iter().cloned().unzip();
        let (cells, targets, outcomes) = (cells.join(" | "), targets.join("; "), outcomes.join("; "));
        self.markdown += &format!("| {title} | {cells} | {targets} | {outcomes} |\n");
    }

    fn measure(&mut self, results: &Results, size: Size, &(title, measure, always, at_largest): &Row) {
        if !results.sizes(measure).contains(&size) {
            return;
        }
        let at_largest = if results.largest(measure) == Some(size) { at_largest } else { &[] };
        let judge = |target: &Target| {
            let outcome = self.judge(results, size, measure, *target);
            (describe(*target), outcome.unwrap_or("not measured".to_owned()))
        };
        let verdicts: Vec<(String, String)> = always.iter().chain(at_largest).map(judge).collect();
        self.line(title, |contender| results.spread(contender, size, measure).map(cell), &verdicts);
    }

    fn judge(&mut self, results: &Results, size: Size, measure: Measure, target: Target) -> Option<String> {
        let ours = results.spread(Homeostat, size, measure)?;
        let (times, rivals, theirs) = match target {
            Exactly(count) if ours.least == count && ours.most == count => return Some("met".to_owned()),
            Exactly(count) => {
                self.misses_a_count = true;
                return Some(format!(
                    "**MISSED**: {}",
                    if ours.most == count { ours.least } else { ours.most }
                ));
            }
            AtMost(times, rivals) => (times, rivals, measure),
            OfARestart(times) => (times, Contender::PEERS, Restart),
        };
        let medians = rivals.iter().filter_map(|one| Some((one, results.spread(*one, size, theirs)?.median)));
        let (best, median) = medians.min_by(|one, other| one.1.total_cmp(&other.1))?;
        let outcome = self.ratio(ours.median / median, times);
        Some(if rivals.len() > 1 { format!("{outcome} {}", best.name()) } else { outcome })
    }

    fn ratio(&mut self, ratio: f64, most: f64) -> String {
        let met = ratio <= most;
        self.misses_a_ratio |= !met;
        format!("{}: {ratio:.2}×", if met { "met" } else { "**MISSED**" })
    }

    fn growth(&mut self, results: &Results, small: Size, large: Size) {
        self.heading(&format!("growth from {small} to {large}"));
        let rows = [("operator CPU", Cpu), ("peak memory", PeakMemory), ("settled memory", SettledMemory)];
        for (title, measure) in rows {
            let growth = |contender: Contender| {
                let median = |size: Size| Some(results.spread(contender, size, measure)?.median);
                Some(median(large)? / median(small)?)
            };
            let outcome =
                growth(Homeostat).map_or("not measured".to_owned(), |by| self.ratio(by, MOST_GROWTH));
            let cell = |contender: Contender| Some(format!("{:.1}×", growth(contender)?));
            self.line(title, cell, &[(format!("≤ {MOST_GROWTH}×"), outcome)]);
        }
    }
}

fn describe(target: Target) -> String {
    match target {
        Exactly(count) => count.to_string(),
        AtMost(times, [rival]) => format!("≤ {times}× {}", rival.name()),
        AtMost(times, _) => format!("≤ {times}× the fastest peer"),
        OfARestart(times) => format!("≤ {times}× the fastest peer's restart"),
    }
}

fn cell(spread: Spread) -> String {
    let [median, least, most] = [spread.median, spread.least, spread.most].map(figure);
    if least == most { median } else { format!("{median} ({least}–{most})") }
}

/// The rounds, the versions and the hardware. Where the runs differ in one, it names all.
fn conditions(results: &Results) -> String {
    let distinct = |text: fn(&Run) -> Option<String>| {
        Vec::from_iter(results.0.iter().filter_map(text).collect::<BTreeSet<String>>()).join(", ")
    };
    let rounds_at = |size: Size| {
        let mut rounds: BTreeMap<Contender, usize> = BTreeMap::new();
        for run in results.0.iter().filter(|run| run.entry.size() == size) {
            *rounds.entry(run.entry.contender).or_default() += 1;
        }
        let counts = BTreeSet::from_iter(rounds.into_values()).into_iter().map(|count| count.to_string());
        format!("{} with {size}", Vec::from_iter(counts).join(" or "))
    };
    format!(
        "\nA cell has the median of its rounds, and their range where they differ. Rounds: {}.\n\
         Versions: {}; Kubernetes {}.\nHardware, shared with the control plane: {}.\n",
        Vec::from_iter(results.sizes(Converge).into_iter().map(rounds_at)).join("; "),
        distinct(|run| Some(format!("{} {}", run.entry.contender.name(), run.version.as_ref()?))),
        distinct(|run| Some(run.kubernetes.clone())),
        distinct(|run| Some(run.hardware.clone())),
    )
}
