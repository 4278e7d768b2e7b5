//! The flags that say where a plugin that is not in a file comes from.

use std::path::Path;

use anyhow::{Context, Result};
use homeostat_devtools::catalog::{Access, Catalog, Code, Entry, Location, Wanted};

use crate::flags::keys::KeyFlags;

const HEADING: &str = "Catalogue";

#[derive(clap::Args)]
#[command(mut_arg("trusted_key", |it| it.help_heading(HEADING)))]
pub struct CatalogFlags {
    /// A folder of projects, or a published catalogue [default: the plugins that come with homeostat]
    #[arg(long, value_name = "FOLDER_OR_REFERENCE", env = "HOMEOSTAT_CATALOG", help_heading = HEADING)]
    pub catalog: Option<String>,
    /// Reach the registry without TLS
    #[arg(long, help_heading = HEADING)]
    pub plain_http: bool,
    #[command(flatten)]
    keys: KeyFlags,
}

/// A plugin that has been looked up, and not yet built or fetched.
pub enum Choice {
    Listed(Entry),
    Unlisted(Location),
}

impl CatalogFlags {
    pub fn access(&self) -> Result<Access> {
        Ok(Access { plain_http: self.plain_http, keys: self.keys.read()? })
    }

    pub async fn open(&self, access: &Access) -> Result<Catalog> {
        Catalog::open(self.catalog.as_deref(), access).await
    }

    pub async fn choose(&self, wanted: &Wanted, access: &Access) -> Result<Choice> {
        Ok(match wanted {
            Wanted::Listed { name, version } => {
                Choice::Listed(self.open(access).await?.find(name, version.as_deref())?)
            }
            Wanted::Artifact(reference) => Choice::Unlisted(Location::Registry(reference.clone())),
        })
    }

    /// A file that exists comes before a name or a reference.
    pub async fn choose_file_or_other(&self, named: &Path, access: &Access) -> Result<Choice> {
        let is_file = named.exists() && !named.is_dir();
        match named.to_str().and_then(|text| text.parse().ok()).filter(|_| !is_file) {
            Some(wanted) => self.choose(&wanted, access).await,
            None => Ok(Choice::Unlisted(Location::File(named.into()))),
        }
    }
}

impl Choice {
    pub fn entry(&self) -> Option<&Entry> {
        match self {
            Self::Listed(entry) => Some(entry),
            Self::Unlisted(_) => None,
        }
    }

    pub async fn fetch(&self, access: &Access) -> Result<Code> {
        match self {
            Self::Listed(entry) => entry.fetch(access).await,
            Self::Unlisted(location) => {
                location.fetch(access).await.with_context(|| format!("cannot load {location}"))
            }
        }
    }
}
