//! What a plugin sees during one pass or action: the view, narrowed to its grant.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use async_trait::async_trait;
use parking_lot::Mutex;
use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::Rng;

use crate::model::contract::{HostError, Json, Level, ObjectRef, Outcome, Query, Reply, Request, reason};
use crate::model::hash::hash;
use crate::model::invalid::Invalid;
use crate::model::kind::Kind;
use crate::model::marks::Owner;
use crate::model::object::Object;
use crate::model::redact::Redactor;
use crate::model::text::cut;
use crate::model::view::View;
use crate::plugin::code::Observe;
use crate::plugin::endpoint::Purpose;
use crate::plugin::grant::Verb;
use crate::plugin::permissions::{Actor, Permissions, Subject, home};
use crate::plugin::program::Program;
use crate::plugin::reading::{Reading, Search};

/// The parent's children when the pass began.
#[derive(Default)]
pub(crate) struct Children {
    /// With whether each is to be kept.
    pub children: BTreeMap<ObjectRef, (Arc<Object>, bool)>,
    /// Those that the old operator made for this parent, and that are yet to be taken. The plugin can only read them.
    pub inherited: BTreeMap<ObjectRef, Arc<Object>>,
    /// Names that were looked up at the server, and that no child holds.
    pub others: HashMap<ObjectRef, Option<Arc<Object>>>,
    /// Kinds whose children cannot be told.
    pub blocked: BTreeMap<Kind, HostError>,
}

impl Children {
    pub fn list(&self) -> Vec<(Kind, Arc<Object>)> {
        self.children.iter().map(|(target, (child, _))| (Kind::of(target), child.clone())).collect()
    }
}

/// One `get` or `find` that went beyond the parent's own children.
pub struct Read {
    /// A hash of what was asked.
    pub question: u64,
    pub kind: Kind,
    /// None for a `find`.
    pub target: Option<ObjectRef>,
    pub objects: Vec<Arc<Object>>,
}

impl Read {
    /// The object that a `get` did not find.
    pub fn absent(&self) -> Option<&ObjectRef> {
        self.target.as_ref().filter(|_| self.objects.is_empty())
    }
}

pub(crate) struct PassObserver {
    pub program: Arc<Program>,
    pub permissions: Arc<Permissions>,
    pub owner: Owner,
    /// As the plugin is to see it.
    pub parent: Json,
    pub view: Arc<dyn View>,
    /// The kinds that the controller owns, or once did.
    pub owned: Arc<[Kind]>,
    pub existing: Children,
    pub outcomes: Vec<Outcome>,
    pub now_ms: u64,
    pub random: Mutex<ChaCha20Rng>,
    pub redactor: Arc<Mutex<Redactor>>,
    /// In order.
    pub reads: Mutex<Vec<Read>>,
    pub probed: AtomicBool,
    /// Of the requests that it sends.
    pub purpose: Purpose,
}

impl PassObserver {
    pub fn actor(&self) -> Actor<'_> {
        Actor { controller: &self.owner.controller, home: home(&self.owner.kind, &self.owner.parent) }
    }

    fn reading(&self) -> Reading<'_> {
        Reading {
            permissions: &self.permissions,
            limits: &self.program.terms.limits,
            redactor: &self.redactor,
            actor: self.actor(),
            home_of: "its parent",
        }
    }

    fn is_namespaced(&self, kind: &Kind) -> Option<bool> {
        self.view.resource(kind).ok().map(|resource| resource.namespaced)
    }

    /// Checks a plugin's reference, and gives it its true namespace.
    pub fn place(&self, target: ObjectRef) -> Result<ObjectRef, Invalid> {
        let namespaced = self.is_namespaced(&Kind::of(&target));
        self.reading().place(target, namespaced)
    }

    pub fn check(&self, verb: Verb, target: &ObjectRef) -> Result<(), HostError> {
        self.permissions.check(self.actor(), verb, Subject::of(&Kind::of(target), target))
    }

    fn may_own(&self, target: &ObjectRef) -> bool {
        self.check(Verb::Own, target).is_ok()
    }

    fn children_of(&self, kind: &Kind) -> Result<impl Iterator<Item = &Arc<Object>>, HostError> {
        if let Some(error) = self.existing.blocked.get(kind) {
            return Err(error.clone());
        }
        let ours = self.existing.children.iter().map(|(target, (child, _))| (target, child));
        let inherited = self.existing.inherited.iter().filter(|(target, _)| self.may_own(target));
        let children: BTreeMap<_, _> =
            ours.chain(inherited).filter(|(target, _)| kind.is_of(target)).collect();
        Ok(children.into_values())
    }

    fn show(&self, read: Read) -> Result<Vec<Json>, HostError> {
        let texts = self.reading().show(&read.kind, &read.objects)?;
        self.reads.lock().push(read);
        Ok(texts)
    }
}

#[async_trait]
impl Observe for PassObserver {
    fn config(&self) -> Json {
        self.program.config.clone()
    }

    async fn get(&self, target: ObjectRef) -> Result<Option<Json>, HostError> {
        let target = self.place(target)?;
        let kind = Kind::of(&target);
        if let Some((child, _)) = self.existing.children.get(&target) {
            return Ok(Some(child.json().into()));
        } else if let Some(child) = self.existing.inherited.get(&target).filter(|_| self.may_own(&target)) {
            return Ok(Some(child.json().into()));
        } else if target == self.owner.parent_ref() {
            return Ok(Some(self.parent.clone()));
        }
        match self.check(Verb::Read, &target) {
            Ok(()) => {
                let objects = self.view.get(&target)?.into_iter().collect();
                Ok(self.show(Read { question: hash(&target), kind, target: Some(target), objects })?.pop())
            }
            // Of a kind that it only owns, a parent sees its own children and nothing else.
            Err(_) if self.may_own(&target) => self.children_of(&kind).map(|_| None),
            Err(denied) => Err(denied),
        }
    }

    async fn find(&self, query: Query) -> Result<Vec<Json>, HostError> {
        let (question, search) = (hash(&query), Search::parse(query)?);
        let Search { kind, namespace, selector } = &search;
        if !self.permissions.reads(kind) && self.owned.contains(kind) {
            let is_there = |child: &Object| namespace.is_none() || child.namespace() == namespace.as_deref();
            let children =
                self.children_of(kind)?.filter(|child| is_there(child) && selector.matches(child.labels()));
            return Ok(children.map(|child| child.json().into()).collect());
        }
        let look = |namespace: Option<&str>| self.view.find(kind, namespace, selector);
        let objects = self.reading().find(&search, self.is_namespaced(kind), look)?;
        self.show(Read { question, kind: search.kind, target: None, objects })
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
        self.program.manifest.check_request(&request, self.purpose)?;
        self.probed.store(true, Ordering::Relaxed);
        self.view.probe(&request, &self.existing.list()).await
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
