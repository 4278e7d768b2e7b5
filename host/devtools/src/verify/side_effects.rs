//! Follows the actions and calls of a scenario through their requests and the storing of their results, and brings
//! the host down at the point that is armed.

use std::collections::HashMap;

use homeostat_cluster::ParentId;
use homeostat_core::model::contract::{Action, Exchange, Outcome, Plan, Request};
use homeostat_core::model::json::text;
use homeostat_core::model::options::StepOptions;
use homeostat_core::model::sha256::Sha256;
use homeostat_core::model::stream::{StreamOp, StreamRequest};
use homeostat_core::model::{secret, strict};
use homeostat_core::reconcile::act::Act;
use homeostat_lab::proxy;
use serde_json::Value;

use super::crash::{Crash, EffectId, Point};
use super::step_order::arrange;
use super::uids::without_uids;

/// The Secrets that hold results have names that start so.
pub const RESULT_PREFIX: &str = "homeostat-result-";

/// Whom a pass or an action is for.
pub struct Owner {
    pub id: ParentId,
    kind: String,
    uid: String,
}

impl Owner {
    pub fn new(controller: &str, parent: &Value) -> Self {
        let metadata = &parent["metadata"];
        let (namespace, name) =
            (metadata["namespace"].as_str().map(Into::into), text(&metadata["name"]).into());
        let id = ParentId { controller: controller.into(), namespace, name };
        Self { id, kind: text(&parent["kind"]).into(), uid: text(&metadata["uid"]).into() }
    }
}

/// One run of an action, or one call.
#[derive(Clone)]
pub struct SideEffect {
    pub id: EffectId,
    pub title: String,
    /// The action's name. None for a call.
    pub action: Option<String>,
    /// An action's.
    pub requests: Vec<String>,
    /// The name of the Secret, once its result is in one.
    pub stored_in: Option<String>,
    pub is_acknowledged: bool,
    uid: String,
}

#[derive(Default)]
pub struct SideEffects {
    pub all: Vec<SideEffect>,
    pub armed: Option<Crash>,
    /// The crash has come. Nothing more may leave this host.
    pub is_down: bool,
    /// An action is told its name and its input, and not its label.
    labels: HashMap<(ParentId, Sha256), String>,
    /// Those of each parent's last plan. The same call in the next is a retry, or the first was never carried out.
    last_calls: HashMap<ParentId, Vec<(Request, EffectId)>>,
}

impl SideEffects {
    pub fn armed_with(crash: Option<Crash>) -> Self {
        Self { armed: crash, ..Self::default() }
    }

    /// Notes the plan's calls, and prepares it for the crash if that is about one of its steps.
    pub fn planned(&mut self, owner: &Owner, plan: &mut Plan, outcomes: &[Outcome]) {
        let (earlier, mut calls, mut chosen) = (self.last_calls.remove(&owner.id), Vec::new(), None);
        for (position, step) in plan.steps.iter().enumerate() {
            let id = match (&step.action, Act::of(step)) {
                (Action::Call(request), _) => {
                    let known = earlier.iter().flatten().find(|(known, _)| known == request);
                    let label =
                        strict::options::<StepOptions>(step.options.as_deref()).unwrap_or_default().label;
                    let id = known.map_or_else(|| self.add_call(owner, request, label), |(_, id)| id.clone());
                    calls.push((request.clone(), id.clone()));
                    id
                }
                (_, Ok(Some(act))) => {
                    self.labels.insert((owner.id.clone(), act.asked()), act.label.clone());
                    // It may have to wait for the writes that put its last result to use.
                    if outcomes.iter().any(|outcome| outcome.label == act.label && outcome.reply.is_some()) {
                        continue;
                    }
                    self.next_id(owner, act.label)
                }
                _ => continue,
            };
            chosen = chosen.or(self.point_in(&id).map(|point| (position, point.clone())));
        }
        self.last_calls.insert(owner.id.clone(), calls);
        if let Some((position, point)) = chosen {
            arrange(&mut plan.steps, position, &point);
        }
    }

    pub fn action_begins(&mut self, owner: &Owner, name: &str, input: &Value) -> EffectId {
        let act = Act { name: name.into(), input: input.clone(), label: name.into() };
        let label = self.labels.get(&(owner.id.clone(), act.asked())).cloned().unwrap_or(act.label);
        let labelled = if label == name { String::new() } else { format!(" with the label `{label}`") };
        let id = self.add(owner, label, Some(name), &format!("the action `{name}`{labelled}"));
        self.is_down |= self.point_in(&id) == Some(&Point::Before);
        id
    }

    /// The crash after a request comes when the next is due, so that a conversation has had its whole answer.
    pub fn action_sends(&mut self, id: &EffectId, request: &Request) {
        let is_turn = |stream: StreamRequest| stream.op == StreamOp::Send;
        let effect = self.all.iter_mut().find(|effect| effect.id == *id);
        let counts = StreamRequest::of(&request.exchange).ok().flatten().is_none_or(is_turn);
        let Some(effect) = effect.filter(|_| counts) else { return };
        effect.requests.push(without_uids(&request.to_string()));
        let due = effect.requests.len();
        self.is_down |= matches!(self.point_in(id), Some(Point::AfterRequest(number, _)) if *number < due);
    }

    pub fn action_ends(&mut self, id: &EffectId) {
        self.is_down |= matches!(self.point_in(id), Some(Point::AfterRequest(..)));
    }

    /// Takes each of the host's writes, and says whether it must not land.
    pub fn refuses(&mut self, write: &proxy::Request) -> bool {
        if self.is_down || write.resource != "secrets" || !write.name.starts_with(RESULT_PREFIX) {
            return self.is_down;
        }
        let record = secret::decode(text(&write.json()["data"]["record"])).unwrap_or_default();
        let record: Value = serde_json::from_slice(&record).unwrap_or_default();
        let stores = !record["reply"].is_null();
        let effect = self.all.iter_mut().rev().find(|effect| match stores {
            // Calls may share a label, and each then has a Secret of its own.
            true if effect.stored_in.as_ref().is_some_and(|name| *name != write.name) => false,
            true => record["uid"] == effect.uid && record["label"] == effect.id.name,
            false => effect.stored_in.as_ref() == Some(&write.name),
        });
        let Some(effect) = effect else { return false };
        (effect.stored_in, effect.is_acknowledged) = (Some(write.name.clone()), !stores);
        let id = effect.id.clone();
        let (is_down, lands) = match (self.point_in(&id), stores) {
            (Some(Point::BeforeStoring), true) | (Some(Point::BeforeAcknowledging), false) => (true, false),
            (Some(Point::AfterStoring), true) => (true, true),
            _ => (false, true),
        };
        self.is_down = is_down;
        !lands
    }

    fn point_in(&self, id: &EffectId) -> Option<&Point> {
        self.armed.as_ref().filter(|crash| crash.effect == *id).map(|crash| &crash.point)
    }

    fn next_id(&self, owner: &Owner, name: String) -> EffectId {
        let after = self.all.iter().filter(|it| it.id.parent == owner.id && it.id.name == name).count();
        EffectId { parent: owner.id.clone(), name, after }
    }

    fn add_call(&mut self, owner: &Owner, request: &Request, label: Option<String>) -> EffectId {
        let method =
            if let Exchange::Http { method, .. } = &request.exchange { method.as_str() } else { "TCP" };
        let title = format!("the call `{}`", without_uids(&request.to_string()));
        self.add(owner, label.unwrap_or_else(|| method.into()), None, &title)
    }

    fn add(&mut self, owner: &Owner, name: String, action: Option<&str>, title: &str) -> EffectId {
        let id = self.next_id(owner, name);
        let run = if action.is_some() && id.after > 0 {
            format!("run {} of ", id.after + 1)
        } else {
            String::new()
        };
        self.all.push(SideEffect {
            id: id.clone(),
            title: format!("{run}{title} of {} {}", owner.kind, owner.id.name),
            action: action.map(Into::into),
            requests: Vec::new(),
            stored_in: None,
            is_acknowledged: false,
            uid: owner.uid.clone(),
        });
        id
    }
}
