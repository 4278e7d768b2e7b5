//! A Kafka in memory, which answers the harness in Kafka's protocol.

use std::collections::BTreeMap;
use std::{cell::RefCell, rc::Rc};

use homeostat_sdk::{Exchange, HostError, Reply, StreamOp, testing::Harness};
use kafka_protocol::ResponseError;
use kafka_protocol::messages::{
    describe_cluster_response::DescribeClusterBroker,
    describe_configs_response::{DescribeConfigsResourceResult, DescribeConfigsResult},
    describe_quorum_response::{PartitionData, ReplicaState, TopicData},
    metadata_response::{MetadataResponsePartition, MetadataResponseTopic},
    *,
};
use kafka_protocol::protocol::{Encodable, HeaderVersion, Request, decode_request_header_from_buffer};

use crate::admin::topic_name;

#[derive(Default)]
pub struct Kafka {
    pub cluster_id: &'static str,
    pub is_down: bool,
    /// Each registered broker, and whether it is fenced. A fenced one is not in sync.
    pub fenced: BTreeMap<i32, bool>,
    pub topics: BTreeMap<String, Topic>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Topic {
    pub partitions: i32,
    pub replicas: Vec<i32>,
    pub config: BTreeMap<String, String>,
}

impl Kafka {
    pub fn behind(harness: &mut Harness) -> Rc<RefCell<Self>> {
        let (shared, mut reply) = (Rc::<RefCell<Self>>::default(), Vec::new());
        let kafka = shared.clone();
        harness.answer(move |request| match &request.exchange {
            _ if kafka.borrow().is_down => Err(HostError::new("Unavailable", "connection refused")),
            Exchange::Stream { op: StreamOp::Send(message), .. } => {
                reply = kafka.borrow_mut().answer(&message[4..]);
                Ok(Reply::new(0, ""))
            }
            _ => Ok(Reply::new(0, std::mem::take(&mut reply))),
        });
        shared
    }

    fn answer(&mut self, mut body: &[u8]) -> Vec<u8> {
        let header = decode_request_header_from_buffer(&mut body).unwrap();
        let message = (header.request_api_version, body);
        match ApiKey::try_from(header.request_api_key).unwrap() {
            ApiKey::DescribeCluster => serve(message, |_: DescribeClusterRequest, reply| {
                let broker = |id: i32| DescribeClusterBroker::default().with_broker_id(id.into());
                reply.cluster_id = self.cluster_id.into();
                reply.brokers.extend(self.fenced.iter().map(|(&id, &is)| broker(id).with_is_fenced(is)));
            }),
            ApiKey::DescribeQuorum => serve(message, |_: DescribeQuorumRequest, reply| {
                let voters = (0..3).map(|id| ReplicaState::default().with_replica_id(id.into()));
                let log = PartitionData::default().with_current_voters(voters.collect());
                reply.topics.push(TopicData::default().with_partitions(vec![log]));
            }),
            ApiKey::Metadata => serve(message, |_: MetadataRequest, reply| {
                for (name, topic) in &self.topics {
                    let replicas = || topic.replicas.iter().map(|&id| BrokerId(id));
                    let partition = MetadataResponsePartition::default()
                        .with_replica_nodes(replicas().collect())
                        .with_isr_nodes(replicas().filter(|id| self.fenced.get(id) != Some(&true)).collect());
                    let entry = MetadataResponseTopic::default().with_name(Some(topic_name(name)));
                    reply.topics.push(entry.with_partitions(vec![partition; topic.partitions as usize]));
                }
            }),
            ApiKey::DescribeConfigs => serve(message, |_: DescribeConfigsRequest, reply| {
                let entry = |key: &str, value: &str, source| {
                    let entry = DescribeConfigsResourceResult::default().with_name(topic_name(key).0);
                    entry.with_value(Some(topic_name(value).0)).with_config_source(source)
                };
                for (name, topic) in &self.topics {
                    let mut entries = vec![entry("min.insync.replicas", "2", 4)];
                    entries.extend(topic.config.iter().map(|(key, value)| entry(key, value, 1)));
                    let result = DescribeConfigsResult::default().with_resource_name(name.clone().into());
                    reply.results.push(result.with_configs(entries));
                }
            }),
            ApiKey::CreateTopics => serve(message, |request: CreateTopicsRequest, _| {
                let new = &request.topics[0];
                let config =
                    new.configs.iter().map(|it| (it.name.to_string(), it.value.clone().unwrap().to_string()));
                let topic = Topic {
                    partitions: new.num_partitions,
                    replicas: vec![0, 1, 2],
                    config: config.collect(),
                };
                self.topics.insert(new.name.to_string(), topic);
            }),
            ApiKey::CreatePartitions => serve(message, |request: CreatePartitionsRequest, _| {
                self.topics.get_mut(request.topics[0].name.as_str()).unwrap().partitions =
                    request.topics[0].count;
            }),
            ApiKey::IncrementalAlterConfigs => {
                serve(message, |request: IncrementalAlterConfigsRequest, _| {
                    let topic = self.topics.get_mut(request.resources[0].resource_name.as_str()).unwrap();
                    for entry in &request.resources[0].configs {
                        match &entry.value {
                            Some(value) => topic.config.insert(entry.name.to_string(), value.to_string()),
                            None => topic.config.remove(entry.name.as_str()),
                        };
                    }
                })
            }
            ApiKey::DeleteTopics => serve(message, |request: DeleteTopicsRequest, reply| {
                if self.topics.remove(request.topics[0].name.as_ref().unwrap().as_str()).is_none() {
                    reply.responses.push(Default::default());
                    reply.responses[0].error_code = ResponseError::UnknownTopicOrPartition.code();
                }
            }),
            ApiKey::UnregisterBroker => serve(message, |request: UnregisterBrokerRequest, _| {
                self.fenced.remove(&request.broker_id.0);
            }),
            other => panic!("the plugin sent {other:?}"),
        }
    }
}

fn serve<R: Request<Response: Default>>(
    (version, mut body): (i16, &[u8]),
    handle: impl FnOnce(R, &mut R::Response),
) -> Vec<u8> {
    let (mut response, mut reply) = (R::Response::default(), Vec::new());
    handle(R::decode(&mut body, version).unwrap(), &mut response);
    ResponseHeader::default().encode(&mut reply, R::Response::header_version(version)).unwrap();
    response.encode(&mut reply, version).unwrap();
    [&(reply.len() as u32).to_be_bytes(), &*reply].concat()
}
