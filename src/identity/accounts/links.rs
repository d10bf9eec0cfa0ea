//! Short-lived, single-use links: the first admin's setup, invitations, and recovery.

use std::collections::BTreeSet;
use std::time::Duration;

use rusqlite::{Params, Row};
use schemars::JsonSchema;
use serde::Serialize;

use crate::error::{Error, Result};
use crate::identity::users::User;
use crate::store::{Db, Json, Secret, new_id, sha256, text_enum};
use crate::time::Timestamp;

text_enum! {
    /// Also the first part of the link's path.
    pub enum Purpose {
        Setup = "setup",
        Invitation = "invitation",
        Recovery = "recovery",
    }
}

impl Purpose {
    pub const fn lifetime(self) -> Duration {
        match self {
            Self::Setup => Duration::from_mins(30),
            Self::Invitation => Duration::from_hours(7 * 24),
            Self::Recovery => Duration::from_hours(1),
        }
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Link {
    pub id: String,
    #[serde(skip)]
    pub purpose: Purpose,
    pub tenant: String,
    /// Of the account that it makes or recovers.
    pub name: String,
    pub roles: BTreeSet<String>,
    /// The id of whoever made it.
    pub made_by: Option<String>,
    pub expires_at: Timestamp,
}

/// A link with its secret, which is known only now.
pub struct Issued {
    pub link: Link,
    secret: Secret,
}

impl Issued {
    pub fn url(&self, site: &str) -> String {
        format!("{site}/{}/{}", self.link.purpose, self.secret.expose())
    }
}

impl Link {
    pub fn new(purpose: Purpose, tenant: &str, name: &str) -> Self {
        Self {
            id: new_id(),
            purpose,
            tenant: tenant.to_owned(),
            name: name.to_owned(),
            roles: BTreeSet::new(),
            made_by: None,
            expires_at: Timestamp::now() + purpose.lifetime(),
        }
    }

    /// Replaces any earlier link for the same account.
    pub fn issue(self, db: &Db<'_>) -> Result<Issued> {
        let Self { id, purpose, tenant, name, roles, made_by, expires_at } = &self;
        let outdated = "DELETE FROM links WHERE expires_at <= ? OR (tenant = ? AND name = ? COLLATE NOCASE)";
        db.execute(outdated, (Timestamp::now(), tenant, name))?;
        let secret = Secret::random();
        let row = (id, sha256(secret.expose()), purpose, tenant, name, Json(roles), made_by, expires_at);
        db.execute("INSERT INTO links VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)?;
        Ok(Issued { link: self, secret })
    }

    pub fn withdraw(&self, db: &Db<'_>) -> Result<()> {
        db.execute("DELETE FROM links WHERE id = ?", [&self.id])?;
        Ok(())
    }
}

pub(in crate::identity) fn find(db: &Db<'_>, secret: &Secret) -> Result<Link> {
    select(db, "digest = ?2", (Timestamp::now(), sha256(secret.expose())))?.pop().ok_or_else(gone)
}

/// The open ones, by name.
pub fn invitations(db: &Db<'_>, tenant: &str) -> Result<Vec<Link>> {
    select(db, "purpose = 'invitation' AND tenant = ?2 ORDER BY name, id", (Timestamp::now(), tenant))
}

pub(in crate::identity) fn invitation(db: &Db<'_>, id: &str) -> Result<Option<Link>> {
    Ok(select(db, "purpose = 'invitation' AND id = ?2", (Timestamp::now(), id))?.pop())
}

pub(in crate::identity) fn invitation_for(db: &Db<'_>, tenant: &str, name: &str) -> Result<Option<Link>> {
    let condition = "purpose = 'invitation' AND tenant = ?2 AND name = ?3 COLLATE NOCASE";
    Ok(select(db, condition, (Timestamp::now(), tenant, name))?.pop())
}

pub(in crate::identity) fn giving(db: &Db<'_>, role: &str) -> Result<Vec<Link>> {
    select(db, "?2 IN (SELECT value FROM json_each(roles))", (Timestamp::now(), role))
}

/// For when the user loses what these links would give.
pub(in crate::identity) fn withdraw_made_by(db: &Db<'_>, user: &User) -> Result<()> {
    db.execute("DELETE FROM links WHERE made_by = ?", [&user.id])?;
    Ok(())
}

/// For when the account comes to be worth more than when someone was allowed to recover it, or is closed.
pub(in crate::identity) fn withdraw_recovery_of(db: &Db<'_>, user: &User) -> Result<()> {
    db.execute(
        "DELETE FROM links WHERE purpose = 'recovery' AND tenant = ? AND name = ?",
        [&user.tenant, &user.name],
    )?;
    Ok(())
}

pub(super) fn gone() -> Error {
    Error::NotFound("This link has expired, or has been used. Ask for a new one.".into())
}

/// The first parameter is the time.
fn select(db: &Db<'_>, condition: &str, params: impl Params) -> Result<Vec<Link>> {
    let mut statement =
        db.prepare_cached(&format!("SELECT * FROM links WHERE expires_at > ?1 AND {condition}"))?;
    let from_row = |row: &Row<'_>| {
        Ok(Link {
            id: row.get("id")?,
            purpose: row.get("purpose")?,
            tenant: row.get("tenant")?,
            name: row.get("name")?,
            roles: row.get::<_, Json<_>>("roles")?.0,
            made_by: row.get("made_by")?,
            expires_at: row.get("expires_at")?,
        })
    };
    statement.query_and_then(params, from_row)?.collect()
}
