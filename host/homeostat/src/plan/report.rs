//! A plan as it is printed.

use std::collections::BTreeMap;

use console::style;
use homeostat_core::model::text::printable;
use homeostat_core::plugin::manifest::Manifest;
use homeostat_core::simulate::parent_run::{PlanResult, PlannedStep};
use homeostat_core::simulate::writer::StepKind;
use serde::Serialize;

use crate::changes;
use crate::changes::signed;

#[derive(Default, Serialize)]
pub struct Report {
    plugin: String,
    version: String,
    offline: bool,
    /// Those that would be installed or changed.
    pub crds: Vec<String>,
    /// Those for which there is something to say.
    parents: Vec<PlanResult>,
    pub notes: Vec<String>,
    summary: Summary,
    #[serde(skip)]
    names_controllers: bool,
}

#[derive(Default, Serialize)]
struct Summary {
    parents: usize,
    changing: usize,
    failing: usize,
    steps: BTreeMap<StepKind, usize>,
}

/// The sign of a kind of step, its verb, and its words in the summary.
fn words(kind: StepKind) -> (char, &'static str, &'static str) {
    match kind {
        StepKind::Create => ('+', "create", "to create"),
        StepKind::Update => ('~', "update", "to update"),
        StepKind::Recreate => ('-', "delete and create", "to recreate"),
        StepKind::Patch => ('~', "patch", "to patch"),
        StepKind::Delete => ('-', "delete", "to delete"),
        StepKind::Evict => ('-', "evict", "to evict"),
        StepKind::Retain => ('~', "retain", "to retain"),
        StepKind::Release => ('~', "release", "to release"),
        StepKind::Mark => ('~', "mark", "to mark"),
        StepKind::AddFinalizer => ('~', "add the finalizer to", "to get the finalizer"),
        StepKind::RemoveFinalizer => ('~', "take the finalizer off", "to lose the finalizer"),
        StepKind::Status => ('~', "write the status of", "to get a new status"),
        StepKind::Call => ('>', "call", "to call"),
        StepKind::Act => ('>', "run", "to run"),
        StepKind::Event => ('>', "emit", "to emit"),
    }
}

/// The host sends an Event once, however many passes give it.
fn is_change(step: &PlannedStep) -> bool {
    step.action != StepKind::Event
}

impl Report {
    pub fn new(manifest: &Manifest, offline: bool) -> Self {
        let (plugin, version) = (manifest.name.clone(), manifest.version.clone());
        Self {
            plugin,
            version,
            offline,
            names_controllers: manifest.controllers.len() > 1,
            ..Self::default()
        }
    }

    pub fn add(&mut self, results: Vec<PlanResult>) {
        for result in results {
            let summary = &mut self.summary;
            summary.parents += 1;
            summary.changing += usize::from(result.steps.iter().any(is_change));
            summary.failing += usize::from(result.failure.is_some());
            for step in result.steps.iter().filter(|step| is_change(step)) {
                *summary.steps.entry(step.action).or_default() += 1;
            }
            if result.steps.iter().any(is_change) || result.failure.is_some() || !result.notes.is_empty() {
                self.parents.push(result);
            }
        }
    }

    pub fn has_changes(&self) -> bool {
        self.summary.changing + self.crds.len() > 0
    }

    pub fn has_failures(&self) -> bool {
        self.summary.failing > 0
    }

    pub fn text(&self) -> String {
        let crds: Vec<_> =
            self.crds.iter().map(|name| signed('+', &format!("install the CRD {name}"))).collect();
        let notes: Vec<_> = self.notes.iter().map(|note| format!("note: {}", printable(note))).collect();
        let parents = self.parents.iter().map(|result| self.parent(result));
        let paragraphs = [crds].into_iter().chain(parents).chain([notes, vec![self.summary()]]);
        paragraphs.filter(|lines| !lines.is_empty()).map(|lines| lines.join("\n") + "\n\n").collect()
    }

    fn parent(&self, result: &PlanResult) -> Vec<String> {
        let mut title = style(printable(&result.parent.to_string())).bold().to_string();
        title.extend(self.names_controllers.then(|| format!(" (controller {})", result.controller)));
        let mut lines = Vec::new();
        for step in &result.steps {
            let (sign, verb, _) = words(step.action);
            lines.push(signed(
                sign,
                &format!("{verb} {}", step.text.clone().unwrap_or(step.target.to_string())),
            ));
            let created =
                step.object.iter().filter(|object| object.as_object().is_none_or(|it| !it.is_empty()));
            let details = created.flat_map(|object| changes::block('+', object));
            let details = details.chain(step.fields.iter().flat_map(changes::lines));
            lines.extend(details.map(|line| format!("    {line}")));
        }
        lines.extend(result.failure.iter().map(|failure| signed('!', &format!("fails: {failure}"))));
        lines.extend(result.notes.iter().map(|note| format!("note: {}", printable(note))));
        [title].into_iter().chain(lines.iter().map(|line| format!("  {line}"))).collect()
    }

    fn summary(&self) -> String {
        let Summary { parents, changing, failing, steps } = &self.summary;
        let steps: Vec<_> = steps.iter().map(|(kind, count)| format!("{count} {}", words(*kind).2)).collect();
        let all = if *parents == 1 { "1 parent".to_owned() } else { format!("{parents} parents") };
        let mut summary = match (parents, changing) {
            (0, _) => "The plugin has no parents here.".to_owned(),
            (_, 0) => format!("No changes to {all}."),
            _ => format!("{changing} of {all} would change: {}.", steps.join(", ")),
        };
        summary.extend((*failing > 0).then(|| format!(" {failing} would fail.")));
        style(summary).bold().to_string()
    }
}
