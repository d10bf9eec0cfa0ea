//! A token's scope. It only narrows: a call also needs the user to hold the tool's scopes at that moment.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::identity::Principal;

/// Clients ask for these out of habit. They say nothing about tools.
const IGNORED: [&str; 4] = ["offline_access", "openid", "profile", "email"];

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Scope {
    /// Whatever the user holds.
    #[default]
    All,
    Only(BTreeSet<String>),
}

impl Scope {
    /// How [`Self::All`] is written.
    pub const ALL: &str = "toolgate:mcp";

    /// Reads a request's `scope`. One that names no scope of a tool asks for all.
    pub fn requested(text: &str) -> Self {
        let mut words = text.split_whitespace().filter(|word| !IGNORED.contains(word)).peekable();
        if words.peek().is_none() { Self::All } else { words.collect() }
    }

    pub fn allows(&self, scope: &str) -> bool {
        match self {
            Self::All => true,
            Self::Only(scopes) => scopes.contains(scope),
        }
    }

    pub(super) fn covers(&self, other: &Self) -> bool {
        self.intersect(other) == *other
    }

    pub fn intersect(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Only(own), Self::Only(others)) => Self::Only(own & others),
            (Self::All, narrower) | (narrower, Self::All) => narrower.clone(),
        }
    }

    pub(super) fn union(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Only(own), Self::Only(others)) => Self::Only(own | others),
            _ => Self::All,
        }
    }

    pub(super) fn held_by(mut self, user: &Principal) -> Self {
        if let Self::Only(scopes) = &mut self {
            scopes.retain(|scope| user.has_scope(scope));
        }
        self
    }

    /// None if it is all.
    pub fn list(&self) -> Option<&BTreeSet<String>> {
        match self {
            Self::All => None,
            Self::Only(scopes) => Some(scopes),
        }
    }
}

impl<'a> FromIterator<&'a str> for Scope {
    fn from_iter<I: IntoIterator<Item = &'a str>>(words: I) -> Self {
        let scopes: BTreeSet<String> = words.into_iter().map(str::to_owned).collect();
        if scopes.contains(Self::ALL) { Self::All } else { Self::Only(scopes) }
    }
}

impl From<String> for Scope {
    fn from(text: String) -> Self {
        text.split_whitespace().collect()
    }
}

impl From<Scope> for String {
    fn from(scope: Scope) -> Self {
        match scope {
            Scope::All => Scope::ALL.into(),
            Scope::Only(scopes) => Vec::from_iter(scopes).join(" "),
        }
    }
}
