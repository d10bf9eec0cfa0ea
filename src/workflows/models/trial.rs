//! "Test this model": one real request, with no retry and no fallback.

use std::time::Instant;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use super::{Errand, Labels, Message, Model, ModelKind, Models, Request, ToolSpec};
use crate::error::{Error, Result};
use crate::store::entries::Stored;
use crate::workflows::usage::Payer;

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ModelTrial {
    /// Why it did not answer. Null if it did.
    error: Option<String>,
    milliseconds: u128,
    /// What a chat model said.
    text: Option<String>,
    /// Whether a chat model called the tool that it was asked to.
    calls_tools: Option<bool>,
    /// The length of an embedding model's vectors.
    dimensions: Option<usize>,
}

impl Models {
    pub async fn try_out(&self, mut model: Stored<Model>, payer: &Payer) -> Result<ModelTrial> {
        model.value.max_retries = 0;
        let (errand, started) = (Errand { labels: &Labels::new(), payer }, Instant::now());
        let outcome = match model.kind {
            ModelKind::Chat => self.try_chat(&model, errand).await,
            ModelKind::Embedding => (self.embed(&model, &["This is a test."], errand).await).map(|vectors| {
                ModelTrial { dimensions: vectors.first().map(Vec::len), ..ModelTrial::default() }
            }),
        };
        let trial = match outcome {
            Err(Error::Upstream(error)) => ModelTrial { error: Some(error), ..ModelTrial::default() },
            outcome => outcome?,
        };
        Ok(ModelTrial { milliseconds: started.elapsed().as_millis(), ..trial })
    }

    async fn try_chat(&self, model: &Stored<Model>, errand: Errand<'_>) -> Result<ModelTrial> {
        let tools = [ToolSpec {
            name: "report".into(),
            description: "Reports a status.".into(),
            schema: json!({ "properties": { "status": { "type": "string" } }, "required": ["status"] }),
            labels: Labels::new(),
        }];
        let messages = [Message::User("This is a test. Call `report` with the status \"ready\".".into())];
        let said = self.ask_one(model, Request::new("", &messages, &tools), errand, &|_| {}).await?.said;
        let calls_tools = said.calls.iter().any(|call| call.name == "report" && call.arguments().is_ok());
        Ok(ModelTrial { text: Some(said.text), calls_tools: Some(calls_tools), ..ModelTrial::default() })
    }
}
