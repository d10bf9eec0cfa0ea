//! Toolgate's own users, both people and service accounts, and the roles that they hold.

use std::collections::{BTreeSet, HashSet};

use rusqlite::{Params, Row};
use schemars::JsonSchema;
use serde::Serialize;

use super::accounts::links;
use super::{Role, role};
use crate::error::{Error, Result};
use crate::store::entries::{self, Author};
use crate::store::{Db, Json, new_id, tenants, text_enum};
use crate::time::Timestamp;

text_enum! {
    pub enum UserKind {
        Person = "person",
        /// It never signs in: it has tokens only.
        Service = "service",
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct User {
    pub id: String,
    pub tenant: String,
    pub name: String,
    pub kind: UserKind,
    pub roles: BTreeSet<String>,
    /// Further roles, which follow an identity provider's claims at each sign-in.
    pub mapped_roles: BTreeSet<String>,
    pub disabled: bool,
    pub has_password: bool,
    pub has_totp: bool,
    /// The identity provider at which they sign in.
    pub issuer: Option<String>,
    /// Send it back with a change, and the change is refused if someone else got there first.
    pub version: i64,
    pub created_at: Timestamp,
}

impl User {
    pub fn all_roles(&self) -> BTreeSet<String> {
        &self.roles | &self.mapped_roles
    }
}

pub(super) fn all(db: &Db<'_>) -> Result<Vec<User>> {
    select(db, "true", [])
}

/// By name.
pub fn of_tenant(db: &Db<'_>, tenant: &str) -> Result<Vec<User>> {
    select(db, "tenant = ? ORDER BY name COLLATE BINARY, id", [tenant])
}

/// In every tenant.
pub fn holding(db: &Db<'_>, role: &str) -> Result<Vec<User>> {
    select(db, "id IN (SELECT user_id FROM user_roles WHERE role = ?)", [role])
}

pub fn get(db: &Db<'_>, id: &str) -> Result<User> {
    select(db, "id = ?", [id])?.pop().ok_or_else(|| Error::not_found("user"))
}

/// Names match in any letter case.
pub fn find(db: &Db<'_>, tenant: &str, name: &str) -> Result<Option<User>> {
    Ok(select(db, "tenant = ? AND name = ?", [tenant, name])?.pop())
}

/// The id of someone who comes with an outside token. The tenant is part of it, since one tenant's admin can set
/// up an issuer of the same name as another's.
pub(super) fn outside_id(issuer: &str, subject: &str, tenant: &str) -> String {
    format!("{issuer}#{subject}#{tenant}")
}

pub(super) fn disabled_outside_ids(db: &Db<'_>) -> Result<HashSet<String>> {
    let mut statement =
        db.prepare_cached("SELECT issuer, subject, tenant FROM users WHERE disabled AND issuer IS NOT NULL")?;
    let from_row = |row: &Row<'_>| {
        let (issuer, subject, tenant): (String, String, String) = row.try_into()?;
        Ok(outside_id(&issuer, &subject, &tenant))
    };
    statement.query_and_then([], from_row)?.collect()
}

pub(super) fn select(db: &Db<'_>, condition: &str, params: impl Params) -> Result<Vec<User>> {
    let mut statement = db.prepare_cached(&format!(
        "SELECT *,
                (SELECT json_group_array(role) FROM user_roles WHERE user_id = id AND NOT mapped) AS roles,
                (SELECT json_group_array(role) FROM user_roles WHERE user_id = id AND mapped) AS mapped_roles,
                password_hash IS NOT NULL AS has_password,
                EXISTS (SELECT 1 FROM authenticators WHERE user_id = id AND last_step IS NOT NULL) AS has_totp
         FROM users WHERE {condition}"
    ))?;
    statement.query_and_then(params, from_row)?.collect()
}

fn from_row(row: &Row<'_>) -> Result<User> {
    Ok(User {
        id: row.get("id")?,
        tenant: row.get("tenant")?,
        name: row.get("name")?,
        kind: row.get("kind")?,
        roles: row.get::<_, Json<_>>("roles")?.0,
        mapped_roles: row.get::<_, Json<_>>("mapped_roles")?.0,
        disabled: row.get("disabled")?,
        has_password: row.get("has_password")?,
        has_totp: row.get("has_totp")?,
        issuer: row.get("issuer")?,
        version: row.get("version")?,
        created_at: row.get("created_at")?,
    })
}

pub(super) fn check_name_is_free(db: &Db<'_>, tenant: &str, name: &str) -> Result<()> {
    entries::check_name(name)?;
    tenants::check_name(tenant)?;
    match find(db, tenant, name)? {
        Some(other) => Err(Error::Conflict(format!("Another user is already named \"{}\".", other.name))),
        None => Ok(()),
    }
}

/// Creates the tenant too, if it is missing. Returns the user's id.
pub fn create(db: &Db<'_>, tenant: &str, name: &str, kind: UserKind) -> Result<String> {
    check_name_is_free(db, tenant, name)?;
    tenants::ensure(db, tenant)?;
    let id = new_id();
    let insert = "INSERT INTO users (id, tenant, name, kind, created_at) VALUES (?, ?, ?, ?, ?)";
    db.execute(insert, (&id, tenant, name, kind, Timestamp::now()))?;
    Ok(id)
}

/// Creates the tenant, the user and the roles where they are missing, and adds the roles to the user's.
/// Returns the user's id.
pub fn ensure(db: &Db<'_>, tenant: &str, name: &str, roles: &[String]) -> Result<String> {
    let id = match find(db, tenant, name)? {
        Some(user) => user.id,
        None => create(db, tenant, name, UserKind::Person)?,
    };
    for name in roles {
        if !role::exists(db, tenant, name)? {
            let role = Role { name: name.clone(), ..Role::default() };
            entries::create(db, &Author::InstanceAdmin, Some(tenant), role)?;
        }
    }
    add_roles(db, &id, &roles.iter().cloned().collect())?;
    Ok(id)
}

/// Replaces either the roles that were given to the user, or the mapped ones.
pub(super) fn set_roles(db: &Db<'_>, user: &User, roles: &BTreeSet<String>, mapped: bool) -> Result<()> {
    let before = if mapped { &user.mapped_roles } else { &user.roles };
    if before == roles {
        return Ok(());
    }
    if !before.is_subset(roles) {
        links::withdraw_made_by(db, user)?;
    }
    if !roles.is_subset(before) {
        links::withdraw_recovery_of(db, user)?;
    }
    db.execute("DELETE FROM user_roles WHERE user_id = ? AND mapped = ?", (&user.id, mapped))?;
    db.execute(
        "INSERT INTO user_roles SELECT ?, value, ? FROM json_each(?)",
        (&user.id, mapped, Json(roles)),
    )?;
    db.execute("UPDATE users SET version = version + 1 WHERE id = ?", [&user.id])?;
    Ok(())
}

pub fn set_disabled(db: &Db<'_>, id: &str, disabled: bool) -> Result<()> {
    let update = "UPDATE users SET disabled = ?1, version = version + 1 WHERE id = ?2 AND disabled != ?1";
    db.execute(update, (disabled, id))?;
    Ok(())
}

pub(super) fn add_roles(db: &Db<'_>, id: &str, roles: &BTreeSet<String>) -> Result<()> {
    let user = get(db, id)?;
    set_roles(db, &user, &(&user.roles | roles), false)
}
