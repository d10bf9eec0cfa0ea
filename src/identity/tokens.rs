//! Personal tokens, and those of service accounts: random, and stored only as a digest.

use std::ops::RangeInclusive;
use std::time::Duration;

use rusqlite::OptionalExtension;
use rusqlite::{Params, Row};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::users;
use crate::error::{Error, Result};
use crate::store::{Db, Secret, entries, new_id, sha256};
use crate::time::Timestamp;

/// Lets people and secret scanners tell what a token is.
pub const PREFIX: &str = "tg_";
pub const DEFAULT_DAYS: u32 = 90;
const DAYS: RangeInclusive<u32> = 1..=3650;
const MAX_PER_USER: u32 = 1000;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Token {
    pub id: String,
    pub user_id: String,
    pub name: String,
    #[serde(skip)]
    pub(super) digest: [u8; 32],
    pub api: bool,
    pub created_at: Timestamp,
    pub expires_at: Timestamp,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewToken {
    /// What it is for.
    pub name: String,
    /// Good for the REST API as well as for `/mcp`.
    #[serde(default)]
    pub api: bool,
    /// How long it is good for. The default is 90. It never outlasts the token that makes it.
    pub days: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
pub struct IssuedToken {
    #[serde(flatten)]
    pub about: Token,
    /// Shown only now.
    pub token: String,
}

pub fn issue(
    db: &Db<'_>,
    user_id: &str,
    NewToken { name, api, days }: NewToken,
    not_after: Option<Timestamp>,
) -> Result<IssuedToken> {
    entries::check_name(&name)?;
    let days = days.unwrap_or(DEFAULT_DAYS);
    if !DAYS.contains(&days) {
        return Err(Error::field("days", format!("A token lasts {} to {} days.", DAYS.start(), DAYS.end())));
    }
    if users::get(db, user_id)?.disabled {
        return Err(Error::Conflict("This account is disabled. Enable it first.".into()));
    }
    let now = Timestamp::now();
    db.execute("DELETE FROM tokens WHERE user_id = ? AND expires_at <= ?", (user_id, now))?;
    let held: u32 =
        db.query_row("SELECT count(*) FROM tokens WHERE user_id = ?", [user_id], |row| row.get(0))?;
    if held >= MAX_PER_USER {
        return Err(Error::Conflict(format!("A user has at most {MAX_PER_USER} tokens. Revoke one first.")));
    }
    let (id, token) = (new_id(), format!("{PREFIX}{}", Secret::random().expose()));
    let asked = now + Duration::from_hours(24) * days;
    let row = (&id, user_id, name, sha256(&token), api, now, not_after.map_or(asked, |end| end.min(asked)));
    db.execute("INSERT INTO tokens VALUES (?, ?, ?, ?, ?, ?, ?)", row)?;
    Ok(IssuedToken { about: get(db, &id)?, token })
}

/// Another user's token is reported as one that does not exist.
/// Returns its name.
pub fn revoke(db: &Db<'_>, user_id: &str, id: &str) -> Result<String> {
    let delete = "DELETE FROM tokens WHERE id = ? AND user_id = ? RETURNING name";
    db.query_row(delete, [id, user_id], |row| row.get(0)).optional()?.ok_or_else(|| Error::not_found("token"))
}

pub(super) fn get(db: &Db<'_>, id: &str) -> Result<Token> {
    select(db, "id = ?", [id])?.pop().ok_or_else(|| Error::not_found("token"))
}

/// Those that have not expired, by name.
pub fn of_user(db: &Db<'_>, user_id: &str) -> Result<Vec<Token>> {
    select(db, "user_id = ? AND expires_at > ? ORDER BY name, id", (user_id, Timestamp::now()))
}

pub(super) fn unexpired(db: &Db<'_>) -> Result<Vec<Token>> {
    select(db, "expires_at > ?", [Timestamp::now()])
}

fn select(db: &Db<'_>, condition: &str, params: impl Params) -> Result<Vec<Token>> {
    let mut statement = db.prepare_cached(&format!("SELECT * FROM tokens WHERE {condition}"))?;
    let from_row = |row: &Row<'_>| {
        let (id, user_id, name, digest, api, created_at, expires_at) = row.try_into()?;
        Ok(Token { id, user_id, name, digest, api, created_at, expires_at })
    };
    statement.query_and_then(params, from_row)?.collect()
}
