//! A scenario: objects are created, the operator comes to rest, and then one thing happens.

use std::fmt;

use homeostat_core::model::contract::ObjectRef;
use homeostat_core::model::kind::Kind;
use homeostat_core::model::object::Object;
use homeostat_core::model::path::{Path, Segment};
use homeostat_core::plugin::manifest::Manifest;
use serde_json::Value;

use super::check::Check;
use super::crash::Crash;

/// The field manager that applies the examples.
pub const MANAGER: &str = "homeostat-verify";

#[derive(Clone, Debug, PartialEq)]
pub struct Example {
    /// The file that it is in.
    pub origin: String,
    /// With the namespace that the file gives, if any.
    pub target: ObjectRef,
    pub object: Value,
}

impl Example {
    pub fn kind(&self) -> Kind {
        Kind::of(&self.target)
    }

    pub fn is_parent(&self, manifest: &Manifest) -> bool {
        let Ok(object) = Object::parse(&self.object.to_string(), &self.kind()) else { return false };
        manifest.controllers.iter().map(|controller| &controller.parent).any(|parent| {
            parent.kind().is_same(&self.kind())
                && parent.selector.as_ref().is_none_or(|selector| selector.matches(object.labels()))
        })
    }
}

/// A change to one field of one example.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub target: ObjectRef,
    pub path: Path,
    /// None removes the field.
    pub value: Option<Value>,
}

impl fmt::Display for Edit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.value {
            Some(value) => write!(f, "{} with {} = {value}", self.target, self.path),
            None => write!(f, "{} without {}", self.target, self.path),
        }
    }
}

/// With no edits, the examples as they are written.
pub type Variation = Vec<Edit>;

pub fn varied(examples: &[Example], variation: &[Edit]) -> Vec<Example> {
    let mut examples = examples.to_vec();
    for Example { target, object, .. } in &mut examples {
        for edit in variation.iter().filter(|edit| edit.target == *target) {
            match &edit.value {
                Some(value) => edit.path.set(object, value.clone()),
                None => edit.path.remove(object),
            }
        }
    }
    examples
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Nothing happens after the creation.
    Create,
    Restart,
    DeleteChild(ObjectRef),
    /// At the first of these paths where the server allows it.
    EditChild(ObjectRef, Vec<Path>),
    /// With `unseen`, the host is stopped while the examples change to that, and then to `to`.
    Change {
        unseen: Option<Variation>,
        to: Variation,
    },
    DeleteParents,
    /// One of the examples, which a parent may read.
    DeleteInput(ObjectRef),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FaultKind {
    /// The host loses its memory, and starts again at once.
    Crash,
    /// The same, but it stays down until the cluster has finished reacting to the write.
    Outage,
    LostReply,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    Write(WriteFault),
    Crash(Crash),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Write(fault) => fault.fmt(f),
            Self::Crash(crash) => crash.fmt(f),
        }
    }
}

/// A write is known by what it is, since the steps of a plan arrive in any order.
#[derive(Clone, Debug, PartialEq)]
pub struct WriteFault {
    pub kind: FaultKind,
    /// As in `apply deployments/web`.
    pub write: String,
    /// How many such writes go well before it.
    pub after: usize,
}

impl fmt::Display for WriteFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let write = match self.after {
            0 => format!("the write `{}`", self.write),
            after => format!("write number {} of `{}`", after + 1, self.write),
        };
        match self.kind {
            FaultKind::Crash => write!(f, "The host crashes after {write}, and starts again."),
            FaultKind::Outage => write!(f, "The host stops after {write}, and is back once all is at rest."),
            FaultKind::LostReply => write!(f, "The reply to {write} is lost."),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Scenario {
    pub examples: Vec<Example>,
    pub from: Variation,
    pub action: Action,
    /// Injected into one of the writes or side effects that the action causes.
    pub fault: Option<Fault>,
}

impl Scenario {
    pub fn new(examples: &[Example], action: Action) -> Self {
        Self { examples: examples.to_vec(), from: Vec::new(), action, fault: None }
    }

    pub fn check(&self) -> Check {
        let kind = match &self.fault {
            Some(Fault::Crash(_)) => return Check::Outside,
            Some(Fault::Write(fault)) => Some(fault.kind),
            None => None,
        };
        match (&self.action, kind) {
            (_, Some(FaultKind::Crash)) => Check::Crash,
            (_, Some(FaultKind::LostReply)) => Check::LostReply,
            (_, Some(FaultKind::Outage)) | (Action::Change { unseen: Some(_), .. }, _) => Check::Missed,
            (Action::Create, _) => Check::Converge,
            (Action::Restart, _) => Check::Rest,
            (Action::DeleteChild(_) | Action::EditChild(..), _) => Check::Repair,
            (Action::Change { .. }, _) => Check::Change,
            (Action::DeleteParents, _) => Check::Cleanup,
            (Action::DeleteInput(_), _) => Check::Inputs,
        }
    }

    pub fn is_deleted_while_down(&self) -> bool {
        matches!(&self.fault, Some(Fault::Crash(crash)) if crash.deletes_parents)
    }

    pub fn ends_in_deletion(&self) -> bool {
        self.action == Action::DeleteParents || self.is_deleted_while_down()
    }

    pub fn without_fault(&self) -> Self {
        let action = if self.ends_in_deletion() { Action::DeleteParents } else { self.action.clone() };
        Self { action, fault: None, ..self.clone() }
    }

    pub fn first_objects(&self) -> Vec<Example> {
        varied(&self.examples, &self.from)
    }

    /// A fresh start from these objects shows how the scenario must end.
    pub fn last_objects(&self, manifest: &Manifest) -> Vec<Example> {
        match &self.action {
            Action::Change { to, .. } => varied(&self.examples, to),
            _ if self.ends_in_deletion() => {
                self.first_objects().into_iter().filter(|it| !it.is_parent(manifest)).collect()
            }
            _ => self.first_objects(),
        }
    }

    fn variations(&mut self) -> Vec<&mut Variation> {
        match &mut self.action {
            Action::Change { unseen, to } => [&mut self.from, to].into_iter().chain(unseen).collect(),
            _ => vec![&mut self.from],
        }
    }

    /// Those with one object, one edit or one field of a spec less, the greatest savings first.
    pub fn smaller(&self) -> Vec<Self> {
        let with = |change: &dyn Fn(&mut Self)| {
            let mut smaller = self.clone();
            change(&mut smaller);
            smaller
        };
        let lists: Vec<Variation> = self.clone().variations().into_iter().map(|list| list.clone()).collect();
        let is_edited = |target: &ObjectRef, field: Option<&String>| {
            let is_there =
                |edit: &Edit| field.is_none_or(|it| edit.path.0.get(1) == Some(&Segment::Field(it.clone())));
            lists.iter().flatten().any(|edit| edit.target == *target && is_there(edit))
        };
        let mut all = Vec::new();
        for (at, example) in self.examples.iter().enumerate() {
            if self.examples.len() > 1 && !is_edited(&example.target, None) {
                all.push(with(&|it| drop(it.examples.remove(at))));
            }
        }
        for (which, list) in lists.iter().enumerate().filter(|(_, list)| list.len() > 1) {
            all.extend((0..list.len()).map(|at| with(&|it| drop(it.variations()[which].remove(at)))));
        }
        for (at, example) in self.examples.iter().enumerate() {
            let fields = example.object["spec"].as_object().into_iter().flat_map(|spec| spec.keys());
            for field in fields.filter(|field| !is_edited(&example.target, Some(field))) {
                all.push(with(&|it| Path::of(&["spec", field]).remove(&mut it.examples[at].object)));
            }
        }
        all
    }
}
