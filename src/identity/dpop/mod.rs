//! Checks DPoP proofs (RFC 9449): that whoever presents a token holds the key that it is bound to.

mod replay;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use jsonwebtoken::Algorithm::{self, *};
use jsonwebtoken::jwk::ThumbprintHash;
use jsonwebtoken::{DecodingKey, Validation};
use serde::Deserialize;
use url::Url;

pub use self::replay::{Replays, SingleUse};
use crate::error::{Error, Result};
use crate::store::sha256;
use crate::time::Timestamp;

/// What a client may sign with: public-key algorithms only.
pub const ALGORITHMS: [Algorithm; 9] = [ES256, ES384, EdDSA, PS256, PS384, PS512, RS256, RS384, RS512];
/// How far a proof's time may be from Toolgate's, either way.
const MAX_SKEW_SECONDS: i64 = 60;
const MAX_PROOF_BYTES: usize = 8 * 1024;

/// A proof that is right for its request. It is not yet known to be new: see [`Replays::spend`].
#[derive(Clone)]
pub struct Proof {
    /// The thumbprint of the key that signed it.
    pub key: String,
    pub once: SingleUse,
}

#[derive(Deserialize)]
struct Claims {
    jti: String,
    htm: String,
    htu: Url,
    iat: f64,
    ath: Option<String>,
}

pub fn verify(proof: &str, method: &str, url: &str, access_token: Option<&str>) -> Result<Proof> {
    let refused = |problem: &str| Error::Unauthenticated(format!("The DPoP proof {problem}."));
    let (key, mut claims) = signed(proof).ok_or_else(|| {
        refused("must be a dpop+jwt with jti, htm, htu and iat, signed by the public key in its header")
    })?;
    claims.htu.set_query(None);
    claims.htu.set_fragment(None);
    if claims.htm != method || Url::parse(url) != Ok(claims.htu) {
        return Err(refused(&format!("is for another request than {method} {url}")));
    }
    let issued_at = claims.iat as i64;
    if issued_at.abs_diff(Timestamp::now().0.timestamp()) > MAX_SKEW_SECONDS as u64 {
        return Err(refused(&format!("is not from within {MAX_SKEW_SECONDS} seconds of now")));
    }
    if access_token.is_some_and(|token| claims.ath != Some(BASE64_URL_SAFE_NO_PAD.encode(sha256(token)))) {
        return Err(refused("lacks this token's hash in `ath`"));
    }
    let once = SingleUse::new(&key, &claims.jti, Some(issued_at), issued_at + MAX_SKEW_SECONDS);
    Ok(Proof { key, once })
}

fn signed(proof: &str) -> Option<(String, Claims)> {
    let header = (proof.len() <= MAX_PROOF_BYTES).then(|| jsonwebtoken::decode_header(proof).ok())??;
    if header.typ.as_deref() != Some("dpop+jwt") || !ALGORITHMS.contains(&header.alg) {
        return None;
    }
    let (jwk, mut validation) = (header.jwk?, Validation::new(header.alg));
    validation.required_spec_claims.clear();
    validation.validate_aud = false;
    let verified = jsonwebtoken::decode(proof, &DecodingKey::from_jwk(&jwk).ok()?, &validation).ok()?;
    Some((jwk.thumbprint(ThumbprintHash::SHA256).ok()?, verified.claims))
}
