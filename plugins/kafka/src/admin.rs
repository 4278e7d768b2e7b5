//! A connection to one broker, and the questions that a pass asks it. Each request has a version that Kafka 4.0 takes.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::io::{Read, Write};
use std::time::Duration;

use homeostat_sdk::{Stream, prelude::*};
use kafka_protocol::ResponseError;
use kafka_protocol::messages::{
    BrokerId, DescribeClusterRequest, DescribeConfigsRequest, DescribeQuorumRequest, MetadataRequest,
    RequestHeader, ResponseHeader, TopicName, describe_configs_request::DescribeConfigsResource,
    describe_quorum_request, metadata_request::MetadataRequestTopic,
};
use kafka_protocol::protocol::{Decodable, Encodable, HeaderVersion, Request, StrBytes};
use serde::{Deserialize, Serialize};

pub const PORT: u16 = 9092;
/// The type of resource whose settings are read and changed.
pub const TOPIC: i8 = 2;
/// The source of a setting that the topic has itself.
const SET_ON_TOPIC: i8 = 1;
/// A follower fetches twice a second, also while there is nothing new.
const MAX_VOTER_LAG_MS: i64 = 2000;

pub struct Admin(pub Stream);

/// A cluster's Service. Whoever can edit that can point it at another tenant's cluster, so the ID is checked.
#[derive(Clone, Serialize, Deserialize)]
pub struct Bootstrap {
    pub host: String,
    pub cluster_id: String,
}

impl Bootstrap {
    pub fn connect(&self, pass: &Pass, timeout: Duration) -> Result<Admin> {
        let mut admin = Admin::connect(pass, &self.host, timeout)?;
        let reply = admin.send(2, &DescribeClusterRequest::default())?;
        check(reply.error_code, &reply.error_message)?;
        if reply.cluster_id.as_str() != self.cluster_id {
            return Err(Failure::new(
                "WrongCluster",
                format!("{} leads to another Kafka cluster", self.host),
            ));
        }
        Ok(admin)
    }
}

pub struct Partition {
    pub topic: String,
    pub index: i32,
    pub replicas: Vec<i32>,
    pub in_sync: Vec<i32>,
}

impl Display for Partition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.topic, self.index)
    }
}

/// The controllers.
#[derive(Default)]
pub struct Quorum {
    pub leader: i32,
    pub voters: Vec<i32>,
    pub caught_up: Vec<i32>,
}

pub struct Setting {
    pub value: String,
    /// False for one that the topic inherits.
    pub is_own: bool,
}

impl Admin {
    pub fn connect(pass: &Pass, host: &str, timeout: Duration) -> Result<Self> {
        Ok(Self(Stream::connect_timeout(pass, host, PORT, timeout)?))
    }

    pub fn send<R: Request>(&mut self, version: i16, request: &R) -> Result<R::Response> {
        let header = RequestHeader::default()
            .with_request_api_key(R::KEY)
            .with_request_api_version(version)
            .with_client_id(Some("homeostat".into()));
        let mut message = Vec::new();
        header.encode(&mut message, R::header_version(version)).map_err(malformed)?;
        request.encode(&mut message, version).map_err(malformed)?;
        self.0.write_all(&[&u32::try_from(message.len())?.to_be_bytes(), &*message].concat())?;

        let (mut length, mut reply) = ([0; 4], Vec::new());
        if self.0.read(&mut length[..1])? == 0 {
            return Err(Failure::new("Unavailable", "the broker closed the connection"));
        }
        self.0.read_exact(&mut length[1..])?;
        (&mut self.0).take(u32::from_be_bytes(length).into()).read_to_end(&mut reply)?;
        let reply = &mut reply.as_slice();
        ResponseHeader::decode(reply, R::Response::header_version(version)).map_err(malformed)?;
        R::Response::decode(reply, version).map_err(malformed)
    }

    /// Each registered broker, and whether it is fenced, as one that has stopped is.
    pub fn brokers(&mut self) -> Result<BTreeMap<i32, bool>> {
        let reply = self.send(2, &DescribeClusterRequest::default().with_include_fenced_brokers(true))?;
        check(reply.error_code, &reply.error_message)?;
        Ok(reply.brokers.iter().map(|broker| (broker.broker_id.0, broker.is_fenced)).collect())
    }

    /// The broker passes this on, so an answer also shows that it is in touch with the active controller.
    pub fn quorum(&mut self) -> Result<Quorum> {
        let log = describe_quorum_request::TopicData::default()
            .with_topic_name(topic_name("__cluster_metadata"))
            .with_partitions(vec![Default::default()]);
        let reply = self.send(1, &DescribeQuorumRequest::default().with_topics(vec![log]))?;
        check(reply.error_code, &reply.error_message)?;
        let log = reply.topics.first().and_then(|topic| topic.partitions.first());
        let log = log.ok_or_else(|| malformed("it describes no quorum"))?;
        check(log.error_code, &log.error_message)?;
        let voters = || log.current_voters.iter();
        // All of these times are by the leader's clock, and its own is the present.
        let now = voters().map(|voter| voter.last_caught_up_timestamp).max().unwrap_or_default();
        let caught_up = voters().filter(|voter| voter.last_caught_up_timestamp >= now - MAX_VOTER_LAG_MS);
        Ok(Quorum {
            leader: log.leader_id.0,
            voters: voters().map(|voter| voter.replica_id.0).collect(),
            caught_up: caught_up.map(|voter| voter.replica_id.0).collect(),
        })
    }

    /// Those of one topic, or of all, Kafka's own included. A topic that does not exist has none.
    pub fn partitions(&mut self, topic: Option<&str>) -> Result<Vec<Partition>> {
        let named = |topic| vec![MetadataRequestTopic::default().with_name(Some(topic_name(topic)))];
        let request = MetadataRequest::default().with_topics(topic.map(named));
        let ids = |brokers: &[BrokerId]| brokers.iter().map(|id| id.0).collect();
        let mut all = Vec::new();
        for topic in self.send(12, &request.with_allow_auto_topic_creation(false))?.topics {
            check_but(ResponseError::UnknownTopicOrPartition, topic.error_code, &None)?;
            let name = topic.name.unwrap_or_default();
            all.extend(topic.partitions.iter().map(|partition| Partition {
                topic: name.to_string(),
                index: partition.partition_index,
                replicas: ids(&partition.replica_nodes),
                in_sync: ids(&partition.isr_nodes),
            }));
        }
        // Brokers list them in any order, and a status that names the first must not keep changing.
        all.sort_by(|a, b| (&a.topic, a.index).cmp(&(&b.topic, b.index)));
        Ok(all)
    }

    /// By topic and key. With `key`, only that one.
    pub fn settings<'a>(
        &mut self,
        topics: impl IntoIterator<Item = &'a str>,
        key: Option<&'static str>,
    ) -> Result<BTreeMap<(String, String), Setting>> {
        let resource = |topic| {
            DescribeConfigsResource::default()
                .with_resource_type(TOPIC)
                .with_resource_name(topic_name(topic).0)
                .with_configuration_keys(key.map(|key| vec![key.into()]))
        };
        let request =
            DescribeConfigsRequest::default().with_resources(topics.into_iter().map(resource).collect());
        let mut all = BTreeMap::new();
        for topic in self.send(4, &request)?.results {
            check(topic.error_code, &topic.error_message)?;
            for entry in topic.configs {
                let value = entry.value.unwrap_or_default().to_string();
                let setting = Setting { value, is_own: entry.config_source == SET_ON_TOPIC };
                all.insert((topic.resource_name.to_string(), entry.name.to_string()), setting);
            }
        }
        Ok(all)
    }
}

pub fn topic_name(name: &str) -> TopicName {
    TopicName(name.to_owned().into())
}

/// Turns an error code into a failure.
pub fn check(code: i16, message: &Option<StrBytes>) -> Result<()> {
    let Some(error) = ResponseError::try_from_code(code) else { return Ok(()) };
    let detail = message.as_ref().map(|message| format!(": {message}")).unwrap_or_default();
    Err(Failure::new("KafkaRefused", format!("Kafka answers {error}{detail}")))
}

/// The same, where one error is as good as success.
pub fn check_but(harmless: ResponseError, code: i16, message: &Option<StrBytes>) -> Result<()> {
    if code == harmless.code() { Ok(()) } else { check(code, message) }
}

pub fn malformed(cause: impl Display) -> Failure {
    Failure::new("Malformed", format!("a message does not fit Kafka's protocol: {cause}"))
}
