//! What people do with requests: list them, read them, approve, answer and reject them.
//!
//! A request that does not concern a person is reported exactly as one that does not exist.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::desk::Desk;
use super::request::{Rejection, Request, State};
use super::review::{Person, Vote};
use super::view::Approval;
use super::{Approvals, call, rows};
use crate::error::{Error, Result};
use crate::gateway::arguments;
use crate::identity::Principal;
use crate::json::Object;

const MAX_COMMENT_CHARS: usize = 2000;
const MAX_ANSWER_CHARS: usize = 10_000;
/// Sorts after every id.
const AFTER_EVERY_ID: &str = "~";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Approve {
    /// All the arguments, in place of the caller's. Approvals that others gave to different ones count no longer.
    pub arguments: Option<Object>,
    /// The `revision` that you read. If the arguments have changed since, the approval is refused.
    pub revision: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Reject {
    /// The caller gets it.
    pub comment: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Respond {
    /// The model gets it.
    pub answer: String,
}

impl Approvals {
    /// Up to `limit` requests in `state`, newest first, that are older than the id `before`: those that `who`
    /// made or can decide, and of those no longer pending, the ones that they did decide.
    pub async fn list(
        &self,
        who: Arc<Principal>,
        state: State,
        before: Option<String>,
        limit: usize,
    ) -> Result<Vec<Approval>> {
        self.read(move |desk| {
            let person = Person::of(desk.db, &who)?;
            let (mut found, mut before) = (Vec::new(), before.unwrap_or(AFTER_EVERY_ID.into()));
            loop {
                let batch = rows::older(desk.db, &who.tenant, state, &before)?;
                let Some(last) = batch.last() else { return Ok(found) };
                before = last.id.clone();
                for request in batch.into_iter().map(|request| desk.as_it_stands(request)) {
                    let has_decided = state != State::Pending && request.was_decided_by(&person);
                    if person.is(&request.requester_id) || request.waits_for(&person) || has_decided {
                        found.push(desk.view(&request, &person)?);
                    }
                    if found.len() == limit {
                        return Ok(found);
                    }
                }
            }
        })
        .await
    }

    pub async fn get(&self, who: Arc<Principal>, id: String) -> Result<Approval> {
        self.read(move |desk| desk.find(&who, &id).and_then(|(request, person)| desk.view(&request, &person)))
            .await
    }

    pub async fn approve(&self, who: Arc<Principal>, id: String, approve: Approve) -> Result<Approval> {
        let edited = match approve.arguments {
            Some(arguments) => Some(self.validate(who.clone(), id.clone(), arguments).await?),
            None => None,
        };
        self.change(move |desk| {
            let (mut request, person) = desk.find_to_decide(&who, &id)?;
            request.expect_question(false)?;
            if approve.revision.is_some_and(|revision| revision != request.revision) {
                return Err(Error::Conflict("The arguments have changed since you read them.".into()));
            }
            for review in &mut request.reviews {
                if let Some(step) = review.turn_of(&person, &request.requester_id) {
                    review.votes.push(Vote { step, person_id: person.id.clone(), name: person.name.clone() });
                }
            }
            if let Some(arguments) = edited {
                desk.edit(&mut request, &person, arguments)?;
            }
            match request.is_ask() {
                true => desk.grant(&mut request, &person, String::new())?,
                false => desk.advance(&mut request)?,
            }
            desk.view(&request, &person)
        })
        .await
    }

    pub async fn respond(&self, who: Arc<Principal>, id: String, respond: Respond) -> Result<Approval> {
        let answer = respond.answer.trim().to_owned();
        if !(1..=MAX_ANSWER_CHARS).contains(&answer.chars().count()) {
            return Err(Error::field("answer", format!("An answer has 1 to {MAX_ANSWER_CHARS} characters.")));
        }
        self.change(move |desk| {
            let (mut request, person) = desk.find_to_decide(&who, &id)?;
            request.expect_question(true)?;
            desk.grant(&mut request, &person, answer)?;
            desk.view(&request, &person)
        })
        .await
    }

    pub async fn reject(&self, who: Arc<Principal>, id: String, reject: Reject) -> Result<Approval> {
        let comment = reject.comment.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
        if comment.as_ref().is_some_and(|text| text.chars().count() > MAX_COMMENT_CHARS) {
            return Err(Error::field(
                "comment",
                format!("A comment has at most {MAX_COMMENT_CHARS} characters."),
            ));
        }
        self.change(move |desk| {
            let (mut request, person) = desk.find_to_decide(&who, &id)?;
            request.rejection =
                Some(Rejection { person_id: person.id.clone(), name: person.name.clone(), comment });
            desk.turn_down(&mut request, State::Rejected, &format!("{} rejected it.", person.name))?;
            desk.view(&request, &person)
        })
        .await
    }

    /// An approver's arguments, as the tool takes them.
    async fn validate(&self, who: Arc<Principal>, id: String, edited: Object) -> Result<Object> {
        self.read(move |desk| {
            let (request, _) = desk.find_to_decide(&who, &id)?;
            request.expect_question(false)?;
            let tool =
                desk.snapshot.all_tools().map(|(_, tool)| tool).find(|tool| tool.id == request.tool_id);
            let tool = tool.ok_or_else(|| Error::Conflict("The tool no longer exists.".into()))?;
            let checked = arguments::check(tool, Some(&serde_json::value::to_raw_value(&edited)?));
            let checked = checked.and_then(|arguments| call::check_size(&arguments).map(|()| arguments));
            checked.map_err(|failure| Error::field("arguments", failure.error))
        })
        .await
    }
}

impl Desk<'_> {
    fn as_it_stands(&self, mut request: Request) -> Request {
        if request.state == State::Pending {
            request.follow(self.snapshot);
        }
        request
    }

    fn find(&self, who: &Principal, id: &str) -> Result<(Request, Person)> {
        let (request, person) = (self.as_it_stands(rows::get(self.db, id)?), Person::of(self.db, who)?);
        if request.tenant != who.tenant || !request.concerns(&person) {
            return Err(Error::not_found(rows::NOUN));
        }
        Ok((request, person))
    }

    fn find_to_decide(&self, who: &Principal, id: &str) -> Result<(Request, Person)> {
        let (request, person) = self.find(who, id)?;
        if request.waits_for(&person) {
            return Ok((request, person));
        }
        Err(if !request.is_open() {
            Error::Conflict("This request no longer waits for a decision.".into())
        } else if request.was_decided_by(&person) {
            Error::Conflict("You have already approved this request. It waits for someone else.".into())
        } else if person.is(&request.requester_id) {
            Error::Forbidden("This is your own call, so someone else must decide it.".into())
        } else {
            Error::Forbidden("This request waits for the approvers of another step.".into())
        })
    }

    fn edit(&self, request: &mut Request, editor: &Person, arguments: Object) -> Result<()> {
        let mut call = rows::call(self.db, &request.id)?;
        if call.arguments == arguments {
            return Ok(());
        }
        call.progress.hook_input = Some(arguments.clone());
        call.edits.add(&call.arguments, &arguments);
        call.arguments = arguments;
        request.revision += 1;
        request.edited_by = Some(editor.name.clone());
        request.reviews.iter_mut().for_each(|review| review.restart(editor));
        rows::set_call(self.db, &request.id, &call)
    }
}
