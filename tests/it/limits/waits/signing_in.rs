//! Authorization servers, providers, issuers and clients' sites that do not answer.

use futures_util::future::join_all;

use super::*;
use crate::people::keys::{Key, now};

const AUTHORIZATION: &str = "Waiting for an authorization server";
const AS_A_CLIENT: &str = "auth = 'client_credentials'\nclient_id = 'toolgate'\nclient_secret = 'the-secret'";

#[tokio::main(flavor = "current_thread")]
pub async fn a_call_gives_up_on_its_token() {
    let server = hanging();
    let keys = format!("{AS_A_CLIENT}\ntoken_url = '{}/token'", server.url);
    let toolgate = api_at(&server.url, &keys).start().await;

    let call = lasts(AUTHORIZATION, result(get(&toolgate.member()))).await;

    assert_names(&call.error("upstream_error"), AUTHORIZATION);
}

#[tokio::main(flavor = "current_thread")]
pub async fn metadata_is_sought_at_the_next_address() {
    let server = Upstream::start();
    let url = server.url.clone();
    server.answer(move |request| match &*request.target {
        "/.well-known/oauth-authorization-server" => Reply::empty(404).after(NEVER),
        "/token" => Reply::json(json!({ "access_token": "granted", "token_type": "Bearer" })),
        "/1" => Reply::empty(204),
        _ => Reply::json(json!({ "issuer": url, "token_endpoint": format!("{url}/token") })),
    });
    let toolgate = api_at(&server.url, &format!("{AS_A_CLIENT}\nissuer = '{}'", server.url)).start().await;

    lasting(AUTHORIZATION, figures(AUTHORIZATION)[1], result(get(&toolgate.member()))).await.text();

    assert_eq!(server.last().header("authorization"), Some("Bearer granted"));
}

#[tokio::main(flavor = "current_thread")]
pub async fn a_provider_and_an_issuer_are_given_up_on() {
    let (provider, issuer, known) = (hanging(), Upstream::start(), Key::new("known"));
    let (url, mut documents) = (&issuer.url, known.set());
    (documents["issuer"], documents["jwks_uri"]) = (json!(url), json!(format!("{url}/keys")));
    issuer.answer(move |_| Reply::json(documents.clone()));
    let config = format!(
        "[[issuers]]\nissuer = '{url}'\naudience = 'toolgate'\napi = true
         [[identity_providers]]\nname = 'sso'\nissuer = '{}'\nclient_id = 'toolgate'",
        provider.url
    );
    let toolgate = Toolgate::start(&config).await;
    let present = async |key: &Key, user: &str| {
        let token = key.sign(&json!({ "iss": url, "aud": "toolgate", "sub": user, "exp": now() + 600 }));
        toolgate.api(&token).get("/api/me").await
    };
    present(&known, "ada").await.ok();
    issuer.answer(|_| Reply::empty(204).after(NEVER));
    let (browser, button) = (toolgate.browser(), Regex::new(r#"href="(/sign-in/with/[^"]+)""#).unwrap());
    let (row, page, new) = (
        "Waiting for a provider, or for an issuer's keys",
        browser.get("/sign-in").await.html(),
        Key::new("new"),
    );
    let link = &button.captures(&page).unwrap()[1];

    let (sign_in, with_new_key) =
        tokio::join!(lasts(row, browser.get(link)), lasting(row, figures(row)[1], present(&new, "ada")));

    assert!(sign_in.text.contains(&format!("within {} seconds", limit(row))), "{}", sign_in.text);
    with_new_key.problem(401);
    present(&known, "bob").await.ok();
}

#[tokio::main(flavor = "current_thread")]
pub async fn a_clients_document_is_given_up_on() {
    let (site, row) = (hanging(), "Fetching one");
    let toolgate = Toolgate::start("allowed_networks = ['127.0.0.1']").await;
    let (browser, at_once) = (toolgate.person("ada", &["member"]).await, figures(row)[1]);
    let authorize = async |number: usize| {
        lasts(row, browser.get(&format!("/oauth/authorize?client_id={}/{number}.json", site.url))).await
    };
    // No fetch can have given up its turn before the limit has passed.
    let early = tokio::time::Instant::now() + seconds(limit(row));
    let most_at_once = async {
        let mut most = 0;
        until(async || {
            let fetches = site.received().len();
            let is_over = tokio::time::Instant::now() >= early;
            most = if is_over { most } else { fetches };
            is_over
        })
        .await;
        most
    };

    let (answers, most) = tokio::join!(join_all((0..=at_once).map(authorize)), most_at_once);

    assert_eq!(most, at_once);
    for answer in answers {
        assert!(answer.text.contains("temporarily_unavailable"), "{}", answer.text);
    }
}
