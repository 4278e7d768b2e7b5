//! A parent's children and what is below them, as the cluster has them, with what the last diff said of each.

use std::collections::HashMap;
use std::sync::Arc;

use futures::future::join_all;
use homeostat_cluster::history::{Field, PassRecord, PassSummary};
use homeostat_core::model::contract::{HostError, ObjectRef, reason};
use homeostat_core::model::json::items;
use homeostat_core::model::kind::{Kind, Resource};
use homeostat_core::model::marks::{Ownership, PARENT_UID, Retention, is_plugins_manager};
use homeostat_core::model::object::Object;
use homeostat_core::model::redact::Redactor;
use homeostat_devtools::health::{Health, health};
use serde::Serialize;

use crate::installed::history::parent::Parent;
use crate::installed::history::subject::Located;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Node {
    pub target: ObjectRef,
    /// Against what `desire` gave in the last pass. None below the children, and where that pass does not tell.
    pub state: Option<String>,
    /// From the object's own status.
    pub health: Option<String>,
    /// The field managers of all but its status, apart from the host's.
    pub other_writers: Vec<String>,
    /// The last time that someone else's change to a field of the plugin's was seen.
    pub last_drift: Option<LastDrift>,
    pub children: Vec<Node>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LastDrift {
    pub at_ms: u64,
    pub fields: Vec<Field>,
}

const IN_SYNC: &str = "in sync";

/// Objects by the UID of their controller.
type Dependents = HashMap<Box<str>, Vec<(ObjectRef, Object)>>;

impl Node {
    fn bare(target: ObjectRef) -> Self {
        Self {
            target,
            state: None,
            health: None,
            other_writers: Vec::new(),
            last_drift: None,
            children: Vec::new(),
        }
    }

    /// Takes what is below the object out of `dependents`, so that a ring of owners ends.
    fn of(target: ObjectRef, object: &Object, dependents: &mut Dependents) -> Self {
        let health = match health(&object.value()) {
            Health::Unknown => None,
            Health::Stale => Some("its status is behind its spec".into()),
            Health::Ready(words) if words.is_empty() => Some("ready".into()),
            Health::Ready(words) => Some(format!("ready: {words}")),
            Health::Waiting(words) if words.is_empty() => Some("not ready".into()),
            Health::Waiting(words) => Some(format!("not ready: {words}")),
            Health::Failing(words) => Some(format!("failing: {words}")),
        };
        let below = dependents.remove(object.uid()).unwrap_or_default();
        let children =
            below.into_iter().map(|(target, object)| Self::of(target, &object, dependents)).collect();
        Self { health, children, ..Self::bare(target) }
    }

    /// An object's health is in the words of whichever controller wrote its status.
    fn redact(&mut self, redactor: &mut Redactor) {
        self.health = self.health.as_ref().map(|words| redactor.apply(words));
        self.children.iter_mut().for_each(|child| child.redact(redactor));
    }
}

fn other_writers(object: &Object) -> Vec<String> {
    let value = object.value();
    let entries =
        items(&value["metadata"]["managedFields"]).iter().filter(|entry| entry["subresource"] != "status");
    let managers = entries.filter_map(|entry| entry["manager"].as_str());
    managers.filter(|manager| !is_plugins_manager(manager)).map(str::to_owned).collect()
}

async fn list(
    located: &Located,
    resource: &Resource,
    namespace: Option<&str>,
    labels: Option<&str>,
) -> Result<Vec<(ObjectRef, Object)>, HostError> {
    let objects = located.cluster.api().list(resource, namespace, labels).await?;
    Ok(objects
        .into_iter()
        .map(|object| (resource.kind.object(object.namespace(), object.name()), object))
        .collect())
}

async fn children(located: &Located, parent: &Parent, notes: &mut Vec<String>) -> Vec<(ObjectRef, Object)> {
    let (owner, mut children) = (parent.owner(), Vec::new());
    let labels = format!("{PARENT_UID}={}", parent.object.uid());
    let owned = parent.status.owned.iter().filter(|owned| owned.controller == parent.controller);
    for resource in owned.filter_map(|owned| located.discovery.of(&owned.kind)) {
        let found = match list(located, resource, None, Some(&labels)).await {
            Err(error) if error.is(reason::FORBIDDEN) => {
                list(located, resource, parent.object.namespace(), Some(&labels)).await
            }
            found => found,
        };
        let note =
            |error| notes.push(format!("Children of the kind {} are left out: {error}", resource.kind.kind));
        children.extend(found.map_err(note).unwrap_or_default());
    }
    children.retain(|(target, child)| matches!(owner.ownership(target, child, &[]), Ownership::Ours { .. }));
    children
}

/// What `kubectl get all` would show in the parent's namespace, as far as the user may see it.
async fn dependents(located: &Located, namespace: &str) -> Dependents {
    let kinds = located.discovery.all().into_iter().filter(|resource| resource.namespaced);
    let lists = join_all(kinds.map(|resource| list(located, resource, Some(namespace), None))).await;
    let mut dependents = Dependents::new();
    for (target, object) in lists.into_iter().flatten().flatten() {
        if let Some(uid) = object.controller().map(|controller| controller.uid.clone()) {
            dependents.entry(uid).or_default().push((target, object));
        }
    }
    dependents
}

fn state(target: &ObjectRef, summary: &PassSummary) -> Option<String> {
    if summary.is_at_rest {
        return Some(IN_SYNC.into());
    }
    match summary.unsettled.as_ref()?.iter().find(|it| it.target == *target) {
        Some(it) => Some(it.why.iter().fold(it.state.clone(), |state, why| format!("{state}: {why}"))),
        None => (summary.more_unsettled == 0).then(|| IN_SYNC.into()),
    }
}

fn last_drift(target: &ObjectRef, passes: &[PassRecord]) -> Option<LastDrift> {
    passes.iter().find_map(|pass| {
        let unsettled = pass.summary.unsettled.as_ref()?.iter().find(|it| it.target == *target)?;
        let is_anothers = |field: &&Field| field.manager.is_some() || unsettled.state == "drifted";
        let fields: Vec<Field> = unsettled.drift.iter().filter(is_anothers).cloned().collect();
        (!fields.is_empty()).then_some(LastDrift { at_ms: pass.at_ms, fields })
    })
}

/// Tells `redactor` of the children.
pub async fn of(
    located: &Located,
    parent: &Parent,
    notes: &mut Vec<String>,
    redactor: &mut Redactor,
) -> Node {
    let found = children(located, parent, notes).await;
    found.iter().for_each(|(target, child)| redactor.watch_for(&Kind::of(target), &Arc::new(child.clone())));
    let mut dependents = match parent.object.namespace().filter(|_| !found.is_empty()) {
        Some(namespace) => dependents(located, namespace).await,
        None => Dependents::new(),
    };
    let node = |(target, object): (ObjectRef, Object)| Node {
        state: Retention::of(&object).retained.then(|| "retained".into()),
        other_writers: other_writers(&object),
        ..Node::of(target, &object, &mut dependents)
    };
    let mut children: Vec<Node> = found.into_iter().map(node).collect();

    let history = parent.history.iter().flatten().next();
    let passes = history.map_or(&[][..], |history| &history.passes);
    let inherited = history.filter(|history| history.is_inherited);
    let inherited = inherited.map(|_| PassSummary { is_at_rest: true, ..PassSummary::default() });
    if let Some(summary) = passes.first().map(|pass| &pass.summary).or(inherited.as_ref()) {
        // A child that is missing, or whose name is taken, is not among those that were listed.
        let absent = summary.unsettled.iter().flatten().filter(|_| !summary.is_at_rest).map(|it| &it.target);
        let absent: Vec<_> =
            absent.filter(|target| children.iter().all(|it| it.target != **target)).collect();
        children.extend(absent.into_iter().cloned().map(Node::bare));
        for child in &mut children {
            (child.state, child.last_drift) = (
                child.state.take().or_else(|| state(&child.target, summary)),
                last_drift(&child.target, passes),
            );
        }
    }
    let mut root =
        Node { children, ..Node::of(parent.target.clone(), &parent.object, &mut Dependents::new()) };
    root.redact(redactor);
    root
}
