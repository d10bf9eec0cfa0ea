//! A script's `fetch`, which the server makes for it. Every hop must be to an allowed host.

use std::collections::BTreeMap;

use http::header::{CONNECTION, CONTENT_LENGTH, HOST, TRANSFER_ENCODING, UPGRADE};
use http::{HeaderName, HeaderValue};
use url::Url;

use super::protocol::{FetchRequest, FetchResponse};
use crate::outbound::{self, Outbound, Reach, Request, SendError};

const MAX_BODY_BYTES: usize = 1024 * 1024;
/// These could take a request to another site behind the same address.
const RESERVED_HEADERS: [HeaderName; 5] = [HOST, CONNECTION, CONTENT_LENGTH, TRANSFER_ENCODING, UPGRADE];

/// Where a script may send requests.
#[derive(Clone, Copy)]
pub struct Network<'a> {
    /// Each has passed [`check_host`].
    pub hosts: &'a [String],
    pub reach: Reach,
}

impl Network<'_> {
    pub const NONE: Self = Self { hosts: &[], reach: Reach::Public };

    pub(super) async fn fetch(
        self,
        outbound: &Outbound,
        asked: FetchRequest,
    ) -> Result<FetchResponse, String> {
        let hop = async |request: &Request, reach| {
            self.admit(&request.url).map_err(SendError::Unreachable)?;
            outbound.send_once(request.clone(), reach).await
        };
        let response = outbound::follow_redirects(read_request(asked)?, self.reach, hop).await;
        let response = response.map_err(|error| error.to_string())?;
        let status = response.status().as_u16();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let headers: BTreeMap<_, _> = response
            .headers()
            .iter()
            .map(|(name, value)| (name.to_string(), text(value.as_bytes())))
            .collect();
        let body = outbound::read_body(response, MAX_BODY_BYTES).await.map_err(|error| error.to_string())?;
        Ok(FetchResponse { status, headers, body: text(&body) })
    }

    fn admit(self, url: &Url) -> Result<(), String> {
        let host = url.host_str().unwrap_or_default();
        let with_port = format!("{host}:{}", url.port_or_known_default().unwrap_or_default());
        let usual = if url.port().is_some() { &with_port } else { host };
        let allows = |allowed: &String| {
            let allowed = allowed.to_ascii_lowercase();
            [usual, &with_port].iter().any(|name| match allowed.strip_prefix('*') {
                Some(ending) => name.ends_with(ending),
                None => *name == allowed,
            })
        };
        if self.hosts.iter().any(allows) { Ok(()) } else { Err(format!("{usual} is not in `allowed_hosts`")) }
    }
}

/// The rule for an allowed host: a name or address, perhaps after `*.` and before a port.
pub fn check_host(allowed: &str) -> Result<(), String> {
    let name = allowed.strip_prefix("*.").unwrap_or(allowed);
    let host =
        name.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(name, |(host, _)| host);
    if !host.contains('*')
        && url::Host::parse(host).is_ok_and(|read| read.to_string().eq_ignore_ascii_case(host))
    {
        return Ok(());
    }
    Err(format!("\"{allowed}\" is not a host such as api.example.com, *.example.com or 10.0.0.5:8080."))
}

fn read_request(FetchRequest { url, method, headers, body }: FetchRequest) -> Result<Request, String> {
    let url = outbound::parse_url("url", &url).map_err(|error| error.to_string())?;
    let method = method.to_ascii_uppercase().parse().map_err(|_| "that is not an HTTP method")?;
    let mut request = Request::new(method, url);
    for (name, value) in headers {
        let known = HeaderName::try_from(&name).ok().filter(|name| !RESERVED_HEADERS.contains(name));
        let added = known.zip(HeaderValue::try_from(value).ok());
        let added = added.and_then(|(name, value)| request.headers.try_append(name, value).ok());
        added.ok_or_else(|| format!("the header {name} cannot be sent"))?;
    }
    if body.as_ref().is_some_and(|body| body.len() > MAX_BODY_BYTES) {
        return Err(format!("the body is larger than the limit of {MAX_BODY_BYTES} bytes"));
    }
    Ok(Request { body: body.map(Into::into), ..request })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn admits(allowed: &str, url: &str) -> bool {
        check_host(allowed).unwrap();
        Network { hosts: &[allowed.into()], ..Network::NONE }.admit(&url.parse().unwrap()).is_ok()
    }

    #[test]
    fn a_host_covers_its_usual_port_and_nothing_that_only_looks_like_it() {
        assert!(admits("API.example.com", "https://api.example.com/a"));
        assert!(admits("api.example.com:443", "https://api.example.com"));
        assert!(admits("*.example.com", "http://a.b.example.com"));
        assert!(admits("[::1]:81", "http://[::1]:81"));
        assert!(!admits("api.example.com", "https://api.example.com:8443"));
        assert!(!admits("api.example.com:443", "http://api.example.com"));
        assert!(!admits("api.example.com", "https://api.example.com.evil.test"));
        assert!(!admits("*.example.com", "https://badexample.com"));
    }

    #[test]
    fn what_is_not_a_host_is_refused() {
        for allowed in ["", "*", "*example.com", "https://example.com", "example.com/a", "example.com:x"] {
            assert!(check_host(allowed).is_err(), "{allowed}");
        }
    }
}
