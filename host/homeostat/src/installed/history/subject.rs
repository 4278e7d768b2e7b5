//! From the `KIND/NAME` that someone typed to the parent that it is, or belongs to.

use std::sync::Arc;
use std::time::Duration;

use crate::flags::values;
use crate::installed::plugin_status;
use anyhow::{Context, bail};
use homeostat_cluster::discovery::Discovery;
use homeostat_cluster::{Address, Cluster};
use homeostat_core::model::contract::ObjectRef;
use homeostat_core::model::json::items;
use homeostat_core::model::kind::{Kind, Resource};
use homeostat_core::model::marks::Mark;
use homeostat_core::model::object::Object;
use homeostat_runtime::plugin_object::Status;

use super::client;
use super::error::HistoryError;
use super::parent::Parent;
use crate::flags::connection::ObjectConnection;
use homeostat_runtime::server::history_protocol::HistoryQuery;

/// Owner references can form a cycle.
const MAX_OWNERS: usize = 10;
const TIMEOUT: Duration = Duration::from_secs(15);

#[derive(clap::Args)]
pub struct Subject {
    /// A parent, or anything below one. KIND is as kubectl takes it: webapp, deploy, toys.example.com
    #[arg(value_name = "KIND/NAME", value_parser = values::kind_and_name)]
    object: (String, String),
    /// Only this plugin or controller, where several have the object as their parent
    #[arg(long, value_name = "PLUGIN[/NAME]")]
    controller: Option<String>,
    #[command(flatten)]
    connection: ObjectConnection,
}

pub struct Located {
    pub cluster: Cluster,
    pub discovery: Discovery,
    /// The objects that led from the one that was named up to the parent, without that.
    pub below: Vec<ObjectRef>,
    /// At least one.
    pub parents: Vec<Parent>,
}

type Plugins = [(String, Status)];

impl Subject {
    pub async fn locate(&self) -> anyhow::Result<Located> {
        let cluster = self.connection.open().await?;
        let discovery = cluster.api().discover_all().await.context("cannot ask the cluster for its kinds")?;
        let (kind, name) = &self.object;
        let resource = discovery.resolve(kind).with_context(|| {
            format!("the cluster has no kind {kind:?}; `kubectl api-resources` lists them")
        })?;
        let namespace = self.connection.namespace.as_deref().unwrap_or(cluster.default_namespace());
        let (named, object) = get(&cluster, resource, Some(namespace), name).await?;
        let hint = if resource.namespaced { "; -n names its namespace" } else { "" };
        let object = object.with_context(|| format!("there is no {named}{hint}"))?;
        let plugins = plugins(&cluster).await?;

        let (mut next, mut below, mut uncertain) = (Some((named.clone(), object)), Vec::new(), None);
        while let Some((target, object)) = next.filter(|_| below.len() < MAX_OWNERS) {
            let mut parents = self.candidates(&cluster, &plugins, &target, &object).await;
            if parents.iter().any(Parent::is_certain) {
                // Of a controller that selects it and writes no status, only the host could tell.
                parents.retain(|parent| !matches!(parent.history, Ok(None)));
                return Ok(Located { cluster, discovery, below, parents });
            } else if uncertain.is_none() && !parents.is_empty() {
                uncertain = Some((below.clone(), parents));
            }
            next = owner_of(&cluster, &discovery, &plugins, &target, &object).await?;
            below.push(target);
        }
        let among = self.controller.as_ref().map_or("any plugin".into(), |name| format!("{name:?}"));
        let (below, parents) = uncertain.with_context(|| {
            format!("{named} is neither a parent nor below a parent of {among} in {}", cluster.namespace())
        })?;
        Ok(Located { cluster, discovery, below, parents })
    }

    async fn candidates(
        &self,
        cluster: &Cluster,
        plugins: &Plugins,
        target: &ObjectRef,
        object: &Arc<Object>,
    ) -> Vec<Parent> {
        let mut parents = Vec::new();
        for (plugin, status) in plugins {
            for controller in status.controllers.iter().filter(|it| it.parent.is_same(&Kind::of(target))) {
                let is_meant =
                    |meant: &String| meant == plugin || *meant == format!("{plugin}/{}", controller.name);
                if !self.controller.as_ref().is_none_or(is_meant) {
                    continue;
                }
                let mut parent = Parent {
                    plugin: plugin.clone(),
                    status: status.clone(),
                    controller: controller.name.clone(),
                    target: target.clone(),
                    object: object.clone(),
                    history: Ok(None),
                };
                let history = async {
                    let reply = client::ask(cluster, &parent, HistoryQuery::Account, TIMEOUT).await?;
                    reply
                        .map(|text| serde_json::from_slice(&text).map_err(HistoryError::Unreadable))
                        .transpose()
                };
                parent.history = history.await;
                parents.push(parent);
            }
        }
        parents
    }
}

async fn plugins(cluster: &Cluster) -> anyhow::Result<Vec<(String, Status)>> {
    let namespace = cluster.namespace();
    let found = plugin_status::list(cluster)
        .await
        .with_context(|| format!("cannot list the plugins in {namespace}"))?;
    if found.is_empty() {
        bail!(
            "there are no plugins in the namespace {namespace}; `kubectl get plugins -A` shows which to give as \
             --host-namespace"
        );
    }
    Ok(found.iter().filter_map(|plugin| Some((plugin.name().to_owned(), Status::of(plugin).ok()?))).collect())
}

async fn get(
    cluster: &Cluster,
    resource: &Resource,
    namespace: Option<&str>,
    name: &str,
) -> anyhow::Result<(ObjectRef, Option<Arc<Object>>)> {
    let target = resource.kind.object(namespace.filter(|_| resource.namespaced), name);
    let found = cluster.api().get(&Address::new(resource, namespace, name)).await;
    let found = found.with_context(|| format!("cannot read {target}"))?;
    Ok((target, found.map(Arc::new)))
}

/// Its controller, or else the parent that its mark names: a child in another namespace has no owner reference.
async fn owner_of(
    cluster: &Cluster,
    discovery: &Discovery,
    plugins: &Plugins,
    target: &ObjectRef,
    object: &Object,
) -> anyhow::Result<Option<(ObjectRef, Arc<Object>)>> {
    let (value, mark) = (object.value(), Mark::on(object));
    let by_reference = object.controller().and_then(|owner| {
        let reference =
            items(&value["metadata"]["ownerReferences"]).iter().find(|it| it["uid"] == *owner.uid)?;
        let kind = Kind::new(reference["apiVersion"].as_str()?, &owner.kind);
        Some((kind, object.namespace(), &*owner.name, &*owner.uid))
    });
    let by_mark = || {
        let mark = mark.as_ref()?;
        let (_, status) = plugins.iter().find(|(name, _)| *name == mark.plugin)?;
        let controller = status.controllers.iter().find(|controller| controller.name == mark.controller)?;
        Some((controller.parent.clone(), mark.parent().0, mark.parent().1, &*mark.uid))
    };
    let Some((kind, namespace, name, uid)) = by_reference.or_else(by_mark) else { return Ok(None) };
    let Some(resource) = discovery.of(&kind) else { return Ok(None) };
    let (owner, found) = get(cluster, resource, namespace, name).await?;
    let found = found.filter(|found| found.uid() == uid);
    Ok(Some((owner.clone(), found.with_context(|| format!("{target} belonged to {owner}, which is gone"))?)))
}
