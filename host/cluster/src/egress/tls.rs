//! TLS for one connection, with the authorities and the identity that its options name.

use std::sync::Arc;

use homeostat_core::model::contract::HostError;
use homeostat_core::model::sha256::Sha256;
use homeostat_core::plugin::endpoint::Permit;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName};
use rustls::{ClientConfig, RootCertStore};
use tokio_rustls::TlsConnector;

use super::context::{RequestContext, invalid, unavailable};
use super::dial::Connection;
use super::secrets::Secret;
use crate::client::connection::tls_provider;

pub struct Client {
    config: ClientConfig,
    name: ServerName<'static>,
    /// The same for two clients that trust, show and expect the same.
    pub fingerprint: Sha256,
}

impl Client {
    /// None where the request does not begin TLS.
    pub async fn new(context: &RequestContext<'_>, permit: &Permit<'_>) -> Result<Option<Self>, HostError> {
        let Some((options, (host, _))) = permit.options.tls.as_ref().zip(permit.target.host_and_port())
        else {
            return Ok(None);
        };
        let provider = tls_provider();
        let builder = ClientConfig::builder_with_provider(provider.clone())
            .with_safe_default_protocol_versions()
            .map_err(|error| unavailable(permit, error))?;
        let (mut trusted, mut shown) = (Vec::new(), Vec::new());
        if let Some(name) = &options.ca {
            trusted = certificates(&Secret::fetch(context, permit, name).await?, "ca.crt")?;
        }
        if let Some(text) = &options.ca_data {
            let parsed = parse(text.as_bytes());
            trusted
                .extend(parsed.ok_or_else(|| invalid(permit, "`tls.caData` holds no certificate in PEM"))?);
        }
        let builder = if trusted.is_empty() {
            let system = context.egress.roots.get(provider.clone()).await.map_err(|error| {
                unavailable(
                    permit,
                    format_args!("the host has no authorities to trust, so give `tls.ca`: {error}"),
                )
            })?;
            builder.dangerous().with_custom_certificate_verifier(system)
        } else {
            let mut store = RootCertStore::empty();
            (trusted.iter().try_for_each(|certificate| store.add(certificate.clone()))).map_err(|_| {
                invalid(permit, "its `tls.ca` or `tls.caData` holds a certificate that is not valid")
            })?;
            builder.with_root_certificates(store)
        };
        let config = match &options.identity {
            Some(name) => {
                let secret = Secret::fetch(context, permit, name).await?;
                // The parsers' own errors are left out, because they quote what they read.
                let key = PrivateKeyDer::from_pem_slice(&secret.get("tls.key")?)
                    .map_err(|_| secret.invalid_key("tls.key", "is not a private key in PEM"))?;
                shown = certificates(&secret, "tls.crt")?;
                (builder.with_client_auth_cert(shown.clone(), key))
                    .map_err(|_| secret.invalid_key("tls.key", "is not a usable key for its tls.crt"))?
            }
            None => builder.with_no_client_auth(),
        };
        let name: Result<ServerName<'static>, _> =
            match (options.server_name.clone(), permit.target.address()) {
                (Some(name), Some(_)) => name.try_into(),
                (None, Some(address)) => Ok(address.into()),
                (_, None) => host.to_string().try_into(),
            };
        let name = name.map_err(|_| invalid(permit, "no certificate could bear that name"))?;
        let digests = |all: &[CertificateDer]| Vec::from_iter(all.iter().map(|it| Sha256::of(it).hex()));
        let fingerprint = Sha256::of(format!("{:?}", (&name, digests(&trusted), digests(&shown))).as_bytes());
        Ok(Some(Self { config, name, fingerprint }))
    }

    /// Also gives the server's certificate.
    pub async fn handshake(
        self,
        permit: &Permit<'_>,
        stream: Connection,
    ) -> Result<(Connection, Vec<u8>), HostError> {
        match TlsConnector::from(Arc::new(self.config)).connect(self.name, stream).await {
            Ok(stream) => {
                let certificate = stream.get_ref().1.peer_certificates().and_then(<[_]>::first);
                let certificate = certificate.map(|it| it.to_vec()).unwrap_or_default();
                Ok((Box::new(stream), certificate))
            }
            Err(error) => Err(unavailable(permit, format_args!("TLS: {error}"))),
        }
    }
}

fn parse(pem: &[u8]) -> Option<Vec<CertificateDer<'static>>> {
    let parsed: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(pem).collect();
    parsed.ok().filter(|all| !all.is_empty())
}

fn certificates(secret: &Secret<'_>, key: &str) -> Result<Vec<CertificateDer<'static>>, HostError> {
    parse(&secret.get(key)?).ok_or_else(|| secret.invalid_key(key, "holds no certificate in PEM"))
}
