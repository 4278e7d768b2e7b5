//! What the plugin changes in Kafka. Each action is safe to repeat.

use std::collections::BTreeMap;
use std::time::Duration;

use homeostat_sdk::{Act, ActionContext, prelude::*};
use kafka_protocol::ResponseError;
use kafka_protocol::messages::{
    CreatePartitionsRequest, CreateTopicsRequest, DeleteTopicsRequest, IncrementalAlterConfigsRequest,
    UnregisterBrokerRequest,
    create_partitions_request::CreatePartitionsTopic,
    create_topics_request::{CreatableTopic, CreatableTopicConfig},
    delete_topics_request::DeleteTopicState,
    incremental_alter_configs_request::{AlterConfigsResource, AlterableConfig},
};
use serde::{Deserialize, Serialize};

use crate::admin::{Admin, Bootstrap, TOPIC, check, check_but, topic_name};

/// For the controllers. The connection waits longer, so that their answer arrives.
const TIMEOUT_MS: i32 = 15_000;
const TIMEOUT: Duration = Duration::from_secs(20);

#[derive(Serialize, Deserialize)]
pub struct CreateTopic {
    pub cluster: Bootstrap,
    pub topic: String,
    pub partitions: i32,
    pub replicas: Option<i16>,
    pub config: BTreeMap<String, String>,
}

impl Act for CreateTopic {
    const NAME: &str = "create-topic";
    type Output = ();

    fn run(self, _: &ActionContext, pass: &Pass) -> Result<()> {
        let entry = |(key, value): (String, String)| {
            CreatableTopicConfig::default().with_name(key.into()).with_value(Some(value.into()))
        };
        let topic = CreatableTopic::default()
            .with_name(topic_name(&self.topic))
            .with_num_partitions(self.partitions)
            // -1 takes the cluster's default.
            .with_replication_factor(self.replicas.unwrap_or(-1))
            .with_configs(self.config.into_iter().map(entry).collect());
        let request = CreateTopicsRequest::default().with_topics(vec![topic]).with_timeout_ms(TIMEOUT_MS);
        (self.cluster.connect(pass, TIMEOUT)?.send(7, &request)?.topics.iter())
            .try_for_each(|it| check_but(ResponseError::TopicAlreadyExists, it.error_code, &it.error_message))
    }
}

#[derive(Serialize, Deserialize)]
pub struct AddPartitions {
    pub cluster: Bootstrap,
    pub topic: String,
    pub total: i32,
}

impl Act for AddPartitions {
    const NAME: &str = "add-partitions";
    type Output = ();

    fn run(self, _: &ActionContext, pass: &Pass) -> Result<()> {
        let topic = CreatePartitionsTopic::default()
            .with_name(topic_name(&self.topic))
            .with_count(self.total)
            .with_assignments(None);
        let request = CreatePartitionsRequest::default().with_topics(vec![topic]).with_timeout_ms(TIMEOUT_MS);
        // The error for a topic that has as many already.
        (self.cluster.connect(pass, TIMEOUT)?.send(3, &request)?.results.iter())
            .try_for_each(|it| check_but(ResponseError::InvalidPartitions, it.error_code, &it.error_message))
    }
}

#[derive(Serialize, Deserialize)]
pub struct ConfigureTopic {
    pub cluster: Bootstrap,
    pub topic: String,
    pub set: BTreeMap<String, String>,
    /// These go back to the cluster's default.
    pub reset: Vec<String>,
}

impl Act for ConfigureTopic {
    const NAME: &str = "configure-topic";
    type Output = ();

    fn run(self, _: &ActionContext, pass: &Pass) -> Result<()> {
        const SET: i8 = 0;
        const DELETE: i8 = 1;
        let entry = |operation, key: String, value: Option<String>| {
            let entry = AlterableConfig::default().with_config_operation(operation);
            entry.with_name(key.into()).with_value(value.map(Into::into))
        };
        let set = self.set.into_iter().map(|(key, value)| entry(SET, key, Some(value)));
        let topic = AlterConfigsResource::default()
            .with_resource_type(TOPIC)
            .with_resource_name(self.topic.into())
            .with_configs(set.chain(self.reset.into_iter().map(|key| entry(DELETE, key, None))).collect());
        let request = IncrementalAlterConfigsRequest::default().with_resources(vec![topic]);
        (self.cluster.connect(pass, TIMEOUT)?.send(1, &request)?.responses.iter())
            .try_for_each(|it| check(it.error_code, &it.error_message))
    }
}

#[derive(Serialize, Deserialize)]
pub struct DeleteTopic {
    pub cluster: Bootstrap,
    pub topic: String,
}

impl Act for DeleteTopic {
    const NAME: &str = "delete-topic";
    type Output = ();

    fn run(self, _: &ActionContext, pass: &Pass) -> Result<()> {
        let topic = DeleteTopicState::default().with_name(Some(topic_name(&self.topic)));
        let request = DeleteTopicsRequest::default().with_topics(vec![topic]).with_timeout_ms(TIMEOUT_MS);
        self.cluster.connect(pass, TIMEOUT)?.send(6, &request)?.responses.iter().try_for_each(|it| {
            check_but(ResponseError::UnknownTopicOrPartition, it.error_code, &it.error_message)
        })
    }
}

/// Kafka may give partitions to a stopped broker for as long as that is registered.
#[derive(Serialize, Deserialize)]
pub struct UnregisterBroker {
    pub host: String,
    pub id: i32,
}

impl Act for UnregisterBroker {
    const NAME: &str = "unregister-broker";
    type Output = ();

    fn run(self, _: &ActionContext, pass: &Pass) -> Result<()> {
        let request = UnregisterBrokerRequest::default().with_broker_id(self.id.into());
        let reply = Admin::connect(pass, &self.host, TIMEOUT)?.send(0, &request)?;
        check_but(ResponseError::BrokerIdNotRegistered, reply.error_code, &reply.error_message)
    }
}
