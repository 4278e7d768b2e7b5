//! Derives faults, missed changes and edits from the scenarios that have passed.

use homeostat_core::model::contract::ObjectRef;
use homeostat_core::model::path::{Path, Segment};
use homeostat_lab::proxy::Request;

use super::crash::{Crash, Point};
use super::host::describe;
use super::scenario::{Action, Fault, FaultKind, Scenario, Variation, WriteFault};
use super::side_effects::SideEffect;
use super::state::{Item, Noise};

/// A scenario that passed, and what its action caused.
pub struct Baseline {
    pub scenario: Scenario,
    pub writes: Vec<Request>,
    pub effects: Vec<SideEffect>,
}

/// One scenario for each write of each baseline. A status write triggers nothing that a stopped host could miss.
pub fn with_faults(baselines: &[&Baseline], kind: FaultKind) -> Vec<Scenario> {
    let mut scenarios = Vec::new();
    for Baseline { scenario, writes, .. } in baselines {
        let mut writes: Vec<String> = writes.iter().map(describe).collect();
        // In an order that does not depend on how they raced.
        writes.sort();
        for (position, write) in writes.iter().enumerate() {
            if kind != FaultKind::Outage || !write.ends_with("/status") {
                let after = writes[..position].iter().filter(|earlier| *earlier == write).count();
                let fault = Some(Fault::Write(WriteFault { kind, write: write.clone(), after }));
                scenarios.push(Scenario { fault, ..scenario.clone() });
            }
        }
    }
    scenarios
}

/// One scenario for each point of each action and call of each baseline.
pub fn with_crashes(baselines: &[&Baseline]) -> Vec<Scenario> {
    let mut scenarios = Vec::new();
    for Baseline { scenario, effects, .. } in baselines {
        let mut effects: Vec<&SideEffect> = effects.iter().collect();
        effects.sort_by_key(|SideEffect { id, .. }| (id.parent.clone(), id.name.clone(), id.after));
        for effect in effects {
            let (is_stored, is_call) = (effect.stored_in.is_some(), effect.action.is_none());
            let requests = effect.requests.iter().zip(1..);
            let mut points = vec![Point::Before];
            points.extend(requests.map(|(request, number)| Point::AfterRequest(number, request.clone())));
            points.extend((is_call && !is_stored).then_some(Point::AfterCall));
            points.extend(is_stored.then_some(Point::BeforeStoring));
            // Here all is done outside, and the cluster knows nothing of it.
            let unrecorded = points.last().cloned().filter(|_| scenario.action == Action::Create);
            points.extend(is_stored.then_some(Point::AfterStoring));
            // A result that goes with its parent is removed at no certain time.
            let is_acknowledged = effect.is_acknowledged && !scenario.ends_in_deletion();
            points.extend(is_acknowledged.then_some(Point::BeforeAcknowledging));

            let crashes =
                points.into_iter().map(|point| (point, false)).chain(unrecorded.map(|it| (it, true)));
            scenarios.extend(crashes.map(|(point, deletes_parents)| {
                let crash =
                    Crash { effect: effect.id.clone(), title: effect.title.clone(), point, deletes_parents };
                Scenario { fault: Some(Fault::Crash(crash)), ..scenario.clone() }
            }));
        }
    }
    scenarios
}

/// Changes that have passed, now made through an intermediate state while the host is stopped.
pub fn unseen(changes: &[Baseline]) -> Vec<Scenario> {
    const MAX_CHANGES: usize = 3;
    let ends = changes.iter().filter_map(|Baseline { scenario, .. }| match &scenario.action {
        Action::Change { to, .. } => Some((scenario, to.clone())),
        _ => None,
    });
    let ends: Vec<(&Scenario, Variation)> = ends.take(MAX_CHANGES).collect();
    let by_way_of = |scenario: &Scenario, unseen: &Variation, to: &Variation| Scenario {
        action: Action::Change { unseen: Some(unseen.clone()), to: to.clone() },
        ..scenario.clone()
    };
    let there_and_back = ends.first().map(|(scenario, to)| by_way_of(scenario, to, &Vec::new()));
    let onward = ends.iter().zip(ends.iter().cycle().skip(1)).filter(|(one, other)| one.1 != other.1);
    onward
        .map(|((scenario, to), (_, unseen))| by_way_of(scenario, unseen, to))
        .chain(there_and_back)
        .collect()
}

/// The fields in which the host must undo an edit. That leaves out a password that is read back, `immutable`, which
/// cannot be undone, and a list item's key, since with another key it is a new item that the host leaves alone.
pub fn editable(child: &ObjectRef, item: &Item, noise: &Noise) -> Vec<Path> {
    let forces = item.options.as_ref().is_some_and(|options| options.force != Some(false));
    let is_followed = |path: &&String| forces && !item.fixed.contains(*path) && !noise.covers(child, path);
    let paths = item.fields.keys().filter(is_followed).filter_map(|path| path.parse::<Path>().ok());
    let is_plain = |path: &Path| match path.0.as_slice() {
        [.., Segment::Key(key), Segment::Field(name)] => !key.contains_key(name),
        [Segment::Field(name), ..] => name != "immutable" && name != "status",
        _ => false,
    };
    paths.filter(is_plain).collect()
}
