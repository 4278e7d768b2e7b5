//! Refuses a SidecarSet that would keep the Pods that it matches from being made.

use std::collections::BTreeSet;

use homeostat_sdk::prelude::*;
use k8s_openapi::api::core::v1::Container;

use crate::api::{Expression, Operator, Selector, SidecarSet, SidecarSetSpec, items, name};

pub fn validate(set: &SidecarSet, admission: &Admission, pass: &Pass) -> Result<Verdict> {
    // One that got in while the webhook was away can still be labelled, and lose its finalizers.
    if admission.request()["oldObject"]["spec"] == admission.request()["object"]["spec"] {
        return Ok(Verdict::admit());
    }
    let mut mistakes = mistakes(&set.spec);
    for other in pass.find::<SidecarSet>("")?.iter().filter(|other| other.metadata.name != set.metadata.name)
    {
        let shared = names(&set.spec).find(|own| names(&other.spec).any(|theirs| theirs == *own));
        if let Some(shared) = shared.filter(|_| may_overlap(&set.spec.selector, &other.spec.selector)) {
            mistakes.push(format!(
                "SidecarSet {} adds a container {shared} too, and a Pod could match both; rename it, or narrow a selector",
                other.metadata.name
            ));
        }
    }
    let verdict = if mistakes.is_empty() { Verdict::admit() } else { Verdict::deny(mistakes.join("; ")) };
    Ok(warnings(&set.spec).into_iter().fold(verdict, Verdict::warning))
}

fn names(spec: &SidecarSetSpec) -> impl Iterator<Item = &str> {
    spec.sidecars.iter().map(|sidecar| name(&sidecar.container))
}

fn mistakes(spec: &SidecarSetSpec) -> Vec<String> {
    let mut mistakes = Vec::new();
    mistakes.extend(spec.sidecars.is_empty().then(|| "it has no container".to_owned()));
    let expressions = spec.selector.match_expressions.iter().map(|it| (&it.key, it.values.as_slice()));
    let labels = spec.selector.match_labels.iter().map(|(key, value)| (key, std::slice::from_ref(value)));
    for (key, values) in labels.chain(expressions) {
        if !is_label_key(key) || !values.iter().all(|value| value.is_empty() || is_label_part(value)) {
            mistakes.push(format!("selector {key:?}: no label can have that key and value"));
        }
    }
    for Expression { key, operator, values } in &spec.selector.match_expressions {
        if matches!(operator, Operator::In | Operator::NotIn) == values.is_empty() {
            mistakes
                .push(format!("selector {key}: In and NotIn need values, and the other operators take none"));
        }
    }
    let containers: Vec<&Value> = spec.sidecars.iter().map(|sidecar| &sidecar.container).collect();
    let container: fn(&Value) -> Option<String> = container_mistake;
    for (what, list, check) in
        [("container", containers, container), ("volume", spec.volumes.iter().collect(), volume_mistake)]
    {
        let mut seen = BTreeSet::new();
        for item in list {
            let mistake = match name(item) {
                name if !is_dns_label(name) => {
                    Some("a name holds at most 63 lower-case letters, digits and dashes".into())
                }
                name if !seen.insert(name) => Some("it is listed twice".into()),
                _ => check(item),
            };
            mistakes.extend(mistake.map(|mistake| format!("{what} {:?}: {mistake}", name(item))));
        }
    }
    mistakes
}

/// A label's value, or its key without the prefix.
fn is_label_part(text: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric();
    text.len() <= 63
        && text.starts_with(is_plain)
        && text.ends_with(is_plain)
        && text.chars().all(|c| is_plain(c) || "-_.".contains(c))
}

fn is_dns_label(text: &str) -> bool {
    is_label_part(text) && !text.contains(|c: char| c.is_ascii_uppercase() || "_.".contains(c))
}

fn is_label_key(text: &str) -> bool {
    match text.split_once('/') {
        Some((prefix, name)) => {
            prefix.len() <= 253 && prefix.split('.').all(is_dns_label) && is_label_part(name)
        }
        None => is_label_part(text),
    }
}

fn typed(container: &Value) -> serde_json::Result<Container> {
    serde_json::from_value(container.clone())
}

fn container_mistake(container: &Value) -> Option<String> {
    let container = match typed(container) {
        Ok(container) => container,
        Err(error) => return Some(format!("it is not a container: {error}")),
    };
    let mistake =
        if container.image.is_none_or(|image| image.is_empty() || image.contains(char::is_whitespace)) {
            "it needs an image, with no spaces"
        } else if container.restart_policy.is_some() {
            "leave out restartPolicy, which follows from whether the sidecar is native"
        } else if container.ports.iter().flatten().any(|port| !(1..=65535).contains(&port.container_port)) {
            "a containerPort is from 1 to 65535"
        } else if container
            .volume_mounts
            .iter()
            .flatten()
            .any(|it| it.name.is_empty() || it.mount_path.is_empty())
        {
            "a volume mount needs a name and a mountPath"
        } else if container.env.iter().flatten().any(|variable| variable.name.is_empty()) {
            "an environment variable needs a name"
        } else {
            return None;
        };
    Some(mistake.into())
}

fn volume_mistake(volume: &Value) -> Option<String> {
    let sources = volume.as_object().into_iter().flatten().filter(|(key, _)| *key != "name").count();
    (sources != 1).then(|| "it needs exactly one source, such as emptyDir".into())
}

fn warnings(spec: &SidecarSetSpec) -> Vec<String> {
    let mut warnings = Vec::new();
    if spec.selector.match_labels.is_empty() && spec.selector.match_expressions.is_empty() {
        warnings.push("the selector is empty, so it matches every Pod in the namespace".into());
    }
    for container in spec.sidecars.iter().map(|sidecar| &sidecar.container) {
        let own = name(container);
        if let Some(field) = typed(container).ok().and_then(|known| unknown_field(container, &json!(known))) {
            warnings.push(format!("container {own}: {field} is misspelt, or newer than this plugin"));
        }
        for volume in items(&container["volumeMounts"]).iter().map(name) {
            if spec.volumes.iter().all(|listed| name(listed) != volume) {
                warnings.push(format!("container {own}: a Pod without a volume {volume} will be refused"));
            }
        }
    }
    warnings
}

/// The path of the first field that `given` has and `known` lacks.
fn unknown_field(given: &Value, known: &Value) -> Option<String> {
    let mut fields = given.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    let in_map = fields.find_map(|(key, value)| match known.get(key) {
        Some(known) => Some(format!("{key}.{}", unknown_field(value, known)?)),
        None => Some(key.clone()),
    });
    in_map.or_else(|| {
        items(given).iter().zip(items(known)).find_map(|(given, known)| unknown_field(given, known))
    })
}

/// True where some labels match both: for each key, a value that either names will do, or any other, or none.
fn may_overlap(a: &Selector, b: &Selector) -> bool {
    let labels = || a.match_labels.iter().chain(&b.match_labels);
    let expressions = || a.match_expressions.iter().chain(&b.match_expressions);
    let other = "no label has this value".to_owned();
    labels().map(|(key, _)| key).chain(expressions().map(|it| &it.key)).all(|key| {
        let named = labels().map(|(_, value)| value).chain(expressions().flat_map(|it| &it.values));
        named.chain([&other]).map(Some).chain([None]).any(|value| {
            labels().all(|(its, wanted)| its != key || value == Some(wanted))
                && expressions().all(|it| it.key != *key || it.accepts(value))
        })
    })
}
