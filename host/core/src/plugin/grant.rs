//! The grant: what the administrator allows a plugin beyond the harmless part of its manifest.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::invalid::{Invalid, invalid};
use crate::model::kind::Kind;
use crate::model::names::{self, has};
use crate::model::text::cut;
use crate::plugin::endpoint::{Endpoint, Route};
use crate::plugin::role_grant::RoleGrant;

pub const ANY: &str = "*";
/// Reached only where a grant names it.
pub(crate) const KUBE_SYSTEM: &str = "kube-system";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Grant {
    /// Where the plugin works at all. `*` is every namespace but `kube-system` and the host's.
    pub namespaces: Vec<String>,
    pub rules: Vec<Rule>,
    /// `NAMESPACE/NAME`. The host writes as this account, and checks that it may read what the plugin reads.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub service_account: Option<String>,
    /// The rights that its roles and bindings may hand out. Without it none, or those of `serviceAccount`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub roles: Option<RoleGrant>,
    pub take_over: TakeOver,
    /// Where the plugin may ask questions during a pass.
    pub probes: Vec<Endpoint>,
    /// Where a plan may change something outside the Kubernetes API.
    pub calls: Vec<Endpoint>,
    /// The proxy and the rate for each destination. The first that fits is used.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub routes: Vec<Route>,
}

impl Default for Grant {
    fn default() -> Self {
        Self {
            namespaces: vec![ANY.into()],
            rules: Vec::new(),
            service_account: None,
            roles: None,
            take_over: TakeOver::default(),
            probes: Vec::new(),
            calls: Vec::new(),
            routes: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// Empty for the core group, `*` for any.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub group: String,
    /// `*` for any.
    pub kind: String,
    pub verbs: Vec<Verb>,
    /// Namespaces beside the parent's; `*` for any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub namespaces: Vec<String>,
    /// Only objects of these names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub names: Vec<String>,
    /// Subresources that may be patched too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub subresources: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verb {
    /// Run passes for objects of this kind.
    Parent,
    /// Make children, and read, change and delete those.
    Own,
    /// Take as a child an object that something else made.
    Adopt,
    Read,
    Patch,
    Delete,
    Evict,
    /// See and refuse requests for objects of this kind, through an admission webhook.
    Validate,
    /// The same, and change the objects.
    Mutate,
}

/// What the plugin inherits from an operator that it replaces.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct TakeOver {
    /// CRDs that the plugin may replace although it did not install them.
    pub crds: Vec<String>,
    /// The old operator's field managers. Their fields, and the children that they made, become the plugin's.
    pub field_managers: Vec<String>,
    /// The old operator's finalizers, which the host takes off the parents.
    pub finalizers: Vec<String>,
}

/// Whether a grant's list of namespaces takes this one in.
pub fn takes_in(namespaces: &[String], name: &str) -> bool {
    has(namespaces, name) || (has(namespaces, ANY) && name != KUBE_SYSTEM)
}

impl Grant {
    pub fn validate(&self) -> Result<(), Invalid> {
        check_namespaces(&self.namespaces)?;
        self.rules.iter().try_for_each(|rule| check_narrowing(&rule.namespaces, &rule.names))?;
        self.probes.iter().chain(&self.calls).try_for_each(Endpoint::validate)?;
        self.routes.iter().try_for_each(|route| route.validate().map_err(|error| error.at("routes")))?;
        self.roles.iter().try_for_each(|roles| roles.validate().map_err(|error| error.at("roles")))?;
        match &self.service_account {
            Some(account) if self.account().is_none() => {
                Err(invalid!("serviceAccount {account:?} is not NAMESPACE/NAME"))
            }
            _ => Ok(()),
        }
    }

    /// The namespace and the name of `service_account`.
    pub fn account(&self) -> Option<(&str, &str)> {
        let parts = self.service_account.as_ref()?.split_once('/');
        parts.filter(|(namespace, name)| names::is_label(namespace) && names::is_subdomain(name))
    }

    /// What the host holds the plugin's roles and bindings to. None where it leaves them to Kubernetes.
    pub fn role_limits(&self) -> Option<&RoleGrant> {
        match &self.roles {
            Some(roles) => (!roles.unchecked).then_some(roles),
            // An account of its own has no other plugin's rights.
            None => self.service_account.is_none().then_some(RoleGrant::NONE),
        }
    }

    /// The only namespaces that the plugin can reach, where the grant lists them.
    pub fn confinement(&self) -> Option<&[String]> {
        (!has(&self.namespaces, ANY)).then_some(&self.namespaces)
    }

    /// Narrows it to a host's namespaces, and returns those that it named beside them.
    pub fn confine_to(&mut self, only: &[String]) -> Vec<String> {
        let named = std::mem::take(&mut self.namespaces);
        self.namespaces = only.iter().filter(|name| takes_in(&named, name)).cloned().collect();
        named.into_iter().filter(|name| name != ANY && !has(only, name)).collect()
    }
}

/// The `namespaces` and `names` of a rule, or of an entry in a manifest.
pub(crate) fn check_narrowing(namespaces: &[String], names: &[String]) -> Result<(), Invalid> {
    check_namespaces(namespaces)?;
    // In a role, an empty name matches each request that has none, such as a list of all objects.
    match names.iter().find(|name| !names::is_object_name(name) || name.contains(ANY)) {
        Some(bad) => {
            Err(invalid!("{:?} is not an object's name; leave `names` out for all objects", cut(bad, 100)))
        }
        None => Ok(()),
    }
}

fn check_namespaces(namespaces: &[String]) -> Result<(), Invalid> {
    match namespaces.iter().find(|namespace| *namespace != ANY && !names::is_label(namespace)) {
        Some(bad) => Err(invalid!("{bad:?} is neither a namespace nor \"*\"")),
        None => Ok(()),
    }
}

impl Rule {
    pub fn is_for(&self, verb: Verb, kind: &Kind) -> bool {
        self.verbs.contains(&verb)
            && (self.group == ANY || self.group == kind.group())
            && (self.kind == ANY || self.kind == kind.kind)
    }
}

impl fmt::Display for Verb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Parent => "be the controller of",
            Self::Own => "own",
            Self::Adopt => "adopt",
            Self::Read => "read",
            Self::Patch => "patch",
            Self::Delete => "delete",
            Self::Evict => "evict",
            Self::Validate => "validate",
            Self::Mutate => "mutate",
        })
    }
}
