//! Tools that an export carries to another data folder, since an import there would not arrive at them.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Edits, Row, taken_names};
use crate::catalog::{Definition, ResourceSpec, Status, names};
use crate::error::{Error, Result};
use crate::store::entries::Stored;
use crate::store::{Db, text_enum};

text_enum! {
    pub enum Provenance {
        /// The resource describes it, and imports keep it up to date.
        Imported = "imported",
        /// From a description that was uploaded, and so cannot be read again.
        Uploaded = "uploaded",
        /// Registered by hand.
        Registered = "registered",
    }
}

/// How a tool starts out, as `toolgate export` writes it. A tool that is already stored stays as it is.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CarriedTool {
    pub resource: String,
    pub name: String,
    /// Its first name, if that was another. Patterns go on matching it.
    pub imported_name: Option<String>,
    pub status: Status,
    pub provenance: Provenance,
    /// What people have changed, as JSON.
    pub edits: Option<String>,
    /// As JSON.
    pub definition: String,
}

impl CarriedTool {
    pub fn all_of(db: &Db<'_>, resource: &Stored<ResourceSpec>, was_uploaded: bool) -> Result<Vec<Self>> {
        let (prefix, mut carried) = (resource.prefix(), Vec::new());
        for row in Row::of_resource(db, &resource.id)?.into_iter().filter(|row| !row.withdrawn) {
            let tool = Self {
                resource: resource.name.clone(),
                imported_name: Some(row.imported_name).filter(|first| *first != row.name),
                name: row.name,
                status: row.status,
                provenance: match row.imported {
                    true if was_uploaded => Provenance::Uploaded,
                    true => Provenance::Imported,
                    false => Provenance::Registered,
                },
                edits: (row.edits != Edits::default())
                    .then(|| serde_json::to_string(&row.edits))
                    .transpose()?,
                definition: serde_json::to_string(&row.definition)?,
            };
            let is_as_imported = (tool.provenance, tool.status) == (Provenance::Imported, Status::Active)
                && tool.edits.is_none()
                && tool.imported_name.is_none()
                && tool.name == names::preferred(&prefix, &row.definition);
            carried.extend((!is_as_imported).then_some(tool));
        }
        Ok(carried)
    }

    pub fn validate(&self) -> Result<()> {
        self.contents().map(drop)
    }

    fn contents(&self) -> Result<(Definition, Edits)> {
        let unreadable =
            |field| move |error| Error::field(field, format!("This JSON cannot be read: {error}."));
        names::check(&self.name)?;
        let definition = serde_json::from_str(&self.definition).map_err(unreadable("definition"))?;
        let Some(edits) = &self.edits else { return Ok((definition, Edits::default())) };
        let edits: Edits = serde_json::from_str(edits).map_err(unreadable("edits"))?;
        edits.check(&definition, &self.name)?;
        Ok((definition, edits))
    }

    /// Returns whether the tool is new.
    pub fn store(&self, db: &Db<'_>, resource: &Stored<ResourceSpec>) -> Result<bool> {
        let (definition, edits) = self.contents()?;
        let mut stored =
            db.prepare_cached("SELECT 1 FROM tools WHERE resource_id = ? AND source_name = ?")?;
        if stored.exists([&resource.id, &definition.name])? {
            return Ok(false);
        }
        let mut sibling = db.prepare_cached(
            "SELECT 1 FROM tools WHERE resource_id = ? AND name = ? AND status != 'Deleted'",
        )?;
        if self.status != Status::Deleted
            && (sibling.exists([&resource.id, &self.name])?
                || taken_names(db, resource)?.contains(&self.name))
        {
            return Err(Error::Conflict(format!("Another tool is already named \"{}\".", self.name)));
        }
        let mut row = Row::new(&resource.id, self.name.clone(), definition);
        row.imported_name = self.imported_name.clone().unwrap_or(row.imported_name);
        (row.status, row.imported, row.edits) =
            (self.status, self.provenance != Provenance::Registered, edits);
        row.save(db)?;
        Ok(true)
    }
}

/// The base URLs that a resource's description gave its tools.
pub fn servers(db: &Db<'_>, resource_id: &str) -> Result<BTreeSet<String>> {
    let rows = Row::of_resource(db, resource_id)?.into_iter().filter(|row| !row.withdrawn);
    Ok(rows
        .filter_map(|row| Some(row.definition.operation.as_http()?.server.as_ref()?.to_string()))
        .collect())
}
