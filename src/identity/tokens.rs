//! Toolgate's own tokens: random, and stored only as a digest.

use std::time::Duration;

use crate::error::Result;
use crate::store::{Db, Secret, new_id, sha256};
use crate::time::Timestamp;

/// Lets people and secret scanners tell what a token is.
pub const PREFIX: &str = "tg_";

pub(super) struct Token {
    pub user_id: String,
    pub digest: [u8; 32],
    pub api: bool,
    pub expires_at: Timestamp,
}

pub fn issue(db: &Db<'_>, user_id: &str, api: bool, lifetime: Duration) -> Result<Secret> {
    let token = format!("{PREFIX}{}", Secret::random().expose());
    let now = Timestamp::now();
    let insert = "INSERT INTO tokens (id, user_id, name, digest, api, created_at, expires_at) VALUES (?, ?, '', ?, ?, ?, ?)";
    db.execute(insert, (new_id(), user_id, sha256(&token), api, now, now + lifetime))?;
    Ok(Secret::new(token))
}

pub(super) fn unexpired(db: &Db<'_>) -> Result<Vec<Token>> {
    let mut statement =
        db.prepare_cached("SELECT user_id, digest, api, expires_at FROM tokens WHERE expires_at > ?")?;
    let from_row = |row: &rusqlite::Row<'_>| {
        let (user_id, digest, api, expires_at) = row.try_into()?;
        Ok(Token { user_id, digest, api, expires_at })
    };
    statement.query_and_then([Timestamp::now()], from_row)?.collect()
}
