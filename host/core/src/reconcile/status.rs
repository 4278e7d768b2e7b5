//! The parent's status: the plugin's part, the host's condition, and whether either needs writing.

use serde_json::{Map, Value, json};

use super::retention::{self, Holdings};
use crate::diff::compare::{self, Evidence};
use crate::model::contract::{Drift, reason};
use crate::model::fields::{Managed, Set};
use crate::model::invalid::{Invalid, invalid};
use crate::model::json::{drop_nulls, is_within, is_zero, items};
use crate::model::marks::Owner;
use crate::model::object::Object;
use crate::model::text;
use crate::model::view::ApiPatch;

const CONDITION_SUFFIX: &str = ".homeostat.dev/Reconciled";
/// The reason of a `Ready` that the host has overruled.
const OVERRULED: &str = "ReconcileFailed";
const MAX_MESSAGE: usize = 4096;

/// How the last pass went.
#[derive(Clone, Debug, PartialEq, Hash)]
pub enum Health {
    Fine,
    /// It succeeded, but deletions were put off. The text says what they wait for.
    Pruning(String),
    Paused(&'static str),
    Failing {
        reason: String,
        message: String,
    },
}

pub struct Report<'a> {
    pub owner: &'a Owner,
    /// The parent's CRD is the plugin's own, and so has room for the host's fields.
    pub own_kind: bool,
    /// All of the plugin's controllers.
    pub controllers: &'a [&'a str],
    /// None keeps what the plugin gave before.
    pub status: Option<&'a Map<String, Value>>,
    pub health: &'a Health,
    /// None keeps what was said before.
    pub holdings: Option<&'a Holdings>,
    pub now_ms: u64,
}

pub struct StatusWrite {
    pub patch: ApiPatch,
    /// What changes in the plugin's part.
    pub drift: Vec<Drift>,
    /// It only leaves out what the parent has, which may be defaults that the server would put back.
    pub is_doubtful: bool,
}

fn type_of(condition: &Value) -> &str {
    condition["type"].as_str().unwrap_or_default()
}

fn condition_type(owner: &Owner) -> String {
    format!("{}.{}{CONDITION_SUFFIX}", owner.controller, owner.plugin)
}

/// True where this controller's condition on the parent says that a child is foreign.
pub(crate) fn tells_of_foreign(owner: &Owner) -> bool {
    let is_it = |it: &Value| it["reason"] == reason::FOREIGN && type_of(it) == condition_type(owner);
    owner.parent.json().contains(reason::FOREIGN)
        && items(&owner.parent.value()["status"]["conditions"]).iter().any(is_it)
}

/// A quick guess at whether the status tells of the parent's latest generation.
pub fn has_observed(parent: &Object) -> bool {
    parent.generation().is_some_and(|it| parent.json().contains(&format!(r#""observedGeneration":{it},"#)))
}

/// True where `earlier` holds nothing that a plugin could want back: `later` differs from it only in `Ready`,
/// and in the messages of conditions.
pub fn supersedes(later: &Map<String, Value>, earlier: &Map<String, Value>) -> bool {
    let lasting = |status: &Map<String, Value>| {
        let mut status = status.clone();
        for condition in status.get_mut("conditions").and_then(Value::as_array_mut).into_iter().flatten() {
            match type_of(condition) {
                "Ready" => *condition = "Ready".into(),
                _ => condition["message"] = Value::Null,
            }
        }
        status
    };
    lasting(later) == lasting(earlier)
}

/// Checks the status that a plugin gave.
pub fn parse(text: Option<&str>) -> Result<Option<Map<String, Value>>, Invalid> {
    let mut status: Value = serde_json::from_str(text.unwrap_or("null"))
        .map_err(|error| invalid!("the status is not JSON: {error}"))?;
    drop_nulls(&mut status);
    let is_condition = |item: &Value| item["type"].is_string() && item["status"].is_string();
    match status {
        Value::Null => Ok(None),
        Value::Object(status) => match status.get("conditions") {
            Some(list) if !list.as_array().is_some_and(|list| list.iter().all(is_condition)) => {
                Err(invalid!(
                    "status.conditions must be a list of objects, each with a type and a status as strings"
                ))
            }
            _ => Ok(Some(status)),
        },
        _ => Err(invalid!("the status is not a JSON object")),
    }
}

/// Takes back all that this controller wrote in the status of an object that is no longer its parent.
pub fn withdraw(owner: &Owner, parent: &Object) -> Option<ApiPatch> {
    let managed = Managed::take(&mut parent.value());
    managed.applied_by(&owner.manager(), Some("status"))?.field("status")?;
    Some(patch(owner, parent, Value::Null))
}

fn patch(owner: &Owner, parent: &Object, status: Value) -> ApiPatch {
    let mut body = json!({
        "apiVersion": owner.kind.api_version,
        "kind": owner.kind.kind,
        "metadata": {"name": parent.name(), "namespace": parent.namespace(), "resourceVersion": parent.resource_version()},
        "status": status,
    });
    drop_nulls(&mut body);
    ApiPatch { subresource: Some("status".into()), ..ApiPatch::apply(body, owner.manager(), true) }
}

impl Report<'_> {
    /// None where the parent, which may be newer than the pass saw it, already says all this.
    pub fn write(&self, parent: &Object) -> Option<StatusWrite> {
        let mut live = parent.value();
        let managed = Managed::take(&mut live);
        let manager = self.owner.manager();
        let ours = managed.applied_by(&manager, Some("status"));
        let before = ours
            .and_then(|set| set.field("status"))
            .filter(|set| !set.is_leaf())
            .map(|set| set.extract(&live["status"]));
        let is_atomic = |(_, set): (&str, Set)| {
            set.field("status").and_then(|set| set.field("conditions")).is_some_and(Set::is_leaf)
        };
        let is_atomic = !self.own_kind && managed.sets().any(is_atomic);

        let status = self.compose(before.as_ref(), items(&live["status"]["conditions"]), is_atomic);
        let wanted = json!({"status": status});
        let mut doubts = compare::doubts(&wanted, &live, ours, Evidence::Values);
        let drops = before.as_ref().is_some_and(|before| !is_within(before, &wanted["status"]));
        if (doubts.is_empty() && !drops) || (before.is_none() && status.is_empty()) {
            return None;
        }
        let is_doubtful = doubts.is_empty();
        doubts.retain(|doubt| {
            let path = doubt.path.to_string();
            !path.contains(CONDITION_SUFFIX)
                && !path.contains(retention::CONDITION_SUFFIX)
                && !path.ends_with(".observedGeneration")
                && !path.ends_with(".lastTransitionTime")
        });
        for doubt in &mut doubts {
            doubt.manager = compare::writer(&managed, &doubt.path, &live, &manager).map(str::to_owned);
        }
        let drift = doubts.into_iter().map(|doubt| doubt.into_drift(false)).collect();
        Some(StatusWrite { patch: patch(self.owner, parent, status.into()), drift, is_doubtful })
    }

    fn compose(&self, before: Option<&Value>, live: &[Value], is_atomic: bool) -> Map<String, Value> {
        let is_hosts = |condition: &Value| type_of(condition).ends_with(CONDITION_SUFFIX);
        let is_standard = self.own_kind || live.iter().any(is_hosts);
        let generation = self.owner.parent.generation().filter(|_| is_standard);

        let mut status = self.status.or(before.and_then(Value::as_object)).cloned().unwrap_or_default();
        let mut conditions =
            status.remove("conditions").map(|list| items(&list).to_vec()).unwrap_or_default();
        conditions.retain(|it| !is_hosts(it) && !type_of(it).ends_with(retention::CONDITION_SUFFIX));
        let gives_ready = conditions
            .iter()
            .any(|condition| type_of(condition) == "Ready" && condition["reason"] != OVERRULED);
        conditions.retain(|condition| condition["reason"] != OVERRULED);
        if let Some(generation) = generation.filter(|_| self.status.is_some()) {
            conditions.iter_mut().for_each(|condition| condition["observedGeneration"] = generation.into());
        }
        if is_standard {
            conditions.push(self.own_condition(generation));
            conditions.extend(self.data_condition(live, generation));
            // Tools read `Ready` alone, so it must not be True while any controller's last pass failed.
            let overrules = gives_ready || matches!(self.health, Health::Failing { .. });
            if let Some(failing) = self.first_failing(live, &conditions).filter(|_| overrules) {
                conditions.retain(|condition| type_of(condition) != "Ready");
                conditions.push(json!({
                    "type": "Ready", "status": "False", "reason": OVERRULED,
                    "message": failing["message"], "observedGeneration": generation,
                }));
            }
        }
        if let Some(generation) = generation.filter(|_| !matches!(self.health, Health::Paused(_))) {
            status.insert("observedGeneration".into(), generation.into());
        }
        conditions.iter_mut().for_each(|condition| self.finish(condition, live));
        if is_atomic && !conditions.is_empty() {
            let others =
                live.iter().filter(|other| !conditions.iter().any(|ours| type_of(ours) == type_of(other)));
            conditions.extend(others.cloned().collect::<Vec<_>>());
        }
        conditions.sort_by_key(|ours| {
            // Tools and printer columns show the first.
            let is_last = is_hosts(ours) || type_of(ours).ends_with(retention::CONDITION_SUFFIX);
            (is_last, live.iter().position(|other| type_of(other) == type_of(ours)).unwrap_or(usize::MAX))
        });
        if !conditions.is_empty() {
            status.insert("conditions".into(), conditions.into());
        }
        status
    }

    fn own_condition(&self, generation: Option<i64>) -> Value {
        let (status, reason, message) = match self.health {
            Health::Fine => ("True", "Reconciled".into(), "the last pass succeeded"),
            Health::Pruning(waits) => ("True", "PruningWaits".into(), waits.as_str()),
            Health::Paused(why) => ("Unknown", "Paused".into(), *why),
            Health::Failing { reason, message } => ("False", text::reason(reason), message.as_str()),
        };
        json!({
            "type": condition_type(self.owner), "status": status, "reason": reason,
            "message": text::cut(message, MAX_MESSAGE), "observedGeneration": generation,
        })
    }

    fn data_condition(&self, live: &[Value], generation: Option<i64>) -> Option<Value> {
        let name = format!("{}.{}{}", self.owner.controller, self.owner.plugin, retention::CONDITION_SUFFIX);
        let (reason, message) = match self.holdings {
            None => match live.iter().find(|condition| type_of(condition) == name)? {
                // The version or the spec may have changed, so the commands that delete them may be out of date.
                old if old["reason"] == reason::RETAINED => {
                    (reason::RETAINED, "it has retained children, which its next plan will name")
                }
                old => return Some(old.clone()),
            },
            Some(Holdings::Nothing) => return None,
            Some(Holdings::Data) => ("HoldsData", "it has children that hold data"),
            Some(Holdings::Retained(notice)) => (reason::RETAINED, notice.as_str()),
        };
        Some(
            json!({"type": name, "status": "True", "reason": reason, "message": message, "observedGeneration": generation}),
        )
    }

    /// The same for every controller of the parent, so that they do not fight over `Ready`.
    fn first_failing(&self, live: &[Value], ours: &[Value]) -> Option<Value> {
        let own_type = condition_type(self.owner);
        let is_current = |condition: &&Value| {
            let names =
                type_of(condition).strip_suffix(CONDITION_SUFFIX).and_then(|names| names.split_once('.'));
            names.is_some_and(|(controller, plugin)| {
                plugin != self.owner.plugin || self.controllers.contains(&controller)
            }) && condition["observedGeneration"].as_i64() >= self.owner.parent.generation()
        };
        let all = live.iter().filter(|condition| type_of(condition) != own_type).chain(ours);
        all.filter(is_current)
            .filter(|condition| condition["status"] == "False")
            .min_by_key(|condition| type_of(condition))
            .cloned()
    }

    /// A condition's time moves only when its status does.
    fn finish(&self, condition: &mut Value, live: &[Value]) {
        let earlier = live
            .iter()
            .find(|other| type_of(other) == type_of(condition) && other["status"] == condition["status"]);
        let now = jiff::Timestamp::from_second((self.now_ms / 1000) as i64).unwrap_or_default().to_string();
        let time = earlier.map(|earlier| earlier["lastTransitionTime"].clone()).filter(|time| !is_zero(time));
        condition["lastTransitionTime"] = time.unwrap_or(now.into());
        if let Some(message) = condition["message"].as_str() {
            condition["message"] = text::cut(message, MAX_MESSAGE).into();
        }
        drop_nulls(condition);
    }
}
