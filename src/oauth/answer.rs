//! OAuth's answers and errors on the wire (RFC 6749, sections 5.1 and 5.2).

use actix_web::http::{StatusCode, header};
use actix_web::{HttpResponse, ResponseError};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::error::Error;
use crate::identity::oauth::{Code, Refusal};

pub(super) type Result<T = HttpResponse> = std::result::Result<T, Refusal>;

pub(super) fn json(status: StatusCode, body: impl Serialize) -> HttpResponse {
    HttpResponse::build(status).insert_header((header::CACHE_CONTROL, "no-store")).json(body)
}

/// The same in a body and in a redirect. A description may hold only plain ASCII.
pub(super) fn error_fields(refusal: &Refusal) -> [(&'static str, String); 2] {
    let plain = |c: char| if (' '..='~').contains(&c) && !"\"\\".contains(c) { c } else { '\'' };
    [
        ("error", refusal.code.to_string()),
        ("error_description", refusal.description.chars().map(plain).collect()),
    ]
}

/// Runs `work` on a task of its own, so that what it changes is recorded even if the client leaves halfway.
pub(super) async fn to_the_end<T: 'static, E: From<Error> + 'static>(
    work: impl Future<Output = std::result::Result<T, E>> + 'static,
) -> std::result::Result<T, E> {
    tokio::task::spawn_local(work).await.map_err(Error::from)?
}

impl ResponseError for Refusal {
    fn status_code(&self) -> StatusCode {
        match self.code {
            Code::InvalidClient => StatusCode::UNAUTHORIZED,
            Code::AccessDenied => StatusCode::FORBIDDEN,
            Code::TooManyRequests => StatusCode::TOO_MANY_REQUESTS,
            Code::TemporarilyUnavailable => StatusCode::SERVICE_UNAVAILABLE,
            Code::ServerError => StatusCode::INTERNAL_SERVER_ERROR,
            _ => StatusCode::BAD_REQUEST,
        }
    }

    fn error_response(&self) -> HttpResponse {
        let fields = error_fields(self).map(|(name, text)| (name.to_owned(), Value::String(text)));
        let mut response = json(self.status_code(), Map::from_iter(fields));
        if self.code == Code::InvalidClient {
            let challenge = header::HeaderValue::from_static(r#"Basic realm="toolgate""#);
            response.headers_mut().insert(header::WWW_AUTHENTICATE, challenge);
        }
        response
    }
}
