//! Runs one action of a plan, in a fresh instance that may change the outside world.

use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use serde_json::value::RawValue;

use super::act::Act;
use super::memory::Memory;
use super::pass::Pass;
use super::trace::{ActionRun, Trace, TracingView};
use super::writer::Outside;
use crate::model::contract::{Exchange, Failure, Json, Phase, reason};
use crate::model::sha256::Sha256;
use crate::plugin::endpoint::Purpose;

/// Leaves room in a Secret, also for the result's base64.
const MAX_RESULT_BYTES: usize = 512 << 10;

/// When and with which key an action runs.
pub(crate) struct Invocation {
    pub phase: Phase,
    pub key: String,
    pub now_ms: u64,
}

/// With no `outside`, its requests go to the pass's view, as in a replay.
pub(crate) async fn run(
    pass: &Pass,
    act: &Act,
    invocation: Invocation,
    outside: Option<Arc<dyn Outside>>,
) -> ActionRun {
    let Invocation { phase, key, now_ms } = invocation;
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
    // An action that fails may still have been issued a credential, and may quote the reply in its error.
    let changes = run.trace.probes.iter().filter(|(request, _)| is_http_write(&request.exchange));
    let replies = changes.filter_map(|(_, answer)| answer.as_ref().ok().filter(|reply| reply.code < 300));
    let config = &pass.program.terms.config;
    replies.chain(&run.reply()).for_each(|reply| pass.redactor.lock().watch_for_result(reply, config));
    run
}

fn is_http_write(exchange: &Exchange) -> bool {
    matches!(exchange, Exchange::Http { method, .. } if method != "GET")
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
