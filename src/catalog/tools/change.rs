//! Registering, editing, disabling and deleting single tools.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::edits::{check_schema, parse_method};
use super::{Edits, Row, Tool, taken_names};
use crate::catalog::operation::{HttpOperation, McpOperation, Operation};
use crate::catalog::{Definition, InputSchema, Kind, ResourceSpec, Status, names};
use crate::error::{Error, Result};
use crate::json::{self, Object};
use crate::store::Db;
use crate::store::entries::{self, Author, Stored};
use crate::time::Timestamp;

/// A tool of an OpenAPI or MCP resource, registered by hand.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NewTool {
    pub resource_id: String,
    /// Without the resource's prefix. For an MCP tool, the name that its server knows.
    pub name: String,
    pub description: String,
    pub input_schema: Option<InputSchema>,
    /// OAuth scopes, separated by spaces.
    pub scope: Option<String>,
    /// For a REST tool.
    pub method: Option<String>,
    /// For a REST tool, such as `/receipts/{id}`.
    pub path: Option<String>,
}

#[derive(Clone, Default)]
pub struct ToolChanges {
    pub status: Option<Status>,
    /// The version that the changes are based on.
    pub version: Option<i64>,
    /// Fields of [`Edits`]; a null undoes that edit.
    pub edits: Object,
}

pub fn get(db: &Db<'_>, author: &Author, id: &str) -> Result<(Stored<ResourceSpec>, Tool)> {
    let (resource, row) = visible_row(db, author, id)?;
    Ok((resource, Tool::new(row)?))
}

pub fn register(db: &Db<'_>, author: &Author, new: NewTool) -> Result<(Stored<ResourceSpec>, Tool)> {
    let resource = entries::get::<ResourceSpec>(db, author, &new.resource_id)?;
    author.check_owns(&resource)?;
    let input_schema = new
        .input_schema
        .clone()
        .unwrap_or_else(|| InputSchema::new(&json!({ "type": "object", "properties": {} })));
    check_schema(&input_schema)?;
    let definition = Definition {
        operation: new.operation(resource.kind, &input_schema)?,
        name: new.name,
        description: new.description,
        input_schema,
        scope: None,
        extra: Object::new(),
        opt_in: false,
    };
    if names::sanitize(&definition.name).is_empty() {
        return Err(Error::field("name", "A tool's name needs a letter or a digit."));
    }
    // A deleted tool's row only keeps imports from bringing it back; this new tool does that as well.
    let same_source = (&resource.id, &definition.name);
    db.execute(
        "DELETE FROM tools WHERE resource_id = ? AND source_name = ? AND (status = 'Deleted' OR withdrawn)",
        same_source,
    )?;
    if db.prepare("SELECT 1 FROM tools WHERE resource_id = ? AND source_name = ?")?.exists(same_source)? {
        return Err(name_taken(&definition.name));
    }
    let mut row = Row::new(&resource.id, names::preferred(&resource.prefix(), &definition), definition);
    row.imported = false;
    row.edits.scope = new.scope;
    check_name_is_free(db, &resource, &row)?;
    row.edits.check(&row.definition, &row.name)?;
    row.save(db)?;
    Ok((resource, Tool::new(row)?))
}

pub fn update(
    db: &Db<'_>,
    author: &Author,
    id: &str,
    changes: ToolChanges,
) -> Result<(Stored<ResourceSpec>, Tool)> {
    let (resource, mut row) = visible_row(db, author, id)?;
    author.check_owns(&resource)?;
    if changes.version.is_some_and(|version| version != row.version) {
        return Err(Error::outdated("tool"));
    }
    row.status = changes.status.unwrap_or(row.status);
    if !changes.edits.is_empty() {
        let edits: Edits = json::patched(json::to_object(&row.edits)?, changes.edits)?;
        if edits.name != row.edits.name {
            row.name =
                edits.name.clone().unwrap_or_else(|| names::preferred(&resource.prefix(), &row.definition));
            check_name_is_free(db, &resource, &row)?;
        }
        edits.check(&row.definition, &row.name)?;
        row.edits = edits;
    }
    row.save(db)?;
    Ok((resource, Tool::new(row)?))
}

/// Enables or disables tools that the author owns. One that has been deleted meanwhile stays deleted.
pub fn set_status(db: &Db<'_>, ids: &[String], status: Status) -> Result<()> {
    let mut statement = db.prepare_cached(
        "UPDATE tools SET status = ?, version = version + 1, updated_at = ? WHERE id = ? AND status != 'Deleted'",
    )?;
    let now = Timestamp::now();
    Ok(ids.iter().try_for_each(|id| statement.execute((status, now, id)).map(drop))?)
}

impl NewTool {
    fn operation(&self, kind: Kind, input_schema: &InputSchema) -> Result<Operation> {
        match (kind, &self.method, &self.path) {
            (Kind::Mcp, None, None) => Ok(Operation::Mcp(McpOperation::new(self.name.clone()))),
            (Kind::Mcp, ..) => Err(Error::field("method", "Only a REST tool has a method and a path.")),
            (Kind::OpenApi, Some(method), Some(path)) => {
                let mut operation = HttpOperation::new(parse_method(method)?, path.clone());
                operation.rebind(&input_schema.to_value()?);
                Ok(Operation::Http(operation))
            }
            (Kind::OpenApi, ..) => Err(Error::field("method", "A REST tool needs a method and a path.")),
            (Kind::Graphql, ..) => {
                Err(Error::field("resourceId", "To add a GraphQL tool, import an operation document."))
            }
            (Kind::Platform, ..) => {
                Err(Error::field("resourceId", "A platform resource has only its imported tools."))
            }
        }
    }
}

fn visible_row(db: &Db<'_>, author: &Author, id: &str) -> Result<(Stored<ResourceSpec>, Row)> {
    let row = Row::get(db, id)?;
    match entries::get(db, author, &row.resource_id) {
        Ok(resource) if row.status != Status::Deleted && !row.withdrawn => Ok((resource, row)),
        Ok(_) | Err(Error::NotFound(_)) => Err(Error::not_found("tool")),
        Err(error) => Err(error),
    }
}

fn check_name_is_free(db: &Db<'_>, resource: &Stored<ResourceSpec>, row: &Row) -> Result<()> {
    let mut sibling = db.prepare(
        "SELECT 1 FROM tools WHERE resource_id = ? AND name = ? AND id != ? AND status != 'Deleted'",
    )?;
    if sibling.exists([&resource.id, &row.name, &row.id])? || taken_names(db, resource)?.contains(&row.name) {
        return Err(name_taken(&row.name));
    }
    Ok(())
}

fn name_taken(name: &str) -> Error {
    Error::Conflict(format!("Another tool is already named \"{name}\"."))
}
