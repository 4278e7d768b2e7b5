//! How a request or an endpoint names a Secret.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::model::invalid::{Invalid, invalid};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct SecretName {
    /// None is the parent's.
    pub namespace: Option<String>,
    pub name: String,
}

impl SecretName {
    /// As an endpoint's `secrets` hold it, with stars in the name.
    pub(super) fn pattern(text: &str) -> Result<Self, Invalid> {
        Self::parse(text, "-.*")
    }

    fn parse(text: &str, signs: &str) -> Result<Self, Invalid> {
        let is_made_of = |part: &str, signs: &str| {
            !part.is_empty()
                && !part.starts_with('.')
                && part.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || signs.contains(c))
        };
        let (namespace, name) =
            text.split_once('/').map_or((None, text), |(space, name)| (Some(space), name));
        if namespace.is_some_and(|namespace| !is_made_of(namespace, "-")) || !is_made_of(name, signs) {
            return Err(invalid!("{text:?} does not name a Secret: write NAME or NAMESPACE/NAME"));
        }
        Ok(Self { namespace: namespace.map(str::to_owned), name: name.into() })
    }
}

impl TryFrom<String> for SecretName {
    type Error = Invalid;

    fn try_from(text: String) -> Result<Self, Invalid> {
        Self::parse(&text, "-.")
    }
}

impl From<SecretName> for String {
    fn from(name: SecretName) -> Self {
        name.to_string()
    }
}

impl fmt::Display for SecretName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(f, "{namespace}/{}", self.name),
            None => f.write_str(&self.name),
        }
    }
}
