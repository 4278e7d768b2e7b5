//! The controller of KafkaClusters. A pass takes a [`Survey`], and by that removes brokers and lets them restart.

pub mod api;
mod children;
mod roll;
mod survey;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::{cell::Cell, rc::Rc, time::Duration};

use api::{KafkaCluster, KafkaClusterStatus};
use children::Children;
use homeostat_sdk::{ChildOptions, Kind, Owns, PodUser, Readiness, Resource, Update, prelude::*};
use k8s_openapi::api::core::v1::{PersistentVolumeClaim, Pod, Service};
use k8s_openapi::api::policy::v1::PodDisruptionBudget;
use roll::Broker;
use survey::Survey;

use crate::actions::UnregisterBroker;

/// What `desire` found, for `reconcile` to go by.
struct Observed {
    cluster_id: String,
    pods: BTreeMap<i32, Value>,
    survey: Result<Survey>,
    /// The brokers beyond `spec.brokers` that stay, and those that go or have gone.
    kept: Vec<i32>,
    removed: Vec<i32>,
}

/// With `by_address`, the status names the Service by its cluster IP.
pub fn controller(repository: String, by_address: bool) -> Controller<KafkaCluster> {
    let given: Rc<Cell<Option<Observed>>> = Rc::default();
    let taken = given.clone();
    Controller::new("cluster", move |cluster, pass| {
        let (children, observed) = desire(cluster, &repository, pass)?;
        given.set(Some(observed));
        Ok(children)
    })
    .reconcile(move |cluster, diff, pass| {
        reconcile(cluster, taken.take().expect("desire comes first"), by_address, diff, pass)
    })
    .owns::<Service>()
    .owns::<PodDisruptionBudget>()
    .owns::<PersistentVolumeClaim>()
    .owns_with(Owns::of::<Pod>().options(ChildOptions::new().update(Update::Recreate)))
}

fn desire(cluster: &KafkaCluster, repository: &str, pass: &Pass) -> Result<(Vec<Child>, Observed)> {
    let (pods, claims) = (by_id::<Pod>(pass)?, by_id::<PersistentVolumeClaim>(pass)?);
    let children = Children::new(cluster, claims.values())?;
    let ready = pods.iter().filter(|(_, pod)| is_ready(pod));
    let addresses = ready.filter_map(|(&id, pod)| Some((id, pod["status"]["podIP"].as_str()?))).collect();
    let survey = Survey::take(pass, &addresses);

    // The host retains a removed broker's claim, so one that is given a partition as it stops comes back.
    let surplus = claims.keys().copied().filter(|&id| id >= cluster.spec.brokers);
    let (kept, removed): (Vec<_>, Vec<_>) = surplus.partition(|id| match &survey {
        Ok(survey) => survey.held_by(*id).is_some(),
        Err(_) => pods.contains_key(id) || cluster.status.kept_brokers.contains(id),
    });
    let ids = Vec::from_iter((0..cluster.spec.brokers).chain(kept.iter().copied()));

    let user = PodUser::choose(pass, children::USER)?;
    let mut all = Vec::from(children.services());
    all.push(children.budget(ids.len()));
    for id in ids {
        all.push(children.claim(id));
        // A Pod follows once its claim is there, and so never mounts someone else's.
        if pods.contains_key(&id) || claims.get(&id).is_some_and(|claim| !is_going(claim)) {
            all.push(children.pod(id, repository, user));
        }
    }
    Ok((all, Observed { cluster_id: children.cluster_id, pods, survey, kept, removed }))
}

fn reconcile(
    cluster: &KafkaCluster,
    seen: Observed,
    by_address: bool,
    diff: &Diff,
    pass: &Pass,
) -> Result<Plan> {
    let name = &cluster.metadata.name;
    let pod = |id: i32| pass.target::<Pod>(&format!("{name}-{id}"));
    let broker = |id: i32| Broker {
        id,
        is_ready: seen.pods.get(&id).is_some_and(is_ready),
        is_outdated: diff.iter().any(|change| change.target == pod(id) && change.outdated),
    };
    let brokers = Vec::from_iter((0..cluster.spec.brokers).chain(seen.kept.iter().copied()).map(broker));
    let turn = roll::next(&brokers, seen.survey.as_ref().ok());
    let may_restart = turn.as_ref().filter(|(_, verdict)| verdict.is_ok()).map(|(id, _)| pod(*id));

    let mut plan = Plan::new();
    for change in diff.iter() {
        let is_pod = change.target.is::<Pod>();
        let step = if is_pod && change.live()?.is_some_and(|pod| has_ended(pod) && !is_going(pod)) {
            Some(Step::delete(&change.target))
        } else {
            change
                .step()
                .filter(|_| !(is_pod && change.outdated) || may_restart.as_ref() == Some(&change.target))
        };
        plan = step.into_iter().fold(plan, Plan::step);
    }
    let mut leaving = None;
    if let Ok(survey) = &seen.survey {
        leaving = seen.removed.iter().copied().find(|id| survey.fenced.contains_key(id));
        if let Some(id) = leaving.filter(|id| !seen.pods.contains_key(id) && !survey.is_active(*id)) {
            plan.push(Step::act(UnregisterBroker { host: survey.host.clone(), id }).repeat());
        }
    }

    let not_ready = |reason, message: String| Condition::new("Ready", false, reason, message);
    let children = diff.ready();
    let ready = match (turn, &seen.survey, leaving) {
        (Some((id, Ok(()))), ..) => not_ready("Rolling", format!("Broker {id} restarts")),
        (Some((id, Err(why))), Ok(_), _) => {
            not_ready("Rolling", format!("Broker {id} waits to restart: {why}"))
        }
        (None, ..) if !children.is_true() => children,
        (_, Err(failure), _) => {
            not_ready("Unreachable", format!("Kafka cannot be asked: {}", failure.message))
        }
        (None, _, Some(id)) => not_ready("Progressing", format!("Broker {id} is being removed")),
        (None, Ok(survey), None) => health(&brokers, &seen.kept, survey),
    };
    let host = match by_address {
        true => pass.get_as::<Value>(&pass.target::<Service>(name))?.and_then(cluster_ip),
        false => cluster.metadata.namespace.as_ref().map(|namespace| format!("{name}.{namespace}.svc")),
    };
    let status = KafkaClusterStatus {
        brokers: brokers.len(),
        ready_brokers: brokers.iter().filter(|broker| broker.is_ready).count(),
        kept_brokers: seen.kept,
        cluster_id: seen.cluster_id,
        // Topics wait for this, so that the first of them are spread over all brokers.
        host: host.filter(|_| ready.is_true() || cluster.status.host.is_some()),
    };
    let poll = Duration::from_secs(if ready.is_true() { 30 } else { 5 });
    Ok(plan.status(status).condition(ready).again_in(poll))
}

/// The `Ready` condition of a cluster whose children are all ready.
fn health(brokers: &[Broker], kept: &[i32], survey: &Survey) -> Condition {
    let down = brokers.iter().find(|broker| !survey.is_up(broker.id));
    let lagging = survey.partitions.iter().find(|(it, _)| it.in_sync.len() < it.replicas.len());
    let held = kept.iter().find_map(|&id| Some((id, survey.held_by(id)?)));
    let (reason, message) = match (down, lagging, held) {
        (Some(broker), ..) => ("Degraded", format!("Broker {} is not up", broker.id)),
        (_, Some((partition, _)), _) => ("Degraded", format!("A replica of {partition} is not in sync")),
        (.., Some((id, partition))) => (
            "RemovalRefused",
            format!(
                "Broker {id} holds partitions, such as {partition}. Reassign them, or raise spec.brokers"
            ),
        ),
        _ => return Condition::new("Ready", true, "Running", "All brokers are up and in sync"),
    };
    Condition::new("Ready", false, reason, message)
}

fn by_id<K: Resource>(pass: &Pass) -> Result<BTreeMap<i32, Value>> {
    let id = |child: &Value| child["metadata"]["name"].as_str()?.rsplit('-').next()?.parse().ok();
    let children = pass.children_as::<Value>(&Kind::of::<K>())?;
    Ok(children.into_iter().filter_map(|child| Some((id(&child)?, child))).collect())
}

fn cluster_ip(service: Value) -> Option<String> {
    service["spec"]["clusterIP"].as_str().map(str::to_owned)
}

fn is_going(child: &Value) -> bool {
    !child["metadata"]["deletionTimestamp"].is_null()
}

/// As after an eviction by the kubelet. It is made again on its claim.
fn has_ended(pod: &Value) -> bool {
    matches!(pod["status"]["phase"].as_str(), Some("Succeeded" | "Failed"))
}

fn is_ready(pod: &Value) -> bool {
    Readiness::of(pod).is_ready() && !has_ended(pod)
}
