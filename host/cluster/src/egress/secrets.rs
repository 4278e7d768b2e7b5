//! The Secrets that a request's options name. Their data goes to the destination, and into no error or reply.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use homeostat_core::model::contract::{HostError, reason};
use homeostat_core::model::kind::Kind;
use homeostat_core::plugin::endpoint::{Permit, SecretName};
use serde_json::Value;

use super::context::{RequestContext, invalid};
use crate::client::address::{Address, built_in};
use crate::client::api::Api;

pub struct Secret<'a> {
    name: String,
    permit: &'a Permit<'a>,
    data: Value,
}

impl<'a> Secret<'a> {
    /// Read anew for each request, so that a rotation takes effect at once and nothing stays in memory.
    pub async fn fetch(
        context: &RequestContext<'_>,
        permit: &'a Permit<'a>,
        name: &SecretName,
    ) -> Result<Self, HostError> {
        let namespace = context.namespace(permit, name.namespace.as_deref())?;
        let secret = Self::read(context.caller.api, permit, namespace, &name.name).await?;
        Ok(Self { name: name.to_string(), ..secret })
    }

    /// One in the host's namespace, which only the administrator can have named.
    pub async fn fetch_in_host_namespace(
        context: &RequestContext<'_>,
        permit: &'a Permit<'a>,
        name: &str,
    ) -> Result<Self, HostError> {
        Self::read(&context.caller.api.writing_as(None), permit, &context.shared.host_namespace, name).await
    }

    async fn read(api: &Api, permit: &'a Permit<'a>, namespace: &str, name: &str) -> Result<Self, HostError> {
        let address = Address::new(&built_in(Kind::new("v1", "Secret")), Some(namespace), name);
        let name = format!("{namespace}/{name}");
        match api.get_as_account(&address).await? {
            Some(secret) => Ok(Self { name, permit, data: secret.value()["data"].take() }),
            None => {
                let message = format!("{} needs the Secret {name}, which does not exist", permit.target);
                Err(HostError::new(reason::NOT_FOUND, message))
            }
        }
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_ok()
    }

    pub fn get(&self, key: &str) -> Result<Vec<u8>, HostError> {
        let value = self.data[key].as_str().and_then(|text| STANDARD.decode(text).ok());
        value.filter(|value| !value.is_empty()).ok_or_else(|| self.invalid_key(key, "is missing or empty"))
    }

    /// Without the newline that a file or `echo` leaves.
    pub fn line(&self, key: &str) -> Result<String, HostError> {
        let text = String::from_utf8(self.get(key)?).unwrap_or_default();
        match text.trim_end_matches(['\r', '\n']) {
            line if line.is_empty() || line.contains(char::is_control) => {
                Err(self.invalid_key(key, "is not one line of text"))
            }
            line => Ok(line.into()),
        }
    }

    /// Its `username` with the password under `key`, as basic authentication spells them.
    pub fn basic(&self, key: &str) -> Result<String, HostError> {
        let password = self.line(key)?;
        Ok(STANDARD.encode(format!("{}:{password}", self.line("username")?)))
    }

    pub fn invalid_key(&self, key: &str, fault: &str) -> HostError {
        invalid(self.permit, format_args!("the key {key:?} of the Secret {} {fault}", self.name))
    }
}
