//! Joins a plugin to the server: it serves the server's calls with the plugin, and passes on the plugin's reads.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use serde_json::{Value, json};

use super::server::Server;
use super::wire;
use crate::controller::{Desired, Reported};
use crate::failure::{Failure, HostError, Result};
use crate::host::{Host, Level, Query};
use crate::json::{items, print, text};
use crate::kind::{Kind, ObjectRef};
use crate::pass::Phase;
use crate::plan::{Action, Plan};
use crate::plugin::{Plugin, PluginFn};
use crate::request::{Outcome, Reply, Request};
use crate::webhook::Reviewed;

type Answer = Rc<RefCell<dyn FnMut(&Request) -> Result<Reply, HostError>>>;
type Force = Box<dyn FnOnce(&mut [Reported])>;
type Log = Rc<RefCell<Vec<(Level, String)>>>;

pub(super) struct Session {
    /// The protocol's `state`, which goes with each call, since the server keeps nothing.
    pub state: Value,
    pub answer: Option<Answer>,
    pub log: Log,
    /// Edits to the next diff that `reconcile` is shown.
    pub forced: RefCell<Vec<Force>>,
    plugin: Plugin,
    /// Taken out during a call. A panic in the plugin thus ends the process, and the next call starts another.
    server: Cell<Option<Rc<Server>>>,
}

/// What the plugin has returned so far in one call.
#[derive(Default)]
struct Returned {
    desired: Option<Desired>,
    plan: Plan,
    failure: Option<Failure>,
    /// The first. It fails a step and not the pass, and the test gets it all the same.
    action_failure: Option<Failure>,
}

impl Session {
    /// Makes the plugin with the state's `config`, and has the server check its manifest.
    pub fn new<A>(server: Server, plugin: impl PluginFn<A>, mut state: Value) -> Result<Self> {
        let plugin = plugin.__make(&|| print(&state["config"]))?;
        state["manifest"] = plugin.manifest();
        state["nowMs"] = state["nowMs"].as_u64().unwrap_or(1_700_000_000_000).into();
        let server = Cell::new(Some(Rc::new(server)));
        let mut session =
            Self { state, answer: None, log: Log::default(), forced: RefCell::default(), plugin, server };
        session.update(json!({"call": "sync"}))?;
        Ok(session)
    }

    /// As [`Self::call`], and keeps the state that comes back, even from a pass that failed.
    pub fn update(&mut self, call: Value) -> Result<(Value, Plan)> {
        let (mut result, returned) = self.exchange(call)?;
        for key in ["parent", "objects", "memory"] {
            self.state[key] = result["state"][key].take();
        }
        returned.unless_failed(result)
    }

    /// As [`Self::update`], where a failure is the test's own mistake.
    #[track_caller]
    pub fn edit(&mut self, call: Value) {
        if let Err(failure) = self.update(call) {
            panic!("{failure}");
        }
    }

    /// Gives what the server returns, and the plan if `reconcile` ran.
    pub fn call(&self, call: Value) -> Result<(Value, Plan)> {
        let (result, returned) = self.exchange(call)?;
        returned.unless_failed(result)
    }

    fn exchange(&self, mut call: Value) -> Result<(Value, Returned)> {
        call["state"] = self.state.clone();
        let server = self.server.take().unwrap_or_else(|| Rc::new(Server::start()));
        let imports = Rc::new(Imports {
            server: server.clone(),
            config: print(&self.state["config"]),
            now_ms: self.state["nowMs"].as_u64().unwrap_or_default(),
            answer: self.answer.clone(),
            log: self.log.clone(),
        });
        let mut returned = Returned::default();
        let result = server.call(call, |callback| match callback["step"].as_u64() {
            Some(at) => match &returned.plan.steps()[at as usize].action {
                Action::Call(request) => imports.send(request),
                other => panic!("homeostat asked to send {other:?}"),
            },
            None => (self.run_plugin(callback, imports.clone(), &mut returned))
                .map_err(|failure| wire::failure(returned.failure.insert(failure))),
        });
        self.server.set(Some(server));
        Ok((result?, returned))
    }

    fn run_plugin(&self, call: &Value, host: Rc<dyn Host>, returned: &mut Returned) -> Result<Value> {
        match text(&call["call"]) {
            "desire" => {
                let controller = self.plugin.named(text(&call["controller"]))?;
                let desired =
                    controller.desire(&print(&call["parent"]), Phase::from_name(&call["phase"]), host)?;
                Ok(returned.desired.insert(desired).children.iter().map(wire::child).collect())
            }
            "reconcile" => {
                let desired = returned.desired.take().expect("the host calls desire before reconcile");
                let mut diff: Vec<_> = items(&call["diff"]).iter().map(wire::to_change).collect();
                self.forced.take().into_iter().for_each(|force| force(&mut diff));
                returned.plan = desired.reconcile(diff)?;
                Ok(wire::plan(&returned.plan))
            }
            "act" => {
                let result =
                    self.plugin.action_named(text(&call["name"]))?.act(call["context"].clone(), host);
                result.inspect_err(|failure| _ = returned.action_failure.get_or_insert(failure.clone()))
            }
            "admit" => {
                let webhook = self.plugin.webhook_named(text(&call["webhook"]))?;
                let Reviewed { verdict, patch } = webhook.review(call["request"].clone(), host)?;
                let patch = (!patch.is_empty()).then_some(patch);
                Ok(json!({"denial": verdict.denial, "patch": patch, "warnings": verdict.warnings}))
            }
            "convert" => self.plugin.convert(call["object"].clone(), text(&call["apiVersion"])),
            other => panic!("homeostat called {other} out of turn"),
        }
    }
}

impl Returned {
    /// The plugin's own failure is given as it made it, with its `retry` and `status`.
    fn unless_failed(self, result: Value) -> Result<(Value, Plan)> {
        if let Some(failure) = self.action_failure {
            return Err(failure);
        }
        let Some(error) = wire::to_error(&result["failure"]) else { return Ok((result, self.plan)) };
        Err(self.failure.filter(|_| result["failure"]["byPlugin"] == true).unwrap_or_else(|| error.into()))
    }
}

struct Imports {
    server: Rc<Server>,
    config: String,
    now_ms: u64,
    answer: Option<Answer>,
    log: Log,
}

impl Imports {
    /// The test's answer to a probe or a call.
    fn send(&self, request: &Request) -> Result<Value, Value> {
        let Some(answer) = &self.answer else { return Ok(Value::Null) };
        answer.borrow_mut()(request).map(wire::reply).map_err(wire::error)
    }

    fn list(&self, call: Value) -> Result<Vec<String>, HostError> {
        Ok(items(&self.server.ask(call)?).iter().map(print).collect())
    }
}

impl Host for Imports {
    fn config(&self) -> String {
        self.config.clone()
    }

    fn get(&self, target: &ObjectRef) -> Result<Option<String>, HostError> {
        let object = self.server.ask(json!({"call": "get", "target": wire::target(target)}))?;
        Ok((!object.is_null()).then(|| print(&object)))
    }

    fn find(&self, Query { kind, namespace, labels }: &Query) -> Result<Vec<String>, HostError> {
        let call = kind.fields().with("call", "find");
        self.list(call.with("namespace", namespace.clone()).with("labels", labels.clone()).into())
    }

    fn children(&self, kind: &Kind) -> Result<Vec<String>, HostError> {
        self.list(kind.fields().with("call", "children").into())
    }

    fn probe(&self, request: Request) -> Result<Reply, HostError> {
        let call = json!({"call": "probe", "request": wire::request(&request)});
        Ok(wire::to_reply(&self.server.call(call, |_| self.send(&request))?))
    }

    fn last_outcomes(&self) -> Vec<Outcome> {
        let outcomes = self.server.ask(json!({"call": "outcomes"})).expect("the plugin is running");
        items(&outcomes).iter().map(wire::to_outcome).collect()
    }

    fn now_ms(&self) -> u64 {
        self.now_ms
    }

    fn random_bytes(&self, count: u32) -> Vec<u8> {
        let hex = self.server.ask(json!({"call": "random", "count": count})).expect("the plugin is running");
        let byte =
            |at| u8::from_str_radix(&text(&hex)[at..at + 2], 16).expect("the server sends hexadecimal");
        (0..text(&hex).len()).step_by(2).map(byte).collect()
    }

    fn log(&self, level: Level, message: &str) {
        self.log.borrow_mut().push((level, message.to_owned()));
    }
}
