//! Tenants: the boundary around everything else that is stored.

use schemars::JsonSchema;
use serde::Serialize;

use super::Db;
use crate::error::{Error, Result};
use crate::time::Timestamp;

/// The only tenant that a small team sees. Its admins administer the instance.
pub const DEFAULT: &str = "default";
/// Owns what every tenant shares. Nobody belongs to it.
pub const SHARED: &str = "*";

/// Whether what belongs to `owner` counts in `tenant`: it is the tenant's own, or shared.
pub fn reaches(owner: &str, tenant: &str) -> bool {
    owner == tenant || owner == SHARED
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Tenant {
    pub name: String,
    pub created_at: Timestamp,
}

pub fn check_name(name: &str) -> Result<()> {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"._-".contains(&byte);
    if (1..=64).contains(&name.len()) && name.bytes().all(allowed) {
        return Ok(());
    }
    Err(Error::field("tenant", "A tenant's name has 1 to 64 letters, digits, dots, dashes or underscores."))
}

/// Creates the tenant if it does not exist.
pub fn ensure(db: &Db<'_>, name: &str) -> Result<()> {
    if name != SHARED {
        check_name(name)?;
        db.execute("INSERT OR IGNORE INTO tenants VALUES (?, ?)", (name, Timestamp::now()))?;
    }
    Ok(())
}

pub fn create(db: &Db<'_>, name: String) -> Result<Tenant> {
    check_name(&name)?;
    let created_at = Timestamp::now();
    match db.execute("INSERT OR IGNORE INTO tenants VALUES (?, ?)", (&name, created_at))? {
        0 => Err(Error::Conflict(format!("Another tenant is already named \"{name}\"."))),
        _ => Ok(Tenant { name, created_at }),
    }
}

/// By name.
pub fn all(db: &Db<'_>) -> Result<Vec<Tenant>> {
    let mut statement =
        db.prepare_cached("SELECT name, created_at FROM tenants WHERE name != ? ORDER BY name")?;
    statement
        .query_and_then([SHARED], |row| Ok(Tenant { name: row.get(0)?, created_at: row.get(1)? }))?
        .collect()
}

pub fn any_besides_default(db: &Db<'_>) -> Result<bool> {
    Ok(db.prepare_cached("SELECT 1 FROM tenants WHERE name NOT IN (?, ?)")?.exists([DEFAULT, SHARED])?)
}
