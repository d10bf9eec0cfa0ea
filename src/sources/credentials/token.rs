//! An access token, made ready to be sent.

use std::sync::Arc;
use std::time::Duration;

use http::HeaderValue;
use http::header::AUTHORIZATION;

use super::dpop::Prover;
use crate::catalog::Telltale;
use crate::error::{Error, Result};
use crate::identity::signing::KeyPair;
use crate::outbound::Request;
use crate::time::Timestamp;

/// Of Toolgate's own tokens. An outside one that does not say is kept in memory as long.
pub(super) const LIFETIME: Duration = Duration::from_secs(5 * 60);
/// Time for a request to arrive, and for the clocks to differ.
const RENEW_AHEAD: Duration = Duration::from_secs(30);

pub(super) struct Token {
    header: HeaderValue,
    renew_at: Timestamp,
    pub telltales: Vec<Telltale>,
    pub prover: Option<Prover>,
}

impl Token {
    /// With a `key` it is a DPoP token.
    pub fn new(secret: &str, renew_at: Timestamp, key: Option<Arc<KeyPair>>) -> Result<Self> {
        let scheme = if key.is_some() { "DPoP" } else { "Bearer" };
        let mut header = HeaderValue::try_from(format!("{scheme} {secret}"))
            .map_err(|_| Error::Upstream("The access token cannot be sent in a header.".into()))?;
        header.set_sensitive(true);
        let prover = key.map(|key| Prover::new(key, Some(secret)));
        Ok(Self { header, renew_at, telltales: Telltale::all_of(secret), prover })
    }

    pub fn is_fresh(&self) -> bool {
        Timestamp::now() < self.renew_at
    }

    pub fn is(&self, other: &Self) -> bool {
        self.header == other.header
    }

    pub fn authorize(&self, request: &mut Request) -> Result<()> {
        request.headers.insert(AUTHORIZATION, self.header.clone());
        self.prover.iter().try_for_each(|prover| prover.prove(request))
    }
}

/// When to replace a token that starts now.
pub(super) fn renew_at(lifetime: Duration) -> Timestamp {
    Timestamp::now() + (lifetime - RENEW_AHEAD.min(lifetime / 2))
}
