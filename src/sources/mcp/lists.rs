//! Reads a server's lists to their end, without letting a slow server hold up a client's whole list.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use quick_cache::Weighter;
use quick_cache::sync::Cache;
use rmcp::model::ErrorCode;
use serde_json::json;
use serde_json::value::RawValue;

use super::connection::{Connection, rpc_failure};
use super::notices::Owner;
use super::server::{Client, Server};
use super::transport::Fault;
use super::wire::{self, Answer, Members, Writer};
use super::{Listing, names};
use crate::activity::Outcome;
use crate::json::Object;
use crate::sources::{Failure, Link, Output};

const MAX_PAGES: usize = 1000;
const MAX_LIST_BYTES: usize = 64 * 1024 * 1024;
/// How long a client's list waits for a server that was not late last time.
const PATIENCE: Duration = Duration::from_secs(2);
const MAX_LATE_BYTES: u64 = 64 * 1024 * 1024;

/// A list that its server was too slow to give, with what it turned out to be.
#[derive(Clone)]
struct Late {
    json: Option<Arc<str>>,
    is_being_read: bool,
}

#[derive(Clone)]
struct BySize;

impl Weighter<(Owner, Listing), Late> for BySize {
    fn weight(&self, _: &(Owner, Listing), late: &Late) -> u64 {
        256 + late.json.as_ref().map_or(0, |json| json.len() as u64)
    }
}

pub struct LateLists(Cache<(Owner, Listing), Late, BySize>);

impl Default for LateLists {
    fn default() -> Self {
        Self(Cache::with_weighter(32, MAX_LATE_BYTES, BySize))
    }
}

/// Every item of every page. A server without the method has none.
pub async fn read_all(
    server: &Server,
    link: &Link,
    client: &Client,
    method: &'static str,
    field: &str,
) -> Result<Vec<Box<RawValue>>, Failure> {
    link.in_time(
        server.using(link, client, async |connection| read_pages(&connection, link, method, field).await),
    )
    .await
}

async fn read_pages(
    connection: &Arc<Connection>,
    link: &Link,
    method: &'static str,
    field: &str,
) -> Result<Vec<Box<RawValue>>, Fault> {
    let problem =
        |what: String| Failure::upstream(format!("The answer of {} to {method} {what}.", link.resource.name));
    let (mut items, mut size, mut cursors, mut params) = (Vec::new(), 0, HashSet::new(), json!({}));
    while cursors.len() < MAX_PAGES && size <= MAX_LIST_BYTES {
        let page = match connection.fetch(link, method, params.to_string()).await? {
            Answer::Result(page) => page,
            Answer::Error(error) if wire::error_code(&error) == Some(ErrorCode::METHOD_NOT_FOUND) => {
                return Ok(items);
            }
            Answer::Error(error) => return Err(rpc_failure(link, &error).into()),
        };
        size += page.len();
        let page = Members::parse(&page).unwrap_or_default();
        items.extend(
            page.get::<Vec<Box<RawValue>>>(field).ok_or_else(|| problem(format!("has no list `{field}`")))?,
        );
        match page.text("nextCursor") {
            Some(cursor) if !cursor.is_empty() && cursors.insert(cursor.to_string()) => {
                params["cursor"] = cursor.into()
            }
            _ => return Ok(items),
        }
    }
    Err(problem(format!("is longer than {MAX_PAGES} pages or {} MiB", MAX_LIST_BYTES >> 20)).into())
}

/// A server's prompts, resources or templates under their public names.
///
/// A server that is late is not waited for again until it has been on time. Meanwhile its last list is
/// given, and the user is told when a newer one has arrived.
pub async fn offer(
    server: Arc<Server>,
    link: &Link,
    client: Client,
    listing: Listing,
) -> Result<Output, Failure> {
    let (key, started) = ((client.owner(), listing), Instant::now());
    let late = server.late_lists.0.get(&key);
    let known = late.as_ref().and_then(|late| late.json.clone());
    if !late.as_ref().is_some_and(|late| late.is_being_read) {
        let mut reading = Box::pin(read_public(server.clone(), link.clone(), client.clone(), listing));
        if late.is_none()
            && let Ok(read) = tokio::time::timeout(PATIENCE, &mut reading).await
        {
            return read.map(|json| Output::Result { json, outcome: Outcome::Ok });
        }
        server.late_lists.0.insert(key.clone(), Late { json: known.clone(), is_being_read: true });
        let known = known.clone();
        tokio::task::spawn_local(async move {
            let json = reading.await.ok().map(Arc::from);
            let is_news = json != known;
            match started.elapsed() < PATIENCE {
                true => drop(server.late_lists.0.remove(&key)),
                false => server.late_lists.0.insert(key, Late { json, is_being_read: false }),
            }
            if is_news {
                server.herald(&client).announce(listing.change());
            }
        });
    }
    let json =
        known.ok_or_else(|| Failure::upstream(format!("{} is slow to answer.", link.resource.name)))?;
    Ok(Output::Result { json: json.to_string(), outcome: Outcome::Ok })
}

async fn read_public(
    server: Arc<Server>,
    link: Link,
    client: Client,
    listing: Listing,
) -> Result<String, Failure> {
    let items = read_all(&server, &link, &client, listing.method(), listing.field()).await?;
    Ok(publish(&link.resource.prefix(), listing, &items))
}

/// Leaves out an item that has no name, since clients would reject the whole list for it.
fn publish(prefix: &str, listing: Listing, items: &[Box<RawValue>]) -> String {
    let public = if listing == Listing::Prompts { names::public_prompt } else { names::public_uri };
    let rename = |item: &RawValue| {
        let mut item: Object = serde_json::from_str(item.get()).ok()?;
        let name = public(prefix, item.get(listing.key())?.as_str()?);
        item.entry("name").or_insert_with(|| name.as_str().into());
        item.insert(listing.key().into(), name.into());
        Some(item)
    };
    Writer::object(0)
        .value(listing.field(), &items.iter().filter_map(|item| rename(item)).collect::<Vec<_>>())
        .finish()
}
