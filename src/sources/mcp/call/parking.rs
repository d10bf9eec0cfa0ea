//! A legacy server's request that stays open while a modern client goes to find the answer to its question.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::value::RawValue;
use tokio_util::task::AbortOnDropHandle;

use super::{ANSWER_PATIENCE, Call};
use crate::activity::Outcome;
use crate::sources::mcp::exchange::Exchange;
use crate::sources::mcp::notices::Owner;
use crate::sources::mcp::wire::{Answer, Message, Writer};
use crate::sources::mcp::{Quota, Share};
use crate::sources::{Code, Failure, Output};
use crate::store::{random_bytes, sha256};

const TICKET_PREFIX: &str = "toolgate-parked:";
/// The key of the question in `inputRequests`.
const KEY: &str = "question";
const MAX_FOR_EACH_USER: usize = 100;
const MAX_IN_ALL: usize = 10_000;

pub struct Parking {
    /// By ticket, which the client gets as its `requestState`.
    calls: Mutex<HashMap<String, Parked>>,
    quota: Quota,
}

impl Default for Parking {
    fn default() -> Self {
        let quota = Quota::new("calls that wait for an answer", MAX_FOR_EACH_USER, MAX_IN_ALL);
        Self { calls: Mutex::default(), quota }
    }
}

struct Parked {
    exchange: Exchange,
    owner: Owner,
    /// The retry passes the pipeline again, and must be the request that is running.
    request_digest: [u8; 32],
    question_id: Box<RawValue>,
    /// The `input_required` result, for a client that comes back without the answer.
    asking: String,
    _share: Share,
    _expiry: AbortOnDropHandle<()>,
}

pub fn is_ticket(state: &str) -> bool {
    state.starts_with(TICKET_PREFIX)
}

impl Call<'_> {
    pub(super) fn park(
        &self,
        exchange: Exchange,
        id: &RawValue,
        question: &Message<'_>,
    ) -> Result<Output, Failure> {
        let cancelled = |limit| {
            Failure::new(Code::Unavailable, format!("The call was cancelled at its question. {limit}"))
        };
        let share = self.server.parking.quota.take(self.client.user_id()).map_err(cancelled)?;
        let ticket = format!("{TICKET_PREFIX}{}", hex::encode(random_bytes::<16>()));
        let asking = Writer::object(question.params.size())
            .value("resultType", "input_required")
            .value("requestState", &ticket)
            .open("inputRequests")
            .open(KEY)
            .text("method", &question.method)
            .open("params")
            .members(question.params.except(&["elicitationId"]))
            .finish();
        let (server, expired) = (Arc::downgrade(self.server), ticket.clone());
        let expiry = tokio::spawn(async move {
            tokio::time::sleep(ANSWER_PATIENCE).await;
            server.upgrade().map(|server| server.parking.calls.lock().remove(&expired));
        });
        let parked = Parked {
            exchange,
            owner: self.client.owner(),
            _share: share,
            request_digest: sha256(&self.request.params),
            question_id: id.to_owned(),
            asking: asking.clone(),
            _expiry: AbortOnDropHandle::new(expiry),
        };
        self.server.parking.calls.lock().insert(ticket, parked);
        Ok(Output::Result { json: asking, outcome: Outcome::InputRequired })
    }

    pub(super) async fn resume(&self, ticket: &str) -> Result<Output, Failure> {
        let answer = self.peer.round.answers.as_ref().and_then(|answers| answers.get(KEY));
        let (parked, answer) = {
            let mut all = self.server.parking.calls.lock();
            let is_own = |parked: &&Parked| {
                parked.owner == self.client.owner() && parked.request_digest == sha256(&self.request.params)
            };
            let gone = || {
                let problem = "No call with these arguments waits for this answer. It was answered already, or has expired.";
                Failure::invalid_arguments(problem)
            };
            let asking = &all.get(ticket).filter(is_own).ok_or_else(gone)?.asking;
            let Some(answer) = answer else {
                return Ok(Output::Result { json: asking.clone(), outcome: Outcome::InputRequired });
            };
            (all.remove(ticket).ok_or_else(gone)?, answer)
        };
        let response = Answer::Result(answer.to_string()).to_response(parked.question_id.get());
        parked.exchange.connection.line.send(self.link, response).await?;
        Ok(self.follow(parked.exchange).await?)
    }
}
