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
    /// A bare client that sends the three necessary writes by server-side apply.
    Floor,
}

impl Contender {
    pub fn all() -> &'static [Self] {
        Self::value_variants()
    }

    pub fn peer(self) -> Option<Peer> {
        match self {
            Self::ControllerRuntime => Some(Peer::ControllerRuntime),
            Self::KubeRs => Some(Peer::KubeRs),
            Self::Homeostat | Self::Floor => None,
        }
    }

    pub fn name(self) -> &'static str {
        match (self, self.peer()) {
            (_, Some(peer)) => peer.name(),
            (Self::Floor, _) => "floor",
            _ => "homeostat",
        }
    }

    pub fn version(self) -> Option<String> {
        let own = || (self == Self::Homeostat).then(|| env!("CARGO_PKG_VERSION").to_owned());
        self.peer().map(Peer::version).or_else(own)
    }
}
