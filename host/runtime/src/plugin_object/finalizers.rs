//! Parents that carry the finalizer of a controller that no longer runs.

use homeostat_cluster::{Address, Cluster, Write};
use homeostat_core::model::contract::{HostError, ObjectRef, reason};
use homeostat_core::model::kind::{Kind, Resource};
use homeostat_core::model::marks;
use homeostat_core::model::object::Object;
use homeostat_core::plugin::grant::ANY;
use homeostat_core::plugin::program::Program;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::territory::Territory;

/// Where a controller's finalizer may be. It is remembered until the controller has gone and no parent has it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Controller {
    pub name: String,
    pub parent: Kind,
    pub namespaces: Vec<String>,
    pub retired: bool,
}

/// Marks the controllers in `running` as running, and all others as retired.
pub fn update<'a>(controllers: &mut Vec<Controller>, running: impl IntoIterator<Item = &'a Controller>) {
    controllers.iter_mut().for_each(|controller| controller.retired = true);
    for mut controller in running.into_iter().cloned() {
        let known = controllers.extract_if(.., |known| {
            known.name == controller.name && known.parent.is_same(&controller.parent)
        });
        let namespaces: Vec<String> = known.flat_map(|known| known.namespaces).collect();
        controller.namespaces.extend(namespaces);
        controller.namespaces.sort();
        controller.namespaces.dedup();
        controllers.push(controller);
    }
}

/// A parent, and the finalizers of ours that hold it.
pub struct Bound {
    resource: Resource,
    pub parent: Object,
    finalizers: Vec<String>,
}

impl Controller {
    pub fn all_of(program: &Program) -> Vec<Self> {
        let namespaces = &program.terms.grant.namespaces;
        (program.manifest.controllers.iter())
            .map(|it| Self {
                name: it.name.clone(),
                parent: it.parent.kind(),
                namespaces: namespaces.clone(),
                retired: false,
            })
            .collect()
    }

    /// An empty `name` stands for each of the plugin's controllers. The finalizers of the controllers of `other_hosts`
    /// have the same names, and are left out.
    pub async fn bound(
        &self,
        cluster: &Cluster,
        plugin: &str,
        other_hosts: &[(Territory, String)],
    ) -> Result<Vec<Bound>, HostError> {
        let resource = match cluster.resource(&self.parent).await {
            Err(error) if error.is(reason::NOT_SERVED) => return Ok(Vec::new()),
            outcome => outcome?,
        };
        let everywhere = !resource.namespaced || self.namespaces.iter().any(|namespace| namespace == ANY);
        let scopes = if everywhere {
            vec![None]
        } else {
            self.namespaces.iter().map(|it| Some(it.as_str())).collect()
        };
        let prefix = marks::finalizer_prefix(plugin);
        let is_ours = |finalizer: &str, parent: &ObjectRef| {
            finalizer.strip_prefix(&prefix).is_some_and(|controller| {
                (self.name.is_empty() || controller == self.name)
                    && !other_hosts.iter().any(|(theirs, name)| name == controller && theirs.contains(parent))
            })
        };
        let mut bound = Vec::new();
        for scope in scopes {
            let parents = match cluster.api().list(&resource, scope, None).await {
                Err(error) if error.is(reason::NOT_FOUND) || error.is(reason::NOT_SERVED) => continue,
                outcome => outcome?,
            };
            for parent in parents {
                let target = resource.kind.object(parent.namespace(), parent.name());
                let finalizers =
                    Vec::from_iter(parent.finalizers().iter().filter(|it| is_ours(it, &target)).cloned());
                if !finalizers.is_empty() {
                    bound.push(Bound { resource: resource.clone(), parent, finalizers });
                }
            }
        }
        Ok(bound)
    }
}

impl Bound {
    pub fn target(&self) -> ObjectRef {
        self.resource.kind.object(self.parent.namespace(), self.parent.name())
    }

    /// Takes the finalizers off. The resource version makes sure that nobody else's change is lost.
    pub async fn release(&self, cluster: &Cluster) -> Result<(), HostError> {
        let address = Address::new(&self.resource, self.parent.namespace(), self.parent.name());
        let mut parent = self.parent.clone();
        for _ in 0..10 {
            let rest: Vec<&String> =
                parent.finalizers().iter().filter(|it| !self.finalizers.contains(it)).collect();
            let body =
                json!({"metadata": {"resourceVersion": parent.resource_version(), "finalizers": rest}});
            match cluster.api().patch(&address, &Write::merge(&body, super::api::MANAGER)).await {
                Err(error) if error.is(reason::CONFLICT) => {}
                Err(error) if !error.is(reason::NOT_FOUND) => return Err(error),
                _ => return Ok(()),
            }
            let Some(newer) = cluster.api().get(&address).await? else { return Ok(()) };
            parent = newer;
        }
        Err(HostError::new(reason::CONFLICT, "it keeps changing; run the command again"))
    }
}
