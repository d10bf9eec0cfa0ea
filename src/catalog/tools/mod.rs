//! Tools: a reviewed definition, with what people have changed laid over it.

mod carried;
mod change;
mod edits;
mod naming;
mod rows;

use std::borrow::Cow;
use std::sync::OnceLock;

use jsonschema::Validator;
use serde_json::Value;

pub use self::carried::{CarriedTool, Provenance, servers};
pub use self::change::{NewTool, ToolChanges, get, register, set_status, update};
pub use self::edits::Edits;
pub use self::naming::taken_names;
pub(super) use self::naming::{former_prefixes, names_of_resources, rename_all};
pub(super) use self::rows::{Row, load_offered};
use super::{Definition, Resource, Status, Terms, names};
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
    /// Plain, and for when its results are masked.
    listings: [OnceLock<Box<str>>; 2],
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
            listings: Default::default(),
            terms: OnceLock::new(),
            compiled: OnceLock::new(),
        })
    }

    /// A tool that has no row, and that nobody edits.
    pub(super) fn built_in(id: String, first_name: String, definition: Definition) -> Result<Self> {
        Self::new(Row { id, imported_name: first_name, ..Row::new("", definition.name.clone(), definition) })
    }

    /// The scopes that a caller needs. Imported ones count only if the resource `uses_tokens`.
    pub fn scope(&self, uses_tokens: bool) -> Option<&str> {
        self.definition.scope.as_deref().filter(|_| uses_tokens || self.edits.scope.is_some())
    }

    /// Every name that a pattern may know it by, so that no rename, cut or clash frees it from a rule.
    pub(super) fn names(&self, resource: &Resource) -> Vec<String> {
        let uncut = resource.prefixes.iter().map(|prefix| names::uncut(prefix, &self.definition));
        let mut names: Vec<String> =
            [self.name.clone(), self.imported_name.clone()].into_iter().chain(uncut).collect();
        names.dedup();
        names.shrink_to_fit();
        names
    }

    /// The JSON that `tools/list` sends for it. If it `is_masked`, its output schema allows for placeholders.
    pub(super) fn listing(&self, is_masked: bool) -> &str {
        let widens = is_masked && self.definition.extra.contains_key("outputSchema");
        let serialize = || {
            let mut definition = Cow::Borrowed(&self.definition);
            if widens {
                super::output_schema::widen(&mut definition.to_mut().extra["outputSchema"]);
            }
            serde_json::to_string(&definition.listed(&self.name)).expect("JSON values serialize").into()
        };
        self.listings[usize::from(widens)].get_or_init(serialize)
    }

    pub fn is_safe_to_repeat(&self) -> bool {
        let operation = &self.definition.operation;
        // A step's idempotency key finds the run that an earlier try started.
        self.edits.safe_to_repeat.unwrap_or_else(|| operation.is_safe() || operation.workflow().is_some())
    }

    pub fn title(&self) -> Option<&str> {
        self.definition.extra.get("title")?.as_str()
    }

    /// A copy to show in other words. None if they are the ones that it has.
    pub fn reworded(&self, title: Option<&str>, description: Option<&str>) -> Option<Self> {
        let title = title.filter(|title| Some(*title) != self.title());
        let description = description.filter(|text| *text != self.definition.description);
        title.or(description)?;
        let mut definition = self.definition.clone();
        if let Some(title) = title {
            definition.extra.insert("title".into(), Definition::fit_description(title, &self.name).into());
        }
        if let Some(text) = description {
            definition.description = Definition::fit_description(text, &self.name);
        }
        Some(Self {
            id: self.id.clone(),
            name: self.name.clone(),
            imported_name: self.imported_name.clone(),
            edits: self.edits.clone(),
            definition,
            listings: Default::default(),
            terms: OnceLock::new(),
            compiled: OnceLock::new(),
            ..*self
        })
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
