//! What a source has under each plugin's name.

use std::collections::BTreeMap;

use bytes::Bytes;
use homeostat_cluster::Cluster;
use homeostat_core::plugin::settings;
use homeostat_core::plugin::settings::Settings;

use crate::delivery::signature::{self, TrustedKeys};
use crate::delivery::{PluginFiles, Revision, RevisionError};

/// How a Plugin's status names the source that `--plugins` gives.
pub const DIRECTORY: &str = "directory";

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SourceError {
    #[error("both {0} and {1} hold its settings; remove one")]
    TwoSettingsFiles(String, String),
    #[error("cannot read {0}: it is not a regular file")]
    NotRegularFile(String),
    #[error("cannot read {0}: it is larger than 1 GiB")]
    TooLarge(String),
    /// The cause is text, since offers are cloned and compared.
    #[error("cannot read {file}: {cause}")]
    Io { file: String, cause: String },
}

/// What one source has under one plugin's name.
#[derive(Clone, Debug, PartialEq)]
pub struct Offer {
    /// `directory`, `program` where the host is embedded, or `configmap/NAME`.
    pub source: String,
    pub files: Result<PluginFiles, SourceError>,
    /// Set anew by each `push`, which waits until the host repeats it.
    pub push: Option<String>,
}

impl Offer {
    pub async fn fetch(
        self,
        name: &str,
        cluster: &Cluster,
        keys: &TrustedKeys,
    ) -> Result<Revision, RevisionError> {
        let files = self.files.map_err(|error| RevisionError::Invalid(error.to_string()))?;
        files.fetch(name, cluster, keys).await
    }
}

/// By plugin, in the order of their sources' precedence.
pub type Offers = BTreeMap<String, Vec<Offer>>;

/// A file's content, or why it cannot be read.
pub(super) type Files = BTreeMap<String, Result<Bytes, SourceError>>;

const SETTINGS_ENDINGS: [&str; 3] = ["yaml", "yml", "json"];

/// The plugin that a file of this name would belong to.
pub fn plugin_of(file: &str) -> Option<&str> {
    let signed = file.strip_suffix(signature::ENDING).filter(|signed| signed.ends_with(".wasm"));
    let (name, ending) = signed.unwrap_or(file).rsplit_once('.')?;
    (!file.starts_with('.') && (ending == "wasm" || SETTINGS_ENDINGS.contains(&ending))).then_some(name)
}

fn files_of(files: &Files, name: &str) -> Result<PluginFiles, SourceError> {
    let file = |ending: &str| files.get_key_value(&format!("{name}.{ending}"));
    let mut settings = SETTINGS_ENDINGS.into_iter().filter_map(file);
    let first = settings.next();
    if let (Some((one, _)), Some((other, _))) = (first, settings.next()) {
        return Err(SourceError::TwoSettingsFiles(one.clone(), other.clone()));
    }
    let content =
        |file: Option<(_, &Result<Bytes, SourceError>)>| file.map(|(_, content)| content.clone()).transpose();
    let signature = content(file(&format!("wasm{}", signature::ENDING)))?;
    Ok(PluginFiles { code: content(file("wasm"))?, settings: content(first)?, signature })
}

/// Settings are a plugin by themselves only if they name an artifact, or were plainly meant to.
fn names_an_artifact(file: &Bytes) -> bool {
    let hints =
        |text: String| text.contains("oci:") || text.contains("\"oci\"") || text.contains("reference:");
    let text = settings::decode(file);
    text.is_ok_and(hints) && !Settings::parse(file).is_ok_and(|settings| settings.oci.is_none())
}

pub(super) fn offers(files: &Files, source: &str, push: Option<&str>) -> Offers {
    let mut offers = Offers::new();
    for (file, content) in files {
        let Some(name) = plugin_of(file).filter(|name| !offers.contains_key(*name)) else { continue };
        let is_settings = !file.ends_with(signature::ENDING);
        if file.ends_with(".wasm") || (is_settings && content.as_ref().is_ok_and(names_an_artifact)) {
            let offer =
                Offer { source: source.into(), files: files_of(files, name), push: push.map(str::to_owned) };
            offers.insert(name.into(), vec![offer]);
        }
    }
    offers
}

/// Adds `later` behind what is there.
pub fn merge(offers: &mut Offers, later: Offers) {
    for (name, more) in later {
        offers.entry(name).or_default().extend(more);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn offered(files: &[(&str, &str)]) -> BTreeMap<String, Result<PluginFiles, SourceError>> {
        let files =
            files.iter().map(|(name, text)| (name.to_string(), Ok(text.to_string().into()))).collect();
        offers(&files, DIRECTORY, None)
            .into_iter()
            .map(|(name, mut offers)| (name, offers.remove(0).files))
            .collect()
    }

    #[test]
    fn settings_are_found_under_each_of_their_endings_but_not_under_two() {
        for file in ["a.yaml", "a.yml", "a.json"] {
            let expected =
                PluginFiles { code: Some("code".into()), settings: Some("{}".into()), signature: None };
            assert_eq!(offered(&[("a.wasm", "code"), (file, "{}")]), [("a".into(), Ok(expected))].into());
        }
        let both = offered(&[("a.wasm", ""), ("a.yaml", ""), ("a.yml", "")]);
        assert!(both["a"].as_ref().unwrap_err().to_string().contains("both a.yaml and a.yml"));
    }

    #[test]
    fn a_signature_belongs_to_its_code_and_is_no_plugin_by_itself() {
        let found = offered(&[
            ("a.wasm", "code"),
            ("a.wasm.sigstore.json", "signed"),
            ("left-behind.wasm.sigstore.json", r#"{"oci": 1}"#),
        ]);
        let files =
            PluginFiles { code: Some("code".into()), settings: None, signature: Some("signed".into()) };
        assert_eq!(found, [("a".into(), Ok(files))].into());
    }

    #[test]
    fn settings_alone_are_a_plugin_only_if_they_name_an_artifact() {
        let oci = format!("oci:\n  reference: example.com/a@sha256:{}", "0".repeat(64));
        let found = offered(&[
            ("artifact.yaml", &oci),
            ("misspelt.yaml", &oci.replace("oci", "oic")),
            ("left-behind.yaml", "paused: true # oci: none"),
            ("kustomization.yaml", "resources: []"),
            (".hidden.wasm", ""),
            ("editor.wasm~", ""),
        ]);
        assert_eq!(found.keys().collect::<Vec<_>>(), ["artifact", "misspelt"]);
    }
}
