//! The official TypeScript and Python clients, in both protocol eras, against real descriptions.

use std::process::Command;

use serde_json::json;

use crate::support::{LEGACY, MODERN, Reply, Toolgate, Upstream, corpus, peers};

async fn lists_and_calls_harbor_and_spotify(mut client: Command, version: &str) {
    let upstream = Upstream::answering(|request| Reply::json(json!({ "saw": request.line() })));
    let resource = |name: &str, base_path: &str| {
        let (spec, url) = (corpus(&format!("openapi/{name}.yaml")), &upstream.url);
        format!(
            "[[resources]]\nname = '{name}'\nkind = 'openapi'\nspec = {spec:?}\nbase_url = '{url}{base_path}'\nheaders = {{ Authorization = 'Bearer {name}-key' }}\n"
        )
    };
    let rule = "[[access_rules]]\nname = 'Ops delete'\nresources = ['harbor']\nmethods = ['DELETE']\nroles = ['ops']";
    let toolgate =
        Toolgate::start(&[&resource("harbor", "/api/v2.0"), &resource("spotify", "/v1"), rule].concat())
            .await;
    let member = toolgate.member();
    let calls = json!([
        ["harbor_listRepositories", { "project_name": "team a", "page": 2, "X-Request-Id": "r-1" }],
        ["harbor_createProject", { "project_name": "demo", "metadata": { "public": "true" } }],
        ["spotify_search", { "q": "Björk & co", "type": ["album", "track"], "limit": 5 }],
        ["spotify_change-playlist-details", { "playlist_id": "3cEY", "name": "Road trip", "public": false }],
        ["harbor_deleteProject", { "project_name_or_id": "demo" }],
        ["spotify_search", { "q": "no type" }],
    ]);

    let seen = peers::exchange(
        &mut client,
        &json!({ "url": member.url, "token": member.token, "version": version, "calls": calls }),
    );

    assert_eq!(seen["version"], version);
    assert_eq!(seen["tools"], json!(member.tool_names().await));
    assert_eq!(toolgate.user("ops", &["member", "ops"]).tools().await.len(), 203 + 97);
    let received = upstream.received();
    let lines = [
        "GET /api/v2.0/projects/team%20a/repositories?page=2",
        "POST /api/v2.0/projects",
        "GET /v1/search?q=Bj%C3%B6rk%20%26%20co&type=album,track&limit=5",
        "PUT /v1/playlists/3cEY",
    ];
    assert_eq!(received.iter().map(|request| request.line()).collect::<Vec<_>>(), lines);
    assert_eq!(received[0].header("x-request-id"), Some("r-1"));
    assert_eq!(received[1].json(), calls[1][1]);
    assert_eq!(received[3].json(), json!({ "name": "Road trip", "public": false }));
    for (index, key) in ["harbor", "harbor", "spotify", "spotify"].iter().enumerate() {
        assert_eq!(received[index].header("authorization").unwrap(), format!("Bearer {key}-key"));
        assert_eq!(seen["results"][index], json!({ "isError": false, "json": { "saw": lines[index] } }));
    }
    assert!(!format!("{received:?}").contains(&member.token));
    for (index, code) in [(4, "not_found"), (5, "invalid_arguments")] {
        assert_eq!(
            (&seen["results"][index]["isError"], &seen["results"][index]["json"]["code"]),
            (&json!(true), &json!(code))
        );
    }
    assert_eq!(toolgate.activities(&["--client", "sdk-client"]).len(), 6);
}

#[tokio::test]
#[ignore = "needs Node and the corpus; run tests/run.sh"]
async fn the_typescript_client_uses_the_corpus_in_both_eras() {
    for version in [MODERN, LEGACY] {
        lists_and_calls_harbor_and_spotify(peers::node("list_and_call.mjs"), version).await;
    }
}

#[tokio::test]
#[ignore = "needs Python and the corpus; run tests/run.sh"]
async fn the_python_client_uses_the_corpus_in_both_eras() {
    for version in [MODERN, LEGACY] {
        lists_and_calls_harbor_and_spotify(peers::python("list_and_call.py"), version).await;
    }
}
