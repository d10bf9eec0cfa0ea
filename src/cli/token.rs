//! `toolgate token`

use std::io::Write;
use std::time::Duration;

use serde_json::json;

use super::storage::Storage;
use crate::activity::{Activities, Activity, ActivitySettings, Via};
use crate::identity::{Directory, tokens, users};
use crate::store::{Cached, Store, tenants};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(clap::Args)]
pub(super) struct Token {
    #[command(flatten)]
    storage: Storage,
    /// Whose token it is
    #[arg(long, value_name = "NAME")]
    user: String,
    /// A role to give the user, such as member or admin; may be repeated
    #[arg(long = "role", value_name = "ROLE")]
    roles: Vec<String>,
    /// The user's tenant
    #[arg(long, default_value = tenants::DEFAULT)]
    tenant: String,
    /// Make it good for the REST API as well as for /mcp
    #[arg(long)]
    api: bool,
    /// How long it is good for
    #[arg(long, default_value_t = 90, value_parser = clap::value_parser!(u32).range(1..=3650))]
    days: u32,
}

impl Token {
    pub async fn run(self) -> anyhow::Result<()> {
        let Self { storage, user, roles, tenant, api, days } = self;
        let dir = storage.open()?;
        let directory = Cached::<Directory>::new(&Store::open(&dir)?)?;
        let activities = Activities::open(&dir, ActivitySettings::default())?;
        let mut activity = Activity::unattended("createToken", Via::Cli, &tenant);
        let arguments = json!({ "user": user, "roles": roles, "api": api, "days": days });
        activities.set_arguments(&mut activity, &arguments.to_string());

        let issue = move |db: &crate::store::Db<'_>| {
            let user_id = users::ensure(db, &tenant, &user, &roles)?;
            Ok((tokens::issue(db, &user_id, api, DAY * days)?, user_id))
        };
        let (token, user_id) = directory.change(issue).await?;
        activity.facts.target_id = Some(user_id);
        activities.record(activity).await?;
        Ok(writeln!(std::io::stdout(), "{}", token.expose())?)
    }
}
