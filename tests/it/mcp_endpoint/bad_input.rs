//! What is not a request gets a clear error, and the server carries on.

use serde_json::{Value, json};

use crate::support::mcp_server::McpServer;
use crate::support::{Answer, LEGACY, MODERN, Mcp, Toolgate};

#[tokio::test]
async fn a_malformed_message_is_refused_with_its_id_where_that_can_be_read() {
    let toolgate = Toolgate::start("").await;
    let client = toolgate.member().initialized(LEGACY, json!({})).await;
    let cases: [(&[u8], i32, Value); 10] = [
        (b"", -32700, Value::Null),
        (br#"{"jsonrpc":"2.0","id":1,"method":"ping""#, -32700, Value::Null),
        (b"{\"method\":\"\xff\"}", -32700, Value::Null),
        (b"42", -32600, Value::Null),
        (br#"{"id":7,"method":"ping"}"#, -32600, json!(7)),
        (br#"{"jsonrpc":"2.0","id":7}"#, -32600, json!(7)),
        (br#"{"jsonrpc":"2.0","id":"a","method":"ping","params":[]}"#, -32600, json!("a")),
        (br#"{"jsonrpc":"2.0","id":7,"method":"ping","method":"tools/list"}"#, -32600, json!(7)),
        (br#"{"jsonrpc":"2.0","id":null,"method":"ping"}"#, -32600, Value::Null),
        (br#"{"jsonrpc":"2.0","id":1.5,"method":"ping"}"#, -32600, Value::Null),
    ];
    for (body, code, id) in cases {
        let answer = Answer::of(client.post().body(body)).await;
        let seen = (answer.status, &answer.body["error"]["code"], &answer.body["id"]);
        assert_eq!(seen, (400, &json!(code), &id), "{}", String::from_utf8_lossy(body));
    }

    let as_an_editor_saves_it =
        "\u{feff}{\r\n  \"jsonrpc\": \"2.0\", \"id\": 1, \"method\": \"ping\", \"params\": null\r\n}\r\n";
    assert_eq!(Answer::of(client.post().body(as_an_editor_saves_it)).await.ok()["result"], json!({}));
}

#[tokio::test]
async fn a_body_past_the_limit_is_refused_by_its_announced_length() {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    let toolgate = Toolgate::start("").await;
    let (host, token) = (toolgate.url.trim_start_matches("http://"), toolgate.member().token);
    let mut socket = tokio::net::TcpStream::connect(host).await.unwrap();
    let head =
        format!("POST /mcp HTTP/1.1\r\nHost: {host}\r\nAuthorization: Bearer {token}\r\nConnection: close");

    socket
        .write_all(format!("{head}\r\nContent-Length: {}\r\n\r\n", (32 << 20) + 1).as_bytes())
        .await
        .unwrap();

    let mut answer = String::new();
    socket.read_to_string(&mut answer).await.unwrap();
    assert!(answer.starts_with("HTTP/1.1 413") && answer.contains("32 MiB"), "{answer}");
}

#[tokio::test]
async fn deep_nesting_is_refused_wherever_it_is_and_never_forwarded() {
    let server = McpServer::start(MODERN, |_| None);
    let toolgate = Toolgate::start(&server.config("up")).await;
    let client = toolgate.member().initialized(LEGACY, json!({})).await;
    let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));

    for (method, params) in [
        ("tools/call", format!(r#"{{"name":"up_work","arguments":{{"a":{deep}}}}}"#)),
        ("tools/call", format!(r#"{{"name":"up_work","_meta":{{"a":{deep}}}}}"#)),
        ("prompts/get", format!(r#"{{"name":"up_any","arguments":{deep}}}"#)),
    ] {
        let body = format!(r#"{{"jsonrpc":"2.0","id":1,"method":"{method}","params":{params}}}"#);
        let answer = Answer::of(client.post().body(body)).await;
        assert!(answer.text.contains("nested more than 127 deep"), "{}", answer.text);
        assert!(server.received(method).is_empty());
    }
    assert_eq!(client.call("up_work", json!({})).await.text(), "done");
}

#[tokio::test]
async fn the_endpoint_needs_a_token_the_permission_and_a_toolset_that_exists() {
    let toolgate = Toolgate::start("").await;
    let list = async |client: Mcp| Answer::of(client.request("tools/list", json!({}))).await;

    let stranger = list(toolgate.mcp("made-up")).await;
    assert_eq!(stranger.status, 401);
    assert!(stranger.header("www-authenticate").contains("resource_metadata="));
    assert!(list(toolgate.user("guest", &["visitor"])).await.problem(403).contains("use-mcp-server"));
    assert!(list(toolgate.member().toolset("missing")).await.problem(404).contains("toolset"));
}
