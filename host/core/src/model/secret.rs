//! Where in JSON the values of Secrets are.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde_json::{Value, json};

use crate::model::contract::Reply;
use crate::model::json::strings;

/// A shorter value in a server's reply is a word of its protocol, such as a state.
const SHORTEST_IN_REPLY: usize = 8;
const SHORTEST_IN_PROSE: usize = 16;

/// kubectl keeps a copy of an object in this annotation, a Secret's data too.
pub(crate) const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// False only where this JSON holds no Secret, not even as JSON within a string.
pub fn may_be_in(json: &str) -> bool {
    json.contains("\"Secret")
}

/// Visits `value` if it is a Secret, and each Secret that is inline in it, as in a Bundle.
pub fn each(value: &mut Value, visit: &mut dyn FnMut(&mut Value)) {
    if value["kind"] == "Secret" && (value.get("data").is_some() || value.get("stringData").is_some()) {
        return visit(value);
    }
    match value {
        Value::Array(list) => list.iter_mut().for_each(|item| each(item, visit)),
        Value::Object(map) => map.values_mut().for_each(|member| each(member, visit)),
        _ => {}
    }
}

/// Visits each value in the body of a Secret or in a patch for one, with whether it should be in base64.
pub fn values(body: &mut Value, visit: &mut dyn FnMut(&mut Value, bool)) {
    let mut in_field = |field: &str, value: &mut Value| match (field, value) {
        ("data" | "stringData", Value::Object(map)) => {
            map.values_mut().for_each(|it| visit(it, field == "data"))
        }
        ("data" | "stringData", value) => visit(value, field == "data"),
        _ => {}
    };
    match body {
        Value::Object(fields) => fields.iter_mut().for_each(|(field, value)| in_field(field, value)),
        Value::Array(operations) => {
            for operation in operations {
                let field =
                    operation["path"].as_str().and_then(|path| path.split('/').nth(1)).map(str::to_owned);
                if let Some((field, value)) = field.zip(operation.get_mut("value")) {
                    in_field(&field, value);
                }
            }
        }
        _ => {}
    }
}

/// What may be a key in an action's result, or in the reply to a change, as the body of a Secret.
pub fn in_reply(reply: &Reply) -> Value {
    let text = String::from_utf8_lossy(&reply.body);
    let (text, parsed) = (text.trim(), serde_json::from_str::<Value>(&text));
    let (values, shortest) = match &parsed {
        // A result has the code 0, and is secret as a whole.
        Ok(json) => (strings(json), if reply.code == 0 { 1 } else { SHORTEST_IN_REPLY }),
        Err(_) if text.starts_with('<') => {
            let between_tags = text.split('<').filter_map(|part| Some(part.split_once('>')?.1.trim()));
            (between_tags.collect(), SHORTEST_IN_REPLY)
        }
        Err(_) if text.contains(char::is_whitespace) => {
            (text.split_whitespace().collect(), SHORTEST_IN_PROSE)
        }
        Err(_) => (vec![text], SHORTEST_IN_REPLY),
    };
    let headers = reply
        .headers
        .iter()
        .filter(|header| ["token", "key", "secret", "cookie"].iter().any(|word| header.name.contains(word)));
    let values = values.into_iter().chain(headers.map(|header| header.value.as_str()));
    let secret = values.filter(|it| it.len() >= shortest && it.parse::<jiff::Timestamp>().is_err());
    json!({"stringData": Value::from_iter(secret.enumerate().map(|(at, value)| (at.to_string(), value)))})
}

/// As the API server reads a value of `data`.
pub fn decode(text: &str) -> Option<Vec<u8>> {
    BASE64.decode(text.replace(['\r', '\n'], "")).ok()
}

/// The bytes of a value. One that the API server would refuse, such as a number, is no less secret.
pub fn plain(value: &Value, is_encoded: bool) -> Vec<u8> {
    match value {
        Value::Null => Vec::new(),
        Value::String(text) => {
            is_encoded.then(|| decode(text)).flatten().unwrap_or_else(|| text.clone().into())
        }
        other => other.to_string().into(),
    }
}
