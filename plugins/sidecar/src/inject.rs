//! Adds the sidecars of each matching SidecarSet to a new Pod.

use homeostat_sdk::prelude::*;

use crate::api::{Labels, Mode, SidecarSet, items, name};

/// A Pod with this label set to `false` is left alone.
pub const INJECT: &str = "sidecar.examples.homeostat.dev/inject";
/// On a Pod: the revision of each SidecarSet that it was given, as a JSON object.
const INJECTED: &str = "sidecar.examples.homeostat.dev/injected";

pub fn revisions(pod: &Value) -> Labels {
    let text = pod["metadata"]["annotations"][INJECTED].as_str().unwrap_or_default();
    serde_json::from_str(text).unwrap_or_default()
}

pub fn selects(set: &SidecarSet, pod: &Value) -> bool {
    let labels: Labels = serde_json::from_value(pod["metadata"]["labels"].clone()).unwrap_or_default();
    // A mirror Pod only shows what a kubelet already runs.
    let is_mirror = !pod["metadata"]["annotations"]["kubernetes.io/config.mirror"].is_null();
    !is_mirror
        && labels.get(INJECT).is_none_or(|value| value != "false")
        && set.spec.selector.matches(&labels)
}

pub fn inject(pod: &mut Value, _: &Admission, pass: &Pass) -> Result<Verdict> {
    let mut sets = pass.find::<SidecarSet>("")?;
    sets.retain(|set| set.metadata.deletion_timestamp.is_none() && selects(set, pod));
    let (mut verdict, mut revisions, mut natives) = (Verdict::admit(), revisions(pod), 0);
    for set in sets {
        let (set_name, spec) = (&set.metadata.name, &mut pod["spec"]);
        let mut added = false;
        for sidecar in &set.spec.sidecars {
            let (mut container, own) = (sidecar.container.clone(), name(&sidecar.container));
            if has(spec, "containers", own) || has(spec, "initContainers", own) {
                if !revisions.contains_key(set_name) {
                    verdict = verdict.warning(format!(
                        "SidecarSet {set_name} did not add {own}, since the Pod has a container of that name"
                    ));
                }
                continue;
            }
            added = true;
            if sidecar.mode == Mode::Plain {
                insert(spec, "containers", usize::MAX, container);
            } else {
                // Ahead of the Pod's own init containers, which may need a proxy as much as the rest.
                container["restartPolicy"] = "Always".into();
                insert(spec, "initContainers", natives, container);
                natives += 1;
            }
        }
        if added {
            let secrets =
                set.spec.image_pull_secrets.iter().map(|secret| ("imagePullSecrets", secret.clone()));
            for (list, item) in
                set.spec.volumes.iter().map(|volume| ("volumes", volume.clone())).chain(secrets)
            {
                if !has(spec, list, name(&item)) {
                    insert(spec, list, usize::MAX, item);
                }
            }
            revisions.insert(set_name.clone(), set.spec.revision());
            pod["metadata"]["annotations"][INJECTED] = json!(revisions).to_string().into();
        }
    }
    Ok(verdict)
}

fn has(spec: &Value, list: &str, wanted: &str) -> bool {
    items(&spec[list]).iter().any(|item| name(item) == wanted)
}

/// At the end, where the list is shorter than `position`.
fn insert(spec: &mut Value, list: &str, position: usize, item: Value) {
    let mut all = items(&spec[list]).to_vec();
    all.insert(position.min(all.len()), item);
    spec[list] = all.into();
}
