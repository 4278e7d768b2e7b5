//! The index of a published catalogue. This is a stored format.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use homeostat_core::model::sha256::Sha256;
use homeostat_core::model::{strict, text};
use homeostat_core::plugin::manifest::check_plugin_name;
use homeostat_core::plugin::settings::Settings;
use semver::Version;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub const MAX_BYTES: usize = 64 << 20;
const FORMAT: &str = "homeostat.dev/catalog/v1";

#[derive(Debug, Serialize, Deserialize)]
pub struct Index {
    format: String,
    /// The releases of each, in the order in which they were published.
    pub plugins: BTreeMap<String, Vec<Release>>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

/// One version of a plugin.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Release {
    pub version: String,
    /// Of the component.
    pub digest: Sha256,
    /// In a registry, the digest of its manifest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub artifact: Option<Sha256>,
    #[serde(flatten)]
    pub listing: Listing,
    /// What a later homeostat has added. Publishing with this one must not drop it.
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

/// What a catalogue says about a plugin, beside its code.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Listing {
    pub description: String,
    /// Objects to apply, as YAML.
    pub example: String,
    /// With its grant. They are parsed only when they are used, so that later settings spoil no other entry.
    pub settings: Map<String, Value>,
    /// The settings are only a sample, since the real ones name a server of the user's.
    pub needs_settings: bool,
}

impl Release {
    pub fn new(version: String, digest: Sha256, listing: Listing) -> Self {
        Self { version, digest, artifact: None, listing, unknown: Map::new() }
    }
}

impl Listing {
    pub fn parsed_settings(&self) -> Result<Settings> {
        let parsed = Settings::parse(&serde_json::to_vec(&self.settings)?);
        parsed.context("its settings in the catalogue are invalid")
    }
}

impl Default for Index {
    fn default() -> Self {
        Self { format: FORMAT.into(), plugins: BTreeMap::new(), unknown: Map::new() }
    }
}

impl Index {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        ensure!(bytes.len() <= MAX_BYTES, "its index is larger than the limit of {} MiB", MAX_BYTES >> 20);
        let json = text::decode(bytes)?;
        // Before its other keys, which a later format may have changed.
        let whole: Value = serde_json::from_str(&json).context("its index is not JSON")?;
        let format = whole["format"].as_str().filter(|format| format.starts_with("homeostat.dev/catalog/"));
        let format = format.with_context(|| format!("its index lacks \"format\": \"{FORMAT}\""))?;
        ensure!(
            format == FORMAT,
            "its format is {}, which needs a later homeostat; this one reads {FORMAT}",
            text::cut(format, 100)
        );
        let index: Self = strict::from_json(&json).context("its index is invalid")?;
        // A name becomes part of a path.
        index.plugins.keys().try_for_each(|name| check_plugin_name(name))?;
        Ok(index)
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let text = serde_json::to_string_pretty(self)? + "\n";
        ensure!(text.len() <= MAX_BYTES, "the index would pass the limit of {} MiB", MAX_BYTES >> 20);
        Ok(text.into())
    }
}

/// Stable versions come before pre-releases, and those before what is no semantic version. Of equals, the last published is first.
pub fn preferred_first(releases: &[Release]) -> Vec<Release> {
    let mut sorted = releases.to_vec();
    sorted.sort_by_cached_key(|release| semantic(&release.version).map(|it| (it.pre.is_empty(), it)));
    sorted.reverse();
    sorted
}

/// False where either is no semantic version.
pub fn is_downgrade(from: &str, to: &str) -> bool {
    semantic(from).zip(semantic(to)).is_some_and(|(from, to)| to.cmp_precedence(&from).is_lt())
}

fn semantic(version: &str) -> Option<Version> {
    version.strip_prefix('v').unwrap_or(version).parse().ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn release(version: &str) -> Value {
        json!({"version": version, "digest": Sha256::of(b"code")})
    }

    fn parse(index: Value) -> Result<Index> {
        Index::parse(index.to_string().as_bytes())
    }

    #[test]
    fn the_highest_stable_version_is_preferred_whenever_it_was_published() {
        let releases = ["old", "1.9.0", "v1.10.0", "2.0.0-rc.1", "1.9.1", "new"].map(release);
        let index = parse(json!({"format": FORMAT, "plugins": {"a": releases}})).unwrap();
        let order = Vec::from_iter(preferred_first(&index.plugins["a"]).into_iter().map(|it| it.version));
        assert_eq!(order, ["v1.10.0", "1.9.1", "1.9.0", "2.0.0-rc.1", "new", "old"]);
        assert!(is_downgrade("2.0.0-rc.1", "1.10.0"));
        assert!(!is_downgrade("1.9.0", "1.10.0") && !is_downgrade("1.0.0+b", "1.0.0+a"));
        assert!(!is_downgrade("2", "1"));
    }

    #[test]
    fn what_a_later_homeostat_has_added_is_written_back() {
        let mut written = json!({"format": FORMAT, "owner": "us", "plugins": {"a": [{
            "version": "1", "digest": Sha256::of(b"code"), "description": "A", "example": "", "needsSettings": false,
            "settings": {"novelty": 0.5}, "licence": "MIT",
        }]}});
        let mut index = parse(written.clone()).unwrap();
        index.plugins.get_mut("a").unwrap()[0].listing.description = "B".into();
        written["plugins"]["a"][0]["description"] = "B".into();
        assert_eq!(serde_json::from_slice::<Value>(&index.to_bytes().unwrap()).unwrap(), written);
    }

    #[test]
    fn an_index_that_cannot_be_used_says_why() {
        for (index, expected) in [
            (json!([]), "lacks \"format\""),
            (json!({"format": "homeostat.dev/catalog/v2", "plugins": 1}), "needs a later homeostat"),
            (json!({"format": FORMAT, "plugins": {"../a": [release("1")]}}), "cannot name a plugin"),
            (json!({"format": FORMAT, "plugins": {"a": [{"version": "1"}]}}), "missing field `digest`"),
        ] {
            let error = format!("{:#}", parse(index).unwrap_err());
            assert!(error.contains(expected), "{error}");
        }
    }
}
