//! Looks at a cluster: its Service, its Pods and their servers.

use std::time::{SystemTime, UNIX_EPOCH};

use homeostat_sdk::{Kind, prelude::*};
use k8s_openapi::api::core::v1::{Pod, Service};
use k8s_openapi::jiff::Timestamp;

use crate::api::RedisCluster;
use crate::children::{self, POD_LABEL, Template};
use crate::decide::Member;
use crate::server::{self, Server};

/// How long a Pod stays as it is before that is taken to last.
const SETTLE_SECONDS: i64 = 30;

pub struct Survey {
    /// The primary that the Service names or, where that was deleted, the status.
    pub recorded: Option<String>,
    /// In the order of their numbers.
    pub members: Vec<Member>,
    /// The names of all Pods, those that have ended too.
    pub taken: Vec<String>,
}

impl Survey {
    /// A Pod is outdated unless it was made from `template`.
    pub fn take(cluster: &RedisCluster, template: &Template, pass: &Pass) -> Result<Self> {
        let name = &cluster.metadata.name;
        let service: Value = pass.get_as(&pass.target::<Service>(name))?.unwrap_or_default();
        let selected = service["spec"]["selector"][POD_LABEL].as_str().filter(|pod| !pod.is_empty());
        let recorded = selected.map(str::to_owned).or_else(|| cluster.status.primary.clone());

        let mut pods: Vec<Value> = pass.children_as(&Kind::of::<Pod>())?;
        let taken = pods.iter().map(|pod| name_of(pod).to_owned()).collect();
        pods.retain(|pod| !matches!(pod["status"]["phase"].as_str(), Some("Succeeded" | "Failed")));
        // The primary goes first: if it has finished a handover, its heir is then not seen as it was before.
        pods.sort_by_key(|pod| Some(name_of(pod)) != recorded.as_deref());
        let secret = children::secret_name(name);
        let mut members: Vec<Member> = pods.iter().map(|pod| member(pod, template, &secret, pass)).collect();
        members.sort_by_key(|member| (member.name.len(), member.name.clone()));
        Ok(Self { recorded, members, taken })
    }

    pub fn server(&self, name: &str) -> Option<(&Member, &Server)> {
        let member = self.members.iter().find(|member| member.name == name)?;
        Some((member, member.server.as_ref().ok()?))
    }
}

fn name_of(pod: &Value) -> &str {
    pod["metadata"]["name"].as_str().unwrap_or_default()
}

/// Whether the Pod's making, the last change of its `ready` condition and any request to delete it are all long ago.
pub fn is_settled(metadata: &Value, ready: &Value, now: SystemTime) -> bool {
    let second = |time: &Value| Some(time.as_str()?.parse::<Timestamp>().ok()?.as_second());
    // A deletionTimestamp is the end of the grace period.
    let grace = metadata["deletionGracePeriodSeconds"].as_i64().unwrap_or_default();
    let deleted = second(&metadata["deletionTimestamp"]).map(|end| end.saturating_sub(grace));
    let changes = [second(&metadata["creationTimestamp"]), second(&ready["lastTransitionTime"]), deleted];
    let now = now.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs() as i64);
    changes.into_iter().flatten().all(|change| change < now - SETTLE_SECONDS)
}

fn member(pod: &Value, template: &Template, secret: &str, pass: &Pass) -> Member {
    let (metadata, status) = (&pod["metadata"], &pod["status"]);
    let entry = |list: &str, key: &str, value: &str| {
        status[list]
            .as_array()
            .into_iter()
            .flatten()
            .find(|entry| entry[key] == value)
            .unwrap_or(&Value::Null)
    };
    let container = entry("containerStatuses", "name", "redis");
    let address = status["podIP"].as_str().unwrap_or_default();
    let server = match container["state"]["waiting"]["reason"].as_str() {
        Some(reason) => Err(format!("is not running ({reason})")),
        None if address.is_empty() => Err("has no address yet".to_owned()),
        None => match pass.probe(server::probe(address, secret)) {
            Ok(reply) => Server::parse(&reply.text()),
            Err(error) => Err(format!("does not answer ({error})")),
        },
    };
    let states = [
        &container["state"]["running"],
        &container["state"]["terminated"],
        &container["lastState"]["terminated"],
    ];
    let ready = entry("conditions", "type", "Ready");
    Member {
        name: name_of(pod).to_owned(),
        address: address.to_owned(),
        is_ready: ready["status"] == "True",
        has_run: states.iter().any(|state| state.is_object()),
        has_restarted: container["restartCount"].as_u64() > Some(0),
        is_leaving: !metadata["deletionTimestamp"].is_null(),
        is_settled: is_settled(metadata, ready, pass.now()),
        is_outdated: !template.made(pod),
        server,
    }
}
