//! What is wrong with a parent at rest, and whether the plugin is to blame.

use homeostat_cluster::Failing;
use homeostat_core::model::contract::{ObjectRef, State, reason};
use homeostat_core::model::json::items;
use homeostat_core::model::options::Update;
use serde_json::Value;

use super::instrument::LastPass;

/// The host's reasons for refusing what a plugin asked, which waiting would not change.
const REFUSALS: [&str; 5] =
    [reason::INVALID, reason::INVALID_CHILD, reason::INVALID_PLAN, reason::DENIED, reason::FOREIGN];

/// The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ProblemKind {
    /// Its code broke, which no input excuses.
    Trapped,
    /// It claims to be ready, with a child that is not as desired.
    Behind,
    /// Its pass fails, as it rightly may for a spec that makes no sense.
    Failing,
    /// It has children left to change, and does nothing about them.
    Stuck,
    /// It waits for something that this control plane may never give.
    Stalled,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub kind: ProblemKind,
    pub parent: ObjectRef,
    /// A sentence that starts with the parent.
    pub text: String,
    /// Its pass failed because a write, a child or the plan was refused as invalid.
    pub is_invalid: bool,
    /// It may wait for the answer to a request that was not sent.
    pub is_unanswered: bool,
}

pub struct Parent<'a> {
    pub target: ObjectRef,
    pub object: &'a Value,
    pub pass: &'a LastPass,
    pub failing: Option<&'a Failing>,
    /// The manifest has probes or calls, and no server answers, so the plugin may be waiting for an address.
    pub lacks_answers: bool,
}

impl Parent<'_> {
    fn ready(&self) -> &Value {
        let mut conditions = items(&self.object["status"]["conditions"]).iter();
        conditions.find(|condition| condition["type"] == "Ready").unwrap_or(&Value::Null)
    }

    pub fn is_done(&self) -> bool {
        self.ready()["status"] == "True" && !self.is_deleting()
    }

    fn is_deleting(&self) -> bool {
        !self.object["metadata"]["deletionTimestamp"].is_null()
    }

    /// A child that is not as desired. A surplus one may be kept on purpose, as old backups are.
    fn lagging(&self) -> Option<String> {
        self.pass.children.iter().find_map(|(change, options)| match &change.state {
            State::Missing => Some(format!("{} {} is missing", change.target.kind, change.target.name)),
            State::Drifted(drift) if options.update != Some(Update::Hold) => {
                let path = drift.first().map_or("", |drift| &drift.path);
                Some(format!("{} {} differs from desire at {path}", change.target.kind, change.target.name))
            }
            _ => None,
        })
    }

    pub fn problem(&self) -> Option<Problem> {
        let (kind, text) = self.diagnosis()?;
        let invalid = [reason::INVALID, reason::INVALID_CHILD, reason::INVALID_PLAN];
        let is_invalid = self.failing.is_some_and(|failing| invalid.contains(&&*failing.reason));
        Some(Problem {
            is_invalid,
            is_unanswered: kind == ProblemKind::Stalled && (self.lacks_answers || self.pass.unsent.is_some()),
            kind,
            parent: self.target.clone(),
            text: format!("{} {text}", self.target),
        })
    }

    fn diagnosis(&self) -> Option<(ProblemKind, String)> {
        let (ready, waits) = (self.ready(), self.lacks_answers || self.pass.timer.is_some());
        let fails = |failing: &Failing| format!("fails with {}: {}", failing.reason, failing.message);
        let why = match self.lacks_answers {
            true => ". The plugin has probes or calls, and the simulated node runs nothing that could answer",
            false => "",
        };
        let text = |field: &str| ready[field].as_str().unwrap_or_default();
        let unready = format!("is not Ready ({}: {}){why}", text("reason"), text("message"));
        Some(match (self.failing, &self.pass.unsent) {
            (Some(failing), _) if [reason::TRAPPED, reason::ACTION_CRASHED].contains(&&*failing.reason) => {
                (ProblemKind::Trapped, fails(failing))
            }
            (_, Some(unsent)) => (ProblemKind::Stalled, format!("needs an answer to {unsent}")),
            (Some(failing), _) if REFUSALS.contains(&&*failing.reason) => {
                (ProblemKind::Failing, fails(failing))
            }
            (Some(failing), _) if waits || failing.reason == reason::NOT_SERVED => {
                (ProblemKind::Stalled, fails(failing) + why)
            }
            (Some(failing), _) => (ProblemKind::Failing, fails(failing)),
            _ if self.is_deleting() && self.pass.timer.is_some() => {
                (ProblemKind::Stalled, "waits for a timer before it goes".into())
            }
            _ if self.is_deleting() => return None,
            _ => match (self.lagging(), ready["status"].as_str()) {
                (None, None | Some("True")) => return None,
                (Some(child), None | Some("True")) if waits => {
                    (ProblemKind::Stalled, format!("waits while {child}{why}"))
                }
                (Some(child), Some("True")) => (ProblemKind::Behind, format!("is Ready, but {child}")),
                (Some(child), None) => (ProblemKind::Stuck, format!("does nothing, though {child}")),
                (Some(child), _) if !waits && ready["reason"] == "Progressing" => {
                    (ProblemKind::Stuck, format!("does nothing, though {child}"))
                }
                _ => (ProblemKind::Stalled, unready),
            },
        })
    }
}
