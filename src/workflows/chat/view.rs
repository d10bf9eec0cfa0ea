//! Turns as their user sees them, and as they change.

use futures_util::{Stream, stream};
use schemars::JsonSchema;
use serde::Serialize;

use super::transcript::{self, Transcript};
use super::turn::turns_of;
use super::{Chats, Conversation};
use crate::error::Result;
use crate::json::Object;
use crate::time::Timestamp;
use crate::workflows::conversation::{CallState, Outcome};
use crate::workflows::models::ToolCall;
use crate::workflows::runs::{Run, State, Wait, Watch};

/// A user's message, and what the assistant has said and done about it.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Turn {
    pub id: String,
    message: String,
    state: State,
    waits: Vec<Wait>,
    failure_reason: Option<String>,
    created_at: Timestamp,
    parts: Vec<Part>,
    #[serde(skip)]
    shown: Shown,
}

/// How far a turn had come.
#[derive(Clone, Copy)]
struct Shown {
    run_revision: u32,
    revision: u32,
    spoken: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[schemars(rename = "TurnPart")]
enum Part {
    Text {
        text: String,
    },
    Call {
        id: String,
        tool: String,
        arguments: Object,
        state: CallState,
        /// As the model read it.
        result: Option<String>,
        /// The request in `/api/approvals` that it waits for.
        approval_id: Option<String>,
    },
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum TurnEvent {
    /// It replaces all that came before.
    Turn { turn: Turn },
    /// More of the last part, if that is text, or else the start of a new part.
    Text { text: String },
}

impl Chats {
    /// Newest first.
    pub async fn turns(
        &self,
        conversation: &Conversation,
        before: Option<String>,
        limit: usize,
    ) -> Result<Vec<Turn>> {
        let mut turns = Vec::new();
        for run in self.runs.list(turns_of(conversation), before, limit).await? {
            turns.push(self.view(&run).await?);
        }
        Ok(turns)
    }

    pub async fn view(&self, run: &Run) -> Result<Turn> {
        let live = self.runs.services().live_turns.get(&run.id).map(|live| live.lock().clone());
        let (id, input) = (run.id.clone(), self.runs.input(&run.id).await?);
        let transcript = match live {
            Some(live) => live,
            None => self.store().read(move |db| transcript::load(db, &id)).await?.unwrap_or_default(),
        };
        let failure_reason = run.failure_reason.as_deref();
        Ok(Turn {
            id: run.id.clone(),
            message: input.json()["message"].as_str().unwrap_or_default().to_owned(),
            state: run.state,
            waits: run.waits.clone(),
            failure_reason: failure_reason
                .map(|reason| reason.trim_start_matches("Step \"reply\" failed. ").into()),
            created_at: run.created_at,
            parts: parts(&transcript, run.state.has_ended()),
            shown: Shown {
                run_revision: run.revision,
                revision: transcript.revision,
                spoken: transcript.speaking.len(),
            },
        })
    }

    /// The newest turn as it stands, and then its changes until it ends.
    pub async fn follow(
        &self,
        conversation: &Conversation,
    ) -> Result<impl Stream<Item = Result<TurnEvent>> + use<>> {
        let follower = match self.last_run(conversation).await? {
            Some(run) => {
                Some(Follower { chats: self.clone(), watch: self.runs.watch(&run.id).await?, shown: None })
            }
            None => None,
        };
        Ok(stream::try_unfold(follower, async |follower| {
            let Some(mut follower) = follower else { return Ok(None) };
            Ok(follower.next().await?.map(|event| (event, Some(follower))))
        }))
    }
}

/// A run's events only wake it. What it sends comes from the transcript, so nothing is lost or sent twice.
struct Follower {
    chats: Chats,
    watch: Watch,
    shown: Option<Shown>,
}

impl Follower {
    async fn next(&mut self) -> Result<Option<TurnEvent>> {
        while let Some(shown) =
            self.shown.as_mut().filter(|shown| shown.run_revision == self.watch.run.revision)
        {
            if let Some(live) = self.chats.runs.services().live_turns.get(&self.watch.run.id) {
                let transcript = live.lock();
                match transcript
                    .speaking
                    .get(shown.spoken..)
                    .filter(|_| transcript.revision == shown.revision)
                {
                    None => break,
                    Some("") => {}
                    Some(text) => {
                        shown.spoken += text.len();
                        return Ok(Some(TurnEvent::Text { text: text.to_owned() }));
                    }
                }
            }
            if self.watch.next().await?.is_none() {
                return Ok(None);
            }
        }
        let turn = self.chats.view(&self.watch.run).await?;
        self.shown = Some(turn.shown);
        Ok(Some(TurnEvent::Turn { turn }))
    }
}

fn parts(transcript: &Transcript, has_ended: bool) -> Vec<Part> {
    let text = |text: &String| (!text.is_empty()).then(|| Part::Text { text: text.clone() });
    let call = |(call, outcome): (&ToolCall, &Outcome)| {
        let is_abandoned = has_ended && outcome.text.is_none();
        Part::Call {
            id: call.id.clone(),
            tool: call.name.clone(),
            arguments: call.arguments().unwrap_or_default(),
            state: if is_abandoned { CallState::Failed } else { outcome.state },
            result: outcome.text.clone(),
            approval_id: outcome.approval_id.clone().filter(|_| !is_abandoned),
        }
    };
    let each = transcript.exchanges.iter();
    let said =
        each.flat_map(|exchange| text(&exchange.said.text).into_iter().chain(exchange.calls().map(call)));
    said.chain(text(&transcript.speaking)).collect()
}
