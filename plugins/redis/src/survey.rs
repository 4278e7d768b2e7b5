//! Looks at a cluster: its Service, its claims, its Pods and their servers.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{SystemTime, UNIX_EPOCH};

use homeostat_sdk::{Kind, Resource, Storage, prelude::*};
use k8s_openapi::api::core::v1::{PersistentVolumeClaim, Pod, Service};
use k8s_openapi::jiff::Timestamp;

use crate::api::RedisCluster;
use crate::children::{self, POD_LABEL, Template};
use crate::decide::Member;
use crate::server::{self, Server};
use crate::term::Term;

/// How long a Pod stays as it is before that is taken to last.
const SETTLE_SECONDS: i64 = 30;

#[derive(Default)]
pub struct Survey {
    /// The primary that the Service names or, where that was deleted, the claims or the status.
    pub recorded: Option<String>,
    /// In the order of their numbers.
    pub members: Vec<Member>,
    /// By name, with those that have ended or are being deleted.
    pub pods: BTreeMap<String, Value>,
    pub claims: BTreeMap<String, Value>,
}

impl Survey {
    /// No member is outdated until [`Self::compare`].
    pub fn take(cluster: &RedisCluster, pass: &Pass) -> Result<Self> {
        let name = &cluster.metadata.name;
        let (pods, claims) = (by_name::<Pod>(pass)?, by_name::<PersistentVolumeClaim>(pass)?);
        let service: Value = pass.get_as(&pass.target::<Service>(name))?.unwrap_or_default();
        let selected = service["spec"]["selector"][POD_LABEL].as_str().filter(|pod| !pod.is_empty());
        let latest = claims.iter().filter_map(|(name, claim)| Some((Term::of(claim)?, name.as_str()))).max();
        let elected = latest.filter(|(term, _)| term.is_primary).map(|(_, name)| name);
        let recorded = selected.or(elected).or(cluster.status.primary.as_deref()).map(str::to_owned);

        let mut names = Vec::from_iter(pods.keys().chain(claims.keys()).collect::<BTreeSet<_>>());
        // The primary goes first: if it has finished a handover, its heir is then not seen as it was before.
        names.sort_by_key(|name| Some(*name) != recorded.as_ref());
        let secret = children::secret_name(name);
        let look_at = |name: &String| {
            let pod = pods.get(name).filter(|pod| !has_ended(pod));
            let claim = claims.get(name).filter(|claim| !is_going(claim));
            pod.or(claim).map(|_| member(name, pod.unwrap_or(&Value::Null), claim, &secret, pass))
        };
        let mut members: Vec<Member> = names.into_iter().filter_map(look_at).collect();
        members.sort_by_key(|member| (member.name.len(), member.name.clone()));
        Ok(Self { recorded, members, pods, claims })
    }

    /// Notes the members whose Pod or claim is not what a new one would be.
    pub fn compare(&mut self, template: &Template, storage: Option<&Storage>) {
        for member in &mut self.members {
            let claim = self.claims.get(&member.name).filter(|_| member.has_claim);
            member.is_outdated = claim.and_then(children::storage_of).as_ref() != storage
                || self.pods.get(&member.name).is_some_and(|pod| !template.made(pod));
        }
    }

    /// Whether a Pod is of no more use. One that has a claim is then made again on it.
    pub fn is_spent(&self, name: &str, template: &Template) -> bool {
        let Some(pod) = self.pods.get(name) else { return false };
        let needs_restart = |member: &Member| {
            let is_locked_out = member.server.as_ref().is_err_and(|why| server::is_wrong_password(why));
            // The new spec may be what mends it, as with more memory.
            let is_stuck =
                member.is_outdated && !template.made(pod) && !member.is_running && member.is_settled;
            member.name == name && member.has_claim && (is_locked_out || is_stuck)
        };
        has_ended(pod) || self.members.iter().any(needs_restart)
    }

    pub fn server(&self, name: &str) -> Option<(&Member, &Server)> {
        let member = self.members.iter().find(|member| member.name == name)?;
        Some((member, member.server.as_ref().ok()?))
    }
}

fn by_name<K: Resource>(pass: &Pass) -> Result<BTreeMap<String, Value>> {
    let named = |child: Value| (child["metadata"]["name"].as_str().unwrap_or_default().to_owned(), child);
    Ok(pass.children_as(&Kind::of::<K>())?.into_iter().map(named).collect())
}

fn has_ended(pod: &Value) -> bool {
    matches!(pod["status"]["phase"].as_str(), Some("Succeeded" | "Failed"))
}

pub fn is_going(child: &Value) -> bool {
    !child["metadata"]["deletionTimestamp"].is_null()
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

/// `pod` is null for a claim that has none.
fn member(name: &str, pod: &Value, claim: Option<&Value>, secret: &str, pass: &Pass) -> Member {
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
        name: name.to_owned(),
        address: address.to_owned(),
        is_ready: ready["status"] == "True",
        is_running: states[0].is_object(),
        has_run: states.iter().any(|state| state.is_object()),
        has_restarted: container["restartCount"].as_u64() > Some(0),
        is_leaving: is_going(pod),
        is_settled: is_settled(metadata, ready, pass.now()),
        is_outdated: false,
        has_claim: claim.is_some(),
        term: claim.and_then(Term::of),
        server,
    }
}
