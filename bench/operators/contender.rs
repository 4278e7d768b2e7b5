//! Who takes part.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use crate::peers::Peer;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Contender {
    Homeostat,
    ControllerRuntime,
    KubeRs,
    Kopf,
    /// A bare client that sends the three necessary writes by server-side apply.
    Floor,
    /// The same by two creates and an update, which cost the server less.
    FloorByCreate,
}

impl Contender {
    pub const PEERS: &[Self] = &[Self::ControllerRuntime, Self::KubeRs, Self::Kopf];

    pub fn all() -> &'static [Self] {
        Self::value_variants()
    }

    pub fn peer(self) -> Option<Peer> {
        Self::PEERS.iter().zip(Peer::ALL).find_map(|(one, peer)| (*one == self).then_some(peer))
    }

    pub fn is_floor(self) -> bool {
        matches!(self, Self::Floor | Self::FloorByCreate)
    }

    pub fn name(self) -> &'static str {
        match (self, self.peer()) {
            (_, Some(peer)) => peer.name(),
            (Self::Floor, _) => "floor",
            (Self::FloorByCreate, _) => "floor, by create",
            _ => "homeostat",
        }
    }

    pub fn version(self) -> Option<String> {
        let own = || (self == Self::Homeostat).then(|| env!("CARGO_PKG_VERSION").to_owned());
        self.peer().map(Peer::version).or_else(own)
    }
}
