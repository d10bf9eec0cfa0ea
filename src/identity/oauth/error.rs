//! Why an OAuth request is refused, in OAuth's terms.

use crate::error::Error;
use crate::store::text_enum;

text_enum! {
    pub enum Code {
        InvalidRequest = "invalid_request",
        InvalidClient = "invalid_client",
        InvalidGrant = "invalid_grant",
        InvalidScope = "invalid_scope",
        InvalidTarget = "invalid_target",
        InvalidDpopProof = "invalid_dpop_proof",
        InvalidRedirectUri = "invalid_redirect_uri",
        InvalidClientMetadata = "invalid_client_metadata",
        UnauthorizedClient = "unauthorized_client",
        UnsupportedGrantType = "unsupported_grant_type",
        UnsupportedResponseType = "unsupported_response_type",
        AccessDenied = "access_denied",
        TooManyRequests = "too_many_requests",
        TemporarilyUnavailable = "temporarily_unavailable",
        ServerError = "server_error",
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{description}")]
pub struct Refusal {
    pub code: Code,
    pub description: String,
}

pub(super) type Result<T> = std::result::Result<T, Refusal>;

impl Code {
    pub fn because(self, description: impl Into<String>) -> Refusal {
        Refusal { code: self, description: description.into() }
    }

    /// `error` under this code, unless the fault is not the client's: it would then discard what is still good.
    pub fn blame(self, error: Error) -> Refusal {
        let code = match error {
            Error::Internal(_) => Self::ServerError,
            Error::Throttled(_) => Self::TooManyRequests,
            Error::Unavailable(_) | Error::Upstream(_) => Self::TemporarilyUnavailable,
            _ => self,
        };
        code.because(error.public_message())
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Code::InvalidRequest.blame(error)
    }
}
