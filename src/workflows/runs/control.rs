//! Changing a run from outside: waking, cancelling and retrying it.

use super::rows::{self, Row};
use super::{Run, Runs, State};
use crate::error::{Error, Result};
use crate::store::Db;

/// The runs that one transaction has changed.
pub(super) struct Changes<'a> {
    pub db: &'a Db<'a>,
    pub rows: Vec<Row>,
}

impl Changes<'_> {
    /// Returns false, and saves nothing, if the run has changed since it was read.
    pub fn save(&mut self, mut row: Row) -> Result<bool> {
        if !rows::save(self.db, &mut row)? {
            return Ok(false);
        }
        let parent = row.run.parent_id.clone().filter(|_| row.run.state.has_ended());
        self.rows.push(row);
        parent.map_or(Ok(()), |parent| self.wake(&parent)).map(|()| true)
    }

    /// A run that is going gets a new revision too, by which it knows not to start waiting for what has happened.
    pub fn wake(&mut self, id: &str) -> Result<()> {
        let Some(mut row) = rows::find(self.db, id)?.filter(|row| !row.run.state.has_ended()) else {
            return Ok(());
        };
        if !row.can_go_on() {
            row.queue();
        }
        self.save(row).map(drop)
    }

    /// Also all the runs below it that have not ended.
    pub fn cancel(&mut self, mut row: Row) -> Result<()> {
        let id = row.run.id.clone();
        if !row.run.state.has_ended() {
            row.end(State::Cancelled, None);
            self.save(row)?;
        }
        for child in rows::select(self.db, "parent_id = ?", [id])? {
            self.cancel(child)?;
        }
        Ok(())
    }
}

impl Runs {
    /// Has each run look again at what it waits for. It is harmless if there is nothing new.
    pub async fn wake(&self, ids: Vec<String>) -> Result<()> {
        self.change(move |changes| ids.iter().try_for_each(|id| changes.wake(id))).await
    }

    /// No call is sent after this returns. One that may be changing something is left to finish, and is recorded.
    pub async fn cancel(&self, id: &str) -> Result<Run> {
        self.change_one(id, |changes, row| match row.run.state {
            State::Completed | State::Failed => {
                Err(Error::Conflict(format!("This run has already ended: it is {}.", row.run.state)))
            }
            _ => changes.cancel(row),
        })
        .await
    }

    /// Goes on from where the run failed or was cancelled. What it has finished is not done again.
    pub async fn retry(&self, id: &str) -> Result<Run> {
        self.change_one(id, |changes, mut row| {
            if !matches!(row.run.state, State::Failed | State::Cancelled) {
                let state = row.run.state;
                return Err(Error::Conflict(format!(
                    "Only a run that is Failed or Cancelled can be retried, and this one is {state}."
                )));
            }
            row.next_round();
            row.queue();
            changes.save(row).map(drop)
        })
        .await
    }

    pub(super) async fn change_one(
        &self,
        id: &str,
        change: impl FnOnce(&mut Changes<'_>, Row) -> Result<()> + Send + 'static,
    ) -> Result<Run> {
        let id = id.to_owned();
        self.change(move |changes| {
            change(changes, rows::get(changes.db, &id)?)?;
            Ok(rows::get(changes.db, &id)?.run)
        })
        .await
    }

    /// Returns once the change is on disk. It is on a task of its own, so that the runs go on even if its maker has left.
    pub(super) async fn change<T: Send + 'static>(
        &self,
        change: impl FnOnce(&mut Changes<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let runs = self.clone();
        let commit = async move {
            let (result, rows) = runs.0.ledger.write(gathering(change)).await?;
            rows.iter().for_each(|row| runs.announce(row));
            for row in rows.into_iter().filter(|row| row.run.state.has_ended()) {
                runs.0.services.gateway.approvals.withdraw_run(row.run.id).await?;
            }
            runs.0.ledger.sync().await.map(|()| result)
        };
        tokio::task::spawn_local(commit).await?
    }

    /// Acts on a change that has been committed.
    pub(super) fn announce(&self, row: &Row) {
        if row.can_go_on() {
            self.0.queue.push(row);
            self.fill_seats();
        } else if row.due_at().is_some() {
            self.0.alarm_set.notify_one();
        } else if row.run.state == State::Cancelled
            && let Some(live) = self.0.queue.live(&row.run.id)
        {
            live.cancelled.cancel();
        }
        self.publish(row);
    }

    pub(super) fn publish(&self, row: &Row) {
        self.0.watchers.publish_run(&row.run);
    }
}

/// Makes a transaction of `change`, which also returns the runs that are to be announced.
pub(super) fn gathering<T, F: FnOnce(&mut Changes<'_>) -> Result<T>>(
    change: F,
) -> impl FnOnce(&Db<'_>) -> Result<(T, Vec<Row>)> {
    move |db| {
        let mut changes = Changes { db, rows: Vec::new() };
        Ok((change(&mut changes)?, changes.rows))
    }
}
