use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use reqwest::Version;
use serde_json::json;

use crate::support::{Answer, PATIENCE, Reply, Setup, Toolgate, Upstream, eventually, expenses};

pub const TLS: &str =
    "public_url = 'https://localhost'\ntls = { certificate_file = 'chain.pem', key_file = 'key.pem' }";

pub struct Authority(CertifiedIssuer<'static, KeyPair>);

impl Authority {
    pub fn new() -> Self {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.distinguished_name.push(rcgen::DnType::CommonName, "A test's authority");
        Self(CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap())
    }

    pub fn pem(&self) -> String {
        self.0.pem()
    }

    /// A certificate for `localhost`, and its key.
    pub fn issue(&self) -> (String, String) {
        let (key, params) =
            (KeyPair::generate().unwrap(), CertificateParams::new(["localhost".into()]).unwrap());
        (params.signed_by(&key, &self.0).unwrap().pem(), key.serialize_pem())
    }

    pub fn setup(&self) -> Setup {
        let (chain, key) = self.issue();
        Setup::new(TLS).file("chain.pem", chain).file("key.pem", key)
    }
}

pub fn trusting(authority: &str) -> reqwest::ClientBuilder {
    reqwest::Client::builder()
        .no_proxy()
        .tls_certs_only([reqwest::Certificate::from_pem(authority.as_bytes()).unwrap()])
}

pub fn by_name(toolgate: &Toolgate) -> String {
    toolgate.url.replace("127.0.0.1", "localhost")
}

async fn is_trusted_by(authority: &Authority, toolgate: &Toolgate) -> bool {
    trusting(&authority.pem()).build().unwrap().get(by_name(toolgate) + "/healthz").send().await.is_ok()
}

#[tokio::test]
async fn mcp_is_served_over_tls_in_both_versions_of_http() {
    let authority = Authority::new();
    let toolgate = authority.setup().start().await;
    let member = toolgate.mcp(&toolgate.token("ada", &["member"]));

    for (client, version) in [
        (trusting(&authority.pem()), Version::HTTP_2),
        (trusting(&authority.pem()).http1_only(), Version::HTTP_11),
    ] {
        let mut request = member.request("tools/list", json!({})).build().unwrap();
        *request.url_mut() = format!("{}/mcp", by_name(&toolgate)).parse().unwrap();
        let response = client.build().unwrap().execute(request).await.unwrap();
        assert_eq!((response.status().as_u16(), response.version()), (200, version));
    }
}

#[tokio::test]
async fn over_http_2_a_call_is_cancelled_when_its_client_resets_its_stream() {
    let (authority, upstream) =
        (Authority::new(), Upstream::answering(|_| Reply::empty(200).after(PATIENCE * 2)));
    let (chain, key) = authority.issue();
    let setup = expenses::setup(&format!("{TLS}\n{}", expenses::config(&upstream, "")));
    let toolgate = setup.file("chain.pem", chain).file("key.pem", key).start().await;
    let call = json!({ "name": "expenses_getExpense", "arguments": { "id": 1 } });
    let mut request = toolgate.member().request("tools/call", call).build().unwrap();
    *request.url_mut() = format!("{}/mcp", by_name(&toolgate)).parse().unwrap();
    let client = trusting(&authority.pem()).http2_prior_knowledge().build().unwrap();

    tokio::select! {
        answer = client.execute(request) => panic!("it was answered: {answer:?}"),
        _ = eventually("it is forwarded", async || upstream.received().pop()) => {}
    }

    assert_eq!(eventually("it is over", async || toolgate.calls().pop()).await["outcome"], "cancelled");
}

#[tokio::test]
async fn a_renewed_certificate_is_served_once_its_key_is_there_too() {
    let (old, new) = (Authority::new(), Authority::new());
    let toolgate = old.setup().start().await;
    let (chain, key) = new.issue();

    toolgate.write("chain.pem", chain.replace('\n', "\r\n"));
    toolgate.wait_for_log("The last certificate stays in use").await;
    assert!(is_trusted_by(&old, &toolgate).await);
    toolgate.write("key.pem", key);

    eventually("the new one is served", async || is_trusted_by(&new, &toolgate).await.then_some(())).await;
    assert!(!is_trusted_by(&old, &toolgate).await);
}

#[test]
fn a_check_finds_what_would_stop_https() {
    let setup = Authority::new().setup().file("key.pem", Authority::new().issue().1);
    for (config, problem) in [
        (TLS, "the key cannot be used with the first certificate"),
        (&TLS.replace("chain.pem", "key.pem"), "no PEM certificate"),
        (&TLS.replace("key.pem", "lost.pem"), "cannot read"),
        (&TLS.replace("https:", "http:"), "line 2: Set `public_url`"),
        ("public_url = 'https://localhost'\n[acme]", "accept_terms"),
        ("public_url = 'https://127.0.0.1'\nacme.accept_terms = true", "needs a domain name"),
    ] {
        setup.write("toolgate.toml", config);
        let finished = setup.run(&["check"]);
        assert!(!finished.success && finished.stderr.contains(problem), "{problem}: {finished:?}");
    }
}

#[tokio::test]
async fn behind_a_proxy_links_use_the_public_url_whatever_the_request_claims() {
    let toolgate =
        Toolgate::start("public_url = 'https://tools.example'\ntrusted_proxies = ['127.0.0.1']").await;
    let get = |path: &str, host: &str| {
        let request =
            crate::support::http_client().get(format!("{}{path}", toolgate.url)).header("host", host);
        Answer::of(request.header("x-forwarded-host", "other.example").header("x-forwarded-proto", "http"))
    };

    for host in ["tools.example", "127.0.0.1:8080"] {
        assert_eq!(
            get("/.well-known/oauth-authorization-server", host).await.ok()["issuer"],
            "https://tools.example"
        );
        assert!(get("/mcp", host).await.header("www-authenticate").contains("\"https://tools.example/"));
    }
    get("/mcp", "other.example").await.problem(403);
    assert_eq!(get("/healthz", "10.0.0.5").await.status, 200);
}
