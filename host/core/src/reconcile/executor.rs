//! The one executor. It runs a pass against a [`Writer`], for the host, for `plan` and for every SDK's unit tests.

use std::time::Instant;

use super::acknowledgement::ResultUse;
use super::events;
use super::finalizer;
use super::memory::Memory;
use super::outside_steps::OutsideSteps;
use super::parent::ParentEditor;
use super::pass::{Decision, NextAction, Pass};
use super::report::Reporter;
use super::result::ReconcileResult;
use super::results::Stored;
use super::retry::Timing;
use super::state::ParentState;
use super::status::{self, Health};
use super::steps;
use super::task::{Effect, Task, Work};
use super::task_result::TaskResult;
use super::trace::{self, Trace};
use super::writer::Writer;
use crate::diff::known::content;
use crate::model::contract::{Event, HostError, Outcome, Phase, reason};
use crate::model::hash::hash;
use crate::model::text::cut;

/// All that one pass did. When the next is due is in the parent's state.
pub struct Reconciled {
    pub result: ReconcileResult,
    pub health: Health,
    /// Its writes met newer objects, which is no failure.
    pub lost_race: bool,
    /// Empty unless the plugin ran.
    pub trace: Trace,
}

/// Decides, carries the plan out, and tells the parent how that went. `action` is the pass's next, unless a unit test
/// has chosen the phase. `version` tells the plugin's versions apart.
pub async fn reconcile(
    pass: &mut Pass,
    action: NextAction,
    version: u64,
    writer: &dyn Writer,
    state: &mut ParentState,
) -> Reconciled {
    let failures = state.schedule.begin(pass.owner.parent.generation(), version);
    let parent = content(&pass.owner.parent);
    state.memory.throttle.begin(parent, version, state.schedule.is_retry(writer.now()));
    state.inputs.begin(parent, version);
    state.events.begin_pass();
    // The reply of a call that failed is shown to one pass only, which may have nowhere but the status to put what it learns.
    let had_replies = state.memory.outcomes.iter().any(|outcome| outcome.reply.is_some());

    let (mut trace, mut acknowledgements, began) = (Trace::default(), Vec::new(), writer.now());
    let loaded = match action {
        NextAction::Run(_) => writer.load(&mut state.memory.results).await,
        _ => Ok(()),
    };
    let mut result = match action {
        _ if loaded.is_err() => {
            ReconcileResult { errors: Vec::from_iter(loaded.err()), ..ReconcileResult::default() }
        }
        NextAction::Nothing => ReconcileResult { let_go: true, ..ReconcileResult::default() },
        NextAction::Paused(why) => ReconcileResult { paused: Some(why), ..ReconcileResult::default() },
        NextAction::Run(phase) | NextAction::CleanUp(phase) => {
            let decided = match action {
                NextAction::Run(_) => trace::decide(pass, phase, &mut state.memory, &mut trace).await,
                _ => pass.clean_up(phase, &mut state.memory).await,
            };
            match decided {
                Ok(decision) => {
                    let carried = carry_out(pass, (phase, began), decision, writer, state, &mut trace).await;
                    acknowledgements = carried.1;
                    carried.0
                }
                Err(failure) => failure.into(),
            }
        }
    };

    let had_status = result.status.is_some();
    let mut reporter = Reporter::new(pass, version, writer, state);
    if action == NextAction::Nothing {
        reporter.state.health = None;
    } else if had_replies || !result.lost_race(failures) {
        reporter.report(&mut result, action).await;
    }
    if result.errors.is_empty() && result.status.is_some() == had_status {
        acknowledge(acknowledgements, writer, &mut reporter.state.memory, &mut result).await;
    }
    let health = reporter.health(&result);

    let (now, throttle) = (writer.now(), &mut state.memory.throttle);
    let throttled_until = throttle.complaint(now).map(|(_, until)| until);
    throttle.end(now);
    let jitter = 0.8 + (hash(pass.seed) % 400) as f64 / 1000.0;
    let (must_poll, reads_status) = (pass.view.must_poll(), !pass.controller().parent.ignore_status);
    state.schedule.end(&result, Timing { now, jitter, must_poll, throttled_until, reads_status });
    Reconciled { lost_race: result.lost_race(failures), result, health, trace }
}

/// Also gives the results that may go once the status is written.
async fn carry_out(
    pass: &mut Pass,
    (phase, began): (Phase, Instant),
    mut decision: Decision,
    writer: &dyn Writer,
    state: &mut ParentState,
    trace: &mut Trace,
) -> (ReconcileResult, Vec<Stored>) {
    let looks_again = !writer.is_simulated() && may_look_again(pass, phase, &decision, &state.memory);
    let mut parent = ParentEditor::new(pass, writer);
    if let Err(error) = ensure_parent(&mut parent, &decision).await {
        return (ReconcileResult { errors: vec![error], ..ReconcileResult::default() }, Vec::new());
    }
    state.inputs.put_off_pruning(&mut decision, pass.owner.parent.uid(), writer.now(), writer.prune_delay());
    state.replacements.hold_back(&mut decision);
    let used = ResultUse::hold_back(&state.memory.results, &mut decision.tasks, &decision.acknowledge);
    if !writer.is_simulated() {
        let targets = decision.tasks.iter().filter_map(|task| task.write()?.uid.as_deref());
        let own: Vec<&str> = targets.chain(parent.has_written.then(|| pass.owner.parent.uid())).collect();
        let triggered = writer.is_triggered_beyond(&own);
        state.memory.throttle.hold_back(&mut decision.tasks, triggered, writer.now());
    }

    let admit = |event: &Event| {
        let event = events::redacted(event, &mut pass.redactor.lock());
        state.events.admit(&pass.owner, &event, false, writer.now())
    };
    let outside = OutsideSteps { pass, phase, writer, results: &state.memory.results, began };
    let mut results = steps::run(&outside, &decision.tasks, &decision.children, admit).await;
    let besides = state.replacements.follow_up(&pass.owner, writer, &decision, &mut results).await;
    let succeeded = decision.tasks.iter().zip(&results).filter(|(_, result)| result.error.is_none());
    let written = succeeded.filter_map(|(task, _)| task.write()).chain(&besides);
    let notices = events::of_deletions(&pass.owner, written, &mut pass.redactor.lock());
    for notice in notices {
        writer.emit(notice).await;
    }

    results.iter_mut().filter_map(|result| result.run.take()).for_each(|run| trace.add_action(pass, *run));
    state.memory.outcomes.clear();
    let results = decision.tasks.iter().zip(results);
    let errors: Vec<_> =
        results.map(|(task, result)| remember(pass, task, result, &mut state.memory)).collect();
    let acknowledgements = used.acknowledgements(&decision, &errors, &state.memory.results);
    let (mut result, lets_go) = ReconcileResult::after(&pass.owner, decision, &errors);
    result.retries.extend(trace.actions.iter().filter_map(|run| Some(run.returned.as_ref().err()?.retry)));
    result.done.extend(besides.iter().map(ToString::to_string));
    if lets_go {
        match parent.set_finalizer(false).await {
            Ok(_) => result.let_go = true,
            Err(error) => result.errors.push(error),
        }
    }
    if looks_again && result.progressed() && result.errors.is_empty() {
        look_again(pass, &mut result, &state.memory).await;
    }
    (result, acknowledgements)
}

/// Lets go of the results that a plan has put to use. One that stays is given to the next pass, which does no harm.
async fn acknowledge(
    results: Vec<Stored>,
    writer: &dyn Writer,
    memory: &mut Memory,
    result: &mut ReconcileResult,
) {
    for stored in results {
        let what = format!("acknowledge the result {}", cut(&stored.slot.label, 100));
        match writer.store(&stored).await {
            Ok(()) => {
                // For an action this is progress, since a plan may now ask for it again. For a call it is not.
                result.done.extend(stored.slot.call.is_none().then_some(what));
                memory.results.set(stored);
            }
            Err(error) => result.errors.push(error.about(what)),
        }
    }
}

/// Makes sure that the parent is still there to own what the tasks write, and will wait for its removal.
async fn ensure_parent(parent: &mut ParentEditor<'_>, decision: &Decision) -> Result<(), HostError> {
    let owner = &parent.pass.owner;
    let terminating = || Err(HostError::new(reason::CONFLICT, "the parent is being deleted"));
    if decision.restores {
        let now = parent.writer.refresh(&owner.parent_ref()).await?;
        if now.is_none_or(|now| now.uid() != owner.parent.uid() || now.is_deleting()) {
            return terminating();
        }
    }
    if decision.needs_finalizer && parent.set_finalizer(true).await?.is_none_or(|now| now.is_deleting()) {
        return terminating();
    }
    Ok(())
}

/// Takes one task's result into the memory. Returns its error.
fn remember(pass: &Pass, task: &Task, result: TaskResult, memory: &mut Memory) -> Option<HostError> {
    let TaskResult { object, reply, error, stored, .. } = result;
    stored.into_iter().for_each(|stored| memory.results.set(stored));
    let error = error.map(|error| HostError { message: pass.redactor.lock().apply(&error.message), ..error });
    match (&task.work, &error) {
        (Work::Write(write), _) => memory.wrote(write, error.as_ref().map_or(Ok(object.as_deref()), Err)),
        (Work::Call(request, _), Some(_)) => memory.throttle.forget(&request.to_string()),
        (Work::Act(act), Some(_)) => memory.throttle.forget(&act.to_string()),
        _ => {}
    }
    if let Some(parent) = object.filter(|object| object.uid() == pass.owner.parent.uid()) {
        memory.throttle.changed_parent(content(&parent));
    }
    memory.outcomes.extend(task.label.clone().map(|label| Outcome { label, reply, error: error.clone() }));
    error
}

/// True where the plan does nothing but write children, and a second look would see all that the first did.
fn may_look_again(pass: &Pass, phase: Phase, decision: &Decision, memory: &Memory) -> bool {
    let is_plain = |work: &Work| match work {
        Work::Write(write) => matches!(write.effect, Effect::Create | Effect::Update | Effect::Delete),
        work => matches!(work, Work::Nothing),
    };
    phase == Phase::Active
        && decision.status.is_some()
        && pass.program.manifest.probes.is_empty()
        && memory.all_outcomes().is_empty()
        && decision.tasks.iter().all(|task| task.label.is_none() && is_plain(&task.work))
}

/// Runs the plugin again after the writes, and takes only its status, since the first one describes children that the
/// pass has since repaired. That saves a status write, and a whole pass if the second plan is at rest.
async fn look_again(pass: &mut Pass, result: &mut ReconcileResult, memory: &Memory) {
    let decided = trace::decide(pass, Phase::Active, &mut memory.scratch(), &mut Trace::default()).await;
    let Ok(second) = decided else { return };
    let has_no_work = second.has_no_work();
    // If it read other objects, a full pass must follow, so that those reads are tracked.
    let is_at_rest = second.is_at_rest()
        && second.reads.is_empty()
        && result.holdings.as_ref() == Some(&second.holdings)
        && (result.let_go || !second.lets_go || !finalizer::is_held(&pass.owner, pass.old_finalizers()));
    if let (Some(first), Some(later)) = (&mut result.status, second.status)
        && has_no_work
        && status::supersedes(&later, first)
    {
        *first = later;
        result.is_at_rest = is_at_rest && result.measurements.iter().all(Vec::is_empty);
    }
}
