//! Reading runs.

use rusqlite::ToSql;

use super::entry::Origin;
use super::{Entry, Run, Runs, State, rows};
use crate::error::Result;
use crate::workflows::definition::Data;

#[derive(Clone, Default)]
pub struct Filter {
    pub tenant: Option<String>,
    pub user_id: Option<String>,
    pub workflow_id: Option<String>,
    pub parent_id: Option<String>,
    pub state: Option<State>,
    /// Without it, the turns of chats are left out.
    pub conversation_id: Option<String>,
}

impl Runs {
    /// With its output, if it has completed.
    pub async fn get(&self, id: &str) -> Result<Run> {
        let id = id.to_owned();
        self.0
            .ledger
            .read(move |db| {
                let rows::Row { mut run, output_key, .. } = rows::get(db, &id)?;
                if let Some(key) = output_key {
                    run.output = Some(rows::line::<Entry>(db, &id, &key)?.output.unwrap_or_default());
                }
                Ok(run)
            })
            .await
    }

    /// An output may be many megabytes.
    pub async fn get_without_output(&self, id: &str) -> Result<Run> {
        let id = id.to_owned();
        self.0.ledger.read(move |db| Ok(rows::get(db, &id)?.run)).await
    }

    /// Up to `limit` runs, newest first, that are older than the id `before`.
    pub async fn list(&self, filter: Filter, before: Option<String>, limit: usize) -> Result<Vec<Run>> {
        self.0
            .ledger
            .read(move |db| {
                let state = filter.state.map(|state| state.to_string());
                let terms = [
                    ("tenant = ?", &filter.tenant),
                    ("user_id = ?", &filter.user_id),
                    ("workflow_id = ?", &filter.workflow_id),
                    ("parent_id = ?", &filter.parent_id),
                    ("conversation_id = ?", &filter.conversation_id),
                    ("state = ?", &state),
                    ("id < ?", &before),
                ];
                let given =
                    terms.iter().filter_map(|(term, value)| Some((*term, value.as_ref()? as &dyn ToSql)));
                let (mut terms, mut values): (Vec<_>, Vec<_>) = given.unzip();
                // These say nothing new, but let SQLite use a partial index.
                let rare_state = match filter.state {
                    Some(state) if state.is_waiting() => Some("state GLOB 'Waiting*'"),
                    Some(State::Failed | State::Cancelled) => Some("state IN ('Failed', 'Cancelled')"),
                    Some(State::Queued) => Some("due_at = 0"),
                    _ => None,
                };
                // The plus keeps it from preferring the index of all a user's or a workflow's runs to a narrower one.
                let is_narrow = rare_state.is_some() || filter.parent_id.is_some();
                let no_turns = if is_narrow { "+conversation_id IS NULL" } else { "conversation_id IS NULL" };
                terms.extend(
                    rare_state.into_iter().chain(filter.conversation_id.is_none().then_some(no_turns)),
                );
                let limit = i64::try_from(limit).unwrap_or(i64::MAX);
                values.push(&limit);
                let condition = format!("{} ORDER BY id DESC LIMIT ?", terms.join(" AND "));
                Ok(rows::select(db, &condition, &*values)?.into_iter().map(|row| row.run).collect())
            })
            .await
    }

    pub async fn input(&self, id: &str) -> Result<Data> {
        let id = id.to_owned();
        self.0.ledger.read(move |db| Ok(rows::line::<Origin>(db, &id, Origin::KEY)?.input)).await
    }
}
