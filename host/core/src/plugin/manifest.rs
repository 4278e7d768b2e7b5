//! The manifest: what a plugin is, and all that it asks to touch.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::contract::{HostError, Request, reason};
use crate::model::invalid::{Invalid, invalid};
use crate::model::kind::Kind;
use crate::model::marks::Owner;
use crate::model::object::Object;
use crate::model::options::ChildOptions;
use crate::model::selector::Selector;
use crate::model::{names, strict};
use crate::plugin::crd::Crd;
use crate::plugin::endpoint::{self, Endpoint, Purpose};
use crate::plugin::grant::{Verb, check_narrowing};
use crate::plugin::metric::{self, Metric};
use crate::plugin::webhook::Webhook;

/// A plugin's name and a controller's share the 63 characters of a finalizer's name.
const MAX_NAMES: usize = 62;
const MAX_PLUGIN_NAME: usize = 40;

/// What `describe` returns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Manifest {
    /// The plugin's identity in the cluster: a DNS label of at most 40 characters.
    pub name: String,
    /// Shown to people. The host tells versions apart by their digests.
    pub version: String,
    /// CustomResourceDefinitions in API form.
    #[serde(default)]
    #[schemars(with = "Vec<serde_json::Map<String, Value>>")]
    pub crds: Vec<Crd>,
    #[serde(default)]
    pub controllers: Vec<Controller>,
    /// What `get` and `find` may see, beside the plugin's own parent kinds and a parent's own children.
    #[serde(default)]
    pub reads: Vec<Reads>,
    /// What a plan may change without owning it. These kinds can be read too.
    #[serde(default)]
    pub changes: Vec<Changes>,
    /// Where a pass may ask questions outside the Kubernetes API.
    #[serde(default)]
    pub probes: Vec<Endpoint>,
    /// Where a plan may change something outside the Kubernetes API.
    #[serde(default)]
    pub calls: Vec<Endpoint>,
    /// The names of the functions that `act` runs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub actions: Vec<String>,
    /// The plugin's own metrics, which its plans give values.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub metrics: Vec<Metric>,
    /// Admission webhooks, which `admit` answers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub webhooks: Vec<Webhook>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Controller {
    /// A DNS label. Children and finalizers are keyed by it, so a new name is a new controller.
    pub name: String,
    pub parent: Parent,
    /// The kinds of this controller's children.
    #[serde(default)]
    pub owns: Vec<Owns>,
    /// Run passes in the `deleting` and `deselected` phases, and hold the parent until one has finished.
    #[serde(default)]
    pub finalize: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Parent {
    pub api_version: String,
    pub kind: String,
    /// Only objects with these labels, in `kubectl -l` syntax.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub selector: Option<Selector>,
    /// Whether the host writes the parent's status. By default it does for the plugin's own CRDs only.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<bool>,
    /// Passes get the parent without its status, so writing that needs no further pass.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub ignore_status: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Owns {
    pub api_version: String,
    pub kind: String,
    /// Namespaces beside the parent's; `*` is any that the grant allows.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub namespaces: Vec<String>,
    /// Only objects of these names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub names: Vec<String>,
    /// Subresources of the children that a plan may patch, such as `scale`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub subresources: Vec<String>,
    /// Defaults for each child of this kind.
    #[serde(default)]
    pub options: ChildOptions,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Reads {
    pub api_version: String,
    pub kind: String,
    /// Namespaces beside the parent's; `*` is any that the grant allows.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub namespaces: Vec<String>,
    /// Only objects of these names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub names: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Changes {
    pub api_version: String,
    pub kind: String,
    /// Any of `patch`, `delete` and `evict`.
    pub verbs: Vec<Verb>,
    /// Namespaces beside the parent's; `*` is any that the grant allows.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub namespaces: Vec<String>,
    /// Only objects of these names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub names: Vec<String>,
    /// Subresources that `patch` covers too, such as `scale` or `status`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub subresources: Vec<String>,
}

macro_rules! names_a_kind {
    ($($entry:ty),*) => {$(
        impl $entry {
            pub fn kind(&self) -> Kind {
                Kind::new(&self.api_version, &self.kind)
            }
        }
    )*};
}
names_a_kind!(Parent, Owns, Reads, Changes);

impl Controller {
    /// The kinds that it owns, and then those of `earlier` that it no longer does.
    pub fn owned<'a>(&self, earlier: impl IntoIterator<Item = &'a Kind>) -> Arc<[Kind]> {
        let mut kinds: Vec<Kind> = self.owns.iter().map(Owns::kind).collect();
        for kind in earlier {
            if !kinds.iter().any(|other| other.is_same(kind)) {
                kinds.push(kind.clone());
            }
        }
        kinds.into()
    }
}

impl Manifest {
    /// The controller at this position, with one of its parents.
    pub fn owner(&self, controller: usize, parent: Arc<Object>) -> Owner {
        let Controller { name, parent: of, .. } = &self.controllers[controller];
        Owner { plugin: self.name.clone(), controller: name.clone(), kind: of.kind(), parent }
    }

    pub fn parse(text: &str) -> Result<Self, Invalid> {
        // A manifest names no format: it grows by new keys and values, which an earlier host refuses.
        let unreadable = |error: Invalid| match ["unknown field `", "unknown variant `"]
            .iter()
            .any(|it| error.to_string().contains(it))
        {
            true => invalid!("{error} (if it is spelt right, the plugin needs a later homeostat)"),
            false => error,
        };
        let manifest: Self = strict::from_json(text).map_err(unreadable)?;
        manifest.validate()?;
        Ok(manifest)
    }

    /// The manifest's JSON Schema.
    pub fn schema() -> Value {
        schemars::schema_for!(Manifest).to_value()
    }

    pub fn controller(&self, name: &str) -> Option<&Controller> {
        self.controllers.iter().find(|controller| controller.name == name)
    }

    /// The plugin's own CRD for a kind.
    pub fn crd_of(&self, kind: &Kind) -> Option<&Crd> {
        self.crds.iter().find(|crd| crd.defines(kind))
    }

    pub fn writes_status(&self, controller: &Controller) -> bool {
        controller.parent.status.unwrap_or_else(|| self.crd_of(&controller.parent.kind()).is_some())
    }

    /// The entries that may allow a request.
    pub fn endpoints(&self, purpose: Purpose) -> Cow<'_, [Endpoint]> {
        match purpose {
            Purpose::Probe => Cow::Borrowed(&self.probes),
            Purpose::Call => Cow::Borrowed(&self.calls),
            Purpose::Action => [&self.calls[..], &self.probes].concat().into(),
        }
    }

    /// Refuses a request that no entry could allow, and says how to allow it.
    pub fn check_request(&self, request: &Request, purpose: Purpose) -> Result<(), HostError> {
        let Err(mut error) = endpoint::check(request, &self.endpoints(purpose)) else { return Ok(()) };
        if purpose == Purpose::Probe && endpoint::check(request, &self.calls).is_ok() {
            error.message +=
                ". It is under `calls`, so send it from an action; if it only reads, list it under `probes`";
        } else if let Some(entry) = Endpoint::allowing(request).filter(|_| error.is(reason::DENIED)) {
            let list = if purpose == Purpose::Probe { "probes" } else { "calls" };
            let entry = serde_json::json!(entry);
            error.message +=
                &format!(". To allow it, add {entry} to `{list}` in the manifest and in the grant");
        }
        Err(error)
    }

    /// True where a step may have a result to store.
    pub fn may_store_results(&self) -> bool {
        !self.actions.is_empty() || !self.calls.is_empty()
    }

    /// The CRDs whose versions `convert` converts.
    pub fn converted_crds(&self) -> impl Iterator<Item = &Crd> {
        self.crds.iter().filter(|crd| crd.is_converted())
    }

    /// True where a child may be a CRD, and so bring a kind that is not served yet.
    pub fn owns_crds(&self) -> bool {
        let mut owned = self.controllers.iter().flat_map(|controller| &controller.owns).map(Owns::kind);
        owned.any(|kind| (kind.group(), &*kind.kind) == ("apiextensions.k8s.io", "CustomResourceDefinition"))
    }

    /// True where the API server must be able to call the host, for admission or for conversion.
    pub fn needs_webhooks(&self) -> bool {
        !self.webhooks.is_empty() || self.converted_crds().next().is_some()
    }

    /// Every kind that the manifest names, with repeats.
    pub fn kinds(&self) -> impl Iterator<Item = Kind> {
        let parents = self.controllers.iter().map(|controller| controller.parent.kind());
        let owned = self.controllers.iter().flat_map(|controller| &controller.owns).map(Owns::kind);
        parents
            .chain(owned)
            .chain(self.reads.iter().map(Reads::kind))
            .chain(self.changes.iter().map(Changes::kind))
            .chain(self.webhooks.iter().map(Webhook::kind))
    }

    fn validate(&self) -> Result<(), Invalid> {
        check_plugin_name(&self.name)?;
        if self.version.is_empty() || self.version.len() > 100 || self.version.contains(char::is_control) {
            return Err(invalid!("version must be 1 to 100 characters on one line"));
        }
        once_each(self.crds.iter().map(Crd::name), "CRD")?;
        once_each(self.crds.iter().map(|crd| format!("{}.{}", crd.kind(), crd.group())), "a CRD's kind")?;
        once_each(self.controllers.iter().map(|controller| &controller.name), "controller")?;
        self.controllers.iter().try_for_each(|controller| self.validate_controller(controller))?;
        self.reads.iter().try_for_each(|reads| check_narrowing(&reads.namespaces, &reads.names))?;
        for changes in &self.changes {
            check_narrowing(&changes.namespaces, &changes.names)?;
            check_subresources(&changes.subresources)?;
            let is_change = |verb: &Verb| matches!(verb, Verb::Patch | Verb::Delete | Verb::Evict);
            if changes.verbs.is_empty() || !changes.verbs.iter().all(is_change) {
                return Err(invalid!("changes to {}: verbs must be patch, delete or evict", changes.kind()));
            } else if changes.verbs.contains(&Verb::Evict) && changes.kind() != Kind::new("v1", "Pod") {
                return Err(invalid!("changes to {}: only a Pod can be evicted", changes.kind()));
            }
        }
        self.probes.iter().chain(&self.calls).try_for_each(Endpoint::validate)?;
        once_each(self.actions.iter(), "action")?;
        if let Some(name) = self.actions.iter().find(|name| name.is_empty() || !names::is_label_value(name)) {
            return Err(invalid!(
                "action {name:?}: a name holds at most 63 letters, digits and inner `-`, `_` or `.`"
            ));
        }
        once_each(self.metrics.iter().map(|metric| metric.name.trim_end_matches("_total")), "metric")?;
        metric::validate(&self.metrics)?;
        once_each(self.webhooks.iter().map(|webhook| &webhook.name), "webhook")?;
        for webhook in &self.webhooks {
            webhook.validate()?;
            check_subresources(&webhook.subresources)?;
            once_each(webhook.subresources.iter(), "a webhook's subresource")?;
        }
        self.validate_kinds()
    }

    fn validate_controller(&self, controller: &Controller) -> Result<(), Invalid> {
        let name = &controller.name;
        if !names::is_label(name) || self.name.len() + name.len() > MAX_NAMES {
            return Err(invalid!(
                "controller {name:?}: a name holds lower-case letters, digits and dashes, \
                 and at most {MAX_NAMES} characters together with the plugin's"
            ));
        }
        once_each(controller.owns.iter().map(Owns::kind), &format!("in the owns of controller {name},"))?;
        for owns in &controller.owns {
            check_narrowing(&owns.namespaces, &owns.names)?;
            check_subresources(&owns.subresources)?;
        }
        Ok(())
    }

    fn validate_kinds(&self) -> Result<(), Invalid> {
        let mut seen: Vec<Kind> = Vec::new();
        for kind in self.kinds() {
            if seen.contains(&kind) {
                continue;
            }
            if !names::is_kind(&kind) {
                return Err(invalid!(
                    "{:?} in {:?} is not a kind and an API version",
                    kind.kind,
                    kind.api_version
                ));
            }
            // One cache serves a kind, so that a pass sees its own writes whichever way it reads.
            if let Some(other) = seen.iter().find(|other| other.is_same(&kind)) {
                return Err(invalid!("it names both {other} and {kind}; use one version throughout"));
            }
            if self.crd_of(&kind).is_some_and(|crd| !crd.serves(kind.version())) {
                return Err(invalid!("it names {kind}, but its CRD does not serve that version"));
            }
            seen.push(kind);
        }
        Ok(())
    }
}

/// Checks a name that is to identify a plugin.
pub fn check_plugin_name(name: &str) -> Result<(), Invalid> {
    if names::is_label(name) && name.len() <= MAX_PLUGIN_NAME {
        return Ok(());
    }
    Err(invalid!(
        "{name:?} cannot name a plugin: use at most {MAX_PLUGIN_NAME} lower-case letters, digits and dashes"
    ))
}

fn check_subresources(subresources: &[String]) -> Result<(), Invalid> {
    // These reach past the API server whatever the method, so they are no patches.
    const TUNNELS: [&str; 4] = ["proxy", "exec", "attach", "portforward"];
    match subresources.iter().find(|name| !names::is_label(name) || TUNNELS.contains(&name.as_str())) {
        Some(bad) => Err(invalid!("{bad:?} is not a subresource that can be patched")),
        None => Ok(()),
    }
}

fn once_each<T: std::fmt::Display>(items: impl Iterator<Item = T>, what: &str) -> Result<(), Invalid> {
    let mut seen = HashSet::new();
    match items.map(|item| item.to_string()).find(|item| !seen.insert(item.clone())) {
        Some(item) => Err(invalid!("{what} {item} is listed twice")),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn refusal(patch: Value) -> String {
        let mut manifest = json!({"name": "a", "version": "1"});
        json_patch::merge(&mut manifest, &patch);
        Manifest::parse(&manifest.to_string()).unwrap_err().to_string()
    }

    #[test]
    fn each_mistake_is_named() {
        let parent = json!({"apiVersion": "v1", "kind": "Pod"});
        let cases = [
            (json!({"controlers": []}), "did you mean `controllers`?"),
            (json!({"schedules": []}), "needs a later homeostat"),
            (
                json!({"reads": [{"apiVersion": "v1", "kind": "Secret", "names": [""]}]}),
                "not an object's name",
            ),
            (
                json!({"reads": [{"apiVersion": "v1", "kind": "Pod", "names": ["web-*"]}]}),
                "not an object's name",
            ),
            (json!({"changes": [{"apiVersion": "v1", "kind": "Node", "verbs": ["evict"]}]}), "only a Pod"),
            (json!({"name": "Web_App"}), "cannot name a plugin"),
            (
                json!({"controllers": [{"name": "c", "parent": parent}, {"name": "c", "parent": parent}]}),
                "twice",
            ),
            (json!({"controllers": [{"name": "c".repeat(62), "parent": parent}]}), "at most 62"),
            (json!({"controllers": [{"name": "c", "parent": parent, "own": []}]}), "controllers[0].own"),
            (json!({"reads": [{"apiVersion": "v1/../x", "kind": "Pod"}]}), "not a kind"),
            (
                json!({"reads": [{"apiVersion": "a.b/v1", "kind": "X"}, {"apiVersion": "a.b/v2", "kind": "X"}]}),
                "one version",
            ),
            (json!({"changes": [{"apiVersion": "v1", "kind": "Pod", "verbs": ["own"]}]}), "verbs must be"),
            (
                json!({"changes": [{"apiVersion": "v1", "kind": "Pod", "verbs": ["patch"], "subresources": ["proxy"]}]}),
                "\"proxy\"",
            ),
        ];
        for (patch, expected) in cases {
            let message = refusal(patch);
            assert!(message.contains(expected), "{message}");
        }
    }

    #[test]
    fn the_published_schema_is_current() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../wit/manifest.schema.json");
        let current = format!("{:#}\n", Manifest::schema());
        if std::env::var_os("UPDATE_SCHEMAS").is_some() {
            std::fs::write(path, &current).unwrap();
        }
        assert!(std::fs::read_to_string(path).unwrap() == current, "run the tests with UPDATE_SCHEMAS=1");
    }
}
