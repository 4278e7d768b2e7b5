//! Compares one of our children with its desired body, asking the server only about what is in doubt.

use serde_json::Value;

use crate::diff::compare::{self, Difference, Evidence};
use crate::diff::desired::Desired;
use crate::diff::known::Comparison;
use crate::diff::local_drift::Case;
use crate::diff::{writes, yielded};
use crate::model::contract::{HostError, reason};
use crate::model::field_conflict::{Place, Search};
use crate::model::fields::Managed;
use crate::model::json::{self, Digest};
use crate::model::marks::{self, APPLIED};
use crate::model::object::Object;
use crate::model::path::Path;
use crate::plugin::observer::PassObserver;

#[derive(Clone, Copy)]
pub(super) struct Comparer<'a> {
    pub observer: &'a PassObserver,
    /// The desired children that scale another, each with its namespace.
    pub autoscalers: &'a [(Option<String>, Value)],
    /// A new body whose values differ from the child's is called drifted without a dry run.
    pub guesses: bool,
}

/// A child, parsed.
struct Live<'a> {
    object: &'a Object,
    /// Without marks.
    value: Value,
    managed: Managed,
    us: String,
}

impl Comparer<'_> {
    /// None means that the child has changed since it was read.
    pub async fn compare(
        self,
        desired: &mut Desired,
        child: &Object,
        earlier: Option<&Comparison>,
        is_last_look: bool,
    ) -> Result<Option<Comparison>, HostError> {
        let earlier = earlier.filter(|comparison| comparison.asked == desired.digest);
        if let Some(earlier) = earlier.filter(|it| &*it.resource_version == child.resource_version()) {
            desired.leave(&earlier.yielded);
            return Ok(Some(earlier.clone()));
        }
        let live = Live::of(child, self.observer.owner.manager());
        let is_applied = live.is_applied(desired);
        let mut doubts = live.doubts(desired, is_applied);
        let mut yielded = yielded::placeholders(desired, &doubts, &live.value, &live.managed, &live.us);
        yielded.extend(self.autoscaled_replicas(desired, &live, earlier).await);
        if !yielded.is_empty() {
            desired.leave(&yielded);
            doubts = live.doubts(desired, is_applied);
        }

        let stays_headless = stays_headless(desired, &live.value);
        let mut intruders =
            if desired.options.force == Some(false) { Vec::new() } else { live.managed.rolled_back() };
        let is_in_sync = is_applied && doubts.is_empty() && intruders.is_empty() && stays_headless.is_none();
        let content = if is_in_sync { Digest::default() } else { json::digest(&live.value) };
        let drift = match earlier {
            _ if is_in_sync => Vec::new(),
            Some(earlier)
                if earlier.content == content && earlier.intruders.is_empty() && intruders.is_empty() =>
            {
                earlier.drift.clone()
            }
            _ => {
                let found = self.differences(desired, &live, doubts, &mut intruders, is_last_look).await?;
                let Some(mut differences) = found else { return Ok(None) };
                if let Some(headless) = stays_headless.clone() {
                    differences.retain(|it| it.path != headless.path);
                    differences.push(headless);
                }
                differences.into_iter().map(|it| it.into_drift(desired.kind.is_secret())).collect()
            }
        };
        // A new spelling of the same body is never written, so its hash goes on differing after it was found in sync.
        let is_behind = earlier.map_or(child.annotation(APPLIED).is_some() && !is_applied, |it| it.outdated);
        Ok(Some(Comparison {
            asked: desired.digest,
            resource_version: child.resource_version().into(),
            content,
            outdated: (is_behind && !drift.is_empty()) || stays_headless.is_some(),
            drift,
            intruders,
            yielded,
        }))
    }

    async fn autoscaled_replicas(
        self,
        desired: &Desired,
        live: &Live<'_>,
        earlier: Option<&Comparison>,
    ) -> Option<Path> {
        let path = yielded::dropped_replicas(desired, &live.value, live.managed.applied_by(&live.us, None))?;
        let scales = |(namespace, body): &(_, Value)| {
            *namespace == desired.target.namespace && yielded::scales(body, &desired.target)
        };
        let is_autoscaled = earlier.is_some_and(|earlier| earlier.yielded.contains(&path))
            || self.autoscalers.iter().any(scales)
            || self.observer.view.may_be_autoscaled(&desired.target).await;
        is_autoscaled.then_some(path)
    }

    /// Takes the cheapest way to find them, and adds to `intruders` what must go with the apply.
    async fn differences(
        self,
        desired: &Desired,
        live: &Live<'_>,
        doubts: Vec<Difference>,
        intruders: &mut Vec<Place>,
        is_last_look: bool,
    ) -> Result<Option<Vec<Difference>>, HostError> {
        let (Live { object, value, managed, us }, is_applied) = (live, live.is_applied(desired));
        let (built_in, may_take) =
            (desired.kind.is_built_in().then_some(&*desired.kind.kind), desired.options.force != Some(false));
        let search = |refusal, may_take| {
            managed.intruders(&Search { built_in, refusal, may_take }, &desired.compared, value, us)
        };
        let is_rolled_back = !intruders.is_empty();
        intruders.extend(search(None, may_take));
        if !intruders.is_empty() || (self.guesses && !is_applied && !doubts.is_empty()) {
            let mut differences = by_value(doubts, &desired.compared, (value, managed), us);
            if is_rolled_back || differences.is_empty() {
                differences.push(live.difference_at(if is_rolled_back {
                    &["spec", "template"]
                } else {
                    &["spec"]
                }));
            }
            return Ok(Some(differences));
        }
        // Only the server knows whether a custom resource's rules allow its defaults beside the new values.
        let has_defaults = || managed.written(value).is_some_and(|written| written["spec"] != value["spec"]);
        let local = object
            .annotation(APPLIED)
            .filter(|_| built_in.is_some() || !has_defaults())
            .and_then(|applied| Case { desired, live: value, managed, us, applied }.drift());
        if local.is_some() {
            return Ok(local);
        }
        let update = writes::update(&self.observer.owner, desired, object, false, false);
        match self.observer.view.dry_run(&desired.target, &update).await {
            Ok(result) => {
                let after = Live::of(&result, us.clone());
                let changes = compare::changes((value, managed), (&after.value, &after.managed), us);
                let has_moved = !changes.is_empty() && result.resource_version() != object.resource_version();
                Ok((!has_moved || is_last_look).then_some(changes))
            }
            Err(error) if error.is(reason::CONFLICT) && !is_last_look => Ok(None),
            // The apply will be refused too, and its step will say why.
            Err(error)
                if [reason::INVALID, reason::FIELD_CONFLICT, reason::FORBIDDEN].contains(&&*error.reason) =>
            {
                if error.is(reason::INVALID) {
                    // Where the body is new, the fault may as well be in that, so no other manager loses a field.
                    *intruders = search(Some(&error.message), may_take && is_applied);
                }
                Ok(Some(by_value(doubts, &desired.compared, (value, managed), us)))
            }
            Err(error) => Err(error),
        }
    }
}

impl<'a> Live<'a> {
    fn of(object: &'a Object, us: String) -> Self {
        let mut value = object.value();
        let managed = Managed::take(&mut value);
        marks::strip(&mut value);
        Self { object, value, managed, us }
    }

    /// Whether this very body was applied last.
    fn is_applied(&self, desired: &Desired) -> bool {
        // A Secret's hash says nothing of its values, so a value that differs and is still ours is a new desire.
        let is_new = |(key, value): (&String, &Value)| {
            let ours = || self.managed.applied_by(&self.us, None)?.field("data")?.field(key);
            self.value["data"][key] != *value && ours().is_some()
        };
        let data = desired.compared["data"].as_object().filter(|_| desired.kind.is_secret());
        self.object.annotation(APPLIED) == Some(&desired.hash) && !data.into_iter().flatten().any(is_new)
    }

    fn doubts(&self, desired: &Desired, is_applied: bool) -> Vec<Difference> {
        let evidence = if is_applied { Evidence::Ownership } else { Evidence::Values };
        let ours = self.managed.applied_by(&self.us, None);
        let mut doubts = compare::doubts(&desired.compared, &self.value, ours, evidence);
        if is_applied && desired.kind.is_built_in() {
            doubts.retain(|doubt| !self.is_respelt(doubt));
        }
        doubts
    }

    /// True where a built-in kind stores in its own way what we applied here, and nobody has touched that since.
    fn is_respelt(&self, Difference { path, desired, actual, .. }: &Difference) -> bool {
        match (desired, actual) {
            // It leaves no trace, in the object or in its managed fields.
            (Some(Value::Array(list)), None) => list.is_empty(),
            // A single value is in doubt only if it is not ours, though a path with half a key may lead to one that is.
            (Some(desired @ (Value::Array(_) | Value::Object(_))), Some(actual)) => {
                self.managed.applied_by(&self.us, None).is_some_and(|ours| ours.owns_whole(path, &self.value))
                    && compare::writer(&self.managed, path, &self.value, &self.us).is_none()
                    && json::has_shape(actual, desired)
            }
            _ => false,
        }
    }

    fn difference_at(&self, fields: &[&str]) -> Difference {
        let path = Path::of(fields);
        let manager = compare::writer(&self.managed, &path, &self.value, &self.us).map(str::to_owned);
        Difference { path, desired: None, actual: None, manager }
    }
}

/// The server keeps a Service's `clusterIP` when an apply drops it. For `None`, that is not what a new one would get.
fn stays_headless(desired: &Desired, live: &Value) -> Option<Difference> {
    let (path, spec) = (Path::of(&["spec", "clusterIP"]), &desired.compared["spec"]);
    let is_headless =
        live["spec"]["clusterIP"] == "None" && live["kind"] == "Service" && live["apiVersion"] == "v1";
    let wants_address = || {
        json::is_zero(&spec["clusterIP"])
            && json::is_zero(&spec["clusterIPs"])
            && spec["type"] != "ExternalName"
    };
    (is_headless && wants_address() && !desired.ignored().iter().any(|it| path.0.starts_with(&it.0)))
        .then(|| Difference { path, desired: None, actual: Some("None".into()), manager: None })
}

/// What differs, as far as can be told without the server's answer.
fn by_value(
    mut doubts: Vec<Difference>,
    desired: &Value,
    (live, managed): (&Value, &Managed),
    us: &str,
) -> Vec<Difference> {
    for doubt in &mut doubts {
        doubt.manager = compare::writer(managed, &doubt.path, live, us).map(str::to_owned);
    }
    if let Some(ours) = managed.applied_by(us, None) {
        let applied = compare::doubts(&ours.extract(live), desired, Some(ours), Evidence::Values);
        let dropped = applied.into_iter().filter(|it| it.actual.is_none() && !it.path.is_set_in(desired));
        doubts.extend(dropped.map(|difference| Difference {
            desired: None,
            actual: difference.desired.clone(),
            ..difference
        }));
    }
    doubts
}
