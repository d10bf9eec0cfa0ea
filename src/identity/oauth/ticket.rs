//! Authorization codes and refresh tokens: a grant's id and a generation, under a MAC.
//!
//! None is stored. A grant's row says which generation is current, so a used ticket is recognised however old it
//! is, and the successor of a refresh token can be made again.

use aws_lc_rs::hmac;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};

use crate::store::Sealer;

/// Lets people and secret scanners tell what it is.
const PREFIX: &str = "tgr_";

pub(super) struct Key(hmac::Key);

pub(super) struct Ticket {
    pub grant_id: String,
    /// 0 is the code, and each refresh token has the next.
    pub generation: i64,
}

impl Ticket {
    pub fn is_code(&self) -> bool {
        self.generation == 0
    }
}

impl Key {
    pub fn new(sealer: &Sealer) -> Self {
        Self(sealer.signing_key("OAuth tickets"))
    }

    pub fn write(&self, grant_id: &str, generation: i64) -> String {
        let text = format!("{PREFIX}{grant_id}_{generation}");
        format!("{text}.{}", BASE64_URL_SAFE_NO_PAD.encode(hmac::sign(&self.0, text.as_bytes())))
    }

    pub fn read(&self, ticket: &str) -> Option<Ticket> {
        let (text, tag) = ticket.split_once('.')?;
        hmac::verify(&self.0, text.as_bytes(), &BASE64_URL_SAFE_NO_PAD.decode(tag).ok()?).ok()?;
        let (grant_id, generation) = text.strip_prefix(PREFIX)?.split_once('_')?;
        Some(Ticket { grant_id: grant_id.into(), generation: generation.parse().ok()? })
    }
}
