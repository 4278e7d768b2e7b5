//! One version of a plugin, with the caches that its passes need.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use homeostat_core::model::contract::{HostError, reason};
use homeostat_core::model::json::{Digest, digest_of};
use homeostat_core::model::kind::{Kind, Resource};
use homeostat_core::model::marks::{Mark, PARENT_UID};
use homeostat_core::model::object::Object;
use homeostat_core::model::selector::Selector;
use homeostat_core::plugin::permissions::Permissions;
use homeostat_core::plugin::program::{Owned, Program};
use homeostat_core::plugin::watches::watched;
use homeostat_core::reconcile::finalizer;
use tokio::sync::Semaphore;

use crate::cache::shared::{Cache, CacheStats};
use crate::cache::watch_set::WatchSet;
use crate::client::access_review::user_name;
use crate::client::api::Api;
use crate::cluster::Cluster;
use crate::controller::plugin_log::PluginLog;

/// How many requests one plugin may have under way.
const REQUESTS: usize = 8;

/// A parent as one controller's queue knows it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ParentId {
    pub controller: String,
    pub namespace: Option<String>,
    pub name: String,
}

impl ParentId {
    pub(crate) fn of(controller: &str, parent: &Object) -> Self {
        Self {
            controller: controller.into(),
            namespace: parent.namespace().map(Into::into),
            name: parent.name().into(),
        }
    }
}

impl fmt::Display for ParentId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(f, "{namespace}/{} ({})", self.name, self.controller),
            None => write!(f, "{} ({})", self.name, self.controller),
        }
    }
}

pub struct Version {
    id: u64,
    program: Arc<Program>,
    /// Of the host's release, the code and the settings. None where the code has no digest.
    pub(super) premise: Option<Digest>,
    pub(crate) permissions: Arc<Permissions>,
    pub(crate) cluster: Cluster,
    /// Writes as the plugin's service account, where it has one.
    pub(crate) api: Api,
    /// For its probes and calls.
    pub(crate) connections: Arc<Semaphore>,
    pub(crate) log: PluginLog,
    /// For each controller, the kinds that it owns and then those that it once did.
    pub(crate) owned: Vec<Arc<[Kind]>>,
    watches: WatchSet,
    /// Caches of whole kinds: parents, and what the plugin reads.
    whole: HashMap<Kind, Vec<Arc<Cache>>>,
    /// Caches of the objects that carry a parent's label.
    labelled: HashMap<Kind, Vec<Arc<Cache>>>,
}

/// The caches that a version would need, which a standby keeps filled.
pub struct WarmCaches {
    _watches: WatchSet,
}

impl WarmCaches {
    pub fn new(cluster: &Cluster, program: &Program, remembered: &[Owned]) -> Self {
        Self { _watches: watch(cluster, program, remembered).2 }
    }
}

/// Starts or shares a program's watches. Also returns the permissions and the owned kinds that determine them.
fn watch(
    cluster: &Cluster,
    program: &Program,
    remembered: &[Owned],
) -> (Permissions, Vec<Arc<[Kind]>>, WatchSet) {
    let permissions = Permissions::new(&program.manifest, &program.terms.grant, cluster.namespace());
    let owned = program.manifest.controllers.iter().map(|controller| {
        let earlier = remembered.iter().filter(|owned| owned.controller == controller.name);
        controller.owned(earlier.map(|owned| &owned.kind))
    });
    let owned: Vec<Arc<[Kind]>> = owned.collect();
    let all_owned: Vec<&Kind> = owned.iter().flat_map(|kinds| kinds.iter()).collect();
    let watches = cluster.watch_set(watched(program, &permissions, &all_owned, cluster.namespace()));
    (permissions, owned, watches)
}

impl Version {
    /// Starts or shares the watches that a program needs. `remembered` is what earlier versions owned.
    pub fn new(cluster: &Cluster, program: Arc<Program>, remembered: &[Owned]) -> Arc<Self> {
        static IDS: AtomicU64 = AtomicU64::new(1);
        let (permissions, owned, watches) = watch(cluster, &program, remembered);
        let (mut whole, mut labelled) = (HashMap::new(), HashMap::new());
        for cache in watches.iter() {
            let caches: &mut HashMap<Kind, Vec<_>> =
                if cache.filter.labels.is_some() { &mut labelled } else { &mut whole };
            caches.entry(cache.kind.clone()).or_default().push(cache.clone());
        }
        Arc::new(Self {
            id: IDS.fetch_add(1, Ordering::Relaxed),
            api: cluster.api().limited_to(REQUESTS).writing_as(program.terms.grant.account().map(user_name)),
            connections: Semaphore::new(cluster.options().open_files.egress_of_plugin()).into(),
            log: PluginLog::new(&program.manifest.name),
            cluster: cluster.clone(),
            premise: program.digest.map(|code| {
                digest_of(format!("{} {code} {:?}", env!("CARGO_PKG_VERSION"), program.terms).as_bytes())
            }),
            program,
            permissions: permissions.into(),
            owned,
            watches,
            whole,
            labelled,
        })
    }

    /// Tells this version from every other in the process.
    pub fn id(&self) -> u64 {
        self.id
    }

    pub fn program(&self) -> &Arc<Program> {
        &self.program
    }

    pub(crate) fn whole(&self, kind: &Kind) -> &[Arc<Cache>] {
        self.whole.get(kind).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn labelled(&self, kind: &Kind) -> &[Arc<Cache>] {
        self.labelled.get(kind).map_or(&[], Vec::as_slice)
    }

    pub(super) fn caches(&self) -> impl Iterator<Item = &Arc<Cache>> {
        self.watches.iter()
    }

    /// Why its watches have not started, where the host has too few open files for them.
    pub fn why_unwatched(&self) -> Option<HostError> {
        self.watches.why_waiting().cloned()
    }

    pub(crate) fn resource(&self, kind: &Kind) -> Result<Resource, HostError> {
        let known = self
            .whole(kind)
            .iter()
            .chain(self.labelled(kind))
            .map(|cache| cache.resource())
            .reduce(Result::or);
        known.unwrap_or_else(|| {
            Err(HostError::new(reason::DENIED, format!("the plugin's manifest does not name {kind}")))
        })
    }

    pub(crate) fn is_settled(&self) -> bool {
        self.caches().all(|cache| cache.is_settled_from(self.cluster.fresh_from(cache)))
    }

    /// Waits until each of its caches has filled, or has a problem.
    pub async fn settled(&self) {
        for cache in self.caches() {
            let from = self.cluster.fresh_from(cache);
            if !cache.is_settled_from(from) {
                cache.settled_from(from).await;
            }
        }
    }

    /// True where its caches of a kind hold just what they should, given that `listed` is all there is.
    pub fn has_seen(&self, kind: &Kind, listed: &[Arc<Object>]) -> bool {
        let stamp = |object: &Arc<Object>| (object.uid().to_owned(), object.version());
        let is_current = |cache: &Arc<Cache>| {
            let belongs = |object: &&Arc<Object>| {
                cache.covers(object.namespace(), Some(object.name()))
                    && (cache.filter.labels.is_none() || object.label(PARENT_UID).is_some())
            };
            let held = cache.read(|contents| contents.all().map(stamp).collect::<BTreeSet<_>>());
            held.is_ok_and(|held| held == listed.iter().filter(belongs).map(stamp).collect::<BTreeSet<_>>())
        };
        self.whole(kind).iter().chain(self.labelled(kind)).all(is_current)
    }

    /// Other plugins may share some of them.
    pub(crate) fn cache_stats(&self) -> CacheStats {
        CacheStats::of(self.caches())
    }

    /// Permissions that the host lacks, and kinds of parents and reads that are not served, unless its children may
    /// yet define those. An owned kind that is not served holds up only a parent that desires such a child.
    pub fn problems(&self) -> Vec<String> {
        let may_define_kinds = self.program.manifest.owns_crds();
        let problem = |cache: &Arc<Cache>| {
            let may_be_unserved = may_define_kinds || cache.filter.labels.is_some();
            cache.resource().err().filter(|error| !(may_be_unserved && error.is(reason::NOT_SERVED)))
        };
        let problems = self.caches().filter(|cache| cache.is_settled()).filter_map(problem);
        problems.map(|error| error.message).collect::<BTreeSet<_>>().into_iter().collect()
    }

    pub fn can_read_all_caches(&self) -> bool {
        self.caches().all(|cache| cache.is_readable())
    }

    /// The kinds that it owns, and those of earlier versions of which children may be left.
    pub fn owned(&self) -> Vec<Owned> {
        let manifest = &self.program.manifest;
        let mut all = Vec::new();
        for (controller, kinds) in manifest.controllers.iter().zip(&self.owned) {
            let is_ours = |mark: Mark| mark.plugin == manifest.name && mark.controller == controller.name;
            let may_hold = |cache: &Arc<Cache>| {
                let holds =
                    cache.read(|contents| contents.all().any(|object| Mark::on(object).is_none_or(is_ours)));
                holds.unwrap_or_else(|error| !error.is(reason::NOT_SERVED))
            };
            let (current, former) = kinds.split_at(controller.owns.len());
            let kept =
                current.iter().chain(former.iter().filter(|kind| self.labelled(kind).iter().any(may_hold)));
            all.extend(kept.map(|kind| Owned { controller: controller.name.clone(), kind: kind.clone() }));
        }
        all.sort();
        all
    }

    pub fn parents(&self) -> Vec<ParentId> {
        let mut parents = BTreeSet::new();
        for (position, controller) in self.program.manifest.controllers.iter().enumerate() {
            for cache in self.whole(&controller.parent.kind()) {
                let objects: Vec<_> =
                    cache.read(|contents| contents.all().cloned().collect()).unwrap_or_default();
                let concerned = objects.iter().filter(|object| self.concerns(position, object));
                parents.extend(concerned.map(|object| ParentId::of(&controller.name, object)));
            }
        }
        parents.into_iter().collect()
    }

    pub fn parent(&self, id: &ParentId) -> Option<Arc<Object>> {
        self.locate(id).map(|(_, parent)| parent)
    }

    /// The position of the parent's controller, and the parent.
    pub(crate) fn locate(&self, id: &ParentId) -> Option<(usize, Arc<Object>)> {
        let controllers = &self.program.manifest.controllers;
        let position = controllers.iter().position(|controller| controller.name == id.controller)?;
        let namespace = id.namespace.as_deref();
        let cache = self
            .whole(&controllers[position].parent.kind())
            .iter()
            .find(|cache| cache.covers(namespace, None))?;
        let parent = cache.read(|contents| contents.get(namespace, &id.name).cloned()).ok()??;
        self.concerns(position, &parent).then_some((position, parent))
    }

    /// True for an object that is selected, or that may have something of ours left from when it was.
    fn concerns(&self, position: usize, object: &Arc<Object>) -> bool {
        let controller = &self.program.manifest.controllers[position];
        if !self.permissions.serves(&controller.parent.kind(), object) {
            return false;
        } else if controller.parent.selector.as_ref().is_none_or(|selector| selector.matches(object.labels()))
        {
            return true;
        }
        let owner = self.program.manifest.owner(position, object.clone());
        finalizer::is_held(&owner, &[])
            || self.labels_any(position, object)
            || object.json().contains(&format!("\"{}\"", owner.manager()))
    }

    /// True where an object of a kind that the controller owns carries the parent's label.
    pub fn has_children(&self, id: &ParentId) -> bool {
        self.locate(id).is_some_and(|(position, parent)| self.labels_any(position, &parent))
    }

    fn labels_any(&self, position: usize, parent: &Object) -> bool {
        let children = Selector::equals(PARENT_UID, parent.uid());
        let holds = |cache: &Arc<Cache>| {
            cache.read(|contents| !contents.find(None, &children).is_empty()) == Ok(true)
        };
        self.owned[position].iter().flat_map(|kind| self.labelled(kind)).any(holds)
    }
}
