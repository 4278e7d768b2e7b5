//! One pass of a test: the host's executor, with the test's answers to calls and to the requests of actions.

use std::sync::Arc;
use std::time::Instant;

use serde_json::{Value, json};

use super::client::Forced;
use super::cluster::Cluster;
use super::error::HarnessError;
use crate::model::kind::Kind;
use crate::model::marks::PARENT_UID;
use crate::model::sha256::Sha256;
use crate::reconcile::executor::reconcile;
use crate::reconcile::memory::Memory;
use crate::reconcile::pass::{NextAction, Pass};
use crate::reconcile::state::ParentState;
use crate::simulate::writer::OverlayWriter;

pub(super) async fn run(mut cluster: Cluster, forced: Vec<Forced>) -> Result<Value, HarnessError> {
    let no_parent = || HarnessError::Object("a pass needs a parent".into());
    let (controller, owner) = cluster.owner.clone().ok_or_else(no_parent)?;
    let surroundings = cluster.surroundings.clone();
    {
        let (mut notes, mut recorded) = (surroundings.plugin.notes.lock(), surroundings.recorded.lock());
        (notes.forced, notes.home) = (forced, cluster.home().map(Into::into));
        notes.recorded_diff = recorded.iter_mut().flat_map(|recorded| recorded.diff.drain(..)).collect();
    }
    cluster.saved.passes += 1;
    let mut memory: Memory = cluster.saved.controllers.remove(&owner.controller).unwrap_or_default().into();
    let view = Arc::new(cluster.view());
    let mut pass = Pass {
        program: cluster.program.clone(),
        permissions: cluster.permissions.clone(),
        controller,
        owner,
        owned: cluster.program.manifest.controllers[controller].owned([]),
        view: view.clone(),
        now_ms: cluster.now_ms,
        seed: Sha256::of(&cluster.saved.passes.to_be_bytes()).0,
        redactor: Arc::default(),
        guesses: false,
    };
    // A host learns that a name is taken when its first create fails. A test starts from the pass after that.
    for (target, object) in cluster.store.everything() {
        if pass.owned.contains(&Kind::of(&target)) && object.label(PARENT_UID).is_none() {
            memory.names.entry(target).or_default();
        }
    }
    let action = match pass.next_action() {
        paused @ NextAction::Paused(_) => paused,
        _ => NextAction::Run(cluster.phase),
    };

    let (before, outcomes) = (cluster.objects(), memory.outcomes.clone());
    let (results, mut state) = (memory.results.clone(), ParentState::default());
    state.memory = memory;
    let writer = OverlayWriter::new(view, Some(surroundings.clone()), Instant::now());
    let failure = reconcile(&mut pass, action, 0, &writer, &mut state).await.result.failure;
    let failure = failure.or_else(|| surroundings.plugin.notes.lock().unrecorded.clone().map(Into::into));
    let memory = state.memory;
    let at_rest = !surroundings.plugin.notes.lock().has_called
        && (memory.outcomes.is_empty() || memory.outcomes == outcomes)
        && memory.results == results
        && cluster.objects() == before;
    cluster.saved.controllers.insert(pass.owner.controller, memory.into());
    let failure = failure.map(|failure| surroundings.plugin.report(&failure));
    Ok(json!({"state": cluster.close()?, "atRest": at_rest, "failure": failure}))
}
