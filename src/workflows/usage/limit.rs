//! A limit on tokens or cost.

use chrono::{Datelike, Months, NaiveDate};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ledger::{Account, Dimension, Selection};
use super::{Cost, Usage};
use crate::error::{Error, Result};
use crate::store::entries::{self, Author, Entry};
use crate::store::{Db, text_enum};

text_enum! {
    #[schemars(rename = "UsagePeriod")]
    pub enum Period {
        /// A run with its child runs, or a chat turn.
        Run = "run",
        /// In UTC.
        Day = "day",
        Month = "month",
    }
}

text_enum! {
    #[derive(Default)]
    #[schemars(rename = "UsageHolder")]
    pub enum Each {
        #[default]
        Tenant = "tenant",
        User = "user",
        Agent = "agent",
        Workflow = "workflow",
        Model = "model",
    }
}

/// The most that may be spent on models in a run, a day or a month.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct UsageLimit {
    pub name: String,
    pub per: Period,
    /// Who gets an allowance of their own.
    #[serde(default)]
    pub each: Each,
    /// Input and output together.
    #[serde(default, alias = "max_tokens")]
    pub max_tokens: Option<i64>,
    /// In the currency of the models' prices.
    #[serde(default, alias = "max_cost")]
    pub max_cost: Option<Cost>,
    /// Counts only requests to the models of these names.
    #[serde(default)]
    pub models: Vec<String>,
    /// Counts only what the users of these names use.
    #[serde(default)]
    pub users: Vec<String>,
    /// Counts only what the agents of these names use.
    #[serde(default)]
    pub agents: Vec<String>,
    /// Counts only the runs of the workflows of these names.
    #[serde(default)]
    pub workflows: Vec<String>,
}

impl UsageLimit {
    pub(super) fn holder(&self) -> Dimension {
        match self.each {
            Each::Tenant => Dimension::Tenant,
            Each::User => Dimension::UserId,
            Each::Agent => Dimension::Agent,
            Each::Workflow => Dimension::Workflow,
            Each::Model => Dimension::Model,
        }
    }

    /// All that it counts in a tenant, in the period of `day`.
    pub(super) fn counted(&self, tenant: &str, day: NaiveDate) -> Selection {
        let from = match self.per {
            Period::Run => None,
            Period::Day => Some(day),
            Period::Month => day.with_day(1),
        };
        let lists = [
            (Dimension::Model, &self.models),
            (Dimension::User, &self.users),
            (Dimension::Agent, &self.agents),
            (Dimension::Workflow, &self.workflows),
        ];
        let among = lists.into_iter().filter(|(_, names)| !names.is_empty());
        let among = among.map(|(dimension, names)| (dimension, names.clone())).collect();
        Selection { from, to: None, among }.with(Dimension::Tenant, tenant)
    }

    /// The allowance that `account` draws on, if this limit applies to it.
    pub(super) fn allowance(&self, db: &Db<'_>, account: &Account) -> Result<Option<Selection>> {
        let tenant = &account.payer.tenant;
        let mut selection = self.counted(tenant, account.day);
        let run = (self.per == Period::Run).then_some(Dimension::RootRun);
        for dimension in [self.holder()].into_iter().chain(run) {
            match account.get(dimension) {
                key if key.is_empty() => return Ok(None),
                key => selection = selection.with(dimension, key),
            }
        }
        Ok(Some(selection.across_renames(db, tenant)?).filter(|selection| selection.includes(account)))
    }

    pub(super) fn allows(&self, total: Usage) -> bool {
        self.max_tokens.is_none_or(|most| total.tokens() <= most)
            && self.max_cost.is_none_or(|most| total.cost <= most)
    }

    pub(super) fn refusal(&self, used: Usage, day: NaiveDate) -> String {
        let tokens = self.max_tokens.map(|most| format!("{} of {most} tokens", used.tokens()));
        let cost = self.max_cost.map(|most| format!("{} of {most} in cost", used.cost));
        let amounts = tokens.into_iter().chain(cost).collect::<Vec<_>>().join(" and ");
        let renewal = match self.per {
            Period::Run => None,
            Period::Day => day.succ_opt(),
            Period::Month => day.with_day(1).and_then(|first| first.checked_add_months(Months::new(1))),
        };
        let wait = renewal.map(|day| format!(", or wait until {day} (UTC)")).unwrap_or_default();
        format!(
            "The usage limit \"{}\" leaves too little for the next request to the model: {amounts} are used in \
             this {}. Raise the limit{wait}.",
            self.name, self.per
        )
    }
}

impl Entry for UsageLimit {
    const NOUN: &str = "usage limit";

    fn name(&self) -> &str {
        &self.name
    }

    fn validate(&self, _: &Author) -> Result<()> {
        entries::check_name(&self.name)?;
        let lists = [
            ("models", &self.models),
            ("users", &self.users),
            ("agents", &self.agents),
            ("workflows", &self.workflows),
        ];
        if let Some((field, _)) = lists.iter().find(|(_, names)| names.iter().any(|name| name.contains('*')))
        {
            return Err(Error::field(*field, "Give whole names. To count all, leave the list out."));
        }
        match (self.max_tokens, self.max_cost) {
            (None, None) => {
                Err(Error::field("maxTokens", "A usage limit needs `max_tokens`, `max_cost` or both."))
            }
            (Some(..0), _) => Err(Error::field("maxTokens", "Give 0 or more tokens.")),
            (_, Some(cost)) if cost < Cost::default() => {
                Err(Error::field("maxCost", "Give a cost of 0 or more."))
            }
            _ => Ok(()),
        }
    }
}
