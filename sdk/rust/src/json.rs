//! Encoding, and decoding with errors that name the field.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// Only a type with no JSON form fails, such as a map with tuples for keys, which is a fault in the plugin.
#[track_caller]
pub(crate) fn encode(value: impl Serialize) -> Value {
    match serde_json::to_value(value) {
        Ok(value) => value,
        Err(error) => panic!("this value has no JSON form: {error}"),
    }
}

/// As `to_string`, which is slower for going through a formatter.
pub(crate) fn print(value: &Value) -> String {
    serde_json::to_string(value).expect("a Value has a JSON form")
}

/// Reads text from the host, which sends nothing but JSON. Nesting that is too deep is the one failure.
pub(crate) fn parse(text: &str) -> Result<Value, String> {
    serde_json::from_str(text).map_err(|error| error.to_string())
}

pub(crate) fn decode<T: DeserializeOwned>(value: Value) -> Result<T, String> {
    let secret = value["kind"] == "Secret";
    serde_path_to_error::deserialize(value).map_err(|error| explain(&error, secret))
}

/// As [`parse`] and then [`decode`], but builds nothing for the fields that `T` lacks.
pub(crate) fn decode_text<T: DeserializeOwned>(text: &str, secret: bool) -> Result<T, String> {
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text))
        .map_err(|error| explain(&error, secret))
}

fn explain(error: &serde_path_to_error::Error<serde_json::Error>, secret: bool) -> String {
    let inner = error.inner();
    // serde quotes the value that it refuses, and this text ends up in Events and logs.
    let cause = if secret { "it is not of the expected form".to_owned() } else { inner.to_string() };
    // The place in a text that nobody sees would change the message with each change to the object.
    let cause = cause.trim_end_matches(&format!(" at line {} column {}", inner.line(), inner.column()));
    match error.path().iter().next() {
        Some(_) => format!("{}: {cause}", error.path()),
        None => cause.to_owned(),
    }
}

/// The items of a list; none for anything else.
pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The string; an empty one for anything else.
pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A JSON object that a builder fills in.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Fields(pub Map<String, Value>);

impl Fields {
    pub fn get(&self, key: &str) -> &Value {
        self.0.get(key).unwrap_or(&Value::Null)
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.0.insert(key.to_owned(), value.into());
    }

    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.set(key, value);
        self
    }

    /// Adds to the list under `key`.
    pub fn push(&mut self, key: &str, item: impl Into<Value>) {
        if let Value::Array(list) = self.0.entry(key).or_insert(Value::Array(Vec::new())) {
            list.push(item.into());
        }
    }

    /// Adds to the map under `key`.
    pub fn set_member(&mut self, key: &str, member: &str, value: impl Into<Value>) {
        self.0.entry(key).or_insert(Value::Null)[member] = value.into();
    }

    /// As one of the contract's `options`.
    pub fn into_options(self) -> Option<String> {
        (!self.0.is_empty()).then(|| Value::from(self).to_string())
    }
}

impl From<Fields> for Value {
    fn from(fields: Fields) -> Self {
        Self::Object(fields.0)
    }
}
