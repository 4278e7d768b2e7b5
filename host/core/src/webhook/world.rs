//! What `admit` sees: the caches of what the plugin reads, narrowed to its grant.

use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;
use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::Rng;

use crate::contract::{HostError, Json, Level, ObjectRef, Outcome, Query, Reply, Request, reason};
use crate::grant::Verb;
use crate::kind::{Kind, Resource};
use crate::object::Object;
use crate::options::NoOptions;
use crate::permissions::{Actor, Permissions, Subject};
use crate::plan::invalid;
use crate::plugin::Observe;
use crate::program::Program;
use crate::redact::Redactor;
use crate::selector::Selector;
use crate::text::cut;
use crate::view::Found;
use crate::{names, strict};

/// The cluster as one admission request sees it. Nothing here checks the grant.
#[async_trait]
pub trait Reader: Send + Sync {
    /// Waits until the kind's caches can be read, or cannot be filled.
    async fn filled(&self, kind: &Kind) -> Result<Resource, HostError>;

    fn get(&self, target: &ObjectRef) -> Found;

    /// Sorted by namespace, then name.
    fn find(
        &self,
        kind: &Kind,
        namespace: Option<&str>,
        selector: &Selector,
    ) -> Result<Vec<Arc<Object>>, HostError>;

    fn log(&self, level: Level, subject: &str, message: &str);
}

pub(super) struct World {
    pub program: Arc<Program>,
    pub permissions: Arc<Permissions>,
    pub reader: Arc<dyn Reader>,
    /// The request's namespace, which stands where a pass has its parent's.
    pub home: Option<String>,
    pub subject: String,
    pub now_ms: u64,
    pub random: Mutex<ChaCha20Rng>,
    pub redactor: Mutex<Redactor>,
}

impl World {
    fn may_read(&self, kind: &Kind, namespace: Option<&str>, name: Option<&str>) -> Result<(), HostError> {
        let actor = Actor { controller: "", home: self.home.as_deref() };
        self.permissions.check(actor, Verb::Read, Subject { kind, namespace, name, subresource: None })
    }

    async fn is_namespaced(&self, kind: &Kind) -> Result<bool, HostError> {
        if !self.permissions.reads(kind) {
            let message =
                format!("the plugin's manifest does not ask to read {}", cut(&kind.to_string(), 200));
            return Err(HostError::new(reason::DENIED, message));
        }
        Ok(self.reader.filled(kind).await?.namespaced)
    }

    /// Where an object of this kind is looked for: in the request's namespace by default, or in none.
    async fn namespace(&self, kind: &Kind, given: Option<&str>) -> Result<Option<String>, HostError> {
        match given.filter(|namespace| !namespace.is_empty()).or(self.home.as_deref()) {
            _ if !self.is_namespaced(kind).await? => Ok(None),
            Some(namespace) if names::is_label(namespace) => Ok(Some(namespace.into())),
            Some(bad) => Err(invalid(format!("{:?} is not the name of a namespace", cut(bad, 100)))),
            None => Err(invalid(format!("a {} needs a namespace, since the request has none", kind.kind))),
        }
    }

    fn show(&self, kind: &Kind, objects: &[Arc<Object>]) -> Result<Vec<Json>, HostError> {
        crate::world::check_size(&self.program.terms.limits, kind, objects)?;
        if kind.is_secret() {
            objects.iter().for_each(|secret| self.redactor.lock().watch_for(secret));
        }
        Ok(objects.iter().map(|object| object.json().into()).collect())
    }
}

#[async_trait]
impl Observe for World {
    fn config(&self) -> Json {
        self.program.config.clone()
    }

    async fn get(&self, mut target: ObjectRef) -> Result<Option<Json>, HostError> {
        let kind = Kind::of(&target);
        target.namespace = self.namespace(&kind, target.namespace.as_deref()).await?;
        self.may_read(&kind, target.namespace.as_deref(), Some(&cut(&target.name, 1024)))?;
        Ok(self.show(&kind, self.reader.get(&target)?.as_slice())?.pop())
    }

    async fn find(&self, query: Query) -> Result<Vec<Json>, HostError> {
        strict::options::<NoOptions>(query.options.as_deref()).map_err(invalid)?;
        let selector: Selector = query.labels.as_deref().unwrap_or_default().parse().map_err(invalid)?;
        let kind = Kind::new(&query.api_version, &query.kind);
        let mut reads = self.permissions.asks().iter().filter(|ask| ask.lets_read() && ask.kind == kind);
        let namespace = if query.namespace.is_none() && reads.any(|ask| !ask.namespaces.is_empty()) {
            self.is_namespaced(&kind).await?;
            None
        } else {
            let namespace = self.namespace(&kind, query.namespace.as_deref()).await?;
            self.may_read(&kind, namespace.as_deref(), None)?;
            namespace
        };
        let mut found = self.reader.find(&kind, namespace.as_deref(), &selector)?;
        found.retain(|object| self.may_read(&kind, object.namespace(), Some(object.name())).is_ok());
        self.show(&kind, &found)
    }

    async fn children(&self, _: String, _: String) -> Result<Vec<Json>, HostError> {
        Err(HostError::new(reason::DENIED, "`admit` has no parent, and so no children"))
    }

    async fn probe(&self, _: Request) -> Result<Reply, HostError> {
        Err(HostError::new(reason::DENIED, "`admit` may not probe"))
    }

    fn last_outcomes(&self) -> Vec<Outcome> {
        Vec::new()
    }

    fn now_ms(&self) -> u64 {
        self.now_ms
    }

    fn fill_random(&self, bytes: &mut [u8]) {
        self.random.lock().fill_bytes(bytes);
    }

    fn log(&self, level: Level, message: &str) {
        let message = self.redactor.lock().apply(message);
        self.reader.log(level, &self.subject, &message);
    }
}
