//! The link that signs a visitor in to the demo. It lives in that process alone, so no other server can have one.

use super::Accounts;
use super::sessions::{Authenticated, Authentication, Method};
use crate::error::{Error, Result};
use crate::store::{Secret, sha256};

pub(super) struct DemoLink {
    digest: Vec<u8>,
    user_id: String,
}

impl Accounts {
    /// Returns the secret that signs in as this user, any number of times.
    pub fn offer_demo(&self, user_id: String) -> Secret {
        let secret = Secret::random();
        *self.demo_link.lock() = Some(DemoLink { digest: sha256(secret.expose()).to_vec(), user_id });
        secret
    }

    pub fn enter_demo(&self, secret: &Secret) -> Result<Authenticated> {
        let link = self.demo_link.lock();
        let link = link.as_ref().filter(|link| link.digest == sha256(secret.expose())).ok_or_else(|| {
            Error::NotFound("This link is not for this demo. Each start prints a new one.".into())
        })?;
        Ok(Authenticated {
            user_id: link.user_id.clone(),
            authentication: Authentication::now(Method::DemoLink),
        })
    }
}
