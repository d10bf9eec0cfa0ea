//! The demo: a sample API inside this process, a config that serves it, and two people.

mod expenses;
mod sample_api;

use std::path::Path;

use crate::app::App;
use crate::config::Config;
use crate::error::Result;
use crate::identity::accounts::links::{Link, Purpose};
use crate::identity::tokens::NewToken;
use crate::identity::{tokens, users};
use crate::store::{Db, Secret, random_bytes, tenants};

const ADMIN: &str = "demo-admin";
const TOKEN_DAYS: u32 = 7;

pub struct Tokens {
    pub member: Secret,
    pub admin: Secret,
    /// Where the admin chooses a password, to use the pages.
    pub admin_link: String,
}

/// Starts the sample API on a loopback port, and returns the config that reaches it like any other API.
pub fn start() -> anyhow::Result<Config> {
    let key = hex::encode(random_bytes::<16>());
    let url = format!("http://{}", sample_api::start(key.clone())?);
    let variables = |name: &str| match name {
        "EXPENSES_URL" => Some(url.clone()),
        "EXPENSES_KEY" => Some(key.clone()),
        _ => None,
    };
    Ok(Config::parse(&crate::assets::text("demo/toolgate.toml")?, Path::new("demo.toml"), &variables)?)
}

pub async fn add_people(app: &App) -> Result<Tokens> {
    let token = |db: &Db<'_>, name: &str, roles: &[String], api: bool| {
        let new = NewToken { name: "Demo".into(), api, days: Some(TOKEN_DAYS) };
        tokens::issue(db, &users::ensure(db, tenants::DEFAULT, name, roles)?, new, None)
            .map(|issued| Secret::new(issued.token))
    };
    let site = app.site.url().to_owned();
    let add = move |db: &Db<'_>| {
        Ok(Tokens {
            member: token(db, "demo-member", &["member".into()], false)?,
            admin: token(db, ADMIN, &["admin".into(), "finance".into()], true)?,
            admin_link: Link::new(Purpose::Recovery, tenants::DEFAULT, ADMIN).issue(db)?.url(&site),
        })
    };
    app.identity.directory.change(add).await
}
