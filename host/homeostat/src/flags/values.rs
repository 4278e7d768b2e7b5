//! Parsers for the values of flags and arguments.

use std::net::SocketAddr;

use homeostat_cluster::webhooks::Reach;
use homeostat_core::model::invalid::Invalid;
use homeostat_core::model::kind::Kind;
use homeostat_core::model::names;
use homeostat_core::plugin::manifest::check_plugin_name;
use url::Url;

const MIN_DIGITS: usize = 8;

/// clap names the flag and the value, so each says only what to give instead.
#[derive(Debug, thiserror::Error)]
pub enum ValueError {
    #[error("use at most 63 lower-case letters, digits and dashes")]
    Label,
    #[error("use lower-case letters, digits, dashes and dots")]
    Subdomain,
    #[error(transparent)]
    PluginName(Invalid),
    #[error("give {MIN_DIGITS} to 64 hexadecimal digits")]
    Digest,
    #[error("write it as example.com/v1/Widget, or v1/Namespace")]
    Kind,
    #[error("give a kind and a name, as in webapp/shop")]
    KindAndName,
    #[error("give https://HOST or https://HOST:PORT, with no path, such as https://127.0.0.1:9443")]
    Origin,
    #[error("give an http:// or https:// URL with no user or password; a token goes in --events-sink-secret")]
    SinkUrl,
    #[error("give NAMESPACE/NAME, as in shop/web, or the NAME of a cluster-scoped parent")]
    ParentName,
    #[error("give an address and a port, such as 127.0.0.1:8080 or :8080")]
    Address,
    #[error("give 64Mi or more, as a whole number of bytes, Ki, Mi, Gi, k, M or G")]
    Memory,
}

pub fn memory(text: &str) -> Result<usize, ValueError> {
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let unit: usize = match unit {
        "" => 1,
        "Ki" => 1 << 10,
        "Mi" => 1 << 20,
        "Gi" => 1 << 30,
        "k" => 1_000,
        "M" => 1_000_000,
        "G" => 1_000_000_000,
        _ => return Err(ValueError::Memory),
    };
    let bytes = number.parse().ok().and_then(|number| unit.checked_mul(number));
    bytes.filter(|bytes| *bytes >= 64 << 20).ok_or(ValueError::Memory)
}

pub fn label(text: &str) -> Result<String, ValueError> {
    names::is_label(text).then(|| text.into()).ok_or(ValueError::Label)
}

pub fn subdomain(text: &str) -> Result<String, ValueError> {
    names::is_subdomain(text).then(|| text.into()).ok_or(ValueError::Subdomain)
}

pub fn plugin_name(text: &str) -> Result<String, ValueError> {
    check_plugin_name(text).map(|()| text.into()).map_err(ValueError::PluginName)
}

pub fn digest_prefix(text: &str) -> Result<String, ValueError> {
    let digits = text.strip_prefix("sha256:").unwrap_or(text);
    let is_digest =
        (MIN_DIGITS..=64).contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_digest.then(|| digits.to_lowercase()).ok_or(ValueError::Digest)
}

pub fn kind(text: &str) -> Result<Kind, ValueError> {
    let kind = text.rsplit_once('/').map(|(api_version, kind)| Kind::new(api_version, kind));
    kind.filter(names::is_kind).ok_or(ValueError::Kind)
}

pub fn kind_and_name(text: &str) -> Result<(String, String), ValueError> {
    let parts = text.split_once('/').filter(|(kind, name)| !kind.is_empty() && names::is_object_name(name));
    parts.map(|(kind, name)| (kind.into(), name.into())).ok_or(ValueError::KindAndName)
}

pub fn parent_name(text: &str) -> Result<String, ValueError> {
    let (namespace, name) = text.split_once('/').map_or((None, text), |(left, right)| (Some(left), right));
    let is_valid = namespace.is_none_or(names::is_label) && names::is_object_name(name);
    is_valid.then(|| text.into()).ok_or(ValueError::ParentName)
}

pub fn sink_url(text: &str) -> Result<Url, ValueError> {
    let is_plain = |url: &Url| {
        matches!(url.scheme(), "http" | "https") && url.username().is_empty() && url.password().is_none()
    };
    text.parse().ok().filter(is_plain).ok_or(ValueError::SinkUrl)
}

pub fn webhook_service(text: &str) -> Result<Reach, ValueError> {
    label(text).map(Reach::Service)
}

pub fn webhook_url(text: &str) -> Result<Reach, ValueError> {
    let is_origin =
        |url: &Url| url.scheme() == "https" && url.as_str() == url.origin().ascii_serialization() + "/";
    text.parse().ok().filter(is_origin).map(Reach::Url).ok_or(ValueError::Origin)
}

pub fn listen_address(text: &str) -> Result<SocketAddr, ValueError> {
    let address = match text.rsplit_once(':') {
        Some(("", port)) => format!("[::]:{port}"),
        Some(("localhost", port)) => format!("127.0.0.1:{port}"),
        _ => text.to_owned(),
    };
    address.parse().map_err(|_| ValueError::Address)
}
