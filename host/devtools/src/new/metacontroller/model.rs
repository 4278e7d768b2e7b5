//! All that the plugin is made of: the controllers, the servers of their hooks, and the kinds that they name.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use homeostat_core::model::json::{items, text};
use homeostat_core::model::kind::{Kind, Resource};
use homeostat_core::plugin::grant::ANY;
use serde_json::Value;

use super::pod::Pod;
use super::server::Server;
use super::sources::{GROUP, name_of};
use super::webhook::{Token, Webhook};
use super::{kinds, reads};

#[derive(Default)]
pub(super) struct Model {
    pub controllers: Vec<Controller>,
    /// Those of the parents, which the plugin installs.
    pub crds: Vec<Value>,
    pub servers: Vec<Server>,
    /// The workload of each server.
    pub workloads: Vec<Value>,
    pub parents: BTreeSet<Kind>,
    /// The resources that the SDK would not know, by their plurals.
    pub kinds: BTreeMap<String, Resource>,
    pub reads: BTreeMap<Kind, Read>,
}

pub(super) struct Controller {
    pub object: Value,
    pub hooks: Vec<Hook>,
}

pub(super) struct Hook {
    pub name: &'static str,
    /// Its position among the servers.
    pub server: usize,
    pub webhook: Webhook,
}

pub(super) struct Read {
    pub resource: Resource,
    /// Beside the parent's.
    pub namespaces: BTreeSet<String>,
}

impl Controller {
    /// The rules for its parents, and those for its children.
    fn rules(&self) -> (&[Value], &[Value]) {
        let spec = &self.object["spec"];
        if self.object["kind"] == "DecoratorController" {
            (items(&spec["resources"]), items(&spec["attachments"]))
        } else {
            (std::slice::from_ref(&spec["parentResource"]), items(&spec["childResources"]))
        }
    }
}

impl Model {
    pub fn of(objects: &[Value], from: &Path) -> Result<Self> {
        let mut controllers = Vec::new();
        for object in objects.iter().filter(|object| is_controller(object)) {
            controllers.push(controller(object)?);
        }
        ensure!(!controllers.is_empty(), "it has no CompositeController or DecoratorController");
        let names: BTreeSet<&str> = controllers.iter().map(|it| name_of(&it.object)).collect();
        ensure!(
            names.len() == controllers.len(),
            "two controllers have the same name. Make a project of each"
        );
        let hooks = controllers.iter().flat_map(|controller| &controller.hooks);
        let tokens: Vec<Token> = hooks.filter_map(|hook| hook.webhook.token.clone()).collect();
        let crds: Vec<&Value> =
            objects.iter().filter(|it| it["kind"] == "CustomResourceDefinition").collect();
        let beside =
            if from.is_dir() { from.to_owned() } else { Path::new(".").join(from.with_file_name("")) };

        let mut model = Self::default();
        for controller in &mut controllers {
            for hook in &mut controller.hooks {
                let server = model.server(&hook.webhook, objects, &tokens, &beside);
                hook.server = server.with_context(|| describe(&controller.object, hook.name))?;
            }
            for rule in controller.rules().0 {
                let own = crds
                    .iter()
                    .find(|crd| kinds::defines(crd, text(&rule["apiVersion"]), text(&rule["resource"])));
                if let Some(&crd) = own.filter(|crd| !model.crds.contains(crd)) {
                    model.crds.push(crd.clone());
                }
            }
        }
        model.check_servers()?;
        for controller in &controllers {
            model.add_kinds(controller, &crds).with_context(|| name_of(&controller.object).to_owned())?;
        }
        for &crd in crds.iter().filter(|crd| !model.crds.contains(crd)) {
            eprintln!("note: the CRD {:?} is no parent's, so the plugin does not install it", name_of(crd));
        }
        Ok(Self { controllers, ..model })
    }

    pub fn is_python(&self) -> bool {
        self.servers.iter().all(|server| server.python.is_some())
    }

    /// The position of a webhook's server, which is added if it is new.
    fn server(
        &mut self,
        webhook: &Webhook,
        objects: &[Value],
        tokens: &[Token],
        beside: &Path,
    ) -> Result<usize> {
        let pod = Pod::behind(webhook, objects)?;
        if let Some(known) = self.workloads.iter().position(|workload| workload == pod.workload) {
            return Ok(known);
        }
        let mut name =
            name_of(pod.workload).to_lowercase().replace(|it: char| !it.is_ascii_alphanumeric(), "-");
        while name.is_empty() || self.servers.iter().any(|server| server.name == name) {
            name.push('2');
        }
        self.servers.push(Server::of(&pod, name, tokens, webhook.is_tls, beside)?);
        self.workloads.push(pod.workload.clone());
        Ok(self.servers.len() - 1)
    }

    /// The servers will share one interpreter.
    fn check_servers(&self) -> Result<()> {
        ensure!(
            self.is_python() || self.servers.iter().all(|server| server.python.is_none()),
            "its hooks are in both Python and JavaScript, and a plugin has one language. Make a project of each"
        );
        let mut modules: BTreeMap<&String, &String> = BTreeMap::new();
        for server in &self.servers {
            let Some(python) = &server.python else { continue };
            for (path, code) in
                server.files.iter().filter(|(path, _)| path.ends_with(".py") && **path != python.script)
            {
                let first = *modules.entry(path).or_insert(code);
                ensure!(
                    first == code,
                    "two servers have different modules named {path}. Make a project of each"
                );
            }
        }
        Ok(())
    }

    fn add_kinds(&mut self, controller: &Controller, crds: &[&Value]) -> Result<()> {
        let (parents, children) = controller.rules();
        let mut are_parents_namespaced = true;
        for (position, rule) in parents.iter().chain(children).enumerate() {
            let resource = self.resolve(text(&rule["apiVersion"]), text(&rule["resource"]), crds)?;
            if position < parents.len() {
                are_parents_namespaced &= resource.namespaced;
                self.parents.insert(resource.kind);
            }
        }
        let Some(customize) = controller.hooks.iter().find(|hook| hook.name == "customize") else {
            return Ok(());
        };
        let stays_home =
            are_parents_namespaced && controller.object["spec"]["hooks"]["customize"]["version"] != "v2";
        let code = self.servers[customize.server].code();
        let found = reads::find(&code);
        if found.is_partial || found.rules.is_empty() {
            eprintln!(
                "warning: {} computes the resources that it asks for. Add their kinds to `reads`; a pass that \
                 lacks one fails, and names it",
                describe(&controller.object, "customize")
            );
        }
        for rule in found.rules {
            let resource = self.resolve(rule.api_version, rule.resource, crds)?;
            // Such a hook gets no cluster-scoped objects, so it needs no right to them.
            if stays_home && !resource.namespaced {
                continue;
            }
            let namespace =
                (resource.namespaced && !stays_home).then(|| rule.namespace.unwrap_or(ANY).to_owned());
            let read = self
                .reads
                .entry(resource.kind.clone())
                .or_insert(Read { resource, namespaces: BTreeSet::new() });
            read.namespaces.extend(namespace);
        }
        Ok(())
    }

    /// Also notes a resource that the SDK must be told of.
    fn resolve(&mut self, api_version: &str, plural: &str, crds: &[&Value]) -> Result<Resource> {
        let code = Vec::from_iter(self.servers.iter().map(Server::code)).join("\n");
        let resource = kinds::resolve(api_version, plural, crds, &code)?;
        let is_own = self.crds.iter().any(|crd| kinds::defines(crd, api_version, plural));
        let list = if self.is_python() { kinds::PYTHON_KINDS } else { kinds::TYPESCRIPT_KINDS };
        if !is_own && kinds::in_sdk(list, api_version, plural).is_none() {
            let other = self.kinds.insert(plural.to_owned(), resource.clone());
            if let Some(other) = other.filter(|other| !other.kind.is_same(&resource.kind)) {
                bail!(
                    "{} and {} have the same plural, and a plugin can name only one",
                    other.kind,
                    resource.kind
                );
            }
        }
        Ok(resource)
    }
}

pub(super) fn is_controller(object: &Value) -> bool {
    text(&object["apiVersion"]).starts_with(GROUP)
        && matches!(text(&object["kind"]), "CompositeController" | "DecoratorController")
}

fn controller(object: &Value) -> Result<Controller> {
    let mut hooks = Vec::new();
    for name in ["sync", "finalize", "customize"] {
        let declared = &object["spec"]["hooks"][name];
        if !declared.is_null() {
            let webhook =
                Webhook::of(object, &declared["webhook"]).with_context(|| describe(object, name))?;
            hooks.push(Hook { name, server: 0, webhook });
        }
    }
    ensure!(!hooks.is_empty(), "the controller {:?} has no hooks", name_of(object));
    Ok(Controller { object: object.clone(), hooks })
}

fn describe(controller: &Value, hook: &str) -> String {
    format!("the {hook} hook of {:?}", name_of(controller))
}
