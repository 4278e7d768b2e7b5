//! Where one request goes, and whether it is well formed.

use std::fmt;
use std::net::{IpAddr, Ipv6Addr};

use url::{Host, Url};

use super::credentials::{Credentials, Presentation};
use super::destination::{Destination, literal};
use super::pattern;
use super::protocol::Protocol;
use super::request_options::{RequestOptions, Until};
use crate::model::contract::{Exchange, HostError, ObjectRef, reason};
use crate::model::invalid::{Invalid, invalid};
use crate::model::stream::StreamRequest;

/// These would let a request mean another host, method or path than was checked, or break its framing.
const RESERVED_HEADERS: &[&str] = &[
    "connection",
    "content-length",
    "host",
    "transfer-encoding",
    "upgrade",
    "x-forwarded-host",
    "x-http-method",
    "x-http-method-override",
    "x-method-override",
    "x-original-url",
    "x-rewrite-url",
];

/// The part of a request that endpoints speak of. It displays without a query or arguments, which may be secret.
#[derive(Debug)]
pub enum Target<'a> {
    Http { method: &'a str, url: Url, host: Host, port: u16 },
    Tcp { host: Host, port: u16 },
    Exec { pod: &'a ObjectRef, command: &'a [String] },
}

impl<'a> Target<'a> {
    /// With the operation, where the exchange is one on a stream.
    pub(super) fn of(exchange: &'a Exchange) -> Result<(Self, Option<StreamRequest>), Invalid> {
        match StreamRequest::of(exchange)? {
            Some(stream) => Ok((Self::tcp(&stream.host, stream.port)?, Some(stream))),
            None => Ok((Self::without_stream(exchange)?, None)),
        }
    }

    fn without_stream(exchange: &'a Exchange) -> Result<Self, Invalid> {
        match exchange {
            Exchange::Http { method, url, headers, .. } => {
                if !is_method(method) {
                    return Err(invalid!(
                        "the method {method:?} is not allowed: use capitals, and not CONNECT or TRACE"
                    ));
                }
                headers.iter().try_for_each(|header| check_header(&header.name, &header.value))?;
                let url =
                    Url::parse(url).map_err(|error| invalid!("the request's URL is not valid: {error}"))?;
                if !url.username().is_empty() || url.password().is_some() {
                    return Err(invalid!(
                        "the request's URL holds a user or a password: use the `credentials` option"
                    ));
                }
                match (url.scheme(), url.host(), url.port_or_known_default()) {
                    ("http" | "https", Some(host), Some(port)) => {
                        Ok(Self::Http { method, host: host.to_owned(), port, url })
                    }
                    _ => Err(invalid!("the request's URL must start with http:// or https://")),
                }
            }
            Exchange::Tcp { host, port, .. } => Self::tcp(host, *port),
            Exchange::Exec { pod, .. } if pod.api_version != "v1" || pod.kind != "Pod" => {
                Err(invalid!("exec needs a Pod (v1), not {pod}"))
            }
            Exchange::Exec { pod, command, .. } if command.is_empty() => {
                Err(invalid!("exec in {pod} has no command"))
            }
            Exchange::Exec { pod, command, .. } => Ok(Self::Exec { pod, command }),
            Exchange::Extension(extension) => {
                Err(invalid!("this host knows no exchange named {:?}", extension.name))
            }
        }
    }

    fn tcp(host: &str, port: u16) -> Result<Self, Invalid> {
        let parsed = host.parse::<Ipv6Addr>().map(Host::Ipv6).or_else(|_| Host::parse(host));
        let host = parsed.map_err(|error| invalid!("{host:?} is not a host name or an address: {error}"))?;
        Ok(Self::Tcp { host, port })
    }

    /// None for exec.
    pub fn host_and_port(&self) -> Option<(&Host, u16)> {
        match self {
            Self::Http { host, port, .. } | Self::Tcp { host, port } => Some((host, *port)),
            Self::Exec { .. } => None,
        }
    }

    pub fn protocol(&self) -> Protocol {
        match self {
            Self::Http { url, .. } if url.scheme() == "https" => Protocol::Https,
            Self::Http { .. } => Protocol::Http,
            Self::Tcp { .. } => Protocol::Tcp,
            Self::Exec { .. } => Protocol::Exec,
        }
    }

    /// The address, where the request gives one in place of a name.
    pub fn address(&self) -> Option<IpAddr> {
        literal(self.host_and_port()?.0)
    }

    pub fn denied(&self, cause: &str) -> HostError {
        HostError::new(reason::DENIED, format!("{self} is not allowed: {cause}"))
    }

    pub(super) fn might_be_at(&self, destination: &Destination) -> bool {
        match (self, destination) {
            (Self::Http { host, .. } | Self::Tcp { host, .. }, _) => destination.might_reach(host),
            (Self::Exec { pod, .. }, Destination::Pods(name)) => pattern::matches(name, &pod.name),
            (Self::Exec { .. }, _) => *destination == Destination::OwnPods,
        }
    }

    /// Refuses an option that would have no effect, since its author is counting on one.
    pub(super) fn suits(&self, options: &RequestOptions) -> Result<(), Invalid> {
        let protocol = self.protocol();
        let (web, tcp) = (matches!(self, Self::Http { .. }), protocol == Protocol::Tcp);
        let presentation = options.credentials.as_ref().map(|credentials| &credentials.presentation);
        options.credentials.iter().try_for_each(Credentials::validate)?;
        let server_name = options.tls.as_ref().and_then(|tls| tls.server_name.as_ref());
        match (presentation, &options.until) {
            (_, Some(_)) if !tcp => Err(invalid!("`until` is for TCP only")),
            (_, Some(Until::Text(text))) if text.is_empty() => Err(invalid!("`until.text` is empty")),
            _ if options.tls.is_some() && !tcp && protocol != Protocol::Https => {
                Err(invalid!("`tls` is for https:// and TCP only"))
            }
            _ if server_name.is_some() && self.address().is_none() => {
                Err(invalid!("`tls.serverName` is only for a request that gives an address"))
            }
            (Some(Presentation::Replace(text)), _) if tcp && !text.is_empty() => Ok(()),
            (Some(Presentation::Header(name)), _) if web => check_header(name, ""),
            (Some(other), _) if web && !matches!(other, Presentation::Replace(_)) => Ok(()),
            (Some(_), _) => Err(Invalid::new(
                "`credentials.as` is bearer, basic, {header}, {oauth2} or {aws} for HTTP, and {replace} for TCP",
            )),
            (None, _) => Ok(()),
        }
    }
}

impl fmt::Display for Target<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Http { method, url, .. } => write!(f, "{method} {}", &url[..url::Position::AfterPath]),
            Self::Tcp { host, port } => write!(f, "TCP to {host}:{port}"),
            Self::Exec { pod, command } => {
                write!(f, "exec of {:?} in {pod}", command.first().map_or("", |one| one))
            }
        }
    }
}

pub(super) fn check_header(name: &str, value: &str) -> Result<(), Invalid> {
    if name.is_empty() || !name.bytes().all(|c| c.is_ascii_alphanumeric() || b"-_.".contains(&c)) {
        return Err(invalid!("{name:?} is not a header's name"));
    }
    if RESERVED_HEADERS.contains(&name.to_ascii_lowercase().replace('_', "-").as_str()) {
        return Err(invalid!("a plugin may not set the header {name}"));
    }
    if value.chars().any(|c| c.is_ascii_control() && c != '\t') {
        return Err(invalid!("the header {name} holds a control character"));
    }
    Ok(())
}

/// CONNECT would open a tunnel past the check, and TRACE would echo credentials.
pub(super) fn is_method(method: &str) -> bool {
    !matches!(method, "" | "CONNECT" | "TRACE") && method.bytes().all(|c| c.is_ascii_uppercase() || c == b'-')
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An SDK's client leaves these out, so that a library which sets one is not refused.
    #[test]
    fn the_sdks_know_which_headers_are_reserved() {
        for (file, before, after, further) in [
            ("rust/src/http_client.rs", "RESERVED_HEADERS: &[&str] = &[", ']', None),
            ("go/hosthttp/transport.go", "reserved = []string{", '}', None),
            ("typescript/src/fetch.ts", "UNSENT_HEADERS = [", ']', Some("accept-encoding")),
            ("python/guest/network.py", "_UNSENT = (", ')', Some("accept-encoding")),
        ] {
            let code =
                std::fs::read_to_string(format!("{}/../../sdk/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap();
            let list = code.split_once(before).unwrap().1.split_once(after).unwrap().0;
            let names = list.split('"').skip(1).step_by(2).filter(|name| Some(*name) != further);
            assert_eq!(Vec::from_iter(names), RESERVED_HEADERS, "{file}");
        }
    }
}
