//! The networks that each user has signed in from, where strangers' wrong guesses do not keep them out.

use std::net::IpAddr;

use super::throttle::network;
use crate::error::Result;
use crate::store::Db;
use crate::time::Timestamp;

/// Past this, the least recently used is forgotten.
const MAX_PER_USER: u32 = 20;

pub(super) fn remember(db: &Db<'_>, user_id: &str, ip: IpAddr) -> Result<()> {
    let row = (user_id, network(ip).to_string(), Timestamp::now());
    db.execute("INSERT OR REPLACE INTO familiar_networks VALUES (?, ?, ?)", row)?;
    db.execute(
        "DELETE FROM familiar_networks WHERE user_id = ?1 AND network NOT IN
             (SELECT network FROM familiar_networks WHERE user_id = ?1 ORDER BY used_at DESC LIMIT ?2)",
        (user_id, MAX_PER_USER),
    )?;
    Ok(())
}

pub(super) fn includes(db: &Db<'_>, user_id: &str, ip: IpAddr) -> Result<bool> {
    let mut statement =
        db.prepare_cached("SELECT 1 FROM familiar_networks WHERE user_id = ? AND network = ?")?;
    Ok(statement.exists((user_id, network(ip).to_string()))?)
}
