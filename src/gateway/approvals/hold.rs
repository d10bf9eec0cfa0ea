//! The caller's side: a held call makes a request or joins its own, waits a while, and collects the outcome.

use std::time::Duration;

use super::call::{self, Answer, StoredCall};
use super::desk::Desk;
use super::request::{Kind, Request, State};
use super::review::{Reason, Review};
use super::{Approvals, rows};
use crate::error::{Error, Result};
use crate::gateway::clearance::Held;
use crate::gateway::record::Record;
use crate::gateway::{Gateway, Shelf};
use crate::sources::{Code, Failure, Peer};

const MAX_PENDING_PER_USER: u32 = 100;

/// A request, and its outcome if it has one.
pub(super) type Standing = (Request, Option<Answer>);

impl Gateway {
    pub(in crate::gateway) async fn await_approval(
        &self,
        shelf: &Shelf,
        held: Held<'_>,
        peer: &Peer,
        record: &mut Record<'_>,
    ) -> Answer {
        let approvals = &self.approvals;
        let (request, call) = draft(shelf, &held)?;
        let digest = call::digest(
            approvals.catalog.store().sealer(),
            &shelf.caller.principal,
            &request.tool_id,
            held.arguments_as_sent(),
        );
        match approvals.change(move |desk| desk.join(request, digest.as_ref(), &call)).await {
            Err(Error::Throttled(problem)) => Err(Failure::new(Code::Denied, problem)),
            joined => approvals.answer(joined?, peer, record).await,
        }
    }
}

pub(super) fn draft(shelf: &Shelf, held: &Held<'_>) -> Result<(Request, StoredCall), Failure> {
    let subject = held.subject();
    call::check_size(subject.arguments)?;
    let tool = subject.tool.expect("only a tool call is held");
    let mut request = Request::new(Kind::Call, &shelf.caller, &tool.id, &tool.name);
    add_reviews(&mut request, shelf, held)?;
    Ok((request, StoredCall::new(shelf, subject.arguments.clone(), held.progress.clone())))
}

/// One review for each flow that the policies name. A policy that joins a review starts it again, since its
/// approvers have not been given that reason.
pub(super) fn add_reviews(request: &mut Request, shelf: &Shelf, held: &Held<'_>) -> Result<(), Failure> {
    for policy in &held.policies {
        let flow = shelf.snapshot().flow_of(policy).ok_or_else(|| {
            let problem =
                format!("The policy \"{}\" names an approval flow that does not exist.", policy.name);
            Failure::new(Code::Denied, problem + " An admin must correct it.")
        })?;
        let mut review = Review::new(flow);
        if let Some(at) = request.reviews.iter().position(|earlier| earlier.flow_id == flow.id) {
            review.reasons = request.reviews.remove(at).reasons;
        }
        review.reasons.push(Reason {
            policy_id: policy.id.clone(),
            policy: policy.name.clone(),
            description: policy.message.as_ref().unwrap_or(&policy.description).clone(),
        });
        request.reviews.push(review);
    }
    Ok(())
}

impl Desk<'_> {
    /// Finds the request of an earlier call with this digest, or else stores `draft`.
    fn join(&self, mut draft: Request, digest: &[u8], call: &StoredCall) -> Result<Standing> {
        if let Some(earlier) = self.earlier(digest)? {
            return self.collect(earlier);
        }
        if rows::count_pending(self.db, &draft.tenant, &draft.requester_id)? >= MAX_PENDING_PER_USER {
            return Err(Error::Throttled(format!(
                "This call needs approval, and {MAX_PENDING_PER_USER} of your calls are already waiting for \
                 theirs. Try again when some have been decided."
            )));
        }
        rows::insert(self.db, &draft, digest, call)?;
        self.advance(&mut draft)?;
        self.approvals.uncollected.insert(&draft);
        Ok((draft, None))
    }

    pub fn collect(&self, request: Request) -> Result<Standing> {
        if request.state.has_ended() {
            self.release(&request)?;
        }
        let answer = rows::answer(self.db, &request.id)?;
        Ok((request, answer))
    }
}

impl Approvals {
    pub(super) async fn answer(&self, standing: Standing, peer: &Peer, record: &mut Record<'_>) -> Answer {
        let (request, answer) = match standing {
            (request, None) if !peer.takes_tasks => self.wait(&request.id, request.hold()).await?,
            standing => standing,
        };
        record.decide(request.decision());
        answer.unwrap_or_else(|| Err(self.pending(&request)))
    }

    /// The request as it stands. If it has ended, its outcome counts as collected.
    pub(super) async fn look_in(&self, id: &str) -> Result<Standing> {
        let id = id.to_owned();
        let request = self.read(move |desk| rows::get(desk.db, &id)).await?;
        if !request.state.has_ended() {
            return Ok((request, None));
        }
        self.change(move |desk| desk.collect(request)).await
    }

    async fn wait(&self, id: &str, hold: Duration) -> Result<Standing> {
        let (mut changes, deadline) = (self.changed.subscribe(), tokio::time::Instant::now() + hold);
        loop {
            let standing = self.look_in(id).await?;
            if standing.0.state.has_ended() {
                return Ok(standing);
            }
            tokio::select! {
                biased;
                () = tokio::time::sleep_until(deadline) => return Ok(standing),
                () = self.stopping.cancelled() => return Ok(standing),
                _ = changes.changed() => {}
            }
        }
    }

    /// For a run, which is woken when the request is decided.
    pub(in crate::gateway) fn awaited(&self, id: &str) -> Failure {
        let url = self.url_of(id);
        Failure::new(Code::ApprovalPending, format!("This call waits for a person's approval, at {url}."))
            .with("approval_id", id)
            .with("url", url)
    }

    pub(super) fn pending(&self, request: &Request) -> Failure {
        let url = self.url_of(&request.id);
        let news = match request.state {
            State::Pending => format!("This call has not run. It waits for a person's approval, at {url}."),
            _ => "This call has been approved, and is running.".into(),
        };
        let advice = format!(
            "Repeat it with the same arguments to get its outcome, which is kept for {} seconds.",
            request.collect_seconds()
        );
        Failure::new(Code::ApprovalPending, format!("{news} {advice}"))
            .with("approval_id", &*request.id)
            .with("url", url)
    }
}
