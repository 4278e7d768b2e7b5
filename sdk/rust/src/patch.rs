//! Turns an edit of a typed object into a JSON Patch that leaves alone what the type does not know.

use serde_json::{Map, Value};

use crate::json::Fields;

/// `original` with the edit that turned `before` into `after`, which are its type's view of it.
pub(crate) fn rebase(original: &Value, before: &Value, after: &Value) -> Value {
    match (original, before, after) {
        _ if before == after => original.clone(),
        // A type may leave out an object of which it knows no field that is set.
        (Value::Object(_), Value::Null, Value::Object(_)) => rebase(original, &Map::new().into(), after),
        (Value::Object(fields), Value::Object(old), Value::Object(new)) => {
            let mut fields = fields.clone();
            for key in changed_keys(old, new) {
                match new.get(key).filter(|value| !value.is_null()) {
                    Some(value) => fields.insert(key.clone(), rebase(&original[key], &before[key], value)),
                    None => fields.remove(key),
                };
            }
            fields.into()
        }
        (Value::Array(items), Value::Array(old), Value::Array(new)) if items.len() == old.len() => {
            let item = |(value, source): (&Value, Option<usize>)| match source {
                Some(at) => rebase(&items[at], &old[at], value),
                None => value.clone(),
            };
            new.iter().zip(sources(old, new)).map(item).collect()
        }
        _ => after.clone(),
    }
}

fn changed_keys<'a>(old: &'a Map<String, Value>, new: &'a Map<String, Value>) -> Vec<&'a String> {
    let added = new.keys().filter(|key| !old.contains_key(*key));
    old.keys().filter(|key| old.get(*key) != new.get(*key)).chain(added).collect()
}

/// For each item of `new`, the place in `old` of the object that it was made from, if any.
fn sources(old: &[Value], new: &[Value]) -> Vec<Option<usize>> {
    let (mut sources, mut taken) = (vec![None; new.len()], vec![false; old.len()]);
    // The surest signs go first.
    for sign in 0..5 {
        for (to, source) in sources.iter_mut().enumerate().filter(|(_, source)| source.is_none()) {
            let Value::Object(after) = &new[to] else { continue };
            *source = (0..old.len()).find(|&from| {
                let (Value::Object(before), false) = (&old[from], taken[from]) else { return false };
                let in_place = from == to && old.len() == new.len();
                let (was, is) = (&old[from]["name"], &new[to]["name"]);
                match sign {
                    0 => in_place && before == after,
                    1 => before == after,
                    2 => is.as_str().is_some_and(|name| !name.is_empty()) && was == is,
                    3 => in_place && was == is,
                    _ => changed_keys(before, after).len() == 1,
                }
            });
            source.iter().for_each(|&from| taken[from] = true);
        }
    }
    sources
}

/// The operations that turn `from` into `to`.
pub(crate) fn between(from: &Value, to: &Value) -> Vec<Value> {
    let mut patch = Vec::new();
    compare("", from, to, &mut patch);
    patch
}

fn compare(path: &str, from: &Value, to: &Value, patch: &mut Vec<Value>) {
    let operation = |op: &str, path: &str| Fields::default().with("op", op).with("path", path);
    let add = |path: &str, value: &Value| operation("add", path).with("value", value.clone()).into();
    match (from, to) {
        _ if from == to => {}
        (Value::Object(old), Value::Object(new)) => {
            for key in changed_keys(old, new) {
                let path = format!("{path}/{}", key.replace('~', "~0").replace('/', "~1"));
                match (old.get(key), new.get(key)) {
                    (Some(from), Some(to)) => compare(&path, from, to, patch),
                    (None, Some(to)) => patch.push(add(&path, to)),
                    (_, None) => patch.push(operation("remove", &path).into()),
                }
            }
        }
        (Value::Array(old), Value::Array(new)) => {
            // With the common end set aside, an insertion anywhere is one operation.
            let end = old.iter().rev().zip(new.iter().rev()).take_while(|(from, to)| from == to).count();
            let (old, new) = (&old[..old.len() - end], &new[..new.len() - end]);
            for (at, to) in new.iter().enumerate() {
                match old.get(at) {
                    Some(from) => compare(&format!("{path}/{at}"), from, to, patch),
                    None => patch.push(add(&format!("{path}/{at}"), to)),
                }
            }
            for at in (new.len()..old.len()).rev() {
                patch.push(operation("remove", &format!("{path}/{at}")).into());
            }
        }
        _ => patch.push(operation("replace", path).with("value", to.clone()).into()),
    }
}
