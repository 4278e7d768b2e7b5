//! What `reconcile` returns.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::Serialize;
use serde_json::Value;

use crate::action::Act;
use crate::condition::Condition;
use crate::json::{Fields, encode, items};
use crate::kind::ObjectRef;
use crate::request::Request;

/// Steps to take, and the parent's status. The host checks all of it against the grant before any step runs.
///
/// Most plans start from [`Diff::converge`](crate::Diff::converge).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plan {
    steps: Vec<Step>,
    status: Option<Value>,
    conditions: Vec<Value>,
    again_in: Option<Duration>,
    finished: bool,
    metrics: Vec<Value>,
    results_read: BTreeSet<String>,
}

/// The place of a step in its plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StepId(pub(crate) u32);

impl Plan {
    /// A plan that does nothing, and leaves the status as it is.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a step.
    #[must_use]
    pub fn step(mut self, step: Step) -> Self {
        self.push(step);
        self
    }

    /// Adds a step, which later ones can wait for with [`Step::after`].
    pub fn push(&mut self, step: Step) -> StepId {
        self.steps.push(step);
        StepId(self.steps.len() as u32 - 1)
    }

    /// All of the status that this controller writes: a field that it leaves out is removed.
    #[track_caller]
    #[must_use]
    pub fn status(self, status: impl Serialize) -> Self {
        Self { status: Some(encode(status)), ..self }
    }

    /// Puts a condition in the status, in place of any other of its type.
    #[must_use]
    pub fn condition(mut self, condition: Condition) -> Self {
        self.conditions.retain(|other| other["type"] != condition.type_);
        self.conditions.push(encode(condition));
        self
    }

    /// Runs another pass after this long even if nothing changes. Of several times, the shortest counts.
    #[must_use]
    pub fn again_in(self, delay: Duration) -> Self {
        Self { again_in: Some(self.again_in.map_or(delay, |other| other.min(delay))), ..self }
    }

    /// While deleting or deselected: true lets the parent go once every step has succeeded.
    #[must_use]
    pub fn finished(self, finished: bool) -> Self {
        Self { finished, ..self }
    }

    /// Gives a value to one of the plugin's [`Metric`](crate::Metric)s, with a value for each of its labels.
    #[must_use]
    pub fn metric(mut self, name: &str, labels: &[(&str, &str)], value: f64) -> Self {
        let labels = Value::from_iter(labels.iter().copied());
        self.metrics
            .push(Fields::default().with("name", name).with("labels", labels).with("value", value).into());
        self
    }

    /// The values so far, each as `{name, labels, value}`.
    pub fn metrics(&self) -> &[Value] {
        &self.metrics
    }

    /// The steps so far.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// As [`Self::again_in`] set it.
    pub fn delay(&self) -> Option<Duration> {
        self.again_in
    }

    /// As [`Self::finished`] set it.
    pub fn is_finished(&self) -> bool {
        self.finished
    }

    pub(crate) fn into_steps(self) -> Vec<Step> {
        self.steps
    }

    pub(crate) fn acknowledging(self, results_read: BTreeSet<String>) -> Self {
        Self { results_read, ..self }
    }

    /// The contract's `options`.
    pub(crate) fn options(&self) -> Fields {
        let mut options = Fields::default();
        self.results_read.iter().for_each(|label| options.push("acknowledge", label.clone()));
        self.metrics.iter().for_each(|metric| options.push("metrics", metric.clone()));
        options
    }

    /// The status with the conditions in it.
    pub(crate) fn whole_status(&self) -> Option<Value> {
        // `()` encodes as null, and means a status with no fields.
        let status = self
            .status
            .clone()
            .map(|status| if status.is_null() { Fields::default().into() } else { status });
        if self.conditions.is_empty() {
            return status;
        }
        let mut status = status.unwrap_or_default();
        let is_replaced = |old: &Value| self.conditions.iter().any(|new| new["type"] == old["type"]);
        let kept = items(&status["conditions"]).iter().filter(|old| !is_replaced(old));
        status["conditions"] = kept.chain(&self.conditions).cloned().collect();
        Some(status)
    }
}

/// One thing for the host to do. Steps run at once unless they wait for each other,
/// and a write never lands on a namesake of the object that the pass saw.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Step {
    /// What it does.
    pub action: Action,
    pub(crate) after: Vec<u32>,
    pub(crate) options: Fields,
}

/// What a [`Step`] does. Its constructors say more.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Action {
    Apply(ObjectRef),
    Adopt(ObjectRef),
    Release(ObjectRef),
    Delete(ObjectRef),
    Evict(ObjectRef),
    Patch { target: ObjectRef, subresource: Option<String>, format: PatchFormat, body: Value },
    Call(Request),
    Act { name: String, input: Value },
    Emit { warning: bool, reason: String, message: String },
    Extension { name: String, arguments: Value },
}

/// How the API server reads a patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PatchFormat {
    /// Server-side apply.
    Apply,
    /// RFC 7386.
    Merge,
    /// For built-in kinds only.
    Strategic,
    /// RFC 6902.
    JsonPatch,
}

/// What deleting an object does to those that it owns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Propagation {
    /// They go after it. This is the default.
    Background,
    /// They go before it.
    Foreground,
    /// They stay.
    Orphan,
}

impl Step {
    /// Makes a child what `desire` said.
    pub fn apply(child: &ObjectRef) -> Self {
        Self::of(Action::Apply(child.clone()))
    }

    /// Takes a foreign object that has no controller as a child, and applies it.
    pub fn adopt(child: &ObjectRef) -> Self {
        Self::of(Action::Adopt(child.clone()))
    }

    /// Stops owning a child, and leaves it in place.
    pub fn release(child: &ObjectRef) -> Self {
        Self::of(Action::Release(child.clone()))
    }

    /// Deletes a child, or an object of a kind in [`Changes`](crate::Changes).
    pub fn delete(target: &ObjectRef) -> Self {
        Self::of(Action::Delete(target.clone()))
    }

    /// Removes a Pod through the eviction API, honouring its disruption budget.
    pub fn evict(pod: &ObjectRef) -> Self {
        Self::of(Action::Evict(pod.clone()))
    }

    /// Changes part of an object, the parent included, without owning it.
    pub fn patch(target: &ObjectRef, format: PatchFormat, body: Value) -> Self {
        Self::of(Action::Patch { target: target.clone(), subresource: None, format, body })
    }

    /// The same for a subresource, such as `scale` or `status`.
    pub fn patch_subresource(
        target: &ObjectRef,
        subresource: &str,
        format: PatchFormat,
        body: Value,
    ) -> Self {
        Self::of(Action::Patch {
            target: target.clone(),
            subresource: Some(subresource.to_owned()),
            format,
            body,
        })
    }

    /// Changes something outside the Kubernetes API. It may be sent twice, and a new pass follows.
    pub fn call(request: Request) -> Self {
        Self::of(Action::Call(request))
    }

    /// Runs an action with this input: once, for as long as plans go on asking for it with the same input.
    ///
    /// Its label is the action's name unless it is given another.
    #[track_caller]
    pub fn act<A: Act>(input: A) -> Self {
        Self::of(Action::Act { name: A::NAME.to_owned(), input: encode(input) })
    }

    /// Records a Normal Event on the parent.
    pub fn event(reason: &str, message: impl Into<String>) -> Self {
        Self::of(Action::Emit { warning: false, reason: reason.to_owned(), message: message.into() })
    }

    /// Records a Warning Event on the parent.
    pub fn warning(reason: &str, message: impl Into<String>) -> Self {
        Self::of(Action::Emit { warning: true, reason: reason.to_owned(), message: message.into() })
    }

    /// A step that is newer than this SDK. A host that does not know it refuses the whole plan.
    pub fn extension(name: &str, arguments: Value) -> Self {
        Self::of(Action::Extension { name: name.to_owned(), arguments })
    }

    fn of(action: Action) -> Self {
        Self { action, after: Vec::new(), options: Fields::default() }
    }

    /// Runs only once that step has succeeded.
    pub fn after(mut self, step: StepId) -> Self {
        self.after.push(step.0);
        self
    }

    /// Shows what became of this step to the next pass, in [`Pass::last_outcomes`](crate::Pass::last_outcomes).
    pub fn label(self, label: &str) -> Self {
        self.option("label", label.into())
    }

    /// For an action that is safe to repeat: it runs for as long as plans ask for it.
    pub fn repeat(self) -> Self {
        self.option("repeat", true.into())
    }

    /// Fails if the target has changed at all since this pass saw it.
    pub fn if_unchanged(self) -> Self {
        self.option("ifUnchanged", true.into())
    }

    /// For the deletion of a surplus child: it runs only if the child has something that another step needs.
    pub fn if_in_the_way(self) -> Self {
        self.option("ifInTheWay", true.into())
    }

    /// For a deletion: what happens to the objects that the target owns.
    pub fn propagation(self, propagation: Propagation) -> Self {
        let name = match propagation {
            Propagation::Background => "Background",
            Propagation::Foreground => "Foreground",
            Propagation::Orphan => "Orphan",
        };
        self.option("propagation", name.into())
    }

    /// For a deletion or an eviction: how many seconds a Pod has to stop.
    pub fn grace_period_seconds(self, seconds: u32) -> Self {
        self.option("gracePeriodSeconds", seconds.into())
    }

    fn option(mut self, key: &str, value: Value) -> Self {
        self.options.set(key, value);
        self
    }
}
