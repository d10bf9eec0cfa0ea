//! What a client may do about a token that it holds: revoke it (RFC 7009) or ask about it (RFC 7662).

use std::net::IpAddr;

use serde_json::{Value, json};

use super::access::Claims;
use super::error::Result;
use super::grants::{self, Grant};
use super::{AuthorizationServer, Client, Source, activity, consents};
use crate::error::Error;
use crate::identity::signing::MAX_TOKEN_LIFETIME;
use crate::identity::{Bearer, Directory};
use crate::store::Db;
use crate::time::Timestamp;

/// A token that is in force.
enum Held {
    Access(Box<Claims>, Bearer),
    /// With whether it is the latest of its grant.
    Refresh(Box<Grant>, bool),
}

impl AuthorizationServer {
    /// A refresh token ends with all the tokens of its sign-in. Any token but the client's own is left alone.
    pub async fn revoke(&self, client: &Client, token: &str, ip: Option<IpAddr>) -> Result<()> {
        let directory = &self.identity.directory;
        let (noun, consent) = match self.find(&*directory.current().await?, token).await? {
            Some(Held::Access(claims, _)) if claims.client_id == client.id => {
                let revoke = move |db: &Db<'_>| {
                    let insert = "INSERT OR IGNORE INTO oauth_revocations VALUES (?, ?)";
                    db.execute(insert, (&claims.jti, Timestamp::now() + MAX_TOKEN_LIFETIME))?;
                    consents::get(db, &claims.consent)
                };
                ("access token", directory.change(revoke).await?)
            }
            Some(Held::Refresh(grant, _)) if grant.consent.client_id == client.id => {
                let revoke = move |db: &Db<'_>| grants::revoke(db, &grant.id).map(|()| Some(grant.consent));
                ("refresh token", directory.change(revoke).await?)
            }
            _ => return Ok(()),
        };
        let Some(consent) = consent else { return Ok(()) };
        Ok(self.record(activity("revokeToken", &consent, ip), json!({ "revoked": noun })).await?)
    }

    /// A client learns of its own tokens. One that an admin made also learns of its tenant's access tokens.
    pub async fn introspect(&self, client: &Client, token: &str) -> Result<Value> {
        let directory = self.identity.directory.current().await?;
        let oversees =
            |tenant| client.source == Source::Configured && !client.is_public && client.serves(tenant);
        let found = self.find(&directory, token).await?;
        Ok(match &found {
            Some(Held::Access(claims, Bearer { principal, .. }))
                if claims.client_id == client.id || oversees(&principal.tenant) =>
            {
                let mut answer = json!(claims);
                answer["active"] = true.into();
                answer["token_type"] = claims.token_type().into();
                answer["username"] = principal.name.as_str().into();
                answer["scope"] = json!(principal.client_scope.clone().held_by(principal));
                answer
            }
            Some(Held::Refresh(grant, true)) if grant.consent.client_id == client.id => json!({
                "active": true,
                "iss": self.issuer,
                "sub": grant.consent.user_id,
                "username": grant.consent.user,
                "client_id": client.id,
                "scope": grant.terms.scope,
                "exp": (grant.renewed_at + self.settings.refresh_token_lifetime).0.timestamp(),
            }),
            _ => json!({ "active": false }),
        })
    }

    async fn find(&self, directory: &Directory, token: &str) -> Result<Option<Held>> {
        if let Some(ticket) = self.tickets.read(token).filter(|ticket| !ticket.is_code()) {
            let grant = self.store().read(move |db| grants::get(db, &ticket.grant_id)).await?;
            return Ok(grant.map(|grant| {
                let is_latest = ticket.generation >= grant.generation;
                Held::Refresh(Box::new(grant), is_latest)
            }));
        }
        let claims = Claims::verify(&self.identity.signer, &self.issuer, token).await;
        match claims.and_then(|claims| Ok((claims.bearer(directory)?, claims))) {
            Ok((bearer, claims)) => Ok(Some(Held::Access(Box::new(claims), bearer))),
            Err(Error::Unauthenticated(_)) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }
}
