//! Asks a cluster's brokers how it stands.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use homeostat_sdk::prelude::*;

use crate::admin::{Admin, Partition, Quorum, malformed};

const MIN_IN_SYNC: &str = "min.insync.replicas";
/// Short, so that a pass can wait this long for each of the most brokers that a cluster may have.
const FIRST_TIMEOUT: Duration = Duration::from_secs(2);
const TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Survey {
    /// The address of the broker that was asked.
    pub host: String,
    /// The brokers that answered just now. Kubernetes and Kafka both take seconds to notice one that has died.
    pub answering: BTreeSet<i32>,
    /// Each registered broker, and whether it is fenced.
    pub fenced: BTreeMap<i32, bool>,
    pub quorum: Quorum,
    /// Each with its topic's minimum of in-sync replicas.
    pub partitions: Vec<(Partition, usize)>,
}

impl Survey {
    /// `addresses` are those of the Pods that are ready.
    pub fn take(pass: &Pass, addresses: &BTreeMap<i32, &str>) -> Result<Self> {
        let mut answering = BTreeSet::new();
        let mut first = Err(Failure::new("Unavailable", "no broker is ready"));
        for (&id, &host) in addresses {
            let greeted = Admin::connect(pass, host, FIRST_TIMEOUT)
                .and_then(|mut admin| Ok((admin.brokers()?, admin, host.to_owned())));
            answering.extend(greeted.is_ok().then_some(id));
            first = first.or(greeted);
        }
        let (fenced, mut admin, host) = first?;
        admin.0.set_timeout(TIMEOUT);
        let (quorum, partitions) = (admin.quorum()?, admin.partitions(None)?);
        let topics = BTreeSet::from_iter(partitions.iter().map(|partition| &*partition.topic));
        let settings = admin.settings(topics, Some(MIN_IN_SYNC))?;
        let with_minimum = |partition: Partition| {
            let setting = settings.get(&(partition.topic.clone(), MIN_IN_SYNC.to_owned()));
            let minimum = setting.and_then(|setting| setting.value.parse().ok());
            Ok((partition, minimum.ok_or_else(|| malformed(format!("a topic has no {MIN_IN_SYNC}")))?))
        };
        let partitions = partitions.into_iter().map(with_minimum).collect::<Result<_>>()?;
        Ok(Self { host, answering, fenced, quorum, partitions })
    }

    /// Whether Kafka counts on this broker.
    pub fn is_active(&self, id: i32) -> bool {
        self.fenced.get(&id) == Some(&false)
    }

    /// Whether it may be counted on.
    pub fn is_up(&self, id: i32) -> bool {
        self.is_active(id) && self.answering.contains(&id)
    }

    /// The first partition that has a replica on this broker, in sync or not.
    pub fn held_by(&self, id: i32) -> Option<&Partition> {
        self.partitions.iter().map(|(partition, _)| partition).find(|it| it.replicas.contains(&id))
    }
}
