//! Sets of JSON types.

use std::ops::{BitAnd, BitOr};

use serde_json::Value;

use crate::sources::openapi::description::{Reader, items};

/// The empty set stands for a schema that names no type, and so takes any.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Types(u8);

impl Types {
    pub const ANY: Self = Self(0);
    pub const NULL: Self = Self(1);
    pub const BOOLEAN: Self = Self(2);
    pub const INTEGER: Self = Self(4);
    pub const NUMBER: Self = Self(4 | 8);
    pub const STRING: Self = Self(16);
    pub const ARRAY: Self = Self(32);
    pub const OBJECT: Self = Self(64);

    const NAMES: [(Self, &str); 7] = [
        (Self::OBJECT, "object"),
        (Self::ARRAY, "array"),
        (Self::NUMBER, "number"),
        (Self::INTEGER, "integer"),
        (Self::STRING, "string"),
        (Self::BOOLEAN, "boolean"),
        (Self::NULL, "null"),
    ];

    /// Reads a `type` keyword.
    pub fn declared(reader: &Reader<'_>, keyword: &Value) -> Self {
        let named = |name: &Value| match name.as_str().unwrap_or("null").to_ascii_lowercase().as_str() {
            "file" => Some(Self::STRING),
            "any" | "" => None,
            name => Self::NAMES.iter().find(|known| known.1 == name).map(|known| known.0).or_else(|| {
                reader.warn(format!("JSON has no type \"{name}\", so any value is taken for it."));
                None
            }),
        };
        let names = if keyword.is_string() { std::slice::from_ref(keyword) } else { items(keyword) };
        reader.spend(names.len(), 0);
        names.iter().try_fold(Self::ANY, |all, name| Some(all | named(name)?)).unwrap_or_default()
    }

    pub fn of(value: &Value) -> Self {
        match value {
            Value::Null => Self::NULL,
            Value::Bool(_) => Self::BOOLEAN,
            Value::Number(number) if number.as_f64().is_some_and(|float| float.fract() == 0.0) => {
                Self::INTEGER
            }
            Value::Number(_) => Self::NUMBER,
            Value::String(_) => Self::STRING,
            Value::Array(_) => Self::ARRAY,
            Value::Object(_) => Self::OBJECT,
        }
    }

    /// Whether all of `other` are named.
    pub fn has(self, other: Self) -> bool {
        self & other == other
    }

    pub fn allows(self, other: Self) -> bool {
        self == Self::ANY || self.has(other)
    }

    /// The value of a `type` keyword.
    pub fn keyword(self) -> Option<Value> {
        let is_named = |types| self.has(types) && !(types == Self::INTEGER && self.has(Self::NUMBER));
        let names: Vec<&str> =
            Self::NAMES.iter().filter(|known| is_named(known.0)).map(|known| known.1).collect();
        match names[..] {
            [] => None,
            [only] => Some(only.into()),
            _ => Some(names.into()),
        }
    }
}

impl BitOr for Types {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Types {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}
