//! The endpoints at which a client authenticates: token, revocation and introspection.

use actix_web::http::StatusCode;
use actix_web::http::header::AUTHORIZATION;
use actix_web::{HttpRequest, HttpResponse, web};
use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;

use super::TOKEN;
use super::answer::{self, Result, to_the_end};
use super::params::Params;
use crate::app::App;
use crate::identity::oauth::{Client, Code, Credentials, GrantType, Scope, TokenRequest};
use crate::web::{AppData, dpop_proof};

const JWT_ASSERTION: &str = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";
/// The lengths that RFC 7636 allows. A shorter verifier could be guessed from its challenge.
const VERIFIER_CHARS: std::ops::RangeInclusive<usize> = 43..=128;

pub(super) async fn issue(app: AppData, request: HttpRequest, payload: web::Payload) -> Result {
    let params = Params::posted(&request, payload).await?;
    let grant = grant(&params)?;
    let asked = TokenRequest {
        // Some clients repeat their authorization request's scope, of which only a part may have been granted.
        scope: if matches!(grant, GrantType::Code { .. }) { Scope::All } else { params.scope()? },
        grant,
        client: client(&app, &request, &params).await?,
        endpoint: params.endpoint(&app.site)?,
        proof: dpop_proof(&app.site, &request, None).map_err(|error| Code::InvalidDpopProof.blame(error))?,
        ip: app.site.client_ip(&request),
    };
    Ok(answer::json(StatusCode::OK, to_the_end(async move { app.oauth.issue(asked).await }).await?))
}

pub(super) async fn revoke(app: AppData, request: HttpRequest, payload: web::Payload) -> Result {
    let params = Params::posted(&request, payload).await?;
    let (client, token) = (client(&app, &request, &params).await?, params.require("token")?);
    to_the_end(async move { app.oauth.revoke(&client, &token, app.site.client_ip(&request)).await }).await?;
    Ok(HttpResponse::Ok().finish())
}

pub(super) async fn introspect(app: AppData, request: HttpRequest, payload: web::Payload) -> Result {
    let params = Params::posted(&request, payload).await?;
    let (client, token) = (client(&app, &request, &params).await?, params.require("token")?);
    Ok(answer::json(StatusCode::OK, app.oauth.introspect(&client, &token).await?))
}

fn grant(params: &Params) -> Result<GrantType> {
    match params.require("grant_type")?.as_str() {
        "authorization_code" => {
            let (code, verifier) = (params.require("code")?, params.require("code_verifier")?);
            if !VERIFIER_CHARS.contains(&verifier.len()) {
                return Err(Code::InvalidGrant.because("`code_verifier` has 43 to 128 characters."));
            }
            Ok(GrantType::Code { code, verifier, redirect_uri: params.get("redirect_uri")? })
        }
        "refresh_token" => Ok(GrantType::Refresh { token: params.require("refresh_token")? }),
        "client_credentials" => Ok(GrantType::ClientCredentials),
        _ => Err(Code::UnsupportedGrantType
            .because("Use authorization_code, refresh_token or client_credentials.")),
    }
}

async fn client(app: &App, request: &HttpRequest, params: &Params) -> Result<Client> {
    let (mut client_id, mut secret) = (params.get("client_id")?, params.get("client_secret")?);
    if let Some((id, password)) = basic(request) {
        if client_id.is_some_and(|named| named != id) {
            return Err(Code::InvalidClient.because("The header and the body name different clients."));
        }
        (client_id, secret) = (Some(id), Some(password).filter(|password| !password.is_empty()).or(secret));
    }
    let assertion = params.get("client_assertion")?;
    if assertion.is_some() && params.require("client_assertion_type")? != JWT_ASSERTION {
        return Err(Code::InvalidClient.because(format!("`client_assertion_type` must be {JWT_ASSERTION}.")));
    }
    let issuer = app.site.url_for(request);
    let audiences = ["", "/", TOKEN[0], request.path()].map(|path| format!("{issuer}{path}")).into();
    app.oauth.authenticate(Credentials { client_id, secret, assertion, audiences }).await
}

fn basic(request: &HttpRequest) -> Option<(String, String)> {
    let (scheme, encoded) = request.headers().get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    let pair =
        BASE64_STANDARD.decode(encoded.trim()).ok().filter(|_| scheme.eq_ignore_ascii_case("basic"))?;
    // The last colon, since some clients do not encode an id that is a URL.
    let (id, secret) = str::from_utf8(&pair).ok()?.rsplit_once(':')?;
    let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    Some((decode(id), decode(secret)))
}
