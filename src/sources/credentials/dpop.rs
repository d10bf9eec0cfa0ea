//! DPoP proofs (RFC 9449), and the nonces that servers want in them.

use std::sync::Arc;

use anyhow::Context;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use http::{HeaderMap, HeaderValue};
use parking_lot::Mutex;
use serde::Serialize;
use url::Position;

use crate::catalog::Resource;
use crate::error::Result;
use crate::identity::signing::KeyPair;
use crate::outbound::Request;
use crate::store::{new_id, sha256};
use crate::time::Timestamp;

/// The error by which a server asks for a proof with its nonce.
pub(super) const USE_NONCE: &str = "use_dpop_nonce";

/// Makes the proofs for one server.
pub(super) struct Prover {
    key: Arc<KeyPair>,
    token_digest: Option<String>,
    nonce: Mutex<Option<String>>,
}

#[derive(Serialize)]
struct Proof<'a> {
    jti: String,
    htm: &'a str,
    htu: &'a str,
    iat: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    ath: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    nonce: Option<String>,
}

impl Prover {
    /// Proofs for a token endpoint have no `access_token`.
    pub fn new(key: Arc<KeyPair>, access_token: Option<&str>) -> Self {
        let token_digest = access_token.map(|token| BASE64_URL_SAFE_NO_PAD.encode(sha256(token)));
        Self { key, token_digest, nonce: Mutex::default() }
    }

    pub fn prove(&self, request: &mut Request) -> Result<()> {
        let proof = Proof {
            jti: new_id(),
            htm: request.method.as_str(),
            htu: &request.url[..Position::AfterPath],
            iat: Timestamp::now().0.timestamp(),
            ath: self.token_digest.as_deref(),
            nonce: self.nonce.lock().clone(),
        };
        let proof = HeaderValue::try_from(self.key.sign_with_jwk("dpop+jwt", &proof)?);
        request.headers.insert("dpop", proof.context("a JWT fits in a header")?);
        Ok(())
    }

    /// Any answer may bring the nonce for the proofs that follow.
    pub fn learn_nonce(&self, answer: &HeaderMap) {
        if let Some(nonce) = answer.get("dpop-nonce").and_then(|nonce| nonce.to_str().ok()) {
            *self.nonce.lock() = Some(nonce.to_owned());
        }
    }
}

/// The key that a token for `resource` is bound to, if it must be bound: the one `given`, or a new one.
pub(super) fn key_for(resource: &Resource, given: Option<Arc<KeyPair>>) -> Result<Option<Arc<KeyPair>>> {
    resource.requires_dpop.then(|| given.map_or_else(|| KeyPair::generate().map(Arc::new), Ok)).transpose()
}
