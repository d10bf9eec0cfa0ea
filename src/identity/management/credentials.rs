//! Tokens, consents and recovery links. Each gives up to all that its user holds.

use super::{Manager, visible_user};
use crate::error::{Error, Result};
use crate::identity::accounts::links::{Issued, Link, Purpose};
use crate::identity::oauth::consents::{self, Consent};
use crate::identity::tokens::{self, IssuedToken, NewToken};
use crate::identity::users::UserKind;

impl Manager<'_> {
    /// For the manager themselves, or for a service account.
    pub fn issue_token(&self, user_id: &str, new: NewToken) -> Result<IssuedToken> {
        let user = self.user(user_id)?;
        if user.kind == UserKind::Person && user.id != self.principal.id {
            return Err(Error::Forbidden("People make their own tokens, at /account.".into()));
        }
        tokens::issue(self.db, user_id, new, self.principal.api_token_expires_at)
    }

    /// Returns its name.
    pub fn revoke_token(&self, id: &str) -> Result<String> {
        let owner = tokens::get(self.db, id)?.user_id;
        visible_user(self.db, self.principal, &owner).map_err(|_| Error::not_found("token"))?;
        tokens::revoke(self.db, &self.user(&owner)?.id, id)
    }

    pub fn withdraw_consent(&self, id: &str) -> Result<Consent> {
        let consent =
            consents::withdraw(self.db, id, |consent| self.principal.author().sees(&consent.tenant))?;
        // A refusal undoes the withdrawal.
        self.user(&consent.user_id).map(|_| consent)
    }

    pub fn recovery_link(&self, user_id: &str) -> Result<Issued> {
        let user = self.user(user_id)?;
        // Otherwise a stolen session or token could replace the password and the second factor.
        if user.id == self.principal.id {
            return Err(Error::Forbidden(
                "Change your own password at /account, or ask another admin.".into(),
            ));
        }
        if user.kind == UserKind::Service || user.issuer.is_some() || user.disabled {
            return Err(Error::Conflict(
                "Only an enabled person who signs in with a password can be sent one.".into(),
            ));
        }
        let link = Link::new(Purpose::Recovery, &user.tenant, &user.name);
        Link { made_by: Some(self.principal.id.clone()), ..link }.issue(self.db)
    }
}
