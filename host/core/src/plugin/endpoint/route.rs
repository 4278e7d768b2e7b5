//! One entry of a grant's `routes`: the proxy and the rate for some destinations.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::{Host, Url};

use super::destination::Destination;
use crate::model::invalid::{Invalid, invalid};
use crate::model::names;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Route {
    pub to: Vec<Destination>,
    /// As in `http://proxy.example.com:3128`.
    #[serde(skip_serializing_if = "Option::is_none")]
    proxy: Option<String>,
    /// A Secret in the host's namespace, with the proxy's `username` and `password`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proxy_secret: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    requests_per_second: Option<f64>,
}

impl Route {
    pub fn validate(&self) -> Result<(), Invalid> {
        let is_in_cluster = |to: &Destination| {
            matches!(to, Destination::OwnPods | Destination::OwnServices | Destination::Pods(_))
        };
        if self.to.is_empty() || self.to.iter().any(is_in_cluster) {
            Err(invalid!("`to` must list host names or addresses"))
        } else if self.proxy.is_some() && self.proxy().is_none() {
            Err(invalid!("`proxy` must be http://HOST:PORT; a user and a password go in `proxySecret`"))
        } else if self
            .proxy_secret
            .as_ref()
            .is_some_and(|it| self.proxy.is_none() || !names::is_subdomain(it))
        {
            Err(invalid!("`proxySecret` needs a `proxy`, and must name a Secret in the host's namespace"))
        } else if self.requests_per_second.is_some_and(|rate| !(0.001..=1e6).contains(&rate)) {
            Err(invalid!("`requestsPerSecond` must be from 0.001 to 1000000"))
        } else {
            Ok(())
        }
    }

    pub fn fits(&self, host: &Host) -> bool {
        self.to.iter().any(|to| to.spells(host))
    }

    /// Its host and port.
    pub fn proxy(&self) -> Option<String> {
        let url = Url::parse(self.proxy.as_ref()?).ok()?;
        let is_plain = url.scheme() == "http" && !url.authority().contains('@') && url.path() == "/";
        is_plain.then_some(format!("{}:{}", url.host()?, url.port_or_known_default()?))
    }

    /// The time between two requests.
    pub fn interval(&self) -> Option<Duration> {
        Duration::try_from_secs_f64(1.0 / self.requests_per_second?).ok()
    }
}
