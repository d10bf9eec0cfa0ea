//! One ES256 key pair.

use anyhow::Context;
use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair};
use jsonwebtoken::jwk::{Jwk, ThumbprintHash};
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use serde::Serialize;

use crate::error::Result;

pub const ALGORITHM: Algorithm = Algorithm::ES256;

pub struct KeyPair {
    private: EncodingKey,
    /// The public half.
    pub jwk: Jwk,
    /// RFC 7638, as in a token's `cnf.jkt`.
    pub thumbprint: String,
}

impl KeyPair {
    /// A new key that lives in memory only.
    pub fn generate() -> Result<Self> {
        let pair = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING);
        Self::from_pkcs8(pair.and_then(|pair| pair.to_pkcs8v1()).context("cannot make a key")?.as_ref())
    }

    pub fn from_pkcs8(der: &[u8]) -> Result<Self> {
        let private = EncodingKey::from_ec_der(der);
        let jwk = Jwk::from_encoding_key(&private, ALGORITHM).context("cannot read a signing key")?;
        let thumbprint = jwk.thumbprint(ThumbprintHash::SHA256).context("cannot name a signing key")?;
        Ok(Self { private, jwk, thumbprint })
    }

    pub fn pkcs8(&self) -> &[u8] {
        self.private.as_bytes()
    }

    /// A JWT whose header names this key by its thumbprint.
    pub fn sign(&self, typ: &str, claims: &impl Serialize) -> Result<String> {
        self.encode(typ, Header { kid: Some(self.thumbprint.clone()), ..Header::new(ALGORITHM) }, claims)
    }

    /// A JWT whose header carries the public key, as a DPoP proof's does.
    pub fn sign_with_jwk(&self, typ: &str, claims: &impl Serialize) -> Result<String> {
        self.encode(typ, Header { jwk: Some(self.jwk.clone()), ..Header::new(ALGORITHM) }, claims)
    }

    fn encode(&self, typ: &str, header: Header, claims: &impl Serialize) -> Result<String> {
        let header = Header { typ: Some(typ.into()), ..header };
        Ok(jsonwebtoken::encode(&header, claims, &self.private).context("cannot sign a token")?)
    }
}
