//! The CloudEvents that the host sends, in the JSON format.

use homeostat_cluster::{Ready, ReadyChange};
use homeostat_core::model::object::Object;
use homeostat_core::model::redact::Redactor;
use homeostat_core::model::text::cut;
use serde_json::{Value, json};

use crate::plugin_object::{State, Status};

const MAX_MESSAGE: usize = 4096;

pub fn source(namespace: &str, plugin: &str) -> String {
    format!("/namespaces/{namespace}/plugins/{plugin}")
}

/// `object` is the stored version that first showed the change, so whichever replica sees it gives the same id.
fn about(object: &Object, source: &str, kind: &str, subject: &str, mut data: Value) -> String {
    (data["uid"], data["resourceVersion"]) = (object.uid().into(), object.resource_version().into());
    let event = json!({
        "specversion": "1.0",
        "id": format!("{}.{}", object.uid(), object.resource_version()),
        "source": source,
        "type": kind,
        "subject": subject,
        "time": jiff::Timestamp::now().to_string(),
        "datacontenttype": "application/json",
        "data": data,
    });
    event.to_string()
}

pub fn of_parent(source: &str, ReadyChange { kind, parent, before, after }: ReadyChange) -> String {
    // A pass has hidden what it knew to be secret. Other controllers write conditions too.
    let mut redactor = Redactor::default();
    redactor.watch_for(kind, parent);
    let previous =
        before.map(|it| json!({"status": it.status, "reason": redactor.apply_to_reason(&it.reason)}));
    let Ready { status, reason, message, observed_generation } = after;
    let data = json!({
        "apiVersion": kind.api_version,
        "kind": kind.kind,
        "namespace": parent.namespace(),
        "name": parent.name(),
        "status": status,
        "reason": redactor.apply_to_reason(&reason),
        "message": redactor.apply_and_cut(&message, MAX_MESSAGE),
        "observedGeneration": observed_generation,
        "previous": previous,
    });
    let subject = parent.namespace().into_iter().chain([parent.name()]).collect::<Vec<_>>().join("/");
    about(parent, source, "dev.homeostat.parent.ready.v1", &subject, data)
}

/// `plugin` is the Plugin object, just after `status` was written to it.
pub fn of_plugin(source: &str, plugin: &Object, status: &Status, previous: Option<State>) -> String {
    let data = json!({
        "name": plugin.name(),
        "state": status.state,
        "message": cut(&status.message, MAX_MESSAGE),
        "version": status.version,
        "digest": status.digest,
        "offered": status.offered,
        "previous": previous.map(|state| json!({"state": state})),
    });
    about(plugin, source, "dev.homeostat.plugin.state.v1", plugin.name(), data)
}
