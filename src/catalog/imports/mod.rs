//! Imports: bringing a resource's stored tools in line with what the resource says, now or after review.

mod plan;

use std::collections::BTreeMap;

use rusqlite::OptionalExtension;
use serde::{Deserialize, Serialize};

pub use self::plan::{Changes, FieldChange, Plan, ToolDiff};
use super::{Discovery, Notes};
use crate::error::Result;
use crate::identity::Owner;
use crate::store::{Db, Json};
use crate::time::Timestamp;

/// What an import was made from. While these stay the same, importing again would change nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Inputs {
    /// A digest of the resource's settings that decide what is read.
    pub settings: String,
    /// The version of Toolgate that read it.
    pub reader: String,
    /// The digest of each document, by URL.
    pub documents: BTreeMap<String, String>,
    /// Who asked for it. Where people use their own accounts, the resource is watched through theirs.
    pub asked_by: Option<Owner>,
}

impl Inputs {
    /// Then there is nowhere to read them again.
    pub fn were_uploaded(&self) -> bool {
        self.documents.keys().any(|location| location.starts_with("upload:"))
    }
}

pub struct LastImport {
    pub imported_at: Timestamp,
    pub inputs: Inputs,
    pub notes: Notes,
    pub has_pending: bool,
}

pub fn last(db: &Db<'_>, resource_id: &str) -> Result<Option<LastImport>> {
    let mut statement = db.prepare_cached(
        "SELECT imported_at, inputs, notes, pending IS NOT NULL FROM imports WHERE resource_id = ?",
    )?;
    let from_row = |row: &rusqlite::Row<'_>| {
        let (imported_at, Json(inputs), Json(notes), has_pending) = row.try_into()?;
        Ok(LastImport { imported_at, inputs, notes, has_pending })
    };
    Ok(statement.query_row([resource_id], from_row).optional()?)
}

/// Notes a finished import, which settles whatever was waiting for review.
pub fn record(db: &Db<'_>, resource_id: &str, inputs: &Inputs, notes: &Notes) -> Result<()> {
    let values = (resource_id, Timestamp::now(), Json(inputs), Json(notes));
    db.execute("INSERT OR REPLACE INTO imports VALUES (?, ?, ?, ?, NULL)", values)?;
    Ok(())
}

/// Definitions that Toolgate noticed by itself, and that nobody has reviewed.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Pending {
    pub discovery: Discovery,
    pub inputs: Inputs,
}

pub fn pending(db: &Db<'_>, resource_id: &str) -> Result<Option<Pending>> {
    let query = "SELECT pending FROM imports WHERE resource_id = ? AND pending IS NOT NULL";
    Ok(db.query_row(query, [resource_id], |row| row.get(0)).optional()?.map(|Json(pending)| pending))
}

pub fn set_pending(db: &Db<'_>, resource_id: &str, pending: Option<&Pending>) -> Result<()> {
    db.execute("UPDATE imports SET pending = ? WHERE resource_id = ?", (pending.map(Json), resource_id))?;
    Ok(())
}
