//! Keeps a plugin's requests to the project's server, whatever else its settings allow. A variation may name
//! another host, and the real service may be one request away.

use homeostat_core::model::contract::Request;
use homeostat_core::plugin::endpoint::{self, Destination, Endpoint, Permit, Presentation, Purpose};
use homeostat_core::plugin::manifest::Manifest;

const HOSTS: [&str; 2] = ["127.0.0.1", "localhost"];

pub struct Confinement {
    port: u16,
    asked: Vec<Endpoint>,
}

impl Confinement {
    pub fn new(manifest: &Manifest, port: u16) -> Self {
        Self { port, asked: manifest.endpoints(Purpose::Action).into_owned() }
    }

    /// With these entries in its manifest, the host keeps redirects and logins to the server too.
    pub fn narrow(&self, entries: &[Endpoint]) -> Vec<Endpoint> {
        let is_loopback = |to: &&Destination| match to {
            Destination::Network(network) => network.addr().is_loopback(),
            Destination::Name(name) => HOSTS.contains(&name.as_str()),
            _ => false,
        };
        let narrowed = |entry: &Endpoint| Endpoint {
            to: entry.to.iter().filter(is_loopback).cloned().collect(),
            ports: Some(vec![self.port]),
            ..entry.clone()
        };
        let has_port =
            |entry: &&Endpoint| entry.ports.as_ref().is_none_or(|ports| ports.contains(&self.port));
        entries.iter().filter(has_port).filter(|entry| !self.logs_in_elsewhere(entry)).map(narrowed).collect()
    }

    fn logs_in_elsewhere(&self, entry: &Endpoint) -> bool {
        let url = match entry.credentials.as_ref().map(|credentials| &credentials.presentation) {
            Some(Presentation::Oauth2(oauth2)) => oauth2.token_url.as_str(),
            Some(Presentation::Aws(aws)) if aws.role_arn.is_some() => aws.sts_url(),
            _ => return false,
        };
        let authority = url.split('/').nth(2).unwrap_or_default();
        !HOSTS.iter().any(|host| authority == format!("{host}:{}", self.port))
    }

    /// True for a request that the manifest allows, and that is not for the server alone.
    pub fn holds_back(&self, request: &Request) -> bool {
        let allowed = self.narrow(&self.asked);
        let host = |permit: Permit| permit.target.host_and_port().map(|(host, _)| host.to_string());
        let host = Permit::new(request, &allowed).ok().and_then(host);
        endpoint::check(request, &self.asked).is_ok()
            && !host.is_some_and(|host| HOSTS.contains(&host.as_str()))
    }
}

#[cfg(test)]
mod tests {
    use homeostat_core::model::contract::Exchange;
    use serde_json::{Value, json};

    use super::*;

    fn is_held_back(url: &str, credentials: Value) -> bool {
        let entry = json!({
            "protocol": "http", "to": ["127.0.0.1", "localhost", "*"], "methods": ["GET"],
            "secrets": ["client"], "credentials": credentials,
        });
        let confinement = Confinement { port: 81, asked: vec![serde_json::from_value(entry).unwrap()] };
        let exchange =
            Exchange::Http { method: "GET".into(), url: url.into(), headers: vec![], body: vec![] };
        confinement.holds_back(&Request { exchange, options: None })
    }

    #[test]
    fn only_the_servers_address_and_port_are_reached() {
        for url in ["http://127.0.0.1:81/a", "http://localhost:81"] {
            assert!(!is_held_back(url, Value::Null), "{url}");
        }
        for url in ["http://127.0.0.1:82/", "http://api.example.com:81/", "http://192.0.2.1:81/"] {
            assert!(is_held_back(url, Value::Null), "{url}");
        }
    }

    #[test]
    fn a_login_must_be_at_the_server_too() {
        let oauth2 = |url: &str| json!({"secret": "client", "as": {"oauth2": {"tokenUrl": url}}});
        let role = json!({"serviceAccount": "a/b", "audience": "sts", "as": {"aws": {"roleArn": "arn"}}});
        assert!(!is_held_back("http://127.0.0.1:81/", oauth2("http://127.0.0.1:81/token")));
        for login in [oauth2("https://login.example.com/token"), oauth2("http://127.0.0.1:811/"), role] {
            assert!(is_held_back("http://127.0.0.1:81/", login));
        }
    }
}
