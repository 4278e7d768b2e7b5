//! How the children stand against what `desire` asked for, and the usual plans that follow.

use std::cell::OnceCell;
use std::ops::Deref;

use serde_json::Value;

use crate::child::{Update, WAVE};
use crate::condition::Condition;
use crate::failure::{Failure, HostError, Result};
use crate::json::parse;
use crate::kind::{Kind, ObjectRef, Resource};
use crate::pass::{Pass, Phase, undecodable};
use crate::pick::pick;
use crate::plan::{Plan, Step};
use crate::readiness::Readiness;

/// One [`Change`] for each desired child, in the order of `desire`, then one for each surplus child.
pub struct Diff {
    pub(crate) changes: Vec<Change>,
    pub(crate) phase: Phase,
}

/// How one child stands.
pub struct Change {
    /// Which child.
    pub target: ObjectRef,
    /// How it stands.
    pub state: State,
    /// True where `desire` asks for something else than was last applied, as against an outside edit.
    pub outdated: bool,
    /// The child's `update` option.
    pub update: Update,
    pub(crate) awaits_status: bool,
    pub(crate) desired: Option<Value>,
    pub(crate) live: Live,
    pub(crate) pass: Pass,
}

/// A child as it is now. It is read once, and parsed no further than it is looked at.
#[derive(Default)]
pub(crate) struct Live {
    text: Lazy<String>,
    whole: Lazy<Value>,
    /// Its status, and what else tells whether it is ready.
    signs: Lazy<Value>,
}

type Lazy<T> = OnceCell<Result<Option<T>, HostError>>;

fn once<T>(
    cell: &Lazy<T>,
    make: impl FnOnce() -> Result<Option<T>, HostError>,
) -> Result<Option<&T>, HostError> {
    cell.get_or_init(make).as_ref().map(Option::as_ref).map_err(Clone::clone)
}

/// How a child stands against what `desire` asked for.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum State {
    /// It is as asked.
    InSync,
    /// It does not exist.
    Missing,
    /// These fields differ.
    Drifted(Vec<Drift>),
    /// It is this parent's child, and `desire` no longer names it.
    Surplus,
    /// It is being deleted, and cannot be written until it is gone.
    Terminating,
    /// Its name is taken by an object that is not this parent's child. The text says whose it is.
    Foreign(String),
    /// The host cannot tell, for instance because the kind is not served yet.
    Blocked(HostError),
    /// A state that is newer than this SDK.
    #[allow(missing_docs)]
    Extension { name: String, arguments: Value },
}

/// One field that differs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Drift {
    /// Such as `.spec.containers[name="web"].image`.
    pub path: String,
    /// None where `desire` dropped a field that it set before.
    pub desired: Option<Value>,
    /// None where the field is absent.
    pub actual: Option<Value>,
    /// The field manager that wrote the actual value.
    pub manager: Option<String>,
}

impl Change {
    /// What `desire` asked for. None for a child that it no longer names.
    pub fn desired(&self) -> Option<&Value> {
        self.desired.as_ref()
    }

    /// The child as it is now, with its status. None unless it exists and is this parent's.
    pub fn live(&self) -> Result<Option<&Value>, HostError> {
        match self.state {
            State::Blocked(_) => Ok(None),
            _ => once(&self.live.whole, || self.read(parse)),
        }
    }

    fn signs(&self) -> Result<Option<&Value>, HostError> {
        once(&self.live.signs, || self.read(|text| pick(text, Readiness::FIELDS)))
    }

    fn read(&self, parse: fn(&str) -> Result<Value, String>) -> Result<Option<Value>, HostError> {
        let text = once(&self.live.text, || match self.state {
            State::Missing | State::Foreign(_) => Ok(None),
            _ => self.pass.host.get(&self.target),
        })?;
        text.map(|text| parse(text)).transpose().map_err(|cause| undecodable(&self.target, &cause))
    }

    /// Whether the child is what `desire` asked for, and at work. An outside edit that is held does not count.
    pub fn readiness(&self) -> Readiness {
        match &self.state {
            State::InSync => self.health(),
            State::Drifted(_) if self.is_held() && !self.outdated => self.health(),
            State::Drifted(_) => Readiness::waiting("it is not updated yet"),
            State::Missing => Readiness::waiting("it does not exist yet"),
            State::Surplus | State::Terminating => Readiness::waiting("it is being deleted"),
            State::Foreign(owner) => Readiness::Failed(format!("its name is taken: {owner}")),
            State::Blocked(error) => Readiness::waiting(&error.message),
            State::Extension { name, .. } => Readiness::waiting(name),
        }
    }

    /// The readiness of the object as it is, whatever was asked of it.
    fn health(&self) -> Readiness {
        if self.target.api_version == "v1" && matches!(&*self.target.kind, "ConfigMap" | "Secret") {
            return Readiness::Ready;
        }
        if self.awaits_status {
            return Readiness::waiting(
                r#"it has no status yet (if its kind never gets one, annotate it with homeostat.dev/no-status: "true")"#,
            );
        }
        match self.signs() {
            Ok(Some(object)) => Readiness::of(object),
            Ok(None) => Readiness::waiting("it does not exist yet"),
            Err(error) => Readiness::Waiting(error.message),
        }
    }

    /// What [`Diff::converge`] does about this child.
    pub fn step(&self) -> Option<Step> {
        match self.state {
            State::Missing => Some(Step::apply(&self.target)),
            State::Drifted(_) if !self.is_held() => Some(Step::apply(&self.target)),
            State::Surplus => Some(Step::delete(&self.target)),
            _ => None,
        }
    }

    fn is_held(&self) -> bool {
        self.update == Update::Hold
    }

    fn is_edited(&self) -> bool {
        matches!(self.state, State::Drifted(_)) && !self.outdated
    }

    fn awaits_update(&self) -> bool {
        matches!(self.state, State::Drifted(_)) && self.outdated
    }

    fn wave(&self) -> Result<Option<i32>> {
        let Some(body) = &self.desired else { return Ok(None) };
        let wave = &body["metadata"]["annotations"][WAVE];
        let number = if wave.is_null() { Some(0) } else { wave.as_str().and_then(|text| text.parse().ok()) };
        number.map(Some).ok_or_else(|| {
            let expected = r#"a whole number in quotes, such as "1""#;
            Failure::invalid(format!("{}: the annotation {WAVE} is {wave}; write {expected}", self.target))
        })
    }
}

impl Deref for Diff {
    type Target = [Change];

    fn deref(&self) -> &[Change] {
        &self.changes
    }
}

impl Diff {
    /// The change to the child of this kind and name. Where several namespaces have one, that is the one beside
    /// the parent, and `NAMESPACE/NAME` gives any other.
    pub fn child<K: Resource>(&self, name: &str) -> Option<&Change> {
        let all = self.iter().map(|change| (&change.target, change));
        ObjectRef::pick(all, &Kind::of::<K>(), name, self.first()?.pass.home())
    }

    /// The `status` of the child of this kind and name, or null. It costs far less than [`Change::live`].
    pub fn status_of<K: Resource>(&self, name: &str) -> Result<&Value, HostError> {
        let signs = self.child::<K>(name).map_or(Ok(None), Change::signs)?;
        Ok(signs.map_or(&Value::Null, |child| &child["status"]))
    }

    /// The default plan: apply what is missing or drifted and not held, and delete what is surplus.
    ///
    /// While the parent is deleting or deselected, this plan and the two below have no steps and are finished.
    pub fn converge(&self) -> Plan {
        self.plan(&mut self.iter().filter_map(Change::step))
    }

    /// Converges wave by wave, from the lowest: one starts when all the children before it are ready.
    ///
    /// A child's wave is its annotation `homeostat.dev/wave`, or 0. Surplus children are deleted with the last
    /// wave, or sooner if they are in a successor's way. An outside edit is repaired at once, in any wave.
    pub fn waves(&self) -> Result<Plan> {
        if self.phase != Phase::Active {
            return Ok(self.converge());
        }
        let waves = self.iter().map(Change::wave).collect::<Result<Vec<_>>>()?;
        let last = waves.iter().flatten().copied().max().unwrap_or_default();
        let mut current = last;
        for (change, wave) in self.iter().zip(&waves) {
            if let Some(wave) = wave.filter(|wave| *wave < current && !change.readiness().is_ready()) {
                current = wave;
            }
        }
        let (due, later): (Vec<_>, Vec<_>) = self
            .iter()
            .zip(waves)
            .partition(|(change, wave)| wave.unwrap_or(last) <= current || change.is_edited());
        let may_succeed = |new: &Change, old: &Change| {
            (new.state == State::Missing || new.awaits_update()) && new.target.kind == old.target.kind
        };
        let rivals = later.iter().filter(|(old, _)| {
            old.state == State::Surplus && due.iter().any(|(new, _)| may_succeed(new, old))
        });
        let offers = rivals.map(|(old, _)| Step::delete(&old.target).if_in_the_way());
        Ok(self.plan(&mut due.iter().filter_map(|(change, _)| change.step()).chain(offers)))
    }

    /// Converges, but disturbs the children that `is_member` picks one at a time.
    ///
    /// A surplus member is deleted, or else an outdated one applied, only when every up-to-date member is ready.
    /// They go in the order of `desire`, except that one that is down already goes first, so that a rollout
    /// which is stuck can be mended by changing the spec. Missing members are made at once.
    pub fn roll(&self, is_member: impl Fn(&Change) -> bool) -> Plan {
        let is_queued = |change: &Change| change.awaits_update() || change.state == State::Surplus;
        let (members, others): (Vec<_>, Vec<_>) = self.iter().partition(|change| is_member(change));
        let (queue, settled): (Vec<_>, Vec<_>) = members.into_iter().partition(|change| is_queued(change));
        let may_go = !queue.is_empty() && settled.iter().all(|member| member.readiness().is_ready());
        let next = (queue.iter().filter(|_| may_go))
            .min_by_key(|member| (member.health().is_ready(), member.state != State::Surplus))
            .map(|member| member.step().unwrap_or_else(|| Step::apply(&member.target)));
        self.plan(&mut others.into_iter().chain(settled).filter_map(Change::step).chain(next))
    }

    fn plan(&self, steps: &mut dyn Iterator<Item = Step>) -> Plan {
        match self.phase {
            Phase::Active => steps.fold(Plan::new(), Plan::step),
            Phase::Deleting | Phase::Deselected => Plan::new().finished(true),
        }
    }

    /// The `Ready` condition: true when every desired child is ready. Otherwise it names one that is not.
    pub fn ready(&self) -> Condition {
        // What the others wait for is worth more than that they wait: a failure, then the earliest wave.
        let desired = self.iter().filter(|change| change.desired.is_some());
        let lagging: Vec<_> = desired
            .filter_map(|change| match change.readiness() {
                Readiness::Ready => None,
                Readiness::Failed(why) => Some((false, change.wave().ok(), change, why)),
                Readiness::Waiting(why) => Some((true, change.wave().ok(), change, why)),
            })
            .collect();
        let Some((waiting, _, change, why)) =
            lagging.iter().min_by_key(|(waiting, wave, ..)| (waiting, wave))
        else {
            return Condition::new("Ready", true, "Ready", "All children are ready");
        };
        let target =
            match change.target.namespace.as_deref().filter(|place| Some(*place) != change.pass.home()) {
                Some(namespace) => format!("{} {namespace}/{}", change.target.kind, change.target.name),
                None => change.target.to_string(),
            };
        let message = match lagging.len() - 1 {
            0 => format!("{target}: {why}"),
            more => format!("{target}: {why} (and {more} more not ready)"),
        };
        Condition::new("Ready", false, if *waiting { "Progressing" } else { "ChildFailed" }, message)
    }
}
