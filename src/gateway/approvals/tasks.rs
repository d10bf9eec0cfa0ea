//! A request as a task, which its caller follows by id and need not repeat.

use super::call::Answer;
use super::request::{Request, State};
use super::{Approvals, rows};
use crate::error::{Error, Result};
use crate::gateway::record::Record;
use crate::gateway::{Gateway, Shelf};
use crate::time::Timestamp;

pub struct Task {
    pub id: String,
    pub state: State,
    /// The request's page.
    pub url: String,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub kept_until: Timestamp,
}

impl Gateway {
    pub async fn task(&self, shelf: &Shelf, id: &str) -> Result<Task> {
        Ok(self.approvals.as_task(&self.own_request(shelf, id).await?))
    }

    /// With the outcome, once there is one. Handing that over is a call on record.
    pub async fn collect_task(&self, shelf: &Shelf, id: &str) -> Result<(Task, Option<Answer>)> {
        self.own_request(shelf, id).await?;
        let (request, answer) = self.approvals.look_in(id).await?;
        let task = self.approvals.as_task(&request);
        let Some(answer) = answer else { return Ok((task, None)) };
        let mut record = Record::open(&self.activities, &shelf.caller, "tasks/get", &request.tool).await;
        record.decide(request.decision());
        Ok((task, Some(record.close(answer).await)))
    }

    /// Withdraws a request whose call has not started. Any other goes on.
    pub async fn cancel_task(&self, shelf: &Shelf, id: &str) -> Result<()> {
        let id = self.own_request(shelf, id).await?.id;
        let mut activity = shelf.caller.activity(crate::activity::Kind::Change, "cancelRequest");
        activity.facts.target_id = Some(id.clone());
        let cancel = self.approvals.change(move |desk| {
            let request = rows::get(desk.db, &id)?;
            let can_stop = matches!(request.state, State::Pending | State::Approved);
            if can_stop {
                desk.cancel(request, "Its caller withdrew it.")?;
            }
            Ok(can_stop)
        });
        if cancel.await? { self.activities.record(activity).await } else { Ok(()) }
    }

    /// Only for its caller, and only while they may use its tool.
    async fn own_request(&self, shelf: &Shelf, id: &str) -> Result<Request> {
        let (id, caller) = (id.to_owned(), &shelf.caller.principal);
        let request = self.approvals.read(move |desk| rows::get(desk.db, &id)).await?;
        self.curate(shelf).await;
        let is_own = request.tenant == caller.tenant && request.requester_id == caller.id;
        if is_own
            && request.run.is_none()
            && !request.is_past_collecting()
            && shelf.tools().any(|offered| offered.tool.id == request.tool_id)
        {
            return Ok(request);
        }
        Err(Error::not_found(rows::NOUN))
    }
}

impl Approvals {
    fn as_task(&self, request: &Request) -> Task {
        Task {
            id: request.id.clone(),
            state: request.state,
            url: self.url_of(&request.id),
            created_at: request.created_at,
            updated_at: request.updated_at,
            kept_until: request.collect_by(),
        }
    }
}
