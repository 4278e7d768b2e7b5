//! The caches as one pass sees them. Each look subscribes the parent to what it saw.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{SystemTime, UNIX_EPOCH};

use async_trait::async_trait;
use homeostat_core::diff::yielded;
use homeostat_core::model::contract::{Failure, HostError, Level, ObjectRef, Reply, Request, reason};
use homeostat_core::model::hash::hash;
use homeostat_core::model::json::digest_of;
use homeostat_core::model::kind::{Filter, Kind, Resource};
use homeostat_core::model::marks::{Owner, PARENT_UID};
use homeostat_core::model::object::Object;
use homeostat_core::model::selector::Selector;
use homeostat_core::model::view::{ApiPatch, Found, View};
use homeostat_core::plugin::endpoint::Purpose;
use homeostat_core::reconcile::pass::Pass;
use parking_lot::Mutex;

use crate::cache::interest::Interest;
use crate::cache::shared::{Cache, sort_and_dedup};
use crate::cache::store::Subscription;
use crate::client::address::{Address, built_in};
use crate::client::write::Write;
use crate::controller::version::Version;
use crate::controller::workers::WorkerPermit;
use crate::egress::{Caller, Streams};
use crate::handover::Fingerprint;

/// Each watch of one object holds a connection. Past this many for a kind, parents poll instead.
const MAX_PINS: usize = 100;

/// What a pass depends on, for as long as this lives.
#[derive(Default)]
pub struct Dependencies {
    subscriptions: Vec<Subscription>,
    /// Watches of single objects that stand in a child's way.
    pins: Vec<Arc<Cache>>,
}

pub struct CacheView {
    pub version: Arc<Version>,
    pub owner: Owner,
    /// None in shadow, where nothing is to be woken.
    permit: Option<Arc<WorkerPermit>>,
    dependencies: Mutex<(Dependencies, HashSet<u64>)>,
    /// Something was seen that no watch covers.
    must_poll: AtomicBool,
    /// Something was seen that is neither the parent nor one of its children.
    pub has_read_beyond: AtomicBool,
    pub dry_runs: AtomicU64,
    /// Those that its probes have opened.
    streams: Streams,
}

pub fn now_ms() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64)
}

impl CacheView {
    pub fn new(
        version: &Arc<Version>,
        controller: usize,
        parent: &Arc<Object>,
        permit: Option<Arc<WorkerPermit>>,
    ) -> Arc<Self> {
        Arc::new(Self {
            version: version.clone(),
            owner: version.program().manifest.owner(controller, parent.clone()),
            permit,
            dependencies: Mutex::default(),
            must_poll: false.into(),
            has_read_beyond: false.into(),
            dry_runs: 0.into(),
            streams: Streams::default(),
        })
    }

    /// A pass that looks through this view, with its own clock and random seed.
    pub fn pass(self: &Arc<Self>, controller: usize) -> Result<Pass, Failure> {
        let mut seed = [0; 32];
        getrandom::fill(&mut seed).map_err(|error| {
            Failure::new(reason::UNAVAILABLE, format!("the system gives no randomness: {error}"))
        })?;
        Ok(Pass {
            program: self.version.program().clone(),
            permissions: self.version.permissions.clone(),
            controller,
            owner: self.owner.clone(),
            owned: self.version.owned[controller].clone(),
            view: self.clone(),
            now_ms: now_ms(),
            seed,
            redactor: Arc::default(),
            guesses: false,
        })
    }

    pub fn take_dependencies(&self) -> Dependencies {
        let mut dependencies = std::mem::take(&mut self.dependencies.lock().0);
        dependencies.subscriptions.shrink_to_fit();
        dependencies
    }

    /// Of the version, the parent and its children, to which it subscribes as a pass does. Gives the children too.
    pub fn fingerprint(&self, controller: usize) -> Option<(Fingerprint, Vec<ObjectRef>)> {
        let (mut text, mut children) = (self.version.premise?.to_vec(), Vec::new());
        text.extend(self.owner.controller.as_bytes());
        let add = |text: &mut Vec<u8>, kind: &Kind, object: &Object| {
            text.extend([" ", object.uid(), " ", object.resource_version()].into_iter().flat_map(str::bytes));
            if !kind.is_built_in() {
                // A change of its CRD can change how it reads, at the same resource version.
                text.extend(object.json().as_bytes());
            }
            (object.version() > 0).then_some(())
        };
        add(&mut text, &self.owner.kind, &self.owner.parent)?;
        for kind in self.version.owned[controller].iter() {
            text.push(self.version.resource(kind).ok()?.has_status.into());
            for child in self.labelled(kind).ok()? {
                add(&mut text, kind, &child)?;
                children.push(kind.object(child.namespace(), child.name()));
            }
        }
        Some((*digest_of(&text).first_chunk()?, children))
    }

    pub fn address(&self, target: &ObjectRef) -> Result<Address, HostError> {
        Ok(Address::new(
            &self.version.resource(&Kind::of(target))?,
            target.namespace.as_deref(),
            &target.name,
        ))
    }

    /// Reads from the server, and brings the caches up to that.
    pub async fn refresh(&self, target: &ObjectRef) -> Found {
        self.version
            .cluster
            .refresh(&self.version.api, &self.version.resource(&Kind::of(target))?, target)
            .await
    }

    /// Sends a request to the outside world. The worker is free for other parents meanwhile.
    pub async fn send(
        &self,
        request: &Request,
        children: &[(Kind, Arc<Object>)],
        purpose: Purpose,
        streams: &Streams,
    ) -> Result<Reply, HostError> {
        if purpose != Purpose::Probe {
            // The pass's instance has ended, and a connection that it left open could hold a lock.
            self.streams.close_all().await;
        }
        self.permit.iter().for_each(|permit| permit.release_worker());
        let Version { api, cluster, connections, .. } = &*self.version;
        let caller = Caller {
            api,
            connections,
            program: self.version.program(),
            parent: &self.owner.parent,
            parent_kind: &self.owner.kind,
            children,
            purpose,
            streams,
            metrics: &cluster.outside_metrics,
        };
        cluster.egress().send(caller, request).await
    }

    fn depend(&self, cache: &Arc<Cache>, interest: &Interest) {
        let Some(permit) = &self.permit else { return };
        let (dependencies, known) = &mut *self.dependencies.lock();
        if known.insert(hash((Arc::as_ptr(cache) as usize, interest))) {
            dependencies.subscriptions.push(cache.subscribe(interest, &permit.listener));
        }
    }

    fn get_from(&self, caches: &[Arc<Cache>], target: &ObjectRef) -> Found {
        let (namespace, name) = (target.namespace.as_deref(), target.name.as_str());
        let Some(cache) = caches.iter().find(|cache| cache.covers(namespace, Some(name))) else {
            return Err(HostError::new(
                reason::DENIED,
                format!("{target} is outside what the plugin may read"),
            ));
        };
        self.depend(cache, &Interest::Object { namespace, name });
        cache.read(|contents| contents.get(namespace, name).cloned())
    }

    fn find_in(
        &self,
        caches: &[Arc<Cache>],
        namespace: Option<&str>,
        selector: &Selector,
    ) -> Result<Vec<Arc<Object>>, HostError> {
        for cache in caches.iter().filter(|cache| cache.covers(namespace, None)) {
            self.depend(cache, &Interest::Query { namespace, selector });
        }
        crate::cache::shared::find(caches.iter(), namespace, selector)
    }

    /// The objects that have this parent as their controller, with our label or without.
    fn controlled(&self, kind: &Kind) -> Result<Vec<Arc<Object>>, HostError> {
        let (caches, ours) =
            (self.version.whole(kind), Selector::equals(PARENT_UID, self.owner.parent.uid()));
        let mut found = Vec::new();
        for cache in caches {
            // Wakes the parent when the cache has filled, and not for each object of the kind.
            self.depend(cache, &Interest::Query { namespace: None, selector: &ours });
            let targets: Vec<ObjectRef> = cache.read(|contents| {
                let controlled = contents.all().filter(|object| self.owner.is_controller_of(object));
                controlled.map(|object| kind.object(object.namespace(), object.name())).collect()
            })?;
            for target in targets {
                found.extend(self.get_from(std::slice::from_ref(cache), &target)?);
            }
        }
        Ok(found)
    }

    /// Watches one object that the cache of children does not hold, so that its deletion wakes the parent.
    fn pin(&self, target: &ObjectRef) {
        let (kind, cluster) = (Kind::of(target), &self.version.cluster);
        let filter =
            Filter { namespace: target.namespace.clone(), name: Some(target.name.clone()), labels: None };
        let caches = cluster.caches_of(&kind);
        let pins =
            caches.iter().filter(|cache| cache.filter.name.is_some() && cache.filter != filter).count();
        let Some(pin) = (pins < MAX_PINS).then(|| cluster.spare_cache(&kind, filter)).flatten() else {
            return self.must_poll.store(true, Ordering::Relaxed);
        };
        // Where the pin had filled before this subscription, it may have seen the object go since the fetch.
        if matches!(self.get_from(std::slice::from_ref(&pin), target), Ok(None)) {
            self.permit.iter().for_each(|permit| permit.listener.changed(None));
        }
        self.dependencies.lock().0.pins.push(pin);
    }
}

#[async_trait]
impl View for CacheView {
    fn resource(&self, kind: &Kind) -> Result<Resource, HostError> {
        self.version.resource(kind)
    }

    fn get(&self, target: &ObjectRef) -> Found {
        self.has_read_beyond.fetch_or(*target != self.owner.parent_ref(), Ordering::Relaxed);
        self.get_from(self.version.whole(&Kind::of(target)), target)
    }

    fn find(
        &self,
        kind: &Kind,
        namespace: Option<&str>,
        selector: &Selector,
    ) -> Result<Vec<Arc<Object>>, HostError> {
        self.has_read_beyond.store(true, Ordering::Relaxed);
        self.find_in(self.version.whole(kind), namespace, selector)
    }

    fn labelled(&self, kind: &Kind) -> Result<Vec<Arc<Object>>, HostError> {
        let (caches, parent) = (self.version.labelled(kind), self.owner.parent_ref().to_string());
        let mut found = self.find_in(caches, None, &Selector::equals(PARENT_UID, self.owner.parent.uid()))?;
        let labelled = found.len();
        for cache in caches {
            let marked = cache.read(|contents| contents.marked_for(&parent))?.into_iter();
            found.extend(marked.filter(|it| it.label(PARENT_UID) != Some(self.owner.parent.uid())));
        }
        if !self.version.program().terms.grant.take_over.field_managers.is_empty() {
            found.extend(self.controlled(kind)?);
        }
        if found.len() > labelled {
            sort_and_dedup(&mut found);
        }
        Ok(found)
    }

    fn get_labelled(&self, target: &ObjectRef) -> Found {
        match self.get_from(self.version.labelled(&Kind::of(target)), target) {
            // A child from before the grant was narrowed.
            Err(error) if error.is(reason::DENIED) => Ok(None),
            found => found,
        }
    }

    async fn fetch(&self, target: &ObjectRef) -> Found {
        let found = self.refresh(target).await?;
        if self.permit.is_some() && found.as_ref().is_some_and(|object| object.label(PARENT_UID).is_none()) {
            self.pin(target);
        }
        Ok(found)
    }

    async fn dry_run(&self, target: &ObjectRef, patch: &ApiPatch) -> Result<Object, HostError> {
        self.dry_runs.fetch_add(1, Ordering::Relaxed);
        self.version.api.patch(&self.address(target)?, &Write { dry_run: true, ..patch.into() }).await
    }

    async fn probe(&self, request: &Request, children: &[(Kind, Arc<Object>)]) -> Result<Reply, HostError> {
        self.send(request, children, Purpose::Probe, &self.streams).await
    }

    async fn may_be_autoscaled(&self, workload: &ObjectRef) -> bool {
        let autoscalers = built_in(Kind::new("autoscaling/v2", "HorizontalPodAutoscaler"));
        let listed = self.version.cluster.api().list(&autoscalers, workload.namespace.as_deref(), None).await;
        listed.map_or(true, |all| all.iter().any(|it| yielded::scales(&it.value(), workload)))
    }

    fn must_poll(&self) -> bool {
        self.must_poll.load(Ordering::Relaxed)
    }

    fn log(&self, level: Level, message: &str) {
        let level = if self.permit.is_some() { level } else { Level::Debug };
        self.version.log.write(level, &self.owner.parent_ref(), message);
    }
}
