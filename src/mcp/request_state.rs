//! The `requestState` that a modern client echoes with its answers.
//!
//! A server's own state travels sealed inside it. Many users may share one credential upstream, so only
//! Toolgate can keep one of them from continuing another's request.

use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::json;

use crate::error::Result;
use crate::identity::Principal;
use crate::store::Sealer;
use crate::time::Timestamp;

const LIFETIME: Duration = Duration::from_secs(60 * 60);

/// The request that a state belongs to.
pub struct Binding<'a> {
    pub sealer: &'a Sealer,
    pub user: &'a Principal,
    pub method: &'a str,
    /// The tool, prompt or resource.
    pub name: &'a str,
}

impl Binding<'_> {
    fn context(&self) -> String {
        json!(["request state", self.user.tenant, self.user.id, self.method, self.name]).to_string()
    }

    pub fn seal(&self, state: &str) -> Result<String> {
        let plain = serde_json::to_vec(&(Timestamp::now() + LIFETIME, state))?;
        Ok(BASE64_URL_SAFE_NO_PAD.encode(self.sealer.seal(&self.context(), &plain)?))
    }

    pub fn unseal(&self, sealed: &str) -> Option<String> {
        let plain = self.sealer.unseal(&self.context(), &BASE64_URL_SAFE_NO_PAD.decode(sealed).ok()?).ok()?;
        let (expires_at, state): (Timestamp, String) = serde_json::from_slice(&plain).ok()?;
        (Timestamp::now() < expires_at).then_some(state)
    }
}
