//! One try to hand an event to the sink.

use std::time::Duration;

use anyhow::{Context, anyhow};
use bytes::Bytes;
use homeostat_cluster::{Cluster, WatchedSecret, parse_retry_after};
use http::StatusCode;
use http::header::{CONTENT_TYPE, RETRY_AFTER};
use reqwest::redirect::Policy;
use url::Url;

const USER_AGENT: &str = concat!("homeostat/", env!("CARGO_PKG_VERSION"));
const TOKEN_KEY: &str = "token";
const TIMEOUT: Duration = Duration::from_secs(10);

pub struct SinkConfig {
    pub url: Url,
    /// In the host's namespace. Its key `token` is sent as a bearer token.
    pub secret: Option<String>,
}

pub struct Delivery {
    http: reqwest::Client,
    url: Url,
    secret: Option<WatchedSecret>,
}

/// No message holds the URL, whose path may be a secret.
#[derive(Debug, thiserror::Error)]
pub enum DeliveryError {
    #[error("the sink answered {status}")]
    Answered { status: StatusCode, retry_after: Option<Duration> },
    #[error("{0:#}")]
    NotSent(anyhow::Error),
}

impl DeliveryError {
    /// False where the fault is this event's. A wrong token or path is every event's, and someone may yet mend it.
    pub fn is_transient(&self) -> bool {
        !matches!(self, Self::Answered { status, .. } if matches!(status.as_u16(), 400 | 413 | 415 | 422))
    }

    pub fn retry_after(&self) -> Option<Duration> {
        if let Self::Answered { retry_after, .. } = self { *retry_after } else { None }
    }
}

impl Delivery {
    pub fn new(cluster: &Cluster, SinkConfig { url, secret }: SinkConfig) -> reqwest::Result<Self> {
        let mut http =
            reqwest::Client::builder().user_agent(USER_AGENT).redirect(Policy::none()).timeout(TIMEOUT);
        if url.scheme() == "http" {
            // A system without certificate authorities could otherwise have no client at all.
            http = http.tls_certs_only([]);
        }
        Ok(Self { http: http.build()?, url, secret: secret.map(|name| WatchedSecret::new(cluster, &name)) })
    }

    pub async fn send(&self, event: Bytes) -> Result<(), DeliveryError> {
        let mut request = self.http.post(self.url.clone());
        if let Some(secret) = &self.secret {
            request = request.bearer_auth(token_in(secret).map_err(DeliveryError::NotSent)?);
        }
        let request = request.header(CONTENT_TYPE, "application/cloudevents+json; charset=utf-8").body(event);
        let reply =
            request.send().await.map_err(|error| DeliveryError::NotSent(error.without_url().into()))?;
        let retry_after =
            reply.headers().get(RETRY_AFTER).and_then(|it| parse_retry_after(it.to_str().ok()?));
        match reply.status() {
            status if status.is_success() => Ok(()),
            status => Err(DeliveryError::Answered { status, retry_after }),
        }
    }
}

fn token_in(secret: &WatchedSecret) -> anyhow::Result<String> {
    let name = &secret.name;
    let data =
        secret.data()?.with_context(|| format!("there is no Secret {name} in the host's namespace"))?;
    let token = data.get(TOKEN_KEY).with_context(|| format!("the Secret {name} has no key `{TOKEN_KEY}`"))?;
    match token.trim_ascii() {
        token if !token.is_empty() && token.iter().all(u8::is_ascii_graphic) => {
            Ok(String::from_utf8_lossy(token).into())
        }
        _ => Err(anyhow!("the token in the Secret {name} is not one word of printable ASCII")),
    }
}
