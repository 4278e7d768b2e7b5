//! The benchmarks, on a real control plane: `cargo bench` runs all, and `cargo bench -- NAME` one.
//!
//! Each prints its figures, and fails where a ratio misses its target. `--small` is a quick check that one works.

#[allow(dead_code, unused_imports, reason = "benchmarks use a part of the tests' harness")]
#[path = "../tests/support/mod.rs"]
mod support;

#[path = "../tests/languages/project.rs"]
mod project;
#[allow(dead_code, reason = "benchmarks use a part of the tests' harness")]
#[path = "../tests/languages/stage.rs"]
mod stage;

mod direct;
mod fairness;
mod handover;
mod languages;
mod memory;
mod pass;
mod reload;
mod scaling;
mod soak;
mod timings;
mod variants;

use std::process::ExitCode;

/// Takes whether to run at a small size, and says whether its targets were met.
type Benchmark = fn(bool) -> bool;

const BENCHMARKS: &[(&str, Benchmark)] = &[
    ("fairness", fairness::run),
    ("go-types", languages::go_types),
    ("handover", handover::run),
    ("languages", languages::run),
    ("pass", pass::run),
    ("push", reload::first_change),
    ("reloads", reload::memory),
    ("scaling", scaling::run),
    ("soak", soak::run),
];

fn main() -> ExitCode {
    let (flags, names): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|word| word.starts_with('-'));
    let known: Vec<&str> = BENCHMARKS.iter().map(|(name, _)| *name).collect();
    if let Some(name) = names.iter().find(|name| !known.contains(&name.as_str())) {
        eprintln!("there is no benchmark named {name}: choose from {}", known.join(", "));
        return ExitCode::from(2);
    }
    let mut met = true;
    for (name, run) in
        BENCHMARKS.iter().filter(|(name, _)| names.is_empty() || names.iter().any(|one| one == name))
    {
        println!("\n{name}");
        met &= run(flags.iter().any(|flag| flag == "--small"));
    }
    if met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
