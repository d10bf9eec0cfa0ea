//! Who is calling, and what they hold: tokens, outside issuers, roles and permissions.

pub mod accounts;
mod acting;
pub mod admins;
mod bearer;
mod claims;
mod directory;
pub mod dpop;
pub mod federation;
mod issuers;
pub mod management;
pub mod oauth;
mod owner;
mod permission;
mod principal;
mod remembered;
mod role;
pub mod signing;
pub mod tokens;
pub mod users;

use std::sync::Arc;

pub use self::acting::Acting;
use self::bearer::Bearer;
pub use self::bearer::{Audience, Presented};
pub use self::directory::Directory;
use self::dpop::{Proof, Replays};
pub use self::issuers::Issuer;
pub use self::owner::Owner;
pub use self::permission::Permission;
pub use self::principal::{Caller, Grants, Principal};
pub use self::remembered::Remembered;
pub use self::role::{Role, check_scopes};
use self::signing::Signer;
use crate::error::{Error, Result};
use crate::outbound::Outbound;
use crate::store::{Cached, Store, sha256};
use crate::time::Timestamp;

const MAX_TOKEN_BYTES: usize = 32 * 1024;

#[derive(Clone)]
pub struct Identity {
    pub directory: Cached<Directory>,
    pub signer: Signer,
    replays: Arc<Replays>,
    outbound: Outbound,
}

impl Identity {
    pub fn new(store: &Store, outbound: Outbound) -> Result<Self> {
        Ok(Self {
            directory: Cached::new(store)?,
            signer: Signer::new(store)?,
            replays: Arc::default(),
            outbound,
        })
    }

    pub async fn authenticate(&self, presented: Presented<'_>) -> Result<Arc<Principal>> {
        let directory = self.directory.current().await?;
        let (token, digest) = (presented.token, sha256(presented.token));
        let bearer = match directory.known_token(&digest).filter(|known| Timestamp::now() < known.expires_at)
        {
            Some(known) => known,
            None if token.len() > MAX_TOKEN_BYTES => {
                let limit = MAX_TOKEN_BYTES >> 10;
                return Err(Error::Unauthenticated(format!(
                    "A token has at most {limit} KiB. Have its issuer put fewer claims in it."
                )));
            }
            None if token.starts_with(tokens::PREFIX) => {
                return Err(Error::Unauthenticated("The token is unknown, expired or revoked.".into()));
            }
            None => {
                let verified = Box::pin(self.verify(&directory, &presented)).await?;
                directory.remember_token(digest, verified.clone());
                verified
            }
        };
        bearer.admit(&presented)
    }

    /// Refuses a proof that has been used before.
    pub fn spend(&self, proof: &Proof) -> Result<()> {
        self.replays.spend("DPoP proof", proof.once)
    }

    /// By key and not by `iss`, so that an issuer entry for Toolgate itself lets in no token for an upstream.
    async fn verify(&self, directory: &Directory, presented: &Presented<'_>) -> Result<Bearer> {
        let Presented { token, site, .. } = presented;
        if self.signer.is_named_by(token).await? {
            return oauth::access::verify(directory, &self.signer, site, token).await;
        }
        issuers::verify(directory, &self.outbound, token).await
    }
}
