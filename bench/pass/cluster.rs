//! A cluster of one parent and its children, which answers each write as a real server did.

use std::{
    hint::black_box,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::{Duration, Instant},
};

use async_trait::async_trait;
use homeostat_core::{
    model::{
        contract::{HostError, Level, ObjectRef, Reply, Request},
        kind::{Kind, Resource},
        object::Object,
        selector::Selector,
        view::{ApiPatch, Found, Objects, View},
    },
    reconcile::{
        events::Notice,
        results::{self, Results},
        writer::{Applied, Outside, Writer},
    },
};
use parking_lot::Mutex;
use serde_json::Value;

pub type Stored = (Kind, Arc<Object>);

pub fn parse(text: &str) -> Stored {
    let kind = serde_json::from_str(text).unwrap();
    let object = Object::parse(text, &kind).unwrap();
    (kind, Arc::new(object))
}

/// It holds one object of each kind, and fails the benchmark where a pass would need any other request.
pub struct Cluster {
    /// The parent is the first.
    objects: Mutex<Vec<Stored>>,
    replies: Vec<(Kind, String)>,
    writes: AtomicUsize,
}

impl Cluster {
    pub fn new(parent: Stored, replies: &[String]) -> Self {
        let replies = replies.iter().map(|text| (serde_json::from_str(text).unwrap(), text.clone()));
        Self { objects: Mutex::new(vec![parent]), replies: replies.collect(), writes: AtomicUsize::new(0) }
    }

    pub fn parent(&self) -> Stored {
        self.objects.lock()[0].clone()
    }

    /// How many there were since it was last asked.
    pub fn take_writes(&self) -> usize {
        self.writes.swap(0, Ordering::Relaxed)
    }

    fn of_kind(&self, kind: &Kind) -> Option<Arc<Object>> {
        self.objects.lock().iter().find(|(other, _)| other == kind).map(|(_, object)| object.clone())
    }
}

#[async_trait]
impl View for Cluster {
    fn resource(&self, kind: &Kind) -> Result<Resource, HostError> {
        let plural = kind.kind.to_lowercase() + "s";
        Ok(Resource { kind: kind.clone(), plural, namespaced: true, has_status: true })
    }

    fn get(&self, target: &ObjectRef) -> Found {
        Ok(self.of_kind(&Kind::of(target)))
    }

    fn find(&self, kind: &Kind, _: Option<&str>, _: &Selector) -> Objects {
        panic!("the pass searched for {kind}")
    }

    fn labelled(&self, kind: &Kind) -> Objects {
        Ok(Vec::from_iter(self.of_kind(kind)))
    }

    fn get_labelled(&self, target: &ObjectRef) -> Found {
        self.get(target)
    }

    async fn fetch(&self, target: &ObjectRef) -> Found {
        panic!("the pass fetched {target}")
    }

    async fn dry_run(&self, target: &ObjectRef, _: &ApiPatch) -> Result<Object, HostError> {
        panic!("the pass needed a dry run on {target}")
    }

    async fn probe(&self, _: &Request, _: &[Stored]) -> Result<Reply, HostError> {
        panic!("the pass sent a probe")
    }

    fn log(&self, _: Level, message: &str) {
        eprintln!("{message}");
    }
}

#[async_trait]
impl Writer for Cluster {
    /// It prints the body and parses the reply, as the host must.
    async fn patch(&self, target: &ObjectRef, patch: &ApiPatch) -> Found {
        black_box(serde_json::to_vec(&patch.body).unwrap());
        let (kind, reply) = self.replies.iter().find(|(kind, _)| *kind == Kind::of(target)).expect("a reply");
        let (object, mut objects) = (Arc::new(Object::parse(reply, kind).unwrap()), self.objects.lock());
        match objects.iter_mut().find(|(other, _)| other == kind) {
            Some((_, stored)) => *stored = object.clone(),
            None => objects.push((kind.clone(), object.clone())),
        }
        self.writes.fetch_add(1, Ordering::Relaxed);
        Ok(Some(object))
    }

    async fn delete(&self, target: &ObjectRef, _: &str, _: &Value) -> Found {
        panic!("the pass deleted {target}")
    }

    async fn evict(&self, target: &ObjectRef, _: &Value) -> Found {
        panic!("the pass evicted {target}")
    }

    async fn check_create(&self, target: &ObjectRef, _: &Value) -> Result<(), HostError> {
        panic!("the pass needed a dry run on {target}")
    }

    async fn refresh(&self, target: &ObjectRef) -> Found {
        self.fetch(target).await
    }

    fn outside(&self, _: bool) -> Result<Option<Arc<dyn Outside>>, HostError> {
        panic!("the pass made a call")
    }

    async fn load(&self, _: &mut Results) -> Result<(), HostError> {
        Ok(())
    }

    async fn store(&self, _: &results::Stored) -> Result<(), HostError> {
        panic!("the pass stored a result")
    }

    async fn store_without_fail(&self, _: &results::Stored) {
        panic!("the pass stored a result")
    }

    async fn emit(&self, notice: Notice) {
        panic!("the pass sent an Event: {}", notice.event.message)
    }

    fn note(&self, _: Applied) {}

    fn is_triggered_beyond(&self, _: &[&str]) -> bool {
        false
    }

    fn now(&self) -> Instant {
        Instant::now()
    }

    fn prune_delay(&self) -> Duration {
        Duration::ZERO
    }

    fn is_simulated(&self) -> bool {
        false
    }
}
