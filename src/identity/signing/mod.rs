//! The keys that Toolgate signs tokens with: ES256, sealed in the database, and made on first use.
//!
//! After a rotation the old public key is published until every token that it signed has expired.

mod key;
mod ring;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use jsonwebtoken::Validation;
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::jwk::JwkSet;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::key::KeyPair;
use self::ring::Ring;
use super::bearer::refused;
use crate::error::Result;
use crate::store::{Cached, Store};
use crate::time::Timestamp;

/// No token that Toolgate signs may live longer.
pub const MAX_TOKEN_LIFETIME: Duration = Duration::from_secs(60 * 60);
/// The `typ` of an access token (RFC 9068).
pub const ACCESS_TOKEN: &str = "at+jwt";
/// How far a verifier's clock may lag.
const CLOCK_SKEW: Duration = Duration::from_secs(5 * 60);

/// A public key in the JWKS.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SigningKey {
    /// The `kid` of the tokens that it signed.
    pub id: String,
    pub created_at: Timestamp,
    /// When it leaves the JWKS. The key that signs now has none.
    pub expires_at: Option<Timestamp>,
}

#[derive(Clone)]
pub struct Signer(Cached<Ring>);

impl Signer {
    pub fn new(store: &Store) -> Result<Self> {
        Ok(Self(Cached::new(store)?))
    }

    /// `claims` must expire within [`MAX_TOKEN_LIFETIME`].
    pub async fn sign(&self, typ: &str, claims: &impl Serialize) -> Result<String> {
        self.ring().await?.signing.as_ref().context("there is no signing key")?.sign(typ, claims)
    }

    /// Checks the signature, `typ` and `exp`. The issuer and the audience are the caller's to check.
    pub async fn verify<T: DeserializeOwned>(&self, typ: &str, token: &str) -> Result<T> {
        let header = jsonwebtoken::decode_header(token).ok().filter(|it| it.typ.as_deref() == Some(typ));
        let id = header.ok_or_else(|| refused("is not of the kind that is needed here"))?.kid;
        let ring = self.0.current().await?;
        let key = ring.published().find(|key| Some(&key.id) == id.as_ref());
        let key = key.ok_or_else(|| refused("was not signed with one of Toolgate's keys"))?;
        let mut validation = Validation::new(key::ALGORITHM);
        validation.validate_aud = false;
        validation.leeway = 0;
        match jsonwebtoken::decode(token, &key.key, &validation).map_err(|error| error.into_kind()) {
            Ok(verified) => Ok(verified.claims),
            Err(ErrorKind::ExpiredSignature) => Err(refused("has expired")),
            Err(ErrorKind::Json(_)) => Err(refused("was issued for another purpose")),
            Err(_) => Err(refused("has a signature that does not check out")),
        }
    }

    /// Whether `token` claims to be signed with one of these keys.
    pub async fn is_named_by(&self, token: &str) -> Result<bool> {
        let id = jsonwebtoken::decode_header(token).ok().and_then(|header| header.kid);
        Ok(self.0.current().await?.published().any(|key| Some(&key.id) == id.as_ref()))
    }

    pub async fn jwks(&self) -> Result<JwkSet> {
        Ok(JwkSet { keys: self.ring().await?.published().map(|key| key.jwk.clone()).collect() })
    }

    pub async fn keys(&self) -> Result<Vec<SigningKey>> {
        let describe = |key: &ring::PublicKey| SigningKey {
            id: key.id.clone(),
            created_at: key.created_at,
            expires_at: key.expires_at,
        };
        Ok(self.ring().await?.published().map(describe).collect())
    }

    /// Signs with a new key from now on. `revoke` also ends the tokens that the earlier keys signed.
    pub async fn rotate(&self, revoke: bool) -> Result<()> {
        let overlap = if revoke { Duration::ZERO } else { MAX_TOKEN_LIFETIME + CLOCK_SKEW };
        self.0.change(move |db| ring::retire(db, overlap).and_then(|()| ring::ensure(db))).await
    }

    async fn ring(&self) -> Result<Arc<Ring>> {
        let ring = self.0.current().await?;
        if ring.signing.is_some() {
            return Ok(ring);
        }
        self.0.change(ring::ensure).await?;
        self.0.current().await
    }
}
