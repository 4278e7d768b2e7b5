//! An explanation as a page of text.

use console::style;
use homeostat_cluster::history::{Field, ParentHistory, PassRecord};
use homeostat_core::model::contract::ObjectRef;
use homeostat_core::model::kind::Kind;
use homeostat_core::model::shell::quote;
use homeostat_core::model::text::{cut, printable};
use homeostat_devtools::cli::cluster_flags::DEFAULT_HOST_NAMESPACE;
use homeostat_runtime::plugin_object::State;

use super::explanation::Explanation;
use super::tree::Node;
use crate::installed::history::format_time;

/// Of the objects below one child. JSON has them all.
const DEPENDENTS: usize = 10;
const LINE_BYTES: usize = 400;

#[derive(Default)]
struct Page(Vec<String>);

/// The first line of a text from a plugin or a cluster.
fn brief(text: &str) -> String {
    cut(text.lines().next().unwrap_or_default(), LINE_BYTES)
}

fn drift(Field { path, desired, actual, manager }: &Field) -> String {
    let found = match (actual, manager) {
        (Some(actual), Some(manager)) => format!("set to {actual} by {manager}"),
        (Some(actual), None) => format!("was {actual}"),
        (None, _) => "was absent".into(),
    };
    let desired = desired.as_ref().map_or("not desired".into(), |desired| format!("desired {desired}"));
    format!("{path} {found}, {desired}")
}

fn span(ms: u64) -> String {
    match ms {
        0..1000 => format!("{ms} ms"),
        1000..120_000 => format!("{} s", ms / 1000),
        120_000..7_200_000 => format!("{} min", ms / 60_000),
        7_200_000..172_800_000 => format!("{} h", ms / 3_600_000),
        _ => format!("{} days", ms / 86_400_000),
    }
}

/// The arguments by which another command finds this parent.
fn subject(parent: &ObjectRef, host_namespace: &str) -> String {
    let kind = format!("{}.{}", parent.kind.to_lowercase(), Kind::of(parent).group());
    let mut words = quote(&format!("{}/{}", kind.trim_end_matches('.'), parent.name));
    words.extend(parent.namespace.iter().map(|namespace| format!(" -n {namespace}")));
    words.extend(
        (host_namespace != DEFAULT_HOST_NAMESPACE).then(|| format!(" --host-namespace {host_namespace}")),
    );
    words
}

impl Page {
    fn line(&mut self, text: &str) {
        self.0.push(printable(text));
    }

    fn heading(&mut self, text: &str) {
        self.0.push(format!("\n{}", style(text).bold()));
    }

    fn labelled(&mut self, label: &str, lines: impl IntoIterator<Item = String>) {
        for (number, line) in lines.into_iter().enumerate() {
            self.line(&format!("    {:8}{line}", if number == 0 { label } else { "" }));
        }
    }

    fn children(&mut self, above: &Node, margin: &str, most: usize) {
        for (position, node) in above.children.iter().enumerate() {
            let left = above.children.len() - position;
            if position == most {
                return self.line(&format!("{margin}└─ and {left} more"));
            }
            let (branch, stem) = if left == 1 { ("└─", "   ") } else { ("├─", "│  ") };
            let name = match node.target.namespace == above.target.namespace {
                true => format!("{} {}", node.target.kind, node.target.name),
                false => node.target.to_string(),
            };
            let writers = (!node.other_writers.is_empty())
                .then(|| format!("also written by {}", node.other_writers.join(", ")));
            let facts: Vec<String> =
                [&node.state, &node.health, &writers].into_iter().flatten().map(|it| brief(it)).collect();
            self.line(format!("{margin}{branch} {name}  {}", facts.join("; ")).trim_end());
            let (margin, bar) = (format!("{margin}{stem}"), if node.children.is_empty() { " " } else { "│" });
            if let Some(last) = &node.last_drift {
                let time = format_time(last.at_ms);
                last.fields.iter().for_each(|field| {
                    self.line(&format!("{margin}{bar}  drift at {time}: {}", drift(field)))
                });
            }
            self.children(node, &margin, DEPENDENTS);
        }
    }

    fn pass(&mut self, PassRecord { at_ms, took_us, times, log, summary }: &PassRecord) {
        let again = if *times > 1 { format!(", the last of {times} alike") } else { String::new() };
        let took = *took_us as f64 / 1000.0;
        self.line(&format!("  {}  version {}, {took:.1} ms{again}", format_time(*at_ms), summary.version));
        self.labelled("woke", summary.woke.clone());
        self.labelled("read", summary.read.clone());
        let found = summary.unsettled.iter().flatten().flat_map(|it| {
            let why = it.why.as_ref().map(|why| format!(": {why}")).unwrap_or_default();
            let head = format!("{} {}{why}", it.target, it.state);
            [head].into_iter().chain(it.drift.iter().map(|field| format!("  {}", drift(field))))
        });
        let more = (summary.more_unsettled > 0).then(|| format!("and {} more", summary.more_unsettled));
        self.labelled("found", found.chain(more));
        self.labelled("log", log.clone());
        self.labelled("problem", summary.problem.as_deref().map(brief));
        self.labelled(
            "did",
            summary.did.iter().cloned().chain(summary.did.is_empty().then(|| "nothing".into())),
        );
    }

    fn history(&mut self, history: &ParentHistory, passes: usize, subject: &str) {
        self.heading("Passes, the newest first");
        if history.is_inherited {
            self.line("  None was needed: an earlier host left it at rest, and nothing has changed since.");
        } else if history.passes.is_empty() {
            self.line("  None is remembered: it has had none yet, or other parents' have taken their place.");
        }
        history.passes.iter().take(passes).for_each(|pass| self.pass(pass));
        self.heading("Next pass");
        self.line(&match history.next_in_ms {
            Some(0) => "  Due now, or running.".into(),
            Some(ms) => {
                format!("  In {}, or when the parent, a child or something that it read changes.", span(ms))
            }
            None => "  When the parent, a child or something that it read changes.".to_owned(),
        });
        if let Some(at_ms) = history.failure_at_ms {
            self.line("");
            self.line(&format!(
                "The pass of {} failed; `homeostat record --failed {subject}` saves it.",
                format_time(at_ms)
            ));
        }
    }

    fn explanation(&mut self, it: &Explanation, passes: usize, host_namespace: &str) {
        let health = it.parent.health.as_deref().map(brief).unwrap_or_default();
        let name = style(printable(&it.parent.target.to_string())).bold();
        self.0.push(format!("{name}  {}", printable(&health)).trim_end().into());
        self.children(&it.parent, "", usize::MAX);

        self.heading("Controller");
        let version = it.version.as_deref().unwrap_or("with no version");
        let state = match it.plugin_state {
            State::Live | State::Paused | State::Removed => format!(", {}", it.plugin_state),
            of_a_newer_one => format!("; the newest version is {of_a_newer_one}"),
        };
        self.line(&format!("  {}/{} {version}{state}", it.plugin, it.controller));
        if it.plugin_state != State::Live {
            self.line(&format!("  {}", brief(&it.plugin_message)));
        }
        if !it.conditions.is_empty() {
            self.heading("Conditions");
        }
        for condition in &it.conditions {
            let text = |key: &str| brief(condition[key].as_str().unwrap_or_default());
            let line =
                format!("  {}={}  {}  {}", text("type"), text("status"), text("reason"), text("message"));
            self.line(line.trim_end());
        }
        if !it.events.is_empty() {
            self.heading("Events");
        }
        for event in &it.events {
            self.line(&format!(
                "  {}  {} {}: {}",
                event.time,
                event.r#type,
                event.reason,
                brief(&event.message)
            ));
        }
        let subject = subject(&it.parent.target, host_namespace);
        it.history.iter().for_each(|history| self.history(history, passes, &subject));
        self.0.extend(it.notes.iter().map(|note| format!("\n{}", style(printable(note)).yellow())));
    }
}

pub fn of(below: &[ObjectRef], explanations: &[Explanation], passes: usize, host_namespace: &str) -> String {
    let mut page = Page::default();
    if let (Some(named), Some(it)) = (below.first(), explanations.first()) {
        page.line(&format!("{named} is below {}.", it.parent.target));
        page.line("");
    }
    for explanation in explanations {
        page.explanation(explanation, passes, host_namespace);
        page.line("");
    }
    page.0.join("\n")
}
