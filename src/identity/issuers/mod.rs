//! Outside identity providers whose access tokens are accepted.

mod claims;
mod keys;
mod verify;

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(super) use self::claims::principal;
use self::keys::Keys;
pub(super) use self::keys::{Key, parse as parse_keys};
pub(super) use self::verify::verify;
use super::claims::RoleMap;
use crate::error::{Error, Result};
use crate::outbound::parse_url;
use crate::store::Db;
use crate::store::entries::{self, Author, Entry, Stored};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Issuer {
    /// Exactly as in its tokens' `iss`.
    pub issuer: String,
    /// What its tokens' `aud` must hold.
    pub audience: String,
    /// Its key set. Without this or `jwksUrl`, the keys are discovered.
    pub jwks: Option<Value>,
    #[serde(alias = "jwks_url")]
    pub jwks_url: Option<String>,
    /// Toolgate roles for everyone who has a token.
    #[serde(default, alias = "default_roles")]
    pub default_roles: Vec<String>,
    /// From a role in the token to the Toolgate role, or roles, that it gives.
    #[serde(default, alias = "role_map")]
    pub role_map: RoleMap,
    /// Its tokens are good for the REST API too.
    #[serde(default)]
    pub api: bool,
    /// Accepts only tokens whose `typ` is `at+jwt` (RFC 9068), which no ID token is.
    #[serde(default, alias = "require_at_jwt")]
    pub require_at_jwt: bool,
    #[serde(default)]
    pub claims: ClaimNames,
}

/// Where a token says what. A name may be a path, such as `realm_access.roles`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ClaimNames {
    /// The user's name in Activities.
    pub name: String,
    pub roles: String,
    pub permissions: String,
    pub scope: String,
    /// Read only if the issuer is shared by all tenants.
    pub tenant: String,
}

impl Default for ClaimNames {
    fn default() -> Self {
        Self {
            name: "sub".into(),
            roles: "roles".into(),
            permissions: "permissions".into(),
            scope: "scope".into(),
            tenant: "tenant".into(),
        }
    }
}

/// Starts an audience that only the tenant which it names can use.
const TENANT_AUDIENCE: &str = "urn:toolgate:tenant:";

impl Stored<Issuer> {
    /// An issuer and an audience together lead to one tenant. If a tenant's admin could choose both freely, they
    /// could capture another tenant's tokens, or keep it from naming its own issuer.
    pub fn check_claim_of(&self, author: &Author, before: Option<&Self>) -> Result<()> {
        let own = format!("{TENANT_AUDIENCE}{}", self.tenant);
        let unchanged = before.is_some_and(|before| before.accepts_same_tokens(self));
        if author.is_trusted() || unchanged || self.audience == own {
            return Ok(());
        }
        Err(Error::field(
            "audience",
            format!("Use the audience \"{own}\". Only an instance admin can choose another."),
        ))
    }
}

impl Issuer {
    fn accepts_same_tokens(&self, other: &Self) -> bool {
        self.issuer == other.issuer && self.audience == other.audience
    }
}

impl Entry for Issuer {
    const NOUN: &str = "issuer";

    fn name(&self) -> &str {
        &self.issuer
    }

    fn validate(&self, _: &Author) -> Result<()> {
        if self.audience.trim().is_empty() {
            return Err(Error::field(
                "audience",
                "Give the `aud` that the issuer puts in tokens for Toolgate.",
            ));
        }
        match (&self.jwks, &self.jwks_url) {
            (Some(_), Some(_)) => Err(Error::field("jwksUrl", "Give the issuer's keys in one way only.")),
            (Some(jwks), None) => {
                keys::parse(jwks).map(drop).map_err(|problem| Error::field("jwks", problem))
            }
            (None, Some(url)) => parse_url("jwksUrl", url).map(drop),
            (None, None) => parse_url("issuer", &self.issuer).map(drop),
        }
    }

    fn destinations(&self) -> Vec<String> {
        self.jwks_url.iter().chain([&self.issuer]).cloned().collect()
    }

    fn saved(db: &Db<'_>, issuer: &Stored<Self>, _: Option<&Self>) -> Result<()> {
        if issuer.audience.strip_prefix(TENANT_AUDIENCE).is_some_and(|tenant| tenant != issuer.tenant) {
            return Err(Error::field("audience", "This audience is another tenant's."));
        }
        if entries::all::<Self>(db)?
            .iter()
            .any(|other| other.accepts_same_tokens(issuer) && other.id != issuer.id)
        {
            return Err(Error::field(
                "issuer",
                format!("{} already belongs to another tenant with this audience.", issuer.issuer),
            ));
        }
        Ok(())
    }
}

/// An issuer with the keys that it is known to sign with.
pub(super) struct TrustedIssuer {
    pub entry: Stored<Issuer>,
    keys: Keys,
}

impl TrustedIssuer {
    /// Keeps the keys of an issuer in `known` that has not changed.
    pub fn reusing(entry: Stored<Issuer>, known: &[Arc<Self>]) -> Arc<Self> {
        let unchanged =
            known.iter().find(|known| known.entry.id == entry.id && known.entry.version == entry.version);
        unchanged.cloned().unwrap_or_else(|| Arc::new(Self { keys: Keys::new(&entry), entry }))
    }
}
