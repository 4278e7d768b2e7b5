//! Where a probe or a call may go, and the decision on one address.

use std::borrow::Cow;
use std::fmt;
use std::net::{IpAddr, Ipv4Addr};

use ipnet::IpNet;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use url::Host;

use super::pattern;
use super::protocol::Protocol;
use crate::model::invalid::{Invalid, invalid};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Destination {
    /// `*`
    Any,
    /// `api.example.com`
    Name(String),
    /// `*.example.com`, held from its first dot.
    Below(String),
    /// `10.0.0.0/8` or `10.1.2.3`
    Network(IpNet),
    /// `own/pods`
    OwnPods,
    /// `own/services`
    OwnServices,
    /// `pods/web-*`: for exec, Pods beside the parent, whoever owns them.
    Pods(String),
}

impl Destination {
    pub(super) fn suits(&self, protocol: Protocol) -> bool {
        *self == Self::OwnPods || matches!(self, Self::Pods(_)) == (protocol == Protocol::Exec)
    }

    pub(super) fn covers(&self, asked: &Self) -> bool {
        match (self, asked) {
            (Self::Any, Self::Below(_)) => true,
            (Self::Any, Self::Name(name)) => name != LOCALHOST,
            (Self::Any, Self::Network(network)) => !is_guarded_network(network),
            (Self::Below(suffix), Self::Name(name) | Self::Below(name)) => name.ends_with(suffix),
            (Self::Network(mine), Self::Network(asked)) => {
                mine.contains(asked) && (is_guarded_network(mine) || !is_guarded_network(asked))
            }
            (Self::Pods(mine), Self::Pods(asked)) => pattern::matches(mine, asked),
            _ => self == asked,
        }
    }

    /// False where `host` is out of reach whatever it resolves to.
    pub(super) fn might_reach(&self, host: &Host) -> bool {
        match (self, literal(host)) {
            (Self::OwnPods | Self::OwnServices, Some(address)) => !is_link_local(address),
            (Self::OwnPods | Self::OwnServices, None) => ServiceName::of(host).is_some(),
            (_, Some(address)) => self.admits(host, address),
            (Self::Network(_), None) => true,
            (_, None) => self.names(host),
        }
    }

    /// Whether `host` may be dialled at `address`. A parent's own addresses are for the cluster to say.
    pub(super) fn admits(&self, host: &Host, address: IpAddr) -> bool {
        let address = address.to_canonical();
        match self {
            Self::Network(network) => {
                network.contains(&address) && (is_guarded_network(network) || !is_guarded(address))
            }
            Self::Name(name) if name == LOCALHOST => self.names(host) && address.is_loopback(),
            _ => self.names(host) && !is_guarded(address),
        }
    }

    /// Whether `host` is this destination as it is written, with no lookup.
    pub(super) fn spells(&self, host: &Host) -> bool {
        match (self, literal(host)) {
            (Self::Network(network), Some(address)) => network.contains(&address),
            _ => self.names(host),
        }
    }

    /// The destination that is `host` alone.
    pub(super) fn of(host: &Host) -> Self {
        literal(host).map_or_else(
            || Self::Name(host.to_string().trim_end_matches('.').into()),
            |it| Self::Network(it.into()),
        )
    }

    pub(super) fn names(&self, host: &Host) -> bool {
        match (self, host) {
            (Self::Any, _) => true,
            (Self::Name(mine), Host::Domain(name)) => name.trim_end_matches('.') == mine,
            (Self::Below(suffix), Host::Domain(name)) => name.trim_end_matches('.').ends_with(suffix),
            _ => false,
        }
    }

    pub(super) fn in_words(&self) -> String {
        match self {
            Self::Any => "any host".into(),
            Self::Below(suffix) => format!("any host under {}", suffix.trim_start_matches('.')),
            Self::OwnPods => "its parent's own Pods".into(),
            Self::OwnServices => "its parent's own Services".into(),
            Self::Pods(name) => format!("any Pod named {name} in its parent's namespace"),
            Self::Name(_) | Self::Network(_) => self.to_string(),
        }
    }
}

const LOCALHOST: &str = "localhost";

pub(super) fn literal(host: &Host) -> Option<IpAddr> {
    match host {
        Host::Domain(_) => None,
        Host::Ipv4(address) => Some((*address).into()),
        Host::Ipv6(address) => Some(address.to_canonical()),
    }
}

/// Link-local addresses, and those outside these ranges at which a cloud hands out the node's credentials.
pub fn is_link_local(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(v4) => {
            v4.is_link_local() || matches!(v4.octets(), [100, 100, 100, 200] | [168, 63, 129, 16])
        }
        IpAddr::V6(v6) => match v6.segments() {
            // A NAT64 gateway would pass it on to the IPv4 address in its last 32 bits.
            [0x64, 0xff9b, ..] => is_link_local(Ipv4Addr::from_bits(v6.to_bits() as u32).into()),
            [0xfd00, 0xec2, 0, 0, 0, 0, 0, 0x254 | 0x23] | [0xfd20, 0xce, 0, 0, 0, 0, 0, 0x254] => true,
            [0xfd00, 0xc1, 0, 0, 0, 0, 0xa9fe, 0xa9fe] => true,
            _ => v6.is_unicast_link_local(),
        },
    }
}

/// Addresses that lead to the host's own Pod or node, which no wildcard, name or wider range allows.
fn is_guarded(address: IpAddr) -> bool {
    is_link_local(address) || address.is_loopback() || address.is_unspecified()
}

fn is_guarded_network(network: &IpNet) -> bool {
    let (first, last) = (network.network(), network.broadcast());
    is_guarded(first) && is_guarded(last) && !(first.is_unspecified() && first != last)
}

/// A name of the form `[POD.]SERVICE.NAMESPACE.svc[.DOMAIN]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ServiceName<'a> {
    pub pod: Option<&'a str>,
    pub service: &'a str,
    pub namespace: &'a str,
}

impl<'a> ServiceName<'a> {
    pub fn of(host: &'a Host) -> Option<Self> {
        let Host::Domain(name) = host else { return None };
        match name.split('.').collect::<Vec<_>>()[..] {
            [pod, service, namespace, "svc", ..] => Some(Self { pod: Some(pod), service, namespace }),
            [service, namespace, "svc", ..] => Some(Self { pod: None, service, namespace }),
            _ => None,
        }
    }
}

impl TryFrom<String> for Destination {
    type Error = Invalid;

    fn try_from(text: String) -> Result<Self, Invalid> {
        let is_name = |name: &str| {
            let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_".contains(c);
            name.split('.').all(|label| !label.is_empty() && label.chars().all(is_plain))
                && matches!(Host::parse(name), Ok(Host::Domain(_)))
        };
        if let Ok(network) = text.parse::<IpNet>() {
            return Ok(Self::Network(network.trunc()));
        }
        if let Ok(address) = text.parse::<IpAddr>() {
            return Ok(Self::Network(address.to_canonical().into()));
        }
        match (text.as_str(), text.strip_prefix("*."), text.strip_prefix("pods/")) {
            ("*", ..) => Ok(Self::Any),
            ("own/pods", ..) => Ok(Self::OwnPods),
            ("own/services", ..) => Ok(Self::OwnServices),
            (_, Some(domain), _) if is_name(domain) => Ok(Self::Below(format!(".{domain}"))),
            (_, _, Some(pod)) if is_name(&pod.replace('*', "x")) => Ok(Self::Pods(pod.into())),
            _ if is_name(&text) => Ok(Self::Name(text)),
            _ => Err(invalid!(
                "{text:?} is not a destination: write a lower-case host name with no scheme or port, *.DOMAIN, *, \
                 an address, a CIDR range, own/pods, own/services or pods/NAME"
            )),
        }
    }
}

impl fmt::Display for Destination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Any => f.write_str("*"),
            Self::Name(name) => f.write_str(name),
            Self::Below(suffix) => write!(f, "*{suffix}"),
            Self::Network(one) if one.prefix_len() == one.max_prefix_len() => one.addr().fmt(f),
            Self::Network(network) => network.fmt(f),
            Self::OwnPods => f.write_str("own/pods"),
            Self::OwnServices => f.write_str("own/services"),
            Self::Pods(name) => write!(f, "pods/{name}"),
        }
    }
}

impl From<Destination> for String {
    fn from(destination: Destination) -> Self {
        destination.to_string()
    }
}

impl JsonSchema for Destination {
    fn schema_name() -> Cow<'static, str> {
        "Destination".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "type": "string",
            "description": "A host name, *.DOMAIN, *, an address, a CIDR range, own/pods, own/services or pods/NAME.",
        })
    }
}
