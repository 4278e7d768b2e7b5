//! The same WebApp operator in homeostat and in two native frameworks, side by side, and beside the floor that a
//! bare client sets. With them, the measures of homeostat alone that have a target in docs/performance.md.
//!
//! Each finished run goes into a results file at once, where it replaces only the same contender, load and round.
//! The tables are made from that file. `HOMEOSTAT` names another binary to measure.

mod at_rest;
mod children;
mod contender;
mod floor;
mod measure;
mod new_version;
mod requests;
mod restart;
mod results;
mod running;
mod server;
mod setup;
mod state;
mod table;
mod trial;
mod watch;
mod webapp;

use std::{
    fs,
    panic::{self, AssertUnwindSafe},
    path::{Path, PathBuf},
    sync::LazyLock,
    thread,
    time::{Duration, Instant},
};

use clap::{Args, ValueEnum, builder::RangedU64ValueParser};
use contender::Contender;
use parking_lot::Mutex;
use results::{Entry, Language, Load, Results, Run, figure};
use setup::{RELEASE, Setup};
use table::Table;
use trial::Trial;

use crate::{
    support::{OrFail, Plugin, WEBAPP, repository},
    variants::{self, Variant},
};

/// How many parents each contender works on at once. It is homeostat's default.
const WORKERS: usize = 16;
const MARKERS: [&str; 2] = ["<!-- operators -->", "<!-- /operators -->"];
/// From this many parents on, a round takes minutes, and there are at most so many unless `--runs` asks for more.
const LONG_ROUNDS: (usize, usize) = (10_000, 3);

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// One operator at each size: time, CPU, requests and memory.
    Converge,
    /// After that, single changes, at the smallest size.
    Changes,
    /// After that, a restart.
    Restart,
    /// After that, a standby homeostat takes over.
    TakeOver,
    /// After that, homeostat reloads the same logic and loads new logic, at the smallest size.
    Reload,
    /// 5 and 50 operators in one homeostat, and 50 processes of controller-runtime.
    Many,
    /// One event on each of a parent's 100, 400 and 1,600 children.
    Children,
    /// A new version of a Python and of a TypeScript plugin.
    NewVersion,
}

const PARTS_WITH_A_SIZE: &[Part] =
    &[Part::Converge, Part::Changes, Part::Restart, Part::TakeOver, Part::Reload];

#[derive(Args, Default)]
#[command(next_help_heading = "Options of `operators`")]
pub struct Flags {
    /// How many rounds to run [default: 5, and 3 with 10,000 parents]. With 0, it only reports the results so far.
    #[arg(long, value_name = "N")]
    runs: Option<usize>,
    /// The number of the first round, to add rounds to earlier ones [default: 1].
    #[arg(long, value_name = "N")]
    first_round: Option<usize>,
    /// The sizes [default: 1000,3000,10000].
    #[arg(long, value_name = "N,N", value_delimiter = ',')]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(10..=60_000))]
    parents: Vec<usize>,
    /// The contenders [default: all].
    #[arg(long, value_name = "NAME,NAME", value_delimiter = ',')]
    only: Vec<Contender>,
    /// The parts [default: all; with --parents, converge, restart and take-over].
    #[arg(long, value_name = "PART,PART", value_delimiter = ',')]
    parts: Vec<Part>,
    /// The folder of the results, the tables and the logs [default: target/tmp/operators].
    #[arg(long, value_name = "DIR")]
    results: Option<PathBuf>,
    /// Copy the results into bench/operators, and the short table into docs. They must be of the release profile.
    #[arg(long, conflicts_with = "small")]
    publish: bool,
    #[arg(skip)]
    takes_the_tests_etcd: bool,
}

impl Flags {
    /// homeostat and the floor until they converge, which needs no peer and no etcd to be built.
    pub fn shortest() -> Self {
        Self {
            only: vec![Contender::Homeostat, Contender::Floor],
            parts: vec![Part::Converge],
            takes_the_tests_etcd: true,
            ..Self::default()
        }
    }

    fn parts(&self) -> &[Part] {
        match (self.parts.is_empty(), self.parents.is_empty()) {
            (false, _) => &self.parts,
            (true, false) => &[Part::Converge, Part::Restart, Part::TakeOver],
            (true, true) => Part::value_variants(),
        }
    }
}

/// The sizes that flags do not change, and the defaults of those that they do.
struct Scale {
    folder: &'static str,
    rounds: usize,
    parents: &'static [usize],
    /// A few, and many.
    operators: [usize; 2],
    parents_of_each: usize,
    children: &'static [usize],
    languages: &'static [Language],
    /// Of one operator, which has been quiet for a second by then, and of several.
    rests: [Duration; 2],
    /// How many trials run at once. More than one spoils every time and no count.
    concurrency: usize,
}

const FULL: Scale = Scale {
    folder: "operators",
    rounds: 5,
    parents: &[1000, 3000, 10_000],
    operators: [5, 50],
    parents_of_each: 20,
    children: &[100, 400, 1600],
    languages: &[Language::Python, Language::TypeScript],
    rests: [Duration::from_secs(1), Duration::from_secs(5)],
    concurrency: 1,
};

const SMALL: Scale = Scale {
    folder: "operators-small",
    rounds: 1,
    parents: &[20],
    operators: [2, 3],
    parents_of_each: 5,
    children: &[10],
    languages: &[Language::Python],
    rests: [Duration::from_secs(1); 2],
    concurrency: 3,
};

pub fn run(small: bool, flags: &Flags) -> bool {
    if flags.publish && !may_publish(&setup::profile()) {
        return false;
    }
    let scale = if small { SMALL } else { FULL };
    let usual = Path::new(env!("CARGO_TARGET_TMPDIR")).join(scale.folder);
    if small {
        _ = fs::remove_dir_all(&usual);
    }
    // Cargo starts a benchmark in its package's folder, which is not where a relative path was typed.
    let folder = flags.results.as_ref().map_or(usual, |folder| repository("").join(folder));
    fs::create_dir_all(folder.join("logs")).or_fail(&format!("make {}", folder.display()));
    let (results, failed) = run_schedule(&scale, flags, &folder);
    failed.iter().for_each(|entry| eprintln!("FAILED: {entry}"));
    if results.0.is_empty() {
        eprintln!("there are no results in {}", folder.display());
        return false;
    }
    let (table, details) = (Table::of(&results), table::details(&results));
    fs::write(folder.join("table.md"), &table.markdown).or_fail("write the table");
    fs::write(folder.join("details.md"), &details).or_fail("write the details");
    println!("\n{}", if small { &details } else { &table.markdown });
    println!("The results, the table, every figure (details.md) and the logs are in {}.", folder.display());
    if small {
        println!("Of a small run only the state and the counts of requests are checked.");
    }
    let counts_hold = counts_hold(&results);
    if flags.publish {
        if !failed.is_empty() || !results.0.iter().all(|run| may_publish(&run.conditions.profile)) {
            return false;
        }
        publish(&results, &table.markdown);
    }
    failed.is_empty() && counts_hold && (small || !table.misses_a_target)
}

/// Each entry, with the parts that follow its converging. Contenders take turns within a round, so that a slow spell
/// of the machine falls on all.
fn schedule(scale: &Scale, flags: &Flags) -> Vec<(Entry, Vec<Part>)> {
    let wants = |part: &Part| flags.parts().contains(part);
    let sizes = if flags.parents.is_empty() { scale.parents } else { &flags.parents };
    let contenders = if flags.only.is_empty() { Contender::all() } else { &flags.only };
    let (ours, [few, many]) = (&[Contender::Homeostat][..], scale.operators);

    let mut loads: Vec<(Load, &[Contender], Vec<Part>)> = Vec::new();
    for &parents in sizes {
        let is_smallest = sizes.iter().all(|other| parents <= *other);
        let fits = |part: &Part| is_smallest || ![Part::Changes, Part::Reload].contains(part);
        let parts = Vec::from_iter(PARTS_WITH_A_SIZE.iter().copied().filter(wants).filter(fits));
        if !parts.is_empty() {
            loads.push((Load::Parents(parents), Contender::all(), parts));
        }
    }
    if wants(&Part::Many) {
        loads.push((Load::Operators(few), ours, Vec::new()));
        loads.push((
            Load::Operators(many),
            &[Contender::Homeostat, Contender::ControllerRuntime],
            Vec::new(),
        ));
    }
    if wants(&Part::Children) {
        loads.extend(scale.children.iter().map(|count| (Load::Children(*count), ours, Vec::new())));
    }
    if wants(&Part::NewVersion) {
        loads.extend(scale.languages.iter().map(|language| (Load::NewVersion(*language), ours, Vec::new())));
    }

    let mut entries = Vec::new();
    for (done, round) in
        (flags.first_round.unwrap_or(1)..).take(flags.runs.unwrap_or(scale.rounds)).enumerate()
    {
        for (load, able, parts) in &loads {
            let is_long = matches!(load, Load::Parents(parents) if *parents >= LONG_ROUNDS.0);
            if flags.runs.is_some() || !is_long || done < LONG_ROUNDS.1 {
                let chosen = contenders.iter().filter(|contender| able.contains(contender));
                entries.extend(
                    chosen.map(|&contender| (Entry { load: *load, contender, round }, parts.clone())),
                );
            }
        }
    }
    entries
}

/// Builds the peers that the schedule needs, and then runs it. Returns the earlier results with the new ones, and the
/// entries that failed, which hold up no others.
fn run_schedule(scale: &Scale, flags: &Flags, folder: &Path) -> (Results, Vec<Entry>) {
    let (entries, file) = (schedule(scale, flags), folder.join("results.jsonl"));
    let (results, failed) = (Mutex::new(Results::read(&file)), Mutex::new(Vec::new()));
    let setup = Setup::new(flags.takes_the_tests_etcd);
    for (entry, parts) in &entries {
        if let Some(peer) = entry.contender.peer() {
            peer.command();
        }
        if parts.contains(&Part::Reload) && entry.contender == Contender::Homeostat {
            LazyLock::force(&at_rest::VERSIONS);
        }
    }
    let one = LazyLock::new(|| {
        let (Plugin { name, code, .. }, group) = (Plugin::webapp(), WEBAPP.0.trim_end_matches("/v1"));
        [Variant { name, group: group.to_owned(), wasm: code }]
    });
    let many = LazyLock::new(|| Vec::from_iter((0..scale.operators[1]).map(variants::webapp)));
    let measure = |entry: Entry, parts: &[Part]| {
        let mut run = Run::new(entry, setup.conditions.clone());
        let mut trial = |operators: &[Variant], parents: usize, rest: Duration| {
            let log =
                folder.join(format!("logs/{}.log", entry.to_string().replace(',', "").replace(' ', "-")));
            fs::write(&log, "").or_fail("empty the log");
            Trial { contender: entry.contender, operators, parents, rest, parts }.run(&setup, &log, &mut run);
        };
        match entry.load {
            Load::Parents(parents) => trial(&one[..], parents, scale.rests[0]),
            Load::Operators(count) => trial(&many[..count], scale.parents_of_each, scale.rests[1]),
            Load::Children(count) => children::run(&setup, count, &mut run),
            Load::NewVersion(language) => new_version::run(&setup, language, &mut run),
        }
        run
    };
    let entries = Mutex::new(entries.into_iter());
    let worker = || {
        for (entry, parts) in std::iter::from_fn(|| entries.lock().next()) {
            let began = Instant::now();
            let Ok(run) = panic::catch_unwind(AssertUnwindSafe(|| measure(entry, &parts))) else {
                failed.lock().push(entry);
                continue;
            };
            report(&run, began.elapsed());
            let mut results = results.lock();
            results.add(run);
            results.write(&file);
        }
    };
    thread::scope(|scope| (0..scale.concurrency).for_each(|_| drop(scope.spawn(worker))));
    (results.into_inner(), failed.into_inner())
}

fn report(run: &Run, took: Duration) {
    let figures = run.figures.iter().map(|(measure, value)| format!("{measure:?} {}", figure(*value)));
    println!("  {}, in {} s: {}", run.entry, took.as_secs(), Vec::from_iter(figures).join(", "));
}

/// Names each that does not.
fn counts_hold(results: &Results) -> bool {
    let mut all_hold = true;
    for run in &results.0 {
        for (measure, count) in &run.figures {
            if let Some(required) = measure.required_of(run.entry.contender).filter(|it| it != count) {
                eprintln!("MISSED: {}: {}: {count}, and not {required}", run.entry, measure.title());
                all_hold = false;
            }
        }
    }
    all_hold
}

/// Says why not.
fn may_publish(profile: &str) -> bool {
    if profile != RELEASE {
        eprintln!(
            "only figures of the release profile are published, as `cargo bench` builds it, and not: {profile}"
        );
    }
    profile == RELEASE
}

fn publish(results: &Results, table: &str) {
    let (page, [start, end]) = (repository("docs/performance.md"), MARKERS);
    let text = fs::read_to_string(&page).or_fail("read docs/performance.md");
    let around = text.split_once(start).and_then(|(before, rest)| Some((before, rest.split_once(end)?.1)));
    let (before, after) = around.unwrap_or_else(|| panic!("docs/performance.md lacks {start} or {end}"));
    fs::write(&page, format!("{before}{start}\n\n{table}\n{end}{after}")).or_fail("write the table");
    results.write(&repository("bench/operators/results.jsonl"));
}
