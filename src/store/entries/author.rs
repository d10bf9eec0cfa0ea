//! Who reads or changes entries, and so which tenants' entries exist for them.

use super::{Entry, Stored};
use crate::error::{Error, Result};
use crate::store::tenants::{DEFAULT, SHARED};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Author {
    /// The only author that may name commands and local files.
    ConfigFile,
    InstanceAdmin,
    /// Anyone else, confined to this tenant.
    Tenant(String),
}

impl Author {
    pub fn is_trusted(&self) -> bool {
        !matches!(self, Self::Tenant(_))
    }

    pub fn sees(&self, tenant: &str) -> bool {
        tenant == SHARED || self.owns(tenant)
    }

    fn owns(&self, tenant: &str) -> bool {
        match self {
            Self::Tenant(own) => own == tenant,
            Self::ConfigFile | Self::InstanceAdmin => true,
        }
    }

    /// The tenant to work in: the one asked for, or else the author's own.
    pub fn tenant<'a>(&'a self, requested: Option<&'a str>) -> Result<&'a str> {
        match (requested, self) {
            (Some(tenant), _) if self.owns(tenant) => Ok(tenant),
            (Some(_), _) => {
                Err(Error::Forbidden("Only an instance admin can work in another tenant.".into()))
            }
            (None, Self::Tenant(own)) => Ok(own),
            (None, _) => Ok(DEFAULT),
        }
    }

    /// Whether the author may change what belongs to `entry`, such as a resource's tools.
    pub fn check_owns<T: Entry>(&self, entry: &Stored<T>) -> Result<()> {
        if self.owns(&entry.tenant) {
            return Ok(());
        }
        Err(Error::Forbidden(format!("This {} is shared, so only an instance admin can change it.", T::NOUN)))
    }
}
