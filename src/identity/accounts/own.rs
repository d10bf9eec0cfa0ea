//! Changing one's own password and TOTP. A session or a token is not enough: it takes the password too.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::totp::{self, Enrolment};
use super::{Accounts, passwords};
use crate::error::{Error, Result};
use crate::identity::Caller;
use crate::identity::users::{self, User};
use crate::store::Secret;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PasswordChange {
    pub current_password: Secret,
    pub password: Secret,
}

#[derive(Deserialize, JsonSchema)]
pub struct TotpStart {
    pub password: Secret,
}

#[derive(Deserialize, JsonSchema)]
pub struct TotpConfirmation {
    /// From the authenticator app.
    pub code: Secret,
}

#[derive(Deserialize, JsonSchema)]
pub struct TotpRemoval {
    pub password: Secret,
    /// From the authenticator app, or a recovery code.
    pub code: Secret,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RecoveryCodes {
    /// Shown only now. Each stands in once for a code from the app.
    pub recovery_codes: Vec<String>,
}

impl Accounts {
    /// Ends every browser session of the user but `keep`.
    pub async fn change_password(
        &self,
        caller: &Caller,
        change: PasswordChange,
        keep: Option<String>,
    ) -> Result<()> {
        let user = self.confirmed(caller, change.current_password).await?;
        let hash = self.hasher.hash_new(change.password).await?;
        self.store().write(move |db| passwords::replace(db, &user.id, &hash, keep.as_deref())).await
    }

    pub async fn start_totp(&self, caller: &Caller, start: TotpStart) -> Result<Enrolment> {
        let id = self.confirmed(caller, start.password).await?.id;
        self.store().write(move |db| totp::enrol(db, &users::get(db, &id)?)).await
    }

    pub async fn confirm_totp(
        &self,
        caller: &Caller,
        confirmation: TotpConfirmation,
    ) -> Result<RecoveryCodes> {
        let user = self.user(caller).await?;
        if user.has_totp {
            return Err(Error::Conflict("Two-step sign-in is already on.".into()));
        }
        self.check_code(&user, confirmation.code, caller.ip).await?;
        let recovery_codes = self.store().write(move |db| totp::add_recovery_codes(db, &user.id)).await?;
        Ok(RecoveryCodes { recovery_codes })
    }

    pub async fn remove_totp(&self, caller: &Caller, removal: TotpRemoval) -> Result<()> {
        let user = self.confirmed(caller, removal.password).await?;
        self.check_code(&user, removal.code, caller.ip).await?;
        self.store().write(move |db| totp::remove(db, &user.id)).await
    }

    /// Not found for someone who comes with an outside issuer's token.
    pub async fn user(&self, caller: &Caller) -> Result<User> {
        let id = caller.principal.id.clone();
        self.store().read(move |db| users::get(db, &id)).await
    }

    async fn confirmed(&self, caller: &Caller, password: Secret) -> Result<User> {
        let user = self.user(caller).await?;
        let confirmed = self.check_password(&user.tenant, &user.name, password, caller.ip).await?;
        confirmed.ok_or_else(|| Error::Forbidden("The password is wrong.".into()))
    }
}
