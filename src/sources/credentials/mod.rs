//! The tokens that resources are sent: Toolgate's own, an outside server's, and those of people's accounts.
//!
//! A token serves one version of one resource, and one subject. It is kept until near its end and fetched
//! by one request at a time. Finding a kept one touches neither SQLite nor the network.

mod authority;
mod connect;
mod connections;
mod credential;
mod dpop;
mod endpoint;
mod exchange;
mod registration;
mod request;
mod step;
mod token;
mod turns;

use std::sync::{Arc, Weak};

use quick_cache::sync::Cache;

pub use self::connect::Callback;
pub use self::connections::Connection;
pub(super) use self::credential::Credential;
use self::request::CacheKey;
pub(super) use self::request::{Delegation, Subject, TokenRequest};
pub use self::step::StepTokens;
use self::token::Token;
use self::turns::Turns;
use super::Failure;
use crate::error::Error;
use crate::identity::{Directory, Identity};
use crate::outbound::Outbound;
use crate::store::Store;

const MAX_KEPT_TOKENS: usize = 50_000;

pub struct Credentials {
    store: Store,
    identity: Identity,
    outbound: Outbound,
    /// Toolgate's own URL, which is the `iss` of its tokens.
    site_url: String,
    tokens: Cache<CacheKey, Kept>,
    turns: Turns,
    authorities: authority::Authorities,
    attempts: connect::Attempts,
}

#[derive(Clone)]
struct Kept {
    token: Arc<Token>,
    /// As it was before the token was fetched.
    directory: Weak<Directory>,
}

impl Credentials {
    pub fn new(store: Store, identity: Identity, outbound: Outbound, site_url: &str) -> Arc<Self> {
        Arc::new(Self {
            store,
            identity,
            outbound,
            site_url: site_url.to_owned(),
            tokens: Cache::new(MAX_KEPT_TOKENS),
            turns: Turns::default(),
            authorities: Cache::new(authority::MAX_KEPT),
            attempts: Cache::new(connect::MAX_ATTEMPTS),
        })
    }

    /// Recovering a user ends their connections, so an account's token is read again once the directory changes.
    async fn kept(&self, request: &TokenRequest) -> Result<Option<Arc<Token>>, Error> {
        let Some(Kept { token, directory }) = self.tokens.get(&request.key) else { return Ok(None) };
        let may_have_ended = matches!(request.subject, Subject::Account(_))
            && directory.as_ptr() != Arc::as_ptr(&self.identity.directory.current().await?);
        Ok((token.is_fresh() && !may_have_ended).then_some(token))
    }

    /// A token other than `refused`, which the resource would not take.
    async fn renew(
        self: &Arc<Self>,
        request: &TokenRequest,
        refused: Option<Arc<Token>>,
    ) -> Result<Arc<Token>, Failure> {
        let turn = self.turns.wait(&request.key.holder).await;
        match self.kept(request).await? {
            Some(kept) if !refused.as_ref().is_some_and(|refused| kept.is(refused)) => return Ok(kept),
            _ => self.tokens.remove(&request.key),
        };
        let (credentials, request) = (self.clone(), request.clone());
        // On a task of its own: a rotated refresh token must be stored even if the call is cancelled.
        let fetch = async move {
            let _turn = turn;
            let directory = Arc::downgrade(&credentials.identity.directory.current().await?);
            let token = Arc::new(match &request.subject {
                Subject::Toolgate => credentials.own_token(&request.resource).await?,
                Subject::User(delegation) => credentials.exchange(&request.resource, delegation).await?,
                Subject::Account(owner) => {
                    credentials.account_token(&request.resource, owner.as_ref(), refused.as_deref()).await?
                }
            });
            credentials.tokens.insert(request.key, Kept { token: token.clone(), directory });
            Ok(token)
        };
        tokio::task::spawn_local(fetch).await.map_err(Error::from)?
    }
}
