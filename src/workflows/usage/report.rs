//! Sums of the ledger, for people.

use chrono::NaiveDate;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ledger::{Dimension, Selection};
use super::limit::{Each, Period};
use super::{Usage, UsageLimit};
use crate::error::Result;
use crate::store::{Db, entries, tenants, text_enum};
use crate::time::Timestamp;

const MAX_GROUPS: usize = 1000;
const MAX_HOLDERS: usize = 10;

text_enum! {
    #[derive(Default)]
    #[schemars(rename = "UsageGrouping")]
    pub enum GroupBy {
        Day = "day",
        #[default]
        Model = "model",
        User = "user",
        Agent = "agent",
        Workflow = "workflow",
        Run = "run",
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct UsageQuery {
    #[serde(default)]
    group_by: GroupBy,
    /// The first day, in UTC.
    from: Option<NaiveDate>,
    /// The last day.
    to: Option<NaiveDate>,
    model: Option<String>,
    user: Option<String>,
    agent: Option<String>,
    workflow: Option<String>,
    /// A run's id.
    run: Option<String>,
    /// For an instance admin: another tenant's.
    pub tenant: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct UsageReport {
    total: Usage,
    /// The 1,000 costliest, in that order.
    items: Vec<UsageGroup>,
}

#[derive(Serialize, JsonSchema)]
struct UsageGroup {
    /// A day, a name or a run's id. Empty for what had no agent or workflow.
    key: String,
    #[serde(flatten)]
    usage: Usage,
}

/// With `user_id`, only what that user used.
pub fn report(db: &Db<'_>, tenant: &str, user_id: Option<String>, query: UsageQuery) -> Result<UsageReport> {
    let filters = [
        (Dimension::Tenant, Some(tenant.to_owned())),
        (Dimension::UserId, user_id),
        (Dimension::Model, query.model),
        (Dimension::User, query.user),
        (Dimension::Agent, query.agent),
        (Dimension::Workflow, query.workflow),
        (Dimension::Run, query.run),
    ];
    let among =
        filters.into_iter().filter_map(|(dimension, value)| Some((dimension, vec![value?]))).collect();
    let selection = Selection { from: query.from, to: query.to, among };
    let by = match query.group_by {
        GroupBy::Day => Dimension::Day,
        GroupBy::Model => Dimension::Model,
        GroupBy::User => Dimension::User,
        GroupBy::Agent => Dimension::Agent,
        GroupBy::Workflow => Dimension::Workflow,
        GroupBy::Run => Dimension::Run,
    };
    Ok(UsageReport { total: selection.total(db)?, items: groups(db, &selection, by, MAX_GROUPS)? })
}

fn groups(db: &Db<'_>, selection: &Selection, by: Dimension, limit: usize) -> Result<Vec<UsageGroup>> {
    let groups = selection.groups(db, Some(by), limit)?.into_iter();
    Ok(groups.map(|(key, usage)| UsageGroup { key, usage }).collect())
}

/// Without its child runs.
pub fn of_run(db: &Db<'_>, run_id: &str) -> Result<Usage> {
    Selection::default().with(Dimension::Run, run_id).total(db)
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Standing {
    limit_id: String,
    /// The ten who have used the most of their allowance in this day or month.
    holders: Vec<UsageGroup>,
}

/// How far each limit per day or month is used up.
pub fn standings(db: &Db<'_>, tenant: &str) -> Result<Vec<Standing>> {
    let today = Timestamp::now().0.date_naive();
    let mut limits = entries::all::<UsageLimit>(db)?;
    limits.retain(|limit| limit.per != Period::Run && tenants::reaches(&limit.tenant, tenant));
    let standing = |limit: entries::Stored<UsageLimit>| {
        let by = if limit.each == Each::User { Dimension::User } else { limit.holder() };
        let counted = limit.counted(tenant, today).across_renames(db, tenant)?;
        let mut holders = groups(db, &counted, by, MAX_HOLDERS)?;
        holders.retain(|holder| !holder.key.is_empty());
        Ok(Standing { limit_id: limit.id, holders })
    };
    limits.into_iter().map(standing).collect()
}
