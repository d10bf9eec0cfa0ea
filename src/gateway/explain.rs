//! Shows what each stage would decide about a call, without making it.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::value::RawValue;

use super::clearance::Clearance;
use super::policies::Progress;
use super::record::Record;
use super::{Gateway, Shelf};
use crate::activity::{Decision, Outcome, Stage, Verdict};

#[derive(Serialize, JsonSchema)]
pub struct Explanation {
    /// `ok` if the call would be forwarded.
    pub outcome: Outcome,
    /// What the caller would be told instead.
    pub error: Option<String>,
    pub decisions: Vec<Decision>,
}

impl Gateway {
    /// Hooks do run. Nothing is forwarded, counted against a limit, or put before an approver.
    pub async fn explain(&self, shelf: &Shelf, name: &str, arguments: Option<&RawValue>) -> Explanation {
        let mut record = Record::rehearse(&self.activities, &shelf.caller);
        let (outcome, error) =
            match self.clear(shelf, name, arguments, Progress::default(), &mut record).await {
                Ok(Clearance::Cleared(permit)) => {
                    for mask in permit.masks() {
                        record.decide(Decision {
                            rules: vec![mask.rule.name.clone()],
                            ..Decision::new(Stage::Masking, Verdict::Masked)
                        });
                    }
                    (Outcome::Ok, None)
                }
                Ok(Clearance::Held(_)) => (Outcome::ApprovalPending, None),
                Err(failure) => (failure.outcome(), Some(failure.error)),
            };
        Explanation { outcome, error, decisions: record.into_decisions() }
    }
}
