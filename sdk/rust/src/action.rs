//! Actions: functions of the plugin that change something outside the cluster.

use std::rc::Rc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::failure::{Failure, Result};
use crate::host::Host;
use crate::json::{decode, encode, text};
use crate::kind::ObjectRef;
use crate::pass::{Pass, Phase};

/// An action, implemented for the type of its input.
///
/// [`Plugin::action`](crate::Plugin::action) declares it, [`Step::act`](crate::Step::act) plans it, and a later
/// pass finds what it returned with [`Pass::result`].
///
/// ```
/// # use homeostat_sdk::{Act, ActionContext, HttpClient, http, prelude::*};
/// #[derive(serde::Serialize, serde::Deserialize)]
/// struct CreateBucket {
///     name: String,
/// }
///
/// impl Act for CreateBucket {
///     const NAME: &str = "create-bucket";
///     type Output = Value;
///
///     fn run(self, context: &ActionContext, pass: &Pass) -> Result<Value> {
///         let request = http::Request::post("https://api.example.com/buckets")
///             .header("idempotency-key", context.key())
///             .body(json!({"name": self.name}))?;
///         let response = HttpClient::new(pass).send(request)?;
///         if !response.status().is_success() {
///             return Err(Failure::new("Refused", format!("the service answered {}", response.status())));
///         }
///         Ok(response.body().json()?)
///     }
/// }
/// ```
pub trait Act: Serialize + DeserializeOwned {
    /// Its name in the manifest, and the label of a step that has no other.
    const NAME: &str;
    /// Its result, which the host stores until a plan has put it to use. A result of `()` needs no reading.
    type Output: Serialize + DeserializeOwned;

    /// Runs in a fresh instance, and may send what the plugin's `calls` and `probes` allow.
    ///
    /// It reads through `pass` as a pass does, but sees no outcomes or results.
    fn run(self, context: &ActionContext, pass: &Pass) -> Result<Self::Output>;
}

/// What an action is told besides its input.
pub struct ActionContext {
    key: String,
    parent: Value,
}

impl ActionContext {
    /// The idempotency key. A retry has the same one, so pass it on wherever the API takes one.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// The parent, as any type that fits it.
    pub fn parent<P: DeserializeOwned>(&self) -> Result<P> {
        decode(self.parent.clone()).map_err(|cause| undecodable("the parent", &cause))
    }
}

/// An action without its types.
pub(crate) struct AnyAction {
    pub name: &'static str,
    run: fn(Value, &ActionContext, &Pass) -> Result<Value>,
}

impl AnyAction {
    pub fn of<A: Act>() -> Self {
        let run = |input: Value, context: &ActionContext, pass: &Pass| {
            let action: A = decode(input).map_err(|cause| undecodable("the action's input", &cause))?;
            action.run(context, pass).map(encode)
        };
        Self { name: A::NAME, run }
    }

    /// `context` is the contract's.
    pub fn act(&self, mut context: Value, host: Rc<dyn Host>) -> Result<Value> {
        let (input, parent) = (context["input"].take(), context["parent"].take());
        let pass = Pass::new(host, ObjectRef::of(&parent), Phase::from_name(&context["phase"]));
        (self.run)(input, &ActionContext { key: text(&context["key"]).to_owned(), parent }, &pass)
    }
}

fn undecodable(what: &str, cause: &str) -> Failure {
    Failure::new("Undecodable", format!("{what} cannot be decoded: {cause}"))
}
