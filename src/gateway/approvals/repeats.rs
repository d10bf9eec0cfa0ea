//! Repeats that the policies no longer hold, as when a condition on the time has lapsed. Such a repeat must still
//! find its request, or the call would run twice.

use std::collections::HashMap;

use parking_lot::RwLock;

use super::call::{self, Answer};
use super::desk::Desk;
use super::hold::Standing;
use super::request::{Request, State};
use super::rows;
use crate::error::Result;
use crate::gateway::clearance::Clearance;
use crate::gateway::record::Record;
use crate::gateway::{Gateway, Shelf, ToolCall, arguments};
use crate::sources::{Code, Failure};

/// The requests whose outcome has not been collected, so that no other call asks the database. It has each
/// one's tool id, by requester and request id.
#[derive(Default)]
pub(super) struct Uncollected(RwLock<HashMap<String, HashMap<String, String>>>);

impl Uncollected {
    pub fn insert(&self, Request { requester_id, id, tool_id, .. }: &Request) {
        self.0.write().entry(requester_id.clone()).or_default().insert(id.clone(), tool_id.clone());
    }

    fn remove(&self, Request { requester_id, id, .. }: &Request) {
        let mut all = self.0.write();
        let Some(own) = all.get_mut(requester_id) else { return };
        own.remove(id);
        if own.is_empty() {
            all.remove(requester_id);
        }
    }

    fn has(&self, shelf: &Shelf, tool_name: &str) -> bool {
        let is_called =
            |id: &String| shelf.view().tool(tool_name).is_some_and(|offered| offered.tool.id == *id);
        self.0.read().get(&shelf.caller.principal.id).is_some_and(|own| own.values().any(is_called))
    }
}

impl Gateway {
    /// The answer to a call that is cleared, or is over a rate limit, if it repeats one that was held.
    pub(in crate::gateway) async fn answer_repeat(
        &self,
        shelf: &Shelf,
        call: ToolCall<'_>,
        clearance: &Result<Clearance<'_>, Failure>,
        record: &mut Record<'_>,
    ) -> Option<Answer> {
        let is_cleared = match clearance {
            Ok(Clearance::Cleared(_)) => true,
            Err(failure) if failure.code == Code::RateLimited => false,
            _ => return None,
        };
        if !self.approvals.uncollected.has(shelf, call.name) {
            return None;
        }
        let tool = &shelf.tool(call.name)?.tool;
        let (sealer, arguments) =
            (self.catalog.store().sealer(), arguments::check(tool, call.arguments).ok()?);
        let digest = call::digest(sealer, &shelf.caller.principal, &tool.id, &arguments);
        let rejoin = async {
            match self.approvals.change(move |desk| desk.rejoin(digest.as_ref(), is_cleared)).await {
                Ok(standing) => Some(self.approvals.answer(standing?, call.peer, record).await),
                Err(error) => Some(Err(error.into())),
            }
        };
        Box::pin(rejoin).await
    }
}

impl Desk<'_> {
    /// A call that is cleared takes the place of its request, if nobody has approved that yet.
    fn rejoin(&self, digest: &[u8], is_cleared: bool) -> Result<Option<Standing>> {
        match self.earlier(digest)? {
            Some(request) if is_cleared && request.state == State::Pending => {
                self.cancel(request, "A repeat of it needed no approval, and took its place.").map(|()| None)
            }
            earlier => earlier.map(|request| self.collect(request)).transpose(),
        }
    }

    /// The request that a call with this digest repeats.
    pub fn earlier(&self, digest: &[u8]) -> Result<Option<Request>> {
        match rows::by_digest(self.db, digest)? {
            Some(stale) if stale.is_past_collecting() => self.release(&stale).map(|()| None),
            found => Ok(found),
        }
    }

    /// From now on the same arguments are a new call.
    pub fn release(&self, request: &Request) -> Result<()> {
        rows::forget_digest(self.db, &request.id)?;
        self.approvals.uncollected.remove(request);
        Ok(())
    }

    pub fn cancel(&self, mut request: Request, why: &str) -> Result<()> {
        self.turn_down(&mut request, State::Cancelled, why)?;
        self.release(&request)
    }
}
