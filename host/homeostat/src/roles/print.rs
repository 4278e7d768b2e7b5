//! The flags of commands that print roles, with no cluster to ask how its host is set up.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use homeostat_core::json::items;
use homeostat_core::names;
use homeostat_core::rbac::Rights;
use homeostat_core::rbac::site::Site;
use serde_json::Value;

use super::{Installation, Reach};
use crate::local;

const MAX_FILE: u64 = 256 << 20;

#[derive(clap::Args)]
pub struct Printing {
    #[command(flatten)]
    reach: Reach,
    /// The host's service account, in its namespace [default: homeostat]
    #[arg(long, value_name = "NAME", value_parser = account)]
    service_account: Option<String>,
    /// Keep the rights that the plugin's roles in this file give, for the version that still serves
    #[arg(long, value_name = "FILE.yaml")]
    keep_rights: Option<PathBuf>,
}

fn account(text: &str) -> Result<String, &'static str> {
    names::is_subdomain(text)
        .then(|| text.to_owned())
        .ok_or("use lower-case letters, digits, dashes and dots")
}

impl Printing {
    pub fn site(&self, namespace: &str) -> anyhow::Result<Site> {
        let site = Installation::usual(namespace, self.reach.only_namespaces(namespace)?).site;
        Ok(Site { service_account: self.service_account.clone().unwrap_or(site.service_account), ..site })
    }

    pub fn kept_rights(&self, site: &Site, plugin: &str) -> anyhow::Result<Rights> {
        let Some(path) = &self.keep_rights else { return Ok(Rights::default()) };
        let content = local::read(path, MAX_FILE)?;
        let options = serde_saphyr::options! { budget: None, with_snippet: false };
        let documents: Vec<Value> =
            serde_saphyr::from_multiple_with_options(&String::from_utf8_lossy(&content), options)
                .with_context(|| format!("{} is not YAML", path.display()))?;
        let name = site.role_name(plugin);
        let objects =
            documents.iter().flat_map(|document| items(&document["items"]).iter().chain([document]));
        let roles = objects.filter(|object| object["metadata"]["name"] == name);
        let rights = roles.map(Rights::of_role).fold(Rights::default(), Rights::with);
        ensure!(
            !rights.is_empty(),
            "{} holds no role {name}; give what was printed for the version before",
            path.display()
        );
        Ok(rights)
    }
}
