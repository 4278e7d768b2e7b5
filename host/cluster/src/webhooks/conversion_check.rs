//! Tries a version's `convert` on the objects that exist, before the API server depends on it.

use homeostat_core::model::json::items;
use homeostat_core::model::kind::Kind;
use homeostat_core::plugin::program::Program;
use homeostat_core::webhook::conversion::convert;

use super::error::WebhookError;
use crate::client::address::Address;
use crate::cluster::Cluster;
use crate::crds;

/// For each CRD, so that a large cluster does not hold up every version.
const SAMPLE: usize = 500;

/// Ignores objects that the live version cannot convert either, and objects that cannot be listed, since the new
/// version may be what fixes that.
pub async fn run(cluster: &Cluster, program: &Program, live: Option<&Program>) -> Result<(), WebhookError> {
    for crd in program.manifest.converted_crds() {
        let address = Address::new(&crds::resource(), None, crd.name());
        let Ok(Some(current)) = cluster.api().get(&address).await else { continue };
        let current = current.value();
        let stored = items(&current["spec"]["versions"]).iter().find(|version| version["storage"] == true);
        let Some(stored) = stored.and_then(|version| version["name"].as_str()) else { continue };
        let api_version = |version: &str| format!("{}/{version}", crd.group());
        let resource = crd.resource(&Kind::new(&api_version(stored), crd.kind()));
        let objects = cluster.api().list(&resource, None, None).await.unwrap_or_default();
        for version in crd.versions().filter(|version| *version != stored) {
            let knows = |live: &&Program| {
                live.manifest.converted_crds().any(|it| it.name() == crd.name() && it.serves(version))
            };
            let wanted = api_version(version);
            for object in objects.iter().step_by(objects.len().div_ceil(SAMPLE).max(1)) {
                let Err(failure) = convert(program, &[&object.json()], &wanted).await else { continue };
                match live.filter(knows) {
                    Some(live) if convert(live, &[&object.json()], &wanted).await.is_err() => {}
                    _ => return Err(WebhookError::CannotConvert(failure.message)),
                }
            }
        }
    }
    Ok(())
}
