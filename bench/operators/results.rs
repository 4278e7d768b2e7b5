//! The results file: one line of JSON for each run, so that partial invocations add up.

use std::{collections::BTreeMap, fmt, fs, io, path::Path};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{contender::Contender, measure::Measure, setup::Conditions};
use crate::support::OrFail;

const FORMAT: u32 = 2;

/// What a contender is given to do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Load {
    /// Of one operator.
    Parents(usize),
    /// Each with a few parents.
    Operators(usize),
    /// Of one parent.
    Children(usize),
    NewVersion(Language),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Language {
    Python,
    TypeScript,
}

impl fmt::Display for Load {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Parents(count) => write!(f, "{} parents", figure(count as f64)),
            Self::Operators(count) => write!(f, "{count} operators"),
            Self::Children(count) => write!(f, "{} children", figure(count as f64)),
            Self::NewVersion(language) => write!(f, "{language:?}"),
        }
    }
}

/// What tells one run from another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Entry {
    pub load: Load,
    pub contender: Contender,
    pub round: usize,
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {}, round {}", self.contender.name(), self.load, self.round)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Run {
    format: u32,
    pub entry: Entry,
    pub version: Option<String>,
    pub conditions: Conditions,
    pub figures: BTreeMap<Measure, f64>,
    /// All that the API server answered while the contender converged, its requests to itself too.
    pub requests: BTreeMap<String, u64>,
}

impl Run {
    pub fn new(entry: Entry, conditions: Conditions) -> Self {
        let version = entry.contender.version();
        Self { format: FORMAT, entry, version, conditions, figures: [].into(), requests: [].into() }
    }

    pub fn set(&mut self, measure: Measure, value: f64) {
        self.figures.insert(measure, (value * 1e6).round() / 1e6);
    }
}

/// One measure over the rounds.
#[derive(Clone, Copy)]
pub struct Spread {
    pub median: f64,
    pub least: f64,
    pub most: f64,
}

impl fmt::Display for Spread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [median, least, most] = [self.median, self.least, self.most].map(figure);
        if least == most { write!(f, "{median}") } else { write!(f, "{median} ({least}–{most})") }
    }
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

    pub fn loads(&self) -> Vec<Load> {
        let mut loads: Vec<Load> = self.0.iter().map(|run| run.entry.load).collect();
        loads.dedup();
        loads
    }

    pub fn spread(&self, contender: Contender, load: Load, measure: Measure) -> Option<Spread> {
        let runs = self.0.iter().filter(|run| run.entry.contender == contender && run.entry.load == load);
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
