//! The config file: settings for the server, and entries that are applied to the catalog.

mod entries;
mod export;
mod schema;
mod settings;
mod source;
mod tools;
mod used_variables;
mod variables;
mod wording;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Context;

use self::entries::Declarations;
pub use self::export::Export;
pub use self::schema::json_schema;
pub use self::settings::{AcmeSettings, MetricsSettings, Settings, TlsSettings, parse_listen};
pub use self::source::ConfigError;
use self::source::Source;
use crate::activity::{Activities, Activity, Via};
use crate::catalog::Catalog;
use crate::error::Result;
use crate::identity::{Identity, federation};
use crate::store::{Db, tenants};
use crate::workflows::definition;

/// Looks up a `${NAME}`.
pub type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

pub struct Config {
    pub settings: Settings,
    declarations: Declarations,
    /// The values of its variables, by name.
    used: BTreeMap<String, String>,
}

impl Config {
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        Ok(Self::parse(&read_text(path)?, path, &environment)?)
    }

    /// `path` names the file in errors, and its folder is where relative paths start.
    pub fn parse(text: &str, path: &Path, variables: Variables<'_>) -> Result<Self, ConfigError> {
        let source = Source::new(text, path)?;
        let mut root = source.parse()?;
        let used = RefCell::new(BTreeMap::new());
        root.expand(&|name| {
            variables(name).inspect(|value| drop(used.borrow_mut().insert(name.into(), value.clone())))
        })?;
        let declarations = Declarations::take_from(&mut root)?;
        Ok(Self { settings: Settings::from_table(root)?, declarations, used: used.into_inner() })
    }

    /// Only the given settings, so that a command needs none of the server's secrets in its environment.
    pub fn read_settings(path: &Path, keys: &[&str]) -> anyhow::Result<Settings> {
        let text = read_text(path)?;
        let source = Source::new(&text, path)?;
        let mut root = source.parse()?;
        root.keep_only(keys);
        root.expand(&environment)?;
        Ok(Settings::from_table(root)?)
    }

    /// Makes the declared entries those of this file, all at once or not at all.
    pub async fn apply(&self, catalog: &Catalog, identity: &Identity, activities: &Activities) -> Result<()> {
        let (declarations, used) = (self.declarations.clone(), self.used.clone());
        let apply = move |db: &Db<'_>| {
            let changed = declarations.apply(db)?;
            used_variables::remember(db, &used)?;
            federation::withdraw_unmapped_roles(db)?;
            definition::check_tool_names(db)?;
            Ok(changed)
        };
        let changed = catalog.change(apply).await?;
        if changed.is_empty() {
            return Ok(());
        }
        // Roles and issuers were part of that transaction.
        identity.directory.change(|_| Ok(())).await?;
        let mut activity = Activity::unattended("applyConfig", Via::Config, tenants::DEFAULT);
        activities.set_reply(&mut activity, &serde_json::to_string(&changed)?);
        activities.record(activity).await
    }
}

fn environment(name: &str) -> Option<String> {
    std::env::var(name).ok()
}

fn read_text(path: &Path) -> anyhow::Result<String> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    crate::text::decode(&bytes)
        .with_context(|| format!("{} is not UTF-8 text; save it as UTF-8", path.display()))
}
