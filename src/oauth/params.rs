//! The parameters of an OAuth request. An empty one counts as absent, and none that is read may come twice.

use actix_web::{HttpRequest, web};
use url::{Url, form_urlencoded};

use super::answer::Result;
use crate::identity::oauth::{Code, Endpoint, Scope};
use crate::web::{Site, read_body};

pub(super) const MAX_BODY_BYTES: usize = 1 << 20;
const MAX_VALUE_BYTES: usize = 32 * 1024;
/// It goes into the access token, which must fit in a header.
const MAX_SCOPE_BYTES: usize = 8 * 1024;
/// The length of a SHA-256 digest in base64url.
const DIGEST_CHARS: usize = 43;

pub(super) struct Params(Vec<(String, String)>);

impl Params {
    pub fn parse(text: &[u8]) -> Self {
        Self(form_urlencoded::parse(text).into_owned().filter(|(_, value)| !value.is_empty()).collect())
    }

    pub async fn posted(request: &HttpRequest, payload: web::Payload) -> Result<Self> {
        let body = read_body(request, payload, MAX_BODY_BYTES).await?;
        if body.starts_with(b"{") {
            return Err(
                Code::InvalidRequest.because("Send a form (application/x-www-form-urlencoded), not JSON.")
            );
        }
        Ok(Self::parse(&body))
    }

    pub fn get(&self, name: &str) -> Result<Option<String>> {
        let mut values = self.0.iter().filter(|(found, _)| found == name).map(|(_, value)| value);
        match (values.next(), values.next()) {
            (_, Some(_)) => Err(Code::InvalidRequest.because(format!("Send `{name}` only once."))),
            (Some(value), _) if value.len() > MAX_VALUE_BYTES => {
                Err(Code::InvalidRequest.because(format!("`{name}` has at most {MAX_VALUE_BYTES} bytes.")))
            }
            (value, _) => Ok(value.cloned()),
        }
    }

    pub fn require(&self, name: &str) -> Result<String> {
        self.get(name)?.ok_or_else(|| Code::InvalidRequest.because(format!("`{name}` is missing.")))
    }

    pub fn digest(&self, name: &str) -> Result<Option<String>> {
        match self.get(name)? {
            Some(text) if text.len() != DIGEST_CHARS => Err(Code::InvalidRequest
                .because(format!("`{name}` is a SHA-256 digest in base64url, without padding."))),
            digest => Ok(digest),
        }
    }

    pub fn scope(&self) -> Result<Scope> {
        let text = self.get("scope")?.unwrap_or_default();
        if text.len() > MAX_SCOPE_BYTES {
            return Err(Code::InvalidScope.because(format!("`scope` has at most {MAX_SCOPE_BYTES} bytes.")));
        }
        Ok(Scope::requested(&text))
    }

    /// What `resource` names.
    pub fn endpoint(&self, site: &Site) -> Result<Option<Endpoint>> {
        let read = |text: String| {
            let url = Url::parse(&text).ok().filter(|url| site.is_own(url) && url.fragment().is_none());
            url.and_then(|url| Endpoint::at(url.path())).ok_or_else(|| {
                Code::InvalidTarget
                    .because(format!("`resource` must be {}/mcp, or a toolset under it.", site.url()))
            })
        };
        self.get("resource")?.map(read).transpose()
    }
}
