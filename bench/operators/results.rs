//! The results file: one line of JSON for each run, so that partial invocations add up.

use std::{collections::BTreeMap, fmt, fs, io, path::Path, thread};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::contender::Contender;
use crate::support::OrFail;

const FORMAT: u32 = 1;

/// Times are in seconds, percentiles in milliseconds, and memory in MiB.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Measure {
    Converge,
    Cpu,
    ApiServerCpu,
    EtcdCpu,
    HarnessCpu,
    WritesPerParent,
    DryRuns,
    Reads,
    LeaseWrites,
    EventWrites,
    OwnWrites,
    PeakMemory,
    SettledMemory,
    ProportionalMemory,
    WritesAtRest,
    ChangeP50,
    ChangeP99,
    RepairP50,
    RepairP99,
    Restart,
    RestartCpu,
    RestartPeakMemory,
    WritesOnRestart,
    DryRunsOnRestart,
    WritesOnReload,
    NewLogic,
}

/// What tells one run from another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Entry {
    pub operators: usize,
    /// Of each operator.
    pub parents: usize,
    pub contender: Contender,
    pub round: usize,
}

impl Entry {
    pub fn size(self) -> Size {
        Size { operators: self.operators, parents: self.parents }
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {}x{}, round {}", self.contender.name(), self.operators, self.parents, self.round)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size {
    pub operators: usize,
    pub parents: usize,
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.operators > 1 {
            write!(f, "{} operators of ", self.operators)?;
        }
        write!(f, "{} parents", figure(self.parents as f64))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Run {
    format: u32,
    pub entry: Entry,
    pub version: Option<String>,
    pub kubernetes: String,
    pub hardware: String,
    pub figures: BTreeMap<Measure, f64>,
    /// All that the API server answered while the contender converged, its requests to itself too.
    pub requests: BTreeMap<String, u64>,
}

impl Run {
    pub fn new(entry: Entry, kubernetes: String) -> Self {
        let (version, hardware) = (entry.contender.version(), hardware());
        Self { format: FORMAT, entry, version, kubernetes, hardware, figures: [].into(), requests: [].into() }
    }

    pub fn set(&mut self, measure: Measure, value: f64) {
        self.figures.insert(measure, (value * 1e6).round() / 1e6);
    }
}

fn hardware() -> String {
    let field = |file: &str, name: &str| {
        let text = fs::read_to_string(file).ok()?;
        Some(text.lines().find(|line| line.starts_with(name))?.split_once(':')?.1.trim().to_owned())
    };
    let processor = field("/proc/cpuinfo", "model name").unwrap_or(std::env::consts::ARCH.to_owned());
    let kib =
        field("/proc/meminfo", "MemTotal").and_then(|size| size.strip_suffix(" kB")?.parse::<f64>().ok());
    let gib = kib.expect("this benchmark needs Linux's /proc") / 1024.0 / 1024.0;
    format!("{} cores of {processor}, {gib:.0} GiB", thread::available_parallelism().unwrap())
}

/// One measure over the rounds.
#[derive(Clone, Copy)]
pub struct Spread {
    pub median: f64,
    pub least: f64,
    pub most: f64,
}

/// In the order of their entries.
pub struct Results(pub Vec<Run>);

impl Results {
    /// Empty where there is no file.
    pub fn read(file: &Path) -> Self {
        let action = format!("read {}", file.display());
        let text = match fs::read_to_string(file) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
            outcome => outcome.or_fail(&action),
        };
        let run = |line: &str| {
            let run: Value = serde_json::from_str(line).or_fail(&action);
            assert!(run["format"] == FORMAT, "{} is not in format {FORMAT}: move it away", file.display());
            serde_json::from_value(run).or_fail(&action)
        };
        Self(text.lines().map(run).collect())
    }

    /// Whole or not at all.
    pub fn write(&self, file: &Path) {
        let lines: String = self.0.iter().map(|run| serde_json::to_string(run).unwrap() + "\n").collect();
        let staged = file.with_extension("new");
        let written = fs::write(&staged, lines).and_then(|()| fs::rename(staged, file));
        written.or_fail(&format!("write {}", file.display()));
    }

    /// It replaces a run with the same entry.
    pub fn add(&mut self, run: Run) {
        self.0.retain(|other| other.entry != run.entry);
        self.0.push(run);
        self.0.sort_by_key(|run| run.entry);
    }

    /// Those at which anyone has this measure, from the smallest.
    pub fn sizes(&self, measure: Measure) -> Vec<Size> {
        let runs = self.0.iter().filter(|run| run.figures.contains_key(&measure));
        let mut sizes: Vec<Size> = runs.map(|run| run.entry.size()).collect();
        sizes.dedup();
        sizes
    }

    /// The most parents at which a single operator has this measure.
    pub fn largest(&self, measure: Measure) -> Option<Size> {
        self.sizes(measure).into_iter().rfind(|size| size.operators == 1)
    }

    /// The size with the most operators, if there are several.
    pub fn crowd(&self) -> Option<Size> {
        self.sizes(Measure::ProportionalMemory).pop().filter(|size| size.operators > 1)
    }

    pub fn spread(&self, contender: Contender, size: Size, measure: Measure) -> Option<Spread> {
        let runs = self.0.iter().filter(|run| run.entry.contender == contender && run.entry.size() == size);
        let mut values: Vec<f64> = runs.filter_map(|run| run.figures.get(&measure).copied()).collect();
        values.sort_by(f64::total_cmp);
        let (least, most) = (*values.first()?, *values.last()?);
        Some(Spread {
            median: values[(values.len() - 1) / 2].midpoint(values[values.len() / 2]),
            least,
            most,
        })
    }
}

/// With three significant digits or as a whole number, and with commas between thousands.
pub fn figure(value: f64) -> String {
    if value.abs() >= 999.5 {
        let whole = value.round() as i64;
        return format!("{},{:03}", figure((whole / 1000) as f64), whole.abs() % 1000);
    }
    let decimals = match value.abs() {
        size if size >= 100.0 || size.fract() == 0.0 => 0,
        size if size >= 10.0 => 1,
        _ => 2,
    };
    format!("{value:.decimals$}")
}
