//! Clients that an admin makes, in the config file or through the API.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Client, Keys, Source, document_url};
use crate::catalog::names;
use crate::error::{Error, Result};
use crate::identity::issuers::parse_keys;
use crate::identity::oauth::consents::NO_REDIRECT;
use crate::identity::oauth::{Scope, redirect};
use crate::json::Object;
use crate::outbound::Reach;
use crate::store::entries::{self, Author, Entry, Stored};
use crate::store::{Db, Secret, sha256, tenants};

const MIN_SECRET_CHARS: usize = 32;

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[schemars(extend("required" = ["name"]))]
pub struct OAuthClient {
    /// Its `client_id`, which cannot be changed.
    pub name: String,
    /// What the consent page calls it.
    pub title: Option<String>,
    #[serde(alias = "redirect_uris")]
    pub redirect_uris: Vec<String>,
    /// The most that it may use of a user's scopes. Without this, all of them.
    pub scopes: Option<Vec<String>>,
    /// The name of the service account that it acts as with client credentials.
    #[serde(alias = "service_account")]
    pub service_account: Option<String>,
    /// At least 32 random letters, digits, dashes or underscores.
    #[serde(skip_serializing)]
    pub secret: Option<Secret>,
    /// Its public keys, for `private_key_jwt`.
    pub jwks: Option<Value>,
    #[serde(alias = "jwks_url")]
    pub jwks_url: Option<String>,
    #[serde(alias = "requires_dpop")]
    pub requires_dpop: bool,
}

impl OAuthClient {
    pub(in crate::identity::oauth) fn scope(&self) -> Scope {
        self.scopes.as_ref().map_or(Scope::All, |scopes| scopes.iter().map(String::as_str).collect())
    }

    /// What proves that a request is its own.
    fn credentials(&self) -> (Option<&Secret>, Option<&Value>, Option<&String>) {
        (self.secret.as_ref(), self.jwks.as_ref(), self.jwks_url.as_ref())
    }

    fn is_public(&self) -> bool {
        self.credentials() == (None, None, None)
    }
}

impl Entry for OAuthClient {
    const NOUN: &str = "oauth client";

    fn name(&self) -> &str {
        &self.name
    }

    fn validate(&self, _: &Author) -> Result<()> {
        let refuse = |field, problem: &str| Err(Error::field(field, problem));
        names::check(&self.name)?;
        redirect::check_all("redirectUris", &self.redirect_uris)?;
        if self.scopes.iter().flatten().any(|scope| scope.is_empty() || scope.contains(char::is_whitespace)) {
            return refuse("scopes", "List each scope by itself, without spaces.");
        }
        // Clients disagree on how to encode any other character in a Basic header.
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
        let is_strong = |secret: &str| secret.len() >= MIN_SECRET_CHARS && secret.bytes().all(is_plain);
        if !self.secret.iter().all(|secret| is_strong(secret.expose())) {
            let advice = "letters, digits, dashes or underscores, as from `openssl rand -hex 32`.";
            return refuse("secret", &format!("A secret has at least {MIN_SECRET_CHARS} {advice}"));
        }
        if self.service_account.is_some() && self.is_public() {
            return refuse("serviceAccount", "A service account's client needs a secret or public keys.");
        }
        match (&self.jwks, &self.jwks_url) {
            (Some(_), Some(_)) => refuse("jwksUrl", "Give the client's keys in one way only."),
            (Some(jwks), None) => parse_keys(jwks).map(drop).or_else(|problem| refuse("jwks", &problem)),
            (None, Some(url)) if document_url(url).is_none() => refuse("jwksUrl", "Give an https URL."),
            (None, _) => Ok(()),
        }
    }

    fn secrets(&self) -> Object {
        self.secret.iter().map(|secret| ("secret".to_owned(), secret.expose().into())).collect()
    }

    fn destinations(&self) -> Vec<String> {
        self.jwks_url.iter().cloned().collect()
    }

    fn saved(db: &Db<'_>, client: &Stored<Self>, previous: Option<&Self>) -> Result<()> {
        if previous.is_some_and(|previous| previous.name != client.name) {
            return Err(Error::field("name", "The name is the client's id, so it cannot be changed."));
        }
        if client.service_account.is_some() && client.tenant == tenants::SHARED {
            return Err(Error::field("serviceAccount", "A service account's client belongs to its tenant."));
        }
        if entries::all::<Self>(db)?.iter().any(|other| other.name == client.name && other.id != client.id) {
            return Err(Error::Conflict(format!("The client id {} is taken.", client.name)));
        }
        // Whoever held the old credentials may have taken tokens with them.
        if previous.is_some_and(|old| {
            old.credentials() != client.credentials() || old.service_account != client.service_account
        }) {
            let delete = "DELETE FROM oauth_consents WHERE client_id = ? AND destination = ?";
            db.execute(delete, [&client.name, NO_REDIRECT])?;
        }
        Ok(())
    }
}

impl From<&Stored<OAuthClient>> for Client {
    fn from(entry: &Stored<OAuthClient>) -> Self {
        Self {
            id: entry.name.clone(),
            name: entry.title.as_ref().unwrap_or(&entry.name).clone(),
            source: Source::Configured,
            redirect_uris: entry.redirect_uris.clone(),
            is_public: entry.is_public(),
            tenant: entry.tenant.clone(),
            scope: entry.scope(),
            requires_dpop: entry.requires_dpop,
            refreshes: true,
            service_account: entry.service_account.clone(),
            secret_digest: entry.secret.as_ref().map(|secret| sha256(secret.expose())),
            keys: Keys::of(entry.jwks.clone(), entry.jwks_url.clone(), Reach::of(entry.trusted)),
        }
    }
}
