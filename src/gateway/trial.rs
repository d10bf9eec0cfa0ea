//! A real call, through the one pipeline, for a person who wants to see what each stage made of it.

use std::time::Instant;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Gateway, Shelf, ToolCall};
use crate::activity::{Decision, Facts, Outcome};
use crate::error::Result;
use crate::identity::Permission;
use crate::json::Object;
use crate::sources::Peer;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ToolTrial {
    outcome: Outcome,
    decisions: Vec<Decision>,
    /// What a client would get: the API's reply, an MCP result, or the JSON of an error.
    reply: String,
    duration_micros: u64,
    /// Null if the call was not forwarded.
    upstream_micros: Option<u64>,
}

impl Gateway {
    /// A call that needs approval is not held: it answers `approval_pending` at once, as it does for a task.
    pub async fn try_out(&self, shelf: &Shelf, name: &str, arguments: &Object) -> Result<ToolTrial> {
        let arguments = serde_json::value::to_raw_value(arguments)?;
        let peer = Peer { takes_tasks: true, ..Peer::default() };
        let (mut decisions, mut upstream_micros, started) = (Vec::new(), None, Instant::now());
        let observe = |facts: &Facts| {
            decisions.clone_from(&facts.decisions);
            upstream_micros = facts.upstream_micros;
        };
        let call = ToolCall { name, arguments: Some(&arguments), peer: &peer };
        let (outcome, reply) = match self.call_observed(shelf, call, observe).await {
            Ok(output) => (output.outcome(), output.text().to_owned()),
            Err(failure) => (failure.outcome(), failure.to_json()),
        };
        // A hook logs for those who read Activities, and may quote what it has fetched.
        if !shelf.caller.principal.can(Permission::ViewActivities) {
            decisions.iter_mut().for_each(|decision| decision.logs.clear());
        }
        let duration_micros = started.elapsed().as_micros() as u64;
        Ok(ToolTrial { outcome, decisions, reply, duration_micros, upstream_micros })
    }
}
