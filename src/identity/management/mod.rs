//! Managing users, invitations and tokens on someone's authority.
//!
//! Nobody can grant what they do not hold, or act on a user who holds more than they do. Another tenant's
//! users are reported as ones that do not exist.

mod credentials;
mod people;

use std::collections::BTreeSet;
use std::sync::Arc;

pub use self::people::{NewAccount, UserChange};
use super::users::{self, User};
use super::{Directory, Grants, Identity, Principal, Role, role};
use crate::error::{Error, Result};
use crate::store::Db;

pub struct Manager<'a> {
    db: &'a Db<'a>,
    principal: &'a Principal,
    directory: &'a Directory,
}

impl Identity {
    /// Runs `change` atomically on the authority of `principal`, whose permission the caller has checked.
    pub async fn manage<T: Send + 'static>(
        &self,
        principal: Arc<Principal>,
        change: impl FnOnce(&Manager<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let directory = self.directory.current().await?;
        self.directory
            .change(move |db| change(&Manager { db, principal: &principal, directory: &directory }))
            .await
    }
}

/// A user of a tenant that `principal` works in.
pub fn visible_user(db: &Db<'_>, principal: &Principal, id: &str) -> Result<User> {
    Some(users::get(db, id)?)
        .filter(|user| principal.author().sees(&user.tenant))
        .ok_or_else(|| Error::not_found("user"))
}

impl Manager<'_> {
    /// A user who holds nothing that the manager does not.
    fn user(&self, id: &str) -> Result<User> {
        let user = visible_user(self.db, self.principal, id)?;
        self.principal.check_holds_roles(self.directory, &user.tenant, &user.all_roles())?;
        Ok(user)
    }

    fn check_may_give(&self, tenant: &str, roles: &BTreeSet<String>) -> Result<()> {
        roles.iter().try_for_each(|name| role::check_exists(self.db, tenant, name))?;
        self.principal.check_holds_roles(self.directory, tenant, roles)
    }
}

impl Principal {
    /// The names count as well as what they give, since access rules ask for roles by name.
    pub fn check_holds_roles(
        &self,
        directory: &Directory,
        tenant: &str,
        roles: &BTreeSet<String>,
    ) -> Result<()> {
        let Grants { permissions, scopes, .. } = directory.grants(tenant, roles);
        self.check_holds("role", roles, |name| self.roles.contains(name) && name != role::ADMIN)?;
        self.check_holds_all(&permissions, &scopes)
    }

    /// Whoever makes, changes or deletes a role must hold all that it gives.
    pub fn check_holds_contents(&self, role: &Role) -> Result<()> {
        self.check_holds_all(&role.permissions, &role.scopes)
    }

    fn check_holds_all<'a>(
        &self,
        permissions: impl IntoIterator<Item = &'a String>,
        scopes: impl IntoIterator<Item = &'a String>,
    ) -> Result<()> {
        self.check_holds("permission", permissions, |name| self.grants.permissions.contains(name))?;
        self.check_holds_scopes(scopes)
    }

    pub fn check_holds_scopes<'a>(&self, scopes: impl IntoIterator<Item = &'a String>) -> Result<()> {
        self.check_holds("scope", scopes, |name| self.has_scope(name))
    }

    fn check_holds<'a>(
        &self,
        noun: &str,
        names: impl IntoIterator<Item = &'a String>,
        holds: impl Fn(&str) -> bool,
    ) -> Result<()> {
        match names.into_iter().find(|name| !self.holds_everything() && !holds(name)) {
            Some(name) => Err(Error::Forbidden(format!(
                "This involves the {noun} \"{name}\", which you do not hold yourself."
            ))),
            None => Ok(()),
        }
    }
}
