//! What one pass may look at.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::fmt::Display;
use std::rc::Rc;
use std::time::{Duration, SystemTime};

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::action::Act;
use crate::failure::{Failure, HostError, Result};
use crate::host::{Host, Level, Query};
use crate::json::{decode, decode_text, parse};
use crate::kind::{Kind, ObjectRef, Resource};
use crate::request::{Outcome, Reply, Request};

/// One pass over one parent. Whatever it reads, or looks for and misses, starts a new pass when it changes.
#[derive(Clone)]
pub struct Pass {
    pub(crate) host: Rc<dyn Host>,
    pub(crate) parent: Rc<ObjectRef>,
    pub(crate) phase: Phase,
    shared: Rc<Shared>,
}

/// What `desire` and `reconcile` add to, through any clone of their pass.
#[derive(Default)]
struct Shared {
    results_read: RefCell<BTreeSet<String>>,
    streams_opened: Cell<u32>,
}

/// A controller sees the last two only if it asks to [`finalize`](crate::Controller::finalize).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// The parent is in use.
    Active,
    /// The parent is being deleted.
    Deleting,
    /// The parent no longer matches the controller's selector.
    Deselected,
}

impl Phase {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Active => "active",
            Self::Deleting => "deleting",
            Self::Deselected => "deselected",
        }
    }

    pub(crate) fn from_name(name: &Value) -> Self {
        [Self::Deleting, Self::Deselected].into_iter().find(|it| name == it.name()).unwrap_or(Self::Active)
    }
}

impl Pass {
    pub(crate) fn new(host: Rc<dyn Host>, parent: ObjectRef, phase: Phase) -> Self {
        Self { host, parent: Rc::new(parent), phase, shared: Rc::default() }
    }

    /// Whether the parent is in use or on its way out.
    pub fn phase(&self) -> Phase {
        self.phase
    }

    /// The parent, as the target of a step.
    pub fn parent(&self) -> &ObjectRef {
        &self.parent
    }

    /// Names an object beside the parent, or a cluster-scoped one.
    pub fn target<K: Resource>(&self, name: &str) -> ObjectRef {
        ObjectRef::new(Kind::of::<K>(), self.home().filter(|_| K::NAMESPACED), name)
    }

    /// The parent's namespace. A Namespace is its own.
    pub(crate) fn home(&self) -> Option<&str> {
        self.parent.home()
    }

    /// The administrator's `config` for this plugin, which is `{}` where there is none.
    pub fn config<C: DeserializeOwned>(&self) -> Result<C> {
        decode_config(&self.host.config())
    }

    /// The object of this name beside the parent. It is never older than this parent's last write.
    pub fn get<K: Resource + DeserializeOwned>(&self, name: &str) -> Result<Option<K>, HostError> {
        self.get_as(&self.target::<K>(name))
    }

    /// Any object, as any type that fits it, such as `Value`.
    pub fn get_as<T: DeserializeOwned>(&self, target: &ObjectRef) -> Result<Option<T>, HostError> {
        self.host.get(target)?.map(|text| read(&text)).transpose()
    }

    /// [`Self::get_as`] for a `Value`, without the code that decodes one.
    pub(crate) fn get_json(&self, target: &ObjectRef) -> Result<Option<Value>, HostError> {
        let found = self.host.get(target)?.map(|text| parse(&text));
        found.transpose().map_err(|cause| undecodable(target, &cause))
    }

    /// The objects beside the parent with these labels, in `kubectl -l` syntax, sorted by name.
    pub fn find<K: Resource + DeserializeOwned>(&self, labels: &str) -> Result<Vec<K>, HostError> {
        let namespace = self.home().filter(|_| K::NAMESPACED).map(str::to_owned);
        self.find_as(&Query { namespace, ..Query::new(Kind::of::<K>()).labels(labels) })
    }

    /// Any objects, as any type that fits them, sorted by namespace and name.
    pub fn find_as<T: DeserializeOwned>(&self, query: &Query) -> Result<Vec<T>, HostError> {
        self.host.find(query)?.iter().map(|text| read(text)).collect()
    }

    /// The parent's children of one kind as they are now, sorted.
    pub fn children<K: Resource + DeserializeOwned>(&self) -> Result<Vec<K>, HostError> {
        self.children_as(&Kind::of::<K>())
    }

    /// The same, as any type that fits them.
    pub fn children_as<T: DeserializeOwned>(&self, kind: &Kind) -> Result<Vec<T>, HostError> {
        self.host.children(kind)?.iter().map(|text| read(text)).collect()
    }

    /// Asks the outside world a question. It must change nothing, since previews send it too.
    ///
    /// In an action, it may also send what the plugin's `calls` allow.
    pub fn probe(&self, request: Request) -> Result<Reply, HostError> {
        self.host.probe(request)
    }

    pub(crate) fn next_stream_id(&self) -> u32 {
        self.shared.streams_opened.update(|count| count + 1);
        self.shared.streams_opened.get()
    }

    /// What became of the labelled steps of this parent's previous plan, and then the stored results, which
    /// outlast a restart. This acknowledges nothing.
    pub fn last_outcomes(&self) -> Vec<Outcome> {
        self.host.last_outcomes()
    }

    /// What the action returned, if the host holds a result under its name.
    ///
    /// Reading a result acknowledges it, so put it in a child or in the status in this same pass.
    pub fn result<A: Act>(&self) -> Result<Option<A::Output>, HostError> {
        self.result_as(A::NAME)
    }

    /// The same for a step with a [`label`](crate::Step::label), as any type that fits the result.
    pub fn result_as<T: DeserializeOwned>(&self, label: &str) -> Result<Option<T>, HostError> {
        let mut succeeded =
            self.last_outcomes().into_iter().filter(|it| it.label == label && it.error.is_none());
        let Some(reply) = succeeded.find_map(|outcome| outcome.reply) else { return Ok(None) };
        // One that cannot be decoded has not been put to use, so it is not acknowledged.
        let result = decode_text(&reply.text(), true)
            .map_err(|cause| undecodable(&format_args!("the result of {label}"), &cause))?;
        self.shared.results_read.borrow_mut().insert(label.to_owned());
        Ok(Some(result))
    }

    /// The labels of the results that have been read.
    pub(crate) fn take_results_read(&self) -> BTreeSet<String> {
        self.shared.results_read.take()
    }

    /// The time, which stands still within a pass.
    pub fn now(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_millis(self.host.now_ms())
    }

    /// Fit for keys, and different in every pass. [`GeneratedSecret`](crate::GeneratedSecret) keeps them.
    pub fn random_bytes(&self, count: u32) -> Vec<u8> {
        self.host.random_bytes(count)
    }

    /// Random letters and digits, each worth 5.95 bits.
    pub fn random_text(&self, length: u32) -> String {
        const SIGNS: &[u8] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
        let mut text = String::new();
        while let missing @ 1.. = length - text.len() as u32 {
            // Throwing away two of every 64 keeps all the signs equally likely.
            let drawn =
                self.random_bytes(missing).into_iter().filter_map(|byte| SIGNS.get(usize::from(byte % 64)));
            text.extend(drawn.map(|&sign| char::from(sign)));
        }
        text
    }

    /// Writes a line to the host's log. So does `println!`.
    pub fn log(&self, level: Level, message: impl Display) {
        self.host.log(level, &message.to_string());
    }
}

fn read<T: DeserializeOwned>(text: &str) -> Result<T, HostError> {
    let object = parse(text).map_err(|cause| undecodable(&"an object", &cause))?;
    let name = ObjectRef::of(&object);
    decode(object).map_err(|cause| undecodable(&name, &cause))
}

pub(crate) fn undecodable(what: &dyn Display, cause: &str) -> HostError {
    HostError::new("Undecodable", format!("{what} cannot be decoded: {cause}"))
}

pub(crate) fn decode_config<C: DeserializeOwned>(config: &str) -> Result<C> {
    parse(config).and_then(decode).map_err(|cause| Failure::invalid(format!("config: {cause}")))
}
