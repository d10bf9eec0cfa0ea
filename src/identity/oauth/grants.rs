//! One sign-in of one client: from its authorization code, through each refresh, to its end.

use std::time::Duration;

use rusqlite::OptionalExtension;
use serde::{Deserialize, Serialize};

use super::consents::{self, Consent};
use super::{OAuthSettings, Scope};
use crate::error::Result;
use crate::store::{Db, Json, new_id};
use crate::time::Timestamp;

const CODE_LIFETIME: Duration = Duration::from_secs(5 * 60);
/// Of redeemed grants, and again of waiting codes, so that codes push out no sign-in. The least recent go.
const MAX_PER_CONSENT: i64 = 100;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Terms {
    pub scope: Scope,
    /// As the authorization request spelled it, if it did.
    pub redirect_uri: Option<String>,
    pub code_challenge: String,
    /// The thumbprint of the DPoP key that must come with its tickets.
    pub key: Option<String>,
}

pub(super) struct Grant {
    pub id: String,
    pub consent: Consent,
    pub terms: Terms,
    /// That of the ticket that is not yet used.
    pub generation: i64,
    /// When that ticket was issued.
    pub renewed_at: Timestamp,
}

/// Returns its id.
pub(super) fn open(db: &Db<'_>, consent: &Consent, terms: &Terms) -> Result<String> {
    let (id, now) = (new_id(), Timestamp::now());
    db.execute(
        "INSERT INTO oauth_grants (id, consent_id, terms, generation, renewed_at, expires_at) VALUES (?, ?, ?, 0, ?, ?)",
        (&id, &consent.id, Json(terms), now, now + CODE_LIFETIME),
    )?;
    trim(db, consent, false)?;
    Ok(id)
}

pub(super) fn get(db: &Db<'_>, id: &str) -> Result<Option<Grant>> {
    let mut statement = db.prepare_cached(
        "SELECT consent_id, terms, generation, renewed_at FROM oauth_grants WHERE id = ? AND expires_at > ?",
    )?;
    let row: Option<(String, _, _, _)> =
        statement.query_row((id, Timestamp::now()), |row| row.try_into()).optional()?;
    let Some((consent_id, Json(terms), generation, renewed_at)) = row else { return Ok(None) };
    let grant = |consent| Grant { id: id.to_owned(), consent, terms, generation, renewed_at };
    Ok(consents::get(db, &consent_id)?.map(grant))
}

/// Saves a grant that has just yielded tokens. Its row outlives them, so that they can be revoked.
pub(super) fn renew(db: &Db<'_>, grant: &Grant, settings: &OAuthSettings) -> Result<()> {
    let now = Timestamp::now();
    let expires_at = now + settings.refresh_token_lifetime.max(settings.access_token_lifetime);
    db.execute(
        "UPDATE oauth_grants SET terms = ?, generation = ?, renewed_at = ?, expires_at = ? WHERE id = ?",
        (Json(&grant.terms), grant.generation, grant.renewed_at, expires_at, &grant.id),
    )?;
    db.execute("UPDATE oauth_consents SET used_at = ? WHERE id = ?", (now, &grant.consent.id))?;
    trim(db, &grant.consent, true)
}

pub(super) fn revoke(db: &Db<'_>, id: &str) -> Result<()> {
    db.execute("DELETE FROM oauth_grants WHERE id = ?", [id])?;
    Ok(())
}

fn trim(db: &Db<'_>, consent: &Consent, redeemed: bool) -> Result<()> {
    let mut statement = db.prepare_cached(
        "DELETE FROM oauth_grants WHERE id IN (
             SELECT id FROM oauth_grants WHERE consent_id = ? AND (generation > 0) = ?
             ORDER BY renewed_at DESC LIMIT -1 OFFSET ?)",
    )?;
    statement.execute((&consent.id, redeemed, MAX_PER_CONSENT))?;
    Ok(())
}
