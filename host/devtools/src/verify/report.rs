//! What `verify` says: a line for each check as it ends, and then each finding.

use std::fmt::Write;
use std::process::ExitCode;

use anyhow::Result;
use console::style;
use homeostat_core::model::redact::{HIDDEN, Redactor};
use homeostat_core::model::secret;
use homeostat_core::model::text::{cut, printable};
use serde::Serialize;
use serde_json::{Value, json};

use super::args::Args;
use super::check::Check;
use super::evaluate::{Finding, ScenarioResult};
use super::scenario::Example;
use crate::cli::output;

/// Of notes and of a finding's details, in text.
const SHOWN: usize = 4;

/// How the scenarios of one check went.
#[derive(Default)]
pub struct Tally {
    passed: usize,
    /// Why scenarios were left out, or showed nothing.
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
    /// Something that the check is there for could not be tried.
    pub is_unchecked: bool,
    /// The first.
    pub finding: Option<Finding>,
}

impl Tally {
    pub fn skipped(why: &str) -> Self {
        Self { notes: vec![why.into()], ..Self::default() }
    }

    pub fn unchecked(why: &str) -> Self {
        Self { is_unchecked: true, ..Self::skipped(why) }
    }

    pub fn leave_unchecked(&mut self, why: &str) {
        self.is_unchecked = true;
        self.note(why);
    }

    pub fn add(&mut self, result: ScenarioResult) {
        match result {
            ScenarioResult::Passed => self.passed += 1,
            ScenarioResult::Inconclusive(why) => self.note(&why),
            ScenarioResult::Unchecked(why) => self.leave_unchecked(&why),
            ScenarioResult::Failed(finding) => drop(self.finding.get_or_insert(*finding)),
        }
    }

    pub fn note(&mut self, text: &str) {
        if !text.is_empty() && !self.notes.iter().any(|note| note == text) {
            self.notes.push(text.into());
        }
    }
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Outcome {
    Passed,
    /// What could be tried has passed.
    Partial,
    Warned,
    Failed,
    /// It does not apply, or could not be made at all.
    Skipped,
}

#[derive(Serialize)]
struct Entry {
    check: String,
    result: Outcome,
    /// Something that it is there for could not be tried.
    unchecked: bool,
    /// Those that went well.
    scenarios: usize,
    warnings: Vec<String>,
    notes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    finding: Option<FindingReport>,
}

#[derive(Serialize)]
struct FindingReport {
    objects: Vec<Value>,
    steps: Vec<String>,
    problem: String,
    details: Vec<String>,
    repeat: String,
    #[serde(skip)]
    excuse: Option<&'static str>,
}

#[derive(Default)]
pub struct Report {
    entries: Vec<Entry>,
}

impl Report {
    pub fn add(&mut self, check: Check, tally: Tally, args: &Args) -> Result<()> {
        let Tally { passed, mut notes, warnings, is_unchecked: unchecked, finding } = tally;
        let result = match finding {
            Some(_) => Outcome::Failed,
            None if !warnings.is_empty() => Outcome::Warned,
            None if passed > 0 && unchecked => Outcome::Partial,
            None if passed > 0 => Outcome::Passed,
            None => Outcome::Skipped,
        };
        if result == Outcome::Skipped && notes.is_empty() {
            notes.push("the examples give it nothing to try".into());
        }
        let finding = finding.map(|finding| FindingReport {
            objects: masked(finding.scenario.first_objects()),
            steps: finding.steps,
            problem: finding.summary,
            details: finding.details,
            // A variation that never rests is found on the way to a change.
            repeat: args.repeat(
                &[check]
                    .into_iter()
                    .chain(
                        (check == Check::Rest && !finding.scenario.from.is_empty()).then_some(Check::Change),
                    )
                    .collect::<Vec<_>>(),
            ),
            excuse: finding.excuse,
        });
        let entry = Entry {
            check: check.to_string(),
            result,
            unchecked,
            scenarios: passed,
            warnings,
            notes,
            finding,
        };
        if !args.output.is_json() {
            output::print(&entry.lines(check))?;
        }
        self.entries.push(entry);
        Ok(())
    }

    /// Prints what the lines of the checks have not said.
    pub fn finish(self, plugin: &str, seconds: u64, args: &Args) -> Result<ExitCode> {
        let is_weak = |entry: &Entry| entry.result == Outcome::Warned || entry.unchecked;
        let fails = |entry: &Entry| entry.result == Outcome::Failed || (args.strict && is_weak(entry));
        let passed = !self.entries.iter().any(fails);
        let mut text = String::new();
        for entry in &self.entries {
            if let Some(finding) = &entry.finding {
                finding.write(&entry.check, &mut text)?;
            }
        }
        let mut verdicts: Vec<_> = self.entries.iter().map(Entry::verdict).collect();
        verdicts.sort_unstable();
        let counts: Vec<String> =
            verdicts.chunk_by(PartialEq::eq).map(|same| format!("{} {}", same.len(), same[0].1)).collect();
        write!(text, "\n{plugin}: {}, in {seconds} s with seed {}.", counts.join(", "), args.seed)?;
        let report = json!({"plugin": plugin, "seed": args.seed, "seconds": seconds, "checks": self.entries});
        args.output.report(passed, report, &text)
    }
}

/// Without the values of the Secrets among them, or copies of those.
fn masked(examples: Vec<Example>) -> Vec<Value> {
    let mut redactor = Redactor::default();
    examples.iter().for_each(|example| redactor.learn(&example.object));
    let mask = |Example { mut object, .. }| {
        secret::each(&mut object, &mut |found| secret::values(found, &mut |value, _| *value = HIDDEN.into()));
        redactor.apply_to_value(&mut object);
        object
    };
    examples.into_iter().map(mask).collect()
}

/// Some lines, each indented and fit for a terminal.
fn listed(lines: &[String], indent: &str) -> String {
    let more =
        (lines.len() > SHOWN).then(|| format!("and {} more; -o json has them all", lines.len() - SHOWN));
    let shown = lines.iter().take(SHOWN).chain(&more).flat_map(|line| line.lines().take(3));
    shown.map(|line| format!("\n{indent}{}", printable(&cut(line, 400)))).collect()
}

impl Entry {
    /// For the last line, after its place there.
    fn verdict(&self) -> (u8, &'static str) {
        match self.result {
            Outcome::Passed => (0, "passed"),
            Outcome::Warned => (1, "warned"),
            Outcome::Failed => (2, "failed"),
            Outcome::Partial => (3, "checked only in part"),
            Outcome::Skipped if self.unchecked => (4, "could not be checked"),
            Outcome::Skipped => (5, "did not apply"),
        }
    }

    fn lines(&self, check: Check) -> String {
        let plural = if self.scenarios == 1 { "" } else { "s" };
        let (word, summary) = match self.result {
            Outcome::Passed => {
                (style("passed").green(), format!("{} ({} scenario{plural})", check.claim(), self.scenarios))
            }
            Outcome::Partial => (
                style("partial").yellow(),
                format!("no finding in {} scenario{plural}, but:", self.scenarios),
            ),
            Outcome::Warned => (style("warned").yellow(), "a field may be ignored:".into()),
            Outcome::Failed => (style("FAILED").red(), "see below".into()),
            Outcome::Skipped if self.unchecked => (style("skipped").yellow(), "could not be checked:".into()),
            Outcome::Skipped => (style("skipped").cyan(), "does not apply:".into()),
        };
        let head = format!("{:>7}  {:<10}  {summary}", word.bold(), self.check);
        match self.notes.as_slice() {
            [why] if self.result == Outcome::Skipped && why.len() < 64 => {
                format!("{head} {}", printable(why))
            }
            _ => head + &listed(&[self.warnings.clone(), self.notes.clone()].concat(), &" ".repeat(23)),
        }
    }
}

impl FindingReport {
    fn write(&self, check: &str, text: &mut String) -> Result<()> {
        writeln!(text, "\n{} {}\n", style(format!("{check}:")).bold().red(), self.problem)?;
        for line in serde_saphyr::to_string_multiple(&self.objects)?.lines() {
            writeln!(text, "    {}", printable(line))?;
        }
        for (number, step) in (1..).zip(&self.steps) {
            write!(text, "\n  {number}. {}", printable(step))?;
        }
        writeln!(text, "\n{}\n\n  Repeat with: {}", listed(&self.details, "  "), self.repeat)?;
        if let Some(excuse) = self.excuse {
            writeln!(text, "  {excuse}")?;
        }
        Ok(())
    }
}
