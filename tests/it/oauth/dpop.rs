//! Tokens that are bound to a client's key.

use toolgate::identity::signing::KeyPair;

use super::*;

struct Holder<'a> {
    world: &'a World,
    key: KeyPair,
}

impl<'a> Holder<'a> {
    fn new(world: &'a World) -> Self {
        Self { world, key: KeyPair::generate().unwrap() }
    }

    fn claims(&self, path: &str, changes: Value) -> Value {
        let (url, id) = (format!("{}{path}", self.world.url), fastrand::u64(..).to_string());
        changed(json!({ "htm": "POST", "htu": url, "iat": now(), "jti": id }), changes)
    }

    fn proof(&self, path: &str, changes: Value) -> String {
        self.key.sign_with_jwk("dpop+jwt", &self.claims(path, changes)).unwrap()
    }

    fn proof_for(&self, tokens: &Value, changes: Value) -> String {
        self.proof("/mcp", changed(json!({ "ath": digest(access(tokens)) }), changes))
    }

    async fn ask_for_tokens(&self, request: RequestBuilder) -> Answer {
        Answer::of(request.header("dpop", self.proof("/oauth/token", json!({})))).await
    }

    async fn sign_in(&self, client: &Client<'_>) -> Value {
        self.ask_for_tokens(client.redemption(&client.code(&[]).await, &[])).await.ok()
    }
}

/// `request` with the DPoP scheme in place of its bearer token.
fn with_proof(request: RequestBuilder, tokens: &Value, proof: &str) -> RequestBuilder {
    let scheme = ("authorization".parse().unwrap(), format!("DPoP {}", access(tokens)).parse().unwrap());
    request.headers(FromIterator::from_iter([scheme])).header("dpop", proof)
}

async fn list(world: &World, tokens: &Value, proof: &str) -> Answer {
    Answer::of(with_proof(world.mcp("").request("tools/list", json!({})), tokens, proof)).await
}

#[tokio::test]
pub async fn a_bound_token_needs_a_fresh_proof_of_its_key_for_each_request() {
    let world = World::start("").await;
    let (client, holder, thief) = (world.register().await, Holder::new(&world), Holder::new(&world));
    let tokens = holder.sign_in(&client).await;
    let proof = holder.proof_for(&tokens, json!({}));

    assert_eq!([&tokens["token_type"], &claims(&tokens)["cnf"]["jkt"]], ["DPoP", &holder.key.thumbprint]);
    list(&world, &tokens, &proof).await.ok();
    let replayed = list(&world, &tokens, &proof).await;
    assert!(replayed.header("www-authenticate").starts_with("DPoP "));
    assert!(replayed.header("www-authenticate").contains("invalid_dpop_proof"));
    assert_eq!(world.status(&tokens).await, 401);

    let right = || holder.claims("/mcp", json!({ "ath": digest(access(&tokens)) }));
    let mut impostor = KeyPair::generate().unwrap();
    impostor.jwk = holder.key.jwk.clone();
    for wrong in [
        String::new(),
        thief.proof_for(&tokens, json!({})),
        impostor.sign_with_jwk("dpop+jwt", &right()).unwrap(),
        holder.key.sign_with_jwk("JWT", &right()).unwrap(),
        holder.proof_for(&tokens, json!({ "htm": "GET" })),
        holder.proof_for(&tokens, json!({ "htu": format!("{}/mcp/reading", world.url) })),
        holder.proof_for(&tokens, json!({ "iat": now() - 120 })),
        holder.proof_for(&tokens, json!({ "iat": now() + 120 })),
        holder.proof_for(&tokens, json!({ "ath": digest("another") })),
        holder.proof_for(&tokens, json!({ "ath": null })),
    ] {
        list(&world, &tokens, &wrong).await.problem(401);
    }
    let unbound = client.sign_in(&[]).await;
    list(&world, &unbound, &holder.proof_for(&unbound, json!({}))).await.problem(401);
}

#[tokio::test]
async fn a_public_clients_code_and_refresh_tokens_are_bound_too() {
    let world = World::start("").await;
    let (client, holder, thief) = (world.register().await, Holder::new(&world), Holder::new(&world));
    let code = client.code(&[("dpop_jkt", &holder.key.thumbprint)]).await;
    thief.ask_for_tokens(client.redemption(&code, &[])).await.refusal("invalid_grant");
    holder.ask_for_tokens(client.redemption(&code, &[])).await.ok();
    let tokens = holder.sign_in(&client).await;

    client.refresh(&tokens, &[]).await.refusal("invalid_grant");
    thief.ask_for_tokens(client.refreshment(&tokens, &[])).await.refusal("invalid_grant");

    let proof = holder.proof("/oauth/token", json!({}));
    let refresh = || Answer::of(client.refreshment(&tokens, &[]).header("dpop", &proof));
    assert_eq!(refresh().await.ok()["token_type"], "DPoP");
    refresh().await.refusal("invalid_dpop_proof");
}

#[tokio::test]
async fn a_client_that_registered_for_dpop_gets_no_bearer_token() {
    let world = World::start("").await;
    let client = world.register_with(json!({ "dpop_bound_access_tokens": true })).await;

    client.redeem(&client.code(&[]).await, &[]).await.refusal("invalid_dpop_proof");
    Holder::new(&world).sign_in(&client).await;
}

#[tokio::test]
async fn an_open_stream_outlives_its_proof_and_ends_with_its_token() {
    let world = World::start("").await;
    let (client, holder, admin) = (world.register().await, Holder::new(&world), world.admin());
    let tokens = holder.sign_in(&client).await;
    let listen = world
        .mcp("")
        .request("subscriptions/listen", json!({ "notifications": { "toolsListChanged": true } }));
    let mut stream = with_proof(listen, &tokens, &holder.proof_for(&tokens, json!({}))).send().await.unwrap();
    stream.chunk().await.unwrap();

    admin.put(&admin.path_of("/api/users", "ada").await, json!({ "roles": ["member"] })).await.ok();
    let event = stream.chunk().await.unwrap().unwrap();
    Answer::of(client.post("/oauth/revoke", &[("token", access(&tokens))], &[])).await.ok();

    assert!(str::from_utf8(&event).unwrap().contains("notifications/tools/list_changed"));
    stream.text().await.expect("the stream ends");
}
