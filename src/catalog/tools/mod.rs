//! Tools: a reviewed definition, with what people have changed laid over it.

mod change;
mod edits;
mod naming;
mod rows;

use std::sync::OnceLock;

use jsonschema::Validator;
use serde_json::Value;

pub use self::change::{NewTool, ToolChanges, get, register, update};
pub use self::edits::Edits;
pub(super) use self::naming::{rename_all, taken_names};
pub(super) use self::rows::{Row, load_offered};
use super::{Definition, Status, Terms};
use crate::error::Result;
use crate::time::Timestamp;

pub struct Tool {
    pub id: String,
    pub name: String,
    /// Its first name, which patterns go on matching.
    pub imported_name: String,
    pub status: Status,
    /// False if it was registered by hand.
    pub imported: bool,
    pub version: i64,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub edits: Box<Edits>,
    /// With the edits applied.
    pub definition: Definition,
    listing: OnceLock<Box<str>>,
    terms: OnceLock<Terms>,
    compiled: OnceLock<Box<Result<CompiledSchema, String>>>,
}

pub struct CompiledSchema {
    pub schema: Value,
    pub validator: Validator,
}

impl Tool {
    fn new(row: Row) -> Result<Self> {
        Ok(Self {
            definition: row.edits.apply(row.definition)?,
            id: row.id,
            name: row.name,
            imported_name: row.imported_name,
            status: row.status,
            imported: row.imported,
            version: row.version,
            created_at: row.created_at,
            updated_at: row.updated_at,
            edits: Box::new(row.edits),
            listing: OnceLock::new(),
            terms: OnceLock::new(),
            compiled: OnceLock::new(),
        })
    }

    /// The scopes that a caller needs. Imported ones count only if the resource `uses_tokens`.
    pub fn scope(&self, uses_tokens: bool) -> Option<&str> {
        self.definition.scope.as_deref().filter(|_| uses_tokens || self.edits.scope.is_some())
    }

    /// The JSON that `tools/list` sends for it.
    pub fn listing(&self) -> &str {
        let serialize =
            || serde_json::to_string(&self.definition.listed(&self.name)).expect("JSON values serialize");
        self.listing.get_or_init(|| serialize().into())
    }

    /// Its words for searching. Those of the name count three times.
    pub fn terms(&self) -> &Terms {
        self.terms.get_or_init(|| Terms::of(&[(&self.name, 3), (&self.definition.description, 1)]))
    }

    /// Compiled at the first call, and kept until the tool changes.
    pub fn compiled_schema(&self) -> Result<&CompiledSchema, &str> {
        let compile = || {
            let schema = self.definition.input_schema.to_value().map_err(|error| error.to_string())?;
            Ok(CompiledSchema { validator: super::InputSchema::compile(&schema)?, schema })
        };
        self.compiled.get_or_init(|| Box::new(compile())).as_ref().as_ref().map_err(String::as_str)
    }
}
