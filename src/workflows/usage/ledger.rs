//! The tables of usage: one row per day, and one per run, for each model and payer.

use chrono::NaiveDate;
use rusqlite::{Row, params, params_from_iter};

use super::{Cost, Payer, Usage};
use crate::error::Result;
use crate::store::{Db, entries};
use crate::workflows::definition::{Agent, Workflow};
use crate::workflows::models::Model;

/// What a request is entered under.
#[derive(Clone)]
pub(super) struct Account {
    pub payer: Payer,
    pub model: String,
    pub day: NaiveDate,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dimension {
    Tenant,
    Day,
    Model,
    UserId,
    User,
    Agent,
    Workflow,
    Run,
    RootRun,
}

impl Dimension {
    fn column(self) -> &'static str {
        match self {
            Self::Tenant => "tenant",
            Self::Day => "day",
            Self::Model => "model",
            Self::UserId => "user_id",
            Self::User => "user",
            Self::Agent => "agent",
            Self::Workflow => "workflow",
            Self::Run => "run",
            Self::RootRun => "root_run",
        }
    }
}

impl Account {
    pub fn get(&self, dimension: Dimension) -> String {
        match dimension {
            Dimension::Tenant => self.payer.tenant.clone(),
            Dimension::Day => self.day.to_string(),
            Dimension::Model => self.model.clone(),
            Dimension::UserId => self.payer.user_id.clone(),
            Dimension::User => self.payer.user.clone(),
            Dimension::Agent => self.payer.agent.clone(),
            Dimension::Workflow => self.payer.workflow.clone(),
            Dimension::Run => self.payer.run.clone(),
            Dimension::RootRun => self.payer.root_run.clone(),
        }
    }

    /// `change` is negative where it corrects an estimate.
    pub fn enter(&self, db: &Db<'_>, change: Usage) -> Result<()> {
        const COLUMNS: &str =
            "tenant, day, model, user_id, user, agent, workflow, requests, input_tokens, output_tokens, cost";
        const ADD: &str =
            "ON CONFLICT DO UPDATE SET requests = requests + ?8, input_tokens = input_tokens + ?9,
                           output_tokens = output_tokens + ?10, cost = cost + ?11";
        const VALUES: &str = "?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11";
        let (payer, day) = (&self.payer, self.day.to_string());
        let values = params![
            payer.tenant,
            day,
            self.model,
            payer.user_id,
            payer.user,
            payer.agent,
            payer.workflow,
            change.requests,
            change.input_tokens,
            change.output_tokens,
            change.cost.0,
            payer.run,
            payer.root_run,
        ];
        db.prepare_cached(&format!("INSERT INTO usage_by_day ({COLUMNS}) VALUES ({VALUES}) {ADD}"))?
            .execute(&values[..11])?;
        if !payer.run.is_empty() {
            let insert = format!(
                "INSERT INTO usage_by_run ({COLUMNS}, run, root_run) VALUES ({VALUES}, ?12, ?13) {ADD}"
            );
            db.prepare_cached(&insert)?.execute(values)?;
        }
        Ok(())
    }
}

/// Drops what is known of a run and of those below it. The days keep their sums.
pub fn forget_run(db: &Db<'_>, id: &str) -> Result<()> {
    db.prepare_cached("DELETE FROM usage_by_run WHERE root_run = ?")?.execute([id])?;
    Ok(())
}

/// Some rows of the ledger.
#[derive(Clone, Default)]
pub(super) struct Selection {
    /// The first and the last day.
    pub from: Option<NaiveDate>,
    pub to: Option<NaiveDate>,
    pub among: Vec<(Dimension, Vec<String>)>,
}

impl Selection {
    pub fn with(mut self, dimension: Dimension, value: impl Into<String>) -> Self {
        self.among.push((dimension, vec![value.into()]));
        self
    }

    /// Also the rows of the same models, agents and workflows under their other names.
    pub fn across_renames(mut self, db: &Db<'_>, tenant: &str) -> Result<Self> {
        for (dimension, names) in &mut self.among {
            *names = match dimension {
                Dimension::Model => entries::aliases::<Model>(db, tenant, names)?,
                Dimension::Agent => entries::aliases::<Agent>(db, tenant, names)?,
                Dimension::Workflow => entries::aliases::<Workflow>(db, tenant, names)?,
                _ => continue,
            };
        }
        Ok(self)
    }

    pub fn includes(&self, account: &Account) -> bool {
        self.from.is_none_or(|from| from <= account.day)
            && self.among.iter().all(|(dimension, values)| values.contains(&account.get(*dimension)))
    }

    pub fn total(&self, db: &Db<'_>) -> Result<Usage> {
        Ok(self.groups(db, None, 1)?.pop().map(|(_, usage)| usage).unwrap_or_default())
    }

    /// The sums for each value of `by`, the costliest first.
    pub fn groups(&self, db: &Db<'_>, by: Option<Dimension>, limit: usize) -> Result<Vec<(String, Usage)>> {
        let mut dimensions = self.among.iter().map(|(dimension, _)| dimension).chain(&by);
        let needs_runs = dimensions.any(|dimension| matches!(dimension, Dimension::Run | Dimension::RootRun));
        let table = if needs_runs { "usage_by_run" } else { "usage_by_day" };
        let (mut conditions, mut values) = (vec!["TRUE".to_owned()], Vec::new());
        for (comparison, day) in [("day >= ?", self.from), ("day <= ?", self.to)] {
            conditions.extend(day.map(|_| comparison.to_owned()));
            values.extend(day.map(|day| day.to_string()));
        }
        for (dimension, among) in &self.among {
            conditions.push(format!("{} IN ({})", dimension.column(), vec!["?"; among.len()].join(", ")));
            values.extend(among.iter().cloned());
        }
        let key = by.map_or("''", Dimension::column);
        let query = format!(
            "SELECT sum(requests), sum(input_tokens), sum(output_tokens), sum(cost), {key} FROM {table} WHERE {}
             GROUP BY 5 HAVING sum(requests) > 0
             ORDER BY sum(cost) DESC, sum(input_tokens + output_tokens) DESC, 5 LIMIT {limit}",
            conditions.join(" AND ")
        );
        let group = |row: &Row<'_>| {
            let (requests, input_tokens, output_tokens) = (row.get(0)?, row.get(1)?, row.get(2)?);
            Ok((row.get(4)?, Usage { requests, input_tokens, output_tokens, cost: Cost(row.get(3)?) }))
        };
        db.prepare_cached(&query)?.query_and_then(params_from_iter(values), group)?.collect()
    }
}
