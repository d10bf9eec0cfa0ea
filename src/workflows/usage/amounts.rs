//! What was used, and who pays for it.

use std::borrow::Cow;
use std::ops::{Add, Sub};

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};

use crate::identity::Principal;

/// Whom a model request is counted against.
#[derive(Clone, Debug, Default)]
pub struct Payer {
    pub tenant: String,
    pub user_id: String,
    /// The user's name.
    pub user: String,
    /// Names, or empty.
    pub agent: String,
    pub workflow: String,
    /// The id of the run or chat turn, or empty.
    pub run: String,
    /// The id of the run that this one descends from, or its own. A limit per run covers that whole family.
    pub root_run: String,
}

impl Payer {
    /// A user, outside any run.
    pub fn of(user: &Principal) -> Self {
        Self {
            tenant: user.tenant.clone(),
            user_id: user.id.clone(),
            user: user.name.clone(),
            ..Self::default()
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    pub requests: i64,
    pub input_tokens: i64,
    pub output_tokens: i64,
    /// In the currency of the models' prices.
    pub cost: Cost,
}

impl Usage {
    pub fn tokens(&self) -> i64 {
        self.input_tokens + self.output_tokens
    }
}

impl Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            requests: self.requests + other.requests,
            input_tokens: self.input_tokens + other.input_tokens,
            output_tokens: self.output_tokens + other.output_tokens,
            cost: self.cost + other.cost,
        }
    }
}

impl Sub for Usage {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            requests: self.requests - other.requests,
            input_tokens: self.input_tokens - other.input_tokens,
            output_tokens: self.output_tokens - other.output_tokens,
            cost: Cost(self.cost.0 - other.cost.0),
        }
    }
}

/// Money, counted in billionths so that sums are exact. In JSON it is a plain number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cost(pub(super) i64);

const PARTS: f64 = 1e9;

impl Cost {
    pub fn of(tokens: u32, price_per_million: f64) -> Self {
        Self::from(f64::from(tokens) * price_per_million / 1e6)
    }

    fn amount(self) -> f64 {
        self.0 as f64 / PARTS
    }
}

impl From<f64> for Cost {
    fn from(amount: f64) -> Self {
        Self((amount * PARTS).round() as i64)
    }
}

impl Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl std::fmt::Display for Cost {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.amount().fmt(formatter)
    }
}

impl Serialize for Cost {
    fn serialize<S: serde::Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        output.serialize_f64(self.amount())
    }
}

impl<'de> Deserialize<'de> for Cost {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        // As a `Number`, which also reads inside a tagged or flattened type.
        let amount = serde_json::Number::deserialize(input)?.as_f64();
        amount.map(Self::from).ok_or_else(|| serde::de::Error::custom("the amount is too large"))
    }
}

impl JsonSchema for Cost {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Cost".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        f64::json_schema(generator)
    }
}
