//! The person whom a connection to a resource belongs to.

use serde::{Deserialize, Serialize};

use super::Principal;
use crate::error::Result;
use crate::store::Db;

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

    /// This user, and if they sign in at an identity provider, the person in that provider's access tokens.
    pub fn with_aliases(self, db: &Db<'_>) -> Result<Vec<Self>> {
        let query = "SELECT issuer || '#' || subject || '#' || tenant FROM users WHERE id = ?";
        let outside: Option<String> = db.query_row(query, [&self.id], |row| row.get(0))?;
        let outside = outside.map(|id| Self { id, tenant: self.tenant.clone() });
        Ok([self].into_iter().chain(outside).collect())
    }

    /// The issuer of someone who comes with an outside token.
    pub fn outside_issuer(&self) -> Option<&str> {
        self.id.split_once('#').map(|(issuer, _)| issuer)
    }
}
