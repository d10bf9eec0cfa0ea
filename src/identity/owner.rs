//! The person whom a connection to a resource belongs to.

use serde::{Deserialize, Serialize};

use super::Principal;

/// With the tenant, since one issuer's subject may be in several.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Owner {
    pub tenant: String,
    /// That of their [`Principal`].
    pub id: String,
}

impl Owner {
    pub fn of(principal: &Principal) -> Self {
        Self { tenant: principal.tenant.clone(), id: principal.id.clone() }
    }

    /// The issuer of someone who comes with an outside token.
    pub fn outside_issuer(&self) -> Option<&str> {
        self.id.split_once('#').map(|(issuer, _)| issuer)
    }
}
