//! Moves a request on, inside a transaction: to its next step, to being approved, or to its end.

use super::call::Answer;
use super::request::{Kind, Request, State};
use super::{Approvals, rows};
use crate::catalog::Snapshot;
use crate::error::Result;
use crate::notifications;
use crate::sources::{Code, Failure};
use crate::store::Db;

pub(super) struct Desk<'a> {
    pub db: &'a Db<'a>,
    pub snapshot: &'a Snapshot,
    pub approvals: &'a Approvals,
}

impl Desk<'_> {
    /// Saves a pending request. It is approved if every flow is content; otherwise whoever is next is told.
    pub fn advance(&self, request: &mut Request) -> Result<()> {
        if !request.follow(self.snapshot) {
            return self.turn_down(request, State::Rejected, "Its approval flow was deleted.");
        }
        if request.reviews.iter().all(|review| review.open_step().is_none()) {
            request.enter(State::Approved);
            self.wake_run(request)?;
            notifications::withdraw(self.db, &request.id)?;
        }
        for at in 0..request.reviews.len() {
            if let Some((step, occasion)) = request.reviews[at].take_notice() {
                self.notify(request, &request.reviews[at], step, occasion)?;
            }
        }
        rows::save(self.db, request)
    }

    /// Ends a request whose call will not run.
    pub fn turn_down(&self, request: &mut Request, state: State, why: &str) -> Result<()> {
        let outcome =
            if request.kind == Kind::Question { "There is no answer." } else { "This call did not run." };
        let mut failure = Failure::new(Code::ApprovalRejected, format!("{outcome} {why}"));
        failure = failure.with("approval_id", &*request.id);
        if let Some(comment) = request.rejection.as_ref().and_then(|rejection| rejection.comment.as_deref()) {
            failure = failure.with("comment", comment);
        }
        self.end(request, state, &Err(failure))
    }

    pub fn end(&self, request: &mut Request, state: State, answer: &Answer) -> Result<()> {
        if request.state == State::Pending {
            self.wake_run(request)?;
        }
        close(self.db, request, state, answer)
    }
}

fn close(db: &Db<'_>, request: &mut Request, state: State, answer: &Answer) -> Result<()> {
    request.enter(state);
    notifications::withdraw(db, &request.id)?;
    let mut call = rows::call(db, &request.id)?;
    call.caller.forget_token();
    rows::set_call(db, &request.id, &call)?;
    rows::set_answer(db, &request.id, answer)?;
    rows::save(db, request)
}

/// For a database that was restored from a backup: a call that waited then may have run since, so none may run now.
/// Returns how many there were.
pub fn cancel_open(db: &Db<'_>) -> Result<usize> {
    const REASON: &str = "This request was restored from a backup, and its call may have run after that was taken. \
                          Find that out before you ask for it again.";
    let mut open = rows::open(db)?;
    for request in &mut open {
        let failure = Failure::new(Code::ApprovalRejected, REASON).with("approval_id", &*request.id);
        close(db, request, State::Cancelled, &Err(failure))?;
        // A run that is retried asks anew. Any other caller hears the reason first.
        if request.run.is_some() {
            rows::forget_digest(db, &request.id)?;
        }
    }
    Ok(open.len())
}
