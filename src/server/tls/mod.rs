//! HTTPS, with a certificate that can be replaced while connections are open.

mod acme;
mod certificate;
mod files;

use std::sync::Arc;

use arc_swap::ArcSwapOption;
use rustls::ServerConfig;
use rustls::crypto::aws_lc_rs;
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;

use self::acme::Acme;
use self::certificate::Certificate;
use self::files::Files;
use crate::app::App;
use crate::config::Settings;
use crate::time::Timestamp;

/// The protocol in which an authority asks for the answer to its challenge (RFC 8737).
const CHALLENGE_PROTOCOL: &[u8] = b"acme-tls/1";

pub(super) struct Tls {
    served: Arc<Served>,
    source: Source,
}

enum Source {
    Files(Files),
    Acme(Box<Acme>),
}

#[derive(Debug, Default)]
struct Served {
    /// None until an authority has issued the first.
    certificate: ArcSwapOption<Certificate>,
    challenge: ArcSwapOption<CertifiedKey>,
}

impl Tls {
    /// None for plain HTTP.
    pub async fn new(settings: &Settings, app: &App) -> anyhow::Result<Option<Self>> {
        let served = Arc::new(Served::default());
        let source = match (&settings.tls, &settings.acme) {
            (Some(files), _) => Source::Files(Files::open(files, &served)?),
            (None, Some(acme)) => Source::Acme(Acme::open(acme, app, &served).await?.into()),
            (None, None) => return Ok(None),
        };
        Ok(Some(Self { served, source }))
    }

    pub fn server_config(&self) -> Result<ServerConfig, rustls::Error> {
        let mut config = ServerConfig::builder_with_provider(aws_lc_rs::default_provider().into())
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_cert_resolver(self.served.clone());
        if matches!(self.source, Source::Acme(_)) {
            config.alpn_protocols.push(CHALLENGE_PROTOCOL.into());
        }
        Ok(config)
    }

    pub fn expires_at(&self) -> Option<Timestamp> {
        self.served.certificate.load().as_ref().map(|certificate| certificate.expires_at)
    }

    /// Never returns.
    pub async fn keep_fresh(&self) {
        match &self.source {
            Source::Files(files) => files.watch(&self.served).await,
            Source::Acme(acme) => acme.keep_renewing(&self.served).await,
        }
    }
}

impl Served {
    fn install(&self, certificate: Certificate) {
        let expiry = certificate.expires_at;
        match expiry.time_left().is_zero() {
            true => tracing::warn!("The certificate expired at {}, so clients will refuse it.", expiry.0),
            false => tracing::info!("Serving a certificate that is good until {}.", expiry.0),
        }
        self.certificate.store(Some(certificate.into()));
    }
}

impl ResolvesServerCert for Served {
    fn resolve(&self, hello: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        if hello.alpn().is_some_and(|protocols| protocols.eq([CHALLENGE_PROTOCOL])) {
            return self.challenge.load_full();
        }
        self.certificate.load().as_ref().map(|certificate| certificate.key.clone())
    }
}
