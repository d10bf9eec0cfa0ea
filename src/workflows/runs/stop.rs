//! Why a step has not come to its output.

use super::Wait;
use crate::error::Error;

#[derive(Clone, Debug)]
pub enum Stop {
    Failed {
        reason: String,
        /// Another attempt may go better, and can do no harm.
        retryable: bool,
    },
    /// The step is dropped, and replayed when any of these may be over.
    Waiting(Vec<Wait>),
    /// The run is cancelled, or the server is stopping.
    Interrupted,
}

impl Stop {
    pub fn failed(reason: impl Into<String>) -> Self {
        Self::Failed { reason: reason.into(), retryable: false }
    }

    /// What comes of two things that went on side by side, and have both stopped.
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Interrupted, _) | (_, Self::Interrupted) => Self::Interrupted,
            (failed @ Self::Failed { .. }, _) | (_, failed @ Self::Failed { .. }) => failed,
            (Self::Waiting(mut waits), Self::Waiting(more)) => {
                waits.extend(more);
                Self::Waiting(waits)
            }
        }
    }
}

impl From<Wait> for Stop {
    fn from(wait: Wait) -> Self {
        Self::Waiting(vec![wait])
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        let retryable = matches!(error, Error::Upstream(_) | Error::Unavailable(_) | Error::Internal(_));
        Self::Failed { reason: error.public_message(), retryable }
    }
}

impl From<serde_json::Error> for Stop {
    fn from(error: serde_json::Error) -> Self {
        Error::from(error).into()
    }
}
