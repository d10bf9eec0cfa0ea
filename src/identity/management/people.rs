//! Adding, changing and removing users.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Deserialize;

use super::Manager;
use crate::error::{Error, Result};
use crate::identity::accounts::links::{self, Issued, Link, Purpose};
use crate::identity::accounts::sessions;
use crate::identity::admins;
use crate::identity::oauth::consents;
use crate::identity::users::{self, User, UserKind};
use crate::store::tenants;

const MAX_INVITATIONS_PER_TENANT: usize = 5000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewAccount {
    pub name: String,
    #[serde(default)]
    pub roles: BTreeSet<String>,
    /// For an instance admin: another tenant.
    pub tenant: Option<String>,
}

/// A field that is left out stays as it is.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UserChange {
    /// Replaces their roles, except those that follow an identity provider's claims.
    pub roles: Option<BTreeSet<String>>,
    /// Disabling ends their tokens and browser sessions for good.
    pub disabled: Option<bool>,
    /// The version that you read. If someone has made a newer one, the change is refused.
    pub version: Option<i64>,
}

impl Manager<'_> {
    pub fn create_service_account(&self, new: NewAccount) -> Result<User> {
        let id = users::create(self.db, &self.tenant_for(&new)?, &new.name, UserKind::Service)?;
        users::add_roles(self.db, &id, &new.roles)?;
        users::get(self.db, &id)
    }

    pub fn invite(&self, new: NewAccount) -> Result<Issued> {
        let tenant = self.tenant_for(&new)?;
        if links::invitations(self.db, &tenant)?.len() >= MAX_INVITATIONS_PER_TENANT {
            let limit = format!("A tenant has at most {MAX_INVITATIONS_PER_TENANT} open invitations.");
            return Err(Error::Conflict(format!("{limit} Withdraw one first.")));
        }
        let link = Link::new(Purpose::Invitation, &tenant, &new.name);
        Link { roles: new.roles, made_by: Some(self.principal.id.clone()), ..link }.issue(self.db)
    }

    pub fn withdraw_invitation(&self, id: &str) -> Result<Link> {
        let link = links::invitation(self.db, id)?.filter(|link| self.principal.author().sees(&link.tenant));
        let link = link.ok_or_else(|| Error::not_found("invitation"))?;
        self.principal.check_holds_roles(self.directory, &link.tenant, &link.roles)?;
        link.withdraw(self.db)?;
        Ok(link)
    }

    pub fn change_user(&self, id: &str, change: UserChange) -> Result<User> {
        let user = self.user(id)?;
        if change.version.is_some_and(|read| read != user.version) {
            return Err(Error::outdated("user"));
        }
        admins::keeping_one(self.db, || {
            if let Some(roles) = &change.roles {
                self.check_may_give(&user.tenant, &(roles - &user.roles))?;
                users::set_roles(self.db, &user, roles, false)?;
            }
            if let Some(disabled) = change.disabled {
                users::set_disabled(self.db, id, disabled)?;
                if disabled {
                    self.end_access(&user)?;
                }
            }
            Ok(())
        })?;
        users::get(self.db, id)
    }

    pub fn delete_user(&self, id: &str) -> Result<User> {
        let user = self.user(id)?;
        self.end_access(&user)?;
        admins::keeping_one(self.db, || Ok(self.db.execute("DELETE FROM users WHERE id = ?", [id])?))?;
        Ok(user)
    }

    /// Deleted rather than suspended, so that enabling the user again revives nothing that may have leaked.
    fn end_access(&self, user: &User) -> Result<()> {
        self.db.execute("DELETE FROM tokens WHERE user_id = ?", [&user.id])?;
        sessions::end_all(self.db, &user.id, None)?;
        consents::withdraw_all(self.db, &user.id)?;
        links::withdraw_made_by(self.db, user)?;
        links::withdraw_recovery_of(self.db, user)
    }

    /// Where the account will be, if the manager may make it.
    fn tenant_for(&self, new: &NewAccount) -> Result<String> {
        let tenant = self.principal.author().tenant(new.tenant.as_deref())?.to_owned();
        users::check_name_is_free(self.db, &tenant, &new.name)?;
        self.check_may_give(&tenant, &new.roles)?;
        // Taking the name puts an end to an open invitation for it.
        if let Some(link) = links::invitation_for(self.db, &tenant, &new.name)? {
            self.principal.check_holds_roles(self.directory, &tenant, &link.roles)?;
        }
        tenants::ensure(self.db, &tenant)?;
        Ok(tenant)
    }
}
