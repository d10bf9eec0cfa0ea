//! The loop in which a model works with tools. A model step is one such conversation, and so is a turn of a chat.
//!
//! Each reply is journaled with what is to become of its calls, and so is each call's outcome. A replay builds the
//! same conversation from the journal, and asks or calls only what comes next.

mod built_ins;
mod calls;
mod exchange;
mod instructions;
mod orchestrator;
mod output;
mod prompt;
mod read_run;
mod toolbox;
mod window;

use std::cell::RefCell;
use std::sync::Arc;

use futures_util::{StreamExt, stream};
use serde::{Deserialize, Serialize};
use serde_json::json;

pub use self::exchange::{CallState, Exchange, Outcome};
use self::instructions::Skills;
use self::output::Expected;
use self::toolbox::Route;
pub use self::window::{bytes_of, shorten};
use super::definition::{Agent, Data};
use super::models::{Delta, Errand, Message, Model, Reply, Request};
use super::runs::{Stop, Task};
use super::usage::Payer;
use crate::store::entries::Stored;

const CALLS_AT_ONCE: usize = 8;
/// How often in a row a reply that is of no use is asked for again.
const MAX_REPAIRS: usize = 3;

/// What a chat adds to a model step.
pub struct Chat<'a> {
    pub instructions: &'a str,
    /// The earlier turns. Their labels are the task's already.
    pub history: &'a [Message],
    pub listener: &'a dyn Listener,
}

/// Follows a conversation. A replay tells it the earlier exchanges again.
pub trait Listener {
    fn opened(&self, prompt: &str);
    fn heard(&self, delta: Delta<'_>);
    fn exchanged(&self, position: usize, exchange: &Exchange);
}

pub struct Conversation<'a> {
    task: &'a Task<'a>,
    agent: Arc<Stored<Agent>>,
    pub model: Arc<Stored<Model>>,
    skills: Skills,
    expected: Expected<'a>,
    chat: Option<Chat<'a>>,
}

/// What is journaled of one request to the model.
#[derive(Serialize, Deserialize)]
struct Answered {
    reply: Reply,
    /// One for each call.
    routes: Vec<Route>,
    /// Why some of the step's tools were not offered.
    withheld: Vec<String>,
    /// The run's round. A person's retry starts another, and the limits count from nothing again.
    round: u32,
}

pub async fn model_step(task: &Task<'_>) -> Result<Data, Stop> {
    Conversation::new(task).await?.hold().await
}

impl<'a> Conversation<'a> {
    pub async fn new(task: &'a Task<'a>) -> Result<Self, Stop> {
        let (agent, step, tenant) = (task.agent().await?, task.step(), &task.run().tenant);
        let definitions = task.services().definitions.current().await?;
        let name = step.model.as_ref().or(agent.model.as_ref());
        Ok(Self {
            model: super::models::choose(&definitions, tenant, name.map(String::as_str))?.clone(),
            skills: Skills::of(&definitions, tenant, step.skills.iter().chain(&agent.skills))?,
            expected: Expected::new(step.output_schema.as_ref())?,
            chat: None,
            agent,
            task,
        })
    }

    pub fn in_chat(self, chat: Chat<'a>) -> Self {
        Self { chat: Some(chat), ..self }
    }

    /// Goes on until the model has given its answer.
    pub async fn hold(&self) -> Result<Data, Stop> {
        let (task, max_turns) = (self.task, self.task.step().max_turns);
        let prompt = task.effect("prompt", "prompt", self.prompt()).await?;
        self.tell(|listener| listener.opened(&prompt));
        let (mut exchanges, mut turns, mut repairs) = (Vec::new(), 0, 0);
        loop {
            let at = exchanges.len();
            let answered = task.effect(&at.to_string(), "model", self.ask(&prompt, &exchanges)).await?;
            let Answered { reply: Reply { said, cut_off, .. }, routes, round, .. } = answered;
            let mut exchange = Exchange::new(said);
            self.tell(|listener| listener.exchanged(at, &exchange));
            if routes.is_empty() {
                match self.expected.read(&exchange.said.text, cut_off) {
                    Ok(output) => return Ok(output),
                    Err(flaw) => exchange.flaw = Some(flaw),
                }
            }
            if round == task.attempt_number().0 {
                let flaw = exchange.flaw.clone().or_else(|| exchange.only_broken_calls());
                (turns, repairs) = (turns + 1, if flaw.is_some() { repairs + 1 } else { 0 });
                if let Some(flaw) = flaw.filter(|_| repairs > MAX_REPAIRS || turns == max_turns) {
                    return Err(Stop::failed(format!(
                        "The model gave no usable reply in {repairs} tries. {flaw}"
                    )));
                }
                if turns == max_turns {
                    let problem = format!("The model still calls tools after {max_turns} turns.");
                    return Err(Stop::failed(problem + " Raise `max_turns`, or give it less to do."));
                }
            }
            exchanges.push(self.make_calls(at, exchange, &routes).await?);
        }
    }

    async fn ask(&self, prompt: &str, exchanges: &[Exchange]) -> Result<Answered, Stop> {
        let (task, offer, system) = (self.task, self.offer().await?, self.instructions());
        let mut messages = self.chat.as_ref().map_or(Vec::new(), |chat| chat.history.to_vec());
        messages.push(Message::User(prompt.to_owned()));
        let taken = system.len() + bytes_of(&messages) + serde_json::to_vec(&offer.tools)?.len();
        messages.extend(window::fit(exchanges, &self.model, taken));
        let hear = |delta: Delta<'_>| {
            self.tell(|listener| listener.heard(delta));
            task.emit(match delta {
                Delta::Text(text) => json!({ "text": text }),
                Delta::Restart => json!({ "restart": true }),
            });
        };
        let (request, labels) = (Request::new(&system, &messages, &offer.tools), task.labels());
        let errand = Errand { labels: &labels, payer: &self.payer().await? };
        let reply = task.services().models.ask(&self.model, request, errand, &hear).await?;
        // A fallback may be cleared for less.
        let speaker = task.services().models.choose(&task.run().tenant, Some(&reply.model)).await;
        let speaker = speaker.as_ref().unwrap_or(&self.model);
        let routes = reply.said.calls.iter().map(|call| offer.route(&call.name, speaker)).collect();
        Ok(Answered { reply, routes, withheld: offer.withheld, round: task.attempt_number().0 })
    }

    /// Each call goes as far as it can before the step waits or fails for any of them.
    async fn make_calls(&self, at: usize, exchange: Exchange, routes: &[Route]) -> Result<Exchange, Stop> {
        let (calls, exchange) = (exchange.said.calls.clone(), RefCell::new(exchange));
        let make = async |place: usize| {
            let result = self.make_call(&format!("{at}.{place}"), &calls[place], routes[place]).await;
            let mut exchange = exchange.borrow_mut();
            exchange.outcomes[place] = result.clone().unwrap_or_else(|stop| Outcome::stopped(&stop));
            self.tell(|listener| listener.exchanged(at, &exchange));
            result.err()
        };
        let stops: Vec<_> =
            stream::iter(0..calls.len()).map(&make).buffer_unordered(CALLS_AT_ONCE).collect().await;
        stops.into_iter().flatten().reduce(Stop::and).map_or_else(|| Ok(exchange.take()), Err)
    }

    fn tell(&self, news: impl FnOnce(&dyn Listener)) {
        if let Some(chat) = &self.chat {
            news(chat.listener);
        }
    }

    /// What the handles of large results belong to.
    fn owner(&self) -> &str {
        let run = self.task.run();
        run.conversation_id.as_ref().unwrap_or(&run.id)
    }

    async fn payer(&self) -> Result<Payer, Stop> {
        let run = self.task.run();
        let (mut root_run, mut parent) = (run.id.clone(), run.parent_id.clone());
        while let Some(id) = parent {
            parent = self.task.runs().get(&id).await.ok().and_then(|above| above.parent_id);
            root_run = id;
        }
        Ok(Payer {
            agent: run.agent.clone(),
            workflow: if self.chat.is_some() { String::new() } else { run.workflow.clone() },
            run: run.id.clone(),
            root_run,
            ..Payer::of(&self.task.caller().await?.principal)
        })
    }
}
