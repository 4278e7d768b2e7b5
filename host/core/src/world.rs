//! What a plugin sees during one pass: the view, narrowed to its grant.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use async_trait::async_trait;
use parking_lot::Mutex;
use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::Rng;

use crate::contract::{HostError, Json, Level, ObjectRef, Outcome, Query, Reply, Request, reason};
use crate::grant::Verb;
use crate::kind::Kind;
use crate::limits::Limits;
use crate::marks::Owner;
use crate::object::Object;
use crate::options::NoOptions;
use crate::permissions::{Actor, Permissions, Subject, home};
use crate::plugin::Observe;
use crate::program::Program;
use crate::redact::Redactor;
use crate::selector::Selector;
use crate::text::cut;
use crate::view::View;
use crate::{endpoint, names, strict};

/// The parent's children when the pass began.
#[derive(Default)]
pub(crate) struct Family {
    /// With whether each is to be kept.
    pub children: BTreeMap<ObjectRef, (Arc<Object>, bool)>,
    /// Names that were looked up at the server, and that no child holds.
    pub others: HashMap<ObjectRef, Option<Arc<Object>>>,
    /// Kinds whose children cannot be told.
    pub blocked: BTreeMap<Kind, HostError>,
}

impl Family {
    pub fn list(&self) -> Vec<(Kind, Arc<Object>)> {
        self.children.iter().map(|(target, (child, _))| (Kind::of(target), child.clone())).collect()
    }
}

pub(crate) struct World {
    pub program: Arc<Program>,
    pub permissions: Arc<Permissions>,
    pub owner: Owner,
    pub view: Arc<dyn View>,
    /// The kinds that the controller owns, or once did.
    pub owned: Arc<[Kind]>,
    pub family: Family,
    pub outcomes: Vec<Outcome>,
    pub now_ms: u64,
    pub random: Mutex<ChaCha20Rng>,
    pub redactor: Arc<Mutex<Redactor>>,
    /// What `get` and `find` gave, in order.
    pub seen: Mutex<Vec<(Kind, Vec<Arc<Object>>)>>,
    pub probed: AtomicBool,
}

fn invalid(message: impl Into<String>) -> HostError {
    HostError::new(reason::INVALID, message)
}

impl World {
    pub fn actor(&self) -> Actor<'_> {
        Actor { controller: &self.owner.controller, home: home(&self.owner.kind, &self.owner.parent) }
    }

    /// Where an object of this kind is looked for: in the parent's namespace by default, or in none.
    fn namespace(&self, kind: &Kind, given: Option<&str>) -> Result<Option<String>, String> {
        let given = given.filter(|namespace| !namespace.is_empty());
        if let Some(bad) = given.filter(|namespace| !names::is_label(namespace)) {
            return Err(format!("{:?} is not the name of a namespace", cut(bad, 100)));
        }
        let namespaced = self.view.resource(kind).ok().map(|resource| resource.namespaced);
        match (namespaced, given.or(self.actor().home)) {
            (Some(false), _) => Ok(None),
            (Some(true), None) => {
                Err(format!("a {} needs a namespace, since its parent has none", kind.kind))
            }
            (_, namespace) => Ok(namespace.map(str::to_owned)),
        }
    }

    /// Checks a plugin's reference, and gives it its true namespace.
    pub fn place(&self, mut target: ObjectRef) -> Result<ObjectRef, String> {
        let kind = Kind::of(&target);
        if !names::is_kind(&kind) {
            return Err(format!("{:?} is not a kind and an API version", cut(&kind.to_string(), 200)));
        }
        if !names::is_object_name(&target.name) {
            return Err(format!("{:?} cannot name a {}", cut(&target.name, 100), target.kind));
        }
        target.namespace = self.namespace(&kind, target.namespace.as_deref())?;
        Ok(target)
    }

    pub fn check(&self, verb: Verb, target: &ObjectRef) -> Result<(), HostError> {
        self.permissions.check(self.actor(), verb, Subject::of(&Kind::of(target), target))
    }

    fn children_of(&self, kind: &Kind) -> Result<impl Iterator<Item = &Arc<Object>>, HostError> {
        if let Some(error) = self.family.blocked.get(kind) {
            return Err(error.clone());
        }
        let children = self.family.children.iter().filter(|(target, _)| kind.is_of(target));
        Ok(children.map(|(_, (child, _))| child))
    }

    fn show(&self, kind: Kind, objects: Vec<Arc<Object>>) -> Vec<Json> {
        if kind.is_secret() {
            objects.iter().for_each(|secret| self.redactor.lock().watch_for(secret));
        }
        let texts = objects.iter().map(|object| object.json().into()).collect();
        self.seen.lock().push((kind, objects));
        texts
    }
}

/// Refuses to copy more into the plugin than its memory could hold.
pub(crate) fn check_size(limits: &Limits, kind: &Kind, objects: &[Arc<Object>]) -> Result<(), HostError> {
    let limit = limits.memory_mib;
    if objects.iter().map(|object| object.size() as u64).sum::<u64>() <= u64::from(limit.get()) << 20 {
        return Ok(());
    }
    let message = format!("the {} objects found of {kind} exceed limits.memoryMib ({limit})", objects.len());
    Err(HostError::new(reason::LIMIT_EXCEEDED, message))
}

#[async_trait]
impl Observe for World {
    fn config(&self) -> Json {
        self.program.config.clone()
    }

    async fn get(&self, target: ObjectRef) -> Result<Option<Json>, HostError> {
        let target = self.place(target).map_err(invalid)?;
        let kind = Kind::of(&target);
        if let Some((child, _)) = self.family.children.get(&target) {
            return Ok(Some(child.json().into()));
        } else if target == self.owner.parent_ref() {
            return Ok(Some(self.owner.parent.json().into()));
        }
        match self.check(Verb::Read, &target) {
            Ok(()) => Ok(self.show(kind, self.view.get(&target)?.into_iter().collect()).pop()),
            // Of a kind that it only owns, a parent sees its own children and nothing else.
            Err(_) if self.check(Verb::Own, &target).is_ok() => self.children_of(&kind).map(|_| None),
            Err(denied) => Err(denied),
        }
    }

    async fn find(&self, query: Query) -> Result<Vec<Json>, HostError> {
        strict::options::<NoOptions>(query.options.as_deref()).map_err(invalid)?;
        let selector: Selector = query.labels.as_deref().unwrap_or_default().parse().map_err(invalid)?;
        let kind = Kind::new(&query.api_version, &query.kind);
        let reads = self.permissions.asks().iter().filter(|ask| ask.lets_read() && ask.kind == kind);
        let reaches_out = reads.map(|ask| !ask.namespaces.is_empty()).max();
        if reaches_out.is_none() && self.owned.contains(&kind) {
            let is_there =
                |child: &Object| query.namespace.is_none() || child.namespace() == query.namespace.as_deref();
            let children =
                self.children_of(&kind)?.filter(|child| is_there(child) && selector.matches(child.labels()));
            return Ok(children.map(|child| child.json().into()).collect());
        }
        let everywhere = query.namespace.is_none() && reaches_out == Some(true);
        let namespace = if everywhere {
            None
        } else {
            self.namespace(&kind, query.namespace.as_deref()).map_err(invalid)?
        };
        let may_read = |namespace: Option<&str>, name: Option<&str>| {
            self.permissions.check(
                self.actor(),
                Verb::Read,
                Subject { kind: &kind, namespace, name, subresource: None },
            )
        };
        if !everywhere {
            may_read(namespace.as_deref(), None)?;
        }
        let mut found = self.view.find(&kind, namespace.as_deref(), &selector)?;
        found.retain(|object| may_read(object.namespace(), Some(object.name())).is_ok());
        check_size(&self.program.terms.limits, &kind, &found)?;
        Ok(self.show(kind, found))
    }

    async fn children(&self, api_version: String, kind: String) -> Result<Vec<Json>, HostError> {
        let kind = Kind::new(&api_version, &kind);
        if !self.owned.contains(&kind) {
            let message = format!(
                "controller {} does not own {} in the manifest",
                self.owner.controller,
                cut(&kind.to_string(), 200)
            );
            return Err(HostError::new(reason::DENIED, message));
        }
        Ok(self.children_of(&kind)?.map(|child| child.json().into()).collect())
    }

    async fn probe(&self, request: Request) -> Result<Reply, HostError> {
        endpoint::check(&request, &self.program.manifest.probes)?;
        self.probed.store(true, Ordering::Relaxed);
        self.view.probe(&request, &self.family.list()).await
    }

    fn last_outcomes(&self) -> Vec<Outcome> {
        self.outcomes.clone()
    }

    fn now_ms(&self) -> u64 {
        self.now_ms
    }

    fn fill_random(&self, bytes: &mut [u8]) {
        self.random.lock().fill_bytes(bytes);
    }

    fn log(&self, level: Level, message: &str) {
        let message = self.redactor.lock().apply(message);
        self.view.log(level, &message);
    }
}
