//! Runs a new plugin on its examples in memory, to learn which children it desires.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use async_trait::async_trait;
use homeostat_core::model::contract::{Change, Child, Context, Failure, Json, ObjectRef, Plan};
use homeostat_core::model::kind::Kind;
use homeostat_core::model::text::printable;
use homeostat_core::plugin::code::{Exports, Instance, Observe, Plugin, Usage};
use homeostat_core::plugin::grant::Grant;
use homeostat_core::plugin::limits::Limits;
use homeostat_core::plugin::program::{Program, Terms};
use homeostat_core::simulate::simulation::Simulation;
use homeostat_runtime::resources::Resources;
use parking_lot::Mutex;
use serde_json::Value;

use crate::cli::cluster_flags::DEFAULT_HOST_NAMESPACE;
use crate::files::documents::{self, Document};

pub(super) type Children = BTreeMap<ObjectRef, Value>;

/// Of an example or a child whose kind has namespaces.
pub(super) fn namespace_of(target: &ObjectRef) -> &str {
    target.namespace.as_deref().unwrap_or("default")
}

/// Those of all passes. A pass that fails is only reported, since the example may need a value from the user.
pub(super) async fn desired_children(
    code: Arc<dyn Plugin>,
    grant: Grant,
    resources: &Resources,
    examples: &[Document],
) -> Result<Children> {
    let desired: Arc<Mutex<Children>> = Arc::default();
    let code = Arc::new(Recorder { inner: code, desired: desired.clone() });
    let program = Arc::new(Program::load(None, code, Terms { grant, ..Terms::default() }).await?);
    let kinds = program.manifest.kinds().map(|kind| resources.of(&kind)).collect();
    let now_ms = jiff::Timestamp::now().as_millisecond() as u64;
    let simulation = Simulation::new(program, kinds, DEFAULT_HOST_NAMESPACE, now_ms);

    let warn = |example: &ObjectRef, problem: &str| {
        eprintln!("warning: the example {example} does not work as it is: {}", printable(problem));
    };
    for Document { target, object, .. } in examples {
        let resource = resources.of(&Kind::of(target));
        let namespace = resource.namespaced.then_some(namespace_of(target));
        let target = resource.kind.object(namespace, &target.name);
        if let Err(error) = simulation.insert(&resource, &target, object.clone()).await {
            warn(&target, &error.message);
        }
    }
    for result in simulation.run(None).await {
        result.failure.iter().for_each(|failure| warn(&result.parent, failure));
    }
    Ok(std::mem::take(&mut *desired.lock()))
}

/// The simulation itself tells only what was written. No Job ends there, so what waits for one would be missed.
struct Recorder<T> {
    inner: T,
    desired: Arc<Mutex<Children>>,
}

#[async_trait]
impl Plugin for Recorder<Arc<dyn Plugin>> {
    async fn describe(&self, config: &str, limits: &Limits) -> Result<Json, Failure> {
        self.inner.describe(config, limits).await
    }

    async fn instantiate(
        &self,
        observer: Arc<dyn Observe>,
        limits: &Limits,
    ) -> Result<Box<dyn Instance>, Failure> {
        let inner = self.inner.instantiate(observer, limits).await?;
        Ok(Box::new(Recorder { inner, desired: self.desired.clone() }))
    }

    fn exports(&self) -> Exports {
        self.inner.exports()
    }
}

#[async_trait]
impl Instance for Recorder<Box<dyn Instance>> {
    async fn desire(&mut self, context: &Context) -> Result<Vec<Child>, Failure> {
        let children = self.inner.desire(context).await?;
        // The pass itself reports a child that is malformed.
        let bodies = children.iter().filter_map(|child| serde_json::from_str::<Value>(&child.body).ok());
        self.desired.lock().extend(bodies.filter_map(|body| Some((documents::target_of(&body).ok()?, body))));
        Ok(children)
    }

    async fn reconcile(&mut self, context: &Context, diff: &[Change]) -> Result<Plan, Failure> {
        self.inner.reconcile(context, diff).await
    }

    fn usage(&self) -> Usage {
        self.inner.usage()
    }
}
