//! How a host is installed, and the roles that follow from that.

use serde_json::{Value, json};

use crate::model::kind::{Kind, RBAC_GROUP, Resource};
use crate::plugin::grant::Grant;
use crate::plugin::grant_error::GrantError;
use crate::plugin::manifest::Manifest;
use crate::plugin::rbac::{self, CRDS, Rbac, Right, Rights};
use crate::plugin::registration::HOST;
use crate::plugin::settings::Settings;

/// On a ClusterRole, this label adds its rules to the role of the host in that namespace.
const AGGREGATE_TO: &str = "homeostat.dev/aggregate-to";
const ROLE_FOR: &str = "homeostat.dev/role-for";

#[derive(Clone, Debug, PartialEq)]
pub struct Site {
    pub namespace: String,
    pub service_account: String,
    pub only_namespaces: Option<Vec<String>>,
    pub serves_webhooks: bool,
}

impl Site {
    pub fn account(&self) -> (&str, &str) {
        (&self.namespace, &self.service_account)
    }

    /// What the host needs whatever its plugins.
    pub fn own_rights(&self) -> Rights {
        let (mut rights, home) = (Rights::default(), Some(self.namespace.as_str()));
        rights.add(home, ("", "configmaps"), &[], &["get", "list", "watch", "create", "delete"]);
        rights.add(home, ("", "namespaces"), std::slice::from_ref(&self.namespace), &["get"]);
        rights.add(
            home,
            ("coordination.k8s.io", "leases"),
            &[],
            &["get", "list", "watch", "create", "update", "delete"],
        );
        rights.add(home, ("homeostat.dev", "plugins"), &[], &["get", "list", "watch", "create"]);
        rights.add(home, ("homeostat.dev", "plugins/status"), &[], &["patch"]);
        // For stored results, the webhooks' certificate, and the Secrets that the administrator names.
        rights.add(home, ("", "secrets"), &[], &["get", "list", "watch", "create", "patch", "delete"]);
        if self.only_namespaces.is_none() {
            rights.add(None, CRDS, &["plugins.homeostat.dev".into()], &["get", "create", "patch"]);
            // To find another host that serves the same parents.
            rights.add(None, ("homeostat.dev", "plugins"), &[], &["list"]);
            // To tell whether a workload that no longer sets its replicas is handing them over.
            rights.add(None, ("autoscaling", "horizontalpodautoscalers"), &[], &["list"]);
        }
        rights
    }

    /// The grant as it holds here.
    pub fn confine(&self, grant: &Grant) -> Result<Grant, GrantError> {
        let mut grant = grant.clone();
        if let Some(only) = &self.only_namespaces {
            check_reach(&grant.confine_to(only))?;
        }
        Ok(grant)
    }

    /// What one version of a plugin needs here, or why it cannot be given that.
    pub fn rights_for(
        &self,
        manifest: &Manifest,
        settings: &Settings,
        resource: impl Fn(&Kind) -> Resource,
    ) -> Result<Rbac, GrantError> {
        let mut rbac = rbac::for_plugin(manifest, &self.confine(&settings.grant)?, &self.namespace, resource);
        let Some(only) = &self.only_namespaces else {
            rbac.host = rbac.host.with(rbac::for_crds(manifest));
            return Ok(rbac);
        };
        let is_near = |place: &String| *place == self.namespace || only.contains(place);
        let far = rbac.host.only(|right| !right.namespace.as_ref().is_some_and(is_near));
        let why = match far.is_empty() {
            _ if manifest.needs_webhooks() => {
                "it has webhooks, which are registered for the whole cluster".into()
            }
            false => format!("it needs to {far}"),
            true => return Ok(rbac),
        };
        Err(GrantError::NeedsWholeCluster(why))
    }

    /// Hosts in several namespaces each have their own cluster-wide roles.
    pub fn role_name(&self, plugin: &str) -> String {
        format!("homeostat:{}:plugin:{plugin}", self.namespace)
    }

    /// Selects all roles and bindings that were made for the plugin.
    pub fn selector(&self, plugin: &str) -> String {
        format!("{HOST}={},{ROLE_FOR}={plugin}", self.namespace)
    }

    fn metadata(&self, plugin: &str, name: String) -> Value {
        json!({"name": name, "labels": {HOST: self.namespace, ROLE_FOR: plugin}})
    }

    /// The objects that give the host these rights for a plugin, as the chart makes them.
    pub fn bound_plugin_roles(&self, plugin: &str, rights: &Rights) -> Vec<Value> {
        roles(rights, &self.metadata(plugin, self.role_name(plugin)), self.account())
    }

    /// The same with the ClusterRole aggregated and not bound, so that it gives nothing once the host is uninstalled.
    pub fn plugin_roles(&self, plugin: &str, rights: &Rights) -> Vec<Value> {
        let mut objects = self.bound_plugin_roles(plugin, rights);
        objects.retain(|object| object["kind"] != "ClusterRoleBinding");
        for role in objects.iter_mut().filter(|object| object["kind"] == "ClusterRole") {
            role["metadata"]["labels"][AGGREGATE_TO] = self.namespace.as_str().into();
        }
        objects
    }

    /// Those for the service account that a plugin's grant names.
    pub fn account_roles(&self, plugin: &str, rights: &Rights, account: (&str, &str)) -> Vec<Value> {
        roles(rights, &self.metadata(plugin, format!("{}:account", self.role_name(plugin))), account)
    }

    /// Those that the chart makes, for a host that is installed without it.
    pub fn own_roles(&self) -> Vec<Value> {
        let name = format!("homeostat:{}", self.namespace);
        let mut objects = roles(&self.own_rights(), &json!({"name": name}), self.account());
        if self.only_namespaces.is_none() {
            let selectors =
                json!({"clusterRoleSelectors": [{"matchLabels": {AGGREGATE_TO: self.namespace}}]});
            let [mut role, binding] = bound_role(json!({"name": format!("{name}:plugins")}), self.account());
            role["aggregationRule"] = selectors;
            objects.extend([role, binding]);
        }
        objects
    }
}

/// Takes the namespaces that a grant names and the host does not reach.
pub fn check_reach(out_of_reach: &[String]) -> Result<(), GrantError> {
    if out_of_reach.is_empty() { Ok(()) } else { Err(GrantError::OutOfReach(out_of_reach.to_vec())) }
}

/// The rights with which children of `former` kinds are watched and then deleted or released, where a grant
/// now reaches. They are only ever moved from those that the host `holds`, since it names the kinds itself.
pub fn for_former_kinds(holds: &Rights, former: &[Resource], grant: &Grant, host_namespace: &str) -> Rights {
    let places = rbac::places(grant, host_namespace);
    let mut rights = Vec::new();
    for resource in former {
        let is_for_children = |right: &&Right| {
            right.is_for_pruning(resource) && right.namespace.as_deref() != Some(host_namespace)
        };
        for place in if resource.namespaced { places.as_slice() } else { &[None] } {
            let moved = |right: &Right| Right { namespace: place.map(Into::into), ..right.clone() };
            rights.extend(holds.iter().filter(is_for_children).map(moved));
        }
    }
    rights.into_iter().collect()
}

/// A role for each place, each followed by its binding.
pub fn roles(rights: &Rights, metadata: &Value, account: (&str, &str)) -> Vec<Value> {
    let pairs = rights.rules().into_iter().flat_map(|(namespace, rules)| {
        let mut metadata = metadata.clone();
        if let Some(namespace) = namespace {
            metadata["namespace"] = namespace.into();
        }
        let [mut role, binding] = bound_role(metadata, account);
        role["rules"] = rules.into();
        [role, binding]
    });
    pairs.collect()
}

fn bound_role(metadata: Value, (namespace, name): (&str, &str)) -> [Value; 2] {
    let kind = if metadata["namespace"].is_null() { "ClusterRole" } else { "Role" };
    let api_version = format!("{RBAC_GROUP}/v1");
    [
        json!({"apiVersion": api_version, "kind": kind, "metadata": metadata}),
        json!({
            "apiVersion": api_version, "kind": format!("{kind}Binding"), "metadata": metadata,
            "roleRef": {"apiGroup": RBAC_GROUP, "kind": kind, "name": metadata["name"]},
            "subjects": [{"kind": "ServiceAccount", "namespace": namespace, "name": name}],
        }),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resource(kind: &str) -> Resource {
        let plural = format!("{}s", kind.to_lowercase());
        Resource { kind: Kind::new("v1", kind), plural, namespaced: true, has_status: false }
    }

    fn grant(namespaces: &[&str]) -> Grant {
        Grant { namespaces: namespaces.iter().map(ToString::to_string).collect(), ..Grant::default() }
    }

    #[test]
    fn a_grant_is_narrowed_to_the_hosts_namespaces_and_never_widened() {
        let only_namespaces = Some(grant(&["a", "b", "kube-system"]).namespaces);
        let site = Site {
            namespace: "h".into(),
            service_account: "h".into(),
            only_namespaces,
            serves_webhooks: false,
        };
        let confined =
            |namespaces: &[&str]| site.confine(&grant(namespaces)).map(|grant| grant.namespaces.join(" "));
        assert_eq!(confined(&["*"]).unwrap(), "a b");
        assert_eq!(confined(&["*", "kube-system"]).unwrap(), "a b kube-system");
        assert_eq!(confined(&["b"]).unwrap(), "b");
        assert!(confined(&["a", "c"]).unwrap_err().to_string().contains("names c,"));
    }

    #[test]
    fn a_former_kind_follows_the_grant_with_no_verb_that_the_host_lacked() {
        let mut holds = Rights::default();
        holds.add(Some("a"), ("", "services"), &[], &["list", "create", "delete", "bind"]);
        holds.add(Some("host"), ("", "secrets"), &["registry".into()], &["get"]);
        let rights =
            for_former_kinds(&holds, &[resource("Service"), resource("Secret")], &grant(&["b"]), "host");
        assert_eq!(rights.lines(), ["delete, list services in namespace b"]);
    }
}
