//! The end of a turn: the parent's status, an Event and a line in the log.

use std::time::Instant;

use homeostat_core::contract::{Event, HostError, Phase, reason};
use homeostat_core::governor::{Attempt, Nature};
use homeostat_core::object::Object;
use homeostat_core::pass::Course;
use homeostat_core::status::{self, Health, Report};
use homeostat_core::{emptying, finalizer, json, text};

use super::{Turn, about};
use crate::ending::Ending;
use crate::interest::hash;
use crate::plugin_log::indented;

impl Turn<'_> {
    pub(super) async fn report(&mut self, ending: &mut Ending, course: Course) {
        let (manifest, owner) = (&self.pass.program.manifest, &self.pass.owner);
        let writes_status = manifest.writes_status(&manifest.controllers[self.pass.controller]);
        let has_left = ending.let_go
            && matches!(course, Course::Run(Phase::Deselected) | Course::CleanUp(Phase::Deselected));
        let written = match writes_status {
            true if has_left => self.edit_parent(|parent| status::withdraw(owner, parent)).await.map(drop),
            true => self.write_status(ending).await,
            false => Ok(()),
        };
        if let Err(error) = written {
            // The host's condition can still say what was wrong with the plugin's part.
            let may_be_the_plugins = error.is(reason::INVALID) && ending.status.take().is_some();
            ending.errors.push(about("write the status", error));
            if may_be_the_plugins {
                let _ = self.write_status(ending).await;
            }
        }

        let (health, owner) = (self.health(ending), &self.pass.owner);
        let event = match &health {
            Health::Failing { reason, message } => {
                Some(Event { warning: true, reason: reason.clone(), message: message.clone() })
            }
            Health::Paused(why) if !writes_status => {
                Some(Event { warning: false, reason: "Paused".into(), message: (*why).into() })
            }
            _ => None,
        };
        if let Some(notice) =
            event.and_then(|event| self.record.events.admit(owner, &event, event.warning, Instant::now()))
        {
            notice.send(&self.writer.sight.version.api, owner).await;
        }
        if let Health::Failing { reason, message } = &health
            && self.record.health.as_ref() != Some(&health)
        {
            let message = indented(&text::cut(&format!("{reason}: {message}"), 8192));
            tracing::warn!(plugin = owner.plugin, parent = %owner.parent_ref(), "{message}");
        }
        (self.record.health, self.record.in_plugin) = (Some(health), ending.failure.is_some());
    }

    pub(super) fn health(&self, ending: &Ending) -> Health {
        match ending.health(self.record.memory.governor.complaint(Instant::now()).map(|(message, _)| message))
        {
            Health::Failing { reason, message } => Health::Failing {
                reason: text::reason(&reason),
                message: self.pass.redactor.lock().apply(&message),
            },
            health => health,
        }
    }

    async fn write_status(&mut self, ending: &mut Ending) -> Result<(), HostError> {
        let (program, owner) = (self.pass.program.clone(), self.pass.owner.clone());
        let take_over = &program.terms.grant.take_over;
        let Some(parent) =
            self.edit_parent(|parent| finalizer::inherit_status(&owner, parent, take_over)).await?
        else {
            return Ok(());
        };
        if !self.writer.sight.version.resource(&owner.kind)?.has_status {
            return Err(HostError::new(
                reason::NOT_SERVED,
                format!("{} has no status subresource", owner.kind),
            ));
        }
        let controllers: Vec<&str> =
            program.manifest.controllers.iter().map(|controller| controller.name.as_str()).collect();
        let (own_kind, now_ms) = (program.manifest.crd_of(&owner.kind).is_some(), self.pass.now_ms);
        let write = |ending: &Ending, health: &Health, parent: &Object| {
            Report {
                owner: &owner,
                own_kind,
                controllers: &controllers,
                status: ending.status.as_ref(),
                health,
                now_ms,
            }
            .write(parent)
        };
        let (first_health, version) = (self.health(ending), self.writer.sight.version.id());
        let stamp = |ending: &Ending, health: &Health, parent: &Object| {
            hash((version, owner.parent.generation(), &ending.status, health, parent.resource_version()))
        };
        if self.record.reported == stamp(ending, &first_health, &parent) {
            return Ok(());
        }
        let Some(needed) = write(ending, &first_health, &parent) else { return Ok(()) };
        if needed.is_doubtful {
            let tried = self.pass.view.dry_run(&owner.parent_ref(), &needed.patch).await;
            if tried.is_ok_and(|after| after.value()["status"] == parent.value()["status"]) {
                return Ok(());
            }
        }
        let mut is_slowed = false;
        if let Some(status) = ending.status.as_ref().filter(|_| !needed.drift.is_empty()) {
            let is_contested = needed.drift.iter().any(|drift| drift.manager.is_some());
            let attempt = Attempt {
                subject: "the parent".into(),
                asked: json::digest(&status.clone().into()),
                drift: &needed.drift,
                nature: if is_contested { Nature::Contestable } else { Nature::Uncontested },
                stirred: ending.progressed || self.seat.is_stirred_beyond(&[hash(parent.uid())].into()),
            };
            is_slowed = self.record.memory.governor.admit(&attempt, Instant::now()).is_err();
        }
        ending.status.take_if(|_| is_slowed);
        let health = self.health(ending);
        let still_holds = !is_slowed && health == first_health;
        let apply = |now: &Object| match still_holds && now.resource_version() == parent.resource_version() {
            true => Some(needed.patch.clone()),
            false => write(ending, &health, now).map(|needed| needed.patch),
        };
        if emptying::before(&needed.patch, &parent).is_some() {
            self.edit_parent(|parent| emptying::before(&apply(parent)?, parent)).await?;
        }
        if let Some(parent) = self.edit_parent(apply).await? {
            self.record.reported = stamp(ending, &health, &parent);
        }
        Ok(())
    }
}
