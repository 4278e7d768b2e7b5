//! A pass that writes nothing, to see what a version would do.

use std::sync::Arc;

use homeostat_core::model::contract::Failure;
use homeostat_core::reconcile::memory::Memory;
use homeostat_core::reconcile::pass::{NextAction, Pass};
use homeostat_core::reconcile::trace::{self, Trace};
use homeostat_core::rollout::Preview;

use crate::controller::cache_view::CacheView;
use crate::controller::version::{ParentId, Version};

const MAX_MESSAGE: usize = 8192;

/// None where the parent is gone. A paused one counts, since the version will serve it later.
pub async fn shadow(version: &Arc<Version>, id: &ParentId) -> Option<Preview> {
    preview(version, id, false).await
}

/// As [`shadow`], except that `writes` may be too high. Most versions only update children, and a dry
/// run for each would be most of the wait for them.
pub async fn screen(version: &Arc<Version>, id: &ParentId) -> Option<Preview> {
    match preview(version, id, true).await {
        Some(guess) if !guess.is_harmless() => shadow(version, id).await,
        harmless => harmless,
    }
}

async fn preview(version: &Arc<Version>, id: &ParentId, guesses: bool) -> Option<Preview> {
    let (controller, parent) = version.locate(id)?;
    let failed = |failure| Preview { failure: Some(failure), ..Preview::default() };
    let mut pass = match CacheView::new(version, controller, &parent, None).pass(controller) {
        Ok(pass) => Pass { guesses, ..pass },
        Err(failure) => return Some(failed(failure)),
    };
    let decided = match pass.unpaused_action() {
        NextAction::Nothing | NextAction::Paused(_) => return None,
        NextAction::Run(phase) => {
            trace::decide(&mut pass, phase, &mut Memory::default(), &mut Trace::default()).await
        }
        NextAction::CleanUp(phase) => pass.clean_up(phase, &mut Memory::default()).await,
    };
    let mut preview = decided.map_or_else(failed, |decision| Preview::of(&pass, &decision));
    for Failure { reason, message, .. } in preview.failure.iter_mut().chain(&mut preview.obstacle) {
        let mut redactor = pass.redactor.lock();
        (*reason, *message) =
            (redactor.apply_to_reason(reason), redactor.apply_and_cut(message, MAX_MESSAGE));
    }
    Some(preview)
}
