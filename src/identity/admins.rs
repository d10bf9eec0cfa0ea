//! The instance's admins, of whom there must always be one.

use super::federation::IdentityProvider;
use super::role;
use super::users::{self, User};
use crate::error::{Error, Result};
use crate::store::{Db, entries, tenants};

/// The people, not disabled, who administer the instance.
pub(super) fn all(db: &Db<'_>) -> Result<Vec<User>> {
    let condition = "tenant = ? AND kind = 'person' AND NOT disabled
                     AND id IN (SELECT user_id FROM user_roles WHERE role = ?)";
    users::select(db, condition, [tenants::DEFAULT, role::ADMIN])
}

pub(super) fn any_can_sign_in(db: &Db<'_>) -> Result<bool> {
    let mut providers = entries::all::<IdentityProvider>(db)?;
    providers.retain(|provider| provider.tenant == tenants::DEFAULT);
    let has_provider =
        |admin: &User| providers.iter().any(|provider| Some(&provider.issuer) == admin.issuer.as_ref());
    Ok(all(db)?.iter().any(|admin| admin.has_password || has_provider(admin)))
}

/// Refuses a change that takes away the last instance admin, or the last who can sign in.
pub fn keeping_one<T>(db: &Db<'_>, change: impl FnOnce() -> Result<T>) -> Result<T> {
    let standing = || Ok::<_, Error>((!all(db)?.is_empty(), any_can_sign_in(db)?));
    let before = standing()?;
    let result = change()?;
    if standing()? < before {
        return Err(Error::Conflict(
            "This would lock out the last instance admin. Add another first.".into(),
        ));
    }
    Ok(result)
}
