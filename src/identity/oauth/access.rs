//! Access tokens for MCP clients (RFC 9068), and who they stand for now.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use chrono::DateTime;
use serde::{Deserialize, Serialize};

use super::{Endpoint, OAuthClient, Scope, Source};
use crate::error::Result;
use crate::identity::bearer::refused;
use crate::identity::signing::{ACCESS_TOKEN, Signer};
use crate::identity::{Bearer, Directory, Principal};
use crate::store::Db;
use crate::store::entries::{self, Stored};
use crate::time::Timestamp;

#[derive(Serialize, Deserialize)]
pub(super) struct Claims {
    pub iss: String,
    pub sub: String,
    pub aud: String,
    pub client_id: String,
    pub scope: Scope,
    pub iat: i64,
    pub exp: i64,
    pub jti: String,
    /// The id of the consent. No token for an upstream has it, so none passes here, whatever its audience.
    pub consent: String,
    /// The id of the grant, unless a service account's client took the token.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sid: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cnf: Option<Confirmation>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Confirmation {
    pub jkt: String,
}

/// The directory's part in checking a token. Issuing one changes none of it.
#[derive(Default)]
pub struct Standing {
    /// By client id.
    pub(super) clients: HashMap<String, Stored<OAuthClient>>,
    /// The ids of consents, grants and tokens whose tokens would otherwise still be good.
    revoked: HashSet<String>,
}

impl Standing {
    pub fn load(db: &Db<'_>) -> Result<Self> {
        let clients = entries::all::<OAuthClient>(db)?.into_iter();
        let mut revoked = db.prepare_cached("SELECT id FROM oauth_revocations WHERE expires_at > ?")?;
        Ok(Self {
            clients: clients.map(|client| (client.value.name.clone(), client)).collect(),
            revoked: revoked.query_map([Timestamp::now()], |row| row.get(0))?.collect::<Result<_, _>>()?,
        })
    }
}

impl Claims {
    pub async fn verify(signer: &Signer, issuer: &str, token: &str) -> Result<Self> {
        let claims: Self = signer.verify(ACCESS_TOKEN, token).await?;
        if claims.iss != issuer {
            return Err(refused("was issued under another address"));
        }
        Ok(claims)
    }

    pub fn token_type(&self) -> &'static str {
        if self.cnf.is_some() { "DPoP" } else { "Bearer" }
    }

    pub fn bearer(&self, directory: &Directory) -> Result<Bearer> {
        let endpoint = self.aud.strip_prefix(&self.iss).and_then(Endpoint::at);
        let endpoint = endpoint.ok_or_else(|| refused("was issued for another audience"))?;
        let expires_at =
            DateTime::from_timestamp(self.exp, 0).map(Timestamp).filter(|end| Timestamp::now() < *end);
        let expires_at = expires_at.ok_or_else(|| refused("has expired"))?;
        let standing = &directory.oauth;
        let is_revoked =
            [&self.jti, &self.consent].into_iter().chain(&self.sid).any(|id| standing.revoked.contains(id));
        let user = directory.principal_of(&self.sub).filter(|_| !is_revoked);
        let user = user.ok_or_else(|| refused("has been revoked"))?;
        let limit = match Source::of(&self.client_id) {
            Source::Configured => standing.clients.get(&self.client_id).map(|client| client.scope()),
            Source::Document | Source::Registered => Some(Scope::All),
        };
        let limit = limit.ok_or_else(|| refused("belongs to a client that has been deleted"))?;
        let principal = Principal {
            client_id: Some(self.client_id.clone()),
            client_scope: self.scope.intersect(&limit),
            ..(*user).clone()
        };
        let key = self.cnf.as_ref().map(|confirmation| confirmation.jkt.clone());
        Ok(Bearer { endpoint: Some(endpoint), key, ..Bearer::new(Arc::new(principal), false, expires_at) })
    }
}

pub(in crate::identity) async fn verify(
    directory: &Directory,
    signer: &Signer,
    issuer: &str,
    token: &str,
) -> Result<Bearer> {
    Claims::verify(signer, issuer, token).await?.bearer(directory)
}
