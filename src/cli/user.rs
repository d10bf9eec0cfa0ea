//! The flags of the commands that act for one user.

use crate::store::tenants;

#[derive(clap::Args)]
pub(super) struct UserFlags {
    /// The user's name
    #[arg(long, value_name = "NAME")]
    pub user: String,
    /// A role to give the user, such as member or admin; may be repeated
    #[arg(long = "role", value_name = "ROLE")]
    pub roles: Vec<String>,
    /// The user's tenant
    #[arg(long, default_value = tenants::DEFAULT)]
    pub tenant: String,
}
