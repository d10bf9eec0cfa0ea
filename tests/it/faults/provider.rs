use serde_json::json;

use crate::people::keys::{Key, now};
use crate::support::{Reply, Toolgate, Upstream};

#[tokio::test]
async fn while_an_identity_provider_is_down_known_keys_serve_and_nobody_else_gets_in() {
    let (provider, key) = (Upstream::answering(|_| Reply::empty(502)), Key::new("one"));
    let url = &provider.url;
    let toolgate = Toolgate::start(&format!(
        "[[issuers]]\nissuer = '{url}'\njwks_url = '{url}'\naudience = 'toolgate'\napi = true"
    ))
    .await;
    let status = async |key: &Key, subject| {
        let token = key.sign(&json!({ "iss": url, "aud": "toolgate", "sub": subject, "exp": now() + 600 }));
        toolgate.api(&token).get("/api/me").await.status
    };

    // Not 401, at which a client would throw a good token away.
    assert_eq!(status(&key, "ada").await, 503);
    toolgate.admin().get("/api/me").await.ok();

    let keys = key.set();
    provider.answer(move |_| Reply::json(keys.clone()));
    assert_eq!(status(&key, "ada").await, 200);

    provider.answer(|_| Reply::empty(502));
    assert_eq!(status(&Key::new("forged"), "eve").await, 401);
    assert_eq!(status(&key, "bob").await, 200);
}
