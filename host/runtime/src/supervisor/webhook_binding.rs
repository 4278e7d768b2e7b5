//! What each plugin's loop tells the webhook listener.

use std::time::Duration;

use homeostat_cluster::webhooks::WebhookState;
use homeostat_core::model::text;
use tokio::time::Instant;

use super::job::JobSlot;
use crate::context::HostContext;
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

    /// A CRD can be ahead of the live version: on another replica's trial, or after a rollback. The version that
    /// installed it is then the offered one, which is loaded when a conversion calls for it.
    pub fn serve(&mut self, host: &HostContext, name: &str, state: WebhookState, offer: Option<&Offer>) {
        host.webhooks.serve(name, state);
        self.lent.take_if(|(lent, again)| offer != Some(&*lent) || Instant::now() >= *again);
        let Some(offer) = offer.filter(|_| self.lent.is_none() && host.webhooks.lacks_converter(name)) else {
            return;
        };
        self.converter = Some((offer.clone(), Instant::now() + LOAD_AGAIN_AFTER));
        let (host, name, offer) = (host.clone(), name.to_owned(), offer.clone());
        self.loading.start(async move {
            let loading = async {
                let revision = offer.fetch(&name, &host.cluster, &host.trusted_keys).await?;
                Loaded::new(&host.sandbox, &name, revision.into()).await
            };
            match loading.await {
                Ok(loaded) => host.webhooks.add_converter(&loaded.program),
                Err(error) => {
                    let why = text::printable(&error.to_string());
                    tracing::warn!(plugin = %name, "cannot load the version that would convert its objects: {why}");
                }
            }
        });
    }
}
