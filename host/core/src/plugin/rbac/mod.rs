//! The least RBAC with which the host can run a plugin.

mod delegation;
mod rights;
pub mod site;
#[cfg(test)]
mod tests;

use crate::model::kind::{Kind, Resource};
use crate::model::options::Update;
use crate::plugin::access::{self, Ask};
use crate::plugin::endpoint::Endpoint;
use crate::plugin::grant::{ANY, Grant, Verb};
use crate::plugin::manifest::Manifest;
use crate::plugin::{reachability, registration};
pub use delegation::{MissingRoles, missing_roles};
pub use rights::{Right, Rights};

const CRDS: (&str, &str) = ("apiextensions.k8s.io", "customresourcedefinitions");

/// What the host needs for one plugin, and what the plugin's service account does where it has one.
pub struct Rbac {
    pub host: Rights,
    pub account: Option<Rights>,
}

struct Builder<'a> {
    rbac: Rbac,
    /// Where the plugin's objects are: in these namespaces, or anywhere.
    places: Vec<Option<&'a str>>,
}

impl Builder<'_> {
    fn add(
        &mut self,
        by_host: bool,
        resource: &Resource,
        subresource: Option<&str>,
        names: &[String],
        verbs: &[&'static str],
    ) {
        let plural =
            subresource.map_or(resource.plural.clone(), |name| format!("{}/{name}", resource.plural));
        let needs = self.rbac.account.as_mut().filter(|_| !by_host).unwrap_or(&mut self.rbac.host);
        for place in if resource.namespaced { self.places.as_slice() } else { &[None] } {
            needs.add(*place, (resource.kind.group(), &plural), names, verbs);
        }
    }

    fn write(
        &mut self,
        resource: &Resource,
        subresource: Option<&str>,
        names: &[String],
        verbs: &[&'static str],
    ) {
        self.add(false, resource, subresource, names, verbs);
    }

    fn watch(&mut self, resource: &Resource, names: &[String]) {
        self.add(true, resource, None, names, &["list", "watch"]);
        self.add(false, resource, None, names, &[if names.is_empty() { "list" } else { "get" }]);
    }

    fn ask(&mut self, ask: &Ask, resource: &Resource) {
        let names = &ask.names;
        if matches!(ask.verb, Verb::Validate | Verb::Mutate) {
            return;
        }
        self.watch(resource, if ask.verb == Verb::Own { &[] } else { names });
        if ask.verb != Verb::Read {
            // To read an object again after a write has lost a race.
            self.add(true, resource, None, names, &["get"]);
        }
        match ask.verb {
            Verb::Parent | Verb::Read | Verb::Adopt | Verb::Validate | Verb::Mutate => {}
            Verb::Own => {
                self.write(resource, None, names, &["create", "patch", "delete"]);
                if ask.kind == Kind::new("v1", "Pod") {
                    self.write(resource, Some("eviction"), names, &["create"]);
                }
            }
            Verb::Patch => self.write(resource, None, names, &["patch"]),
            Verb::Delete => self.write(resource, None, names, &["delete"]),
            Verb::Evict => self.write(resource, Some("eviction"), names, &["create"]),
        }
        ask.subresources.iter().for_each(|name| self.write(resource, Some(name), names, &["patch"]));
    }
}

/// The namespaces that a plugin's objects are in, where none stands for the whole cluster.
fn places<'a>(grant: &'a Grant, host_namespace: &str) -> Vec<Option<&'a str>> {
    match grant.confinement() {
        Some(namespaces) => {
            namespaces.iter().map(String::as_str).filter(|name| *name != host_namespace).map(Some).collect()
        }
        None => vec![None],
    }
}

/// What it takes to install and replace a plugin's CRDs.
pub fn for_crds(manifest: &Manifest) -> Rights {
    let mut rights = Rights::default();
    for crd in &manifest.crds {
        rights.add(None, CRDS, &[crd.name().into()], &["get", "create", "patch"]);
        // Before a CRD is changed, all of its objects are checked for what they would lose.
        rights.add(None, (crd.group(), crd.plural()), &[], &["list"]);
        if crd.versions().nth(1).is_some() {
            // To migrate its objects when the next version of the plugin drops one.
            rights.add(None, (crd.group(), crd.plural()), &[], &["patch"]);
            rights.add(None, (CRDS.0, "customresourcedefinitions/status"), &[crd.name().into()], &["patch"]);
        }
    }
    rights
}

fn for_plugin(
    manifest: &Manifest,
    grant: &Grant,
    host_namespace: &str,
    resource: impl Fn(&Kind) -> Resource,
) -> Rbac {
    let places = places(grant, host_namespace);
    let rbac = Rbac { host: Rights::default(), account: grant.account().map(|_| Rights::default()) };
    let mut builder = Builder { rbac, places };
    for ask in access::asks(manifest).iter().filter(|ask| ask.verb != Verb::Adopt) {
        builder.ask(ask, &resource(&ask.kind));
    }
    let namespaced = |group: &str, plural: &str| {
        let kind = Kind::new(format!("{group}/v1").trim_start_matches('/'), "");
        Resource { kind, plural: plural.into(), namespaced: true, has_status: false }
    };
    for controller in &manifest.controllers {
        let parent = resource(&controller.parent.kind());
        let is_far = controller
            .owns
            .iter()
            .any(|owns| !owns.namespaces.is_empty() || !resource(&owns.kind()).namespaced);
        let inherits = !grant.take_over.finalizers.is_empty() || !grant.take_over.field_managers.is_empty();
        if controller.finalize || (parent.namespaced && is_far) || inherits {
            builder.write(&parent, None, &[], &["patch"]);
        }
        for owns in controller.owns.iter().filter(|owns| owns.options.update == Some(Update::Recreate)) {
            // The new body is first tried in a POST, which RBAC knows by no name.
            builder.write(&resource(&owns.kind()), None, &[], &["create"]);
        }
        if manifest.writes_status(controller) {
            builder.write(&parent, Some("status"), &[], &["patch"]);
        }
        if !controller.owns.is_empty() {
            // Some clusters ask for this before an owner reference may block its owner's deletion.
            builder.write(&parent, Some("finalizers"), &[], &["update"]);
        }
        match parent.namespaced {
            true => builder.add(true, &namespaced("", "events"), None, &[], &["get", "create", "patch"]),
            false => builder.rbac.host.add(Some("default"), ("", "events"), &[], &["get", "create", "patch"]),
        }
    }
    for endpoint in manifest.probes.iter().chain(&manifest.calls) {
        for (group, plural, verb) in endpoint.api_needs() {
            let names = if plural == "secrets" { secret_names(endpoint) } else { Vec::new() };
            let by_host = !matches!(plural, "pods/exec" | "secrets");
            builder.add(by_host, &namespaced(group, plural), None, &names, &[verb]);
        }
        let account = endpoint.credentials.as_ref().and_then(|login| login.account());
        if let Some((namespace, name)) = account.filter(|(namespace, _)| *namespace != host_namespace) {
            let writer = builder.rbac.account.as_mut().unwrap_or(&mut builder.rbac.host);
            writer.add(Some(namespace), ("", "serviceaccounts/token"), &[name.into()], &["create"]);
        }
    }

    let writer = builder.rbac.account.as_mut().unwrap_or(&mut builder.rbac.host);
    *writer = std::mem::take(writer).with(delegation::rights(manifest, grant, &builder.places));

    let host = &mut builder.rbac.host;
    let for_conversion = manifest.converted_crds().map(|_| reachability::type_for_conversion(manifest));
    for r#type in manifest.webhooks.iter().map(|webhook| webhook.r#type).chain(for_conversion) {
        let resource = registration::resource(r#type);
        let name = registration::configuration_name(&manifest.name, host_namespace);
        host.add(
            None,
            (resource.kind.group(), &resource.plural),
            &[name],
            &["get", "create", "patch", "delete"],
        );
    }
    if let Some((namespace, name)) = grant.account() {
        host.add(Some(namespace), ("", "serviceaccounts"), &[name.into()], &["impersonate"]);
        // The host asks whether the account may read what is cached, in each place where it caches.
        let watches: Vec<Right> = host.iter().filter(|right| right.verb == "watch").cloned().collect();
        for Right { namespace, .. } in watches {
            let reviews =
                if namespace.is_some() { "localsubjectaccessreviews" } else { "subjectaccessreviews" };
            host.add(namespace.as_deref(), ("authorization.k8s.io", reviews), &[], &["create"]);
        }
    }
    builder.rbac
}

/// RBAC has no patterns, so one among the names opens them all.
fn secret_names(endpoint: &Endpoint) -> Vec<String> {
    let names = endpoint.secrets.iter().map(|name| name.rsplit('/').next().unwrap_or(name));
    if names.clone().any(|name| name.contains(ANY)) { Vec::new() } else { names.map(Into::into).collect() }
}
