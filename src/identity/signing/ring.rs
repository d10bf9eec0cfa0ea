//! The stored keys: one that signs, and the public halves of those before it.

use std::time::Duration;

use anyhow::Context;
use jsonwebtoken::DecodingKey;
use jsonwebtoken::jwk::{Jwk, PublicKeyUse};

use super::KeyPair;
use crate::error::Result;
use crate::store::{Db, Json, Load};
use crate::time::Timestamp;

pub struct Ring {
    pub(super) signing: Option<KeyPair>,
    public: Vec<PublicKey>,
}

pub(super) struct PublicKey {
    pub id: String,
    pub jwk: Jwk,
    pub key: DecodingKey,
    pub created_at: Timestamp,
    /// None while it signs.
    pub expires_at: Option<Timestamp>,
}

impl Ring {
    /// Newest first.
    pub(super) fn published(&self) -> impl Iterator<Item = &PublicKey> {
        self.public.iter().filter(|key| key.expires_at.is_none_or(|end| Timestamp::now() < end))
    }
}

impl Load for Ring {
    const NAME: &str = "signing";

    fn load(db: &Db<'_>, _: Option<&Self>) -> Result<Self> {
        let mut ring = Self { signing: None, public: Vec::new() };
        let mut statement = db.prepare_cached(
            "SELECT id, jwk, sealed, created_at, expires_at FROM signing_keys ORDER BY created_at DESC",
        )?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            let (id, Json(jwk), sealed, created_at, expires_at): (String, _, Option<Vec<u8>>, _, _) =
                row.try_into()?;
            if let Some(sealed) = sealed {
                ring.signing = Some(KeyPair::from_pkcs8(&db.sealer.unseal(&id, &sealed)?)?);
            }
            let key = DecodingKey::from_jwk(&jwk).context("cannot read a public key")?;
            ring.public.push(PublicKey { id, jwk, key, created_at, expires_at });
        }
        Ok(ring)
    }
}

/// Makes a key unless one signs already.
pub(super) fn ensure(db: &Db<'_>) -> Result<()> {
    if db.prepare("SELECT 1 FROM signing_keys WHERE sealed IS NOT NULL")?.exists([])? {
        return Ok(());
    }
    let pair = KeyPair::generate()?;
    let mut jwk = pair.jwk.clone();
    jwk.common.key_id = Some(pair.thumbprint.clone());
    jwk.common.public_key_use = Some(PublicKeyUse::Signature);
    let sealed = db.sealer.seal(&pair.thumbprint, pair.pkcs8())?;
    let insert = "INSERT INTO signing_keys (id, jwk, sealed, created_at) VALUES (?, ?, ?, ?)";
    db.execute(insert, (&pair.thumbprint, Json(jwk), sealed, Timestamp::now()))?;
    Ok(())
}

/// Destroys the private key, and publishes every public one for `overlap` at most.
pub(super) fn retire(db: &Db<'_>, overlap: Duration) -> Result<()> {
    let now = Timestamp::now();
    let retire = "UPDATE signing_keys SET sealed = NULL, expires_at = min(coalesce(expires_at, ?1), ?1)";
    db.execute(retire, [now + overlap])?;
    db.execute("DELETE FROM signing_keys WHERE expires_at <= ?", [now])?;
    Ok(())
}
