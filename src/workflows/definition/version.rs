//! Published versions. They are numbered from 1, never change, and outlive their workflow.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use schemars::JsonSchema;
use serde::Serialize;

use super::graph::Graph;
use super::{Agent, Input, MAX_DESCRIPTION_CHARS, McpExposure, StepKind, Workflow, check_length};
use crate::error::{Error, Result};
use crate::json::{self, Object};
use crate::store::entries::{Entry, Stored};
use crate::store::{Db, Json};
use crate::time::Timestamp;

/// A workflow as it was published.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "WorkflowVersion")]
pub struct Version {
    pub workflow_id: String,
    pub number: u32,
    /// What changed, in the publisher's words.
    pub note: String,
    /// A user's name, or null for the config file.
    pub published_by: Option<String>,
    pub published_at: Timestamp,
    pub workflow: Workflow,
    #[serde(skip)]
    graph: Graph,
    #[serde(skip)]
    reads: OnceLock<Vec<Vec<usize>>>,
    #[serde(skip)]
    needed_inputs: OnceLock<BTreeSet<String>>,
}

impl Version {
    /// Also for what runs without having been published, such as a chat turn.
    pub fn new(workflow_id: String, number: u32, workflow: Workflow) -> Self {
        Self {
            workflow_id,
            number,
            note: String::new(),
            published_by: None,
            published_at: Timestamp::now(),
            graph: Graph::of(&workflow),
            workflow,
            reads: OnceLock::new(),
            needed_inputs: OnceLock::new(),
        }
    }

    /// The positions of the steps that the one at `step` waits for.
    pub fn needs(&self, step: usize) -> &[usize] {
        &self.graph.needs[step]
    }

    /// All the steps that have ended by the time that it starts.
    pub fn ancestors(&self, step: usize) -> &BTreeSet<usize> {
        &self.graph.ancestors[step]
    }

    /// The steps whose outputs it can see: those that its expressions name, or for a script, all its ancestors.
    pub fn reads(&self, step: usize) -> &[usize] {
        let reads_of = |at: usize| {
            let step = &self.workflow.steps[at];
            let named: BTreeSet<&str> =
                step.expressions().into_iter().flat_map(|(_, expression)| expression.steps()).collect();
            let is_read = |earlier: &usize| {
                step.kind == StepKind::Script || named.contains(&*self.workflow.steps[*earlier].name)
            };
            self.ancestors(at).iter().copied().filter(is_read).collect()
        };
        &self.reads.get_or_init(|| (0..self.workflow.steps.len()).map(reads_of).collect())[step]
    }

    /// The inputs of a new run, with their types and defaults. `exposure` is its workflow's, which declares
    /// inputs too. An input that a step reads and nothing declares is required.
    pub fn accept_inputs(&self, mut given: Object, exposure: Option<&McpExposure>) -> Result<Object> {
        let refuse = |name: &str, message: String| Error::field(format!("inputs.{name}"), message);
        let missing = |name: &str| refuse(name, format!("The required input `{name}` is missing."));
        let declared: Vec<&Input> = self.workflow.inputs_with(exposure).collect();
        let mut accepted = Object::new();
        for input in &declared {
            let value = given.shift_remove(&input.name).filter(|value| !value.is_null());
            match value.or_else(|| input.default.clone()) {
                Some(value) => {
                    let value = input.read(value).map_err(|problem| refuse(&input.name, problem))?;
                    accepted.insert(input.name.clone(), value);
                }
                None if input.required => return Err(missing(&input.name)),
                None => {}
            }
        }
        if let Some(unknown) = given.keys().next().filter(|_| !self.workflow.inputs.is_empty()) {
            let names: Vec<&str> = declared.iter().map(|input| input.name.as_str()).collect();
            let message =
                format!("There is no input `{unknown:.100}`. The inputs are: {}.", names.join(", "));
            return Err(refuse(&format!("{unknown:.100}"), message));
        }
        let is_covered = |name: &str| given.contains_key(name) || declared.iter().any(|own| own.name == name);
        if let Some(name) = self.needed_inputs().iter().find(|name| !is_covered(name)) {
            return Err(missing(name));
        }
        accepted.extend(given);
        Ok(accepted)
    }

    /// Refuses an exposure that leaves out an input which every run needs, since no call could then start one.
    pub fn check_callable_as(&self, exposure: &McpExposure) -> Result<()> {
        let (own, has) = (&self.workflow.inputs, |inputs: &[Input], name: &str| {
            inputs.iter().any(|input| input.name == name)
        });
        let required = own.iter().filter(|input| input.required).map(|input| &input.name);
        let undeclared = self.needed_inputs().iter().filter(|name| !has(own, name));
        match required.chain(undeclared).find(|name| !has(&exposure.inputs, name)) {
            Some(name) => Err(Error::field(
                "inputs",
                format!(
                    "Every run of this workflow needs the input `{name}`. Add it, so that a call can give it."
                ),
            )),
            None => Ok(()),
        }
    }

    /// Those that an expression reads without asking whether they are there.
    fn needed_inputs(&self) -> &BTreeSet<String> {
        self.needed_inputs.get_or_init(|| {
            let expressions = self.workflow.steps.iter().flat_map(|step| step.expressions());
            expressions.flat_map(|(_, expression)| expression.needed_inputs()).map(str::to_owned).collect()
        })
    }

    /// Whether publishing `draft` would change nothing.
    pub fn has_content_of(&self, draft: &Workflow) -> Result<bool> {
        Ok(json::to_object(&self.workflow)? == json::to_object(&draft.content())?)
    }

    pub fn latest(db: &Db<'_>, workflow_id: &str) -> Result<Option<Self>> {
        Ok(Self::before(db, workflow_id, u32::MAX, 1)?.pop())
    }

    /// Newest first.
    pub fn before(db: &Db<'_>, workflow_id: &str, number: u32, limit: usize) -> Result<Vec<Self>> {
        let mut statement = db.prepare_cached(
            "SELECT * FROM workflow_versions WHERE workflow_id = ? AND number < ? ORDER BY number DESC LIMIT ?",
        )?;
        let read = |row: &rusqlite::Row<'_>| {
            let Json(workflow) = row.get("value")?;
            Ok(Self {
                note: row.get("note")?,
                published_by: row.get("published_by")?,
                published_at: row.get("published_at")?,
                ..Self::new(workflow_id.to_owned(), row.get("number")?, workflow)
            })
        };
        statement.query_and_then((workflow_id, number, limit as i64), read)?.collect()
    }
}

/// Returns the new version, or the latest if that has the draft's content. The caller has checked the draft.
pub fn publish(db: &Db<'_>, draft: &Stored<Workflow>, by: Option<&str>, note: &str) -> Result<Version> {
    check_length("note", note, MAX_DESCRIPTION_CHARS)?;
    let number = match Version::latest(db, &draft.id)? {
        Some(latest) if latest.has_content_of(draft)? => return Ok(latest),
        Some(latest) => latest.number + 1,
        None => 1,
    };
    let version = Version {
        note: note.to_owned(),
        published_by: by.map(str::to_owned),
        ..Version::new(draft.id.clone(), number, draft.content())
    };
    db.execute(
        "INSERT INTO workflow_versions (workflow_id, number, note, published_by, published_at, value)
         VALUES (?, ?, ?, ?, ?, ?)",
        (&draft.id, number, note, by, version.published_at, Json(&version.workflow)),
    )?;
    Ok(version)
}

/// The names of the workflows whose latest version defaults to an agent that `owner` had, and that no other replaces.
pub fn workflows_left_without(db: &Db<'_>, owner: &str, agent: &str) -> Result<Vec<String>> {
    let mut statement = db.prepare_cached(
        "SELECT name FROM entries AS workflow
         WHERE kind = ?1 AND deleted_at IS NULL AND ?3 IN (tenant, '*')
           AND ?4 = (SELECT value ->> 'defaultAgent' FROM workflow_versions WHERE workflow_id = workflow.id
                     ORDER BY number DESC LIMIT 1)
           AND NOT EXISTS (SELECT 1 FROM entries
                           WHERE kind = ?2 AND tenant IN (workflow.tenant, '*') AND name = ?4 AND deleted_at IS NULL)
         ORDER BY name",
    )?;
    let names = statement.query_map([Workflow::NOUN, Agent::NOUN, owner, agent], |row| row.get(0))?;
    Ok(names.collect::<rusqlite::Result<_>>()?)
}
