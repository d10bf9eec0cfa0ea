//! A request as one person sees it, in the API and on its page.

use schemars::JsonSchema;
use serde::Serialize;

use super::asks::Question;
use super::desk::Desk;
use super::request::{Kind, Request, RunRef, State};
use super::review::{Person, Review};
use super::rows;
use crate::catalog::OnTimeout;
use crate::error::Result;
use crate::json::Object;
use crate::time::Timestamp;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Approval {
    pub id: String,
    pub kind: Kind,
    pub state: State,
    /// Its page.
    pub url: String,
    pub requester: String,
    pub client: Option<String>,
    pub tool: String,
    pub arguments: Object,
    pub run: Option<RunRef>,
    pub question: Option<String>,
    /// Answers that the model suggests.
    pub choices: Vec<String>,
    pub answer: Option<String>,
    /// Who confirmed or answered it.
    pub decided_by: Option<String>,
    /// Send it back with an approval, and that is refused if the arguments have changed since.
    pub revision: u32,
    pub edited_by: Option<String>,
    /// Every one of them must approve.
    pub flows: Vec<FlowStanding>,
    pub rejected_by: Option<String>,
    pub comment: Option<String>,
    /// Whether it waits for the one who reads this.
    pub can_decide: bool,
    pub created_at: Timestamp,
    /// While it is pending: when it, or the first of its flows, runs out of time.
    pub expires_at: Option<Timestamp>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FlowStanding {
    name: String,
    /// Those that ask for this flow.
    policies: Vec<AskingPolicy>,
    steps: Vec<StepStanding>,
    on_timeout: OnTimeout,
    /// Its time ran out, which this flow takes for a yes.
    approved_by_timeout: bool,
}

#[derive(Serialize, JsonSchema)]
struct AskingPolicy {
    name: String,
    description: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct StepStanding {
    roles: Vec<String>,
    users: Vec<String>,
    min_approvals: usize,
    approved_by: Vec<String>,
    /// It is this step's turn.
    open: bool,
}

impl Desk<'_> {
    pub fn view(&self, request: &Request, person: &Person) -> Result<Approval> {
        let rejection = request.rejection.as_ref();
        let arguments = rows::call(self.db, &request.id)?.arguments;
        let (mut question, mut choices, mut answer) = (None, Vec::new(), None);
        if request.kind == Kind::Question {
            let asked: Question = serde_json::from_value(arguments.clone().into())?;
            (question, choices) = (Some(asked.question), asked.choices);
            answer =
                rows::answer(self.db, &request.id)?.and_then(Result::ok).map(|given| given.text().into());
        }
        Ok(Approval {
            id: request.id.clone(),
            kind: request.kind,
            state: request.state,
            url: self.approvals.url_of(&request.id),
            requester: request.requester.clone(),
            client: request.client.clone(),
            tool: request.tool.clone(),
            arguments,
            run: request.run.clone(),
            question,
            choices,
            answer,
            decided_by: request.granted_by.clone().map(|(_, name)| name),
            revision: request.revision,
            edited_by: request.edited_by.clone(),
            flows: request.reviews.iter().map(|review| standing(review, request.state)).collect(),
            rejected_by: rejection.map(|rejection| rejection.name.clone()),
            comment: rejection.and_then(|rejection| rejection.comment.clone()),
            can_decide: request.waits_for(person),
            created_at: request.created_at,
            expires_at: request.deadline(),
        })
    }
}

fn standing(review: &Review, state: State) -> FlowStanding {
    let open_step = review.open_step().filter(|_| state == State::Pending);
    let policies = review
        .reasons
        .iter()
        .map(|reason| AskingPolicy { name: reason.policy.clone(), description: reason.description.clone() });
    let steps = review.flow.steps.iter().enumerate().map(|(at, step)| StepStanding {
        roles: step.roles.clone(),
        users: step.users.clone(),
        min_approvals: step.min_approvals,
        approved_by: review.votes_in(at).map(|vote| vote.name.clone()).collect(),
        open: open_step == Some(at),
    });
    FlowStanding {
        name: review.flow.name.clone(),
        policies: policies.collect(),
        steps: steps.collect(),
        on_timeout: review.flow.on_timeout,
        approved_by_timeout: review.waived,
    }
}
