//! An end state, and how two of them differ.
//!
//! A state holds only the fields that the plugin wrote, as `managedFields` tells. That leaves out UIDs, allocated
//! addresses, defaults, and all else that the server and other controllers put in.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use homeostat_core::model::contract::ObjectRef;
use homeostat_core::model::fields::{Managed, Set};
use homeostat_core::model::invalid::Invalid;
use homeostat_core::model::json::items;
use homeostat_core::model::kind::Kind;
use homeostat_core::model::marks::Mark;
use homeostat_core::model::object::Object;
use homeostat_core::model::options::{ChildOptions, Update};
use homeostat_core::model::path::{Path, Segment, has_key};
use homeostat_core::model::redact::HIDDEN;
use homeostat_core::model::text::cut;
use homeostat_core::model::{json, marks};
use homeostat_core::reconcile::retention;
use serde_json::{Value, json};

use super::scenario::MANAGER;
use super::snapshot::Snapshot;

/// Stands in for a path, so that a spec field that only chooses a child's options is seen to have an effect.
const OPTIONS: &str = " (its options)";

/// What `--ignore` leaves out of comparisons: `KIND`, `KIND.path` or `.path`.
#[derive(Clone, Debug)]
pub struct Ignore {
    kind: String,
    path: Option<Path>,
}

impl FromStr for Ignore {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let (kind, path) = text.split_at(text.find(['.', '[']).unwrap_or(text.len()));
        if text.is_empty() || kind.starts_with(|c: char| !c.is_ascii_uppercase()) {
            return Err(Invalid::new(
                "give a kind, a path or both, such as Job, .status.runs or Secret.data",
            ));
        }
        Ok(Self { kind: kind.into(), path: (!path.is_empty()).then(|| path.parse()).transpose()? })
    }
}

impl fmt::Display for Ignore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.kind, self.path.as_ref().map(Path::to_string).unwrap_or_default())
    }
}

/// By object, with no namespace for those in the scenario's own.
#[derive(Clone, Default)]
pub struct EndState(pub BTreeMap<ObjectRef, Item>);

#[derive(Clone)]
pub struct Item {
    pub fields: BTreeMap<String, Value>,
    /// The paths that the child's options leave as they were created.
    pub fixed: BTreeSet<String>,
    /// None for what `desire` does not name.
    pub options: Option<ChildOptions>,
    pub has_finalizers: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    pub target: ObjectRef,
    /// Empty where the object as a whole is in one state only.
    pub path: String,
    pub actual: Option<Value>,
    pub expected: Option<Value>,
    pub is_fixed: bool,
}

pub fn relative(mut target: ObjectRef, default_ns: &str) -> ObjectRef {
    target.namespace.take_if(|namespace| namespace == default_ns);
    target
}

impl EndState {
    /// `desired` has the options of each child that a parent wants.
    pub fn of(
        snapshot: &Snapshot,
        default_ns: &str,
        desired: &BTreeMap<ObjectRef, ChildOptions>,
        ignored: &[Ignore],
    ) -> Self {
        let item = |(kind, object): (&Kind, &std::sync::Arc<Object>)| {
            let target = kind.object(object.namespace(), object.name());
            let ignored = ignored.iter().filter(|ignore| ignore.kind.is_empty() || ignore.kind == kind.kind);
            let ignored: Vec<&Path> = ignored.map(|ignore| ignore.path.as_ref()).collect::<Option<_>>()?;
            let is_left_over = |Mark { retention, uid, .. }| {
                retention.retained || retention.orphaned || (retention.keep && !snapshot.has(&uid))
            };
            if Mark::on(object).is_some_and(is_left_over) {
                return None;
            }
            let item = Item::of(object, desired.get(&target), &ignored)?;
            Some((relative(target, default_ns), item))
        };
        Self(snapshot.all().filter_map(item).collect())
    }

    pub fn differences(&self, expected: &Self) -> Vec<Difference> {
        let mut found = Vec::new();
        for target in self.0.keys().chain(expected.0.keys()).collect::<BTreeSet<_>>() {
            let (ours, theirs) = (self.0.get(target), expected.0.get(target));
            let mut note = |path: &str, actual, expected, is_fixed| {
                found.push(Difference {
                    target: target.clone(),
                    path: path.into(),
                    actual,
                    expected,
                    is_fixed,
                });
            };
            let (Some(ours), Some(theirs)) = (ours, theirs) else {
                note("", ours.map(|_| json!({})), theirs.map(|_| json!({})), false);
                continue;
            };
            for path in ours.fields.keys().chain(theirs.fields.keys()).collect::<BTreeSet<_>>() {
                let (actual, expected) = (ours.fields.get(path), theirs.fields.get(path));
                if !actual.zip(expected).is_some_and(|(actual, expected)| json::same(actual, expected)) {
                    let is_fixed = ours.fixed.contains(path) || theirs.fixed.contains(path);
                    note(path, actual.cloned(), expected.cloned(), is_fixed);
                }
            }
        }
        found
    }
}

impl Item {
    /// None for what is neither an example nor written by the plugin, and for what it has released.
    fn of(object: &Object, options: Option<&ChildOptions>, ignored: &[&Path]) -> Option<Self> {
        let mut value = object.value();
        let managed = Managed::take(&mut value);
        if !managed.sets().any(|(manager, _)| marks::is_plugins_manager(manager) || manager == MANAGER)
            || managed.sets().any(|(manager, _)| manager == marks::RELEASED_MANAGER)
        {
            return None;
        }
        let mut status = value["status"].take();
        drop_history(&mut status);
        marks::strip(&mut value);
        value["status"] = status;
        ignored.iter().for_each(|path| path.remove(&mut value));

        let written = |value: &Value| {
            let mut fields = BTreeMap::new();
            for (_, set) in managed.sets().filter(|(manager, _)| marks::is_plugins_manager(manager)) {
                flatten(value, Some(set), &mut Path::default(), &mut fields);
            }
            fields
        };
        let (mut fields, mut fixed) = (written(&value), BTreeSet::new());
        if let Some(options) = options {
            options.ignore.iter().flatten().for_each(|path| path.remove(&mut value));
            let follows = !matches!(options.update, Some(Update::CreateOnly | Update::Hold));
            let followed = if follows { written(&value) } else { BTreeMap::new() };
            fields.insert(OPTIONS.into(), json!(options));
            fixed.extend(fields.keys().filter(|path| !followed.contains_key(*path)).cloned());
        }
        Some(Self {
            fields,
            fixed,
            options: options.cloned(),
            has_finalizers: !object.finalizers().is_empty(),
        })
    }
}

/// Removes the parts of a status that depend on history: generations, times, reasons and messages.
fn drop_history(status: &mut Value) {
    Path::of(&["observedGeneration"]).remove(status);
    if let Some(conditions) = status.get_mut("conditions").and_then(Value::as_array_mut) {
        conditions.retain(|it| {
            !it["type"].as_str().is_some_and(|name| name.ends_with(retention::CONDITION_SUFFIX))
        });
    }
    for condition in status.get_mut("conditions").and_then(Value::as_array_mut).into_iter().flatten() {
        *condition = json!({"type": condition["type"], "status": condition["status"]});
    }
}

/// Collects the scalars that are in `set`; with none, all of them.
fn flatten(value: &Value, set: Option<Set>, path: &mut Path, fields: &mut BTreeMap<String, Value>) {
    let set = set.filter(|set| !set.is_leaf());
    let mut enter = |segment: Segment, inner: &Value, set: Option<Set>| {
        path.0.push(segment);
        flatten(inner, set, path, fields);
        path.0.pop();
    };
    match (value, set) {
        (Value::Object(map), _) => {
            for (name, inner) in map {
                let below = set.and_then(|set| set.field(name));
                if set.is_none() || below.is_some() {
                    enter(Segment::Field(name.clone()), inner, below);
                }
            }
        }
        (Value::Array(list), None) => {
            list.iter().enumerate().for_each(|(at, item)| enter(Segment::Index(at), item, None));
        }
        (Value::Array(list), Some(set)) => {
            for (key, below) in set.keyed() {
                if let Some(item) = list.iter().find(|item| has_key(item, &key)) {
                    enter(Segment::Key(key), item, Some(below));
                }
            }
            // A list that is a set has no order, so each item is named by itself.
            for item in set.values().into_iter().filter(|item| items(value).contains(item)) {
                enter(Segment::Key([("value".to_owned(), item.clone())].into_iter().collect()), &item, None);
            }
        }
        (Value::Null, _) => {}
        _ => drop(fields.insert(path.to_string(), value.clone())),
    }
}

impl Difference {
    /// None unless both values are times.
    pub fn time_apart(&self) -> Option<Duration> {
        let time = |value: &Option<Value>| value.as_ref()?.as_str()?.parse::<jiff::Timestamp>().ok();
        Some(time(&self.actual)?.duration_since(time(&self.expected)?).unsigned_abs())
    }

    /// `other` says what the expected state is, as in "a fresh start has".
    pub fn describe(&self, other: &str) -> String {
        let Self { target, path, actual, expected, .. } = self;
        let show = |value: &Option<Value>| match value {
            Some(_) if Kind::of(target).is_secret() => HIDDEN.into(),
            Some(value) => cut(&value.to_string(), 120),
            None => "nothing".into(),
        };
        match actual {
            Some(_) if path.is_empty() => format!("{target} is there; {other} none"),
            None if path.is_empty() => format!("{target} is missing; {other} it"),
            None => format!("{target}: {path} is not as the plugin set it; {other} {}", show(expected)),
            Some(_) => format!("{target}: {path} is {}; {other} {}", show(actual), show(expected)),
        }
    }
}

/// Where two fresh starts from the same objects differ: passwords, names with a random part, and the like.
#[derive(Clone, Default)]
pub struct Noise(Vec<Difference>);

impl Noise {
    pub fn learn(&mut self, one: &EndState, other: &EndState) {
        self.0.extend(one.differences(other));
    }

    pub fn covers(&self, target: &ObjectRef, path: &str) -> bool {
        self.0.iter().filter(|noise| noise.target == *target && !noise.path.is_empty()).any(|noise| {
            // A path that one start lacks has a random key in it, so its siblings go with it.
            noise.path == path
                || ((noise.actual.is_none() || noise.expected.is_none())
                    && path.starts_with(&stem(&noise.path)))
        })
    }

    /// Objects of a kind that has random names are only counted.
    pub fn filter(&self, differences: &[Difference]) -> Vec<Difference> {
        let is_renamed = |difference: &Difference| {
            let is_alike =
                |other: &&Difference| other.path.is_empty() && other.target.kind == difference.target.kind;
            let balance =
                differences.iter().filter(is_alike).map(|it| if it.actual.is_some() { 1 } else { -1 });
            difference.path.is_empty() && self.0.iter().any(|it| is_alike(&it)) && balance.sum::<i32>() == 0
        };
        let is_noise = |it: &Difference| {
            it.time_apart().is_some() || is_renamed(it) || self.covers(&it.target, &it.path)
        };
        differences.iter().filter(|difference| !is_noise(difference)).cloned().collect()
    }
}

/// A path up to its last keyed item, or else without its last segment.
fn stem(path: &str) -> String {
    let Path(mut segments) = path.parse().unwrap_or_default();
    let key = segments.iter().rposition(|segment| matches!(segment, Segment::Key(_)));
    segments.truncate(key.unwrap_or(segments.len().saturating_sub(1)));
    Path(segments).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::verify::snapshot::tests::snapshot;

    /// A Service of which the plugin wrote the port's name and `targetPort`, and the server the rest.
    fn service(name: &str, target_port: u16, allocated: u16) -> Value {
        let fields =
            json!({"f:spec": {"f:ports": {r#"k:{"port":80}"#: {".": {}, "f:port": {}, "f:targetPort": {}}}}});
        json!({
            "apiVersion": "v1", "kind": "Service",
            "metadata": {"name": name, "uid": allocated.to_string(), "managedFields": [{"manager": "homeostat/p/c", "fieldsV1": fields}]},
            "spec": {"clusterIP": format!("10.96.0.{allocated}"), "ports": [{"port": 80, "targetPort": target_port, "nodePort": allocated}]},
        })
    }

    fn state(objects: &[Value], options: Value, ignored: &[&str]) -> EndState {
        let desired =
            [(Kind::new("v1", "Service").object(None, "web"), serde_json::from_value(options).unwrap())];
        let ignored: Vec<Ignore> = ignored.iter().map(|text| text.parse().unwrap()).collect();
        EndState::of(&snapshot(objects), "default", &desired.into(), &ignored)
    }

    fn plain(objects: &[Value]) -> EndState {
        state(objects, json!({}), &[])
    }

    #[test]
    fn only_what_the_plugin_wrote_is_compared() {
        assert_eq!(plain(&[service("web", 1, 5)]).differences(&plain(&[service("web", 1, 6)])), []);
        let found = plain(&[service("web", 1, 5)]).differences(&plain(&[service("web", 2, 6)]));
        let told: Vec<String> = found.iter().map(|difference| difference.describe("B has")).collect();
        assert_eq!(told, ["Service web: .spec.ports[port=80].targetPort is 1; B has 2"]);
        assert!(!found[0].is_fixed);
    }

    #[test]
    fn two_times_are_noise_and_yet_say_how_far_apart_they_are() {
        let difference = Difference {
            target: Kind::new("v1", "Secret").object(None, "a"),
            path: ".status.notAfter".into(),
            actual: Some(json!("2030-01-01T00:00:00Z")),
            expected: Some(json!("2030-01-01T02:00:00+01:00")),
            is_fixed: false,
        };
        assert_eq!(difference.time_apart(), Some(Duration::from_secs(3600)));
        assert_eq!(Noise::default().filter(&[difference]), []);
    }

    #[test]
    fn child_options_and_the_user_excuse_a_field() {
        let between = |options: Value, ignored: &[&str]| {
            let [one, other] = [1, 2].map(|port| state(&[service("web", port, 5)], options.clone(), ignored));
            one.differences(&other)
        };
        for options in [
            json!({"update": "hold"}),
            json!({"update": "create-only"}),
            json!({"ignore": [".spec.ports[0].targetPort"]}),
        ] {
            assert!(between(options, &[])[0].is_fixed);
        }
        for ignored in ["Service", ".spec.ports", "Service.spec.ports[0].targetPort"] {
            assert_eq!(between(json!({}), &[ignored]), []);
        }
        assert_eq!(between(json!({}), &["Secret", "Job.spec"]).len(), 1);
    }

    #[test]
    fn what_differs_between_fresh_starts_is_noise_but_one_object_more_is_not() {
        let start = |random: u16| vec![service("web", random, 5), service(&format!("web-{random}"), 0, 5)];
        let mut noise = Noise::default();
        noise.learn(&plain(&start(1)), &plain(&start(2)));
        assert_eq!(noise.filter(&plain(&start(3)).differences(&plain(&start(1)))), []);
        let more = [start(3), vec![service("web-4", 0, 5)]].concat();
        assert!(!noise.filter(&plain(&more).differences(&plain(&start(1)))).is_empty());
    }
}
