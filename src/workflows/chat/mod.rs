//! Chats with assistants. A conversation is private to its user, and each of its turns is a run of one model step.

mod conversations;
mod history;
mod retention;
mod transcript;
mod turn;
mod view;

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

pub use self::conversations::Conversation;
pub use self::transcript::LiveTurns;
pub use self::turn::take_turn;
pub use self::view::{Turn, TurnEvent};
use super::definition::{Assistant, Definitions};
use super::models;
use super::runs::Runs;
use crate::error::{Error, Result};
use crate::store::Store;
use crate::store::entries::Stored;

#[derive(Clone)]
pub struct Chats {
    runs: Runs,
}

/// An assistant, as those who chat with it see it.
#[derive(Serialize, JsonSchema)]
pub struct ChatAssistant {
    pub id: String,
    pub name: String,
    description: String,
    starters: Vec<String>,
    /// Why it cannot answer, if so.
    unavailable: Option<String>,
}

impl Chats {
    pub fn new(runs: Runs) -> Self {
        Self { runs }
    }

    /// By name.
    pub async fn assistants(&self, tenant: &str) -> Result<Vec<ChatAssistant>> {
        let definitions = self.definitions().await?;
        let show = |assistant: &Arc<Stored<Assistant>>| ChatAssistant {
            id: assistant.id.clone(),
            name: assistant.name.clone(),
            description: assistant.description.clone(),
            starters: assistant.starters.clone(),
            unavailable: check_available(&definitions, tenant, assistant)
                .err()
                .map(|error| error.to_string()),
        };
        let mut all: Vec<_> = definitions.assistants(tenant).map(show).collect();
        all.sort_by(|a, b| (&a.name, &a.id).cmp(&(&b.name, &b.id)));
        Ok(all)
    }

    async fn definitions(&self) -> Result<Arc<Definitions>> {
        self.runs.services().definitions.current().await
    }

    fn store(&self) -> &Store {
        self.runs.services().definitions.store()
    }
}

fn check_available(definitions: &Definitions, tenant: &str, assistant: &Assistant) -> Result<()> {
    let missing =
        || Error::Conflict(format!("This assistant's agent, \"{}\", does not exist.", assistant.agent));
    let agent = definitions.agent(tenant, &assistant.agent).ok_or_else(missing)?;
    let model = models::choose(definitions, tenant, agent.model.as_deref());
    model.map(drop).map_err(|error| Error::Conflict(error.to_string()))
}

fn find_assistant<'a>(
    definitions: &'a Definitions,
    tenant: &str,
    id: &str,
) -> Result<&'a Arc<Stored<Assistant>>> {
    let found = definitions.assistants(tenant).find(|assistant| assistant.id == id);
    found.ok_or_else(|| Error::Conflict("This conversation's assistant has been deleted.".into()))
}
