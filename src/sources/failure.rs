//! A call that was refused or that failed. The caller gets it as a tool error whose text is this JSON.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::activity::Outcome;
use crate::error::Error;
use crate::json::Object;
use crate::store::text_enum;

text_enum! {
    pub enum Code {
        /// Unknown and forbidden alike.
        NotFound = "not_found",
        InvalidArguments = "invalid_arguments",
        Denied = "denied",
        RateLimited = "rate_limited",
        StepUpRequired = "step_up_required",
        ApprovalPending = "approval_pending",
        ApprovalRejected = "approval_rejected",
        /// The person must first connect their own account, at `url`.
        ConnectionRequired = "connection_required",
        UpstreamError = "upstream_error",
        /// Toolgate itself cannot serve the call at the moment.
        Unavailable = "unavailable",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    pub code: Code,
    pub error: String,
    #[serde(flatten)]
    pub details: Box<Object>,
    /// It is for whoever made the call, and is not kept.
    #[serde(skip)]
    pub fate: Fate,
}

/// What is known to have become of a call that failed after it was forwarded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fate {
    #[default]
    Unknown,
    /// It was not sent, or the upstream asked for it to be sent later.
    Untaken,
    /// The upstream itself has said that it failed.
    Answered,
}

impl Failure {
    pub fn new(code: Code, error: impl Into<String>) -> Self {
        Self { code, error: error.into(), details: Box::default(), fate: Fate::Unknown }
    }

    pub fn invalid_arguments(error: impl Into<String>) -> Self {
        Self::new(Code::InvalidArguments, error).fated(Fate::Untaken)
    }

    pub fn upstream(error: impl Into<String>) -> Self {
        Self::new(Code::UpstreamError, error)
    }

    pub fn with(mut self, field: &str, value: impl Into<Value>) -> Self {
        self.details.insert(field.to_owned(), value.into());
        self
    }

    pub fn fated(self, fate: Fate) -> Self {
        Self { fate, ..self }
    }

    /// For the failure of a request that comes before the call itself.
    pub(super) fn before_the_call(self) -> Self {
        if self.fate == Fate::Unknown { self.fated(Fate::Untaken) } else { self }
    }

    /// For the failure of a request that continues a call which the upstream has taken.
    pub(super) fn amid_the_call(self) -> Self {
        if self.fate == Fate::Untaken { self.fated(Fate::Unknown) } else { self }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("JSON values serialize")
    }

    pub fn outcome(&self) -> Outcome {
        match self.code {
            Code::NotFound => Outcome::NotFound,
            Code::InvalidArguments => Outcome::InvalidArguments,
            Code::ConnectionRequired => Outcome::ConnectionRequired,
            Code::UpstreamError => Outcome::UpstreamError,
            Code::Unavailable => Outcome::Unavailable,
            Code::Denied => Outcome::Denied,
            Code::RateLimited => Outcome::RateLimited,
            Code::StepUpRequired => Outcome::StepUpRequired,
            Code::ApprovalPending => Outcome::ApprovalPending,
            Code::ApprovalRejected => Outcome::ApprovalRejected,
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::from(&error)
    }
}

impl From<&Error> for Failure {
    fn from(error: &Error) -> Self {
        let code = match error {
            Error::NotFound(_) => Code::NotFound,
            Error::Upstream(_) => Code::UpstreamError,
            _ => Code::Unavailable,
        };
        Self::new(code, error.public_message())
    }
}

/// For when Toolgate's own request failed, as in an import.
impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure.code {
            Code::ConnectionRequired => Self::Conflict(failure.error),
            _ => Self::Upstream(failure.error),
        }
    }
}
