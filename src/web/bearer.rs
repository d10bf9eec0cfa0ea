//! Bearer and DPoP tokens, and the challenge that tells a client where to get one.

use actix_web::error::InternalError;
use actix_web::http::header::{AUTHORIZATION, HeaderValue, USER_AGENT, WWW_AUTHENTICATE};
use actix_web::{HttpMessage, HttpRequest, ResponseError};

use super::{Site, metadata};
use crate::activity::Via;
use crate::app::App;
use crate::error::{Error, Result};
use crate::identity::dpop::{self, Proof};
use crate::identity::{Audience, Caller, Presented};

const MAX_CLIENT_NAME_BYTES: usize = 100;
const BEARER: &str = "Bearer";
const DPOP: &str = "DPoP";

/// Why a request is not let in.
struct Refusal {
    error: Error,
    scheme: &'static str,
    /// The challenge's `error`. None if the request brought no token.
    reason: Option<&'static str>,
}

/// The error is the whole answer: a 401 with its challenge, or a 503 if the token cannot be checked.
pub async fn authenticate(app: &App, request: &HttpRequest, audience: Audience) -> actix_web::Result<Caller> {
    match identify(app, request, audience).await {
        Ok(caller) => Ok(caller),
        Err(refusal) => Err(Box::pin(challenge(app, request, audience, refusal)).await),
    }
}

async fn identify(app: &App, request: &HttpRequest, audience: Audience) -> Result<Caller, Refusal> {
    let header = |name| request.headers().get(name).and_then(|value| str::from_utf8(value.as_bytes()).ok());
    let credentials = header(AUTHORIZATION).and_then(|value| {
        let (scheme, token) = value.split_once(' ')?;
        Some(([BEARER, DPOP].into_iter().find(|known| known.eq_ignore_ascii_case(scheme))?, token.trim()))
    });
    let Some((scheme, token)) = credentials else {
        let error =
            Error::Unauthenticated("Send a token in the header `Authorization: Bearer <token>`.".into());
        return Err(Refusal { error, scheme: BEARER, reason: None });
    };
    let refuse = |reason| move |error| Refusal { error, scheme, reason: Some(reason) };

    // An open stream authenticates its request again and again, and its proof is spent only once.
    let spent = (scheme == DPOP).then(|| request.extensions().get::<Proof>().cloned()).flatten();
    let fresh = (scheme == DPOP && spent.is_none()).then(|| required_proof(&app.site, request, token));
    let fresh = fresh.transpose().map_err(refuse("invalid_dpop_proof"))?;
    let presented = Presented {
        token,
        audience,
        site: app.site.url(),
        toolset: request.match_info().get("toolset"),
        key: spent.as_ref().or(fresh.as_ref()).map(|proof| proof.key.as_str()),
    };
    let principal = app.identity.authenticate(presented).await.map_err(refuse("invalid_token"))?;
    if let Some(proof) = fresh {
        app.identity.spend(&proof).map_err(refuse("invalid_dpop_proof"))?;
        request.extensions_mut().insert(proof);
    }
    Ok(Caller {
        principal,
        via: if audience == Audience::Mcp { Via::Mcp } else { Via::Api },
        client_name: header(USER_AGENT)
            .map(|agent| agent[..agent.floor_char_boundary(MAX_CLIENT_NAME_BYTES)].to_owned()),
        ip: app.site.client_ip(request),
        country: app.site.country(request),
    })
}

/// The request's DPoP proof, checked but not yet spent.
pub fn dpop_proof(site: &Site, request: &HttpRequest, access_token: Option<&str>) -> Result<Option<Proof>> {
    let mut proofs = request.headers().get_all("dpop");
    let Some(proof) = proofs.next() else { return Ok(None) };
    if proofs.next().is_some() {
        return Err(Error::Unauthenticated("Send only one DPoP header.".into()));
    }
    let url = format!("{}{}", site.url_for(request), request.path());
    dpop::verify(proof.to_str().unwrap_or_default(), request.method().as_str(), &url, access_token).map(Some)
}

fn required_proof(site: &Site, request: &HttpRequest, token: &str) -> Result<Proof> {
    let missing = || Error::Unauthenticated("A DPoP token needs a proof in the header `DPoP`.".into());
    dpop_proof(site, request, Some(token))?.ok_or_else(missing)
}

/// An error that is not about the credentials gets no challenge.
async fn challenge(
    app: &App,
    request: &HttpRequest,
    audience: Audience,
    Refusal { error, scheme, reason }: Refusal,
) -> actix_web::Error {
    if !matches!(error, Error::Unauthenticated(_)) {
        return error.into();
    }
    let reason = reason.map(|reason| format!(r#", error="{reason}""#)).unwrap_or_default();
    let challenge = match audience {
        Audience::Mcp => {
            let scope = match app.identity.directory.current().await {
                Ok(directory) => metadata::scope(app, &directory),
                Err(error) => return error.into(),
            };
            let scope = scope.map(|scope| format!(r#", scope="{scope}""#)).unwrap_or_default();
            format!(
                r#"{scheme} resource_metadata="{}"{scope}{reason}"#,
                metadata::location(&app.site, request)
            )
        }
        Audience::Api => format!(r#"{scheme} realm="toolgate"{reason}"#),
    };
    let mut response = error.error_response();
    if let Ok(challenge) = HeaderValue::try_from(challenge) {
        response.headers_mut().insert(WWW_AUTHENTICATE, challenge);
    }
    InternalError::from_response(error, response).into()
}
