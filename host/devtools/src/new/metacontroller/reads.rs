//! Finds the rules that a `customize` hook can give, in its code. A pass that meets any other fails, and names it.

use std::collections::BTreeMap;

use super::tokens::Token::{Sign, Text, Word};
use super::tokens::tokens;

#[derive(Debug, PartialEq)]
pub(super) struct Rule<'a> {
    pub api_version: &'a str,
    pub resource: &'a str,
    /// None where it has none, or one that is computed.
    pub namespace: Option<&'a str>,
}

#[derive(Default)]
pub(super) struct Found<'a> {
    pub rules: Vec<Rule<'a>>,
    /// There is also a rule whose resource is computed.
    pub is_partial: bool,
}

/// Each dict, object or call that has both `apiVersion` and `resource`.
pub(super) fn find(code: &str) -> Found<'_> {
    let (tokens, mut found) = (tokens(code), Found::default());
    // For each open bracket, its keys, with the values that are literals.
    let mut open: Vec<BTreeMap<&str, Option<&str>>> = Vec::new();
    for at in 0..tokens.len() {
        match tokens[at..] {
            [Sign('{' | '('), ..] => open.push(BTreeMap::new()),
            [Sign('}' | ')'), ..] => {
                let fields = open.pop().unwrap_or_default();
                let namespace = fields.get("namespace").copied().flatten().filter(|name| !name.is_empty());
                match (fields.get("apiVersion").copied(), fields.get("resource").copied()) {
                    (Some(Some(api_version)), Some(Some(resource))) => {
                        found.rules.push(Rule { api_version, resource, namespace });
                    }
                    (Some(_), Some(_)) => found.is_partial = true,
                    _ => {}
                }
            }
            [Word(key) | Text(key), Sign(':' | '='), ..] => {
                let value = match tokens[at + 2..] {
                    [Text(value), Sign(',' | '}' | ')'), ..] if !value.contains("${") => Some(value),
                    _ => None,
                };
                if let Some(fields) = open.last_mut() {
                    fields.insert(key, value);
                }
            }
            _ => {}
        }
    }
    if tokens.iter().any(|token| matches!(token, Word("namespaceSelector") | Text("namespaceSelector"))) {
        found.rules.push(Rule { api_version: "v1", resource: "namespaces", namespace: None });
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_is_found_however_it_is_spelt_and_only_a_literal_narrows_its_namespace() {
        for (code, namespace) in [
            ("# It's here.\n[{'apiVersion': 'v1',\n 'resource': 'secrets', 'names': [f(x)]}]", None),
            (r#"{ resource: "secrets", labelSelector: {}, apiVersion: `v1`, namespace: "é" }"#, Some("é")),
            ("dict(apiVersion='v1', resource='secrets', namespace='team-' + team)", None),
            ("{apiVersion: 'v1', resource: 'secrets', namespace: `team-${team}`}", None),
            ("{'apiVersion': 'v1', 'resource': 'secrets', 'namespace': f'team-{team}'}", None),
        ] {
            let found = find(code);
            assert_eq!(found.rules, [Rule { api_version: "v1", resource: "secrets", namespace }], "{code}");
            assert!(!found.is_partial);
        }
    }

    #[test]
    fn what_only_looks_like_a_rule_asks_for_nothing() {
        let code =
            "// {apiVersion: 'v1', resource: 'secrets'}\n{apiVersion: 'v1', ref: {resource: 'limits.cpu'}} }";
        assert!(find(code).rules.is_empty() && !find(code).is_partial);
        assert!(find("{'apiVersion': 'v1', 'resource': spec['resource']}").is_partial);
    }
}
