//! Bearer tokens, and the challenge that tells a client where to get one.

use actix_web::error::InternalError;
use actix_web::http::header::{AUTHORIZATION, HeaderValue, USER_AGENT, WWW_AUTHENTICATE};
use actix_web::{HttpRequest, ResponseError};

use super::metadata;
use crate::activity::Via;
use crate::app::App;
use crate::error::Error;
use crate::identity::{Audience, Caller};

const MAX_CLIENT_NAME_BYTES: usize = 100;

/// The error is the whole answer: a 401 with its challenge, or a 503 if the token cannot be checked.
pub async fn authenticate(app: &App, request: &HttpRequest, audience: Audience) -> actix_web::Result<Caller> {
    let header = |name| request.headers().get(name).and_then(|value| value.to_str().ok());
    let credentials = header(AUTHORIZATION).and_then(|value| value.split_once(' '));
    let Some((_, token)) = credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) else {
        let error =
            Error::Unauthenticated("Send a token in the header `Authorization: Bearer <token>`.".into());
        return Err(challenge(app, request, audience, error, ""));
    };
    match app.identity.authenticate(token.trim(), audience).await {
        Ok(principal) => Ok(Caller {
            principal,
            via: if audience == Audience::Mcp { Via::Mcp } else { Via::Api },
            client_name: header(USER_AGENT)
                .map(|agent| agent[..agent.len().min(MAX_CLIENT_NAME_BYTES)].to_owned()),
            ip: app.site.client_ip(request),
        }),
        Err(error @ Error::Unauthenticated(_)) => {
            Err(challenge(app, request, audience, error, r#", error="invalid_token""#))
        }
        Err(error) => Err(error.into()),
    }
}

fn challenge(
    app: &App,
    request: &HttpRequest,
    audience: Audience,
    error: Error,
    reason: &str,
) -> actix_web::Error {
    let challenge = match audience {
        Audience::Mcp => {
            format!(r#"Bearer resource_metadata="{}"{reason}"#, metadata::location(&app.site, request))
        }
        Audience::Api => format!(r#"Bearer realm="toolgate"{reason}"#),
    };
    let mut response = error.error_response();
    if let Ok(challenge) = HeaderValue::try_from(challenge) {
        response.headers_mut().insert(WWW_AUTHENTICATE, challenge);
    }
    InternalError::from_response(error, response).into()
}
