//! What a checked token stands for, and where it is good.

use std::sync::Arc;

use super::Principal;
use super::oauth::Endpoint;
use crate::error::{Error, Result};
use crate::time::Timestamp;

/// Where a token is presented.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    Mcp,
    Api,
}

/// A token, and how it came.
pub struct Presented<'a> {
    pub token: &'a str,
    pub audience: Audience,
    /// The server's own URL, which is the issuer of the tokens that it signs.
    pub site: &'a str,
    pub toolset: Option<&'a str>,
    /// The thumbprint of the key that signed the request's DPoP proof.
    pub key: Option<&'a str>,
}

#[derive(Clone)]
pub(super) struct Bearer {
    pub principal: Arc<Principal>,
    pub api: bool,
    pub expires_at: Timestamp,
    /// The MCP endpoint that it is confined to.
    pub endpoint: Option<Endpoint>,
    /// The thumbprint of the DPoP key that it is bound to.
    pub key: Option<String>,
}

impl Bearer {
    pub fn new(mut principal: Arc<Principal>, api: bool, expires_at: Timestamp) -> Self {
        if api {
            Arc::make_mut(&mut principal).api_token_expires_at = Some(expires_at);
        }
        Self { principal, api, expires_at, endpoint: None, key: None }
    }

    pub fn admit(self, presented: &Presented<'_>) -> Result<Arc<Principal>> {
        let refuse = |advice: &str| Err(Error::Unauthenticated(advice.into()));
        if presented.audience == Audience::Api && !self.api {
            return refuse(
                "This token is good for /mcp only. `toolgate token --api` makes one for the REST API.",
            );
        }
        if let Some(endpoint) = self.endpoint.filter(|endpoint| !endpoint.includes(presented.toolset)) {
            return refuse(&format!("This token is good for {} only.", endpoint.path()));
        }
        match (self.key.as_deref(), presented.key) {
            (bound, proven) if bound == proven => Ok(self.principal),
            (None, _) => refuse("This token is bound to no key. Send it as `Authorization: Bearer <token>`."),
            (Some(_), _) => {
                refuse("Send this token as `Authorization: DPoP <token>`, with a proof of its key.")
            }
        }
    }
}

pub(super) fn refused(problem: &str) -> Error {
    Error::Unauthenticated(format!("The token {problem}."))
}
