//! An issuer's public keys: given, or fetched and kept fresh.

use std::sync::Arc;
use std::time::Duration;

use arc_swap::ArcSwap;
use http::Method;
use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use jsonwebtoken::{AlgorithmFamily, DecodingKey};
use serde_json::Value;
use tokio::time::Instant;
use url::Url;

use super::Issuer;
use crate::error::{Error, Result};
use crate::outbound::{Outbound, Reach, Request};
use crate::store::entries::Stored;

const MAX_DOCUMENT_BYTES: usize = 1024 * 1024;
const FETCH_TIMEOUT: Duration = Duration::from_secs(10);
/// After this, keys are fetched again, so that a withdrawn key stops working.
const MAX_AGE: Duration = Duration::from_secs(10 * 60);
/// Tokens that name unknown keys cannot make Toolgate ask more often than this.
const MIN_FETCH_INTERVAL: Duration = Duration::from_secs(1);

pub struct Key {
    pub id: Option<String>,
    pub key: DecodingKey,
}

pub(super) struct Keys {
    known: ArcSwap<Known>,
    /// When the last fetch ended. Held during a fetch.
    last_attempt: tokio::sync::Mutex<Option<Instant>>,
}

struct Known {
    keys: Arc<[Key]>,
    fetched_at: Option<Instant>,
}

impl Keys {
    pub fn new(issuer: &Issuer) -> Self {
        let keys = issuer.jwks.as_ref().and_then(|jwks| parse(jwks).ok()).unwrap_or_default().into();
        Self {
            known: ArcSwap::from_pointee(Known { keys, fetched_at: None }),
            last_attempt: Default::default(),
        }
    }

    /// The issuer's keys, fetched first if they are old or lack `wanted`. Old keys serve while it is down.
    pub async fn get(
        &self,
        issuer: &Stored<Issuer>,
        outbound: &Outbound,
        wanted: Option<&str>,
    ) -> Result<Arc<[Key]>> {
        let has_wanted =
            || self.known.load().keys.iter().any(|key| wanted.is_none() || key.id.as_deref() == wanted);
        let is_fresh = || self.known.load().fetched_at.is_some_and(|at| at.elapsed() < MAX_AGE);
        if issuer.jwks.is_none() && !(has_wanted() && is_fresh()) {
            let asked_at = Instant::now();
            let turn = if has_wanted() {
                self.last_attempt.try_lock().ok()
            } else {
                Some(self.last_attempt.lock().await)
            };
            if let Some(mut last_attempt) = turn.filter(|last| last.is_none_or(|ended| ended < asked_at)) {
                // Waiting rather than refusing lets the first token after a key rotation through.
                tokio::time::sleep_until(last_attempt.map_or(asked_at, |ended| ended + MIN_FETCH_INTERVAL))
                    .await;
                self.refresh(issuer, outbound).await;
                *last_attempt = Some(Instant::now());
            }
        }
        let keys = self.known.load().keys.clone();
        if keys.is_empty() {
            return Err(Error::Unavailable(format!(
                "The keys of {} cannot be fetched at the moment.",
                issuer.issuer
            )));
        }
        Ok(keys)
    }

    async fn refresh(&self, issuer: &Stored<Issuer>, outbound: &Outbound) {
        let fetched = tokio::time::timeout(FETCH_TIMEOUT, fetch(issuer, outbound)).await;
        match fetched.unwrap_or_else(|_| Err("it did not answer in time".into())) {
            Ok(keys) => {
                self.known.store(Arc::new(Known { keys: keys.into(), fetched_at: Some(Instant::now()) }))
            }
            Err(problem) => tracing::warn!("Cannot fetch the keys of {}: {problem}", issuer.issuer),
        }
    }
}

async fn fetch(issuer: &Stored<Issuer>, outbound: &Outbound) -> Result<Vec<Key>, String> {
    let get = async |url: &str| -> Result<Value, String> {
        let request = Request::new(Method::GET, Url::parse(url).map_err(|error| error.to_string())?);
        let body = outbound.fetch(request, Reach::of(issuer.trusted), MAX_DOCUMENT_BYTES).await;
        serde_json::from_slice(&body.map_err(|error| format!("{url}: {error}"))?)
            .map_err(|_| format!("{url} is not JSON"))
    };
    if let Some(url) = &issuer.jwks_url {
        return parse(&get(url).await?);
    }
    let mut problems = Vec::new();
    for location in metadata_locations(&issuer.issuer)? {
        match get(&location).await {
            Ok(metadata) if metadata["issuer"] != issuer.issuer => {
                problems.push(format!("{location} names another issuer"))
            }
            Ok(metadata) => {
                return parse(
                    &get(metadata["jwks_uri"].as_str().ok_or("its metadata has no jwks_uri")?).await?,
                );
            }
            Err(problem) => problems.push(problem),
        }
    }
    Err(problems.join("; "))
}

/// Where OpenID Connect Discovery and RFC 8414 put an issuer's metadata.
fn metadata_locations(issuer: &str) -> Result<[String; 2], String> {
    let url = Url::parse(issuer).map_err(|error| error.to_string())?;
    let (origin, path) = (url.origin().ascii_serialization(), url.path().trim_end_matches('/'));
    Ok([
        format!("{origin}{path}/.well-known/openid-configuration"),
        format!("{origin}/.well-known/oauth-authorization-server{path}"),
    ])
}

/// The public signing keys of a key set. A key of an unknown type does not spoil the others.
pub fn parse(jwks: &Value) -> Result<Vec<Key>, String> {
    let usable = |jwk: &Value| {
        let jwk: Jwk = serde_json::from_value(jwk.clone()).ok()?;
        let key = DecodingKey::from_jwk(&jwk).ok()?;
        let signs = jwk.common.public_key_use.is_none_or(|purpose| purpose == PublicKeyUse::Signature);
        (signs && key.family() != AlgorithmFamily::Hmac).then_some(Key { id: jwk.common.key_id, key })
    };
    let keys: Vec<Key> = jwks["keys"].as_array().into_iter().flatten().filter_map(usable).collect();
    if keys.is_empty() {
        return Err("The key set needs a \"keys\" list with an RSA, EC or Ed25519 public key.".into());
    }
    Ok(keys)
}
