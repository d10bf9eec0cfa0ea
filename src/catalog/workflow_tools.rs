//! Exposed workflows as tools of the catalog, so that whatever guards a tool guards them.
//!
//! They belong to a built-in resource, `workflows`, and share one set of names with every other tool.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};

use super::operation::{ExposedWorkflow, Operation, WorkflowOperation};
use super::{Definition, InputSchema, Resource, Tool};
use crate::error::{Error, Result};
use crate::json::Object;
use crate::store::tenants::SHARED;
use crate::store::{Db, Json};

pub const GET_RUN_STATUS: &str = "get_run_status";
pub const GET_RUN_OUTPUT: &str = "get_run_output";
pub const WAIT_SECONDS: &str = "wait_seconds";
pub const CLIENT_REQUEST_ID: &str = "client_request_id";
const RESOURCE_NAME: &str = "workflows";
const MAX_REQUEST_ID_CHARS: usize = 200;

#[derive(Deserialize)]
struct Input {
    name: String,
    #[serde(default)]
    description: String,
    #[serde(default)]
    required: bool,
}

/// One tool for each exposed workflow, and if there are any, the two that read runs.
pub(super) fn load(db: &Db<'_>) -> Result<Vec<(Arc<Resource>, Arc<Tool>)>> {
    let mut select = db.prepare_cached("SELECT * FROM exposed_workflows")?;
    let mut tools = select.query_and_then([], run_tool)?.collect::<Result<Vec<_>>>()?;
    if !tools.is_empty() {
        let resource = Arc::new(Resource::built_in(RESOURCE_NAME, SHARED)?);
        for reader in [get_status(), get_output()] {
            let tool = Tool::built_in(reader.name.clone(), reader.name.clone(), reader)?;
            tools.push((resource.clone(), Arc::new(tool)));
        }
    }
    Ok(tools)
}

/// Call it in the transaction that exposes a workflow as `run_<tool_name>`.
pub fn claim_name(db: &Db<'_>, workflow_id: &str, tenant: &str, tool_name: &str) -> Result<()> {
    let taken = super::tools::names_of_resources(db, tenant, "")?;
    if let Some(name) = names_for(tool_name).iter().find(|name| taken.contains(*name)) {
        return Err(Error::Conflict(format!(
            "Exposing this workflow needs the name \"{name}\", which a resource's tool has. Rename that tool, or \
             give its resource a prefix."
        )));
    }
    db.execute("INSERT OR IGNORE INTO first_tool_names VALUES (?, ?)", [workflow_id, tool_name])?;
    Ok(())
}

/// The names that exposed workflows keep from the tools of a resource of `tenant`.
pub(super) fn reserved_names(db: &Db<'_>, tenant: &str) -> Result<Vec<String>> {
    let mut select =
        db.prepare_cached("SELECT tool_name FROM exposed_workflows WHERE tenant IN (?1, '*') OR ?1 = '*'")?;
    let exposed = select.query_map([tenant], |row| row.get(0))?.collect::<rusqlite::Result<Vec<String>>>()?;
    Ok(exposed.iter().flat_map(|tool_name| names_for(tool_name)).collect())
}

fn names_for(tool_name: &str) -> [String; 3] {
    [run_name(tool_name), GET_RUN_STATUS.into(), GET_RUN_OUTPUT.into()]
}

fn run_name(tool_name: &str) -> String {
    format!("run_{tool_name}")
}

fn run_tool(row: &rusqlite::Row<'_>) -> Result<(Arc<Resource>, Arc<Tool>)> {
    let text = |column| row.get::<_, String>(column);
    let Json::<Vec<Input>>(inputs) = row.get("inputs")?;
    let workflow = ExposedWorkflow {
        id: text("id")?,
        name: text("name")?,
        tenant: text("tenant")?,
        status: text("status")?,
        creator: text("creator")?,
        inputs: inputs.iter().map(|input| input.name.clone()).collect(),
    };
    let resource = Resource::built_in(RESOURCE_NAME, &workflow.tenant)?;
    let mut definition = define(
        &run_name(&text("tool_name")?),
        &text("description")?,
        run_properties(&inputs),
        inputs.iter().filter(|input| input.required).map(|input| input.name.as_str()).collect(),
        WorkflowOperation::Run(Box::new(workflow)),
    );
    definition.extra.insert("title".into(), text("name")?.into());
    let tool = Tool::built_in(text("id")?, run_name(&text("first_tool_name")?), definition)?;
    Ok((Arc::new(resource), Arc::new(tool)))
}

fn run_properties(inputs: &[Input]) -> Value {
    let mut properties = json!({});
    for Input { name, description, .. } in inputs {
        properties[name] = json!({ "type": "string" });
        if !description.is_empty() {
            properties[name]["description"] = description.as_str().into();
        }
    }
    properties[WAIT_SECONDS] = json!({
        "type": "number",
        "minimum": 0,
        "description": "How long to wait for the run to finish. After that you get its run_id, to poll with get_run_status.",
    });
    properties[CLIENT_REQUEST_ID] = json!({
        "type": "string",
        "minLength": 1,
        "maxLength": MAX_REQUEST_ID_CHARS,
        "description": "A key of your choice. A call that repeats it gets the same run, and starts no second one.",
    });
    properties
}

fn run_id() -> Value {
    json!({ "type": "string", "description": "The run_id that a run_ tool returned." })
}

fn get_status() -> Definition {
    let description = "Gives the state of a workflow's run, and the start of its output once it has finished. \
                       Poll this for a long run.";
    let properties = json!({ "run_id": run_id() });
    define(GET_RUN_STATUS, description, properties, vec!["run_id"], WorkflowOperation::GetStatus)
}

fn get_output() -> Definition {
    let properties = json!({
        "run_id": run_id(),
        "offset": { "type": "integer", "minimum": 0, "default": 0, "description": "How many characters to skip." },
        "max_characters": { "type": "integer", "minimum": 1, "description": "The most characters to return." },
    });
    let description = "Reads the output of a workflow's finished run, a page at a time.";
    define(GET_RUN_OUTPUT, description, properties, vec!["run_id"], WorkflowOperation::GetOutput)
}

fn define(
    name: &str,
    description: &str,
    properties: Value,
    required: Vec<&str>,
    operation: WorkflowOperation,
) -> Definition {
    let schema = json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false });
    Definition {
        name: name.into(),
        description: description.into(),
        input_schema: InputSchema::new(&schema),
        scope: None,
        extra: Object::new(),
        opt_in: false,
        operation: Operation::Workflow(operation),
    }
}
