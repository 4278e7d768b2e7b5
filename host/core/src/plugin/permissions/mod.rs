//! What a plugin may do: that which its manifest asks for and its grant allows.

use serde::Serialize;

use crate::model::contract::{HostError, ObjectRef, reason};
use crate::model::kind::Kind;
use crate::model::names::has;
use crate::model::object::Object;
use crate::model::text::is_unprintable;
use crate::plugin::access::{self, Ask};
use crate::plugin::endpoint::Endpoint;
use crate::plugin::grant::{ANY, Grant, KUBE_SYSTEM, Rule, Verb};
use crate::plugin::grant_error::GrantError;
use crate::plugin::manifest::Manifest;

pub struct Permissions {
    asks: Vec<Ask>,
    grant: Grant,
    host_namespace: String,
}

/// Who acts: a controller, for a parent in this namespace.
#[derive(Clone, Copy)]
pub struct Actor<'a> {
    pub controller: &'a str,
    pub home: Option<&'a str>,
}

/// What is acted on. With no name, it stands for any object of the kind in that namespace.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub kind: &'a Kind,
    pub namespace: Option<&'a str>,
    pub name: Option<&'a str>,
    pub subresource: Option<&'a str>,
}

impl<'a> Subject<'a> {
    pub fn of(kind: &'a Kind, target: &'a ObjectRef) -> Self {
        Self { kind, namespace: target.namespace.as_deref(), name: Some(&target.name), subresource: None }
    }
}

fn is_namespace(kind: &Kind) -> bool {
    kind.api_version == "v1" && kind.kind == "Namespace"
}

/// The namespace that an object's children go into by default. A Namespace is its own.
pub fn home<'a>(kind: &Kind, object: &'a Object) -> Option<&'a str> {
    if is_namespace(kind) { Some(object.name()) } else { object.namespace() }
}

impl Permissions {
    pub fn new(manifest: &Manifest, grant: &Grant, host_namespace: &str) -> Self {
        Self { asks: access::asks(manifest), grant: grant.clone(), host_namespace: host_namespace.into() }
    }

    pub fn asks(&self) -> &[Ask] {
        &self.asks
    }

    fn can_reach(&self, namespace: &str) -> bool {
        namespace != self.host_namespace && self.grant.confinement().is_none_or(|list| has(list, namespace))
    }

    /// True for the namespaces that `*` stands for.
    fn is_open(&self, namespace: &str) -> bool {
        self.can_reach(namespace) && (namespace != KUBE_SYSTEM || has(&self.grant.namespaces, KUBE_SYSTEM))
    }

    /// True where this object may be a parent.
    pub fn serves(&self, kind: &Kind, object: &Object) -> bool {
        let own_kind = self.asks.iter().any(|ask| ask.own_kind && ask.kind == *kind);
        let home = home(kind, object);
        let allows = |rule: &Rule| {
            rule.is_for(Verb::Parent, kind)
                && (rule.names.is_empty() || has(&rule.names, object.name()))
                && home.is_none_or(|home| {
                    rule.namespaces.is_empty() || has(&rule.namespaces, ANY) || has(&rule.namespaces, home)
                })
        };
        home.is_none_or(|home| self.is_open(home)) && (own_kind || self.grant.rules.iter().any(allows))
    }

    /// The namespaces in which [`Self::serves`] may be true for a kind.
    pub fn parent_namespaces(&self, kind: &Kind) -> Vec<String> {
        let rules = || self.grant.rules.iter().filter(|rule| rule.is_for(Verb::Parent, kind));
        let is_narrowed = !self.asks.iter().any(|ask| ask.own_kind && ask.kind == *kind)
            && rules().all(|rule| !rule.namespaces.is_empty() && !has(&rule.namespaces, ANY));
        let named = rules().flat_map(|rule| &rule.namespaces).filter(|name| self.is_open(name));
        if is_narrowed { named.cloned().collect() } else { self.grant.namespaces.clone() }
    }

    /// True where the manifest lets `get` and `find` see more of this kind than a parent's own children.
    pub fn reads(&self, kind: &Kind) -> bool {
        self.asks.iter().any(|ask| ask.lets_read() && ask.kind == *kind)
    }

    pub fn check(&self, actor: Actor, verb: Verb, subject: Subject) -> Result<(), HostError> {
        self.decide(actor, verb, subject, true)
    }

    /// As [`Self::check`], for a use of an ordinary kind that is not harmless.
    pub(crate) fn check_written(&self, actor: Actor, verb: Verb, subject: Subject) -> Result<(), HostError> {
        self.decide(actor, verb, subject, false)
    }

    fn decide(
        &self,
        actor: Actor,
        verb: Verb,
        subject: Subject,
        may_be_harmless: bool,
    ) -> Result<(), HostError> {
        let Subject { kind, namespace, name, subresource } = subject;
        let denied = |why: String| {
            let place = namespace.map(|namespace| format!(" in namespace {namespace}")).unwrap_or_default();
            let part = subresource.map(|name| format!("the {name} of ")).unwrap_or_default();
            let what = format!("{part}{} {}", kind.kind, name.unwrap_or("objects"));
            Err(HostError::new(reason::DENIED, format!("the plugin may not {verb} {what}{place}: {why}")))
        };
        match if is_namespace(kind) { name } else { namespace } {
            Some(place) if place == self.host_namespace => {
                return denied("that is the host's namespace".into());
            }
            Some(place) if !self.can_reach(place) => return denied("grant.namespaces leaves it out".into()),
            Some(place) if is_namespace(kind) && !self.is_open(place) => {
                return denied("grant.namespaces must name it".into());
            }
            _ if kind.group() == "homeostat.dev" => return denied("that kind is the host's own".into()),
            _ => {}
        }
        let at_home = namespace.is_none() || namespace == actor.home;
        let covers =
            |namespaces: &[String], names: &[String], subresources: &[String], any: &dyn Fn(&str) -> bool| {
                (at_home
                    || namespace
                        .is_some_and(|place| has(namespaces, place) || (has(namespaces, ANY) && any(place))))
                    && (names.is_empty() || name.is_none_or(|name| has(names, name)))
                    && subresource.is_none_or(|subresource| has(subresources, subresource))
            };
        let (mut needed, mut narrower) = (None, None);
        for ask in self.asks.iter().filter(|ask| ask.kind == *kind) {
            let is_relevant = match verb {
                Verb::Read => ask.lets_read(),
                Verb::Adopt => ask.verb == Verb::Own,
                _ => ask.verb == verb,
            };
            if !is_relevant
                || ask.controller.as_ref().is_some_and(|controller| controller != actor.controller)
            {
                continue;
            } else if !covers(&ask.namespaces, &ask.names, &ask.subresources, &|_| true) {
                narrower = Some(ask);
                continue;
            }
            let verb = if verb == Verb::Adopt { verb } else { ask.verb };
            let harm = access::harm(verb, kind, ask.own_kind, namespace.is_some(), subresource);
            let allows = |rule: &Rule| {
                rule.is_for(verb, kind)
                    && covers(&rule.namespaces, &rule.names, &rule.subresources, &|place| self.is_open(place))
            };
            if (may_be_harmless && at_home && harm.is_none()) || self.grant.rules.iter().any(allows) {
                return Ok(());
            }
            let namespaces = namespace.filter(|_| !at_home).map(str::to_owned).into_iter().collect();
            needed = Some(Rule { verbs: vec![verb], namespaces, ..ask.rule() });
        }
        match (needed, narrower.filter(|ask| !ask.is_implied)) {
            (Some(rule), _) => denied(format!("its settings would need {} under grant.rules", flow(&rule))),
            (None, Some(ask)) => {
                let key = match subresource {
                    Some(name) if !has(&ask.subresources, name) => "subresources",
                    _ if covers(&ask.namespaces, &[], &ask.subresources, &|_| true) => "names",
                    _ => "namespaces",
                };
                denied(format!(
                    "its manifest does not ask for that; add it to `{key}` in the entry for the kind"
                ))
            }
            (None, None) => denied("its manifest does not ask for that".into()),
        }
    }

    /// Refuses a manifest that asks for more than the grant, with the lines that would allow it.
    /// A kind that `is_namespaced` cannot tell about is checked when it is used.
    pub fn check_manifest(
        &self,
        manifest: &Manifest,
        is_namespaced: impl Fn(&Kind) -> bool,
    ) -> Result<(), GrantError> {
        for ask in &self.asks {
            if ask.kind.group() == "homeostat.dev" {
                return Err(GrantError::HostKind(ask.to_string()));
            }
            match ask.namespaces.iter().find(|namespace| *namespace != ANY && !self.can_reach(namespace)) {
                Some(namespace) if *namespace == self.host_namespace => {
                    return Err(GrantError::HostNamespace(ask.to_string()));
                }
                Some(namespace) => {
                    return Err(GrantError::Namespace { ask: ask.to_string(), namespace: namespace.clone() });
                }
                None => {}
            }
        }
        let logins = manifest.probes.iter().chain(&manifest.calls).filter_map(|it| it.credentials.as_ref());
        for (namespace, name) in logins.filter_map(|login| login.account()) {
            let ask = format!("log in as the service account {namespace}/{name}");
            if namespace == self.host_namespace {
                return Err(GrantError::HostNamespace(ask));
            } else if !self.is_open(namespace) {
                return Err(GrantError::Namespace { ask, namespace: namespace.into() });
            }
        }
        let lacking = self.lacking(manifest, is_namespaced);
        if lacking.reasons.is_empty() {
            return Ok(());
        }
        let (reasons, lines) = (lacking.reasons.join("; "), lacking.lines());
        Err(GrantError::NotGranted { plugin: manifest.name.clone(), reasons, lines })
    }

    pub fn lacking(&self, manifest: &Manifest, is_namespaced: impl Fn(&Kind) -> bool) -> Lacking {
        let mut lacking = Lacking::default();
        for ask in &self.asks {
            let harm = ask.harm(is_namespaced(&ask.kind)).filter(|_| !self.is_granted(ask));
            if let Some(harm) = harm.filter(|_| !lacking.rules.contains(&ask.rule())) {
                lacking.reasons.push(format!("to {ask} ({harm})"));
                lacking.rules.push(ask.rule());
            }
        }
        let beyond = |asked: &[Endpoint], granted: &[Endpoint]| -> Vec<Endpoint> {
            asked
                .iter()
                .filter(|asked| !granted.iter().any(|granted| granted.covers(asked)))
                .cloned()
                .collect()
        };
        lacking.probes = beyond(&manifest.probes, &self.grant.probes);
        lacking.calls = beyond(&manifest.calls, &self.grant.calls);
        lacking.reasons.extend(lacking.probes.iter().map(|endpoint| format!("to {endpoint}, as a probe")));
        lacking.reasons.extend(lacking.calls.iter().map(|endpoint| format!("to {endpoint}, as a call")));
        lacking
    }

    /// A rule may narrow what the manifest leaves open, but must cover all that it names.
    fn is_granted(&self, ask: &Ask) -> bool {
        let rules: Vec<_> = self.grant.rules.iter().filter(|rule| rule.is_for(ask.verb, &ask.kind)).collect();
        let reaches = |rule: &Rule, namespace: &str| match namespace {
            ANY => !rule.namespaces.is_empty(),
            _ => has(&rule.namespaces, namespace) || (has(&rule.namespaces, ANY) && self.is_open(namespace)),
        };
        !rules.is_empty()
            && ask.namespaces.iter().all(|namespace| rules.iter().any(|rule| reaches(rule, namespace)))
            && ask
                .names
                .iter()
                .all(|name| rules.iter().any(|rule| rule.names.is_empty() || has(&rule.names, name)))
            && ask.subresources.iter().all(|name| rules.iter().any(|rule| has(&rule.subresources, name)))
    }
}

/// What a manifest asks for beyond a grant.
#[derive(Default)]
pub struct Lacking {
    pub reasons: Vec<String>,
    pub rules: Vec<Rule>,
    pub probes: Vec<Endpoint>,
    pub calls: Vec<Endpoint>,
}

impl Lacking {
    /// The lines of a settings file that would allow it.
    pub fn lines(&self) -> String {
        fn section<T: Serialize>(name: &str, entries: &[T]) -> String {
            let lines: String = entries.iter().map(|entry| format!("\n    - {}", flow(entry))).collect();
            if entries.is_empty() { lines } else { format!("\n  {name}:{lines}") }
        }
        let sections =
            [section("rules", &self.rules), section("probes", &self.probes), section("calls", &self.calls)];
        format!("grant:{}", sections.concat())
    }
}

/// JSON is YAML, and leaves nothing of a plugin's text unquoted.
fn flow(entry: &impl Serialize) -> String {
    // Left for whoever prints the line, such a character would be escaped in a way that YAML cannot read.
    let escaped =
        |c: char| if is_unprintable(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() };
    serde_json::to_string(entry).unwrap_or_default().chars().map(escaped).collect()
}

#[cfg(test)]
mod tests;
