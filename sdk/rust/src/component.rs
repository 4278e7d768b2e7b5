//! The contract's bindings, and the one place where they meet the SDK's own types.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use bindings::exports::homeostat::plugin::{actions, admission, conversion, reconciler as wit};
use bindings::homeostat::plugin::{log, observe, types};
use serde_json::Value;

use crate::controller::{Desired, Reported, discard};
use crate::diff::{Drift, State};
use crate::failure::{Failure, HostError, Result, Retry};
use crate::host::{Host, Level, Query};
use crate::json::{Fields, parse, print};
use crate::kind::{Kind, ObjectRef};
use crate::pass::Phase;
use crate::plan::{Action, PatchFormat, Plan, Step};
use crate::plugin::Plugin;
use crate::request::{Exchange, Outcome, Reply, Request};
use crate::webhook::Reviewed;

#[allow(missing_docs, unsafe_code)]
pub mod bindings {
    wit_bindgen::generate!({
        path: "wit",
        world: "plugin-with-actions",
        pub_export_macro: true,
        export_macro_name: "export_world",
    });
}

/// Makes this crate a plugin. It takes a [`PluginFn`](crate::PluginFn), and does nothing in a native build.
#[macro_export]
macro_rules! export {
    ($plugin:expr) => {
        const _: () = {
            #[allow(dead_code)]
            struct __Exported;

            impl $crate::__export::Entry for __Exported {
                fn plugin(config: &dyn Fn() -> ::std::string::String) -> $crate::Result<$crate::Plugin> {
                    $crate::__export::Make::__make($plugin, config)
                }
            }

            // A native build has no other use for the function, and would call it dead code.
            let _ = <__Exported as $crate::__export::Entry>::plugin;

            #[cfg(target_family = "wasm")]
    $crate::__export::bindings::export_world!(__Exported with_types_in $crate::__export::bindings);
        };
    };
}

/// Implemented by [`export!`].
pub trait Entry {
    /// Calls the plugin's function.
    fn plugin(config: &dyn Fn() -> String) -> Result<Plugin>;
}

thread_local! {
    /// The host runs both halves of a pass in one instance.
    static DESIRED: RefCell<Option<Desired>> = const { RefCell::new(None) };
}

impl<E: Entry> wit::Guest for E {
    fn describe() -> Result<String, String> {
        let plugin = E::plugin(&observe::config).map_err(|failure| failure.message)?;
        Ok(plugin.manifest().to_string())
    }

    fn desire(context: wit::Context) -> Result<Vec<wit::Child>, types::Failure> {
        let plugin = E::plugin(&observe::config).map_err(failure)?;
        let desired = desire(&plugin, context).map_err(failure)?;
        discard(plugin);
        let children = desired.children.iter().map(|child| wit::Child {
            body: print(&child.body),
            options: child.options.0.clone().into_options(),
        });
        let children = children.collect();
        DESIRED.set(Some(desired));
        Ok(children)
    }

    fn reconcile(_: wit::Context, diff: Vec<wit::Change>) -> Result<wit::Plan, types::Failure> {
        let desired = DESIRED.take().expect("the host calls desire before reconcile");
        desired.reconcile(diff.into_iter().map(change).collect()).map(plan).map_err(failure)
    }
}

impl<E: Entry> admission::Guest for E {
    fn admit(webhook: String, request: String) -> Result<admission::Verdict, types::Failure> {
        let review = || {
            E::plugin(&observe::config)?.webhook_named(&webhook)?.review(body(&request)?, Rc::new(Imports))
        };
        let Reviewed { verdict, patch } = review().map_err(failure)?;
        let patch = (!patch.is_empty()).then(|| Value::from(patch).to_string());
        Ok(admission::Verdict { denial: verdict.denial, patch, warnings: verdict.warnings, options: None })
    }
}

impl<E: Entry> conversion::Guest for E {
    fn convert(object: String, api_version: String) -> Result<String, types::Failure> {
        let convert = || E::plugin(&observe::config)?.convert(body(&object)?, &api_version);
        convert().map(|object| object.to_string()).map_err(failure)
    }
}

impl<E: Entry> actions::Guest for E {
    fn act(name: String, context: String) -> Result<String, types::Failure> {
        let act = || E::plugin(&observe::config)?.action_named(&name)?.act(body(&context)?, Rc::new(Imports));
        act().map(|result| print(&result)).map_err(failure)
    }
}

fn body(text: &str) -> Result<Value> {
    parse(text).map_err(|cause| Failure::new("Undecodable", format!("the object cannot be decoded: {cause}")))
}

fn desire(plugin: &Plugin, context: wit::Context) -> Result<Desired> {
    let phase = match context.phase {
        wit::Phase::Active => Phase::Active,
        wit::Phase::Deleting => Phase::Deleting,
        wit::Phase::Deselected => Phase::Deselected,
    };
    plugin.named(&context.controller)?.desire(&context.parent, phase, Rc::new(Imports))
}

struct Imports;

impl Host for Imports {
    fn config(&self) -> String {
        observe::config()
    }

    fn get(&self, target: &ObjectRef) -> Result<Option<String>, HostError> {
        observe::get(&object_ref(target.clone())).map_err(host_error)
    }

    fn find(&self, query: &Query) -> Result<Vec<String>, HostError> {
        let Query { kind: Kind { api_version, kind }, namespace, labels } = query.clone();
        observe::find(&observe::Query { api_version, kind, namespace, labels, options: None })
            .map_err(host_error)
    }

    fn children(&self, kind: &Kind) -> Result<Vec<String>, HostError> {
        observe::children(&kind.api_version, &kind.kind).map_err(host_error)
    }

    fn probe(&self, asked: Request) -> Result<Reply, HostError> {
        observe::probe(&request(asked)).map(reply).map_err(host_error)
    }

    fn last_outcomes(&self) -> Vec<Outcome> {
        let outcome = |outcome: observe::Outcome| Outcome {
            label: outcome.label,
            reply: outcome.reply.map(reply),
            error: outcome.error.map(host_error),
        };
        observe::last_outcomes().into_iter().map(outcome).collect()
    }

    fn now_ms(&self) -> u64 {
        observe::now_ms()
    }

    fn random_bytes(&self, count: u32) -> Vec<u8> {
        observe::random_bytes(count)
    }

    fn log(&self, level: Level, message: &str) {
        let level = match level {
            Level::Debug => log::Level::Debug,
            Level::Info => log::Level::Info,
            Level::Warn => log::Level::Warn,
            Level::Error => log::Level::Error,
        };
        log::write(level, message);
    }
}

fn value(json: Option<String>) -> Option<Value> {
    parse(&json?).ok()
}

fn change(change: wit::Change) -> Reported {
    let drift = |wit::Drift { path, desired, actual, manager }| Drift {
        path,
        desired: value(desired),
        actual: value(actual),
        manager,
    };
    let state = match change.state {
        wit::State::InSync => State::InSync,
        wit::State::Missing => State::Missing,
        wit::State::Drifted(fields) => State::Drifted(fields.into_iter().map(drift).collect()),
        wit::State::Surplus => State::Surplus,
        wit::State::Terminating => State::Terminating,
        wit::State::Foreign(owner) => State::Foreign(owner),
        wit::State::Blocked(error) => State::Blocked(host_error(error)),
        wit::State::Extension(types::Extension { name, arguments }) => {
            State::Extension { name, arguments: value(Some(arguments)).unwrap_or_default() }
        }
    };
    let types::ObjectRef { api_version, kind, namespace, name } = change.target;
    Reported {
        target: ObjectRef { api_version, kind, namespace, name },
        state,
        outdated: change.outdated,
        options: value(change.options).unwrap_or_default(),
    }
}

fn host_error(types::HostError { reason, message, maybe_applied }: types::HostError) -> HostError {
    HostError { reason, message, maybe_applied }
}

fn reply(types::Reply { code, headers, body, error_output, options: _ }: types::Reply) -> Reply {
    let headers = headers.into_iter().map(|header| (header.name, header.value)).collect();
    Reply { code, headers, body, error_output }
}

fn object_ref(ObjectRef { api_version, kind, namespace, name }: ObjectRef) -> types::ObjectRef {
    types::ObjectRef { api_version, kind, namespace, name }
}

/// Rounded up, so that a pass never runs before the time that it waits for.
pub(crate) fn millis(duration: Duration) -> u64 {
    let rest = u64::from(duration.subsec_nanos().div_ceil(1_000_000));
    duration.as_secs().saturating_mul(1000).saturating_add(rest)
}

fn failure(Failure { reason, message, retry, status }: Failure) -> types::Failure {
    let retry = match retry {
        Retry::Backoff => types::Retry::Backoff,
        Retry::After(delay) => types::Retry::AfterMs(millis(delay)),
        Retry::OnChange => types::Retry::OnChange,
    };
    types::Failure { reason, message, retry, status: status.map(|status| status.to_string()), options: None }
}

fn plan(plan: Plan) -> wit::Plan {
    wit::Plan {
        status: plan.whole_status().as_ref().map(print),
        again_in_ms: plan.delay().map(millis),
        finished: plan.is_finished(),
        options: plan.options().into_options(),
        steps: plan.into_steps().into_iter().map(step).collect(),
    }
}

fn step(Step { action, after, options, .. }: Step) -> wit::Step {
    let action = match action {
        Action::Apply(target) => wit::Action::Apply(object_ref(target)),
        Action::Adopt(target) => wit::Action::Adopt(object_ref(target)),
        Action::Release(target) => wit::Action::Release(object_ref(target)),
        Action::Delete(target) => wit::Action::Delete(object_ref(target)),
        Action::Evict(target) => wit::Action::Evict(object_ref(target)),
        Action::Patch { target, subresource, format, body } => wit::Action::Patch(wit::Patch {
            target: object_ref(target),
            subresource,
            format: match format {
                PatchFormat::Apply => wit::PatchFormat::Apply,
                PatchFormat::Merge => wit::PatchFormat::Merge,
                PatchFormat::Strategic => wit::PatchFormat::Strategic,
                PatchFormat::JsonPatch => wit::PatchFormat::JsonPatch,
            },
            body: body.to_string(),
        }),
        Action::Call(asked) => wit::Action::Call(request(asked)),
        Action::Act { name, input } => {
            let arguments = Fields::default().with("name", name).with("input", input);
            wit::Action::Extension(extension("act".into(), &arguments.into()))
        }
        Action::Emit { warning, reason, message } => {
            wit::Action::Emit(wit::Event { warning, reason, message })
        }
        Action::Extension { name, arguments } => wit::Action::Extension(extension(name, &arguments)),
    };
    wit::Step { action, after, options: options.into_options() }
}

fn extension(name: String, arguments: &Value) -> types::Extension {
    types::Extension { name, arguments: arguments.to_string() }
}

fn request(Request { exchange, options }: Request) -> types::Request {
    let exchange = match exchange {
        Exchange::Http { method, url, headers, body } => {
            let headers = headers.into_iter().map(|(name, value)| types::Header { name, value }).collect();
            types::Exchange::Http(types::HttpRequest { method, url, headers, body })
        }
        Exchange::Tcp { host, port, send } => types::Exchange::Tcp(types::TcpRequest { host, port, send }),
        Exchange::Exec { pod, container, command, stdin } => {
            types::Exchange::Exec(types::ExecRequest { pod: object_ref(pod), container, command, stdin })
        }
        Exchange::Stream { id, host, port, op } => {
            types::Exchange::Extension(extension("stream".into(), &op.arguments(id, &host, port)))
        }
        Exchange::Extension { name, arguments } => types::Exchange::Extension(extension(name, &arguments)),
    };
    types::Request { exchange, options: options.into_options() }
}
