//! What a token is for (RFC 8707): `/mcp` with all its toolsets, or one toolset.

use serde::{Deserialize, Serialize};

use crate::catalog::names;

const ROOT: &str = "/mcp";

/// Its path.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Endpoint(pub(super) String);

impl Default for Endpoint {
    fn default() -> Self {
        Self(ROOT.into())
    }
}

impl Endpoint {
    /// Clients add a trailing slash, and some name the server without a path.
    pub fn at(path: &str) -> Option<Self> {
        match path.trim_end_matches('/') {
            "" | ROOT => Some(Self::default()),
            path => toolset_in(path).filter(|name| names::check(name).is_ok()).map(|_| Self(path.into())),
        }
    }

    pub fn path(&self) -> &str {
        &self.0
    }

    pub fn toolset(&self) -> Option<&str> {
        toolset_in(&self.0)
    }

    /// A toolset only narrows, so a token for `/mcp` gains nothing there.
    pub fn includes(&self, toolset: Option<&str>) -> bool {
        self.toolset().is_none_or(|own| Some(own) == toolset)
    }
}

fn toolset_in(path: &str) -> Option<&str> {
    path.strip_prefix(ROOT)?.strip_prefix('/')
}
