//! The console: how it is served, and its jobs in a real browser.

use std::path::Path;
use std::process::Command;

use reqwest::Method;

use crate::support::{Answer, Toolgate, http_client, peers};

const FIRST_LOAD_BYTES: usize = 200_000;

#[tokio::test]
async fn a_deep_link_gives_a_browser_the_console_and_a_program_a_404() {
    let toolgate = Toolgate::start("").await;
    let browser = toolgate.browser();
    let open = async |path: &str| {
        browser.send(browser.request(Method::GET, path).header("accept", "text/html,*/*;q=0.8")).await
    };

    let home = browser.get("/").await;
    assert!(home.text.contains("/console/main.js") && !home.text.contains("<script>"));
    let policy = home.header("content-security-policy");
    assert!(policy.contains("script-src 'self';") && policy.contains("frame-ancestors 'none'"));
    assert!(!policy.contains("unsafe"));
    assert_eq!(open("/tools/42?search=a").await.text, home.text);
    assert_eq!(browser.get("/tools/42").await.status, 404);
    for path in ["/api/nothing", "/console/nothing.js", "/console/..%2Fpolicy.txt"] {
        assert_eq!(open(path).await.status, 404, "{path}");
    }
}

#[tokio::test]
async fn the_first_load_is_small_and_the_second_downloads_nothing() {
    let toolgate = Toolgate::start("").await;
    let client = reqwest::Client::builder().no_proxy().no_gzip().build().unwrap();
    let home = Answer::of(http_client().get(&toolgate.url)).await.text;
    let named = home.split('"').filter(|part| part.starts_with("/console/"));
    let mut bytes = 0;

    for path in named.chain(["/", "/console/overview.js", "/console/inter-latin-wght-normal.woff2"]) {
        let get = || client.get(format!("{}{path}", toolgate.url)).header("accept-encoding", "gzip, br");
        let first = get().send().await.unwrap();
        assert_eq!(first.headers()["content-encoding"], "gzip", "{path}");
        let second = get().header("if-none-match", &first.headers()["etag"]).send().await.unwrap();
        assert_eq!(second.status(), 304, "{path}");
        bytes += first.bytes().await.unwrap().len();
    }

    assert!(bytes < FIRST_LOAD_BYTES, "{bytes} bytes");
}

#[test]
#[ignore = "needs Node and Chromium; run tests/run.sh"]
fn people_do_their_jobs_by_clicks_alone() {
    let status = Command::new(peers::installed("bin/node"))
        .args(["node_modules/@playwright/test/cli.js", "test"])
        .current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/console"))
        .env("TOOLGATE_BIN", env!("CARGO_BIN_EXE_toolgate"))
        .env("EMBEDDED", "1")
        .status();
    assert!(status.unwrap().success());
}
