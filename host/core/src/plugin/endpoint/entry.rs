//! One entry of `probes` or `calls`.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::credentials::{Credentials, Presentation};
use super::destination::Destination;
use super::pattern;
use super::protocol::Protocol;
use super::request_options::{RequestOptions, Tls};
use super::secret_name::SecretName;
use super::target::{Target, check_header, is_method};
use crate::model::contract::Request;
use crate::model::invalid::{Invalid, invalid};
use crate::model::strict;

/// Requests of one protocol to some destinations. A list that is left out allows anything, except `secrets`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Endpoint {
    pub protocol: Protocol,
    pub to: Vec<Destination>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ports: Option<Vec<u16>>,
    /// HTTP methods, in capitals.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub methods: Option<Vec<String>>,
    /// URL paths without the query. `*` stands for any text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub paths: Option<Vec<String>>,
    /// AWS operations, such as `Get*`, of a service that takes them all at the path `/`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub operations: Option<Vec<String>>,
    /// Each is a program and its arguments. `*` stands for any text in one, and a last `...` for any more.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commands: Option<Vec<Vec<String>>>,
    /// What the `tls` and `credentials` options may name: `NAME` beside the parent, or `NAMESPACE/NAME`.
    /// `*` stands for any text in the name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub secrets: Vec<String>,
    /// For each request that gives none. A request can use no other login than this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub credentials: Option<Credentials>,
    /// Defaults for a request's `tls`. They do not turn TLS on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tls: Option<Tls>,
}

impl Endpoint {
    /// The entry that allows this request, and those like it. None where the request is malformed.
    pub fn allowing(request: &Request) -> Option<Self> {
        let (target, _) = Target::of(&request.exchange).ok()?;
        let options: RequestOptions = strict::options(request.options.as_deref()).ok()?;
        let (to, ports, commands) = match &target {
            Target::Http { host, port, .. } | Target::Tcp { host, port } => {
                (Destination::of(host), Some(vec![*port]), None)
            }
            Target::Exec { pod, command } => {
                let words = vec![command.first()?.clone(), pattern::REST.into()];
                (Destination::Pods(pod.name.clone()), None, Some(vec![words]))
            }
        };
        Some(Self {
            protocol: target.protocol(),
            to: vec![to],
            ports,
            methods: if let Target::Http { method, .. } = target { Some(vec![method.into()]) } else { None },
            paths: None,
            operations: None,
            commands,
            secrets: options.secrets().map(ToString::to_string).collect(),
            credentials: options.credentials.filter(Credentials::is_login),
            tls: None,
        })
    }

    /// Refuses an entry that could never match, or that holds a key which its protocol would ignore.
    pub fn validate(&self) -> Result<(), Invalid> {
        let protocol = self.protocol;
        let (web, exec) = (matches!(protocol, Protocol::Http | Protocol::Https), protocol == Protocol::Exec);
        if self.to.is_empty() {
            return Err(invalid!("`to` is empty: name at least one destination"));
        }
        if let Some(wrong) = self.to.iter().find(|to| !to.suits(protocol)) {
            let hint = if exec { "use own/pods or pods/NAME" } else { "it is for exec only" };
            return Err(invalid!("`{wrong}` is not a destination for {protocol}: {hint}"));
        }
        for (key, length, applies) in [
            ("ports", self.ports.as_ref().map(Vec::len), !exec),
            ("methods", self.methods.as_ref().map(Vec::len), web),
            ("paths", self.paths.as_ref().map(Vec::len), web),
            ("operations", self.operations.as_ref().map(Vec::len), web),
            ("credentials", self.credentials.as_ref().map(|_| 1), web),
            ("tls", self.tls.as_ref().map(|_| 1), matches!(protocol, Protocol::Https | Protocol::Tcp)),
            ("commands", self.commands.as_ref().map(Vec::len), exec),
            ("secrets", Some(self.secrets.len()).filter(|length| *length > 0), !exec),
        ] {
            match length {
                Some(_) if !applies => {
                    return Err(invalid!("`{key}` does not apply to {protocol}: remove it"));
                }
                Some(0) => return Err(invalid!("`{key}` is empty: list some, or leave it out to allow any")),
                _ => {}
            }
        }
        self.validate_items()
    }

    fn validate_items(&self) -> Result<(), Invalid> {
        if self.ports.iter().flatten().any(|port| *port == 0) {
            return Err(invalid!("ports: 0 is not a port"));
        }
        if let Some(method) = self.methods.iter().flatten().find(|method| !is_method(method)) {
            return Err(invalid!(
                "methods: {method:?} is not allowed: use capitals, and not CONNECT or TRACE"
            ));
        }
        let is_path = |path: &str| path.starts_with('/') && !path.contains(['?', '#']);
        if let Some(path) = self.paths.iter().flatten().find(|path| !is_path(path)) {
            return Err(invalid!("paths: {path:?} must start with / and hold no query"));
        }
        for command in self.commands.iter().flatten() {
            if command.split_last().is_none_or(|(_, rest)| rest.iter().any(|word| word == pattern::REST)) {
                return Err(invalid!("commands: {command:?} needs a program, and `...` may only come last"));
            }
        }
        self.secrets.iter().try_for_each(|secret| SecretName::pattern(secret).map(drop))?;
        self.validate_defaults()
    }

    fn validate_defaults(&self) -> Result<(), Invalid> {
        if let Some(credentials) = &self.credentials {
            credentials.validate()?;
            match &credentials.presentation {
                Presentation::Replace(_) => return Err(invalid!("`credentials.as.replace` is for TCP only")),
                Presentation::Header(name) => check_header(name, "")?,
                _ => {}
            }
        }
        let tls = self.tls.iter().flat_map(Tls::secrets);
        let mut named = tls.chain(self.credentials.iter().flat_map(Credentials::secrets));
        match named.find(|secret| !self.allows_secret(&secret.to_string())) {
            Some(secret) => Err(invalid!("it uses the Secret {secret}, so add that to its `secrets`")),
            None => Ok(()),
        }
    }

    /// True if every request that `asked` allows is allowed by this entry too.
    pub fn covers(&self, asked: &Endpoint) -> bool {
        fn all<T>(mine: &Option<Vec<T>>, asked: &Option<Vec<T>>, covers: impl Fn(&T, &T) -> bool) -> bool {
            match (mine, asked) {
                (None, _) => true,
                (Some(_), None) => false,
                (Some(mine), Some(asked)) => asked.iter().all(|one| mine.iter().any(|my| covers(my, one))),
            }
        }
        self.protocol == asked.protocol
            && asked.to.iter().all(|one| self.to.iter().any(|my| my.covers(one)))
            && all(&self.ports, &asked.ports, PartialEq::eq)
            && all(&self.methods, &asked.methods, PartialEq::eq)
            && all(&self.paths, &asked.paths, |my, one| pattern::matches(my, one))
            && all(&self.operations, &asked.operations, |my, one| pattern::matches(my, one))
            && !(self.refuses_operations() && asked.operations.is_some())
            && match &asked.credentials {
                Some(asked) => asked.is_within(self.credentials.as_ref()),
                None => {
                    asked.secrets.is_empty() || !self.credentials.as_ref().is_some_and(Credentials::is_login)
                }
            }
            && all(&self.commands, &asked.commands, |my, one| pattern::covers_command(my, one))
            && asked.secrets.iter().all(|one| self.allows_secret(one))
    }

    /// Many of AWS's services carry out any operation that a GET names, so `methods` alone would confine nothing.
    pub(super) fn refuses_operations(&self) -> bool {
        self.operations.is_none()
            && self.credentials.as_ref().is_some_and(Credentials::is_for_aws)
            && self.methods.as_ref().is_some_and(|methods| !methods.iter().any(|one| one == "POST"))
    }

    pub(super) fn allows_secret(&self, name: &str) -> bool {
        // A pattern for the parent's namespace must not reach into another by matching the slash.
        self.secrets.iter().any(|my| my.contains('/') == name.contains('/') && pattern::matches(my, name))
    }

    /// The group, resource and verb of each API request that the host makes to serve this entry.
    pub(crate) fn api_needs(&self) -> Vec<(&'static str, &'static str, &'static str)> {
        let mut needs = Vec::new();
        if self.to.contains(&Destination::OwnPods) {
            needs.extend([("", "pods", "list"), ("apps", "replicasets", "get"), ("batch", "jobs", "get")]);
        }
        if self.protocol == Protocol::Exec {
            needs.extend([("", "pods", "get"), ("", "pods/exec", "get"), ("", "pods/exec", "create")]);
        }
        if !self.secrets.is_empty() {
            needs.push(("", "secrets", "get"));
        }
        needs
    }

    fn requests_in_words(&self) -> String {
        let quoted = |paths: &[String], prefix: &str| {
            paths.iter().map(|path| format!("`{prefix}{path}`")).collect::<Vec<_>>().join(" or ")
        };
        match (&self.methods, &self.paths) {
            (Some(methods), Some(paths)) => quoted(paths, &format!("{} ", methods.join("|"))),
            (Some(methods), None) => format!("any {} request", methods.join(" or ")),
            (None, Some(paths)) => format!("any request for {}", quoted(paths, "")),
            (None, None) => "any request".into(),
        }
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let to = self.to.iter().map(Destination::in_words).collect::<Vec<_>>().join(" or ");
        let listed = |items: &Option<Vec<String>>, any: &str| {
            items.as_ref().map_or_else(|| any.to_owned(), |items| items.join(", "))
        };
        match self.protocol {
            Protocol::Exec => {
                let commands = self.commands.as_ref();
                let commands = commands.map(|all| all.iter().map(|one| format!("{one:?}")).collect());
                return write!(f, "run {} in {to}", listed(&commands, "any command"));
            }
            Protocol::Tcp => write!(f, "send anything over TCP to {to}")?,
            Protocol::Http | Protocol::Https => {
                let is_one_host = |it: &Destination| match it {
                    Destination::Network(_) => !it.to_string().contains(['/', ':']),
                    other => matches!(other, Destination::Name(_)),
                };
                let (requests, scheme) = (self.requests_in_words(), self.protocol.to_string());
                match self.to.as_slice() {
                    [host] if is_one_host(host) => write!(f, "send {requests} to {scheme}://{host}")?,
                    _ => write!(f, "send {requests} over {} to {to}", scheme.to_uppercase())?,
                }
            }
        }
        let ports =
            self.ports.as_ref().map(|ports| ports.iter().map(|port| format!("port {port}")).collect());
        write!(f, ", on {}", listed(&ports, "any port"))?;
        if let Some(operations) = &self.operations {
            write!(f, ", for the operations {}", operations.join(", "))?;
        }
        if !self.secrets.is_empty() {
            write!(f, ", using the Secrets {}", self.secrets.join(", "))?;
        }
        self.credentials.iter().filter(|it| it.is_login()).try_for_each(|login| write!(f, ", {login}"))
    }
}
