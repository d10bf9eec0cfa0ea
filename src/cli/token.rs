//! `toolgate token`

use std::io::Write;

use serde_json::json;

use super::storage::Storage;
use super::user::UserFlags;
use crate::activity::{Activities, Activity, ActivitySettings, Via};
use crate::identity::tokens::NewToken;
use crate::identity::{Directory, Permission, tokens, users};
use crate::store::{Cached, Store};

#[derive(clap::Args)]
pub(super) struct Token {
    #[command(flatten)]
    storage: Storage,
    #[command(flatten)]
    user: UserFlags,
    /// Make it good for the REST API as well as for /mcp
    #[arg(long)]
    api: bool,
    /// How long it is good for
    #[arg(long, default_value_t = tokens::DEFAULT_DAYS)]
    days: u32,
}

impl Token {
    pub async fn run(self) -> anyhow::Result<()> {
        let Self { storage, user: UserFlags { user, roles, tenant }, api, days } = self;
        let dir = storage.open()?;
        let directory = Cached::<Directory>::new(&Store::open(&dir)?)?;
        let activities = Activities::open(&dir, ActivitySettings::default())?;
        let mut activity = Activity::unattended("createToken", Via::Cli, &tenant);
        let arguments = json!({ "user": user, "roles": roles, "api": api, "days": days });
        activities.set_arguments(&mut activity, &arguments.to_string());

        let issue = move |db: &crate::store::Db<'_>| {
            let user_id = users::ensure(db, &tenant, &user, &roles)?;
            tokens::issue(db, &user_id, NewToken { name: "Command line".into(), api, days: Some(days) }, None)
        };
        let issued = directory.change(issue).await?;
        let user = directory.current().await?.principal_of(&issued.about.user_id);
        if !api && !user.is_some_and(|user| user.can(Permission::UseMcpServer)) {
            eprintln!("warning: none of this user's roles can connect to /mcp. Add --role member.");
        }
        activity.facts.target_id = Some(issued.about.user_id);
        activities.record(activity).await?;
        Ok(writeln!(std::io::stdout(), "{}", issued.token)?)
    }
}
