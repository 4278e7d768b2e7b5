//! Collects all that is known of one controller's work on a parent.

use super::tree;
use super::tree::Node;
use crate::installed::history::parent::Parent;
use crate::installed::history::subject::Located;
use homeostat_cluster::Cluster;
use homeostat_cluster::history::ParentHistory;
use homeostat_core::model::contract::HostError;
use homeostat_core::model::kind::Kind;
use homeostat_core::model::object::Object;
use homeostat_core::model::redact::Redactor;
use homeostat_runtime::plugin_object::State;
use serde::Serialize;
use serde_json::Value;

const EVENTS: usize = 5;

/// About one controller's work on the parent.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    pub plugin: String,
    pub controller: String,
    pub plugin_state: State,
    pub plugin_message: String,
    pub version: Option<String>,
    pub parent: Node,
    pub conditions: Vec<Value>,
    pub events: Vec<Event>,
    /// None where the host has nothing to say, and `notes` says why.
    pub history: Option<ParentHistory>,
    /// What could not be found out.
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct Event {
    pub time: String,
    pub r#type: String,
    pub reason: String,
    pub message: String,
}

pub async fn explain(located: &Located, parent: &Parent) -> Explanation {
    let mut notes = Vec::from_iter(match &parent.history {
        Ok(Some(_)) => None,
        Ok(None) => Some(
            "The controller runs no passes for it: its selector does not match, or its grant leaves the object out.".into(),
        ),
        Err(why) => Some(format!("This is what the cluster alone can tell, since {why}")),
    });
    // The host has hidden what it knew to be secret. Other controllers write statuses and Events too.
    let (mut redactor, object) = (Redactor::default(), parent.object.value());
    redactor.watch_for(&Kind::of(&parent.target), &parent.object);
    let tree = tree::of(located, parent, &mut notes, &mut redactor).await;
    let events = events(&located.cluster, &parent.object, &mut redactor).await;
    let status = object["status"].as_object().map(|status| redactor.apply_to_status(status));
    Explanation {
        plugin: parent.plugin.clone(),
        controller: parent.controller.clone(),
        plugin_state: parent.status.state,
        plugin_message: parent.status.message.clone(),
        version: parent.status.version.clone(),
        parent: tree,
        conditions: status
            .and_then(|status| status.get("conditions")?.as_array().cloned())
            .unwrap_or_default(),
        events: events
            .map_err(|error| notes.push(format!("Events are left out: {error}")))
            .unwrap_or_default(),
        history: parent.history.as_ref().ok().cloned().flatten(),
        notes,
    }
}

/// The newest first.
async fn events(
    cluster: &Cluster,
    object: &Object,
    redactor: &mut Redactor,
) -> Result<Vec<Event>, HostError> {
    let found = homeostat_cluster::events_about(cluster.api(), object).await?;
    let event = |event: Value| {
        let text = |key: &str| event[key].as_str().map(str::to_owned);
        let last_in_series = event["series"]["lastObservedTime"].as_str().map(str::to_owned);
        Event {
            time: last_in_series.or(text("lastTimestamp")).or(text("eventTime")).unwrap_or_default(),
            r#type: text("type").unwrap_or_default(),
            reason: text("reason").unwrap_or_default(),
            message: text("message").unwrap_or_default(),
        }
    };
    let mut events: Vec<Event> = found.iter().map(Object::value).map(event).collect();
    events.sort_by(|a, b| b.time.cmp(&a.time));
    events.truncate(EVENTS);
    events.iter_mut().for_each(|event| event.message = redactor.apply(&event.message));
    Ok(events)
}
