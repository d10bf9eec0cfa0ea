//! What the caller gets of the API's answer.

use serde_json::json;

use super::Served;
use crate::support::{Reply, ToolResult};

async fn api() -> Served {
    Served::paths(
        "
/thing:
  post:
    operationId: thing
    responses:
      200: { content: { text/html: {}, application/json: { schema: { properties: { name: { type: string } } } } } }",
    )
    .await
}

async fn result_of(api: &Served, reply: Reply) -> ToolResult {
    api.upstream.answer(move |_| reply.clone());
    api.client.call("thing", json!({})).await
}

#[tokio::test]
async fn json_is_passed_on_as_text_even_where_it_departs_from_the_description() {
    let api = api().await;
    let text = "{ \"name\": null,\n  \"id\": 1915883588174806058, \"id\": 1.10 }";
    let result = result_of(&api, Reply::new("application/json", text)).await;
    assert_eq!(result.text(), text);
    assert!(result.0.get("structuredContent").is_none());
    assert!(api.client.tool("thing").await.get("outputSchema").is_none());
    assert_eq!(api.upstream.last().header("accept"), Some("application/json"));
}

#[tokio::test]
async fn text_is_decoded_and_other_content_keeps_its_bytes() {
    let api = api().await;
    assert_eq!(
        result_of(&api, Reply::new("text/plain; charset=ISO-8859-1", b"caf\xe9")).await.text(),
        "café"
    );
    assert_eq!(result_of(&api, Reply::new("image/svg+xml", "<svg/>")).await.text(), "<svg/>");
    let image = result_of(&api, Reply::new("image/png", [0, 255])).await;
    assert_eq!(image.0["content"], json!([{ "type": "image", "mimeType": "image/png", "data": "AP8=" }]));
    let document = result_of(&api, Reply::new("application/pdf", [0, 255])).await.0["content"][0].clone();
    assert_eq!(document["type"], "resource");
    assert_eq!(
        document["resource"],
        json!({ "uri": "toolgate://reply", "mimeType": "application/pdf", "blob": "AP8=" })
    );
}

#[tokio::test]
async fn an_empty_success_is_its_status_and_an_error_has_its_status_and_body() {
    let api = api().await;
    assert_eq!(result_of(&api, Reply::empty(204)).await.text(), "204 No Content");
    let created = Reply::empty(201).header("location", "/thing/7");
    assert_eq!(result_of(&api, created).await.text(), "201 Created\nLocation: /thing/7");
    let failure =
        result_of(&api, Reply::json(json!({ "why": "taken" })).status(409)).await.failure("upstream_error");
    assert_eq!((&failure["status"], &failure["body"]), (&json!(409), &json!({ "why": "taken" })));
}

#[tokio::test]
async fn a_compressed_reply_is_unpacked_within_the_limit() {
    let api = api().await;
    let compressed = |bytes: &[u8]| {
        let body = miniz_oxide::deflate::compress_to_vec_zlib(bytes, 1);
        Reply::new("text/plain", body).header("content-encoding", "deflate")
    };
    assert_eq!(result_of(&api, compressed(b"hello")).await.text(), "hello");
    let error = result_of(&api, compressed(&vec![0; 33 << 20])).await.error("upstream_error");
    assert!(error.contains("larger than the limit"), "{error}");
}
