//! Label selectors in `kubectl -l` syntax, for the harness's `find`.

use serde_json::Value;

pub(super) fn matches(selector: &str, labels: &Value) -> bool {
    let mut within_set = false;
    let mut terms = selector.split(|sign| {
        within_set = sign == '(' || (within_set && sign != ')');
        sign == ',' && !within_set
    });
    terms.all(|term| term.trim().is_empty() || holds(term.trim(), labels))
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
    } else {
        term.strip_prefix('!').map_or_else(|| label(term).is_some(), |key| label(key).is_none())
    }
}
