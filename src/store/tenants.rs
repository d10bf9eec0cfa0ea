//! Tenants: the boundary around everything else that is stored.

use super::Db;
use crate::error::{Error, Result};
use crate::time::Timestamp;

/// The only tenant that a small team sees. Its admins administer the instance.
pub const DEFAULT: &str = "default";
/// Owns what every tenant shares. Nobody belongs to it.
pub const SHARED: &str = "*";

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
