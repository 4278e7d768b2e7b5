//! What `install` shows beside what `inspect` does: where the plugin works, its settings, and what an upgrade adds.

use homeostat_core::model::text::printable;
use homeostat_core::plugin::settings::Settings;
use homeostat_core::rollout::narrowed_keys;
use homeostat_devtools::catalog::{Code, Entry};
use homeostat_runtime::resources::Resources;
use homeostat_runtime::rollout::Loaded;
use serde_json::Value;

use crate::inspect;
use crate::loaded::LoadedPlugin;

pub struct Summary<'a> {
    pub loaded: &'a LoadedPlugin,
    pub resources: &'a Resources,
    pub code: &'a Code,
    pub entry: Option<&'a Entry>,
    /// The version that serves now.
    pub live: Option<&'a (Loaded, Resources)>,
}

impl Summary<'_> {
    pub fn text(&self) -> String {
        let (revision, mut lines) = (&self.loaded.revision, Vec::new());
        lines.push(format!("It comes from {}, and its code is {}.", self.code.location, revision.code));
        let grant = &revision.settings.grant;
        lines.push(match grant.confinement() {
            Some(namespaces) => format!("It may work only in these namespaces: {}.", namespaces.join(", ")),
            None if grant.namespaces.iter().any(|it| it == "kube-system") => {
                "It may work in every namespace but the host's, and so in kube-system.".into()
            }
            None => "It may work in every namespace but kube-system and the host's.".into(),
        });
        let settings = entries(&revision.settings);
        lines.extend(section("Its settings are:", "  ", &settings));
        if let Some(entry) = self.entry.filter(|entry| !entry.listing.needs_settings) {
            let suggested = entry.listing.parsed_settings().map(|it| entries(&it)).unwrap_or_default();
            lines.extend(section(
                "The catalogue suggests these too, which it does not get:",
                "  ",
                &beyond(&suggested, &settings),
            ));
        }
        lines.extend(self.live.map(|(live, resources)| self.changes(live, resources)).unwrap_or_default());
        Vec::from_iter(lines.iter().map(|line| printable(line))).join("\n")
    }

    fn changes(&self, live: &Loaded, its_resources: &Resources) -> Vec<String> {
        let (old, new) = (&live.revision.settings, &self.loaded.revision.settings);
        let mut lines = vec![match live.revision.digest == self.loaded.revision.digest {
            true => format!("This version, {}, is live already.", live.label()),
            false => format!("It replaces version {}.", live.label()),
        }];
        let asked = inspect::requests(&live.program.manifest, its_resources);
        let asks = inspect::requests(&self.loaded.program.manifest, self.resources);
        lines.extend(section("It newly asks to:", "  + ", &beyond(&asks, &asked)));
        lines.extend(section("It no longer asks to:", "  - ", &beyond(&asked, &asks)));
        lines.extend(section("Its settings gain:", "  + ", &beyond(&entries(new), &entries(old))));
        lines.extend(section("Its settings lose:", "  - ", &beyond(&entries(old), &entries(new))));
        // A line that goes can widen a grant too, as that of `namespaces` does.
        lines.push(match &narrowed_keys(&new.grant, &old.grant)[..] {
            [] => "The grant does not grow.".into(),
            keys => format!("The grant grows in: {}.", keys.join(", ")),
        });
        lines
    }
}

fn section(heading: &str, mark: &str, items: &[String]) -> Vec<String> {
    let heading = (!items.is_empty()).then(|| heading.to_owned());
    heading.into_iter().chain(items.iter().map(|item| format!("{mark}{item}"))).collect()
}

fn beyond(items: &[String], others: &[String]) -> Vec<String> {
    items.iter().filter(|item| !others.contains(item)).cloned().collect()
}

/// One line for each value, and for each entry of the grant's lists. They come from the parsed file, so that no
/// comment or layout can hide one.
fn entries(settings: &Settings) -> Vec<String> {
    let written: Value = serde_json::from_str(&settings.text_with(None)).unwrap_or_default();
    let mut lines = Vec::new();
    for (section, content) in written.as_object().into_iter().flatten() {
        match content {
            _ if section == "apiVersion" || content.is_null() => {}
            Value::Object(members) => {
                for (key, value) in members {
                    let is_listed =
                        |list: &&Vec<Value>| section == "grant" && list.iter().any(Value::is_object);
                    let values =
                        value.as_array().filter(is_listed).map_or(std::slice::from_ref(value), Vec::as_slice);
                    lines.extend(values.iter().map(|value| format!("{section}.{key}: {value}")));
                }
            }
            _ => lines.push(format!("{section}: {content}")),
        }
    }
    lines
}
