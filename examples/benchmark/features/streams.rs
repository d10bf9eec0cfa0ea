//! Clients that hold a stream open to hear of changes, half of them in each era.

use std::time::Duration;

use futures_util::future::try_join_all;
use futures_util::{StreamExt, TryStreamExt, stream};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde_json::json;

use super::catalog;
use super::clients::Session;
use super::meter::{Costs, Meter};
use super::stage::Stage;
use crate::Bench;
use crate::calls::{CONNECTIONS, Work};
use crate::fixtures::VARIANTS;
use crate::load::{Connection, Exchange};
use crate::servers::Setup;

const STREAMS: usize = 500;
/// How often each stream gets a heartbeat.
const PULSE: Duration = Duration::from_secs(5);

pub async fn measure(bench: &Bench, factor: usize) -> anyhow::Result<Costs> {
    let stage = Stage::new(bench, Setup::named("Toolgate")).await?;
    let (mut meter, mut streams) = (Meter::new(&stage), Streams::open(&stage, factor).await?);
    let idle = async || {
        tokio::time::sleep(PULSE).await;
        Ok(())
    };
    meter.repeat("Holding them for five seconds", idle).await?;
    meter.load("A call beside them", CONNECTIONS, &Work::Small.exchanges(bench)).await?;
    meter.repeat("Editing a tool, until all have heard", async || streams.announce(&stage).await).await?;
    Ok(meter.costs)
}

pub struct Streams {
    connections: Vec<Connection>,
    /// The path in the API of a tool that they all see.
    tool: String,
}

impl Streams {
    pub async fn open(stage: &Stage<'_>, factor: usize) -> anyhow::Result<Self> {
        let open = async |index: usize| {
            let token = &stage.bench.tokens[index % VARIANTS];
            let request = if index.is_multiple_of(2) {
                Session::open(stage, token).await?.stream()
            } else {
                let filter = json!({ "notifications": { "toolsListChanged": true } });
                Exchange::mcp(token, "subscriptions/listen", filter).expecting("acknowledged".into(), 0)
            };
            let mut connection = Connection::open(stage.server.address).await?;
            connection.listen(&request).await?;
            anyhow::Ok(connection)
        };
        // Each is a file, and many systems allow 1,024 unless asked for more.
        let maximum = getrlimit(Resource::Nofile).maximum;
        setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum })?;
        let connections =
            stream::iter(0..STREAMS * factor).map(open).buffer_unordered(CONNECTIONS).try_collect().await?;
        Ok(Self { connections, tool: stage.api.find("/tools", "search=getArchive", "getArchive").await? })
    }

    pub async fn announce(&mut self, stage: &Stage<'_>) -> anyhow::Result<()> {
        catalog::edit(stage, &self.tool).await?;
        try_join_all(self.connections.iter_mut().map(|stream| stream.hear("tools/list_changed")))
            .await
            .map(drop)
    }
}
