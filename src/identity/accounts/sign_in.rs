//! Signing in with a password, and then a code if the user has set one up.

use std::net::IpAddr;

use super::sessions::{Authenticated, Authentication, Method};
use super::{Accounts, familiar, passwords, totp};
use crate::error::{Error, Result};
use crate::identity::users::{self, User};
use crate::store::{Db, Secret, tenants};

pub enum Progress {
    Done(Authenticated),
    /// Holds the ticket for [`Accounts::finish_sign_in`].
    NeedsCode(Secret),
}

impl Accounts {
    /// `browser` is the visitor's cookie.
    pub async fn sign_in(
        &self,
        browser: &Secret,
        tenant: &str,
        name: &str,
        password: Secret,
        ip: Option<IpAddr>,
    ) -> Result<Progress> {
        let user = self.check_password(tenant, name, password, ip).await?;
        let user = user.ok_or_else(|| Error::Forbidden("The name or the password is wrong.".into()))?;
        if !user.has_totp {
            let authentication = Authentication::now(Method::Password);
            return Ok(Progress::Done(Authenticated { user_id: user.id, authentication }));
        }
        let ticket = Secret::random();
        self.awaiting_code.put(browser, &ticket, user);
        Ok(Progress::NeedsCode(ticket))
    }

    pub async fn finish_sign_in(
        &self,
        browser: &Secret,
        ticket: &Secret,
        code: Secret,
        ip: Option<IpAddr>,
    ) -> Result<Authenticated> {
        let user = self.awaiting_code.get(browser, ticket)?;
        let method = self.check_code(&user, code, ip).await?;
        self.awaiting_code.take(browser, ticket)?;
        Ok(Authenticated { user_id: user.id, authentication: Authentication::now(method) })
    }

    /// None alike for a wrong password, a disabled user and one who does not exist.
    pub(super) async fn check_password(
        &self,
        tenant: &str,
        name: &str,
        password: Secret,
        ip: Option<IpAddr>,
    ) -> Result<Option<User>> {
        let who = (tenant.to_owned(), name.to_owned());
        let find = move |db: &Db<'_>| {
            let user = users::find(db, &who.0, &who.1)?;
            let hash = user.as_ref().map(|user| passwords::stored(db, &user.id)).transpose()?;
            let is_familiar =
                user.as_ref().zip(ip).map_or(Ok(false), |(user, ip)| familiar::includes(db, &user.id, ip))?;
            Ok((user, hash.flatten(), is_familiar))
        };
        let (user, hash, is_familiar) = self.store().read(find).await?;
        let guess = self.throttle.password(tenant, name, ip, is_familiar)?;
        let matches = self.hasher.verify(password, hash).await?;
        let reason = match &user {
            Some(user) if user.disabled => "The user is disabled.",
            Some(_) if matches => {
                guess.was_right();
                return Ok(user);
            }
            Some(_) => "The password is wrong.",
            None => "There is no such user.",
        };
        // A name that belongs to nobody is left out, since it may be a password typed in the wrong box.
        let (tenant, name) =
            user.as_ref().map_or((tenants::DEFAULT, None), |user| (&user.tenant, Some(&*user.name)));
        self.record_refusal(tenant, name, ip, reason).await?;
        Ok(None)
    }

    pub(super) async fn check_code(&self, user: &User, code: Secret, ip: Option<IpAddr>) -> Result<Method> {
        let guess = self.throttle.code(&user.id)?;
        let id = user.id.clone();
        let Some(method) = self.store().write(move |db| totp::spend(db, &id, code.expose())).await? else {
            let reason = "The code is wrong, or has been used.";
            self.record_refusal(&user.tenant, Some(&user.name), ip, reason).await?;
            return Err(Error::field("code", reason));
        };
        guess.was_right();
        Ok(method)
    }
}
