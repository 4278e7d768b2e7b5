//! Comparing and hashing JSON the way the API server sees it: `1.0` is `1`, and keys have no order.

use std::collections::BTreeMap;

use serde_json::{Number, Value};
use sha2::{Digest as _, Sha256};

pub type Digest = [u8; 16];

fn whole(number: &Number) -> Option<i128> {
    let float = || number.as_f64().filter(|float| float.fract() == 0.0 && float.abs() < 1e38);
    number.as_i128().or_else(|| float().map(|float| float as i128))
}

pub fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => a == b || whole(a).is_some_and(|a| Some(a) == whole(b)),
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same(a, b)))
        }
        _ => a == b,
    }
}

/// True where `whole` differs from `part` only by further fields in its maps.
pub fn is_within(part: &Value, whole: &Value) -> bool {
    match (part, whole) {
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_within(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.iter().all(|(key, a)| b.get(key).is_some_and(|b| is_within(a, b)))
        }
        _ => same(part, whole),
    }
}

/// True where `stored` has a value wherever `given` has one that is not zero, and lists as long. The values may differ.
pub fn has_shape(stored: &Value, given: &Value) -> bool {
    match (stored, given) {
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| has_shape(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            b.iter().all(|(key, b)| a.get(key).map_or_else(|| is_zero(b), |a| has_shape(a, b)))
        }
        _ => ![stored, given].iter().any(|it| it.is_array() || it.is_object()),
    }
}

/// True for the values that a built-in kind stores as nothing.
pub fn is_zero(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(flag) => !flag,
        Value::Number(number) => whole(number) == Some(0),
        Value::String(text) => text.is_empty(),
        Value::Array(list) => list.is_empty(),
        Value::Object(map) => map.values().all(is_zero),
    }
}

/// Removes every field whose value is null: such a field asks for nothing.
pub fn drop_nulls(value: &mut Value) {
    match value {
        Value::Array(list) => list.iter_mut().for_each(drop_nulls),
        Value::Object(map) => {
            map.retain(|_, value| !value.is_null());
            map.values_mut().for_each(drop_nulls);
        }
        _ => {}
    }
}

pub fn depth(value: &Value) -> usize {
    let inner = items(value).iter().chain(value.as_object().into_iter().flat_map(|map| map.values()));
    inner.map(|inner| depth(inner) + 1).max().unwrap_or(0)
}

/// The text of a string; empty for anything else.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The items of a list; none for anything else.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Every string in it, apart from the keys of maps.
pub fn strings(value: &Value) -> Vec<&str> {
    let inner = items(value).iter().chain(value.as_object().into_iter().flat_map(|map| map.values()));
    value.as_str().into_iter().chain(inner.flat_map(strings)).collect()
}

/// Marks on stored objects hold this digest, so its result must never change.
pub fn digest(value: &Value) -> Digest {
    let mut text = Vec::with_capacity(1024);
    canonical(value, &mut text);
    digest_of(&text)
}

pub fn digest_of(bytes: &[u8]) -> Digest {
    let mut digest = Digest::default();
    digest.copy_from_slice(&Sha256::digest(bytes)[..size_of::<Digest>()]);
    digest
}

fn canonical(value: &Value, text: &mut Vec<u8>) {
    let string = |string: &str, text: &mut Vec<u8>| {
        text.push(b'"');
        text.extend((string.len() as u64).to_be_bytes());
        text.extend(string.as_bytes());
    };
    match value {
        Value::Null => text.push(b'n'),
        Value::Bool(flag) => text.push(if *flag { b't' } else { b'f' }),
        Value::String(value) => string(value, text),
        Value::Number(number) => match whole(number) {
            Some(whole) => text.extend([b'i'].into_iter().chain(whole.to_be_bytes())),
            None => text.extend([b'd'].into_iter().chain(number.as_f64().unwrap_or_default().to_be_bytes())),
        },
        Value::Array(list) => {
            text.push(b'[');
            list.iter().for_each(|item| canonical(item, text));
            text.push(b']');
        }
        Value::Object(map) => {
            // A program that embeds the host may have switched serde_json to insertion order.
            text.push(b'{');
            let entry = |(key, value): (&String, &Value)| {
                string(key, text);
                canonical(value, text);
            };
            match map.keys().is_sorted() {
                true => map.iter().for_each(entry),
                false => map.iter().collect::<BTreeMap<_, _>>().into_iter().for_each(entry),
            }
            text.push(b'}');
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn spellings_of_one_number_are_the_same_and_neighbours_are_not() {
        assert!(same(&json!([1.0]), &json!([1])));
        assert_eq!(digest(&json!([1.0])), digest(&json!([1])));
        assert!(!same(&json!(9_007_199_254_740_993_i64), &json!(9_007_199_254_740_992.0)));
    }

    #[test]
    fn the_digest_in_stored_marks_never_changes() {
        let value = json!({"b": [1, 0.5, null, true], "a": "é"});
        assert_eq!(hex::encode(digest(&value)), "6642ee6960d09c90044a1d40d4c8e4ff");
    }
}
