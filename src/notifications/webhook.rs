//! The generic webhook, as the Standard Webhooks specification describes it.

use aws_lc_rs::hmac;
use base64::prelude::{BASE64_STANDARD, Engine};
use http::HeaderMap;
use serde_json::json;

use super::Notice;
use crate::time::Timestamp;

const MIN_KEY_BYTES: usize = 24;

pub fn signing_key(secret: &str) -> Result<hmac::Key, &'static str> {
    let key = BASE64_STANDARD.decode(secret.strip_prefix("whsec_").unwrap_or(secret)).ok();
    key.filter(|key| key.len() >= MIN_KEY_BYTES).map(|key| hmac::Key::new(hmac::HMAC_SHA256, &key)).ok_or(
        "A webhook needs a secret: `whsec_` and at least 24 bytes in base64, as from `openssl rand -base64 32`.",
    )
}

pub(super) fn body(notice: &Notice) -> String {
    json!({ "type": notice.event, "timestamp": notice.time, "data": notice.data }).to_string()
}

/// `id` is the same in every attempt, so that the receiver can drop a duplicate.
pub fn headers(id: &str, secret: &str, body: &str) -> anyhow::Result<HeaderMap> {
    let (key, seconds) = (signing_key(secret).map_err(anyhow::Error::msg)?, Timestamp::now().0.timestamp());
    let signature = BASE64_STANDARD.encode(hmac::sign(&key, format!("{id}.{seconds}.{body}").as_bytes()));
    let mut headers = HeaderMap::new();
    headers.insert("webhook-id", id.try_into()?);
    headers.insert("webhook-timestamp", seconds.into());
    headers.insert("webhook-signature", format!("v1,{signature}").try_into()?);
    Ok(headers)
}
