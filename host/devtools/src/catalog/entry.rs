//! One version of a plugin in a catalogue of any form.

use anyhow::{Context, Result, ensure};
use homeostat_core::model::sha256::Sha256;
use homeostat_core::plugin::manifest::Manifest;

use super::index::Listing;
use super::location::{Access, Code, Location};

#[derive(Clone, Debug)]
pub struct Entry {
    pub name: String,
    /// Neither is known until it is published.
    pub version: Option<String>,
    pub digest: Option<Sha256>,
    pub listing: Listing,
    pub location: Location,
}

impl Entry {
    pub async fn fetch(&self, access: &Access) -> Result<Code> {
        let code = self.location.fetch(access).await;
        let code = code.with_context(|| format!("cannot get plugin {} from {}", self.name, self.location))?;
        if let Some(listed) = self.digest {
            let found = Sha256::of(&code.component);
            ensure!(
                found == listed,
                "{} has the digest {found}, and the catalogue lists {listed}",
                self.location
            );
        }
        Ok(code)
    }

    /// Under another name, the code would replace a plugin that nobody meant to touch.
    pub fn check(&self, manifest: &Manifest) -> Result<()> {
        ensure!(
            manifest.name == self.name,
            "{} is listed as plugin {}, but its manifest says {}",
            self.location,
            self.name,
            manifest.name
        );
        let version = self.version.as_ref().unwrap_or(&manifest.version);
        ensure!(
            *version == manifest.version,
            "{} is version {}, and not {version}",
            self.location,
            manifest.version
        );
        Ok(())
    }
}
