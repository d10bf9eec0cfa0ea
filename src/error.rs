//! The error of every operation other than a tool call, which has [`crate::sources::Failure`].

use schemars::JsonSchema;
use serde::Serialize;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Every message but that of `Internal` is written for the person who caused it, and holds no secret.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// `field` is the camelCase path of the offending field, where there is one.
    #[error("{message}")]
    Invalid { field: Option<String>, message: String },
    /// All that is wrong with a workflow.
    #[error("{}", errors_among(.0))]
    Findings(Vec<Finding>),
    #[error("{0}")]
    Unauthenticated(String),
    #[error("{0}")]
    Forbidden(String),
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    Conflict(String),
    #[error("{0}")]
    TooLarge(String),
    #[error("{0}")]
    Throttled(String),
    /// Another system failed or gave an unusable answer.
    #[error("{0}")]
    Upstream(String),
    /// Worth trying again.
    #[error("{0}")]
    Unavailable(String),
    #[error("{0:#}")]
    Internal(#[from] anyhow::Error),
}

impl Error {
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::Invalid { field: None, message: message.into() }
    }

    pub fn field(field: impl Into<String>, message: impl Into<String>) -> Self {
        Self::Invalid { field: Some(field.into()), message: message.into() }
    }

    pub fn not_found(noun: &str) -> Self {
        Self::NotFound(format!("There is no such {noun}."))
    }

    pub fn outdated(noun: &str) -> Self {
        Self::Conflict(format!("Someone has changed this {noun} since you read it."))
    }

    /// The message for a remote caller. An internal cause goes to the log, under an id that the caller sees.
    pub fn public_message(&self) -> String {
        let Self::Internal(cause) = self else { return self.to_string() };
        let id = uuid::Uuid::new_v4();
        tracing::error!(%id, "{cause:#}");
        format!("Toolgate failed to handle this request. Its log has the cause under the id {id}.")
    }
}

/// Something that is, or may be, wrong with a workflow.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Finding {
    pub severity: Severity,
    /// The name of the step that it is in.
    pub step: Option<String>,
    /// A path from the workflow, such as `steps[1].tools[0].args.month`.
    pub field: String,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

impl std::fmt::Display for Finding {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.step.as_ref().zip(self.field.split_once('.')) {
            Some((step, (_, field))) => write!(formatter, "Step \"{step}\", `{field}`: {}", self.message),
            None => write!(formatter, "`{}`: {}", self.field, self.message),
        }
    }
}

fn errors_among(findings: &[Finding]) -> String {
    let errors = findings.iter().filter(|finding| finding.severity == Severity::Error);
    errors.map(Finding::to_string).collect::<Vec<_>>().join("\n")
}

macro_rules! internal_from {
    ($($cause:ty),*) => {$(
        impl From<$cause> for Error {
            fn from(cause: $cause) -> Self {
                Self::Internal(cause.into())
            }
        }
    )*};
}

internal_from!(rusqlite::Error, r2d2::Error, serde_json::Error, std::io::Error, tokio::task::JoinError);
