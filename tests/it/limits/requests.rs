//! What a client may send.

use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::*;
use crate::people::keys::{Key, now};
use crate::support::mcp_server::McpServer;
use crate::support::{LEGACY, MODERN, PASSWORD};

/// The answer to a request of which only the head is sent.
async fn answer_to(toolgate: &Toolgate, path: &str, headers: &str) -> String {
    let host = toolgate.url.trim_start_matches("http://");
    let mut socket = tokio::net::TcpStream::connect(host).await.unwrap();
    let head = format!("POST {path} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n{headers}\r\n\r\n");
    socket.write_all(head.as_bytes()).await.unwrap();
    let mut answer = String::new();
    socket.read_to_string(&mut answer).await.unwrap();
    answer
}

#[tokio::test]
pub async fn a_body_that_is_too_long_is_refused_before_it_is_sent() {
    let toolgate = Toolgate::start("").await;
    let token = toolgate.admin().token;

    for (row, path) in [
        ("A body at `/mcp`", "/mcp"),
        ("A body at `/api`", "/api/roles"),
        ("A form, or a body at `/oauth`", "/sign-in"),
        ("A form, or a body at `/oauth`", "/oauth/token"),
    ] {
        let headers = format!("Authorization: Bearer {token}\r\nContent-Length: {}", limit(row) + 1);
        let answer = answer_to(&toolgate, path, &headers).await;
        assert!(answer.starts_with("HTTP/1.1 4"), "{answer}");
        assert_names(answer.split_once("\r\n\r\n").unwrap().1, row);
    }
}

#[tokio::test]
pub async fn a_message_has_a_bounded_id_fields_depth_and_company() {
    let server = McpServer::start(MODERN, |_| None);
    let toolgate = Toolgate::start(&server.config("up")).await;
    let client = toolgate.member().initialized("2025-03-26", json!({})).await;
    let send = async |body: String| {
        let answer = Answer::of(client.post().body(body)).await.text;
        // The server behind cannot read the deepest that is passed on to it.
        let is_refused = answer.contains(r#""error":{"#) || answer.contains("invalid_arguments");
        if is_refused { Err(answer) } else { Ok(()) }
    };
    let ping =
        |id: Value, params: Value| json!({ "jsonrpc": "2.0", "id": id, "method": "ping", "params": params });
    let call = async |argument: String| {
        let params = format!(r#"{{"name":"up_work","arguments":{{"a":{argument}}}}}"#);
        send(format!(r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{params}}}"#)).await
    };

    assert_ends_at("A request's id, as JSON", async |n| {
        send(ping(letters(n - 2).into(), json!({})).to_string()).await
    })
    .await;
    assert_ends_at("Messages in a batch", async |n| {
        send(list(n, |id| ping(id.into(), json!({}))).to_string()).await
    })
    .await;
    let fields = |n| (0..n).map(|at| (format!("a{at}"), 0)).collect();
    assert_ends_at("Fields of `params`, and of `_meta`", async |n| {
        send(ping(1.into(), fields(n)).to_string()).await
    })
    .await;
    assert_ends_at("Nesting in JSON", async |n| call("[".repeat(n - 1) + &"]".repeat(n - 1)).await).await;
    assert_ends_at("A number in arguments", async |n| call("1".repeat(n)).await).await;
}

#[tokio::test]
pub async fn a_user_subscribes_to_only_so_many_resources() {
    let server = McpServer::start(LEGACY, |asked| {
        asked.result(json!({})).filter(|_| asked.method().ends_with("subscribe"))
    });
    let toolgate = Toolgate::start(&server.config("up")).await;
    let (client, row) = (toolgate.member(), "Resource subscriptions of one user");
    let wanted = |count| json!({ "resourceSubscriptions": list(count, |at| format!("toolgate://up/file:///{at}").into()) });

    let too_many = client.request("subscriptions/listen", json!({ "notifications": wanted(limit(row) + 1) }));

    assert_names(&Answer::of(too_many).await.outcome().unwrap_err(), row);
    assert!(server.received("resources/subscribe").is_empty());
}

#[tokio::test]
pub async fn a_password_a_token_and_an_oauth_parameter_have_a_greatest_length() {
    let key = Key::new("one");
    let config = "[[issuers]]\nissuer = 'https://idp.example'\naudience = 'toolgate'\njwks_file = 'jwks.json'\napi = true";
    let toolgate = Setup::new(config).file("jwks.json", key.set().to_string()).start().await;
    let browser = toolgate.person("ada", &["member"]).await;
    let ada = toolgate.api(&toolgate.token_with("ada", &[], &["--api"]));

    let row = "An outside token";
    let claims = json!({ "iss": "https://idp.example", "aud": "toolgate", "sub": "bob", "exp": now() + 600, "groups": letters(limit(row) * 3 / 4 - 300) });
    toolgate.api(&key.sign(&claims)).get("/api/me").await.ok();
    assert_names(&toolgate.api(&letters(limit(row) + 1)).get("/api/me").await.problem(401), row);

    for (row, name) in [("A `scope` parameter", "scope"), ("Any other parameter", "client_id")] {
        let robot = json!({ "name": name, "roles": ["member"] });
        let (admin, secret) = (toolgate.admin(), letters(32));
        admin.post("/api/service-accounts", robot).await.ok();
        admin
            .post("/api/oauth-clients", json!({ "name": name, "serviceAccount": name, "secret": secret }))
            .await
            .ok();
        let long = letters(limit(row) + 1);
        let form = [
            ("grant_type", "client_credentials"),
            ("client_id", name),
            ("client_secret", &secret),
            (name, &long),
        ];
        let form = Vec::from_iter(std::collections::BTreeMap::from(form));
        assert_names(&browser.post("/oauth/token", &form).await.outcome().unwrap_err(), row);
    }

    let change = async |length| {
        ada.put("/api/me/password", json!({ "currentPassword": PASSWORD, "password": letters(length) })).await
    };
    assert_names(&change(limit("A password") + 1).await.problem(400), "A password");
    change(limit("A password")).await.ok();
}

#[test]
pub fn a_setting_past_its_limit_fails_the_check() {
    for key in ["access_token_seconds", "refresh_token_seconds", "refresh_grace_seconds"] {
        let row = format!("`oauth.{key}`");
        let check = |seconds| Setup::new(&format!("oauth.{key} = {seconds}")).run(&["check"]);
        assert!(check(limit(&row)).success);
        assert_names(&check(limit(&row) + 1).stderr, &row);
    }
}
