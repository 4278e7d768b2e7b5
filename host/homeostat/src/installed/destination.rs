//! The labelled ConfigMap that a push writes, and its chunks.

use std::sync::Arc;

use anyhow::{Context, anyhow};
use bytes::Bytes;
use homeostat_cluster::Cluster;
use homeostat_core::model::contract::{HostError, reason};
use homeostat_core::model::object::Object;
use homeostat_core::plugin::settings;
use homeostat_runtime::delivery::config_map;
use homeostat_runtime::delivery::config_map::{Capacity, ConfigMapSet};
use homeostat_runtime::delivery::signature::Signature;
use homeostat_runtime::sources::config_maps;
use homeostat_runtime::{builtin, sources};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

pub const CHUNK_LABEL: &str = "homeostat.dev/chunk-of";
/// A younger chunk that no index lists may belong to a push that is still under way.
const ABANDONED: SignedDuration = SignedDuration::from_mins(10);

pub struct Destination {
    plugin: String,
    name: String,
    current: Option<Arc<Object>>,
}

impl Destination {
    pub fn new(plugin: &str) -> Self {
        Self { plugin: plugin.into(), name: format!("{plugin}.plugin"), current: None }
    }

    /// The ConfigMap that offers the plugin now, whoever made it. Of several, that is the newest.
    pub async fn find(cluster: &Cluster, plugin: &str) -> anyhow::Result<Self> {
        let namespace = cluster.namespace();
        let labelled =
            cluster.api().list(&builtin::config_maps(), Some(namespace), Some(config_maps::SELECTOR)).await;
        let labelled =
            labelled.with_context(|| format!("cannot list ConfigMaps in the namespace {namespace}"))?;
        let labelled: Vec<Arc<Object>> = labelled.into_iter().map(Arc::new).collect();
        let offers = config_maps::offers(&labelled).remove(plugin).unwrap_or_default();
        let mut destination = Self::new(plugin);
        let source = offers.first().map_or_else(|| destination.source(), |offer| offer.source.clone());
        if let Some(current) = labelled.into_iter().find(|it| config_maps::source(it.name()) == source) {
            (destination.name, destination.current) = (current.name().into(), Some(current));
        }
        Ok(destination)
    }

    pub fn source(&self) -> String {
        config_maps::source(&self.name)
    }

    pub fn is_offering(&self) -> bool {
        config_maps::offers(self.current.as_slice()).contains_key(&self.plugin)
    }

    /// The settings that it holds now.
    pub fn settings(&self) -> anyhow::Result<Option<String>> {
        let offers = config_maps::offers(self.current.as_slice()).remove(&self.plugin);
        let Some(offer) = offers.into_iter().flatten().next() else { return Ok(None) };
        let context = || format!("the settings in {}", self.source());
        let file = offer.files.with_context(context)?.settings;
        file.map(|file| settings::decode(&file)).transpose().with_context(context)
    }

    pub fn config_map_set(
        &self,
        code: Option<&Bytes>,
        settings: &str,
        signature: Option<&Signature>,
        capacity: Capacity,
    ) -> anyhow::Result<ConfigMapSet> {
        Ok(ConfigMapSet::new(
            &self.plugin,
            code,
            settings,
            signature,
            &format!("{}.plugin", self.plugin),
            capacity,
        )?)
    }

    fn chunk_metadata(&self, namespace: &str) -> Value {
        json!({"namespace": namespace, "labels": {CHUNK_LABEL: self.plugin}})
    }

    fn head(&self, config_map_set: &ConfigMapSet, namespace: &str) -> Value {
        config_map_set
            .head(json!({"name": self.name, "namespace": namespace, "labels": {config_maps::LABEL: "true"}}))
    }

    /// The head comes last, so that its chunks are there when the host sees it.
    pub fn objects(&self, config_map_set: &ConfigMapSet, namespace: &str) -> Vec<Value> {
        config_map_set
            .chunk_objects(&self.chunk_metadata(namespace))
            .chain([self.head(config_map_set, namespace)])
            .collect()
    }

    /// One write switches to the new version, after all of its chunks exist.
    pub async fn write(
        &self,
        cluster: &Cluster,
        config_map_set: &ConfigMapSet,
        push: &str,
    ) -> anyhow::Result<()> {
        let (namespace, name) = (cluster.namespace(), &self.name);
        let written = async {
            config_map_set.write_chunks(cluster, &self.chunk_metadata(namespace)).await?;
            self.switch(cluster, config_map_set, push).await
        };
        written.await.map_err(|error| match &self.current {
            None if error.is(reason::NOT_FOUND) => {
                anyhow!("the namespace {namespace} does not exist; start the host first, or give its --namespace")
            }
            None if error.is(reason::CONFLICT) => {
                anyhow!("ConfigMap {name} exists and is no plugin source, or someone just made it; delete it, or push again")
            }
            _ if error.is(reason::CONFLICT) => anyhow!("someone changed ConfigMap {name} meanwhile; push again"),
            _ => anyhow!("cannot write ConfigMap {name}: {error}"),
        })?;
        if let Err(error) = self.collect_chunks(cluster, config_map_set).await {
            eprintln!("warning: the next push will delete the old chunks, as this one cannot: {error}");
        }
        Ok(())
    }

    async fn switch(
        &self,
        cluster: &Cluster,
        config_map_set: &ConfigMapSet,
        push: &str,
    ) -> Result<(), HostError> {
        let mut head = self.current.as_ref().map_or_else(|| json!({}), |current| current.value());
        for field in ["data", "binaryData"] {
            if let Some(files) = head.get_mut(field).and_then(Value::as_object_mut) {
                files.retain(|key, _| sources::plugin_of(key) != Some(&self.plugin));
            }
        }
        json_patch::merge(&mut head, &self.head(config_map_set, cluster.namespace()));
        head["metadata"]["annotations"][config_maps::PUSH] = push.into();
        let written = match self.current {
            Some(_) => cluster.api().replace(&config_map::address(cluster, &self.name), &head).await,
            None => cluster.api().create(&builtin::config_maps(), Some(cluster.namespace()), &head).await,
        };
        match written {
            // A retry conflicts with its own first try, if only the answer to that was lost.
            Err(_) if self.last_push(cluster).await.flatten().as_deref() == Some(push) => Ok(()),
            written => written.map(drop),
        }
    }

    /// None if the ConfigMap cannot be read.
    async fn last_push(&self, cluster: &Cluster) -> Option<Option<String>> {
        let head = cluster.api().get(&config_map::address(cluster, &self.name)).await.ok()?;
        Some(head.and_then(|head| head.annotation(config_maps::PUSH).map(str::to_owned)))
    }

    pub async fn is_overwritten(&self, cluster: &Cluster, push: &str) -> bool {
        self.last_push(cluster).await.is_some_and(|last| last.as_deref() != Some(push))
    }

    async fn collect_chunks(
        &self,
        cluster: &Cluster,
        config_map_set: &ConfigMapSet,
    ) -> Result<(), HostError> {
        let code = self
            .current
            .as_ref()
            .and_then(|it| config_map::files(it).remove(&format!("{}.wasm", self.plugin)));
        let replaced = config_map::chunks_of(&code.unwrap_or_default());
        let selector = format!("{CHUNK_LABEL}={}", self.plugin);
        for chunk in
            cluster.api().list(&builtin::config_maps(), Some(cluster.namespace()), Some(&selector)).await?
        {
            let made =
                chunk.value()["metadata"]["creationTimestamp"].as_str().and_then(|time| time.parse().ok());
            let is_abandoned = made.is_some_and(|made| Timestamp::now().duration_since(made) > ABANDONED);
            if !config_map_set.chunks.contains_key(chunk.name())
                && (is_abandoned || replaced.iter().any(|it| it == chunk.name()))
            {
                config_map::delete(cluster, chunk.name()).await?;
            }
        }
        Ok(())
    }
}
