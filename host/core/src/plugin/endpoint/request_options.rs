//! The `options` of a probe or a call.

use std::num::NonZeroU32;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::credentials::Credentials;
use super::secret_name::SecretName;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct RequestOptions {
    pub timeout_ms: Option<NonZeroU32>,
    /// The codes that count as success.
    pub expect: Option<Vec<u32>>,
    pub until: Option<Until>,
    pub tls: Option<Tls>,
    pub credentials: Option<Credentials>,
}

impl RequestOptions {
    pub fn timeout(&self) -> Duration {
        Duration::from_millis(self.timeout_ms.map_or(10_000, |ms| ms.get().into()))
    }

    pub(super) fn secrets(&self) -> impl Iterator<Item = &SecretName> {
        self.tls.iter().flat_map(Tls::secrets).chain(self.credentials.iter().flat_map(Credentials::secrets))
    }
}

/// What ends a TCP reply before the other side closes the connection.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Until {
    /// The first place where this text appears.
    Text(String),
    Bytes(u32),
    /// A silence this long, after the first byte.
    IdleMs(NonZeroU32),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Tls {
    /// A Secret whose `ca.crt` is trusted in place of the system's authorities.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub ca: Option<SecretName>,
    /// The same, as PEM text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ca_data: Option<String>,
    /// A Secret whose `tls.crt` and `tls.key` are shown to the server.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub identity: Option<SecretName>,
    /// The name that the certificate must bear, where the request gives an address.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server_name: Option<String>,
}

impl Tls {
    pub(super) fn secrets(&self) -> impl Iterator<Item = &SecretName> {
        self.ca.iter().chain(&self.identity)
    }

    /// These options, with `defaults` for what they leave out.
    pub(super) fn or(self, defaults: &Self) -> Self {
        let trusting = if self.ca.is_some() || self.ca_data.is_some() { &self } else { defaults };
        Self {
            ca: trusting.ca.clone(),
            ca_data: trusting.ca_data.clone(),
            identity: self.identity.or_else(|| defaults.identity.clone()),
            server_name: self.server_name.or_else(|| defaults.server_name.clone()),
        }
    }
}
