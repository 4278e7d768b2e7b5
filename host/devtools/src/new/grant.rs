//! Works out the grant of a new plugin: what its manifest asks for, and the rights that its examples hand out.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use homeostat_core::model::json::{items, strings};
use homeostat_core::model::kind::Kind;
use homeostat_core::model::text::printable;
use homeostat_core::plugin::code::Plugin;
use homeostat_core::plugin::grant::Grant;
use homeostat_core::plugin::manifest::Manifest;
use homeostat_core::plugin::permissions::Permissions;
use homeostat_core::plugin::rbac::missing_roles;
use homeostat_core::plugin::role_grant::{
    PolicyRule, RoleGrant, RoleKind, RoleRef, check_grantable, is_binding,
};
use homeostat_core::plugin::settings::Settings;
use homeostat_runtime::resources::Resources;
use serde::Serialize;
use serde_json::{Value, json};

use super::trial::{self, Children, namespace_of};
use crate::cli::cluster_flags::DEFAULT_HOST_NAMESPACE;
use crate::files::documents;

/// The text of settings.yaml. None where the default grant is enough.
pub(super) async fn settings(
    manifest: &Manifest,
    code: Arc<dyn Plugin>,
    examples: &Path,
) -> Result<Option<String>> {
    let resources = Resources::guess(manifest);
    let lacking = Permissions::new(manifest, &Grant::default(), DEFAULT_HOST_NAMESPACE)
        .lacking(manifest, |kind| resources.of(kind).namespaced);
    let (is_needed, mut lines) = (!lacking.reasons.is_empty(), lacking.lines());
    let grant =
        Grant { rules: lacking.rules, probes: lacking.probes, calls: lacking.calls, ..Grant::default() };
    let needs_roles = missing_roles(manifest, &grant).is_some();
    // The trial is to find out which rights it hands out.
    let grant = Grant { roles: Some(RoleGrant::UNCHECKED), ..grant };

    let examples = if examples.is_dir() { documents::read_all(examples)? } else { Vec::new() };
    let children = trial::desired_children(code, grant, &resources, &examples).await?;
    if needs_roles {
        let parents = Vec::from_iter(examples.iter().map(|example| example.target.name.as_str()));
        let RoleGrant { bind, rules, .. } = roles(&children, &parents);
        lines += "\n  # The rights that its roles and bindings hand out for the example. Other parents may need more.";
        lines += &format!("\n  roles:{}{}", list("bind", &bind), list("rules", &rules));
    }
    let text = format!(
        "# What the plugin may do beyond the default. Read it before you push the plugin.\n\
         apiVersion: homeostat.dev/v1\n{lines}\n"
    );
    Settings::parse(text.as_bytes()).context("no grant can give what the plugin asks for")?;
    Ok(is_needed.then_some(text))
}

fn list(key: &str, entries: &[impl Serialize]) -> String {
    let lines: String = entries.iter().map(|entry| format!("\n      - {}", json!(entry))).collect();
    format!("\n    {key}:{}", if entries.is_empty() { " []" } else { &lines })
}

/// Warns of each role that no grant can allow.
fn roles(children: &Children, parents: &[&str]) -> RoleGrant {
    let mut roles = RoleGrant::default();
    for (target, child) in children.iter().filter(|(target, _)| Kind::of(target).is_rbac()) {
        if is_binding(&Kind::of(target)) {
            let is_child = |role: &RoleRef| {
                children.keys().any(|other| {
                    child["roleRef"]["kind"] == other.kind
                        && other.name == role.name
                        && (role.kind != RoleKind::Role || namespace_of(other) == namespace_of(target))
                })
            };
            roles
                .bind
                .extend(RoleRef::of(child).filter(|role| !is_child(role) && !roles.bind.contains(role)));
        } else if let Err(error) = check_grantable(child) {
            let problem = printable(&format!("{target}: {error}"));
            eprintln!("warning: the host will refuse {problem}");
        }
        for rule in items(&child["rules"]).iter().filter_map(|rule| grantable(rule, parents)) {
            if !roles.rules.contains(&rule) {
                roles.rules.push(rule);
            }
        }
    }
    roles
}

fn grantable(rule: &Value, parents: &[&str]) -> Option<PolicyRule> {
    let list = |key: &str| Vec::from_iter(strings(&rule[key]).into_iter().map(str::to_owned));
    let mut resource_names = list("resourceNames");
    // Such a name differs for each parent, and a grant has no patterns.
    if resource_names.iter().any(|name| parents.iter().any(|parent| name.contains(parent))) {
        resource_names.clear();
    }
    let rule = PolicyRule {
        api_groups: list("apiGroups"),
        resources: list("resources"),
        verbs: list("verbs"),
        resource_names,
    };
    let roles = RoleGrant { rules: vec![rule.clone()], ..RoleGrant::default() };
    Grant { roles: Some(roles), ..Grant::default() }.validate().ok().map(|()| rule)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn roles_of(objects: &[(&str, &str, Value)]) -> Value {
        let child = |(kind, name, body): &(&str, &str, Value)| {
            (Kind::new("rbac.authorization.k8s.io/v1", kind).object(None, name), body.clone())
        };
        json!(roles(&objects.iter().map(child).collect(), &["hello"]))
    }

    #[test]
    fn only_a_role_that_is_no_child_needs_to_be_bindable() {
        let binding = |kind: &str, name: &str| json!({"roleRef": {"kind": kind, "name": name}});
        let roles = roles_of(&[
            ("Role", "view", json!({})),
            ("RoleBinding", "a", binding("Role", "view")),
            ("RoleBinding", "b", binding("ClusterRole", "view")),
            ("RoleBinding", "c", binding("ClusterRole", "view")),
        ]);
        assert_eq!(roles, json!({"bind": [{"kind": "ClusterRole", "name": "view"}], "rules": []}));
    }

    #[test]
    fn a_rule_keeps_its_names_unless_they_are_the_parents_and_a_wildcard_is_left_out() {
        let rule = |resource: &str| json!({"apiGroups": [""], "resources": [resource], "verbs": ["get"]});
        let named = |resource: &str, name: &str| {
            let mut rule = rule(resource);
            rule["resourceNames"] = json!([name]);
            rule
        };
        let rules =
            [named("secrets", "ca"), named("configmaps", "hello-lock"), rule("configmaps"), rule("*")];
        let roles = roles_of(&[("Role", "a", json!({"rules": rules}))]);
        assert_eq!(roles["rules"], json!([named("secrets", "ca"), rule("configmaps")]));
    }
}
