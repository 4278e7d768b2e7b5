//! Compares what a scenario has left outside with what it should have.

use anyhow::Result;

use super::listing::LineDifference;
use super::runner::Runner;
use super::scenario::{Action, Scenario};
use super::settle::{Rest, SettleResult};
use crate::outside::Outside;

const UNDISTURBED: &str = "the run without faults";

pub enum Comparison {
    Same,
    /// For this reason.
    Unknown(String),
    Differs(Mismatch),
}

pub struct Mismatch {
    pub summary: &'static str,
    pub details: Vec<String>,
    /// It showed only when the parents were deleted at the end.
    pub is_after_deletion: bool,
    /// `kept` could excuse it.
    pub is_leak: bool,
}

/// The runner must have played `scenario` last.
pub async fn compare(runner: &mut Runner<'_>, scenario: &Scenario, end: &Rest) -> Result<Comparison> {
    let Some(outside) = runner.outside else { return Ok(Comparison::Same) };
    let comparison = match scenario.fault {
        Some(_) => with_undisturbed(runner, outside, scenario, end).await?,
        None => with_fresh_start(runner, outside, scenario, end).await?,
    };
    if matches!(comparison, Comparison::Differs(_)) {
        // It fails if the list itself differs from one start to the next.
        runner.fresh_again(&scenario.first_objects()).await?;
    }
    Ok(comparison)
}

async fn with_fresh_start(
    runner: &mut Runner<'_>,
    outside: &Outside,
    scenario: &Scenario,
    end: &Rest,
) -> Result<Comparison> {
    let objects = scenario.last_objects(runner.manifest());
    let Some(fresh) = runner.fresh(&objects).await? else {
        return Ok(Comparison::Unknown("a fresh start from the same objects does not converge".into()));
    };
    let differences = end.outside.differences(&fresh.outside);
    Ok(match scenario.action {
        Action::DeleteParents => leaks(outside, differences, "a server that never had the parent"),
        Action::Create | Action::Restart => exact(&differences, "a fresh start", false),
        _ if differences.iter().all(LineDifference::is_surplus) => {
            leaks(outside, differences, "a fresh start")
        }
        _ => exact(&not_kept(outside, differences), "a fresh start", false),
    })
}

async fn with_undisturbed(
    runner: &mut Runner<'_>,
    outside: &Outside,
    scenario: &Scenario,
    end: &Rest,
) -> Result<Comparison> {
    let deletion = runner.delete_afterwards(scenario).await?;
    let Some(expected) = runner.undisturbed(scenario).await? else {
        return Ok(Comparison::Unknown(format!("{UNDISTURBED} does not converge")));
    };
    let differences = end.outside.differences(&expected.end);
    if scenario.is_deleted_while_down() {
        // What would have been kept may never have been made, or only in part.
        return Ok(leaks(outside, differences, UNDISTURBED));
    }
    let after_deletion = deletion.zip(expected.after_deletion).filter(|_| differences.is_empty());
    let undeleted = |detail: String| {
        let summary = "It cannot be deleted afterwards.";
        Comparison::Differs(Mismatch {
            summary,
            details: vec![detail],
            is_after_deletion: true,
            is_leak: false,
        })
    };
    Ok(match after_deletion {
        None => exact(&differences, UNDISTURBED, false),
        Some((SettleResult::Rest(rest), expected)) => match rest.problems.first() {
            _ if rest.parents == 0 => exact(&rest.outside.differences(&expected), UNDISTURBED, true),
            Some(problem) if rest.timer.is_some() => Comparison::Unknown(problem.text.clone()),
            Some(problem) => undeleted(problem.text.clone()),
            None => undeleted("a parent is still there".into()),
        },
        Some((SettleResult::HotLoop(sign), _)) => undeleted(sign),
        Some((SettleResult::Undecided(why) | SettleResult::TimedOut(why), _)) => Comparison::Unknown(why),
    })
}

fn not_kept(outside: &Outside, mut differences: Vec<LineDifference>) -> Vec<LineDifference> {
    differences.retain(|difference| !(difference.is_surplus() && outside.keeps(&difference.line)));
    differences
}

fn leaks(outside: &Outside, mut differences: Vec<LineDifference>, other: &str) -> Comparison {
    differences.retain(LineDifference::is_surplus);
    match exact(&not_kept(outside, differences), other, false) {
        Comparison::Differs(mismatch) => Comparison::Differs(Mismatch {
            summary: "Something is left behind outside.",
            is_leak: true,
            ..mismatch
        }),
        same => same,
    }
}

fn exact(differences: &[LineDifference], other: &str, is_after_deletion: bool) -> Comparison {
    if differences.is_empty() {
        return Comparison::Same;
    }
    let details = differences.iter().map(|difference| difference.describe(other)).collect();
    Comparison::Differs(Mismatch {
        summary: "The outside differs.",
        details,
        is_after_deletion,
        is_leak: false,
    })
}
