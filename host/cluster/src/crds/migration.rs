//! Moves a CRD's objects off the versions that are about to be dropped.

use futures::{StreamExt, TryStreamExt, stream};
use homeostat_core::model::contract::{HostError, reason};
use homeostat_core::model::json::items;
use homeostat_core::model::kind::Resource;
use homeostat_core::model::object::Object;
use serde_json::{Value, json};

use crate::client::address::Address;
use crate::client::api::Api;
use crate::client::write::{HOST_MANAGER, Write};

const AT_ONCE: usize = 8;

pub(super) struct Migration {
    /// In the version that they are stored in, which stays.
    pub objects: Resource,
    /// As `GROUP/VERSION`.
    pub dropped: Vec<String>,
}

impl Migration {
    /// Any write stores an object in the storage version, even one that changes nothing.
    pub async fn rewrite_objects(&self, api: &Api) -> Result<(), HostError> {
        let objects = api.list(&self.objects, None, None).await?;
        let rewrites: Vec<_> = objects.into_iter().map(|object| self.rewrite(api, object)).collect();
        stream::iter(rewrites).buffer_unordered(AT_ONCE).try_collect().await
    }

    async fn rewrite(&self, api: &Api, object: Object) -> Result<(), HostError> {
        let target = self.objects.kind.object(object.namespace(), object.name());
        let address = Address::new(&self.objects, object.namespace(), object.name());
        let mut latest = Some(object);
        while let Some(object) = latest {
            latest = match api.patch(&address, &Write::merge(&self.patch(&object), HOST_MANAGER)).await {
                Err(error) if error.is(reason::CONFLICT) => api.get(&address).await?,
                Err(error) if !error.is(reason::NOT_FOUND) => {
                    return Err(error.about(format_args!("migrate {target}")));
                }
                _ => None,
            };
        }
        Ok(())
    }

    /// The server refuses every apply to an object whose `managedFields` name a version that it no longer has.
    fn patch(&self, object: &Object) -> Value {
        let mut entries = items(&object.value()["metadata"]["managedFields"]).to_vec();
        let is_dropped = |entry: &Value| self.dropped.iter().any(|version| entry["apiVersion"] == *version);
        if !entries.iter().any(is_dropped) {
            return json!({});
        }
        for entry in entries.iter_mut().filter(|entry| is_dropped(entry)) {
            entry["apiVersion"] = self.objects.kind.api_version.as_str().into();
        }
        json!({"metadata": {"resourceVersion": object.resource_version(), "managedFields": entries}})
    }

    /// Rewrites the objects, and then has the CRD list no other version as stored. Gives the CRD's new resource version,
    /// or a conflict if it has changed meanwhile.
    pub async fn run(&self, api: &Api, crd: &Object, address: &Address) -> Result<String, HostError> {
        self.rewrite_objects(api).await?;
        let body = json!({
            "metadata": {"resourceVersion": crd.resource_version()},
            "status": {"storedVersions": [self.objects.kind.version()]},
        });
        let write = Write { subresource: Some("status"), ..Write::merge(&body, HOST_MANAGER) };
        Ok(api.patch(address, &write).await?.resource_version().into())
    }
}
