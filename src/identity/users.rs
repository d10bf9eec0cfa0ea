//! Toolgate's own users, and the roles that they hold.

use std::collections::BTreeSet;

use super::{Role, role};
use crate::error::Result;
use crate::store::entries::{self, Author};
use crate::store::{Db, Json, new_id, tenants};
use crate::time::Timestamp;

pub struct User {
    pub id: String,
    pub tenant: String,
    pub name: String,
    pub roles: BTreeSet<String>,
}

pub(super) fn all(db: &Db<'_>) -> Result<Vec<User>> {
    let mut statement = db.prepare_cached(
        "SELECT id, tenant, name, (SELECT json_group_array(role) FROM user_roles WHERE user_id = id) FROM users",
    )?;
    let from_row = |row: &rusqlite::Row<'_>| {
        let (id, tenant, name, Json(roles)) = row.try_into()?;
        Ok(User { id, tenant, name, roles })
    };
    statement.query_and_then([], from_row)?.collect()
}

/// Creates the tenant, the user and the roles where they are missing, and adds the roles to the user's.
/// Returns the user's id.
pub fn ensure(db: &Db<'_>, tenant: &str, name: &str, roles: &[String]) -> Result<String> {
    entries::check_name(name)?;
    tenants::check_name(tenant)?;
    tenants::ensure(db, tenant)?;
    let insert = "INSERT OR IGNORE INTO users (id, tenant, name, created_at) VALUES (?, ?, ?, ?)";
    db.execute(insert, (new_id(), tenant, name, Timestamp::now()))?;
    let id: String =
        db.query_row("SELECT id FROM users WHERE tenant = ? AND name = ?", [tenant, name], |row| row.get(0))?;
    for role in roles {
        if !role_exists(db, tenant, role)? {
            entries::create(
                db,
                &Author::InstanceAdmin,
                Some(tenant),
                Role { name: role.clone(), ..Role::default() },
            )?;
        }
        db.execute("INSERT OR IGNORE INTO user_roles VALUES (?, ?)", [&id, role])?;
    }
    Ok(id)
}

fn role_exists(db: &Db<'_>, tenant: &str, name: &str) -> Result<bool> {
    Ok(role::built_in(name).is_some()
        || entries::find::<Role>(db, tenant, name)?.is_some()
        || entries::find::<Role>(db, tenants::SHARED, name)?.is_some())
}
