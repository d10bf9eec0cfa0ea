//! A person's word on a call whose outcome is unknown.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::rows::{self, Line};
use super::{Entry, EntryState, Reason, Run, Runs, State, Wait};
use crate::error::{Error, Result};
use crate::store::text_enum;
use crate::workflows::definition::Data;

text_enum! {
    pub enum Resolution {
        /// Send it again, with the same idempotency key.
        Retry = "retry",
        /// Go on without sending it.
        Skip = "skip",
        /// Fail the run.
        Fail = "fail",
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Resolve {
    pub action: Resolution,
    /// That of the call. It is needed only if the run waits on several.
    pub key: Option<String>,
    /// For `skip`: what later steps get as the call's result. The default is null.
    pub result: Option<Value>,
}

impl Runs {
    /// `by` is the person's name.
    pub async fn resolve(&self, id: &str, by: &str, resolve: Resolve) -> Result<Run> {
        let (Resolve { action, key, result }, by) = (resolve, by.to_owned());
        if result.is_some() && action != Resolution::Skip {
            return Err(Error::field("result", "Only a call that is skipped can be given a result."));
        }
        self.change_one(id, move |changes, mut row| {
            let mut waits = std::mem::take(&mut row.run.waits);
            let key = take_call(&mut waits, key)?;
            let mut entry: Entry = rows::line(changes.db, &row.run.id, &key)?;
            // An approval was for one send.
            (entry.resolved_by, entry.approval_id) = (Some(by.clone()), None);
            (entry.state, entry.output) = match action {
                Resolution::Retry => (EntryState::Stopped, None),
                Resolution::Skip => (EntryState::Skipped, result.map(Data::new)),
                Resolution::Fail => (EntryState::Failed, None),
            };
            rows::append(
                changes.db,
                &row.run.id,
                &[Line::new(changes.db.sealer, &row.run.id, &key, &entry)?],
            )?;
            row.next_round();
            if action == Resolution::Fail {
                let Entry { step, name, .. } = entry;
                let reason = format!(
                    "Step \"{step}\" failed. {by} gave up its call of {name}, whose outcome is unknown."
                );
                row.end(State::Failed, Some(reason));
            } else if waits.iter().any(|wait| wait.reason == Reason::Operator) {
                row.park(waits);
            } else {
                row.queue();
            }
            changes.save(row).map(drop)
        })
        .await
    }
}

/// Removes the wait for the call that is meant, and returns its key.
fn take_call(waits: &mut Vec<Wait>, key: Option<String>) -> Result<String> {
    let is_meant = |wait: &mut Wait| wait.reason == Reason::Operator && (key.is_none() || wait.id == key);
    let mut keys: Vec<String> = waits.extract_if(.., is_meant).filter_map(|wait| wait.id).collect();
    if keys.len() > 1 {
        return Err(Error::field("key", format!("Say which call you mean: {}.", keys.join(", "))));
    }
    keys.pop()
        .ok_or_else(|| Error::Conflict("This run does not wait for a person's word on such a call.".into()))
}
