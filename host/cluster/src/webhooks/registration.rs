//! Writes and removes a plugin's webhook configurations, and the conversion of its CRDs.

use std::collections::BTreeSet;

use homeostat_core::model::contract::{HostError, reason};
use homeostat_core::plugin::program::Program;
use homeostat_core::plugin::reachability::type_for_conversion;
use homeostat_core::plugin::registration;
use homeostat_core::plugin::registration::Callee;
use homeostat_core::plugin::webhook::Type;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::configuration::Configuration;
use super::error::WebhookError;
use super::reachability::Endpoint;
use super::registry::{Entry, LoadState};
use crate::access;
use crate::client::address::Address;
use crate::client::write::{HOST_MANAGER, Write};
use crate::cluster::Cluster;
use crate::crds;

/// What may be registered for a plugin. It is stored, so that it can be removed when the plugin has gone.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Registered {
    configurations: BTreeSet<Type>,
    /// CRDs that have the host convert them.
    crds: BTreeSet<String>,
}

impl Registered {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// Goes on after a failure, since a new authority must reach all that it can.
pub async fn register(
    cluster: &Cluster,
    plugin: &str,
    entry: &Entry,
    endpoint: &Endpoint,
    registered: &mut Registered,
) -> Result<(), WebhookError> {
    let (callee, mut outcome) = (&endpoint.callee, Ok(()));
    let converted = entry.converters().flat_map(|program| program.manifest.converted_crds());
    let converted: BTreeSet<String> = converted.map(|crd| crd.name().to_owned()).collect();
    registered.crds.extend(converted.iter().cloned());
    let r#type = entry.converters().next().map_or(Type::Validating, |it| type_for_conversion(&it.manifest));
    for name in registered.crds.clone() {
        let attach = |mut crd: Value| async move {
            if crd["spec"]["conversion"]["strategy"] != "Webhook" {
                endpoint.check(r#type).await?;
            }
            registration::attach(&mut crd, plugin, callee);
            Ok(crd)
        };
        match edit_crd(cluster, plugin, &name, attach).await {
            Ok(false) if !converted.contains(&name) => drop(registered.crds.remove(&name)),
            edited => outcome = outcome.and(edited.map(drop)),
        }
    }
    for r#type in
        [Type::Mutating, Type::Validating].into_iter().filter(|_| entry.load_state == LoadState::Loaded)
    {
        let desired = match &entry.live {
            Some(live) => configuration(cluster, &live.program, callee, r#type).await,
            None => Ok(None),
        };
        outcome = outcome.and(match desired {
            Ok(Some(body)) => {
                registered.configurations.insert(r#type);
                apply(cluster, plugin, r#type, endpoint, Write::apply(&body, HOST_MANAGER)).await
            }
            Ok(None) => delete(cluster, plugin, r#type, registered).await,
            Err(why) => Err(why),
        });
    }
    outcome
}

/// Deletes a plugin's webhook configurations, and takes the conversion off its CRDs where that loses nothing.
/// What is left stays in `registered`.
pub async fn unregister(
    cluster: &Cluster,
    plugin: &str,
    registered: &mut Registered,
) -> Result<(), WebhookError> {
    let mut outcome = Ok(());
    for r#type in registered.configurations.clone() {
        outcome = outcome.and(delete(cluster, plugin, r#type, registered).await);
    }
    for name in registered.crds.clone() {
        let detach = |mut crd: Value| {
            let detached = registration::detach(&mut crd).map(|()| crd);
            std::future::ready(
                detached.map_err(|why| WebhookError::NeedsConversion { crd: name.clone(), why }),
            )
        };
        match edit_crd(cluster, plugin, &name, detach).await {
            Ok(_) => drop(registered.crds.remove(&name)),
            Err(why) => outcome = outcome.and(Err(why)),
        }
    }
    outcome
}

/// Without this check, a version whose webhooks cannot be registered would go live with none of them enforced.
pub async fn dry_run(cluster: &Cluster, program: &Program, endpoint: &Endpoint) -> Result<(), WebhookError> {
    for r#type in [Type::Mutating, Type::Validating] {
        if let Some(body) = configuration(cluster, program, &endpoint.callee, r#type).await? {
            let write = Write { dry_run: true, ..Write::apply(&body, HOST_MANAGER) };
            apply(cluster, &program.manifest.name, r#type, endpoint, write).await?;
        }
    }
    Ok(())
}

async fn configuration(
    cluster: &Cluster,
    program: &Program,
    callee: &Callee,
    r#type: Type,
) -> Result<Option<Value>, WebhookError> {
    let mut webhooks = Vec::new();
    for webhook in program.manifest.webhooks.iter().filter(|webhook| webhook.r#type == r#type) {
        let resource = access::resource(cluster, program, &webhook.kind()).await;
        let resource =
            resource.map_err(|cause| WebhookError::Discovery { webhook: webhook.name.clone(), cause })?;
        webhooks.push((webhook, resource.plural));
    }
    Ok(registration::configuration(program, callee, &webhooks))
}

async fn apply(
    cluster: &Cluster,
    plugin: &str,
    r#type: Type,
    endpoint: &Endpoint,
    write: Write<'_>,
) -> Result<(), WebhookError> {
    let configuration = Configuration::of(cluster, plugin, r#type);
    let actual =
        cluster.api().get(&configuration.address).await.map_err(|cause| configuration.error(cause))?;
    let actual = actual.map(|actual| actual.value()).unwrap_or_default();
    if registration::is_current(write.body, &actual) {
        return Ok(());
    } else if registration::adds_failing_closed(write.body, &actual) {
        endpoint.check(r#type).await?;
    }
    cluster
        .api()
        .patch(&configuration.address, &write)
        .await
        .map(drop)
        .map_err(|cause| configuration.error(cause))
}

async fn delete(
    cluster: &Cluster,
    plugin: &str,
    r#type: Type,
    registered: &mut Registered,
) -> Result<(), WebhookError> {
    if !registered.configurations.contains(&r#type) {
        return Ok(());
    }
    let configuration = Configuration::of(cluster, plugin, r#type);
    match cluster.api().delete(&configuration.address, &json!({})).await {
        Err(error) if !error.is(reason::NOT_FOUND) => return Err(configuration.error(error)),
        _ => registered.configurations.remove(&r#type),
    };
    Ok(())
}

/// Returns whether the CRD is this host's to convert for the plugin. No other is touched.
async fn edit_crd<Edited: Future<Output = Result<Value, WebhookError>>>(
    cluster: &Cluster,
    plugin: &str,
    name: &str,
    edit: impl Fn(Value) -> Edited,
) -> Result<bool, WebhookError> {
    let explain = |cause| WebhookError::Crd { crd: name.into(), cause };
    let address = Address::new(&crds::resource(), None, name);
    for _ in 0..10 {
        let current = cluster.api().get(&address).await.map_err(explain)?;
        let current =
            current.filter(|crd| crd.annotation(crds::INSTALLER) == Some(plugin)).map(|crd| crd.value());
        let Some(current) = current.filter(|crd| registration::is_converted_by(crd, cluster.namespace()))
        else {
            return Ok(false);
        };
        let crd = edit(current.clone()).await?;
        if crd == current {
            return Ok(true);
        }
        // All of it is applied, as at its installation, so that the next version's apply can take the stanza away.
        let kept = ["name", "resourceVersion", "labels", "annotations"]
            .map(|key| (key, crd["metadata"][key].clone()));
        let metadata: Value = kept.into_iter().filter(|(_, value)| !value.is_null()).collect();
        let body = json!({"apiVersion": crd["apiVersion"], "kind": crd["kind"], "metadata": metadata, "spec": crd["spec"]});
        match cluster.api().patch(&address, &Write::apply(&body, HOST_MANAGER)).await {
            Err(error) if error.is(reason::CONFLICT) => {}
            written => return written.map(|_| true).map_err(explain),
        }
    }
    Err(explain(HostError::new(reason::CONFLICT, "it keeps changing")))
}
