//! Reading Activities back.

use rusqlite::{Connection, OptionalExtension, Row, ToSql};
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
    /// Only those with this text in their tool, action, user or client
    #[arg(long)]
    pub search: Option<String>,
    /// Only those with a greater id
    #[arg(long, value_name = "ID")]
    pub after: Option<i64>,
    /// Leave out arguments and replies
    #[arg(long)]
    #[serde(default)]
    pub brief: bool,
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
    let (past, direction) = match order {
        Order::OldestFirst => ("id > ?", "ASC"),
        Order::NewestFirst => ("id < ?", "DESC"),
    };
    let (clauses, values) = filter.to_sql(condition(past, &after));
    let contents = if filter.brief { "NULL AS arguments, NULL AS reply" } else { "arguments, reply" };
    let mut statement = connection.prepare_cached(&format!(
        "SELECT activities.*, facts, {contents} FROM activities CROSS JOIN activity_details USING (id) WHERE {clauses}
         ORDER BY id {direction} LIMIT {limit}"
    ))?;
    Ok(statement.query_map(&values[..], from_row)?.collect::<rusqlite::Result<_>>()?)
}

pub(super) fn id_before_latest(connection: &Connection, filter: &Filter, count: u32) -> Result<Option<i64>> {
    let (clauses, values) = filter.to_sql(None);
    let query = format!("SELECT id FROM activities WHERE {clauses} ORDER BY id DESC LIMIT 1 OFFSET {count}");
    Ok(connection.query_row(&query, &values[..], |row| row.get(0)).optional()?)
}

type Condition<'a> = Option<(&'static str, &'a dyn ToSql)>;

fn condition<'a>(sql: &'static str, value: &'a Option<impl ToSql>) -> Condition<'a> {
    value.as_ref().map(|value| (sql, value as &dyn ToSql))
}

impl Filter {
    fn to_sql<'a>(&'a self, extra: Condition<'a>) -> (String, Vec<&'a dyn ToSql>) {
        let conditions = [
            extra,
            condition("id > ?", &self.after),
            condition("kind = ?", &self.kind),
            condition("action = ?", &self.action),
            condition("user = ?", &self.user),
            condition("client = ?", &self.client),
            condition("resource = ?", &self.resource),
            condition("tool GLOB ?", &self.tool),
            condition("outcome = ?", &self.outcome),
            condition("time >= ?", &self.since),
            condition("time < ?", &self.until),
            condition("instr(lower(concat_ws(' ', tool, action, user, client)), lower(?))", &self.search),
            // Last, as in most logs it rules out nothing.
            condition("tenant = ?", &self.tenant),
        ];
        let (clauses, values): (Vec<&str>, _) = conditions.into_iter().flatten().unzip();
        (if clauses.is_empty() { "TRUE".into() } else { clauses.join(" AND ") }, values)
    }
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
