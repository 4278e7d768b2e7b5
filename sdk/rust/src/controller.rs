//! A controller, and the two halves of its pass.

use std::rc::Rc;

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::access::Owns;
use crate::child::{Child, Update};
use crate::diff::{Change, Diff, Live, State};
use crate::failure::{Failure, Result, Retry};
use crate::host::Host;
use crate::json::{Fields, decode_text};
use crate::kind::{Kind, ObjectRef, Resource};
use crate::pass::{Pass, Phase};
use crate::pick::pick;
use crate::plan::Plan;

type Desire<P> = Box<dyn Fn(&P, &Pass) -> Result<Vec<Child>>>;
type Reconcile<P> = Rc<dyn Fn(&P, &Diff, &Pass) -> Result<Plan>>;

/// The logic for parents of one kind, which it sees as a `P`.
#[must_use]
pub struct Controller<P> {
    entry: Fields,
    parent: Fields,
    desire: Desire<P>,
    reconcile: Reconcile<P>,
}

impl<P: DeserializeOwned + 'static> Controller<P> {
    /// `desire` lists the children that a parent should have. It runs in every phase.
    ///
    /// Children and finalizers are keyed by `name`, so a new name is a new controller.
    pub fn new(name: &str, desire: impl Fn(&P, &Pass) -> Result<Vec<Child>> + 'static) -> Self
    where
        P: Resource,
    {
        Self::for_kind(name, &Kind::of::<P>(), desire)
    }

    /// The same, where `P` is any type that fits the kind, such as `Value`.
    pub fn for_kind(
        name: &str,
        kind: &Kind,
        desire: impl Fn(&P, &Pass) -> Result<Vec<Child>> + 'static,
    ) -> Self {
        Self {
            entry: Fields::default().with("name", name),
            parent: kind.fields(),
            desire: Box::new(desire),
            reconcile: Rc::new(|_, diff, _| Ok(diff.converge())),
        }
    }

    /// Decides what to do about the diff, in place of [`Diff::converge`].
    pub fn reconcile(self, reconcile: impl Fn(&P, &Diff, &Pass) -> Result<Plan> + 'static) -> Self {
        Self { reconcile: Rc::new(reconcile), ..self }
    }

    /// Declares a kind of child, in the parent's namespace.
    pub fn owns<K: Resource>(self) -> Self {
        self.owns_with(Owns::of::<K>())
    }

    /// Declares a kind of child, with namespaces, names or default options.
    pub fn owns_with(mut self, owns: Owns) -> Self {
        self.entry.push("owns", owns.0);
        self
    }

    /// Only objects with these labels are parents, in `kubectl -l` syntax.
    pub fn selector(mut self, labels: &str) -> Self {
        self.parent.set("selector", labels);
        self
    }

    /// Whether the host writes the parent's status. By default it does for the plugin's own CRDs only.
    pub fn writes_status(mut self, writes: bool) -> Self {
        self.parent.set("status", writes);
        self
    }

    /// Passes get the parent without its status, which saves the pass that follows each write of that.
    pub fn ignore_status(mut self) -> Self {
        self.parent.set("ignoreStatus", true);
        self
    }

    /// Runs passes while a parent is deleting or deselected, and holds it until a plan is finished.
    pub fn finalize(mut self) -> Self {
        self.entry.set("finalize", true);
        self
    }

    pub(crate) fn erase(self) -> AnyController {
        let Self { entry, parent, desire, reconcile } = self;
        let start = move |parent: &str, pass: &Pass| {
            let parent: P = decode_text(parent, pass.parent.kind == "Secret").map_err(undecodable_parent)?;
            let children = desire(&parent, pass)?;
            let reconcile = reconcile.clone();
            Ok((children, Box::new(move |diff: &Diff, pass: &Pass| reconcile(&parent, diff, pass)) as Finish))
        };
        AnyController { entry: entry.with("parent", parent), start: Box::new(start) }
    }
}

fn undecodable_parent(cause: String) -> Failure {
    Failure::new("Undecodable", format!("the parent cannot be decoded: {cause}")).retry(Retry::OnChange)
}

type Finish = Box<dyn FnOnce(&Diff, &Pass) -> Result<Plan>>;
type Start = Box<dyn Fn(&str, &Pass) -> Result<(Vec<Child>, Finish)>>;

/// A controller without its parent's type.
pub(crate) struct AnyController {
    /// As the manifest has it.
    pub entry: Fields,
    start: Start,
}

/// A pass between `desire` and `reconcile`.
pub(crate) struct Desired {
    pub children: Vec<Child>,
    pub pass: Pass,
    finish: Finish,
}

/// A change as the host reports it.
pub(crate) struct Reported {
    pub target: ObjectRef,
    pub state: State,
    pub outdated: bool,
    pub options: Value,
}

impl AnyController {
    pub fn desire(&self, parent: &str, phase: Phase, host: Rc<dyn Host>) -> Result<Desired> {
        let names = pick(parent, ObjectRef::FIELDS).map_err(undecodable_parent)?;
        let pass = Pass::new(host, ObjectRef::of(&names), phase);
        let (children, finish) = (self.start)(parent, &pass)?;
        Ok(Desired { children, pass, finish })
    }
}

impl Desired {
    pub fn reconcile(self, diff: Vec<Reported>) -> Result<Plan> {
        let Self { children, pass, finish } = self;
        let mut bodies = children.into_iter().map(|child| child.body);
        let changes = diff.into_iter().map(|Reported { target, state, outdated, options }| Change {
            target,
            state,
            outdated,
            update: Update::from_name(&options["update"]),
            awaits_status: options["awaitsStatus"] == true,
            desired: bodies.next(),
            live: Live::default(),
            pass: pass.clone(),
        });
        let diff = Diff { changes: changes.collect(), phase: pass.phase };
        let plan = finish(&diff, &pass);
        discard(diff);
        Ok(plan?.acknowledging(pass.take_results_read()))
    }
}

/// A component's memory goes all at once when its pass ends, so freeing it piece by piece would be wasted.
pub(crate) fn discard<T>(value: T) {
    if cfg!(target_family = "wasm") {
        std::mem::forget(value);
    }
}
