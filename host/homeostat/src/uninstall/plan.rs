//! What an uninstall would remove, as it is shown beforehand.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result, bail, ensure};
use homeostat_cluster::Cluster;
use homeostat_core::model::contract::ObjectRef;
use homeostat_core::model::kind::Resource;
use homeostat_runtime::plugin_object::{State, Status};
use serde::Serialize;

use super::cleanup;
use super::objects::{bound, crd_name};
use crate::changes::signed;
use crate::installed::footprint::{Footprint, TypedObject};
use crate::installed::roles;

/// Of each kind, in the text.
const NAMED: usize = 5;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct UninstallPlan {
    /// The plugin runs, and finalizes its resources itself.
    pub finalizes: bool,
    pub resources: Vec<ObjectRef>,
    deleted_children: Vec<ObjectRef>,
    released_children: Vec<ObjectRef>,
    /// The parents that lose a finalizer without its clean-up.
    released_parents: Vec<ObjectRef>,
    pub crds: Vec<String>,
    sources: Vec<ObjectRef>,
    roles: Vec<ObjectRef>,
    notes: Vec<String>,
}

pub fn is_in_folder(status: &Status) -> bool {
    status
        .source
        .iter()
        .chain(&status.ignored_sources)
        .any(|source| source == homeostat_runtime::sources::DIRECTORY)
}

/// Why the CRD of one of the plugin's kinds must stay, if it must. `ours` are the UIDs of what is to go.
async fn why_it_stays(
    cluster: &Cluster,
    footprint: &Footprint,
    resource: &Resource,
    ours: &HashSet<&str>,
) -> Result<Option<String>> {
    if !footprint.sees_crds {
        return Ok(Some("it is an administrator's to delete".into()));
    } else if let Some(namespace) = footprint.sharer(&resource.kind) {
        return Ok(Some(format!("the host in {namespace} has this plugin too")));
    }
    let all = cluster.api().list(resource, None, None).await;
    let all = all.with_context(|| format!("cannot list {} in all namespaces", resource.kind))?;
    let other = all.iter().find(|object| !ours.contains(object.uid()));
    Ok(other.map(|it| format!("{} is outside the grant", resource.kind.object(it.namespace(), it.name()))))
}

impl UninstallPlan {
    pub async fn new(cluster: &Cluster, footprint: &Footprint, keep: bool, force: bool) -> Result<Self> {
        let (name, namespace, status) = (&footprint.name, cluster.namespace(), footprint.status.as_ref());
        let sources = cleanup::sources(cluster, name).await?;
        if let Some(other) =
            footprint.on_other_hosts.keys().next().filter(|_| status.is_none() && sources.is_empty())
        {
            bail!(
                "there is no plugin {name} in the namespace {namespace}, but there is one in {other}; give that --namespace"
            );
        }
        ensure!(
            status.is_some() || sources.len() + footprint.kinds.len() > 0,
            "there is no plugin {name} in the namespace {namespace}, and no CRD that it installed; `homeostat status` lists them"
        );
        let is_in_folder = !force && status.is_some_and(is_in_folder);
        let runs = status.is_some_and(|it| it.state != State::Removed && it.rollout.live.is_some());
        let finalizes = runs && !keep && !force;
        ensure!(
            finalizes || !is_in_folder,
            "plugin {name} must stop first: take {name}.wasm out of the host's plugin folder or the chart's values"
        );
        ensure!(
            !finalizes || status.is_none_or(|status| !status.paused),
            "plugin {name} is paused, and cannot clean up after its resources; resume it, or use --keep-children or --force"
        );

        // With nothing that says which namespaces were this host's, the resources may all be the other's.
        let is_everywhere = |it: &&Resource| !it.namespaced || !footprint.is_confined();
        if let Some(other) =
            footprint.kinds.iter().filter(is_everywhere).find_map(|it| footprint.sharer(&it.kind))
        {
            bail!(
                "the host in {other} has a plugin {name} too, and no grant says which resources are whose; delete \
                 this one's source and its Plugin object by hand"
            );
        }
        let resources = footprint.resources().await?;
        ensure!(
            force || footprint.revision.is_some() || resources.is_empty(),
            "the host has no copy of plugin {name}, so its grant is not known. With --force, its resources are \
             deleted in every namespace; add --dry-run to see them"
        );
        let ours: HashSet<&str> = resources.iter().map(|found| found.object.uid()).collect();
        let children = footprint.children().await?.into_iter();
        let (released, deleted): (Vec<_>, Vec<_>) = children
            .filter(|child| !ours.contains(child.found.object.uid()))
            .partition(|child| keep || child.is_kept);
        let finalized: HashSet<&str> =
            resources.iter().filter(|_| finalizes).map(|it| it.object.uid()).collect();
        let held = bound(cluster, footprint).await?;
        let held = held.iter().filter(|bound| !finalized.contains(bound.parent.uid()));

        let roles = roles::find(cluster, name).await?;
        let mut plan = Self {
            finalizes,
            released_parents: held.map(|bound| bound.target()).collect(),
            resources: resources.iter().map(TypedObject::target).collect(),
            deleted_children: deleted.iter().map(|child| child.found.target()).collect(),
            released_children: released.iter().map(|child| child.found.target()).collect(),
            crds: Vec::new(),
            sources: sources.iter().map(TypedObject::target).collect(),
            roles: roles
                .objects
                .into_iter()
                .map(|(resource, object)| TypedObject { resource, object }.target())
                .collect(),
            notes: Vec::new(),
        };
        for resource in &footprint.kinds {
            match why_it_stays(cluster, footprint, resource, &ours).await? {
                Some(why) => plan.notes.push(format!("the CRD {} stays: {why}", crd_name(resource))),
                None => plan.crds.push(crd_name(resource)),
            }
        }
        plan.notes.extend(roles.unseen.map(|selector| {
            format!(
                "you may not list all roles and bindings, so some of the plugin's may stay. An administrator removes \
                 them with `kubectl delete rolebindings,clusterrolebindings,roles,clusterroles -A -l {selector}`"
            )
        }));
        if is_in_folder {
            plan.notes.push(format!(
                "once its resources have gone, {name}.wasm is yours to take out of the host's folder"
            ));
        }
        if status.is_none() {
            plan.notes
                .push("its Plugin object has gone, so its children are left to the garbage collector".into());
            ensure!(
                !keep || plan.resources.is_empty(),
                "without its Plugin object, the children of plugin {name} cannot be found, and so not kept"
            );
        }
        Ok(plan)
    }

    pub fn text(&self) -> String {
        let mut lines = Vec::new();
        let mut list = |sign, what: &str, targets: &[ObjectRef]| {
            let mut by_kind = BTreeMap::<&str, Vec<String>>::new();
            for ObjectRef { kind, namespace, name, .. } in targets {
                let name = namespace
                    .as_ref()
                    .map_or_else(|| name.clone(), |namespace| format!("{namespace}/{name}"));
                by_kind.entry(kind).or_default().push(name);
            }
            for (kind, names) in by_kind {
                let more = names.len().checked_sub(NAMED + 1).map(|more| format!(" and {} more", more + 1));
                let named = names[..names.len().min(NAMED)].join(", ") + &more.unwrap_or_default();
                lines.push(signed(sign, &format!("{what} {kind} {named}")));
            }
        };
        list('-', "delete", &self.resources);
        list('-', "delete the child", &self.deleted_children);
        list('~', "leave, with no owner,", &self.released_children);
        list('!', "release, with no clean-up,", &self.released_parents);
        let crd = |name: &String| homeostat_cluster::crds::resource().kind.object(None, name);
        list('-', "delete", &self.crds.iter().map(crd).collect::<Vec<_>>());
        list('-', "take the plugin out of", &self.sources);
        list('-', "delete", &self.roles);
        lines.push(signed(
            '-',
            "delete its Plugin object, its webhooks, its stored results and the host's copies of its code",
        ));
        lines.extend(self.notes.iter().map(|note| format!("note: {note}")));
        lines.join("\n")
    }
}
