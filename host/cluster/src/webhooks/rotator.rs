//! Issues and renews the certificates in their Secret. Every replica tries, and the resource version picks one writer.

use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use homeostat_core::model::contract::reason;
use homeostat_core::model::kind::{Kind, Resource};
use homeostat_core::model::object::Object;
use homeostat_core::plugin::registration::{CERTIFICATE_SECRET, Callee, Reach};
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio_rustls::TlsAcceptor;

use super::certificates::{Certificates, FORMAT};
use super::error::{CertificateError, WebhookError};
use crate::cache::informer::Informer;
use crate::client::address::{Address, built_in};
use crate::client::write::{HOST_MANAGER, Write};
use crate::cluster::Cluster;

const KEY: &str = "certificates.json";
const RETRY: Duration = Duration::from_secs(1);
const POLL_INTERVAL: Duration = Duration::from_secs(600);

/// The certificate that the listener presents, and what a registration needs in order to trust it.
pub struct ServingCertificate {
    pub acceptor: TlsAcceptor,
    pub callee: Callee,
    pub certificates: Certificates,
}

pub struct CertificateRotator {
    pub cluster: Cluster,
    pub reach: Reach,
    pub certificate: watch::Sender<Result<Arc<ServingCertificate>, WebhookError>>,
}

fn secrets() -> Resource {
    built_in(Kind::new("v1", "Secret"))
}

/// None where they are damaged.
fn read(secret: &Object) -> Result<Option<Certificates>, CertificateError> {
    let bytes = secret.value()["data"][KEY].as_str().and_then(|text| BASE64.decode(text).ok());
    let stored: Value = bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
    if stored["format"].as_u64().is_some_and(|format| format > FORMAT) {
        return Err(CertificateError::LaterFormat);
    }
    Ok(serde_json::from_value(stored).ok().filter(|stored: &Certificates| stored.server().is_some()))
}

impl CertificateRotator {
    pub async fn run(self) {
        let namespace = self.cluster.namespace();
        let (mut informer, mut reported) = (self.cluster.secret_informer(CERTIFICATE_SECRET), None);
        informer.changed().await;
        loop {
            let problem = self.step(&informer).await.err();
            if let Some(problem) = problem.as_ref().filter(|_| problem != reported) {
                tracing::warn!(
                    "cannot keep the webhooks' certificates in the Secret {namespace}/{CERTIFICATE_SECRET}: {problem}"
                );
                // A certificate that is already loaded goes on serving.
                let error = WebhookError::Certificate { namespace: namespace.into(), cause: problem.clone() };
                self.certificate.send_if_modified(|certificate| {
                    certificate.as_mut().map_err(|old| *old = error).is_err()
                });
            }
            reported = problem;
            let _ = tokio::time::timeout(
                if reported.is_some() { RETRY } else { POLL_INTERVAL },
                informer.changed(),
            )
            .await;
        }
    }

    async fn step(&self, informer: &Informer) -> Result<(), CertificateError> {
        let secret = informer.objects()?.pop();
        let stored = secret.as_deref().map(read).transpose()?.flatten();
        let name = self.reach.server_name(self.cluster.namespace());
        let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let next = match &stored {
            Some(stored) => stored.updated(&name, now),
            None => Certificates::issue(&name, self.current().as_ref().map(|it| &it.certificates), now),
        };
        let next = next.map_err(|cause| CertificateError::Issue { name, cause })?;
        if stored.as_ref() == Some(&next) {
            self.adopt(next);
            return Ok(());
        }
        // A host that may not write still serves with what is there, for as long as that lasts.
        let written = self.write(&next, secret.as_deref()).await;
        stored.into_iter().filter(|_| written.is_err()).for_each(|stored| self.adopt(stored));
        written
    }

    /// The informer delivers the result: these certificates, or those of a replica that wrote first.
    async fn write(
        &self,
        certificates: &Certificates,
        over: Option<&Object>,
    ) -> Result<(), CertificateError> {
        // An apply with a version that no object has creates, and never replaces.
        let metadata = json!({"name": CERTIFICATE_SECRET, "resourceVersion": over.map_or("1", Object::resource_version)});
        let data = json!({KEY: BASE64.encode(json!(certificates).to_string())});
        let body = json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": data});
        let address = Address::new(&secrets(), Some(self.cluster.namespace()), CERTIFICATE_SECRET);
        match self.cluster.api().patch(&address, &Write::apply(&body, HOST_MANAGER)).await {
            Err(error) if !error.is(reason::CONFLICT) => Err(error.into()),
            _ => Ok(()),
        }
    }

    fn current(&self) -> Option<Arc<ServingCertificate>> {
        self.certificate.borrow().clone().ok()
    }

    fn adopt(&self, certificates: Certificates) {
        let is_new = self.current().is_none_or(|current| current.certificates != certificates);
        let Some(server) = certificates.server().filter(|_| is_new) else { return };
        let (reach, namespace) = (self.reach.clone(), self.cluster.namespace().into());
        let callee = Callee { reach, namespace, authorities: certificates.authorities() };
        self.certificate.send_modify(|certificate| {
            *certificate =
                Ok(Arc::new(ServingCertificate { acceptor: Arc::new(server).into(), callee, certificates }));
        });
    }
}
