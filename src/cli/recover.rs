//! `toolgate recover`

use std::io::Write;

use serde_json::json;

use super::storage::Storage;
use super::user::UserFlags;
use crate::activity::{Activities, Activity, ActivitySettings, Via};
use crate::config::Config;
use crate::error::Error;
use crate::identity::accounts::links::{Link, Purpose};
use crate::identity::users::UserKind;
use crate::identity::{Directory, users};
use crate::store::{Cached, Db, Store};
use crate::web::Site;

#[derive(clap::Args)]
pub(super) struct Recover {
    #[command(flatten)]
    storage: Storage,
    #[command(flatten)]
    user: UserFlags,
    /// The server's address, for the link [default: the config's public_url or listen]
    #[arg(long)]
    url: Option<url::Url>,
}

impl Recover {
    pub async fn run(self) -> anyhow::Result<()> {
        let Self { storage, user: UserFlags { user, roles, tenant }, url } = self;
        let settings =
            storage.config.as_deref().map(|path| Config::read_settings(path, &["listen", "public_url"]));
        let mut settings = settings.transpose()?.unwrap_or_default();
        settings.public_url = url.or(settings.public_url);
        let dir = storage.open()?;
        let directory = Cached::<Directory>::new(&Store::open(&dir)?)?;
        let activities = Activities::open(&dir, ActivitySettings::default())?;
        let mut activity = Activity::unattended("createRecoveryLink", Via::Cli, &tenant);
        activities.set_arguments(&mut activity, &json!({ "user": user, "roles": roles }).to_string());

        let issue = move |db: &Db<'_>| {
            if roles.is_empty() && users::find(db, &tenant, &user)?.is_none() {
                return Err(Error::NotFound(format!(
                    "there is no user \"{user}\"; add --role admin to create an admin"
                )));
            }
            let user = users::get(db, &users::ensure(db, &tenant, &user, &roles)?)?;
            if user.kind == UserKind::Service {
                return Err(Error::invalid(
                    "a service account never signs in; `toolgate token` makes it a token",
                ));
            }
            users::set_disabled(db, &user.id, false)?;
            Ok((Link::new(Purpose::Recovery, &tenant, &user.name).issue(db)?, user.id))
        };
        let (link, user_id) = directory.change(issue).await?;
        activity.facts.target_id = Some(user_id);
        activities.record(activity).await?;
        let minutes = Purpose::Recovery.lifetime().as_secs() / 60;
        eprintln!("Open this link within {minutes} minutes to choose a password. It also turns off TOTP.");
        Ok(writeln!(std::io::stdout(), "{}", link.url(Site::new(settings.listen, &settings)?.url()))?)
    }
}
