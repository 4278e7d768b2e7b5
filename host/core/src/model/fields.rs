//! Reads and edits `metadata.managedFields`, the server's record of who set which field.

use serde_json::{Map, Value, json};

use crate::model::field_conflict::{self, Owners, Place, Search};
use crate::model::json::items;
use crate::model::path::{Path, Segment, has_key};

/// Matching items by key takes quadratic time, so a longer list is compared as a whole.
pub(crate) const MAX_ITEMS: usize = 256;

/// One manager's fields at and below some place in an object, in the `FieldsV1` format.
#[derive(Clone, Copy)]
pub struct Set<'a>(&'a Map<String, Value>);

impl<'a> Set<'a> {
    /// The value here is owned as one thing, or is a list too long to go through item by item.
    pub fn is_leaf(self) -> bool {
        let is_item = |member: &String| !member.starts_with("f:");
        self.0.keys().all(|member| member == ".")
            || (self.0.len() > MAX_ITEMS && self.0.keys().take(2).all(is_item))
    }

    pub fn field(self, name: &str) -> Option<Self> {
        self.0.get(&["f:", name].concat())?.as_object().map(Set)
    }

    /// The items of a list that is merged by key.
    pub fn keyed(self) -> Vec<(Map<String, Value>, Self)> {
        let item = |(member, set): (&String, &'a Value)| {
            Some((serde_json::from_str(member.strip_prefix("k:")?).ok()?, Set(set.as_object()?)))
        };
        self.0.iter().filter_map(item).collect()
    }

    /// The items of a list that is merged by value.
    pub fn values(self) -> Vec<Value> {
        self.0.keys().filter_map(|member| serde_json::from_str(member.strip_prefix("v:")?).ok()).collect()
    }

    /// The set one segment further down, where `found` is the value there.
    pub fn below(self, segment: &Segment, found: Option<&Value>) -> Option<Self> {
        match segment {
            _ if self.is_leaf() => Some(self),
            Segment::Field(name) => self.field(name),
            _ => self
                .keyed()
                .into_iter()
                .find(|(key, _)| found.is_some_and(|item| has_key(item, key)))
                .map(|(_, set)| set),
        }
    }

    fn at(self, segments: &[Segment], object: &Value) -> Option<Self> {
        let end = segments.iter().try_fold((self, object), |(set, value), segment| {
            let found = segment.get(value)?;
            Some((set.below(segment, Some(found))?, found))
        });
        end.map(|(set, _)| set)
    }

    pub fn owns(self, path: &Path, object: &Value) -> bool {
        self.at(&path.0, object).is_some()
    }

    /// True where the value there is owned as one thing, or all that was owned within it has gone.
    pub(crate) fn owns_whole(self, path: &Path, object: &Value) -> bool {
        self.at(&path.0, object).is_some_and(|set| set.0.is_empty())
    }

    /// True where the path leads into a list or a map that is owned, and so written, only as a whole.
    pub(crate) fn encloses(self, path: &Path, object: &Value) -> bool {
        path.0.split_last().and_then(|(_, leading)| self.at(leading, object)).is_some_and(Self::is_leaf)
    }

    /// The part of `value` that is in this set.
    pub fn extract(self, value: &Value) -> Value {
        match value {
            _ if self.is_leaf() => value.clone(),
            Value::Object(map) => {
                let owned = map
                    .iter()
                    .filter_map(|(name, value)| Some((name.clone(), self.field(name)?.extract(value))));
                Value::Object(owned.collect())
            }
            Value::Array(list) => {
                let (keyed, values) = (self.keyed(), self.values());
                let owned =
                    list.iter().filter_map(|item| match keyed.iter().find(|(key, _)| has_key(item, key)) {
                        Some((_, set)) => Some(set.extract(item)),
                        None => values.contains(item).then(|| item.clone()),
                    });
                Value::Array(owned.collect())
            }
            _ => value.clone(),
        }
    }
}

/// An object's `managedFields`.
pub struct Managed(Value);

fn manager(entry: &Value) -> &str {
    entry["manager"].as_str().unwrap_or_default()
}

fn is_on(entry: &Value, subresource: Option<&str>) -> bool {
    entry["subresource"].as_str().filter(|name| !name.is_empty()) == subresource
}

fn is_apply_by(entry: &Value, name: &str, subresource: Option<&str>) -> bool {
    manager(entry) == name && entry["operation"] == "Apply" && is_on(entry, subresource)
}

impl Managed {
    /// Takes the record out of the object.
    pub fn take(object: &mut Value) -> Self {
        let metadata = object.get_mut("metadata").and_then(Value::as_object_mut);
        Self(metadata.and_then(|metadata| metadata.remove("managedFields")).unwrap_or_default())
    }

    /// What `name` last applied, less what others have changed since.
    pub(crate) fn applied_by(&self, name: &str, subresource: Option<&str>) -> Option<Set<'_>> {
        let entry = items(&self.0).iter().find(|entry| is_apply_by(entry, name, subresource))?;
        entry["fieldsV1"].as_object().map(Set)
    }

    pub fn sets(&self) -> impl Iterator<Item = (&str, Set<'_>)> {
        items(&self.0).iter().filter_map(|entry| Some((manager(entry), Set(entry["fieldsV1"].as_object()?))))
    }

    /// Those who wrote to the object itself, and not to a subresource.
    pub fn managers(&self) -> impl Iterator<Item = &str> {
        items(&self.0).iter().filter(|entry| is_on(entry, None)).map(manager)
    }

    /// How many values managers other than `us` have written, outside the status and the metadata.
    pub(crate) fn written_by_others(&self, us: &str) -> usize {
        fn leaves(set: &Value) -> usize {
            set.as_object().map_or(0, |set| set.values().map(leaves).sum::<usize>().max(1))
        }
        let sets = self.sets().filter(|(manager, _)| *manager != us).flat_map(|(_, set)| set.0);
        sets.filter(|(name, _)| !["f:status", "f:metadata"].contains(&name.as_str()))
            .map(|(_, set)| leaves(set))
            .sum()
    }

    /// The part of `object` that any manager has written; none where there is no record.
    pub fn written(&self, object: &Value) -> Option<Value> {
        let mut all = Value::Null;
        items(&self.0).iter().for_each(|entry| json_patch::merge(&mut all, &entry["fieldsV1"]));
        all.as_object().map(|all| Set(all).extract(object))
    }

    /// The record in which `name` has applied all that the `old` managers wrote; none where they wrote nothing.
    pub fn fold(&self, old: &[String], name: &str, subresource: Option<&str>) -> Option<Value> {
        let is_old = |entry: &Value| is_on(entry, subresource) && old.iter().any(|old| old == manager(entry));
        let mut heir = items(&self.0).iter().find(|entry| is_old(entry))?.clone();
        let mut entries = Vec::new();
        for entry in items(&self.0) {
            if is_old(entry) || is_apply_by(entry, name, subresource) {
                json_patch::merge(&mut heir, &json!({"fieldsV1": entry["fieldsV1"]}));
            } else {
                entries.push(entry.clone());
            }
        }
        json_patch::merge(&mut heir, &json!({"manager": name, "operation": "Apply"}));
        entries.push(heir);
        Some(entries.into())
    }

    /// The fields that an apply of `desired` by `us` would leave, and must not.
    pub(crate) fn intruders(&self, search: &Search, desired: &Value, live: &Value, us: &str) -> Vec<Place> {
        let (mut all, mut others) = (Value::Null, Value::Null);
        for entry in items(&self.0).iter().filter(|entry| is_on(entry, None)) {
            json_patch::merge(&mut all, &entry["fieldsV1"]);
            if manager(entry) != us {
                json_patch::merge(&mut others, &entry["fieldsV1"]);
            }
        }
        search.within("", desired, live, Owners { all: &all, others: &others })
    }

    /// What `kubectl rollout undo` has brought back into a Pod template. It is an earlier body of ours, and no addition.
    /// kubectl's other commands that edit an object each have a manager of their own.
    pub(crate) fn rolled_back(&self) -> Vec<Place> {
        let is_undo = |entry: &&Value| {
            manager(entry) == "kubectl" && entry["operation"] == "Update" && is_on(entry, None)
        };
        let templates = items(&self.0)
            .iter()
            .filter(is_undo)
            .filter_map(|entry| entry["fieldsV1"]["f:spec"].get("f:template"));
        templates
            .flat_map(|template| field_conflict::leaves(&json!({"f:spec": {"f:template": template}})))
            .collect()
    }

    /// The record in which `name` alone has applied what is at these places.
    pub(crate) fn seize(&self, places: &[Place], name: &str) -> Option<Value> {
        let mut entries = items(&self.0).to_vec();
        let mut ours = entries.remove(entries.iter().position(|entry| is_apply_by(entry, name, None))?);
        for place in places {
            let set = place.iter().rev().fold(json!({}), |below, member| json!({member: below}));
            json_patch::merge(&mut ours["fieldsV1"], &set);
        }
        for entry in entries.iter_mut().filter(|entry| is_on(entry, None)) {
            for taken in places.iter().filter_map(|place| field_conflict::take(&mut entry["fieldsV1"], place))
            {
                json_patch::merge(&mut ours["fieldsV1"], &taken);
            }
        }
        entries.push(ours);
        Some(entries.into())
    }

    /// The record in which `name` has applied this annotation, and its writer nothing; none where that is `name`.
    pub(crate) fn without_writer_of(&self, annotation: &str, name: &str) -> Option<Value> {
        let (field, mut entries) = (format!("f:{annotation}"), items(&self.0).to_vec());
        let has_it = |entry: &Value| entry["fieldsV1"]["f:metadata"]["f:annotations"].get(&field).is_some();
        let entry = entries.iter_mut().find(|entry| has_it(entry) && manager(entry) != name)?;
        // The server would give an object with no entry at all to a manager of its own.
        entry["fieldsV1"] = json!({"f:metadata": {"f:annotations": {&field: {}}}});
        (entry["manager"], entry["operation"]) = (name.into(), "Apply".into());
        self.applied_by(name, None).is_none().then(|| entries.into())
    }

    /// The record with one manager renamed; none where that manager wrote nothing.
    pub fn rename(&self, old: &str, new: &str) -> Option<Value> {
        let mut entries = items(&self.0).to_vec();
        let mut renamed = false;
        for entry in entries.iter_mut().filter(|entry| manager(entry) == old && is_on(entry, None)) {
            entry["manager"] = new.into();
            renamed = true;
        }
        renamed.then(|| entries.into())
    }
}
