//! How a user names a plugin that is not in a file.

use std::str::FromStr;

use homeostat_core::plugin::manifest::check_plugin_name;
use homeostat_runtime::delivery::oci::Reference;

#[derive(Clone, Debug, PartialEq)]
pub enum Wanted {
    /// `NAME` or `NAME@VERSION`, in a catalogue.
    Listed {
        name: String,
        version: Option<String>,
    },
    Artifact(Reference),
}

#[derive(Debug, thiserror::Error)]
#[error("give NAME or NAME@VERSION from a catalogue, or REGISTRY/REPOSITORY with a :TAG or an @DIGEST")]
pub struct NotAPlugin;

impl FromStr for Wanted {
    type Err = NotAPlugin;

    fn from_str(text: &str) -> Result<Self, NotAPlugin> {
        let (name, version) = text.split_once('@').map_or((text, None), |(name, rest)| (name, Some(rest)));
        if check_plugin_name(name).is_ok() && version != Some("") {
            return Ok(Self::Listed { name: name.into(), version: version.map(Into::into) });
        }
        // With neither, a misspelt path such as out.d/a.wasm would be looked for on the network.
        let has_tag_or_digest = text.rsplit('/').next().is_some_and(|last| last.contains(':'));
        text.parse().ok().filter(|_| has_tag_or_digest).map(Self::Artifact).ok_or(NotAPlugin)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_neither_a_name_nor_a_reference() {
        for path in ["a.wasm", "out.d/a.wasm", "./a", "plugins/a", "/a:1", "a.test/b", "a@", ""] {
            assert!(path.parse::<Wanted>().is_err(), "{path}");
        }
        let listed = Wanted::Listed { name: "a".into(), version: Some("1.0+b".into()) };
        assert_eq!("a@1.0+b".parse::<Wanted>().unwrap(), listed);
        for reference in ["a.test/b:1".into(), format!("localhost/b@sha256:{}", "0".repeat(64))] {
            assert!(matches!(reference.parse(), Ok(Wanted::Artifact(_))), "{reference}");
        }
    }
}
