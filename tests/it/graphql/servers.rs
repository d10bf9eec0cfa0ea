//! Live introspection, and real servers behind Toolgate.

use serde_json::json;

use super::{config, select};
use crate::support::peers::{self, Server};
use crate::support::{Reply, Setup, Toolgate, Upstream};

const TITLES: &str = "# The titles of one genre.
    query Titles($genre: Genre!) @cached(seconds: 5) { books(genres: [$genre]) { title } }";

/// Uses every kind of tool, and returns Toolgate for more.
async fn use_library(server: &Server) -> Toolgate {
    let toolgate = Setup::new(&config(&server.url, "operations = ['titles.graphql']"))
        .file("titles.graphql", TITLES)
        .start()
        .await;
    let mcp = toolgate.member();
    assert_eq!(mcp.tool_names().await, ["Titles", "book", "books", "changeBook", "search"]);
    assert_eq!(mcp.tool("search").await["description"], "Deprecated: Use books.");

    let author = json!({ "id": "a1", "name": "Ada", "born": 1950 });
    let tides = json!({ "id": "1", "title": "Tides", "genre": "NOVEL", "note": "Signed", "shelf": "A", "author": author });
    assert_eq!(mcp.call("books", json!({ "limit": 1 })).await.json(), json!({ "books": [tides] }));
    let magazine = json!({ "__typename": "Magazine", "id": "3", "title_Magazine": null, "issue": 12 });
    assert_eq!(mcp.call("search", json!({})).await.json()["search"][1], magazine);
    let titles = mcp.call("Titles", json!({ "genre": "POETRY" })).await.json();
    assert_eq!(titles, json!({ "books": [{ "title": "Odes" }] }));

    let changed = mcp.call("changeBook", json!({ "id": 1, "change": { "note": null } })).await.json();
    assert_eq!(
        (&changed["changeBook"]["title"], &changed["changeBook"]["note"]),
        (&json!("Tides"), &json!(null))
    );

    let odes = json!({ "by": { "title": "Odes" } });
    let failure = mcp.call("book", odes.clone()).await.failure("upstream_error");
    assert_eq!(failure["errors"][0]["message"], "The shelf is unknown.");
    assert_eq!(failure["data"], json!({ "book": null }));
    select(&toolgate, "book", "{ id author { name } }").await.ok();
    assert_eq!(
        mcp.call("book", odes).await.json(),
        json!({ "book": { "id": "2", "author": { "name": "Ada" } } })
    );
    toolgate
}

#[tokio::test]
#[ignore = "needs Node; run tests/run.sh"]
async fn a_graphql_js_server_works_behind_toolgate() {
    let server = Server::start(peers::node("graphql-library.js").arg("graphql"));
    let toolgate = use_library(&server).await;
    let mcp = toolgate.member();
    let deprecated = &mcp.tool("books").await["inputSchema"]["properties"]["old"];
    assert_eq!(deprecated["description"], "Deprecated: No longer supported");
    mcp.call("book", json!({ "by": { "id": "1", "title": "Odes" } })).await.failure("invalid_arguments");
}

#[tokio::test]
#[ignore = "needs Node; run tests/run.sh"]
async fn so_does_one_that_lacks_the_newer_introspection_fields() {
    use_library(&Server::start(peers::node("graphql-library.js").arg("graphql-14"))).await;
}

#[tokio::test]
async fn a_server_that_forbids_introspection_is_reported_with_the_way_out() {
    let upstream =
        Upstream::answering(|_| Reply::json(json!({ "errors": [{ "message": "It is disabled." }] })));
    let toolgate = Toolgate::start(&config(&upstream.url, "headers = { X-Key = 'the-shop-key' }")).await;
    let admin = toolgate.admin();
    let resource = admin.path_of("/api/resources", "shop").await;
    let problem = admin.post(&format!("{resource}/import-tools"), json!({})).await.problem(502);
    assert!(
        problem.ends_with("It is disabled. If it does not allow introspection, give its schema as `spec`."),
        "{problem}"
    );
    assert_eq!(upstream.last().header("x-key"), Some("the-shop-key"));
}
