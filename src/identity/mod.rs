//! Who is calling, and what they hold: tokens, outside issuers, roles and permissions.

pub mod accounts;
pub mod admins;
mod claims;
mod directory;
pub mod federation;
mod issuers;
pub mod management;
mod owner;
mod permission;
mod principal;
mod role;
pub mod signing;
pub mod tokens;
pub mod users;

use std::sync::Arc;

pub use self::directory::Directory;
pub use self::issuers::Issuer;
pub use self::owner::Owner;
pub use self::permission::Permission;
pub use self::principal::{Caller, Grants, Principal};
pub use self::role::Role;
use self::signing::Signer;
use crate::error::{Error, Result};
use crate::outbound::Outbound;
use crate::store::{Cached, Store, sha256};
use crate::time::Timestamp;

const MAX_TOKEN_BYTES: usize = 32 * 1024;

/// Where a token is presented.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    Mcp,
    Api,
}

/// What a checked token stands for.
#[derive(Clone)]
struct Bearer {
    principal: Arc<Principal>,
    api: bool,
    expires_at: Timestamp,
}

#[derive(Clone)]
pub struct Identity {
    pub directory: Cached<Directory>,
    pub signer: Signer,
    outbound: Outbound,
}

impl Identity {
    pub fn new(store: &Store, outbound: Outbound) -> Result<Self> {
        Ok(Self { directory: Cached::new(store)?, signer: Signer::new(store)?, outbound })
    }

    pub async fn authenticate(&self, token: &str, audience: Audience) -> Result<Arc<Principal>> {
        let directory = self.directory.current().await?;
        let digest = sha256(token);
        let bearer = match directory.known_token(&digest).filter(|known| Timestamp::now() < known.expires_at)
        {
            Some(known) => known,
            None if token.starts_with(tokens::PREFIX) || token.len() > MAX_TOKEN_BYTES => {
                return Err(Error::Unauthenticated("The token is unknown, expired or revoked.".into()));
            }
            None => {
                let verified = Box::pin(issuers::verify(&directory, &self.outbound, token)).await?;
                directory.remember_token(digest, verified.clone());
                verified
            }
        };
        if audience == Audience::Api && !bearer.api {
            let advice =
                "This token is good for /mcp only. `toolgate token --api` makes one for the REST API.";
            return Err(Error::Unauthenticated(advice.into()));
        }
        Ok(bearer.principal)
    }
}
