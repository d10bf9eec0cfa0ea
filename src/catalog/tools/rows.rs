//! Tools to and from their table.

use std::collections::HashMap;
use std::sync::Arc;

use rusqlite::OptionalExtension;

use super::{Edits, Tool};
use crate::catalog::{Definition, Status};
use crate::error::{Error, Result};
use crate::store::{Db, Json, new_id};
use crate::time::Timestamp;

#[derive(Clone)]
pub struct Row {
    pub id: String,
    pub resource_id: String,
    pub imported_name: String,
    pub name: String,
    pub status: Status,
    pub imported: bool,
    pub withdrawn: bool,
    pub version: i64,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub edits: Edits,
    pub definition: Definition,
}

impl Row {
    pub fn new(resource_id: &str, name: String, definition: Definition) -> Self {
        let now = Timestamp::now();
        Self {
            id: new_id(),
            resource_id: resource_id.to_owned(),
            imported_name: name.clone(),
            name,
            status: Status::Active,
            imported: true,
            withdrawn: false,
            version: 0,
            created_at: now,
            updated_at: now,
            edits: Edits::default(),
            definition,
        }
    }

    pub fn get(db: &Db<'_>, id: &str) -> Result<Self> {
        let mut statement = db.prepare_cached("SELECT * FROM tools WHERE id = ?")?;
        statement.query_row([id], Self::from_sql).optional()?.ok_or_else(|| Error::not_found("tool"))
    }

    /// Deleted and withdrawn ones too.
    pub fn of_resource(db: &Db<'_>, resource_id: &str) -> Result<Vec<Self>> {
        let mut statement =
            db.prepare_cached("SELECT * FROM tools WHERE resource_id = ? ORDER BY source_name")?;
        Ok(statement.query_map([resource_id], Self::from_sql)?.collect::<rusqlite::Result<_>>()?)
    }

    fn from_sql(row: &rusqlite::Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            resource_id: row.get("resource_id")?,
            imported_name: row.get("imported_name")?,
            name: row.get("name")?,
            status: row.get("status")?,
            imported: row.get("imported")?,
            withdrawn: row.get("withdrawn")?,
            version: row.get("version")?,
            created_at: row.get("created_at")?,
            updated_at: row.get("updated_at")?,
            edits: row.get::<_, Json<_>>("edits")?.0,
            definition: row.get::<_, Json<_>>("definition")?.0,
        })
    }

    /// Stores it as its next version.
    pub fn save(&mut self, db: &Db<'_>) -> Result<()> {
        self.version += 1;
        self.updated_at = Timestamp::now();
        let mut statement = db.prepare_cached(
            "INSERT INTO tools (id, resource_id, source_name, imported_name, name, status, imported, withdrawn,
                                version, created_at, updated_at, edits, definition)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13)
             ON CONFLICT (id) DO UPDATE SET name = ?5, status = ?6, withdrawn = ?8, version = ?9, updated_at = ?11,
                                            edits = ?12, definition = ?13",
        )?;
        statement.execute((
            &self.id,
            &self.resource_id,
            &self.definition.name,
            &self.imported_name,
            &self.name,
            self.status,
            self.imported,
            self.withdrawn,
            self.version,
            self.created_at,
            self.updated_at,
            Json(&self.edits),
            Json(&self.definition),
        ))?;
        Ok(())
    }
}

/// A resource's tools. Those in `known` that have not changed are reused, with all that they have compiled.
pub fn load_offered(
    db: &Db<'_>,
    resource_id: &str,
    known: &HashMap<&str, &Arc<Tool>>,
) -> Result<Vec<Arc<Tool>>> {
    let mut statement = db.prepare_cached(
        "SELECT id, version FROM tools WHERE resource_id = ? AND status != 'Deleted' AND NOT withdrawn",
    )?;
    let load = |row: &rusqlite::Row<'_>| -> Result<Arc<Tool>> {
        let (id, version): (String, i64) = row.try_into()?;
        match known.get(id.as_str()).copied().filter(|tool| tool.version == version) {
            Some(tool) => Ok(tool.clone()),
            None => Ok(Arc::new(Tool::new(Row::get(db, &id)?)?)),
        }
    };
    statement.query_and_then([resource_id], load)?.collect()
}
