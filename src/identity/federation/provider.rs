//! An OpenID provider at which people sign in.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::identity::claims::RoleMap;
use crate::json::Object;
use crate::outbound::parse_url;
use crate::store::entries::{Author, Entry, Stored};
use crate::store::{Secret, tenants};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct IdentityProvider {
    /// Part of its redirect URI: `/sign-in/callback/<name>`, and then `/<tenant>` if one tenant other than
    /// `default` owns it.
    pub name: String,
    /// What its button says. The default is the name.
    pub label: Option<String>,
    /// Its issuer URL, from which the rest is discovered.
    pub issuer: String,
    #[serde(alias = "client_id")]
    pub client_id: String,
    /// Stored sealed, and never returned. A public client has none.
    #[serde(default, alias = "client_secret", skip_serializing)]
    pub client_secret: Option<Secret>,
    /// Asked for besides `openid`.
    #[serde(default = "default_scopes")]
    pub scopes: Vec<String>,
    /// Whoever has a verified email address at one of these may sign in.
    #[serde(default, alias = "allowed_domains")]
    pub allowed_domains: Vec<String>,
    /// Toolgate roles for those at an allowed domain.
    #[serde(default, alias = "default_roles")]
    pub default_roles: Vec<String>,
    #[serde(default, alias = "role_map")]
    pub role_map: RoleMap,
    #[serde(default)]
    pub claims: ProviderClaims,
}

fn default_scopes() -> Vec<String> {
    vec!["email".into(), "profile".into()]
}

/// Where the provider says what. A name may be a path, such as `realm_access.roles`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ProviderClaims {
    /// What `roleMap` reads, such as `groups`.
    pub roles: String,
    /// Read only if the provider is shared by all tenants.
    pub tenant: String,
}

impl Default for ProviderClaims {
    fn default() -> Self {
        Self { roles: "roles".into(), tenant: "tenant".into() }
    }
}

impl Stored<IdentityProvider> {
    /// Each has its own, so that one provider cannot have another's code sent to itself (RFC 9700, mix-up).
    pub(super) fn callback_path(&self) -> String {
        match self.tenant.as_str() {
            tenants::DEFAULT | tenants::SHARED => format!("{}/{}", super::CALLBACK_PATH, self.name),
            tenant => format!("{}/{}/{tenant}", super::CALLBACK_PATH, self.name),
        }
    }
}

impl Entry for IdentityProvider {
    const NOUN: &str = "identity provider";

    fn name(&self) -> &str {
        &self.name
    }

    fn validate(&self, _: &Author) -> Result<()> {
        let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
        if !(1..=64).contains(&self.name.len()) || !self.name.bytes().all(allowed) {
            let advice = "Use 1 to 64 letters, digits, dashes or underscores. `label` takes any text.";
            return Err(Error::field("name", advice));
        }
        parse_url("issuer", &self.issuer)?;
        if self.client_id.trim().is_empty() {
            return Err(Error::field(
                "clientId",
                "Give the client id that the provider issued for Toolgate.",
            ));
        }
        if self
            .allowed_domains
            .iter()
            .any(|domain| domain.is_empty() || domain.contains(['@', '*', '/', ' ']))
        {
            return Err(Error::field("allowedDomains", "List each domain in full, such as \"example.com\"."));
        }
        if self.client_secret.as_ref().is_some_and(|secret| secret.expose().is_empty()) {
            return Err(Error::field(
                "clientSecret",
                "The secret is empty. Leave it out for a public client.",
            ));
        }
        if !self.default_roles.is_empty() && self.allowed_domains.is_empty() {
            return Err(Error::field(
                "defaultRoles",
                "These go to people at an allowed domain, so name one.",
            ));
        }
        Ok(())
    }

    fn secrets(&self) -> Object {
        self.client_secret.iter().map(|secret| ("clientSecret".into(), secret.expose().into())).collect()
    }

    fn destinations(&self) -> Vec<String> {
        vec![self.issuer.clone()]
    }
}
