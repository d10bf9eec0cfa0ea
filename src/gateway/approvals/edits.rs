//! Tells a caller that the call which ran was not quite the one that they made.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::call::Answer;
use crate::activity::Outcome;
use crate::gateway::Permit;
use crate::json::Object;
use crate::sources::Output;
use crate::sources::mcp::wire::{Members, Writer};

/// The arguments to which an approver gave another value. One that they removed is null. The rest are left out,
/// since hooks may have put there what the caller is not to see.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Edits(Object);

impl Edits {
    pub fn add(&mut self, before: &Object, after: &Object) {
        let changed = before.keys().chain(after.keys()).filter(|name| before.get(*name) != after.get(*name));
        self.0.extend(changed.map(|name| (name.clone(), after.get(name).cloned().unwrap_or_default())));
    }

    /// As the call's result is.
    pub(in crate::gateway) fn masked(&self, permit: &Permit<'_>) -> Self {
        let json = Value::from(self.0.clone()).to_string();
        let json = permit.masks().iter().fold(json, |json, mask| mask.masker.mask(&json).text.into_owned());
        serde_json::from_str(&json).unwrap_or_default()
    }

    /// For a model to read. None if nothing was edited.
    pub fn note(&self) -> Option<String> {
        let edits = Some(&self.0).filter(|edits| !edits.is_empty())?;
        Some(format!(
            "A person changed arguments before approving, and the call ran with these values: {}",
            json!(edits)
        ))
    }

    /// Adds the note to a result, as a last block of text, and the edits themselves to a failure.
    pub(super) fn tell(self, answer: Answer) -> Answer {
        let Some(note) = self.note() else { return answer };
        let block = |text: &str| json!({ "type": "text", "text": text });
        match answer {
            Ok(Output::Text(text)) => {
                let json = json!({ "content": [block(&text), block(&note)] }).to_string();
                Ok(Output::Result { json, outcome: Outcome::Ok })
            }
            Ok(Output::Result { json, outcome }) => {
                let members = Members::parse(&json).unwrap_or_default();
                let mut content: Vec<Value> = members.get("content").unwrap_or_default();
                content.push(block(&note));
                let result = Writer::object(json.len()).members(members.except(&["content"]));
                Ok(Output::Result { json: result.value("content", &content).finish(), outcome })
            }
            Ok(error @ Output::RpcError(_)) => Ok(error),
            Err(failure) => Err(failure.with("edited_arguments", self.0)),
        }
    }
}
