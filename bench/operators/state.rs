//! The check that all contenders reach the same state. Each is compared with the same objects: the floor's,
//! with the defaults that the server adds.

use std::collections::HashMap;

use futures::future::join_all;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{
    server::{Server, Write, parse},
    webapp::{Body, Parent},
};
use crate::support::{block_on, eventually};

#[derive(Deserialize)]
struct List {
    items: Vec<Object>,
}

/// Without annotations and `managedFields`, where each contender has bookkeeping of its own.
#[derive(Deserialize, Serialize)]
struct Object {
    metadata: Metadata,
    spec: Map<String, Value>,
    #[serde(default)]
    status: Value,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    name: String,
    labels: Map<String, Value>,
    finalizers: Vec<String>,
    owner_references: Vec<Value>,
}

/// For each [`Body`], the [`essence`] of a parent, its Deployment and its Service.
pub struct Expected(Vec<(Body, Vec<String>)>);

impl Expected {
    /// By dry runs, for parents that are like the first few of these and do not exist.
    pub fn like(parents: &[Parent], server: &Server) -> Self {
        let essences = |other: &Parent| {
            let model = Parent { name: "shop-model".to_owned(), ..other.clone() };
            let bodies = [model.object(), model.deployment(), model.service()];
            let dry_run = |(collection, body): (&String, &Value)| -> Object {
                parse(&block_on(server.write(Write::Create, &format!("{collection}?dryRun=All"), body)))
            };
            let mut objects: Vec<Object> = model.collections().iter().zip(&bodies).map(dry_run).collect();
            objects[0].status = model.status();
            (model.body, objects.into_iter().map(|object| essence(object, &model)).collect())
        };
        Self(parents.iter().take(Body::ALL.len()).map(essences).collect())
    }

    /// Fails unless every parent and child is as expected, and there are no others.
    pub fn check(&self, server: &Server, parents: &[Parent]) {
        for neighbours in parents.chunk_by(|one, next| one.namespace == next.namespace) {
            eventually("the state that all contenders must reach", || {
                let lists = (0..3).map(|kind| self.compare(server, neighbours, kind));
                block_on(join_all(lists)).into_iter().collect::<Result<(), String>>()
            });
        }
    }

    /// One of the three kinds, in one namespace.
    async fn compare(&self, server: &Server, parents: &[Parent], kind: usize) -> Result<(), String> {
        let mut collections: Vec<String> =
            parents.iter().map(|one| one.collections()[kind].clone()).collect();
        collections.dedup();
        let mut objects = HashMap::new();
        for collection in &collections {
            let List { items } = parse(&server.get(collection).await);
            objects.extend(items.into_iter().map(|object| (object.metadata.name.clone(), object)));
        }
        for parent in parents {
            let (_, essences) = self.0.iter().find(|(body, _)| *body == parent.body).expect("a model");
            let (path, expected) = (&parent.paths()[kind], &essences[kind]);
            let found = essence(objects.remove(&parent.name).ok_or(format!("{path} is missing"))?, parent);
            if found != *expected {
                return Err(format!("{path} is\n{found}\nand should be\n{expected}"));
            }
        }
        objects.keys().next().map_or(Ok(()), |name| Err(format!("{name} in {collections:?} has no parent")))
    }
}

/// All that must be alike, as JSON with stand-ins for what is the parent's own.
fn essence(mut object: Object, parent: &Parent) -> String {
    let is_the_apps = |label: &str| ["app.kubernetes.io/name", "app.kubernetes.io/instance"].contains(&label);
    object.metadata.labels.retain(|label, _| is_the_apps(label));
    object.spec.retain(|field, _| !field.starts_with("clusterIP"));
    if let Some(Value::Array(conditions)) = object.status.get_mut("conditions") {
        for condition in conditions.iter_mut() {
            *condition = json!({
                "isReady": condition["type"] == "Ready", "status": condition["status"],
                "reason": condition["reason"], "observedGeneration": condition["observedGeneration"],
            });
        }
        conditions.sort_by_key(|condition| condition["isReady"] != true);
    }
    let mut object = json!(object);
    object.sort_all_objects();
    let text = object.to_string().replace(&parent.uid, "UID").replace(&parent.name, "NAME");
    text.replace(&parent.group, "GROUP").replace(&parent.operator, "OPERATOR")
}
