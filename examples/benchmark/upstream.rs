//! The API behind every gateway: REST, and a stateless MCP server.

use std::fmt::Display;
use std::net::{SocketAddr, TcpListener};

use actix_web::web::{self, Bytes, Data, Path};
use actix_web::{App, HttpResponse, HttpServer};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::features::{self, Sample};
use crate::fixtures::{self, VARIANTS};

pub const SMALL_BYTES: usize = 1024;
pub const LARGE_BYTES: usize = 100 * 1024;

struct Replies {
    orders: Vec<Bytes>,
    archives: Vec<Bytes>,
    mcp_results: Vec<String>,
}

pub fn start(address: SocketAddr, jwks: Value) -> anyhow::Result<SocketAddr> {
    let sized = |bytes: usize| (0..VARIANTS).map(move |id| fixtures::order(id, bytes));
    let replies = Data::new(Replies {
        orders: sized(SMALL_BYTES).map(Bytes::from).collect(),
        archives: sized(LARGE_BYTES).map(Bytes::from).collect(),
        mcp_results: sized(SMALL_BYTES).map(|text| mcp_result(&text)).collect(),
    });
    let documents = [("/jwks.json", jwks), ("/openapi.json", fixtures::description(crate::calls::TOOLS))]
        .map(|(path, document)| (path, Bytes::from(document.to_string())));
    let listener = TcpListener::bind(address)?;
    let address = listener.local_addr()?;
    let server = HttpServer::new(move || {
        let app = App::new()
            .app_data(replies.clone())
            .route(
                "/orders/{id}",
                web::to(async |all: Data<Replies>, id: Path<usize>, _: Bytes| record(&all.orders, *id)),
            )
            .route(
                "/archives/{id}",
                web::to(async |all: Data<Replies>, id: Path<usize>| record(&all.archives, *id)),
            )
            .route("/mcp", web::post().to(mcp))
            .configure(features::upstream::routes);
        documents.clone().into_iter().fold(app, |app, (path, body)| {
            app.route(path, web::get().to(move || std::future::ready(as_json(body.clone()))))
        })
    });
    let server = server.workers(1).tcp_nodelay(true).keep_alive(std::time::Duration::from_secs(600));
    tokio::spawn(server.disable_signals().listen(listener)?.run());
    Ok(address)
}

pub fn as_json(body: impl Into<Bytes>) -> HttpResponse {
    HttpResponse::Ok().content_type("application/json").body(body.into())
}

fn record(records: &[Bytes], id: usize) -> HttpResponse {
    as_json(records[id % VARIANTS].clone())
}

#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow)]
    id: Option<&'a RawValue>,
    method: &'a str,
    #[serde(default)]
    params: Params,
}

#[derive(Default, Deserialize)]
struct Params {
    arguments: Option<Sample>,
}

async fn mcp(replies: Data<Replies>, body: Bytes) -> actix_web::Result<HttpResponse> {
    Ok(over_http(answer_mcp(&body, |asked| &replies.mcp_results[asked.id % VARIANTS])?))
}

pub fn over_http(answer: Option<String>) -> HttpResponse {
    answer.map_or_else(|| HttpResponse::Accepted().finish(), as_json)
}

pub fn mcp_result(text: &str) -> String {
    json!({ "resultType": "complete", "content": [{ "type": "text", "text": text }] }).to_string()
}

/// `call` gives the result of the one tool. A notification has no answer.
pub fn answer_mcp<R: Display>(
    message: &[u8],
    call: impl FnOnce(Sample) -> R,
) -> serde_json::Result<Option<String>> {
    let Message { id: Some(id), method, params } = serde_json::from_slice(message)? else { return Ok(None) };
    let reply =
        |result: &dyn Display| Ok(Some(format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{result}}}"#)));
    if let Some(arguments) = params.arguments {
        return reply(&call(arguments));
    }
    let mut result = match method {
        "server/discover" => json!({ "supportedVersions": ["2026-07-28"], "capabilities": { "tools": {} } }),
        "initialize" => {
            json!({ "protocolVersion": "2025-11-25", "capabilities": { "tools": {} }, "serverInfo": { "name": "orders", "version": "1" } })
        }
        _ => {
            let properties = json!({ "id": { "type": "integer" }, "view": { "type": "string" } });
            let schema = json!({ "type": "object", "properties": properties, "required": ["id"] });
            json!({ "tools": [{ "name": "findOrder", "description": "Returns one order.", "inputSchema": schema, "annotations": { "readOnlyHint": true } }] })
        }
    };
    (result["resultType"], result["ttlMs"], result["cacheScope"]) =
        ("complete".into(), 0.into(), "private".into());
    reply(&result)
}
