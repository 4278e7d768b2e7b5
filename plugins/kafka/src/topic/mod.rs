//! The controller of KafkaTopics. A pass compares the topic with the spec, and plans the actions that are due.

pub mod api;
#[cfg(test)]
mod tests;

use std::time::Duration;

use api::{DeletionPolicy, KafkaTopic, KafkaTopicStatus};
use homeostat_sdk::prelude::*;

use crate::actions::{AddPartitions, ConfigureTopic, CreateTopic, DeleteTopic};
use crate::admin::Bootstrap;
use crate::cluster::api::KafkaCluster;

pub fn controller() -> Controller<KafkaTopic> {
    Controller::new("topic", |_, _| Ok(Vec::new())).reconcile(reconcile).finalize()
}

fn reconcile(topic: &KafkaTopic, _: &Diff, pass: &Pass) -> Result<Plan> {
    let cluster = pass.get::<KafkaCluster>(&topic.spec.cluster)?;
    let cluster = cluster.filter(|cluster| cluster.metadata.deletion_timestamp.is_none());
    let state = if cluster.is_some() { "has not started yet" } else { "does not exist" };
    let bootstrap =
        cluster.and_then(|it| Some(Bootstrap { host: it.status.host?, cluster_id: it.status.cluster_id }));
    match (pass.phase(), bootstrap) {
        (Phase::Active, Some(cluster)) => keep(topic, cluster, pass),
        (Phase::Active, None) => {
            let message = format!("KafkaCluster {} {state}", topic.spec.cluster);
            Ok(Plan::new().status(&topic.status).condition(Condition::new(
                "Ready",
                false,
                "NoCluster",
                message,
            )))
        }
        (Phase::Deleting, Some(cluster)) if topic.spec.deletion_policy == DeletionPolicy::Delete => {
            let delete = DeleteTopic { cluster, topic: topic.metadata.name.clone() };
            Ok(Plan::new().step(Step::act(delete)).finished(true))
        }
        _ => Ok(Plan::new().finished(true)),
    }
}

fn keep(topic: &KafkaTopic, cluster: Bootstrap, pass: &Pass) -> Result<Plan> {
    let (name, spec) = (&topic.metadata.name, &topic.spec);
    let not_ready = |reason, message: &str| Condition::new("Ready", false, reason, message);
    let mut status =
        KafkaTopicStatus { config_keys: spec.config.keys().cloned().collect(), ..Default::default() };
    let mut admin = cluster.connect(pass, Duration::from_secs(10))?;
    let partitions = admin.partitions(Some(name))?;
    let Some(first) = partitions.first() else {
        let (partitions, replicas, config) = (spec.partitions, spec.replicas, spec.config.clone());
        let create = Step::act(CreateTopic { cluster, topic: name.clone(), partitions, replicas, config });
        let ready = not_ready("Progressing", "The topic is being created");
        return Ok(Plan::new().step(create.repeat()).status(status).condition(ready));
    };
    (status.partitions, status.replicas) = (partitions.len(), first.replicas.len());

    let settings = admin.settings([&**name], None)?;
    let own = |key: &String| settings.get(&(name.clone(), key.clone())).filter(|setting| setting.is_own);
    let mut set = spec.config.clone();
    set.retain(|key, value| !own(key).is_some_and(|setting| is_same(&setting.value, value)));
    // Resetting a setting that the spec never had, such as a long retention, could delete records.
    let dropped = topic.status.config_keys.difference(&status.config_keys);
    let reset = Vec::from_iter(dropped.filter(|key| own(key).is_some()).cloned());
    status.config_keys.extend(reset.clone());

    let mut plan = Plan::new();
    if !set.is_empty() || !reset.is_empty() {
        plan.push(
            Step::act(ConfigureTopic { cluster: cluster.clone(), topic: name.clone(), set, reset }).repeat(),
        );
    }
    if status.partitions < spec.partitions as usize {
        plan.push(Step::act(AddPartitions { cluster, topic: name.clone(), total: spec.partitions }).repeat());
    }
    let ready = if status.partitions > spec.partitions as usize {
        let message = format!("Kafka cannot remove partitions. Set spec.partitions to {}", status.partitions);
        not_ready("ChangeRefused", &message)
    } else if spec.replicas.is_some_and(|replicas| replicas as usize != status.replicas) {
        let message = format!("Reassign the partitions, or set spec.replicas to {}", status.replicas);
        not_ready("ChangeRefused", &message)
    } else if !plan.steps().is_empty() {
        not_ready("Progressing", "The topic is being changed")
    } else {
        Condition::new("Ready", true, "InSync", "The topic is as the spec says")
    };
    Ok(plan.status(status).condition(ready).again_in(Duration::from_secs(60)))
}

/// Kafka reports a value as it has parsed it: `0.5` for `0.50`, and `a,b` for `a, b`.
fn is_same(reported: &str, wanted: &str) -> bool {
    let wanted = wanted.replace(char::is_whitespace, "");
    match (reported.parse::<i64>(), reported.parse::<f64>()) {
        (Ok(number), _) => wanted.parse() == Ok(number),
        (_, Ok(number)) => wanted.parse() == Ok(number),
        _ => reported.eq_ignore_ascii_case(&wanted),
    }
}
