//! `grant.roles`: the rights that a plugin may hand out through RBAC objects.
//!
//! Kubernetes holds those objects to the rights of their writer. The host's are those of all its plugins, so each
//! object is held to its own plugin's grant too.

use std::collections::BTreeSet;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::model::invalid::{Invalid, invalid};
use crate::model::json::{items, strings};
use crate::model::kind::Kind;
use crate::model::names::{self, has};
use crate::model::text::cut;

/// Whoever has one of these can get any other right.
const ESCALATING_VERBS: [&str; 3] = ["bind", "escalate", "impersonate"];
const BIND_INSTEAD: &str = "have an administrator make that role, and name it in grant.roles.bind";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RoleGrant {
    /// The roles that its bindings may name, beside those that are children of the same parent.
    pub bind: Vec<RoleRef>,
    /// What its own Roles and ClusterRoles may allow.
    pub rules: Vec<PolicyRule>,
    /// Only Kubernetes judges, so the plugin can hand out every right that its writer has.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unchecked: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RoleRef {
    pub kind: RoleKind,
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum RoleKind {
    Role,
    ClusterRole,
}

/// As in a Role.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct PolicyRule {
    pub api_groups: Vec<String>,
    pub resources: Vec<String>,
    pub verbs: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub resource_names: Vec<String>,
}

/// One verb on one resource.
#[derive(Clone, Copy)]
struct Access<'a> {
    group: &'a str,
    resource: &'a str,
    verb: &'a str,
    name: Option<&'a str>,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum RoleError {
    #[error("it binds {0}; its settings would need {line} under grant.roles.bind", line = json!(.0))]
    NotBindable(RoleRef),
    #[error("its settings would need {} under grant.roles.rules", json!(.0))]
    NotGranted(Box<PolicyRule>),
    #[error("it has {0}, which no grant gives; {BIND_INSTEAD}")]
    NeverGranted(&'static str),
    #[error("its roleRef names no Role or ClusterRole")]
    NoRoleRef,
}

impl RoleRef {
    /// The role that a binding names.
    pub fn of(binding: &Value) -> Option<Self> {
        let (kind, name) = (&binding["roleRef"]["kind"], binding["roleRef"]["name"].as_str()?);
        Some(Self { kind: RoleKind::deserialize(kind).ok()?, name: name.into() })
    }
}

impl fmt::Display for RoleRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {}", self.kind, self.name)
    }
}

impl RoleKind {
    pub fn plural(self) -> &'static str {
        match self {
            Self::Role => "roles",
            Self::ClusterRole => "clusterroles",
        }
    }
}

/// True for RoleBindings and ClusterRoleBindings.
pub fn is_binding(kind: &Kind) -> bool {
    kind.is_rbac() && kind.kind.ends_with("Binding")
}

/// All that a rule allows. Its lists are sets, so a search for what is not granted ends soon however long they are.
fn accesses<'a>(
    [groups, resources, verbs, names]: &'a [BTreeSet<&str>; 4],
) -> impl Iterator<Item = Access<'a>> {
    let is_idle = [groups, resources, verbs].iter().any(|list| list.is_empty());
    groups.iter().filter(move |_| !is_idle).flat_map(move |group| {
        resources.iter().flat_map(move |resource| {
            verbs.iter().flat_map(move |verb| {
                let names = names.iter().copied().map(Some).chain(names.is_empty().then_some(None));
                names.map(move |name| Access { group, resource, verb, name })
            })
        })
    })
}

fn lists(rule: &Value) -> [BTreeSet<&str>; 4] {
    ["apiGroups", "resources", "verbs", "resourceNames"].map(|key| strings(&rule[key]).into_iter().collect())
}

/// What a rule has that would let its holder out of any bounds.
fn unbounded(rule: &Value) -> Option<&'static str> {
    let [groups, resources, verbs, _] = lists(rule);
    if groups.iter().chain(&resources).chain(&verbs).any(|word| word.contains('*')) {
        Some("a wildcard")
    } else if ESCALATING_VERBS.iter().any(|verb| verbs.contains(verb)) {
        Some("the verb bind, escalate or impersonate")
    } else if groups.contains("homeostat.dev") {
        Some("a right to the host's own kinds")
    } else {
        (!items(&rule["nonResourceURLs"]).is_empty()).then_some("nonResourceURLs")
    }
}

/// Refuses a Role or a ClusterRole that no grant could allow.
pub fn check_grantable(role: &Value) -> Result<(), RoleError> {
    let aggregation = (!role["aggregationRule"].is_null()).then_some("an aggregationRule");
    let never = aggregation.or_else(|| items(&role["rules"]).iter().find_map(unbounded));
    never.map_or(Ok(()), |what| Err(RoleError::NeverGranted(what)))
}

impl RoleGrant {
    pub(crate) const NONE: &Self = &Self { bind: Vec::new(), rules: Vec::new(), unchecked: false };
    pub const UNCHECKED: Self = Self { bind: Vec::new(), rules: Vec::new(), unchecked: true };

    pub(crate) fn validate(&self) -> Result<(), Invalid> {
        let named = self.bind.iter().map(|role| &role.name);
        let mut named = named.chain(self.rules.iter().flat_map(|rule| &rule.resource_names));
        if let Some(bad) = named.find(|name| !names::is_object_name(name) || name.contains('*')) {
            return Err(invalid!("{:?} is not an object's name", cut(bad, 100)));
        }
        for rule in &self.rules {
            if [&rule.api_groups, &rule.resources, &rule.verbs].iter().any(|list| list.is_empty()) {
                return Err(invalid!(r#"a rule needs apiGroups, resources and verbs; the core group is """#));
            } else if let Some(what) = unbounded(&json!(rule)) {
                return Err(invalid!("a rule has {what}; {BIND_INSTEAD}"));
            }
        }
        Ok(())
    }

    /// Checks an object of one of RBAC's kinds, as it would be written.
    pub(crate) fn check(&self, kind: &Kind, object: &Value) -> Result<(), RoleError> {
        if is_binding(kind) {
            let role = RoleRef::of(object).ok_or(RoleError::NoRoleRef)?;
            return if self.bind.contains(&role) { Ok(()) } else { Err(RoleError::NotBindable(role)) };
        }
        check_grantable(object)?;
        items(&object["rules"]).iter().try_for_each(|rule| self.check_rule(rule))
    }

    fn check_rule(&self, rule: &Value) -> Result<(), RoleError> {
        let lists = lists(rule);
        let Some(lacking) = accesses(&lists).find(|access| !self.allows(*access)) else { return Ok(()) };
        let word = |word: &str| cut(word, 100);
        Err(RoleError::NotGranted(Box::new(PolicyRule {
            api_groups: vec![word(lacking.group)],
            resources: vec![word(lacking.resource)],
            verbs: lists[2].iter().take(10).copied().map(word).collect(),
            resource_names: lacking.name.into_iter().map(|name| cut(name, 500)).collect(),
        })))
    }

    fn allows(&self, Access { group, resource, verb, name }: Access) -> bool {
        self.rules.iter().any(|rule| {
            has(&rule.api_groups, group)
                && has(&rule.resources, resource)
                && has(&rule.verbs, verb)
                && (rule.resource_names.is_empty() || name.is_some_and(|it| has(&rule.resource_names, it)))
        })
    }

    /// True where its lists allow all that those of `other` do.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        other.bind.iter().all(|role| self.bind.contains(role))
            && other.rules.iter().all(|rule| self.check_rule(&json!(rule)).is_ok())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rule(resource: &str, verb: &str, names: &[&str]) -> Value {
        json!({"apiGroups": [""], "resources": [resource], "verbs": [verb], "resourceNames": names})
    }

    fn check(kind: &str, object: Value) -> String {
        let rules = [rule("pods", "get", &[]), rule("secrets", "get", &["ca"])];
        let grant = json!({"bind": [{"kind": "ClusterRole", "name": "view"}], "rules": rules});
        let kind = Kind::new("rbac.authorization.k8s.io/v1", kind);
        let checked = RoleGrant::deserialize(grant).unwrap().check(&kind, &object);
        checked.map_or_else(|error| error.to_string(), |()| "allowed".into())
    }

    #[test]
    fn a_role_holds_only_granted_rules_and_a_binding_names_only_a_granted_role() {
        let role = |rule: Value| ("ClusterRole", json!({"rules": [rule]}));
        let binding =
            |kind: &str, name: &str| ("RoleBinding", json!({"roleRef": {"kind": kind, "name": name}}));
        for ((kind, object), says) in [
            (role(rule("pods", "get", &["a"])), "allowed"),
            (role(rule("secrets", "get", &["ca"])), "allowed"),
            (role(rule("secrets", "get", &[])), r#""resources":["secrets"]"#),
            (role(rule("secrets", "get", &["ca", "key"])), r#""resourceNames":["key"]"#),
            (role(rule("pods/exec", "get", &[])), "grant.roles.rules"),
            (role(rule("pods", "*", &[])), "a wildcard"),
            (role(json!({"nonResourceURLs": ["/logs"], "verbs": ["get"]})), "nonResourceURLs"),
            (("ClusterRole", json!({"aggregationRule": {}})), "an aggregationRule"),
            (binding("ClusterRole", "view"), "allowed"),
            (binding("Role", "view"), r#"{"kind":"Role","name":"view"} under grant.roles.bind"#),
            (binding("Group", "view"), "names no Role"),
        ] {
            let said = check(kind, object);
            assert!(said.contains(says), "{said}");
        }
    }

    #[test]
    fn a_grant_cannot_hold_what_leads_to_every_right() {
        for grant in [
            json!({"rules": [rule("*", "get", &[])]}),
            json!({"rules": [rule("roles", "escalate", &[])]}),
            json!({"rules": [rule("serviceaccounts", "impersonate", &["a"])]}),
            json!({"rules": [rule("secrets", "list", &[""])]}),
            json!({"bind": [{"kind": "ClusterRole", "name": ""}]}),
        ] {
            assert!(RoleGrant::deserialize(&grant).unwrap().validate().is_err(), "{grant}");
        }
    }
}
