//! The demo: a sample API inside this process, a config that serves it, and two people.

mod expenses;
mod sample_api;

use std::path::Path;

use crate::app::App;
use crate::config::Config;
use crate::error::Result;
use crate::identity::tokens::NewToken;
use crate::identity::{tokens, users};
use crate::store::{Db, Secret, random_bytes, tenants};

const TOKEN_DAYS: u32 = 7;

pub struct Tokens {
    pub member: Secret,
    pub admin: Secret,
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
        tokens::issue(db, &users::ensure(db, tenants::DEFAULT, name, roles)?, new)
            .map(|issued| Secret::new(issued.token))
    };
    let add = move |db: &Db<'_>| {
        Ok(Tokens {
            member: token(db, "demo-member", &["member".into()], false)?,
            admin: token(db, "demo-admin", &["admin".into(), "finance".into()], true)?,
        })
    };
    app.identity.directory.change(add).await
}
