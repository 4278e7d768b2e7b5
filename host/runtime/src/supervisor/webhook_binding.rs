//! What each plugin's loop tells the webhook listener.

use std::time::Duration;

use homeostat_cluster::webhooks::WebhookState;
use homeostat_core::model::sha256::Sha256;
use homeostat_core::model::text;
use tokio::time::Instant;

use super::job::JobSlot;
use crate::context::HostContext;
use crate::delivery::RevisionError;
use crate::rollout::Loaded;
use crate::sources::Offer;

const LOAD_AGAIN_AFTER: Duration = Duration::from_secs(60);

/// One plugin's, whether this replica runs it or stands by.
#[derive(Default)]
pub struct WebhookBinding {
    /// The offer that was last loaded for its conversion, and when it may be loaded again.
    converter: Option<(Offer, Instant)>,
    loading: JobSlot<()>,
}

impl WebhookBinding {
    pub fn deadline(&self) -> Option<Instant> {
        self.converter.as_ref().map(|(_, again)| *again)
    }

    /// A CRD can be ahead of the live version. The version that installed it is loaded when a conversion calls for it:
    /// from the copies `stored`, or from the offer where no copy could be made or this replica has yet to hear of it.
    pub fn serve(
        &mut self,
        host: &HostContext,
        name: &str,
        state: WebhookState,
        offer: Option<&Offer>,
        stored: Vec<Sha256>,
    ) {
        host.webhooks.serve(name, state);
        self.converter.take_if(|(last, again)| offer != Some(&*last) || Instant::now() >= *again);
        let Some(offer) = offer.filter(|_| self.converter.is_none() && host.webhooks.lacks_converter(name))
        else {
            return;
        };
        self.converter = Some((offer.clone(), Instant::now() + LOAD_AGAIN_AFTER));
        let (host, name, offer) = (host.clone(), name.to_owned(), offer.clone());
        self.loading.start(async move {
            let HostContext { cluster, sandbox, trusted_keys, webhooks, .. } = &host;
            let add = |loaded: Result<Loaded, RevisionError>| match loaded {
                Ok(loaded) => webhooks.add_converter(&loaded.program),
                Err(error) => {
                    let why = text::printable(&error.to_string());
                    tracing::warn!(plugin = %name, "cannot load a version that would convert its objects: {why}");
                }
            };
            for digest in stored {
                add(Loaded::from_copy(cluster, sandbox, &name, digest, trusted_keys).await);
            }
            let offered = async {
                let revision = offer.fetch(&name, cluster, trusted_keys).await?;
                Loaded::new(sandbox, &name, revision.into()).await
            };
            add(offered.await);
        });
    }
}
