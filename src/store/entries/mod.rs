//! Entries: named documents that either the config file or the REST API can make.
//!
//! A kind of entry is one serde type. Storage, tenancy, secrets, versions and ownership by the config
//! file are written here once, for every kind.

mod author;
mod change;
mod rows;

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::author::Author;
pub use self::change::{Declaration, create, declare, delete, forget_secrets, update};
pub use self::rows::{aliases, all, find, get};
use super::Db;
use crate::error::{Error, Result};
use crate::json::Object;
use crate::time::Timestamp;

pub trait Entry: Serialize + DeserializeOwned + JsonSchema + Clone + Send + Sync + 'static {
    /// What one is called, in messages and in the `kind` column.
    const NOUN: &str;

    /// Unique among this kind within a tenant.
    fn name(&self) -> &str;

    fn validate(&self, author: &Author) -> Result<()>;

    /// Writes out defaults that depend on other fields, before it is stored.
    fn settle(&mut self) {}

    /// The write-only fields. They are marked `skip_serializing`, and stored sealed.
    fn secrets(&self) -> Object {
        Object::new()
    }

    /// The origins that it sends requests to. A change of them drops the stored secrets.
    fn destinations(&self) -> Vec<String> {
        Vec::new()
    }

    /// Runs in the transaction that saved it: for checks that need the database, and for what follows from it.
    fn saved(_db: &Db<'_>, _entry: &Stored<Self>, _previous: Option<&Self>) -> Result<()> {
        Ok(())
    }

    /// Runs in the transaction that deleted it, whether the API or the config file did.
    fn deleted(_db: &Db<'_>, _entry: &Stored<Self>) -> Result<()> {
        Ok(())
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Stored{T}")]
pub struct Stored<T> {
    pub id: String,
    /// `*` if every tenant shares it.
    pub tenant: String,
    #[serde(flatten)]
    pub value: T,
    /// The config file owns it, so the API cannot change it.
    pub declared: bool,
    /// Send it back with a change, and the change is refused if someone else got there first.
    pub version: i64,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    /// Oldest first.
    #[serde(skip)]
    pub former_names: Vec<String>,
    /// An instance admin supplied its URLs, so they may name private addresses.
    #[serde(skip)]
    pub trusted: bool,
}

impl<T: Entry> Stored<T> {
    pub fn original_name(&self) -> &str {
        self.former_names.first().map_or(self.name(), String::as_str)
    }
}

impl<T> std::ops::Deref for Stored<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

/// The rule for any name that people choose and read.
pub fn check_name(name: &str) -> Result<()> {
    let tidy = name.trim() == name && !name.contains(char::is_control);
    if tidy && (1..=200).contains(&name.chars().count()) {
        return Ok(());
    }
    Err(Error::field("name", "A name has 1 to 200 characters on one line, with no space at either end."))
}
