//! The bindings generated from `wit/plugin.wit`, and their conversion to and from core's types.

use homeostat_core::model::contract as core;
use wasmtime::component::{ComponentType, Lift};

pub use self::generated::exports::homeostat::plugin::reconciler;
pub use self::generated::homeostat::plugin::{log, observe, types};
pub use self::generated::{Plugin, PluginPre};

mod generated {
    wasmtime::component::bindgen!({
        path: "wit",
        world: "plugin",
        imports: {
            "homeostat:plugin/observe.get": async | trappable,
            "homeostat:plugin/observe.find": async | trappable,
            "homeostat:plugin/observe.children": async | trappable,
            "homeostat:plugin/observe.probe": async | trappable,
            default: trappable,
        },
        exports: { default: async },
    });
}

/// The optional exports, each as its interface and its function.
pub const ADMIT: (&str, &str) = ("homeostat:plugin/admission@1.0.0", "admit");
pub const CONVERT: (&str, &str) = ("homeostat:plugin/conversion@1.0.0", "convert");
pub const ACT: (&str, &str) = ("homeostat:plugin/actions@1.0.0", "act");

/// The contract's `verdict`. Generated bindings would require every optional export, and a plugin may have just one.
#[derive(ComponentType, Lift)]
#[component(record)]
pub struct AdmitResult {
    pub denial: Option<String>,
    pub patch: Option<String>,
    pub warnings: Vec<String>,
    pub options: Option<String>,
}

/// What an optional export returns. Each takes two strings.
pub type OptionalResult<T> = (Result<T, types::Failure>,);

/// Converts between records whose fields have the same names. `=> f` says how, where `into` will not do.
macro_rules! records {
    ($($from:ty => $to:ty { $($field:ident $(=> $how:expr)?),* })*) => {$(
        impl From<$from> for $to {
            fn from(from: $from) -> Self {
                Self { $($field: records!(@field from.$field $(, $how)?)),* }
            }
        }
    )*};
    (@field $value:expr) => { $value.into() };
    (@field $value:expr, $how:expr) => { $how($value) };
}

fn each<A, B: From<A>>(items: Vec<A>) -> Vec<B> {
    items.into_iter().map(B::from).collect()
}

fn maybe<A, B: From<A>>(item: Option<A>) -> Option<B> {
    item.map(B::from)
}

// From the plugin.
records! {
    types::ObjectRef => core::ObjectRef { api_version, kind, namespace, name }
    types::Failure => core::Failure { reason, message, retry, status, options }
    types::Request => core::Request { exchange, options }
    types::Header => core::Header { name, value }
    types::Extension => core::Extension { name, arguments }
    observe::Query => core::Query { api_version, kind, namespace, labels, options }
    reconciler::Child => core::Child { body, options }
    reconciler::Step => core::Step { action, after, options }
    reconciler::Patch => core::Patch { target, subresource, format, body }
    reconciler::Event => core::Event { warning, reason, message }
    reconciler::Plan => core::Plan { steps => each, status, again_in_ms, finished, options }
}

impl From<types::Retry> for core::Retry {
    fn from(retry: types::Retry) -> Self {
        match retry {
            types::Retry::Backoff => Self::Backoff,
            types::Retry::AfterMs(ms) => Self::AfterMs(ms),
            types::Retry::OnChange => Self::OnChange,
        }
    }
}

impl From<types::Exchange> for core::Exchange {
    fn from(exchange: types::Exchange) -> Self {
        match exchange {
            types::Exchange::Http(types::HttpRequest { method, url, headers, body }) => {
                Self::Http { method, url, headers: each(headers), body }
            }
            types::Exchange::Tcp(types::TcpRequest { host, port, send }) => Self::Tcp { host, port, send },
            types::Exchange::Exec(types::ExecRequest { pod, container, command, stdin }) => {
                Self::Exec { pod: pod.into(), container, command, stdin }
            }
            types::Exchange::Extension(extension) => Self::Extension(extension.into()),
        }
    }
}

impl From<log::Level> for core::Level {
    fn from(level: log::Level) -> Self {
        match level {
            log::Level::Debug => Self::Debug,
            log::Level::Info => Self::Info,
            log::Level::Warn => Self::Warn,
            log::Level::Error => Self::Error,
        }
    }
}

impl From<reconciler::Action> for core::Action {
    fn from(action: reconciler::Action) -> Self {
        use reconciler::Action;
        match action {
            Action::Apply(target) => Self::Apply(target.into()),
            Action::Adopt(target) => Self::Adopt(target.into()),
            Action::Release(target) => Self::Release(target.into()),
            Action::Delete(target) => Self::Delete(target.into()),
            Action::Evict(target) => Self::Evict(target.into()),
            Action::Patch(patch) => Self::Patch(patch.into()),
            Action::Call(request) => Self::Call(request.into()),
            Action::Emit(event) => Self::Emit(event.into()),
            Action::Extension(extension) => Self::Extension(extension.into()),
        }
    }
}

impl From<reconciler::PatchFormat> for core::PatchFormat {
    fn from(format: reconciler::PatchFormat) -> Self {
        match format {
            reconciler::PatchFormat::Apply => Self::Apply,
            reconciler::PatchFormat::Merge => Self::Merge,
            reconciler::PatchFormat::Strategic => Self::Strategic,
            reconciler::PatchFormat::JsonPatch => Self::JsonPatch,
        }
    }
}

// To the plugin.
records! {
    core::ObjectRef => types::ObjectRef { api_version, kind, namespace, name }
    core::HostError => types::HostError { reason, message, maybe_applied }
    core::Header => types::Header { name, value }
    core::Reply => types::Reply { code, headers => each, body, error_output, options }
    core::Outcome => observe::Outcome { label, reply => maybe, error => maybe }
    core::Context => reconciler::Context { controller, parent, phase, options }
    core::Change => reconciler::Change { target, state, outdated, options }
    core::Drift => reconciler::Drift { path, desired, actual, manager }
}

impl From<core::Phase> for reconciler::Phase {
    fn from(phase: core::Phase) -> Self {
        match phase {
            core::Phase::Active => Self::Active,
            core::Phase::Deleting => Self::Deleting,
            core::Phase::Deselected => Self::Deselected,
        }
    }
}

impl From<core::State> for reconciler::State {
    fn from(state: core::State) -> Self {
        match state {
            core::State::InSync => Self::InSync,
            core::State::Missing => Self::Missing,
            core::State::Drifted(drift) => Self::Drifted(each(drift)),
            core::State::Surplus => Self::Surplus,
            core::State::Terminating => Self::Terminating,
            core::State::Foreign(owner) => Self::Foreign(owner),
            core::State::Blocked(error) => Self::Blocked(error.into()),
        }
    }
}
