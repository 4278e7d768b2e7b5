//! The file format of a recording. `docs/recordings.md` is its reference.

use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::Value;

use crate::model::contract::{HostError, ObjectRef, Outcome, Phase, Reply};
use crate::model::invalid::{Invalid, invalid};
use crate::model::json_text;
use crate::model::kind::Kind;
use crate::model::sha256::Sha256;
use crate::model::text::cut;
use crate::plugin::grant::Grant;
use crate::plugin::limits::Limits;
use crate::plugin::program::Terms;
use crate::reconcile::looks::{Body, Look, Remembered};

pub(super) const FORMAT: &str = "homeostat.dev/recording/v1";

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Recording {
    pub(super) format: String,
    pub plugin: Identity,
    pub controller: String,
    pub phase: Phase,
    pub now_ms: u64,
    pub(super) config: Value,
    pub parent: Body,
    pub(super) children: Vec<Body>,
    pub(super) outcomes: Vec<Outcome>,
    pub(super) reads: Vec<Look>,
    pub(super) probes: Vec<Probe>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) actions: Vec<RecordedAction>,
    pub result: Value,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<HostError>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub omitted: Option<Omitted>,
    pub(super) host: Surroundings,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Identity {
    pub name: String,
    pub version: String,
    pub code: Option<Sha256>,
}

/// What it means for a recording that it holds no Secret's values and not the pass's own random bytes.
#[derive(Clone, Serialize, Deserialize)]
pub struct Omitted {
    pub secrets: Vec<ObjectRef>,
    /// The live pass gave the very bytes that the stand-ins give.
    pub exact: bool,
    /// How the live pass ended, where it gave others.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub live: Option<String>,
}

/// What the host's part of the pass depended on.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Surroundings {
    pub(super) namespace: String,
    pub(super) grant: Grant,
    #[serde(deserialize_with = "known_limits")]
    pub(super) limits: Limits,
    #[serde(with = "crate::model::bytes::fixed")]
    pub(super) seed: [u8; 32],
    pub(super) owned: Vec<Kind>,
    pub(super) scopes: Vec<Scope>,
    pub(super) orphaning: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) missed_deletion: bool,
    pub(super) remembered: Vec<Remembered>,
    pub(super) lookups: Vec<Look>,
}

/// Every limit is written, so a later host's recording would be refused for one that this host has never had.
fn known_limits<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Limits, D::Error> {
    let known = serde_json::json!(Limits::default());
    let mut limits = serde_json::Map::deserialize(deserializer)?;
    limits.retain(|key, _| known.get(key).is_some());
    serde_json::from_value(limits.into()).map_err(de::Error::custom)
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Scope {
    #[serde(flatten)]
    pub(super) kind: Kind,
    /// None where the kind was not served.
    pub(super) namespaced: Option<bool>,
    #[serde(default, rename = "hasStatus", skip_serializing_if = "std::ops::Not::not")]
    pub(super) has_status: bool,
}

/// What one of the plan's actions saw. Its input is in the plan.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RecordedAction {
    pub label: String,
    pub key: String,
    pub now_ms: u64,
    pub reads: Vec<Look>,
    pub probes: Vec<Probe>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Probe {
    pub request: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reply: Option<Reply>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<HostError>,
}

/// Reads a recording, or the part of one that `T` has.
pub(crate) fn parse<T: de::DeserializeOwned>(text: &str) -> Result<T, Invalid> {
    #[derive(Deserialize)]
    struct Head {
        format: Option<String>,
    }
    let text = text.trim_start_matches('\u{feff}');
    let Head { format } = serde_json::from_str(text).map_err(|error| match error.is_eof() {
        true => invalid!("it is empty or cut short"),
        false => invalid!("it is not a JSON object (line {}, column {})", error.line(), error.column()),
    })?;
    match format.as_deref() {
        Some(FORMAT) => {}
        Some(other) if other.starts_with("homeostat.dev/recording/") => {
            return Err(invalid!("its format is {}, which needs a later homeostat", cut(other, 100)));
        }
        _ => {
            return Err(invalid!("it lacks \"format\": \"{FORMAT}\"; `homeostat record` makes recordings"));
        }
    }
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text))
        .map_err(|error| Invalid::new(cut(&error.to_string(), 500)))
}

impl Recording {
    pub fn parse(text: &str) -> Result<Self, Invalid> {
        parse(text)
    }

    pub fn text(&self) -> serde_json::Result<String> {
        serde_json::to_string(self).map(|text| json_text::indented(&text))
    }

    /// What a program needs to be loaded as the recorded one was.
    pub fn terms(&self) -> Terms {
        let Surroundings { grant, limits, .. } = &self.host;
        Terms { config: self.config.clone(), grant: grant.clone(), limits: *limits, paused: false }
    }

    pub(super) fn bodies(&mut self) -> impl Iterator<Item = &mut Body> {
        let of_actions = self.actions.iter_mut().flat_map(|action| &mut action.reads);
        let looks = self.reads.iter_mut().chain(&mut self.host.lookups).chain(of_actions);
        [&mut self.parent]
            .into_iter()
            .chain(&mut self.children)
            .chain(looks.flat_map(|look| &mut look.objects))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_release_1_1_added_is_read_whole() {
        let read = |name: &str| {
            let path = format!("{}/../../tests/frozen/{name}", env!("CARGO_MANIFEST_DIR"));
            serde_json::from_slice::<Value>(&std::fs::read(path).unwrap()).unwrap()
        };
        let mut stored = read("1.0/recording.json");
        stored["actions"] = read("1.1/recorded-actions.json");
        let recording: Recording = parse(&stored.to_string()).unwrap();
        assert_eq!(serde_json::json!(recording)["actions"], stored["actions"]);
    }

    #[test]
    fn a_limit_of_a_later_host_is_passed_over() {
        let limits = known_limits(serde_json::json!({"steps": 3, "novelty": 1})).unwrap();
        assert_eq!(limits.steps.get(), 3);
    }
}
