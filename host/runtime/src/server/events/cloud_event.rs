//! Reads a CloudEvent from a request, in the binary or the structured mode of the HTTP binding. Its data is left out.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use homeostat_core::model::names;
use homeostat_core::model::text::{cut, printable};
use http::HeaderMap;
use http::header::CONTENT_TYPE;
use percent_encoding::percent_decode;
use serde_json::json;
use serde_json::value::RawValue;
use url::form_urlencoded;

use super::refusal::Refusal;

pub const STRUCTURED: &str = "application/cloudevents+json";
const MAX_PARENTS: usize = 100;
const MAX_SHOWN: usize = 120;

/// `id`, `source` and `type` are only shown, and are cut and escaped for that.
#[derive(Debug, PartialEq)]
pub struct CloudEvent {
    pub id: String,
    source: String,
    r#type: String,
    pub parents: BTreeSet<ParentName>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ParentName {
    pub namespace: Option<String>,
    pub name: String,
}

impl ParentName {
    fn parse(text: &str) -> Result<Self, Refusal> {
        let (namespace, name) =
            text.split_once('/').map_or((None, text), |(left, right)| (Some(left), right));
        if !namespace.is_none_or(names::is_label) || !names::is_object_name(name) {
            let text = cut(text, MAX_SHOWN);
            return Err(Refusal::Invalid(format!("{text:?} names no parent; write NAMESPACE/NAME, or NAME")));
        }
        Ok(Self { namespace: namespace.map(Into::into), name: name.into() })
    }
}

impl fmt::Display for ParentName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(f, "{namespace}/{}", self.name),
            None => f.write_str(&self.name),
        }
    }
}

/// A value may be a quoted string, and is then percent-decoded.
fn from_header(value: &[u8]) -> Option<String> {
    let mut plain = value.to_vec();
    if let [b'"', inner @ .., b'"'] = value {
        let mut bytes = inner.iter().copied();
        plain = std::iter::from_fn(|| match bytes.next()? {
            b'\\' => bytes.next(),
            byte => Some(byte),
        })
        .collect();
    }
    percent_decode(&plain).decode_utf8().ok().map(Into::into)
}

impl CloudEvent {
    /// `query` is the URL's. Its `parent` parameters, if any, replace the subject.
    pub fn parse(headers: &HeaderMap, query: &str, body: &[u8]) -> Result<Self, Refusal> {
        let content_type =
            headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
        let media_type = content_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
        if media_type == STRUCTURED {
            let members: BTreeMap<String, &RawValue> = serde_json::from_slice(body)
                .map_err(|error| Refusal::Invalid(format!("the body is not a JSON object: {error}")))?;
            Self::of_attributes(query, |name| {
                let value = members.get(name).map_or(Ok(None), |raw| serde_json::from_str(raw.get()));
                value.map_err(|_| Refusal::Invalid(format!("the event's {name} is not a string")))
            })
        } else if media_type.starts_with("application/cloudevents") {
            Err(Refusal::Format)
        } else {
            Self::of_attributes(query, |name| {
                let unreadable = || Refusal::Invalid(format!("the header ce-{name} is not UTF-8"));
                let header = headers.get(format!("ce-{name}"));
                header.map(|value| from_header(value.as_bytes()).ok_or_else(unreadable)).transpose()
            })
        }
    }

    fn of_attributes(
        query: &str,
        attribute: impl Fn(&str) -> Result<Option<String>, Refusal>,
    ) -> Result<Self, Refusal> {
        let required = |name: &str| {
            let missing = || {
                let how =
                    format!("give the header ce-{name}, or send the event as {STRUCTURED} with that member");
                Refusal::Invalid(format!("the event has no {name}; {how}"))
            };
            attribute(name)?.filter(|value| !value.is_empty()).ok_or_else(missing)
        };
        let shown = |name: &str| required(name).map(|value| cut(&printable(&value), MAX_SHOWN));
        let version = shown("specversion")?;
        if version != "1.0" {
            return Err(Refusal::Invalid(format!("its specversion is {version}, and this host reads 1.0")));
        }
        let (id, source, r#type) = (shown("id")?, shown("source")?, shown("type")?);

        let mut lists = Vec::new();
        for (key, value) in form_urlencoded::parse(query.as_bytes()) {
            if key != "parent" {
                return Err(Refusal::Invalid("the URL takes no parameter but `parent`".into()));
            }
            lists.push(value.into_owned());
        }
        if lists.is_empty() {
            lists.push(required("subject")?);
        }
        let named = || lists.iter().flat_map(|list| list.split(',')).map(str::trim);
        if named().count() > MAX_PARENTS {
            return Err(Refusal::Invalid(format!("an event may name at most {MAX_PARENTS} parents")));
        }
        Ok(Self { id, source, r#type, parents: named().map(ParentName::parse).collect::<Result<_, _>>()? })
    }

    /// In the structured mode.
    pub fn json(&self) -> String {
        let subject = self.parents.iter().map(ToString::to_string).collect::<Vec<_>>().join(",");
        let Self { id, source, r#type: kind, .. } = self;
        json!({"specversion": "1.0", "id": id, "source": source, "type": kind, "subject": subject})
            .to_string()
    }
}

/// Without the id, so that `explain` can tell that passes went alike.
impl fmt::Display for CloudEvent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "an event of type {} from {}", self.r#type, self.source)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn headers(pairs: &[(&str, &str)]) -> HeaderMap {
        let mut headers = HeaderMap::new();
        for (name, value) in pairs {
            headers.insert(name.parse::<http::HeaderName>().unwrap(), value.parse().unwrap());
        }
        headers
    }

    fn binary(changes: &[(&str, &str)], query: &str) -> Result<CloudEvent, Refusal> {
        let usual = [
            ("ce-specversion", "1.0"),
            ("ce-id", "1"),
            ("ce-source", "/s"),
            ("ce-type", "t"),
            ("ce-subject", "a/b"),
        ];
        CloudEvent::parse(&headers(&[&usual[..], changes].concat()), query, b"any data")
    }

    fn structured(body: &str) -> Result<CloudEvent, Refusal> {
        let headers = headers(&[("content-type", "Application/CloudEvents+JSON; charset=utf-8")]);
        CloudEvent::parse(&headers, "", body.as_bytes())
    }

    #[test]
    fn a_header_is_unquoted_and_decoded_and_the_event_survives_forwarding() {
        let changes = [("ce-source", r#""a \"b\" %e2%82%AC%0A%2541""#), ("ce-subject", "a%2Fb, c,a/b")];
        let event = binary(&changes, "").unwrap();
        assert_eq!(event.to_string(), r#"an event of type t from a "b" €\n%41"#);
        assert_eq!(event.parents.iter().map(ToString::to_string).collect::<Vec<_>>(), ["c", "a/b"]);
        assert_eq!(structured(&event.json()), Ok(event));
    }

    #[test]
    fn the_url_names_the_parents_in_place_of_any_subject() {
        let event = binary(&[("ce-subject", "/buckets/photos/cat.png")], "parent=a/b&parent=c").unwrap();
        assert_eq!(event, binary(&[("ce-subject", "a/b,c")], "").unwrap());
    }

    #[test]
    fn each_mistake_is_named() {
        let crowd = vec!["a"; MAX_PARENTS + 1].join(",");
        for (outcome, says) in [
            (binary(&[("ce-specversion", "0.3")], ""), "reads 1.0"),
            (binary(&[("ce-id", "")], ""), "ce-id"),
            (binary(&[("ce-type", "%C0%A0")], ""), "ce-type is not UTF-8"),
            (binary(&[("ce-subject", "Toy/a/b")], ""), "names no parent"),
            (binary(&[("ce-subject", "a/b,")], ""), "names no parent"),
            (binary(&[("ce-subject", &crowd)], ""), "at most 100"),
            (binary(&[], "parnet=a/b"), "no parameter but"),
            (binary(&[("content-type", "application/cloudevents-batch+json")], ""), "one event"),
            (structured("[]"), "not a JSON object"),
            (structured(r#"{"specversion": 1.0}"#), "specversion is not a string"),
            (
                structured(
                    r#"{"specversion": "1.0", "id": "1", "source": "s", "type": "t", "subject": null}"#,
                ),
                "no subject",
            ),
        ] {
            let refusal = outcome.unwrap_err().to_string();
            assert!(refusal.contains(says), "{refusal}");
        }
    }
}
