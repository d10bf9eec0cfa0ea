//! What an import would add, change and remove. Tools are matched by the name that the resource gives them.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::catalog::tools::{Row, taken_names};
use crate::catalog::{Definition, ResourceSpec, Status, names};
use crate::error::Result;
use crate::json::{self, Object};
use crate::store::Db;
use crate::store::entries::Stored;

pub struct Plan {
    steps: Vec<Step>,
    unchanged: usize,
    /// The origins that the description sends calls to, and that no stored tool has used.
    pub new_origins: BTreeSet<String>,
    pub warnings: Vec<String>,
}

struct Step {
    row: Row,
    /// None for a tool that is new, or that the resource offers again.
    before: Option<Definition>,
    /// False if the resource's settings leave the tool out. It is stored all the same, ready for when they change.
    selected: bool,
}

/// Tools by name.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Changes {
    pub added: Vec<String>,
    pub changed: Vec<String>,
    pub removed: Vec<String>,
    pub unchanged: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct ToolDiff {
    pub tool: String,
    pub fields: Vec<FieldChange>,
}

/// `before` is null for an added tool, and `after` for a removed one.
#[derive(Serialize, JsonSchema)]
pub struct FieldChange {
    pub field: String,
    pub before: Value,
    pub after: Value,
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.changed.is_empty() && self.removed.is_empty()
    }
}

impl Plan {
    pub fn new(db: &Db<'_>, resource: &Stored<ResourceSpec>, definitions: Vec<Definition>) -> Result<Self> {
        let rows = Row::of_resource(db, &resource.id)?;
        let known_origins = origins(rows.iter().filter(|row| !row.withdrawn).map(|row| &row.definition));
        let mut new_origins = &origins(definitions.iter()) - &known_origins;
        if resource.base_url.is_some() {
            new_origins.clear();
        }
        let mut plan = Self { steps: Vec::new(), unchanged: 0, new_origins, warnings: Vec::new() };
        let mut taken = taken_names(db, resource)?;
        taken.extend(rows.iter().filter(|row| row.status != Status::Deleted).map(|row| row.name.clone()));

        let mut found: BTreeMap<String, Definition> =
            definitions.into_iter().map(|definition| (definition.name.clone(), definition)).collect();
        for row in rows {
            let definition = found.remove(&row.definition.name);
            plan.refresh(resource, row, definition);
        }
        let prefix = resource.prefix();
        let names = names::assign(&prefix, &found.values().collect::<Vec<_>>(), &mut taken);
        for (definition, name) in found.into_values().zip(names) {
            let preferred = names::preferred(&prefix, &definition);
            let selected = resource.selects(&definition, &name, true);
            if selected && name != preferred {
                plan.warnings
                    .push(format!("Another tool is named {preferred}, so {} is {name}.", definition.name));
            }
            plan.steps.push(Step { row: Row::new(&resource.id, name, definition), before: None, selected });
        }
        Ok(plan)
    }

    fn refresh(&mut self, resource: &ResourceSpec, mut row: Row, found: Option<Definition>) {
        let selects = |row: &Row| resource.selects(&row.definition, &row.imported_name, row.imported);
        let was_selected = selects(&row);
        let before = match found {
            _ if row.status == Status::Deleted => return,
            None if row.withdrawn || !row.imported => return,
            Some(found) if found == row.definition && !row.withdrawn => {
                self.unchanged += usize::from(was_selected);
                return;
            }
            Some(found) => {
                let was_offered = !std::mem::take(&mut row.withdrawn);
                Some(std::mem::replace(&mut row.definition, found)).filter(|_| was_offered)
            }
            None => {
                row.withdrawn = true;
                Some(row.definition.clone())
            }
        };
        self.steps.push(Step { selected: was_selected || selects(&row), row, before });
    }

    fn visible_steps(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().filter(|step| step.selected)
    }

    pub fn changes(&self) -> Changes {
        let mut changes = Changes { unchanged: self.unchanged, ..Changes::default() };
        for step in self.visible_steps() {
            let list = match step.before {
                None => &mut changes.added,
                Some(_) if step.row.withdrawn => &mut changes.removed,
                Some(_) => &mut changes.changed,
            };
            list.push(step.row.name.clone());
        }
        changes
    }

    pub fn diff(&self) -> Result<Vec<ToolDiff>> {
        let diff = |step: &Step| {
            let before = fields(step.before.as_ref())?;
            let after = fields(Some(&step.row.definition).filter(|_| !step.row.withdrawn))?;
            let names: BTreeSet<&String> = before.keys().chain(after.keys()).collect();
            let changes = names.into_iter().map(|field| FieldChange {
                field: field.clone(),
                before: before.get(field).cloned().unwrap_or_default(),
                after: after.get(field).cloned().unwrap_or_default(),
            });
            let fields = changes.filter(|change| change.before != change.after).collect();
            Ok(ToolDiff { tool: step.row.name.clone(), fields })
        };
        self.visible_steps().map(diff).collect()
    }

    pub fn apply(self, db: &Db<'_>) -> Result<()> {
        self.steps.into_iter().try_for_each(|mut step| step.row.save(db))
    }
}

/// What a reviewer compares: the fields of the listed tool, its scope, and how it is called.
fn fields(definition: Option<&Definition>) -> Result<Object> {
    let Some(definition) = definition else { return Ok(Object::new()) };
    let mut fields = json::to_object(&definition.listed(&definition.name))?;
    fields.insert("scope".into(), definition.scope.clone().into());
    fields.insert("operation".into(), serde_json::to_value(&definition.operation)?);
    Ok(fields)
}

fn origins<'a>(definitions: impl Iterator<Item = &'a Definition>) -> BTreeSet<String> {
    let servers = definitions.filter_map(|definition| definition.operation.as_http()?.server.as_ref());
    servers.map(|server| server.origin().ascii_serialization()).collect()
}
