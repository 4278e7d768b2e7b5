//! What a pass leaves in the history.

use std::sync::Arc;
use std::time::Instant;

use homeostat_core::model::contract::{Change, Drift, Level, State};
use homeostat_core::model::hash::hash;
use homeostat_core::model::object::Object;
use homeostat_core::model::text::cut;
use homeostat_core::reconcile::executor::Reconciled;
use homeostat_core::reconcile::looks::{Body, Look};
use homeostat_core::reconcile::pass::{NextAction, Pass};
use homeostat_core::reconcile::retry::{Requeue, Schedule};
use homeostat_core::reconcile::status::Health;
use homeostat_core::reconcile::trace::Trace;
use homeostat_core::recording::{Capture, CaptureError};

use super::history::{CaptureRequest, Failed, Field, PassRecord, PassSummary, Unsettled};
use super::workers::WorkerPermit;

/// Of each list in a summary.
const ITEMS: usize = 12;
const LOG_LINES: usize = 20;
const LINE_BYTES: usize = 300;
const VALUE_BYTES: usize = 80;
const PROBLEM_BYTES: usize = 1000;

pub struct PassLog<'a> {
    permit: &'a WorkerPermit,
    version: u64,
    /// As the last pass left it.
    schedule: Schedule,
    began: Instant,
    capture_requests: Vec<CaptureRequest>,
}

/// The first of `count` lines, and how many are left out.
fn first(lines: impl Iterator<Item = String>, count: usize) -> Vec<String> {
    let mut lines: Vec<String> = lines.take(ITEMS).collect();
    lines.extend((count > lines.len()).then(|| format!("and {} more", count - lines.len())));
    lines.shrink_to_fit();
    lines
}

fn read(Look { question, objects, error }: &Look) -> String {
    match (error, objects.len()) {
        (Some(error), _) => format!("{question}: {}", error.reason),
        (None, 0) => format!("{question}: none"),
        (None, found) => format!("{question}: {found} found"),
    }
}

impl<'a> PassLog<'a> {
    pub fn begin(permit: &'a WorkerPermit, version: u64, schedule: Schedule) -> Self {
        let capture_requests = permit.history().take_capture_requests(&permit.id);
        Self { permit, version, schedule, began: Instant::now(), capture_requests }
    }

    pub fn end(self, pass: &Pass, reconciled: Reconciled) {
        let (history, id, at_ms) = (self.permit.history(), &self.permit.id, pass.now_ms);
        let (uid, summary) = (hash(pass.owner.parent.uid()), self.summary(pass, &reconciled));
        let (took_us, log) =
            (self.began.elapsed().as_micros() as u64, last_lines(pass, &reconciled.trace.log));
        history.add(id, uid, PassRecord { at_ms, took_us, times: 1, log, summary });

        let (action, Reconciled { result, lost_race, trace, .. }) = (pass.next_action(), reconciled);
        let has_failed = result.failure.is_some() || !(result.errors.is_empty() || lost_race);
        if !has_failed && self.capture_requests.is_empty() {
            return;
        }
        let capture = match action {
            NextAction::Run(phase) => Capture::new(pass, phase, trace, result.errors).map(Arc::new),
            NextAction::Paused(why) => Err(CaptureError::Paused(why)),
            NextAction::Nothing | NextAction::CleanUp(_) => Err(CaptureError::Terminating),
        };
        self.capture_requests.into_iter().for_each(|asker| drop(asker.send(capture.clone())));
        if has_failed && matches!(action, NextAction::Run(_)) {
            history.keep(id, Failed { uid, version: self.version, at_ms, capture });
        }
    }

    fn summary(&self, pass: &Pass, Reconciled { result, health, trace, .. }: &Reconciled) -> PassSummary {
        let Trace { looks, probes, transcript, .. } = trace;
        let reads = || looks.iter().filter(|look| look.question.is_read());
        let probed = probes.iter().map(|(request, answer)| {
            let answer = answer
                .as_ref()
                .map_or_else(|error| error.reason.clone(), |reply| format!("code {}", reply.code));
            format!("probe {}: {answer}", redacted(pass, &request.to_string(), LINE_BYTES))
        });
        let unsettled = || transcript.diff.iter().flatten().filter(|change| change.state != State::InSync);
        let mut did =
            first(result.done.iter().map(|what| redacted(pass, what, LINE_BYTES)), result.done.len());
        did.extend(result.wrote_status.then(|| "write the status".into()));
        PassSummary {
            version: pass.program.manifest.version.clone(),
            woke: self.woke(pass, trace),
            read: first(reads().map(read).chain(probed), reads().count() + probes.len()),
            unsettled: transcript
                .diff
                .is_some()
                .then(|| unsettled().take(ITEMS).map(|it| unsettled_child(pass, it)).collect()),
            more_unsettled: unsettled().count().saturating_sub(ITEMS),
            did,
            is_at_rest: result.is_at_rest,
            problem: match health {
                Health::Fine => None,
                Health::Pruning(waits) => Some(cut(&format!("PruningWaits: {waits}"), PROBLEM_BYTES)),
                Health::Paused(why) => Some(format!("Paused: {why}")),
                Health::Failing { reason, message } => {
                    Some(cut(&format!("{reason}: {message}"), PROBLEM_BYTES))
                }
            },
        }
    }

    fn woke(&self, pass: &Pass, trace: &Trace) -> Vec<String> {
        let triggers = &self.permit.triggers;
        let changed = triggers.named().map(|(object, is_gone)| {
            format!("{} {}", name(pass, object, trace), if is_gone { "went away" } else { "changed" })
        });
        let mut woke = first(changed, triggers.count());
        woke.extend(triggers.event.iter().map(|event| redacted(pass, event, LINE_BYTES)));
        let other = match self.schedule.due.filter(|(at, _)| *at <= self.began) {
            _ if self.schedule.version.is_none() => {
                return vec!["the host saw the parent for the first time".into()];
            }
            _ if self.schedule.version != Some(self.version) => "the plugin was reloaded",
            Some((_, Requeue::OwnWrites)) => "the last pass's own writes",
            Some((_, Requeue::Retry)) => "a retry",
            Some((_, Requeue::Timer)) => "a timer",
            None if !woke.is_empty() => return woke,
            None if !self.capture_requests.is_empty() => "a request for a recording",
            None => "a watch that it depends on started or stopped",
        };
        woke.push(other.into());
        woke
    }
}

fn redacted(pass: &Pass, text: &str, bytes: usize) -> String {
    pass.redactor.lock().apply_and_cut(text, bytes)
}

/// The last ones, since those tell why a pass failed.
fn last_lines(pass: &Pass, log: &[(Level, String)]) -> Vec<String> {
    let (earlier, last) = log.split_at(log.len().saturating_sub(LOG_LINES));
    let line = |(level, message): &(Level, String)| {
        format!("{}: {}", format!("{level:?}").to_lowercase(), redacted(pass, message.trim_end(), LINE_BYTES))
    };
    let note = (!earlier.is_empty()).then(|| format!("after {} more", earlier.len()));
    note.into_iter().chain(last.iter().map(line)).collect()
}

fn name(pass: &Pass, object: &Arc<Object>, trace: &Trace) -> String {
    if object.uid() == pass.owner.parent.uid() {
        return "the parent".into();
    }
    // An object's kind is only in its text, which need not be read where the pass has seen the object.
    let holds = |look: &&Look| look.objects.iter().any(|Body(seen)| seen.uid() == object.uid());
    match trace.looks.iter().find(holds) {
        Some(look) => format!("{} {}", look.question.kind(), object.name()),
        None => format!("{} {}", Body(object.clone()).target().kind, object.name()),
    }
}

fn unsettled_child(pass: &Pass, change: &Change) -> Unsettled {
    let (state, why, drift): (_, _, &[Drift]) = match &change.state {
        State::InSync => ("in sync", None, &[]),
        State::Missing => ("missing", None, &[]),
        State::Drifted(drift) => (if change.outdated { "outdated" } else { "drifted" }, None, drift),
        State::Surplus => ("surplus", None, &[]),
        State::Terminating => ("terminating", None, &[]),
        State::Foreign(whose) => ("foreign", Some(whose), &[]),
        State::Blocked(error) => ("blocked", Some(&error.message), &[]),
    };
    let value = |value: &Option<String>| value.as_ref().map(|value| redacted(pass, value, VALUE_BYTES));
    let field = |drift: &Drift| Field {
        path: redacted(pass, &drift.path, LINE_BYTES),
        desired: value(&drift.desired),
        actual: value(&drift.actual),
        manager: drift.manager.clone(),
    };
    Unsettled {
        target: change.target.clone(),
        state: state.into(),
        why: why.map(|why| redacted(pass, why, LINE_BYTES)),
        drift: drift.iter().take(ITEMS).map(field).collect(),
    }
}
