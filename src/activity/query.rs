//! Reading Activities back.

use rusqlite::{Connection, Row, ToSql};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Facts, Kind, Outcome};
use crate::error::Result;
use crate::store::Json;
use crate::time::Timestamp;

/// One type for the command line's flags and the API's query.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, clap::Args)]
#[serde(deny_unknown_fields)]
pub struct Filter {
    /// Only this tenant's
    #[arg(long)]
    pub tenant: Option<String>,
    /// Only this kind, such as call or change
    #[arg(long)]
    pub kind: Option<Kind>,
    /// Only this MCP method or API operation, such as tools/call
    #[arg(long)]
    pub action: Option<String>,
    /// Only this user's
    #[arg(long)]
    pub user: Option<String>,
    /// Only this client's
    #[arg(long)]
    pub client: Option<String>,
    /// Only those about this resource
    #[arg(long)]
    pub resource: Option<String>,
    /// Only calls of this tool; * is a wildcard
    #[arg(long)]
    pub tool: Option<String>,
    /// Only this outcome, such as ok or upstream_error
    #[arg(long)]
    pub outcome: Option<Outcome>,
    /// From this time on, such as 2027-01-31T09:00:00Z
    #[arg(long)]
    pub since: Option<Timestamp>,
    /// Before this time
    #[arg(long)]
    pub until: Option<Timestamp>,
}

#[derive(Clone, Copy)]
pub enum Order {
    OldestFirst,
    NewestFirst,
}

/// One audit record. Card numbers and credentials in it are masked.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Activity")]
pub struct Recorded {
    pub id: i64,
    pub time: Timestamp,
    pub tenant: String,
    pub kind: Kind,
    pub action: String,
    pub user: String,
    pub client: Option<String>,
    pub resource: Option<String>,
    pub tool: Option<String>,
    pub outcome: Outcome,
    pub duration_micros: i64,
    #[serde(flatten)]
    pub facts: Facts,
    pub arguments: Option<Value>,
    /// The start of the reply.
    pub reply: Option<String>,
}

pub(super) fn page(
    connection: &Connection,
    filter: &Filter,
    order: Order,
    after: Option<i64>,
    limit: usize,
) -> Result<Vec<Recorded>> {
    fn condition<'a>(
        sql: &'static str,
        value: &'a Option<impl ToSql>,
    ) -> Option<(&'static str, &'a dyn ToSql)> {
        value.as_ref().map(|value| (sql, value as &dyn ToSql))
    }
    let (past, direction) = match order {
        Order::OldestFirst => ("id > ?", "ASC"),
        Order::NewestFirst => ("id < ?", "DESC"),
    };
    let conditions = [
        condition(past, &after),
        condition("tenant = ?", &filter.tenant),
        condition("kind = ?", &filter.kind),
        condition("action = ?", &filter.action),
        condition("user = ?", &filter.user),
        condition("client = ?", &filter.client),
        condition("resource = ?", &filter.resource),
        condition("tool GLOB ?", &filter.tool),
        condition("outcome = ?", &filter.outcome),
        condition("time >= ?", &filter.since),
        condition("time < ?", &filter.until),
    ];
    let (clauses, values): (Vec<&str>, Vec<&dyn ToSql>) = conditions.into_iter().flatten().unzip();
    let clauses: String = clauses.iter().flat_map(|clause| [" AND ", clause]).collect();
    let mut statement = connection.prepare_cached(&format!(
        "SELECT * FROM activities CROSS JOIN activity_details USING (id) WHERE TRUE{clauses}
         ORDER BY id {direction} LIMIT {limit}"
    ))?;
    Ok(statement.query_map(&values[..], from_row)?.collect::<rusqlite::Result<_>>()?)
}

fn from_row(row: &Row<'_>) -> rusqlite::Result<Recorded> {
    let arguments: Option<String> = row.get("arguments")?;
    Ok(Recorded {
        id: row.get("id")?,
        time: row.get("time")?,
        tenant: row.get("tenant")?,
        kind: row.get("kind")?,
        action: row.get("action")?,
        user: row.get("user")?,
        client: row.get("client")?,
        resource: row.get("resource")?,
        tool: row.get("tool")?,
        outcome: row.get("outcome")?,
        duration_micros: row.get("duration_us")?,
        facts: row.get::<_, Json<_>>("facts")?.0,
        // What was cut short, or was refused as unreadable, is shown as the text that it is.
        arguments: arguments.map(|text| serde_json::from_str(&text).unwrap_or(Value::String(text))),
        reply: row.get("reply")?,
    })
}
