//! A whole plugin: its CRDs, its controllers, its actions, its webhooks and what it asks to touch.

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::access::{Changes, Endpoint, Reads};
use crate::action::{Act, AnyAction};
use crate::controller::{AnyController, Controller};
use crate::crd::Crd;
use crate::failure::{Failure, Result};
use crate::json::{Fields, text};
use crate::kind::Resource;
use crate::metric::Metric;
use crate::pass::decode_config;
use crate::webhook::Webhook;

/// What the function given to [`export!`](crate::export) returns.
#[must_use]
pub struct Plugin {
    pub(crate) entries: Fields,
    pub(crate) crds: Vec<Crd>,
    pub(crate) controllers: Vec<AnyController>,
    pub(crate) webhooks: Vec<Webhook>,
    actions: Vec<AnyAction>,
}

impl Plugin {
    /// `name` is the plugin's identity in a cluster, and its file is `NAME.wasm`. `version` is for people.
    pub fn new(name: &str, version: &str) -> Self {
        let entries = Fields::default().with("name", name).with("version", version);
        Self { entries, crds: Vec::new(), controllers: Vec::new(), webhooks: Vec::new(), actions: Vec::new() }
    }

    /// Adds a CRD, which the host installs.
    pub fn crd(mut self, crd: Crd) -> Self {
        self.crds.push(crd);
        self
    }

    /// Adds a controller.
    pub fn controller<P: DeserializeOwned + 'static>(mut self, controller: Controller<P>) -> Self {
        self.controllers.push(controller.erase());
        self
    }

    /// Adds an action, which [`Step::act`](crate::Step::act) runs.
    pub fn action<A: Act>(mut self) -> Self {
        self.entries.push("actions", A::NAME);
        self.actions.push(AnyAction::of::<A>());
        self
    }

    /// Adds a metric, to which plans give values.
    pub fn metric(mut self, metric: Metric) -> Self {
        self.entries.push("metrics", metric.0);
        self
    }

    /// Adds an admission webhook, which the host serves and registers.
    pub fn webhook(mut self, webhook: Webhook) -> Self {
        self.webhooks.push(webhook);
        self
    }

    /// Asks to read a kind in the parent's namespace. A parent's children need no asking, nor does one of the
    /// plugin's own CRDs that is the parent of a controller.
    pub fn reads<K: Resource>(self) -> Self {
        self.reads_with(Reads::of::<K>())
    }

    /// Asks to read a kind, with namespaces or names.
    pub fn reads_with(self, reads: Reads) -> Self {
        self.ask("reads", reads.0)
    }

    /// Asks to change objects without owning them.
    pub fn changes(self, changes: Changes) -> Self {
        self.ask("changes", changes.0)
    }

    /// Asks to send probes to an endpoint.
    pub fn probes(self, endpoint: Endpoint) -> Self {
        self.ask("probes", endpoint.0)
    }

    /// Asks to send calls, and the requests of actions, to an endpoint.
    pub fn calls(self, endpoint: Endpoint) -> Self {
        self.ask("calls", endpoint.0)
    }

    fn ask(mut self, list: &str, entry: Fields) -> Self {
        self.entries.push(list, entry);
        self
    }

    /// The manifest, as the host gets it.
    pub fn manifest(&self) -> Value {
        let mut manifest = self.entries.clone();
        self.crds.iter().for_each(|crd| manifest.push("crds", crd.to_json()));
        self.controllers.iter().for_each(|controller| manifest.push("controllers", controller.entry.clone()));
        self.webhooks.iter().for_each(|webhook| manifest.push("webhooks", webhook.entry.clone()));
        manifest.into()
    }

    pub(crate) fn named(&self, name: &str) -> Result<&AnyController> {
        (self.controllers.iter().find(|controller| controller.entry.get("name") == name))
            .ok_or_else(|| Failure::new("NoController", format!("the plugin has no controller named {name}")))
    }

    pub(crate) fn action_named(&self, name: &str) -> Result<&AnyAction> {
        (self.actions.iter().find(|action| action.name == name))
            .ok_or_else(|| Failure::new("NoAction", format!("the plugin has no action named {name}")))
    }

    pub(crate) fn webhook_named(&self, name: &str) -> Result<&Webhook> {
        (self.webhooks.iter().find(|webhook| webhook.entry.get("name") == name))
            .ok_or_else(|| Failure::new("NoWebhook", format!("the plugin has no webhook named {name}")))
    }

    pub(crate) fn convert(&self, object: Value, api_version: &str) -> Result<Value> {
        let Some(crd) = self.crds.iter().find(|crd| crd.defines(&object)) else {
            let message = format!("the plugin has no CRD for {}", text(&object["kind"]));
            return Err(Failure::new("NoConversion", message));
        };
        crd.convert(object, api_version)
    }
}

/// A function that makes a [`Plugin`]. It runs at the start of every pass, and is one of:
///
/// - `fn() -> Plugin`
/// - `fn(C) -> Result<Plugin>`, where the administrator's `config` is decoded as a `C`. A `config` that does not
///   fit, or a failure, refuses the plugin with that message.
pub trait PluginFn<Arguments>: Make<Arguments> {}

impl<Arguments, F: Make<Arguments>> PluginFn<Arguments> for F {}

/// Outside the API, so that it can change.
pub trait Make<Arguments> {
    /// Calls the function, with the config if it takes one.
    fn __make(self, config: &dyn Fn() -> String) -> Result<Plugin>;
}

impl<F: FnOnce() -> Plugin> Make<()> for F {
    fn __make(self, _: &dyn Fn() -> String) -> Result<Plugin> {
        Ok(self())
    }
}

impl<C: DeserializeOwned, F: FnOnce(C) -> Result<Plugin>> Make<(C,)> for F {
    fn __make(self, config: &dyn Fn() -> String) -> Result<Plugin> {
        self(decode_config(&config())?)
    }
}
