//! Writes and reads the Events about an object.

use homeostat_core::model::contract::{HostError, reason};
use homeostat_core::model::kind::{Kind, Resource};
use homeostat_core::model::marks::Owner;
use homeostat_core::model::object::Object;
use homeostat_core::reconcile::events::Notice;
use k8s_openapi::jiff::Timestamp;
use serde_json::json;

use crate::client::address::{Address, built_in};
use crate::client::api::Api;
use crate::client::write::{HOST_MANAGER, Write};

fn resource() -> Resource {
    built_in(Kind::new("v1", "Event"))
}

/// The namespace of an object's Events. The API server takes no other for a cluster-scoped one.
fn place(object: &Object) -> &str {
    object.namespace().unwrap_or("default")
}

pub async fn events_about(api: &Api, object: &Object) -> Result<Vec<Object>, HostError> {
    api.list_by_field(&resource(), place(object), &format!("involvedObject.uid={}", object.uid())).await
}

/// An Event that cannot be written fails nothing.
pub async fn send(notice: &Notice, api: &Api, owner: &Owner) {
    match write(notice, &api.writing_as(None), owner).await {
        Err(error) if !error.is(reason::NAMESPACE_TERMINATING) && !error.is(reason::CONFLICT) => {
            tracing::warn!(plugin = owner.plugin, parent = %owner.parent_ref(), "an Event could not be written: {error}");
        }
        _ => {}
    }
}

async fn write(notice: &Notice, api: &Api, owner: &Owner) -> Result<(), HostError> {
    let (events, parent) = (resource(), &owner.parent);
    let namespace = place(parent);
    // The name follows from the content, so that a restarted host finds what it has already said.
    let stem: String =
        parent.name().chars().filter(|c| matches!(c, 'a'..='z' | '0'..='9' | '-')).take(40).collect();
    let name = format!("{}-{:032x}", stem.trim_start_matches('-'), u128::from_be_bytes(notice.key));
    let name = name.trim_start_matches('-');
    let address = Address::new(&events, Some(namespace), name);
    let now = Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default().to_string();
    match api.get(&address).await? {
        Some(_) if notice.count == 1 => Ok(()),
        Some(earlier) => {
            let count =
                earlier.value()["count"].as_u64().map_or(notice.count, |count| notice.count.max(count + 1));
            let patch = json!({"count": count, "lastTimestamp": now});
            api.patch(&address, &Write::merge(&patch, HOST_MANAGER)).await.map(drop)
        }
        None => {
            let event = json!({
                "apiVersion": "v1", "kind": "Event", "metadata": {"name": name},
                "involvedObject": {
                    "apiVersion": owner.kind.api_version, "kind": owner.kind.kind,
                    "namespace": parent.namespace(), "name": parent.name(), "uid": parent.uid(),
                },
                "type": if notice.event.warning { "Warning" } else { "Normal" },
                "reason": notice.event.reason, "message": notice.event.message,
                "count": notice.count, "firstTimestamp": now, "lastTimestamp": now,
                "source": {"component": format!("homeostat/{}", owner.plugin)},
            });
            api.create(&events, Some(namespace), &event).await.map(drop)
        }
    }
}
