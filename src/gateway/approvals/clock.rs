//! What time does to requests: reminders, timeouts, and forgetting.

use std::time::Duration;

use futures_util::future::join_all;

use super::desk::Desk;
use super::request::{Request, State};
use super::{PAUSE_AFTER_ERROR, rows};
use crate::activity::{Activity, Via};
use crate::catalog::OnTimeout;
use crate::error::Result;
use crate::gateway::Gateway;
use crate::time::Timestamp;

impl Gateway {
    /// Never returns.
    pub async fn time_approvals(&self) {
        let mut changes = self.approvals.changed.subscribe();
        loop {
            let pause = self.do_what_is_due().await.unwrap_or_else(|error| {
                tracing::error!("Cannot keep the time of approval requests: {error}");
                PAUSE_AFTER_ERROR
            });
            tokio::time::timeout(pause, changes.changed()).await.ok();
        }
    }

    /// Returns how long it is until more is due.
    async fn do_what_is_due(&self) -> Result<Duration> {
        let due = self.approvals.read(|desk| rows::due(desk.db)).await?;
        join_all(due.into_iter().map(|request| self.lapse(request.id)))
            .await
            .into_iter()
            .collect::<Result<()>>()?;
        let next = self.approvals.read(|desk| rows::next_due_at(desk.db)).await?;
        Ok(next.map_or(Duration::MAX, Timestamp::time_left))
    }

    async fn lapse(&self, id: String) -> Result<()> {
        let Some(request) = self.approvals.change(move |desk| desk.lapse(&id)).await? else { return Ok(()) };
        let mut activity = Activity::unattended("timeOutRequest", Via::System, &request.tenant);
        activity.facts.decisions.push(request.decision());
        (activity.tool, activity.facts.target_id) = (Some(request.tool), Some(request.id));
        self.activities.record(activity).await
    }
}

impl Desk<'_> {
    /// Returns the request if it, or one of its flows, has just run out of time.
    fn lapse(&self, id: &str) -> Result<Option<Request>> {
        let mut request = rows::get(self.db, id)?;
        if request.state != State::Pending {
            return self.tidy(&request).map(|()| None);
        }
        request.follow(self.snapshot);
        let mut verdicts =
            Vec::from_iter((request.is_ask() && !request.is_open()).then_some(OnTimeout::Reject));
        for review in request.reviews.iter_mut().filter(|review| review.is_overdue()) {
            review.waived = review.flow.on_timeout == OnTimeout::Approve;
            verdicts.push(review.flow.on_timeout);
        }
        if verdicts.contains(&OnTimeout::Reject) {
            let why =
                if request.is_ask() { "Nobody decided in time." } else { "It was not approved in time." };
            self.turn_down(&mut request, State::Expired, why)?;
        } else if !request.is_ask() {
            self.advance(&mut request)?;
        }
        Ok(Some(request).filter(|_| !verdicts.is_empty()))
    }

    fn tidy(&self, request: &Request) -> Result<()> {
        if !request.is_past_collecting() {
            return Ok(());
        }
        if request.kept_until() <= Timestamp::now() {
            return rows::delete(self.db, &request.id);
        }
        self.release(request)?;
        rows::forget_answer(self.db, &request.id)?;
        rows::save(self.db, request)
    }
}
