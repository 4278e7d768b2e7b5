//! The results of a plugin's actions and labelled calls, as Secrets in the host's namespace. `docs/actions.md` has the format.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use homeostat_core::model::contract::{HostError, ObjectRef, reason};
use homeostat_core::model::json::text;
use homeostat_core::model::kind::{Filter, Kind, Resource};
use homeostat_core::model::object::Object;
use homeostat_core::model::selector::Selector;
use homeostat_core::model::sha256::Sha256;
use homeostat_core::reconcile::results::{Results, Slot, Stored};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::version::{ParentId, Version};
use crate::cache::shared::Cache;
use crate::client::address::{Address, built_in};
use crate::client::write::{HOST_MANAGER, Write};
use crate::cluster::Cluster;

const FORMAT: &str = "homeostat.dev/result/v1";
const RESULTS_OF: &str = "homeostat.dev/results-of";
const RESULTS_FOR: &str = "homeostat.dev/results-for";

#[derive(Serialize, Deserialize)]
struct Record {
    format: String,
    controller: String,
    parent: Parent,
    uid: String,
    #[serde(flatten)]
    stored: Stored,
}

#[derive(Serialize, Deserialize)]
struct Parent {
    #[serde(skip_serializing_if = "Option::is_none")]
    namespace: Option<String>,
    name: String,
}

#[derive(Clone)]
pub(super) struct ResultStore {
    cluster: Cluster,
    plugin: String,
    pub cache: Arc<Cache>,
}

pub fn resource() -> Resource {
    built_in(Kind::new("v1", "Secret"))
}

/// Selects the Secrets that hold a plugin's results.
pub fn selector(plugin: &str) -> String {
    format!("{RESULTS_OF}={plugin}")
}

/// Names and labels come from this, so its result must never change.
fn digest(parts: Value) -> String {
    Sha256::of(parts.to_string().as_bytes()).hex()[..32].into()
}

fn label(id: &ParentId) -> String {
    digest(json!([id.controller, id.namespace, id.name]))
}

fn secret_name(plugin: &str, id: &ParentId, uid: &str, slot: &Slot) -> String {
    format!("homeostat-result-{}", digest(json!([plugin, id.controller, uid, slot.label, slot.call])))
}

impl Record {
    /// One that cannot be read is an error, since to pass over it would run its action again.
    fn of(secret: &Object) -> Result<Self, HostError> {
        let data = secret.value()["data"].take();
        let bytes = |key: &str| BASE64.decode(text(&data[key])).unwrap_or_default();
        let record =
            serde_json::from_slice::<Self>(&bytes("record")).ok().filter(|record| record.format == FORMAT);
        let mut record = record.ok_or_else(|| {
            let name = secret.name();
            let message = format!(
                "the host's Secret {name} holds no {FORMAT}: it is damaged, or from a later homeostat"
            );
            HostError::new(reason::INVALID, message)
        })?;
        if let Some(reply) = &mut record.stored.reply {
            (reply.body, reply.error_output) = (bytes("body"), bytes("errorOutput"));
        }
        Ok(record)
    }

    /// The bytes have keys of their own, since JSON could make them too large for a Secret.
    fn into_data(mut self) -> Value {
        let mut data = json!({});
        if let Some(reply) = &mut self.stored.reply {
            for (key, bytes) in [("body", &mut reply.body), ("errorOutput", &mut reply.error_output)] {
                data[key] = BASE64.encode(std::mem::take(bytes)).into();
            }
        }
        data["record"] = BASE64.encode(json!(self).to_string()).into();
        data
    }
}

impl ResultStore {
    pub fn watch(cluster: &Cluster, plugin: &str) -> Self {
        let filter = Filter {
            namespace: Some(cluster.namespace().into()),
            name: None,
            labels: Some(selector(plugin)),
        };
        Self {
            cluster: cluster.clone(),
            plugin: plugin.into(),
            cache: cluster.cache(&resource().kind, filter),
        }
    }

    pub async fn settled(&self) {
        self.cache.settled_from(self.cluster.fresh_from(&self.cache)).await;
    }

    /// Those that have results, whether or not they still exist.
    pub fn parents(&self) -> Vec<ParentId> {
        let secrets = self.cache.read(|contents| Vec::from_iter(contents.all().cloned())).unwrap_or_default();
        let records = secrets.iter().filter_map(|secret| Record::of(secret).ok());
        let id = |Record { controller, parent, .. }| ParentId {
            controller,
            namespace: parent.namespace,
            name: parent.name,
        };
        records.map(id).collect()
    }

    fn secrets(&self, id: &ParentId) -> Result<Vec<Arc<Object>>, HostError> {
        let selector = Selector::equals(RESULTS_FOR, &label(id));
        self.cache
            .read(|contents| contents.find(None, &selector))
            .map_err(|error| error.about("read the stored results"))
    }

    /// Also deletes those of an earlier parent of the same name.
    pub async fn load(&self, version: &Version, id: &ParentId, uid: &str) -> Result<Results, HostError> {
        let records: Result<Vec<_>, _> = self.secrets(id)?.iter().map(|secret| Record::of(secret)).collect();
        let (own, others): (Vec<_>, Vec<_>) = records?.into_iter().partition(|record| record.uid == uid);
        if !others.is_empty() {
            self.collect(version, id).await?;
        }
        Ok(Vec::from_iter(own.into_iter().map(|record| record.stored)).into())
    }

    /// Deletes the results of a parent that has gone. Only the server can tell: a cache also lacks one that it does not cover.
    pub async fn collect(&self, version: &Version, id: &ParentId) -> Result<(), HostError> {
        let secrets = self.secrets(id).unwrap_or_default();
        let controller = version.program().manifest.controller(&id.controller);
        let Some(controller) = controller.filter(|_| !secrets.is_empty()) else { return Ok(()) };
        let address =
            Address::new(&version.resource(&controller.parent.kind())?, id.namespace.as_deref(), &id.name);
        let parent = self.cluster.api().get(&address).await?;
        for secret in secrets {
            if parent.as_ref().is_none_or(|parent| Record::of(&secret).is_ok_and(|it| it.uid != parent.uid()))
            {
                self.delete(secret.name()).await?;
            }
        }
        Ok(())
    }

    pub async fn store(&self, id: &ParentId, uid: &str, stored: &Stored) -> Result<(), HostError> {
        let name = secret_name(&self.plugin, id, uid, &stored.slot);
        if stored.is_empty() {
            return self.delete(&name).await;
        }
        let record = Record {
            format: FORMAT.into(),
            controller: id.controller.clone(),
            parent: Parent { namespace: id.namespace.clone(), name: id.name.clone() },
            uid: uid.into(),
            stored: stored.clone(),
        };
        let secret = json!({
            "apiVersion": "v1", "kind": "Secret", "type": "homeostat.dev/result", "data": record.into_data(),
            "metadata": {"name": name, "labels": {RESULTS_OF: self.plugin, RESULTS_FOR: label(id)}},
        });
        let written =
            self.cluster.api().patch(&self.address(&name), &Write::apply(&secret, HOST_MANAGER)).await?;
        self.cluster.learn(&resource().kind, written);
        Ok(())
    }

    fn address(&self, name: &str) -> Address {
        Address::new(&resource(), Some(self.cluster.namespace()), name)
    }

    async fn delete(&self, name: &str) -> Result<(), HostError> {
        let target: ObjectRef = resource().kind.object(Some(self.cluster.namespace()), name);
        let held = self.cache.read(|contents| contents.get(target.namespace.as_deref(), name).cloned())?;
        match self.cluster.api().delete(&self.address(name), &json!({})).await {
            Err(error) if !error.is(reason::NOT_FOUND) => Err(error),
            _ => {
                held.iter().for_each(|held| self.cluster.learn_gone(&target, held.uid()));
                Ok(())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stored_sample_opens_whole_and_is_found_by_its_name_and_label() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/frozen/1.1/result.json");
        let secret = Object::parse(&std::fs::read_to_string(path).unwrap(), &resource().kind).unwrap();
        let Record { controller, parent, uid, stored, .. } = Record::of(&secret).unwrap();
        let id = ParentId { controller, namespace: parent.namespace, name: parent.name };
        assert_eq!(secret_name("keys", &id, &uid, &stored.slot), secret.name());
        assert_eq!(Some(label(&id).as_str()), secret.label(RESULTS_FOR));
        assert_eq!((stored.acknowledged, stored.asked), (2, Some(Sha256::of(br#"["order","tea"]"#))));
        assert_eq!(stored.reply.unwrap().body, br#"{"key":"once"}"#);
    }
}
