//! Settles the race between a plan's writes and the action or call that a crash is about, in the way that is worst
//! for the plugin: all have landed if it is never sent, and none if it is. The host might have run them so.

use homeostat_core::model::contract::{Action, Extension, Step};
use serde_json::json;

use super::crash::Point;

/// The action that crashes the host. It marks a place among the steps, since a call passes through no plugin's code.
pub const CRASH_ACTION: &str = "homeostat-verify-crash";

/// `position` is that of the action or the call. A plan that the host will refuse for its `after` stays as it is.
pub fn arrange(steps: &mut Vec<Step>, position: usize, point: &Point) {
    if steps.iter().zip(0..).any(|(step, at)| step.after.iter().any(|earlier| *earlier >= at)) {
        return;
    }
    let is_early =
        if *point == Point::Before { independent(steps, position) } else { awaited(steps, position) };
    let (early, late): (Vec<usize>, Vec<usize>) =
        (0..steps.len()).filter(|at| *at != position).partition(|at| is_early[*at]);
    let follows_call = *point == Point::AfterCall;
    let pivot = early.len() + usize::from(follows_call);
    let mut moved_to = vec![pivot as u32; steps.len()];
    for (old, new) in early.iter().zip(0..).chain(late.iter().zip(pivot as u32 + 1..)) {
        moved_to[*old] = new;
    }
    let moved = |old: &usize| {
        let after = steps[*old].after.iter().map(|earlier| moved_to[*earlier as usize]).collect();
        Step { after, ..steps[*old].clone() }
    };

    let mut arranged: Vec<Step> = early.iter().map(moved).collect();
    let mut chosen = moved(&position);
    chosen.after.extend(arranged.iter().zip(0..).filter(|(step, _)| is_write(step)).map(|(_, at)| at));
    if follows_call {
        arranged.extend([chosen, crash_after(vec![early.len() as u32])]);
    } else if *point == Point::Before && matches!(chosen.action, Action::Call(_)) {
        arranged.push(crash_after(chosen.after));
    } else {
        arranged.push(chosen);
    }
    for mut step in late.iter().map(moved) {
        step.after.extend(is_write(&step).then_some(pivot as u32));
        arranged.push(step);
    }
    *steps = arranged;
}

/// Deletions are left to the host, which has an order of its own for them.
fn is_write(step: &Step) -> bool {
    matches!(step.action, Action::Apply(_) | Action::Adopt(_) | Action::Patch(_))
}

fn crash_after(after: Vec<u32>) -> Step {
    let arguments = json!({"name": CRASH_ACTION, "input": null}).to_string();
    Step { action: Action::Extension(Extension { name: "act".into(), arguments }), after, options: None }
}

/// For each step, whether it can run without the one at `position`.
fn independent(steps: &[Step], position: usize) -> Vec<bool> {
    let mut marks: Vec<bool> = Vec::new();
    for (at, step) in steps.iter().enumerate() {
        marks.push(at != position && step.after.iter().all(|earlier| marks[*earlier as usize]));
    }
    marks
}

/// For each step, whether the one at `position` cannot run without it.
fn awaited(steps: &[Step], position: usize) -> Vec<bool> {
    let mut marks = vec![false; steps.len()];
    for at in (0..=position).rev() {
        if at == position || marks[at] {
            steps[at].after.iter().for_each(|earlier| marks[*earlier as usize] = true);
        }
    }
    marks
}

#[cfg(test)]
mod tests {
    use homeostat_core::model::contract::{Exchange, Request};
    use homeostat_core::model::kind::Kind;

    use super::*;

    /// The call waits for `needed`, and `follower` for the call.
    fn arranged(point: Point) -> Vec<String> {
        let apply = |name: &str| Action::Apply(Kind::new("v1", "Secret").object(None, name));
        let exchange = Exchange::Tcp { host: "a".into(), port: 1, send: Vec::new() };
        let plan = [
            (apply("early"), vec![]),
            (apply("needed"), vec![]),
            (Action::Call(Request { exchange, options: None }), vec![1]),
            (apply("follower"), vec![2]),
            (apply("late"), vec![]),
        ];
        let mut steps =
            plan.into_iter().map(|(action, after)| Step { action, after, options: None }).collect();
        arrange(&mut steps, 2, &point);
        let describe = |Step { action, mut after, .. }| {
            after.sort_unstable();
            after.dedup();
            match action {
                Action::Apply(target) => format!("{} {after:?}", target.name),
                Action::Call(_) => format!("call {after:?}"),
                _ => format!("crash {after:?}"),
            }
        };
        steps.into_iter().map(describe).collect()
    }

    #[test]
    fn every_write_that_can_lands_before_a_call_that_is_never_sent() {
        assert_eq!(
            arranged(Point::Before),
            ["early []", "needed []", "late []", "crash [0, 1, 2]", "follower [3]"]
        );
    }

    #[test]
    fn only_the_writes_that_it_waits_for_land_before_one_that_is_sent() {
        let plain = ["needed []", "call [0]", "crash [1]", "early [2]", "follower [2]", "late [2]"];
        assert_eq!(arranged(Point::AfterCall), plain);
        assert_eq!(
            arranged(Point::BeforeStoring),
            ["needed []", "call [0]", "early [1]", "follower [1]", "late [1]"]
        );
    }
}
