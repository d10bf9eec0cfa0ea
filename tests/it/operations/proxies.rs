//! Requests to other systems, through a proxy and to servers with a private authority's certificate.

use std::io::{Write, copy};
use std::net::TcpStream;

use serde_json::json;

use super::https::{Authority, by_name};
use super::{get_expense, start};
use crate::support::{RawServer, Setup, Toolgate, Upstream, expenses};

const HEALTH: &str =
    r#"{ "openapi": "3.1.0", "paths": { "/healthz": { "get": { "operationId": "health" } } } }"#;

/// A server whose one tool asks `upstream` for its health.
async fn start_before(upstream: &Toolgate, authority: &Authority, settings: &str) -> Toolgate {
    let resource = "name = 'inner'\nkind = 'openapi'\nauth = 'none'\nspec = 'health.json'";
    let config = format!("{settings}\n[[resources]]\n{resource}\nbase_url = '{}'", by_name(upstream));
    Setup::new(&config).file("health.json", HEALTH).file("ca.pem", authority.pem()).start().await
}

#[tokio::test]
async fn a_private_authority_is_trusted_only_if_the_config_names_it() {
    let authority = Authority::new();
    let upstream = authority.setup().start().await;

    let wary = start_before(&upstream, &authority, "").await;
    assert!(
        wary.member().call("inner_health", json!({})).await.error("upstream_error").contains("certificate")
    );
    let trusting = start_before(&upstream, &authority, "outbound.ca_file = 'ca.pem'").await;
    assert_eq!(trusting.member().call("inner_health", json!({})).await.text(), "ok\n");
}

#[tokio::test]
async fn https_is_tunnelled_through_the_proxy_with_its_password() {
    let authority = Authority::new();
    let upstream = authority.setup().start().await;
    let address = upstream.url.replace("https://", "");
    let proxy = RawServer::start(move |_, mut client| {
        let mut server = TcpStream::connect(&address)?;
        client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
        let (mut from_server, mut to_client) = (server.try_clone()?, client.try_clone()?);
        std::thread::spawn(move || copy(&mut from_server, &mut to_client));
        copy(&mut client, &mut server).map(drop)
    });
    let url = proxy.url.replace("//", "//ada:s3cret@");
    let settings = format!("outbound = {{ proxy = '{url}', no_proxy = [], ca_file = 'ca.pem' }}");
    let toolgate = start_before(&upstream, &authority, &settings).await;

    assert_eq!(toolgate.member().call("inner_health", json!({})).await.text(), "ok\n");
    let head = proxy.heads().pop().unwrap();
    assert!(head.starts_with("CONNECT localhost:") && head.contains("Basic YWRhOnMzY3JldA=="), "{head}");
}

#[tokio::test]
async fn the_usual_variable_names_the_proxy_and_loopback_goes_directly_by_default() {
    let (proxy, upstream) = (Upstream::start(), Upstream::start());
    for (settings, counts) in [("", [0, 1]), ("outbound.no_proxy = []", [1, 1])] {
        let setup = expenses::setup(&format!("{settings}\n{}", expenses::config(&upstream, "")));
        get_expense(&setup.env("http_proxy", &proxy.url).start().await.member(), 1).await;
        assert_eq!([proxy.received().len(), upstream.received().len()], counts);
    }
    assert_eq!(proxy.last().target, format!("{}/v1/expenses/1", upstream.url));
}

#[tokio::test]
async fn a_proxy_takes_no_tenant_to_a_private_address() {
    let proxy = Upstream::start();
    for is_guarded in [false, true] {
        let settings = format!(
            "outbound = {{ proxy = '{}', no_proxy = [], proxy_is_guarded = {is_guarded} }}",
            proxy.url
        );
        let (toolgate, upstream) = start(&settings).await;
        let outsider = toolgate.api(&toolgate.token_with("boss", &["admin"], &["--api", "--tenant", "acme"]));

        for (name, url) in
            [("address", upstream.url.clone()), ("name", upstream.url.replace("127.0.0.1", "localhost"))]
        {
            let resource = json!({ "name": name, "kind": "openapi", "auth": "none", "baseUrl": url });
            let id = outsider.post("/api/resources", resource).await.id();
            outsider
                .post(&format!("/api/resources/{id}/import-tools"), json!({ "specText": HEALTH }))
                .await
                .ok();
            let result = toolgate.mcp(&outsider.token).call(&format!("{name}_health"), json!({})).await;
            assert!(result.error("upstream_error").contains("its address is not public"));
        }
        assert!(proxy.received().is_empty() && upstream.received().is_empty());
    }
}
