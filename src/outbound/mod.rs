//! Every HTTP request that Toolgate makes.
//!
//! None reaches a link-local address, none carries credentials across a redirect to another origin, and
//! a URL from anyone but an instance admin reaches public addresses only.

mod body;
mod guard;
mod proxy;
mod redirect;
mod settings;

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use bytes::Bytes;
use http::{HeaderMap, HeaderName, HeaderValue, Method};
use hyper_util::client::proxy::matcher::Intercept;
use ipnet::IpNet;
pub use reqwest::Response;
use reqwest::{Certificate, ClientBuilder};
use thread_local::ThreadLocal;
use url::Url;

pub use self::body::read_body;
use self::guard::Guard;
pub use self::guard::Reach;
use self::proxy::Proxies;
pub use self::settings::OutboundSettings;
use crate::store::Secret;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const FETCH_TIMEOUT: Duration = Duration::from_secs(60);
/// Node and uvicorn close an idle connection after five seconds. A change that is sent just then has an unknown outcome.
const IDLE_TIMEOUT: Duration = Duration::from_secs(4);
const MAX_REDIRECTS: usize = 5;
/// The place of the clients that use a proxy, after those of each reach.
const PROXIED: usize = 2;

#[derive(Clone)]
pub struct Request {
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Option<Bytes>,
}

impl Request {
    pub fn new(method: Method, url: Url) -> Self {
        Self { method, url, headers: HeaderMap::new(), body: None }
    }
}

/// The messages leave out the URL, whose query may hold a credential.
#[derive(Debug, thiserror::Error)]
pub enum SendError {
    /// Nothing was sent.
    #[error("{0}")]
    Unreachable(String),
    /// The server may have acted on the request.
    #[error("{0}")]
    Broken(String),
    #[error("the reply is larger than the limit of {0} bytes")]
    TooLarge(usize),
}

impl From<reqwest::Error> for SendError {
    fn from(error: reqwest::Error) -> Self {
        let sent = !error.is_connect() && !error.is_builder();
        let cause = anyhow::Error::new(error.without_url()).root_cause().to_string();
        if sent { Self::Broken(cause) } else { Self::Unreachable(cause) }
    }
}

impl From<sse_stream::Error> for SendError {
    fn from(error: sse_stream::Error) -> Self {
        match error {
            sse_stream::Error::Body(cause) => {
                cause.downcast().map_or_else(|other| Self::Broken(other.to_string()), |own| *own)
            }
            other => Self::Broken(other.to_string()),
        }
    }
}

#[derive(Clone)]
pub struct Outbound(Arc<Shared>);

struct Shared {
    allowed: Arc<[IpNet]>,
    proxies: Option<Proxies>,
    /// Trusted besides the system's.
    authorities: Vec<Certificate>,
    /// Per thread, so that a connection is driven by the worker that uses it; then by way, and by
    /// scheme, so that the system's certificates are loaded only when HTTPS is first used.
    clients: ThreadLocal<[[OnceCell<reqwest::Client>; 2]; 3]>,
}

impl Outbound {
    /// `allowed` names the private networks that [`Reach::Public`] may reach after all.
    pub fn new(allowed: &[IpNet], settings: &OutboundSettings) -> anyhow::Result<Self> {
        Ok(Self(Arc::new(Shared {
            allowed: allowed.into(),
            proxies: Proxies::new(settings)?,
            authorities: settings.ca_file.as_deref().map(read_authorities).transpose()?.unwrap_or_default(),
            clients: ThreadLocal::new(),
        })))
    }

    /// Sends a request and follows its redirects. The caller bounds the wait.
    pub async fn send(&self, request: Request, reach: Reach) -> Result<Response, SendError> {
        follow_redirects(request, reach, async |request, reach| self.send_once(request.clone(), reach).await)
            .await
    }

    /// Sends a request and returns its answer, even a redirect.
    pub async fn send_once(&self, request: Request, reach: Reach) -> Result<Response, SendError> {
        let Request { method, url, headers, body } = request;
        let guard = Guard::new(reach, &self.0.allowed);
        guard.check_url(&url).map_err(SendError::Unreachable)?;
        let proxy = match &self.0.proxies {
            Some(proxies) => {
                Box::pin(proxies.checked_route(&url, guard)).await.map_err(SendError::Unreachable)?
            }
            None => None,
        };
        let client = self.client(&url, reach, proxy)?;
        let mut request = reqwest::Request::new(method, url);
        *request.headers_mut() = headers;
        *request.body_mut() = body.map(Into::into);
        Ok(client.execute(request).await?)
    }

    /// Downloads a document of at most `limit` bytes.
    pub async fn fetch(&self, request: Request, reach: Reach, limit: usize) -> Result<Vec<u8>, SendError> {
        download(self.send(request, reach), limit).await
    }

    /// For a library that sends its own requests, to a `url` from the config file.
    pub fn blocking_client(&self, url: &Url) -> anyhow::Result<reqwest::blocking::ClientBuilder> {
        Guard::new(Reach::Private, &self.0.allowed).check_url(url).map_err(anyhow::Error::msg)?;
        let proxy = self.0.proxies.as_ref().and_then(|proxies| proxies.route(url, Reach::Private));
        Ok(self.builder(url, Reach::Private, proxy)?.into())
    }

    fn client(&self, url: &Url, reach: Reach, proxy: Option<Intercept>) -> reqwest::Result<&reqwest::Client> {
        let way = if proxy.is_some() { PROXIED } else { reach as usize };
        let cell = &self.0.clients.get_or_default()[way][usize::from(url.scheme() == "https")];
        if let Some(client) = cell.get() {
            return Ok(client);
        }
        let client = self.builder(url, reach, proxy)?.build()?;
        Ok(cell.get_or_init(|| client))
    }

    fn builder(&self, url: &Url, reach: Reach, proxy: Option<Intercept>) -> reqwest::Result<ClientBuilder> {
        let mut builder = reqwest::Client::builder()
            .user_agent(concat!("toolgate/", env!("CARGO_PKG_VERSION")))
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT)
            .pool_idle_timeout(IDLE_TIMEOUT)
            // Or else the replies that wait for their turn would use it up, and stall those that have one.
            .http2_initial_connection_window_size(i32::MAX.unsigned_abs())
            .no_proxy();
        let Some(intercept) = proxy else {
            builder = builder.dns_resolver(guard::Resolver::new(reach, self.0.allowed.clone()));
            return Ok(self.trust(builder, url.scheme() == "https"));
        };
        let mut proxy = reqwest::Proxy::all(intercept.uri().to_string())?;
        if let Some(credentials) = intercept.basic_auth() {
            proxy = proxy.custom_http_auth(credentials.clone());
        }
        Ok(self.trust(
            builder.proxy(proxy),
            url.scheme() == "https" || intercept.uri().scheme_str() == Some("https"),
        ))
    }

    fn trust(&self, builder: ClientBuilder, uses_tls: bool) -> ClientBuilder {
        if uses_tls {
            builder.tls_certs_merge(self.0.authorities.clone())
        } else {
            builder.tls_certs_only([])
        }
    }
}

fn read_authorities(path: &Path) -> anyhow::Result<Vec<Certificate>> {
    let pem = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let found = Certificate::from_pem_bundle(&pem).ok().filter(|found| !found.is_empty());
    found.with_context(|| format!("{} holds no PEM certificate", path.display()))
}

/// Among a response's extensions if the request was carried out, and a 303 led to this response.
#[derive(Clone)]
pub struct SeeOther;

/// Has `hop` send a request, and then each one that it is redirected to.
pub async fn follow_redirects(
    mut request: Request,
    mut reach: Reach,
    mut hop: impl AsyncFnMut(&Request, Reach) -> Result<Response, SendError>,
) -> Result<Response, SendError> {
    let (mut response, mut saw_other) = (hop(&request, reach).await?, false);
    let mut redirects = 0;
    while redirect::follow(&mut request, &mut reach, response.status(), response.headers()) {
        redirects += 1;
        if redirects > MAX_REDIRECTS {
            return Err(SendError::Broken(format!("it redirected more than {MAX_REDIRECTS} times")));
        }
        saw_other |= response.status() == http::StatusCode::SEE_OTHER;
        let next = hop(&request, reach).await;
        response = next.map_err(|error| SendError::Broken(format!("after a redirect: {error}")))?;
        if saw_other {
            response.extensions_mut().insert(SeeOther);
        }
    }
    Ok(response)
}

/// Waits for `answer`, which must be a success, and reads its body.
pub async fn download(
    answer: impl Future<Output = Result<Response, SendError>>,
    limit: usize,
) -> Result<Vec<u8>, SendError> {
    let download = async {
        let response = answer.await?;
        if !response.status().is_success() {
            return Err(SendError::Broken(format!("the server answered {}", response.status())));
        }
        read_body(response, limit).await
    };
    let late = |_| SendError::Broken(format!("no answer within {} seconds", FETCH_TIMEOUT.as_secs()));
    tokio::time::timeout(FETCH_TIMEOUT, download).await.map_err(late)?
}

/// Reads a URL that a person gave for `field`.
pub fn parse_url(field: &str, text: &str) -> crate::error::Result<Url> {
    let invalid = |message: &str| crate::error::Error::field(field, message);
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or_else(|| invalid("Give a full URL that starts with http:// or https://."))?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(invalid(
            "A URL is not kept secret, so it cannot hold credentials. Put them in `headers`.",
        ));
    }
    Ok(url)
}

/// Reads an entry's `headers`.
pub fn secret_headers(headers: &BTreeMap<String, Secret>) -> crate::error::Result<HeaderMap> {
    let parse = |(name, value): (&String, &Secret)| {
        let invalid =
            |what: &str| crate::error::Error::field("headers", format!("The header \"{name}\" has {what}."));
        let mut value =
            HeaderValue::from_str(value.expose().trim()).map_err(|_| invalid("a line break in its value"))?;
        value.set_sensitive(true);
        Ok((HeaderName::try_from(name).map_err(|_| invalid("a name that HTTP does not allow"))?, value))
    };
    headers.iter().map(parse).collect()
}

/// Tells a URL from a path, where the config file takes either.
pub fn is_web_url(text: &str) -> bool {
    text.split_once("://")
        .is_some_and(|(scheme, _)| ["http", "https"].iter().any(|web| web.eq_ignore_ascii_case(scheme)))
}
