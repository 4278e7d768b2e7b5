//! The Restart resource.

use std::collections::BTreeMap;

use homeostat_sdk::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub type Restart = Custom<RestartSpec>;

/// Restarts, once and in place, the containers of the Pods that match when it is made.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [{"rule": "self == oldSelf", "message": "a Restart cannot be changed: make another"}]))]
pub struct RestartSpec {
    /// Which Pods, in this namespace. It may not be empty.
    pub selector: Selector,
    /// Which of their containers, native sidecars among them. By default, all but the init containers.
    #[serde(default)]
    pub containers: Vec<String>,
    /// How many Pods restart at once.
    #[serde(default = "one")]
    #[schemars(range(min = 1))]
    pub batch_size: u32,
    /// What the container's main process is sent.
    #[serde(default)]
    pub signal: Signal,
    /// How long a container has, from the signal, to restart and be ready again.
    #[serde(default = "two_minutes")]
    #[schemars(range(min = 1, max = 86400))]
    pub timeout_seconds: u32,
}

fn one() -> u32 {
    1
}

fn two_minutes() -> u32 {
    120
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Selector {
    #[serde(default)]
    pub match_labels: BTreeMap<String, String>,
    #[serde(default)]
    pub match_expressions: Vec<Requirement>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Requirement {
    pub key: String,
    pub operator: Operator,
    #[serde(default)]
    pub values: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
pub enum Operator {
    In,
    NotIn,
    Exists,
    DoesNotExist,
}

impl Selector {
    /// In `kubectl -l` syntax.
    pub fn text(&self) -> Result<String> {
        let plain = |word: &str| match word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c)) {
            true => Ok(word.to_owned()),
            false => {
                Err(Failure::invalid(format!("spec.selector: no label can be or have the value {word:?}")))
            }
        };
        let mut terms = Vec::new();
        for (key, value) in &self.match_labels {
            terms.push(format!("{}={}", plain(key)?, plain(value)?));
        }
        for Requirement { key, operator, values } in &self.match_expressions {
            let (key, list) =
                (plain(key)?, values.iter().map(|value| plain(value)).collect::<Result<Vec<_>>>()?);
            terms.push(match (operator, list.is_empty(), key.is_empty()) {
                (Operator::In, false, false) => format!("{key} in ({})", list.join(",")),
                (Operator::NotIn, false, false) => format!("{key} notin ({})", list.join(",")),
                (Operator::Exists, true, false) => key,
                (Operator::DoesNotExist, true, false) => format!("!{key}"),
                _ => {
                    let rule = "each expression needs a key, and has values only with In and NotIn";
                    return Err(Failure::invalid(format!("spec.selector: {rule}")));
                }
            });
        }
        match terms.is_empty() {
            true => {
                Err(Failure::invalid("spec.selector is empty, which would match every Pod. Name a label"))
            }
            false => Ok(terms.join(",")),
        }
    }
}

// Process 1 gets only the signals that it handles, so KILL would do nothing.
#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum Signal {
    #[default]
    Term,
    Int,
    Quit,
}

impl Signal {
    pub const ALL: [Self; 3] = [Self::Term, Self::Int, Self::Quit];

    /// More images have a shell, with its own `kill`, than have a program of that name.
    pub fn command(self) -> [&'static str; 3] {
        let script = match self {
            Self::Term => "kill -s TERM 1",
            Self::Int => "kill -s INT 1",
            Self::Quit => "kill -s QUIT 1",
        };
        ["sh", "-c", script]
    }
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct RestartStatus {
    /// Absent until the Pods have been chosen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub phase: Option<RestartPhase>,
    /// How many containers were chosen.
    pub total: u32,
    /// How many of them have restarted.
    pub restarted: u32,
    /// Each of them, in the order in which they restart.
    pub containers: Vec<Target>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum RestartPhase {
    Running,
    Succeeded,
    Failed,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Target {
    pub pod: String,
    /// The Pod's UID. A later Pod of the same name is left alone.
    pub uid: String,
    pub container: String,
    pub state: Progress,
    /// Its restart count when its turn came.
    #[serde(default)]
    pub restart_count: u32,
    /// Whether it was ready when its turn came. If not, it need not be afterwards.
    #[serde(default)]
    pub was_ready: bool,
    /// When its time is up, in RFC 3339 form.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deadline: Option<String>,
    /// What went wrong.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum Progress {
    Waiting,
    Due,
    Signalled,
    Restarted,
    Gone,
    Ignored,
    Refused,
    Unready,
    Cancelled,
}

impl Spec for RestartSpec {
    const API_VERSION: &str = "restarter.homeostat.dev/v1";
    const KIND: &str = "Restart";
    type Status = RestartStatus;
}

pub fn crd() -> Crd {
    Crd::of::<RestartSpec>()
        .column(Column::string("Phase", ".status.phase"))
        .column(Column::integer("Restarted", ".status.restarted"))
        .column(Column::integer("Total", ".status.total"))
}
