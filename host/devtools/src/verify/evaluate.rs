//! Plays a scenario and checks how it ended. A failure is reproduced, and then shrunk.

use anyhow::Result;
use homeostat_core::model::contract::reason;

use super::check::Check;
use super::faults::Baseline;
use super::host::describe;
use super::outside_state::{self, Comparison, Mismatch};
use super::problem::{Problem, ProblemKind};
use super::runner::{Run, Runner};
use super::scenario::{Action, Fault, Scenario};
use super::settle::{Rest, SettleResult};
use super::state::Difference;

/// What goes wrong once must do so again within this many more runs, or it is no finding.
const REPEATS: usize = 2;
/// How many smaller scenarios are tried.
const SHRINKS: usize = 12;

const IGNORE_IT: &str = "If that is meant to depend on history, pass --ignore with the kind or the path.";
const KEEP_IT: &str = "If that is kept on purpose, put the start of its line under `kept` in outside.yaml.";

pub enum ScenarioResult {
    Passed,
    /// The scenario shows nothing either way, for this reason.
    Inconclusive(String),
    /// The same, where it should have shown something, so that the check has a gap.
    Unchecked(String),
    Failed(Box<Finding>),
}

#[derive(Clone)]
pub struct Finding {
    pub check: Check,
    pub scenario: Scenario,
    pub steps: Vec<String>,
    pub summary: String,
    pub details: Vec<String>,
    /// The same for the same fault in a smaller scenario.
    symptom: String,
    /// How to excuse it, if it is meant to be so.
    pub excuse: Option<&'static str>,
}

pub struct Evaluation {
    pub result: ScenarioResult,
    pub start: SettleResult,
    /// Some if it has passed.
    pub baseline: Option<Baseline>,
}

fn new_finding(scenario: &Scenario, steps: &[String], summary: &str, detail: &str) -> Finding {
    Finding {
        check: scenario.check(),
        scenario: scenario.clone(),
        steps: steps.to_vec(),
        summary: summary.into(),
        details: vec![detail.into()],
        symptom: detail.lines().next().unwrap_or_default().into(),
        excuse: None,
    }
}

impl From<Finding> for ScenarioResult {
    fn from(finding: Finding) -> Self {
        Self::Failed(Box::new(finding))
    }
}

/// The result of a creation with no fault injected.
fn of_start(scenario: &Scenario, run: &Run, has_server: bool) -> ScenarioResult {
    let creation = Scenario { action: Action::Create, fault: None, ..scenario.clone() };
    let found = |summary: &str, detail: &str| new_finding(&creation, &run.steps[..1], summary, detail);
    let are_the_examples = creation == *scenario && scenario.from.is_empty();
    match &run.start {
        SettleResult::TimedOut(why) if scenario.from.is_empty() => ScenarioResult::Unchecked(why.clone()),
        SettleResult::Undecided(why) | SettleResult::TimedOut(why) => {
            ScenarioResult::Inconclusive(why.clone())
        }
        SettleResult::HotLoop(sign) => {
            Finding { check: Check::Rest, ..found("It never comes to rest.", sign) }.into()
        }
        SettleResult::Rest(rest) => match rest.problems.first() {
            None => ScenarioResult::Passed,
            Some(Problem { kind, text, is_unanswered, .. }) => match kind {
                ProblemKind::Trapped | ProblemKind::Behind => found("It does not converge.", text).into(),
                ProblemKind::Failing if are_the_examples => found("It does not converge.", text).into(),
                // With a server, it is a variation that names another.
                _ if *is_unanswered && !has_server => ScenarioResult::Unchecked(text.clone()),
                _ => ScenarioResult::Inconclusive(text.clone()),
            },
        },
    }
}

/// Whether a problem at the end is the plugin's fault, given that a fresh start has none.
fn is_at_fault(scenario: &Scenario, problem: &Problem, end: &Rest, has_server: bool) -> bool {
    match (problem.kind, &scenario.action) {
        // It has all that it had without the fault, and nothing will wake it.
        (ProblemKind::Stalled, _) => {
            has_server && scenario.fault.is_some() && !problem.is_unanswered && end.timer.is_none()
        }
        // A change may rightly be refused: a field is immutable, or a downgrade unsafe.
        (ProblemKind::Failing, Action::Change { .. }) => scenario.fault.is_some(),
        // The server allows some edits and not their undoing.
        (ProblemKind::Failing, Action::EditChild(..)) => !problem.is_invalid,
        _ => true,
    }
}

/// As [`evaluate_once`], but a failure counts only if it can be reproduced.
pub async fn evaluate(runner: &mut Runner<'_>, scenario: &Scenario) -> Result<Evaluation> {
    let mut evaluation = evaluate_once(runner, scenario).await?;
    let ScenarioResult::Failed(finding) = &evaluation.result else { return Ok(evaluation) };
    for _ in 0..REPEATS {
        let again = evaluate_once(runner, &finding.scenario).await?.result;
        if matches!(again, ScenarioResult::Failed(again) if again.check == finding.check) {
            return Ok(evaluation);
        }
    }
    let (steps, details) = (finding.steps.join(" "), finding.details.join("; "));
    evaluation.result = ScenarioResult::Inconclusive(format!(
        "went wrong once, and not in {REPEATS} more runs: {steps} {details}"
    ));
    Ok(evaluation)
}

async fn evaluate_once(runner: &mut Runner<'_>, scenario: &Scenario) -> Result<Evaluation> {
    let (run, has_server) = (runner.play(scenario).await?, runner.outside.is_some());
    let is_faulty_creation = scenario.action == Action::Create && scenario.fault.is_some();
    let found = |summary: &str, detail: &str| {
        ScenarioResult::from(new_finding(scenario, &run.steps, summary, detail))
    };
    let mut result = match run.end.as_ref().or(is_faulty_creation.then_some(&run.start)) {
        None => of_start(scenario, &run, has_server),
        Some(SettleResult::Undecided(why)) => ScenarioResult::Inconclusive(why.clone()),
        Some(SettleResult::TimedOut(why)) => ScenarioResult::Unchecked(why.clone()),
        Some(SettleResult::HotLoop(sign)) => found("It never comes to rest.", sign),
        Some(SettleResult::Rest(_)) if !run.is_complete => of_missed_fault(scenario),
        Some(SettleResult::Rest(rest)) if scenario.check() == Check::Inputs => {
            of_missing_input(scenario, &run, rest)
        }
        Some(SettleResult::Rest(rest)) => match rest.problems.first() {
            Some(problem) if is_at_fault(scenario, problem, rest, has_server) => {
                found("It does not converge.", &problem.text)
            }
            Some(problem) if problem.is_unanswered => ScenarioResult::Unchecked(problem.text.clone()),
            Some(problem) => ScenarioResult::Inconclusive(problem.text.clone()),
            None => match outside_state::compare(runner, scenario, rest).await? {
                Comparison::Differs(mismatch) => of_mismatch(scenario, &run, mismatch).into(),
                Comparison::Unknown(why) => ScenarioResult::Unchecked(why),
                Comparison::Same if scenario.action == Action::Restart => of_restart(scenario, &run, rest),
                Comparison::Same => compare(runner, scenario, &run, rest).await?,
            },
        },
    };
    match &mut result {
        ScenarioResult::Failed(finding) => finding
            .details
            .iter_mut()
            .chain(&mut finding.steps)
            .for_each(|it| *it = runner.redactor.apply(it)),
        ScenarioResult::Inconclusive(why) | ScenarioResult::Unchecked(why) => {
            *why = runner.redactor.apply(why)
        }
        ScenarioResult::Passed => {}
    }
    let Run { start, writes, effects, .. } = run;
    let has_passed = matches!(result, ScenarioResult::Passed);
    let baseline = has_passed.then(|| Baseline { scenario: scenario.clone(), writes, effects });
    Ok(Evaluation { result, start, baseline })
}

/// A write, or a repeat of an action, may have come only of a race.
fn of_missed_fault(scenario: &Scenario) -> ScenarioResult {
    match &scenario.fault {
        Some(Fault::Crash(crash)) if crash.effect.after == 0 => {
            ScenarioResult::Unchecked(format!("a scenario never came to its crash: {crash}"))
        }
        _ => ScenarioResult::Inconclusive(String::new()),
    }
}

fn of_mismatch(scenario: &Scenario, run: &Run, mismatch: Mismatch) -> Finding {
    let Mismatch { summary, details, is_after_deletion, is_leak } = mismatch;
    let mut finding = new_finding(scenario, &run.steps, summary, details.first().map_or("", String::as_str));
    finding.steps.extend(is_after_deletion.then(|| "Once all is at rest, delete the parents.".into()));
    Finding { details, excuse: is_leak.then_some(KEEP_IT), ..finding }
}

/// Every scenario must end as a fresh start from its last objects does.
async fn compare(
    runner: &mut Runner<'_>,
    scenario: &Scenario,
    run: &Run,
    end: &Rest,
) -> Result<ScenarioResult> {
    let (objects, is_deletion) = (scenario.last_objects(runner.manifest()), scenario.ends_in_deletion());
    let inconclusive =
        || Ok(ScenarioResult::Inconclusive("a fresh start from the same objects does not converge".into()));
    let Some(fresh) = runner.fresh(&objects).await? else { return inconclusive() };
    let mut differences = end.state.differences(&fresh.state);
    // What an operator has removed, it need not bring back when it goes.
    differences.retain(|difference| !difference.is_fixed && (!is_deletion || difference.actual.is_some()));
    if fresh.noise.filter(&differences).is_empty() {
        return Ok(ScenarioResult::Passed);
    }
    // One start before the scenario and one after it, so that what follows the clock counts as noise too.
    let Some(fresh) = runner.fresh_again(&objects).await? else { return inconclusive() };
    let (summary, other) = match &scenario.action {
        _ if is_deletion => ("Something is left behind.", "a cluster that never had the parent has"),
        Action::DeleteChild(_) | Action::EditChild(..) => ("It is not repaired.", "a fresh start has"),
        Action::Create => ("The end state differs.", "an undisturbed start has"),
        _ => ("The end state differs.", "a fresh start has"),
    };
    Ok(differing(scenario, run, summary, &fresh.noise.filter(&differences), other)
        .map_or(ScenarioResult::Passed, ScenarioResult::from))
}

/// The smallest scenario found in which the same goes wrong.
pub async fn shrink(runner: &mut Runner<'_>, mut finding: Finding) -> Result<Finding> {
    let mut tried = 0;
    for _ in 0..SHRINKS {
        let Some(smaller) = finding.scenario.smaller().into_iter().nth(tried) else { break };
        match evaluate_once(runner, &smaller).await?.result {
            ScenarioResult::Failed(found)
                if (found.check, &found.symptom) == (finding.check, &finding.symptom) =>
            {
                finding = *found
            }
            _ => tried += 1,
        }
    }
    Ok(finding)
}

fn differing(
    scenario: &Scenario,
    run: &Run,
    summary: &str,
    differences: &[Difference],
    other: &str,
) -> Option<Finding> {
    let first = differences.first()?;
    Some(Finding {
        details: differences.iter().map(|difference| difference.describe(other)).collect(),
        excuse: Some(IGNORE_IT),
        ..new_finding(scenario, &run.steps, summary, &format!("{} {}", first.target, first.path))
    })
}

/// The parent may well fail. That is the right answer to a missing input, since a failed pass prunes nothing.
fn of_missing_input(scenario: &Scenario, run: &Run, end: &Rest) -> ScenarioResult {
    let lost = run.start.converged().and_then(|start| start.data.lost_by(&end.data));
    let refused =
        end.problems.iter().find(|problem| problem.text.contains(&format!("with {}: ", reason::RETAINED)));
    let detail = lost
        .map(|child| {
            format!(
                "{child} is no longer desired. Fail the pass while the input is absent, or go on naming it"
            )
        })
        .or_else(|| refused.map(|problem| problem.text.clone()));
    let found = |detail: String| {
        new_finding(scenario, &run.steps, "It gives up a child that holds data.", &detail).into()
    };
    detail.map_or(ScenarioResult::Passed, found)
}

/// Here nothing is noise: a password must stay what it was.
fn of_restart(scenario: &Scenario, run: &Run, end: &Rest) -> ScenarioResult {
    const SUMMARY: &str = "It writes although nothing has changed.";
    let (Some(write), SettleResult::Rest(start)) = (run.writes.first(), &run.start) else {
        return ScenarioResult::Passed;
    };
    match differing(scenario, run, SUMMARY, &end.state.differences(&start.state), "before, it had") {
        Some(finding) => Finding { excuse: None, ..finding }.into(),
        None => new_finding(scenario, &run.steps, SUMMARY, &describe(write)).into(),
    }
}
