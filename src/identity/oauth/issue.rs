//! The token endpoint's three grants.

use std::net::IpAddr;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde::Serialize;
use serde_json::json;

use super::access::{Claims, Confirmation};
use super::consents::{self, Consent, Subject};
use super::error::Result;
use super::grants::{self, Grant};
use super::ticket::Ticket;
use super::{AuthorizationServer, Client, Code, Endpoint, OAuthSettings, Refusal, Scope, activity};
use crate::activity::Outcome;
use crate::identity::dpop::Proof;
use crate::identity::signing::ACCESS_TOKEN;
use crate::identity::users::{self, UserKind};
use crate::store::{Db, new_id, sha256};
use crate::time::Timestamp;

/// What a client presents.
pub enum GrantType {
    Code { code: String, verifier: String, redirect_uri: Option<String> },
    Refresh { token: String },
    ClientCredentials,
}

pub struct TokenRequest {
    /// Already authenticated.
    pub client: Client,
    pub grant: GrantType,
    pub endpoint: Option<Endpoint>,
    pub scope: Scope,
    pub proof: Option<Proof>,
    pub ip: Option<IpAddr>,
}

#[derive(Serialize)]
pub struct Tokens {
    access_token: String,
    token_type: &'static str,
    expires_in: u64,
    scope: Scope,
    #[serde(skip_serializing_if = "Option::is_none")]
    refresh_token: Option<String>,
}

/// What an access token is about to say.
struct Access {
    consent: Consent,
    endpoint: Endpoint,
    scope: Scope,
}

impl AuthorizationServer {
    pub async fn issue(&self, request: TokenRequest) -> Result<Tokens> {
        if request.client.requires_dpop && request.proof.is_none() {
            return Err(Code::InvalidDpopProof.because("This client must send a DPoP proof."));
        }
        let (action, (access, grant)) = match &request.grant {
            GrantType::Code { code, .. } => ("redeemCode", self.redeem(code, &request).await?),
            GrantType::Refresh { token } => ("refreshToken", self.redeem(token, &request).await?),
            GrantType::ClientCredentials => {
                ("useClientCredentials", (self.act_as_account(&request).await?, None))
            }
        };
        let Access { consent, endpoint, scope } = access;
        let (now, expires_in) =
            (Timestamp::now().0.timestamp(), self.settings.access_token_lifetime.as_secs());
        let claims = Claims {
            iss: self.issuer.clone(),
            sub: consent.user_id.clone(),
            aud: format!("{}{}", self.issuer, endpoint.path()),
            client_id: consent.client_id.clone(),
            scope: scope.clone(),
            iat: now,
            exp: now + expires_in as i64,
            jti: new_id(),
            consent: consent.id.clone(),
            sid: grant.as_ref().map(|grant| grant.id.clone()),
            cnf: request.proof.map(|proof| Confirmation { jkt: proof.key }),
        };
        let token_type = claims.token_type();
        let access_token = self.identity.signer.sign(ACCESS_TOKEN, &claims).await?;
        let details = json!({ "endpoint": endpoint, "scope": scope, "type": token_type });
        self.record(activity(action, &consent, request.ip), details).await?;
        let refresh_token =
            grant.filter(|_| request.client.refreshes).map(|it| self.tickets.write(&it.id, it.generation));
        Ok(Tokens { access_token, token_type, expires_in, scope, refresh_token })
    }

    /// Takes a code or a refresh token. A request that is refused for any reason but reuse leaves it good.
    async fn redeem(&self, ticket: &str, request: &TokenRequest) -> Result<(Access, Option<Grant>)> {
        let is_code = matches!(request.grant, GrantType::Code { .. });
        let ticket = self.tickets.read(ticket).filter(|it| it.is_code() == is_code).ok_or_else(ended)?;
        let id = ticket.grant_id.clone();
        let grant = self.store().read(move |db| grants::get(db, &id)).await?.ok_or_else(ended)?;
        check_holder(&grant, request)?;
        let user = self.identity.directory.current().await?.principal_of(&grant.consent.user_id);
        let scope = request
            .client
            .grantable(&narrowed(&grant.terms.scope, &request.scope)?, &*user.ok_or_else(ended)?);
        let endpoint = target(Endpoint(grant.consent.endpoint.clone()), request.endpoint.as_ref())?;
        self.spend_proof(request)?;

        // A client with credentials is known by them. Any other's refresh tokens are bound to its key.
        let key = request.proof.as_ref().filter(|_| request.client.is_public).map(|proof| proof.key.clone());
        let settings = self.settings.clone();
        match self.store().write(move |db| advance(db, &ticket, key, &settings)).await? {
            Advance::Renewed(grant) => {
                Ok((Access { consent: grant.consent.clone(), endpoint, scope }, Some(*grant)))
            }
            Advance::Ended => Err(ended()),
            Advance::Reused => Err(self.end_reused(grant, is_code, request.ip).await?),
        }
    }

    /// One of the two who used the ticket stole it, and there is no telling which.
    async fn end_reused(&self, grant: Grant, is_code: bool, ip: Option<IpAddr>) -> Result<Refusal> {
        let Grant { id, consent, .. } = grant;
        self.identity.directory.change(move |db| grants::revoke(db, &id)).await?;
        let noun = if is_code { "code" } else { "refresh token" };
        let mut activity = activity("detectReuse", &consent, ip);
        activity.outcome = Outcome::Denied;
        self.record(activity, json!({ "reused": noun })).await?;
        Ok(Code::InvalidGrant.because(format!("The {noun} was used before, so this sign-in has ended.")))
    }

    async fn act_as_account(&self, request: &TokenRequest) -> Result<Access> {
        let (tenant, name) = (request.client.tenant.clone(), request.client.service_account.clone());
        let user = self.store().read(move |db| users::find(db, &tenant, &name.unwrap_or_default())).await?;
        let directory = self.identity.directory.current().await?;
        let account = user.filter(|user| user.kind == UserKind::Service);
        let account = account.and_then(|user| directory.principal_of(&user.id)).ok_or_else(|| {
            Code::UnauthorizedClient
                .because("Only a client of an enabled service account can use this grant.")
        })?;
        self.spend_proof(request)?;
        let scope = request.client.grantable(&request.scope, &account);
        let endpoint = request.endpoint.clone().unwrap_or_default();
        let subject =
            Subject::new(&account.id, &request.client, consents::NO_REDIRECT.into(), Endpoint::default());
        let limit = request.client.scope.clone();
        let consent = self.store().write(move |db| consents::give(db, &subject, &limit)).await?;
        Ok(Access { consent, endpoint, scope })
    }

    fn spend_proof(&self, request: &TokenRequest) -> Result<()> {
        let spent = request.proof.iter().try_for_each(|proof| self.identity.spend(proof));
        spent.map_err(|error| Code::InvalidDpopProof.blame(error))
    }
}

fn check_holder(grant: &Grant, request: &TokenRequest) -> Result<()> {
    let refuse = |problem| Err(Code::InvalidGrant.because(problem));
    let terms = &grant.terms;
    if grant.consent.client_id != request.client.id {
        return refuse("The grant belongs to another client.");
    }
    if terms.key.is_some() && terms.key.as_ref() != request.proof.as_ref().map(|proof| &proof.key) {
        return refuse("The grant is bound to a DPoP key. Send a proof of that key.");
    }
    let GrantType::Code { verifier, redirect_uri, .. } = &request.grant else { return Ok(()) };
    if BASE64_URL_SAFE_NO_PAD.encode(sha256(verifier)) != terms.code_challenge {
        return refuse("`code_verifier` does not match the request's `code_challenge`.");
    }
    if terms.redirect_uri.is_some() && terms.redirect_uri != *redirect_uri {
        return refuse("`redirect_uri` must be exactly that of the authorization request.");
    }
    Ok(())
}

fn narrowed(granted: &Scope, requested: &Scope) -> Result<Scope> {
    if *requested == Scope::All || granted.covers(requested) {
        return Ok(granted.intersect(requested));
    }
    Err(Code::InvalidScope.because("`scope` is wider than what was granted. Ask the user again."))
}

fn target(granted: Endpoint, requested: Option<&Endpoint>) -> Result<Endpoint> {
    match requested {
        None => Ok(granted),
        Some(requested) if granted.includes(requested.toolset()) => Ok(requested.clone()),
        Some(_) => Err(Code::InvalidTarget.because(format!("The grant is for {} only.", granted.path()))),
    }
}

enum Advance {
    Renewed(Box<Grant>),
    Reused,
    Ended,
}

/// Decides inside the write, so that of two requests with one ticket only one is the first.
fn advance(
    db: &Db<'_>,
    ticket: &Ticket,
    key: Option<String>,
    settings: &OAuthSettings,
) -> crate::error::Result<Advance> {
    let Some(mut grant) = grants::get(db, &ticket.grant_id)? else { return Ok(Advance::Ended) };
    let now = Timestamp::now();
    let is_in_grace = !ticket.is_code()
        && ticket.generation + 1 == grant.generation
        && now < grant.renewed_at + settings.refresh_grace;
    // A ticket is ahead of its row after a backup has been restored.
    if ticket.generation >= grant.generation {
        if !ticket.is_code() && grant.renewed_at + settings.refresh_token_lifetime <= now {
            return Ok(Advance::Ended);
        }
        (grant.generation, grant.renewed_at, grant.terms.key) = (ticket.generation + 1, now, key);
    } else if !is_in_grace {
        return Ok(Advance::Reused);
    }
    grants::renew(db, &grant, settings)?;
    Ok(Advance::Renewed(Box::new(grant)))
}

fn ended() -> Refusal {
    Code::InvalidGrant.because("The grant is unknown, expired or revoked. Sign in again.")
}
