//! The settings of a plugin from a catalogue. An upgrade keeps the administrator's, and grants only what is lacking.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use homeostat_cluster::Cluster;
use homeostat_core::model::json::items;
use homeostat_core::plugin::permissions::Permissions;
use homeostat_core::plugin::settings::Settings;
use homeostat_core::rollout::narrowed_keys;
use homeostat_devtools::catalog::{Code, Entry, Location};
use homeostat_runtime::resources::Resources;
use homeostat_sandbox::Sandbox;
use serde_json::{Value, json};

use crate::installed::{current_settings, plugin_status};
use crate::loaded::LoadedPlugin;

/// Loads the code as `install` would deliver it. Without an entry, that is as `push` would.
pub async fn load(
    sandbox: &Sandbox,
    code: &Code,
    entry: Option<&Entry>,
    given: Option<String>,
    cluster: Option<&Cluster>,
) -> Result<LoadedPlugin> {
    let loaded = match (entry, &code.location) {
        (Some(entry), _) => load_listed(sandbox, code, entry, given, cluster).await,
        (None, Location::Registry(reference)) => {
            current_settings::load(sandbox, &code.component, Path::new(&reference.repository), given, cluster)
                .await
        }
        (None, Location::File(path) | Location::Project(path)) => {
            current_settings::load(sandbox, &code.component, path, given, cluster).await
        }
    };
    loaded.with_context(|| format!("cannot load {}", code.location))
}

async fn load_listed(
    sandbox: &Sandbox,
    code: &Code,
    entry: &Entry,
    given: Option<String>,
    cluster: Option<&Cluster>,
) -> Result<LoadedPlugin> {
    let load = async |settings: String| {
        let loaded = LoadedPlugin::new(sandbox, &code.component, settings).await?;
        entry.check(&loaded.program.manifest).map(|()| loaded)
    };
    if let Some(given) = given {
        return load(given).await;
    }
    let (name, suggested) = (&entry.name, entry.listing.parsed_settings()?);
    if let Some(cluster) = cluster
        && let Some(current) = current(cluster, name).await?
    {
        let kept = load(current).await.context("with the settings that it has in the cluster")?;
        let (manifest, settings) = (&kept.program.manifest, &kept.revision.settings);
        let resources = Resources::find(cluster, manifest).await?;
        let lacks = |settings: &Settings| {
            let permissions = Permissions::new(manifest, &settings.grant, cluster.namespace());
            permissions.lacking(manifest, |kind| resources.of(kind).namespaced).reasons.len()
        };
        return match extended(settings, &suggested, lacks)? {
            Some(settings) => load(settings).await,
            None => Ok(kept),
        };
    }
    ensure!(
        !entry.listing.needs_settings,
        "plugin {name} needs settings of your own. `homeostat search {name} --print settings` prints a sample to \
         edit, and --settings takes it"
    );
    load(suggested.text_with(None)).await
}

/// None if the plugin is not installed.
async fn current(cluster: &Cluster, name: &str) -> Result<Option<String>> {
    if let Some(settings) = current_settings::find(cluster, name).await? {
        return Ok(Some(settings));
    }
    Ok(plugin_status::find(cluster, name)
        .await?
        .and_then(|status| status.rollout.live)
        .map(|_| String::new()))
}

/// `kept`, with those entries of the suggested grant without which it `lacks` more. None if there are none.
fn extended(
    kept: &Settings,
    suggested: &Settings,
    lacks: impl Fn(&Settings) -> usize,
) -> Result<Option<String>> {
    let written: Value = serde_json::from_str(&kept.text_with(kept.oci.as_ref()))?;
    let offered: Value = serde_json::from_str(&suggested.text_with(None))?;
    let with = |entries: &[(&str, &Value)]| {
        let mut written = written.clone();
        for (key, entry) in entries {
            let list = &mut written["grant"][key];
            *list = json!(Vec::from_iter(items(list).iter().chain([*entry])));
        }
        Settings::parse(written.to_string().as_bytes())
    };
    let entries = |key: &'static str| items(&offered["grant"][key]).iter().map(move |entry| (key, entry));
    let mut added = Vec::from_iter(["rules", "probes", "calls"].into_iter().flat_map(entries));
    // Taken away one by one, and not added so, since it may take two entries to grant one request.
    let least = lacks(&with(&added)?);
    for at in (0..added.len()).rev() {
        let entry = added.remove(at);
        if lacks(&with(&added)?) > least {
            added.insert(at, entry);
        }
    }
    Ok((!added.is_empty()).then_some(with(&added)?.text_with(kept.oci.as_ref())))
}

/// Whether these give the host no right that the catalogue's own settings would not.
pub fn are_within(settings: &Settings, entry: &Entry) -> bool {
    entry.listing.parsed_settings().is_ok_and(|suggested| {
        settings.config == suggested.config
            && settings.grant.service_account == suggested.grant.service_account
            && narrowed_keys(&settings.grant, &suggested.grant).is_empty()
    })
}

#[cfg(test)]
mod tests {
    use homeostat_core::plugin::manifest::Manifest;

    use super::*;

    fn parse(text: &str) -> Settings {
        Settings::parse(text.as_bytes()).unwrap()
    }

    /// For a version that reads Secrets in two other namespaces.
    fn upgraded(kept: &str, suggested: &str) -> Option<Settings> {
        let reads = json!([{"apiVersion": "v1", "kind": "Secret", "namespaces": ["a", "b"]}]);
        let manifest =
            Manifest::parse(&json!({"name": "p", "version": "2", "reads": reads}).to_string()).unwrap();
        let lacks = |it: &Settings| {
            Permissions::new(&manifest, &it.grant, "").lacking(&manifest, |_| true).reasons.len()
        };
        extended(&parse(kept), &parse(suggested), lacks).unwrap().map(|text| parse(&text))
    }

    const A: &str = "{kind: Secret, verbs: [read], namespaces: [a]}";
    const B: &str = "{kind: Secret, verbs: [read], namespaces: [b]}";

    #[test]
    fn an_upgrade_keeps_all_and_takes_only_the_entries_that_it_needs() {
        let suggested = format!(
            "{{config: theirs, grant: {{rules: [{A}, {{kind: Node, verbs: [read]}}, {B}], takeOver: {{crds: [a.b.c]}}}}}}"
        );
        let kept =
            |more: &str| format!("{{paused: true, config: ours, grant: {{namespaces: [a, b]{more}}}}}");
        let expected = Some(parse(&kept(&format!(", rules: [{A}, {B}]"))));
        assert_eq!(upgraded(&kept(""), &suggested), expected);
        assert_eq!(upgraded(&kept(&format!(", rules: [{A}]")), &suggested), expected);
        assert_eq!(upgraded("grant:", &suggested), Some(parse(&format!("grant: {{rules: [{A}, {B}]}}"))));
    }

    #[test]
    fn a_rule_that_was_narrowed_stays_so_and_none_is_made_up() {
        let narrowed = "grant: {rules: [{kind: Secret, verbs: [read], namespaces: [a, b], names: [ca]}]}";
        assert_eq!(upgraded(narrowed, &format!("grant: {{rules: [{A}, {B}]}}")), None);
        assert_eq!(upgraded("", ""), None);
    }
}
