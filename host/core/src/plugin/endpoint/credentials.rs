//! The option `credentials`: a value from a Secret that the host adds to a request, or a login that it makes.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use super::secret_name::SecretName;
use crate::model::invalid::{Invalid, invalid};
use crate::model::names;

const GLOBAL_STS: &str = "https://sts.amazonaws.com/";

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Credentials {
    /// `NAME` beside the parent, or `NAMESPACE/NAME`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub secret: Option<SecretName>,
    /// The Secret's key that holds the token or the password.
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<String>,
    /// `NAMESPACE/NAME`. Its token takes the place of a Secret.
    #[serde(skip_serializing_if = "Option::is_none")]
    service_account: Option<String>,
    /// Of the account's token.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub audience: Option<String>,
    #[serde(default, rename = "as")]
    pub presentation: Presentation,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Presentation {
    #[default]
    Bearer,
    /// With the Secret's `username`.
    Basic,
    /// As the value of this header.
    Header(String),
    /// In place of this text in what a TCP request sends.
    Replace(String),
    /// As the bearer token that an OAuth2 server gives for it.
    Oauth2(Box<OAuth2>),
    /// As the keys of an AWS Signature Version 4.
    Aws(Box<Aws>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct OAuth2 {
    pub token_url: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub scopes: Vec<String>,
    /// Added to the token request.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub parameters: BTreeMap<String, String>,
    /// The client's ID and secret go as parameters, and not by basic authentication.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub in_body: bool,
    /// With a service account: the client whose assertion the account's token is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client_id: Option<String>,
    /// A Secret whose `ca.crt` vouches for the token's server, in place of the system's authorities.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub ca: Option<SecretName>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Aws {
    /// By default that of the signature which the plugin's client has made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub region: Option<String>,
    /// The same.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub service: Option<String>,
    /// With a service account: the role to assume.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role_arn: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sts_url: Option<String>,
}

impl Aws {
    pub fn sts_url(&self) -> &str {
        self.sts_url.as_deref().unwrap_or(GLOBAL_STS)
    }
}

fn check_url(key: &str, text: &str) -> Result<(), Invalid> {
    match Url::parse(text) {
        Ok(url) if matches!(url.scheme(), "http" | "https") && !url.authority().contains('@') => Ok(()),
        _ => Err(invalid!("`{key}` must be an http:// or https:// URL with no user or password")),
    }
}

impl Credentials {
    pub fn key(&self) -> &str {
        self.key.as_deref().unwrap_or(match self.presentation {
            Presentation::Basic | Presentation::Replace(_) => "password",
            _ => "token",
        })
    }

    /// The namespace and the name of the service account.
    pub fn account(&self) -> Option<(&str, &str)> {
        let parts = self.service_account.as_ref()?.split_once('/');
        parts.filter(|(namespace, name)| names::is_label(namespace) && names::is_subdomain(name))
    }

    /// A login reaches further than its Secret does, so a grant must name it.
    pub fn is_login(&self) -> bool {
        self.service_account.is_some()
            || matches!(self.presentation, Presentation::Oauth2(_) | Presentation::Aws(_))
    }

    /// Where either is a login, true only for the same one, with any Secret. In another form, a login's Secret would be
    /// sent as it is.
    pub(super) fn is_within(&self, allowed: Option<&Self>) -> bool {
        match allowed.filter(|allowed| allowed.is_login()) {
            None => !self.is_login(),
            Some(allowed) => {
                (&allowed.presentation, &allowed.service_account, &allowed.audience)
                    == (&self.presentation, &self.service_account, &self.audience)
            }
        }
    }

    pub(super) fn is_for_aws(&self) -> bool {
        matches!(self.presentation, Presentation::Aws(_))
    }

    pub(super) fn secrets(&self) -> impl Iterator<Item = &SecretName> {
        let ca =
            if let Presentation::Oauth2(oauth2) = &self.presentation { oauth2.ca.as_ref() } else { None };
        self.secret.iter().chain(ca)
    }

    pub(super) fn validate(&self) -> Result<(), Invalid> {
        let has_account = self.service_account.is_some();
        let refuse = |why: &str| Err(invalid!("`credentials` {why}"));
        match &self.presentation {
            _ if has_account == self.secret.is_some() => refuse("needs one of `secret` and `serviceAccount`"),
            _ if has_account && self.account().is_none() => {
                refuse("has a `serviceAccount` that is not NAMESPACE/NAME")
            }
            // A token with no audience would be good for the API server itself.
            _ if has_account == self.audience.as_deref().is_none_or(str::is_empty) => {
                refuse("needs an `audience` with a `serviceAccount`, and only then")
            }
            _ if self.key.is_some() && self.is_login() => refuse("has a `key`, which a login does not use"),
            Presentation::Oauth2(oauth2) if oauth2.client_id.is_some() && !has_account => {
                refuse("has a `clientId`, which is for a service account: put `client_id` in the Secret")
            }
            Presentation::Oauth2(oauth2) => check_url("tokenUrl", &oauth2.token_url),
            Presentation::Aws(aws) if aws.role_arn.is_some() != has_account => {
                refuse("needs a `roleArn` with a `serviceAccount`, and only then")
            }
            Presentation::Aws(aws) => check_url("stsUrl", aws.sts_url()),
            Presentation::Bearer => Ok(()),
            _ if has_account => refuse("can use a service account only as bearer, oauth2 or aws"),
            _ => Ok(()),
        }
    }
}

/// A login, in the words that an administrator approves.
impl fmt::Display for Credentials {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.presentation {
            Presentation::Oauth2(oauth2) => write!(f, "logging in at {}", oauth2.token_url)?,
            Presentation::Aws(aws) => match &aws.role_arn {
                Some(role) => write!(f, "signing as the AWS role {role} from {}", aws.sts_url())?,
                None => f.write_str("signing with AWS keys")?,
            },
            _ => f.write_str("logging in")?,
        }
        match self.service_account.as_ref().zip(self.audience.as_ref()) {
            Some((account, audience)) => write!(f, " with a token of the account {account} for {audience}"),
            None => Ok(()),
        }
    }
}
