//! Samples over REST, GraphQL, MCP and stdio, and a scripted model.

use std::io::{BufRead, Write};
use std::sync::Arc;

use actix_web::HttpResponse;
use actix_web::web::{self, Bytes, Json, PayloadConfig, Query};
use serde::Deserialize;
use serde_json::{Value, json};

use super::samples::{Content, Sample};
use crate::fixtures::marker;
use crate::upstream::{answer_mcp, as_json, mcp_result, over_http};

const MAX_BODY_BYTES: usize = 32 << 20;
const SCHEMA: &str = "
    type Query { getOrder(id: Int!, bytes: Int!, content: String): Order }
    type Order { reference: String! customer: Customer! lines: [Line!]! }
    type Customer { id: ID! email: String! }
    type Line { id: ID! sku: String! quantity: Int! price: Float! updatedAt: String! note: String! }";

pub fn routes(config: &mut web::ServiceConfig) {
    let samples = web::scope("/samples")
        .app_data(PayloadConfig::new(MAX_BODY_BYTES))
        .route("/openapi.json", web::get().to(async || Json(description())))
        .route("/schema.graphql", web::get().to(async || SCHEMA))
        .route("/order", web::to(rest))
        .route("/graphql", web::post().to(graphql))
        .route("/mcp", web::post().to(async |body: Bytes| actix_web::Result::<_>::Ok(over_http(mcp(&body)?))))
        .route("/chat/completions", web::post().to(model));
    config.service(samples);
}

pub fn serve_stdio() -> anyhow::Result<()> {
    for line in std::io::stdin().lock().lines() {
        if let Some(answer) = mcp(line?.as_bytes())? {
            std::io::stdout().write_all((answer + "\n").as_bytes())?;
        }
    }
    Ok(())
}

fn description() -> Value {
    let parameters = [("id", "integer"), ("bytes", "integer"), ("content", "string")]
        .map(|(name, kind)| json!({ "name": name, "in": "query", "schema": { "type": kind } }));
    let schema = json!({ "type": "object", "properties": { "order": { "type": "object" } } });
    let operations = json!({
        "parameters": parameters,
        "get": { "operationId": "getOrder" },
        "post": { "operationId": "changeOrder", "requestBody": { "content": { "application/json": { "schema": schema } } } },
    });
    json!({ "openapi": "3.1.0", "info": { "title": "Samples", "version": "1" }, "paths": { "/order": operations } })
}

async fn rest(Query(sample): Query<Sample>, _: Bytes) -> HttpResponse {
    let media_type = if sample.content == Content::Orders { "application/json" } else { "text/plain" };
    HttpResponse::Ok().content_type(media_type).body(Bytes::from_owner(Arc::<[u8]>::from(sample.text())))
}

#[derive(Deserialize)]
struct Operation {
    variables: Sample,
}

async fn graphql(Json(Operation { variables }): Json<Operation>) -> HttpResponse {
    as_json(format!(r#"{{"data":{{"getOrder":{}}}}}"#, variables.text()))
}

fn mcp(message: &[u8]) -> serde_json::Result<Option<String>> {
    answer_mcp(message, |sample| mcp_result(&sample.text()))
}

/// What makes the model call a tool that many times, one after another, and then say `marker(calls)`.
pub fn prompt(calls: usize) -> String {
    format!("Look up orders: {calls}")
}

async fn model(Json(request): Json<Value>) -> Option<HttpResponse> {
    let messages = request["messages"].as_array()?;
    let turn = &messages[messages.iter().rposition(|message| message["role"] == "user")?..];
    let wanted: usize = turn[0]["content"].as_str()?.rsplit_once(' ')?.1.parse().ok()?;
    let results = turn.iter().filter(|message| message["role"] == "tool");
    let made = results
        .filter(|result| result["content"].as_str().is_some_and(|text| text.contains("order-")))
        .count();
    let (deltas, reason) = if made < wanted {
        let function = json!({ "name": "getOrder", "arguments": json!({ "id": made }).to_string() });
        (
            vec![
                json!({ "tool_calls": [{ "index": 0, "id": format!("call-{}", messages.len()), "function": function }] }),
            ],
            "tool_calls",
        )
    } else {
        let answer = format!("I have looked each of them up, and the last that I read was {}", marker(made));
        (answer.split_inclusive(' ').map(|word| json!({ "content": word })).collect(), "stop")
    };
    let choices =
        deltas.into_iter().map(|delta| json!({ "delta": delta })).chain([json!({ "finish_reason": reason })]);
    let events: String =
        choices.map(|choice| format!("data: {}\n\n", json!({ "choices": [choice] }))).collect();
    Some(HttpResponse::Ok().content_type("text/event-stream").body(events + "data: [DONE]\n\n"))
}
