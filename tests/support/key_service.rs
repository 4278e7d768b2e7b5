//! An OAuth2 server, and a service behind it that gives out a key once for each idempotency key.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};

use super::server::{Heard, Server, redirect, reply};
use super::*;

/// The Secret's data, and how basic authentication spells it.
const CLIENT: [&str; 3] = ["shop", "a secret:of+shop", "Basic c2hvcDphK3NlY3JldCUzQW9mJTJCc2hvcA=="];
pub const API_KEY: Kind = ("keys.test.example/v1", "ApiKey");

#[derive(Default)]
pub struct Keys {
    /// All that have been given out. Those from `revoked` on are good.
    pub tokens: Vec<String>,
    pub revoked: usize,
    /// By idempotency key: the name that it is for, and the key.
    given: BTreeMap<String, (String, String)>,
    made: usize,
    /// While it is set, a key is made and its reply is held back.
    pub is_slow: bool,
}

pub struct KeyService {
    pub server: Server,
    state: Arc<Mutex<Keys>>,
}

impl Keys {
    /// The keys that exist, by name.
    pub fn all(&self) -> Vec<(String, String)> {
        let mut all = Vec::from_iter(self.given.values().cloned());
        all.sort();
        all
    }

    fn answer(&mut self, heard: &Heard) -> Option<String> {
        let token = heard.header("authorization").trim_start_matches("Bearer ");
        match (heard.method.as_str(), heard.path.split_once("/keys/")) {
            _ if heard.path == "/token"
                && (heard.header("authorization"), &*heard.body)
                    == (CLIENT[2], "grant_type=client_credentials&scope=keys") =>
            {
                self.tokens.push(format!("bearer-token-number-{}", self.tokens.len()));
                reply(
                    200,
                    &json!({"access_token": self.tokens.last(), "token_type": "Bearer", "expires_in": 3600})
                        .to_string(),
                )
            }
            _ if heard.path == "/token" => reply(401, r#"{"error": "invalid_client"}"#),
            _ if !self.tokens[self.revoked..].iter().any(|good| good == token) => reply(401, ""),
            ("POST", Some((_, name))) => {
                self.made += 1;
                let new = (name.to_owned(), format!("one-time-key-{:08}", self.made));
                reply(200, &self.given.entry(heard.header("idempotency-key").into()).or_insert(new).1)
            }
            ("DELETE", Some((_, name))) => {
                self.given.retain(|_, (of, _)| of != name);
                reply(200, "")
            }
            _ => match heard.path.strip_prefix("/to/") {
                Some(url) => redirect(&format!("http://{url}")),
                None => reply(200, &format!("you are {token}")),
            },
        }
    }
}

impl KeyService {
    /// Also makes the Secret `client`.
    pub fn start(api: &Api) -> Self {
        api.apply(object(
            SECRET,
            "client",
            json!({"stringData": {"client_id": CLIENT[0], "client_secret": CLIENT[1]}}),
        ));
        let state = Arc::new(Mutex::new(Keys::default()));
        let served = state.clone();
        let server = Server::http(move |heard| {
            let answer = served.lock().answer(heard);
            eventually("the test to let the reply go", || {
                !(served.lock().is_slow && heard.path.starts_with("/keys/"))
            });
            answer
        });
        Self { server, state }
    }

    pub fn state(&self) -> MutexGuard<'_, Keys> {
        self.state.lock()
    }

    /// The manifest's and the grant's `probes` and `calls`.
    pub fn entries(&self) -> Value {
        let login = json!({"secret": "client", "as": {"oauth2": {"tokenUrl": self.server.url("/token"), "scopes": ["keys"]}}});
        let entry = |methods: &[&str]| {
            let mut entry = self.server.endpoint("http");
            json_patch::merge(&mut entry, &json!({"methods": methods, "credentials": login}));
            [entry]
        };
        json!({"probes": entry(&["GET"]), "calls": entry(&["POST", "DELETE"])})
    }

    pub fn plugin(&self) -> Plugin {
        let settings =
            json!({"config": self.entries(), "grant": self.entries(), "limits": {"timeMs": 60_000}});
        Plugin::built("keys", "tests/plugins/keys")
            .with(settings)
            .with(json!({"config": {"url": self.server.url("")}}))
    }
}
