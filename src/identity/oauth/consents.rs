//! What each user has allowed each client. Deleting a consent ends its tokens, so it is a change of the directory.

use std::collections::BTreeSet;

use rusqlite::Params;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Client, Endpoint, Scope};
use crate::error::{Error, Result};
use crate::store::{Db, Json, new_id};
use crate::time::Timestamp;

const MAX_PER_USER: i64 = 1000;
/// The destination of what a service account's client takes without being sent anywhere.
pub(super) const NO_REDIRECT: &str = "";

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Consent {
    pub id: String,
    pub tenant: String,
    pub user_id: String,
    pub user: String,
    pub client_id: String,
    /// What the client called itself.
    pub client_name: String,
    /// The host that codes are sent to. Empty for a service account's client.
    pub destination: String,
    /// `/mcp`, or `/mcp/<toolset>`.
    pub endpoint: String,
    /// Null if the client may use all that the user holds.
    pub scopes: Option<BTreeSet<String>>,
    pub created_at: Timestamp,
    /// When the client last got a token.
    pub used_at: Timestamp,
}

impl Consent {
    pub(super) fn scope(&self) -> Scope {
        self.scopes.clone().map_or(Scope::All, Scope::Only)
    }
}

/// What one consent is about.
#[derive(Clone)]
pub(super) struct Subject {
    pub user_id: String,
    pub client_id: String,
    pub client_name: String,
    pub destination: String,
    pub endpoint: Endpoint,
}

impl Subject {
    pub fn new(user_id: &str, client: &Client, destination: String, endpoint: Endpoint) -> Self {
        let (client_id, client_name) = (client.id.clone(), client.name.clone());
        Self { user_id: user_id.into(), client_id, client_name, destination, endpoint }
    }
}

pub(super) fn of_user(db: &Db<'_>, user_id: &str) -> Result<Vec<Consent>> {
    select(db, "user_id = ?", [user_id])
}

pub fn of_tenant(db: &Db<'_>, tenant: &str) -> Result<Vec<Consent>> {
    select(db, "tenant = ?", [tenant])
}

/// One that `may` refuses is reported as one that does not exist.
pub fn withdraw(db: &Db<'_>, id: &str, may: impl FnOnce(&Consent) -> bool) -> Result<Consent> {
    let consent = get(db, id)?.filter(may).ok_or_else(|| Error::not_found("consent"))?;
    db.execute("DELETE FROM oauth_consents WHERE id = ?", [id])?;
    Ok(consent)
}

pub fn withdraw_all(db: &Db<'_>, user_id: &str) -> Result<()> {
    db.execute("DELETE FROM oauth_consents WHERE user_id = ?", [user_id])?;
    Ok(())
}

pub(super) fn get(db: &Db<'_>, id: &str) -> Result<Option<Consent>> {
    Ok(select(db, "oauth_consents.id = ?", [id])?.pop())
}

pub(super) fn find(db: &Db<'_>, subject: &Subject) -> Result<Option<Consent>> {
    let Subject { user_id, client_id, destination, endpoint, .. } = subject;
    let condition = "user_id = ? AND client_id = ? AND destination = ? AND endpoint = ?";
    Ok(select(db, condition, (user_id, client_id, destination, endpoint.path()))?.pop())
}

pub(super) fn exist_for(db: &Db<'_>, client_id: &str) -> Result<bool> {
    Ok(db.prepare_cached("SELECT 1 FROM oauth_consents WHERE client_id = ?")?.exists([client_id])?)
}

/// Adds `scope` to what the user has allowed.
pub(super) fn give(db: &Db<'_>, subject: &Subject, scope: &Scope) -> Result<Consent> {
    let (id, scope) = match find(db, subject)? {
        Some(earlier) => (earlier.id.clone(), earlier.scope().union(scope)),
        None => (check_room(db, &subject.user_id).map(|()| new_id())?, scope.clone()),
    };
    let Subject { user_id, client_id, client_name, destination, endpoint } = subject;
    let scopes = Json(scope.list());
    db.execute(
        "INSERT INTO oauth_consents
             (id, user_id, client_id, client_name, destination, endpoint, scopes, created_at, used_at)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?8)
         ON CONFLICT (id) DO UPDATE SET client_name = ?4, scopes = ?7, used_at = ?8",
        (&id, user_id, client_id, client_name, destination, endpoint.path(), scopes, Timestamp::now()),
    )?;
    get(db, &id)?.ok_or_else(|| Error::not_found("consent"))
}

fn check_room(db: &Db<'_>, user_id: &str) -> Result<()> {
    let count = "SELECT count(*) FROM oauth_consents WHERE user_id = ?";
    if db.query_row(count, [user_id], |row| row.get::<_, i64>(0))? < MAX_PER_USER {
        return Ok(());
    }
    Err(Error::Conflict(format!("A user connects at most {MAX_PER_USER} apps. Disconnect one first.")))
}

fn select(db: &Db<'_>, condition: &str, params: impl Params) -> Result<Vec<Consent>> {
    let mut statement = db.prepare_cached(&format!(
        "SELECT oauth_consents.*, users.tenant, users.name FROM oauth_consents JOIN users ON users.id = user_id
         WHERE {condition} ORDER BY client_name, oauth_consents.id"
    ))?;
    let from_row = |row: &rusqlite::Row<'_>| {
        Ok(Consent {
            id: row.get("id")?,
            tenant: row.get("tenant")?,
            user_id: row.get("user_id")?,
            user: row.get("name")?,
            client_id: row.get("client_id")?,
            client_name: row.get("client_name")?,
            destination: row.get("destination")?,
            endpoint: row.get("endpoint")?,
            scopes: row.get::<_, Json<_>>("scopes")?.0,
            created_at: row.get("created_at")?,
            used_at: row.get("used_at")?,
        })
    };
    statement.query_and_then(params, from_row)?.collect()
}
