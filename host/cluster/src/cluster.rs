//! A handle on one cluster: its client, its shared caches and its egress.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use homeostat_core::budget::MemoryBudget;
use homeostat_core::model::contract::{HostError, ObjectRef};
use homeostat_core::model::kind::{Filter, Kind, Resource};
use homeostat_core::model::object::Object;

use crate::cache::informer::Informer;
use crate::cache::shared::{Cache, CacheStats, SharedCaches};
use crate::cache::watch_set::WatchSet;
use crate::client::address::Address;
use crate::client::api::Api;
use crate::client::connection::{ConnectError, Connection, load_config};
use crate::client::fence::Fence;
use crate::egress::{Egress, EgressPolicy};
use crate::handover::{Handover, Inheritance};
use crate::metrics::{MetricSet, OutsideMetrics};
use crate::open_files::OpenFiles;

/// How long a new leader waits for its watches to deliver the last one's writes, before it lists again.
const CATCH_UP_TIME: Duration = Duration::from_millis(250);

#[derive(Clone, Debug)]
pub struct Options {
    /// Without it, `KUBECONFIG`, the home folder and in-cluster settings are tried, as kubectl does.
    pub kubeconfig: Option<PathBuf>,
    /// Without it, the kubeconfig's current one.
    pub context: Option<String>,
    /// The host's own namespace.
    pub namespace: String,
    pub request_timeout: Duration,
    /// How often a watch is renewed, which bounds how long a dead connection goes unnoticed.
    pub watch_timeout: Duration,
    /// Confines every plugin. The host then asks for nothing that is cluster-wide, CRDs included.
    pub only_namespaces: Option<Vec<String>>,
    /// A version is tried only once the host has all the rights that it may need.
    pub awaits_roles: bool,
    pub egress: EgressPolicy,
    /// For how long pruning waits after an object that a pass reads has gone.
    pub prune_delay: Duration,
    pub memory: MemoryBudget,
    pub open_files: OpenFiles,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            kubeconfig: None,
            context: None,
            namespace: "homeostat-system".into(),
            request_timeout: Duration::from_secs(30),
            watch_timeout: Duration::from_secs(60),
            only_namespaces: None,
            awaits_roles: false,
            egress: EgressPolicy::Allow,
            prune_delay: Duration::from_secs(30),
            memory: MemoryBudget::default(),
            open_files: OpenFiles::default(),
        }
    }
}

#[derive(Clone)]
pub struct Cluster {
    shared: Arc<Shared>,
    /// Each handle may have its own fence and request metrics.
    api: Api,
    pub(crate) outside_metrics: Arc<OutsideMetrics>,
    /// No cache that was listed before this may be acted on.
    fresh_from: Option<Instant>,
    inheritance: Arc<Inheritance>,
}

struct Shared {
    options: Options,
    egress: Egress,
    caches: Arc<SharedCaches>,
}

impl Cluster {
    /// Reads the kubeconfig. Nothing is sent yet.
    pub async fn connect(options: Options) -> Result<Self, ConnectError> {
        Self::new(load_config(options.kubeconfig.as_deref(), options.context.as_deref()).await?, options)
    }

    fn new(config: kube::Config, options: Options) -> Result<Self, ConnectError> {
        let api = Api::new(Connection::new(config)?, options.request_timeout);
        let egress = Egress::new(&options.namespace, options.egress, options.open_files);
        let caches = Arc::new(SharedCaches::new(
            api.clone(),
            options.watch_timeout,
            options.memory.clone(),
            options.open_files,
        ));
        Ok(Self {
            shared: Arc::new(Shared { options, egress, caches }),
            api,
            outside_metrics: Arc::default(),
            fresh_from: None,
            inheritance: Arc::default(),
        })
    }

    /// The same cluster, with connections and caches of its own, on the current runtime.
    pub(crate) fn reconnect(&self, request_timeout: Duration) -> Result<Self, ConnectError> {
        let mut other =
            Self::new(self.config().clone(), Options { request_timeout, ..self.options().clone() })?;
        other.api.transport.metrics = self.api.transport.metrics.clone();
        Ok(other)
    }

    /// A handle whose requests are counted separately.
    pub fn with_own_metrics(&self) -> Self {
        let mut handle = self.clone();
        (handle.api.transport.metrics, handle.outside_metrics) = Default::default();
        handle
    }

    /// A handle that writes only through the fence, and whose passes wait for lists begun since `fresh_from`.
    pub(crate) fn fenced(&self, fence: Fence, fresh_from: Option<Instant>) -> Self {
        let mut handle = Self { fresh_from, ..self.clone() };
        handle.api.transport.fence = Some(fence);
        handle
    }

    /// A handle that need not list again the caches which have come as far as the last leader's.
    pub(crate) async fn inheriting(self, handover: &Handover) -> Self {
        let (caches, deadline) = (self.shared.caches.all(), tokio::time::Instant::now() + CATCH_UP_TIME);
        let mut current_caches = HashSet::new();
        for cache in caches {
            if let Some(position) = handover.positions.get(&cache.key)
                && tokio::time::timeout_at(deadline, cache.reaches(*position)).await.is_ok()
            {
                current_caches.insert(cache.key.clone());
            }
        }
        Self { inheritance: Arc::new(Inheritance { current_caches, at_rest: handover.at_rest() }), ..self }
    }

    pub(crate) fn inheritance(&self) -> &Inheritance {
        &self.inheritance
    }

    /// The cache may be acted on only once a list has begun at or after this.
    pub(crate) fn fresh_from(&self, cache: &Cache) -> Option<Instant> {
        self.fresh_from.filter(|_| !self.inheritance.current_caches.contains(&cache.key))
    }

    /// How far a watch must have come to hold all that this term and those before it wrote, where the cache can tell.
    pub(crate) fn position_of(&self, cache: &Cache) -> Option<u64> {
        let unsure_at = self.api.transport.fence.as_ref().and_then(Fence::unsure_at);
        let position = cache.read(|contents| contents.known_position()).ok()?;
        position.filter(|_| cache.is_settled_from(self.fresh_from(cache).max(unsure_at)))
    }

    /// Lists a kind again wherever it is cached, and waits for that.
    pub(crate) async fn list_again(&self, kind: &Kind) {
        let now = Some(Instant::now());
        let caches = Vec::from_iter(self.caches_of(kind).into_iter().filter(|cache| cache.is_readable()));
        caches.iter().for_each(|cache| cache.require_list_since(now));
        for cache in caches {
            cache.settled_from(now).await;
        }
    }

    /// Shares a running cache, which is listed again if it may be stale, or adds one that is not watched yet.
    fn fresh_cache(&self, kind: &Kind, filter: Filter) -> Arc<Cache> {
        self.shared.caches.get_or_add(kind, filter, |cache| self.fresh_from(cache))
    }

    /// The requests of this handle and its clones.
    pub fn report(&self, set: &mut MetricSet, plugin: &str) {
        let server = self.config().cluster_url.authority().map_or("", |authority| authority.as_str());
        self.api.transport.metrics.report(set, server.rsplit('@').next().unwrap_or(server), plugin);
        self.outside_metrics.report(set, plugin);
    }

    pub fn namespace(&self) -> &str {
        &self.shared.options.namespace
    }

    /// The namespace of the kubeconfig's context.
    pub fn default_namespace(&self) -> &str {
        &self.config().default_namespace
    }

    /// How the API server is reached.
    pub fn config(&self) -> &kube::Config {
        &self.api.transport.connection.config
    }

    pub fn options(&self) -> &Options {
        &self.shared.options
    }

    pub fn api(&self) -> &Api {
        &self.api
    }

    pub(crate) fn egress(&self) -> &Egress {
        &self.shared.egress
    }

    pub async fn resource(&self, kind: &Kind) -> Result<Resource, HostError> {
        self.api().discover(kind).await
    }

    /// Shares a cache of the host's own objects that someone holds, or starts one.
    pub(crate) fn cache(&self, kind: &Kind, filter: Filter) -> Arc<Cache> {
        let cache = self.fresh_cache(kind, filter);
        self.shared.caches.start_own(&cache);
        cache
    }

    /// Shares or starts a plugin's caches, which are all watched or all wait for open files.
    pub(crate) fn watch_set(&self, wanted: Vec<(Kind, Filter)>) -> WatchSet {
        let caches = wanted.into_iter().map(|(kind, filter)| self.fresh_cache(&kind, filter));
        WatchSet::start(&self.shared.caches, caches.collect())
    }

    /// None where watches are scarce.
    pub(crate) fn spare_cache(&self, kind: &Kind, filter: Filter) -> Option<Arc<Cache>> {
        let cache = self.fresh_cache(kind, filter);
        self.shared.caches.start_if_spare(&cache).then_some(cache)
    }

    pub fn informer(&self, kind: Kind, namespace: Option<&str>, labels: Option<&str>) -> Informer {
        let filter =
            Filter { namespace: namespace.map(Into::into), name: None, labels: labels.map(Into::into) };
        Informer::new(self.cache(&kind, filter))
    }

    /// For one Secret in the host's namespace.
    pub(crate) fn secret_informer(&self, name: &str) -> Informer {
        let (namespace, name) = (Some(self.namespace().into()), Some(name.into()));
        Informer::new(self.cache(&Kind::new("v1", "Secret"), Filter { namespace, name, labels: None }))
    }

    /// For large objects, of which it holds only the metadata.
    pub fn metadata_informer(&self, kind: &Kind, namespace: &str, labels: &str) -> Informer {
        let filter = Filter { namespace: Some(namespace.into()), name: None, labels: Some(labels.into()) };
        Informer::new(self.shared.caches.start_metadata(kind, filter))
    }

    pub(crate) fn caches_of(&self, kind: &Kind) -> Vec<Arc<Cache>> {
        self.shared.caches.of_kind(kind)
    }

    pub fn caches(&self) -> CacheStats {
        CacheStats::of(&self.shared.caches.all())
    }

    /// For when the server may have lost writes that the caches have seen.
    pub(crate) fn invalidate_caches(&self) {
        self.shared.caches.all().iter().for_each(|cache| cache.invalidate());
    }

    /// Puts a reply of the server's into the caches, so that no pass sees anything older.
    pub(crate) fn learn(&self, kind: &Kind, object: Object) -> Arc<Object> {
        let object = Arc::new(object);
        self.caches_of(kind).iter().for_each(|cache| cache.learn(&object));
        object
    }

    pub(crate) fn learn_gone(&self, target: &ObjectRef, uid: &str) {
        for cache in self.caches_of(&Kind::of(target)) {
            cache.update(|contents| contents.learn_gone(target.namespace.as_deref(), &target.name, uid));
        }
    }

    /// Reads an object from the server, and updates the caches with it.
    pub(crate) async fn refresh(
        &self,
        api: &Api,
        resource: &Resource,
        target: &ObjectRef,
    ) -> Result<Option<Arc<Object>>, HostError> {
        let (namespace, name) = (target.namespace.as_deref(), &target.name);
        // Taken first, since an object that is cached later may have been made after the server answered.
        let held =
            |cache: &Arc<Cache>| cache.read(|contents| contents.get(namespace, name).cloned()).ok().flatten();
        let held: Vec<_> = self.caches_of(&resource.kind).iter().filter_map(held).collect();
        let found = api.get(&Address::new(resource, namespace, name)).await?;
        // A read is never older than a cache, unless etcd has been restored. The caches would pass it over.
        if found.as_ref().is_some_and(|found| held.iter().any(|held| found.version() < held.version())) {
            self.caches_of(&resource.kind).iter().for_each(|cache| cache.invalidate());
        }
        for gone in held.iter().filter(|held| found.as_ref().is_none_or(|found| found.uid() != held.uid())) {
            self.learn_gone(target, gone.uid());
        }
        Ok(found.map(|object| self.learn(&resource.kind, object)))
    }
}
