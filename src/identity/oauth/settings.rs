//! The config file's `[oauth]` table.

use std::time::Duration;

use schemars::JsonSchema;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use crate::identity::signing::MAX_TOKEN_LIFETIME;

const DAY_SECONDS: u64 = 24 * 60 * 60;

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct OAuthSettings {
    /// Sends MCP clients to Toolgate's own sign-in even though outside issuers are configured.
    pub preferred: bool,
    pub dynamic_registration: bool,
    /// Registrations that nobody has consented to.
    pub max_unused_registrations: std::num::NonZeroU32,
    /// Patterns of the URLs that may be client ids.
    pub metadata_documents: Vec<String>,
    #[serde(
        rename = "access_token_seconds",
        deserialize_with = "within::<_, 1, { MAX_TOKEN_LIFETIME.as_secs() }>"
    )]
    #[schemars(with = "u32", skip_serializing)]
    pub access_token_lifetime: Duration,
    /// Counted from its issue, so a client that is in use stays signed in.
    #[serde(rename = "refresh_token_seconds", deserialize_with = "within::<_, 1, { 365 * DAY_SECONDS }>")]
    #[schemars(with = "u32", skip_serializing)]
    pub refresh_token_lifetime: Duration,
    /// How long a used refresh token still yields its successor.
    #[serde(rename = "refresh_grace_seconds", deserialize_with = "within::<_, 0, 3600>")]
    #[schemars(with = "u32", skip_serializing)]
    pub refresh_grace: Duration,
}

impl Default for OAuthSettings {
    fn default() -> Self {
        Self {
            preferred: false,
            dynamic_registration: true,
            max_unused_registrations: const { std::num::NonZeroU32::new(5000).unwrap() },
            metadata_documents: vec!["*".into()],
            access_token_lifetime: MAX_TOKEN_LIFETIME,
            refresh_token_lifetime: Duration::from_secs(30 * DAY_SECONDS),
            refresh_grace: Duration::from_secs(120),
        }
    }
}

fn within<'de, D: Deserializer<'de>, const MIN: u64, const MAX: u64>(input: D) -> Result<Duration, D::Error> {
    let seconds = Some(u64::deserialize(input)?).filter(|seconds| (MIN..=MAX).contains(seconds));
    seconds.map(Duration::from_secs).ok_or_else(|| D::Error::custom(format!("Give {MIN} to {MAX} seconds.")))
}
