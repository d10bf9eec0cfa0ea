//! What other systems may answer. Each here announces a body that is one byte too long.

use super::*;
use crate::people::keys::{Key, now};
use crate::support::mcp_server::McpServer;
use crate::support::{MODERN, RawServer, expenses};

fn too_long(row: &str) -> Reply {
    Reply::new("application/json", vec![b' '; limit(row) + 1])
}

#[tokio::test]
pub async fn a_reply_that_is_too_long_fails_its_call() {
    let row = "A reply, after decompression";
    let server =
        McpServer::start(MODERN, move |asked| (asked.method() == "tools/call").then(|| too_long(row)));
    let (toolgate, upstream) = expenses::start(&server.config("up")).await;
    upstream.answer(move |_| too_long(row));

    for tool in ["expenses_listExpenses", "up_work"] {
        assert_names(&toolgate.member().call(tool, json!({})).await.error("upstream_error"), row);
    }
}

#[tokio::test]
pub async fn an_answer_that_is_too_long_signs_nobody_in() {
    let row = "An answer from a provider, an issuer or an authorization server";
    let site = Upstream::answering(move |_| too_long(row));
    let url = &site.url;
    let config = format!(
        "[[issuers]]\nissuer = '{url}'\naudience = 'toolgate'\napi = true
         [[identity_providers]]\nname = 'sso'\nissuer = '{url}'\nclient_id = 'toolgate'
         [[resources]]\nname = 'expenses'\nkind = 'openapi'\nspec = 'expenses.yaml'\nbase_url = '{url}'
         auth = 'client_credentials'\ntoken_url = '{url}/token'\nclient_id = 'toolgate'\nclient_secret = 'the-secret'"
    );
    let toolgate = expenses::setup(&config).start().await;

    let token =
        Key::new("one").sign(&json!({ "iss": url, "aud": "toolgate", "sub": "ada", "exp": now() + 600 }));
    toolgate.api(&token).get("/api/me").await.problem(503);
    toolgate.wait_for_log("larger than the limit").await;

    let (browser, button) = (toolgate.browser(), Regex::new(r#"href="(/sign-in/with/[^"]+)""#).unwrap());
    let page = browser.get(&button.captures(&browser.get("/sign-in").await.html()).unwrap()[1]).await;
    assert!(page.text.contains("larger than the limit"), "{}", page.text);

    assert_names(
        &toolgate.member().call("expenses_listExpenses", json!({})).await.error("upstream_error"),
        row,
    );
}

#[test]
pub fn an_answer_that_is_too_long_fails_its_command() {
    let row = "An answer to a command such as `toolgate run`";
    let server = RawServer::start(move |_, mut connection| {
        RawServer::begin_reply(&mut connection, &format!("content-length: {}\r\n", limit(row) + 1))?;
        // Closing with the request unread would reset the connection.
        std::io::copy(&mut connection, &mut std::io::sink()).map(drop)
    });

    let finished = Setup::new("").run(&["run", "report", "--url", &server.url, "--token", "any"]);

    assert!(!finished.success);
    assert_names(&finished.stderr, row);
}
