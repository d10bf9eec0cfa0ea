//! Signing in with a password.

use std::net::IpAddr;

use super::sessions::{Authenticated, Authentication, Method};
use super::{Accounts, passwords};
use crate::error::{Error, Result};
use crate::identity::users::{self, User};
use crate::store::{Db, Secret};

impl Accounts {
    pub async fn sign_in(
        &self,
        tenant: &str,
        name: &str,
        password: Secret,
        ip: Option<IpAddr>,
    ) -> Result<Authenticated> {
        let user = self.check_password(tenant, name, password, ip).await?;
        Ok(Authenticated { user_id: user.id, authentication: Authentication::now(Method::Password) })
    }

    async fn check_password(
        &self,
        tenant: &str,
        name: &str,
        password: Secret,
        ip: Option<IpAddr>,
    ) -> Result<User> {
        let guess = self.throttle.password(tenant, name, ip)?;
        let (tenant, name) = (tenant.to_owned(), name.to_owned());
        let find = move |db: &Db<'_>| {
            let user = users::find(db, &tenant, &name)?;
            let hash = user.as_ref().map(|user| passwords::stored(db, &user.id)).transpose()?;
            Ok((user, hash.flatten()))
        };
        let (user, hash) = self.store().read(find).await?;
        let matches = self.hasher.verify(password, hash).await?;
        let reason = match &user {
            Some(user) if user.disabled => "The user is disabled.",
            Some(user) if matches => {
                guess.was_right();
                return Ok(user.clone());
            }
            Some(_) => "The password is wrong.",
            None => "There is no such user.",
        };
        self.record_refusal(user.as_ref(), ip, reason).await?;
        Err(Error::Forbidden("The name or the password is wrong.".into()))
    }
}
