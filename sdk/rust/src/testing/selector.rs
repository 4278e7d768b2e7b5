//! Label selectors in `kubectl -l` syntax, for the harness's `find`.

use std::collections::BTreeSet;

use serde_json::Value;

pub(super) fn matches(selector: &str, labels: &Value) -> bool {
    terms(selector).all(|term| holds(term, labels))
}

fn terms(selector: &str) -> impl Iterator<Item = &str> {
    let mut within_set = false;
    let terms = selector.split(move |sign| {
        within_set = sign == '(' || (within_set && sign != ')');
        sign == ',' && !within_set
    });
    terms.map(str::trim).filter(|term| !term.is_empty())
}

/// Each term as its key and its values, alike however it is spelt.
pub(super) fn normal_terms(selector: &str) -> BTreeSet<(String, BTreeSet<String>)> {
    let normal = |term: &str| {
        let term = term.replace('(', " (").replace(" notin ", "!=").replace(" in ", "=");
        let term = term.replace([' ', '(', ')'], "").replace("==", "=");
        match term.split_once('=') {
            Some((key, values)) => (key.to_owned(), values.split(',').map(str::to_owned).collect()),
            None => (term, BTreeSet::new()),
        }
    };
    terms(selector).map(normal).collect()
}

fn holds(term: &str, labels: &Value) -> bool {
    let label = |key: &str| labels[key.trim()].as_str();
    if let Some((head, set)) = term.split_once('(') {
        let (key, operator) = head.trim().split_once(' ').unwrap_or((head, ""));
        let is_in = set.trim_end_matches(')').split(',').any(|value| label(key) == Some(value.trim()));
        is_in == (operator.trim() == "in")
    } else if let Some((key, value)) = term.split_once("!=") {
        label(key) != Some(value.trim())
    } else if let Some((key, value)) = term.split_once('=') {
        label(key) == Some(value.trim_start_matches('=').trim())
    } else if let Some((key, bound)) = term.split_once(['<', '>']) {
        let numbers =
            label(key).and_then(|value| value.parse::<u64>().ok()).zip(bound.trim().parse::<u64>().ok());
        numbers.is_some_and(|(value, bound)| if term.contains('<') { value < bound } else { value > bound })
    } else {
        term.strip_prefix('!').map_or_else(|| label(term).is_some(), |key| label(key).is_none())
    }
}
