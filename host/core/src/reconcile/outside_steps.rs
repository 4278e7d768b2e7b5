//! The steps that change the outside world: calls and actions. Each ends only once its result is stored.

use std::sync::Arc;
use std::time::Instant;

use super::act::Act;
use super::action::{self, Invocation};
use super::pass::Pass;
use super::results::{Results, Slot, Stored};
use super::task_result::TaskResult;
use super::writer::{Applied, Writer};
use crate::model::contract::{HostError, Phase, Request, reason};
use crate::model::kind::Kind;
use crate::model::object::Object;
use crate::plugin::endpoint::{Purpose, is_expected};

pub(super) struct OutsideSteps<'a> {
    pub pass: &'a Pass,
    pub phase: Phase,
    pub writer: &'a dyn Writer,
    pub results: &'a Results,
    /// When the pass's clock was read.
    pub began: Instant,
}

impl OutsideSteps<'_> {
    pub async fn call(
        &self,
        request: &Request,
        slot: Option<&Slot>,
        children: &[(Kind, Arc<Object>)],
    ) -> Result<TaskResult, HostError> {
        let Some(outside) = self.writer.outside(slot.is_some())? else {
            self.writer.note(Applied::Call(request));
            return Ok(TaskResult::default());
        };
        let reply = outside.send(Purpose::Call, request, children).await?;
        if !is_expected(request, &reply) {
            let message = format!("{request} was answered with {}", reply.code);
            let error =
                HostError { maybe_applied: true, ..HostError::new(reason::UNEXPECTED_REPLY, message) };
            return Ok(TaskResult { reply: Some(reply), ..error.into() });
        }
        let stored = slot.and_then(|slot| Stored::of_call(slot.clone(), &reply));
        if let Some(stored) = &stored {
            self.writer.store_without_fail(stored).await;
        }
        self.writer.note(Applied::Call(request));
        Ok(TaskResult { reply: Some(reply), stored, ..TaskResult::default() })
    }

    pub async fn act(&self, act: &Act) -> Result<TaskResult, HostError> {
        let Some(outside) = self.writer.outside(true)? else {
            self.writer.note(Applied::Act(act));
            return Ok(TaskResult::default());
        };
        let (slot, is_stored) = self.results.slot_for(act);
        if !is_stored {
            // Storing the empty slot first reveals a missing permission or quota before there is a result to lose.
            // It also clears the result of an earlier input, which this run makes stale.
            let reserved = self.writer.store(&slot).await;
            reserved.map_err(|error| {
                error.about(format_args!("{act} was not run, as its result could not be stored"))
            })?;
        }
        let started = self.writer.now();
        let now_ms = self.pass.now_ms + (started - self.began).as_millis() as u64;
        let invocation = Invocation { phase: self.phase, key: slot.key(&self.pass.owner, act), now_ms };
        let mut run = action::run(self.pass, act, invocation, Some(outside.clone())).await;
        run.took = self.writer.now() - started;

        let mut result = TaskResult { reply: run.reply(), ..TaskResult::default() };
        match &run.returned {
            Ok(_) => {
                let stored = Stored { asked: Some(act.asked()), reply: run.reply(), ..slot };
                self.writer.store_without_fail(result.stored.insert(stored)).await;
                self.writer.note(Applied::Act(act));
            }
            Err(failure) => {
                let reason = match failure.reason.as_str() {
                    reason::TRAPPED | reason::PANICKED => reason::ACTION_CRASHED,
                    _ => reason::ACTION_FAILED,
                };
                let error = HostError::new(reason, format!("{act} failed with {failure}"));
                (result.error, result.stored) =
                    (Some(HostError { maybe_applied: true, ..error }), Some(slot));
            }
        }
        Ok(TaskResult { run: Some(run.into()), ..result })
    }
}
