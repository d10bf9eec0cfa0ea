//! What a run asks of its own user: to confirm a call that a model proposes, or to answer a model's question.
//!
//! These go from `pending` straight to their end, and nothing runs here: the run reads the decision and acts on it.
//! Asking again under the same key finds the same request, so a run that is replayed asks once.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::call::{self, StoredCall};
use super::desk::Desk;
use super::edits::Edits;
use super::request::{Kind, Request, RunRef, State};
use super::review::Person;
use super::{Approvals, rows};
use crate::error::{Error, Result};
use crate::gateway::pipeline::unknown_tool;
use crate::gateway::policies::Progress;
use crate::gateway::{Gateway, Shelf, arguments};
use crate::json::{self, Object};
use crate::sources::{Failure, Output};
use crate::store::sha256;

/// How long a person has to decide.
pub(super) const PATIENCE: Duration = Duration::from_secs(30 * 24 * 60 * 60);
const MAX_QUESTION_CHARS: usize = 4000;
const MAX_CHOICES: usize = 10;

pub struct Ask<'a> {
    pub run: RunRef,
    /// Unique in the run, and the same in each replay.
    pub key: String,
    /// The approval flow whose webhooks and addresses are told too.
    pub notify: Option<&'a str>,
}

pub enum Asked<T> {
    /// For this request.
    Waiting {
        id: String,
        url: String,
    },
    Decided(Result<T, Failure>),
}

#[derive(Serialize, Deserialize)]
pub struct Confirmed {
    pub arguments: Object,
    pub edits: Edits,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Question {
    /// One question that can be understood without this conversation.
    pub question: String,
    /// Answers to suggest. The person may give another.
    #[serde(default)]
    pub choices: Vec<String>,
}

impl Question {
    pub const TOOL: &str = "request_clarification";

    fn check(&self) -> Result<(), Failure> {
        let length: usize =
            self.choices.iter().chain([&self.question]).map(|text| text.chars().count()).sum();
        if !self.question.trim().is_empty()
            && length <= MAX_QUESTION_CHARS
            && self.choices.len() <= MAX_CHOICES
        {
            return Ok(());
        }
        Err(Failure::invalid_arguments(format!(
            "Ask a question with at most {MAX_CHOICES} choices, in {MAX_QUESTION_CHARS} characters altogether."
        )))
    }
}

impl Gateway {
    /// Nobody is asked about a call that its user may not make, or whose arguments do not fit.
    pub async fn confirm(
        &self,
        shelf: &Shelf,
        ask: Ask<'_>,
        tool: &str,
        proposed: &Object,
    ) -> Result<Asked<Confirmed>> {
        let proposed = serde_json::value::to_raw_value(proposed)?;
        let checked = shelf.tool(tool).ok_or_else(|| unknown_tool(tool)).and_then(|offered| {
            let arguments = arguments::check(&offered.tool, Some(&proposed))?;
            call::check_size(&arguments).map(|()| (&offered.tool, arguments))
        });
        let (tool, arguments) = match checked {
            Ok(checked) => checked,
            Err(failure) => return Ok(Asked::Decided(Err(failure))),
        };
        let draft = Request::new(Kind::Confirmation, &shelf.caller, &tool.id, &tool.name);
        let read = |call: StoredCall, _| Confirmed { arguments: call.arguments, edits: call.edits };
        self.approvals.ask(shelf, ask, draft, arguments, read).await
    }

    pub async fn question(&self, shelf: &Shelf, ask: Ask<'_>, question: &Question) -> Result<Asked<String>> {
        if let Err(failure) = question.check() {
            return Ok(Asked::Decided(Err(failure)));
        }
        let draft = Request::new(Kind::Question, &shelf.caller, "", Question::TOOL);
        self.approvals.ask(shelf, ask, draft, json::to_object(question)?, |_, answer| answer).await
    }
}

impl Approvals {
    /// `read` is given the call as it was granted, and the person's answer.
    async fn ask<T: Send + 'static>(
        &self,
        shelf: &Shelf,
        Ask { run, key, notify }: Ask<'_>,
        mut draft: Request,
        arguments: Object,
        read: fn(StoredCall, String) -> T,
    ) -> Result<Asked<T>> {
        let (digest, notify) = (sha256(format!("{} {key}", run.id)), notify.map(str::to_owned));
        let mut call = StoredCall::new(shelf, arguments, Progress::default());
        call.caller.forget_token();
        draft.run = Some(run);
        self.change(move |desk| {
            let waiting = |id: String| Ok(Asked::Waiting { url: desk.approvals.url_of(&id), id });
            let Some(request) = rows::by_digest(desk.db, &digest)? else {
                rows::insert(desk.db, &draft, &digest, &call)?;
                rows::save(desk.db, &draft)?;
                desk.notify_of_ask(&draft, notify.as_deref())?;
                return waiting(draft.id);
            };
            let Some(answer) = rows::answer(desk.db, &request.id)? else {
                return waiting(request.id);
            };
            let call = rows::call(desk.db, &request.id)?;
            Ok(Asked::Decided(answer.map(|output| read(call, output.text().to_owned()))))
        })
        .await
    }

    /// Takes what a run still waits for out of the inbox. If the run is retried, it asks anew.
    pub async fn withdraw_run(&self, run_id: String) -> Result<()> {
        self.change(move |desk| {
            let open = rows::open_of_run(desk.db, &run_id)?;
            open.into_iter().try_for_each(|request| desk.cancel(request, "Its run has ended."))
        })
        .await
    }
}

impl Desk<'_> {
    /// Ends a confirmation with a yes, or a question with its answer.
    pub fn grant(&self, request: &mut Request, person: &Person, answer: String) -> Result<()> {
        request.granted_by = Some((person.id.clone(), person.name.clone()));
        self.end(request, State::Done, &Ok(Output::Text(answer)))
    }
}

impl Request {
    /// Refuses an answer to what is not a question, and a mere yes to one.
    pub(super) fn expect_question(&self, expected: bool) -> Result<()> {
        match (self.kind == Kind::Question, expected) {
            (true, false) => Err(Error::Conflict("This is a question. Answer it, or reject it.".into())),
            (false, true) => Err(Error::Conflict("This is not a question. Approve it, or reject it.".into())),
            _ => Ok(()),
        }
    }
}
