//! Against Pebble, the small authority that Let's Encrypt makes for tests.

use std::process::Stdio;

use reqwest::tls::TlsInfo;
use serde_json::json;

use super::https::{Authority, by_name, trusting};
use crate::support::{Setup, eventually, free_port};

const LIFETIME_SECONDS: u32 = 30;

#[tokio::test]
#[ignore = "needs pebble; run tests/run.sh"]
async fn a_certificate_is_ordered_kept_across_a_restart_and_renewed() {
    let (private, port, management_port) = (Authority::new(), free_port(), free_port());
    let (chain, key) = private.issue();
    let config = format!(
        "public_url = 'https://localhost'\noutbound.ca_file = 'ca.pem'\n\
         acme = {{ accept_terms = true, email = 'ops@example.com', directory = 'https://localhost:{port}/dir' }}"
    );
    let setup =
        Setup::new(&config).file("ca.pem", private.pem()).file("chain.pem", chain).file("key.pem", key);
    let mut toolgate = setup.start().await;
    toolgate.wait_for_log("No certificate for localhost was issued. Next try in 30 s").await;

    let settings = json!({ "pebble": {
        "listenAddress": format!("127.0.0.1:{port}"),
        "managementListenAddress": format!("127.0.0.1:{management_port}"),
        "certificate": "chain.pem",
        "privateKey": "key.pem",
        "tlsPort": toolgate.url.rsplit(':').next().unwrap().parse::<u16>().unwrap(),
        "certificateValidityPeriod": LIFETIME_SECONDS,
    } });
    toolgate.write("pebble.json", settings.to_string());
    let mut pebble = tokio::process::Command::new("pebble");
    pebble.args(["-config", "pebble.json"]).current_dir(toolgate.path("")).stdout(Stdio::null());
    let _pebble = pebble
        .envs([("PEBBLE_VA_NOSLEEP", "1"), ("PEBBLE_WFE_NONCEREJECT", "0")])
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    let root = eventually("Pebble is up", async || {
        let client = trusting(&private.pem()).build().unwrap();
        client.get(format!("https://localhost:{port}/dir")).send().await.ok()?;
        client
            .get(format!("https://localhost:{management_port}/roots/0"))
            .send()
            .await
            .ok()?
            .text()
            .await
            .ok()
    })
    .await;
    let url = by_name(&toolgate) + "/healthz";
    let served = async || {
        let response = trusting(&root).tls_info(true).build().unwrap().get(&url).send().await.ok()?;
        Some(response.extensions().get::<TlsInfo>()?.peer_certificate()?.to_vec())
    };

    toolgate.restart().await;
    let first = eventually("a certificate is issued", served).await;
    toolgate.restart().await;
    assert_eq!(served().await.as_ref(), Some(&first));
    eventually("it is renewed", async || served().await.filter(|later| *later != first)).await;
}
