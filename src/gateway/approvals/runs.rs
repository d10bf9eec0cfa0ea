//! Requests for the calls of runs. Nothing runs here: the run is woken, and makes the call itself.
//!
//! Such a request belongs to one call of one run, whatever its arguments, so no two calls share an approval.

use super::call::StoredCall;
use super::desk::Desk;
use super::request::{Request, RunRef, State};
use super::run::approved_policies;
use super::{Approvals, hold, rows};
use crate::error::{Error, Result};
use crate::gateway::Shelf;
use crate::gateway::clearance::Held;
use crate::sources::{Code, Failure, Output};
use crate::store::sha256;

const MAX_WAKE_UPS: u32 = 500;

pub(in crate::gateway) enum Ruling {
    Pending,
    Granted(Box<Grant>),
    Refused(Failure),
    /// It was withdrawn or is forgotten, so the call asks anew.
    Void,
}

pub(in crate::gateway) struct Grant {
    pub request: Request,
    /// With the arguments that were approved, and the policies that this satisfies.
    pub call: StoredCall,
}

impl Approvals {
    pub(in crate::gateway) async fn ruling(&self, shelf: &Shelf, id: &str) -> Result<Ruling> {
        let id = id.to_owned();
        let read = move |desk: &Desk<'_>| {
            Ok((rows::get(desk.db, &id)?, rows::call(desk.db, &id)?, rows::answer(desk.db, &id)?))
        };
        let (request, mut call, answer) = match self.read(read).await {
            Err(Error::NotFound(_)) => return Ok(Ruling::Void),
            found => found?,
        };
        Ok(match request.state {
            State::Pending => Ruling::Pending,
            State::Approved | State::Done => {
                call.progress.satisfied.extend(approved_policies(shelf, &request));
                Ruling::Granted(Box::new(Grant { request, call }))
            }
            State::Rejected | State::Expired => {
                let lapsed = || Failure::new(Code::ApprovalRejected, "This call was not approved.");
                let failure = answer.and_then(Result::err).unwrap_or_else(lapsed);
                self.change(move |desk| desk.release(&request)).await?;
                Ruling::Refused(failure)
            }
            _ => Ruling::Void,
        })
    }

    /// Asks for the approvals that `held` lacks, and returns the id of the request. `key` names the call in its run.
    pub(in crate::gateway) async fn ask_for_run(
        &self,
        shelf: &Shelf,
        held: &Held<'_>,
        (run, key): (RunRef, &str),
        grant: Option<Box<Grant>>,
    ) -> Result<String, Failure> {
        let digest = sha256(format!("call {} {key}", run.id));
        let (mut request, call) = hold::draft(shelf, held)?;
        request.run = Some(run);
        let reopened = grant.filter(|grant| grant.request.state == State::Approved);
        let is_new = reopened.is_none();
        if let Some(grant) = reopened {
            request = grant.request;
            hold::add_reviews(&mut request, shelf, held)?;
            request.enter(State::Pending);
        }
        let ask = move |desk: &Desk<'_>| {
            match rows::by_digest(desk.db, &digest)? {
                // The server stopped before the run had noted it, so the run may have missed its wake-up.
                Some(earlier) if is_new => return desk.wake_run(&earlier).map(|()| earlier.id),
                Some(_) => rows::set_call(desk.db, &request.id, &call)?,
                None => rows::insert(desk.db, &request, &digest, &call)?,
            }
            desk.advance(&mut request).map(|()| request.id)
        };
        Ok(self.change(ask).await?)
    }

    /// Ends a request whose call its run now makes, or which `refusal` has stopped.
    pub(in crate::gateway) async fn spend(&self, id: String, refusal: Option<Failure>) -> Result<()> {
        self.change(move |desk| {
            let mut request = rows::get(desk.db, &id)?;
            if request.state != State::Approved {
                return Ok(());
            }
            let state = if refusal.is_some() { State::Refused } else { State::Done };
            desk.end(&mut request, state, &refusal.map_or(Ok(Output::Text(String::new())), Err))?;
            desk.release(&request)
        })
        .await
    }

    /// Hands `wake` the ids of the runs whose requests have been decided, until it has succeeded with each.
    /// Returns only with an error.
    pub async fn keep_waking(&self, wake: impl AsyncFn(Vec<String>) -> Result<()>) -> Result<()> {
        let mut changes = self.changed.subscribe();
        loop {
            let store = self.catalog.store();
            let news: Vec<(i64, String)> = store
                .read(|db| {
                    let mut select =
                        db.prepare_cached("SELECT id, run_id FROM wake_ups ORDER BY id LIMIT ?")?;
                    Ok(select.query_map([MAX_WAKE_UPS], |row| row.try_into())?.collect::<Result<_, _>>()?)
                })
                .await?;
            let Some(&(last, _)) = news.last() else {
                changes.changed().await.ok();
                continue;
            };
            wake(news.into_iter().map(|(_, run_id)| run_id).collect()).await?;
            store.write(move |db| Ok(db.execute("DELETE FROM wake_ups WHERE id <= ?", [last])?)).await?;
        }
    }
}

impl Desk<'_> {
    pub(super) fn wake_run(&self, request: &Request) -> Result<()> {
        if let Some(run) = &request.run {
            self.db.execute("INSERT INTO wake_ups (run_id) VALUES (?)", [&run.id])?;
        }
        Ok(())
    }
}
