//! Runs one action of a plan, in a fresh instance that may change the outside world.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::memory::Memory;
use super::pass::Pass;
use super::trace::{Trace, TracingView};
use super::writer::Outside;
use crate::model::contract::{Action, Exchange, Failure, Json, Phase, Reply, Step, reason};
use crate::model::invalid::Invalid;
use crate::model::options::StepOptions;
use crate::model::sha256::Sha256;
use crate::model::strict;
use crate::model::text::cut;
use crate::plugin::endpoint::Purpose;

/// Leaves room in a Secret, also for the result's base64.
const MAX_RESULT_BYTES: usize = 512 << 10;

/// The step `act`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Act {
    pub name: String,
    #[serde(default)]
    pub input: Value,
    #[serde(skip)]
    pub label: String,
}

/// One run of an action.
pub struct ActionRun {
    pub act: Act,
    pub key: String,
    pub now_ms: u64,
    pub took: Duration,
    pub returned: Result<Json, Failure>,
    /// What it read, sent and logged.
    pub trace: Trace,
}

impl Act {
    /// None for any other step.
    pub fn of(step: &Step) -> Result<Option<Self>, Invalid> {
        let Action::Extension(extension) = &step.action else { return Ok(None) };
        if extension.name != "act" {
            return Ok(None);
        }
        let act: Self = strict::from_json(&extension.arguments).map_err(|error| error.at("act"))?;
        let options: StepOptions = strict::options(step.options.as_deref())?;
        Ok(Some(Self { label: options.label.unwrap_or_else(|| act.name.clone()), ..act }))
    }

    /// Stored results hold this, so its value must never change.
    pub fn asked(&self) -> Sha256 {
        Sha256::of_json(json!([self.name, self.input]))
    }
}

/// Without the input, which may be secret.
impl fmt::Display for Act {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the action {}", self.name)?;
        if self.label == self.name { Ok(()) } else { write!(f, " ({})", cut(&self.label, 100)) }
    }
}

impl ActionRun {
    /// The result, as a pass is given it.
    pub fn reply(&self) -> Option<Reply> {
        Some(Reply { body: self.returned.as_ref().ok()?.clone().into(), ..Reply::default() })
    }
}

/// When and with which key an action runs.
pub(crate) struct Occasion {
    pub phase: Phase,
    pub key: String,
    pub now_ms: u64,
}

/// With no `outside`, its requests go to the pass's view, as in a replay.
pub(crate) async fn run(
    pass: &Pass,
    act: &Act,
    occasion: Occasion,
    outside: Option<Arc<dyn Outside>>,
) -> ActionRun {
    let Occasion { phase, key, now_ms } = occasion;
    let view = TracingView::new(pass.view.clone(), outside, Trace::default());
    let seed = Sha256::of(&[&pass.seed[..], act.label.as_bytes()].concat()).0;
    let own = Pass { view: view.clone(), now_ms, seed, ..pass.clone() };
    let observer = own.observer(&Memory::default(), Purpose::Action).await;
    let context = format!(
        r#"{{"controller":{},"parent":{},"phase":{},"input":{},"key":"{key}"}}"#,
        json!(pass.owner.controller),
        pass.owner.parent.json(),
        json!(phase),
        act.input
    );
    let returned = pass.program.code.act(observer, &pass.program.terms.limits, &act.name, &context).await;
    let returned = returned.and_then(check_result);
    let run = ActionRun { act: act.clone(), key, now_ms, took: Duration::ZERO, returned, trace: view.take() };
    // One that fails may have been given a key all the same, and may say what it was told.
    let changes =
        run.trace.probes.iter().filter(
            |(request, _)| matches!(&request.exchange, Exchange::Http { method, .. } if method != "GET"),
        );
    let told = changes.filter_map(|(_, answer)| answer.as_ref().ok().filter(|reply| reply.code < 300));
    told.chain(&run.reply()).for_each(|reply| pass.redactor.lock().watch_for_result(reply));
    run
}

fn check_result(text: Json) -> Result<Json, Failure> {
    if text.len() > MAX_RESULT_BYTES {
        let message = format!("its result has {} bytes, and the most is 512 KiB", text.len());
        return Err(Failure::new(reason::LIMIT_EXCEEDED, message));
    }
    match serde_json::from_str::<&RawValue>(&text) {
        Ok(json) => Ok(json.get().into()),
        Err(_) => Err(Failure::new(reason::INVALID, "its result is not JSON")),
    }
}
