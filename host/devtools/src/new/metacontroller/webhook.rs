//! Where a controller sends a hook's requests, and with which token.

use anyhow::{Context, Result, ensure};
use homeostat_core::model::json::{items, text};
use serde_json::Value;

pub(super) struct Webhook {
    pub service: String,
    /// Empty where the URL has none.
    pub namespace: String,
    pub path: String,
    pub is_tls: bool,
    pub token: Option<Token>,
}

/// A key of a Secret that Metacontroller sends in the header `Authorization`.
#[derive(Clone)]
pub(super) struct Token {
    pub scheme: String,
    pub secret: String,
    pub key: String,
}

impl Token {
    /// Caller and server are one program now, so both get this, and the plugin holds no secret.
    pub fn stand_in(&self) -> String {
        format!("stand-in-for-{}-{}", self.secret, self.key)
    }
}

impl Webhook {
    pub fn of(controller: &Value, webhook: &Value) -> Result<Self> {
        let service = &webhook["service"];
        let url = webhook["url"].as_str().map(str::to_owned).or_else(|| {
            let (protocol, name) =
                (service["protocol"].as_str().unwrap_or("http"), service["name"].as_str()?);
            Some(format!(
                "{protocol}://{name}.{}{}",
                service["namespace"].as_str()?,
                webhook["path"].as_str()?
            ))
        });
        let url = url.context("its webhook needs a url, or a service and a path")?;
        let (scheme, rest) = url.split_once("://").context("its webhook's url has no scheme")?;
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        // A login in the URL is not to be shown.
        let host = host_of(authority.rsplit('@').next().unwrap_or_default());
        let labels: Vec<&str> = host.split('.').collect();
        ensure!(
            labels.get(2).is_none_or(|label| *label == "svc"),
            "{host} is outside the cluster, so its code is not among the files"
        );
        Ok(Self {
            service: labels[0].to_owned(),
            namespace: labels.get(1).copied().unwrap_or_default().to_owned(),
            path: if path.is_empty() { "/".to_owned() } else { path.to_owned() },
            is_tls: scheme == "https",
            token: token(controller, webhook, &host)?,
        })
    }
}

fn host_of(authority: &str) -> String {
    authority.split(':').next().unwrap_or_default().to_lowercase()
}

/// A webhook with any setting of its own takes none from the controller's `endpointConfigs`.
fn token(controller: &Value, webhook: &Value, host: &str) -> Result<Option<Token>> {
    let keys = ["authorization", "basicAuth", "caBundle", "clientTLS"];
    let has_own = keys.into_iter().any(|key| !webhook[key].is_null());
    let mut shared = items(&controller["spec"]["endpointConfigs"]).iter();
    let settings = shared.find(|entry| !has_own && host_of(text(&entry["host"])) == host).unwrap_or(webhook);
    ensure!(
        settings["basicAuth"].is_null(),
        "it logs in with basicAuth, and a plugin holds no password. Remove that, and the script's check of it"
    );
    let authorization = &settings["authorization"];
    Ok(authorization.is_object().then(|| Token {
        scheme: authorization["type"].as_str().unwrap_or("Bearer").to_owned(),
        secret: text(&authorization["secretRef"]["name"]).to_owned(),
        key: text(&authorization["secretRef"]["key"]).to_owned(),
    }))
}
