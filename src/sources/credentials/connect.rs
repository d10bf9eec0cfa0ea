//! Connecting an account: the authorization code flow with PKCE, towards a resource's server.
//!
//! A link names its person without revealing them, and is no credential. The flow is started and
//! finished only for an [`Owner`] whom the browser has signed in as.

use std::sync::Arc;
use std::time::Duration;

use aws_lc_rs::hmac;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde::Deserialize;
use url::Url;

use super::authority::{OFFLINE_ACCESS, PKCE};
use super::connections::Account;
use super::endpoint::{TokenEndpoint, quote};
use super::registration::server_name;
use super::request::account_holder;
use super::{Credentials, dpop};
use crate::catalog::Resource;
use crate::error::{Error, Result};
use crate::identity::Owner;
use crate::sources::{Code, Failure};
use crate::store::{Secret, sha256};
use crate::time::Timestamp;

pub(super) const MAX_ATTEMPTS: usize = 10_000;
const ATTEMPT_LIFETIME: Duration = Duration::from_secs(15 * 60);

/// Each person's latest, by the resource's id. One that has expired stays, as a sign that it went wrong.
pub(super) type Attempts = quick_cache::sync::Cache<(String, Owner), Arc<Attempt>>;

pub struct Attempt {
    pub resource: Arc<Resource>,
    pub owner: Owner,
    state_digest: [u8; 32],
    verifier: Secret,
    endpoint: TokenEndpoint,
    issuer: Option<String>,
    /// The server has promised to name itself in its answer (RFC 9207).
    names_itself: bool,
    expires_at: Timestamp,
}

/// The query that an authorization server sends the browser back with.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Callback {
    state: String,
    code: String,
    iss: Option<String>,
    error: Option<String>,
    error_description: Option<String>,
}

impl Callback {
    /// Unchecked, and good only for finding the resource.
    pub fn resource_id(&self) -> &str {
        self.state.split('.').next().unwrap_or_default()
    }
}

impl Credentials {
    pub fn connect_path(&self, resource: &Resource, owner: &Owner) -> String {
        format!("/connect/{}?for={}", resource.id, self.pseudonym(resource, owner))
    }

    pub(super) fn connect_url(&self, resource: &Resource, owner: &Owner) -> String {
        format!("{}{}", self.site_url, self.connect_path(resource, owner))
    }

    /// What stands for a person in their link.
    pub fn pseudonym(&self, resource: &Resource, owner: &Owner) -> String {
        let tag =
            hmac::sign(&self.store.sealer().signing_key("connect link"), &account_holder(resource, owner));
        hex::encode(&tag.as_ref()[..16])
    }

    pub(super) fn connection_required(&self, resource: &Resource, owner: &Owner, problem: &str) -> Failure {
        let url = self.connect_url(resource, owner);
        let signing_in = match owner.outside_issuer() {
            Some(issuer) => {
                format!(
                    "Sign in there through {issuer}; if that is not offered, an admin must add it as an identity provider."
                )
            }
            None => "Sign in there as the user whose token this is; if that user has no password yet, \
                an admin makes a link to set one with `toolgate recover --user NAME`."
                .to_owned(),
        };
        let message =
            format!("{problem} Open {url} in a browser to connect it, then try again. {signing_in}");
        Failure::new(Code::ConnectionRequired, message).with("url", url)
    }

    /// Returns where to send the browser.
    pub async fn start_connecting(&self, resource: &Arc<Resource>, owner: &Owner) -> Result<Url> {
        let authority = self.authority(resource).await?;
        let server = &authority.server;
        let lacks = |what: &str| {
            Error::Upstream(format!("The authorization server of {} does not offer {what}.", resource.name))
        };
        let mut url = server.authorization_endpoint.clone().ok_or_else(|| lacks("a sign-in for people"))?;
        if !server.has_pkce() {
            return Err(lacks("PKCE. An admin who trusts it can set `authorization_url` and `token_url`"));
        }
        let key = (resource.id.clone(), owner.clone());
        let endpoint =
            authority.endpoint(self.client_at(resource, &authority, self.attempts.contains_key(&key)).await?);
        let (state, verifier) = (format!("{}.{}", resource.id, Secret::random().expose()), Secret::random());
        // OpenID providers ignore `offline_access` unless they are told to ask for consent.
        let is_offline = authority.scopes.iter().any(|scope| scope == OFFLINE_ACCESS);
        let prompt =
            if is_offline && !resource.oauth_parameters.contains_key("prompt") { "consent" } else { "" };
        url.query_pairs_mut().extend_pairs(endpoint.parameters(
            resource,
            &[
                ("response_type", "code"),
                ("client_id", &endpoint.client.id),
                ("redirect_uri", &self.redirect_uri(&server_name(&endpoint.url))),
                ("scope", &authority.scopes.join(" ")),
                ("state", &state),
                ("code_challenge", &BASE64_URL_SAFE_NO_PAD.encode(sha256(verifier.expose()))),
                ("code_challenge_method", PKCE),
                ("prompt", prompt),
            ],
        ));
        let attempt = Attempt {
            resource: resource.clone(),
            owner: owner.clone(),
            state_digest: sha256(state),
            verifier,
            endpoint,
            issuer: server.issuer.clone(),
            names_itself: server.authorization_response_iss_parameter_supported,
            expires_at: Timestamp::now() + ATTEMPT_LIFETIME,
        };
        self.attempts.insert(key, Arc::new(attempt));
        Ok(url)
    }

    /// Ends the attempt that `callback` answers, if one of `owners` started it: those whom the browser is signed in as.
    pub fn take_attempt(
        &self,
        resource: &Resource,
        owners: &[Owner],
        callback: &Callback,
    ) -> Option<Arc<Attempt>> {
        let is_answered = |attempt: &Arc<Attempt>| attempt.state_digest == sha256(&callback.state);
        let take =
            |owner: &Owner| self.attempts.remove_if(&(resource.id.clone(), owner.clone()), is_answered);
        let (_, attempt) = owners.iter().find_map(take)?;
        let is_current = attempt.resource.connection_terms() == resource.connection_terms();
        (is_current && Timestamp::now() < attempt.expires_at).then_some(attempt)
    }

    /// `server` ends the path that the browser came back to.
    pub async fn finish_connecting(
        &self,
        attempt: &Attempt,
        server: &str,
        callback: &Callback,
    ) -> Result<()> {
        let resource = &attempt.resource;
        attempt.check(server, callback)?;
        let key = dpop::key_for(resource, None)?;
        let grant = [
            ("grant_type", "authorization_code"),
            ("code", &callback.code),
            ("redirect_uri", &self.redirect_uri(server)),
            ("code_verifier", attempt.verifier.expose()),
        ];
        let grant = self.ask_for_token(resource, &attempt.endpoint, &grant, key.as_ref()).await;
        if grant.as_ref().is_err_and(|refusal| refusal.code == "invalid_client") {
            self.forget_client(resource, &attempt.endpoint.client).await?;
        }
        let account = Account::new(attempt.endpoint.clone(), grant?, key.as_deref());
        self.save_account(resource, &attempt.owner, account).await
    }
}

impl Attempt {
    /// Who answered comes first: nothing that another server says is believed, not even an error.
    fn check(&self, server: &str, callback: &Callback) -> Result<()> {
        let is_its_issuer = match (&callback.iss, &self.issuer) {
            (Some(named), Some(expected)) => named == expected,
            _ => !self.names_itself,
        };
        let name = &self.resource.name;
        if !is_its_issuer || server != server_name(&self.endpoint.url) {
            return Err(Error::Forbidden(format!(
                "The answer did not come from the authorization server of {name}."
            )));
        }
        match callback.error.as_deref() {
            None if callback.code.is_empty() => {
                Err(Error::invalid("The answer holds no authorization code."))
            }
            None => Ok(()),
            Some("access_denied") => Err(Error::Forbidden(format!("Access to {name} was not granted."))),
            Some(error) => {
                let reason = quote(callback.error_description.as_deref().unwrap_or(error));
                Err(Error::Upstream(format!("The authorization server of {name} answered: {reason}")))
            }
        }
    }
}
