//! The demo: a sample API inside this process, a config that serves it, and a few people who use it.

mod expenses;
mod model;
pub mod sample_api;
mod samples;

use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::path::Path;

pub use self::model::{DemoModel, ModelFlags};
use self::samples::Samples;
use crate::app::App;
use crate::config::Config;
use crate::identity::accounts::links::{Link, Purpose};
use crate::identity::tokens::NewToken;
use crate::identity::{tokens, users};
use crate::store::{Db, Secret, random_bytes, tenants};

const ADMIN: &str = "demo-admin";
const TOKEN_DAYS: u32 = 7;

/// The visitor's ways in.
pub struct Welcome {
    pub member: Secret,
    pub admin: Secret,
    /// Signs in to the console as the admin.
    pub console_link: String,
    /// Where the admin chooses a password, to try signing in.
    pub password_link: String,
}

/// Starts the sample API on a loopback port, and returns the config that reaches it like any other API.
pub fn start(model: Option<&DemoModel>) -> anyhow::Result<Config> {
    let key = hex::encode(random_bytes::<16>());
    let url = format!("http://{}", sample_api::start((Ipv4Addr::LOCALHOST, 0).into(), key.clone())?);
    let variables = |name: &str| match name {
        "EXPENSES_URL" => Some(url.clone()),
        "EXPENSES_KEY" => Some(key.clone()),
        _ => std::env::var(name).ok(),
    };
    let text = crate::assets::text("demo/toolgate.toml")?.to_string()
        + &model.map(DemoModel::to_toml).unwrap_or_default();
    Ok(Config::parse(&text, Path::new("demo.toml"), &variables)?)
}

/// Adds the people and makes their calls, for which the server must be running.
pub async fn populate(app: &App) -> anyhow::Result<Welcome> {
    let samples = Samples::read()?;
    let people: Vec<_> =
        samples.people.iter().map(|person| (person.name.clone(), person.roles.clone())).collect();
    let site = app.site.url();
    let add = move |db: &Db<'_>| {
        let with_token = |name: &str, roles: &[String], api: bool| {
            let new = NewToken { name: "Demo".into(), api, days: Some(TOKEN_DAYS) };
            tokens::issue(db, &users::ensure(db, tenants::DEFAULT, name, roles)?, new, None)
                .map(|issued| Secret::new(issued.token))
        };
        let mut tokens = BTreeMap::new();
        for (name, roles) in people {
            tokens.insert(name.clone(), with_token(&name, &roles, false)?);
        }
        let member = with_token("demo-member", &["operator".into()], false)?;
        let admin = with_token(ADMIN, &["admin".into(), "finance".into()], true)?;
        let recovery = Link::new(Purpose::Recovery, tenants::DEFAULT, ADMIN).issue(db)?;
        Ok((tokens, member, admin, users::ensure(db, tenants::DEFAULT, ADMIN, &[])?, recovery))
    };
    let (tokens, member, admin, admin_id, recovery) = app.identity.directory.change(add).await?;
    samples.play(site, &tokens).await?;
    let console_link = format!("{site}/demo/{}", app.accounts.offer_demo(admin_id).expose());
    Ok(Welcome { member, admin, console_link, password_link: recovery.url(site) })
}
