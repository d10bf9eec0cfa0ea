//! Certificates from an ACME authority, which checks the name over the HTTPS port itself (TLS-ALPN-01).
//!
//! The account and the certificate are stored sealed, so neither a restart nor a restore orders again.

use std::pin::Pin;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use bytes::Bytes;
use instant_acme::{
    Account, AuthorizationStatus, BodyWrapper, BytesResponse, ChallengeType, HttpClient, Identifier,
    NewAccount, NewOrder, Order, OrderStatus, RetryPolicy,
};
use rcgen::{CertificateParams, CustomExtension, KeyPair};
use rusqlite::OptionalExtension;
use rustls::crypto::aws_lc_rs::sign::any_supported_type;
use rustls::pki_types::PrivateKeyDer;
use rustls::sign::CertifiedKey;
use url::Url;

use super::{Certificate, Served};
use crate::app::App;
use crate::config::AcmeSettings;
use crate::outbound::{self, Outbound, Reach, Request};
use crate::store::{Db, Store};
use crate::time::Timestamp;

const ORDER_TIMEOUT: Duration = Duration::from_secs(5 * 60);
const POLLING: RetryPolicy = RetryPolicy::new().timeout(Duration::from_secs(120));
/// Each wait is four times the last, which stays under Let's Encrypt's five failures in an hour.
const FIRST_RETRY: Duration = Duration::from_secs(30);
/// Also how often the clock is looked at, which may jump.
const LONGEST_WAIT: Duration = Duration::from_secs(60 * 60);
const MAX_ANSWER_BYTES: usize = 1024 * 1024;

pub(super) struct Acme {
    settings: AcmeSettings,
    domain: String,
    store: Store,
    outbound: Outbound,
}

impl Acme {
    pub async fn open(settings: &AcmeSettings, app: &App, served: &Served) -> anyhow::Result<Self> {
        let url = Url::parse(app.site.url())?;
        let acme = Self {
            domain: url.domain().context("for [acme], `public_url` needs a domain name")?.to_owned(),
            settings: settings.clone(),
            store: app.store.clone(),
            outbound: app.outbound.clone(),
        };
        if let Some(pem) = acme.recall(&acme.domain).await? {
            served.install(Certificate::from_pem(&pem, &pem)?);
        }
        Ok(acme)
    }

    pub async fn keep_renewing(&self, served: &Served) {
        let mut retry_in = FIRST_RETRY;
        loop {
            let due = served.certificate.load().as_deref().map(renewal_time);
            let mut wait = due.map_or(Duration::ZERO, Timestamp::time_left);
            if wait.is_zero() {
                let renewed = tokio::time::timeout(ORDER_TIMEOUT, self.renew(served)).await;
                served.challenge.store(None);
                match renewed.context("the authority took too long").flatten() {
                    Ok(()) => retry_in = FIRST_RETRY,
                    Err(error) => {
                        let (domain, seconds) = (&self.domain, retry_in.as_secs());
                        tracing::error!(
                            "No certificate for {domain} was issued. Next try in {seconds} s: {error:#}"
                        );
                        (wait, retry_in) = (retry_in, LONGEST_WAIT.min(retry_in * 4));
                    }
                }
            }
            tokio::time::sleep(wait.min(LONGEST_WAIT)).await;
        }
    }

    async fn renew(&self, served: &Served) -> anyhow::Result<()> {
        let names = [Identifier::Dns(self.domain.clone())];
        let mut order = self.account().await?.new_order(&NewOrder::new(&names)).await?;
        self.answer_challenges(&mut order, served).await?;
        if order.poll_ready(&POLLING).await? != OrderStatus::Ready {
            bail!("the authority could not check the name; it must reach this server on port 443");
        }
        let key = order.finalize().await?;
        let pem = format!("{key}\n{}", order.poll_certificate(&POLLING).await?).into_bytes();
        let certificate = Certificate::from_pem(&pem, &pem)?;
        ensure!(
            renewal_time(&certificate) > Timestamp::now(),
            "it is old already; check this machine's clock"
        );
        if let Err(error) = self.remember(&self.domain, pem).await {
            tracing::error!("The certificate is not stored, so the next start orders another: {error}");
        }
        served.install(certificate);
        Ok(())
    }

    async fn answer_challenges(&self, order: &mut Order, served: &Served) -> anyhow::Result<()> {
        let mut authorizations = order.authorizations();
        while let Some(mut authorization) = authorizations.next().await.transpose()? {
            if authorization.status == AuthorizationStatus::Valid {
                continue;
            }
            let challenge = authorization.challenge(ChallengeType::TlsAlpn01);
            let mut challenge =
                challenge.context("the authority does not offer the challenge tls-alpn-01")?;
            let answer = answer(&self.domain, challenge.key_authorization().digest().as_ref())?;
            served.challenge.store(Some(answer.into()));
            challenge.set_ready().await?;
        }
        Ok(())
    }

    async fn account(&self) -> anyhow::Result<Account> {
        let contact = self.settings.email.as_ref().map(|email| format!("mailto:{email}"));
        let name = format!("account {}", contact.as_deref().unwrap_or_default());
        let builder = Account::builder_with_http(Box::new(Client(self.outbound.clone())));
        if let Some(stored) = self.recall(&name).await? {
            return Ok(builder.from_credentials(serde_json::from_slice(&stored)?).await?);
        }
        let contact = contact.as_deref();
        let new = NewAccount {
            contact: contact.as_slice(),
            terms_of_service_agreed: self.settings.accept_terms,
            only_return_existing: false,
        };
        let (account, credentials) = builder.create(&new, self.settings.directory().to_owned(), None).await?;
        self.remember(&name, serde_json::to_vec(&credentials)?).await?;
        Ok(account)
    }

    /// By authority, so that a staging certificate is not served once the config names the real one.
    fn id(&self, name: &str) -> String {
        format!("{} {name}", self.settings.directory())
    }

    async fn recall(&self, name: &str) -> crate::error::Result<Option<Vec<u8>>> {
        let id = self.id(name);
        let recall = move |db: &Db<'_>| {
            let sealed = db.query_row("SELECT sealed FROM acme WHERE id = ?", [&id], |row| row.get(0));
            Ok(sealed.optional()?.map(|sealed: Vec<u8>| db.sealer.unseal(&id, &sealed)).transpose()?)
        };
        self.store.read(recall).await
    }

    async fn remember(&self, name: &str, value: Vec<u8>) -> crate::error::Result<()> {
        let id = self.id(name);
        let save = move |db: &Db<'_>| {
            Ok(db.execute("REPLACE INTO acme VALUES (?, ?)", (&id, db.sealer.seal(&id, &value)?))?)
        };
        self.store.write(save).await.map(drop)
    }
}

/// With a third of its life left, whatever its length.
fn renewal_time(certificate: &Certificate) -> Timestamp {
    Timestamp(certificate.expires_at.0 - (certificate.expires_at.0 - certificate.starts_at.0) / 3)
}

fn answer(domain: &str, digest: &[u8]) -> anyhow::Result<CertifiedKey> {
    let (key, mut params) = (KeyPair::generate()?, CertificateParams::new([domain.to_owned()])?);
    params.custom_extensions.push(CustomExtension::new_acme_identifier(digest));
    let signer = any_supported_type(&PrivateKeyDer::Pkcs8(key.serialize_der().into()))?;
    Ok(CertifiedKey::new(vec![params.self_signed(&key)?.into()], signer))
}

/// Takes the authority's requests through the proxy, the trusted authorities and the guard.
struct Client(Outbound);

impl HttpClient for Client {
    fn request(
        &self,
        request: http::Request<BodyWrapper<Bytes>>,
    ) -> Pin<Box<dyn Future<Output = Result<BytesResponse, instant_acme::Error>> + Send>> {
        let (outbound, (head, body)) = (self.0.clone(), request.into_parts());
        let exchange = async move {
            // The library gives no other way to the bytes of a request.
            let body = Some(BytesResponse::from(http::Response::new(body)).body.into_bytes().await?);
            let request = Request {
                method: head.method,
                url: head.uri.to_string().parse()?,
                headers: head.headers,
                body,
            };
            let response = outbound.send_once(request, Reach::Private).await?;
            let (mut parts, ()) = http::Response::new(()).into_parts();
            (parts.status, parts.headers) = (response.status(), response.headers().clone());
            let body = Bytes::from(outbound::read_body(response, MAX_ANSWER_BYTES).await?);
            Ok(BytesResponse { parts, body: Box::new(body) })
        };
        Box::pin(async { exchange.await.map_err(instant_acme::Error::Other) })
    }
}
