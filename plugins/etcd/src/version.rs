//! etcd's versions, and which may follow which.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A release of etcd 3.4 or later, such as 3.6.5.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(extend("pattern" = r"^3\.([4-9]|[1-9][0-9])\.(0|[1-9][0-9]{0,2})$"))]
pub struct Version {
    minor: u16,
    patch: u16,
}

/// What etcd's upgrade guides ask every member to run before the next minor version.
const STEPPING_STONES: [Version; 2] = [Version::v3(5, 32), Version::v3(6, 11)];

impl Version {
    pub const fn v3(minor: u16, patch: u16) -> Self {
        Self { minor, patch }
    }

    /// Whether a member of this version may join a cluster whose oldest member runs `oldest`.
    pub fn may_follow(self, oldest: Self) -> Result<(), String> {
        let stone = STEPPING_STONES.into_iter().find(|stone| stone.minor == oldest.minor && oldest < *stone);
        let why = match (self.minor.checked_sub(oldest.minor), stone) {
            (Some(0), _) | (Some(1), None) => return Ok(()),
            (None, _) => format!("a cluster cannot go back a minor version, so stay on 3.{}", oldest.minor),
            (_, Some(stone)) => format!("go to {stone} or a later 3.{} first", stone.minor),
            (_, None) => format!("minor versions cannot be skipped, so go to 3.{} first", oldest.minor + 1),
        };
        Err(format!("spec.version {self} cannot follow {oldest}: {why}"))
    }
}

impl TryFrom<String> for Version {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let parse = || {
            let (minor, patch) = text.strip_prefix("3.")?.split_once('.')?;
            Some(Self::v3(minor.parse().ok()?, patch.parse().ok()?))
        };
        // Learners came with 3.4.
        parse()
            .filter(|version| version.minor >= 4)
            .ok_or_else(|| format!("{text:?} is not a release of etcd 3.4 or later, such as 3.6.5"))
    }
}

impl From<Version> for String {
    fn from(version: Version) -> Self {
        version.to_string()
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "3.{}.{}", self.minor, self.patch)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn change(from: &str, to: &str) -> Result<(), String> {
        Version::try_from(to.to_owned())?.may_follow(Version::try_from(from.to_owned())?)
    }

    #[test]
    fn any_patch_and_the_next_minor_version_may_follow() {
        for (from, to) in [("3.4.9", "3.4.16"), ("3.5.9", "3.5.2"), ("3.4.16", "3.5.0"), ("3.5.32", "3.6.0")]
        {
            assert_eq!(change(from, to), Ok(()));
        }
    }

    #[test]
    fn a_refusal_says_where_to_go_instead() {
        for (from, to, advice) in [
            ("3.4.16", "3.6.0", "go to 3.5 first"),
            ("3.5.31", "3.6.0", "go to 3.5.32 or a later 3.5 first"),
            ("3.6.2", "3.5.40", "stay on 3.6"),
            ("3.4.16", "3.3.27", "not a release of etcd 3.4 or later"),
            ("3.4.16", "v3.5.0", "such as 3.6.5"),
        ] {
            let refusal = change(from, to).unwrap_err();
            assert!(refusal.contains(advice), "{refusal}");
        }
    }
}
