//! A Plugin object's status, and the requests in its spec.

use std::fmt;
use std::net::SocketAddr;

use homeostat_cluster::webhooks::Registered;
use homeostat_cluster::{Cluster, Write};
use homeostat_core::model::contract::{HostError, PatchFormat, reason};
use homeostat_core::model::object::Object;
use homeostat_core::model::sha256::Sha256;
use homeostat_core::plugin::program::Owned;
use homeostat_core::rollout::Rollout;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::api::{MANAGER, address, resource};
use super::finalizers::Controller;
use super::territory::Territory;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum State {
    Live,
    Canary,
    Paused,
    Held,
    RolledBack,
    Refused,
    Waiting,
    Removed,
    /// Also stands for a later host's states, so that a downgrade can read the rest of the status.
    #[default]
    #[serde(other)]
    Checking,
}

impl State {
    /// Whether what the source offers has been accepted.
    pub fn is_accepted(self) -> bool {
        matches!(self, Self::Live | Self::Canary | Self::Paused)
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Status {
    /// Of the version that the source offers, which need not be the one that serves.
    pub state: State,
    pub message: String,
    pub conditions: Vec<Condition>,
    pub observed_generation: Option<i64>,
    pub version: Option<String>,
    pub digest: Option<Sha256>,
    pub short_digest: Option<String>,
    /// The replica that wrote this. Its Lease says whether it still runs the plugin.
    pub host: Option<Replica>,
    pub parents: usize,
    pub failing: usize,
    pub source: Option<String>,
    pub ignored_sources: Vec<String>,
    pub offered: Option<Sha256>,
    /// The push that `state` is about.
    pub push: Option<String>,
    pub answer: Option<Answer>,
    /// What the offered version's shadow run, or that of a rollback, found would go.
    pub removals: Option<String>,
    pub paused: bool,
    pub rollout: Rollout,
    pub owned: Vec<Owned>,
    pub controllers: Vec<Controller>,
    /// For the hosts of other namespaces: the parents that this one serves.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub serves: Vec<Territory>,
    /// Also for other hosts: the namespaces of an offered version that this one has yet to decide on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub offered_for: Vec<String>,
    #[serde(skip_serializing_if = "Registered::is_empty")]
    pub webhooks: Registered,
    /// What the sink was last told.
    pub announced: Option<Announced>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Announced {
    pub state: State,
    pub digest: Option<Sha256>,
    pub offered: Option<Sha256>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Replica {
    /// As its Leases name it.
    pub identity: String,
    pub pod: Option<String>,
    pub history_port: Option<u16>,
    /// Where other replicas pass its events on to.
    pub events_address: Option<SocketAddr>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Condition {
    pub r#type: String,
    pub status: String,
    pub reason: State,
    pub last_transition_time: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Request {
    pub id: String,
    #[serde(flatten)]
    pub action: Action,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "lowercase")]
pub enum Action {
    Approve {
        digest: Sha256,
    },
    Rollback {
        digest: Sha256,
        /// Without a shadow run.
        #[serde(default)]
        force: bool,
    },
    /// Count the parents that a finalizer holds again.
    Recount,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub id: String,
    pub refusal: Option<String>,
}

#[derive(Debug, thiserror::Error)]
#[error("this host cannot do that ({0}); use the homeostat of its version")]
pub struct UnknownAction(serde_json::Error);

#[derive(Debug, thiserror::Error)]
#[error("the status of Plugin {plugin} is unreadable: {error}")]
pub struct UnreadableStatus {
    plugin: String,
    error: serde_json::Error,
}

impl Request {
    /// The id of the last request, and its action. One that cannot be read, such as a later version's, is
    /// still owed an answer.
    pub fn of(plugin: &Object) -> Option<(String, Result<Action, UnknownAction>)> {
        let request = plugin.value()["spec"]["request"].take();
        let id = request["id"].as_str()?.to_owned();
        Some((id, serde_json::from_value(request).map_err(UnknownAction)))
    }
}

impl Status {
    pub fn of(plugin: &Object) -> Result<Self, UnreadableStatus> {
        let status = serde_json::from_value::<Option<Self>>(plugin.value()["status"].take());
        status
            .map(Option::unwrap_or_default)
            .map_err(|error| UnreadableStatus { plugin: plugin.name().into(), error })
    }

    /// Replaces the whole status, and makes the object if there is none. Returns the object, unless it stays away.
    pub async fn write(&self, cluster: &Cluster, name: &str) -> Result<Option<Object>, HostError> {
        let mut status = json!(self);
        homeostat_core::model::json::drop_nulls(&mut status);
        let body = json!([{"op": "add", "path": "/status", "value": status}]);
        let write = Write {
            format: PatchFormat::JsonPatch,
            subresource: Some("status"),
            ..Write::merge(&body, MANAGER)
        };
        let (api, address) = (cluster.api(), address(cluster, name));
        match api.patch(&address, &write).await {
            // Whoever deletes the object of a removed plugin means it to stay away.
            Err(error) if error.is(reason::NOT_FOUND) && self.source.is_none() => return Ok(None),
            Err(error) if error.is(reason::NOT_FOUND) => {}
            outcome => return outcome.map(Some),
        }
        let object = json!({"apiVersion": "homeostat.dev/v1", "kind": "Plugin", "metadata": {"name": name}});
        match api.create(&resource(), Some(cluster.namespace()), &object).await {
            Err(error) if !error.is(reason::CONFLICT) => Err(error),
            _ => api.patch(&address, &write).await.map(Some),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    fn plugin(spec: Value, status: Value) -> Object {
        let object = json!({"metadata": {"name": "a", "uid": "1"}, "spec": spec, "status": status});
        Object::parse(&object.to_string(), &resource().kind).unwrap()
    }

    #[test]
    fn what_release_1_1_added_is_read_whole() {
        let digest = Sha256::of(b"code");
        let stored = json!({
            "serves": [{"parent": {"apiVersion": "a.io/v1", "kind": "A"}, "namespaces": ["a"]}],
            "offeredFor": ["b"],
            "announced": {"state": "Live", "digest": digest, "offered": digest},
            "rollout": {"converters": [digest]},
        });
        let read = json!(Status::of(&plugin(json!({}), stored.clone())).unwrap());
        for path in ["/serves", "/offeredFor", "/announced", "/rollout/converters"] {
            assert_eq!(read.pointer(path), stored.pointer(path));
        }
    }

    #[test]
    fn what_a_later_host_has_added_hides_nothing_else() {
        let digest = Sha256::of(b"code");
        let live = json!({"digest": digest, "version": "1", "since": 0, "approved": false, "later": 1});
        let written = json!({
            "state": "Later", "later": 1, "conditions": [{"type": "Later", "status": "True"}],
            "host": {"identity": "a", "later": 1}, "rollout": {"live": live, "later": 1},
        });
        let status = Status::of(&plugin(json!({}), written)).unwrap();
        assert_eq!((status.state, status.rollout.to_keep()), (State::Checking, vec![digest]));
    }

    #[test]
    fn a_request_has_its_id_whether_or_not_its_action_is_known() {
        let read = |request: Value| Request::of(&plugin(json!({"request": request}), json!({}))).unwrap();
        let action = Action::Approve { digest: Sha256::of(b"code") };
        let (id, known) = read(json!(Request { id: "1".into(), action }));
        assert_eq!((id.as_str(), known.unwrap()), ("1", action));
        assert_eq!(
            read(json!({"id": "2", "action": "recount", "digest": "left over"})).1.unwrap(),
            Action::Recount
        );
        for action in ["later", "rollback"] {
            let (id, unknown) = read(json!({"id": "3", "action": action}));
            assert!(id == "3" && unknown.is_err());
        }
    }
}
