//! Reading the claims of an outside provider's tokens.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::json::Object;
use crate::store::tenants;

/// From a role or group in a token to the Toolgate role, or roles, that it gives.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct RoleMap(BTreeMap<String, OneOrMany>);

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a name, or a list of names")]
enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

impl OneOrMany {
    fn names(&self) -> &[String] {
        match self {
            Self::One(one) => std::slice::from_ref(one),
            Self::Many(many) => many,
        }
    }
}

impl RoleMap {
    pub(super) fn apply(&self, claimed: &BTreeSet<String>) -> BTreeSet<String> {
        claimed.iter().filter_map(|name| self.0.get(name)).flat_map(OneOrMany::names).cloned().collect()
    }

    /// Every role that some claim gives.
    pub fn roles(&self) -> impl Iterator<Item = &String> {
        self.0.values().flat_map(OneOrMany::names)
    }
}

/// The tenant of someone who comes through an entry of `owner`. Only a shared entry reads it from a claim,
/// which can never name the default tenant, since its admins administer the instance.
pub(super) fn tenant<'a>(owner: &'a str, claims: &'a Object, claim: &str) -> Option<&'a str> {
    if owner != tenants::SHARED {
        return Some(owner);
    }
    text(claims, claim).filter(|named| *named != tenants::DEFAULT && tenants::check_name(named).is_ok())
}

pub(super) fn text<'a>(claims: &'a Object, name: &str) -> Option<&'a str> {
    find(claims, name)?.as_str().filter(|text| !text.is_empty())
}

/// A list of names, or one name.
pub(super) fn names(claims: &Object, name: &str) -> BTreeSet<String> {
    let values = find(claims, name)
        .map_or(&[][..], |claim| claim.as_array().map_or(std::slice::from_ref(claim), Vec::as_slice));
    values.iter().filter_map(Value::as_str).map(str::to_owned).collect()
}

/// A list of names, or names separated by spaces.
pub(super) fn words(claims: &Object, name: &str) -> BTreeSet<String> {
    names(claims, name).iter().flat_map(|text| text.split_whitespace()).map(str::to_owned).collect()
}

/// The whole name first, since claims that are named by URL have dots of their own.
fn find<'a>(claims: &'a Object, name: &str) -> Option<&'a Value> {
    claims.get(name).or_else(|| {
        let (outer, inner) = name.split_once('.')?;
        find(claims.get(outer)?.as_object()?, inner)
    })
}
