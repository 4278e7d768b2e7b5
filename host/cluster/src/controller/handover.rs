//! Which parents need no pass after a handover: those that the last leader left at rest, and that have not changed.

use std::collections::{BTreeMap, HashSet};
use std::sync::atomic::Ordering;

use homeostat_core::model::contract::{ObjectRef, Phase};
use homeostat_core::reconcile::executor::Reconciled;
use homeostat_core::reconcile::pass::NextAction;
use homeostat_core::reconcile::retention::Holdings;
use homeostat_core::reconcile::state::ParentState;
use homeostat_core::reconcile::status::Health;

use super::cache_view::CacheView;
use super::version::ParentId;
use super::versions::Versions;
use super::workers::{WorkerPermit, Workers};
use crate::handover::Handover;

/// True after a pass that would go the same way, and leave nothing to remember, while its fingerprint stays.
pub fn rests(view: &CacheView, action: NextAction, pass: &Reconciled, state: &ParentState) -> bool {
    action == NextAction::Run(Phase::Active)
        && (pass.result.is_at_rest && pass.health == Health::Fine && state.schedule.due.is_none())
        && !matches!(state.holdings, Holdings::Retained(_))
        && state.memory.outcomes.is_empty()
        && !view.version.program().manifest.may_store_results()
        && view.version.program().manifest.probes.is_empty()
        && !view.has_read_beyond.load(Ordering::Relaxed)
}

/// The parent's children, where the last leader left it at rest just as it is now, and nobody asks for a pass.
pub fn left_at_rest(view: &CacheView, controller: usize, permit: &WorkerPermit) -> Option<Vec<ObjectRef>> {
    let at_rest = &view.version.cluster.inheritance().at_rest;
    if at_rest.is_empty() || permit.triggers.event.is_some() || permit.history().is_requested(&permit.id) {
        return None;
    }
    let (fingerprint, children) = view.fingerprint(controller)?;
    at_rest.contains(&fingerprint).then_some(children)
}

/// Once all passes have ended. `at_rest` has each parent with the version of its last pass.
pub fn write<'a>(
    versions: &Versions,
    workers: &Workers,
    at_rest: impl Iterator<Item = (&'a ParentId, u64)>,
) -> Handover {
    let fingerprint = |(id, last_version)| {
        let (version, controller, parent) = versions.locate(id).filter(|it| it.0.id() == last_version)?;
        Some((id, CacheView::new(version, controller, &parent, None).fingerprint(controller)?.0))
    };
    let fingerprints: Vec<_> = at_rest.filter_map(fingerprint).collect();

    // The caches have gone on since those passes. Whatever has changed in them has queued its parent.
    let caches =
        || versions.all().flat_map(|version| version.caches().map(|cache| (&version.cluster, cache)));
    caches().for_each(|(_, cache)| cache.flush());
    let queued: HashSet<_> = workers.queue.lock().occupants().map(|(id, _)| id.clone()).collect();
    let unchanged: Vec<_> =
        fingerprints.into_iter().filter(|(id, _)| !queued.contains(*id)).map(|it| it.1).collect();

    let positions =
        caches().filter_map(|(cluster, cache)| Some((cache.key.clone(), cluster.position_of(cache)?)));
    Handover::new(BTreeMap::from_iter(positions), &unchanged)
}
