//! Runs approved calls, each at most once, whether or not their callers are still there.

use std::collections::HashSet;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;

use super::call::{Answer, StoredCall};
use super::desk::Desk;
use super::request::{Request, State};
use super::{PAUSE_AFTER_ERROR, hold, rows};
use crate::error::{Error, Result};
use crate::gateway::clearance::Clearance;
use crate::gateway::pipeline::unknown_tool;
use crate::gateway::record::Record;
use crate::gateway::{Gateway, Shelf};
use crate::identity::{Caller, Principal};
use crate::sources::{Code, Failure, Peer};

const MAX_RUNNING: usize = 64;
/// How long a server that is stopping waits for the calls that are running.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(30);

impl Gateway {
    /// Takes over from an earlier server, and ends what it left running. Call it before serving, with the server's lock held.
    pub async fn resume_approvals(&self) -> Result<()> {
        let resume = |desk: &Desk<'_>| {
            while let Some(mut request) = rows::in_state(desk.db, State::Running)?.pop() {
                let problem = "This call was approved and started, and Toolgate stopped before its answer. It \
                               may have taken effect, so find that out before you ask for it again.";
                let failure = Failure::upstream(problem).with("outcome", "unknown");
                let answer = Err(failure.with("approval_id", &*request.id));
                desk.end(&mut request, State::Unknown, &answer)?;
            }
            rows::uncollected(desk.db)?.iter().for_each(|request| desk.approvals.uncollected.insert(request));
            Ok(())
        };
        self.approvals.change(resume).await
    }

    /// Returns once the server is stopping, and the calls that were running have ended.
    pub async fn run_approved_calls(&self) {
        let mut changes = self.approvals.changed.subscribe();
        let (mut running, mut started) = (FuturesUnordered::new(), HashSet::new());
        changes.mark_changed();
        loop {
            tokio::select! {
                biased;
                () = self.approvals.stopping.cancelled() => break,
                Some(id) = running.next() => { started.remove(&id); }
                _ = changes.changed() => {}
            }
            for Request { id, .. } in self.approved().await {
                if started.len() < MAX_RUNNING && started.insert(id.clone()) {
                    running.push(self.run_and_report(id));
                }
            }
        }
        tokio::time::timeout(DRAIN_TIMEOUT, running.count()).await.ok();
    }

    async fn approved(&self) -> Vec<Request> {
        loop {
            match self.catalog.store().read(|db| rows::in_state(db, State::Approved)).await {
                Ok(approved) => return approved,
                Err(error) => tracing::error!("Cannot read the approved calls: {error}"),
            }
            tokio::time::sleep(PAUSE_AFTER_ERROR).await;
        }
    }

    /// The pause keeps a call that cannot be started from being tried in a tight loop.
    async fn run_and_report(&self, id: String) -> String {
        if let Err(error) = self.run_approved(id.clone()).await {
            tracing::error!("Cannot run the call of the approval request {id}: {error}");
            tokio::time::sleep(PAUSE_AFTER_ERROR).await;
        }
        id
    }

    async fn run_approved(&self, id: String) -> Result<()> {
        let read = move |desk: &Desk<'_>| Ok((rows::get(desk.db, &id)?, rows::call(desk.db, &id)?));
        let (mut request, mut call) = self.approvals.read(read).await?;
        if request.state != State::Approved {
            return Ok(());
        }
        let principal = self.approvals.directory.current().await?.recall(&call.caller);
        let is_active = principal.is_some();
        // Someone with no permissions stands in for a user who is gone, so that the refusal is on record.
        let nobody = || {
            let Request { requester_id, requester, tenant, .. } = &request;
            Principal {
                id: requester_id.clone(),
                name: requester.clone(),
                tenant: tenant.clone(),
                ..Principal::default()
            }
        };
        let principal = principal.unwrap_or_else(|| nobody().into());
        let caller = Caller {
            principal,
            via: call.via,
            client_name: call.client_name.clone(),
            ip: call.ip,
            country: call.country.clone(),
        };
        let mut record = Record::open(&self.activities, &caller, "approvals/run", &request.tool).await;
        record.begin_trace(&Peer::default());
        record.decide(request.decision());
        let answer = match self.shelf(caller, call.toolset.as_deref()).await {
            Ok(shelf) if is_active => {
                self.clear_and_forward(&shelf, &mut request, &mut call, &mut record).await
            }
            Ok(_) => {
                Err(Failure::new(Code::Denied, "The user who made this call has been disabled or removed."))
            }
            Err(error) => Err(error.into()),
        };
        let answer = record.close(answer).await;
        self.approvals.change(move |desk| desk.conclude(request, &call, &answer)).await
    }

    /// Leaves `request` running if the call was forwarded, and pending if further policies hold it.
    async fn clear_and_forward(
        &self,
        shelf: &Shelf,
        request: &mut Request,
        call: &mut StoredCall,
        record: &mut Record<'_>,
    ) -> Answer {
        let offered = shelf.view().tools.iter().find(|offered| offered.tool.id == request.tool_id);
        let name = &offered.ok_or_else(|| unknown_tool(&request.tool))?.tool.name;
        let arguments = serde_json::value::to_raw_value(&call.arguments).map_err(Error::from)?;
        let mut progress = call.progress.clone();
        progress.satisfied.extend(approved_policies(shelf, request));
        match self.clear(shelf, name, Some(&arguments), progress, record).await? {
            Clearance::Cleared(permit) => {
                let id = request.id.clone();
                *request = self.approvals.change(move |desk| desk.start(&id)).await?;
                let edits = call.edits.masked(&permit);
                edits.tell(self.forward(permit, &Peer::default(), record).await)
            }
            Clearance::Held(held) => {
                hold::add_reviews(request, shelf, &held)?;

                call.progress = held.progress;
                request.enter(State::Pending);
                Err(self.approvals.pending(request))
            }
        }
    }
}

/// The ids of the policies that asked for an approval, and still name the flow that gave it.
pub(super) fn approved_policies<'a>(shelf: &'a Shelf, request: &'a Request) -> impl Iterator<Item = String> {
    let snapshot = shelf.snapshot();
    let approved = snapshot.guards.policies.iter().filter(|policy| {
        let flow = snapshot.flow_of(policy);
        let review = request.reviews.iter().find(|review| flow.is_some_and(|flow| flow.id == review.flow_id));
        review.is_some_and(|review| review.reasons.iter().any(|reason| reason.policy_id == policy.id))
    });
    approved.map(|policy| policy.id.clone())
}

impl Desk<'_> {
    /// The mark that must be on disk before the call is forwarded.
    fn start(&self, id: &str) -> Result<Request> {
        let mut request = rows::get(self.db, id)?;
        if request.state != State::Approved {
            return Err(Error::Conflict(format!(
                "The call was not started, since its request is {}.",
                request.state
            )));
        }
        request.enter(State::Running);
        rows::save(self.db, &request)?;
        Ok(request)
    }

    fn conclude(&self, mut request: Request, call: &StoredCall, answer: &Answer) -> Result<()> {
        match (rows::get(self.db, &request.id)?.state, request.state) {
            (State::Running, _) => self.end(&mut request, State::Done, answer),
            (State::Approved, State::Pending) => {
                rows::set_call(self.db, &request.id, call)?;
                self.advance(&mut request)
            }
            (State::Approved, _) => self.end(&mut request, State::Refused, answer),
            // Its caller withdrew it meanwhile.
            _ => Ok(()),
        }
    }
}
