//! Write a Kubernetes operator as a homeostat plugin.
//!
//! A plugin says which children each parent should have. The host watches, diffs, writes and cleans up.
//!
//! ```
//! use homeostat_sdk::prelude::*;
//! use k8s_openapi::api::core::v1::ConfigMap;
//!
//! #[derive(serde::Deserialize, schemars::JsonSchema)]
//! struct GreetingSpec {
//!     who: String,
//! }
//!
//! impl Spec for GreetingSpec {
//!     const API_VERSION: &str = "example.com/v1";
//!     const KIND: &str = "Greeting";
//!     type Status = ();
//! }
//!
//! fn desire(greeting: &Custom<GreetingSpec>, _: &Pass) -> Result<Vec<Child>> {
//!     let data = json!({"text": format!("Hello, {}", greeting.spec.who)});
//!     Ok(vec![Child::of::<ConfigMap>(&greeting.metadata.name, json!({"data": data}))])
//! }
//!
//! fn plugin() -> Plugin {
//!     Plugin::new("greeter", "1.0.0")
//!         .crd(Crd::of::<GreetingSpec>())
//!         .controller(Controller::new("greeting", desire).owns::<ConfigMap>())
//! }
//!
//! homeostat_sdk::export!(plugin);
//!
//! // In a test the same plugin runs natively, and the `homeostat` command carries out its plan in memory.
//! let parent = json!({"metadata": {"name": "hi"}, "spec": {"who": "world"}});
//! let mut harness = homeostat_sdk::testing::Harness::new(plugin, parent);
//! harness.pass().unwrap();
//! assert_eq!(harness.object::<ConfigMap>("hi")["data"]["text"], "Hello, world");
//! ```

mod access;
mod action;
mod body;
mod child;
mod column;
mod component;
mod condition;
mod controller;
mod crd;
mod credentials;
mod custom;
mod diff;
mod failure;
mod generated;
#[cfg(any(test, all(feature = "heap", target_family = "wasm")))]
mod heap;
mod host;
mod http_client;
mod json;
mod kind;
mod metric;
mod pass;
mod patch;
mod pick;
mod plan;
mod plugin;
mod pod_user;
mod readiness;
mod request;
mod schedule;
mod schema;
mod storage;
mod stream;
#[cfg(not(target_family = "wasm"))]
pub mod testing;
mod version;
mod webhook;

pub use access::{Changes, Endpoint, Owns, Reads};
pub use action::{Act, ActionContext};
pub use body::Body;
pub use child::{Child, ChildOptions, Update};
pub use column::Column;
pub use condition::{Condition, ConditionStatus};
pub use controller::Controller;
pub use crd::Crd;
pub use credentials::{Aws, Credentials, OAuth2};
pub use custom::{Custom, Metadata, Spec};
pub use diff::{Change, Diff, Drift, State};
pub use failure::{Failure, HostError, Result, Retry};
pub use generated::GeneratedSecret;
pub use host::{Level, Query};
/// The types of [`HttpClient`]'s requests and responses.
pub use http;
pub use http_client::HttpClient;
pub use kind::{Kind, ObjectRef, Resource};
pub use metric::Metric;
pub use pass::{Pass, Phase};
pub use plan::{Action, PatchFormat, Plan, Propagation, Step, StepId};
pub use plugin::{Plugin, PluginFn};
pub use pod_user::PodUser;
pub use readiness::Readiness;
pub use request::{Exchange, Outcome, Reply, Request, StreamOp, Tls, Until};
pub use schedule::Schedule;
pub use storage::Storage;
pub use stream::Stream;
pub use version::Version;
pub use webhook::{Admission, Operation, Verdict, Webhook};

/// What nearly every plugin uses.
pub mod prelude {
    pub use serde_json::{Value, json};

    pub use crate::{
        Admission, Child, Column, Condition, Controller, Crd, Custom, Diff, Failure, Operation, Pass, Phase,
        Plan, Plugin, Result, Spec, State, Step, Verdict, Version, Webhook,
    };
}

/// For [`export!`] alone. It is no part of the API.
#[doc(hidden)]
pub mod __export {
    pub use crate::component::{Entry, bindings};
    pub use crate::plugin::Make;
}
