//! All that a plugin asks for, in plain words.

use crate::loaded::LoadedPlugin;
use homeostat_core::model::text::printable;
use homeostat_core::plugin::access;
use homeostat_core::plugin::access::Ask;
use homeostat_core::plugin::grant::Verb;
use homeostat_core::plugin::manifest::Manifest;
use homeostat_core::plugin::permissions::Lacking;
use homeostat_core::plugin::rbac::{MissingRoles, missing_roles};
use homeostat_runtime::resources::Resources;
use std::fmt::Write;

pub fn text(
    loaded: &LoadedPlugin,
    resources: &Resources,
    lacking: &Lacking,
    refusal: Option<&str>,
) -> anyhow::Result<String> {
    let (manifest, mut text) = (&loaded.program.manifest, String::new());
    let mut line = |line: String| writeln!(text, "{}", printable(&line));
    line(format!(
        "Plugin {} {} ({} kB)",
        manifest.name,
        manifest.version,
        loaded.revision.component.len().div_ceil(1000)
    ))?;
    line("It asks to:".into())?;
    requests(manifest, resources).iter().try_for_each(|request| line(format!("  - {request}")))?;
    if manifest.probes.is_empty() && manifest.calls.is_empty() {
        line("It cannot reach the network or run commands in Pods.".into())?;
    }
    let runs_pods = |ask: &Ask| {
        ask.verb == Verb::Own
            && (matches!(ask.kind.group(), "apps" | "batch")
                || matches!(&*ask.kind.kind, "Pod" | "ReplicationController"))
    };
    if access::asks(manifest).iter().any(runs_pods) {
        line("It can run Pods, and so reach whatever a Pod in the same namespace can mount or use.".into())?;
    }
    if let Some(missing) = missing_roles(manifest, &loaded.program.terms.grant) {
        line(format!("Note that {missing}. {}", MissingRoles::FIX))?;
    }
    match refusal {
        None => line("Its grant allows all this.".into())?,
        Some(refusal) if lacking.reasons.is_empty() => line(format!("A host would refuse it: {refusal}"))?,
        Some(_) => {
            line(format!("A host would refuse it until {}.yaml has:", manifest.name))?;
            lacking.lines().lines().try_for_each(|entry| line(entry.into()))?;
        }
    }
    Ok(text.trim_end().into())
}

/// Each completes the sentence "It asks to".
pub fn requests(manifest: &Manifest, resources: &Resources) -> Vec<String> {
    let mut said = Vec::new();
    for crd in &manifest.crds {
        let converts = if crd.is_converted() { ", and convert between its versions" } else { "" };
        said.push(format!("install the CRD {}{converts}", crd.name()));
    }
    for ask in access::asks(manifest).iter().filter(|ask| !ask.is_implied) {
        let words = words(manifest, ask, resources.of(&ask.kind).namespaced);
        if !said.contains(&words) {
            said.push(words);
        }
    }
    for (role, endpoints) in [("probe", &manifest.probes), ("call", &manifest.calls)] {
        said.extend(endpoints.iter().map(|endpoint| format!("{endpoint}, as a {role} [needs a grant]")));
    }
    if !manifest.actions.is_empty() {
        said.push(format!("run its actions {}, and have their results stored", manifest.actions.join(", ")));
    }
    said
}

fn words(manifest: &Manifest, ask: &Ask, namespaced: bool) -> String {
    let mut words = ask.to_string();
    let controller = ask.controller.as_deref().and_then(|name| manifest.controller(name));
    match controller.filter(|_| ask.verb == Verb::Parent) {
        Some(controller) => {
            words.extend(controller.parent.selector.as_ref().map(|selector| format!(" labelled {selector}")));
            words.extend(ask.own_kind.then_some(", and read, patch and delete those beside a parent"));
            words.extend(
                (ask.own_kind && manifest.writes_status(controller)).then_some(", writing their status"),
            );
            words.extend(controller.finalize.then_some(", holding up their deletion"));
        }
        None if matches!(ask.verb, Verb::Validate | Verb::Mutate) => words.push_str(" whoever writes it"),
        None if namespaced && ask.namespaces.is_empty() => words.push_str(" in the parent's namespace"),
        None => {}
    }
    words.extend(ask.harm(namespaced).map(|harm| format!(" [needs a grant: {harm}]")));
    words
}
