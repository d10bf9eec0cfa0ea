//! A legacy client's session. The id is all there is of it: signed, and good for one user only.

use aws_lc_rs::{constant_time, hmac};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};

use crate::identity::Principal;
use crate::sources::mcp::wire::Capabilities;
use crate::store::random_bytes;

const TAG_BYTES: usize = 32;

pub struct Session {
    pub id: u128,
    pub capabilities: Capabilities,
    pub client_name: Option<String>,
}

impl Session {
    pub fn new(capabilities: Capabilities, client_name: Option<String>) -> Self {
        Self { id: u128::from_be_bytes(random_bytes()), capabilities, client_name }
    }

    pub fn to_token(&self, key: &hmac::Key, user: &Principal) -> String {
        let name = self.client_name.as_deref().unwrap_or_default();
        let facts = [&self.id.to_be_bytes()[..], &[self.capabilities.0], name.as_bytes()].concat();
        BASE64_URL_SAFE_NO_PAD.encode([sign(key, user, &facts).as_ref(), &facts].concat())
    }

    pub fn from_token(token: &str, key: &hmac::Key, user: &Principal) -> Option<Self> {
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(token).ok()?;
        let (tag, facts) = bytes.split_at_checked(TAG_BYTES)?;
        constant_time::verify_slices_are_equal(tag, sign(key, user, facts).as_ref()).ok()?;
        let (id, rest) = facts.split_first_chunk()?;
        let (capabilities, name) = rest.split_first()?;
        Some(Self {
            id: u128::from_be_bytes(*id),
            capabilities: Capabilities(*capabilities),
            client_name: String::from_utf8(name.to_vec()).ok().filter(|name| !name.is_empty()),
        })
    }
}

fn sign(key: &hmac::Key, user: &Principal, facts: &[u8]) -> hmac::Tag {
    // No text holds the byte 0xff, so the parts cannot be shifted into each other.
    hmac::sign(key, &[user.tenant.as_bytes(), user.id.as_bytes(), facts].join(&0xff))
}
