//! Each member's claim and Service carry a copy of the roster, from which a status that was lost or set back is rebuilt.

use homeostat_sdk::prelude::*;
use k8s_openapi::api::core::v1::{PersistentVolumeClaim, Pod, Service};
use serde::Deserialize;

use super::api::EtcdCluster;
use super::roster::Roster;
use crate::clock;
use crate::numbered::{self, name_of, status_lost};

const ROSTER: &str = "etcd.examples.homeostat.dev/roster.v1";

pub fn annotations(roster: &Roster) -> Value {
    json!({ROSTER: json!(roster.lasting()).to_string()})
}

/// The roster that a pass goes by.
pub fn latest(cluster: &EtcdCluster, pass: &Pass) -> Result<Roster> {
    let claims = numbered::children::<PersistentVolumeClaim>(pass)?;
    let (services, pods) = (numbered::children::<Service>(pass)?, numbered::children::<Pod>(pass)?);
    let copies = claims.iter().chain(&services).filter_map(|(_, child)| copy_on(child));
    let mut roster = cluster.status.roster.clone().or_later(copies, &clock::now(pass));

    // A status may name neither the claims nor the UID under which its snapshots were taken.
    for member in roster.members.iter_mut().filter(|member| member.claim.is_none()) {
        let own = claims.iter().find(|(number, _)| *number == member.number);
        member.claim = own.map(|(_, claim)| name_of(claim).to_owned());
    }
    if roster.next_member > 0 {
        roster.cluster_uid.get_or_insert_with(|| cluster.metadata.uid.clone());
    }
    match claims.iter().chain(&services).chain(&pods).find(|(number, _)| *number >= roster.next_member) {
        Some((_, child)) => Err(status_lost(child)),
        None => Ok(roster),
    }
}

fn copy_on(child: &Value) -> Option<Roster> {
    Roster::deserialize(child["metadata"]["annotations"][ROSTER].as_str()?.parse::<Value>().ok()?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_format_is_written_and_read_for_ever() {
        let setup = json!({
            "storage": {"size": "8Gi", "storageClassName": "fast"}, "resources": {"limits": {"memory": "1Gi"}},
            "nodeSelector": {"disk": "ssd"}, "tolerations": [{"key": "db"}], "quotaBytes": 4096, "compactAfter": "2h",
        });
        let member = json!({
            "name": "e-2", "number": 2, "stage": "Voting", "version": "3.5.21", "healthy": false,
            "since": "1970-01-01T00:00:00Z", "address": "10.0.0.2", "id": "1f", "claim": "e-2-abc", "snapshot": "b-0",
            "setup": setup,
        });
        let roster = json!({
            "members": [member], "nextMember": 3, "revision": 9, "clusterUid": "u", "formed": true, "quorum": false,
            "quorumSince": null,
        });
        let key = "etcd.examples.homeostat.dev/roster.v1";
        let read = copy_on(&json!({"metadata": {"annotations": {key: roster.to_string()}}})).unwrap();
        assert_eq!(annotations(&read)[key].as_str().unwrap().parse::<Value>().unwrap(), roster);
    }
}
